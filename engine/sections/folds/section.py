"""A model on each split, and on each fold of cross-validation."""

from collections.abc import Iterator, Sequence

from ...base.translation import _
from ...evaluators.groups import GroupResult
from ...inference.folds import OverFolds
from ..names import name_of, shown_as
from ..section import Block, Json, Section
from ..table import Cell, ResultTable, count_cell, estimate_cells, footnote, number_cell, table_of
from ..tasks import group_summary, task_sections


def over_folds(folds: Sequence[GroupResult], key: str) -> OverFolds:
    return OverFolds.of(fold.estimates.value(key) for fold in folds)


class FoldsSection(Section):
    def splits_table(self, with_intervals: bool = False) -> ResultTable:
        splits = self.evaluator.splits(with_intervals)
        rows = [
            {_("Split"): Cell(split.name), **self._cells(split, with_intervals)} for split in splits
        ]
        filtered = self.analysis.subset.in_split(self.analysis.dataset, None).describe()
        only = filtered and _("Only {subset}", subset=filtered)
        return table_of(_("Splits"), rows, only, [split.name for split in splits])

    def folds_table(self) -> ResultTable:
        """Return the mean and the standard deviation, and then each fold."""
        folds = self.evaluator.folds()
        rows = [
            {_("Fold"): Cell(fold.name), **self._cells(fold, with_intervals=False)}
            for fold in folds
        ]
        means, deviations = [Cell(_("Mean")), Cell("", 0)], [Cell(_("SD")), Cell("", 0)]
        for key in self._keys:
            spread = over_folds(folds, key)
            means.append(number_cell(spread.mean, shown_as(key)))
            deviations.append(number_cell(spread.deviation, shown_as(key)))
        cells = [means, deviations, *(list(row.values()) for row in rows)]
        return ResultTable(_("Folds"), list(rows[0]), cells, footnote=footnote(self.analysis))

    @property
    def _keys(self) -> tuple[str, ...]:
        return self.evaluator.shown(self.evaluator.columns.folds, self.options.metrics)

    def _cells(self, group: GroupResult, with_intervals: bool) -> dict[str, Cell]:
        estimates = group.estimates
        size = {_("Size"): count_cell(estimates.size)}
        if with_intervals:
            return size | estimate_cells(estimates, self._keys)
        return size | {
            name_of(key, estimates.conditions): number_cell(estimates.value(key), shown_as(key))
            for key in self._keys
        }

    def blocks(self) -> Iterator[Block]:
        if splits := self.evaluator.splits():
            yield self.splits_table(with_intervals=True)
            for section in task_sections(self):
                yield from section.group_blocks(_("Split"), splits)
        if folds := self.evaluator.folds():
            yield self.folds_table()
            for section in task_sections(self):
                yield from section.group_blocks(_("Fold"), folds)

    def summary(self) -> Json:
        summary: Json = {}
        if splits := self.evaluator.splits(with_intervals=True):
            summary["splits"] = [group_summary(self, split) for split in splits]
        if folds := self.evaluator.folds(with_intervals=True):
            spreads = {key: over_folds(folds, key) for key in folds[0].estimates}
            summary["folds"] = [group_summary(self, fold) for fold in folds]
            summary["fold_mean"] = {key: spread.mean for key, spread in spreads.items()}
            summary["fold_sd"] = {key: spread.deviation for key, spread in spreads.items()}
        return summary

    def methods(self) -> Iterator[str]:
        if self.evaluator.folds():
            yield _(
                "The leading metrics pool the folds' rows. The mean and the standard deviation are "
                "over the folds in which a metric is defined."
            )
            yield about_folds()


def about_folds() -> str:
    return _(
        "The intervals of every metric and difference are widened by the corrected resampled t "
        "test (Nadeau & Bengio 2003), counting only the folds of one repeat."
    )

"""Every model side by side, and whether each two of them really differ."""

import math
from collections.abc import Callable, Iterator
from itertools import combinations

from ...base import display
from ...base.translation import _, ngettext
from ...evaluators.comparison import Comparison
from ...evaluators.groups import fold_groups
from ..folds.section import over_folds
from ..names import name_of, shown_as
from ..section import Block, Heading, Json, Section
from ..table import Cell, ResultTable, count_cell, footnote, number_cell, signed_span, table_of
from ..tasks import leading_section


class ComparisonSection(Section):
    def comparison(self, a: int, b: int) -> Comparison:
        return self.evaluator.comparison(a, b, self.options.bootstrap)

    def models_table(self) -> ResultTable:
        """Return a row for each model, with its size if some model lacks some rows."""
        sections = [leading_section(section) for section in self.each_model()]
        estimates = [section.evaluator.estimates() for section in sections]
        has_gaps = any(model.row_count < self.analysis.evaluation.row_count for model in estimates)
        rows = [
            {_("Model"): Cell(section.analysis.name)}
            | ({_("Size"): count_cell(model.size)} if has_gaps else {})
            | section.model_cells()
            for section, model in zip(sections, estimates, strict=True)
        ]
        if len({len(row) for row in rows}) > 1:  # hard predictions, beside scores, have no areas
            dashes = dict.fromkeys(sorted(rows, key=len)[-1], Cell(display.DASH, math.nan))
            rows = [dashes | row for row in rows]
        return table_of(_("Models"), rows, footnote(self.analysis))

    def by_fold_table(self, key: str) -> ResultTable | None:
        """Return one metric of every model in every fold; `None` without several folds."""
        folds = {model.analysis.name: model.folds() for model in self.evaluator.each_model()}
        groups = [fold for of_model in folds.values() for fold in of_model]
        if not groups:
            return None
        names, rows = sorted({fold.name for fold in groups}, key=display.natural_order), []
        for model, of_model in folds.items():
            by_name = {fold.name: fold.estimates.value(key) for fold in of_model}
            spread = over_folds(of_model, key)
            values = spread.mean, spread.deviation, *(by_name.get(n, math.nan) for n in names)
            rows.append([Cell(model), *(number_cell(value, shown_as(key)) for value in values)])
        return ResultTable(
            _("{metric} by fold", metric=name_of(key, groups[0].estimates.conditions)),
            [_("Model"), _("Mean"), _("SD"), *names],
            rows,
            range(len(rows)),
            footnote(self.analysis),
        )

    def differences_table(self, comparison: Comparison, a: str, b: str) -> ResultTable:
        conditions, rows = self.evaluator.conditions, []
        for key, difference in comparison.differences.items():
            name = Cell(name_of(key, conditions))
            if difference is None:
                rows.append([name, Cell("…", math.nan), Cell("", 0), Cell("", math.nan)])
                continue
            show, p = _signed_in_full(key), difference.reported_p
            span = signed_span(difference.interval, show) or display.DASH
            rows.append(
                [
                    name,
                    Cell(show(difference.value), difference.value),
                    Cell(span, 0, bounds=difference.interval),
                    Cell(display.p_value(p).removeprefix("p").strip("= "), p),
                ]
            )
        headers = [_("Metric"), _("Difference"), _("95% interval"), "p"]
        title = _("{a} minus {b}", a=a, b=b)
        return ResultTable(title, headers, rows, footnote=footnote(self.analysis))

    def verdicts(self, comparison: Comparison, a: str, b: str) -> list[str]:
        if comparison.rows == 0:
            return [_("The two models share none of these rows, so they cannot be compared.")]
        sentences = list(leading_section(self).verdicts(comparison, a, b))
        if comparison.rows and comparison.rows < self.analysis.evaluation.row_count:
            sentences.append(
                ngettext(
                    "They are compared on the {count} row that both scored.",
                    "They are compared on the {count} rows that both scored.",
                    comparison.rows,
                    count=display.count(comparison.rows),
                )
            )
        return sentences

    @property
    def _pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(self.analysis.model_count), 2))

    def applies(self) -> bool:
        return self.analysis.model_count > 1

    def blocks(self) -> Iterator[Block]:
        task, names = leading_section(self), self.analysis.evaluation.model_names
        yield Heading(_("Comparison"))
        yield self.models_table()
        if by_fold := self.by_fold_table(self.evaluator.columns.folds[0]):
            yield by_fold
        yield from task.comparison_plots()
        for b, a in self._pairs:  # the later model less the earlier, as in the gains by slice
            comparison = self.comparison(a, b)
            yield self.differences_table(comparison, names[a], names[b])
            yield " ".join(self.verdicts(comparison, names[a], names[b]))
            yield from task.pair_details(a, b)

    def summary(self) -> Json:
        names = self.analysis.evaluation.model_names
        return {
            "comparisons": [
                {"a": names[a], "b": names[b], **_pair_summary(self.comparison(a, b))}
                for a, b in self._pairs
            ]
        }

    def methods(self) -> Iterator[str]:
        comparisons = [self.comparison(a, b) for a, b in self._pairs]
        yield from leading_section(self).comparison_methods(comparisons)
        if fold_groups(self.analysis.dataset.folds, self.analysis.evaluation.rows):
            yield _("A difference must also hold over the folds, by Nadeau and Bengio's t test.")


def _pair_summary(comparison: Comparison) -> Json:
    summary: Json = {"rows": comparison.rows}
    for key, difference in comparison.differences.items():
        assert difference, "a report waits for every test"
        summary[f"{key}_difference"] = difference.value
        summary[f"{key}_difference_interval"] = difference.interval
        summary[f"{key}_difference_p"] = difference.reported_p
    if "roc_auc" in comparison.differences:
        delong = comparison.delong
        summary["delong_interval"] = delong and delong.interval
        summary["delong_p"] = delong and delong.p
        summary["delong_p_holm"] = comparison.delong_p_holm
    for is_positive, counts in comparison.agreement.items():
        if is_positive is None:
            summary |= counts._asdict() | {"mcnemar_p": comparison.mcnemar_p}
        else:
            summary["positives" if is_positive else "negatives"] = counts._asdict()
    return summary


def _signed_in_full(key: str) -> Callable[[float], str]:
    def show(value: float) -> str:
        sign = "+" if value > 0 else "−" if value < 0 else ""
        return sign + shown_as(key)(abs(value))

    return show

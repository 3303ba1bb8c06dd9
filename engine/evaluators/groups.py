"""One model on each of several groups of rows: its splits, its folds or its slices."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from ..analysis.analysis import Analysis
from ..analysis.confidence import confidences_of
from ..analysis.costs import total_of
from ..analysis.evaluation import OneVsRest
from ..base.arrays import Ints, ratio
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.dataset import Dataset
from ..dataset.subset import Filter
from ..inference.areas import roc_auc_interval
from ..inference.class_intervals import may_lack_heavy_rows
from ..inference.intervals import interval
from ..inference.rates import Interval
from ..metrics.abstention import Confidences
from ..metrics.conditions import Conditions
from ..metrics.costs import NO_ROW_COSTS, RowCosts
from ..metrics.counts import LISTED
from ..metrics.hits import ranking_of_hits
from ..metrics.ranking import Ranking
from . import multilabel as labels
from .multiclass import intervals_of_classes

BINARY_FIGURES = ("roc_auc", "average_precision", *(metric.key for metric in LISTED))


class Group(NamedTuple):
    name: str
    rows: Ints
    filters: tuple[Filter, ...] = ()
    """What picks a slice's rows from among those being judged."""


@dataclass(frozen=True, eq=False)
class GroupResult:
    name: str
    filters: tuple[Filter, ...]
    row_count: int
    ranking: Ranking
    class_figures: Mapping[str, float] | None
    """Accuracy and the averages, where all classes or labels are judged at once."""
    hits: Ranking | None = None
    """Which rows are called right, in that case."""
    row_costs: RowCosts | None = NO_ROW_COSTS
    """`None` if one of its rows lacks its cost, as training rows may."""
    confidences: Confidences | None = None
    """Where all classes are judged at once, if the model abstains."""
    class_intervals: Mapping[str, Interval | None] = field(default_factory=dict)
    """Those of `class_figures` that were worked out."""

    @property
    def size(self) -> float:
        """Its rows, or their weight."""
        total: float = (self.hits or self.ranking).total
        return total

    @cached_property
    def roc_auc_interval(self) -> Interval | None:
        return roc_auc_interval(self.ranking)

    def total_cost(self, analysis: Analysis) -> float:
        if self.row_costs is None:
            return math.nan
        whole = analysis.counts if self.filters else None
        return total_of(
            self.ranking.at(analysis.threshold), self.row_costs, analysis.conditions, whole
        )

    def conditions(self, analysis: Analysis) -> Conditions:
        """Splits and folds each stand for the whole field, but a slice has its own prevalence."""
        if not self.filters or analysis.conditions.prevalence is None:
            return analysis.conditions
        return analysis.conditions.within(self.ranking.at(analysis.threshold), analysis.counts)

    def figures(self, analysis: Analysis, keys: Iterable[str]) -> dict[str, float]:
        """At the analysis's threshold, and under its conditions."""
        if self.class_figures is not None:
            return {key: self.class_figures[key] for key in keys}
        ranking, conditions = self.ranking, self.conditions(analysis)
        areas = {
            "cost": ratio(self.total_cost(analysis), ranking.total),
            "roc_auc": ranking.roc_auc,
            "average_precision": ranking.average_precision_in(conditions),
        }
        counts = ranking.at(analysis.threshold)
        return {key: areas[key] if key in areas else conditions.figure(key, counts) for key in keys}


def parts_of(
    analysis: Analysis, groups: Sequence[Group], of_all_classes: bool, progress: Progress = silent
) -> list[GroupResult]:
    """For the groups in which the model on show has a row."""
    parts = []
    for done, group in enumerate(groups):
        progress(_("Judging each group of rows"), done / len(groups))
        if analysis.is_multilabel:
            part = _of_all_labels(analysis, group.name, group.filters, group.rows)
        else:
            sample, is_slice = analysis.sample.on(group.rows), bool(group.filters)
            part = _part(analysis, group.name, group.filters, sample) if len(sample) else None
            if part and of_all_classes:
                part = _with_all_classes(analysis, part, sample, has_every_interval=is_slice)
        if part:
            parts.append(part)
    return parts


def whole_of(analysis: Analysis, slices: Sequence[GroupResult]) -> GroupResult:
    """The rows that the slices divide, of which there must be some."""
    sample, rows = analysis.sample, analysis.evaluation.rows
    if not lie_within(analysis, slices):
        rows = analysis.subset.in_split(analysis.dataset, None).rows(analysis.dataset)
        sample = sample.on(rows)
    if analysis.is_multilabel:
        part = _of_all_labels(analysis, _("Overall"), (), rows)
        assert part
        return part
    part = _part(analysis, _("Overall"), (), sample)
    return _with_all_classes(analysis, part, sample, True) if analysis.is_multiclass else part


def is_split_column(dataset: Dataset, column: str) -> bool:
    return dataset.split is not None and column == dataset.split.groups.column


def lie_within(analysis: Analysis, slices: Sequence[GroupResult] | Sequence[Group]) -> bool:
    """Slices by the split do not: they reach beyond the one being judged."""
    filters = slices[0].filters if slices else ()
    return not any(is_split_column(analysis.dataset, one.column) for one in filters)


def _part(
    analysis: Analysis, name: str, filters: tuple[Filter, ...], sample: OneVsRest
) -> GroupResult:
    sample.ranking.roc_auc_variance  # noqa: B018  remembered, so that no drawing waits
    try:
        costs = sample.row_costs(analysis.conditions)
    except Problem:
        costs = None
    part = GroupResult(name, filters, len(sample), sample.ranking, None, row_costs=costs)
    sample.ranking.average_precision_in(part.conditions(analysis))
    return part


def _with_all_classes(
    analysis: Analysis, part: GroupResult, sample: OneVsRest, has_every_interval: bool
) -> GroupResult:
    """The averages' intervals take time in step with the classes, so only slices get them."""
    confusion = analysis.confusion if sample is analysis.sample else sample.confusion()
    hits = sample.hits()
    intervals = {"accuracy": interval("recall", hits.at(0.5))}
    if may_lack_heavy_rows(analysis.dataset.sampling.weights):
        intervals["accuracy"] = None
    if has_every_interval:
        alone = replace(
            analysis.evaluation, rows=sample.rows, samples=(sample,), confusions=(confusion,)
        )
        intervals |= intervals_of_classes(Analysis(alone, analysis.of_model(0).settings)).overall
    return replace(
        part,
        class_figures=confusion.figures(),
        class_intervals=intervals,
        hits=hits,
        confidences=confidences_of(sample) if analysis.abstention else None,
    )


def _of_all_labels(
    analysis: Analysis, name: str, filters: tuple[Filter, ...], rows: Ints | None
) -> GroupResult | None:
    """A row is a hit if all of its labels are right."""
    rows = labels.judged_rows(analysis, rows)
    is_right = labels.is_right(analysis, rows)
    if not len(is_right):
        return None
    sampling = analysis.dataset.sampling.on_rows(rows)
    hits = ranking_of_hits(is_right, sampling.weights, sampling.shared_clusters)
    return GroupResult(
        name, filters, len(is_right), analysis.sample.on(rows).ranking,
        labels.figures_on(analysis, rows), hits, None,
        class_intervals={"subset_accuracy": interval("recall", hits.at(0.5))},
    )  # fmt: skip


def split_groups(analysis: Analysis) -> list[Group]:
    """Every split under the filters in force, whichever of them is being judged."""
    dataset, split = analysis.dataset, analysis.dataset.split
    if split is None:
        return []
    rows = analysis.subset.in_split(dataset, None).rows(dataset)
    rows_of = dict(zip(split.groups.names, split.groups.divide(rows), strict=False))
    return [Group(name, rows_of[name]) for name in split.names]


def fold_groups(analysis: Analysis) -> list[Group]:
    folds = analysis.dataset.folds
    if folds is None:
        return []
    groups = map(Group, folds.names, folds.divide(analysis.evaluation.rows))
    filled = [group for group in groups if len(group.rows)]
    return filled if len(filled) > 1 else []  # test rows beside cross-validated ones have no folds

"""One model on each of several groups of rows: its splits, its folds or its slices."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..base.arrays import Ints, ratio
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.subset import Filter
from ..metrics.abstention import Confidences
from ..metrics.conditions import Conditions
from ..metrics.costs import NO_ROW_COSTS, RowCosts
from ..metrics.counts import LISTED
from ..metrics.ranking import Ranking
from .abstention import is_abstaining
from .analysis import Analysis
from .confidence import confidences_of
from .money import total_of

BINARY_FIGURES = ("roc_auc", "average_precision", *(metric.key for metric in LISTED))


class Group(NamedTuple):
    name: str
    rows: Ints
    filters: tuple[Filter, ...] = ()
    """What picks a slice's rows from among those being judged."""


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    filters: tuple[Filter, ...]
    row_count: int
    ranking: Ranking
    class_figures: Mapping[str, float] | None
    """Accuracy and the averages, where all classes are judged at once."""
    hits: Ranking | None = None
    """Which rows are called right, in that case."""
    row_costs: RowCosts | None = NO_ROW_COSTS
    """`None` if one of its rows lacks its cost, as training rows may."""

    def total_cost(self, analysis: Analysis) -> float:
        if self.row_costs is None:
            return math.nan
        whole = analysis.counts if self.filters else None
        return total_of(
            self.ranking.at(analysis.threshold), self.row_costs, analysis.conditions, whole
        )

    confidences: Confidences | None = None
    """In that case too, if the model abstains."""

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
) -> list[Part]:
    """For the groups in which the model on show has a row."""
    parts = []
    for done, group in enumerate(groups):
        progress(_("Judging each group of rows"), done / len(groups))
        sample = analysis.sample.on(group.rows)
        if len(sample):
            figures = sample.confusion().figures() if of_all_classes else None
            sample.ranking.roc_auc_variance  # noqa: B018  remembered, so that no drawing waits
            hits = sample.hits() if of_all_classes else None
            try:
                costs = sample.row_costs(analysis.conditions)
            except Problem:
                costs = None
            part = Part(
                group.name, group.filters, len(sample), sample.ranking, figures, hits, costs
            )
            sample.ranking.average_precision_in(part.conditions(analysis))
            if of_all_classes and is_abstaining(analysis):
                part = replace(part, confidences=confidences_of(sample))
            parts.append(part)
    return parts


def split_groups(analysis: Analysis) -> list[Group]:
    """Every split under the filters in force, whichever of them is being judged."""
    dataset, split = analysis.dataset, analysis.dataset.split
    if split is None:
        return []
    rows = analysis.settings.subset.in_split(dataset, None).rows(dataset)
    rows_of = dict(zip(split.groups.names, split.groups.divide(rows), strict=False))
    return [Group(name, rows_of[name]) for name in split.names]


def fold_groups(analysis: Analysis) -> list[Group]:
    folds = analysis.dataset.folds
    if folds is None:
        return []
    groups = map(Group, folds.names, folds.divide(analysis.evaluation.rows))
    filled = [group for group in groups if len(group.rows)]
    return filled if len(filled) > 1 else []  # test rows beside cross-validated ones have no folds

"""Which of two models does better on all labels at once, on the rows that both scored."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ..analysis.analysis import Analysis
from ..base.arrays import Ints
from ..base.progress import Progress, silent
from ..inference.distributions import holm
from ..inference.folds import OverFolds
from ..inference.label_intervals import Estimate, label_difference
from ..inference.paired import Difference
from .label_uncertainty import draws_of, intervals_on
from .multilabel import figures_of, judged_rows, label_figures_on, label_policies, samples_on

OF_RANKING = "macro_roc_auc"
OF_DECISIONS = ("micro_f1", "macro_f1", "subset_accuracy")
COMPARED = (OF_RANKING, *OF_DECISIONS)


@dataclass(frozen=True)
class LabelComparison:
    rows: int
    differences: dict[str, Difference]
    """By the keys in `COMPARED`."""
    is_tuned: bool
    """Whether a threshold was tuned on any of these rows, which voids the tests of decisions."""
    is_over_folds: bool

    def mirrored(self) -> "LabelComparison":
        return replace(self, differences={k: d.mirrored() for k, d in self.differences.items()})


def compare_labels(
    analysis: Analysis, progress: Progress = silent
) -> dict[tuple[int, int], LabelComparison]:
    """For every ordered pair of models, with Holm's correction over all the tests."""
    models, known = analysis.each_model(), {}

    def estimates(one: Analysis, rows: Ints | None) -> dict[str, Estimate]:
        key = one.model, None if rows is None else rows.tobytes()
        if key not in known:
            known[key] = _estimates(one, rows, progress)
        return known[key]

    found = {}
    for a, b in combinations(models, 2):
        rows = judged_rows(a, judged_rows(b, analysis.evaluation.rows))
        of_a, of_b = estimates(a, rows), estimates(b, rows)
        found[a.model, b.model] = _compare(a, b, of_a, of_b, rows, progress)
    p_values = [one.differences[key].p for one in found.values() for key in COMPARED]
    adjusted, comparisons = iter(holm(np.array(p_values)).tolist()), {}
    for (first, second), one in found.items():
        own = {key: replace(one.differences[key], adjusted_p=next(adjusted)) for key in COMPARED}
        comparisons[first, second] = replace(one, differences=own)
        comparisons[second, first] = comparisons[first, second].mirrored()
    return comparisons


def _estimates(analysis: Analysis, rows: Ints | None, progress: Progress) -> dict[str, Estimate]:
    samples = list(samples_on(analysis, rows, progress))
    figures = figures_of(analysis, [sample.ranking for sample in samples], rows)
    intervals, pulls = intervals_on(analysis, figures, samples, rows, progress)
    values = figures.figures()
    return {key: Estimate(values[key], intervals.overall[key], pulls.get(key)) for key in COMPARED}


def _compare(
    a: Analysis,
    b: Analysis,
    of_a: dict[str, Estimate],
    of_b: dict[str, Estimate],
    rows: Ints | None,
    progress: Progress,
) -> LabelComparison:
    draws = draws_of(a, rows)
    differences = {key: label_difference(of_a[key], of_b[key], draws) for key in COMPARED}
    is_tuned = _is_tuned_on_judged_rows(a) or _is_tuned_on_judged_rows(b)
    if is_tuned:
        differences |= {key: Difference(differences[key].value) for key in OF_DECISIONS}
    folds = [
        [label_figures_on(one, own, progress).figures() for one in (a, b)]
        for own in _rows_of_each_fold(a, rows)
    ]
    is_over_folds = False
    for key in COMPARED:
        over = OverFolds.of(in_a[key] - in_b[key] for in_a, in_b in folds)
        if over.interval:  # each fold's model had its own luck in training
            differences[key] = differences[key].no_surer_than(over.interval, over.p)
            is_over_folds = True
    return LabelComparison(draws.rows, differences, is_tuned, is_over_folds)


def _rows_of_each_fold(analysis: Analysis, rows: Ints | None) -> list[Ints]:
    folds = analysis.dataset.folds
    places = folds.on_rows(rows).divide(None)[:-1] if folds else []
    return [own if rows is None else rows[own] for own in places if len(own)]


def _is_tuned_on_judged_rows(analysis: Analysis) -> bool:
    judged = analysis.subset.split
    return any(
        policy.fitted_on.split == judged or None in (policy.fitted_on.split, judged)
        for policy in label_policies(analysis)
        if policy.fitted_on is not None
    )

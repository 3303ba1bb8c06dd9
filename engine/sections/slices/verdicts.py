"""Whether a model errs in a slice more than chance allows, by the very test of the slice search."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Ints, pick
from ...base.progress import Progress, silent
from ...base.translation import _
from ...evaluators.evaluator import Evaluator
from ...inference.distributions import holm
from ...inference.paired import SIGNIFICANCE
from ...inference.slice_errors import ErrorScope, class_scopes
from ...inference.slice_search import ALPHA_SHARE_PER_CLASS


class Verdict(NamedTuple):
    p: float
    """The one-sided, unadjusted p of all its errors, or of its misses or false alarms alone."""
    is_worse: bool
    """Whether that is significant, after allowing for each kind of error and for every slice."""
    rank: tuple[float, float]
    """Sorts the strongest evidence first, even where p is all but 0."""


def judge_slices(
    evaluator: Evaluator, whole: Ints | None, slices: Sequence[Ints], progress: Progress = silent
) -> list[Verdict]:
    """Return a verdict on each slice of the rows `whole`, given the true classes that it holds."""
    rows, errors = evaluator.errors(whole)
    if not len(errors.is_wrong):
        return [Verdict(1.0, False, (1.0, 0.0))] * len(slices)
    by_class = class_scopes(errors) if evaluator.tests_classes_apart else []
    shares = [1 - ALPHA_SHARE_PER_CLASS * len(by_class), *[ALPHA_SHARE_PER_CLASS] * len(by_class)]
    scopes = [ErrorScope(errors, slice(None)), *by_class]
    # Each row's slice; those that are in none go in one more.
    slice_of = np.full(len(evaluator.analysis.dataset), len(slices), np.int32)
    for index, members in enumerate(slices):
        slice_of[members] = index
    slice_of, width = pick(slice_of, rows), len(errors.totals)
    cases = np.bincount(slice_of * width + errors.cells, errors.counts, (len(slices) + 1) * width)
    tallies = cases.reshape(-1, width)[:-1].astype(float)

    def p_in(scope: ErrorScope, index: int) -> float:
        p = scope.errors.exact_p(tallies[index, scope.cells])
        if p < SIGNIFICANCE and scope.errors.is_survey:  # it touches every row, and only raises p
            return max(p, scope.errors.survey_p(scope.restrict(slice_of == index)))
        return p

    strongest = []
    for index in range(len(slices)):
        progress(_("Testing the worst slices"), index / len(slices))
        tests = zip((p_in(scope, index) for scope in scopes), shares, strict=True)
        strongest.append(min((p / share, p) for p, share in tests))
    adjusted = holm(np.minimum([weighted for weighted, _p in strongest], 1)).tolist()
    evidence = errors.evidence(tallies).tolist()
    return [
        Verdict(p, adjusted[index] < SIGNIFICANCE, (weighted, -evidence[index]))
        for index, (weighted, p) in enumerate(strongest)
    ]

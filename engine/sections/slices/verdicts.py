"""Whether a model errs in a slice more than chance allows, by the very test of the slice search."""

from collections.abc import Sequence
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np

from ...base.arrays import Ints, count_codes, pick
from ...base.progress import Progress, silent
from ...base.translation import _
from ...evaluators.evaluator import Evaluator
from ...inference.distributions import holm
from ...inference.paired import SIGNIFICANCE
from ...inference.slice_errors import ErrorScope, error_scopes

Kind = Literal["misses", "false_alarms", "all"]
KINDS: dict[int | None, Kind] = {1: "misses", 0: "false_alarms", None: "all"}
"""The errors of each true class, and of both."""


class Verdict(NamedTuple):
    p: float
    """The one-sided, unadjusted p of all its errors, or of its misses or false alarms alone."""
    kind: Kind | None
    """The errors that it has too many of, after allowing for each kind and for every slice."""
    rank: tuple[bool, float, float]
    """Sorts the strongest evidence first, even where p is all but 0."""

    @property
    def is_worse(self) -> bool:
        return self.kind is not None


def judge_slices(
    evaluator: Evaluator, whole: Ints | None, slices: Sequence[Ints], progress: Progress = silent
) -> list[Verdict]:
    """Return a verdict on each slice of the rows `whole`, given the true classes that it holds."""
    rows, errors = evaluator.errors(whole)
    if not len(errors.is_wrong):
        return [Verdict(1.0, None, (True, 1.0, 0.0))] * len(slices)
    scopes = error_scopes(errors, evaluator.tests_classes_apart)
    # Each row's slice; those that are in none go in one more.
    slice_of = np.full(len(evaluator.analysis.dataset), len(slices), np.int32)
    for index, members in enumerate(slices):
        slice_of[members] = index
    slice_of, width = pick(slice_of, rows), len(errors.totals)
    cases = count_codes(slice_of * width + errors.cells, (len(slices) + 1) * width, errors.counts)
    tallies = cases.reshape(-1, width)[:-1]

    def p_in(scope: ErrorScope, index: int) -> float:
        progress(_("Testing the worst slices"), index / len(slices))
        p = scope.errors.exact_p(tallies[index, scope.cells])
        if p < SIGNIFICANCE and scope.errors.is_survey:  # it touches every row, and only raises p
            return max(p, scope.errors.survey_p(scope.restrict(slice_of == index)))
        return p

    ps = np.array([[p_in(scope, index) for scope in scopes] for index in range(len(slices))])
    weighted = ps / [scope.share for scope in scopes]
    best, strongest, level = weighted.argmin(1), weighted.min(1), SIGNIFICANCE / len(slices)
    blamed = {}
    for index in np.flatnonzero(holm(strongest.clip(max=1)) < SIGNIFICANCE).tolist():
        # As in the search, an excess of all errors is one class's if the other shows no sign of it.
        if best[index]:
            fails = weighted[index] <= max(level, strongest[index])
        else:
            fails = ps[index] < SIGNIFICANCE
        failed = list(compress(scopes[1:], fails[1:]))
        blamed[index] = failed[0] if len(failed) == 1 else scopes[0]

    def kind_of(index: int) -> Kind | None:
        if (scope := blamed.get(index)) is None:
            return None
        opposed = [
            other for other in blamed if {scope.true_class, blamed[other].true_class} == {0, 1}
        ]
        tally, apart = tallies[index], errors.totals - tallies[opposed].sum(0)
        holds = not opposed or scope.holds_apart(tally, tally, apart, level * scope.share)
        return KINDS[scope.true_class] if holds else None

    evidence = errors.evidence(tallies)
    return [
        Verdict(float(ps[index, best[index]]), kind, (not kind, strongest[index], -evidence[index]))
        for index, kind in enumerate(map(kind_of, range(len(slices))))
    ]

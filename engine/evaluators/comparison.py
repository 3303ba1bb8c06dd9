"""What every comparison of two models shares, whatever the task."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import combinations
from typing import TypeVar

import numpy as np

from ..base.arrays import Ints
from ..base.progress import Progress
from ..base.translation import _
from ..dataset.dataset import Dataset
from ..inference.class_intervals import accuracy_difference
from ..inference.distributions import holm
from ..inference.folds import OverFolds
from ..inference.paired import SIGNIFICANCE, DeLong, Difference, PairedOutcomes
from ..metrics.ranking import survey_of_rows

Key = TypeVar("Key")
Side = TypeVar("Side")
Pair = tuple[int, int]


@dataclass(frozen=True)
class Comparison:
    """Model a against model b, on the rows that both of them scored."""

    differences: Mapping[str, Difference | None]
    """Each metric of a less that of b, by key; `None` while the window is computing it."""
    rows: int | None = None
    agreement: Mapping[bool | None, PairedOutcomes] = field(default_factory=dict)
    """Who is right among all the rows (`None`), the positives (`True`) and the negatives."""
    mcnemar_p: float = math.nan
    """Over all rows. NaN at tuned thresholds, under an assumed prevalence and in a survey."""
    is_tuned: bool = False
    """Whether a threshold was tuned on some of these rows."""
    delong: DeLong | None = None
    delong_p_holm: float = math.nan

    def negated(self) -> "Comparison":
        """Return model b against model a: the same tests, with the other sign."""
        delong = self.delong
        return replace(
            self,
            differences={key: gap and gap.negated() for key, gap in self.differences.items()},
            agreement={
                key: counts._replace(only_a=counts.only_b, only_b=counts.only_a)
                for key, counts in self.agreement.items()
            },
            delong=delong and replace(delong, interval=(-delong.interval[1], -delong.interval[0])),
        )


def with_holm(family: Mapping[Key, Difference], families: int = 1) -> dict[Key, Difference]:
    """Return the differences with Holm's correction over them, and Bonferroni's over `families`."""
    strictest = SIGNIFICANCE / families / max(len(family), 1)
    p_values = np.array([gap.cautious_p(strictest) for gap in family.values()], float)
    adjusted = np.minimum(families * holm(p_values), 1)
    level = SIGNIFICANCE / families / max(int((adjusted >= SIGNIFICANCE).sum()), 1)
    return {
        key: replace(gap, adjusted_p=p, adjusted_level=level)
        for (key, gap), p in zip(family.items(), adjusted.tolist(), strict=True)
    }


def compare_pairs(
    rows: Sequence[Ints | None],
    side: Callable[[int, Ints | None], Side],
    compare: Callable[[Side, Side, Ints | None], Comparison],
    families: Iterable[Sequence[str]],
    progress: Progress,
) -> dict[Pair, Comparison]:
    """Compare every two models on the rows that they share, given each one's `rows`.

    `side` does the slow work on one model, and runs again only for a pair that shares fewer rows.
    Holm's correction runs over all the pairs, for each of the `families` of metrics.
    """
    whole = cache(lambda model: side(model, rows[model]))
    pairs, comparisons = list(combinations(range(len(rows)), 2)), {}
    for done, pair in enumerate(pairs):
        progress(_("Comparing models"), done / len(pairs))
        shared = rows_in_both(rows[pair[0]], rows[pair[1]])
        a, b = (
            whole(model) if are_the_same_rows(rows[model], shared) else side(model, shared)
            for model in pair
        )
        comparisons[pair] = compare(a, b, shared)
    tests = {pair: dict(comparison.differences) for pair, comparison in comparisons.items()}
    for keys in families:
        family = {(pair, key): gap for pair in pairs for key in keys if (gap := tests[pair][key])}
        for (pair, key), gap in with_holm(family).items():
            tests[pair][key] = gap
    return {pair: replace(comparisons[pair], differences=tests[pair]) for pair in pairs}


def are_the_same_rows(rows: Ints | None, subset: Ints | None) -> bool:
    return subset is None or (rows is not None and len(rows) == len(subset))


def rows_in_both(a: Ints | None, b: Ints | None) -> Ints | None:
    if a is None or b is None or a is b:
        return b if a is None else a
    return a[np.isin(a, b, kind="table")]


def fold_indices(dataset: Dataset, rows: Ints | None) -> list[Ints]:
    """Return where each fold's rows lie among `rows`, or nothing unless there are several."""
    return list(dataset.folds.on_rows(rows).filled(None).values()) if dataset.folds else []


def over_folds(pooled: Difference, gaps: Iterable[float], per_repeat: float) -> Difference:
    """Return a difference that also holds over the folds.

    Each fold has a model of its own, whose luck in training the pooled rows do not show.
    """
    spread = OverFolds.of(gaps, per_repeat)
    return pooled if spread.interval is None else pooled.widened_to(spread.interval, spread.p)


def compare_hits(dataset: Dataset, rows: Ints | None, codes: Ints) -> Comparison:
    """Compare accuracies by who is right on each row, allowing for weights, clusters and folds."""
    sampling = dataset.sampling.on_rows(rows)
    counts = PairedOutcomes.of(codes, sampling.weights)
    if not sum(counts):
        return Comparison({"accuracy": Difference(math.nan)}, len(codes), {None: counts})
    survey = None
    if sampling.is_survey:
        survey = survey_of_rows(len(codes), sampling.weights, sampling.shared_clusters)
    gaps = [
        PairedOutcomes.of(codes[fold], sampling.on_rows(fold).weights).net_share
        for fold in fold_indices(dataset, rows)
    ]
    difference = over_folds(
        accuracy_difference(counts, codes, survey), gaps, dataset.folds_per_repeat
    )
    mcnemar_p = math.nan if survey else counts.mcnemar_p
    return Comparison({"accuracy": difference}, len(codes), {None: counts}, mcnemar_p)

"""What every comparison of two models shares, whatever the task."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import TypeVar

import numpy as np

from ..base.arrays import Ints
from ..dataset.dataset import Dataset
from ..inference.class_intervals import accuracy_difference
from ..inference.distributions import holm
from ..inference.folds import OverFolds
from ..inference.paired import DeLong, Difference, PairedOutcomes
from ..metrics.ranking import survey_of_rows
from .groups import fold_groups

Key = TypeVar("Key")


class Tuning(Enum):
    """How two models' thresholds came about, which decides how their decisions can be tested."""

    NONE = auto()
    ON_THESE_ROWS = auto()
    ON_SOME_ROWS = auto()
    """Tuned on rows that only overlap those being compared, for which there is no test."""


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
    tuning: Tuning = Tuning.NONE
    delong: DeLong | None = None
    delong_p_holm: float = math.nan
    is_suspect: bool = False
    """Whether one of the AUCs is so low that its model may be read the wrong way round."""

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
    adjusted = np.minimum(families * holm(np.array([gap.p for gap in family.values()], float)), 1)
    return {
        key: replace(gap, adjusted_p=p)
        for (key, gap), p in zip(family.items(), adjusted.tolist(), strict=True)
    }


def with_holm_over_pairs(comparisons: Mapping[Key, Comparison]) -> dict[Key, Comparison]:
    """Return the comparisons with Holm's correction over all of their tests."""
    tests = {
        (pair, key): gap
        for pair, comparison in comparisons.items()
        for key, gap in comparison.differences.items()
        if gap
    }
    adjusted = with_holm(tests)
    return {
        pair: replace(
            comparison, differences={key: adjusted[pair, key] for key in comparison.differences}
        )
        for pair, comparison in comparisons.items()
    }


def fold_indices(dataset: Dataset, rows: Ints | None) -> list[Ints]:
    """Return where each fold's rows lie among `rows`, or nothing unless there are several."""
    return [fold.rows for fold in fold_groups(dataset.folds and dataset.folds.on_rows(rows), None)]


def over_folds(pooled: Difference, gaps: list[float]) -> Difference:
    """Return a difference that also holds over the folds.

    Each fold has a model of its own, whose luck in training the pooled rows do not show.
    """
    spread = OverFolds.of(gaps)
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
    difference = over_folds(accuracy_difference(counts, codes, survey), gaps)
    mcnemar_p = math.nan if survey else counts.mcnemar_p
    return Comparison({"accuracy": difference}, len(codes), {None: counts}, mcnemar_p)

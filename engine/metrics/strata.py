"""Labelled rows that stand for unlabelled ones, within strata of the score."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..base.arrays import Amount, Floats, Ints, Mask, ratio
from .counts import Counts
from .ranking import Ranking
from .survey import ClusterMoments, SurveyCounts


@dataclass(frozen=True, eq=False)
class Strata:
    """Groups of rows within which every row was as likely to be labelled."""

    codes: Ints
    """Each row's stratum. The other arrays have an element for each stratum."""
    sizes: Ints
    labelled: Ints
    splits: Ints
    """The split that it lies in, as a number."""

    @cached_property
    def weights(self) -> Floats:
        """How many rows each labelled one stands for; 0 where there is none."""
        return np.where(self.labelled, self.sizes / np.maximum(self.labelled, 1), 0.0)

    def sort(self, members: Mask, cuts: Floats) -> list[Floats]:
        """Return the members' cuts in each stratum, ascending."""
        codes = self.codes[members]
        ends = np.bincount(codes, minlength=len(self.sizes)).cumsum()
        by_stratum = np.split(cuts[members][codes.argsort(kind="stable")], ends[:-1])
        return [np.sort(part) for part in by_stratum]


@dataclass(frozen=True, eq=False)
class StratifiedRanking(Ranking):
    """A ranking of weighted labelled rows, which knows the scores of the rows they stand for."""

    strata: Strata = field(kw_only=True)
    codes: Ints = field(kw_only=True)
    """The stratum of each row of the survey."""
    unlabelled: list[Floats] = field(kw_only=True)
    """The sorted cuts of each stratum's unlabelled rows; none if it is of another split."""
    is_clustered: bool = field(kw_only=True)
    """Whether rows belong together. The intervals then go by the clusters, and not the strata."""

    @cached_property
    def is_whole(self) -> bool:
        """Whether it stands for whole strata, so that what is flagged is counted, not estimated."""
        rows = len(self.codes) + sum(map(len, self.unlabelled))
        return bool(rows) and abs(self.total - rows) < 1e-9 * rows

    def at(self, threshold: Amount) -> Counts:
        counts, cut = super().at(threshold), self.sign * np.asarray(threshold)
        flagged = None
        if self.is_whole:
            everyone = *self.unlabelled, self.positives.scores, self.negatives.scores
            flagged = sum(len(cuts) - cuts.searchsorted(cut) for cuts in everyone)
        if not isinstance(counts, SurveyCounts):
            return FlaggedCounts(**vars(counts), counted=flagged)
        if self.is_clustered:
            return ClusteredCounts(**vars(counts), counted=flagged)
        return StratifiedCounts(**vars(counts), counted=flagged, ranking=self)


@dataclass(frozen=True)
class FlaggedCounts(Counts):
    """An estimated matrix, beside the number of rows that are flagged, which needs no labels."""

    counted: Amount = field(kw_only=True, repr=False)
    """That number; `None` if it too is estimated, as in a slice."""

    @property
    def flagged(self) -> Amount:
        return super().flagged if self.counted is None else self.counted

    @property
    def flagged_share(self) -> Amount:
        return ratio(self.flagged, self.total if self.counted is None else np.round(self.total))


@dataclass(frozen=True)
class ClusteredCounts(FlaggedCounts, SurveyCounts):
    """Such a matrix of clustered rows, whose intervals are those of any weighted sample."""


@dataclass(frozen=True)
class StratifiedCounts(FlaggedCounts, SurveyCounts):
    """A matrix from two phases of sampling: of the rows, and within each stratum of the labels."""

    ranking: StratifiedRanking = field(kw_only=True, repr=False)

    @cached_property
    def shares(self) -> Floats:
        """Shape (strata, 4): the share of each stratum's labelled rows in each cell."""
        strata, survey = self.ranking.strata, self.survey
        cells = 4 * self.ranking.codes.astype(np.intp) + 2 * (survey.cuts < self.cut)
        rows = np.bincount(cells + ~survey.is_positive, minlength=4 * len(strata.sizes))
        return np.asarray(rows.reshape(-1, 4) / np.maximum(strata.labelled, 1)[:, None])

    @cached_property
    def moments(self) -> ClusterMoments:
        """The cells' totals and their covariance: a Poisson count's, plus that of labelling."""
        strata, shares = self.ranking.strata, self.shares
        totals = strata.sizes @ shares
        scale = strata.sizes * (strata.sizes - strata.labelled) / np.maximum(strata.labelled - 1, 1)
        covariance = np.diag(totals + scale @ shares) - (scale * shares.T) @ shares
        return ClusterMoments(totals, covariance, strata.labelled @ shares, len(self.survey.cuts))

    @cached_property
    def unlabelled(self) -> Floats:
        """Shape (strata, 4): how many of each stratum's unlabelled rows could be in each cell."""
        sides = [(len(cuts), cuts.searchsorted(self.cut)) for cuts in self.ranking.unlabelled]
        return np.array([[size - below] * 2 + [below] * 2 for size, below in sides], float)

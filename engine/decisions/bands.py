"""Two thresholds, which part the cases into those cleared, those to review and those flagged."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ..base.translation import N_, _, vocabulary
from ..metrics.counts import Counts
from ..metrics.ranking import Ranking
from ..metrics.thresholds import shortest_threshold

ZONES = "cleared", "review", "flagged"
"""The zones, from the least positive scores to the most."""
_NAMES = {
    "cleared": (N_("Cleared"), N_("Ruled out")),
    "review": (N_("Review"), N_("Review")),
    "flagged": (N_("Flagged"), N_("Ruled in")),
}
_FIRST_SHARE_IN_REVIEW = {"positives": 0.5, "negatives": 0.1}


def either(general: str, clinical: str, **blanks: object) -> str:
    """Translate whichever of two `N_` messages suits the vocabulary in use.

    The vocabulary cannot reword these, since "flagged" is "ruled in" only beside a "ruled out".
    """
    message = clinical if vocabulary().is_clinical else general
    return _(message, **blanks)


def zone_name(zone: str) -> str:
    return either(*_NAMES[zone])


class BandCell(NamedTuple):
    zone: str
    is_positive: bool
    ink: str
    part_of: str
    """The cell of the two-by-two matrix that holds its cases."""


BAND_CELLS = {
    "tp": BandCell("flagged", True, "tp", "tp"),
    "review_positives": BandCell("review", True, "review", "fn"),
    "cleared_positives": BandCell("cleared", True, "fn", "fn"),
    "fp": BandCell("flagged", False, "fp", "fp"),
    "review_negatives": BandCell("review", False, "review", "tn"),
    "cleared_negatives": BandCell("cleared", False, "tn", "tn"),
}


def band_cell_of(is_positive: bool, zone: str) -> str:
    return next(key for key, cell in BAND_CELLS.items() if cell[:2] == (zone, is_positive))


class Zone(NamedTuple):
    """How many cases of each class a zone holds, or what they weigh."""

    positives: float
    negatives: float

    @property
    def total(self) -> float:
        return self.positives + self.negatives


@dataclass(frozen=True)
class Band:
    """What two thresholds do, as `Analysis.band` gives it.

    A case that reaches `rule_in` is flagged, one that does not reach `rule_out` is cleared, and the
    rest go to review. To reach a threshold is to score at least that, or at most if lower scores
    mean positive.

    Attributes
    ----------
    rule_out, rule_in : float
        In the scores' own units. `rule_out` is never the stricter. If they are equal, no case goes
        to review.
    low, high : float
        The same two, in order of size.
    cleared, review, flagged : Zone
        Each with its `positives`, `negatives` and `total`.

    Examples
    --------
    >>> from limen.engine import analyse, load
    >>> dataset = load({"label": [0, 0, 1, 1], "score": [0.1, 0.6, 0.4, 0.9]})
    >>> band = analyse(dataset, rule_out=0.4, rule_in="precision>=1").band
    >>> band.low, band.high, band.review
    (0.4, 0.9, Zone(positives=1, negatives=1))
    """

    rule_out: float
    rule_in: float
    cleared: Zone
    review: Zone
    flagged: Zone

    @staticmethod
    def of(ranking: Ranking, rule_out: float, rule_in: float) -> "Band":
        lenient, strict = ranking.at(rule_out), ranking.at(rule_in)
        return Band(
            rule_out,
            rule_in,
            cleared=Zone(lenient.fn, lenient.tn),
            review=Zone(strict.fn - lenient.fn, strict.tn - lenient.tn),
            flagged=Zone(strict.tp, strict.fp),
        )

    @property
    def low(self) -> float:
        return min(self.rule_out, self.rule_in)

    @property
    def high(self) -> float:
        return max(self.rule_out, self.rule_in)

    @property
    def is_closed(self) -> bool:
        return self.rule_out == self.rule_in

    def zone(self, zone: str) -> Zone:
        counts: Zone = getattr(self, zone)
        return counts

    def count(self, cell: str) -> float:
        """Return the weight in one of `BAND_CELLS`."""
        zone = self.zone(BAND_CELLS[cell].zone)
        return zone.positives if BAND_CELLS[cell].is_positive else zone.negatives

    def share(self, cell: str, of: str) -> float:
        """Return a cell as a share of the `"total"`, its `"row"` (true class) or its `"column"`."""
        zone, is_positive = BAND_CELLS[cell][:2]
        return self.against_rest(zone).share("tp" if is_positive else "fp", of)

    def against_rest(self, zone: str) -> Counts:
        """Return the matrix in which only that zone is flagged, so that any metric can judge it."""
        first, second = (self.zone(name) for name in ZONES if name != zone)
        return Counts(
            *self.zone(zone), first.positives + second.positives, first.negatives + second.negatives
        )


def first_rule_out(ranking: Ranking, rule_in: float) -> float:
    """Return an initial rule-out cut, which reviews half the misses or a tenth of the rest."""
    for name, share in _FIRST_SHARE_IN_REVIEW.items():
        side = getattr(ranking, name)
        if unflagged := side.below(ranking.sign * rule_in):
            threshold = shortest_threshold(
                ranking, ranking.sign * float(side.nth((1 - share) * unflagged))
            )
            return threshold if math.isfinite(threshold) else rule_in
    return rule_in

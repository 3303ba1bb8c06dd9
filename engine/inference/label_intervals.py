"""95% intervals for all labels at once: the averages, subset accuracy and Hamming loss."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Mask, ratio
from ..base.progress import Progress, silent
from ..base.translation import _
from ..metrics.counts import Counts
from ..metrics.multilabel import LabelMetrics
from ..metrics.ranking import Ranking, accuracy_ranking
from ..metrics.registry import AREAS, AVERAGED_RATES, MATRIX_METRICS
from ..metrics.survey import ClusterMoments, in_cells
from .areas import area_interval, roc_auc_interval
from .averages import FEWEST_IN_A_TERM, MOST_UNKNOWN, average_interval, f1_of
from .distributions import Z, student_p, student_t
from .label_influence import (
    BOTTOMS,
    AreaPulls,
    LabelRows,
    SamplingUnits,
    own_share_of_precision,
    rate_pulls,
)
from .paired import Difference, area_difference
from .rates import FEWEST_CLUSTERS, Interval, Rate, effective_size, is_enough

_OUT_OF = {key: MATRIX_METRICS[key].bottom for key in AVERAGED_RATES}
"""Each is TP out of these cells. For F1 that gives Jaccard's index J, and F1 = 2J / (1 + J)."""
_POSITIVES = in_cells("tp fn")
_KEYS = *AVERAGED_RATES, *AREAS


@dataclass(frozen=True, eq=False)
class LabelIntervals:
    """`None` is an interval that is withheld, or of a figure that is undefined."""

    overall: Mapping[str, Interval | None]
    """By the keys of `LabelMetrics.metrics`."""
    average_precisions: Sequence[Interval | None]
    """One for each label."""


class _Term(NamedTuple):
    """What one label's figure brings to the doubt of an average."""

    bounds: Interval | None
    variance: float
    bias: float
    with_support: float
    """Its covariance with the label's support."""


def label_intervals(
    figures: LabelMetrics,
    labels: Iterable[LabelRows],
    pooled: Ranking | None,
    is_right: Mask,
    draws: SamplingUnits,
    progress: Progress = silent,
) -> tuple[LabelIntervals, dict[str, Floats]]:
    """With each row's pull on each figure, by which two models are compared."""
    values = figures.metrics()
    if not is_enough(draws.effective_count, FEWEST_CLUSTERS):
        return LabelIntervals(dict.fromkeys(values), [None] * len(figures.names)), {}
    sums = _Sums(figures, pooled, draws)
    for place, label in enumerate(labels):
        progress(_("Working out intervals"), place / len(figures.names))
        sums.add(place, label)
    pulls = sums.pulls()
    spread = sums.pooled_spread()
    overall = {
        "subset_accuracy": subset_accuracy_interval(is_right, draws),
        "hamming_loss": _pooled_rate(spread, "fp fn", "tp fp fn tn"),
    }
    for figure in AVERAGED_RATES:
        overall[f"micro_{figure}"] = _as_figure(figure, _pooled_rate(spread, "tp", _OUT_OF[figure]))
    for key in (f"micro_{figure}" for figure in AREAS):
        overall[key] = _pooled_area(values[key], draws.variances(pulls[key][None])[0], spread)
    for kind in ("macro", "weighted"):
        for figure, terms in sums.terms.items():
            key = f"{kind}_{figure}"
            overall[key] = _average(figures, figure, kind, terms, pulls[key], draws)
    pulls["subset_accuracy"] = (is_right - figures.subset_accuracy) / figures.total
    own = [term.bounds for term in sums.terms["average_precision"]]
    return LabelIntervals({key: overall[key] for key in values}, own), pulls


class _Sums:
    """Each row's pulls, added up one label at a time so that no table of rows by labels is held."""

    def __init__(self, figures: LabelMetrics, pooled: Ranking | None, draws: SamplingUnits) -> None:
        self._figures, self._draws = figures, draws
        self._pooled_areas = AreaPulls.of(pooled) if pooled else None
        self._cells = np.zeros((4, draws.rows))
        self._on_pooled_areas = np.zeros((len(AREAS), draws.rows))
        self._macro, self._weighted = np.zeros((2, len(_KEYS), draws.rows))
        self.terms: dict[str, list[_Term]] = {figure: [] for figure in _KEYS}
        self._macro_shares, self._weighted_shares = (
            np.nan_to_num([figures.terms(figure, kind)[1] for figure in _KEYS])
            for kind in ("macro", "weighted")
        )
        # The weighted shares vary too: one more positive draws the average towards its label.
        gaps = [
            figures.terms(f, "weighted")[0] - figures.average(f, "weighted") for f in self.terms
        ]
        shares_of_one = ratio(self._weighted_shares, figures.counts.positives)
        self._by_support = np.nan_to_num(np.array(gaps) * shares_of_one)

    def add(self, place: int, label: LabelRows) -> None:
        ranking, rows = label.ranking, slice(None) if label.places is None else label.places
        cells = 2 * (label.cuts < ranking.sign * label.threshold) + ~label.is_positive
        counts = ranking.at(label.threshold)
        lines = np.zeros((len(_KEYS) + 4, self._draws.rows))
        pulls, in_each_cell = lines[: len(_KEYS)], lines[len(_KEYS) :]
        pulls[: len(AVERAGED_RATES), rows] = rate_pulls(counts).take(cells, axis=1)
        in_each_cell[:, rows] = cells == np.arange(4)[:, None]
        if not ranking.is_hard:
            of_rows = label.is_positive, label.cuts, label.cuts.argsort()
            if areas := AreaPulls.of(ranking):
                pulls[len(AVERAGED_RATES) :, rows] = areas.on(*of_rows)
            if self._pooled_areas:
                self._on_pooled_areas[:, rows] += self._pooled_areas.on(*of_rows)
        self._cells += in_each_cell
        self._macro += self._macro_shares[:, [place]] * pulls
        self._weighted += self._weighted_shares[:, [place]] * pulls
        positives = np.flatnonzero(in_each_cell[0] + in_each_cell[2])
        self._weighted[:, positives] += self._by_support[:, [place]]
        products = self._draws.products(lines)
        totals = np.array([counts.tp, counts.fp, counts.fn, counts.tn], float)
        for at, figure in enumerate(_KEYS):
            variance, with_cells = float(products[at, at]), products[at, len(_KEYS) :]
            # A ratio is biased where its heavier draws fare differently, which no average cancels.
            bottom = BOTTOMS[at] if figure in AVERAGED_RATES else _POSITIVES
            bias = -float(with_cells @ bottom) / (float(totals @ bottom) or 1)
            if figure == "average_precision":
                bias += own_share_of_precision(ranking)
            if figure in AVERAGED_RATES:
                bounds = _own_rate(figure, counts)
            else:
                bounds = _own_area(figure, ranking, variance)
            self.terms[figure].append(_Term(bounds, variance, bias, float(with_cells @ _POSITIVES)))

    def pulls(self) -> dict[str, Floats]:
        micro = [*rate_pulls(self._figures.pooled) @ self._cells, *self._on_pooled_areas]
        kinds = {"micro": micro, "macro": list(self._macro), "weighted": list(self._weighted)}
        return {
            f"{kind}_{figure}": own
            for kind, lines in kinds.items()
            for figure, own in zip(_KEYS, lines, strict=True)
        }

    def pooled_spread(self) -> ClusterMoments:
        """Of the pooled matrix, in which a row is a cluster of its labels."""
        draws, cells = self._draws, self._cells
        weights = np.ones(draws.rows) if draws.weights is None else draws.weights
        heaviest = None
        if draws.weights is not None and not draws.is_counted:
            heaviest = ((cells > 0) * weights).max(axis=1)
        cases = cells @ draws.survey.cases
        return ClusterMoments(cells @ weights, draws.products(cells), cases, draws.count, heaviest)


def _as_figure(figure: str, bounds: Interval | None) -> Interval | None:
    if bounds is None or figure != "f1":
        return bounds
    return f1_of(bounds[0]), f1_of(bounds[1])


def _own_rate(figure: str, counts: Counts) -> Interval | None:
    if not counts.sum(_OUT_OF[figure]):
        return None
    rate = Rate.of(counts, "tp", _OUT_OF[figure])
    if not is_enough(min(rate.size, rate.clusters), FEWEST_IN_A_TERM):
        return None
    return _as_figure(figure, rate.modified_interval())


def _own_area(figure: str, ranking: Ranking, variance: float) -> Interval | None:
    if ranking.why_no_curve or not is_enough(min(ranking.class_sizes), FEWEST_IN_A_TERM):
        return None
    if figure == "roc_auc":
        return roc_auc_interval(ranking)
    return area_interval(ranking.average_precision, variance, ranking)


def _pooled_rate(spread: ClusterMoments, top: str, bottom: str) -> Interval | None:
    if not in_cells(bottom) @ spread.totals:
        return None
    rate = Rate.from_moments(spread, in_cells(top), in_cells(bottom))
    return rate.interval() if rate.is_known else None


def _pooled_area(area: float, variance: float, spread: ClusterMoments) -> Interval | None:
    clusters = min(spread.kish_size(_POSITIVES), spread.kish_size(1 - _POSITIVES))
    if math.isnan(area) or not is_enough(clusters, FEWEST_CLUSTERS):
        return None
    return Rate(area, effective_size(area * (1 - area), variance, clusters), clusters).interval()


def subset_accuracy_interval(is_right: Mask, draws: SamplingUnits) -> Interval | None:
    hits = accuracy_ranking(is_right, draws.weights, draws.clusters)
    rate = Rate.of(hits.at(0.5), "tp", "tp fn")
    return rate.interval() if rate.is_known else None


def _average(
    figures: LabelMetrics,
    figure: str,
    kind: str,
    terms: Sequence[_Term],
    pulls: Floats,
    draws: SamplingUnits,
) -> Interval | None:
    """The delta method, widened by whatever each label's own interval adds to a normal one."""
    value, (values, shares) = figures.average(figure, kind), figures.terms(figure, kind)
    is_known = np.array([term.bounds is not None for term in terms])
    unknown, known = shares * ~is_known, shares * is_known
    if math.isnan(value) or unknown.sum() > MOST_UNKNOWN + 1e-9:
        return None
    ends = np.array([term.bounds or (0, 0) for term in terms]).T
    variances, biases, with_support = np.array([term[1:] for term in terms]).T
    below, above = np.maximum((ends - values) ** 2 - Z**2 * variances, 0) @ known**2
    bias = float(known @ biases)
    if kind == "weighted":  # a lucky label gains in its share too
        bias += with_support[is_known].sum() / figures.counts.positives.sum()
    normal = student_t(draws.effective_count - 1) ** 2 * draws.variances(pulls[None])[0]
    return average_interval(value, normal + below, normal + above, bias, values, unknown)


class LinearisedEstimate(NamedTuple):
    value: float
    bounds: Interval | None
    pulls: Floats | None


def label_difference(
    a: LinearisedEstimate, b: LinearisedEstimate, draws: SamplingUnits
) -> Difference:
    """Of one figure of two models on the same rows, by MOVER and the paired delta method."""
    value = a.value - b.value
    if a.bounds is None or b.bounds is None or a.pulls is None or b.pulls is None:
        return Difference(value)
    gaps = a.pulls - b.pulls
    of_a, of_b, variance = draws.variances(np.array([a.pulls, b.pulls, gaps])).tolist()
    # As in Bonett and Price's interval, one more disagreement is imagined either way.
    variance += 2 * max(draws.largest(gaps), 1e-12) ** 2
    bounds = area_difference(a.value, a.bounds, b.value, b.bounds, of_a, of_b, variance)
    p = student_p(value / math.sqrt(variance), draws.effective_count - 1)
    return Difference(value, bounds, p)

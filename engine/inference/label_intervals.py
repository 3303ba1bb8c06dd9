"""95% intervals for all labels at once: the averages, subset accuracy and Hamming loss."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Mask, ratio
from ..base.progress import Progress, silent
from ..base.translation import _
from ..metrics.conditions import AS_IN_FILE
from ..metrics.counts import Counts
from ..metrics.multilabel import LabelMetrics
from ..metrics.ranking import Ranking, accuracy_ranking
from ..metrics.registry import AREAS, AVERAGED_RATES, MATRIX_METRICS
from ..metrics.survey import ClusterMoments, in_cells
from .areas import AreaInfluence
from .averages import FEWEST_IN_A_TERM, MOST_UNKNOWN, average_interval, f1_of
from .curves import CurveEstimates
from .distributions import Z, student_p, student_t
from .label_influence import (
    BOTTOMS,
    LabelRows,
    SamplingUnits,
    own_share_of_precision,
    rate_influence,
)
from .paired import Difference, area_difference
from .rates import FEWEST_CLUSTERS, Interval, Rate, effective_size, is_enough

_OUT_OF = {key: MATRIX_METRICS[key].bottom for key in AVERAGED_RATES}
"""The denominator of each rate. For F1 it gives Jaccard's index J, and F1 = 2J / (1 + J)."""
_POSITIVES = in_cells("tp fn")
_KEYS = *AVERAGED_RATES, *AREAS


class _Term(NamedTuple):
    """What one label's metric adds to the uncertainty of an average."""

    bounds: Interval | None
    variance: float
    bias: float
    with_support: float
    """Its covariance with the label's support."""


def label_intervals(
    metrics: LabelMetrics,
    labels: Iterable[LabelRows],
    pooled: Ranking | None,
    is_right: Mask,
    draws: SamplingUnits,
    progress: Progress = silent,
) -> tuple[dict[str, Interval | None], dict[str, Floats]]:
    """Return each metric's interval, and each row's influence on it for comparing models.

    An interval is `None` if it is withheld, or its metric is undefined.
    """
    values = metrics.metrics()
    if not is_enough(draws.effective_count, FEWEST_CLUSTERS):
        return dict.fromkeys(values), {}
    sums = _Sums(metrics, pooled, draws)
    for index, label in enumerate(labels):
        progress(_("Working out intervals"), index / len(metrics.names))
        sums.add(index, label)
    influence = sums.influence()
    spread = sums.pooled_spread()
    overall = {
        "subset_accuracy": subset_accuracy_interval(is_right, draws),
        "hamming_loss": _pooled_rate(spread, "fp fn", "tp fp fn tn"),
    }
    for metric in AVERAGED_RATES:
        overall[f"micro_{metric}"] = _as_metric(metric, _pooled_rate(spread, "tp", _OUT_OF[metric]))
    for key in (f"micro_{metric}" for metric in AREAS):
        overall[key] = _pooled_area(values[key], draws.variances(influence[key][None])[0], spread)
    for kind in ("macro", "weighted"):
        for metric, terms in sums.terms.items():
            key = f"{kind}_{metric}"
            overall[key] = _average(metrics, metric, kind, terms, influence[key], draws)
    influence["subset_accuracy"] = (is_right - metrics.subset_accuracy) / metrics.total
    return {key: overall[key] for key in values}, influence


class _Sums:
    """Each row's influence, added up a label at a time to spare memory."""

    def __init__(self, metrics: LabelMetrics, pooled: Ranking | None, draws: SamplingUnits) -> None:
        self._metrics, self._draws = metrics, draws
        self._pooled_areas = AreaInfluence.of(pooled) if pooled else None
        self._cells = np.zeros((4, draws.rows))
        self._on_pooled_areas = np.zeros((len(AREAS), draws.rows))
        self._macro, self._weighted = np.zeros((2, len(_KEYS), draws.rows))
        self.terms: dict[str, list[_Term]] = {metric: [] for metric in _KEYS}
        self._macro_shares, self._weighted_shares = (
            np.nan_to_num([metrics.terms(metric, kind)[1] for metric in _KEYS])
            for kind in ("macro", "weighted")
        )
        # The weighted shares vary too: one more positive draws the average towards its label.
        gaps = [
            metrics.terms(f, "weighted")[0] - metrics.average(f, "weighted") for f in self.terms
        ]
        shares_of_one = ratio(self._weighted_shares, metrics.counts.positives)
        self._by_support = np.nan_to_num(np.array(gaps) * shares_of_one)

    def add(self, index: int, label: LabelRows) -> None:
        ranking, rows = label.ranking, slice(None) if label.positions is None else label.positions
        cells = 2 * (label.cuts < ranking.sign * label.threshold) + ~label.is_positive
        counts = ranking.at(label.threshold)
        lines = np.zeros((len(_KEYS) + 4, self._draws.rows))
        influence, in_each_cell = lines[: len(_KEYS)], lines[len(_KEYS) :]
        influence[: len(AVERAGED_RATES), rows] = rate_influence(counts).take(cells, axis=1)
        in_each_cell[:, rows] = cells == np.arange(4)[:, None]
        if not ranking.is_hard:
            rows_in_order = label.is_positive, label.cuts, label.cuts.argsort()
            if areas := AreaInfluence.of(ranking):
                influence[len(AVERAGED_RATES) :, rows] = areas.on(*rows_in_order)
            if self._pooled_areas:
                self._on_pooled_areas[:, rows] += self._pooled_areas.on(*rows_in_order)
        self._cells += in_each_cell
        self._macro += self._macro_shares[:, [index]] * influence
        self._weighted += self._weighted_shares[:, [index]] * influence
        positives = np.flatnonzero(in_each_cell[0] + in_each_cell[2])
        self._weighted[:, positives] += self._by_support[:, [index]]
        products = self._draws.products(lines)
        totals = np.array([counts.tp, counts.fp, counts.fn, counts.tn], float)
        for line, metric in enumerate(_KEYS):
            variance, with_cells = float(products[line, line]), products[line, len(_KEYS) :]
            # A ratio is biased where its heavier draws fare differently, which no average cancels.
            bottom = BOTTOMS[line] if metric in AVERAGED_RATES else _POSITIVES
            bias = -float(with_cells @ bottom) / (float(totals @ bottom) or 1)
            if metric == "average_precision":
                bias += own_share_of_precision(ranking)
            if metric in AVERAGED_RATES:
                bounds = _rate_of_label(metric, counts)
            else:
                bounds = CurveEstimates(ranking, AS_IN_FILE)[metric][1]
            self.terms[metric].append(_Term(bounds, variance, bias, float(with_cells @ _POSITIVES)))

    def influence(self) -> dict[str, Floats]:
        micro = [*rate_influence(self._metrics.pooled) @ self._cells, *self._on_pooled_areas]
        kinds = {"micro": micro, "macro": list(self._macro), "weighted": list(self._weighted)}
        return {
            f"{kind}_{metric}": line
            for kind, lines in kinds.items()
            for metric, line in zip(_KEYS, lines, strict=True)
        }

    def pooled_spread(self) -> ClusterMoments:
        """Return the moments of the pooled matrix, in which a row is a cluster of its labels."""
        draws, cells = self._draws, self._cells
        weights = np.ones(draws.rows) if draws.weights is None else draws.weights
        heaviest = None
        if draws.weights is not None and not draws.survey.is_counted:
            heaviest = ((cells > 0) * weights).max(axis=1)
        cases = cells @ draws.survey.cases
        return ClusterMoments(cells @ weights, draws.products(cells), cases, draws.count, heaviest)


def _as_metric(metric: str, bounds: Interval | None) -> Interval | None:
    if bounds is None or metric != "f1":
        return bounds
    return f1_of(bounds[0]), f1_of(bounds[1])


def _rate_of_label(metric: str, counts: Counts) -> Interval | None:
    if not counts.sum(_OUT_OF[metric]):
        return None
    rate = Rate.of(counts, "tp", _OUT_OF[metric])
    if not is_enough(min(rate.size, rate.clusters), FEWEST_IN_A_TERM):
        return None
    return _as_metric(metric, rate.modified_interval())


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
    metrics: LabelMetrics,
    metric: str,
    kind: str,
    terms: Sequence[_Term],
    influence: Floats,
    draws: SamplingUnits,
) -> Interval | None:
    """The delta method, widened by whatever each label's own interval adds to a normal one."""
    value, (values, shares) = metrics.average(metric, kind), metrics.terms(metric, kind)
    is_known = np.array([term.bounds is not None for term in terms])
    unknown, known = shares * ~is_known, shares * is_known
    if math.isnan(value) or unknown.sum() > MOST_UNKNOWN + 1e-9:
        return None
    ends = np.array([term.bounds or (0, 0) for term in terms]).T
    variances, biases, with_support = np.array([term[1:] for term in terms]).T
    below, above = np.maximum((ends - values) ** 2 - Z**2 * variances, 0) @ known**2
    bias = float(known @ biases)
    if kind == "weighted":  # a lucky label gains in its share too
        bias += with_support[is_known].sum() / metrics.counts.positives.sum()
    normal = student_t(draws.effective_count - 1) ** 2 * draws.variances(influence[None])[0]
    return average_interval(value, normal + below, normal + above, bias, values, unknown)


class LinearisedEstimate(NamedTuple):
    value: float
    bounds: Interval | None
    influence: Floats | None


def label_difference(
    a: LinearisedEstimate, b: LinearisedEstimate, draws: SamplingUnits
) -> Difference:
    """Return two models' difference in one metric, by MOVER and the paired delta method."""
    value = a.value - b.value
    if a.bounds is None or b.bounds is None or a.influence is None or b.influence is None:
        return Difference(value)
    gaps = a.influence - b.influence
    a_variance, b_variance, variance = draws.variances(
        np.array([a.influence, b.influence, gaps])
    ).tolist()
    # As in Bonett and Price's interval, one more disagreement is imagined either way.
    variance += 2 * max(draws.largest(gaps), 1e-12) ** 2
    bounds = area_difference(a.value, a.bounds, b.value, b.bounds, a_variance, b_variance, variance)
    p = student_p(value / math.sqrt(variance), draws.effective_count - 1)
    return Difference(value, bounds, p)

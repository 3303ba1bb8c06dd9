"""The intervals of all labels at once, against the delta method on exact derivatives."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from engine.inference.areas import average_precision_bounds, roc_auc_interval
from engine.inference.curves import average_precision_interval
from engine.inference.label_influence import SamplingUnits, own_share_of_precision
from engine.inference.label_intervals import LinearisedEstimate, label_difference
from engine.inference.rates import Rate, effective_size
from engine.metrics.conditions import AS_IN_FILE
from engine.metrics.ranking import Ranking
from engine.metrics.registry import AREAS, AVERAGED_RATES
from engine.metrics.survey import Survey, in_cells
from tests.engine.label_oracle import THRESHOLD, Tagged, tagged, value_and_pulls

DESIGNS = "plain", "lower unknown", "weights", "clusters unknown", "weights clusters"
OUT_OF = {"precision": "tp fp", "recall": "tp fn", "f1": "tp fp fn", "jaccard": "tp fp fn"}
Z = stats.norm.isf(0.025)


def as_figure(figure, ends):
    """F1 is Dice's coefficient, which rises with Jaccard's index."""
    return [2 * end / (1 + end) for end in ends] if figure == "f1" else list(ends)


@pytest.mark.parametrize("design", [*DESIGNS, "counts"])
def test_each_rows_pull_is_the_derivative_by_its_weight(design):
    rows = tagged(design, 24)
    pulls = rows.judged()[1]
    assert set(pulls) == set(rows.overall)
    for key, nudged in rows.overall.items():
        np.testing.assert_allclose(pulls[key], value_and_pulls(nudged)[1], atol=1e-12, err_msg=key)


@pytest.mark.parametrize("design", ["counts", "counts clusters unknown"])
def test_counted_rows_have_the_intervals_of_repeated_rows(design):
    rows = tagged(design)
    counted, repeated = rows.judged()[0], rows.repeated().judged()[0]
    # A label's own interval takes a counted row of a cluster for a heavy one.
    tolerance = 1e-9 if rows.clusters is None else 2e-4
    for key, ends in counted.items():
        assert ends == approx(repeated[key], abs=tolerance), key


@pytest.mark.parametrize("design", [*DESIGNS, "skewed weights"])
def test_pooled_figures_take_a_row_for_a_cluster_of_its_labels(design):
    rows = tagged(design)
    found, is_known = rows.judged()[0], rows.truth >= 0
    places, truth, scores = is_known.nonzero()[0], rows.truth[is_known] == 1, rows.scores[is_known]
    weights = None if rows.weights is None else rows.weights[places]
    cells = np.where(scores >= THRESHOLD, np.where(truth, 0, 1), np.where(truth, 2, 3))
    spread = Survey(truth, scores, weights, rows.units[places]).moments(cells, 4)
    wrong = Rate.from_moments(spread, in_cells("fp fn"), np.ones(4))
    assert found["hamming_loss"] == approx(wrong.interval())
    for figure, bottom in OUT_OF.items():
        ends = Rate.from_moments(spread, in_cells("tp"), in_cells(bottom)).interval()
        assert found[f"micro_{figure}"] == approx(as_figure(figure, ends))
    clusters = min(rows.kish_size((rows.truth == side).sum(1)) for side in (0, 1))
    for figure in AREAS:
        area, pulls = value_and_pulls(rows.overall[f"micro_{figure}"])
        size = effective_size(area * (1 - area), rows.variance(pulls), clusters)
        assert found[f"micro_{figure}"] == approx(Rate(area, size, clusters).interval())
    everyone = np.ones(len(rows.truth), bool)
    hits = Ranking.of(everyone, 1.0 * rows.is_right, rows.weights, clusters=rows.clusters).at(1)
    assert found["subset_accuracy"] == approx(Rate.of(hits, "tp", "tp fn").interval())


def own_interval(ranking, figure):
    if figure in OUT_OF:
        rate = Rate.of(ranking.at(ranking.sign * THRESHOLD), "tp", OUT_OF[figure])
        return as_figure(figure, rate.modified_interval())
    if figure == "roc_auc":
        return roc_auc_interval(ranking)
    return average_precision_interval(ranking, None)


def doubts_of(rows, place, figure):
    """Of one label: how much further than normal its own interval reaches, squared; its bias by
    Cochran's formula for a ratio; and its covariance with the label's support."""
    value, pulls = value_and_pulls(rows.each[place][figure])
    ranking, truth, pulls = rows.labels[place].ranking, rows.truth[:, place], rows.by_draw(pulls)
    positives = rows.by_draw(truth == 1)
    flagged = rows.by_draw((truth >= 0) & (rows.scores[:, place] >= THRESHOLD))
    either = rows.by_draw((truth == 1) | ((truth == 0) & (rows.scores[:, place] >= THRESHOLD)))
    bottoms = {"precision": flagged, "f1": flagged + positives, "jaccard": either}
    bottom = bottoms.get(figure, positives)
    bias = -(pulls @ bottom) / bottom.sum()
    if figure == "average_precision":
        bias += own_share_of_precision(ranking)
    ends = own_interval(ranking, figure)
    beyond = [max((end - value) ** 2 - Z**2 * (pulls @ pulls), 0) for end in ends]
    return *beyond, bias, pulls @ positives


@pytest.mark.parametrize("design", DESIGNS)
def test_an_average_is_students_interval_widened_for_small_labels_and_bias(design):
    rows = tagged(design)
    found, supports = rows.judged()[0], rows.sizes @ (rows.truth == 1)
    critical = stats.t.isf(0.025, rows.kish_size(1) - 1)
    for figure in (*AVERAGED_RATES, *AREAS):
        *beyond, biases, covariances = np.transpose(
            [doubts_of(rows, at, figure) for at in range(3)]
        )
        for kind, shares, luck in (
            ("macro", np.full(3, 1 / 3), 0),
            ("weighted", supports / supports.sum(), covariances.sum() / supports.sum()),
        ):
            value, pulls = value_and_pulls(rows.overall[f"{kind}_{figure}"])
            below, above = np.sqrt(critical**2 * rows.variance(pulls) + beyond @ shares**2)
            unbiased = value - 2 * (shares @ biases + luck)
            ends = min(value, unbiased) - below, min(max(value, unbiased) + above, 1)
            assert found[f"{kind}_{figure}"] == approx(ends), (kind, figure)
    for label, own, ends in zip(
        rows.labels, rows.each, rows.average_precision_intervals(), strict=True
    ):
        pulls = rows.by_draw(value_and_pulls(own["average_precision"])[1])
        # The engine's variance has the small-sample factor n / (n - 1) too.
        assert ends == approx(
            average_precision_bounds(label.ranking, pulls @ pulls, AS_IN_FILE), abs=0.01
        )


@pytest.mark.parametrize("seed", range(4))
def test_the_bias_of_average_precision_is_what_each_positive_adds_to_its_own_precision(seed):
    rows = tagged(rows=30, seed=seed)
    truth, scores = rows.truth[:, 0] == 1, rows.scores[:, 0]
    gains = []
    for row in np.flatnonzero(truth):
        flagged = scores >= scores[row]
        others = truth[flagged & (np.arange(30) != row)]
        gains.append(truth[flagged].mean() - others.mean() if len(others) else 0)
    for weights in (None, np.full(30, 0.25)):
        assert own_share_of_precision(Ranking.of(truth, scores, weights)) == approx(np.mean(gains))
    assert own_share_of_precision(Ranking.of(np.ones(30, bool), scores)) == 0


def with_rare_labels(*positives):
    """After three common labels, one with so many positives for each of those, half found."""
    rows = tagged()
    truth = (np.arange(48)[:, None] < positives).astype(int)
    scores = truth * np.resize([0.9, 0.2], (48, 1))
    return Tagged(np.hstack((rows.truth, truth)), np.hstack((rows.scores, scores)))


def test_a_label_of_under_three_cases_may_be_anything_in_a_quarter_of_an_average():
    common, found = tagged().judged()[0], with_rare_labels(2).judged()[0]
    areas = with_rare_labels(2).average_precision_intervals()
    assert areas == [*map(approx, tagged().average_precision_intervals()), None]
    for figure in ("precision", "roc_auc", "average_precision"):  # in which it is perfect
        low, high = common[f"macro_{figure}"]
        assert found[f"macro_{figure}"] == approx((0.75 * low, 0.75 * high + 0.25))
    too_rare, enough = (with_rare_labels(n, n).judged()[0] for n in (2, 3))
    for figure in ("recall", "f1", "jaccard", *AREAS):
        assert too_rare[f"macro_{figure}"] is None
        assert too_rare[f"weighted_{figure}"] and enough[f"macro_{figure}"]


def test_a_label_that_is_never_true_nor_predicted_changes_no_average():
    common, found = tagged().judged()[0], with_rare_labels(0).judged()[0]
    for key in common:
        if key.startswith(("macro", "weighted")):
            assert found[key] == approx(common[key]), key


def test_hard_predictions_have_the_same_rates_and_no_areas():
    rows = tagged()
    hard = replace(rows, scores=1.0 * (rows.scores >= THRESHOLD), is_hard=True)
    found = hard.judged()[0]
    for key, ends in rows.judged()[0].items():
        assert found[key] == (None if key.endswith(AREAS) else approx(ends)), key


def test_labels_that_cannot_be_ranked_together_lack_only_the_pooled_areas():
    expected = tagged().judged()[0] | {f"micro_{figure}": None for figure in AREAS}
    assert tagged().judged(is_pooled=False)[0] == expected


def test_what_rests_on_under_three_clusters_has_no_interval():
    rows = tagged()
    in_two_clusters = replace(rows, clusters=np.arange(48) % 2)
    found, pulls = in_two_clusters.judged()
    assert SamplingUnits(0, None, None).effective_count == 0
    assert not pulls and in_two_clusters.average_precision_intervals() == [None] * 3
    assert found == dict.fromkeys([*rows.overall, "hamming_loss"])
    assert replace(rows, clusters=np.arange(48) % 3).judged()[0]["hamming_loss"]
    in_two_rows = replace(rows, truth=np.tile(np.arange(48)[:, None] < 2, 3).astype(int))
    found = in_two_rows.judged()[0]
    assert found["micro_precision"] and found["micro_recall"] is found["micro_roc_auc"] is None
    found = replace(rows, scores=rows.scores - 9).judged()[0]
    assert found["micro_recall"] and found["micro_precision"] is found["macro_precision"] is None


def test_progress_is_the_share_of_the_labels_done():
    shares = []
    tagged().judged(lambda _doing, share: shares.append(share))
    assert shares == approx([0, 1 / 3, 2 / 3])


def estimate_of(values, weights, below=0.0, above=0.0):
    """A weighted mean, whose interval reaches so far either way."""
    mean = np.average(values, weights=weights)
    return LinearisedEstimate(mean, (mean - below, mean + above), (values - mean) / weights.sum())


@pytest.mark.parametrize("design", ["", "weights", "counts", "clusters", "counts clusters"])
def test_a_difference_is_a_paired_t_test_with_one_more_disagreement_either_way(design):
    rows = tagged(design)
    a, b = (estimate_of(own, rows.sizes) for own in rows.scores.T[:2])
    found = label_difference(a, b, SamplingUnits(48, rows.weights, rows.clusters))
    gaps = a.influence - b.influence
    if "counts" in design:
        rows, gaps = rows.repeated(), gaps.repeat(rows.weights)
    error = math.sqrt(rows.variance(gaps) + 2 * max(rows.by_draw(gaps) ** 2))
    assert found.value == approx(a.value - b.value)
    assert found.interval == approx((found.value - Z * error, found.value + Z * error))
    assert found.p == approx(2 * stats.t.sf(abs(found.value) / error, rows.kish_size(1) - 1))


def test_a_difference_takes_each_models_own_ends_and_needs_both():
    first, draws = np.resize([0.0, 1.0], 4000), SamplingUnits(4000, None, None)
    second = np.resize([0.1, 0.1, 0.5, 0.5], 4000)  # uncorrelated with the first
    a, b = (
        estimate_of(first, np.ones(4000), 0.3, 0.05),
        estimate_of(second, np.ones(4000), 0.12, 0.4),
    )
    assert label_difference(a, b, draws).interval == approx((0.2 - 0.5, 0.2 + 0.13), abs=1e-3)
    assert label_difference(a, a, draws).p == approx(1)
    for lacking in (b._replace(bounds=None), b._replace(influence=None)):
        for pair, gap in (((a, lacking), 0.2), ((lacking, a), -0.2)):
            found = label_difference(*pair, draws)
            assert found.value == approx(gap) and found.interval is None

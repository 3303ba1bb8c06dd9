"""Bootstrap draws and what is made of them, against scikit-learn on the rows that a draw holds."""

import math
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics

from engine import Conditions, resample
from engine.base.progress import silent
from engine.inference.areas import area_interval
from engine.inference.bootstrap import BAND_GRID
from engine.inference.resampling import Groups, UnitTable, can_resample, draw, group_cuts, observed
from engine.metrics.ranking import Ranking
from engine.metrics.survey import Survey
from tests.engine.interval_oracle import cluster_variance, derivatives, kish_size, score_ends


def sample(positives=30, negatives=50, seed=0):
    random, labels = np.random.default_rng(seed), np.arange(positives + negatives) < positives
    return labels, random.normal(size=len(labels)) + 1.2 * labels


def all_draws(ranking, draws, progress=silent):
    """What they hold and what they leave out, each by class, draw and group."""
    return np.concatenate(list(draw(ranking, group_cuts(ranking), draws, progress)), axis=2)


def at_prevalence(labels, weights, prevalence):
    if prevalence is None:
        return weights
    return weights * ([1 - prevalence, prevalence] / np.bincount(labels, weights))[1 * labels]


def average_precision(labels, scores, weights, prevalence=None):
    weights = at_prevalence(labels, weights, prevalence)
    flagged = scores >= scores[labels & (weights > 0), None]
    precisions = flagged @ (weights * labels) / (flagged @ weights)
    return np.average(precisions, weights=weights[labels & (weights > 0)])


def curves(labels, scores, weights, prevalence):
    """Recall at each FPR of the grid, and precision where each recall is first reached."""
    roc = metrics.roc_curve(labels, scores, sample_weight=weights)
    weights = at_prevalence(labels, weights, prevalence)
    precisions, recalls, _cuts = metrics.precision_recall_curve(
        labels[weights > 0], scores[weights > 0], sample_weight=weights[weights > 0]
    )
    pr = [precisions[recalls >= max(wanted - 1e-11, 1e-9)][-1] for wanted in BAND_GRID]
    return np.interp(BAND_GRID, *roc[:2]), np.array(pr)


def with_unseen_negatives(labels, scores, sizes, variance, ranking, prevalence):
    """PR-AUC's interval: two negatives at the top, by the weight they have beyond a positive's."""
    share, weights = prevalence or labels.mean(), np.ones(len(labels))
    area = average_precision(labels, scores, weights, prevalence)
    low, high = area_interval(area, variance, ranking)
    excess = max(1 - share / sizes[0] / ((1 - share) / sizes[1]), 0) * (~labels).sum() / sizes[1]
    more = np.append(labels, False), np.append(scores, 99), np.append(weights, 2 * excess)
    return max(area - math.hypot(area - low, area - average_precision(*more, prevalence)), 0), high


@pytest.fixture
def given_draws(monkeypatch):
    """Fixes how often each draw holds each row, where the rows of a cluster come together."""

    def fix(clusters, draws):
        random, count = np.random.default_rng(4), clusters.max() + 1
        times = random.multinomial(count, [1 / count] * count, draws)[:, clusters]

        def groups(rows, cuts):
            places = (cuts[:, None] > rows.cuts).sum(0)
            inside = places[:, None] == np.arange(len(cuts))
            return Groups(
                *((times * side) @ inside for side in (rows.is_positive, ~rows.is_positive))
            )

        class Table:
            def __init__(self, rows, cuts):
                self.groups = lambda _times: [groups(rows, cuts)]
                self.units = SimpleNamespace(multiples=lambda _draws, _progress: [times])

        monkeypatch.setattr("engine.inference.resampling.UnitTable", Table)
        return times

    return fix


@pytest.mark.parametrize("sign", [1, -1])
def test_groups_keep_every_matrix_at_which_recall_moves(sign):
    labels, scores = sample()
    scores = scores.round(1)
    ranking = Ranking.of(labels, sign * scores, lower_is_positive=sign < 0)
    cuts = group_cuts(ranking)
    steps = np.unique(scores[labels])[::-1]
    calls = [
        scores > np.inf,
        *(c for at in steps for c in (scores > at, scores >= at)),
        scores < 99,
    ]
    expected = [[(row & one).sum() for one in calls] for row in (labels, ~labels)]
    found = observed(ranking, cuts).matrices()
    assert [found.tp.tolist(), found.fp.tolist()] == expected
    assert set(found.positives) == {30} and set(found.negatives) == {50}


def test_many_positives_are_pooled_evenly_but_not_at_the_ends():
    ranking = Ranking.of(np.arange(60_000) % 2 == 1, np.arange(60_000.0))
    held = observed(ranking, group_cuts(ranking)).positives
    steps = np.diff(held.cumsum()[2:-1:2], prepend=0)
    assert 1500 < len(steps) <= 2000 and steps.sum() == 30_000
    assert steps.min() > 0 and steps.max() <= 21
    assert set(steps[:20]) == set(steps[-20:]) == {1}


def test_resampling_needs_scores_and_twenty_of_each():
    assert [can_resample(Ranking.of(*sample(size))) for size in (19, 20)] == [False, True]
    labels, scores = sample()
    assert not can_resample(Ranking.of(labels, 1.0 * (scores > 0), is_hard=True))
    assert [resample(Ranking.of(labels, sign * labels)) for sign in (1.0, -1.0)] == [None, None]


def test_draws_of_rows_are_multinomial_in_each_class_and_leave_out_what_they_miss():
    labels, scores = sample()
    ranking, told = Ranking.of(labels, scores.round(1)), []
    seen = np.array(observed(ranking, group_cuts(ranking)))
    held, left_out = all_draws(ranking, 2020, lambda _text, done: told.append(done))
    sizes = np.array([[30], [50]])
    assert held.shape[1] == 2020 and (held.sum(2) == sizes).all()
    assert held.mean(1) == approx(seen, rel=0.08)
    assert held.var(1) == approx(seen * (1 - seen / sizes), rel=0.2)
    assert left_out.mean(1) == approx(seen * (1 - 1 / sizes) ** sizes, rel=0.1)
    assert told == sorted(told) and told[0] == 0 and 0.9 < told[-1] < 1
    assert (all_draws(ranking, 50)[0] == held[:, :50]).all()


def test_draws_of_clusters_take_them_whole_whatever_the_order_of_the_rows():
    clusters = np.tile(np.arange(8), 3)
    labels, scores, weights = np.arange(24) < 16, np.arange(24.0), np.repeat([1, 2.5, 4], 8)
    ranking = Ranking.of(labels, scores, weights, clusters=clusters)
    held, left_out = all_draws(ranking, 500)
    of_rows = held[0][:, -2:1:-2] / weights[:16]
    times = of_rows[:, :8]
    assert (of_rows[:, 8:] == times).all() and (times.sum(1) == 8).all()
    assert (held[1].sum(1) == 32).all() and times.var(0) == approx(7 / 8, rel=0.25)
    assert (left_out[0][:, -2:1:-2][:, :8] == (times == 0)).all()
    order = np.random.default_rng(0).permutation(24)
    shuffled = Ranking.of(
        labels[order], scores[order], weights[order], clusters=7 - clusters[order]
    )
    assert (all_draws(shuffled, 500)[0] == held).all()


@pytest.mark.parametrize("kind", ["rows", "counts", "weights", "counts in clusters", "many"])
def test_a_table_of_units_adds_up_to_the_rows_and_varies_as_they_do(kind):
    labels, scores = sample(*((900, 1500) if kind == "many" else ()))
    scores, random = scores.round(), np.random.default_rng(1)
    given = {"rows": None, "many": None, "weights": random.uniform(1, 9, 80)}.get(
        kind, random.integers(1, 9, 80)
    )
    weights, costs = np.ones(len(labels)) if given is None else given, random.random(len(labels))
    clusters = np.arange(80) if "clusters" in kind else None
    cuts = np.array([9, 1, 0, -9.0])
    table = UnitTable(Survey(labels, scores, given, clusters), cuts, costs)
    times = np.concatenate(list(table.units.multiples(600, silent)))
    assert times.shape == (600, min(len(labels), 1000))
    once, drawn = table.groups(np.ones(times.shape[1])), table.groups(times)
    for worth, whole, draws in zip((1, costs), once, drawn, strict=True):
        for side, found in zip((labels, ~labels), whole, strict=True):
            assert found.cumsum() == approx((scores >= cuts[:, None]) @ (side * weights * worth))
        hits = labels * (scores >= 0) * worth
        squares = (hits**2 * weights ** (1 if kind == "counts" else 2)).sum()
        moving = (hits * weights ** (0.5 if kind == "counts" else 1)).sum()
        if kind != "many":
            assert draws.matrices().tp[:, 2].var() == approx(squares - moving**2 / 80, rel=0.2)


def test_each_draw_gives_the_matrix_at_its_own_cut():
    drawn = Groups(np.array([[1, 2, 3], [4, 0, 2]]), np.array([[0, 5, 1], [2, 2, 2]]))
    found = drawn.matrices_at(np.array([1, 0]))
    assert np.array(list(vars(found).values())).T.tolist() == [[3, 5, 3, 1], [4, 2, 2, 4]]


@pytest.mark.parametrize("prevalence", [None, 0.03, 0.8])
def test_bands_span_the_percentiles_and_wilsons_interval_and_open_at_the_ends(
    given_draws, prevalence
):
    labels, scores = sample(37, 67)
    if prevalence:
        scores[:5] -= 6  # so that the ROC curve reaches 1 only at its very end
    scores, clusters = scores.round(1), np.arange(104) // np.where(labels, 1, 2)
    clusters = np.unique(clusters + 200 * labels, return_inverse=True)[1]
    times, sizes = given_draws(clusters, 16), (37, kish_size(clusters[~labels]))
    ranking = Ranking.of(labels, scores, clusters=clusters)
    found = resample(ranking, Conditions(prevalence=prevalence))
    aucs = [metrics.roc_auc_score(labels, scores, sample_weight=one) for one in times]
    assert found.roc_auc == approx(np.quantile(aucs, (0.025, 0.975)))
    pulls = derivatives(
        partial(average_precision, labels, scores, prevalence=prevalence), np.ones(104)
    )
    variance = cluster_variance(pulls, clusters)
    expected = with_unseen_negatives(labels, scores, sizes, variance, ranking, prevalence)
    assert found.average_precision == approx(expected, abs=1e-4)

    drawn = [curves(labels, scores, one, prevalence) for one in times]
    lows, highs = np.quantile(drawn, (0.025, 0.975), axis=0)
    recalls, precisions = curves(labels, scores, np.ones(104), prevalence)
    t = stats.t.ppf(0.975, 36)
    low, high = np.transpose([score_ends(recall, 37, t) for recall in recalls])
    is_early, is_late = BAND_GRID * sizes[1] < 3.7, BAND_GRID[::-1] * sizes[1] < 3.7
    assert found.roc_band[0] == approx(np.where(is_early, 0, np.minimum(low, lows[0])))
    assert found.roc_band[1] == approx(np.where(is_late, 1, np.maximum(high, highs[0])))

    # Wilson's interval is of the cases as they were drawn, and is then moved to the prevalence.
    shift = logit(prevalence or labels.mean()) - math.log(sizes[0] / sizes[1])
    as_drawn, hits = expit(logit(precisions) - shift), np.maximum(BAND_GRID * 37, 1)
    ends = [score_ends(share, own / share, t) for share, own in zip(as_drawn, hits, strict=True)]
    low, high = expit(logit(np.clip(ends, 0, 1)) + shift).T
    flagging_all = expit(logit(score_ends(37 / sum(sizes), sum(sizes))[0]) + shift)
    is_early, is_late = BAND_GRID * 37 < 3.7, (1 - BAND_GRID) * 37 < 3.7
    low = np.min([low, lows[1], np.where(is_late, flagging_all, 1)], axis=0)
    assert found.pr_band[0] == approx(low)
    assert found.pr_band[1] == approx(np.where(is_early, 1, np.maximum(high, highs[1])))


def test_every_draw_has_class_sizes_of_its_own():
    """A model that knows nothing has the prevalence for its PR-AUC, and is as unsure as that."""
    labels = np.arange(4000) % 2 == 0
    found = resample(Ranking.of(labels, np.full(4000, 0.3)), draws=50).average_precision
    assert np.ptp(found) == approx(np.ptp(score_ends(0.5, 4000)), rel=0.18)


def test_a_row_of_no_weight_is_in_no_draw_wherever_it_lies():
    labels, scores = sample()
    weights = np.append(np.full(79, 0.5), 0)
    found = [
        all_draws(Ranking.of(labels, np.append(scores[:79], last), weights), 10)
        for last in (0, -99)
    ]
    assert (found[0] == found[1]).all()


def test_a_nearly_empty_table_of_units_gives_the_replicates_of_a_full_one(monkeypatch):
    labels, scores = sample()
    rows, cuts = Survey(labels, scores, None, None), group_cuts(Ranking.of(labels, scores))
    full = UnitTable(rows, cuts, abs(scores))
    monkeypatch.setattr("engine.inference.resampling._FEWEST_SPARSE_CELLS", 0)
    sparse, multiples = UnitTable(rows, cuts, abs(scores)), next(full.units.multiples(9, silent))
    assert not isinstance(sparse._tables[0], np.ndarray)
    assert np.array(sparse.groups(multiples)) == approx(np.array(full.groups(multiples)))

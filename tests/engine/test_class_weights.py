"""Intervals of many classes under sampling weights, worked out again from the rows."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from engine.inference.class_cells import ClassCells
from engine.inference.class_intervals import accuracy_difference, class_intervals
from engine.inference.paired import PairedOutcomes
from engine.metrics.multiclass import Confusion
from engine.metrics.ranking import survey_of_rows
from tests.engine.interval_oracle import careful_ends, cluster_variance, kish_size, worth

MATRICES = {
    "mixed": [[20, 4, 3], [5, 14, 2], [1, 6, 9]],
    "one class faultless, one hopeless": [[12, 0, 0, 0], [0, 0, 9, 3], [0, 5, 14, 2], [0, 3, 4, 9]],
    "a class of one row": [[20, 3, 0], [4, 15, 0], [1, 0, 0]],
    "one mistake": [[30, 0], [1, 24]],
    "no mistake": [[30, 0], [0, 25]],
    "no hit": [[0, 30], [25, 0]],
    "a class never true, one never called": [[20, 0, 6], [7, 0, 5], [0, 0, 0]],
}


def sample(matrix, heavy, seed=0):
    """Rows of uneven weight, with the hits, the mistakes or every fifth row drawn more thinly."""
    true, predicted = np.divmod(np.arange(np.size(matrix)).repeat(np.ravel(matrix)), len(matrix))
    is_heavy = {
        "hits": true == predicted,
        "mistakes": true != predicted,
        "some": (np.arange(len(true)) % 5 == 0) & (true > 0),
    }[heavy]
    weights = np.random.default_rng(seed).uniform(1, 2, len(true)) * np.where(is_heavy, 6, 1)
    return true, predicted, weights


def intervals_of(true, predicted, weights, clusters=None):
    size = max(true.max(), predicted.max()) + 1
    cells = ClassCells.of_survey(
        size, true, predicted, survey_of_rows(len(true), weights, clusters)
    )
    return class_intervals(Confusion.of(tuple("abcd"[:size]), true, predicted, {}, weights), cells)


def size_of_mean(values, weights, units, heaviest):
    """The mean, its effective size and its degrees of freedom. Rows outside it weigh 0."""
    mean, draws = np.average(values, weights=weights), kish_size(units, weights)
    variance = cluster_variance(weights * (values - mean) / weights.sum(), units)
    spread = np.average((values - mean) ** 2, weights=weights)
    size = worth(spread, variance, min(draws, weights.sum() / heaviest))
    return mean, min(size, np.count_nonzero(weights)), draws - 1


def heaviest_row(is_true, is_called, weights, among):
    """Seen among those rows, or implied for one of their cells by the other three's means."""
    cells = {(a, b): (is_true == a) & (is_called == b) for a in (0, 1) for b in (0, 1)}
    logs = {key: np.log(weights[rows].mean()) for key, rows in cells.items() if rows.any()}
    heaviest = 0
    for a, b in among:
        implied = sum(
            sign * logs.get(key, np.nan)
            for sign, key in ((1, (a, 1 - b)), (1, (1 - a, b)), (-1, (1 - a, 1 - b)))
        )
        capped = np.minimum(np.exp(implied), weights.max())
        heaviest = np.nanmax([heaviest, weights[cells[a, b]].max(initial=0), capped])
    return heaviest


def unseen_row(classes, place, weights, like):
    """What a row of that class would weigh, going by the rows `like` it in all classes."""
    if not like.any() or place not in classes:
        return 0
    relative = (weights / [weights[classes == own].mean() for own in classes])[like]
    typical = np.average(relative, weights=relative) * weights[classes == place].mean()
    return min(typical, weights.max())


def class_ends(figure, place, true, predicted, weights, units):
    is_true, is_called, hits = true == place, predicted == place, true == predicted
    among, cells, sides = {
        "recall": (is_true, [(1, 0)], [true]),
        "precision": (is_called, [(0, 1)], [predicted]),
        "jaccard": (is_true | is_called, [(1, 0), (0, 1)], [true, predicted]),
        "f1": (is_true | is_called, [(1, 0), (0, 1)], [true, predicted]),
    }[figure]
    if not among.any() or kish_size(units, weights * among) < 3:
        return None
    heaviest = heaviest_row(is_true, is_called, weights, [(1, 1), *cells])
    share, size, freedom = size_of_mean(hits, weights * among, units, heaviest)
    seen = hits[among][0]
    if (hits[among] == seen).all() and (hits != seen).any():
        size *= min(weights[hits == seen].mean() / weights[hits != seen].mean(), 1)
    low, high = careful_ends(share, size, stats.t.ppf(0.975, freedom))
    whole = weights[among].sum()
    hit = min(unseen_row(side, place, weights, hits) for side in (true, predicted))
    mistake = max(unseen_row(side, place, weights, ~hits) for side in sides)
    more_right, more_wrong = 2 * np.maximum(np.array([hit, mistake]) - whole / size, 0)
    ends = np.array(
        [
            np.average([low, 0], weights=[whole, more_wrong]),
            np.average([high, 1], weights=[whole, more_right]),
        ]
    )
    return approx(2 * ends / (1 + ends) if figure == "f1" else ends, abs=1e-4)


@pytest.mark.parametrize("is_clustered", [False, True])
@pytest.mark.parametrize("heavy", ["hits", "mistakes", "some"])
@pytest.mark.parametrize("matrix", MATRICES)
def test_each_rate_allows_for_the_heavy_rows_that_its_sample_may_lack(matrix, heavy, is_clustered):
    true, predicted, weights = rows = sample(MATRICES[matrix], heavy)
    units = np.arange(len(true)) // (2 if is_clustered else 1)
    found = intervals_of(*rows, units if is_clustered else None)
    share, size, freedom = size_of_mean(true == predicted, weights, units, weights.max())
    accuracy = careful_ends(share, size, stats.t.ppf(0.975, freedom))
    assert found.overall["accuracy"] == approx(accuracy, abs=1e-4)
    for figure, of_classes in found.of_each_class.items():
        for place, ends in enumerate(of_classes):
            assert ends == class_ends(figure, place, *rows, units), (figure, place)


def test_an_unseen_row_is_no_heavier_than_the_heaviest_that_was_seen():
    true, predicted, _weights = sample([[20, 0], [5, 25]], "mistakes")
    rows = true, predicted, np.where((true == 0) | (true != predicted), 10.0, 1.0)
    assert intervals_of(*rows).of_each_class["recall"][0] == class_ends(
        "recall", 0, *rows, np.arange(50)
    )


@pytest.mark.parametrize("is_clustered", [False, True])
def test_a_class_whose_rows_weigh_nothing_changes_no_other(is_clustered):
    true, predicted, weights = sample([[20, 4, 0], [5, 14, 0], [0, 0, 6]], "some")
    clusters, kept = np.arange(49) // 2 if is_clustered else None, true < 2
    found = intervals_of(true, predicted, weights * kept, clusters)
    without = intervals_of(
        true[kept], predicted[kept], weights[kept], clusters[kept] if is_clustered else None
    )
    for figure, ends in without.of_each_class.items():
        assert found.of_each_class[figure] == (*map(approx, ends), None)


def test_a_lone_light_mistake_is_what_an_unseen_one_of_its_class_would_weigh():
    true, predicted, weights = sample(MATRICES["one mistake"], "hits")
    cells = ClassCells.of_survey(2, true, predicted, survey_of_rows(55, weights, None))
    _hit, _false_alarm, miss = cells.unseen[1] * weights.max()
    assert miss == approx(weights[true != predicted].item())


@pytest.mark.parametrize(("accuracy", "size"), [(0, 20), (1, 40)])
def test_rows_that_weigh_next_to_nothing_add_nothing_to_the_accuracy(accuracy, size):
    true, predicted, _weights = sample([[20, 10], [10, 20]], "hits")
    found = intervals_of(true, predicted, np.where((true == predicted) == accuracy, 1e150, 1e-160))
    expected = careful_ends(accuracy, size, stats.t.ppf(0.975, size - 1))
    assert found.overall["accuracy"] == approx(expected)


def gap_test(codes, weights, most_cases=np.inf, added=(0, 0)):
    """Bonett and Price's ends, and p, with some weight added to each model's wins."""
    gains = np.array([0, 1, -1, 0])[codes]
    wins = np.array([weights[gains == side].sum() for side in (1, -1)]) + added
    wins /= weights.sum() + sum(added)
    gap, cautious = wins @ [1, -1], weights.sum() / weights.max()
    variance = ((weights * (gains - gap) / weights.sum()) ** 2).sum() / (1 - 1 / len(codes))
    size = min(worth(wins.sum() - gap**2, variance, cautious), most_cases, len(codes))
    a, b = (wins * size + 1) / (size + 2)
    freedom = kish_size(np.arange(len(codes)), weights) - 1
    curve = stats.t(freedom, a - b, np.sqrt((a + b - (a - b) ** 2) / (size + 2)))
    return *curve.interval(0.95), 2 * min(curve.cdf(0), curve.sf(0))


def gap_found(codes, weights):
    survey = survey_of_rows(len(codes), weights, None)
    found = accuracy_difference(PairedOutcomes.of(codes, weights), codes, survey)
    return *found.interval, found.p


@pytest.mark.parametrize("wins", [(2, 9), (9, 2), (3, 9), (9, 3), (9, 0)])
def test_a_gap_counts_only_the_heaviest_rows_if_under_three_favour_a_model(wins):
    codes = np.repeat([0, 1, 2], [100, *wins])
    weights = np.where(np.arange(len(codes)) < 10, 8.0, 1.0)
    most_cases = weights.sum() / 8 if min(wins) < 3 else np.inf
    assert gap_found(codes, weights) == approx(gap_test(codes, weights, most_cases))


@pytest.mark.parametrize("heavy", [1, 2])
@pytest.mark.parametrize("wins", [(40, 6), (6, 40)])
def test_a_gap_allows_for_two_more_wins_of_the_model_whose_wins_are_heavy(wins, heavy):
    codes = np.repeat([0, 1, 2], [150, *wins])
    weights = np.random.default_rng(0).uniform(1, 2, len(codes)) * np.where(codes == heavy, 3, 1)
    own = weights[codes == heavy]
    excess = np.average(own, weights=own) - np.average(weights, weights=weights)
    added = 2 * excess * (np.array([1, 2]) == heavy)
    lows, highs, ps = zip(
        gap_test(codes, weights), gap_test(codes, weights, added=added), strict=True
    )
    assert gap_found(codes, weights) == approx((min(lows), max(highs), max(ps)), rel=1e-6, abs=0)

"""Intervals of many classes without sampling weights, worked out again from the rows."""

import numpy as np
import pytest
from pytest import approx

from engine.inference.averages import average_interval
from engine.inference.class_cells import ClassCells
from engine.inference.class_intervals import accuracy_difference, class_intervals
from engine.inference.paired import PairedOutcomes, rate_difference
from engine.metrics.multiclass import Confusion
from engine.metrics.ranking import survey_of_rows
from tests.engine.interval_oracle import (
    Z,
    careful_ends,
    cluster_variance,
    clustered_rate,
    derivatives,
    kish_size,
    score_ends,
    worth,
)


def rows_of(matrix):
    return np.divmod(np.arange(np.size(matrix)).repeat(np.ravel(matrix)), len(matrix))


def guesses():
    """Larger clusters fare worse, and lean to one class."""
    random = np.random.default_rng(0)
    sizes = random.integers(3, 22, 16)
    clusters = np.arange(16).repeat(sizes)
    true = np.where(
        random.random(len(clusters)) < 0.4, clusters % 3, random.choice(3, len(clusters))
    )
    is_known = random.random(len(true)) < (1 - sizes / 30)[clusters]
    return true, np.where(is_known, true, random.choice(3, len(true), p=[0.6, 0.3, 0.1])), clusters


def intervals_of(true, predicted, clusters=None, **options):
    size = max(true.max(), predicted.max()) + 1
    confusion = Confusion.of(tuple("abcdefgh"[:size]), true, predicted, {}, None)
    if clusters is None:
        return class_intervals(confusion, ClassCells.of_counts(confusion.matrix), **options)
    survey = survey_of_rows(len(true), None, clusters)
    return class_intervals(confusion, ClassCells.of_survey(size, true, predicted, survey))


def rate_of(hits, among, clusters):
    if clusters is None:
        return hits[among].mean(), among.sum(), Z
    return clustered_rate(hits, among, clusters)


def behind(figure, true, predicted, place):
    """The rows that a class's figure is a share of; for F1, through Jaccard's index."""
    is_true, is_called = true == place, predicted == place
    return {"recall": is_true, "precision": is_called, "f1": is_true | is_called}[figure]


def shown(figure, share):
    return 2 / (1 + 1 / share) if figure == "f1" else share


@pytest.mark.parametrize("is_clustered", [False, True])
@pytest.mark.parametrize("kind", ["macro", "weighted"])
@pytest.mark.parametrize("figure", ["precision", "recall", "f1"])
def test_an_average_has_the_delta_methods_interval_moved_by_twice_its_bias(
    figure, kind, is_clustered
):
    true, predicted, clusters = guesses()
    true[:2] = predicted[:2] = 3  # a class too small to say anything of
    clusters, hits = clusters if is_clustered else None, true == predicted
    found = intervals_of(true, predicted, clusters)
    accuracy = rate_of(hits, true >= 0, clusters)
    if (kind, figure) == ("weighted", "recall"):
        for key in ("accuracy", "weighted_recall", "micro_precision", "micro_f1"):
            assert found.overall[key] == approx(score_ends(*accuracy))
        return
    units = clusters if is_clustered else np.arange(len(true))
    count = units.max() + 1
    supports = np.array([np.bincount(units, true == place) for place in range(4)])
    shares = supports.sum(1) / len(true) if kind == "weighted" else np.full(4, 1 / 4)
    values, pulls, beyond, bias = np.ones(4), 0, 0, 0
    for place, share in enumerate(shares[:3]):
        among = behind(figure, true, predicted, place)
        top, bottom = np.bincount(units, hits & among), np.bincount(units, among)
        # The figure with each cluster drawn a little less often, as often, and a little more.
        step = np.array([[-1e-3], [0], [1e-3]])
        less, same, more = shown(figure, (top.sum() + step * top) / (bottom.sum() + step * bottom))
        slopes, bends = (more - less) / 2e-3, (more - 2 * same + less) / 1e-6
        values[place], small_sample = same[0], 1 / (1 - 1 / kish_size(units[among]))
        ends = shown(figure, careful_ends(*rate_of(hits, among, clusters)))
        assert found.of_each_class[figure][place] == approx(ends, abs=1e-5)
        normal = Z**2 * small_sample * count * slopes.var(ddof=1)
        beyond += share**2 * np.maximum((ends - same[0]) ** 2 - normal, 0)
        pulls += share * small_sample**0.5 * slopes
        bias += share * small_sample * bends.sum() / 2
        if kind == "weighted":
            bias += small_sample * slopes @ supports[place] / len(true)
    if kind == "weighted":
        pulls += derivatives(lambda t: np.average(values, weights=supports @ t), np.ones(count))
    reach = np.sqrt(accuracy[2] ** 2 * count * pulls.var(ddof=1) + beyond)
    expected = shares @ values + [-1, 1] * reach - 2 * np.array([max(bias, 0), min(bias, 0)])
    expected[0] -= shares[3]
    # The part of F1's bias that comes of its curve is corrected for few clusters once more.
    tolerance = 1e-3 if figure == "f1" and is_clustered else 2e-5
    assert found.overall[f"{kind}_{figure}"] == approx(expected, abs=tolerance)


def test_an_unknown_term_may_be_anything_and_an_average_stays_in_range():
    values, unknown = np.array([0.5, 0.25]), np.array([0, 0.2])
    assert average_interval(0.45, 0.01, 0.04, 0, values, unknown) == approx((0.3, 0.8))
    assert average_interval(0.45, 1, 1, 0, values, unknown) == (0, 1)


def test_an_average_is_withheld_if_over_a_quarter_rests_on_classes_of_under_three_cases():
    def macro_recall(*sizes):
        return intervals_of(*rows_of(np.diag(sizes))).overall["macro_recall"]

    assert macro_recall(50, 50, 2) is None
    assert macro_recall(50, 50, 3) and macro_recall(50, 50, 50, 2)


@pytest.mark.parametrize("key", ["kappa", "mcc"])
def test_agreement_in_clusters_borrows_the_accuracys_interval(key):
    true, predicted = rows_of([[25, 25, 51], [3, 9, 13], [61, 1, 13]])
    clusters = np.random.default_rng(0).integers(0, 90, len(true))
    clusters = np.unique(clusters, return_inverse=True)[1]

    def parts(weights):
        table = np.bincount(3 * true + predicted, weights).reshape(3, 3) / weights.sum()
        rows, columns = table.sum(1), table.sum(0)
        spread = ((1 - rows @ rows) * (1 - columns @ columns)) ** 0.5
        return table.trace() - rows @ columns, 1 - rows @ columns if key == "kappa" else spread

    ones = np.ones(len(true))
    (gain, scale), pulls = parts(ones), derivatives(lambda w: np.divide(*parts(w)), ones)
    share, size, t = clustered_rate(true == predicted, true >= 0, clusters)
    own = worth(share * (1 - share), cluster_variance(scale * pulls, clusters), kish_size(clusters))
    assert own < size
    expected = (gain + score_ends(share, own, t) - share) / scale
    assert intervals_of(true, predicted, clusters).overall[key] == approx(expected, abs=1e-6)


@pytest.mark.parametrize("key", ["kappa", "mcc"])
def test_agreement_needs_twenty_cases_outside_the_largest_class_and_stays_in_range(key):
    def ends(matrix):
        return intervals_of(*rows_of(matrix)).overall[key]

    assert ends([[70, 10], [5, 14]]) is None and ends([[70, 10], [5, 15]])
    assert ends([[0, 25], [25, 0]])[0] == -1 and ends([[25, 0], [0, 25]])[1] == approx(1)
    assert ends([[0, 200], [21, 0]])[0] >= -1 and ends([[200, 0], [0, 21]])[1] <= 1


def test_a_class_that_is_never_called_has_no_precision_and_no_mcc_is_left():
    found = intervals_of(*rows_of([[30, 0], [30, 0]]))
    assert found.of_each_class["precision"] == (approx(score_ends(0.5, 60)), None)
    assert found.overall["mcc"] is None


def test_a_class_with_few_mistakes_has_plain_wilson_alone_and_the_exact_end_in_f1():
    found = intervals_of(*rows_of([[39, 1], [0, 40]])).of_each_class
    assert found["recall"][0] == approx(score_ends(39 / 40, 40))
    assert found["f1"][0] == approx(shown("f1", careful_ends(39 / 40, 40)), abs=1e-6)


def test_a_clustered_class_without_a_hit_or_a_mistake_is_worth_its_clusters():
    true, predicted = rows_of([[20, 0, 0], [0, 0, 20], [0, 8, 12]])
    clusters = np.arange(60) // 2
    found = intervals_of(true, predicted, clusters).of_each_class["recall"]
    for place in (0, 1):
        expected = careful_ends(*clustered_rate(true == predicted, true == place, clusters))
        assert found[place] == approx(expected)


def test_two_clusters_give_no_interval_of_anything():
    true, predicted, clusters = guesses()
    found = intervals_of(true, predicted, clusters % 2)
    assert set(found.overall.values()) == {None}
    assert {one for own in found.of_each_class.values() for one in own} == {None}


def test_progress_rises_through_the_figures():
    told = []
    intervals_of(*guesses()[:2], progress=lambda _text, done: told.append(done))
    assert told == approx([0, 1 / 4, 2 / 4, 3 / 4])


def test_a_gap_in_accuracy_without_sampling_weights_is_that_of_any_rate():
    codes = np.repeat(range(4), [30, 2, 9, 7])
    for counts in (None, np.arange(48) % 3 + 1):
        survey, right = (
            survey_of_rows(48, counts, np.arange(48) % 10),
            PairedOutcomes.of(codes, counts),
        )
        expected = rate_difference(right, survey.moments(codes, 4))
        assert accuracy_difference(right, codes, survey) == expected
        assert accuracy_difference(right, codes, None) == rate_difference(right)


def test_one_huge_cluster_withholds_the_averages_though_most_classes_have_enough():
    true = np.repeat(range(5), [500, 9, 9, 9, 9])
    found = intervals_of(true, true, np.maximum(np.arange(536) - 499, 0))
    assert found.of_each_class["recall"][1] and set(found.overall.values()) == {None}


def test_a_model_without_a_mistake_is_worth_its_clusters_and_an_absent_class_nothing():
    true, clusters = np.arange(40) // 20, np.arange(40) // 2
    cells = ClassCells.of_survey(3, true, true, survey_of_rows(40, None, clusters))
    found = class_intervals(Confusion.of(tuple("abc"), true, true, {}, None), cells)
    expected = approx(careful_ends(*clustered_rate(true >= 0, true == 0, clusters)))
    assert found.of_each_class["recall"] == (expected, expected, None)


def test_counts_in_clusters_vary_as_repeated_rows():
    rows, pulls = guesses(), np.random.default_rng(0).normal(size=(3, 3))
    counts = np.arange(len(rows[0])) % 3 + 1

    def variance(true, predicted, clusters, counts=None):
        cells = ClassCells.of_survey(
            3, true, predicted, survey_of_rows(len(true), counts, clusters)
        )
        return cells.variance(pulls / cells.weights.sum())

    assert variance(*rows, counts) == approx(variance(*(one.repeat(counts) for one in rows)))


def test_mcc_stays_in_range_where_nearly_every_row_is_called_one_class():
    assert intervals_of(*rows_of([[200, 0], [40, 1]])).overall["mcc"][1] == 1
    assert intervals_of(*rows_of([[0, 200], [1, 40]])).overall["mcc"][0] == -1

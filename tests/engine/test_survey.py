"""What clusters and sampling weights are worth, on rows few enough to work out directly."""

import numpy as np
import pytest

from engine.metrics.survey import CELL_ORDER, Survey, in_cells

EVERY_CELL = in_cells("tp fp fn tn")


def survey(labels, scores, weights=None, clusters=None):
    weights, clusters = (None if own is None else np.array(own) for own in (weights, clusters))
    return Survey(np.array(labels, bool), np.array(scores, float), weights, clusters)


def one_in_each_cell(weights):
    return survey([1, 0, 1, 0], [1, 1, 0, 0], weights).moments_at(0.5)


@pytest.mark.parametrize("weights", [None, [1.0, 0.5, 0.25, 0.75, 0.5, 0.125]])
def test_the_spread_of_some_cells_is_that_of_their_rows_alone(weights):
    cells, clusters = np.array([0, 1, 2, 0, 1, 2]), [0, 0, 0, 1, 1, 1]
    rows = survey([1] * 6, [0] * 6, weights, clusters)
    part = rows.moments(cells, 3).of_cells(slice(1, 3))
    by_cluster = np.reshape(weights or [1] * 6, (2, 3))[:, 1:]
    assert part.totals == pytest.approx(by_cluster.sum(0))
    assert part.products == pytest.approx(by_cluster.T @ by_cluster)
    assert (part.rows.tolist(), part.clusters) == ([2, 2], 2)
    assert part.heaviest == (weights and pytest.approx(by_cluster.max(0)))


def test_an_empty_cell_is_worth_no_cases():
    spread = survey([1, 0], [1, 0], [0.5, 2.0]).moments_at(0.5)
    assert spread.kish_size(in_cells("fp fn")) == spread.conservative_size(in_cells("fp fn")) == 0


@pytest.mark.parametrize(("weights", "cases"), [([3, 0, 2, 0], 5), ([0.3, 0, 2.5, 0], 2)])
def test_a_row_of_no_weight_is_no_case_and_makes_no_cluster(weights, cases):
    spread = survey([1, 0, 1, 0], [1, 1, 0, 0], weights, [0, 1, 2, 2]).moments_at(0.5)
    assert (spread.rows.sum(), spread.clusters) == (cases, 2)


def test_one_cluster_gives_no_variance():
    spread = survey([1, 0], [1, 0], clusters=[0, 0]).moments_at(0.5)
    assert spread.totals.tolist() == [1, 0, 0, 1]
    assert np.isnan(spread.variance(EVERY_CELL))


@pytest.mark.parametrize("cell", CELL_ORDER)
@pytest.mark.parametrize("by_class", [(0.4, 1), (1, 0.4)])
def test_a_light_cell_is_taken_to_be_as_heavy_as_class_and_score_would_make_it(cell, by_class):
    weights = np.outer([0.3, 1], by_class).ravel()
    at = CELL_ORDER.index(cell)
    lightened = weights * np.where(in_cells(cell), 0.1, 1)
    heaviest = one_in_each_cell(lightened).heaviest * lightened.max()
    assert heaviest[at] == pytest.approx(min(weights[at], lightened.max()))


def test_weights_too_far_apart_to_divide_imply_no_more_than_the_heaviest():
    assert one_in_each_cell([1, 1, 1, 1e-320]).heaviest.tolist() == [1, 1, 1, 1]


def test_heavy_negatives_at_low_scores_imply_heavy_positives_there():
    positives = [(1, score, 1.0) for score in range(10, 16)] + [(1, -5, 0.0)] * 6
    negatives = [(0, 0, 8.0), (0, 11.1, 2.0), (0, 20, 2.0), (0, 21, 2.0)]
    found = survey(*zip(*positives, *negatives, strict=True)).class_moments
    # A low negative weighs four times what a high one does, so a low positive may too.
    assert 8 * found.heaviest == pytest.approx([4, 8])


def test_means_that_do_not_vary_have_no_variance():
    rows = survey([1, 1, 0, 0], [3, 4, 1, 2], clusters=[0, 1, 0, 1])
    assert rows.variances_of_means(np.zeros(4)) == (0, 0)

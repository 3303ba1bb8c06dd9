"""The calibration line, and the cases that it is fitted to, against SciPy and plain sums."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import brentq, root
from scipy.special import expit, logit

from engine import Conditions
from engine.metrics.calibration import brier, calibration
from engine.metrics.calibration_line import fit_line
from engine.metrics.cases import Cases
from engine.metrics.ranking import Ranking
from engine.metrics.survey import Survey


def forecasts(rows, seed=0):
    """Outcomes, and probabilities that are too sure of them."""
    rng = np.random.default_rng(seed)
    logits = rng.normal(-0.5, 2, rows)
    return rng.random(rows) < expit(0.3 + 0.6 * logits), expit(logits)


def cases_of(outcomes, probabilities, weights=None, clusters=None, prevalence=None):
    weights = None if weights is None else np.array(weights)
    rows = Survey(np.array(outcomes, bool), np.array(probabilities, float), weights, clusters)
    return Cases.of_rows(rows, Conditions(prevalence=prevalence))


@pytest.mark.parametrize("has_slope", [False, True])
def test_a_cases_influence_is_how_the_line_moves_with_its_share(has_slope):
    outcomes, probabilities = forecasts(12)
    probabilities[:2] = 0, 1
    cases = cases_of(outcomes, probabilities, np.linspace(0.5, 2, 12))

    def value(nudge):
        return fit_line(replace(cases, shares=cases.shares + nudge), has_slope).value

    slopes = [(value(nudge) - value(-nudge)) / 2e-6 for nudge in 1e-6 * np.eye(12)]
    assert slopes[:2] == [0, 0]
    assert fit_line(cases, has_slope).influence(cases) == pytest.approx(slopes, rel=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_the_line_is_found_for_wild_probabilities_and_uneven_weights(seed):
    rng = np.random.default_rng(seed)
    outcomes, logits = np.array([1, 0, 0, 1, 1, 0]), np.sort(rng.uniform(-20, 20, 6))
    cases = cases_of(outcomes, expit(logits), np.exp(rng.normal(0, 3, 6)))

    def gaps(intercept, slope):
        return cases.shares * (outcomes - expit(intercept + slope * logits))

    intercept = brentq(lambda trial: gaps(trial, 1).sum(), -99, 99)
    assert fit_line(cases, False).value == pytest.approx(intercept, abs=1e-6)
    line = fit_line(cases, True)
    found = np.array([line.intercept, line.slope])
    best = root(lambda line: [gaps(*line).sum(), gaps(*line) @ logits], found.round(2)).x
    assert found == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize(
    ("outcomes", "probabilities", "weights", "has_intercept"),
    [
        ([1, 1], [0.2, 0.7], None, False),
        ([0, 0], [0.2, 0.7], None, False),
        ([1, 1, 0], [0.2, 0.7, 0.5], [1, 1, 0], False),
        ([1, 1, 0, 0], [0.2, 0.7, 0, 1], None, False),
        ([0, 0, 1, 1], [0.1, 0.3, 0.6, 0.8], None, True),
        ([1, 1, 0, 0], [0.1, 0.3, 0.6, 0.8], None, True),
        ([0, 0, 1, 1], [0.1, 0.5, 0.5, 0.8], None, True),
        ([1, 1, 0, 0], [0.1, 0.5, 0.5, 0.8], None, True),
        ([0, 1, 0, 0, 1], 0.7 + 1e-9 * np.arange(5), None, True),
    ],
)
def test_no_slope_is_given_where_the_rows_do_not_fix_one(
    outcomes, probabilities, weights, has_intercept
):
    cases = cases_of(outcomes, probabilities, weights)
    assert fit_line(cases, True) is None
    assert (fit_line(cases, False) is not None) == has_intercept


@pytest.mark.parametrize("prevalence", [None, 0.1])
@pytest.mark.parametrize("design", ["rows", "counts", "grouped", "clusters"])
def test_the_variance_of_a_mean_is_that_of_its_independent_parts(design, prevalence):
    outcomes, probabilities = forecasts(30)
    counts = np.ones(30, int) if design == "rows" else np.arange(30) % 3 + 1
    if design == "grouped":
        ranking = Ranking.of(outcomes, probabilities, counts)
        cases = Cases.grouped(ranking, Conditions(prevalence=prevalence))
    elif design == "clusters":  # copies of a row in one cluster say no more than the row
        copies = np.arange(30).repeat(2)
        cases = cases_of(outcomes[copies], probabilities[copies], None, copies, prevalence)
        counts = np.ones(30, int)
    else:
        cases = cases_of(outcomes, probabilities, counts, None, prevalence)
    errors, outcomes = abs(outcomes - probabilities).repeat(counts), outcomes.repeat(counts)
    strata = [(1, errors)]
    if prevalence:
        strata = [(prevalence, errors[outcomes]), (1 - prevalence, errors[~outcomes])]
    variance = sum(share**2 * part.var() / len(part) for share, part in strata)
    most = max(share * (part.max() - part.mean()) / len(part) for share, part in strata)
    mean = sum(share * part.mean() for share, part in strata)
    assert cases.mean(1 - cases.chances) == pytest.approx(mean)
    assert cases.variance_of_mean(1 - cases.chances) == pytest.approx((variance, most))


@pytest.mark.parametrize("ends", [(0, 1), (1e-300, 1 - 1e-16)])
def test_many_rows_are_grouped_without_moving_a_figure(ends):
    outcomes, probabilities = forecasts(50_000)
    probabilities[:200] = np.repeat(ends, 100)
    probabilities[200:220] = np.repeat([1e-200, np.nextafter(1, 0)], 10)
    grouped = Cases.grouped(Ranking.of(outcomes, probabilities), Conditions())
    whole = cases_of(outcomes, probabilities)
    assert len(grouped.shares) < 15_000
    assert grouped.counts.sum() == 50_000
    assert grouped.mean(grouped.is_certain) == pytest.approx(200 / 50_000 if ends[1] == 1 else 0)
    assert grouped.mean(grouped.chances) == pytest.approx(whole.mean(whole.chances), rel=1e-10)
    assert fit_line(grouped, True).value == pytest.approx(fit_line(whole, True).value, rel=1e-5)


def test_the_lowest_of_many_probabilities_is_not_merged_with_the_next():
    probabilities = np.append(1e-6, np.linspace(0.4, 0.6, 21_000))
    ranking = Ranking.of(np.ones(len(probabilities), bool), probabilities)
    logits = Cases.grouped(ranking, Conditions()).logits
    assert logits[:2] == pytest.approx(logit([1e-6, 0.4]), abs=0.002)


def test_a_group_too_light_to_count_keeps_its_place_among_the_others():
    probabilities = np.linspace(0.4, 0.6, 21_000)
    weights = np.where(probabilities > 0.5, 1e-30, 1)
    ranking = Ranking.of(np.ones(21_000, bool), probabilities, weights)
    assert (np.diff(Cases.grouped(ranking, Conditions()).probabilities) > 0).all()


def test_negatives_alone_share_what_the_prevalence_leaves_them():
    assert cases_of([0, 0], [0.2, 0.4], prevalence=0.1).shares == pytest.approx([0.45, 0.45])


def test_the_brier_score_of_many_weighted_rows_is_their_weighted_mean():
    outcomes, probabilities = forecasts(70_000)
    counts = np.arange(70_000) % 5 + 1
    expected = np.average((outcomes - probabilities) ** 2, weights=counts)
    assert brier(Ranking.of(outcomes, probabilities, counts)) == pytest.approx(expected)


def test_a_bin_of_one_row_is_kept_and_an_empty_one_is_not():
    ranking = Ranking.of(np.array([False, True, True, False]), np.array([0.05, 0.72, 0.75, 0.78]))
    found = calibration(ranking)
    assert found.predicted == pytest.approx([0.05, 0.75])
    assert (found.observed.tolist(), found.rows.tolist()) == ([0, 2 / 3], [1, 3])
    assert found.positives.tolist() == [0, 2]

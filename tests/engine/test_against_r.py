"""Values from R 4.2.2 with pROC 1.18.0 and survey 4.1.1, as tests/data/r/clinics.R prints them."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats

from engine import analyse, evaluate, interval, load
from engine.inference.areas import standardised_partial_auc
from engine.inference.published import delong_interval
from engine.metrics.survey import in_cells
from tests.engine.reporting import compared
from tests.oracle import DATA

CLINICS, CUT = DATA / "r/clinics.csv", 0.65
DESIGNS = {
    "clusters": {"cluster": "clinic"},
    "weights": {"weight": "w"},
    "both": {"cluster": "clinic", "weight": "w"},
}
RATES = {  # svyratio: recall, specificity and precision, each with its variance
    "clusters": [(0.8333333333, 0.001585578435), (0.6904761905, 0.002168009484),
                 (0.6790123457, 0.002122219164)],
    "weights": [(0.870415043, 0.0008426282178), (0.7033147706, 0.001578804451),
                (0.7155496797, 0.001499682835)],
    "both": [(0.870415043, 0.001209074149), (0.7033147706, 0.002400525861),
             (0.7155496797, 0.002147932116)],
}  # fmt: skip
AREAS = {  # the AUC; its variance from placements and by the jackknife; that of a's less b's
    "clusters": (0.8326343795, 0.0006775397006, 0.000695754901, 0.0004030859383),
    "weights": (0.8588838633, 0.0005122074212, 0.0005189521626, 0.000555258815),
    "both": (0.8588838633, 0.0006784709757, 0.0007039407067, 0.0004962455189),
}
RATIOS = {  # svycontrast on the log scale: LR+, LR− and the odds ratio, each with its interval
    "clusters": [(2.692307692, 2.059075137, 3.520279847), (0.2413793103, 0.157294914, 0.3704123039),
                 (11.15384615, 6.501879202, 19.13420415)],
    "weights": [(2.93379972, 2.238464994, 3.845126379), (0.1842488775, 0.1171543195, 0.2897686488),
                (15.92302629, 8.501910148, 29.82185907)],
    "both": [(2.93379972, 2.164633426, 3.976276396), (0.1842488775, 0.1125478781, 0.3016285107),
             (15.92302629, 8.635230336, 29.36143639)],
}  # fmt: skip


def in_design(design):
    return analyse(load(CLINICS, label="y", scores=("a", "b"), **DESIGNS[design]), threshold=CUT)


@pytest.fixture(scope="module")
def plain():
    rows = pl.read_csv(CLINICS)
    return evaluate(rows["y"], rows["a"])


def test_delong_equals_procs(plain):
    assert (plain.roc_auc, plain.roc_auc_variance) == approx((0.8326343795, 0.00052926623))
    assert delong_interval(plain) == approx((0.7875438658, 0.8777248932))


def test_paired_delong_equals_procs():
    dataset = load(pl.read_csv(CLINICS).drop("clinic", "w"), label="y", scores=("a", "b"))
    found = compared(analyse(dataset)).delong
    assert (*found.interval, found.p) == approx((0.005332588069, 0.09369338596, 0.02805386912))


@pytest.mark.parametrize(
    ("most_fpr", "area", "mcclish"),
    [
        (0.05, 0.009977453102, 0.5895123395),
        (0.2, 0.09004329004, 0.6945646946),
        (0.5, 0.3420448909, 0.7893931878),
    ],
)
def test_partial_auc_equals_procs(plain, most_fpr, area, mcclish):
    found = plain.partial_roc_auc(most_fpr)
    assert (found, standardised_partial_auc(found, most_fpr)) == approx((area, mcclish))


@pytest.mark.parametrize("design", DESIGNS)
def test_rates_and_their_variances_equal_surveys(design):
    counts = in_design(design).counts
    cells = ("tp", "tp fn"), ("tn", "fp tn"), ("tp", "tp fp")
    for (top, bottom), expected in zip(cells, RATES[design], strict=True):
        rate = counts.sum(top) / counts.sum(bottom)
        whole = in_cells(bottom) @ counts.moments.totals
        pulls = (in_cells(top) - rate * in_cells(bottom)) / whole
        assert (rate, counts.moments.variance(pulls)) == approx(expected)


@pytest.mark.parametrize("design", DESIGNS)
def test_areas_and_their_variances_equal_surveys(design):
    analysis = in_design(design)
    area, variance, by_jackknife, of_gap = AREAS[design]
    assert (analysis.ranking.roc_auc, analysis.ranking.roc_auc_variance) == approx((area, variance))
    assert analysis.ranking.roc_auc_variance == approx(by_jackknife, rel=0.05)
    low, high = compared(analysis).delong.interval
    assert ((high - low) / 2 / stats.norm.ppf(0.975)) ** 2 == approx(of_gap)


@pytest.mark.parametrize("design", DESIGNS)
def test_ratios_equal_surveys_and_their_intervals_are_near_and_no_narrower(design):
    counts, keys = in_design(design).counts, ("lr_positive", "lr_negative", "odds_ratio")
    for key, (value, *bounds) in zip(keys, RATIOS[design], strict=True):
        ours, theirs = np.log(interval(key, counts)), np.log(bounds)
        assert getattr(counts, key) == approx(value)
        assert 0.98 < np.ptp(ours) / np.ptp(theirs) < 1.5
        assert ours.mean() == approx(theirs.mean(), abs=0.15 * np.ptp(theirs))

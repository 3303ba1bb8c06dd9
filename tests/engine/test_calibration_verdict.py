"""What counts as a fault in probabilities, given each figure and its interval."""

import math
from types import SimpleNamespace

import pytest

from engine.inference.calibration_verdict import CalibrationVerdict, verdict_on

GOOD = {
    "observed_to_expected": (1, 0.95, 1.05),
    "slope": (1, 0.9, 1.1),
    "intercept": (0, -0.1, 0.1),
    "miscalibration": (0.001, 0, 0.002),
}


def verdict(observed=0.2, **changed):
    """Each figure comes with its ends, or alone if it has no interval."""
    given = GOOD | changed
    found = SimpleNamespace(
        withheld=None,
        figures={key: one[0] for key, one in given.items()} | {"uncertainty": 0.16},
        intervals={key: one[1:] for key, one in given.items() if one[1:]},
        observed=observed,
        predicted=observed / given["observed_to_expected"][0],
    )
    return {key: value for key, value in vars(verdict_on(found)).items() if value}


PRECISE, INEXACT = {"is_precise": True}, {"is_inexact": True}


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ({}, PRECISE),
        ({"observed_to_expected": (1.3, 1.06, 1.5)}, {"level": -1} | INEXACT | PRECISE),
        ({"observed_to_expected": (1.3, 1.05, 1.5)}, PRECISE),  # only before Bonferroni's
        ({"observed_to_expected": (0.7, 0.5, 0.94)}, {"level": 1} | INEXACT | PRECISE),
        ({"observed_to_expected": (0.7, 0.5, 0.95)}, PRECISE),
        ({"observed_to_expected": (1.07, 1.06, 1.08)}, INEXACT | PRECISE),  # odds of 1.09
        ({"observed_to_expected": (1.09, 1.08, 1.1)}, {"level": -1} | INEXACT | PRECISE),
        ({"observed_to_expected": (0.93, 0.92, 0.94)}, INEXACT | PRECISE),
        ({"observed_to_expected": (0.92, 0.91, 0.93)}, {"level": 1} | INEXACT | PRECISE),
        ({"slope": (0.9, 0.85, 0.95)}, {"spread": 1} | INEXACT | PRECISE),
        ({"slope": (1 / 1.1, 0.9, 0.95)}, INEXACT | PRECISE),
        ({"slope": (0.92, 0.9, 0.95)}, INEXACT | PRECISE),
        ({"slope": (1.1, 1.05, 1.15)}, INEXACT | PRECISE),
        ({"slope": (1.11, 1.05, 1.15)}, {"spread": -1} | INEXACT | PRECISE),
        ({"slope": (-0.3, -0.5, -0.1)}, {"spread": 1, "is_reversed": True} | INEXACT),
        ({"slope": (-0.1, -0.5, 0.3)}, {"spread": 1} | INEXACT),
        ({"slope": (math.nan,)}, {}),
        ({"slope": (1, 0.8, 1.25)}, PRECISE),
        ({"slope": (1, 0.79, 1.2)}, {}),
        ({"slope": (1, 0.9, 1.26)}, {}),
        ({"intercept": (0, -0.22, 0.22)}, PRECISE),
        ({"intercept": (0, -0.23, 0.1)}, {}),
        ({"intercept": (0, -0.1, 0.23)}, {}),
        ({"miscalibration": (0.0017, 0.001, 0.003)}, {"is_uneven": True} | INEXACT | PRECISE),
        ({"miscalibration": (0.0015, 0.001, 0.003)}, INEXACT | PRECISE),
        ({"miscalibration": (0, 0, 0.02)}, PRECISE),
        ({"miscalibration": (0.01, 0, 0.02)}, PRECISE),
    ],
    ids=str,
)
def test_a_fault_must_be_beyond_chance_and_large_enough_to_matter(changed, expected):
    assert verdict(**changed) == expected


def test_any_one_fault_is_a_fault():
    faults = {"level": -1}, {"spread": 1}, {"is_uneven": True}, INEXACT
    assert [CalibrationVerdict(**one).has_fault for one in faults] == [True, True, True, False]

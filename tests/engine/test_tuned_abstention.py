"""Abstention's intervals allow for a rule that was fitted on the rows that they judge."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binomtest

from tests.benchmarks.abstention_coverage import coverages
from tests.engine.test_abstention import animals


def test_the_intervals_hold_where_the_rule_stops_on_luck():
    """Plain ones hold the error among those abstained on in about 80% of these samples."""
    for held in coverages("just out of reach", 100, "independent", 200).values():
        assert len(held) > 100 and np.mean(held) >= 0.93


def wilson(found):
    wrong = round(found["error"] * found["kept"])
    return list(binomtest(wrong, found["kept"]).proportion_ci(method="wilson"))


@pytest.mark.parametrize("wanted", ["0.7", "coverage>=60%"])
def test_a_confidence_that_saw_no_label_has_plain_intervals(wanted, report, saved_as):
    found = report(saved_as(animals()), "--abstain-under", wanted)["models"][0]["abstention"]
    assert found["intervals"]["error"] == approx(wilson(found))


def test_only_the_rows_that_a_rule_was_fitted_on_get_the_allowance(report, saved_as):
    columns = animals()
    columns["split"] = np.resize(["valid", "valid", "test"], len(next(iter(columns.values()))))
    words = saved_as(columns), "--abstain-under", "error<=20%"
    [model] = report(*words)["models"]
    assert model["abstention"]["intervals"]["error"] == approx(wilson(model["abstention"]))
    tuned = report(*words, "--split", "valid")["models"][0]["abstention"]
    (low, high), plain = tuned["intervals"]["error"], wilson(tuned)
    assert min(plain[0] - low, high - plain[1]) == approx(0) and [low, high] != approx(plain)
    [as_split] = (one for one in model["splits"] if "valid" in one.values())
    assert as_split["abstention"]["intervals"] == tuned["intervals"]

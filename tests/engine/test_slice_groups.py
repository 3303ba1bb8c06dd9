"""Crossed slices, ratios to a reference, each slice's calibration, regressions and free text."""

import json

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.stats import binomtest
from sklearn import metrics

from engine import Conditions, Problem, analyse, load, summarise
from engine.cli.commands import report
from engine.reports.text import text_report
from tests.engine.reporting import report_of
from tests.engine.test_slice_tables import changed, rivals, shifted


def slices_of(summary, model=0):
    return {row["value"]: row for row in summary["models"][model]["slices"]}


def test_crossed_slices_are_each_pair_of_values_that_has_rows():
    table = shifted(900).filter((pl.col("group") != "B") | (pl.col("sex") == "F"))
    slices = slices_of(summarise(load(table), ["group", "sex"]))
    parts = {" × ".join(key): rows for key, rows in table.group_by("group", "sex")}
    assert set(slices) == set(parts) and len(parts) == 9
    for name, rows in parts.items():
        assert slices[name]["recall"] == metrics.recall_score(rows["label"], rows["score"] >= 0.5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"by": ["group", "GROUP"]}, "two different ones"),
        ({"by": ["group", "sex", "label"]}, "two different ones"),
        ({"by": "group", "reference": "Z"}, "no slice “Z”.*“A”, “B”"),
        ({"reference": "A"}, "needs slices"),
    ],
)
def test_slices_that_cannot_be_made_are_refused(options, cause):
    with pytest.raises(Problem, match=cause):
        summarise(analyse(load(shifted(200)), **options))


def test_a_ratio_is_to_the_largest_slice_unless_told_and_has_donner_and_zous_interval():
    table = shifted(3000)
    largest = table["group"].mode().item()
    assert summarise(load(table), "group")["models"][0]["reference"] == largest
    slices = slices_of(summarise(load(table), "group", reference="a"))
    assert set(slices["A"]["ratios"].values()) == {1}
    (p, low_p, high_p), (q, low_q, high_q) = (
        (test.statistic, *test.proportion_ci(method="wilson"))
        for rows in (table.filter(group=name, label=1) for name in "EA")
        for test in [binomtest((rows["score"] >= 0.5).sum(), len(rows))]
    )
    ends = [
        (p * q + sign * np.sqrt((p * q) ** 2 - a * (2 * p - a) * b * (2 * q - b)))
        / (b * (2 * q - b))
        for sign, a, b in ((-1, low_p, high_q), (1, high_p, low_q))
    ]
    assert slices["E"]["ratios"]["recall"] == approx(p / q)
    assert slices["E"]["ratio_intervals"]["recall"] == approx(ends)


@pytest.mark.parametrize(
    ("bound", "failing"),
    [("flagged_share_ratio>=0.8", "E"), ("recall_ratio_low>=0.1", ""), ("fpr_ratio_high>=1", "E")],
)
def test_a_gate_holds_each_ratio_to_its_bound_on_the_slices_that_were_saved(
    bound, failing, tmp_path, capsys
):
    shifted(6000).write_csv(path := tmp_path / "groups.csv")
    saved = str(tmp_path / "groups.limen")
    report([str(path), "--by", "group", "--reference", "B", "--save", saved])
    capsys.readouterr()
    assert report([saved, "--json", "--require-each", bound]) == len(failing)
    printed = capsys.readouterr()
    assert json.loads(printed.out)["models"][0]["reference"] == "B"
    assert [line.split("“")[1][0] for line in printed.err.splitlines()] == list(failing)


def test_a_ratio_whose_interval_is_withheld_meets_no_bound_on_it(tmp_path, capsys):
    patient = pl.when(group="E").then(-1).otherwise(pl.int_range(pl.len()))
    shifted(1000).with_columns(patient=patient).write_csv(path := tmp_path / "groups.csv")
    words = [str(path), "--cluster", "patient", "--by", "group", "--reference", "A"]
    assert report([*words, "--require-each", "recall_ratio_low>=0.01"]) == 1
    assert "“E”" in capsys.readouterr().err


def test_each_slice_has_the_calibration_of_its_own_rows():
    table = shifted(3000)
    for name, record in slices_of(summarise(load(table), "group")).items():
        rows, calibration = table.filter(group=name), record["calibration"]
        assert calibration["brier"] == approx(
            metrics.brier_score_loss(rows["label"], rows["score"])
        )
        low, high = calibration["intervals"]["observed_to_expected"]
        assert low < calibration["observed_to_expected"] < high
        assert calibration["observed_to_expected"] == approx(
            rows["label"].sum() / rows["score"].sum()
        )
    assumed = analyse(load(table), conditions=Conditions(prevalence=0.01))
    assert not slices_of(summarise(assumed, "group"))["E"]["calibration"]["intervals"]
    assert "so it has no intervals" in text_report(report_of(assumed, "group"))


def test_the_slices_share_one_calibrator_so_it_cannot_hide_a_shifted_group():
    summary = summarise(analyse(load(shifted(3000)), calibrate="platt"), "group")
    slices = slices_of(summary)
    mean = sum(row["n"] * row["calibration"]["brier"] for row in slices.values()) / 3000
    assert mean == approx(summary["models"][0]["brier"])
    assert slices["E"]["calibration"]["intervals"]["observed_to_expected"][0] > 1.5


def test_the_search_finds_where_a_challenger_regressed_and_not_where_it_gained():
    table = rivals(rows=3000)
    baseline, challenger = summarise(load(table), find_slices=True)["models"]
    [finding], east = challenger["regressed_slices"], table.filter(site="east")
    assert finding["where"] == ["site=east"] and "regressed_slices" not in baseline
    old, new = (
        1 - metrics.accuracy_score(east["label"], east[name] >= 0.5)
        for name in ("old_score", "new_score")
    )
    assert (finding["baseline_error_rate"], finding["error_rate"]) == approx((old, new))
    fixed, broken = (rows.sum() for rows in changed(east))
    assert finding["p"] >= binomtest(fixed, fixed + broken, alternative="less").pvalue * 0.999
    sentence = f"Where site = east, new_score gets {new:.1%} wrong, and old_score {old:.1%}."
    assert sentence in text_report(report_of(analyse(load(table)), find_slices=True))


@pytest.mark.parametrize("is_worse", [False, True])
def test_models_that_differ_in_one_slice_alone_regress_there_only_if_it_is_worse(is_worse):
    table = rivals(rows=3000, skill=(1, 0 if is_worse else 1, 1))
    in_east = pl.when(site="east").then("new_score").otherwise("old_score")
    summary = summarise(load(table.with_columns(new_score=in_east)), find_slices=True)
    findings = [finding["where"] for finding in summary["models"][1]["regressed_slices"]]
    assert findings == [["site=east"]] * is_worse


@pytest.mark.parametrize("word", ["word ", "文字列"])
def test_free_text_goes_by_its_length(word):
    random = np.random.default_rng(0)
    words, label = random.integers(3, 60, 2000), random.integers(0, 2, 2000)
    is_wrong = random.random(2000) < np.where(words > 48, 0.5, 0.05)
    texts = [word * count + str(number) for number, count in enumerate(words)]
    dataset = load({"label": label, "score": 0.1 + 0.8 * (label ^ is_wrong), "review": texts})
    [model] = summarise(dataset, "review", find_slices=True)["models"]
    assert [row["worse"] for row in model["slices"]] == [False] * 4 + [True]
    [condition] = model["weak_slices"][0]["where"]
    least = float(condition.removeprefix("length(review)>="))
    rows = analyse(dataset, where=condition).evaluation.rows
    assert rows.tolist() == [row for row, text in enumerate(texts) if len(text) >= least]
    assert len(rows) == model["weak_slices"][0]["rows"]

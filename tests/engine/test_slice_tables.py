"""The table of slices, and two models slice by slice, against scikit-learn and SciPy."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from engine import analyse, load, summarise
from engine.metrics.conditions import Conditions
from engine.reports.html import html_report
from engine.sections.rows.selections import list_rows
from engine.sections.slices.gains import Changed
from tests.engine.reporting import report_of, sliced


def rivals(seed=0, rows=1200, skill=(2.5, 0, 1)):
    """The challenger's skill is that in the north, the east and the west; the baseline's is 1."""
    random = np.random.default_rng(seed)
    label, site = random.integers(0, 2, rows), random.integers(0, 3, rows)
    old, new = (
        1 / (1 + np.exp(random.normal(size=rows) - (2 * label - 1) * own))
        for own in (1, np.take(skill, site))
    )
    sites = np.take(["north", "east", "west"], site)
    return pl.DataFrame({"label": label, "old_score": old, "new_score": new, "site": sites})


def changed(table):
    old, new = (
        (table[name] >= 0.5) == (table["label"] == 1) for name in ("old_score", "new_score")
    )
    return new & ~old, old & ~new


def test_the_overall_row_leads_and_the_slices_add_up_to_it():
    table = rivals().drop("new_score")
    section = sliced(
        analyse(load(table), conditions=Conditions(cost_fn=5)), "site", metrics=["mcc"]
    )
    sheet = section.table(section.slices())
    overall, *slices = (dict(zip(sheet.headers, row, strict=True)) for row in sheet.rows)
    _tn, fp, fn, tp = metrics.confusion_matrix(table["label"], table["old_score"] >= 0.5).ravel()
    assert overall["site"].text == "Overall" and overall["MCC"].bounds
    for header, total in (("Size", 1200), ("Flagged", tp + fp), ("Total cost", fp + 5 * fn)):
        assert overall[header].value == sum(row[header].value for row in slices) == total


@pytest.mark.parametrize("names", [["<18", "18-64", "65+"], ["(-inf, 5]", "(5, 10]", "(10, inf]"]])
def test_ranges_written_as_text_keep_their_order(names):
    table = rivals().with_columns(pl.col("site").replace(["north", "east", "west"], names))
    slices = sliced(analyse(load(table)).of_model(1), "site").slices()
    assert [part.name for part in slices.groups] == names and slices.is_worse(slices.groups[1])


def shifted(rows, prevalence=0.2, groups="ABCDE"):
    """Every score of the last group is too low."""
    random = np.random.default_rng(0)
    label, group = random.random(rows) < prevalence, random.choice(list(groups), rows)
    margin = random.normal(size=rows) + 2.2 * (label - 0.5) - 1.3 * (group == groups[-1])
    columns = {"label": label * 1, "score": 1 / (1 + np.exp(-margin)), "group": group}
    return pl.DataFrame(columns | {"sex": random.choice(["F", "M"], rows)})


@pytest.mark.parametrize(
    ("table", "kinds"),
    [
        (shifted(3000), {"E": "misses"}),
        (shifted(60_000, 0.01), {"E": "misses"}),
        (shifted(3000, groups="AE"), {"A": "false_alarms", "E": "misses"}),
    ],
)
def test_a_group_with_low_scores_is_marked_and_its_many_peers_are_not(table, kinds):
    [model] = summarise(load(table.drop("sex")), "group", find_slices=True)["models"]
    assert {row["value"]: row["kind"] for row in model["slices"] if row["worse"]} == kinds
    assert {row["value"][-1]: row["kind"] for row in model["weak_slices"]} == kinds


def test_gains_are_mcnemars_corrected_for_the_slices():
    table = rivals()
    [gains] = summarise(load(table), "site")["gains"]
    found = {one["value"]: one for one in gains["slices"]}
    verdicts = {name: one["accuracy"]["verdict"] for name, one in found.items()}
    assert verdicts == {"east": "lost", "north": "gained", "west": None}
    plain = {}
    for name, one in found.items():
        own = table.filter(site=name)
        fixed, broken = (rows.sum() for rows in changed(own))
        areas = [metrics.roc_auc_score(own["label"], own[f"{m}_score"]) for m in ("new", "old")]
        assert (one["fixed"], one["broken"]) == (fixed, broken)
        assert one["accuracy"]["gain"] == pytest.approx((fixed - broken) / len(own))
        assert one["roc_auc"]["gain"] == pytest.approx(areas[0] - areas[1])
        plain[name] = binomtest(fixed, fixed + broken).pvalue
    holm = 0
    for times, name in zip((3, 2, 1), sorted(plain, key=plain.get), strict=True):
        holm = max(holm, times * plain[name])
        assert found[name]["accuracy"]["p"] == pytest.approx(holm, rel=1e-6, abs=0)


@pytest.mark.parametrize("copies", [1, 5])
def test_equal_models_are_seldom_told_apart_even_in_clusters(copies):
    said = 0
    for seed in range(40):
        table = rivals(seed, 300, (1, 1, 1)).with_row_index("patient")
        analysis = analyse(load(pl.concat([table] * copies), cluster="patient"))
        gains = sliced(analysis, "site").gains(0, 1, ["accuracy"])
        said += any(one.changes["accuracy"].gain.winner for one in gains.slices)
    assert said <= 4


def test_cuts_tuned_on_these_rows_leave_only_the_area_a_verdict():
    [gains] = summarise(analyse(load(rivals(rows=400)), choose="recall>=0.9"), "site")["gains"]
    east = gains["slices"][0]
    assert east["roc_auc"]["verdict"] == "lost" and east["accuracy"]["interval"] is None


def test_broken_rows_are_listed_exactly_and_only_where_both_models_scored():
    lacking = pl.when(pl.int_range(pl.len()) % 7 > 0).then("new_score")
    table = rivals().with_columns(lacking)
    analysis = analyse(load(table))
    east = sliced(analysis, "site").gains(0, 1, ["accuracy", "recall"]).slices[0]
    is_broken = changed(table)[1].fill_null(False) & (table["site"] == "east")
    for key, rows in (("accuracy", is_broken), ("recall", is_broken & (table["label"] == 1))):
        listed = list_rows(analysis, Changed(0, 1, False, east.filters, key)).indices()
        assert sorted(listed) == rows.arg_true().to_list()
        assert east.changes[key].broken == len(listed)


def test_slices_of_many_classes_have_their_figures_and_intervals_everywhere():
    random = np.random.default_rng(0)
    label = random.choice(["cat", "dog", "fox"], 400)
    pred = np.where(random.random(400) < 0.7, label, random.choice(["dog", "fox"], 400))
    table = pl.DataFrame({"label": label, "pred": pred, "site": ["north", "south"] * 200})
    north = summarise(load(table), "site")["models"][0]["slices"][0]
    f1 = metrics.f1_score(label[::2], pred[::2], average="macro")
    low, high = north["intervals"]["macro_f1"]
    assert north["macro_f1"] == pytest.approx(f1) and low < f1 < high
    page = html_report(report_of(analyse(load(table)), "site"))
    assert "<title>Forest plot</title>" in page and "All classes are judged at once." in page


def test_slices_and_folds_of_many_labels_have_their_figures():
    random = np.random.default_rng(0)
    truth = random.integers(0, 2, (300, 3))
    scores = (0.3 + 0.4 * truth + random.normal(0, 0.2, truth.shape)).clip(0, 1)
    columns = {"site": ["north", "south"] * 150, "fold": np.arange(300) % 3}
    for at, name in enumerate(("spam", "rude", "late")):
        columns |= {f"{name}_true": truth[:, at], f"{name}_score": scores[:, at]}
    summary = summarise(load(pl.DataFrame(columns)), "site")
    [model] = summary["models"]
    for part, step in ((model["slices"][0], 2), (model["folds"][0], 3)):
        pair = truth[::step], scores[::step] >= 0.5
        assert part["micro_f1"] == pytest.approx(metrics.f1_score(*pair, average="micro"))
        assert part["subset_accuracy"] == pytest.approx(metrics.accuracy_score(*pair))
        assert part["hamming_loss"] == pytest.approx(metrics.hamming_loss(*pair))
    assert model["slices"][0]["intervals"]["micro_f1"]

"""The search for slices: what it finds, what it leaves alone, and how often it is fooled."""

import json
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import chain, combinations, product

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest, hypergeom

from engine import Conditions, analyse, load, summarise
from engine.analysis.analysis import Analysis
from engine.analysis.settings import Settings
from engine.base import cores
from engine.base.progress import Cancelled
from engine.cli.commands import report
from engine.dataset.columns import Columns
from engine.dataset.dataset import Dataset
from engine.dataset.model import Model
from engine.dataset.subset import Filter
from engine.documents.opening import Request
from engine.inference import slice_search
from engine.reading.formats import first_columns
from engine.sections.slice_search.columns import search_column
from engine.sections.slice_search.section import describe_search, describe_slice, search_notes
from tests.benchmarks.slice_errors import DESIGNS, false_findings, planted_findings
from tests.engine.reporting import searched

ROWS = 3000


def traits(rows=ROWS):
    dice = np.random.default_rng(0)
    names = "country", "channel", "plan"
    return {name: dice.choice(list("abcd"), rows) for name in names}


def study(columns, is_guess):
    """A good model that only guesses on some rows."""
    dice = np.random.default_rng(1)
    truth = dice.random(len(is_guess)) < 0.35
    margins = np.where(is_guess, 0, 2.8) * (truth - 0.5) + dice.normal(size=len(truth))
    return {"label": truth.astype(int), "score": 1 / (1 + np.exp(-margins)), **columns}


def planted():
    columns = traits()
    is_guess = (columns["country"] == "b") & (columns["channel"] == "c")
    return study(columns, is_guess), is_guess


def opened(table, **choices):
    return load(table, **{"label": "label", "scores": ["score"]} | choices)


def said(analysis):
    return [describe_slice(one) for one in searched(analysis).findings]


def test_a_planted_pair_is_the_only_finding_and_its_figures_are_right():
    table, inside = planted()
    table["nation"] = np.char.add("land of ", table["country"])  # the same cause by another name
    [model] = summarise(opened(table), find_slices=True)["models"]
    [found] = model["weak_slices"]
    truth = table["label"] == 1
    wrong = (table["score"] >= 0.5) != truth
    assert (found["where"], found["rows"]) == (["country=b", "channel=c"], inside.sum())
    assert found["error_rate"] == pytest.approx(wrong[inside].mean())
    wilson = binomtest(wrong[inside].sum(), inside.sum()).proportion_ci(method="wilson")
    assert found["intervals"]["error_rate"] == pytest.approx(list(wilson))
    rates = np.where(truth, wrong[truth].mean(), wrong[~truth].mean())
    assert found["expected_error_rate"] == pytest.approx(rates[inside].mean())
    assert model["slice_search"]["slices"] == 4 * 4 + 5 * 16 + 4
    assert analyse(opened(table), where=found["where"]).counts.tp == found["tp"]


def test_p_is_the_exact_one_and_is_corrected_for_all_that_was_tried():
    columns = traits(600)
    inside = (columns["country"] == "b") & (columns["channel"] == "c")
    table = study(columns, inside)
    search = searched(analyse(opened(table)))
    wrong, chances = (table["score"] >= 0.5) != table["label"], np.ones(1)
    for own in (table["label"] == 0, table["label"] == 1):
        draws = hypergeom(own.sum(), (own & wrong).sum(), (own & inside).sum())
        chances = np.convolve(chances, draws.pmf(np.arange(inside.sum() + 1)))
    p = chances[wrong[inside].sum() :].sum()
    assert 1e-14 < p == pytest.approx(search.findings[0].p, rel=1e-4)
    assert search.findings[0].adjusted_p == pytest.approx(p * (3 * 4 + 3 * 16) * 3 / 2, rel=1e-4)


def test_two_causes_are_two_findings_and_one_column_is_not_dressed_up_as_a_pair():
    columns = traits(20_000) | {"age": np.random.default_rng(2).uniform(18, 90, 20_000)}
    pair = (columns["country"] == "b") & (columns["channel"] == "c")
    [by_age, by_pair] = said(analyse(opened(study(columns, pair | (columns["age"] >= 72)))))
    assert by_age.startswith("age ≥ ") and 66 <= float(by_age.removeprefix("age ≥ ")) <= 78
    assert by_pair == "country = b and channel = c"


def frauds(rows=6000):
    """Those by channel c pass for honest, and there are too few to move its error rate much."""
    columns, dice = traits(rows), np.random.default_rng(8)
    truth = dice.random(rows) < 0.02
    margins = 2.4 * ((truth & (columns["channel"] != "c")) - 0.5) + dice.normal(size=rows)
    return {"label": truth.astype(int), "score": 1 / (1 + np.exp(-margins)), **columns}


@pytest.mark.parametrize(("positive", "kind"), [("1", "misses"), ("0", "false_alarms")])
def test_a_slice_that_fails_only_a_rare_class_is_found_once_and_named(positive, kind):
    table = frauds()
    rare, inside, wrong = table["label"] == 1, table["channel"] == "c", table["score"] < 0.5
    if positive == "0":
        table["score"] = 1 - table["score"]
    [model] = summarise(opened(table, positive=positive), find_slices=True)["models"]
    [found] = model["weak_slices"]
    assert (found["where"], found["kind"], found["rows"]) == (["channel=c"], kind, inside.sum())
    own, others = wrong[rare & inside], wrong[rare & ~inside]
    assert found[kind] == pytest.approx({"rate": own.mean(), "elsewhere": others.mean()})
    assert found["error_rate"] == pytest.approx(own.mean())
    assert found["expected_error_rate"] == pytest.approx(wrong[rare].mean())
    wilson = binomtest(own.sum(), len(own)).proportion_ci(method="wilson")
    assert found["intervals"]["error_rate"] == pytest.approx(list(wilson), abs=0.01)
    p = hypergeom(rare.sum(), wrong[rare].sum(), len(own)).sf(own.sum() - 1)
    assert found["p"] == pytest.approx(p, rel=1e-4, abs=0)
    values = [[table[name] == value for value in "abcd"] for name in traits(0)]
    pairs = [one & other for two in combinations(values, 2) for one, other in product(*two)]
    tried = sum((one & rare).sum() >= 10 for one in chain(*values, pairs))
    assert found["p_holm"] == pytest.approx(p * tried * 6, rel=1e-4, abs=0)


def test_misses_do_not_hide_false_alarms_among_the_same_rows():
    table = frauds(20_000)
    corner = (table["channel"] == "c") & (table["plan"] == "a") & (table["label"] == 0)
    table["score"][np.flatnonzero(corner)[::18]] = 0.9
    found = searched(analyse(opened(table))).findings
    assert [(describe_slice(one), one.kind) for one in found] == [
        ("channel = c", "misses"),
        ("channel = c and plan = a", "false_alarms"),
    ]


def test_a_slice_that_fails_both_classes_is_one_finding():
    table = frauds(20_000)
    table["score"][np.flatnonzero((table["channel"] == "c") & (table["label"] == 0))[::15]] = 0.9
    [found] = searched(analyse(opened(table))).findings
    assert (describe_slice(found), found.kind) == ("channel = c", "all")


def test_among_positives_alone_the_errors_are_misses():
    table = frauds()
    analysis = analyse(opened(table), where="label=1")
    [model] = summarise(analysis, find_slices=True)["models"]
    [found] = model["weak_slices"]
    assert (found["kind"], found["false_alarms"]["rate"]) == ("misses", None)


def test_the_misses_of_one_cluster_are_not_a_weak_slice():
    table = frauds()
    is_missed = (table["channel"] == "c") & (table["label"] == 1)
    table["customer"] = np.where(is_missed, -1, np.arange(len(is_missed)) // 2)
    assert not searched(analyse(opened(table, cluster="customer"))).findings


def test_dates_and_missing_cells_make_slices():
    start, dice = datetime(2026, 1, 1), np.random.default_rng(3)
    hours, lacks = dice.integers(0, 2400, ROWS), dice.random(ROWS) < 0.05
    columns = {
        "seen": [start + timedelta(hours=int(one)) for one in hours],
        "income": np.where(lacks, np.nan, dice.lognormal(size=ROWS)),
    }
    late, missing = said(analyse(opened(study(columns, lacks | (hours >= 1920)))))
    assert late.startswith("seen ≥ 2026-03-2") and missing == "income is missing"


_dice = np.random.default_rng(4)
_moments = [datetime(2026, 1, 1) + timedelta(minutes=int(m)) for m in _dice.integers(0, 9e4, 300)]
AWKWARD = {
    "mixed case": pl.Series(["Cat", "cat ", "dog", "", None, "(missing)"] * 50),
    "plain": pl.Series(["cat", "dog", None] * 100),
    "late value": pl.Series(["cat", "dog"] * 2600 + ["fox"] * 20),
    "late blank": pl.Series(["cat", "dog"] * 2600 + [None] * 20),
    "long texts": pl.Series([f"the_same_first_words_{end}_and_last" for end in "abc"] * 100),
    "booleans": pl.Series([True, False, None] * 100),
    "few numbers": pl.Series([1, 2, 5, None] * 75),
    "singles": pl.Series([0.1, 0.7, 0.3] * 100, dtype=pl.Float32),
    "spelt numbers": pl.Series(["1.0", "1", "2.50", "n/a", "3"] * 60),
    "mostly zero": pl.Series(_dice.lognormal(size=300) * (_dice.random(300) < 0.4)),
    "infinite": pl.Series([*_dice.normal(size=297) * 1e300, np.inf, -np.inf, np.nan]),
    "tiny": pl.Series(_dice.normal(size=300) * 1e-9),
    "moments": pl.Series([*_moments, None]),
    "zoned": pl.Series(_moments).dt.replace_time_zone("Asia/Tokyo"),
    "one day": pl.Series([one.replace(month=1, day=1).isoformat() for one in _moments]),
    "day first": pl.Series([f"{one:%d/%m/%Y}" for one in _moments]),
    "months": pl.Series([f"{one:%Y-%m}" for one in _moments] + ["soon", None]),
}


@pytest.mark.parametrize("kind", AWKWARD)
def test_the_filters_of_every_term_pick_exactly_its_rows(kind):
    columns = Columns(pl.DataFrame({"x": AWKWARD[kind]}))
    column = search_column(columns, "x", None, None)
    members = {one: one.members(columns) for one in set().union(*column.filters)}
    assert 2 < len(column.filters) < 60
    for term, filters in zip(column.binned.terms, column.filters, strict=True):
        picked = np.logical_and.reduce([members[one] for one in filters])
        assert np.array_equal(picked, term[column.binned.codes]), filters


def test_ids_texts_and_restatements_are_left_out_and_named():
    table, _inside = planted()
    truth, scores = table["label"], table["score"]
    restating = {
        "verdict": np.where((scores >= 0.5) == truth, "fine", "bad"),
        "kind": np.char.add(truth.astype(str), np.where(scores >= 0.5, "P", "N")),
        "status": np.where(truth, "ill", "well"),
        "gap": abs(truth - scores),
        "sureness": abs(scores - 0.5),
        "tier": np.array(["low", "middle", "high"])[np.digitize(scores, [0.35, 0.65])],
    }
    ungrouped = {"ticket_id": np.arange(ROWS) * 7, "note": [f"case {n}" for n in range(ROWS)]}
    dataset = opened(table | restating | ungrouped)
    dataset = replace(dataset, columns=replace(dataset.columns, bookkeeping=frozenset({"label"})))
    for threshold in (0.5, 0.6):
        search = searched(analyse(dataset, threshold=threshold))
        assert (search.restating, search.ungrouped) == ([*restating], [*ungrouped])
        assert [describe_slice(one) for one in search.findings] == ["country = b and channel = c"]


def test_the_inputs_of_a_model_with_few_scores_are_still_searched():
    columns, dice = traits(), np.random.default_rng(5)
    cells = np.unique(np.char.add(columns["country"], columns["channel"]), return_inverse=True)[1]
    scores = dice.permutation(np.linspace(0.02, 0.98, 16))[cells]
    table = {"label": (dice.random(ROWS) < scores).astype(int), "score": scores, **columns}
    assert searched(analyse(opened(table))).columns == [*columns]


def test_counts_are_repeated_rows():
    table = pl.DataFrame(planted()[0]).with_columns(pl.col("score").round(1))
    counted = table.group_by(table.columns, maintain_order=True).len("count")
    [one], [other] = (
        searched(analyse(dataset)).findings
        for dataset in (opened(table), opened(counted, count="count"))
    )
    assert (one.filters, one.group.estimates.size, one.interval) == (
        other.filters,
        other.group.estimates.size,
        other.interval,
    )


def test_only_the_rows_being_judged_are_searched_whichever_way_scores_run():
    table, inside = planted()
    is_test, is_scored = np.arange(ROWS) % 3 > 0, np.arange(ROWS) % 7 > 0
    table["split"] = np.where(is_test, "test", "train")
    table["score"] = np.where(is_scored, 1 - table["score"], np.nan)
    analysis = analyse(
        opened(table),
        lower_is_positive=True,
        where="plan!=a",
        conditions=Conditions(prevalence=0.05),
    )
    [found] = searched(analysis).findings
    wanted = inside & is_test & is_scored & (table["plan"] != "a")
    assert np.array_equal(found.group.rows, np.flatnonzero(wanted))
    truth, flagged = table["label"] == 1, table["score"] <= 0.5
    judged = is_test & is_scored & (table["plan"] != "a")
    weights = np.where(truth, 0.05 / truth[judged].sum(), 0.95 / (~truth)[judged].sum())
    rate = np.average((truth != flagged)[wanted], weights=weights[wanted])
    assert found.error_rate == pytest.approx(rate)


def test_hard_predictions_of_many_classes():
    columns, dice = traits(), np.random.default_rng(6)
    inside, truth = columns["plan"] == "d", dice.integers(0, 30, ROWS)
    predicted = np.where(dice.random(ROWS) < 0.1 + 0.3 * inside, dice.integers(0, 30, ROWS), truth)
    table = {"label": truth, "prediction": predicted, "family": truth // 10, **columns}
    table["confidence"] = dice.uniform(0.3, 0.7, ROWS) + 0.3 * (predicted == truth)
    dataset = load(table, label="label", predictions=["prediction"])
    [model] = summarise(dataset, find_slices=True)["models"]
    [found] = model["weak_slices"]
    assert found["where"] == ["plan=d"]
    assert found["accuracy"] == pytest.approx((truth == predicted)[inside].mean())
    assert found["error_rate"] == pytest.approx(1 - found["accuracy"])
    assert model["slice_search"]["left_out"]["restating"] == ["family", "confidence"]


def test_with_several_labels_a_row_is_wrong_if_any_is():
    columns, dice = traits(), np.random.default_rng(7)
    inside, truth = columns["plan"] == "d", dice.integers(0, 2, (ROWS, 3))
    flips = dice.random((ROWS, 3)) < 0.03 + np.outer(inside, [0, 0, 0.3])
    model = Model("model", "model", predicted=truth ^ flips)
    frame = pl.DataFrame(columns | {"slips": flips.sum(1)})
    dataset = Dataset("tags", "tags", ("x", "y", "z"), truth, None, (model,), Columns(frame))
    search = searched(Analysis.of(dataset, Settings.initial(dataset)))
    [found] = search.findings
    assert (found.filters, search.restating) == ((Filter("plan", "=", ("d",)),), ["slips"])
    assert found.error_rate == pytest.approx(flips.any(1)[inside].mean())


def test_a_wide_table_pairs_its_worst_columns_and_corrects_for_all(monkeypatch):
    columns = traits(600)
    analysis = analyse(
        opened(study(columns, (columns["plan"] == "b") & (columns["channel"] == "c")))
    )
    whole = searched(analysis)
    monkeypatch.setattr(slice_search, "_MAX_PAIRED", 2)
    limited = searched(analysis)
    assert limited.tried == whole.tried - 16 * (len([*combinations(columns, 2)]) - 1)
    assert limited.findings[0].adjusted_p == whole.findings[0].adjusted_p
    assert "pairs of the 2 that look worst" in next(search_notes(analysis, limited))


@pytest.mark.parametrize(
    ("table", "answer"),
    [
        ({"label": [0, 1], "score": [0.1, 0.9], "site": ["a", "b"]}, "makes no errors"),
        ({"label": [0, 1], "score": [0.9, 0.1], "site": ["a", "b"]}, "Nothing to search"),
        ({"label": [0, 1] * 20, "score": [0.9, 0.8] * 20}, "Nothing to search"),
        (study(traits(), np.zeros(ROWS)), "Searched 60 slices by 3 columns and their pairs."),
    ],
)
def test_nothing_found_is_an_answer(table, answer):
    search = searched(analysis := analyse(opened(table)))
    sentences = [describe_search(search), *search_notes(analysis, search)]
    assert not search.findings and answer in " ".join(sentences)


def test_it_can_be_stopped_among_the_pairs():
    def stop(doing, _share):
        if "pairs" in doing:
            raise Cancelled

    with pytest.raises(Cancelled):
        searched(analyse(opened(planted()[0])), stop)


def test_a_large_file_is_read_once_and_searched_on_threads_to_the_same_end(tmp_path, monkeypatch):
    table, inside = planted()
    table |= {"age": np.arange(ROWS) % 70, "shop": np.roll(table["plan"], 1)}
    pl.DataFrame(table).write_csv(path := tmp_path / "planted.csv")
    alone = searched(Request(path).open().analysis)
    monkeypatch.setattr(first_columns, "LARGE_BYTES", 0)
    monkeypatch.setattr(cores, "MIN_ROWS_FOR_THREAD", 0)
    assert not Request(path).open().analysis.dataset.columns.is_fetched
    analysis = Request(path, find_slices=True).open().analysis
    assert analysis.dataset.columns.is_fetched
    together = searched(analysis)
    [finding], [expected] = together.findings, alone.findings
    assert (together.columns, together.tried) == (alone.columns, alone.tried)
    assert (finding.p, finding.group.estimates.size) == (expected.p, inside.sum())


def test_the_command_line_gives_text_json_and_html(tmp_path, capsys):
    table, inside = planted()
    table["country"] = np.where(table["country"] == "b", "<b>", table["country"])
    pl.DataFrame(table).write_csv(path := tmp_path / "planted.csv")
    report([str(path), "--find-slices", "--html", str(page := tmp_path / "report.html")])
    assert "country = <b> and channel = c" in capsys.readouterr().out
    html = page.read_text(encoding="utf-8")
    assert "country = &lt;b&gt; and channel = c" in html and "The slice search tries" in html
    report([str(path), "--find-slices", "--json"])
    assert (
        json.loads(capsys.readouterr().out)["models"][0]["weak_slices"][0]["rows"] == inside.sum()
    )


@pytest.mark.parametrize("design", ["tuned threshold", "a few clusters fail", "weights by column"])
def test_noise_seldom_yields_a_finding(design):
    assert false_findings(DESIGNS[design], 40) <= 0.05


@pytest.mark.parametrize("design", ["independent", "1,000 clusters", "rare misses"])
def test_a_planted_slice_comes_first(design):
    assert planted_findings(DESIGNS[design], 10)[0] >= 0.9

"""Which model is best, which cannot be told from it, and comparisons over repeated folds."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from engine import Rule, analyse, load, summarise
from engine.analysis.analysis import Analysis
from engine.analysis.results import Results
from engine.dataset.subset import Filter
from engine.decisions import retuning
from engine.evaluators.comparison import with_holm
from engine.inference.paired import Difference
from engine.reports.paper.contents import write_paper
from engine.reports.text import text_report
from engine.sections.comparison.section import ComparisonSection
from tests.benchmarks.coverage.comparisons import cross_validated
from tests.benchmarks.coverage.designs import DESIGNS
from tests.engine.reporting import compared, report_of


def markers(rows=600, **skills):
    random, labels = np.random.default_rng(0), np.arange(rows) % 3 == 0
    scores = {name: random.normal(skill * labels) for name, skill in skills.items()}
    return pl.DataFrame({"label": 1 * labels} | scores)


def opened(table, **settings):
    scores = [name for name in table.columns if name not in ("label", "site")]
    return analyse(load(table, scores=scores, positive="1"), **settings)


def where_zero(analysis, column):
    subset = analysis.subset.narrowed(analysis.dataset, Filter(column, "=", ("0",)))
    return Analysis.of(analysis.dataset, analysis.settings.with_subset(subset))


def verdicts(analysis):
    return {model["name"]: model["verdict"] for model in summarise(analysis)["ranking"]["models"]}


def words(analysis):
    return " ".join(text_report(report_of(analysis)).split())


def test_the_models_are_ranked_and_those_near_the_best_are_named():
    table = markers(poor=0.5, good=2, fair=1, twin=2)
    areas = {name: roc_auc_score(table["label"], table[name]) for name in table.columns[1:]}
    best, second, *worse = sorted(areas, key=areas.get, reverse=True)
    analysis = opened(table)
    summary, text = summarise(analysis), words(analysis)
    assert summary["ranking"]["metric"] == "roc_auc" and len(summary["comparisons"]) == 6
    assert summary["ranking"]["models"] == [
        {"name": name, "value": approx(areas[name]), "verdict": verdict}
        for name, verdict in zip(
            [best, second, *worse], ["leads", "tied", "worse", "worse"], strict=True
        )
    ]
    assert f"{best} leads in ROC AUC ({areas[best]:.3f}), but its lead over {second} could" in text
    assert "flatters" in text and text.count(" minus ") == text.count(f"{best} minus ") == 3


def test_a_clear_winner_is_named_and_a_reversed_model_is_not_called_worse():
    assert "good is the best model by ROC AUC" in words(opened(markers(poor=0.5, good=2, fair=1)))
    analysis = opened(markers(good=2, backwards=-2))
    assert verdicts(analysis) == {"good": "leads", "backwards": "reversed"}
    assert "first check the direction of backwards" in words(analysis)


def test_a_model_that_looks_best_only_on_its_easier_rows_does_not_lead():
    table = markers(whole=1.5, noise=0).with_columns(
        partial=pl.when((pl.col("whole") - 0.75).abs() > 1).then(pl.col("whole") + pl.col("noise"))
    )
    analysis = opened(table.drop("noise"))
    whole, partial = (model.ranking.roc_auc for model in analysis.each_model())
    assert partial > whole and verdicts(analysis) == {"whole": "leads", "partial": "worse"}


def test_too_few_cases_or_one_class_name_no_winner():
    assert verdicts(opened(markers(15, good=4, poor=0))) == {"good": "leads", "poor": "untested"}
    analysis = opened(markers(a=1, b=2))
    negatives = where_zero(analysis, "label")
    assert "ROC AUC is undefined here, so the models cannot be ranked." in words(negatives)


def test_hard_predictions_are_ranked_by_balanced_accuracy():
    table = markers(timid=1, bold=2.5).with_columns(
        timid=pl.col("timid") > 3, bold=pl.col("bold") > 1
    )
    ranking = summarise(load(table.cast(pl.Int8), predictions=("timid", "bold")))["ranking"]
    expected = balanced_accuracy_score(table["label"], table["bold"])
    assert ranking["metric"] == "balanced_accuracy"
    assert ranking["models"][0] == {"name": "bold", "value": approx(expected), "verdict": "leads"}
    assert ranking["models"][1]["verdict"] == "worse"


@pytest.mark.parametrize("seed", range(20))
def test_an_adjusted_interval_leaves_out_zero_exactly_when_the_adjusted_p_is_small(seed):
    random = np.random.default_rng(seed)
    values, stretches = random.normal(0, 0.03, 12), random.uniform(0.7, 1.5, 12)
    family = {
        index: Difference(
            value, (value - reach, value + reach), 2 * stats.norm.sf(abs(value) / 0.01)
        )
        for index, (value, reach) in enumerate(zip(values, 0.0196 * stretches, strict=True))
    }
    for gap in with_holm(family, families=1 + seed % 3).values():
        low, high = gap.adjusted_interval
        assert (low * high > 0) == (gap.adjusted_p < 0.05) == bool(gap.winner)
        assert low <= gap.interval[0] and gap.interval[1] <= high


def test_where_nothing_is_significant_the_adjusted_interval_is_bonferronis():
    gap = Difference(0.01, stats.norm.interval(0.95, 0.01, 0.02), 0.62)
    adjusted = with_holm(dict.fromkeys(range(10), gap))[0].adjusted_interval
    assert adjusted == approx(stats.norm.interval(0.995, 0.01, 0.02))


def test_tuned_markers_with_different_gaps_are_tested_and_each_is_tuned_once(monkeypatch):
    table = markers(900, good=2.5, fair=1, poor=0.5, awful=0.2).with_columns(
        pl.when(pl.int_range(pl.len()) % 7 != gap).then(name)
        for gap, name in enumerate(("good", "fair", "poor"))
    )
    tuned, tuning_cuts = [], retuning.tuning_cuts
    monkeypatch.setattr(retuning, "tuning_cuts", lambda *of: tuned.append(of) or tuning_cuts(*of))
    pairs = summarise(opened(table, choose="recall>=0.9"))["comparisons"]
    assert len(tuned) == 4 and all(pair["specificity_difference_interval"] for pair in pairs)
    assert pairs[0]["specificity_difference_interval_adjusted"][0] > 0


def test_thresholds_tuned_on_all_rows_are_tested_within_a_slice():
    table = markers(900, good=2.5, fair=1).with_columns(site=pl.int_range(900) % 2)
    analysis = opened(table, choose="recall>=0.9")
    comparison = compared(where_zero(analysis, "site"))
    assert comparison.is_tuned and comparison.rows == 450
    assert comparison.differences["specificity"].winner == "a"


def test_one_models_rule_of_least_cost_gives_every_model_its_total():
    analysis, results = opened(markers(good=2, fair=1)), Results()
    ComparisonSection(analysis, results).models_table()
    costed = Analysis.of(
        analysis.dataset, analysis.settings.with_rule(Rule("cost"), 1), analysis.evaluation
    )
    table = ComparisonSection(costed, results).models_table()
    totals = [row[table.headers.index("Total cost")].value for row in table.rows]
    assert totals == [model.counts.fp + model.counts.fn for model in costed.each_model()]


REPEATED = cross_validated(DESIGNS["wide near 1"], np.random.default_rng(0), repeats=6)
NUMBERED = 5 * pl.col("repeat") + pl.col("fold")
SPELLINGS = {
    "a column of repeats": REPEATED,
    "no id": REPEATED.drop("id"),
    "caret's names": REPEATED.with_columns(fold=pl.format("Fold{}.Rep{}", "fold", "repeat")).drop(
        "repeat", "id"
    ),
    "folds numbered on": REPEATED.with_columns(fold=NUMBERED).drop("repeat"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_repeat_adds_no_fold_and_no_case(spelling):
    summary = summarise(load(SPELLINGS[spelling], scores=("a", "b")))
    gaps = [
        roc_auc_score(fold["label"], fold["a"]) - roc_auc_score(fold["label"], fold["b"])
        for fold in REPEATED.partition_by("repeat", "fold")
        if fold["label"].n_unique() > 1
    ]
    t = stats.t(4, np.mean(gaps), np.std(gaps, ddof=1) * (1 / 5 + 1 / 4) ** 0.5)
    low, high = summary["comparisons"][0]["roc_auc_difference_interval"]
    assert low <= t.ppf(0.025) + 1e-9 and t.ppf(0.975) - 1e-9 <= high
    assert summary["clusters"] == 150
    by_id = summarise(load(REPEATED, scores=("a", "b")))
    for model, expected in zip(summary["models"], by_id["models"], strict=True):
        widths = [np.ptp(its["intervals"]["accuracy"]) for its in (model, expected)]
        assert widths[0] == approx(widths[1], rel=0.1)


def test_one_models_auc_allows_for_its_folds_in_the_report_and_the_paper():
    once = REPEATED.filter(repeat=0).drop("repeat", "id", "b")
    once = once.with_columns(a=pl.col("a") * (pl.col("fold") > 0))
    analysis = analyse(load(once, scores=("a",)))
    aucs = [roc_auc_score(fold["label"], fold["a"]) for fold in once.partition_by("fold")]
    error = np.std(aucs, ddof=1) * (1 / 5 + 1 / 4) ** 0.5
    low = stats.t.ppf(0.025, 4, roc_auc_score(once["label"], once["a"]), error)
    assert summarise(analysis)["models"][0]["intervals"]["roc_auc"] == approx([low, 1])
    paper = write_paper(analysis)
    [(_name, cell)] = (row for row in paper.tables[1].rows if row[0].text.startswith("AUC"))
    assert cell.bounds == approx((low, 1)) and "Nadeau" in paper.methods


def test_patients_who_span_the_folds_are_no_repeats():
    once = REPEATED.filter(repeat=0).drop("repeat", "id").with_columns(patient=np.arange(150) // 10)
    assert load(once, scores=("a", "b"), cluster="patient").folds_per_repeat == np.inf


def test_rows_are_matched_only_within_what_describes_a_case():
    table = REPEATED.with_columns(site=pl.format("site {}", pl.col("id") % 3)).drop("id")
    cases = load(table, scores=("a", "b")).sampling.clusters
    kinds = table.group_by(case=pl.Series(cases)).agg(pl.col("site", "label", "repeat").n_unique())
    assert kinds.drop("case").unique().rows() == [(1, 1, 6)]


def test_a_missing_score_is_not_taken_for_zero_in_the_order_of_the_resampled_rows():
    dice = np.random.default_rng(0)
    truth = dice.integers(0, 2, 400)
    a, b = (0.3 * truth + dice.normal(0.2, 0.3, (2, 400))).clip(0, 1).round(1)
    table = pl.DataFrame({"label": truth, "a": a, "b": np.where(np.arange(400) % 5, b, np.nan)})
    first, second = (
        summarise(analyse(load(rows, scores=("a", "b")), choose="f1"))["comparisons"][0]
        for rows in (table, table.reverse())
    )
    key = "specificity_difference_interval"
    assert first[key] == approx(second[key])


def test_the_text_report_names_the_correction_of_the_gains_by_slice():
    table = markers(good=2, fair=1).with_columns(site=pl.int_range(pl.len()) % 2)
    report = text_report(report_of(opened(table), by="site"))
    assert "Holm's correction" in " ".join(report.partition("slice by slice")[2].split())

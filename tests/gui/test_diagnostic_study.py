"""The paper's table, clinical words and the pick of metrics, by real clicks."""

import csv
import io
import json
import re

import docx
import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QLabel
from scipy.stats import binomtest
from sklearn.metrics import confusion_matrix, fbeta_score, roc_auc_score, roc_curve

from gui.panes.metrics import MetricsPane
from gui.panes.outlook import OutlookPane
from gui.panes.slices import SlicesPane
from tests.gui.driver import Driver, cells_of

DICE = np.random.default_rng(3)
TRUTH = (DICE.random(120) < 0.4).astype(int)
LEVEL = (20 + 4 * TRUTH + 3 * DICE.normal(size=120)).round(1)
SITE = DICE.choice(["north", "south"], 120)
STUDY = {"label": TRUTH, "level": LEVEL, "site": SITE}


@pytest.fixture
def study(app, saved_as):
    def open_it(more=None, **choices):
        app.open(saved_as(STUDY | (more or {})), **{"scores": ("level",)} | choices)
        return app

    return open_it


def paper(app):
    return app.pane("For a paper")


def copied(app):
    """The tables as {column: {row: text}}, and the methods."""
    app.click(paper(app).copy)
    lines = list(csv.reader(io.StringIO(QApplication.clipboard().text()), delimiter="\t"))
    columns, headers = {}, []
    for name, *cells in lines:
        if not name:
            headers = cells
        for header, cell in zip(headers, cells, strict=False):
            if name and cell:
                columns.setdefault(header, {})[name] = cell
    last = next(index for index, line in enumerate(lines) if "made with Limen" in line[0])
    return columns, " ".join(line[0] for line in lines[last - 2 : last + 1])


def numbers(text):
    return [float(one) for one in re.findall(r"[\d.]+", text)]


def assert_column(column, truth, level, cut):
    tn, fp, fn, tp = confusion_matrix(truth, level >= cut).ravel()
    assert numbers(column["Observations, n"]) == [len(truth)]
    assert numbers(column["Events, n (%)"])[0] == truth.sum()
    cells = ("True positives", "False negatives", "False positives", "True negatives")
    assert [int(column[name]) for name in cells] == [tp, fn, fp, tn]
    assert numbers(column["AUC (95% CI)"])[0] == round(roc_auc_score(truth, level), 3)
    rates = {"Sensitivity": (tp, fn), "Specificity": (tn, fp), "PPV": (tp, fp), "NPV": (tn, fn)}
    for name, (hits, misses) in rates.items():
        test = binomtest(int(hits), int(hits + misses))
        expected = 100 * np.array([test.statistic, *test.proportion_ci(method="wilson")])
        assert numbers(column[f"{name}, % (95% CI)"]) == pytest.approx(expected, abs=0.051)
    ratio = tp / (tp + fn) / (fp / (fp + tn))
    assert numbers(column["LR+ (95% CI)"])[0] == pytest.approx(ratio, rel=0.01)


def test_the_table_overall_and_by_subgroup(study):
    app = study()
    app.type(app.window.toolbar.threshold, "22")
    app.command("Report")
    app.pick(paper(app).by, "site")
    columns, methods = copied(app)
    assert_column(columns["level"], TRUTH, LEVEL, 22)
    for site in ("north", "south"):
        assert_column(columns[f"site: {site}"], TRUTH[site == SITE], LEVEL[site == SITE], 22)
    assert "set by the analyst" in methods and "none was left out" in methods
    assert QApplication.clipboard().mimeData().html().count("<table") == 3


def test_plain_delong(study):
    app = study()
    app.command("Report")
    app.pick(paper(app).interval, "Plain DeLong")
    columns, methods = copied(app)
    wins = (np.sign(LEVEL[TRUTH == 1, None] - LEVEL[TRUTH == 0]) + 1) / 2
    variance = sum(means.var(ddof=1) / len(means) for means in (wins.mean(0), wins.mean(1)))
    expected = wins.mean() + 1.96 * variance**0.5 * np.array([0, -1, 1])
    assert numbers(columns["level"]["AUC (95% CI)"]) == pytest.approx(expected, abs=0.0006)
    assert "has DeLong's interval" in methods and "median" in methods


def test_the_methods_name_the_design_and_count_what_was_left_out(study):
    level = [None] * 3 + LEVEL[3:].tolist()
    more = {"level": level, "person": np.arange(120) // 3, "w": DICE.uniform(0.5, 2, 120)}
    app = study(more, cluster="person", weight="w", skip_bad_rows=True)
    app.command("Clinical words")
    app.add_filter("site", "=", "north")
    app.command("Decide")
    app.type(app.pane("Rule").conditions.prevalence, "5")
    app.pick(app.pane("Rule").form.objective, "Best Youden's J")
    app.command("Report")
    columns, methods = copied(app)
    kept = SITE[3:] == "north"
    assert columns["level"]["Observations, n"] == str(kept.sum())
    assert columns["level"]["Clusters (person), n"] == str(len(set(more["person"][3:][kept])))
    assert {"PPV at 5%, % (95% CI)", "True positives, weighted"} <= set(columns["level"])
    said = "3 were left out", f"north only: {kept.sum()} rows", "“person”", "“w”", "of 5%"
    assert all(words in methods for words in (*said, "chosen on these data, for best Youden's J"))
    assert "patient" not in (QApplication.clipboard().text() + app.window.toolbar.summary.text)


def test_a_yes_no_test_with_a_hostile_name_is_saved_as_text(study, answer, tmp_path):
    name = "=1+<b>1"
    app = study({name: (LEVEL >= 22).astype(int)}, scores=(), predictions=(name,))
    app.command("Report")
    columns, methods = copied(app)
    assert columns[f"'{name}"]["Cut-off"] == "Yes/no test" and "yes or no" in methods
    assert int(columns[f"'{name}"]["True positives"]) == TRUTH[LEVEL >= 22].sum()
    assert ">\N{WORD JOINER}=1+&lt;b&gt;1<" in QApplication.clipboard().mimeData().html()
    path = answer(tmp_path / "paper.docx")
    app.click(paper(app).save)
    assert name in [table.cell(0, 1).text for table in docx.Document(path).tables]


def test_too_many_subgroups_leave_nothing_stale_to_copy(study):
    app = study({"ward": [f"w{n % 40}" for n in range(120)]})
    app.command("Report")
    app.pick(paper(app).by, "ward")
    assert "too many" in paper(app).reason.text() and not paper(app).copy.isEnabled()


def test_clinical_words_reach_the_window_and_are_remembered(study, tmp_path):
    app = study({"recall model": LEVEL}, scores=("recall model",))
    app.command("Clinical words")
    assert list(app.pane("Metrics").rows)[-3:] == ["npv", "lr_positive", "lr_negative"]
    assert "120 patients" in app.window.toolbar.summary.text
    assert app.window.toolbar.model.currentText() == "recall model"
    for page in ("Overview", "Decide", "Subgroups"):
        app.command(page)
        texts = [one.text() for one in app.window.findChildren(QLabel) if one.isVisible()]
        own_words = " ".join(texts).replace("recall model", "")
        assert not re.search("(?i)recall|precision|threshold|model", own_words)
    app.command("Copy the metrics")
    assert "Sensitivity (TPR)" in QApplication.clipboard().text()
    later = Driver(tmp_path / "settings")
    assert later.window.toolbar.threshold.accessibleName() == "Cut-off"
    later.close()
    app.command("Clinical words")
    assert "120 rows" in app.window.toolbar.summary.text


def test_beta_an_fpr_and_ks_are_set_under_more_and_saved_with_the_analysis(study, answer, tmp_path):
    app = study()
    app.type(app.window.toolbar.threshold, "22")
    app.click(app.pane("Metrics").more)
    app.click(app.dialog.ticks["ks"])
    app.dialog.at_fpr.setText("10")
    app.type(app.dialog.beta, "2")
    fprs, recalls, _cuts = roc_curve(TRUTH, LEVEL, drop_intermediate=False)
    expected = {
        "KS": (recalls - fprs).max(),
        "F2": fbeta_score(TRUTH, LEVEL >= 22, beta=2),
        "Recall at FPR 10%": recalls[fprs <= 0.1].max(),
    }
    shown = {row.name: row.cell for row in app.panes(MetricsPane)[0].rows.values()}
    assert {name: shown[name].value for name in expected} == pytest.approx(expected)
    assert all(shown[name].bounds for name in expected)
    app.command("Decide")
    app.type(app.pane("Rule").conditions.prevalence, "5")
    app.pick(app.pane("Rule").form.objective, "Best F-beta")
    path = answer(tmp_path / "study.limen")
    app.command("Save analysis")
    saved = json.loads(path.read_text("utf-8"))
    assert (saved["at_fpr"], saved["conditions"]["beta"]) == (0.1, 2)
    assert app.analysis.policy.rule.aim == "f_beta"


def test_the_deciles_are_a_tab_on_decide(study):
    app = study()
    app.command("Decide")
    rows = cells_of(app.pane("Deciles").table)
    assert sum(int(row["Rows"]) for row in rows) == 120 and rows[-1]["Captured"] == "100.0%"
    assert sum(int(row["Events"]) for row in rows) == TRUTH.sum()


def test_picked_metrics_and_the_partial_auc(study, tmp_path):
    app = study()
    app.click(app.pane("Metrics").more)
    for key in ("precision", "lr_positive"):
        app.click(app.dialog.ticks[key])
    app.type(app.dialog.partial_fpr, "200")
    assert "at most" in app.dialog.fault.text()
    app.type(app.dialog.partial_fpr, "20")
    [metrics] = app.panes(MetricsPane)
    shown = set(metrics.rows) - {"partial_auc", "partial_auc_standardised"}
    assert "lr_positive" in shown and "precision" not in shown
    app.command("Decide")
    values = {row["Metric"]: row["Value"] for row in cells_of(app.panes(OutlookPane)[0].table)}
    assert values["Standardised partial AUC"] == f"{roc_auc_score(TRUTH, LEVEL, max_fpr=0.2):.3f}"
    app.command("Slices")
    headers = cells_of(app.panes(SlicesPane)[0].table)[0]
    assert "LR+" in headers and "Precision" not in headers
    later = Driver(tmp_path / "settings")
    assert set(later.store.state.metrics) == shown
    later.close()

"""The paper's tables and figures, against SciPy, R's values and counting by hand."""

import re
from html import unescape
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import binomtest, norm, t
from sklearn.metrics import brier_score_loss

from engine import analyse, load, summarise
from engine.charts.axes import View
from engine.charts.dots import DotChart
from engine.charts.shapes import Dot
from engine.documents.opening import Request
from engine.reading.options import ReadOptions
from engine.reports.paper.contents import PaperOptions, Part, write_paper

CLINICS = pl.read_csv(Path(__file__).parents[1] / "data/r/clinics.csv")


def exhibits(analysis, part, **options):
    return write_paper(analysis, PaperOptions(parts=frozenset([part]), **options)).exhibits


def texts(exhibit):
    return [[str(cell) for cell in row] for row in exhibit.content.rows]


def numbers(text):
    return [float(number) for number in re.findall(r"[\d.]+", text)]


def ward():
    """A study with every way of dropping out."""
    random, rows = np.random.default_rng(0), 240
    is_sick = random.random(rows) < 0.4
    level = np.exp(is_sick + random.normal(size=rows)).round(2).astype(str).astype(object)
    other = (10 + 2 * is_sick + random.normal(size=rows)).round(1).astype(str).astype(object)
    outcome = np.where(is_sick, "yes", "no").astype(object)
    level[::17], level[5::31], other[::34], other[3::50] = "haemolysed", "", "", ""
    age = random.normal(60, 9, rows).astype(int).astype(object)
    outcome[2::23], outcome[7::40], age[::29] = "", "unclear", None
    return pl.DataFrame({
        "outcome": outcome.tolist(), "PCT": level.tolist(), "other": other.tolist(),
        "age": age.tolist(),
        "sex": random.choice(["F", "M", "f", ""], rows), "patient": np.arange(rows) // 2,
        "split": np.where(np.arange(rows) < 60, "validation", "test"),
    })  # fmt: skip


@pytest.fixture
def study(file):
    def open_it(**options):
        usual = {"label": "outcome", "scores": ("PCT", "other"), "exclude": ("unclear",)}
        options = ReadOptions(**usual | {"skip_bad_rows": True} | options)
        return Request(file(ward()), options).open().study

    return open_it


def flow_counts(analysis, study):
    """Return each text of the diagram with its count, in order."""
    [figure] = exhibits(analysis, Part.FLOW, readings=study.of_rows)
    words = unescape(" ".join(re.findall(r"<text[^>]*>([^<]*)", figure.content.svg)))
    words = words.replace("\N{NO-BREAK SPACE}", " ")
    return [(name, int(count)) for name, count in re.findall(r"\s*(.+?) \(n = (\d+)\)", words)]


def test_the_flow_counts_every_row_once(study):
    study = study(cluster="patient")
    analysis = analyse(study.dataset, where="age>=55", rule_out=1, rule_in=3)
    counts = flow_counts(analysis, study)
    names = [name for name, _count in counts]
    read, excluded, *reasons, included = (n for _name, n in counts[: names.index("Included") + 1])
    level = pl.col("PCT").cast(pl.Float64, strict=False)
    kept = ward().filter(
        pl.col("split") == "test",
        pl.col("age") >= 55,
        pl.col("outcome") != "unclear",
        level.is_not_null() | (pl.col("other") != ""),
    )
    assert (read, included) == (240, len(kept)) and excluded == sum(reasons) == 240 - len(kept)
    assert dict(counts)["Clusters of “patient”"] == kept["patient"].n_unique()
    boxes = {
        "Negative, < 1": level < 1,
        "Between the cut-offs": level.is_between(1, 3, "left"),
        "Positive, ≥ 3": level >= 3,
        "Indeterminate": pl.col("PCT") == "haemolysed",
        "No result": pl.col("PCT") == "",
    }
    for name, test in boxes.items():
        outcomes = kept.filter(test)["outcome"].to_list()
        box = [count for _name, count in counts[names.index(f"PCT: {name}") :][:4]]
        assert box == [len(outcomes), *map(outcomes.count, ("yes", "no", ""))]
    for marker in ("PCT: ", "other: "):
        assert sum(count for name, count in counts if name.startswith(marker)) == included


def test_a_lone_markers_indeterminate_results_are_told_from_missing_ones(study):
    study = study(scores=("PCT",))
    counts = dict(flow_counts(analyse(study.dataset), study))
    results = ward().filter(pl.col("outcome") != "unclear")["PCT"].to_list()
    indeterminate = counts["The result is indeterminate: there is text in its place"]
    assert indeterminate == results.count("haemolysed")
    assert counts["A score or a prediction is missing"] == results.count("")


def test_the_first_table_describes_the_judged_rows_by_outcome(study):
    [table] = exhibits(analyse(study().dataset), Part.CHARACTERISTICS)
    level = pl.col("PCT").cast(pl.Float64, strict=False)
    judged = ward().filter(pl.col("split") == "test", level.is_not_null() | (pl.col("other") != ""))
    rows = texts(table)
    names = [row[0].strip() for row in rows]
    for column, outcomes in enumerate((["yes", "no"], ["yes"], ["no"]), 1):
        group = judged.filter(pl.col("outcome").is_in(outcomes)).with_columns(level)
        assert numbers(table.content.headers[column]) == [len(group)]
        for name in ("age", "PCT"):
            index = names.index(f"{name}, median (Q1–Q3)")
            quartiles = [group[name].quantile(share, "linear") for share in (0.5, 0.25, 0.75)]
            assert numbers(rows[index][column]) == approx(quartiles, rel=1e-3)
            assert numbers(rows[index + 1][column])[0] == group[name].null_count()
        women = group["sex"].is_in(["F", "f"])
        shown = numbers(rows[names.index("sex, n (%)") + 1][column])
        assert shown == approx([women.sum(), 100 * women.mean()], abs=0.051)


def test_procalcitonin_is_no_percentage_to_calibrate(study):
    assert not exhibits(analyse(study().dataset), Part.CALIBRATION)


def test_differences_are_procs_and_mcnemars_and_those_of_the_report():
    analysis = analyse(load(CLINICS.select("y", "a", "b"), label="y", scores=["a", "b"]))
    [table] = exhibits(analysis, Part.DIFFERENCES)
    area, *rates = table.content.rows
    assert (*area[2].bounds, area[3].value) == approx(
        (-0.09369338596, -0.005332588069, 0.02805386912)
    )
    [reported] = summarise(analysis)["comparisons"]
    for row, key, truth in zip(rates, ("recall", "specificity"), (1, 0), strict=True):
        side = CLINICS.filter(y=truth)
        a, b = ((side[m.name] >= m.threshold) == bool(truth) for m in analysis.each_model())
        assert row[2].value == approx(b.mean() - a.mean())
        assert row[3].value == approx(binomtest((a & ~b).sum(), (a != b).sum()).pvalue)
        assert row[4].value == reported[f"{key}_difference_p"]
        assert row[2].bounds == approx(-np.flip(reported[f"{key}_difference_interval"]))


@pytest.mark.parametrize("sign", [1, -1])
def test_every_cut_off_has_wilsons_intervals_and_the_one_in_use_is_as_reported(sign):
    truth, scores = CLINICS["y"].to_numpy(), sign * CLINICS["a"].to_numpy()
    analysis = analyse(
        load({"label": truth, "score": scores}), choose="youden", lower_is_positive=sign < 0
    )
    [table] = exhibits(analysis, Part.CUT_OFFS)
    flagged = set()
    for cut_off, *rates, _positive, _negative in table.content.rows:
        is_flagged = sign * scores >= sign * float(cut_off.text.split()[1])
        flagged.add(is_flagged.sum())
        for cell, key, side in zip(rates, ("recall", "specificity"), (1, 0), strict=True):
            hits, size = int((is_flagged[truth == side] == side).sum()), int((truth == side).sum())
            assert cell.value == approx(hits / size)
            if cut_off.text.endswith("*"):
                assert cell.bounds == approx(summarise(analysis)["models"][0]["intervals"][key])
            elif 3 < hits < size - 3:
                assert cell.bounds == approx(binomtest(hits, size).proportion_ci(method="wilson"))
    assert len(flagged) == len(table.content.rows) == len(set(scores))


def test_of_very_many_cut_offs_none_is_over_a_point_from_one_that_is_listed():
    random = np.random.default_rng(0)
    truth = random.random(100_000) < 0.1
    analysis = analyse(
        load({"label": truth, "level": 2 * truth + random.normal(size=len(truth))}, scores="level")
    )
    [table] = exhibits(analysis, Part.CUT_OFFS)
    rates = np.array([[cell.value for cell in row[1:3]] for row in table.content.rows])
    assert len(rates) <= 201 and "100,000 distinct" in table.note
    assert abs(np.diff([[1, 0], *rates, [0, 1]], axis=0)).max() < 0.0102


@pytest.mark.parametrize("cluster", [None, "clinic"])
def test_odds_ratios_have_walds_intervals(cluster):
    frame = CLINICS.drop("w") if cluster else CLINICS.drop("w", "clinic")
    analysis = analyse(load(frame, label="y", scores="a", combine=["a", "b"], cluster=cluster))
    paper = write_paper(analysis, PaperOptions(parts=frozenset([Part.COEFFICIENTS])))
    x, y = np.column_stack([np.ones(len(frame)), frame["a"], frame["b"]]), frame["y"].to_numpy()
    line = minimize(lambda line: np.logaddexp(0, x @ line).sum() - y @ x @ line, np.zeros(3)).x
    risks, law = expit(x @ line), norm
    covariance = np.linalg.inv(x.T @ np.diag(risks * (1 - risks)) @ x)
    if cluster:
        members = frame["clinic"].to_dummies().to_numpy().T
        sums, law = members @ (x * (y - risks)[:, None]) @ covariance, t(len(members) - 1)
        covariance = sums.T @ sums * len(members) / (len(members) - 1)
    errors = np.sqrt(np.diag(covariance))
    for row, value, error in list(zip(paper.tables[0].rows, line, errors, strict=True))[1:]:
        assert row[3].value == approx(np.exp(value), rel=1e-4)
        assert row[3].bounds == approx(np.exp(value + error * law.ppf([0.025, 0.975])), rel=1e-4)
        assert row[4].value == approx(2 * law.sf(abs(value / error)), rel=1e-2)
    assert "judged out of fold" in paper.methods and f"had {y.sum()} events" in paper.methods


def test_a_risk_model_has_its_calibration_and_a_marker_does_not():
    truth, risks = CLINICS["y"].to_numpy(), expit(CLINICS["a"].to_numpy())
    dataset = load({"label": truth, "risk": risks, "b": CLINICS["b"]}, scores=["risk", "b"])
    table, figure = exhibits(analyse(dataset), Part.CALIBRATION)
    values = {name.text: cell.value for name, cell in table.content.rows}
    assert values["Observed / expected"] == approx(truth.mean() / risks.mean())
    assert values["Brier score"] == approx(brier_score_loss(truth, risks))
    assert figure.caption == "Calibration of risk" and "chance" not in figure.content.svg


def test_the_dot_plot_shows_each_result_on_its_side_of_the_threshold():
    truth, scores = CLINICS["y"].to_numpy(), np.append(CLINICS["a"].to_numpy()[1:], 60)
    analysis = analyse(load({"label": truth, "score": scores}), threshold=0.65)
    chart = DotChart(analysis)
    view = View(chart.x, chart.y, 300, 200)
    dots = [shape for shape in chart.backdrop(view) if isinstance(shape, Dot)]
    assert view.y_value(np.sort([dot.y for dot in dots])) == approx(np.sort(scores)[::-1])
    [line] = chart.marks(view, analysis)
    above = [dot.x > 150 for dot in dots if dot.y < line.y[0]]
    assert (sum(above), len(above)) == ((truth[scores > 0.65]).sum(), (scores > 0.65).sum())


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"label": [0, 1, 1, 0], "test": [0, 1, 0, None]}, {"predictions": "test"}),
        ({"label": [0, 1], "score": [2.5, 2.5], "notes": [[1], [2]]}, {}),
        ({"label": [0, 1, 1], "score": [-np.inf, 3, np.inf]}, {}),
        ({"label": [0, 1, 1], "score": [0.2, 0.9, 0.4], "n": [50, 9, 4]}, {"count": "n"}),
        (
            {"label": [0, 1, 0], "a": [0.2, 0.9, None], "b": [None, None, 0.3]},
            {"scores": ["a", "b"]},
        ),
    ],
)
def test_odd_studies_make_a_whole_paper(columns, options):
    paper = write_paper(analyse(load(columns, **options)), PaperOptions(parts=frozenset(Part)))
    assert any(exhibit.caption.startswith("Diagnostic accuracy") for exhibit in paper.exhibits)
    assert not re.search(
        r"\bnan\b", str([getattr(each.content, "svg", "") for each in paper.exhibits])
    )
    assert "nan" not in [cell.text for table in paper.tables for row in table.rows for cell in row]

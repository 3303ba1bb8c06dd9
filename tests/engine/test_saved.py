import json
import shutil
from dataclasses import replace

import pytest

from engine import Analysis, summarise
from engine.analysis.policy import FittedPolicy, Recalibration, RuleOut
from engine.dataset.grouping import SliceSpec
from engine.dataset.subset import Subset
from engine.decisions.rules import Rule
from engine.documents.carrying import carry_over
from engine.documents.opening import Request
from engine.documents.saving import save
from engine.metrics.calibrators import Calibrator
from engine.metrics.scales import ScoreScale
from engine.reading.formats.files import read_pasted
from engine.sections.slices.slicing import slicing_of
from tests.oracle import DATA


@pytest.fixture
def study(tmp_path, monkeypatch):
    shutil.copytree(DATA, tmp_path / "study")
    monkeypatch.chdir(tmp_path / "study")
    return tmp_path / "study"


@pytest.mark.parametrize(
    "words",
    [
        "twenty.csv --score a --score b --choose cost --cost-fn 5 --prevalence 0.02",
        "lower-is-sick.csv --lower-is-positive --threshold 30",
        "infinite.csv --threshold inf",
        "submission.csv --labels solution.csv",
        "counts.csv --weight count --choose recall>=0.7 --guarantee 0.9",
        "event-level.csv --positive 0",
        *(f"{name}.csv" for name in ("weka", "column-order", "int-float", "list-cells", "nan")),
    ],
)
def test_reopening_restores_the_same_numbers_wherever_the_folder_goes(words, study, report):
    before = report(*words.split(), "--save", "kept.limen")
    moved = shutil.copytree(study, study.with_name("moved"))
    for path in study.glob("*.csv"):
        path.unlink()
    assert report(moved / "kept.limen") == before


def test_a_format_1_file_opens_whole():
    analysis = Request(DATA / "format-1.limen").open().analysis
    settings, [model] = analysis.settings, summarise(analysis)["models"]
    assert (analysis.target, settings.subset.describe()) == ("1", "fold = 2")
    assert vars(settings.conditions) == {
        "cost_fp": 2,
        "cost_fn": 5,
        "prevalence": 0.1,
        "beta": None,
        "cost_review": None,
    }
    assert (model["rule"], model["threshold"]) == ("recall>=0.9", 0.7)
    assert (model["tp"], model["fp"], model["fn"], model["tn"]) == (1, 0, 0, 1)
    assert settings.policy.fitted_on == Subset() and analysis.dataset.notes == ()


AS_RELEASED = json.loads((DATA / "format-1/as-released.json").read_text())


@pytest.mark.parametrize("name", AS_RELEASED)
def test_format_1_gives_the_figures_of_the_release_that_saved_it(name, study, report):
    """The second time round, it has been saved again in today's format."""
    wanted = AS_RELEASED[name]
    for words in ((f"format-1/{name}.limen", "--save", "again.limen"), ("again.limen",)):
        found = report(*words)
        assert (found["rows"], found["skipped_rows"]) == (wanted["rows"], wanted["skipped_rows"])
        for model, released in zip(found["models"], wanted["models"], strict=True):
            assert {key: model[key] for key in released} == released


def test_a_format_2_file_opens_whole(report):
    found = report(DATA / "format-2/study.limen")
    assert (found["split"], found["slice"], found["notes"]) == ("test", "age ≥ 40", [])
    assert [(one["name"], one["threshold"], one["rule"]) for one in found["models"]] == [
        ("first", 0.4, "f1"),
        ("second", 0.6, "f1"),
    ]
    assert [(one["tp"], one["fp"], one["n"]) for one in found["models"]] == [(1, 1, 3), (1, 0, 2)]


def test_a_bin_is_saved_as_its_bounds(saved_as, tmp_path):
    columns = {"label": [0, 1] * 30, "score": [at / 60 for at in range(60)], "age": range(60)}
    whole = Request(saved_as(columns)).open()
    youngest = Subset(None, slicing_of(whole.analysis, SliceSpec(("age",))).groups[0].filters)
    narrowed = Analysis.of(whole.study.dataset, whole.analysis.settings.with_subset(youngest))
    save(replace(whole, analysis=narrowed), tmp_path / "a.limen")
    assert Request(tmp_path / "a.limen").open().analysis.evaluation.rows.tolist() == list(range(11))


def test_predictions_in_memory_are_saved_beside_the_analysis(tmp_path):
    pasted = Request(read_pasted("y;score\nsí;1,250\nno;0,5\nno;\n")).open()
    other = Request(read_pasted("y;score\nsí;2,5\nno;0,5\n")).open()
    for document in other, pasted, pasted:  # no copy is written over, and none is made twice
        save(document, tmp_path / "a.limen")
    assert len(list(tmp_path.glob("a.predictions*.parquet"))) == 2
    assert summarise(Request(tmp_path / "a.limen").open().analysis) == summarise(pasted.analysis)


def test_data_that_changed_after_it_was_read_is_saved_as_it_was_read(saved_as, tmp_path):
    document = Request(saved_as("label,score\n1,.9\n0,.2\n")).open()
    saved_as("label,score\n1,.1\n0,.25\n")
    save(document, tmp_path / "a.limen")
    assert Request(tmp_path / "a.limen").open().analysis.ranking.roc_auc == 1


def test_changed_data_is_announced_and_moved_data_can_be_named(study, report, refusal):
    report("ties.csv", "--save", "a.limen")
    (study / "ties.csv").write_text("label,score\n1,.9\n0,.1\n")
    assert "has changed" in report("a.limen")["notes"][0]
    (study / "ties.csv").rename("elsewhere.csv")
    assert "--data" in refusal("a.limen")
    assert report("a.limen", "--data", "elsewhere.csv")["rows"] == 2


def test_the_gate_applies_the_saved_threshold_without_tuning_it_again(study, report, limen):
    tuned = report("twenty.csv", "--score", "a", "--choose", "recall>=0.9", "--save", "a.limen")
    (study / "new.csv").write_text("a,y\n.9,1\n.1,1\n.05,0\n")
    [model] = report("a.limen", "--data", "new.csv")["models"]
    assert (model["threshold"], model["recall"]) == (tuned["models"][0]["threshold"], 0.5)
    assert "out_of_bag" not in model
    assert limen("report", "a.limen", "--data", "new.csv", "--require", "recall>=0.9").status == 1
    assert limen("report", "a.limen", "--require", "recall>=0.9").status == 0


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 4}, "newer Limen"),
        ({"models": []}, "damaged"),
        ({"columns": {"label": 3}}, "damaged"),
        ({"data": None}, "damaged"),
        ({"conditions": {"prevalence": "high"}}, "damaged"),
    ],
)
def test_a_newer_or_damaged_analysis_is_refused(change, cause, study, refusal):
    path = study / "format-1.limen"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert cause in refusal(path)


def test_a_saved_threshold_stays_with_its_own_model(study, report):
    saved = report(
        "twenty.csv", "--score", "a", "--score", "b", "--choose", "f1", "--save", "k.limen"
    )
    a, b = saved["models"]
    assert a["threshold"] != b["threshold"]
    assert report("k.limen", "--score", "b", "--score", "a")["models"] == [b, a]
    assert report("k.limen", "--score", "b")["models"] == [b]


@pytest.mark.parametrize("change", ["--lower-is-positive", "--positive 0", "--score b"])
def test_a_saved_guarantee_does_not_outlive_what_it_was_about(change, study, report):
    words = "twenty.csv --score a --choose recall>=0.5 --guarantee 0.9 --save k.limen"
    [before] = report(*words.split())["models"]
    [after] = report("k.limen", *change.split())["models"]
    assert (after["threshold"], after["guarantee"]) == (before["threshold"], None)


def test_two_scores_stay_one_model_on_a_batch_with_one_class(saved_as, report, tmp_path):
    header = "label,log_prob_0,log_prob_1\n"
    report(saved_as(header + "1,-2.3,-.1\n0,-.2,-1.7\n"), "--save", tmp_path / "k.limen")
    batch = saved_as(header + "0,-2.3,-.1\n0,-.2,-1.7\n", "batch.csv")
    [model] = report(tmp_path / "k.limen", "--data", batch)["models"]
    assert (model["fp"], model["tn"]) == (1, 1)


@pytest.mark.parametrize("name", ["format-1.limen", "format-2/study.limen"])
@pytest.mark.parametrize(
    "change",
    [
        {"lower_is_positive": "false"},
        {"lower_is_positive": 0},
        {"threshold": "0.5"},
        {"threshold": True},
        {"threshold": 10**400},
        {"name": "\ud800"},
        {"rule": {"key": "recall", "bound": 5}},
    ],
)
def test_a_model_edited_by_hand_is_checked(name, change, study, refusal):
    document = json.loads((study / name).read_text())
    document["models"][0] |= change
    (study / name).write_text(json.dumps(document))
    assert "damaged" in refusal(name)


def test_a_band_and_a_calibrator_are_kept_with_the_rows_that_they_were_fitted_on(
    saved_as, tmp_path
):
    columns = {"label": [0, 1] * 4, "score": [0.1, 0.6, 0.4, 0.9] * 2}
    data = saved_as(columns | {"split": ["validation"] * 4 + ["test"] * 4})
    opened, rows = Request(data).open(), Subset("validation")
    steps = Calibrator(ScoreScale.PROBABILITY, knots=(0.1, 0.9), heights=(0.0, 1 / 3))
    policy = FittedPolicy(
        0.7,
        rule_out=RuleOut(float("-inf"), Rule("recall", 0.9), rows),
        recalibration=Recalibration("isotonic", steps, rows),
    )
    document = replace(opened, analysis=opened.analysis.with_policy(policy))
    save(document, tmp_path / "a.limen")
    assert Request(tmp_path / "a.limen").open().analysis.settings.policy == policy
    assert carry_over(document, Request(data).open().study, {}).analysis.settings.policy == policy
    other = saved_as(columns, "other.csv")
    for elsewhere in (
        Request(tmp_path / "a.limen", other_data=other).open(),
        carry_over(document, Request(other).open().study, {}),
    ):
        assert elsewhere.analysis.settings.policy == policy.with_rows_renamed(lambda _rows: None)


@pytest.mark.parametrize(
    "change",
    [
        {"rule_out": {"threshold": float("nan")}},
        {"rule_out": {}},
        {"least_confidence": "high"},
        {"recalibration": {"method": "magic"}},
        *(
            {"recalibration": {"method": "isotonic", "calibrator": {"scale": "raw", **wrong}}}
            for wrong in (
                {"slope": float("inf")},
                {"knots": [1, 2], "heights": [0.5]},
                {"knots": [2, 1], "heights": [0, 1]},
                {"knots": [1, 2], "heights": [0, 2]},
            )
        ),
    ],
)
def test_a_band_or_a_calibrator_edited_by_hand_is_checked(change, study, refusal):
    test_a_model_edited_by_hand_is_checked("format-2/study.limen", change, study, refusal)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        *(
            (
                {"subset": {"filters": [{"column": "age", "operator": sign, "values": values}]}},
                "damaged",
            )
            for sign, values in [
                (">=", []),
                (">=", ["old"]),
                ("<", ["1", "2"]),
                ("<", ["nan"]),
                (">=", [40]),
                ("=", []),
                ("~", ["4"]),
            ]
        ),
        ({"subset": {"split": "tset"}}, "split “tset”"),
        ({"format": True}, "damaged"),
        ({"format": 0}, "damaged"),
        ({"shown_model": 2}, "damaged"),
    ],
)
def test_rows_edited_by_hand_are_checked(change, cause, study, refusal):
    path = study / "format-2/study.limen"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert cause in refusal(path)

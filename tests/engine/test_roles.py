"""Columns get their roles from their values, and every answer on offer gives a whole reading."""

import json
import shlex

import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from engine import load, summarise
from engine.base.errors import Problem
from engine.base.translation import speaking
from engine.base.vocabulary import Vocabulary
from engine.dataset.roles import Role
from engine.reading.formats.files import read_frame, read_table
from engine.reading.interpret import interpret
from engine.reading.options import ReadOptions
from engine.reading.resolve.rules import RULES
from tests.engine import test_meanings
from tests.engine.role_tables import (
    AGE,
    AMOUNT,
    ASKS,
    GRADE,
    LISTED,
    OPENS,
    OTHER_CUT,
    OTHER_P,
    OTHER_TOP,
    TAGS,
    WORDS,
)
from tests.engine.test_conventions import QUESTIONS
from tests.engine.test_meanings import (
    CUT,
    FLAG,
    PETS,
    ROWS,
    SHARES,
    SOME,
    TOP,
    K,
    P,
    Y,
    spread,
)


def read(columns, options=None):
    return interpret(read_frame(pl.DataFrame(columns), "table"), options or ReadOptions())


def roles(reading):
    return {column.name: column.role for column in reading.schema.roles}


def first_model(columns, **options):
    return summarise(load(pl.DataFrame(columns), **options))["models"][0]


@pytest.mark.parametrize("name", OPENS)
def test_it_opens_with_no_question_and_reopens_alike(name):
    columns, truth, models = OPENS[name]
    reading = read(columns)
    again = read(columns, reading.settled)
    for dataset in reading.dataset, again.dataset:
        assert (dataset.label, [model.name for model in dataset.models]) == (truth, models)
    assert again.dataset.roles == reading.dataset.roles
    assert again.dataset.notes == reading.dataset.notes


@pytest.mark.parametrize("name", [name for name in OPENS if "y" in OPENS[name][0]][::3])
def test_a_wide_table_of_features_changes_nothing(name):
    columns, truth, models = OPENS[name]
    features = {f"pixel{index}": np.roll(AMOUNT, index) for index in range(400)}
    dataset = read(features | columns).dataset
    assert (dataset.label, [model.name for model in dataset.models]) == (truth, models)


@pytest.mark.parametrize(
    "name",
    [
        "abbreviated classes",
        "an order that the prediction shows",
        "raw values for each class",
        "a top three in columns",
        "a ranked list",
        "one-hot classes under their own names",
    ],
)
def test_each_score_goes_to_its_own_class(name):
    assert first_model(OPENS[name][0])["accuracy"] == approx(np.mean(TOP == K))


@pytest.mark.parametrize("name", ASKS)
def test_it_asks_once_and_offers_the_right_reading(name):
    columns, wanted = ASKS[name]
    [ambiguity] = read(columns).schema.ambiguities
    assert wanted in [answer.options for answer in ambiguity.ready]


ALL_THAT_ASK = {
    **{name: columns for name, (columns, _) in ASKS.items()},
    **{name: columns for name, (columns, *_) in test_meanings.ASKED.items()},
    **{text: text for text, *_ in QUESTIONS},
}


@pytest.mark.parametrize("name", ALL_THAT_ASK)
def test_every_answer_on_offer_opens_the_file(name, saved_as):
    source = ALL_THAT_ASK[name]
    table = read_table(
        saved_as(source if isinstance(source, str) else pl.DataFrame(source).write_csv())
    )
    [ambiguity] = interpret(table, ReadOptions()).schema.ambiguities
    assert ambiguity.ready
    for answer in ambiguity.ready:
        assert len(interpret(table, answer.applied_to(ReadOptions())).dataset)


def test_an_answer_settles_the_questions_about_rows_that_it_leads_to():
    run = pl.DataFrame(ASKS["two flags beside a prediction"][0] | {"id": range(ROWS)})
    other = run.with_columns(Prediction=OTHER_CUT, arm=pl.lit("b"))
    frame = pl.concat([run.with_columns(arm=pl.lit("a")), other])
    [ambiguity] = read(frame).schema.ambiguities
    assert ambiguity.ready[0].options == {"label": "swab result", "model_columns": ("arm",)}
    assert all(read(frame, answer.applied_to(ReadOptions())).built for answer in ambiguity.ready)


@pytest.mark.parametrize("name", ["nor the positive class", "a distance", "a lone distance"])
def test_the_command_line_lists_whole_readings_that_can_be_pasted(name, file, refusal, report):
    path = file(pl.DataFrame(ASKS[name][0]))
    lines = [line for line in refusal(path).splitlines()[1:] if "(Judge " in line]
    areas = [report(path, *shlex.split(line.partition(" (")[0]))["models"][0] for line in lines]
    assert approx(roc_auc_score(Y, P)) in [model["roc_auc"] for model in areas]


@pytest.mark.parametrize("name", OPENS | ASKS)
def test_order_and_the_names_of_features_change_no_role(name):
    columns = (OPENS | ASKS)[name][0]
    frame, dice = pl.DataFrame(columns), np.random.default_rng(3)

    def outcome(frame, feature):
        reading = read(frame.with_columns(pl.Series(feature, np.arange(ROWS) % 50 + 100)))
        offers = (
            a.options
            for b in reading.schema.ambiguities
            for a in b.ready
            if feature not in a.reading
        )
        return (
            {name: role for name, role in roles(reading).items() if name != feature},
            sorted(
                str(
                    sorted(
                        (k, sorted(v) if k in ("scores", "predictions") else v)
                        for k, v in o.items()
                    )
                )
                for o in offers
            ),
        )

    expected = outcome(frame, "height")
    for feature in "zz top", "a1":
        shuffled = frame[dice.permutation(ROWS)].select(dice.permutation(frame.columns).tolist())
        assert outcome(shuffled, feature) == expected


def test_every_column_has_a_role_and_a_reason(file, limen):
    columns = {
        "id": range(ROWS), "y": Y, "outcome_text": WORDS[Y], "prob": P, "pred": CUT, "age": AGE,
        "mine": OTHER_P, "fold": np.arange(ROWS) % 4,
    }  # fmt: skip
    summary = json.loads(limen("report", file(pl.DataFrame(columns)), "--json").out)
    by_name = {column["name"]: column for column in summary["columns"]}
    assert [column["role"] for column in by_name.values()] == [
        "id", "truth", "unused", "score", "saved_prediction", "feature", "unused", "fold",
    ]  # fmt: skip
    assert by_name["prob"]["reason"] == "“pred” is a cut of it."
    assert by_name["outcome_text"]["reason"] == "It is a copy of the truth."
    [note] = summary["notes"]
    assert "mine" in note and "To use one" in note


def test_a_truth_or_a_prediction_that_is_passed_over_is_named():
    columns = {"y_true": PETS[K], "target": PETS[GRADE], "pred": PETS[TOP], "mine": PETS[OTHER_TOP]}
    reading = read(columns)
    [note] = reading.dataset.notes
    assert "target, mine" in note
    assert roles(reading)["mine"] is Role.UNUSED


def test_the_reading_records_the_rules_that_fired():
    names = [rule.name for rule in RULES]
    assert all(rule.needs in ("", *names[:index]) for index, rule in enumerate(RULES))
    fired = read({"y": Y, "prob": P, "fold": np.arange(ROWS) % 4}).schema.fired
    assert {"truth", "models", "folds"} <= set(fired) and "split" not in fired


@pytest.mark.parametrize(
    ("columns", "positive"),
    [
        ({"label": np.where(Y, "Pathogenic", "Benign"), "score": P}, "Pathogenic"),
        ({"label": PETS[1 - Y], "pred": PETS[1 - CUT], "score": P}, "cat"),
        ({"label": PETS[Y], "prob_dog": P}, "dog"),
        ({"label": np.where(Y, "tested_positive", "tested_negative"), "p": P}, "tested_positive"),
    ],
)
def test_the_positive_class_shows_in_the_values(columns, positive):
    assert read(columns).dataset.positive == positive
    assert first_model(columns)["roc_auc"] == approx(roc_auc_score(Y, P))


def test_a_direction_on_the_command_line_is_not_asked_for(file, study):
    [model] = study(file(pl.DataFrame(ASKS["a lone distance"][0])), "--lower-is-positive")["models"]
    assert model["roc_auc"] == approx(roc_auc_score(Y, P))


def test_a_default_threshold_that_flags_nearly_none_is_remarked_on(file, report):
    path = file(pl.DataFrame({"y": Y, "prob": P / 2}))
    assert "nearly every row the same decision" in report(path)["notes"][0]
    assert report(path, "--choose", "f1")["notes"] == []


def test_codes_that_are_one_number_are_two_classes(file, study, report, tmp_path):
    codes, saved = np.array(["1.1", "1.10", "1.2"]), tmp_path / "merged.limen"
    path = file(pl.DataFrame({"y": codes[K], "pred": codes[np.maximum(TOP, 1)]}))
    words = "--label", "y", "--prediction", "pred"
    summary = study(path, *words)
    assert summary["classes"] == ["1.1", "1.10", "1.2"]
    assert summary["models"][0]["accuracy"] == approx(np.mean(np.maximum(TOP, 1) == K))
    merged = report(path, *words, "--letter-case", "merge", "--positive", "1.1", "--save", saved)
    document = json.loads(saved.read_text())
    del document["main"]["choices"]["letter_case"]  # as when they were merged unasked
    saved.write_text(json.dumps(document))
    assert report(saved) == merged and merged["models"][0]["tp"] == np.sum((K < 2) & (TOP < 2))


def test_a_reason_is_worded_when_it_is_shown():
    with speaking(Vocabulary(is_clinical=True)):
        dataset = read({"y": Y, "prob": P, "age": AGE}).dataset
        assert dataset.roles[2].reason == "It describes the observations."
    assert dataset.roles[2].reason == "It describes the cases."


def test_an_excluded_class_is_left_out_and_counted(file, study):
    summary = study(file(pl.DataFrame(ASKS["an undecided truth"][0])), "--exclude", "equivocal")
    assert summary["models"][0]["roc_auc"] == approx(roc_auc_score(Y[~SOME], P[~SOME]))
    assert summary["skipped_rows"] == SOME.sum() and "Equivocal" in summary["missing"][0]["reason"]


def test_predicting_an_excluded_class_is_still_an_error():
    model = first_model({"y": PETS[K], "pred": PETS[TOP]}, exclude="fox")
    assert model["accuracy"] == approx(np.mean((TOP == K)[K < 2]))


def test_an_analysis_saved_with_undecided_negatives_keeps_them(file, report, tmp_path):
    path, saved = file(pl.DataFrame(ASKS["an undecided truth"][0])), tmp_path / "a.limen"
    first = report(path, "--positive", "Sepsis", "--abstentions", "keep", "--save", saved)
    document = json.loads(saved.read_text())
    del document["main"]["choices"]["abstentions"]
    saved.write_text(json.dumps(document))
    assert report(saved) == first and first["rows"] == ROWS


def test_a_blank_label_means_what_is_answered():
    frame = pl.DataFrame(ASKS["mostly blank labels"][0])
    assert np.array_equal(load(frame, blank_label="no").truth, TAGS.T)
    assert (load(frame, blank_label="unknown", unlabelled="ignore").truth == -1).any()


def test_ranked_scores_ship_by_apply_and_not_as_sql(tmp_path, study, limen):
    path, out = tmp_path / "ranked.jsonl", tmp_path / "out.jsonl"
    pl.DataFrame(OPENS["a ranked list"][0]).write_ndjson(path)
    assert study(path)["task"] == "multiclass"
    assert (
        limen("apply", tmp_path / "study.limen", path, "--out", out.with_suffix(".csv")).status == 0
    )
    assert pl.read_csv(out.with_suffix(".csv"))["decision"].to_list() == PETS[TOP].tolist()
    assert "by name" in limen("apply", tmp_path / "study.limen", "--sql").err


@pytest.mark.parametrize("separator", [", ", " "])
def test_names_that_also_come_alone_are_a_list(separator):
    cells = [text.replace("|", separator) for text in LISTED]
    assert np.array_equal(read({"actual": cells, "predicted": cells[::-1]}).dataset.truth, TAGS.T)
    grades = np.array(["good", "very good", "bad", "very bad"])[2 * Y + FLAG]
    assert len(read({"actual": grades, "predicted": grades[::-1]}).dataset.classes) == 4


def test_many_numbered_flags_are_features():
    flags = {f"f{index}": np.roll(FLAG, index) for index in range(1, 100)}
    assert [m.name for m in read({"y": Y, "score": P} | flags).dataset.models] == ["score"]


def test_a_few_class_names_may_hold_a_bar():
    names = np.array([*(f"drug {index}" for index in range(12)), "drug 1|drug 2", "x|y"])
    truth = np.resize(names, ROWS)
    reading = read({"actual": truth, "predicted": np.where(SOME, "drug 0", truth)})
    assert set(reading.dataset.classes) == set(names)


def test_codes_index_scores_that_are_named_in_alphabetical_order():
    model = first_model({"label": K, **spread("{}", PETS, SHARES)})
    assert model["accuracy"] == approx(np.mean(TOP == K))


@pytest.mark.parametrize("is_regular", [False, True])
def test_a_file_that_is_nearly_all_unlabelled_opens(is_regular):
    dice = np.random.default_rng(0)
    labels = [int(dice.random() < 0.4) if dice.random() < 0.02 else None for _ in range(5000)]
    if is_regular:  # every fiftieth row, and all of one class
        labels = [None if row % 50 else 0 for row in range(5000)]
    dataset = read({"label": labels, "score": dice.random(5000)}).dataset
    assert dataset.known(1).tolist() == [label is not None for label in labels]


def test_rows_with_several_labels_cannot_be_excluded_by_class():
    with pytest.raises(Problem, match="cannot be excluded"):
        load(pl.DataFrame(OPENS["a label named y"][0]), exclude="x")


def test_a_rival_that_mostly_agrees_is_a_model_and_a_mark_of_disagreement_is_none(report, saved_as):
    random = np.random.default_rng(0)
    truth = random.integers(2, size=400)
    score = (0.3 * truth + 0.7 * random.random(400)).round(4)
    new = (score >= 0.5).astype(int)
    old = np.where(random.random(400) < 0.04, 1 - new, new)
    columns = {"label": truth, "base_pred": old, "tuned_pred": new, "tuned_prob": score}
    models = report(saved_as(columns | {"pred_moved": old != new}))["models"]
    assert {model["name"]: model["accuracy"] for model in models} == {
        "tuned_prob": np.mean(new == truth),
        "base_pred": np.mean(old == truth),
    }

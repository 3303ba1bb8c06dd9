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
from tests.engine.test_conventions import QUESTIONS
from tests.engine.test_meanings import (
    CUT,
    FLAG,
    NOISE,
    PETS,
    ROWS,
    SHARES,
    SOME,
    SURE,
    TOP,
    K,
    P,
    Y,
    spread,
)

random = np.random.default_rng(2)
OTHER_P = (1 / (1 + np.exp(0.5 - Y - random.normal(size=ROWS)))).round(4)
OTHER_CUT, LOGIT = (OTHER_P >= 0.5).astype(int), np.log(P / (1 - P))
OTHER_TOP, GRADE = np.where(SOME, (TOP + 1) % 3, TOP), random.integers(0, 3, ROWS)
AGE, AMOUNT = random.integers(20, 80, ROWS), random.lognormal(3, 1, ROWS).round(2)
COLOUR, WORDS = random.choice(["red", "green", "blue"], ROWS), np.array(["kept", "left"])
TAGS = (random.random((3, ROWS)) < 0.4).astype(int)
TAG_SCORES = (0.3 * TAGS + 0.7 * random.random((2, 3, ROWS))).round(3)
ONE_HOT = np.eye(3, dtype=int)[K].T
RANKS = np.argsort(-SHARES, axis=0)
RANKED = [
    [{"label": PETS[k], "score": SHARES[k, row]} for k in RANKS[:, row]] for row in range(ROWS)
]
LISTED = ["|".join(PETS[row == 1]) for row in TAGS.T]
STATES = np.where(SOME, "Equivocal", np.where(Y, "Sepsis", "No sepsis"))
MOSTLY_BLANK = [[1 if on else 0 if row < 5 else None for row, on in enumerate(t)] for t in TAGS]

# Each table, with its truth and its models.
# fmt: off
OPENS = {
    "a score word in one of a family's names": (
        {"actual": K, "Naive Bayes_pred": TOP, "Decision Tree_pred": OTHER_TOP},
        "actual", ["Naive Bayes_pred", "Decision Tree_pred"]),
    "the column that the prediction is a cut of": (
        {"Label": Y, "amount": AMOUNT, "overlap": NOISE, "Closeness": P, "Predicted": CUT},
        "Label", ["Closeness"]),
    "features with score in their names": (
        {"y": Y, "mean_score": AMOUNT, "top_score_share": NOISE, "pred": CUT, "late_proba": P},
        "y", ["late_proba"]),
    "a feature with a score's name beside a prediction": (
        {"y": Y, "credit_score": AMOUNT, "mood_score": NOISE, "pred": CUT}, "y", ["pred"]),
    "ratios beside a prediction": (
        {"Label": Y, "leaf": NOISE, "stem": OTHER_P, "Predicted_Label": CUT},
        "Label", ["Predicted_Label"]),
    "a logit, a confidence and a spread are no models": (
        {"y": Y, "logit": LOGIT, "prob": P, "confidence": SURE, "prob_std": NOISE, "pred": CUT},
        "y", ["prob"]),
    "scores on two scales": (
        {"y": Y, "old_score": P, "new_score": 9 * OTHER_P}, "y", ["old_score", "new_score"]),
    "one more model among models": (
        {"y": Y, "svm": CUT, "Random Forest": OTHER_CUT, "Voting": FLAG},
        "y", ["svm", "Random Forest", "Voting"]),
    "a blend of the scores": (
        {"y": Y, "svm_prob": P, "rf_prob": OTHER_P, "blend": (3 * P + OTHER_P) / 4},
        "y", ["svm_prob", "rf_prob", "blend"]),
    "a verdict named like a prediction": (
        {"y": Y, "pred": CUT, "correct_prediction": (CUT == Y) * 1}, "y", ["pred"]),
    "a truth named like a verdict": (
        {"colour": COLOUR, "is_match": Y, "pred": CUT}, "is_match", ["pred"]),
    "a prediction under any name that the scores explain": (
        {"y": K, "final_pred": TOP, **spread("prob_{}", range(3), SHARES)}, "y", ["prob"]),
    "a score beside a family": (
        {"y": Y, "prob_0": 1 - P, "prob_1": P, "image_prob": OTHER_P, "confidence": SURE},
        "y", ["prob", "image_prob"]),
    "numbered models": (
        {"y": Y, "m0_score": NOISE, "m1_score": P, "m2_score": OTHER_P},
        "y", ["m0_score", "m1_score", "m2_score"]),
    "a model that has only predictions": (
        {"y": Y, "lr_prob": P, "lr_pred": CUT, "rules_pred": OTHER_CUT},
        "y", ["lr_prob", "rules_pred"]),
    "a lone score, and another model's prediction": (
        {"y": Y, "lr_prob": P, "svm_pred": OTHER_CUT}, "y", ["lr_prob", "svm_pred"]),
    "one score at two thresholds": (
        {"y": Y, "prob": P, "pred_50": CUT, "pred_30": (P > 0.3).astype(int)}, "y", ["prob"]),
    "a confidence in words": (
        {"label": WORDS[Y] == "left", "judge_label": CUT == 1, "confidence": COLOUR},
        "label", ["judge_label"]),
    "runs under unknown names": (
        {"gold": PETS[K], "alpha_7b": PETS[TOP], "beta": PETS[OTHER_TOP], "colour": COLOUR},
        "gold", ["alpha_7b", "beta"]),
    "names run together": (
        {"width": AMOUNT, "predictedclass": CUT, "class": Y}, "class", ["predictedclass"]),
    "the only column with the prediction's classes": (
        {"band": FLAG + 1, "late next month": Y, "age": AGE, "prediction": CUT},
        "late next month", ["prediction"]),
    "the only column with the scores' classes": (
        {"colour": COLOUR, "kind": PETS[K], **spread("prob_{}", PETS, SHARES)}, "kind", ["prob"]),
    "the only flag beside a score": (
        {"colour": COLOUR, "late": Y, "age": AGE, "prob": P}, "late", ["prob"]),
    "a role within a longer name": (
        {"gold_solvable": Y == 1, "model_is_solvable": CUT == 1, "colour": COLOUR},
        "gold_solvable", ["model_is_solvable"]),
    "a truth with a score's name": (
        {"y_test_score": Y, "proba_0": 1 - P, "proba_1": P}, "y_test_score", ["proba"]),
    "label beside the ground truth": (
        {"label": CUT, "probability": P, "groundtruth": Y}, "groundtruth", ["probability"]),
    "the truth in words and in codes": (
        {"Label": WORDS[Y], "encoded": Y, "prediction": CUT, "prob": P, "correct": CUT == Y},
        "encoded", ["prob"]),
    "the prediction in words and in codes": (
        {"true_id": K, "true_name": PETS[K], "pred_id": TOP, "pred_name": PETS[TOP]},
        "true_name", ["pred_name"]),
    "whether each answer was right": ({"correct": Y, "p": P}, "correct", ["p"]),
    "the class inside the name": (
        {"y": K, **spread("class_{}_prob", range(3), SHARES)}, "y", ["class_prob"]),
    "abbreviated classes": (
        {"y": PETS[K], **spread("p_{}", ["fo", "ca", "do"], SHARES[[2, 0, 1]])}, "y", ["p"]),
    "an order that the prediction shows": (
        {"y": PETS[K], "pred": PETS[TOP], **spread("p{}", range(3), SHARES[[2, 0, 1]])},
        "y", ["p"]),
    "raw values for each class": (
        {"Label": K, **spread("RawFormulaVal:Class={}", range(3), np.log(SHARES) + 2)},
        "Label", ["RawFormulaVal"]),
    "a top three in columns": (
        {"Label": K, "Assigned": TOP, **spread("#{} Class", (1, 2, 3), RANKS),
         **spread("#{} Score", (1, 2, 3), -np.sort(-SHARES, axis=0))}, "Label", ["#1 Class"]),
    "a ranked list": ({"label": PETS[K], "predictions": RANKED}, "label", ["predictions"]),
    "two models with their confidences": (
        {"y": K, "a_pred": TOP, "a_conf": SHARES.max(0), "b_pred": OTHER_TOP, "b_conf": NOISE},
        "y", ["a_pred", "b_pred"]),
    "two families for the labels": (
        {**spread("{}_true", PETS, TAGS), **spread("bert_{}", PETS, TAG_SCORES[0]),
         **spread("zz_{}", PETS, TAG_SCORES[1])}, "*_true", ["bert", "zz"]),
    "a flag beside bare labels": (
        {**spread("{}", PETS, TAGS), **spread("pred_{}", PETS, TAGS[::-1]), "urgent": FLAG},
        "*", ["pred"]),
    "one-hot classes, numbered": (
        {**spread("true_{}", range(3), ONE_HOT), **spread("pred_{}", range(3), SHARES)},
        "true_*", ["pred"]),
    "one-hot classes under their own names": (
        {**spread("{}", PETS, ONE_HOT), **spread("{}_pred", PETS, SHARES)}, "*", ["pred"]),
    "runs that share a pattern": (
        {"label": K, "seed0": TOP, "seed1": OTHER_TOP}, "label", ["seed0", "seed1"]),
    "a model's target": ({"clf_target": Y, "age": AGE, "prob": P}, "clf_target", ["prob"]),
    "a truth called type": ({"type": PETS[K], "predicted": PETS[TOP]}, "type", ["predicted"]),
    "a label named y": (
        {**spread("{}_true", "xyz", TAGS), **spread("{}_score", "xyz", TAG_SCORES[0])},
        "*_true", ["score"]),
    "a cut at a half, under names that say nothing": (
        {"label": Y, "kor": AGE, "nem": FLAG, "esely": P, "dontes": CUT}, "label", ["esely"]),
    "names in Chinese": (
        {"会员": FLAG, "实际流失": Y, "频率": NOISE, "预测流失概率": P},
        "实际流失", ["预测流失概率"]),
    "a family with an odd name": (
        {"y": PETS[K], "pred": PETS[TOP], "p_cat": SHARES[0],
         **spread("p_{}_pet", PETS[1:], SHARES[1:])}, "y", ["p_pet"]),
    "a score that never varies": ({"y": Y, "prob": 0.0 * Y, "pred": 0 * Y}, "y", ["prob"]),
    "a name with both classes in it": (
        {"y": Y, "prob_0_low_1_high": P}, "y", ["prob_0_low_1_high"]),
    "a copy of the true labels": (
        {"group": LISTED, "target": LISTED, "predictions": LISTED[::-1]},
        "target", ["predictions"]),
}
# Each table, with the options of an answer that must be on offer.
ASKS = {
    "two flags beside a prediction": (
        {"ward": FLAG, "swab result": Y, "Prediction": CUT}, {"label": "swab result"}),
    "neither the truth nor the score is named": (
        {"smoker": FLAG, "late": Y, "age": AMOUNT, "pd": P}, {"label": "late", "scores": ("pd",)}),
    "nor the positive class": (
        {"colour": WORDS[FLAG], "fate": PETS[Y], "prob": P}, {"label": "fate", "positive": "dog"}),
    "a verdict beside an unnamed truth": (
        {"late": Y, "pred": CUT, "correct": CUT == Y}, {"label": "late"}),
    "a class that follows from the scores": (
        {"Label": Y, "Probability": P, "Class": CUT}, {"label": "Label"}),
    "two tasks": (
        {"true_a": K, "pred_a": TOP, "a_correct": K == TOP, "true_b": GRADE, "pred_b": OTHER_TOP},
        {"label": "true_a"}),
    "label beside its confidence": (
        {"kind": PETS[K], "label": PETS[TOP], "score": SHARES.max(0)}, {"label": "kind"}),
    "a feature with a truth's name": (
        {"Class": FLAG + 1, "late": Y, "pred": CUT, "prob": P}, {"label": "late"}),
    "a scorecard": (
        {"target": Y, "score": (600 - 40 * LOGIT).round(), "pd": P}, {"scores": ("score",)}),
    "a distance": ({"y": Y, "distance": 3 - 3 * P, "pred": CUT}, {"scores": ("distance",)}),
    "a lone distance": ({"same": Y, "d": 3 - 3 * P}, {"scores": ("d",)}),
    "one of two scores falls": (
        {"y": Y, "a_prob": P, "b_prob": 1 - OTHER_P}, {"scores": ("a_prob",)}),
    "a score for another question": (
        {"y_late": Y, "p_late": P, "p_reached": NOISE}, {"scores": ("p_late",)}),
    "a model that no score explains": (
        {"y": Y, "model_verdict": OTHER_CUT, "prob": P}, {"predictions": ("model_verdict",)}),
    "codes for classes with names": (
        {"y": PETS[K], "pred": TOP}, {"class_order": tuple(PETS)}),
    "codes by the alphabet": (
        {"y": np.where(Y, "abnormal", "normal"), "pred": 1 - CUT},
        {"class_order": ("abnormal", "normal")}),
    "a probability by the alphabet": (
        {"y": np.where(Y, "Attack", "Normal"), "prob": 1 - P}, {"positive": "Normal"}),
    "a feature named like the score": (
        {"y": Y, "score": P, "mood_score": NOISE}, {"scores": ("score",)}),
    "an undecided truth": ({"diagnosis": STATES, "score": P}, {"exclude": ("Equivocal",)}),
    "mostly blank labels": (
        {**spread("{}_true", PETS, MOSTLY_BLANK), **spread("{}_prob", PETS, TAG_SCORES[0])},
        {"blank_label": "no"}),
}
# fmt: on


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

"""Stacked models and clusters, and the questions that they raise, against scikit-learn."""

import re
import shlex

import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn.metrics import f1_score

from tests.engine.study_tables import (
    BOTH,
    FOLDS,
    IDS,
    IS_TEST,
    KEPT,
    LABELS,
    OTHER_FOLDS,
    ROWS,
    SITES,
    SPLITS,
    STRONG,
    WEAK,
    assert_best_f1,
    assert_paired,
    auc,
    aucs,
    interleaved,
    picked,
    shuffled,
    stacked,
    table,
)

STACKS = {
    "by id": stacked(id=IDS),
    "shuffled": shuffled(stacked(id=IDS)),
    "by order": stacked(),
    "by a file's name": shuffled(stacked(image=[f"{id}.png" for id in IDS])),
    "ids that run on": stacked().with_row_index("id"),
    "an index that restarts": stacked(index=IDS),
    "images of patients": shuffled(stacked(image_id=IDS, patient_id=IDS // 3)),
    "visits in order": stacked(patient_id=IDS // 3),
    "visits shuffled": shuffled(stacked(patient_id=IDS // 3, visit=IDS % 3)),
    "folds": shuffled(stacked(id=IDS, fold=FOLDS)),
}


@pytest.mark.parametrize("layout", STACKS)
def test_stacked_models_are_parted_and_paired(layout, study, file):
    patients = "patient_id" in STACKS[layout]
    found = study(file(STACKS[layout]), *["--cluster", "patient_id"] * ("visit" in STACKS[layout]))
    assert aucs(found) == {"A": auc(WEAK), "B": auc(STRONG)}
    assert found["clusters"] == (40 if patients else None)
    assert_paired(found)


@pytest.mark.parametrize("lacks", ["rows", "labels"])
def test_a_stacked_model_may_lack_some(lacks, study, file):
    gap = (pl.col("model") == "B") & (pl.col("id") < 30)
    frame = stacked(id=IDS).with_columns(label=pl.when(~gap).then("label"))
    found = study(file(shuffled(frame.filter(~gap) if lacks == "rows" else frame)))
    assert aucs(found) == {"A": auc(WEAK), "B": auc(STRONG, IDS[30:])}
    assert_paired(found, IDS[30:])


def test_stacked_models_with_splits_are_each_tuned_on_validation(study, file):
    found = study(file(shuffled(stacked(id=IDS, split=SPLITS))), "--choose", "f1")
    for model in found["models"]:
        assert_best_f1(model, SPLITS == "valid", SPLITS == "test", BOTH[model["name"]])
    assert_paired(found, SPLITS == "test")


def test_models_that_drew_their_own_folds_are_paired_by_id_alone(study, file):
    frame = stacked(id=IDS).with_columns(fold=np.append(FOLDS, OTHER_FOLDS))
    found = study(file(frame))
    assert_paired(found)
    assert "folds" not in found["models"][0] and "different folds" in found["notes"][0]


def test_stacked_models_take_labels_from_a_second_file(study, file):
    labels = file(shuffled(table(id=IDS).drop("score")), "labels.csv")
    assert_paired(study(file(shuffled(stacked(id=IDS).drop("label"))), "--labels", labels))


def test_ids_that_repeat_beside_a_labels_file_may_be_models(refusal, study, file):
    labels = file(table(id=IDS).drop("score"), "labels.csv")
    words = file(stacked(id=IDS).drop("label").rename({"model": "run"})), "--labels", labels
    message = refusal(*words)
    assert "--model-column" in message and "--skip-bad-rows" not in message
    assert_paired(study(*words, "--model-column", "run"))


@pytest.mark.parametrize("is_hard", [False, True])
def test_stacked_models_of_many_classes(is_hard, study, file):
    random, classes = np.random.default_rng(3), np.array(["cat", "dog", "owl"])
    truth, frames, expected = random.choice(classes, ROWS), [], {}
    for name in "AB":
        shares = random.dirichlet([1, 1, 1], ROWS)
        said = classes[shares.argmax(axis=1)]
        own = dict(zip(["p_cat", "p_dog", "p_owl"], shares.T, strict=True))
        columns = {"id": IDS, "model": name, "label": truth}
        frames.append(pl.DataFrame(columns | ({"pred": said} if is_hard else own)))
        expected[name] = approx(f1_score(truth, said, average="macro"))
    found = study(file(shuffled(pl.concat(frames))))
    assert {model["name"]: model["macro_f1"] for model in found["models"]} == expected


def test_models_that_cannot_be_paired_are_not_tested(study, file):
    frame = pl.concat([table(WEAK, model="svm"), table(STRONG, model="knn")[7:]])
    found = study(file(frame))
    assert aucs(found) == {"svm": auc(WEAK), "knn": auc(STRONG, IDS[7:])}
    [pair] = found["comparisons"]
    assert (pair["rows"], pair["delong_p"], pair["mcnemar_p"]) == (0, None, None)


def test_shuffled_visits_with_nothing_to_tell_them_apart_are_not_paired(study, file):
    frame = shuffled(pl.concat([stacked(patient_id=IDS)] * 2))
    assert study(file(frame), "--model-column", "model")["comparisons"][0]["rows"] == 0


def caret(folds=FOLDS, suffix="", **tuning):
    columns = {"obs": np.array(["no", "yes"])[LABELS], "no": (1 - WEAK).round(4), "yes": WEAK}
    resamples = [f"Fold{fold}{suffix}" for fold in folds]
    return pl.DataFrame(columns | {"rowIndex": IDS + 1, **tuning, "Resample": resamples})


def repeated_caret(**tuning):
    return pl.concat([caret(FOLDS, ".Rep1", **tuning), caret(OTHER_FOLDS, ".Rep2", **tuning)])


def tidymodels(folds=FOLDS, column="id", config=1, **columns):
    own = {".pred_0": (1 - WEAK).round(4), ".pred_1": WEAK, ".row": IDS + 1, "class": LABELS}
    design = {column: [f"Fold{fold}" for fold in folds], ".config": f"Preprocessor1_Model{config}"}
    return pl.DataFrame(own | design | columns)


def mlr3(learner, task="sonar"):
    return table(learner_id=learner, task_id=task, iteration=FOLDS, row_ids=IDS + 1)


ROUNDS = list(enumerate([FOLDS, OTHER_FOLDS]))
# Each with its number of models and of folds, and its cluster.
TOOLS = {
    "caret": ([caret(mtry=2)], 1, 4, None),
    "caret, repeated": ([repeated_caret(mtry=2)], 1, 8, "rowIndex"),
    "tidymodels, tuned": ([tidymodels(config=n, penalty=n / 10) for n in (1, 2, 3)], 3, 4, None),
    "tidymodels, repeated": (
        [tidymodels(folds, "id2", id=f"Repeat{n + 1}") for n, folds in ROUNDS], 1, 8, ".row"),
    "mlr3": ([mlr3("classif.rpart"), mlr3("classif.ranger")], 2, 4, None),
    "OpenML": ([table(repeat=n, fold=folds, row_id=IDS) for n, folds in ROUNDS], 1, 8, "row_id"),
    "pandas, the same cases": ([table(one, index=IDS) for one in (WEAK, WEAK)], 1, 0, "index"),
}  # fmt: skip


@pytest.mark.parametrize("tool", TOOLS)
def test_what_tools_write(tool, study, file):
    frames, *expected = TOOLS[tool]
    found = study(file(pl.concat(frames)))
    first = found["models"][0]
    assert [len(found["models"]), len(first.get("folds", ())), found["cluster"]] == expected
    assert first["roc_auc"] == auc(WEAK)


PIVOTED = interleaved().rename({"model": "name"})
# Each with the number of models that its first answer gives.
DOUBTS = {
    "a tuning value": ([caret(mtry=n) for n in (2, 5)], 2),
    "a grid": ([caret(alpha=a, cost=c) for a in (0.1, 0.5) for c in (1, 2, 4)], 6),
    "a tuning value, repeated": ([repeated_caret(mtry=n) for n in (2, 5)], 2),
    "more epochs than models": ([table(id=IDS, epoch=n) for n in range(25)], 1),
    "seeds": ([stacked(id=IDS, seed=n) for n in (1, 2)], 4),
    "tasks": ([mlr3(learner, task) for learner in "AB" for task in ("sonar", "pima")], 4),
    "datasets": ([table(dataset=np.sort(SITES))], 2),
    "findings": ([table(patient_id=IDS // 3, finding=np.resize(["a", "b", "c"], ROWS))], 3),
    "a pivot": ([PIVOTED], 2),
    "a pivot under a flag": ([PIVOTED.with_columns(pl.col("name") == "A")], 2),
    "a pivot sorted by label": ([PIVOTED.sort("label", maintain_order=True)], 2),
    "models with a row missing": ([stacked()[1:]], 2),
    "visits with rows missing": ([shuffled(stacked(patient_id=IDS // 3))[4:]], 2),
    "interleaved models with rows missing": ([interleaved().filter(KEPT)], 2),
    "the same labels twice": ([table(WEAK), table(STRONG)], 2),
    "an index that restarts": ([table(index=IDS % 40)], 3),
    "ids that come twice": ([table(one, id=IDS) for one in (WEAK, STRONG)], 2),
    "a flag called test": ([table(test=IS_TEST)], 1),
    "a numbered split": ([table(split=FOLDS)], 1),
    "a flag called train": ([table(train=SPLITS == "train")], 1),
}


@pytest.mark.parametrize("layout", DOUBTS)
def test_every_answer_to_a_doubt_works(layout, refusal, study, file):
    frames, models = DOUBTS[layout]
    path = file(pl.concat(frames))
    advice = re.sub(r" \(.*?\)", "", refusal(path).partition("Answer with one of: ")[2])
    reports = [study(path, *shlex.split(answer)) for answer in advice.strip(".\n").split("; ")]
    assert len(reports[0]["models"]) == models
    assert reports[-1]["rows"] == sum(map(len, frames))


def test_naming_the_learners_does_not_pool_the_tasks(refusal, file):
    assert "task_id" in refusal(file(pl.concat(DOUBTS["tasks"][0])), "--model-column", "learner_id")


def test_all_open_doubts_come_at_once(refusal, report, file):
    path = file(table(target=1 - LABELS, split=FOLDS, fold=FOLDS, kfold=OTHER_FOLDS))
    assert refusal(path).count("Answer with") == 3
    assert report(path, "--label", "label", "--fold", "fold", "--pool")["rows"] == ROWS


FEATURES = {
    "method": picked("card", "cash"),
    "model": picked("golf", "polo", "up"),
    "site_id": picked(1, 2, 3),
    "stage": picked("I", "II", "III"),
    "dataset": picked("a", "b"),
    "endpoint": picked("/pay", "/login"),
    "customer": picked("new", "old"),
    "account": picked("savings", "current"),
    "sample": picked("blood", "urine"),
    "key": picked("C", "D", "E"),
    "cv": picked(0, 1),
    "vehicle": picked("train", "bus", "car"),
    "server": picked("dev", "test", "prod"),
    "note": picked("fit", "blood test", "other"),
}


@pytest.mark.parametrize("name", FEATURES)
def test_a_feature_is_no_design(name, report, file):
    assert report(file(table(id=IDS, **{name: FEATURES[name]}))) == report(file(table()))


@pytest.mark.parametrize("again", [1, 20, ROWS])
def test_customers_who_return_and_pay_otherwise_are_clusters(again, study, file):
    frame = pl.concat([table(customer_id=IDS), table(customer_id=IDS)[:again]])
    methods = np.random.default_rng(4).choice(["card", "cash"], len(frame))
    methods[[0, ROWS]] = "card", "cash"
    found = study(file(frame.with_columns(method=methods)))
    assert (len(found["models"]), found["rows"], found["clusters"]) == (1, len(frame), ROWS)


def test_a_persons_numbered_visits_are_a_cluster(study, file):
    found = study(file(table(patient_id=IDS // 3, visit=IDS % 3)))
    assert (len(found["models"]), found["clusters"]) == (1, 40)


def test_a_split_with_more_numbers_than_there_are_roles_holds_folds(study, file):
    [model] = study(file(table(split=[f"split_{id % 6}" for id in IDS])))["models"]
    assert len(model["folds"]) == 6


def test_a_row_with_no_id_is_a_cluster_of_its_own(study, file):
    patients = [None] * 10 + (IDS[10:] // 2).tolist()
    assert study(file(table(patient_id=patients)))["clusters"] == 10 + 55

"""Stacked models, splits, folds, clusters, filters and second files, against scikit-learn."""

import re
import shlex

import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn.metrics import f1_score, roc_auc_score

from engine import analyse, load
from engine.reports import verdicts
from engine.reports.exports import all_predictions, all_thresholds
from engine.reports.findings import find
from tests.oracle import delong_variance, placements, recount

ROWS = 120
RANDOM = np.random.default_rng(0)
IDS = np.arange(ROWS)
LABELS = RANDOM.integers(0, 2, ROWS)
FOLDS, OTHER_FOLDS = (RANDOM.permutation(IDS % 4) + 1 for _ in range(2))
SPLITS = RANDOM.choice(["train", "valid", "test"], ROWS)
SITES = RANDOM.choice(["north", "south"], ROWS)
AGES = RANDOM.integers(20, 90, ROWS)


def scores(seed, skill=1.0):
    noise = np.random.default_rng(seed).normal(size=ROWS)
    return (1 / (1 + np.exp(-noise - skill * (2 * LABELS - 1)))).round(4)


WEAK, STRONG = scores(1, 0.2), scores(2, 1.5)
BOTH = {"A": WEAK, "B": STRONG}


def table(score=WEAK, **columns):
    return pl.DataFrame({"label": LABELS, "score": score, **columns})


def stacked(**columns):
    return pl.concat(table(score, model=name, **columns) for name, score in BOTH.items())


def shuffled(frame):
    return frame.sample(fraction=1, shuffle=True, seed=1)


def picked(*values):
    return np.random.default_rng(5).choice(values, ROWS)


def auc(score, rows=IDS):
    return approx(roc_auc_score(LABELS[rows], score[rows]))


def aucs(found):
    return {model["name"]: model["roc_auc"] for model in found["models"]}


def cells(model):
    return {cell: model[cell] for cell in ("tp", "fp", "fn", "tn")}


def assert_paired(found, rows=IDS):
    """DeLong's interval and who is right hold only if each row met its own partner."""
    [pair] = found["comparisons"]
    weak, strong = (placements(LABELS[rows] == 1, one[rows]) for one in (WEAK, STRONG))
    error = delong_variance(weak[0] - strong[0], weak[1] - strong[1]) ** 0.5
    low, high = pair["delong_interval"]
    assert pair["rows"] == len(LABELS[rows])
    if found["cluster"] is None:
        assert (high - low) / 2 == approx(1.959964 * error)
    a, b = (
        (scores[rows] >= model["threshold"]) == LABELS[rows]
        for scores, model in zip((WEAK, STRONG), found["models"], strict=True)
    )
    assert sorted((pair["only_a"], pair["only_b"])) == sorted((sum(a & ~b), sum(b & ~a)))


def assert_best_f1(model, fitted, judged, score=WEAK):
    def f1(cut):
        return f1_score(LABELS[fitted], score[fitted] >= cut)

    assert f1(model["threshold"]) == approx(max(map(f1, score[fitted])))
    assert cells(model) == recount(LABELS[judged] == 1, score[judged], model["threshold"])


@pytest.fixture
def file(saved_as):
    return lambda frame, name="table.csv": saved_as(frame.write_csv(), name)


@pytest.fixture
def study(report, tmp_path):
    """A report, which must come out the same once saved and reopened, and under --data."""

    def run(path, *words):
        saved = tmp_path / "study.limen"
        saved.unlink(missing_ok=True)
        found = report(path, *words, "--save", saved)
        by = words[words.index("--by") :][:2] if "--by" in words else ()
        assert report(saved, *by) == found
        if not {"--add", "--test", "--split", "--choose"} & set(words):
            assert report(saved, "--data", path, *by) == found
        return found

    return run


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


def test_tables_put_end_to_end_are_noted(study, file):
    found = study(file(table(index=IDS % 40)))
    assert found["cluster"] is None and "end to end" in found["notes"][0]


PIVOTED = stacked(at=IDS).sort("at", "model").drop("at").rename({"model": "name"})
# Each with the number of models that its first answer gives.
DOUBTS = {
    "a tuning value": ([caret(mtry=n) for n in (2, 5)], 2),
    "a grid": ([caret(alpha=a, cost=c) for a in (0.1, 0.5) for c in (1, 2, 4)], 6),
    "a tuning value, repeated": ([repeated_caret(mtry=n) for n in (2, 5)], 2),
    "more epochs than models": ([table(id=IDS, epoch=n) for n in range(25)], 1),
    "seeds": ([stacked(id=IDS, seed=n) for n in (1, 2)], 4),
    "tasks": ([mlr3(learner, task) for learner in "AB" for task in ("sonar", "pima")], 4),
    "datasets": ([table(dataset=np.sort(SITES))], 2),
    "visits": ([table(patient_id=IDS // 3, visit=IDS % 3)], 3),
    "a pivot": ([PIVOTED], 2),
    "a pivot sorted by label": ([PIVOTED.sort("label", maintain_order=True)], 2),
    "models with a row missing": ([stacked()[1:]], 2),
    "visits with rows missing": ([shuffled(stacked(patient_id=IDS // 3))[4:]], 2),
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
    assert len(refusal(path).splitlines()) == 3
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


def test_a_row_with_no_id_is_a_cluster_of_its_own(study, file):
    patients = [None] * 10 + (IDS[10:] // 2).tolist()
    assert study(file(table(patient_id=patients)))["clusters"] == 10 + 55


@pytest.mark.parametrize(
    ("column", "spellings"),
    [
        ("split", ("train", "valid", "test")),
        ("anything", ("Training", "dev", "HOLDOUT")),
        ("conjunto", ("entrenamiento", "validación", "prueba")),
        ("dataset", ("train_set", "val_set", "test_set")),
    ],
)
def test_a_rule_is_tuned_on_validation_and_judged_on_test(column, spellings, study, file):
    spelt = pl.Series(SPLITS).replace(["train", "valid", "test"], spellings)
    found = study(file(table(**{column: spelt})), "--choose", "f1")
    [model] = found["models"]
    assert found["split"] == spellings[2]
    assert_best_f1(model, SPLITS == "valid", SPLITS == "test")
    assert [(one["value"], one["roc_auc"]) for one in model["splits"]] == [
        (name, auc(WEAK, spelt.to_numpy() == name)) for name in spellings
    ]


IS_TEST = SPLITS == "test"


@pytest.mark.parametrize(
    "split",
    [{"is_test": IS_TEST}, {"is_train": 1 - IS_TEST}, {"set": np.where(IS_TEST, "test", "train")}],
)
def test_without_validation_a_rule_is_tuned_on_the_test_rows(split, study, file):
    [model] = study(file(table(**split)), "--choose", "f1")["models"]
    assert_best_f1(model, IS_TEST, IS_TEST)
    assert "out_of_bag" in model


@pytest.mark.parametrize("words", [("--split", "train"), ("--where", "split=TRAIN")])
def test_training_rows_may_be_judged_but_never_tuned_on(words, study, refusal, file):
    [model] = study(file(table(split=SPLITS)), *words, "--choose", "f1")["models"]
    assert_best_f1(model, SPLITS == "valid", SPLITS == "train")
    only = file(table(split="train"))
    assert "never fitted" in refusal(only, "--split-column", "split", "--choose", "f1")


def test_a_filter_may_join_splits(study, file):
    found = study(file(table(split=SPLITS)), "--where", "split!=train")
    assert aucs(found) == {"score": auc(WEAK, SPLITS != "train")}


def test_test_rows_from_a_second_file(study, report, file, tmp_path):
    first, second = file(table()[:70]), file(table()[70:], "later.csv")
    direct = study(first, "--test", second, "--choose", "f1")
    assert_best_f1(direct["models"][0], IDS[:70], IDS[70:])
    report(first, "--choose", "f1", "--save", tmp_path / "tuned.limen")
    assert study(tmp_path / "tuned.limen", "--test", second) == direct


def test_new_data_keeps_thresholds_and_filters_but_needs_no_design(report, file, tmp_path):
    saved, words = tmp_path / "old.limen", ("--where", "site=north", "--choose", "f1")
    old = report(file(stacked(id=IDS, split=SPLITS, site=SITES)), *words, "--save", saved)
    new = report(saved, "--data", file(stacked(id=IDS, site=SITES).reverse(), "new.csv"))
    rows = SITES == "north"
    for before, model in zip(old["models"], new["models"], strict=True):
        score = BOTH[before["name"]][rows]
        assert cells(model) == recount(LABELS[rows] == 1, score, before["threshold"])


def test_the_mean_and_deviation_leave_out_a_fold_of_one_class(study, file):
    folds = np.where((IDS < 20) & (LABELS == 0), 5, FOLDS)
    [model] = study(file(table(fold=folds)))["models"]
    each = [roc_auc_score(LABELS[folds == k], WEAK[folds == k]) for k in (1, 2, 3, 4)]
    assert [fold["roc_auc"] for fold in model["folds"]] == [*map(approx, each), None]
    assert model["roc_auc"] == auc(WEAK)
    assert model["fold_mean"]["roc_auc"] == approx(np.mean(each))
    assert model["fold_sd"]["roc_auc"] == approx(np.std(each, ddof=1))


DAYS = np.datetime64("2026-01-01") + IDS
DESCRIBED = table(
    site=np.where(IDS % 2, SITES, np.char.upper(SITES)),
    age=[None if id < 9 else int(age) for id, age in zip(IDS, AGES, strict=True)],
    dose=[f"{age / 8:.3f}".rstrip("0").replace(".", ",") + "0" for age in AGES],
    seen=[f"{day}T08:30:00" for day in DAYS],
)


@pytest.mark.parametrize(
    ("filters", "rows"),
    [
        (["site=North"], SITES == "north"),
        (["site!=north", "age>=50", "age<80"],
         (SITES == "south") & (AGES >= 50) & (AGES < 80) & (IDS >= 9)),
        (["age="], IDS < 9),
        (["age!="], IDS >= 9),
        (["dose>5,5"], AGES > 44),
        (["dose<=5.5"], AGES <= 44),
        (["seen<=2026-02-10"], IDS <= 40),
        (["seen>2026-02"], IDS >= 59),
        (["seen=2026-02"], (IDS >= 31) & (IDS < 59)),
    ],
)  # fmt: skip
def test_filters(filters, rows, study, file):
    found = study(file(DESCRIBED), *(word for one in filters for word in ("--where", one)))
    assert cells(found["models"][0]) == recount(LABELS[rows] == 1, WEAK[rows], 0.5)


def test_slices_folds_and_exports_stay_within_the_filters(study, file):
    frame = table(id=IDS, split=SPLITS, fold=FOLDS, site=SITES, age=AGES)
    rows = IS_TEST & (AGES >= 40)
    [model] = study(file(frame), "--where", "age>=40", "--by", "site")["models"]
    assert {one["value"]: one["roc_auc"] for one in model["slices"]} == {
        site: auc(WEAK, rows & (site == SITES)) for site in ("north", "south")
    }
    assert sum(fold["rows"] for fold in model["folds"]) == rows.sum()
    analysis = analyse(load(frame), where="age>=40")
    assert all_predictions(analysis)["id"].to_list() == IDS[rows].tolist()
    assert all_thresholds(analysis)["tp"].max() == LABELS[rows].sum()


def test_own_rows_shared_rows_and_missing_counts(study, file):
    gaps = {"a_score": np.where(IDS < 10, np.nan, WEAK)}
    gaps["b_score"] = np.where((IDS >= 5) & (IDS < 30), np.nan, STRONG)
    path = file(pl.DataFrame({"label": LABELS, **gaps}, nan_to_null=True))
    own, shared = study(path), study(path, "--shared-rows")
    of_b = (IDS < 5) | (IDS >= 30)
    assert aucs(own) == {"a_score": auc(WEAK, IDS[10:]), "b_score": auc(STRONG, of_b)}
    assert aucs(shared) == {"a_score": auc(WEAK, IDS[30:]), "b_score": auc(STRONG, IDS[30:])}
    assert {one["column"]: one["rows"] for one in own["missing"]} == {"a_score": 10, "b_score": 25}
    assert (own["skipped_rows"], shared["skipped_rows"]) == (5, 30)
    assert_paired(own, IDS[30:])


def test_an_added_file_needs_no_labels_and_may_lack_rows(study, file):
    other = file(shuffled(table(STRONG, id=IDS)[20:].drop("label")), "new.csv")
    found = study(file(table(id=IDS), "old.csv"), "--add", other)
    assert aucs(found) == {"old": auc(WEAK), "new": auc(STRONG, IDS[20:])}
    assert_paired(found, IDS[20:])


@pytest.mark.parametrize(
    "design",
    [
        {"id": IDS % 60, "fold": IDS // 60},
        {"id": [f"Fold{fold}" for fold in FOLDS], ".row": IDS},
    ],
)
def test_an_added_file_is_matched_by_more_where_its_id_repeats(design, study, file):
    other = file(shuffled(table(STRONG, **design).drop("label")), "new.csv")
    assert_paired(study(file(table(**design)), "--add", other))


def test_a_feature_that_cycles_in_a_file_with_no_labels_is_no_model(study, file):
    other = file(table(STRONG, site=IDS % 3).drop("label"), "new.csv")
    assert_paired(study(file(table()), "--add", other))


def test_files_added_by_order_keep_step_past_a_row_with_no_label(study, file):
    main = file(table().with_columns(label=pl.when(pl.Series(IDS != 3)).then("label")), "a.csv")
    b, c = (file(table(STRONG, site=SITES).drop("label"), name) for name in ("b.csv", "c.csv"))
    strong = auc(STRONG, IDS != 3)
    found = study(main, "--add", b, "--add", c)
    assert aucs(found) == {"a": auc(WEAK, IDS != 3), "b": strong, "c": strong}


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (table(id=IDS).with_columns(label=1 - LABELS), "truth differs on 120 rows"),
        (table(id=IDS + 500), "no id matches"),
        (table()[1:], "119 rows"),
    ],
)
def test_a_file_about_other_rows_is_refused(other, cause, refusal, file):
    assert cause in refusal(file(table(id=IDS)), "--add", file(other, "other.csv"))


def test_two_files_of_one_name_go_by_their_folders(study, file, tmp_path):
    for name in BOTH:
        (tmp_path / name).mkdir()
    a, b = (file(table(score), f"{name}/preds.csv") for name, score in BOTH.items())
    assert aucs(study(a, "--add", b)) == {"A": auc(WEAK), "B": auc(STRONG)}


def test_added_models_keep_their_thresholds_on_new_data(report, refusal, file, tmp_path):
    def files(rows, day):
        return [file(table(one, id=IDS)[rows], f"{name}{day}.csv") for name, one in BOTH.items()]

    (a, b), (new_a, new_b), saved = files(IDS[:60], 1), files(IDS[60:], 2), tmp_path / "a.limen"
    report(a, "--add", b, "--choose", "f1", "--save", saved)
    assert "--add" in refusal(saved, "--data", new_a)
    found = report(saved, "--data", new_a, "--add", new_b)
    for model, score in zip(found["models"], BOTH.values(), strict=True):
        assert_best_f1(model, IDS[:60], IDS[60:], score)


@pytest.mark.parametrize(("names", "winner"), [(("good", "poor"), "a"), (("poor", "good"), "b")])
def test_both_verdicts_name_the_better_model(names, winner, limen, file):
    frame = pl.DataFrame({"label": LABELS, "good": STRONG, "poor": WEAK})
    [pair] = find(analyse(load(frame, scores=names))).pairs
    assert (pair.a, pair.b) == names
    assert pair.ranking.winner == pair.decisions.specificity.winner == winner
    assert verdicts.on_ranking(pair.ranking, *names).startswith("good ranks better")
    assert "good finds more positives" in verdicts.on_decisions(pair.decisions, *names)
    printed = limen("report", file(frame), "--score", names[0], "--score", names[1]).out
    text = " ".join(printed.split())
    assert "good ranks better" in text and "good finds more positives" in text

"""Models and splits that a table barely marks are never pooled unasked, nor flat ones queried."""

import numpy as np
import polars as pl
import pytest

from engine import load
from engine.reading.ambiguities import Question
from tests.engine.study_tables import (
    AGES,
    FOLDS,
    IDS,
    IS_TEST,
    KEPT,
    LABELS,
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
    scores,
    shuffled,
    stacked,
    table,
)

BY_LABEL = LABELS.argsort(kind="stable")
AS_PARTS = "--model-column", "table_part"


def twice(**columns):
    return pl.concat(table(score, **columns) for score in (WEAK, STRONG))


GAPPED = interleaved(age=AGES).filter(KEPT)
MIXED = {
    "in turn": GAPPED.drop("age"),
    "in turn, as a method": GAPPED.drop("age").rename({"model": "method"}),
    "in turn, under ids that run on": GAPPED.drop("age").with_row_index("id"),
    "sorted by label": GAPPED.drop("age").sort("label", maintain_order=True),
    "shuffled": shuffled(GAPPED.drop("age")),
    "shuffled, as a classifier": shuffled(GAPPED.drop("age").rename({"model": "classifier"})),
    "shuffled, with a feature that repeats": shuffled(GAPPED.rename({"model": "method"})),
}


@pytest.mark.parametrize("layout", MIXED)
def test_mixed_models_with_rows_missing(layout, refusal, study, file):
    [column] = {"model", "method", "classifier"} & set(MIXED[layout].columns)
    path = file(MIXED[layout])
    assert f"--model-column {column}" in refusal(path)
    found = study(path, "--model-column", column)
    assert aucs(found) == {"A": auc(WEAK, KEPT[::2]), "B": auc(STRONG, KEPT[1::2])}
    assert found["comparisons"][0]["rows"] == 0


def test_a_few_labels_that_agree_under_a_method_may_be_luck(refusal, file):
    assert "--feature method" in refusal(
        file(
            twice()[:4].with_columns(
                label=np.array([0, 0, 1, 1]), method=np.array(["card", "cash", "cash", "card"])
            )
        )
    )


END_TO_END = {
    "labels alone": twice(),
    "with features": twice(age=AGES, site=SITES),
    "an index": twice(index=IDS),
    "ids that run on": twice().with_row_index("id"),
    "patients": twice(patient_id=IDS),
    "sorted by label": pl.concat(table(score)[BY_LABEL] for score in (WEAK, STRONG)),
    "ids in another order": pl.concat([table(id=IDS), shuffled(table(STRONG, id=IDS))]),
    "folds": twice(fold=FOLDS),
    "fold by fold": twice(fold=FOLDS).sort("fold", maintain_order=True),
}


@pytest.mark.parametrize("layout", END_TO_END)
def test_models_put_end_to_end(layout, refusal, study, file):
    path = file(END_TO_END[layout])
    assert " ".join(AS_PARTS) in refusal(path)
    found = study(path, *AS_PARTS)
    assert aucs(found) == {"part 1": auc(WEAK), "part 2": auc(STRONG)}
    assert_paired(found)


def test_a_part_may_lack_rows_where_an_index_tells(refusal, study, file):
    kept = KEPT[:ROWS]
    path = file(pl.concat([table(index=IDS), table(STRONG, index=IDS).filter(kept)]))
    assert "“index” starts again" in refusal(path)
    assert_paired(study(path, *AS_PARTS), kept)


def test_tasks_put_end_to_end_under_stacked_models(refusal, study, file):
    path = file(stacked(index=np.append(IDS[:70], IDS[:50])))
    assert "--model-column model --model-column table_part" in refusal(path)
    assert aucs(study(path, "--model-column", "model", *AS_PARTS)) == {
        f"{name}, part {number}": auc(score, rows)
        for name, score in (("A", WEAK), ("B", STRONG))
        for number, rows in ((1, IDS[:70]), (2, IDS[70:]))
    }


def test_parts_with_no_sure_end_are_not_guessed(refusal, file):
    names = [f"{number}.png" for number in IDS]
    path = file(pl.concat([table(id=names)[1:], table(STRONG, id=names)]))
    assert "table_part" not in refusal(path) and "Add a column" in refusal(path, *AS_PARTS)
    assert "Nothing shows" in refusal(file(table()), *AS_PARTS)


ONE_HOT = {name: name == SPLITS for name in ("train", "valid", "test")}
SURE_FLAGS = {
    "is_test": {"is_test": IS_TEST.astype(int)},
    "in words": {"IsTestSet": np.where(IS_TEST, "Yes", "no")},
    "a mask": {"train_mask": ~IS_TEST},
    "only the test rows filled in": {"is_test": [1 if one else None for one in IS_TEST]},
    "two bare ones": {"train": ~IS_TEST, "test": IS_TEST},
    "two marked ones": {"is_train": ~IS_TEST, "is_test": IS_TEST},
    "one-hot": ONE_HOT,
}


@pytest.mark.parametrize("layout", SURE_FLAGS)
def test_a_flag_that_can_only_be_a_split_is_read(layout, study, file):
    found = study(file(table(**SURE_FLAGS[layout])))
    assert (found["split"], aucs(found)) == ("test", {"score": auc(WEAK, IS_TEST)})


def test_flags_for_three_splits_tune_on_validation(study, file):
    [model] = study(file(table(**ONE_HOT)), "--choose", "f1")["models"]
    assert_best_f1(model, SPLITS == "valid", IS_TEST)


def test_a_few_test_rows_among_many_are_not_missed():
    frame = pl.concat([table()] * 500).with_columns(is_test=pl.int_range(pl.len()).is_in([1, 2]))
    assert load(frame).split.headline == "test"


@pytest.mark.parametrize(
    ("name", "values"),
    [("test", IS_TEST), ("Test", IS_TEST * 1), ("training", ~IS_TEST), ("test_flag", IS_TEST)],
)
def test_a_bare_flag_raises_a_question(name, values, refusal, study, file):
    path = file(stacked(id=IDS, **{name: values}))
    assert f"--split-column {name}" in refusal(path)
    assert_paired(study(path, "--split-column", name), IS_TEST)
    assert_paired(study(path, "--feature", name))


def test_a_feature_need_not_be_in_new_data(report, file, tmp_path):
    old = report(file(table(test=IS_TEST)), "--feature", "test", "--save", tmp_path / "a.limen")
    new = report(tmp_path / "a.limen", "--data", file(table(), "new.csv"))
    assert new["models"][0].pop("drift") and new == old


@pytest.mark.parametrize(
    "columns",
    [
        {"test": picked("positive", "negative")},
        {"test": picked("PCR", "antigen")},
        {"test": 1},
        {"blood_test": IS_TEST, "test_result": IS_TEST, "tested": IS_TEST, "fit": IS_TEST},
        {"index": np.where(LABELS, LABELS.cumsum(), (1 - LABELS).cumsum())},
    ],
)
def test_what_only_resembles_a_design_is_none(columns, report, file):
    assert report(file(table(**columns)[BY_LABEL])) == report(file(table()))


def test_a_test_that_is_the_prediction_is_no_split(report, file):
    path = file(pl.DataFrame({"label": LABELS, "test": (STRONG > 0.5) * 1}))
    assert report(path, "--prediction", "test")["rows"] == ROWS


DESIGNS = {
    "classes in turn": IDS % 2,
    "matched controls": (IDS % 12 == 0) * 1,
    "two sites of cases and controls": IDS // 30 % 2,
}


@pytest.mark.parametrize("design", DESIGNS)
def test_labels_that_repeat_by_design_are_one_sample(design):
    assert len(load(table(age=AGES).with_columns(label=DESIGNS[design]))) == ROWS


def test_subjects_who_went_through_the_same_trials_are_clusters(report, file):
    frame = pl.concat(table(scores(number), subject_id=number) for number in range(5))
    assert report(file(frame))["cluster"] == "subject_id"


def flat_table(random):
    rows = int(random.choice([4, 6, 10, 20, 24, 50, 100, 360, 1000, 3000]))
    labels = (random.random(rows) < random.choice([0.002, 0.02, 0.2, 0.5])) * 1
    labels[random.choice(rows, 2, replace=False)] = 0, 1
    score = 1 / (1 + np.exp(-random.normal(labels - 0.5)))
    features = {
        "id": random.permutation(rows),
        "index": np.arange(rows),
        "patient_id": random.integers(0, rows, rows),
        "age": random.integers(20, 90, rows),
        "site": random.choice(["north", "south", "east"], rows),
        "site_id": random.integers(1, 4, rows),
        "smoker": random.choice(["current", "former", "never"], rows),
        "method": random.choice(["card", "cash", "wire"], rows),
        "test": random.choice(["PCR", "antigen"], rows),
    }
    some = {name: cells for name, cells in features.items() if random.random() < 0.4}
    frame = pl.DataFrame({"label": labels, "score": score.round(random.choice([1, 4])), **some})
    key = random.choice([None, "label", "score", *sorted(some.keys() - {"method"})])
    return frame if key is None else frame.sort(key, maintain_order=True)


def test_flat_tables_are_read_without_a_question():
    """Sorted, small, tied or with rare positives, and with ordinary columns beside them."""
    random, asked = np.random.default_rng(0), []
    for _ in range(150):
        frame = flat_table(random)
        try:
            assert len(load(frame).models) == 1
        except Question as question:
            asked.append((len(frame), str(question)))
    assert asked == []

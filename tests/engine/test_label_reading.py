"""Every way to write several labels to a row gives the matrices that it was written from."""

import json

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_matrix

from engine import load
from engine.base.errors import Problem
from engine.documents.read_study import read_study
from engine.documents.sources import Sources, Unread
from engine.library.labelled_scores import labelled_scores
from engine.library.studies import as_choices
from engine.reading.new_rows import read_new_rows, read_output, spread
from engine.reading.options import ReadOptions

LABELS = ("identity hate", "severe_toxic", "toxic")
ROWS = 60
_dice = np.random.default_rng(0)
Y = (_dice.random((ROWS, 3)) < 0.4).astype(int)
P = np.round(0.3 * Y + 0.01 + 0.68 * _dice.random((ROWS, 3)), 3)
HARD = (P >= 0.5).astype(int)
TOP = np.where(HARD, P, 0)


def columns(pattern, matrix):
    return {pattern.replace("*", label): matrix[:, at] for at, label in enumerate(LABELS)}


def names(matrix, write=list):
    return [write([one for one, on in zip(LABELS, row, strict=True) if on]) for row in matrix]


def mappings(matrix, write=dict):
    rows = (zip(LABELS, row, strict=True) for row in matrix.tolist())
    return [write({label: value for label, value in row if value}) for row in rows]


def records(scores):
    return [{"label": label, "score": score} for label, score in scores.items()]


PAIRS = columns("*_true", Y) | columns("*_prob", P)
ORDER = {"class_order": LABELS}
TOP_SCORES = [row[row > 0].tolist() for row in TOP]
LAYOUTS = {
    "suffixes": (PAIRS, P, {}),
    "prefixes": (dict(reversed((columns("y_true_*", Y) | columns("y_pred_*", P)).items())), P, {}),
    "bare truth": (columns("*", Y) | columns("p(*)", P), P, {}),
    "words": (columns("is_*", np.where(Y, "Yes", "no")) | columns("* score", P), P, {}),
    "ticks": (columns("label_*", np.where(Y, "x", None)) | columns("bert_*", P), P, {}),
    "signs": (columns("*_true", 2 * Y - 1) | columns("*_pred", HARD == 1), HARD, {}),
    "with predictions": (PAIRS | columns("*_pred", HARD), P, {}),
    "logits": (columns("*_true", Y) | columns("*_logit", 9 * P - 4), 9 * P - 4, {}),
    "vectors": ({"y_true": Y.tolist(), "y_prob": P.tolist()}, P, ORDER),
    "printed vectors": ({"labels": list(map(str, Y)), "probs": list(map(str, P))}, P, ORDER),
    "hard vectors": ({"y_true": Y.tolist(), "y_pred": HARD.tolist()}, HARD, ORDER),
    "a vector for columns": (columns("*_true", Y) | {"scores": P.tolist()}, P, {}),
    "names": ({"tags": names(Y), "predicted_tags": names(HARD)}, HARD, {}),
    "Python": ({"labels": names(Y, str), "pred": names(HARD, str)}, HARD, {}),
    "bars": ({"y_true": names(Y, "|".join), "y_pred": names(HARD, "|".join)}, HARD, {}),
    "semicolons": ({"tags": names(Y, "; ".join)} | columns("prob_*", P), P, {}),
    "by subject": ({"harms": names(Y), "predicted_harms": names(HARD)}, HARD, {}),
    "places": (
        {"labels": [np.flatnonzero(row).tolist() for row in Y], "scores": P.tolist()}, P, ORDER
    ),
    "predicted places": (
        {name: [np.flatnonzero(row).tolist() for row in matrix]
         for name, matrix in {"labels": Y, "predictions": HARD}.items()}, HARD, ORDER,
    ),
    "mapping": ({"labels": names(Y), "scores": mappings(P)}, P, {}),
    "sparse mapping": ({"labels": names(Y), "scores": mappings(TOP, str)}, TOP, {}),
    "sparse keys": ({"labels": names(Y), "scores": mappings(TOP)}, TOP, {}),
    "records": ({"gold": names(Y), "output": mappings(P, records)}, P, {}),
    "paired": ({"true_labels": names(Y), "labels": names(HARD), "scores": TOP_SCORES}, TOP, {}),
}  # fmt: skip


def output(model):
    return np.column_stack([model.scores_for(at) for at in range(3)])


def written(table, path):
    cells = {name: list(np.array(one, object)) if isinstance(one, np.ndarray) else one
             for name, one in table.items()}  # fmt: skip
    if path.suffix == ".jsonl":
        rows = (dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True))
        path.write_text("\n".join(map(json.dumps, rows)))
    else:
        texts = {
            name: [one if isinstance(one, str | None) else json.dumps(one) for one in own]
            for name, own in cells.items()
        }
        pl.DataFrame({"id": range(ROWS)} | texts).write_csv(path)
    return path


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_opens_reopens_and_is_read_row_by_row(layout, ending, tmp_path):
    table, expected, said = LAYOUTS[layout]
    path = written(table, tmp_path / f"tags.{ending}")
    first = read_study(Sources(Unread(path, as_choices(said))))
    again = read_study(Sources(Unread(path, first.main.settled)))
    for study in first, again:
        dataset = study.dataset
        assert dataset.classes == LABELS and dataset.positive is None
        assert dataset.truth.dtype == np.int8 and dataset.truth.flags.f_contiguous
        assert np.array_equal(dataset.truth, Y)
        [model] = dataset.models
        assert np.array_equal(output(model), expected)
        assert dataset.columns.spare == []
    assert (again.main.settled, again.dataset.notes) == (first.main.settled, first.dataset.notes)
    source = first.source_of(0)
    source.check(LABELS)
    lines = path.read_text().splitlines()
    header, lines = (lines[:1], lines[1:]) if ending == "csv" else ([], lines)
    for rows in slice(None), slice(0, 1), slice(1, 2), slice(2, 5):
        path.write_text("\n".join(header + lines[rows]) + "\n")
        new = spread(read_new_rows(path, source, ReadOptions(), ReadOptions()).example)
        assert np.array_equal(
            output(read_output(new, source, LABELS, ReadOptions()).model), expected[rows]
        )


def test_two_files_match_by_id(file):
    truth = file(pl.DataFrame({"id": range(ROWS)} | columns("*", Y)).reverse(), "truth.csv")
    scores = file(pl.DataFrame({"id": range(ROWS)} | columns("*", P)))
    study = read_study(Sources(Unread(scores, ReadOptions(labels_file=truth))))
    for one in study, read_study(Sources(Unread(scores, study.main.settled))):
        assert np.array_equal(one.dataset.truth, Y)
        assert np.array_equal(output(one.dataset.models[0]), P)


def test_several_models_and_a_choice_among_them():
    table = columns("*_true", Y) | columns("bert_*_prob", P) | columns("svm_*_prob", 1 - P)
    assert load(table).model_names(None) == ["bert_prob", "svm_prob"]
    [model] = load(table, scores="svm_*_prob").models
    assert np.array_equal(output(model), 1 - P)
    assert load(table, positive="Toxic").positive == "toxic"
    with pytest.raises(Problem, match="no label “spam”"):
        load(table, positive="spam")


def test_a_blank_is_unknown_and_a_slip_is_asked_about():
    truth = Y.astype(str).astype(object)
    truth[0], truth[1, 0], truth[2, 1] = None, None, "maybe"
    table = PAIRS | columns("*_true", truth)
    with pytest.raises(Problem, match=r"row 3.*maybe"):
        load(table)
    dataset = load(table, skip_bad_rows=True)
    assert dataset.skipped_rows == 1 and not dataset.labelled[0]
    assert np.argwhere(dataset.truth[1:] == -1).tolist() == [[0, 0], [1, 1]]


def test_a_label_with_no_scores_is_left_out_and_named():
    dataset = load(PAIRS | {"toxic_prob": [None] * ROWS})
    assert dataset.classes == LABELS[:2] and "toxic_true" in dataset.notes[0]


def test_one_hot_truth_is_of_classes_unless_said():
    table = columns("true_*", np.eye(3, dtype=int)[Y.sum(1) % 3]) | columns("prob_*", P)
    assert not load(table).is_multilabel
    assert load(table, labels_per_row="several").is_multilabel


def test_steps_of_a_path_are_a_class_and_lists_can_be_said_to_be():
    paths = ["animal|cat", "animal|dog", "animal", "plant|fern"] * 10
    assert len(load({"label": paths, "prediction": paths[::-1]}).classes) == 4
    last = np.array([0, 0, 1])
    table = {"label": names(Y | last, "|".join), "pred": names(HARD | last, "|".join)}
    assert load(table).is_multilabel
    assert len(load(table, labels_per_row="one").classes) == 4


def test_features_that_look_like_labels_leave_a_binary_file_as_it_is():
    binary = {"default": Y[:, 2], "default_prob": P[:, 2]}
    lists = {"tags": names(Y), "old_tags": names(HARD)}
    for features in lists, columns("is_*", Y) | columns("*_score", P):
        assert load(binary | features).label == "default"


def test_a_submission_has_its_names_where_the_solution_does(file):
    truth = file(pl.DataFrame({"id": range(ROWS), "tags": names(Y, "|".join)}), "truth.csv")
    sent = file(pl.DataFrame({"id": range(ROWS), "tags": names(HARD, "|".join)}))
    study = read_study(Sources(Unread(sent, ReadOptions(labels_file=truth))))
    for one in study, read_study(Sources(Unread(sent, study.main.settled))):
        assert np.array_equal(one.dataset.truth, Y)
        assert np.array_equal(one.dataset.models[0].predicted, HARD)


def test_scores_by_place_for_names_need_their_order():
    with pytest.raises(Problem, match=r"class_order=.'identity hate'"):
        load({"tags": names(Y), "scores": P})


def test_the_design_is_found_as_for_classes():
    about = {
        "split": ["val", "test"] * 30, "fold": np.arange(ROWS) % 5,
        "patient_id": np.arange(ROWS) // 4, "w": np.linspace(1, 2, ROWS),
    }  # fmt: skip
    dataset = load(PAIRS | about, weight="w")
    assert dataset.split and len(dataset.folds.names) == 5
    assert (dataset.sampling.cluster_count, dataset.sampling.weight_column) == (15, "w")


@pytest.mark.parametrize("pattern, matrix", [("*_prob", P), ("*_pred", HARD)])
def test_stacked_models_are_paired(pattern, matrix):
    one = pl.DataFrame({"id": range(ROWS)} | columns("*_true", Y) | columns(pattern, matrix))
    other = one.with_columns(**columns(pattern, 1 - matrix)).reverse()
    stacked = pl.concat(
        [one.with_columns(model=pl.lit("a")), other.with_columns(model=pl.lit("b"))]
    )
    dataset = load(stacked)
    assert np.array_equal(dataset.truth, Y)
    assert np.array_equal(output(dataset.models[1]), 1 - matrix)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_test_rows_and_added_models(layout, tmp_path):
    table, expected, said = LAYOUTS[layout]
    path = written(table, tmp_path / "tags.csv")
    bare = {"id": range(ROWS)} | columns("*", 1 - P)
    dataset = load(path, add=[path, pl.DataFrame(bare).reverse()], **said)
    assert np.array_equal(output(dataset.models[1]), expected)
    assert np.array_equal(output(dataset.models[2]), 1 - P)
    dataset = load(path, test=path, copies="keep", **said)
    assert np.array_equal(dataset.truth, np.vstack([Y, Y])) and dataset.truth.flags.f_contiguous


def test_test_rows_may_name_a_new_label_but_not_lack_a_column():
    first = {"tags": [["a"], ["a", "c"]], "pred": [["a"], []]}
    dataset = load(first, test={"tags": [["b"], []], "pred": [["b", "c"], ["a"]]})
    assert dataset.truth.tolist() == [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 0, 0]]
    assert dataset.models[0].predicted.tolist() == [[1, 0, 0], [0, 0, 0], [0, 1, 1], [1, 0, 0]]
    with pytest.raises(Problem, match="lacks these labels: identity hate"):
        load(PAIRS, test={name: one for name, one in PAIRS.items() if "hate" not in name})


@pytest.mark.parametrize(
    "truth, scores, expected",
    [
        (Y, P, P),
        (csr_matrix(Y), HARD, HARD),
        (Y.tolist(), [np.column_stack([1 - one, one]) for one in P.T], P),
        (pl.DataFrame(columns("*", Y)), pl.DataFrame(columns("*", P))[:, ::-1], P),
        (names(Y, set), names(HARD, tuple), HARD),
        (names(Y), pl.DataFrame(columns("*", P)), P),
    ],
)
def test_arrays(truth, scores, expected):
    frame, said = labelled_scores(truth, scores)
    dataset = load(frame, **said)
    assert np.array_equal(dataset.truth, Y)
    assert np.array_equal(output(dataset.models[0]), expected)


def test_too_many_labels_are_refused():
    flags = np.ones((4, 2001), int)
    pairs = {f"l{at}_{kind}": [1, 0] for at in range(2001) for kind in ("true", "pred")}
    lists = [[f"l{at}", "x"] for at in range(2001)]
    for table in {"y_true": flags, "y_prob": flags / 2}, pairs, {"tags": lists, "pred": lists}:
        with pytest.raises(Problem, match="more than 2,000 labels"):
            load(table)

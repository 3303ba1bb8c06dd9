import numpy as np
import polars as pl
import pytest

from engine import Problem, analyse, load
from engine.base.examples import EXAMPLES
from engine.documents.opening import Request
from engine.documents.saving import save
from engine.reading.formats.files import read_frame
from engine.sections.digits.hyperplane import Hyperplane
from engine.sections.digits.images import Digits, has_digits
from engine.sections.slices.slicing import likely_column
from engine.training import hyperplanes, strokes
from engine.training.datasets import mnist
from engine.training.recipes import Plan, train
from tests.engine.test_training import idx_folder  # noqa: F401


def hyperplane_of(analysis, tables=()):
    return Hyperplane.of(analysis, Digits.of(analysis), tables)


@pytest.fixture(scope="module")
def fives():
    return analyse(load(EXAMPLES[0].path))


def test_for_1000_digits_the_products_and_the_bias_sum_to_the_stored_score(fives):
    stored, hyperplane = pl.read_csv(EXAMPLES[0].path), hyperplane_of(fives)
    folds = set()
    for row in range(0, 60_000, 60):
        parts = hyperplane.breakdown(row)
        pixels = mnist().images[stored["mnist_index"][row]].ravel()
        assert np.array_equal(parts.products, pixels * parts.weights)
        assert sum(parts.products.tolist()) + parts.bias == pytest.approx(
            stored["sgd"][row], abs=1e-8
        )
        total, bias, score = parts.rounded()
        assert total + bias == pytest.approx(score, abs=1e-9)
        folds.add(parts.fold)
    assert folds == {0, 1, 2}


def test_stepping_back_by_the_signed_distance_lands_on_the_hyperplane(fives):
    hyperplane = hyperplane_of(fives)
    for fold, plane in zip(hyperplane.folds, hyperplane.planes, strict=True):
        weights, bias = plane[:-1], plane[-1]
        distances = hyperplane.points(fold, fold.rows).scores / fold.length
        pixels = mnist().images[fold.rows].reshape(-1, 784)
        feet = pixels - np.outer(distances, weights / np.sqrt(weights @ weights))
        assert feet @ weights + bias == pytest.approx(0, abs=1e-6)
        assert fold.upward @ weights == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("example", EXAMPLES[1:3])
def test_the_other_examples_have_their_weights(example):
    analysis = analyse(load(example.path))
    assert hyperplane_of(analysis).breakdown(3).score == pytest.approx(analysis.sample.scores[3])


def test_other_models_and_data_are_told_why_not(fives):
    with pytest.raises(Problem, match="no weights that give the scores of forest"):
        hyperplane_of(fives.of_model(1))
    plain = analyse(load({"label": [0, 1], "score": [0.2, 0.7]}))
    assert has_digits(fives)
    assert not has_digits(plain)
    with pytest.raises(Problem, match="no 28x28 images"):
        Digits.of(plain)


@pytest.mark.parametrize(("digit", "recipe"), [(3, "quick"), (None, "textbook")])
def test_a_trained_model_keeps_its_weights_when_saved(digit, recipe, idx_folder, monkeypatch):  # noqa: F811
    plan = Plan(digit, ("sgd",), recipe, idx_folder)
    document = Request(read_frame(train(plan), plan.name)).open()
    scores = document.analysis.sample.scores
    assert hyperplane_of(document.analysis).breakdown(7).score == pytest.approx(scores[7])

    save(document, idx_folder / "mine.limen")
    monkeypatch.setattr(hyperplanes, "_fitted", {})  # as in a new process
    again = Request(idx_folder / "mine.limen").open()
    hyperplane = hyperplane_of(again.analysis, again.study.inputs)
    assert [hyperplane.breakdown(row).score for row in range(100)] == pytest.approx(scores[:100])

    for damaged in (b"", b"\x93NUMPY"):
        (idx_folder / "mine.predictions.weights.npy").write_bytes(damaged)
        with pytest.raises(Problem, match="no weights"):
            hyperplane_of(again.analysis, again.study.inputs)


def test_ink_and_slant_of_plain_strokes():
    upright, blank = np.zeros((2, 28, 28), np.uint8)
    upright[:, 14] = 255
    falling = np.eye(28, dtype=np.uint8) * 255
    images = np.array([upright, falling, falling[::-1], blank, blank + 255])
    assert strokes.slant(images).tolist() == ["upright", "left", "far right", "upright", "upright"]
    assert strokes.ink(images).tolist() == ["light"] * 4 + ["heavy"]


def test_the_example_is_first_sliced_by_a_column_with_both_classes_in_every_slice(fives):
    column = likely_column(fives.dataset)
    classes = pl.read_csv(EXAMPLES[0].path).group_by(column).agg(pl.col("label").n_unique())
    assert classes["label"].to_list() == [2, 2, 2]

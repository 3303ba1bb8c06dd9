import gzip
import hashlib
import json
import multiprocessing
import struct
from urllib.error import URLError

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import cross_val_predict

from engine import Problem, load
from engine.base import translation
from engine.base.examples import EXAMPLES
from engine.base.progress import Cancelled
from engine.sections.rows.pictures import find_pictures
from engine.training.datasets import from_idx, from_openml, mnist
from engine.training.recipes import Plan, train

IMAGES, LABELS = mnist().images[:700], mnist().labels[:700]
PIXELS = IMAGES.reshape(700, -1).astype(float)


@pytest.fixture
def idx_folder(tmp_path):
    for split, rows in (("train", slice(600)), ("t10k", slice(600, None))):
        for kind, values in (("images-idx3", IMAGES[rows]), ("labels-idx1", LABELS[rows])):
            head = struct.pack(f">3sB{values.ndim}I", b"\0\0\x08", values.ndim, *values.shape)
            packed = gzip.compress(head + values.tobytes())
            (tmp_path / f"{split}-{kind}-ubyte.gz").write_bytes(packed)
    return tmp_path


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_parallel_folds_give_what_scikit_learn_gives_in_series(idx_folder):
    table = train(Plan(3, ("sgd", "forest"), "textbook", idx_folder))
    data = PIXELS[:600], LABELS[:600] == 3
    sgd, forest = SGDClassifier(random_state=42), RandomForestClassifier(random_state=42)
    margins = cross_val_predict(sgd, *data, cv=3, method="decision_function")
    votes = cross_val_predict(forest, *data, cv=3, method="predict_proba")
    assert table["sgd"].to_list() == pytest.approx(margins, rel=1e-12)
    assert table["forest"].to_list() == votes[:, 1].tolist()


def test_a_trained_file_needs_no_options_and_carries_its_pictures(idx_folder, limen, report):
    out = idx_folder / "all.csv"
    assert limen("train", "--digit", "all", "--idx", idx_folder, "--out", out).status == 0
    found = report(out)
    assert (found["rows"], found["classes"]) == (100, list("0123456789"))
    assert found["models"][0]["accuracy"] > 0.6
    columns = load(out).columns
    pictures = find_pictures(columns, idx_folder)
    assert pictures.of(columns.cells(pictures.column)[0]) == IMAGES[600].tobytes()


def test_cancelling_leaves_no_process():
    def cancel(_doing, _share):
        assert multiprocessing.active_children()
        raise Cancelled

    with pytest.raises(Cancelled):
        train(Plan(recipe="textbook"), cancel)
    assert not multiprocessing.active_children()


def test_an_error_from_a_child_process_is_in_the_users_language(tmp_path):
    translation.use_language("es")
    with pytest.raises(Problem, match=r"No existe la carpeta .*gone"):
        train(Plan(idx_folder=tmp_path / "gone"))


def test_a_missing_or_cut_idx_file_is_named(idx_folder):
    labels = idx_folder / "t10k-labels-idx1-ubyte.gz"
    labels.write_bytes(labels.read_bytes()[:30])
    with pytest.raises(Problem, match=r"t10k-labels-idx1-ubyte\.gz is not a whole IDX file"):
        from_idx(idx_folder)
    labels.unlink()
    with pytest.raises(Problem, match="no IDX file with “t10k” and “labels”"):
        from_idx(idx_folder)


@pytest.fixture
def openml_cache(tmp_path, monkeypatch):
    """scikit-learn's cache, empty, with the network cut off."""

    def offline(*_):
        raise URLError("no network")

    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path))
    monkeypatch.setattr("sklearn.datasets._openml.urlopen", offline)
    return tmp_path / "openml" / "openml.org"


@pytest.mark.filterwarnings("ignore:A network error")
def test_openml_offline_points_to_the_built_in_mnist(openml_cache):
    with pytest.raises(Problem, match=r"offline.*built-in MNIST"):
        from_openml("Fashion-MNIST")


def test_openml_from_its_local_cache(openml_cache):
    kinds = {f"pixel{at}": "numeric" for at in range(784)} | {"class": "{0,1,2,3,4,5,6,7,8,9}"}
    rows = np.column_stack((PIXELS, LABELS))[:70].astype(int).tolist()
    arff = "\n".join(
        [
            "@relation digits",
            *(f"@attribute {name} {kind}" for name, kind in kinds.items()),
            "@data",
            *(",".join(map(str, row)) for row in rows),
        ]
    )
    features = [
        {"index": str(at), "name": name, "is_target": str(name == "class").lower()}
        | {
            "data_type": "nominal" if name == "class" else "numeric",
            "number_of_missing_values": "0",
        }
        | {"is_ignore": "false", "is_row_identifier": "false"}
        for at, name in enumerate(kinds)
    ]
    about = {"id": "7", "status": "active", "format": "ARFF", "description": ""} | {
        "url": "https://openml.invalid/digits.arff",
        "md5_checksum": hashlib.md5(arff.encode()).hexdigest(),
    }
    answers = {
        "list/data_name/digits/limit/2/data_version/1": {"data": {"dataset": [{"did": 7}]}},
        "7": {"data_set_description": about},
        "features/7": {"data_features": {"feature": features}},
        "qualities/7": {
            "data_qualities": {"quality": [{"name": "NumberOfInstances", "value": 70}]}
        },
    }
    files = {f"api/v1/json/data/{name}": json.dumps(answer) for name, answer in answers.items()}
    for name, text in (files | {"digits.arff": arff}).items():
        (openml_cache / name).parent.mkdir(parents=True, exist_ok=True)
        (openml_cache / f"{name}.gz").write_bytes(gzip.compress(text.encode()))

    fetched = from_openml("Digits")
    assert np.array_equal(fetched.images, IMAGES[:70])
    assert (fetched.labels.tolist(), fetched.training_rows) == (LABELS[:70].tolist(), 60)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "example"),
    [("--recipe textbook --model sgd --model forest", EXAMPLES[0]), ("--digit all", EXAMPLES[1])],
)
def test_training_makes_the_shipped_examples_again(options, example, limen, tmp_path):
    from polars.testing import assert_frame_equal

    assert limen("train", *options.split(), "--out", tmp_path / "again.csv").status == 0
    assert_frame_equal(pl.read_csv(tmp_path / "again.csv"), pl.read_csv(example.path), rel_tol=1e-9)

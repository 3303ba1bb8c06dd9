import numpy as np
import pytest
from pytest import approx
from sklearn import metrics

from engine import analyse, load, summarise
from engine.base.examples import EXAMPLES
from engine.dataset.grouping import SliceSpec
from engine.dataset.subset import Subset
from engine.documents.opening import Request
from engine.sections.rows.listing import Sort
from engine.sections.rows.pictures import find_pictures
from engine.sections.rows.selections import ClassPair, InCell, InRange, WhoIsRight, list_rows
from engine.sections.slices.kinds import MOST_SLICES
from engine.sections.slices.slicing import slicing_of
from engine.training.datasets import mnist
from tests.engine.reporting import sliced
from tests.oracle import DATA, recount, tied_scores

TABLE = """id,label,score_a,score_b,site
a,1,.9,.1,north
b,0,.8,.2,south
c,1,,.3,north
d,1,.4,.9,south
e,0,.6,.7,north
f,1,.1,.8,south
g,0,.2,.1,north
"""


def ids(listing):
    return "".join(listing.frame()["id"])


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        (None, "fgdeba"),
        (InCell("fp"), "be"),
        (InCell("fn"), "fd"),
        (InRange(0.2, 0.8), "bedg"),
        (WhoIsRight(0, 1, False, True), "fbd"),
        (WhoIsRight(0, 1, False, False), "e"),
    ],
)
def test_a_selection_lists_its_rows_with_the_surest_mistakes_first(selection, expected, saved_as):
    assert ids(list_rows(analyse(load(saved_as(TABLE))), selection)) == expected


def test_rows_sort_by_any_column_and_know_where_the_line_is(saved_as):
    analysis = analyse(load(saved_as(TABLE)))
    assert ids(list_rows(analysis, None, Sort("id", descending=True))) == "gfedba"
    assert list_rows(analysis, None).line == 3
    assert [row.mark for row in list_rows(analysis, None).rows(2, 4)] == ["FN", "FP"]


def test_a_cell_of_many_classes_leads_to_its_digits():
    analysis = Request(EXAMPLES[1].path).open().analysis
    listing, pictures = (
        list_rows(analysis, ClassPair(4, 9)),
        find_pictures(analysis.dataset.columns, DATA),
    )
    indices = listing.frame()["mnist_index"]
    assert len(indices) == analysis.confusion.matrix[4, 9] > 0
    assert set(mnist().labels[indices]) == {4}
    assert pictures.of(str(indices[0])) == mnist().images[indices[0]].tobytes()


def test_pictures_are_local_files_and_never_another_hosts(saved_as):
    image = saved_as(b"", "a.png")
    pictures = find_pictures(
        load(saved_as("file,label,score\na.png,1,.9\nb.png,0,.1\n")).columns, image.parent
    )
    assert pictures.of("a.png") == image
    assert pictures.of(r"\\host\share\a.png") is pictures.of("https://host/a.png") is None


def test_each_slice_equals_a_recount_of_its_rows(report, saved_as):
    labels, scores = tied_scores(3, 400)
    folds = np.random.default_rng(0).choice([1, 2, 10], 400)
    path = saved_as({"label": labels, "score": scores, "fold": folds})
    slices = report(path, "--by", "fold", "--threshold", 0)["models"][0]["slices"]
    assert [one["value"] for one in slices] == ["1", "2", "10"]
    for one in slices:
        rows = folds == int(one["value"])
        assert one.items() >= recount(labels[rows], scores[rows], 0).items()
        assert one["roc_auc"] == approx(metrics.roc_auc_score(labels[rows], scores[rows]))


def test_slices_are_listed_worst_first_and_undefined_stays_undefined():
    analysis = analyse(load(DATA / "one-class-fold.csv"))
    section = sliced(analysis, "fold")
    sheet = section.table(section.slices())
    assert [(row[0].text, row[-1].text) for row in sheet.rows[1:]] == [
        ("3", "—"), ("1", "1.000"), ("2", "1.000")
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("values", "count"),
    [
        ([None, *np.linspace(-3, 900, 499)], 6),
        ([f"city {at % 250}" for at in range(500)], MOST_SLICES),
    ],
)
def test_every_row_is_in_exactly_one_slice(values, count, saved_as):
    dataset = load(saved_as({"label": [0, 1] * 250, "score": [0.5] * 500, "x": values}))
    slices = slicing_of(analyse(dataset), SliceSpec(("x",))).groups
    assert len(slices) == count
    assert sorted(np.concatenate([one.rows for one in slices])) == list(range(500))
    assert all(
        Subset(None, one.filters).rows(dataset).tolist() == one.rows.tolist() for one in slices
    )


def test_slices_by_the_split_are_judged_against_all_the_splits():
    labels = np.arange(400) % 2
    is_test = np.arange(400) >= 300
    is_wrong = is_test & (np.arange(400) % 4 < 2)
    scores = np.where(labels ^ is_wrong, 0.8, 0.2)
    frame = {"label": labels, "score": scores, "split": np.where(is_test, "test", "train")}
    [model] = summarise(analyse(load(frame)), by="split")["models"]
    assert {one["value"]: one["worse"] for one in model["slices"]} == {"test": True, "train": False}

"""No reported number follows the order of the rows, counting like rows, or the classes' names."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, softmax

from engine import analyse, load, reliability, summarise
from engine.analysis.results import Results
from engine.sections.classes.section import ClassesSection

ROWS = 240
METHODS = [
    (2, None),
    (2, "platt"),
    (2, "isotonic"),
    (2, "temperature"),
    (4, None),
    (4, "temperature"),
]
OPTIONS = {"weight": "w", "count": "n", "cluster": "who"}


def table_of(classes, design, seed=0):
    """Few distinct scores and small clusters, so that unlike rows and clusters look alike."""
    random = np.random.default_rng(seed)
    truth = random.integers(classes, size=ROWS)
    if classes == 2:
        table = {"label": truth, "score": expit((random.normal(size=ROWS) + 2 * truth - 1).round())}
    else:
        logits = (random.normal(size=(ROWS, classes)) + 1.5 * np.eye(classes)[truth]).round()
        scores = softmax(logits, 1).round(4)
        table = {"label": truth} | {f"prob_{k}": column for k, column in enumerate(scores.T)}
    extras = {
        "w": random.choice([0.7, 1.3, 4.1], ROWS),
        "n": random.integers(4, size=ROWS),
        "who": random.integers(110, size=ROWS).astype(str),
    }
    return table | {OPTIONS[option]: extras[OPTIONS[option]] for option in design}


def numbers(value, path=""):
    """Every number in a summary, by its path."""
    if isinstance(value, dict | list | tuple | np.ndarray):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for key, item in items for k, v in numbers(item, f"{path}.{key}").items()}
    return {} if isinstance(value, str) else {path: np.nan if value is None else float(value)}


def reported(table, design, method, **options):
    dataset = load(table, **{option: OPTIONS[option] for option in design}, **options)
    analysis = analyse(dataset, calibrate=method)
    [model] = summarise(analysis)["models"]
    assert model["calibration"]["intervals"]
    return model | {"band": vars(reliability(analysis).band())}


def calibration_of(model):
    return numbers({key: model[key] for key in model if key.startswith(("calibrat", "band"))})


@pytest.mark.parametrize(("classes", "method"), METHODS)
@pytest.mark.parametrize(
    "design", ["", "weight", "count", "cluster", "weight cluster", "count cluster"]
)
def test_the_order_of_the_rows_changes_nothing(design, classes, method):
    table, order = table_of(classes, design.split()), np.random.default_rng(1).permutation(ROWS)
    shuffled = {name: cells[order] for name, cells in table.items()}
    first, second = (numbers(reported(rows, design.split(), method)) for rows in (table, shuffled))
    assert first == approx(second, rel=1e-7, nan_ok=True)


@pytest.mark.parametrize(("classes", "method"), METHODS)
@pytest.mark.parametrize("design", [[], ["cluster"]])
def test_counts_are_repeated_rows(design, classes, method):
    table = table_of(classes, [*design, "count"])
    repeated = {name: cells.repeat(table["n"]) for name, cells in table.items() if name != "n"}
    counted, expanded = (
        reported(table, [*design, "count"], method),
        reported(repeated, design, method),
    )
    assert numbers(counted) == approx(numbers(expanded), rel=1e-7, nan_ok=True)


def renamed(table, names):
    scores = {f"prob_{name}": table[f"prob_{k}"] for k, name in enumerate(names)}
    others = {name: cells for name, cells in table.items() if not name.startswith("prob")}
    return others | {"label": np.array(list(names))[table["label"]]} | dict(sorted(scores.items()))


@pytest.mark.parametrize("method", [None, "temperature"])
@pytest.mark.parametrize("design", [[], ["count"], ["weight", "cluster"]])
def test_the_names_and_order_of_the_classes_change_nothing(design, method):
    """Lower places are tied throughout. A tie for the top one is the next test's."""
    table = table_of(4, design)
    ordered = np.sort([table[f"prob_{k}"] for k in range(4)], axis=0)
    table = {name: cells[ordered[-1] > ordered[-2]] for name, cells in table.items()}

    def by_original_class(names):
        model = reported(renamed(table, names), design, method)
        order = [sorted(names).index(name) for name in names]
        model["per_class"] = [model["per_class"][index] for index in order]
        return numbers(model | {"matrix": np.array(model["matrix"])[np.ix_(order, order)]})

    assert by_original_class("abcd") == approx(by_original_class("cadb"), rel=1e-7, nan_ok=True)


def test_a_tie_for_the_top_goes_to_the_first_class_and_the_report_says_so():
    scores = np.array([[0.4, 0.4, 0.2, 0], [0.4, 0.4, 0.2, 0], [0, 0, 1, 0], [1, 0, 0, 0]])
    table = {"label": np.array([0, 0, 2, 3])} | {f"prob_{k}": s for k, s in enumerate(scores.T)}
    for names, accuracy in ("abcd", 0.75), ("bacd", 0.25):
        analysis = analyse(load(renamed(table, names)))
        [model] = summarise(analysis)["models"]
        assert (model["accuracy"], model["tied_share"]) == (accuracy, 0.5)
        assert (model["top_2_accuracy"], model["top_3_accuracy"]) == approx((5 / 6, 11 / 12))
        remark = next(ClassesSection(analysis, Results()).remarks())
        assert "tied in 50.0% of the cases" in remark and remark.endswith("would be 50.0%.")

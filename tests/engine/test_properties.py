"""Neither the order of a table's columns nor unrelated ones beside them change a figure."""

import numpy as np
import polars as pl
import pytest

from engine import load, summarise
from engine.reading.ambiguities import Question
from engine.reading.formats.files import read_table
from tests.engine.test_conventions import LOOKALIKES, SAME_FOUR_CASES
from tests.engine.test_meanings import ASKED, PLAIN
from tests.engine.test_studies import STACKS, TOOLS
from tests.oracle import DATA

FIXTURES = {
    **{path.relative_to(DATA).as_posix(): path for path in sorted(DATA.glob("*.csv"))},
    **{f"studies/{path.name}": path for path in sorted(DATA.glob("studies/*.csv"))},
    **SAME_FOUR_CASES,
    **{name: text for name, (text, _) in LOOKALIKES.items()},
    **{f"stacked {name}": frame for name, frame in STACKS.items() if "visit" not in frame},
    **{f"written by {name}": pl.concat(frames) for name, (frames, *_) in TOOLS.items()},
    **{name: pl.DataFrame(columns) for name, (columns, *_) in (PLAIN | ASKED).items()},
}
ANSWERS = {
    "counts.csv": {"count": "count"},
    "extreme.csv": {"scores": "tiny"},
    "twenty.csv": {"scores": ("a", "b")},
    "solution.csv": None,
    "a tree's scores": None,
    "submission.csv": None,
    "studies/tuning-grid.csv": {"model_columns": "cp"},
    **{name: answer for name, (_, answer, _) in ASKED.items()},
}
"""For those that are a question as they stand; `None` for one half of a pair of files, and for
labels that are places among the columns, whose order then matters."""
KNOWN_BY_SHAPE = {
    "lower-is-sick.csv": {"label": "sick", "scores": "ferritin"},
    "numpy": {"label": "column 1", "scores": "column 2"},
}
"""No name says what these columns are, so a newcomer of the same shape is a fair question."""


def unrelated(rows):
    """Some columns to go before a table's own, and some after."""
    random = np.random.default_rng(0)
    before = {
        "region": random.choice(["east", "west", "centre"], rows),
        "children": random.integers(0, 9, rows),
        "humidity": random.random(rows).round(3),
    }
    after = {
        "created_at": [f"2026-03-{day:02} 10:00:00" for day in random.integers(1, 29, rows)],
        "request_id": [f"r{number}" for number in random.permutation(rows)],
    }
    return pl.DataFrame(before), pl.DataFrame(after)


def figures(frame, answers):
    found = summarise(load(frame, **answers))
    design = [found[key] for key in ("rows", "split", "cluster", "clusters")]
    test = "mcnemar_p" if "classes" in found else "delong_p"
    pairs = {frozenset((pair["a"], pair["b"])): pair[test] for pair in found["comparisons"]}
    return design, pairs, {model["name"]: model for model in found["models"]}


@pytest.fixture(params=[name for name in FIXTURES if ANSWERS.get(name, {}) is not None])
def fixture(request, saved_as):
    source = FIXTURES[request.param]
    if isinstance(source, str):
        source = saved_as(source)
    frame = source if isinstance(source, pl.DataFrame) else read_table(source).frame
    return request.param, frame, ANSWERS.get(request.param, {})


def test_the_order_of_columns_changes_no_figure(fixture):
    _, frame, answers = fixture
    expected = figures(frame, answers)
    # The places of a list are one column in the file, and stay in their order.
    stems = list(dict.fromkeys(name.partition("[")[0] for name in frame.columns))
    for order in stems[::-1], np.random.default_rng(0).permutation(stems).tolist():
        names = [name for stem in order for name in frame.columns if name.partition("[")[0] == stem]
        assert figures(pl.DataFrame(frame[name] for name in names), answers) == expected


def test_unrelated_columns_change_no_figure(fixture):
    name, frame, answers = fixture
    expected = figures(frame, answers)
    before, after = unrelated(len(frame))
    wider = before.hstack(frame).hstack(after)
    if name in KNOWN_BY_SHAPE:
        with pytest.raises(Question):
            load(wider, **answers)
    assert figures(wider, answers | KNOWN_BY_SHAPE.get(name, {})) == expected

"""The questions about barely marked models and splits, answered with real clicks."""

import polars as pl

from tests.engine.study_tables import IS_TEST, ROWS, STRONG, WEAK, table
from tests.gui.data_page import answer_with


def test_a_test_is_only_a_feature_and_the_parts_are_models(app, saved_as):
    frame = pl.concat(table(score, test=IS_TEST) for score in (WEAK, STRONG))
    app.open(saved_as(frame.write_csv()))
    answer_with(app, "Only a feature")
    answer_with(app, "They are models")
    assert [len(sample) for sample in app.analysis.evaluation.samples] == [ROWS, ROWS]


def test_copies_count_once(app, saved_as):
    app.open(saved_as(pl.concat([table(), table()[:8]]).write_csv()))
    answer_with(app, "Count them once")
    assert (len(app.analysis.dataset), app.analysis.dataset.dropped_rows) == (ROWS, 8)


def test_test_rows_that_are_the_tuning_rows_can_be_kept(app, saved_as):
    app.open(saved_as(pl.concat(table(split=name) for name in ("valid", "test")).write_csv()))
    answer_with(app, "Keep them all")
    assert app.analysis.subset.split == "test"

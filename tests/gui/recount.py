"""Every figure on screen against a brute-force count of the file, for what the controls show."""

import re
from collections import Counter

import numpy as np
import polars as pl

from engine.charts.shapes import Text
from engine.sections.abstention.estimates import ByConfidence
from engine.sections.rows.selections import ClassPair, InCell, InRange, WhoIsRight
from tests.gui import recount_calibration, recount_decision
from tests.gui.driver import cells_of
from tests.gui.screen import Screen, slice_named
from tests.gui.truths import PLACE, assert_shows, deviation_of, mean_of
from tests.oracle import divide


def _assert_row(truth, row):
    """Every cell but the first, which names the row."""
    for header, text in list(row.items())[1:]:
        if header not in ("Threshold", "Errors", "Verdict"):
            assert_shows(text, truth.under(header))


def _check(screen, pane):
    match type(pane).__name__:
        case "MetricsPane":
            for key, row in pane.rows.items():
                assert_shows(row.cell.text, screen.truth.figure(key))
        case "CurvePane":
            _check_legend(screen, pane)
        case "OutlookPane":
            for row in cells_of(pane.table):
                assert_shows(row["Value"], screen.truth.under(row["Metric"]))
        case "ModelsPane":
            for row in cells_of(pane.table):
                is_of_all = screen.app.analysis.is_multiclass
                _assert_row(screen.of_model(row["Model"], screen.table, is_of_all), row)
        case "AgreementPane" | "ClassAgreementPane":
            _check_agreement(screen, pane)
        case "PartsPane":
            _check_parts(screen, pane)
        case "ByFoldPane":
            _check_by_fold(screen, pane)
        case "SlicesPane":
            _check_slices(screen, pane)
        case "AveragesPane":
            _check_classes(screen, cells_of(pane.table))
            for header, text in cells_of(pane.overall)[0].items():
                assert_shows(text, screen.on(screen.table, of_all_classes=True).under(header))
        case "PerClassPane" | "ConfusedPairsPane":
            _check_classes(screen, cells_of(pane.table))
        case "ClassMatrixPane":
            _check_class_matrix(screen, pane.plot)
        case "KeptPane":
            called, kept = _kept(
                screen,
            )
            for row, own in zip(cells_of(pane.table), (kept, ~kept, kept | True), strict=True):
                assert_shows(row["Size"], size := called.weights[own].sum())
                wrong = called.weights[own & ~called.is_right].sum()
                assert_shows(row["Error"], divide(wrong, size))
        case "RowsPane":
            _check_rows(screen, pane)


def _check_legend(screen, pane):
    for text, _ink in pane.legend.entries:
        if found := re.match(r"(?:(\S+): )?(PR-AUC|AUC) (\S+)", text):
            truth = screen.of_model(found[1], screen.table) if found[1] else screen.truth
            assert_shows(found[3], truth.area(found[2]))


def _on_shared_rows(screen, names, of_all_classes):
    a, b = (screen.of_model(name, screen.table, of_all_classes).places for name in names)
    shared = screen.table.filter(pl.col(PLACE).is_in(np.intersect1d(a, b).tolist()))
    return [screen.of_model(name, shared, of_all_classes) for name in names]


def _check_agreement(screen, pane):
    names = pane.first.currentText(), pane.second.currentText()
    of_a, of_b = _on_shared_rows(screen, names, (None, "both") in pane.cells)
    a, b = of_a.is_right, of_b.is_right
    kinds = {"both": a & b, "only_a": a & ~b, "only_b": ~a & b, "neither": ~a & ~b}
    for (is_positive, kind), cell in pane.cells.items():
        members = kinds[kind] & (is_positive is None or of_a.labels == is_positive)
        assert_shows(cell.value, of_a.weights[members].sum())
    for row in cells_of(pane.table):
        gap = of_a.under(row["Metric"]) - of_b.under(row["Metric"])
        assert_shows(row["A − B"], gap)


def _check_parts(screen, pane):
    rows = cells_of(pane.table)
    if "Split" in rows[0]:
        heading, parts = (
            "Split",
            screen.groups(screen.filtered, "split", screen.app.analysis.is_aggregate),
        )
    else:
        heading, parts = (
            "Fold",
            screen.groups(screen.table, "fold", screen.app.analysis.is_aggregate),
        )
        mean, deviation, *rows = rows
        for header in list(mean)[2:]:
            values = [part.under(header) for part in parts.values()]
            assert_shows(mean[header], mean_of(values))
            assert_shows(deviation[header], deviation_of(values))
    assert sorted(row[heading] for row in rows) == sorted(parts)
    for row in rows:
        _assert_row(parts[row[heading]], row)


def _check_by_fold(screen, pane):
    folds = screen.table.partition_by("fold", as_dict=True)
    for row in cells_of(pane.table):
        truths = {
            str(n): screen.of_model(row["Model"], fold, screen.app.analysis.is_aggregate)
            for (n,), fold in folds.items()
        }
        values = {name: one.under(pane.shown.currentText()) for name, one in truths.items()}
        assert_shows(row["Mean"], mean_of(values.values()))
        assert_shows(row["SD"], deviation_of(values.values()))
        for name, value in values.items():
            assert_shows(row.get(name, "—"), value)


def _check_slices(screen, pane):
    column, covered = pane.by.currentText(), []
    table = screen.filtered if column == "split" else screen.table
    overall, *slices = cells_of(pane.table)
    _assert_row(screen.on(table, "Macro F1" in overall), overall)
    for row in slices:
        part = screen.on(slice_named(table, column, row[column]), "Macro F1" in row)
        if "Macro F1" not in row:
            part.take_as_slice_of(screen.truth)
        _assert_row(part, row)
        covered += part.places.tolist()
    assert sorted(covered) == screen.on(table).places.tolist()


def _check_classes(screen, rows):
    truth = screen.on(screen.table, of_all_classes=True)
    for row in rows:
        (heading, name), *cells = row.items()
        if heading == "Class":
            for header, text in cells:
                if header != "Own threshold":
                    assert_shows(text, truth.of_class(name, header))
        elif heading == "Average":
            for header, text in cells:
                assert_shows(text, truth.average(name, header))
        else:
            true, predicted = name, row["Predicted"]
            called = truth.predicted[truth.labels == true] == predicted
            assert_shows(row["Rows"], called.sum())
            assert_shows(row["Of class"], called.mean())


def _check_class_matrix(screen, plot):
    """Row by row, as it is read. An empty cell has no number."""
    truth, shapes = screen.on(screen.table, of_all_classes=True), plot.chart.backdrop(plot.view)
    texts = sorted((one.y, one.x, one.text) for one in shapes if isinstance(one, Text))
    tally = Counter(zip(truth.labels, truth.predicted, strict=True))
    assert [text for _y, _x, text in texts] == [f"{tally[pair]:,}" for pair in sorted(tally)]


def _kept(screen):
    called = screen.on(screen.table, of_all_classes=True)
    least = screen.app.analysis.least_confidence
    if least is None:
        return called, np.ones(len(called.places), bool)
    return called, np.max(list(called.scores.values()), axis=0) >= least


def _check_rows(screen, pane):
    truth, listed = screen.truth, pane.listing.indices().tolist()
    match pane.store.state.selection:
        case None:
            wanted = truth.weights > 0
            before_line = truth.flagged if screen.controls[2] else ~truth.flagged
            above = truth.places[wanted & before_line].tolist()
            assert sorted(listed[: pane.listing.line]) == above
        case InCell(cell):
            wanted = truth.cells()[cell]
        case InRange(low, high):
            wanted = (truth.scores >= low) & (truth.scores <= high)
        case ClassPair(true, predicted):
            called = screen.on(screen.table, of_all_classes=True)
            wanted = called.labels == screen.classes[true]
            wanted &= called.predicted == screen.classes[predicted]
        case ByConfidence(is_kept, true, predicted):
            called, kept = _kept(
                screen,
            )
            wanted = (kept == is_kept) | (is_kept is None)
            wanted &= true is None or called.labels == screen.classes[true]
            wanted &= predicted is None or called.predicted == screen.classes[predicted]
        case WhoIsRight(a, b, a_is_right, b_is_right, is_positive):
            of_all_classes = screen.app.analysis.is_multiclass
            shows_cuts = screen.app.store.state.page == "compare"  # no other shows both
            if not (of_all_classes or shows_cuts):
                return
            names = [screen.app.window.toolbar.model.itemText(model) for model in (a, b)]
            truth, other = _on_shared_rows(screen, names, of_all_classes)
            wanted = (truth.is_right == a_is_right) & (other.is_right == b_is_right)
            wanted &= is_positive is None or truth.labels == is_positive
    assert sorted(listed) == truth.places[wanted & (truth.weights > 0)].tolist()


def assert_screen(app, whole):
    """`whole` has a row for each case and a column for each model, empty where it gave no score.
    It has `label`, and may have weights `w`, a `split` and a `fold`."""
    screen = Screen(app, whole)
    rows = re.search(r" · ([\d,]+) (row|of)", app.window.toolbar.summary.text)[1]
    assert_shows(rows, len(screen.truth.places))
    for pane in app.panes():
        if pane.body.isVisible():
            _check(screen, pane)
            recount_decision.check(screen, pane)
            recount_calibration.check(screen, pane)

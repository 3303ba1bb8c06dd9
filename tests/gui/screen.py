"""Which rows of the file the controls and the chips say are being judged, and how."""

import operator
import re

import polars as pl

from tests.gui.driver import cells_of
from tests.gui.truths import PLACE, ClassTruth, Truth

_SIGNS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}
_SIGNS |= {"=": operator.eq, "≠": operator.ne}
_SIGNS |= {"<=": operator.le, ">=": operator.ge, "!=": operator.ne}


def where(table, column, sign, value):
    if table[column].dtype.is_numeric():
        return table.filter(_SIGNS[sign](pl.col(column), float(value)))
    return table.filter(_SIGNS[sign](pl.col(column), value))


def slice_named(table, column, name):
    """By its name in the table of slices: a value, or a range."""
    if between := re.fullmatch(r"(\S+) to < (\S+)", name):
        return where(where(table, column, "≥", between[1]), column, "<", between[2])
    sign, _, value = name.rpartition(" ")
    return where(table, column, sign or "=", value)


class Screen:
    """`whole` is the file, `filtered` what the filters leave, and `table` its split on show."""

    def __init__(self, app, whole):
        self.app, bar, chips = app, app.window.toolbar, app.window.chips
        self.classes = sorted(whole["label"].unique())
        self.whole = self.filtered = whole.with_row_index(PLACE)
        for chip in chips.filters.values():
            assert (
                chip.width() >= chip.sizeHint().width() if chip.isVisible() else chips.more.text()
            )
            self.filtered = where(self.filtered, *chip.text().split()[:3])
        assert bool(chips.split.text()) == ("split" in whole)
        split = re.match(r"Split: (\w+)", chips.split.text())
        self.table = self.filtered.filter(split=split[1]) if split else self.filtered
        has_threshold = bar.threshold.isEnabled() and bar.threshold.isVisible()
        threshold = float(bar.threshold.text()) if has_threshold else None
        self.controls = bar.model.currentText(), threshold, bar.direction.currentText() == "≤"
        self.truth = self.on(self.table)

    def on(self, table, of_all_classes=False):
        truth = Truth(self.app, table, *self.controls)
        return ClassTruth(truth, self.classes) if of_all_classes else truth

    def of_model(self, name, table, of_all_classes=False):
        """At the threshold in the table of models."""
        if of_all_classes:
            return ClassTruth(Truth(self.app, table, name, None, False), self.classes)
        [row] = (one for one in cells_of(self.app.pane("Models").table) if one["Model"] == name)
        sign, _, threshold = row["Threshold"].partition(" ")
        return Truth(self.app, table, name, float(threshold) if threshold else None, sign == "≤")

    def groups(self, table, column, of_all_classes):
        """Those in which the model on show scored a row."""
        parts = table.partition_by(column, as_dict=True)
        truths = {str(name): self.on(part, of_all_classes) for (name,), part in parts.items()}
        return {name: truth for name, truth in truths.items() if len(truth.places)}

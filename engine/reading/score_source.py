"""A record of where one model's output is in a table, which is saved with an analysis.

Detection leans on the labels and on having many rows. This records what it found, so that new rows
can be read the same way even if they have no labels, or there is only one.
"""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from ..base import display
from ..base.numerals import Mark, are_short, guess_numbers, widened
from ..base.translation import _
from ..dataset.formulas import Combination, Saving
from ..dataset.model import Conversion, Model
from .ambiguities import Question, question
from .block import Block, Form
from .classes import Classes, class_names
from .interpret import Reading
from .lists import SEPARATORS, flatten
from .schema import ModelColumns
from .table import Table

Cell = str | bool | int | float
Storage = Literal["numbers", "text", "32 bits", "rounded 32 bits"]


@dataclass(frozen=True)
class Column:
    """Where a value is in a table, and how it is stored."""

    name: str
    """Its name in a `Table`."""
    path: tuple[str, ...]
    """Its name in the file: a heading, and then any fields of a struct."""
    place: int | None = None
    """Its index within a list, from 0."""
    holds: Storage = "numbers"

    @staticmethod
    def of(name: str, table: Table) -> "Column":
        return Column(name, *_origin(name, table), _storage_of(table.cells[name]))

    def widened(self, cells: pl.Series) -> pl.Series:
        """Return 32-bit scores widened as the analysis did it, or else as they are printed."""
        if cells.dtype != pl.Float32:
            return cells
        if self.holds in ("numbers", "text"):
            return _as_printed(cells)
        return pl.Series(cells.name, widened(cells.to_numpy(), self.holds == "rounded 32 bits"))


def _as_printed(singles: pl.Series) -> pl.Series:
    return singles.cast(pl.String).cast(pl.Float64)


def _storage_of(cells: pl.Series) -> Storage:
    if cells.dtype == pl.Float64:  # it may have been widened on its way, as 0.699999988079071 was
        some = cells.drop_nulls().gather_every(len(cells) // 1000 + 1)
        singles = some.cast(pl.Float32)
        if (singles.cast(pl.Float64) == some).all() and (_as_printed(singles) != some).any():
            return "32 bits"
    if cells.dtype != pl.Float32:
        return "text" if cells.dtype == pl.String else "numbers"
    return "rounded 32 bits" if are_short(cells.to_numpy()) else "32 bits"


@dataclass(frozen=True)
class Spelling:
    cell: Cell
    meaning: str | None
    """A class; `None` if the cell says that there is no prediction."""


@dataclass(frozen=True)
class StackKey:
    """A column that says which model a row is from, and its values on this model's rows."""

    column: Column
    cells: tuple[Cell | None, ...]


@dataclass(frozen=True)
class ScoreSource:
    """How to read one model's output from new rows."""

    scores: tuple[Column, ...] = ()
    """The score, or one for each of `scored`. Beside a `prediction`, the confidence in it."""
    scored: tuple[str, ...] = ()
    """The classes that `scores` are for."""
    conversion: Conversion | None = None
    prediction: Column | None = None
    spellings: tuple[Spelling, ...] = ()
    is_percent_confidence: bool = False
    stack: tuple[StackKey, ...] = ()
    decimal: Mark | None = None
    ranks_limits: bool = True
    """Whether `<0.01` is a score."""
    no_score_codes: tuple[float, ...] = ()

    label_form: Form | None = None
    """How it is written, if a row can have several labels or a list names each score's class.

    Columns and vectors have one of `scores` for each of `scored`. A mapping is the one of `scores`,
    and a list of names the `prediction`; "paired" has both. In those, `scored` is the label that
    each number stands for, if the names are numbers.
    """
    are_flags: bool = False
    """Whether it gives yes or no for each label, and no scores."""
    blank_is_no: bool = False
    is_signed: bool = False
    """Whether a label that is left out scores minus infinity, not 0."""
    separator: str | None = None
    """The character between names, in text such as `a|b`."""

    combination: Combination | None = None
    """The formula that gives the score, if there are no `scores`."""
    saving: Saving | None = None
    """The formula that turns the score read so into the model's own."""
    inputs: tuple[Column, ...] = ()
    """The columns that those two read, in their order."""

    @property
    def columns(self) -> tuple[Column, ...]:
        return (*self.scores, self.prediction) if self.prediction else self.scores or self.inputs

    def is_hard(self, classes: tuple[str, ...]) -> bool:
        """Whether the model has no scores. A confidence ranks two classes, but no more."""
        if self.label_form:
            return self.are_flags
        return self.prediction is not None and (not self.scores or len(classes) > 2)

    def suits(self, is_multilabel: bool) -> bool:
        """Whether its form is one for that task. Scores by name serve for either."""
        return self.label_form in ("mapping", "paired") or bool(self.label_form) == is_multilabel

    def ask_for_columns(self, field: str) -> Question:
        text = _(
            "This model reads {columns}. Name one column for each, in that order.",
            columns=display.listing(column.name for column in self.columns),
        )
        return question(text, field)

    def check(self, classes: tuple[str, ...]) -> None:
        """Raise `ValueError` if no table could have been read this way."""
        meant = {*self.scored, *(spelling.meaning for spelling in self.spellings)} - {None}
        columns = *self.columns, *self.inputs, *(key.column for key in self.stack)
        count = len(self.scored)
        if self.label_form:
            is_whole = self._fits_its_form() and self.separator in (None, *SEPARATORS, " ")
        elif self.combination:
            is_whole = not (self.scores or self.prediction or count)
        elif self.prediction:
            is_whole = len(self.scores) <= 1 and not count
        else:
            is_whole = len(self.scores) == max(len(set(self.scored)), count, 1)
        conversion_fits = {None: True, "margin": count == 2, "softmax": count > 2}[self.conversion]
        have_paths = all(column.path and (column.place or 0) >= 0 for column in columns)
        are_keyed = all(key.cells for key in self.stack)
        are_known = meant <= set(classes)
        formulas = [formula for formula in (self.combination, self.saving) if formula]
        is_whole &= sum(len(formula.columns) for formula in formulas) == len(self.inputs)
        are_known &= all(formula.positive in classes and formula.is_sound for formula in formulas)
        if not (is_whole and conversion_fits and have_paths and are_keyed and are_known):
            raise ValueError(_("a model's columns do not fit its classes"))

    def _fits_its_form(self) -> bool:
        shape = len(self.scores), self.prediction is not None, self.are_flags
        if self.label_form in ("columns", "vector"):
            return shape[:2] == (len(set(self.scored)), False) and shape[0] == len(self.scored) > 0
        shapes = {
            "names": (0, True, True),
            "mapping": (1, False, False),
            "paired": (1, True, False),
        }
        return shape == shapes[str(self.label_form)]


def source_of(reading: Reading, model: Model) -> ScoreSource:
    """Return the source of one of the models of the reading's own dataset."""
    table, classes = reading.table, Classes(reading.schema.classes)
    columns, group = _columns_of(reading, model)
    common = ScoreSource(
        stack=() if group is None else _stack_keys(reading, group),
        decimal=reading.choices.decimal or table.decimal_mark,
        ranks_limits=reading.choices.limits != "text",
        no_score_codes=() if columns.block and columns.block.is_open else model.no_score_codes,
    )
    if block := columns.block:
        return _label_source(replace(common, is_signed=not model.scale.top), block, reading)
    is_predicted = model.is_hard or columns.is_confidence
    prediction = columns.prediction if is_predicted else None
    is_percent = False
    if columns.is_confidence and columns.score:
        is_percent = bool((guess_numbers(table.cells[columns.score])[0] > 1.001).any())
    return replace(
        common,
        scores=tuple(Column.of(name, table) for name in columns.scores),
        scored=tuple(classes.names[classes.index(name)] for name in columns.by_class),
        conversion=model.conversion,
        prediction=Column.of(prediction, table) if prediction else None,
        spellings=_spellings(reading, columns) if prediction else (),
        is_percent_confidence=is_percent,
    )


def _label_source(common: ScoreSource, block: Block, reading: Reading) -> ScoreSource:
    table, labels = reading.table, tuple(block.values)
    source = replace(
        common,
        label_form=block.form,
        scored=block.order if block.is_open else labels,
        are_flags=block.is_hard,
        blank_is_no=bool(block.blank_is_no),
        separator=block.separator,
    )
    if not block.is_open and len(block.columns) == len(labels):
        return replace(source, scores=tuple(Column.of(name, table) for name in block.columns))
    name, numbers = block.name.removesuffix(".*"), table.cells[block.columns[0]]
    if numbers.dtype.is_nested() and not block.is_hard:
        cells = flatten([numbers])
        numbers = cells.items if cells.values is None else cells.values
    whole = Column(name, _origin(name, table)[0], None, _storage_of(numbers))
    if block.form == "vector":
        positions = (replace(whole, name=f"{name}[{i}]", place=i) for i in range(len(labels)))
        return replace(source, scores=tuple(positions))
    if block.is_hard:
        return replace(source, prediction=whole)
    if block.names_from is None:
        return replace(source, scores=(whole,))
    names = Column(block.names_from, _origin(block.names_from, table)[0])
    return replace(source, scores=(whole,), prediction=names)


def _columns_of(reading: Reading, model: Model) -> tuple[ModelColumns, int | None]:
    """Return a model's columns, and its group of rows if models are stacked."""
    schema = reading.schema
    by_id = {columns.name: columns for columns in schema.models}
    for columns in schema.models:
        if columns.is_confidence and columns.prediction and len(schema.classes) > 2:
            by_id[columns.prediction] = by_id.pop(columns.name)
        elif columns.prediction:  # it may have turned out to be a model of its own
            rival = ModelColumns(columns.prediction, prediction=columns.prediction)
            by_id.setdefault(columns.prediction, rival)
    if schema.stack is None:
        return by_id[model.id], None
    groups = schema.stack.models.names
    if model.id in groups:
        return schema.models[0], groups.index(model.id)
    return next(
        (columns, group)
        for group, name in enumerate(groups)
        for model_id, columns in by_id.items()
        if model.id == f"{name} {model_id}"
    )


def _spellings(reading: Reading, columns: ModelColumns) -> tuple[Spelling, ...]:
    assert columns.prediction
    schema, classes = reading.schema, Classes(reading.schema.classes)
    meanings = next((m.meanings for m in schema.models if m.prediction == columns.prediction), {})
    cells = reading.table.cells[columns.prediction].drop_nulls().unique().sort()
    spellings = []
    for cell, spelt in zip(map(_as_json, cells), class_names(cells), strict=True):
        name = meanings.get(spelt, spelt)
        index = None if name in schema.gaps else classes.find(name)
        if cell is not None:
            spellings.append(Spelling(cell, None if index is None else classes.names[index]))
    return tuple(spellings)


def _stack_keys(reading: Reading, group: int) -> tuple[StackKey, ...]:
    stack, table = reading.schema.stack, reading.table
    assert stack
    is_of_model = pl.Series(stack.models.codes == group)
    return tuple(
        StackKey(
            Column.of(name, table),
            tuple(map(_as_json, table.cells[name].filter(is_of_model).unique().sort())),
        )
        for name in stack.columns
        if name in table.cells  # parts put end to end have no column, so new rows cannot tell
    )


def _as_json(cell: object) -> Cell | None:
    """Return a cell as JSON can hold it."""
    if isinstance(cell, float) and not np.isfinite(cell):
        return None if np.isnan(cell) else str(cell)
    return cell if cell is None or isinstance(cell, Cell) else str(cell)


def _origin(name: str, table: Table) -> tuple[tuple[str, ...], int | None]:
    """Return a column's path and list index in the file, undoing the tidying and the spreading."""
    whole, index = name, None
    if name not in table.kinds and (spread := re.fullmatch(r"(.*)\[([0-9]+)\]", name)):
        whole, index = spread[1], int(spread[2])
    owners = (column for column in table.kinds if whole == column or whole.startswith(f"{column}."))
    owner = whole if whole in table.kinds else max(owners, key=len, default=None)
    if owner is None:  # from a file of labels
        return (name,), None
    if whole == name == owner and table.kinds[owner].is_nested():  # a list of one
        index = 0
    heading = table.headings[owner]
    is_usable = heading and list(table.headings.values()).count(heading) == 1
    return (heading if is_usable else owner, *whole[len(owner) :].split(".")[1:]), index

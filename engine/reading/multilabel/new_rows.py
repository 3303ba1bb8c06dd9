"""Reading a multi-label model's output from new rows, by its `ScoreSource`."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from ...base.arrays import Floats, Mask
from ...base.numerals import read_numbers
from ...base.spelling import find_name
from ...base.translation import _
from ...dataset.dataset import Omission
from ...dataset.model import NO_CLASS, Model
from ..options import ReadOptions
from ..parsed import ParsedTable
from ..resolve import bad_rows
from ..score_source import Column, ScoreSource
from ..table import Table
from . import cells, families
from .block import LabelBlock
from .models import complete_scores
from .profile import LabelSpeller, file_columns


def locate(source: ScoreSource, table: Table, options: ReadOptions) -> dict[str, tuple[str, ...]]:
    """Return the table's columns by label or by list, in the source's order, or ask for them."""
    field = "predictions" if source.are_flags else "scores"
    given = (*options.scores, *options.predictions)
    if source.label_form == "columns":
        by_label = _label_columns(source, table, given, field)
        return {label: (column,) for label, column in by_label.items()}
    names = [column.name for column in source.columns]
    if source.label_form == "vector":
        names = [names[0].rpartition("[")[0]]
    names[: len(given)] = given[: len(names)]
    known, located = file_columns(table), {}
    for name in names:
        keys = families.matching(f"{name}.*", {column: column for column in known})
        if whole := find_name(name, known):
            located[whole] = known[whole]
        elif keys and source.label_form in ("mapping", "names"):
            located[f"{name}.*"] = tuple(keys.values())
        else:
            table.find(name, field)
    return located


def _label_columns(
    source: ScoreSource, table: Table, given: tuple[str, ...], field: str
) -> dict[str, str]:
    names = [column.name for column in source.scores]
    if len(given) == 1 and "*" in given[0]:
        names = [given[0].replace("*", label, 1) for label in source.scored]
    elif len(given) == len(names):
        names = list(given)
    elif given:
        raise source.ask_for_columns(field)
    columns = (name if name in table.names else table.find(name, field) for name in names)
    return dict(zip(source.scored, columns, strict=True))


def read_labels(
    parsed: ParsedTable,
    source: ScoreSource,
    labels: tuple[str, ...],
    options: ReadOptions,
    is_of_model: Mask,
) -> tuple[Model, list[Omission]]:
    """Return the model on the rows that are its own, and any bad rows."""
    block = _read_block(parsed, source, LabelSpeller(labels, keeps_case=False), options)
    if source.scored and block.is_open:
        block = block.named_by_position(source.scored)
    bad, known = list(block.bad), set(labels)
    if others := [values for label, values in block.values.items() if label not in known]:
        is_named = [values == 1 if block.is_hard else ~np.isnan(values) for values in others]
        reason = _("“{column}” has a label that the analysis does not know.", column=block.name)
        rows = np.any(is_named, axis=0) & is_of_model
        bad += bad_rows.omission(parsed.table, rows, block.columns[0], reason)
        is_of_model = is_of_model & ~rows
    if block.is_hard:
        model = Model("", "", predicted=block.flags(labels))
    else:
        lowest = -np.inf if source.is_signed else 0.0
        model = Model("", "", by_class=complete_scores(block, labels, lowest))
    if not is_of_model.all():
        model = model.on_rows(np.where(is_of_model, np.arange(len(is_of_model)), NO_CLASS))
    return model, bad


def _read_block(
    parsed: ParsedTable, source: ScoreSource, spell: LabelSpeller, options: ReadOptions
) -> LabelBlock:
    table, located = parsed.table, locate(source, parsed.table, options)
    (name, columns), *others = located.items()
    if source.label_form == "columns":
        members = {label: label_columns[0] for label, label_columns in located.items()}
        return _block_from_columns(parsed, source, columns[0], members)
    if name.endswith(".*"):
        members = {spell(column[len(name) - 1 :]): column for column in columns}
        block = replace(_block_from_columns(parsed, source, name, members), form="mapping")
        return block if block.is_hard else cells.as_sparse(block)
    if source.label_form == "vector" and len(columns) == len(source.scored):
        members = dict(zip(source.scored, columns, strict=True))
        return _block_from_columns(parsed, source, name, members)
    lists = cells.ListColumn(
        table, name, columns, read_numbers=partial(_numbers, source.columns[0])
    )
    if source.label_form == "vector":
        return lists.as_vectors(source.scored, source.are_flags)
    if source.label_form == "names":
        return replace(lists, separator=source.separator).as_names(spell)
    if source.label_form == "mapping":
        return lists.as_mapping(spell)
    return lists.as_paired(cells.ListColumn(table, *others[0], source.separator), spell)


def _block_from_columns(
    parsed: ParsedTable, source: ScoreSource, name: str, members: dict[str, str]
) -> LabelBlock:
    if source.are_flags:
        return cells.flag_columns(parsed.table, name, members, source.blank_is_no)
    block = cells.score_columns(parsed, name, members)
    saved, values = dict(zip(source.scored, source.scores, strict=False)), dict(block.values)
    for label, column in members.items():
        if (scores := parsed.table.cells[column]).dtype == pl.Float32:
            values[label] = _numbers(saved.get(label, source.scores[0]), scores)[0]
    return replace(block, values=values)


def _numbers(column: Column, scores: pl.Series) -> tuple[Floats, Mask | None]:
    widened = column.widened(scores)
    return read_numbers(scores, "point") if widened is None else (widened, None)

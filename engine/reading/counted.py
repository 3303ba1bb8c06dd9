"""Read a table that is too large for memory: the roles from a sample, and all else from counts.

Each model is counted apart, into rows of its own, so that no two are ever taken to be paired.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import narwhals as nw
import polars as pl

from ..base import display
from ..base.errors import Problem
from ..base.numerals import guess_numbers
from ..base.progress import Progress
from ..base.spelling import MISSING_NUMBERS, find_name
from ..base.translation import _, ngettext
from ..dataset.counting import Counting, Needs
from ..dataset.dataset import Dataset
from ..dataset.model import Model
from ..metrics.grid import ScoreGrid
from .ambiguities import POOL, Ambiguity, Question, question
from .formats.files import read_frame
from .formats.scans import with_numbers
from .interpret import Reading, interpret
from .options import ReadOptions
from .scales import scaled
from .schema import ModelColumns, Schema
from .table import Table
from .tally import COUNT, HIGHEST, LOWEST, Cutter, count_by, count_scores
from .unlabelled import IGNORE

_NUMBER = r"^[-+]?(inf|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)$"
_MOST_VALUES = 2_000
_MOST_GROUPS = 100
"""The combinations of values by which the rows are counted unasked, for filters and slices."""
_ABOUT_CLASSES = "positive", "exclude", "merge", "keep_na", "letter_case", "minus_100"
"""The questions that only the counts can settle, since a sample may lack a rare class."""


def read_rows_or_counts(
    table: Table, options: ReadOptions, progress: Progress, beside: Schema | None = None
) -> Reading:
    """Interpret a table, counting its rows if they were left in their engine."""
    if COUNT in table.names and any(LOWEST.format(name) in table.names for name in options.scores):
        return _read_counts(table, options, progress, beside)  # a saved analysis's copy
    if table.scan is None:
        return interpret(table, options, progress, beside)
    reading = interpret(table, options, progress, beside)
    roles = reading.schema
    if not roles.models or any(asked.field not in _ABOUT_CLASSES for asked in roles.ambiguities):
        return reading
    try:
        _check_countable(reading)
        counted = _count(reading, table.scan.needs, progress)
    except Question as raised:
        return replace(reading, schema=replace(roles, ambiguities=raised.ambiguities), built=None)
    schema = replace(counted.schema, weight=None, roles=roles.roles)
    return replace(reading, schema=schema, built=counted.built)


def _check_countable(reading: Reading) -> None:
    schema, options = reading.schema, reading.choices
    start = _("The rows of {name} are only counted.", name=reading.table.name)
    if schema.stack or schema.cluster:
        text = _("Clusters, and models in rows, need the rows themselves.")
        raise question(f"{start} {text}", POOL, "cluster" if schema.cluster else "model_columns")
    if schema.weight or schema.follow_up or options.second_file or options.copies == "once":
        text = _("Weights, follow-up, copies and second files need the rows themselves.")
        raise Problem(f"{start} {text}")
    is_converted = reading.built and any(model.conversion for model in reading.built.models)
    if (
        schema.is_multilabel
        or is_converted
        or any(m.is_confidence or m.block for m in schema.models)
    ):
        raise question(f"{start} {_('That takes one true class and one score.')}", "scores")
    if not schema.positive and any(model.by_class for model in schema.models):
        raise question(f"{start} {_('That takes one class against the rest.')}", "positive")


def _score_of(model: ModelColumns, schema: Schema) -> str | None:
    if not model.by_class:
        return model.score
    if column := model.by_class.get(find_name(str(schema.positive), model.by_class) or ""):
        return column
    raise question(_("No column scores the class {name}.", name=schema.positive), "positive")


def _count(reading: Reading, needs: Needs, progress: Progress) -> Reading:
    """Count the rows of a table whose sample has been read, and return the counts' reading."""
    table, schema, options = reading.table, reading.schema, reading.choices
    assert table.scan
    scan, design = replace(table.scan, needs=needs), schema.as_options()
    scores = [score for model in schema.models if (score := _score_of(model, schema))]
    predictions = [m.prediction for m in schema.models if m.prediction and not m.scores]
    truth = [schema.label] if schema.label else []
    keys = [*truth, *filter(None, (design["split_column"], design["fold"]))]
    keys = list(dict.fromkeys((*keys, *_columns_to_count_by(reading, needs, keys))))
    if nested := [name for name in (*keys, *scores, *predictions) if name not in table.headings]:
        text = _("“{column}” must be a column of its own to be counted.", column=nested[0])
        raise Problem(text)
    frame = scan.frame.rename({old: new for new, old in table.headings.items() if old != new})
    for name in scores:
        if frame.collect_schema()[name] == nw.String:
            frame = frame.with_columns(_numeral(name, reading).alias(name))
    scan = replace(scan, frame=frame)

    def tallies() -> Iterator[pl.DataFrame]:
        for name in scores:
            numbers, sample = guess_numbers(table.frame[name])[0], table.frame
            top = scaled(Model(name, name, numbers), [name], options.scale_for(name))[0].scale.top
            if sample[name].dtype == pl.String:
                sample = sample.with_columns(pl.Series(name, numbers))
            yield count_scores(scan, sample, name, keys, truth, top, progress)
        for name in predictions:
            yield count_by(scan, [*keys, name], None, Cutter(None), progress).drop_nulls(name)

    asked = (*scores, None, *predictions, None, *keys), needs.thresholds, options.scales
    key = asked, options.decimal, options.skip_bad_rows
    with scan.guard():
        if (stacked := scan.tallies.get(key)) is None:
            stacked = pl.concat((rows.sort(pl.all()) for rows in tallies()), how="diagonal_relaxed")
            scan.tallies.clear()
            scan.tallies[key] = stacked
    counts = read_frame(stacked, table.name)
    if table.path and not scan.can_seek:
        counts = replace(counts, cells=with_numbers(counts.frame))
    named = replace(
        options, label=schema.label, scores=tuple(scores), predictions=tuple(predictions),
        split_column=design["split_column"], fold=design["fold"], features=(), id=None,
        class_order=options.class_order if predictions else (), patterns=(),
        positive=options.positive or (schema.positive if len(schema.classes) > 2 else None),
    )  # fmt: skip

    def again(needs: Needs, progress: Progress) -> Dataset:
        return _count(reading, needs, progress).dataset

    counted = _read_counts(
        counts, named, progress, reading.beside, Counting(scan.rows, needs, again)
    )
    if counted.built is None:
        raise Question(*counted.schema.ambiguities)
    columns = replace(counted.built.columns, uncounted=table.names - counts.names)
    return replace(counted, built=replace(counted.built, roles=schema.roles, columns=columns))


def _numeral(column: str, reading: Reading) -> nw.Expr:
    """Return a column of text as an engine can cast it, with a null for a missing score."""
    text = nw.col(column).str.strip_chars().str.to_lowercase()
    if (reading.choices.decimal or reading.table.decimal_mark) == "comma":
        text = text.str.replace_all(",", ".", literal=True)
    is_kept = ~text.is_in(sorted(MISSING_NUMBERS))
    return nw.when(text.str.contains(_NUMBER) if reading.choices.skip_bad_rows else is_kept).then(
        text
    )


def _columns_to_count_by(reading: Reading, needs: Needs, keys: list[str]) -> list[str]:
    """Return the columns that were asked for, and then any others that make few groups."""
    sample, outputs = reading.table.frame, reading.schema.output_columns
    asked = (
        find_name(name, sample.columns) for name in (*needs.columns, *reading.choices.features)
    )
    chosen = [name for name in dict.fromkeys(asked) if name and name not in outputs]
    chosen = [name for name in chosen if sample[name].n_unique() <= _MOST_VALUES]
    plain = (cells for cells in sample if needs.may_slice and not cells.dtype.is_nested())
    for cells in sorted(plain, key=pl.Series.n_unique):
        if cells.name in reading.table.headings and cells.name not in (*outputs, *keys, *chosen):
            is_few = cells.n_unique() <= _MOST_GROUPS
            if is_few and sample[[*chosen, cells.name]].n_unique() <= _MOST_GROUPS:
                chosen.append(cells.name)
    return chosen


def _read_counts(
    counts: Table,
    options: ReadOptions,
    progress: Progress,
    beside: Schema | None,
    counting: Counting | None = None,
) -> Reading:
    """Read a table of counts, and give each model its grid."""
    ends = [end.format(name) for name in options.scores for end in (LOWEST, HIGHEST)]
    named = replace(options, count=COUNT, pool=True, copies="keep", score_of="positive")
    named = replace(named, features=tuple(ends), are_separate_models=True)
    reading = interpret(counts, named, progress, beside)
    if (dataset := reading.built) is None:
        return reading
    frame = counts.frame
    sizes = [int(frame.filter(pl.col(m.id).is_not_null())[COUNT].sum()) for m in dataset.models]
    counting = counting or Counting(max(sizes), Needs(), None)
    gaps = [
        ngettext(
            "{model} has no answer on {count} row, which it leaves out.",
            "{model} has no answer on {count} rows, which it leaves out.",
            counting.rows - size,
            model=model.name,
            count=display.count(counting.rows - size),
        )
        for model, size in zip(dataset.models, sizes, strict=True)
        if size < counting.rows
    ]
    dataset = replace(
        dataset,
        models=tuple(map(partial(_with_grid, frame), dataset.models)),
        columns=replace(dataset.columns, outputs=dataset.columns.outputs.union(ends)),
        omissions=(),  # which would number the counts, and not the rows
        notes=(*gaps, *dataset.notes),
        counting=counting,
    )
    if dataset.labelled is not None and dataset.has_labels and options.unlabelled != "ignore":
        text = _("Some rows have no label. No estimate for them can be made from counts.")
        asked = replace(reading.schema, ambiguities=(Ambiguity(text, (IGNORE,)),))
        return replace(reading, schema=asked, built=None)
    return replace(reading, choices=options, built=dataset)


def _with_grid(counts: pl.DataFrame, model: Model) -> Model:
    if model.is_hard:
        return model
    names = LOWEST.format(model.id), model.id, HIGHEST.format(model.id)
    cells = counts[list(names)].drop_nulls().unique().sort(model.id)
    grid = ScoreGrid(*(column.cast(pl.Float64).to_numpy() for column in cells))
    return replace(model, grid=grid) if len(grid.mixed) else model

"""A dataset with the tables that it was made from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..analysis.combining import with_combination
from ..analysis.savings import base_of
from ..base import display
from ..base.arrays import Ints
from ..base.errors import Problem
from ..base.numerals import Mark, read_numbers
from ..base.progress import Progress
from ..base.spelling import compact, unused_name
from ..base.translation import N_, _, ngettext
from ..dataset import combine
from ..dataset.dataset import Dataset, Merging
from ..dataset.expected_saving import savings_in
from ..dataset.follow_up import at_horizon
from ..dataset.merging import merged
from ..dataset.model import NO_CLASS, Model
from ..dataset.overlap import spanning_clusters
from ..reading.classes import Classes
from ..reading.conventions import PREDICTION_WORDS, SCORE_WORDS, is_person_name, tokens
from ..reading.interpret import Reading
from ..reading.join import matching_rows
from ..reading.limits import MOST_MODELS, check_labels
from ..reading.score_source import Column, ScoreSource, source_of
from ..reading.table import Table
from ..sections.dataset.descriptions import row_count


@dataclass(frozen=True, eq=False)
class Study:
    main: Reading
    test: Reading | None
    """More rows for the same models, which lead while those of `main` serve for tuning."""
    added: tuple[Reading, ...]
    """More models for the same rows."""
    dataset: Dataset
    copied_from: tuple[Path, ...] = ()
    """Files whose tables were saved as copies. They are still not to be written to."""

    @staticmethod
    def of(main: Reading, test: Reading | None = None, added: Sequence[Reading] = ()) -> "Study":
        others = [reading.dataset for reading in (test, *added) if reading]
        classes = Classes.of({name for part in (main.dataset, *others) for name in part.classes})
        dataset = main.dataset
        if others:
            dataset = _widened(main, classes.names)
        if test:
            _check_same_labels(main, test)
            dataset = _with_test_rows(dataset, _widened(test, classes.names))
        if added:
            name_of = _file_namer([reading.table for reading in (main, *added)])
            dataset = replace(dataset, models=_named(dataset.models, name_of(main.table)))
            as_read = dataset  # which still knows the places of rows that were left out
            for number, reading in enumerate(added):
                other = _widened(reading, classes.names)
                rows = matching_rows(as_read, other, reading.choices.id)
                dataset = _with_models(dataset, other, rows, number, name_of(reading.table))
        options, mark = main.choices, main.choices.decimal or main.table.decimal_mark
        if options.shared_rows:
            dataset = combine.on_shared_rows(dataset)
        if how := options.per_cluster:
            dataset = merged(Merging(dataset, how, options.order_by, dataset.positive, mark))
        if (column := main.schema.follow_up) and main.choices.horizon:
            times = read_numbers(dataset.columns.cells(column), mark)[0]
            dataset = at_horizon(dataset, column, times, main.choices.horizon)
        sources = [*_label_source(main), *(_label_source(test) if test else ())]
        if sources:
            dataset = replace(dataset, notes=tuple(dict.fromkeys((*sources, *dataset.notes))))
        return Study(main, test, tuple(added), _with_spanning_clusters(dataset))

    def source_of(self, model: int) -> ScoreSource:
        """Return the columns in which a model has its output, in its own table."""
        models = self.dataset.models
        if saving := models[model].saving:
            source = self.source_of(base_of(saving, self.dataset))
            costs = map(self._input, saving.columns)
            return replace(source, saving=saving, inputs=(*source.inputs, *costs))
        if combination := models[model].combination:
            inputs = tuple(map(self._input, combination.columns))
            return ScoreSource(decimal=self.decimal_mark, combination=combination, inputs=inputs)
        readings = self.main, *self.added
        owners = [(reading, output) for reading in readings for output in reading.dataset.models]
        return source_of(*owners[model - len(savings_in(self.dataset))])

    def _input(self, name: str) -> Column:
        table, name = self.main.table, self.dataset.columns.find(name)
        return Column.of(name, table) if name in table.cells else Column(name, (name,))

    @property
    def decimal_mark(self) -> Mark | None:
        return self.main.choices.decimal or self.main.table.decimal_mark

    def combined(self, progress: Progress) -> "Study":
        """Return it with the regression that its options ask for, fitted on its labels."""
        if not (terms := self.main.choices.combine):
            return self
        return replace(
            self, dataset=with_combination(self.dataset, terms, self.decimal_mark, progress)
        )

    @property
    def readings(self) -> list[Reading]:
        return [reading for reading in (self.main, self.test, *self.added) if reading]

    @property
    def of_rows(self) -> list[Reading]:
        """The readings that give rows, and not only models."""
        return [reading for reading in (self.main, self.test) if reading]

    @property
    def tables(self) -> list[Table]:
        """The tables that were read, labels' files included."""
        pairs = ((reading.table, reading.table.labels_from) for reading in self.readings)
        return [table for pair in pairs for table in pair if table]

    @property
    def inputs(self) -> list[Path]:
        """The files that this came from, which are never written to."""
        return [*(table.path for table in self.tables if table.path), *self.copied_from]

    @property
    def is_only_in_memory(self) -> bool:
        return any(table.path is None for table in self.tables)

    @property
    def folder(self) -> Path:
        """The folder that the paths in its cells are relative to."""
        return self.main.table.path.parent if self.main.table.path else Path.cwd()


def added_id(number: int, model_id: str) -> str:
    """Return the id of an added table's model, so that two tables can each have a `score`."""
    return f"{number + 2}:{model_id}"


def _widened(reading: Reading, classes: tuple[str, ...]) -> Dataset:
    if not reading.dataset.is_multilabel:
        return combine.with_classes(reading.dataset, classes)
    check_labels(len(classes), reading.table.name)
    truth = reading.schema.truth
    return combine.with_labels(reading.dataset, classes, truth is not None and truth.is_open)


def _check_same_labels(main: Reading, test: Reading) -> None:
    """Refuse a missing column of a label. A list of names may happen never to hold one."""
    for reading, other in (main, test), (test, main):
        ours, theirs = reading.schema.truth, other.schema.truth
        if ours is None or theirs is None or ours.is_open:
            continue
        if missing := [name for name in theirs.values if name not in ours.values]:
            text = _(
                "{name} lacks these labels: {labels}.",
                name=reading.table.name,
                labels=display.listing(missing),
            )
            raise Problem(text)


def _label_source(reading: Reading) -> Iterator[str]:
    table = reading.table
    label = reading.schema.truth.columns[0] if reading.schema.truth else reading.schema.label
    if table.labels_from and label in table.joined:
        yield _("The true labels are from {name}.", name=table.labels_from.name)


def _with_spanning_clusters(dataset: Dataset) -> Dataset:
    """Note the people who span the splits, though each may have only one row in a split."""
    names = dataset.columns.names
    people = [name for name in names if is_person_name(name)]
    column = dataset.sampling.cluster_column or next(iter(people), None)
    if not (dataset.split and column in names and (spanning := spanning_clusters(dataset, column))):
        return dataset
    note = _(
        "Of the {total} values of “{column}” in {split}, another split has {count} too. The "
        "results may be better than they would be for new ones.",
        total=display.count(spanning.total),
        column=column,
        split=dataset.split.headline,
        count=display.count(spanning.count),
    )
    return replace(dataset, spanning=spanning, notes=(note, *dataset.notes))


def _with_test_rows(dataset: Dataset, test: Dataset) -> Dataset:
    if test.label is None:
        raise Problem(_("{name} has no true labels, which test rows need.", name=test.name))
    if test.split:
        text = _("{name} has splits of its own. Open it by itself to use them.", name=test.name)
        raise Problem(text)
    return combine.with_test_rows(dataset, test)


def _with_models(
    dataset: Dataset, other: Dataset, rows: Ints, number: int, file_name: str
) -> Dataset:
    if dataset.has_many_classes and not other.has_many_classes:
        text = _(
            "{name} has one score, and these {count} classes need one each.",
            name=other.name,
            count=len(dataset.classes),
        )
        raise Problem(text)
    if len(dataset.models) + len(other.models) > MOST_MODELS:
        raise Problem(_("That would be more models than the limit, {limit}.", limit=MOST_MODELS))
    is_matched = rows >= 0
    if not is_matched.any():
        raise Problem(_("{name} is not about the same rows: no id matches.", name=other.name))
    theirs, ours = other.truth[rows[is_matched]], dataset.truth[is_matched]
    differs = (theirs != ours) & (theirs != NO_CLASS) & (ours != NO_CLASS)
    differing = np.count_nonzero(differs.any(1) if dataset.is_multilabel else differs)
    if other.label and differing:
        text = N_("{name} is not about the same rows: its truth differs on {rows}.")
        raise Problem(_(text, name=other.name, rows=row_count(int(differing))))
    taken, models = dataset.model_names(dataset.positive), []
    for model in _named(other.models, file_name):
        name = model.name_for(dataset.classes.index(dataset.positive or dataset.classes[0]))
        if name in taken:
            model = _renamed(model, unused_name(f"{name} {file_name}".strip(), taken))
        models.append(replace(model, id=added_id(number, model.id)).on_rows(rows))
    notes = [*dataset.notes, *other.notes]
    if unmatched := len(other) - int(np.count_nonzero(is_matched)):
        notes.append(
            ngettext(
                "{count} row of {name} matches none here, and is not used.",
                "{count} rows of {name} match none here, and are not used.",
                unmatched,
                count=display.count(unmatched),
                name=other.name,
            )
        )
    return replace(
        combine.with_models(dataset, models),
        omissions=dataset.omissions + combine.omissions_from(other),
        notes=tuple(dict.fromkeys(notes)),
    )


def _file_namer(tables: Sequence[Table]) -> Callable[[Table], str]:
    """Return a function that names a table by its file, or by its folder if files share a name."""
    stems = [table.name.partition(".")[0] for table in tables]

    def name_of(table: Table) -> str:
        stem = table.name.partition(".")[0]
        return table.path.parent.name if table.path and stems.count(stem) > 1 else stem

    return name_of


def _named(models: Sequence[Model], file_name: str) -> tuple[Model, ...]:
    """Return the models. A lone one with a plain name, such as `score`, takes the table's."""
    if len(models) > 1:
        return tuple(models)
    [model] = models
    words = tokens(model.name) - {compact(model.name)} or {compact(model.name)}
    is_plain = words <= SCORE_WORDS | PREDICTION_WORDS | {"y"}
    return (_renamed(model, file_name) if is_plain and file_name else model,)


def _renamed(model: Model, name: str) -> Model:
    return replace(model, name=name, names_by_class={})

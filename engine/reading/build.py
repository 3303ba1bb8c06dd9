"""Build a `Dataset` from a schema with no ambiguities. Nothing here guesses or asks."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Floats, Ints, Mask, Weights, as_weights, pick
from ..base.errors import Problem
from ..base.numerals import are_short
from ..base.translation import _, ngettext
from ..dataset import combine
from ..dataset.cells import batches, is_streamed
from ..dataset.columns import Columns
from ..dataset.dataset import Dataset, Omission, Sampling
from ..dataset.model import NO_CLASS, Model, StreamedScores
from ..dataset.roles import Role
from ..metrics.ranking import Ranking
from ..metrics.thresholds import default_threshold, shortest_threshold
from . import bad_rows, conventions
from .block import Block
from .classes import Classes
from .layouts.confidence import is_separated, predicting_model
from .layouts.pairing import agree
from .layouts.repeated_folds import with_repeats
from .layouts.repeats import cluster_codes
from .layouts.scores import nearest_names
from .options import ReadOptions
from .parsed import ParsedTable
from .scales import scaled
from .schema import ModelColumns, Schema


def build(parsed: ParsedTable, schema: Schema, options: ReadOptions) -> Dataset:
    return _Builder(parsed, schema, options).dataset()


class _Builder:
    """Builds one dataset. Its arrays cover every row of the table until `dataset` selects some."""

    def __init__(self, parsed: ParsedTable, schema: Schema, options: ReadOptions) -> None:
        self.parsed, self.table, self.schema, self.options = parsed, parsed.table, schema, options
        self.classes = Classes(schema.classes)
        self.notes = list(schema.notes)

    def dataset(self) -> Dataset:
        schema, table = self.schema, self.table
        models = self._models()
        models[: len(schema.models)] = map(self._left_in_file, schema.models, models)
        truth, unusable = self._truth(), np.zeros(table.cells.height, bool)
        if schema.label and schema.excluded and not schema.truth:
            unusable |= self.parsed.classes(schema.label).rows_of(schema.excluded)
        if schema.weight:
            unusable |= self.parsed.unusable_weights(schema.weight)
        rows = np.flatnonzero(~unusable) if unusable.any() else None
        unread = sum(len(omission.lines) for omission in (*table.malformed, *table.omitted))
        dataset = Dataset(
            table.name, schema.label, schema.classes, truth, schema.positive, tuple(models),
            self._columns(), split=schema.split, folds=schema.folds,
            omissions=(*table.malformed, *table.omitted, *self._omissions()),
            dropped_rows=unread + int(np.count_nonzero(unusable)), roles=schema.roles,
        )  # fmt: skip
        if rows is not None:
            dataset = combine.on_rows(dataset, rows)
        dataset = self._unstacked(replace(dataset, sampling=self._sampling(rows)), rows)
        return with_repeats(replace(dataset, notes=tuple(self.notes)))

    def _models(self) -> list[Model]:
        self.notes += self.schema.truth.notes if self.schema.truth else ()
        models = [self._scaled_model(columns) for columns in self.schema.models]
        self._note_limits()
        for column, cause in self.table.unreadable.items():
            self.notes.append(_("“{column}” is left out. {reason}", column=column, reason=cause))
        scored = {model.name: model for model in models if not model.is_hard}
        for column in self.schema.other_predictions if scored else ():
            self._note_cut(column, [scored[name] for name in nearest_names(column, list(scored))])
        rivals = list(map(self._compare_with_saved, self.schema.models, models))
        return models + rivals[0]

    def _left_in_file(self, columns: ModelColumns, model: Model) -> Model:
        """Return the model without its array, if that is a streamed column just as it stands."""
        cells, column = self.table.cells, columns.score
        if not (
            column and is_streamed(cells, column) and model.score is self.parsed.numbers(column)
        ):
            return model
        kind = cells.sample[column].dtype
        if kind not in (pl.Float32, pl.Float64):
            return model
        rounds = kind == pl.Float32 and all(are_short(b.to_numpy()) for b in batches(cells, column))
        return replace(model, score=StreamedScores(cells, column, rounds, model.covered))

    def _truth(self) -> Ints:
        schema, height = self.schema, self.table.cells.height
        if block := schema.truth:
            return block.flags(schema.classes, 0 if block.is_open else NO_CLASS)
        if schema.label:
            return self._class_indices(schema.label)
        shape = (height, len(schema.classes)) if schema.is_multilabel else (height,)
        return np.full(shape, NO_CLASS, np.int8, order="F")

    def _class_indices(self, column: str) -> Ints:
        meanings = next((m.meanings for m in self.schema.models if m.prediction == column), {})
        gaps = self.schema.unlabelled if column == self.schema.label else self.schema.gaps
        return self.parsed.classes(column).renamed(meanings).recoded(self.classes, gaps)

    def _note_limits(self) -> None:
        for column, count in self.parsed.beyond_limits.items():
            self.notes.append(
                ngettext(
                    "{count} value in “{column}” is given as under or over a limit, and ranks just "
                    "beyond it.",
                    "{count} values in “{column}” are given as under or over a limit, and rank "
                    "just beyond it.",
                    count,
                    column=column,
                    count=display.count(count),
                )
            )

    def _note_cut(self, column: str, models: list[Model]) -> None:
        """Note where a saved prediction departs from the cut of the model that it fits best."""
        if self.schema.positive is None:
            return
        saved, positive = self._class_indices(column), self.classes.index(self.schema.positive)
        fits = []
        for model in models:
            scores = model.scores_for(positive)
            if (known := (saved != NO_CLASS) & ~np.isnan(scores)).any():
                name = model.name_for(positive)
                fits.append(_disagreement(name, column, scores[known], saved[known] == positive))
        self.notes += filter(None, min(fits, default=(0, ""))[1:])

    def _scaled_model(self, columns: ModelColumns) -> Model:
        scale = self.options.scale_for(columns.name)
        if columns.block:
            return self._block_model(columns.block, columns.name, scale)
        model, notes = scaled(self._model(columns), columns.scores, scale)
        self.notes += notes
        return model

    def _block_model(self, block: Block, name: str, scale: str | None) -> Model:
        """Return a block's model. Labels do not compete, so their scores are never converted."""
        labels = self.classes.names
        self.notes += block.notes
        if not block.is_open and (unscored := [k for k in labels if k not in block.values]):
            note = _(
                "{model} says nothing of these labels, so it never predicts them: {labels}.",
                model=name,
                labels=display.listing(unscored),
            )
            self.notes.append(note)
        if block.is_hard:
            return Model(name, name, predicted=block.flags(labels))
        scores = {i: block.values[label] for i, label in enumerate(labels) if label in block.values}
        model, notes = scaled(Model(name, name, by_class=scores), [name], scale, False)
        self.notes += notes
        if block.is_open and block.gaps():
            note = _(
                "A label that a row of “{column}” leaves out has the lowest score.",
                column=block.name.removesuffix(".*"),
            )
            self.notes.append(note)
        mended = replace(block, values={labels[i]: values for i, values in model.by_class.items()})
        return replace(model, by_class=mended.scores(labels, not model.scale.top))

    def _model(self, columns: ModelColumns) -> Model:
        name = columns.name
        if columns.by_class:
            return self._per_class_model(columns)
        if columns.score and not columns.is_confidence:
            scores = self.parsed.numbers(columns.score)
            has_limits = bool(self.parsed.beyond_limits.get(columns.score))
            return Model(name, name, score=scores, has_limits=has_limits)
        assert columns.prediction, "a model has scores or predictions, and a confidence both"
        predicted = self._class_indices(columns.prediction)
        confidences = self.parsed.numbers(columns.score) if columns.score else None
        if columns.score and len(self.classes.names) > 2:
            name = columns.prediction
        elif columns.score:
            self.notes.append(
                _(
                    "“{score}” is the confidence in the predicted class, and was turned into the "
                    "probability of the positive one.",
                    score=columns.score,
                )
            )
        return predicting_model(name, predicted, confidences, len(self.classes.names))

    def _per_class_model(self, columns: ModelColumns) -> Model:
        names = {self.classes.index(name): column for name, column in columns.by_class.items()}
        by_class = self.parsed.class_scores(columns.by_class, self.classes)
        unscored = [name for index, name in enumerate(self.classes.names) if index not in names]
        if unscored:
            self.notes.append(
                _(
                    "No column scores these classes, so they are never predicted: {classes}.",
                    classes=display.listing(unscored),
                )
            )
        if len(self.classes.names) > 2:
            return Model(columns.name, columns.name, by_class=by_class)
        return Model(columns.name, columns.name, by_class=by_class, names_by_class=names)

    def _compare_with_saved(self, columns: ModelColumns, model: Model) -> list[Model]:
        """Note where a saved prediction departs from its scores; return it if it is a model too."""
        if columns.prediction is None or model.is_hard:
            return []
        if not model.by_class or len(self.classes.names) <= 2:
            self._note_cut(columns.prediction, [model])
            return []
        saved = self._class_indices(columns.prediction)
        known = pick(saved != NO_CLASS, model.covered)
        differing = int(np.count_nonzero(pick(model.winners() != saved, model.covered) & known))
        if not differing:
            return []
        note = ngettext(
            "“{column}” is not the top-scoring class on {count} row.",
            "“{column}” is not the top-scoring class on {count} rows.",
            differing,
            column=columns.prediction,
            count=display.count(differing),
        )
        self.notes.append(note)
        return (
            [Model(columns.prediction, columns.prediction, predicted=saved)] if known.all() else []
        )

    def _omissions(self) -> Iterator[Omission]:
        schema = self.schema
        if truth := schema.truth:
            reason = _("There are no true labels in “{column}”.", column=truth.name)
            yield from truth.bad
            yield from bad_rows.omission(self.table, truth.blank, truth.columns[0], reason, True)
        for block in schema.outputs:
            missing = np.any([block.blank, *(() if block.is_open else block.gaps().values())], 0)
            reason = _("“{column}” lacks an answer for some or all labels.", column=block.name)
            yield from block.bad
            yield from bad_rows.omission(self.table, missing, block.columns[0], reason)
        if not schema.is_multilabel:
            yield from self._missing_classes_and_scores()
        if schema.weight:
            yield from bad_rows.bad_weights(self.parsed, schema.weight)

    def _missing_classes_and_scores(self) -> Iterator[Omission]:
        schema, parsed = self.schema, self.parsed
        class_columns = [schema.label] if schema.label else []
        for model in schema.models:
            for column in () if model.block else model.scores:
                yield from bad_rows.text_among_scores(parsed, column)
                yield from bad_rows.missing_scores(parsed, column)
            if model.prediction and (model.is_confidence or not model.scores):
                class_columns.append(model.prediction)
        for column in dict.fromkeys(class_columns):
            reason = _("There is no class in “{column}”.", column=column)
            missing = parsed.classes(column).rows_of(schema.gaps)
            if column != schema.label:
                missing = self._class_indices(column) == NO_CLASS
            yield from bad_rows.omission(
                self.table, missing, column, reason, column == schema.label
            )
        if schema.label and schema.excluded:
            reason = _(
                "The true class is {classes}, which is excluded.",
                classes=display.listing(sorted(schema.excluded)),
            )
            rows = parsed.classes(schema.label).rows_of(schema.excluded)
            yield from bad_rows.omission(self.table, rows, schema.label, reason)

    def _columns(self) -> Columns:
        schema, table = self.schema, self.table
        ids = filter(conventions.is_index_name, self.table.columns)
        truth = (column.name for column in schema.roles if column.role is Role.TRUTH)
        bookkeeping = {schema.weight, schema.cluster, schema.follow_up, *ids, *truth}
        return Columns(
            table.frame.drop(*table.unreadable) if table.unreadable else table.cells,
            outputs=frozenset(schema.output_columns),
            bookkeeping=frozenset(filter(None, bookkeeping)),
            match_case=self.options.letter_case == "keep",
            date_order=self.options.date_order,
        )

    def _weights(self, column: str, rows: Ints | None) -> Weights:
        """Return the weights: integers only for counts, since an amount in cents is whole too."""
        values = pick(self.parsed.numbers(column), rows)
        is_named_so = self.parsed.profiles[column].key in conventions.COUNT_NAMES
        return as_weights(values) if self.options.count or is_named_so else values

    def _sampling(self, rows: Ints | None) -> Sampling:
        weight, cluster = self.schema.weight, self.schema.cluster
        weights = self._weights(weight, rows) if weight else None
        if weights is not None and not weights.any():
            raise Problem(_("Every weight in “{column}” is zero, so no rows count.", column=weight))
        names = conventions.WEIGHT_NAMES | conventions.COUNT_NAMES
        named = (c for c in self.parsed.profiles.values() if c.key in names and c.is_numeric)
        spare = next((c.name for c in named if c.name not in self.options.columns), None)
        if spare and weight is None:
            note = _("“{column}” is not used as a weight: every row counts once.", column=spare)
            self.notes.append(note)
        clusters = pick(cluster_codes(self.table.cells[cluster]), rows) if cluster else None
        return Sampling(weights, weight, clusters, cluster)

    def _unstacked(self, dataset: Dataset, rows: Ints | None) -> Dataset:
        stack = self.schema.stack
        if stack is None:
            return dataset
        if stack.cases is None and len(stack.models.names) > 1:
            self.notes.append(
                _(
                    "The rows of the models in {columns} match neither by id nor by order, so each "
                    "is judged on its own rows and none is tested against another.",
                    columns=display.listing(stack.columns),
                )
            )
        cases = np.arange(len(dataset)) if stack.cases is None else pick(stack.cases, rows)
        models = stack.models.on_rows(rows)
        if (labelled := dataset.labelled) is not None:  # a blank beside a label is a model's gap
            kept = np.flatnonzero(labelled | ~np.isin(cases, cases[labelled]))
            dataset = replace(dataset, dropped_rows=dataset.dropped_rows + len(cases) - len(kept))
            dataset, models, cases = (
                combine.on_rows(dataset, kept),
                models.on_rows(kept),
                cases[kept],
            )
        if dataset.folds and not agree(dataset.folds.codes, cases):
            self.notes.append(_("The models have different folds, so none are shown."))
            dataset = replace(dataset, folds=None)
        return combine.unstacked(dataset, models, cases)


def _disagreement(name: str, column: str, scores: Floats, flagged: Mask) -> tuple[int, str]:
    """Return 0 if a prediction is the default cut; or a note, with 1 if it is another, or 2."""
    ranking = Ranking.of(flagged, scores)
    default = default_threshold(ranking)
    counts = ranking.at(default)
    differing = counts.fp + counts.fn
    if not differing:
        return 0, ""
    fields = {
        "column": column,
        "score": name,
        "default": display.in_full(default),
        "count": display.count(differing),
    }
    if not is_separated(scores, flagged):
        return 2, ngettext(
            "“{column}” differs from {score} ≥ {default} on {count} row, and no threshold "
            "reproduces it.",
            "“{column}” differs from {score} ≥ {default} on {count} rows, and no threshold "
            "reproduces it.",
            differing,
            **fields,
        )
    lowest = scores[flagged].min() if flagged.any() else np.nextafter(scores.max(), np.inf)
    return 1, ngettext(
        "“{column}” differs from {score} ≥ {default} on {count} row; they agree at {score} ≥ "
        "{cut}.",
        "“{column}” differs from {score} ≥ {default} on {count} rows; they agree at {score} ≥ "
        "{cut}.",
        differing,
        cut=display.in_full(shortest_threshold(ranking, lowest)),
        **fields,
    )

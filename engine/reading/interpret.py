"""From a table and a person's choices to `Predictions`, asking wherever there is doubt."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from .. import words
from ..arrays import Floats, Ints, as_weights, pick
from ..predictions import Model, Predictions
from ..problems import Problem, Progress, Question, silent
from .choices import Choices
from .classes import (
    ClassColumn,
    Classes,
    class_name,
    counterpart,
    gap_names,
    merge_case,
)
from .conventions import CONFIDENCE_NAMES, GAP_OR_CLASS, compact, fold
from .formats import read_table
from .join import id_column, join_labels
from .roles import NAME_THE_LABEL, Roles, Source
from .saved_predictions import disagreement, from_confidence, is_confidence
from .sieve import Sieve
from .table import Table


def load(path: str | PathLike[str], **choices: Any) -> Predictions:
    """Open a file. Keywords are the fields of `Choices`, such as `label="y", scores=("a",)`."""
    chosen = Choices(**choices)
    return interpret(read_table(Path(path), chosen.sheet), chosen)


def interpret(table: Table, choices: Choices, progress: Progress = silent) -> Predictions:
    if choices.sheet is None and len(table.rivals) > 1:
        doubt = f"Several sheets hold predictions: {words.listing(table.rivals)}."
        raise Question("sheet", doubt, "Name one with --sheet.")
    joined, choices = _with_labels(table, choices, progress)
    progress("Reading the columns", None)
    return _Reading(joined, replace(choices, sheet=table.sheet), progress).predictions(table)


def best_guess(table: Table, choices: Choices) -> tuple[Table, Choices, Sequence[str]]:
    """The roles and the classes, as far as they can be settled while a question is still open."""
    classes = Classes(())
    with suppress(Problem):
        table, joined = _with_labels(table, replace(choices, skip_bad_rows=True), silent)
        choices = replace(choices, id=joined.id)
        roles = Roles(table, choices)
        choices = replace(choices, label=roles.label)
        classes = Classes.of(ClassColumn.of(table.frame[roles.label], "label").names)
        choices = _with_sources(choices, roles.sources(classes))
    return table, choices, classes.names


def _with_labels(table: Table, choices: Choices, progress: Progress) -> tuple[Table, Choices]:
    if choices.labels_file is None:
        return table, choices
    labels = read_table(Path(choices.labels_file), None, progress)
    key = id_column(table, labels, choices)
    joined = join_labels(table, labels, key, choices)
    return joined, replace(choices, id=key, labels_file=labels.path)


def _with_sources(choices: Choices, sources: Sequence[Source]) -> Choices:
    return replace(
        choices,
        scores=tuple(column for source in sources for column in source.columns),
        predictions=tuple(source.prediction for source in sources if source.prediction),
    )


class _Reading:
    """Every array here has an element for each row of the table, until the last step."""

    def __init__(self, table: Table, choices: Choices, progress: Progress) -> None:
        self.table, self.choices = table, choices
        self.sieve = Sieve(table, choices)
        if table.frame.is_empty():
            raise Problem(f"{table.name} has no rows left to use.")
        self.roles = Roles(table, choices)
        self.label = ClassColumn.of(table.frame[self.roles.label], "label")
        self.sources = self.roles.sources(self._likely_classes())
        self.notes: list[str] = []
        self.scores: dict[str, Floats] = {}
        columns = [column for source in self.sources for column in source.columns]
        for done, column in enumerate(columns):
            progress("Reading the scores", done / len(columns))
            self.scores[column] = self.sieve.scores(column)
        self.weights = self.sieve.weights(self.roles.weight) if self.roles.weight else None
        self.predicted = {
            source.prediction: ClassColumn.of(table.frame[source.prediction], "predictions")
            for source in self.sources
            if source.prediction
        }
        self.classes = self._settle_classes()

    def _likely_classes(self) -> Classes:
        """Enough to recognise columns by, before any question about the classes is asked."""
        names = [
            n for n in self.label.names if self.choices.keep_na or n.lower() not in GAP_OR_CLASS
        ]
        merged = {fold(name): name for name in names if name}
        is_exact = len(merged) > 2 and self.choices.letter_case != "merge"
        return Classes.of(names if is_exact else merged.values())

    def _settle_classes(self) -> Classes:
        gaps = gap_names(self.label, list(self.predicted.values()), self.choices)
        hard = [
            self.predicted[s.prediction] for s in self.sources if s.prediction and not s.columns
        ]
        for column in (self.label, *hard):
            self.sieve.drop(column.rows_of(gaps), f"no class in “{column.column}”", column.column)
        names = set(self.label.present(self.sieve.kept))
        scored = {name for source in self.sources for name in source.by_class}
        if not names <= scored:  # a score column each settles that "a" and "A" are two classes
            names = merge_case(names, self.label, self.choices)
        true = Classes.of(names)
        for column in hard:
            given = set(column.present(self.sieve.kept))
            new = {name for name in given if true.place(name) is None}
            if new == given and len(names) > 1:
                raise Question(
                    "predictions",
                    f"The predictions in “{column.column}” ({words.listing(sorted(given), 4)}) "
                    f"share no class with “{self.label.column}” ({words.listing(true.names, 4)}).",
                    "Give both the same names, or pick columns with --label and --prediction.",
                )
            names |= new
        names |= {name for name in scored if true.place(name, by_meaning=False) is None}
        if len(names) == 1:
            names.add(counterpart(min(names), self.choices.positive))
        return Classes.of(names)

    def _models(self, source: Source) -> Iterator[Model]:
        saved = (
            self.predicted[source.prediction].recoded(self.classes) if source.prediction else None
        )
        is_binary = len(self.classes.names) == 2
        if saved is not None and not source.columns:
            yield Model(source.name, predicted=saved)
        elif source.score is None:
            columns = {self._place(name): column for name, column in source.by_class.items()}
            by_class = {place: self.scores[column] for place, column in columns.items()}
            if unscored := [n for at, n in enumerate(self.classes.names) if at not in by_class]:
                self.notes.append(
                    f"No column scores {words.listing(unscored)}, so it is never predicted."
                )
            yield Model(source.name, by_class=by_class, columns=columns if is_binary else {})
        elif saved is None:
            self.roles.check_label_is_no_prediction(source.score)
            yield Model(source.name, score=self.scores[source.score])
        elif is_binary and is_confidence(
            source.score, self.scores[source.score], saved, self.choices
        ):
            self.choices = replace(self.choices, score_of="predicted")
            self.sieve.drop(
                saved < 0, f"no class in “{source.prediction}”", source.prediction or ""
            )
            self.notes.append(
                f"“{source.score}” is the confidence in the predicted class, and was turned into "
                "the probability of the positive one."
            )
            yield Model(source.name, by_class=from_confidence(self.scores[source.score], saved))
        elif is_binary or self._is_for_one_class(source.score):
            self.choices = replace(self.choices, score_of="positive")
            yield Model(source.name, score=self.scores[source.score])
        else:
            self.choices = replace(self.choices, score_of="predicted")
            self.sieve.drop(
                saved < 0, f"no class in “{source.prediction}”", source.prediction or ""
            )
            self.notes.append(f"“{source.score}” is one score for many classes, so it is not used.")
            yield Model(source.prediction or "", predicted=saved)

    def _is_for_one_class(self, score: str) -> bool:
        if self.choices.score_of is not None:
            return self.choices.score_of == "positive"
        return bool(self.choices.scores) and compact(score) not in CONFIDENCE_NAMES

    def _place(self, name: str) -> int:
        place = self.classes.place(class_name(name))
        if place is None:
            raise Question(
                "positive",
                f"“{self.label.column}” has no class “{name}”, only "
                f"{words.listing(self.classes.names)}.",
                "Give one of them to --positive.",
            )
        return place

    def _positive(self, models: Sequence[Model]) -> int | None:
        if self.choices.positive is not None:
            return self._place(self.choices.positive)
        names = self.classes.names
        if len(names) > 2 and all(model.score is None for model in models):
            return None
        if self.classes.conventional_positive is not None:
            return self.classes.conventional_positive
        doubt = f"Which class of “{self.label.column}” is positive: {words.listing(names)}?"
        if len(names) > 2:
            doubt += f" There are {len(names):,} classes, and not a score for each."
        raise Question("positive", doubt, "Name it with --positive.")

    def predictions(self, as_read: Table) -> Predictions:
        models = [model for source in self.sources for model in self._models(source)]
        truth = self.label.recoded(self.classes)
        rows = None if self.sieve.kept is None else np.flatnonzero(self.sieve.kept)
        models = [model.on_rows(rows) for model in models]
        truth = pick(truth, rows)
        self._check_label_is_not_predicted(truth, models)
        positive = self._positive(models)
        self._check_score_is_for(positive)
        models += self._compare_with_saved(models[0], positive, rows)
        weights = None if self.weights is None else as_weights(pick(self.weights, rows))
        if weights is not None and not weights.any():
            raise Problem(f"Every weight in “{self.roles.weight}” is zero, so no rows count.")
        if unused := self.roles.unused_weight():
            self.notes.append(f"“{unused}” is not used as a weight: every row counts once.")
        settled = replace(
            _with_sources(self.choices, self.sources),
            label=self.label.column,
            positive=None if positive is None else self.classes.names[positive],
            weight=self.roles.weight,
        )
        return Predictions(
            self.table, as_read, settled, rows, self.classes.names, truth, tuple(models), weights,
            tuple(self.sieve.omissions), tuple(self.notes),
        )  # fmt: skip

    def _check_label_is_not_predicted(self, truth: Ints, models: Sequence[Model]) -> None:
        """KNIME gives its prediction the target's name, which would score a perfect AUC."""
        if not self.roles.is_label_guessed():
            return
        for model in models:
            if model.score is None and np.array_equal(model.winners(), truth):
                raise Question(
                    "label",
                    f"“{self.label.column}” equals the model's prediction on every row, so it may "
                    "not be the true class.",
                    NAME_THE_LABEL,
                )

    def _check_score_is_for(self, positive: int | None) -> None:
        source = self.sources[0]
        if len(self.sources) > 1 or source.about is None or positive is None:
            return
        if self.classes.place(source.about) != positive:
            raise Question(
                "positive",
                f"“{source.name}” is a score for the class {source.about}, but the positive class "
                f"is {self.classes.names[positive]}.",
                f"Use --positive '{source.about}', or --score '{source.name}' --lower-is-positive.",
            )

    def _compare_with_saved(
        self, model: Model, positive: int | None, rows: Ints | None
    ) -> list[Model]:
        """Note where a saved prediction departs from its scores; it may be a model of its own."""
        column = self.sources[0].prediction
        if column is None or model.predicted is not None:
            return []
        saved = pick(self.predicted[column].recoded(self.classes), rows)
        known = None if (saved >= 0).all() else saved >= 0
        if model.by_class and len(self.classes.names) > 2:
            differing = int(pick(model.winners() != saved, known).sum())
            if differing:
                self.notes.append(
                    f"“{column}” is not the top-scoring class on {words.plural(differing, 'row')}."
                )
            return [Model(column, predicted=saved)] if differing and known is None else []
        if positive is not None and (known is None or known.any()):
            scores, flagged = (
                pick(model.scores_for(positive), known),
                pick(saved == positive, known),
            )
            if note := disagreement(model.name_for(positive), column, scores, flagged):
                self.notes.append(note)
        return []

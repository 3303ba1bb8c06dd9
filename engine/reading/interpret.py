"""From a table and a person's choices to `Predictions`, asking wherever there is doubt."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ..base import display
from ..base.arrays import Floats, Ints, as_weights, pick
from ..base.errors import Problem, Question
from ..base.progress import Progress, silent
from ..dataset.dataset import Model, Predictions
from .choices import Choices
from .classes import (
    ClassColumn,
    Classes,
    class_name,
    counterpart,
    gap_names,
    is_off_by_one,
    merge_spellings,
    unlabelled_names,
)
from .conventions import CONFIDENCE_NAMES, GAP_OR_CLASS, compact, fold
from .formats.files import read_table
from .join import id_column, join_labels
from .layouts.class_scores import from_logits
from .layouts.confidence import (
    ask_whose_score,
    check_lone_score,
    disagreement,
    from_confidence,
    is_confidence,
)
from .layouts.labels import NAME_THE_LABEL, Roles
from .layouts.scores import Source
from .sieve import Sieve
from .table import Table


def load(path: str | PathLike[str], **choices: Any) -> Predictions:
    """Open a file. Keywords are the fields of `Choices`, such as `label="y", scores=("a",)`."""
    chosen = Choices(**choices)
    return interpret(read_table(Path(path), chosen.sheet), chosen)


def interpret(table: Table, choices: Choices, progress: Progress = silent) -> Predictions:
    _check_sheet(table, choices.sheet)
    joined, choices = _with_labels(table, choices, progress)
    if joined.labels_from:
        _check_sheet(joined.labels_from, None if table.sheet else choices.sheet)
    progress("Reading the columns", None)
    return _Reading(joined, choices, progress).predictions(table)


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


def _check_sheet(table: Table, sheet: str | None) -> None:
    if sheet is None and len(table.rivals) > 1:
        doubt = f"Several sheets of {table.name} could be meant: {display.listing(table.rivals)}."
        raise Question("sheet", doubt, "Name one with --sheet; of two workbooks it is the first's.")


def _with_labels(table: Table, choices: Choices, progress: Progress) -> tuple[Table, Choices]:
    if choices.labels_file is None:
        return table, choices
    sheet = None if table.sheet else choices.sheet
    labels = read_table(Path(choices.labels_file), sheet, progress)
    key = id_column(table, labels, choices)
    joined = join_labels(table, labels, key, choices)
    return joined, replace(choices, id=key, labels_file=labels.path)


def _with_sources(choices: Choices, sources: Sequence[Source]) -> Choices:
    return replace(
        choices,
        scores=tuple(column for source in sources for column in source.columns),
        predictions=tuple(dict.fromkeys(s.prediction for s in sources if s.prediction)),
        class_order=next((tuple(s.by_class) for s in sources if s.is_by_position), ()),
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
        if len(merged) == 1:
            return Classes.of((*merged.values(), counterpart(max(names), self.choices.positive)))
        is_exact = len(merged) > 2 and self.choices.letter_case != "merge"
        return Classes.of(names if is_exact else merged.values())

    def _settle_classes(self) -> Classes:
        scored = {name for source in self.sources for name in source.by_class}
        gaps = gap_names(self.label, list(self.predicted.values()), self.choices)
        gaps |= unlabelled_names(self.label.names, scored, self.choices)
        hard = [
            self.predicted[s.prediction] for s in self.sources if s.prediction and not s.columns
        ]
        for column in (self.label, *hard):
            self.sieve.drop(column.rows_of(gaps), f"no class in “{column.column}”", column.column)
        names = set(self.label.present(self.sieve.kept))
        if not names <= scored:  # a score column each settles that "a" and "A" are two classes
            names = merge_spellings(names, self.label, self.choices)
        true = Classes.of(names)
        for column in hard:
            given = set(column.present(self.sieve.kept))
            spelt_out = {true.place(name, by_meaning=False) for name in given}
            # Beside a 0 of its own, -1 is a third answer rather than another word for 0.
            new = {
                name
                for name in given
                if true.place(name) is None
                or (name == "-1" and name not in names and {0, 1} <= spelt_out)
            }
            is_shifted = is_off_by_one(names, given) and len(column.codes) > 5 * len(names)
            if (new == given or is_shifted) and len(names) > 1:
                fault = "are numbered unlike" if is_shifted else "share no class with"
                raise Question(
                    "predictions",
                    f"The predictions in “{column.column}” ({display.listing(sorted(given), 4)}) "
                    f"{fault} “{self.label.column}” ({display.listing(true.names, 4)}).",
                    "Give both the same names, or pick columns with --label and --prediction.",
                )
            names |= new
        names |= {name for name in scored if true.place(name, by_meaning=False) is None}
        if len(names) == 1:
            names.add(counterpart(min(names), self.choices.positive))
        return Classes.of(names)

    def _model(self, source: Source) -> Model:
        column = source.prediction
        saved = self.predicted[column].recoded(self.classes) if column else None
        if source.by_class:
            return self._by_class(source)
        if source.score is None:
            return Model(source.name, predicted=saved)
        if column is None or saved is None:
            check_lone_score(self.roles, source.score, self.classes)
            return Model(source.name, score=self.scores[source.score])
        if self._is_for_one_class(source.score, saved):
            self._settle(score_of="positive")
            return Model(source.name, score=self.scores[source.score])
        self._settle(score_of="predicted")
        self.sieve.drop(saved < 0, f"no class in “{column}”", column)
        note = f"“{source.score}” is the confidence in the predicted class"
        if len(self.classes.names) > 2:
            self.notes.append(f"{note}, which ranks no class, so it is not used.")
            return Model(column, predicted=saved)
        self.notes.append(f"{note}, and was turned into the probability of the positive one.")
        return Model(source.name, by_class=from_confidence(self.scores[source.score], saved))

    def _by_class(self, source: Source) -> Model:
        columns = {self._place(name): column for name, column in source.by_class.items()}
        by_class = {place: self.scores[column] for place, column in columns.items()}
        if unscored := [name for at, name in enumerate(self.classes.names) if at not in by_class]:
            self.notes.append(
                f"No column scores {display.listing(unscored)}, so it is never predicted."
            )
        if len(self.classes.names) > 2:
            return Model(source.name, by_class=by_class)
        if len(by_class) == 2 and any((scores < 0).any() for scores in by_class.values()):
            self.notes.append(f"The score is the difference of {' and '.join(columns.values())}.")
            by_class = from_logits(by_class)
        return Model(source.name, by_class=by_class, columns=columns)

    def _settle(self, score_of: Literal["positive", "predicted"]) -> None:
        """So that other data is read the same way. One answer cannot serve several scores."""
        if len(self.sources) == 1:
            self.choices = replace(self.choices, score_of=score_of)

    def _is_for_one_class(self, score: str, saved: Ints) -> bool:
        if len(self.classes.names) == 2:
            return not is_confidence(score, self.scores[score], saved, self.choices)
        if self.choices.score_of is not None:
            return self.choices.score_of == "positive"
        if not self.choices.scores or compact(score) in CONFIDENCE_NAMES:
            return False
        # The likeliest of K classes has at least one chance in K.
        lowest, highest = np.nanmin(self.scores[score]), np.nanmax(self.scores[score])
        if lowest * len(self.classes.names) > 0.99 and highest <= 1:
            raise ask_whose_score(score)
        return True

    def _place(self, name: str) -> int:
        place = self.classes.place(class_name(name))
        if place is None:
            raise Question(
                "positive",
                f"“{self.label.column}” has no class “{name}”, only "
                f"{display.listing(self.classes.names)}.",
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
        doubt = f"Which class of “{self.label.column}” is positive: {display.listing(names)}?"
        mend = "Name it with --positive."
        if len(names) > 2:
            doubt += f" There are {len(names):,} classes, and not a score for each."
            mend += " If the true class is in another column, name that with --label."
        raise Question("positive", doubt, mend)

    def predictions(self, as_read: Table) -> Predictions:
        models = [self._model(source) for source in self.sources]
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
            sheet=self.table.sheet if len(self.table.sheets) > 1 else self.choices.sheet,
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
                    f"“{column}” is not the top-scoring class on "
                    f"{display.plural(differing, 'row')}."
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

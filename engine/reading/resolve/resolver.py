"""One pass over a table that settles what it can, and gathers every doubt that is open."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from ...base import display
from ...base.arrays import Ints, Mask
from ...base.errors import Problem
from ...base.progress import Progress
from ...base.translation import _
from ...dataset.dataset import Omission
from ..choices import SEVERAL_COLUMNS, SINGLE_COLUMNS, Choices
from ..classes import Classes
from ..conventions import FOLD_NAMES, SPLIT_NAMES, is_prediction_name, is_score_name
from ..doubts import Answer, Doubt, Question, question
from ..layouts import confidence
from ..layouts.counts import find_counts
from ..layouts.labels import is_label_name, propose_labels
from ..layouts.proposal import Evidence, strongest
from ..layouts.repeats import Repeats
from ..parsed import ParsedTable
from ..profile import Profile
from ..schema import ModelColumns, Schema
from . import bad_rows, classes, design, matching, truth
from .models import settle_models


def resolve(
    parsed: ParsedTable, choices: Choices, progress: Progress, beside: Schema | None = None
) -> Schema:
    """`beside` is the schema of a table that this one is to join, whose classes it takes."""
    return _Resolver(parsed, choices, progress, beside).run()


class _Resolver:
    """Each step adds to the draft, or raises a `Question`. A step waits for those that it needs."""

    def __init__(
        self, parsed: ParsedTable, choices: Choices, progress: Progress, beside: Schema | None
    ) -> None:
        self.parsed, self.table = parsed, parsed.table
        self.choices, self.progress, self.beside = choices, progress, beside
        self.draft = Schema()
        parsed.ranks_limits = choices.limits != "text"

    def run(self) -> Schema:
        if self.table.frame.is_empty():
            if not self.table.malformed:
                raise Problem(_("{name} has no rows left to use.", name=self.table.name))
            self._doubt(bad_rows.ask_to_skip(self.table.malformed[0], self.table, "separator"))
            return self.draft
        self._ask_to_skip(self.table.malformed)
        if not self._take(self._match_names):
            return self.draft
        has_partitions = self._take(self._find_split) & self._take(self._find_folds)
        has_label = self._take(self._find_label)
        self._take(self._find_weight)
        has_scores = has_label and self._take(self._find_models) and self._take(self._read_scores)
        is_matched = has_scores and self._take(self._check_numbering)
        has_classes = is_matched and self._take(self._find_classes)
        if has_classes and self._take(self._find_confidences):
            if self._take(self._check_label):
                self._take(self._check_above_chance)
            self._take(self._find_positive)
        if has_label:
            self._take(partial(self._find_repeats, has_partitions))
        return self.draft

    def _take(self, step: Callable[[], None]) -> bool:
        """Whether the step raised no doubt."""
        try:
            step()
        except Question as asked:
            self._doubt(*asked.doubts)
            return False
        return True

    def _settle(self, **found: Any) -> None:
        self.draft = replace(self.draft, **found)

    def _doubt(self, *doubts: Doubt) -> None:
        self._settle(doubts=(*self.draft.doubts, *doubts))

    def _ask_to_skip(self, omissions: Iterable[Omission]) -> None:
        if not self.choices.skip_bad_rows:
            self._doubt(*(bad_rows.ask_to_skip(one, self.table) for one in omissions))

    def _free(self) -> list[Profile]:
        """The columns that have no role yet."""
        draft = self.draft
        taken = self.choices.columns | {draft.label, draft.weight}
        taken |= {one.column for one in (draft.folds, draft.split and draft.split.groups) if one}
        taken |= {name for model in draft.models for name in model.scores}
        if (one_hot := self.parsed.one_hot) and draft.label:
            is_label = draft.label == one_hot.classes.name
            taken |= set(one_hot.columns if is_label else [one_hot.classes.name])
        return [column for name, column in self.parsed.profiles.items() if name not in taken]

    def _match_names(self) -> None:
        """Spell the columns that a person named as the table does."""
        table, said = self.table, self.choices
        names: dict[str, Any] = {
            field: table.find(name, field)
            for field in (*SINGLE_COLUMNS, "id")
            if (name := getattr(said, field))
        }
        for field in SEVERAL_COLUMNS:
            found = (one for name in getattr(said, field) for one in table.find_all(name, field))
            names[field] = tuple(dict.fromkeys(found))
        if said.label:  # of two columns with that name, the labels' file has the label
            joined = (name for name, own in table.renamed.items() if own == names["label"])
            names["label"] = next(joined, names["label"])
        self.choices = replace(said, **names)
        if said.label and names["label"] in replace(self.choices, label=None).columns:
            text = _("“{column}” cannot be the label and have another role.", column=said.label)
            raise question(text, "label")
        if said.weight and said.count:
            raise question(_("Rows can have weights or counts, but not both."), "weight", "count")

    def _find_split(self) -> None:
        columns = [one for one in self._free() if not is_label_name(one.name, self.table)]
        self._settle(split=design.settle_split(self.table, columns, self.choices))

    def _find_folds(self) -> None:
        self._settle(folds=design.settle_folds(self.table, self._free(), self.choices))

    def _find_label(self) -> None:
        found = [self.choices.label] if self.choices.label else self._possible_labels()
        if len(found) > 1 and all(truth.are_twins(self.parsed, found[0], c) for c in found[1:]):
            found = [max(found, key=lambda name: (len(name), name))]
        if len(found) > 1:
            text = _("The true class could be in any of {columns}.", columns=display.listing(found))
            raise question(text, *(Answer("label", name) for name in found[:3]), "label")
        if found:
            label = self.parsed.classes(found[0], "label")
            self._settle(label=found[0], classes=classes.likely_classes(label, self.choices).names)
        elif self.beside is None:
            columns = display.listing(self.table.columns)
            text = _("None of {columns} looks like the true class.", columns=columns)
            raise question(text, "label", "labels_file")
        if self.beside:
            self._settle(classes=self._among_known(set(self.draft.classes)).names)

    def _possible_labels(self) -> list[str]:
        joined = self.table.joined
        columns = [c for c in self._free() if c.name in joined or not joined]
        columns = [column for column in columns if column.name != self.choices.id]
        proposals = propose_labels(columns, self.table)
        if self.beside is None:
            return strongest(proposals)
        # Such a table need have no labels, so a column must do more than look like them.
        alike = [one.meaning for one in proposals if one.meaning == self.beside.label]
        return alike[:1] or strongest(one for one in proposals if one.evidence > Evidence.VALUES)

    def _among_known(self, names: set[str]) -> Classes:
        """The other table's classes as it spells them, and any others of these."""
        known = Classes(self.beside.classes if self.beside else ())
        return Classes.of({*known.names, *(name for name in names if known.place(name) is None)})

    def _find_weight(self) -> None:
        said = self.choices
        if weight := said.weight or said.count:
            self._settle(weight=weight)
            bad = list(bad_rows.bad_weights(self.parsed, weight))
            if bad and len(bad[0].lines) == self.table.frame.height:
                self._settle(weight=None)
                field = "weight" if said.weight else "count"
                raise Question(bad_rows.ask_to_skip(bad[0], self.table, field))
            self._ask_to_skip(bad)
        elif not (said.scores or said.predictions or self.beside):
            free = [column for column in self._free() if column.name not in self.table.joined]
            if counts := find_counts(free, self.parsed.profiles.values()):
                self._settle(weight=counts)
                text = _(
                    "“{column}” looks like the number of cases that each row stands for. To "
                    "ignore it, pick the score yourself.",
                    column=counts,
                )
                raise question(text, Answer("count", counts), "scores")

    def _find_models(self) -> None:
        taken = {*self.table.joined, self.choices.id}
        free = [column for column in self._free() if column.name not in taken]
        known, label = Classes(self.draft.classes), self.draft.label
        rest = [column for column in free if not self._repeats_label(column)]
        if any(is_score_name(one.name) or is_prediction_name(one.name) for one in rest):
            free = rest
        models, others = settle_models(self.parsed, free, known, label, self.choices)
        self._settle(models=models, other_predictions=others)

    def _repeats_label(self, column: Profile) -> bool:
        """Whether it is the truth once more, and so no prediction."""
        label = self.draft.label
        if label is None or not is_label_name(column.name, self.table):
            return False
        return truth.are_twins(self.parsed, label, column.name)

    def _read_scores(self) -> None:
        columns = [column for model in self.draft.models for column in model.scores]
        bad: list[Omission] = []
        for done, column in enumerate(columns):
            self.progress(_("Reading the scores"), done / len(columns))
            bad += bad_rows.text_among_scores(self.parsed, column)
        if bad and all(np.isnan(self.parsed.numbers(c)).all() for c in columns):
            raise Question(bad_rows.ask_to_skip(bad[0], self.table, "scores", "predictions"))
        self._ask_to_skip(bad[:3])  # one bad line has text in each of a thousand classes' scores

    def _find_classes(self) -> None:
        parsed, models = self.parsed, self.draft.models
        scored = {name for model in models for name in model.by_class}
        predicted = [parsed.classes(model.prediction) for model in models if model.prediction]
        names: set[str] = set()
        self._settle(gaps=frozenset({""}))
        if self.draft.label:
            label = parsed.classes(self.draft.label)
            self._settle(gaps=classes.settle_gaps(label, predicted, scored, self.choices))
        usable = self._usable_rows()
        if self.draft.label:
            names = classes.true_classes(label, usable, scored, self.choices)
        true = self._among_known(names)
        names = set(true.names)
        settled = []
        for model in models:
            if not model.scores:
                model, others = self._with_meanings(self._with_signs(model, true), usable, true)
                names |= others
            settled.append(model)
        self._settle(models=tuple(settled))
        names |= {name for name in scored if true.place(name, bool(self.beside)) is None}
        self._settle(classes=classes.at_least_two(names, self.choices.positive).names)

    def _with_signs(self, model: ModelColumns, true: Classes) -> ModelColumns:
        assert model.prediction
        column = self.parsed.classes(model.prediction)
        return replace(model, meanings=matching.settle_signs(column, true, self.choices))

    def _with_meanings(
        self, model: ModelColumns, rows: Mask | None, true: Classes
    ) -> tuple[ModelColumns, set[str]]:
        """Also gives the predictions that are never true and stay as classes of their own."""
        assert model.prediction
        others = self._only_predicted(model, rows, true)
        # Among three classes, nothing else would tell that "positive" stands for "yes".
        places = {name: true.place(name) for name in self.parsed.classes(model.prediction).names}
        meanings = {name: true.names[at] for name, at in places.items() if at is not None}
        is_skipped = self.choices.abstentions == "skip" and self.draft.label is not None
        meanings |= {**model.meanings, **{name: "" if is_skipped else name for name in others}}
        if others and len(true.names) == 2 and self.choices.abstentions is None:
            note = classes.third_outcome_note(model.name, others)
            notes = tuple(dict.fromkeys((*self.draft.notes, note)))
            self._settle(notes=notes, has_third_outcome=True)
        return replace(model, meanings=meanings), set() if is_skipped else others

    def _only_predicted(self, model: ModelColumns, rows: Mask | None, true: Classes) -> set[str]:
        assert model.prediction
        column = self.parsed.classes(model.prediction).renamed(model.meanings)
        return classes.only_predicted(column, set(column.present(rows)) - self.draft.gaps, true)

    def _usable_rows(self) -> Mask | None:
        """Those with a label, a weight and some model's answer; `None` for all."""
        parsed, draft = self.parsed, self.draft

        def unanswered(model: ModelColumns) -> Mask:
            if model.prediction and not model.scores:
                return parsed.classes(model.prediction).rows_of(draft.gaps)
            return reduce(np.logical_or, (np.isnan(parsed.numbers(c)) for c in model.scores))

        combine = np.logical_or if self.choices.shared_rows else np.logical_and
        unusable = reduce(combine, map(unanswered, draft.models))
        if draft.label:
            unusable = unusable | parsed.classes(draft.label).rows_of(draft.gaps)
        if draft.weight:
            unusable = unusable | parsed.unusable_weights(draft.weight)
        if unusable.all():
            raise Problem(
                _(
                    "{name} has no rows left to use: none has both a label and a usable score.",
                    name=self.table.name,
                )
            )
        return ~unusable if unusable.any() else None

    def _find_confidences(self) -> None:
        self._settle(models=tuple(map(self._with_confidence, self.draft.models)))
        known = Classes(self.draft.classes)
        models = tuple(self._without_idle_confidence(one, known) for one in self.draft.models)
        have_changed = [one.score for one in models] != [one.score for one in self.draft.models]
        self._settle(models=models)
        if have_changed:
            self._find_classes()

    def _without_idle_confidence(self, model: ModelColumns, known: Classes) -> ModelColumns:
        """Among more than two answers it ranks nothing, and must not decide which rows count."""
        if not (model.is_confidence and model.prediction):
            return model
        if len(known.names) == 2:
            model = self._with_signs(model, known)
        if self.choices.abstentions == "skip":
            return model
        if len(known.names) == 2 and not self._only_predicted(model, None, known):
            return model
        assert model.score and model.prediction
        self._settle(notes=(*self.draft.notes, confidence.unused_note(model.score)))
        return ModelColumns(model.prediction, prediction=model.prediction)

    def _with_confidence(self, model: ModelColumns) -> ModelColumns:
        parsed, known, label = self.parsed, Classes(self.draft.classes), self.draft.label
        if model.score is None:
            return model
        if model.prediction is None:
            if label:
                columns = parsed.profiles[model.score], parsed.profiles[label]
                confidence.check_lone_score(*columns, self._free(), known, self.choices)
            return model
        scores, saved = parsed.numbers(model.score), parsed.classes(model.prediction).recoded(known)
        found = confidence.is_confidence(model.score, scores, saved, known, self.choices)
        return replace(model, is_confidence=found)

    def _check_label(self) -> None:
        if self.draft.label and not (self.choices.label or self.table.joined):
            truth.check_label(self.parsed, self.draft, self._free())

    def _check_numbering(self) -> None:
        for model in self.draft.models if self.draft.label else ():
            matching.check_numbering(model, Classes(self.draft.classes), self.choices)

    def _check_above_chance(self) -> None:
        draft, known = self.draft, Classes(self.draft.classes)
        if draft.label and any(model.by_class for model in draft.models):
            places = self.parsed.classes(draft.label).recoded(known, draft.gaps)
            for model in draft.models:
                matching.check_above_chance(model, self.parsed, places, known, self.choices)

    def _find_positive(self) -> None:
        draft, known = self.draft, Classes(self.draft.classes)
        has_lone_score = any(model.score and not model.is_confidence for model in draft.models)
        positive = classes.settle_positive(known, draft.label, has_lone_score, self.choices)
        self._settle(positive=positive)
        if positive and len(draft.models) == 1:
            classes.check_score_is_for(positive, known, draft.models[0])

    def _find_repeats(self, has_partitions: bool) -> None:
        if self.choices.pool and not self.choices.model_columns:
            self._settle(cluster=self.choices.cluster)
            return
        draft, none = self.draft, np.zeros(self.table.frame.height, np.int8)
        taken: set[object] = {model.prediction for model in draft.models}
        if not has_partitions:  # a column that is in doubt already is not asked about twice
            taken |= {answer.value for doubt in draft.doubts for answer in doubt.answers}
            taken |= {one.name for one in self._free() if one.key in SPLIT_NAMES | FOLD_NAMES}
        places: Ints = none
        if draft.label:
            places = self.parsed.classes(draft.label).recoded(Classes(draft.classes), draft.gaps)
        repeats = Repeats(
            self.table,
            [column for column in self._free() if column.name not in taken],
            places,
            draft.split.groups.codes if draft.split else none,
            draft.folds.codes if draft.folds else none,
            draft.weight,
            tuple(filter(None, (self.choices.id, self.choices.cluster))),
        )
        stack = design.settle_stack(repeats, self.choices)
        self._settle(stack=stack)
        design.check_tasks(repeats, stack, self.choices)
        self._settle(cluster=design.settle_cluster(repeats, stack, self.choices))
        if not (self.choices.pool or self.draft.cluster):
            self._settle(notes=(*draft.notes, *design.note_restarts(repeats, stack)))

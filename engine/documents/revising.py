"""Reading a table another way: a column's role, a value of the outcome, an answer to a question.

Each `with_…` returns the options for the next reading, from `reading.choices`.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ..base import display
from ..base.errors import Problem
from ..base.progress import Progress
from ..base.translation import _, ngettext
from ..dataset.model import Model
from ..dataset.roles import Role
from ..evaluators.tasks import evaluator_of
from ..reading.ambiguities import LOWER_IS_POSITIVE, Ambiguity, Answer
from ..reading.classes import class_name, undecided_among
from ..reading.interpret import Reading
from ..reading.options import DESIGN_COLUMNS, SEVERAL_COLUMNS, SINGLE_COLUMNS, ReadOptions
from ..sections.dataset.descriptions import row_count, rows_judged
from ..sections.dataset.options import values_of
from ..sections.names import name_of, shown_as
from .opening import Document, Finish
from .read_study import read_study
from .sources import AmbiguousTable, Directions, Sources, Unread, has_column
from .study import Study

Change = Callable[[Reading], ReadOptions]
SAVED_PREDICTIONS = "saved predictions"
"""The role of a column in `ReadOptions.predictions` that goes with a score."""
_MOST_OFFERED, _MOST_CELLS_TRIED = 8, 300_000
_NEAR_CHANCE = 0.6
_SHARED_WITH_TEST_ROWS = (
    *SINGLE_COLUMNS,
    *SEVERAL_COLUMNS,
    "scales",
    "are_separate_models",
    "horizon",
)


def with_option(field: str, value: Any, reading: Reading) -> ReadOptions:
    if field == "sheet" and value == reading.table.sheet:  # confirmed, so nothing is outdated
        return replace(reading.choices, sheet=value)
    return reading.choices.revised(field, value, reading.settled)


def absent_scores(reading: Reading) -> set[str]:
    return {name for name in reading.choices.scores if not has_column(reading.table, name)}


def with_role(column: str, field: str, reading: Reading) -> ReadOptions:
    """Give a column the role that a field of `ReadOptions` stands for, and no other."""
    options, settled, schema = reading.choices, reading.settled, reading.schema
    if len(reading.table.sheets) > 1:  # working on a sheet says that it is the one
        options = replace(options, sheet=reading.table.sheet)
    if reading.built is None:  # a score that was renamed gives way to the one that is picked
        options = options.releasing(absent_scores(reading))
    if column in schema.output_columns or field in ("scores", "predictions", SAVED_PREDICTIONS):
        scores = tuple(known.name for known in schema.roles if known.role is Role.SCORE)
        options = replace(options, scores=scores or options.scores)
    for name in DESIGN_COLUMNS:
        if getattr(settled, name) in (column, (column,)):
            options = options.revised(name, () if name in SEVERAL_COLUMNS else None, settled)
    options = replace(options.releasing([column]), id=None if options.id == column else options.id)
    if field == SAVED_PREDICTIONS:
        field, options = "predictions", replace(options, are_separate_models=False)
    elif field == "predictions" and options.scores:
        saved = (known.name for known in schema.roles if known.role is Role.SAVED_PREDICTION)
        is_separate = not any(model.is_confidence for model in schema.models)
        options = replace(options.releasing(set(saved)), are_separate_models=is_separate)
    value = (*getattr(options, field), column) if field in SEVERAL_COLUMNS else column
    return options.revised(field, value, settled)


def with_value(name: str, is_positive: bool | None, reading: Reading) -> ReadOptions:
    """Make a value of the outcome positive or negative, or with `None` leave its rows out."""
    options = reading.choices
    others = tuple(value for value in options.exclude if class_name(value) != name)
    if is_positive is None:
        positive = None if options.positive == name else options.positive
        return replace(options, exclude=(*others, name), positive=positive)
    if name in undecided_among({*reading.schema.classes, name}):  # or it would be asked about
        options = replace(options, abstentions=options.abstentions or "keep")
    return replace(options, exclude=others, positive=name if is_positive else options.positive)


def with_positives(names: Collection[str], reading: Reading) -> ReadOptions:
    """Make these values of the outcome, as the table spells them, the positive class together."""
    merge = tuple(names) if len(names) > 1 else ()
    return replace(reading.choices, merge=merge, positive=next(iter(names)))


def with_horizon(text: str, reading: Reading) -> ReadOptions:
    horizon = display.read_number(text, "number") if text.strip() else None
    return replace(reading.choices, follow_up=reading.schema.follow_up, horizon=horizon)


def with_scale(model: Model, scale: str | None, reading: Reading) -> ReadOptions:
    """Set a model's scale, or with `None` let it be detected."""
    options = reading.choices
    scales = {columns.name: options.scale_for(columns.name) for columns in reading.schema.models}
    if len(scales) == 1:  # whatever a file of test rows calls it
        return replace(options, scales=(scale,) if scale else ())
    # Models in rows share their columns, and have the columns' name at the end of theirs.
    names = [name for name in scales if f" {model.id}".endswith(f" {name}")] or list(scales)
    scales[model.id if model.id in scales else max(names, key=len)] = scale
    return replace(options, scales=tuple(f"{name}={to}" for name, to in scales.items() if to))


def with_answer(answer: Answer, reading: Reading) -> ReadOptions:
    if answer.reading or answer.also:  # it was tried with exactly these options
        return answer.applied_to(reading.choices)
    return with_option(answer.field, answer.value, reading)


def revised_sources(study: Study, old: ReadOptions, new: ReadOptions) -> Sources:
    """Return the study's tables under new options. Its other files follow in what must agree."""
    table = study.main.as_read
    needs_rows = old.grid and not new.grid
    sources = Sources.around(Unread(table.path if needs_rows and table.path else table, new), study)

    def following(source: Any, *fields: str) -> Unread:
        changed = {
            key: getattr(new, key) for key in fields if getattr(new, key) != getattr(old, key)
        }
        return Unread(source.table, replace(source.choices, **changed))

    values = "exclude", "merge", "abstentions"
    test = sources.test and following(sources.test, *values, *_SHARED_WITH_TEST_ROWS)
    return Sources(sources.main, test, tuple(following(added, *values) for added in sources.added))


@dataclass(frozen=True, eq=False)
class OpenQuestion:
    """An opening that stopped at a table in doubt, with what is needed to go on."""

    asked: AmbiguousTable
    finish: Finish
    directions: Directions
    answers: tuple[Answer, ...]
    """The ready answers, or else one for each value of an option that has only a few."""

    @staticmethod
    def of(
        asked: AmbiguousTable, finish: Finish, directions: Directions, progress: Progress
    ) -> "OpenQuestion":
        """Return the question. Of a small table's readings, those that seem mistaken come last."""
        first, cells = asked.ambiguities[0], asked.reading.table.cells
        answers = first.ready
        for answer in () if answers else first.answers:
            if len(values := values_of(answer.field, asked.reading)) <= _MOST_OFFERED:
                answers += [Answer(answer.field, value) for value in values]
        question = OpenQuestion(asked, finish, directions, tuple(answers))
        if cells.height * cells.width <= _MOST_CELLS_TRIED:
            answers.sort(key=lambda answer: question._implausibility(answer, progress))
        return replace(question, answers=tuple(answers))

    @property
    def reading(self) -> Reading:
        return self.asked.reading

    @property
    def first(self) -> Ambiguity:
        """The ambiguity to settle now. Its answer may well settle the others."""
        return self.asked.ambiguities[0]

    def directions_after(self, answer: Answer | None) -> Directions:
        lower = answer.options["scores"] if answer and LOWER_IS_POSITIVE in answer.parts else ()
        return {**self.directions, **dict.fromkeys(map(self.asked.model_id, lower), True)}

    def preview(self, answer: Answer, progress: Progress) -> str:
        """Return what an answer leads to: a result, another question or a refusal."""
        try:
            return _describe(self._opened(answer, progress), progress)
        except AmbiguousTable as asked:
            return _("Then: {question}", question=display.shorten(asked.ambiguities[0].text, 110))
        except Problem as problem:
            return display.shorten(str(problem), 160)

    def _opened(self, answer: Answer, progress: Progress) -> Document:
        sources = self.asked.sources(with_answer(answer, self.reading), progress)
        return self.finish(read_study(sources, progress), self.directions_after(answer), progress)

    def _implausibility(self, answer: Answer, progress: Progress) -> int:
        """Return 2 for an AUC under chance and 1 for one near it, but favour no best one."""
        if answer.reading or answer.field == "positive":
            with suppress(Problem):
                if (analysis := self._opened(answer, progress).analysis).has_threshold:
                    return sum(analysis.ranking.roc_auc < bound for bound in (0.5, _NEAR_CHANCE))
        return 0


def _describe(document: Document, progress: Progress) -> str:
    analysis, dataset = document.analysis, document.analysis.dataset
    if not len(analysis.sample):  # a batch with no labels
        return row_count(len(dataset))
    classes, models = {"count": display.count(len(dataset.classes))}, len(dataset.models)
    kind = (
        _("{count} labels", **classes) if dataset.is_multilabel else _("{count} classes", **classes)
    )
    if not analysis.is_aggregate:
        kind = _("{share} positive", share=display.percent(analysis.counts.prevalence))
    evaluator = evaluator_of(analysis)
    key = next(iter(evaluator.available(evaluator.columns.folds[:1])), "accuracy")
    value = evaluator.measure(evaluator.rows, True, progress).value(key)
    metric = f"{name_of(key)} {shown_as(key)(value)}"
    return " · ".join(
        (
            row_count(rows_judged(analysis)),
            kind,
            ngettext("{count} model", "{count} models", models, count=models),
            metric if models == 1 else f"{display.shorten(analysis.name, 24)}: {metric}",
        )
    )

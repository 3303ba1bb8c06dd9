"""The rule that explains why a case has several rows: stacked models, tasks or clusters."""

from dataclasses import replace
from functools import cache, cached_property

import numpy as np
import polars as pl

from ...base import display
from ...base.arrays import Floats, Ints, Mask
from ...base.spelling import compact
from ...base.translation import _, ngettext
from ...dataset.grouping import Grouping
from ..ambiguities import POOL, Answer, Question, as_feature, question
from ..conventions import FOLD_NAMES, MODEL_COLUMN_NAMES, PART_COLUMN, PARTITION_NAMES
from ..layouts.copies import padding_rows
from ..layouts.end_to_end import Parts, are_copies, find_parts
from ..layouts.mixture import Mixture
from ..layouts.pairing import agree, count, numbered
from ..layouts.repeated_folds import repeat_of_each
from ..layouts.repeats import FEWEST_CASES, Repeats
from ..layouts.unnamed_repeats import likely_repeats, possible_repeats
from ..limits import MOST_MODELS
from ..profile import Profile
from ..schema import Stack
from .draft import Draft


def find_repeats(draft: Draft) -> None:
    """Find stacked models and clusters, and ask about any sign of further models or tasks."""
    options = draft.options
    draft.update(cluster=options.cluster)
    if options.pool and not (options.model_columns or options.repeats):
        return
    search, outputs = _Search(draft), [name for m in draft.schema.models for name in m.columns]
    if outputs and not (options.pool or options.cluster or options.copies):
        search.check_copies(outputs)
    draft.update(stack=search.find_stack())
    if options.repeats:
        search.name_repeats(options.repeats)
    if options.pool:
        return
    mixture = Mixture(search.repeats, search.models)
    if column := mixture.named_column():
        raise search.ask_about(column)
    if options.cluster:
        return
    search.check_grid(mixture.grid_columns())
    # These signs are weaker, and hold only once the truth and the outputs are certain.
    is_certain = all(asked.field == "positive" for asked in draft.schema.ambiguities)
    if draft.schema.label and is_certain:
        if column := mixture.balanced_column():
            raise search.ask_about(column, may_be_folds=not draft.schema.folds)
        if PART_COLUMN not in options.model_columns and options.copies != "keep":
            search.check_parts(outputs)
        if column := mixture.differing_column(cache(search.outcomes)):
            raise search.ask_about(column)
    draft.update(cluster=search.repeats.cluster(search.models))
    if outputs and is_certain and not (options.repeats or draft.schema.cluster):
        search.check_unnamed_repeats()


class _Search:
    """Looks for models among a draft's rows, and words the questions that are left."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.options, schema = draft, draft.options, draft.schema
        one_group = np.zeros(draft.table.cells.height, np.int8)
        free = draft.free_columns()
        if draft.asked & {"split", "folds"}:  # no column is asked about twice
            asked = [answer.value for a in schema.ambiguities for answer in a.answers]
            free = [c for c in free if c.name not in asked and c.key not in PARTITION_NAMES]
        truth: Ints = schema.truth.combinations() if schema.truth else one_group
        if schema.label and not schema.truth:
            truth = draft.true_classes(schema.label)
        split = schema.split.groups.codes if schema.split else one_group
        fold = schema.folds.codes if schema.folds else one_group
        ids = tuple(filter(None, (draft.options.id, draft.options.cluster)))
        self.repeats = Repeats(draft.table, free, truth, split, fold, schema.weight, ids)
        self._fold_column = str(schema.folds and schema.folds.column)
        self.models: Ints = one_group
        """Each row's model, as far as the models are known."""

    def check_copies(self, outputs: list[str]) -> None:
        named = [c.name for c in self.repeats.model_columns() if not _may_be_method(c)]
        if copies := padding_rows(self.repeats, outputs, self.options.model_columns or named):
            text = ngettext(
                "{count} row is an exact copy of an earlier one, as when a batch is padded.",
                "{count} rows are exact copies of earlier ones, as when a batch is padded.",
                copies,
                count=display.count(copies),
            )
            raise question(text, Answer("copies", "once"), Answer("copies", "keep"))

    def find_stack(self) -> Stack | None:
        """Return the models that were named, or whose rows pair up too well to be a feature's."""
        repeats, given = self.repeats, self.options.model_columns
        candidates = [] if given else repeats.model_columns()
        singles = [[column] for column in candidates] if len(candidates) > 1 else []
        for columns in [candidates, *singles] if given or candidates else []:
            names = given or tuple(column.name for column in columns)
            models = self._grouping(names)
            cases, is_convincing = repeats.match(models.codes)
            if not all(c.key in MODEL_COLUMN_NAMES and c.lists_models for c in columns):
                if not is_convincing:
                    continue
                # A few payments by card and as many in cash may match by luck.
                are_few = len(models.codes) < FEWEST_CASES * len(models.names) and not repeats.ids
                if are_few and all(map(_may_be_method, columns)):
                    raise self.ask_about(names[0])
            if len(models.names) > MOST_MODELS:
                text = _(
                    "{columns} would make more than {limit} models, which is the limit. To judge "
                    "one of them, pool the rows and filter on it.",
                    columns=display.listing(names),
                    limit=MOST_MODELS,
                )
                raise question(text, "model_columns", POOL)
            self.models = models.codes
            return Stack(names, models, cases)
        return None

    def ask_about(self, column: str, may_be_folds: bool = False) -> Question:
        text = _(
            "The values of “{column}” may be several models or tasks, whose rows should be judged "
            "apart, or only a property of the cases.",
            column=column,
        )
        answers = self._as_models(column) + [Answer("fold", column)] * may_be_folds
        return question(text, *answers, as_feature(column, self.options.features), POOL)

    def check_grid(self, columns: tuple[str, ...]) -> None:
        if columns:
            repeated = next(iter(self.repeats.ids))
            text = _(
                "Each “{id}” has a row for each value of {columns}. Are those models, repeated "
                "measurements of one case, or is this all one sample?",
                id=repeated,
                columns=display.listing(columns),
            )
            raise question(text, *self._as_models(*columns), Answer("cluster", repeated), POOL)

    def check_parts(self, outputs: list[str]) -> None:
        """Ask if the rows look like tables that were put end to end."""
        repeats = self.repeats
        parts = find_parts(repeats, self.models)
        # Each subject may have been through the same trials, and is a cluster.
        if parts is None or any(agree(ids, parts.codes) for ids in repeats.ids.values()):
            return
        # Copies of one table are no other model's, and pooling them moves no estimate.
        if all(are_copies(repeats.cells(name), parts.codes) for name in outputs):
            return
        can_be_named = parts.have_sure_ends and PART_COLUMN not in repeats.table.cells
        have_classes = not agree(repeats.truth, numbered(parts.codes, self.models))
        answers = self._as_models(PART_COLUMN) if can_be_named and have_classes else []
        if parts.column in repeats.ids:
            answers.append(Answer("cluster", parts.column))
        elif parts.column:
            answers.append(as_feature(parts.column, self.options.features))
        raise question(_describe(parts), *answers, POOL)

    def check_unnamed_repeats(self) -> None:
        """Ask if the folds look like those of several rounds of cross-validation."""
        if not (ways := self._possible_repeats()):
            return
        is_right, scores = self.outcomes()
        schema = self.draft.schema
        # Folds that are called anything else, such as `site`, may well be 25.
        go_by_count = not schema.models[0].scores and compact(self._fold_column) in FOLD_NAMES
        outputs = is_right.astype(float) if scores is None else scores
        if likely := likely_repeats(ways, self.repeats, self._kinds, outputs, go_by_count):
            text = _(
                "The folds look like those of a cross-validation that was run {count} times on "
                "the same cases. Counting its rows as new cases would make intervals too narrow.",
                count=likely[0],
            )
            raise question(text, *(Answer("repeats", number) for number in (*likely[:3], 1)))

    def name_repeats(self, number: int) -> None:
        """Put each fold's repeat in its name, as a column of repeats would have."""
        folds = self.draft.schema.folds
        if folds is None or number == 1 or count(repeat_of_each(folds)) == number:
            return
        repeats = next((way for way in self._possible_repeats() if count(way) == number), None)
        if repeats is None:
            text = _(
                "The folds do not part into {count} repeats of the same cases. Add a column "
                "“repeat” that numbers them, or an id.",
                count=number,
            )
            raise question(text, Answer("repeats", 1))
        columns = pl.Series(repeats + 1), self.repeats.cells(self._fold_column)
        self.draft.update(folds=Grouping.crossing(columns, len(repeats)))
        self.repeats = replace(self.repeats, fold=numbered(repeats, folds.codes))

    def _possible_repeats(self) -> list[Ints]:
        schema = self.draft.schema
        if schema.folds is None or repeat_of_each(schema.folds).any() or self.draft.table.scan:
            return []
        return list(possible_repeats(self.repeats, self._kinds, bool(schema.stack)))

    @cached_property
    def _kinds(self) -> Ints:
        return numbered(self.repeats.truth, self.repeats.split, self.models)

    def outcomes(self) -> tuple[Mask, Floats | None]:
        """Return which rows are positive, and the first model's scores; or which it gets right."""
        draft, truth = self.draft, self.repeats.truth
        schema, model = draft.schema, draft.schema.models[0]
        if schema.truth and model.block:  # the commonest label stands for all
            label, flags = max(schema.truth.values.items(), key=lambda item: (item[1] == 1).sum())
            return flags == 1, model.block.values.get(label, np.zeros(len(truth)))
        if len(model.by_class) != 2 and (predicted := draft.predicted(model)) is not None:
            return predicted == truth, None
        positive = draft.classes.index(schema.positive) if schema.positive else 0
        return truth == positive, draft.parsed.numbers(model.scores[0])

    def _as_models(self, *columns: str) -> list[Answer]:
        """Return the answer that makes models of these columns too, unless there are too many."""
        stack = self.draft.schema.stack
        columns = (*(stack.columns if stack else ()), *columns)
        fits = len(self._grouping(columns).names) <= MOST_MODELS
        return [Answer("model_columns", columns)] if fits else []

    def _grouping(self, columns: tuple[str, ...]) -> Grouping:
        """Group by each combination of the columns' values, to one more than the most models."""
        table = self.draft.table
        cells = [table.cells[name] for name in columns if name in table.names]
        if len(cells) < len(columns):  # `PART_COLUMN` is among them
            known = Grouping.crossing(cells, MOST_MODELS + 1).codes if cells else self.models
            parts = find_parts(self.repeats, known)
            if not (parts and parts.have_sure_ends):
                text = _(
                    "Nothing shows where one table ends and the next begins in {name}. Add a "
                    "column that names each row's model.",
                    name=table.name,
                )
                raise question(text, "model_columns", POOL)
            names = [f"part {number + 1}" for number in range(count(parts.codes))]
            cells.append(pl.Series(PART_COLUMN, names).gather(parts.codes))
        return Grouping.crossing(cells, MOST_MODELS + 1)


def _may_be_method(column: Profile) -> bool:
    return column.may_be_feature and not column.key.startswith("model")


def _describe(parts: Parts) -> str:
    if parts.column is None:
        return _(
            "The same labels come {count} times in the same order, as if several models' "
            "predictions were put end to end. Is each part a model, or is this all one sample?",
            count=display.count(count(parts.codes)),
        )
    return _(
        "“{column}” starts again, as if several tables were put end to end. Those of different "
        "models or tasks should be judged apart.",
        column=parts.column,
    )

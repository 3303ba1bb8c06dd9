"""From "open this, like so" to an analysis, in the same steps for window and command line."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from ..analysis.analysis import Analysis, analyse
from ..analysis.settings import Policy, Settings
from ..base.errors import Problem
from ..base.examples import EXAMPLES
from ..base.progress import Progress, silent
from ..dataset.dataset import Predictions
from ..decisions.rules import Rule
from ..reading.choices import Choices
from ..reading.formats.files import read_table
from ..reading.interpret import best_guess, interpret
from ..reading.table import Table
from .saved import Saved, is_analysis, read_saved, restore

Directions = Sequence[bool] | None
"""For each model, whether lower scores mean positive; `None` if nobody said."""
_UNSAID = Choices()


@dataclass(frozen=True)
class Request:
    path: Path | None = None
    """Predictions or a saved analysis; `None` for the first example."""
    choices: Choices = _UNSAID
    lower_is_positive: bool = False
    threshold: float | None = None
    rule: Rule | None = None
    conditions: Mapping[str, float] = field(default_factory=dict)
    other_data: Path | None = None
    by: str | None = None

    @property
    def file(self) -> Path:
        return self.path or EXAMPLES[0].path

    @property
    def is_about_one_class(self) -> bool:
        has_cut = self.threshold is not None or self.rule or self.lower_is_positive
        return bool(has_cut or self.conditions or self.by)

    def open(self, progress: Progress = silent) -> Analysis:
        if is_analysis(self.file):
            return self.restore(read_saved(self.file), progress)
        table = read_table(self.file, self.choices.sheet, progress)
        return self.analyse(interpret(table, self.choices, progress), None, progress)

    def analyse(
        self, predictions: Predictions, directions: Directions = None, progress: Progress = silent
    ) -> Analysis:
        settings = self._applied(Settings.initial(predictions), predictions)
        return analyse(predictions, _facing(settings, directions), None, progress)

    def restore(self, saved: Saved, progress: Progress = silent) -> Analysis:
        """Whatever this request says overrides what was saved."""
        for path in saved.files[self.other_data is not None :]:
            if not path.exists() and not (self.choices.labels_file and path != saved.data):
                option = "--data" if path == saved.data else "--labels"
                raise Problem(
                    f"The analysis needs {path}, which is not there. Name it with {option}."
                )
        said = {key: value for key, value in asdict(self.choices).items() if value}
        restored = restore(
            replace(saved, choices=replace(saved.choices, **said)), self.other_data, progress
        )
        settings = self._applied(restored.settings, restored.predictions)
        return analyse(restored.predictions, settings, restored.evaluation, progress)

    def _applied(self, settings: Settings, predictions: Predictions) -> Settings:
        def applied(cut: Policy) -> Policy:
            lower = self.lower_is_positive or cut.lower_is_positive
            if self.threshold is not None or self.rule:
                return Policy(self.threshold, lower, self.rule)
            return cut.facing(lower)

        are_hard = all(model.predicted is not None for model in predictions.models)
        if are_hard and (self.rule or self.threshold is not None or self.lower_is_positive):
            raise Problem("Hard predictions have no scores, so no threshold and no direction.")
        conditions = replace(settings.conditions, **self.conditions)
        settings = replace(settings, cuts=tuple(map(applied, settings.cuts)))
        return settings.with_conditions(conditions, may_tune=False)


def _facing(settings: Settings, directions: Directions) -> Settings:
    for model, is_lower in enumerate(directions or ()):
        settings = settings.with_direction(is_lower, model)
    return settings


@dataclass(frozen=True, eq=False)
class Attempt:
    """One way to read a table and what came of it, for a person to look over."""

    as_read: Table
    choices: Choices
    outcome: Predictions | Problem
    table: Table
    """With the labels joined on, if that could be done."""
    roles: Choices
    """`choices`, filled in as far as possible."""
    classes: Sequence[str]

    @staticmethod
    def of(predictions: Predictions, choices: Choices) -> "Attempt":
        read = predictions
        return Attempt(read.as_read, choices, read, read.table, read.choices, read.classes)


def attempt(table: Table, choices: Choices, progress: Progress = silent) -> Attempt:
    if table.path and table.sheet and choices.sheet not in (None, table.sheet):
        table = read_table(table.path, choices.sheet, progress)
    try:
        return Attempt.of(interpret(table, choices, progress), choices)
    except Problem as problem:
        return Attempt(table, choices, problem.with_traceback(None), *best_guess(table, choices))


def carry_over(
    old: Analysis,
    predictions: Predictions,
    directions: Directions,
    progress: Progress = silent,
) -> Analysis:
    """Analyse a new reading of the same file, keeping the decisions that still apply to it."""
    fresh = Settings.initial(predictions)
    names = predictions.model_names(fresh.positive)
    before = old.settings
    is_same_label = predictions.choices.label == old.predictions.choices.label
    if fresh.positive != before.positive or not is_same_label:
        before = before.without_rules()
    elif not predictions.has_rows_of(old.predictions):
        before = before.for_other_rows()
    known = dict(zip(old.evaluation.model_names, before.cuts, strict=True))
    cuts = [known.get(name, Policy()) for name in names]
    settings = replace(
        fresh,
        cuts=tuple(cuts),
        model=names.index(old.name) if old.name in names else 0,
        conditions=old.conditions,
    )
    whole = analyse(predictions, _facing(settings, directions), None, progress)
    if old.settings.slice is None:
        return whole
    try:
        return analyse(predictions, whole.settings.with_slice(old.settings.slice), None, progress)
    except Problem:  # the slice has no rows any more
        return whole

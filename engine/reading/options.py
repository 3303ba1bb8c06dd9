"""The options for reading a table. Whatever is not given is detected, or asked about."""

import math
from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal

from ..base.errors import Problem
from ..base.spelling import find_name
from ..base.translation import _
from ..metrics.scales import ScoreScale

SINGLE_COLUMNS = ("label", "weight", "count", "split_column", "fold", "cluster", "follow_up")
SEVERAL_COLUMNS = ("scores", "predictions", "model_columns", "features")
"""The fields that give columns a role. A column has only one."""
DESIGN_COLUMNS = ("model_columns", "split_column", "fold", "cluster")
SCALES = tuple(ScoreScale)
BY_RANGE = "range"
"""A scale that only saved analyses hold: a probability within [0, 1], and otherwise raw."""


@dataclass(frozen=True)
class ReadOptions:
    """What a user says about how to read a table. A `.limen` file stores these fields."""

    label: str | None = None
    """A column; or, where each class or label has its own, a pattern such as `*_true`."""
    scores: tuple[str, ...] = ()
    predictions: tuple[str, ...] = ()
    combine: tuple[str, ...] = ()
    """Columns, or terms such as `log(crp)`, for a logistic regression that is one more model."""
    positive: str | None = None
    exclude: tuple[str, ...] = ()
    """True classes whose rows are left out, and counted."""
    merge: tuple[str, ...] = ()
    """True classes that count as one, such as the grades 3 and 4, which become `3+4`."""
    weight: str | None = None
    count: str | None = None
    """How many identical, independent cases each row stands for."""
    follow_up: str | None = None
    """The time to the event, which is the positive class, or to the end of follow-up."""
    horizon: float | None = None
    """The time by which an event counts."""
    labels_file: Path | None = None
    negatives_file: Path | None = None
    """A file of the negatives' scores, where the table holds the positives'."""
    id: str | None = None
    """The column that matches rows to their labels, or to the same case under another model."""

    model_columns: tuple[str, ...] = ()
    """Columns in which each value, or each combination of values, is a model."""
    split_column: str | None = None
    fold: str | None = None
    repeats: int | None = None
    """How many times the cross-validation was run on the same cases, where no column tells."""
    cluster: str | None = None
    per_cluster: Literal["first", "highest", "mean"] | None = None
    """The score by which each cluster becomes one row. The highest is the most positive."""
    order_by: str | None = None
    features: tuple[str, ...] = ()
    """Columns that only describe the cases, whatever their names or values suggest."""
    pool: bool = False
    """Look for no models in rows, splits, folds or clusters beyond those named."""
    copies: Literal["once", "keep"] | None = None
    """Whether a row that repeats another is left out. "keep" allows tuning rows among test rows."""
    shared_rows: bool = False
    """Judge every model only on the rows that all of them scored."""

    grid: bool = False
    """Have an engine count the rows on a grid of scores, as it does unasked if they do not fit."""

    scales: tuple[str, ...] = ()
    """Settings such as `logit` for every model, or `model=logit` for one."""

    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False
    keep_na: bool = False
    decimal: Literal["point", "comma"] | None = None
    date_order: Literal["day", "month"] | None = None
    """Which comes first in a column whose dates, such as 03/04/2026, all read either way."""
    letter_case: Literal["merge", "keep"] | None = None
    score_of: Literal["positive", "predicted"] | None = None
    """Whose probability a lone score is: the positive class's, or the predicted class's."""
    class_order: tuple[str, ...] = ()
    """The label that each score column, or each position in a list, stands for."""
    trust_names: bool = False
    """Score columns are for the classes that they seem to name, however odd the result."""
    minus_one: Literal["negative", "positive"] | None = None
    """The class that a predicted -1 stands for, where the labels have no -1."""
    minus_100: Literal["gap", "class"] | None = None
    """What a label of -100 is, where no score for each class tells."""
    limits: Literal["rank", "text"] | None = None
    """Whether a score such as `<0.01` ranks just beyond its limit, or is bad text."""
    abstentions: Literal["keep", "skip"] | None = None
    """What becomes of a prediction that is no true class, such as "indeterminate" or "abstain"."""
    are_separate_models: bool = False
    """A lone prediction is a model of its own, not the one that was saved with the scores."""
    labels_per_row: Literal["one", "several"] | None = None
    """Whether a row is of one class, or has any number of labels."""
    blank_label: Literal["unknown", "no"] | None = None
    """What a blank truth means among several labels."""
    unlabelled: Literal["estimate", "ignore"] | None = None
    """Whether the labelled rows, chosen by score or by chance, stand for those with no label."""
    may_lack_labels: bool = False
    """Read the table even if no row has a label yet, as in choosing the rows to label."""
    patterns: tuple[str, ...] = ()
    """Such as `prob_*`: in another table, a further column like that is of a new class or label."""
    passed_over: tuple[str, ...] = ()
    """The columns that were named like those already, and are no model's."""

    def __post_init__(self) -> None:
        _check_scales(self.scales, (*SCALES, BY_RANGE))
        if self.horizon is not None and not 0 < self.horizon < math.inf:
            raise Problem(_("The horizon must be a time above zero."))
        if self.repeats is not None and self.repeats < 1:
            raise Problem(_("The number of repeats must be 1 or more."))
        if self.per_cluster not in (None, "first", "highest", "mean"):
            raise Problem(_("A cluster's score is “first”, “highest” or “mean”."))
        if self.unlabelled not in (None, "estimate", "ignore"):
            raise Problem(_("Unlabelled rows take “estimate” or “ignore”."))

    @staticmethod
    def from_user(**values: Any) -> "ReadOptions":
        """Return the options that a user gave, refusing what only a saved analysis may hold."""
        _check_scales(values.get("scales", ()), SCALES)
        return ReadOptions(**values)

    @property
    def second_file(self) -> Path | None:
        return self.labels_file or self.negatives_file

    def scale_for(self, model: str) -> str | None:
        settings = (setting.rpartition("=") for setting in self.scales)
        by_model = {name: scale for name, _sign, scale in settings}
        return by_model.get(find_name(model, by_model) or "")

    @property
    def given(self) -> dict[str, Any]:
        """The fields that were given a value."""
        return {field.name: value for field in fields(self) if (value := getattr(self, field.name))}

    @property
    def columns(self) -> set[str]:
        """The columns that have been given a role."""
        single = {getattr(self, field) for field in SINGLE_COLUMNS} - {None}
        return single.union(*(getattr(self, field) for field in SEVERAL_COLUMNS))

    def releasing(self, columns: Collection[str | None]) -> "ReadOptions":
        """Return the options with these columns freed of their roles."""
        freed: dict[str, Any] = {
            field: None for field in SINGLE_COLUMNS if getattr(self, field) in columns
        }
        for field in SEVERAL_COLUMNS:
            freed[field] = tuple(name for name in getattr(self, field) if name not in columns)
        if "follow_up" in freed and self.follow_up:
            freed["horizon"] = None
        return replace(self, **freed)

    def without_design(self) -> "ReadOptions":
        """Return the options for another such table, whose rows may be arranged otherwise."""
        apart = replace(self, cluster=None, per_cluster=None)
        return replace(apart, model_columns=(), split_column=None, fold=None, repeats=None)

    def overridden(self, newer: "ReadOptions") -> "ReadOptions":
        """Return the options with each field that `newer` gives taken from it."""
        older = self.without_design() if newer.pool else self
        if self.follow_up in newer.features:
            older = older.releasing([self.follow_up])
        if newer.scores or newer.predictions:
            older = replace(older, patterns=())
        if newer.weight or newer.count:
            older = replace(older, weight=None, count=None)
        return replace(older, **newer.given)

    def revised(self, field: str, value: Any, detected: "ReadOptions") -> "ReadOptions":
        """Return the options with one field changed, and without the fields that this outdates.

        `detected` is what these options led to, as `Reading.settled` gives it.
        """
        older = self
        if field == "sheet":
            older = ReadOptions(labels_file=self.labels_file, negatives_file=self.negatives_file)
        elif field in ("separator", "encoding"):  # the columns may have other names now
            older = replace(self.releasing(self.columns), positive=None, class_order=(), id=None)
            older = replace(older, combine=())
        elif field in ("labels_file", "negatives_file"):
            older = replace(self, label=None, positive=None, class_order=(), id=None)
            older = replace(older, labels_file=None, negatives_file=None, exclude=(), merge=())
        elif field == "label":
            older = replace(self, positive=None, class_order=(), exclude=(), merge=())
        elif field == "labels_per_row":
            older = replace(
                self, label=None, scores=(), predictions=(), positive=None, exclude=(), merge=()
            )
        elif field in ("weight", "count"):
            older = replace(self, weight=None, count=None)
        elif field == "pool":
            older = self.without_design()
        elif field in DESIGN_COLUMNS and not value:  # or it would only be found again
            design = {name: getattr(detected, name) for name in DESIGN_COLUMNS}
            older = replace(self, pool=True, **design)
            older = replace(older, per_cluster=None) if field == "cluster" else older
        if field in SINGLE_COLUMNS + SEVERAL_COLUMNS:
            older = older.releasing(value if isinstance(value, tuple) else [value])
        return replace(older, **{field: value})


def _check_scales(settings: Collection[str], allowed: Collection[str]) -> None:
    for setting in settings:
        if setting.rpartition("=")[2] not in allowed:
            text = _(
                "“{text}” is not a scale. The scales are {scales}.",
                text=setting,
                scales=", ".join(SCALES),
            )
            raise Problem(text)

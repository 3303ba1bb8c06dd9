"""The costly part of an analysis: whatever touches every row, and no threshold changes."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Ints, Mask, Weights, as_weights, pick
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..dataset.dataset import Predictions
from ..metrics.multiclass import Confusion
from ..metrics.ranking import Ranking
from ..reading.classes import Classes, class_name
from .settings import Settings
from .slices import Slice


class Focus(NamedTuple):
    """The part of `Settings` whose change calls for a new evaluation."""

    positive: int
    lower_is_positive: tuple[bool, ...]
    slice: Slice | None

    @staticmethod
    def of(settings: Settings, predictions: Predictions) -> "Focus":
        positive = predictions.place_of(settings.positive)
        return Focus(positive, tuple(c.lower_is_positive for c in settings.cuts), settings.slice)


class Order(NamedTuple):
    """Rows from the lowest cut to the highest, in step with a `Ranking`'s sides."""

    everyone: Ints
    positives: Ints
    negatives: Ints


@dataclass(frozen=True, eq=False)
class Evaluation:
    predictions: Predictions
    focus: Focus
    rows: Ints | None
    """The slice's rows among the predictions; `None` for all. The arrays below cover only those."""
    is_positive: Mask
    weights: Weights | None
    rankings: tuple[Ranking, ...]
    confusions: tuple[Confusion, ...]
    """One for each model, if there are many classes."""
    _orders: dict[int, Order] = field(default_factory=dict, repr=False)

    @staticmethod
    def of(
        predictions: Predictions,
        focus: Focus,
        previous: "Evaluation | None" = None,
        progress: Progress = silent,
    ) -> "Evaluation":
        if previous and (previous.predictions, previous.focus) == (predictions, focus):
            return previous
        rows = focus.slice.rows(predictions) if focus.slice else None
        truth = pick(predictions.truth, rows)
        weights = None if predictions.weights is None else pick(predictions.weights, rows)
        is_positive = truth == focus.positive
        rankings: list[Ranking] = []
        for model, lower in zip(predictions.models, focus.lower_is_positive, strict=True):
            progress("Sorting the scores", len(rankings) / len(predictions.models))
            scores = pick(model.scores_for(focus.positive), rows)
            is_hard = model.predicted is not None
            rankings.append(Ranking.of(is_positive, scores, weights, lower, is_hard))
        if previous and (previous.predictions, previous.focus.slice) == (predictions, focus.slice):
            confusions = previous.confusions
        else:
            confusions = tuple(
                Confusion.of(predictions.classes, truth, model.on_rows(rows), weights, progress)
                for model in (predictions.models if predictions.is_multiclass else ())
            )
        return Evaluation(
            predictions, focus, rows, is_positive, weights, tuple(rankings), confusions
        )

    @property
    def truth(self) -> Ints:
        return pick(self.predictions.truth, self.rows)

    @property
    def model_names(self) -> list[str]:
        return [model.name_for(self.focus.positive) for model in self.predictions.models]

    @property
    def class_names(self) -> tuple[str, str]:
        """The positive class and the negative one."""
        classes, place = self.predictions.classes, self.focus.positive
        return classes[place], classes[1 - place] if len(classes) == 2 else f"not {classes[place]}"

    def in_predictions(self, rows: Ints) -> Ints:
        return rows if self.rows is None else self.rows[rows]

    def scores(self, model: int, rows: Ints | None = None) -> Floats:
        chosen = self.predictions.models[model]
        among = self.rows if rows is None else self.in_predictions(rows)
        if chosen.score is None and self.focus.positive not in chosen.by_class:
            return chosen.on_rows(among).scores_for(self.focus.positive)
        return pick(chosen.scores_for(self.focus.positive), among)

    def has_order(self, model: int) -> bool:
        return model in self._orders

    def order(self, model: int) -> Order:
        """Slow the first time: only the rows pane and paired tests need to tell rows apart."""
        if model not in self._orders:
            everyone = self.scores(model).argsort().astype(np.int32)[:: self.rankings[model].sign]
            if self.weights is not None:
                everyone = everyone[self.weights[everyone] > 0]
            is_positive = self.is_positive[everyone]
            self._orders[model] = Order(everyone, everyone[is_positive], everyone[~is_positive])
        return self._orders[model]


def evaluate(
    labels: ArrayLike,
    scores: ArrayLike,
    *,
    positive: Any = None,
    weights: ArrayLike | None = None,
    lower_is_positive: bool = False,
) -> Ranking:
    """Rank one model from two arrays with an element for each row.

    `positive` may be left out when convention settles it: 1, True, "yes" and the like.
    """
    truth = np.asarray(labels)
    try:
        values = np.asarray(scores, np.float64)
        counted = None if weights is None else np.asarray(weights, np.float64)
    except (TypeError, ValueError) as error:
        raise Problem(f"Scores and weights must be numbers: {error}.") from error
    shapes = {array.shape for array in (truth, values, counted) if array is not None}
    if len(shapes) > 1 or truth.ndim != 1 or not len(truth):
        raise Problem(f"The arrays must be flat, filled and equally long, not {sorted(shapes)}.")
    if np.isnan(values.min()) or (truth.dtype.kind == "f" and np.isnan(truth.min())):
        raise Problem("Some labels or scores are NaN. Leave those rows out first.")
    if counted is not None and not ((counted >= 0) & (counted < np.inf)).all():
        raise Problem("Weights must be finite, and zero or more.")
    row_weights = None if counted is None else as_weights(counted)
    return Ranking.of(_positives(truth, positive), values, row_weights, lower_is_positive)


def _positives(truth: Any, positive: Any) -> Mask:
    if positive is None and truth.dtype.kind in "biu" and truth.min() >= 0 and truth.max() <= 1:
        return np.asarray(truth, bool)
    if positive is None:
        values = {class_name(value): value for value in set(truth.tolist())}
        classes = Classes.of(values)
        if classes.conventional_positive is None or "" in values:
            raise Problem("Say which of the labels is the positive class, with positive=.")
        positive = values[classes.names[classes.conventional_positive]]
    is_positive: Mask = truth == positive
    if not is_positive.any() and (truth != truth[0]).any():
        raise Problem(f"No label equals the positive class, {positive!r}.")
    return is_positive

"""Judging one model from two arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from ..analysis.overrides import no_direction_for_all_classes
from ..analysis.settings import Settings
from ..base.arrays import Floats, Ints, Mask, Weights, as_weights
from ..base.errors import Problem
from ..base.translation import _
from ..dataset.columns import Columns
from ..dataset.dataset import Dataset, Sampling
from ..dataset.model import Model
from ..documents.study import Study
from ..metrics.ranking import Ranking
from ..reading.classes import Classes, class_name
from ..reading.formats.files import read_frame
from ..reading.interpret import Reading, interpret
from ..reading.layouts.repeats import cluster_codes
from ..reading.options import ReadOptions
from ..reading.scales import scaled
from .analysis import Analysis, LoadedDataset
from .frames import as_frame, as_series
from .labelled_scores import has_several_labels, labelled_scores


@dataclass(frozen=True, eq=False)
class _NamedRanking(Ranking):
    positive: str = "1"


def evaluate(
    labels: ArrayLike,
    scores: ArrayLike,
    *,
    positive: Any = None,
    weights: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    lower_is_positive: bool = False,
) -> Any:
    """Judge one model from its scores and the true labels.

    The scores are sorted once. After that a threshold costs two binary searches.

    Parameters
    ----------
    labels, scores
        As for `load`, of one model. With one class to a row, none may be NaN.
    positive
        The positive class. It may be left out where convention settles it: 1, True,
        "yes" and the like.
    weights
        Sampling or importance weights, shape (rows,), each finite and zero or more.
    counts
        In place of weights: how many identical, independent cases each row stands for.
    clusters
        Shape (rows,). Rows with the same value belong together, as a patient's do.
    lower_is_positive
        Whether a row is flagged at or under a threshold, not at or over it.

    Returns
    -------
    A `Ranking`, with `roc_auc`, `average_precision` and `at(threshold)`. For a matrix of over
    two classes and no `positive`, an `Analysis`, whose `confusion` has the metrics of them
    all; and an `Analysis` for several labels to a row. `summarise` takes either.

    Raises
    ------
    Problem
        If the arrays do not fit together, or the positive class is not known.

    Examples
    --------
    >>> from limen.engine import evaluate
    >>> evaluate(["no", "no", "yes", "yes"], [0.1, 0.6, 0.4, 0.9]).roc_auc
    0.75
    >>> probabilities = [[0.8, 0.1, 0.1], [0.2, 0.5, 0.3], [0.1, 0.6, 0.3], [0.1, 0.2, 0.7]]
    >>> evaluate(["cat", "dog", "owl", "owl"], probabilities).confusion.accuracy
    0.75
    """
    if weights is not None and counts is not None:
        raise Problem(_("Rows can have weights or counts, but not both."))
    design = {"weight": weights, "count": counts, "cluster": clusters}
    if has_several_labels(labels):
        return _analysed(_read(labels, scores, positive, design, pool=True), lower_is_positive)
    truth, amounts = np.asarray(labels), weights if counts is None else counts
    try:
        values = np.asarray(scores, np.float64)
        counted = None if amounts is None else np.array(amounts, np.float64)
    except (TypeError, ValueError) as error:
        raise Problem(_("Scores and weights must be numbers: {cause}.", cause=error)) from error
    ids = None if clusters is None else as_series(clusters)
    _check(truth, values, counted, ids)
    row_weights = counted if counted is None or counts is None else as_weights(counted)
    sampling = _sampling(row_weights, None if ids is None else cluster_codes(ids))
    if values.ndim == 2 and values.shape[1] > 1:
        reading = _from_matrix(truth, values, positive, design)
        if (dataset := reading.dataset).positive is None:
            if lower_is_positive:
                raise no_direction_for_all_classes()
            return _analysed(reading, False)
        name, index = dataset.positive, dataset.classes.index(dataset.positive)
        is_positive, values = dataset.truth == index, dataset.models[0].scores_for(index)
    else:
        name, is_positive = _positives(truth, positive)
    ranked = Ranking.of(
        is_positive,
        values.reshape(-1),
        row_weights,
        lower_is_positive,
        clusters=sampling.shared_clusters,
    )
    return _NamedRanking(*ranked.sides, ranked.sign, survey=ranked.survey, positive=name)


def _analysed(reading: Reading, lower_is_positive: bool) -> Analysis:
    dataset = LoadedDataset.of(Study.of(reading))
    settings = Settings.initial(dataset)
    fitted = Analysis.of(dataset, settings.with_direction(True) if lower_is_positive else None)
    return Analysis(fitted.evaluation, fitted.settings)


def _sampling(weights: Weights | None, clusters: Ints | None) -> Sampling:
    weight_column = None if weights is None else "weight"
    return Sampling(weights, weight_column, clusters, None if clusters is None else "cluster")


def _check(truth: Any, scores: Floats, weights: Floats | None, ids: pl.Series | None) -> None:
    shapes = {array.shape for array in (truth, weights, ids) if array is not None}
    shapes.add(scores.shape[:1] if scores.ndim == 2 else scores.shape)
    if len(shapes) > 1 or truth.ndim != 1 or not scores.size:
        text = _(
            "The arrays must be flat, filled and equally long, not {shapes}.", shapes=sorted(shapes)
        )
        raise Problem(text)
    if np.isnan(scores.min()) or (truth.dtype.kind == "f" and np.isnan(truth.min())):
        raise Problem(_("Some labels or scores are NaN. Leave those rows out first."))
    if weights is not None and not ((weights >= 0) & (weights < np.inf)).all():
        raise Problem(_("Weights must be finite, and zero or more."))


def _read(labels: Any, scores: Any, positive: Any, design: dict[str, Any], **more: Any) -> Reading:
    """Read the arrays as a table, with a column for each option in `design` that has an array."""
    frame, options = labelled_scores(labels, scores)
    given = {field: cells for field, cells in design.items() if cells is not None}
    frame = as_frame({cells.name: cells for cells in frame} | given)
    options |= {field: field for field in given} | more
    choices = ReadOptions(**options, positive=None if positive is None else class_name(positive))
    return interpret(read_frame(frame, _("arrays")), choices)


def _from_matrix(truth: Any, scores: Floats, positive: Any, design: dict[str, Any]) -> Reading:
    reading = _read(truth, scores, positive, design, keep_na=True, letter_case="keep")
    if positive is None and "positive" in (asked.field for asked in reading.schema.ambiguities):
        raise _ask_for_positive()
    if reading.dataset.dropped_rows or reading.dataset.labelled is not None:
        raise Problem(_("Some labels or scores are NaN. Leave those rows out first."))
    return reading


def _positives(truth: Any, positive: Any) -> tuple[str, Mask]:
    if positive is None and truth.dtype.kind in "biu" and truth.min() >= 0 and truth.max() <= 1:
        return class_name(truth.dtype.type(1)), np.asarray(truth, bool)
    if positive is None:
        values = {class_name(value): value for value in set(truth.tolist())}
        classes = Classes.of(values)
        if classes.conventional_positive is None or "" in values:
            raise _ask_for_positive()
        positive = values[classes.names[classes.conventional_positive]]
    is_positive: Mask = truth == positive
    if not is_positive.any() and (truth != truth[0]).any():
        raise Problem(_("No label equals the positive class, {name}.", name=repr(positive)))
    return class_name(positive), is_positive


def _ask_for_positive() -> Problem:
    return Problem(_("Say which of the labels is the positive class, with positive=."))


def as_dataset(ranking: Ranking) -> Dataset:
    """Rebuild a ranking's rows, in another order, from its scores and weights."""
    positive = ranking.positive if isinstance(ranking, _NamedRanking) else "1"
    scores = ranking.sign * np.concatenate([side.scores for side in ranking.sides])
    truth = np.repeat(np.array([0, 1], np.int8), [len(side.scores) for side in ranking.sides])
    sampling = Sampling()
    if survey := ranking.survey:
        scores, truth = ranking.sign * survey.cuts, (~survey.is_positive).astype(np.int8)
        sampling = _sampling(survey.weights, survey.clusters)
    elif running := [side.running for side in ranking.sides if side.running is not None]:
        sampling = _sampling(np.concatenate(list(map(np.diff, running))), None)
    classes, model = (positive, f"not {positive}"), Model("score", "score", score=scores)
    model = scaled(model, ["score"], None)[0]
    columns = Columns(pl.DataFrame({"score": scores}))
    return Dataset(_("arrays"), "label", classes, truth, positive, (model,), columns, sampling)

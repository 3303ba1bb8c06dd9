"""A model's confident mistakes, and which of them are likely to be errors in the labels.

A mistake is confident if the model gives another class than the label at least 80%. No threshold
has a say in it. Most are the model's own fault, so one model alone never convicts a label.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from ...analysis.analysis import Analysis
from ...analysis.calibrating import CalibrationRows
from ...analysis.one_vs_rest import OneVsRest
from ...base.arrays import Floats, Ints, listed
from ...base.errors import Problem
from ...base.progress import Progress, silent
from ...base.translation import _
from ...metrics.calibrator_fits import platt
from ...metrics.scales import ScoreScale

CONFIDENT = 0.8
_FALSE_DISCOVERY_RATE = 0.2
_MOST_FITTED_SCORES = 2_000_000
_OVER_ONE = 1.05
"""Probabilities that add up to more are of each class against the rest, not merely rounded."""


class Mistakes(NamedTuple):
    """One model's confident mistakes in the whole split."""

    table: pl.DataFrame
    """See `_confident`."""
    label_count: float
    """How many labels were looked at, or their weight."""
    is_fitted: bool
    """Whether the scores were no probabilities, and had to be turned into some."""


@dataclass(frozen=True, eq=False)
class Suspects:
    """The confident mistakes, surest first. A row with several comes once, by the surest."""

    table: pl.DataFrame
    """As in `Mistakes`, with `rank`, `likely_label_error` and the list `also_suggested`."""
    is_fitted: bool
    model_count: int
    """How many models had a say in `likely_label_error`."""

    @cached_property
    def rows(self) -> Ints:
        return self.table["index"].to_numpy()

    @property
    def label_error_count(self) -> int:
        return int(self.table["likely_label_error"].sum())

    def of_rows(self, rows: Ints) -> pl.DataFrame:
        """Return the part of the table that is about these rows, in their order."""
        return self.table[self._by_row[self.rows.searchsorted(rows, sorter=self._by_row)]]

    def suggestions(self, row: Ints) -> list[int]:
        """Return all that the model says of one row."""
        first, others = self.of_rows(row).select("suggested_label", "also_suggested").row(0)
        return [first, *others]

    def column(self, key: str, rows: Ints, names: list[str]) -> pl.Series:
        """Return a column to show or export, for some of the rows. `names` are the labels'."""
        cells = self.of_rows(rows)[key]
        if key == "also_suggested":
            texts = ["; ".join(names[label] for label in more) or None for more in cells.to_list()]
            return pl.Series(key, texts, pl.String)
        return pl.Series(key, names).gather(cells) if key.endswith("_label") else cells

    @cached_property
    def _by_row(self) -> Ints:
        return self.rows.argsort()


Search = Callable[[Analysis, Progress], Mistakes]
_finished: WeakKeyDictionary[OneVsRest, dict[object, Mistakes]] = WeakKeyDictionary()
"""Finished searches, so that sorting, narrowing and exporting need not repeat them."""


def find_suspects(analysis: Analysis, search: Search, progress: Progress) -> Suspects:
    """Return the model's confident mistakes. The whole split is searched; a filter only narrows."""
    mistakes, of_each_model = _searched(analysis, search, progress), []
    for model in analysis.each_model():
        with suppress(Problem):  # a model with no confidence has no say
            of_each_model.append(_searched(model, search, progress))
    table, weights = mistakes.table, analysis.dataset.sampling.weights
    if analysis.subset.filters and (judged := analysis.evaluation.rows) is not None:
        table = table.filter(np.isin(table["index"], judged))
    if weights is not None:
        table = table.filter(weights[table["index"]] > 0)
    ranked = (
        table.sort("confidence", "tie_break", "index", descending=[True, True, False])
        .group_by("index", maintain_order=True)
        .agg(pl.all().first(), also_suggested=pl.col("suggested_label").slice(1))
    )
    ranked = ranked.with_columns(
        rank=np.arange(1, len(ranked) + 1),
        likely_label_error=np.isin(ranked["index"], _mislabelled(of_each_model, analysis)),
    )
    return Suspects(ranked, mistakes.is_fitted, len(of_each_model))


def _searched(analysis: Analysis, search: Search, progress: Progress) -> Mistakes:
    if analysis.is_hard:
        raise Problem(_("Hard predictions have no confidence to rank mistakes by."))
    known = _finished.setdefault(analysis.sample, {})
    key = search, analysis.settings.reversed_targets
    if key not in known:
        known[key] = search(analysis, progress)
    return known[key]


def _mislabelled(of_each_model: list[Mistakes], analysis: Analysis) -> Ints:
    """Return the rows where two or more models all make the same mistake, too surely for chance.

    Among many rows, even a right label is now and then contradicted at 99%. So the doubt of the
    least sure model is taken as a p-value, for Benjamini and Hochberg's procedure.
    """
    shared = (
        pl.concat(mistakes.table for mistakes in of_each_model)
        .group_by("index", "suggested_label")
        .agg(pl.len(), doubt=1 - pl.col("confidence").min())
        .filter(pl.col("len") >= max(len(of_each_model), 2))
        .sort("doubt")
    )
    rows, doubts = shared["index"].to_numpy(), shared["doubt"].to_numpy()
    weights = analysis.dataset.sampling.weights
    claimed = np.cumsum(np.ones(len(rows)) if weights is None else weights[rows])
    label_count = min(mistakes.label_count for mistakes in of_each_model)
    passes = doubts * label_count <= _FALSE_DISCOVERY_RATE * claimed
    return np.asarray(rows[doubts <= doubts[passes].max(initial=-1)])


def _confident(
    rows: Ints, given: Ints, suggested: Ints, confidence: Floats, tie_break: Floats
) -> pl.DataFrame:
    """Return the table of those mistakes that are confident.

    `given` and `suggested` index `Outcomes.label_names`. `tie_break` tells apart confidences that
    round to 1.
    """
    kept = np.flatnonzero(confidence >= CONFIDENT)
    schema = dict.fromkeys(["index", "given_label", "suggested_label"], pl.Int64())
    columns = [values[kept] for values in (rows, given, suggested, confidence, tie_break)]
    return pl.DataFrame(columns, {**schema, "confidence": pl.Float64, "tie_break": pl.Float64})


def _whole_split(analysis: Analysis, sample: OneVsRest) -> OneVsRest:
    return sample.on(analysis.subset.without(*analysis.subset.filters).rows(analysis.dataset))


def in_target(analysis: Analysis, progress: Progress) -> Mistakes:
    """Search the class or label in view against the rest."""
    return _in_sample(_whole_split(analysis, analysis.sample), 0, progress)


def in_labels(analysis: Analysis, progress: Progress) -> Mistakes:
    """Search each label against its absence."""
    by_label, labels = [], len(analysis.dataset.classes)
    for index in range(labels):
        progress(_("Looking for confident mistakes"), index / labels)
        sample = _whole_split(analysis, analysis.evaluation.sample_of(analysis.model, index))
        with suppress(Problem):  # a label that the scores say nothing of leaves the others
            by_label.append(_in_sample(sample, 2 * index, silent))
    if not by_label:
        raise Problem(_says_nothing(analysis.sample))
    tables, label_counts, are_fitted = zip(*by_label, strict=True)
    return Mistakes(pl.concat(tables), sum(label_counts), any(are_fitted))


def _in_sample(sample: OneVsRest, first_name: int, progress: Progress) -> Mistakes:
    """Search two classes, whose names are at `first_name` and after it."""
    scores, scale = sample.scores, sample.model.scale
    is_fitted = scale is ScoreScale.RAW or sample.lower_is_positive
    if is_fitted:
        ranking = sample.ranking
        line = platt(ranking, None, progress) if all(s.total for s in ranking.sides) else None
        if line is None or line.slope * ranking.sign <= 0:
            raise Problem(_says_nothing(sample))
        positive = line.probabilities(scores)
    else:
        positive = np.clip(scale.to_probability(scores), 0, 1)
    wrong = np.flatnonzero((positive > 0.5) != sample.is_positive)
    is_positive, positive, scores = sample.is_positive[wrong], positive[wrong], scores[wrong]
    table = _confident(
        wrong if sample.rows is None else sample.rows[wrong],
        first_name + 1 - is_positive,
        first_name + is_positive,
        np.maximum(positive, 1 - positive),
        np.where(is_positive == sample.lower_is_positive, scores, -scores),
    )
    return Mistakes(table, _size(sample), is_fitted)


def in_classes(analysis: Analysis, progress: Progress) -> Mistakes:
    """Search all classes at once."""
    sample = _whole_split(analysis, analysis.sample)
    dataset, model, learnt = sample.dataset, sample.model, np.array(sorted(sample.model.by_class))
    rows = listed(sample.rows, len(dataset))
    truth = dataset.truth[rows]
    # A model cannot agree with a class that it never learnt, so it cannot contradict one either.
    is_wrong = (model.on_rows(sample.rows).winners() != truth) & np.isin(truth, learnt)
    wrong = CalibrationRows(sample.on(rows[is_wrong]), None)
    scores = np.vstack([np.empty((0, len(learnt))), *wrong.blocks()])
    if is_fitted := model.scale not in (ScoreScale.PROBABILITY, ScoreScale.PERCENT):
        thinned = sample.on(rows[:: 1 + len(rows) * len(learnt) // _MOST_FITTED_SCORES])
        softmax = CalibrationRows(thinned, None).fit("temperature", None, None, progress)
        probabilities = softmax.class_probabilities(scores)
    else:
        probabilities = model.scale.to_probability(scores)
        totals = probabilities.sum(1, keepdims=True)
        probabilities /= np.where(totals > _OVER_ONE, totals, 1)
    of_label = probabilities[np.arange(len(probabilities)), wrong.classes]
    labels = truth[is_wrong], learnt[probabilities.argmax(1)]
    table = _confident(rows[is_wrong], *labels, probabilities.max(1), -of_label)
    return Mistakes(table, _size(sample), is_fitted)


def _size(sample: OneVsRest) -> float:
    return len(sample) if sample.sampling.weights is None else sample.sampling.weights.sum()


def _says_nothing(sample: OneVsRest) -> str:
    return _(
        "{model} gives no probabilities, and none can be fitted: that needs rows of both classes, "
        "and scores that point the right way.",
        model=sample.model.name_for(sample.positive),
    )

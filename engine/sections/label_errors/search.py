"""Rows whose label a confident prediction contradicts. No threshold has a say in it.

The rule is that of confident learning. A class's bar is the mean probability that the model gives
it on the rows that are labelled so, but at most 80%. A row is a suspect if another class is
likelier than its label and reaches its own bar.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from ...analysis.analysis import Analysis
from ...analysis.evaluation import OneVsRest
from ...base.arrays import Floats, Ints, Mask, Weights
from ...base.errors import Problem
from ...base.progress import Progress, silent
from ...base.translation import _
from ...metrics.calibrator_fits import platt
from ...metrics.calibrators import Calibrator, gaps_to_top
from ...metrics.scales import ScoreScale
from ...metrics.temperature import inverse_temperature

_CELLS_AT_ONCE = 2_000_000
_HIGHEST_BAR = 0.8
"""A good model's mean is so high that many wrong labels would fall just short of it."""
_ROUNDING = 1e-9
"""A mean of equal numbers can come out just above them."""
_OVER_ONE = 1.05
"""Probabilities that add up to more are of each class against the rest, not merely rounded."""


class Contradictions(NamedTuple):
    """The labels that are in doubt. Each array has an element for each."""

    rows: Ints
    given: Ints
    suggested: Ints
    """Indices into `Outcomes.label_names`, as is `given`."""
    confidence: Floats
    tie_break: Floats
    """Tells apart confidences that round to 1."""

    def take(self, which: Ints | Mask) -> "Contradictions":
        return Contradictions._make(values[which] for values in self)


@dataclass(frozen=True, eq=False)
class Suspects:
    """The likely label errors, surest first. A row comes once, by its most doubtful label."""

    rows: Ints
    """The rows' indices in the dataset."""
    given: Ints
    suggested: Ints
    """Indices into `Outcomes.label_names`, as is `given`."""
    confidence: Floats
    """The probability of what is suggested."""
    others: dict[int, list[int]]
    """What else is suggested for a row, where it can have several labels."""
    is_fitted: bool
    """Whether the scores were no probabilities, and had to be turned into some."""

    def __len__(self) -> int:
        return len(self.rows)

    def suggestions(self, row: Ints) -> list[int]:
        """Return all that is suggested for one row."""
        return [*self.suggested[self.ranks(row)].tolist(), *self.others.get(row[0], ())]

    def column(self, key: str, rows: Ints, names: list[str]) -> pl.Series:
        """Return a column to show or export, for some of the rows. `names` are the labels'."""
        ranks = self.ranks(rows)
        if key == "also_suggested":
            others = (self.others.get(row, ()) for row in rows.tolist())
            texts = ["; ".join(names[label] for label in labels) or None for labels in others]
            return pl.Series(key, texts, pl.String)
        if key in ("given_label", "suggested_label"):
            labels = self.given if key == "given_label" else self.suggested
            return pl.Series(key, names).gather(labels[ranks])
        return pl.Series(key, self.confidence[ranks] if key == "confidence" else ranks + 1)

    def ranks(self, rows: Ints) -> Ints:
        """Return the positions of some of the rows, from 0."""
        return self._by_row[self.rows.searchsorted(rows, sorter=self._by_row)]

    @cached_property
    def _by_row(self) -> Ints:
        return self.rows.argsort()


Search = Callable[[Analysis, Progress], tuple[Contradictions, bool]]
"""Returns the contradicted labels of the whole split, and whether probabilities were fitted."""
_suspects: WeakKeyDictionary[OneVsRest, dict[object, Suspects]] = WeakKeyDictionary()
"""Finished searches, so that sorting, narrowing and exporting need not repeat them."""


def find_suspects(analysis: Analysis, search: Search, progress: Progress) -> Suspects:
    """Return the model's suspects. The bars are the whole split's, so a filter only narrows."""
    if analysis.is_hard:
        raise Problem(_("Hard predictions have no confidence by which to doubt a label."))
    known = _suspects.setdefault(analysis.sample, {})
    key = search, analysis.settings.reversed_targets
    if key not in known:
        known[key] = _ranked(analysis, *search(analysis, progress))
    return known[key]


def _ranked(analysis: Analysis, doubted: Contradictions, is_fitted: bool) -> Suspects:
    dataset, subset = analysis.dataset, analysis.subset
    if subset.filters and (judged := analysis.evaluation.rows) is not None:
        doubted = doubted.take(np.isin(doubted.rows, judged))
    if (weights := dataset.sampling.weights) is not None:
        doubted = doubted.take(weights[doubted.rows] > 0)
    doubted = doubted.take(np.lexsort((doubted.rows, -doubted.tie_break, -doubted.confidence)))
    is_first = np.zeros(len(doubted.rows), bool)
    is_first[np.unique(doubted.rows, return_index=True)[1]] = True
    first, rest = doubted.take(is_first), doubted.take(~is_first)
    others: dict[int, list[int]] = {}
    for row, suggested in zip(rest.rows.tolist(), rest.suggested.tolist(), strict=True):
        others.setdefault(row, []).append(suggested)
    return Suspects(first.rows, first.given, first.suggested, first.confidence, others, is_fitted)


def _split_rows(analysis: Analysis) -> Ints | None:
    return analysis.subset.without(*analysis.subset.filters).rows(analysis.dataset)


def _whole_split(analysis: Analysis) -> OneVsRest:
    return analysis.sample.on(_split_rows(analysis)) if analysis.subset.filters else analysis.sample


def in_target(analysis: Analysis, progress: Progress) -> tuple[Contradictions, bool]:
    """Search the class or label in view against the rest."""
    return _in_sample(_whole_split(analysis), progress)


def in_labels(analysis: Analysis, progress: Progress) -> tuple[Contradictions, bool]:
    """Search each label against its absence."""
    sample, rows, policies = analysis.sample, _split_rows(analysis), analysis.target_policies
    by_label, are_fitted = [], []
    for index, policy in enumerate(policies):
        progress(_("Looking for label errors"), index / len(policies))
        label = OneVsRest(sample.dataset, sample.model, index, policy.lower_is_positive, None)
        try:
            doubted, is_fitted = _in_sample(label.on(rows), silent)
        except Problem:  # a label that the scores say nothing of leaves the others to be judged
            continue
        offset = 2 * index
        by_label.append(
            doubted._replace(given=doubted.given + offset, suggested=doubted.suggested + offset)
        )
        are_fitted.append(is_fitted)
    if not by_label:
        raise Problem(_says_nothing(sample))
    return Contradictions._make(map(np.concatenate, zip(*by_label, strict=True))), any(are_fitted)


def _in_sample(sample: OneVsRest, progress: Progress) -> tuple[Contradictions, bool]:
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
    given = (~sample.is_positive).astype(np.int32)
    given_probability = np.where(sample.is_positive, positive, 1 - positive)
    bars = _bars(given, given_probability, sample.sampling.weights, 2)
    doubted = np.flatnonzero((given_probability < 0.5) & (1 - given_probability >= bars[1 - given]))
    given, positive = given[doubted], positive[doubted]
    cuts = -scores[doubted] if sample.lower_is_positive else scores[doubted]
    confidence = np.where(given, positive, 1 - positive)
    rows = doubted if sample.rows is None else sample.rows[doubted]
    return Contradictions(
        rows, given, 1 - given, confidence, np.where(given, cuts, -cuts)
    ), is_fitted


def in_classes(analysis: Analysis, progress: Progress) -> tuple[Contradictions, bool]:
    """Search all classes at once."""
    sample = _whole_split(analysis)
    dataset, model = sample.dataset, sample.model
    learnt = np.array(sorted(model.by_class))
    rows = np.arange(len(dataset)) if sample.rows is None else sample.rows
    # A model cannot agree with a class that it never learnt, so it cannot contradict one either.
    rows = rows[np.isin(dataset.truth[rows], learnt)]
    weights = dataset.sampling.on_rows(rows).weights
    given = learnt.searchsorted(dataset.truth[rows])

    def scores_of(part: slice) -> Floats:
        return np.stack([model.by_class[index][rows[part]] for index in learnt.tolist()], 1)

    batch, slope = max(1, _CELLS_AT_ONCE // len(learnt)), None
    if model.scale not in (ScoreScale.PROBABILITY, ScoreScale.PERCENT) and len(rows):
        thinned = slice(None, None, 1 + len(rows) // batch)
        gaps = gaps_to_top(scores_of(thinned), model.scale)
        shares = None if weights is None else weights[thinned]
        slope = inverse_temperature(gaps, given[thinned], shares, progress)
    top, best, given_probability = (
        np.empty(len(rows), np.int64),
        np.empty(len(rows)),
        np.empty(len(rows)),
    )
    for start in range(0, len(rows), batch):
        progress(_("Looking for label errors"), start / len(rows))
        part = slice(start, start + batch)
        probabilities = _class_probabilities(scores_of(part), model.scale, slope)
        top[part], best[part] = probabilities.argmax(1), probabilities.max(1)
        given_probability[part] = probabilities[np.arange(len(probabilities)), given[part]]
    is_doubted = (best > given_probability) & (
        best >= _bars(given, given_probability, weights, len(learnt))[top]
    )
    candidates = Contradictions(rows, learnt[given], learnt[top], best, -given_probability)
    return candidates.take(is_doubted), slope is not None


def _class_probabilities(scores: Floats, scale: ScoreScale, slope: float | None) -> Floats:
    """Return shape (rows, classes). A `slope` is the inverse temperature of a softmax."""
    if slope is None:
        shares = scale.to_probability(scores)
        totals = shares.sum(1, keepdims=True)
        return np.asarray(shares / np.where(totals > _OVER_ONE, totals, 1))
    return Calibrator(scale, slope).class_probabilities(scores)


def _bars(given: Ints, given_probability: Floats, weights: Weights | None, classes: int) -> Floats:
    """Return each class's bar. A class that no row is labelled with needs even odds."""
    totals = np.bincount(given, weights, classes)
    sums = np.bincount(
        given, given_probability if weights is None else given_probability * weights, classes
    )
    means = np.divide(sums, totals, np.full(classes, 0.5), where=totals > 0)
    return np.asarray(np.minimum(means, _HIGHEST_BAR) - _ROUNDING)


def _says_nothing(sample: OneVsRest) -> str:
    return _(
        "{model} gives no probabilities, and none can be fitted: that needs rows of both classes, "
        "and scores that point the right way.",
        model=sample.model.name_for(sample.positive),
    )

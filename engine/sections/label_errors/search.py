"""Rows whose label a confident prediction contradicts. No threshold has a say in it.

The rule is that of confident learning. A class's bar is the mean probability that the model gives
it on the rows that are labelled so, but at most 80%. A row is a suspect if another class is
likelier than its label and reaches its own bar.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.evaluation import OneVsRest, class_names
from ...base.arrays import Floats, Ints, Mask, Weights
from ...base.errors import Problem
from ...base.progress import Progress, silent
from ...base.translation import _
from ...dataset.dataset import Dataset, Task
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


@dataclass(frozen=True)
class LabelErrors:
    """A selection of rows."""

    of_all: bool = False
    """Whether of all classes or labels at once, or of the positive one against the rest."""

    @staticmethod
    def of(analysis: Analysis) -> "LabelErrors":
        return LabelErrors(analysis.task is not Task.BINARY)

    def task(self, dataset: Dataset) -> Task:
        if self.of_all and dataset.is_multilabel:
            return Task.MULTILABEL
        return Task.MULTICLASS if self.of_all and dataset.has_many_classes else Task.BINARY


class _Ambiguities(NamedTuple):
    """Each array has an element for each label in doubt."""

    rows: Ints
    given: Ints
    suggested: Ints
    """Places in `Suspects.names`."""
    confidence: Floats
    tie_break: Floats
    """Tells apart confidences that round to 1."""

    def take(self, which: Ints | Mask) -> "_Ambiguities":
        return _Ambiguities._make(values[which] for values in self)


@dataclass(frozen=True, eq=False)
class Suspects:
    """Surest first. A row comes once, by the label that is most in doubt."""

    rows: Ints
    """Of the dataset."""
    given: Ints
    suggested: Ints
    """Places in `names`."""
    confidence: Floats
    """The probability of what is suggested."""
    others: dict[int, list[int]]
    """What else is suggested for a row, where it can have several labels."""
    task: Task
    is_fitted: bool
    """Whether the scores were no probabilities, and had to be turned into some."""

    def __len__(self) -> int:
        return len(self.rows)

    def names(self, analysis: Analysis) -> list[str]:
        """The classes; or for each label in turn, to have it and to lack it."""
        dataset = analysis.dataset
        if self.task is Task.MULTICLASS:
            return list(dataset.classes)
        is_one = self.task is Task.BINARY
        places = [analysis.sample.positive] if is_one else range(len(dataset.classes))
        return [name for place in places for name in side_names(dataset, place)]

    def ranks(self, rows: Ints) -> Ints:
        """Where some of its rows come, from 0."""
        return self._by_row[self.rows.searchsorted(rows, sorter=self._by_row)]

    @cached_property
    def _by_row(self) -> Ints:
        return self.rows.argsort()


_found: WeakKeyDictionary[OneVsRest, dict[object, Suspects]] = WeakKeyDictionary()
"""So that sorting, searching and exporting them is not to find them again."""


def side_names(dataset: Dataset, place: int) -> tuple[str, str]:
    """To have a class or label, and to lack it. One of two labels is not the other's opposite."""
    if dataset.is_multilabel:
        return dataset.classes[place], _("not {name}", name=dataset.classes[place])
    return class_names(dataset, place)


def find_suspects(analysis: Analysis, asked: LabelErrors, progress: Progress = silent) -> Suspects:
    """Of the model on show. The bars are those of the whole split, so a filter only narrows."""
    sample, dataset, task = analysis.sample, analysis.dataset, asked.task(analysis.dataset)
    if sample.model.is_hard:
        raise Problem(_("Hard predictions have no confidence by which to doubt a label."))
    names = dataset.classes if task is Task.MULTILABEL else ()
    policies = [analysis.policy_of(name) for name in names]
    directions = tuple(policy.lower_is_positive for policy in policies)
    known = _found.setdefault(sample, {})
    if (task, directions) not in known:
        known[task, directions] = _search(analysis, task, directions, progress)
    return known[task, directions]


def _search(
    analysis: Analysis, task: Task, directions: tuple[bool, ...], progress: Progress
) -> Suspects:
    dataset, sample, subset = analysis.dataset, analysis.sample, analysis.subset
    split = subset.without(*subset.filters).rows(dataset)
    if task is Task.MULTILABEL:
        ambiguities, is_fitted = _of_labels(sample, directions, split, progress)
    else:
        whole = sample.on(split) if subset.filters else sample
        of_task = _of_classes if task is Task.MULTICLASS else _of_one_class
        ambiguities, is_fitted = of_task(whole, progress)
    if subset.filters and (judged := analysis.evaluation.rows) is not None:
        ambiguities = ambiguities.take(np.isin(ambiguities.rows, judged))
    if (weights := dataset.sampling.weights) is not None:
        ambiguities = ambiguities.take(weights[ambiguities.rows] > 0)
    ambiguities = ambiguities.take(
        np.lexsort((ambiguities.rows, -ambiguities.tie_break, -ambiguities.confidence))
    )
    is_first = np.zeros(len(ambiguities.rows), bool)
    is_first[np.unique(ambiguities.rows, return_index=True)[1]] = True
    first, rest = ambiguities.take(is_first), ambiguities.take(~is_first)
    others: dict[int, list[int]] = {}
    for row, suggested in zip(rest.rows.tolist(), rest.suggested.tolist(), strict=True):
        others.setdefault(row, []).append(suggested)
    return Suspects(
        first.rows, first.given, first.suggested, first.confidence, others, task, is_fitted
    )


def _of_labels(
    sample: OneVsRest, directions: tuple[bool, ...], rows: Ints | None, progress: Progress
) -> tuple[_Ambiguities, bool]:
    each, are_fitted = [], []
    for place, is_lower in enumerate(directions):
        progress(_("Looking for label errors"), place / len(directions))
        own = OneVsRest(sample.dataset, sample.model, place, is_lower, None).on(rows)
        try:
            found, is_fitted = _of_one_class(own, silent)
        except Problem:  # a label that the scores say nothing of leaves the others to be judged
            continue
        offset = 2 * place
        each.append(found._replace(given=found.given + offset, suggested=found.suggested + offset))
        are_fitted.append(is_fitted)
    if not each:
        raise Problem(_says_nothing(sample))
    return _Ambiguities._make(map(np.concatenate, zip(*each, strict=True))), any(are_fitted)


def _of_one_class(sample: OneVsRest, progress: Progress) -> tuple[_Ambiguities, bool]:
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
    own = np.where(sample.is_positive, positive, 1 - positive)
    bars = _bars(given, own, sample.sampling.weights, 2)
    places = np.flatnonzero((own < 0.5) & (1 - own >= bars[1 - given]))
    given, positive = given[places], positive[places]
    cuts = -scores[places] if sample.lower_is_positive else scores[places]
    confidence = np.where(given, positive, 1 - positive)
    rows = places if sample.rows is None else sample.rows[places]
    return _Ambiguities(rows, given, 1 - given, confidence, np.where(given, cuts, -cuts)), is_fitted


def _of_classes(sample: OneVsRest, progress: Progress) -> tuple[_Ambiguities, bool]:
    dataset, model = sample.dataset, sample.model
    learnt = np.array(sorted(model.by_class))
    rows = np.arange(len(dataset)) if sample.rows is None else sample.rows
    # A model cannot agree with a class that it never learnt, so it cannot contradict one either.
    rows = rows[np.isin(dataset.truth[rows], learnt)]
    weights = dataset.sampling.on_rows(rows).weights
    given = learnt.searchsorted(dataset.truth[rows])

    def scores_of(part: slice) -> Floats:
        return np.stack([model.by_class[place][rows[part]] for place in learnt.tolist()], 1)

    batch, slope = max(1, _CELLS_AT_ONCE // len(learnt)), None
    if model.scale not in (ScoreScale.PROBABILITY, ScoreScale.PERCENT) and len(rows):
        some = slice(None, None, 1 + len(rows) // batch)
        gaps = gaps_to_top(scores_of(some), model.scale)
        shares = None if weights is None else weights[some]
        slope = inverse_temperature(gaps, given[some], shares, progress)
    top, best, own = np.empty(len(rows), np.int64), np.empty(len(rows)), np.empty(len(rows))
    for start in range(0, len(rows), batch):
        progress(_("Looking for label errors"), start / len(rows))
        part = slice(start, start + batch)
        probabilities = _class_probabilities(scores_of(part), model.scale, slope)
        top[part], best[part] = probabilities.argmax(1), probabilities.max(1)
        own[part] = probabilities[np.arange(len(probabilities)), given[part]]
    is_doubted = (best > own) & (best >= _bars(given, own, weights, len(learnt))[top])
    return _Ambiguities(rows, learnt[given], learnt[top], best, -own).take(
        is_doubted
    ), slope is not None


def _class_probabilities(scores: Floats, scale: ScoreScale, slope: float | None) -> Floats:
    """Shape (rows, classes). With a `slope`, by the softmax at that inverse temperature."""
    if slope is None:
        shares = scale.to_probability(scores)
        totals = shares.sum(1, keepdims=True)
        return np.asarray(shares / np.where(totals > _OVER_ONE, totals, 1))
    return Calibrator(scale, slope).class_probabilities(scores)


def _bars(given: Ints, own: Floats, weights: Weights | None, classes: int) -> Floats:
    """A class that no row is labelled with needs even odds."""
    totals = np.bincount(given, weights, classes)
    sums = np.bincount(given, own if weights is None else own * weights, classes)
    means = np.divide(sums, totals, np.full(classes, 0.5), where=totals > 0)
    return np.asarray(np.minimum(means, _HIGHEST_BAR) - _ROUNDING)


def _says_nothing(sample: OneVsRest) -> str:
    return _(
        "{model} gives no probabilities, and none can be fitted: that needs rows of both classes, "
        "and scores that point the right way.",
        model=sample.model.name_for(sample.positive),
    )

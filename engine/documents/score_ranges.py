"""Whether new scores are on the scale that a threshold was chosen on.

A batch may be tiny, hold one class, have drifted or come from a worse model. Those are for its
figures to show, so each test here asks for more than they could explain.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..analysis.confidence import top_scores
from ..base import display
from ..base.arrays import Floats
from ..base.translation import _
from ..dataset.dataset import Dataset
from ..dataset.model import NO_CLASS, Model
from ..metrics.scales import ScoreScale

_TOPS = {ScoreScale.PROBABILITY: 1, ScoreScale.PERCENT: 100}
_SLACK = 0.05
"""How far a probability may stray past either end."""
_ENOUGH_ROWS = 20
"""The fewest rows that say where a class's scores usually lie."""
_MOST_SAMPLED = 100_000
_UNLIKELY = 1e-4
_LEAST_CHANCE = 0.25
"""Allowed to any one score of landing in [0, 1], however seldom the earlier ones did."""


@dataclass(frozen=True)
class ClassRange:
    rows: int
    low: float
    high: float
    """The 1st and the 99th percentile."""
    share_within_unit: float


@dataclass(frozen=True)
class ScoreRange:
    """The range of one model's finite scores."""

    scale: ScoreScale
    rows: int
    low: float
    high: float
    positive: str
    positives: ClassRange | None = None
    negatives: ClassRange | None = None

    def __post_init__(self) -> None:
        classes = [span for span in (self.positives, self.negatives) if span]
        spans: list[ScoreRange | ClassRange] = [self, *classes]
        is_sound = all(
            span.rows > 0 and -math.inf < span.low <= span.high < math.inf for span in spans
        )
        if not is_sound or not all(0 <= span.share_within_unit <= 1 for span in classes):
            raise ValueError(_("a range of scores is impossible"))


def range_of(model: Model, dataset: Dataset, positive: str | None) -> ScoreRange | None:
    """Return the range of a class's scores, or `None` where no threshold is in play."""
    if positive is None or model.is_hard:
        return None
    scores, positives, negatives = _finite_scores(model, dataset, positive)
    if not len(scores):
        return None
    low, high = float(scores.min()), float(scores.max())
    classes = _class_range(positives), _class_range(negatives)
    return ScoreRange(model.scale, len(scores), low, high, positive, *classes)


def scale_mismatch(
    earlier: ScoreRange | None,
    threshold: float | None,
    model: Model,
    dataset: Dataset,
    positive: str | None,
) -> str | None:
    """A sentence, if the model's scores are on another scale. The rows need no labels.

    Without an `earlier` range there is only the threshold itself to go by.
    """
    if positive is None or model.is_hard:
        return None
    scores, *classes = _finite_scores(model, dataset, positive)
    if not len(scores):
        return None
    blanks = {
        "model": model.name_for(dataset.classes.index(positive)),
        "low": display.brief(float(scores.min())),
        "high": display.brief(float(scores.max())),
    }
    if earlier is None:
        if threshold is None or not _is_foreign(threshold, scores):
            return None
        return _(
            "The scores of {model} range from {low} to {high}, which looks like another scale "
            "than that of its threshold, {threshold}.",
            threshold=display.brief(threshold),
            **blanks,
        )
    if not _differs(earlier, scores, classes if positive == earlier.positive else []):
        return None
    return _(
        "The scores of {model} range from {low} to {high}, which looks like another scale: its "
        "threshold was chosen on scores from {earlier_low} to {earlier_high}.",
        earlier_low=display.brief(earlier.low),
        earlier_high=display.brief(earlier.high),
        **blanks,
    )


def labels_mismatch(
    earlier: Mapping[str, ScoreRange | None], model: Model, dataset: Dataset
) -> str | None:
    """Return one sentence for all the labels whose scores are on another scale."""
    shared = (name for name in dataset.classes if name in earlier)
    texts = {name: scale_mismatch(earlier[name], None, model, dataset, name) for name in shared}
    mismatched = [name for name, text in texts.items() if text]
    if not mismatched:
        return None
    first = _("Label “{name}”: {problem}", name=mismatched[0], problem=texts[mismatched[0]])
    if len(mismatched) == 1:
        return first
    return f"{first} {_('The same goes for {labels}.', labels=display.listing(mismatched[1:]))}"


def top_range_of(model: Model, dataset: Dataset) -> ScoreRange | None:
    """Return the range of the rows' top scores, which a least confidence is compared with."""
    return None if model.is_hard else range_of(*_by_top_score(model, dataset))


def top_mismatch(earlier: ScoreRange | None, model: Model, dataset: Dataset) -> str | None:
    if earlier is None or not model.by_class:
        return None
    return scale_mismatch(earlier, None, *_by_top_score(model, dataset))


def _by_top_score(model: Model, dataset: Dataset) -> tuple[Model, Dataset, str]:
    """Return the top scores as a model of one class, since they belong to no single class."""
    top = Model(model.id, model.name, top_scores(model, None), scale=model.scale)
    return top, replace(dataset, truth=np.zeros(len(dataset), np.int8)), dataset.classes[0]


def _finite_scores(model: Model, dataset: Dataset, positive: str) -> tuple[Floats, Floats, Floats]:
    """Return the finite scores of all rows, of the positives and of the negatives."""
    index = dataset.classes.index(positive)
    scores = model.scores_for(index)
    is_finite = np.isfinite(scores)
    if dataset.is_multilabel:
        scores, has_it = scores[is_finite], dataset.truth[:, index][is_finite]
        return scores, scores[has_it == 1], scores[has_it == 0]
    scores, truth = scores[is_finite], dataset.truth[is_finite]
    return scores, scores[truth == index], scores[(truth != index) & (truth != NO_CLASS)]


def _percentile(scores: Floats, share: float) -> float:
    sampled = scores[:: len(scores) // _MOST_SAMPLED + 1]
    return float(np.quantile(sampled, share, method="nearest"))


def _share_within(scores: Floats, low: float, high: float) -> float:
    return float(np.mean((scores >= np.float64(low)) & (scores <= np.float64(high))))


def _class_range(scores: Floats) -> ClassRange | None:
    if not len(scores):
        return None
    ends = _percentile(scores, 0.01), _percentile(scores, 0.99)
    return ClassRange(len(scores), *ends, _share_within(scores, 0, 1))


Pairs = list[tuple[ClassRange, Floats]]
"""The earlier range of each class, with its new scores."""


def _differs(earlier: ScoreRange, scores: Floats, classes: list[Floats]) -> bool:
    before = earlier.positives, earlier.negatives
    pairs = [(old, new) for old, new in zip(before, classes, strict=False) if old and len(new)]
    known = [span for span in before if span]
    if _became_probabilities(earlier, known, scores, pairs):
        return True
    if top := _TOPS.get(earlier.scale):
        return _share_within(scores, -_SLACK * top, (1 + _SLACK) * top) < 1
    return _is_far_outside(earlier, scores) or _is_shifted(pairs) or _is_shrunk(known, scores)


def _became_probabilities(
    earlier: ScoreRange, known: list[ClassRange], scores: Floats, pairs: Pairs
) -> bool:
    """Whether more scores all lie in [0, 1] than the earlier ones would by chance."""
    if (earlier.low >= 0 and earlier.high <= 1) or _share_within(scores, 0, 1) < 1:
        return False
    draws = [(old.share_within_unit, len(new)) for old, new in pairs]
    likeliest = max((span.share_within_unit for span in known), default=1.0)
    draws.append((likeliest, len(scores) - sum(len(new) for _old, new in pairs)))
    return math.prod(max(share, _LEAST_CHANCE) ** rows for share, rows in draws) < _UNLIKELY


def _is_far_outside(earlier: ScoreRange, scores: Floats) -> bool:
    """Whether most scores are well beyond the earlier range. Few rows are given more room."""
    width = earlier.high - earlier.low or max(abs(earlier.high), 1)
    room = width * (0.25 + 3 / math.sqrt(min(earlier.rows, len(scores))))
    return _share_within(scores, earlier.low - room, earlier.high + room) < 0.5


def _is_shifted(pairs: Pairs) -> bool:
    """Whether both classes left their places the same way. A worse model brings them together."""
    if len(pairs) < 2 or any(old.rows < _ENOUGH_ROWS or len(new) < 3 for old, new in pairs):
        return False
    medians = [(old, _percentile(new, 0.5)) for old, new in pairs]
    is_higher = all(median > old.high for old, median in medians)
    return is_higher or all(median < old.low for old, median in medians)


def _is_shrunk(known: list[ClassRange], scores: Floats) -> bool:
    """Whether many scores span a sliver of what either class did."""
    if len(known) < 2 or len(scores) < _ENOUGH_ROWS:
        return False
    narrowest = min(span.high - span.low for span in known)
    return 0 < float(scores.max()) - float(scores.min()) < narrowest / 25


def _is_foreign(threshold: float, scores: Floats) -> bool:
    """Percentages under a probability's threshold, or probabilities under any other."""
    if len(scores) < _ENOUGH_ROWS / 2 or math.isinf(threshold):
        return False
    if 0 < threshold < 1:
        return _share_within(scores, 0, 100) == 1 and _share_within(scores, 0, 1) < 0.1
    return threshold != 1 and _share_within(scores, 0, 1) == 1

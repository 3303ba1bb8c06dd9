"""Whether new scores are on the scale that a threshold was chosen on.

A batch may be tiny, hold one class, have drifted or come from a worse model. Those are for its
metrics to show, so each test here asks for more than they could explain.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..analysis.confidence import top_scores
from ..analysis.decision import Target
from ..base import display
from ..base.arrays import Floats
from ..base.translation import _
from ..dataset.dataset import Dataset
from ..dataset.model import Model
from ..metrics.scales import ScoreScale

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


class Baseline(NamedTuple):
    """What new scores are compared with: the earlier range, or failing that the threshold."""

    scores: ScoreRange | None
    threshold: float | None = None


def range_of(model: Model, dataset: Dataset, target: Target) -> ScoreRange | None:
    """Return the range of a target's scores, which for all classes are the rows' top scores."""
    if not _has_scores(model, target):
        return None
    scores, positives, negatives = _finite_scores(model, dataset, target)
    if not len(scores):
        return None
    low, high = float(scores.min()), float(scores.max())
    classes = _class_range(positives), _class_range(negatives)
    return ScoreRange(model.scale, len(scores), low, high, target or dataset.classes[0], *classes)


def scale_mismatch(
    baselines: Mapping[Target, Baseline], model: Model, dataset: Dataset
) -> str | None:
    """Return a message if some target's scores are on another scale. The rows need no labels."""
    texts = {
        target: text
        for target, baseline in baselines.items()
        if (text := _mismatch(baseline, model, dataset, target))
    }
    if texts.keys().isdisjoint(dataset.label_names):
        return next(iter(texts.values()), None)
    first, *others = map(str, texts)
    text = _("Label “{name}”: {problem}", name=first, problem=texts[first])
    if not others:
        return text
    return f"{text} {_('The same goes for {labels}.', labels=display.listing(others))}"


def _mismatch(baseline: Baseline, model: Model, dataset: Dataset, target: Target) -> str | None:
    if not _has_scores(model, target):
        return None
    scores, *classes = _finite_scores(model, dataset, target)
    if not len(scores):
        return None
    earlier, threshold = baseline
    blanks = {
        "model": model.name_for(dataset.classes.index(target)) if target else model.name,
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
    if not _differs(earlier, scores, classes if target in (None, earlier.positive) else []):
        return None
    return _(
        "The scores of {model} range from {low} to {high}, which looks like another scale: its "
        "threshold was chosen on scores from {earlier_low} to {earlier_high}.",
        earlier_low=display.brief(earlier.low),
        earlier_high=display.brief(earlier.high),
        **blanks,
    )


def _has_scores(model: Model, target: Target) -> bool:
    return model.has_confidence if target is None else not model.is_hard


def _finite_scores(model: Model, dataset: Dataset, target: Target) -> tuple[Floats, Floats, Floats]:
    """Return the finite scores of all rows, of the positives and of the negatives."""
    if target is None:  # top scores belong to no one class, so all count as positives
        scores = top_scores(model, None)
        scores = scores[np.isfinite(scores)]
        return scores, scores, scores[:0]
    index = dataset.classes.index(target)
    scores = model.scores_for(index)
    is_finite = np.isfinite(scores)
    sides = is_finite & dataset.is_of(index), is_finite & dataset.is_not_of(index)
    return scores[is_finite], scores[sides[0]], scores[sides[1]]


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
    if top := earlier.scale.top:
        ends = min(-_SLACK * top, earlier.low), max((1 + _SLACK) * top, earlier.high)
        return _share_within(scores, *ends) < 1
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

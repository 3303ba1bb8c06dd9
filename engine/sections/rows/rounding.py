"""Scores with few digits, but never so few that one seems to be across a threshold."""

import math
from collections.abc import Sequence

from ...analysis.policy import FittedPolicy
from ...base import display

_MOST_DIGITS = 17
"""Enough for any float to read back as itself."""
_MOST_DECIMALS = 12


def rounded(
    scores: Sequence[float], style: str, digits: int, policy: FittedPolicy | None
) -> list[str]:
    """Format scores alike, as `f` or `g`, with `digits` or as many as keep them on their side."""
    if policy:
        digits = _digits_needed(scores, style, digits, policy)
        if style == "f" and digits > _MOST_DECIMALS:
            return rounded(scores, "g", 4, policy)
    return [
        display.DASH if math.isnan(score) else display.localised(f"{score + 0.0:.{digits}{style}}")
        for score in scores
    ]


def brief_beside(scores: Sequence[float], policy: FittedPolicy) -> list[str]:
    """Format scores as `display.brief` does, with more digits if one would cross a threshold."""
    texts = []
    for score in scores:
        style, digits = ("f", 0) if 1000 <= abs(score) < 1e12 else ("g", 4)
        if _digits_needed([score], style, digits, policy) == digits:
            texts.append(display.brief(score))
        else:
            texts += rounded([score], style, digits, policy)
    return texts


def confidence_text(share: float) -> str:
    """Return a percentage with one decimal, which never rounds up to a certainty."""
    return display.localised(">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}")


def _digits_needed(scores: Sequence[float], style: str, least: int, policy: FittedPolicy) -> int:
    for digits in range(least, _MOST_DIGITS):
        if all(
            policy.reaches(float(f"{score:.{digits}{style}}"), cut) == policy.reaches(score, cut)
            for cut in policy.thresholds
            for score in scores
        ):
            return digits
    return _MOST_DIGITS

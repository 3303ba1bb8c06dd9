"""Abstention's intervals, where the least confidence was chosen on the rows that it judges.

A rule on the error stops just above a wrong row, so it flatters what is kept and maligns what is
not. A rule on the coverage never looks at a label, and needs no allowance.
"""

from dataclasses import replace

from ...analysis.analysis import Analysis
from ...base.progress import Progress, silent
from ...decisions.confidence_rules import ConfidenceRule
from ...decisions.optimism import Optimism, optimism
from ...decisions.rules import Rule
from ...evaluators.groups import GroupResult
from ...evaluators.uncertainty import Intervals
from ...inference.rates import complement
from ...inference.resampling import DRAWS
from ...metrics.abstention import Confidences
from ...metrics.conditions import AS_IN_FILE
from .estimates import Abstention, least_of

_AS_METRICS = {
    "coverage": ("flagged_share", False),
    "abstained_share": ("flagged_share", True),
    "error": ("precision", True),
    "abstained_error": ("npv", False),
}
"""Each share is that metric of a `Confidences.ranking`, or else one minus it."""


def flattering_rule(analysis: Analysis) -> ConfidenceRule | None:
    """The rule that found the least confidence from the labels of the very rows on show."""
    own = analysis.abstention
    is_tuned_here = own is not None and own.fitted_on == analysis.subset
    return own.rule if own and own.rule and own.rule.key == "error" and is_tuned_here else None


def abstention_in(
    analysis: Analysis, confidences: Confidences, progress: Progress = silent
) -> Abstention:
    """Slow if there is a `flattering_rule`."""
    return tuned_abstention(confidences, least_of(analysis), flattering_rule(analysis), progress)


def abstention_in_part(analysis: Analysis, part: GroupResult) -> Abstention:
    """The split that a rule was fitted on has that allowed for, which is slow."""
    own = analysis.abstention
    assert own and part.confidences, "`parts_of` gives them while a model abstains"
    is_tuned_on = own.fitted_on and not part.filters and part.name == own.fitted_on.split
    return tuned_abstention(part.confidences, least_of(analysis), own.rule if is_tuned_on else None)


def tuned_abstention(
    confidences: Confidences,
    least: float,
    rule: ConfidenceRule | None,
    progress: Progress = silent,
    draws: int = DRAWS,
) -> Abstention:
    found = Abstention.of(confidences, least)
    if rule is None or rule.key != "error":
        return found
    # The most right rows that can be kept at that precision: the same rule, in two classes' terms.
    alike = Rule("precision", 1 - rule.bound)
    expected = optimism(confidences.ranking, alike, AS_IN_FILE, progress, draws)
    return _allowing_for(found, expected) if expected else found


def _allowing_for(found: Abstention, expected: Optimism) -> Abstention:
    stretched, intervals = Intervals(found.counts, AS_IN_FILE, expected), dict(found.intervals)
    for key, (metric, is_complement) in _AS_METRICS.items():
        if intervals[key] and (bounds := stretched.around(metric)):
            intervals[key] = complement(bounds) if is_complement else bounds
    return replace(found, intervals=intervals)

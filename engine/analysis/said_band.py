"""Two thresholds as a command line or a script gives them."""

import math
import re
from dataclasses import replace

from ..base import display
from ..base.errors import Problem
from ..base.translation import _
from ..decisions.objectives import OBJECTIVES
from ..decisions.rules import Rule
from .overrides import Overrides


def with_band(
    overrides: Overrides,
    rule_out: float | Rule | str | None,
    rule_in: float | Rule | str | None,
    confidence: float | None = None,
    is_saved: bool = False,
) -> Overrides:
    """Return the overrides with a rule-out and a rule-in threshold, each a number or a rule.

    Each rule that can take the guarantee gets it. A saved analysis may have a band already.
    """
    if rule_out is None and rule_in is None:
        return overrides
    if rule_out is None and not is_saved:
        raise Problem(_("A rule-in threshold needs a rule-out threshold too."))
    if rule_in is not None and (overrides.threshold is not None or overrides.rule):
        raise Problem(_("The rule-in threshold is the one that flags, so give it only once."))
    lenient, strict = _read(rule_out, confidence), _read(rule_in, confidence)
    if isinstance(strict, Rule):
        overrides = replace(overrides, rule=strict)
    elif strict is not None:
        overrides = replace(overrides, threshold=strict)
    is_guaranteed = any(
        isinstance(end, Rule) and end.confidence for end in (lenient, overrides.rule)
    )
    if confidence is not None and not is_guaranteed:
        raise Problem(_("Neither threshold has a rule that can be guaranteed."))
    return replace(overrides, rule_out=lenient)


def _read(end: float | Rule | str | None, confidence: float | None) -> float | Rule | None:
    if end is None or isinstance(end, Rule):
        return end
    if not isinstance(end, str):
        if math.isnan(end):
            raise Problem(_("A threshold must be a number or a rule."))
        return float(end)
    if re.fullmatch(r"\s*[-+−]?([0-9.,].*|inf|infinity)", end, re.IGNORECASE):
        return display.read_number(end, "threshold", is_option=True)
    rule = Rule.parse(end)
    can_guarantee = any(OBJECTIVES[bound.key].can_guarantee for bound in rule.bounds)
    return replace(rule, confidence=confidence) if can_guarantee else rule

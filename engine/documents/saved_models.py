"""What a `.limen` file holds about one model."""

import math
from dataclasses import dataclass
from typing import Literal

from ..analysis.policy import Abstaining, Policy, Recalibration, RuleOut, Unmet
from ..base.translation import _
from ..dataset.subset import Subset
from ..decisions.confidence_rules import ConfidenceRule
from ..decisions.rules import Rule
from ..metrics.calibrators import is_sound
from ..reading.score_source import ScoreSource
from .fingerprints import FitFingerprint
from .score_ranges import ScoreRange

Infinity = Literal["inf", "-inf"]
"""JSON has none, so it is written as text."""
_INFINITIES: dict[float, Infinity] = {math.inf: "inf", -math.inf: "-inf"}


@dataclass(frozen=True)
class SavedRuleOut:
    threshold: float | Infinity
    rule: Rule | None = None
    fitted_on: Subset | None = None
    has_given_way: bool = False


@dataclass(frozen=True)
class SavedModel:
    name: str
    threshold: float | Infinity
    id: str | None = None
    lower_is_positive: bool = False
    rule: Rule | None = None
    fitted_on: Subset | None = None
    scores: ScoreRange | None = None
    """Where they lay when this was saved, to tell when new ones are on another scale."""
    rule_out: SavedRuleOut | None = None
    recalibration: Recalibration | None = None
    least_confidence: float | Infinity | None = None
    top_scores: ScoreRange | None = None
    """As `scores`, with all classes at once."""
    source: ScoreSource | None = None
    """Where its output is in a table. Without it, deciding new rows needs the old ones."""
    confidence_rule: ConfidenceRule | None = None
    confidence_fitted_on: Subset | None = None
    set_aside: Recalibration | None = None
    unmet: Unmet | None = None
    others: "tuple[SavedModel, ...]" = ()
    """The policies of its other classes or labels, each under the name of its own."""
    trace: FitFingerprint | None = None
    """Of the rows that any of its policies was fitted on."""

    @staticmethod
    def of(name: str, id: str | None, policy: Policy, scores: ScoreRange | None) -> "SavedModel":
        out, least = policy.rule_out, policy.least_confidence
        return SavedModel(
            name,
            _written(policy.threshold),
            id,
            policy.lower_is_positive,
            policy.rule,
            policy.fitted_on,
            scores,
            SavedRuleOut(_written(out.threshold), out.rule, out.fitted_on, out.has_given_way)
            if out
            else None,
            policy.recalibration,
            None if least is None else _written(least),
            confidence_rule=policy.confidence_rule,
            confidence_fitted_on=policy.abstaining.fitted_on if policy.abstaining else None,
            set_aside=policy.set_aside,
            unmet=policy.unmet,
        )

    @property
    def policy(self) -> Policy:
        out, least, abstaining = self.rule_out, self.least_confidence, None
        if least is not None or self.confidence_rule:
            found = None if least is None else float(least)
            abstaining = Abstaining(found, self.confidence_rule, self.confidence_fitted_on)
        return Policy(
            float(self.threshold),
            self.lower_is_positive,
            self.rule,
            self.fitted_on,
            RuleOut(float(out.threshold), out.rule, out.fitted_on, out.has_given_way)
            if out
            else None,
            self.recalibration,
            abstaining,
            self.set_aside,
            unmet=self.unmet,
        )

    def by_target(self, shown: str) -> "dict[str, SavedModel]":
        """What was saved for each class or label. Its own policy is that of the one on show."""
        return {shown: self} | {one.name: one for one in self.others}

    def ranges(self, labels: tuple[str, ...]) -> dict[str, ScoreRange | None]:
        """Where the scores of each of all its labels lay. Its own are of the one not in
        `others`."""
        return dict.fromkeys(labels, self.scores) | {one.name: one.scores for one in self.others}

    @property
    def subsets(self) -> list[Subset]:
        """The rows that its thresholds and its calibrator were fitted on."""
        parts = self, self.rule_out, self.recalibration, self.set_aside, self.unmet
        subsets = *(part.fitted_on for part in parts if part), self.confidence_fitted_on
        return [*filter(None, subsets), *(one for other in self.others for one in other.subsets)]

    def check(self, classes: tuple[str, ...], positive: str | None) -> None:
        """Raises `ValueError` for what its types allow but no analysis could have saved."""
        limits = self.threshold, self.rule_out and self.rule_out.threshold, self.least_confidence
        if any(isinstance(limit, float) and math.isnan(limit) for limit in limits):
            raise ValueError(_("a threshold is not a number"))
        for fit in filter(None, (self.recalibration, self.set_aside)):
            if not (fit.calibrator and is_sound(fit.calibrator, fit.method)):
                raise ValueError(_("a calibrator is impossible"))
        if self.trace and not self.trace.is_sound:
            raise ValueError(_("the trace of the fitted rows is impossible"))
        for other in self.others:
            other.check(classes, positive)
        if self.source:
            self.source.check(classes)
            self._check_suits(self.source, classes, positive)

    def _check_suits(
        self, source: ScoreSource, classes: tuple[str, ...], positive: str | None
    ) -> None:
        is_hard = source.is_hard(classes)
        can_choose = is_hard or bool(source.scored or source.label_form)
        has_task = can_choose if positive is None else positive in classes
        parts = (one.rule_out or one.recalibration for one in (self, *self.others))
        needs_scores = any(parts) or self.least_confidence is not None
        fewest = 1 if source.label_form else 2
        if (
            not has_task
            or (is_hard and needs_scores)
            or len(set(classes)) < max(len(classes), fewest)
        ):
            raise ValueError(_("a model's columns do not fit its classes"))


def _written(threshold: float | None) -> float | Infinity:
    assert threshold is not None, "an analysis has settled every threshold"
    return _INFINITIES.get(threshold, float(threshold))

"""What a `.limen` file holds about one model."""

import math
from dataclasses import dataclass, fields, replace

from ..analysis.decision import Decision, ModelPolicies
from ..analysis.policy import Abstaining, FittedPolicy, Recalibration, RuleOut, Unmet
from ..base.translation import _
from ..dataset.dataset import Dataset
from ..dataset.model import Model
from ..dataset.subset import Subset
from ..decisions.confidence_rules import ConfidenceRule
from ..decisions.rules import Rule
from ..metrics.calibrators import is_sound
from ..metrics.scales import ScoreScale
from ..reading.score_source import ScoreSource
from ..sections.batch.scales import scale_mismatch
from ..sections.batch.summary import Summary
from .fingerprints import FitFingerprint

_POLICY_KEYS = [field.name for field in fields(FittedPolicy)]
"""A saved model has each part of a policy under the same name."""


@dataclass(frozen=True)
class SavedModel:
    """A model as the file lays it out: its main target's policy, with the rest attached."""

    name: str
    threshold: float
    id: str | None = None
    lower_is_positive: bool = False
    rule: Rule | None = None
    fitted_on: Subset | None = None
    rule_out: RuleOut | None = None
    recalibration: Recalibration | None = None
    least_confidence: float | None = None
    source: ScoreSource | None = None
    """The columns of its output. Without them, deciding new rows needs the old ones."""
    confidence_rule: ConfidenceRule | None = None
    confidence_fitted_on: Subset | None = None
    set_aside: Recalibration | None = None
    """The calibrator that does not ship: the temperature beside one class of many, or the main
    target's own beside all classes."""
    unmet: Unmet | None = None
    others: "tuple[SavedModel, ...]" = ()
    """The policies of its other classes or labels, each under the name of its own."""
    trace: FitFingerprint | None = None
    """The fingerprint of the rows that any of its policies was fitted on."""
    formula_trace: FitFingerprint | None = None
    """That of the rows that its regression was fitted on, if it is one."""
    summary: Summary | None = None
    """What new batches are compared with."""

    @staticmethod
    def of(name: str, policy: FittedPolicy) -> "SavedModel":
        return SavedModel(name, **{key: getattr(policy, key) for key in _POLICY_KEYS})

    def with_all_classes(self, policies: ModelPolicies, is_by_top_score: bool) -> "SavedModel":
        """Return it with the model's temperature and abstention."""
        saved = replace(self, set_aside=policies.temperature)
        if is_by_top_score:
            saved = replace(self, recalibration=policies.temperature, set_aside=self.recalibration)
        if abstaining := policies.abstaining:
            return replace(
                saved,
                least_confidence=float(abstaining.least),
                confidence_rule=abstaining.rule,
                confidence_fitted_on=abstaining.fitted_on,
            )
        return saved

    def policies(self, main_target: str, is_by_top_score: bool) -> ModelPolicies:
        main, temperature, abstaining = self, self.set_aside, None
        if is_by_top_score:
            main, temperature = replace(self, recalibration=self.set_aside), self.recalibration
        if (least := self.least_confidence) is not None:
            abstaining = Abstaining(least, self.confidence_rule, self.confidence_fitted_on)
        by_target = {
            name: FittedPolicy(**{key: getattr(part, key) for key in _POLICY_KEYS})
            for name, part in main.by_target(main_target).items()
        }
        is_temperature = temperature and temperature.method == "temperature"
        return ModelPolicies(by_target, temperature if is_temperature else None, abstaining)

    def by_target(self, main_target: str) -> "dict[str, SavedModel]":
        """Return what was saved for each class or label."""
        return {main_target: self} | {other.name: other for other in self.others}

    @property
    def scale(self) -> ScoreScale | None:
        return self.summary.scale if self.summary else None

    def minds_scale(self, decision: Decision) -> bool:
        """Whether the scale matters. The top class is the same on any, but not its confidence."""
        has_limit = self.least_confidence is not None or self.recalibration is not None
        return has_limit or not decision.is_by_top_score

    def mismatch(self, decision: Decision, model: Model, dataset: Dataset) -> str | None:
        """Return a message if the new scores of this model are on another scale."""
        thresholds = {decision.positive: self.threshold} if decision.positive else {}
        return scale_mismatch(self.summary, thresholds, model, dataset)

    @property
    def subsets(self) -> list[Subset]:
        """The rows that its thresholds and its calibrator were fitted on."""
        parts = self, self.rule_out, self.recalibration, self.set_aside, self.unmet
        subsets = *(part.fitted_on for part in parts if part), self.confidence_fitted_on
        return [
            *filter(None, subsets),
            *(subset for other in self.others for subset in other.subsets),
        ]

    def check(self, classes: tuple[str, ...], positive: str | None) -> None:
        """Raise `ValueError` for what its types allow but no analysis could have saved."""
        limits = self.threshold, self.rule_out and self.rule_out.threshold, self.least_confidence
        if any(isinstance(limit, float) and math.isnan(limit) for limit in limits):
            raise ValueError(_("a threshold is not a number"))
        for fit in filter(None, (self.recalibration, self.set_aside)):
            if not is_sound(fit.calibrator, fit.method):
                raise ValueError(_("a calibrator is impossible"))
        if not all(trace.is_sound for trace in (self.trace, self.formula_trace) if trace):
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
        parts = (target.rule_out or target.recalibration for target in (self, *self.others))
        lacks_confidence = self.least_confidence is not None and not source.scores
        fewest = 1 if source.label_form else 2
        if (
            not has_task
            or (is_hard and (any(parts) or lacks_confidence))
            or len(set(classes)) < max(len(classes), fewest)
        ):
            raise ValueError(_("a model's columns do not fit its classes"))

"""What a command line or a script says about thresholds and rows, before there is a dataset."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..base import display
from ..base.errors import Problem
from ..base.spelling import find_name
from ..base.translation import _
from ..dataset.dataset import Dataset, Task
from ..dataset.subset import Filter, Subset
from ..decisions.confidence_rules import ConfidenceRule
from ..decisions.rules import Rule
from ..metrics.calibrators import Method
from .band import Said, as_rule_out
from .confidence import with_abstention
from .policy import Policy, Recalibration
from .settings import Settings


def no_direction_for_all_classes() -> Problem:
    return Problem(
        _(
            "With all classes at once the highest score wins, so lower cannot mean positive. "
            "Negate the scores, or name one class as the positive one."
        )
    )


@dataclass(frozen=True)
class Overrides:
    """Whatever is left unsaid stays as the settings have it.

    While all labels are judged at once, what is said holds for each of them.
    """

    lower_is_positive: bool = False
    threshold: float | None = None
    rule: Rule | None = None
    conditions: Mapping[str, Any] = field(default_factory=dict)
    where: tuple[str, ...] = ()
    split: str | None = None
    partial_fpr: float | None = None
    calibrate: Method | None = None
    rule_out: Said | None = None
    abstain_under: float | ConfidenceRule | None = None

    @property
    def moves_threshold(self) -> bool:
        said = self.threshold, self.rule, self.rule_out
        return any(one is not None for one in said) or self.lower_is_positive

    def applied(self, settings: Settings, dataset: Dataset) -> Settings:
        if self.moves_threshold and all(model.is_hard for model in dataset.models):
            raise Problem(_("Hard predictions have no scores, so no threshold and no direction."))
        if self.calibrate and all(model.is_hard for model in dataset.models):
            raise Problem(_("Hard predictions have no scores to recalibrate."))
        if self.lower_is_positive and settings.task is Task.MULTICLASS:
            raise no_direction_for_all_classes()
        conditions = replace(settings.conditions, **self.conditions)
        if settings.task is not Task.MULTILABEL:
            settings = replace(settings, policies=tuple(map(self._policy, settings.policies)))
        elif self.moves_threshold or self.calibrate:
            settings = settings.with_each_policy(lambda policy, _model: self._of_label(policy))
        settings = replace(
            settings,
            subset=self._subset(settings.subset, dataset),
            partial_fpr=settings.partial_fpr if self.partial_fpr is None else self.partial_fpr,
        )
        if self.abstain_under is not None:
            settings = with_abstention(settings, dataset.models, self.abstain_under)
        return settings.with_conditions(conditions, may_tune=False)

    def _of_label(self, policy: Policy) -> Policy:
        is_fitted = self.rule or self.calibrate or isinstance(self.rule_out, Rule)
        return self._policy(policy).or_else(policy) if is_fitted else self._policy(policy)

    def _policy(self, policy: Policy) -> Policy:
        policy = policy.facing(self.lower_is_positive or policy.lower_is_positive)
        if self.threshold is not None or self.rule:
            policy = policy.at(self.threshold, self.rule)
        if self.calibrate:
            policy = replace(policy, recalibration=Recalibration(self.calibrate))
        if self.rule_out is not None:
            policy = replace(policy, rule_out=as_rule_out(self.rule_out))
        return policy

    def _subset(self, subset: Subset, dataset: Dataset) -> Subset:
        if self.split is not None:
            if dataset.split is None:
                raise Problem(_("{name} has no splits.", name=dataset.name))
            name = find_name(self.split, dataset.split.names)
            if name is None:
                names = display.listing(dataset.split.names)
                raise Problem(
                    _("There is no split “{name}”, only {names}.", name=self.split, names=names)
                )
            subset = subset.in_split(dataset, name)
        filters = (Filter.parse(text, dataset.columns) for text in self.where)
        return subset.narrowed(dataset, *filters)

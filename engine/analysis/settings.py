"""Everything that a person decides after a file is read. Small and frozen, so undo is a list."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ..base.errors import Problem
from ..base.translation import _
from ..dataset.dataset import Dataset, Task
from ..dataset.subset import ALL_ROWS, Subset
from ..decisions.rules import Rule
from ..metrics.calibrators import Method
from ..metrics.conditions import AS_IN_FILE, Conditions
from .policy import Policy, Recalibration, RuleOut


@dataclass(frozen=True)
class Settings:
    task: Task
    positive: str
    """The class that the two-class views show, whatever the task."""
    policies: tuple[Policy, ...]
    """One for each model."""
    model: int = 0
    conditions: Conditions = AS_IN_FILE
    subset: Subset = ALL_ROWS
    partial_fpr: float | None = None
    """If set, the area under the ROC curve up to this FPR is given too."""
    others: Mapping[str, tuple[Policy, ...]] = field(default_factory=dict)
    """The policies of the classes or labels that are not on show, by name."""

    def __post_init__(self) -> None:
        if self.partial_fpr is not None and not 0 < self.partial_fpr <= 1:
            raise Problem(_("The FPR of a partial AUC must be above 0 and at most 1 (100%)."))

    @staticmethod
    def initial(dataset: Dataset) -> "Settings":
        whole = Task.MULTILABEL if dataset.is_multilabel else Task.MULTICLASS
        return Settings(
            whole if dataset.positive is None else Task.BINARY,
            dataset.positive or dataset.classes[0],
            (Policy(),) * len(dataset.models),
            subset=Subset.headline(dataset),
        )

    @property
    def policy(self) -> Policy:
        return self.policies[self.model]

    @property
    def chosen_positive(self) -> str | None:
        """`None` while all classes are judged at once."""
        return self.positive if self.task is Task.BINARY else None

    def policies_of(self, name: str) -> tuple[Policy, ...]:
        """Those of a class or label, one for each model."""
        if name == self.positive:
            return self.policies
        return self.others.get(name, (Policy(),) * len(self.policies))

    def with_policies_of(self, changed: Mapping[str, tuple[Policy, ...]]) -> "Settings":
        others = {**self.others, **changed}
        return replace(self, policies=others.pop(self.positive, self.policies), others=others)

    def with_policy(self, policy: Policy, model: int | None = None) -> "Settings":
        at = self.model if model is None else model
        return replace(self, policies=(*self.policies[:at], policy, *self.policies[at + 1 :]))

    def with_threshold(self, threshold: float, model: int | None = None) -> "Settings":
        return self.with_policy(self._of(model).at(threshold), model)

    def with_rule(self, rule: Rule, model: int | None = None) -> "Settings":
        return self.with_policy(self._of(model).at(None, rule), model)

    def with_recalibration(self, method: Method | None, model: int | None = None) -> "Settings":
        """To be fitted afresh; with `None`, the scores as they are."""
        recalibration = Recalibration(method) if method else None
        return self.with_policy(replace(self._of(model), recalibration=recalibration), model)

    def with_direction(self, lower_is_positive: bool, model: int | None = None) -> "Settings":
        return self.with_policy(self._of(model).facing(lower_is_positive), model)

    def with_positive(self, positive: str) -> "Settings":
        """A rule says nothing of another class."""
        policies = tuple(one.for_other_class(one.lower_is_positive) for one in self.policies)
        return replace(self, task=Task.BINARY, positive=positive, policies=policies)

    def with_all_classes(self) -> "Settings":
        """One class's calibrator says nothing of all of them at once."""
        if self.task is Task.MULTICLASS:
            return self
        policies = tuple(replace(policy, recalibration=None) for policy in self.policies)
        return replace(self, task=Task.MULTICLASS, policies=policies)

    def with_subset(self, subset: Subset) -> "Settings":
        return replace(self, subset=subset)

    def with_conditions(self, conditions: Conditions, may_tune: bool = True) -> "Settings":
        """A rule that they sway runs again on its own rows, or is dropped if those are gone.

        `may_tune` is about thresholds; a calibrator follows the prevalence on its own rows.
        """

        def under(policy: Policy) -> Policy:
            out = policy.rule_out
            is_tuned = out and out.threshold is not None
            if out and is_tuned and out.rule and out.rule.is_swayed(self.conditions, conditions):
                can_tune = may_tune and out.fitted_on is not None
                out = replace(out, threshold=None) if can_tune else RuleOut(out.threshold)
                policy = replace(policy, rule_out=out)
            if policy.rule is None or policy.threshold is None:
                return policy
            if not policy.rule.is_swayed(self.conditions, conditions):
                return policy
            if may_tune and policy.fitted_on is not None:
                return replace(policy, threshold=None)
            return policy.at(policy.threshold)

        policies = (_for_prevalence(under(one), conditions.prevalence) for one in self.policies)
        return replace(self, policies=tuple(policies), conditions=conditions)

    def _of(self, model: int | None) -> Policy:
        return self.policy if model is None else self.policies[model]


def _for_prevalence(policy: Policy, prevalence: float | None) -> Policy:
    """A calibrator is fitted again on its own rows. One from other data stays as it came."""
    old = policy.recalibration
    if old is None or old.calibrator is None or old.fitted_on is None:
        return policy
    if old.method == "temperature" or old.calibrator.prevalence == prevalence:
        return policy
    if old.method == "shift" and prevalence is None:
        return replace(policy, recalibration=None)
    return replace(policy, recalibration=replace(old, calibrator=None))

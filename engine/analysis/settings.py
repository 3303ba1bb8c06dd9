"""Everything that a person chooses after a file is read. Small and frozen, so undo is a list."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..base.errors import Problem
from ..base.translation import _
from ..dataset.dataset import Dataset
from ..dataset.grouping import SliceSpec
from ..dataset.subset import ALL_ROWS, Subset
from ..decisions.confidence_rules import ConfidenceRule
from ..decisions.rules import Rule
from ..metrics.calibrators import Method
from ..metrics.conditions import AS_IN_FILE, Conditions
from .decision import Decision, ModelPolicies, Target
from .policy import KEEP, NO_CHANGE, FittedPolicy, PolicySpec, Refit, RuleOut


@dataclass(frozen=True)
class View:
    """What is on screen."""

    model: int
    target: Target
    slices: SliceSpec = field(default_factory=SliceSpec)


@dataclass(frozen=True)
class Settings:
    """A decision, a view of it, and the rows and conditions under which it is judged.

    An edit touches no row. It files a request about the policy in view, which `Analysis.of` fits.
    """

    decision: Decision
    view: View
    subset: Subset = ALL_ROWS
    conditions: Conditions = AS_IN_FILE
    partial_fpr: float | None = None
    """The FPR up to which the area under the ROC curve is given too, if any."""
    at_fpr: float | None = None
    """The FPR at which the best recall is given too, if any."""
    requests: Mapping[tuple[int, Target], PolicySpec] = field(default_factory=dict, hash=False)
    """What is yet to be fitted, by model and target. The settings of an `Analysis` have none."""

    def __post_init__(self) -> None:
        if self.partial_fpr is not None and not 0 < self.partial_fpr <= 1:
            raise Problem(_("The FPR of a partial AUC must be above 0 and at most 1 (100%)."))
        if self.at_fpr is not None and not 0 < self.at_fpr < 1:
            raise Problem(_("The FPR for recall must lie strictly between 0 and 1 (0% and 100%)."))

    @staticmethod
    def initial(dataset: Dataset) -> "Settings":
        view = View(0, dataset.positive)
        return Settings(Decision.initial(dataset), view, Subset.headline(dataset))

    @property
    def targets(self) -> tuple[Target, ...]:
        """The targets in view, which a request is about. All labels at once are each of them."""
        return (
            (self.decision.labels or (None,)) if self.view.target is None else (self.view.target,)
        )

    @property
    def policy(self) -> FittedPolicy | None:
        """The stored policy of the class or label in view, if it has one."""
        view = self.view
        return self.decision.models[view.model].by_target.get(view.target) if view.target else None

    @property
    def reversed_targets(self) -> frozenset[tuple[int, Target]]:
        """The models and targets for which lower scores mean positive, requests included."""
        directions: dict[tuple[int, Target], bool] = {
            (model, target): policy.lower_is_positive
            for model, policies in enumerate(self.decision.models)
            for target, policy in policies.by_target.items()
        }
        for key, spec in self.requests.items():
            if spec.lower_is_positive is not KEEP:
                directions[key] = spec.lower_is_positive
        return frozenset(key for key, is_lower in directions.items() if is_lower)

    def viewing(self, target: Target) -> "Settings":
        return replace(self, view=replace(self.view, target=target))

    def viewing_model(self, model: int) -> "Settings":
        return replace(self, view=replace(self.view, model=model))

    def slicing(self, slices: SliceSpec) -> "Settings":
        return replace(self, view=replace(self.view, slices=slices.after(self.view.slices)))

    def opening(self, name: str) -> "Settings":
        """Return them with that class or label in view. Of two classes, it becomes positive."""
        has_policy = name in self.decision.policy_targets
        return self.viewing(name) if has_policy else self.with_positive(name)

    def with_positive(self, positive: Target) -> "Settings":
        """Return them shipping that class against the rest, or with `None` all classes."""
        old = self.decision
        new = replace(old, positive=positive)
        if positive is None or positive in old.policy_targets:
            return replace(self, decision=new)
        # Two classes share a threshold, but what is fitted for one says nothing of the other.
        models = (new.inherited(policies, old) for policies in old.models)
        requests: dict[tuple[int, Target], PolicySpec] = {
            (model, positive): PolicySpec(lower_is_positive=spec.lower_is_positive)
            for (model, _target), spec in self.requests.items()
        }
        turned = replace(self, decision=new, requests=requests)
        return turned.with_policies(models).viewing(positive)

    def with_policies(self, models: Iterable[ModelPolicies]) -> "Settings":
        return replace(self, decision=replace(self.decision, models=tuple(models)))

    def requesting(self, spec: PolicySpec, model: int | None = None) -> "Settings":
        """Return them with a request about the target in view, by default for the model in view.

        While all labels are in view it goes to each. A label for which it cannot be fitted keeps
        its policy: see `Analysis.unmet`.
        """
        if spec == NO_CHANGE:
            return self
        model = self.view.model if model is None else model
        if self.view.target not in self.targets:
            spec = replace(spec, may_fail=True)
        requests = dict(self.requests)
        for target in self.targets:
            requests[model, target] = requests.get((model, target), NO_CHANGE).then(spec)
        return replace(self, requests=requests)

    def with_rule(self, rule: Rule, model: int | None = None) -> "Settings":
        return self.requesting(PolicySpec(rule), model)

    def with_rule_out(self, rule_out: float | Rule | None) -> "Settings":
        """Return them with a second, more lenient threshold. `None` goes back to one."""
        return self.requesting(PolicySpec(rule_out=rule_out))

    def with_direction(self, lower_is_positive: bool, model: int | None = None) -> "Settings":
        return self.requesting(PolicySpec(lower_is_positive=lower_is_positive), model)

    def with_recalibration(self, method: Method | None) -> "Settings":
        return self.requesting(PolicySpec(calibrate=method))

    def with_abstention(self, least: float | ConfidenceRule | None) -> "Settings":
        return self.requesting(PolicySpec(abstain_under=least))

    def with_subset(self, subset: Subset) -> "Settings":
        return replace(self, subset=subset)

    def with_conditions(self, conditions: Conditions, may_tune: bool = True) -> "Settings":
        """Return them under new conditions, with requests to refit whatever depends on those.

        Without `may_tune`, a threshold stays where it is and loses its rule. A calibrator follows
        the prevalence either way.
        """
        models, requests = [], dict(self.requests)
        for model, policies in enumerate(self.decision.models):
            by_target = {}
            for target, policy in policies.by_target.items():
                by_target[target], refit = _outdated(policy, self.conditions, conditions)
                if not may_tune:
                    refit = PolicySpec(calibrate=refit.calibrate)
                if refit != NO_CHANGE:
                    may_fail = target != self.view.target or policy.unmet is not None
                    pending = requests.get((model, target), NO_CHANGE)
                    requests[model, target] = replace(refit, may_fail=may_fail).then(pending)
            models.append(replace(policies, by_target=by_target))
        return replace(self.with_policies(models), conditions=conditions, requests=requests)


def _outdated(
    policy: FittedPolicy, old: Conditions, new: Conditions
) -> tuple[FittedPolicy, PolicySpec]:
    """Return the policy without the fits that new conditions outdate, and a request for them.

    A rule whose rows are gone is not requested. A calibrator from other data stays as it came.
    """
    refit = NO_CHANGE
    if policy.rule and policy.rule.depends_on(old, new):
        if policy.fitted_on:
            refit = replace(refit, threshold=Refit(policy.rule, policy.fitted_on))
        policy = replace(policy, rule=None, fitted_on=None)
    unmet = policy.unmet
    if unmet and unmet.rule and unmet.fitted_on and unmet.rule.depends_on(old, new):
        refit = replace(refit, threshold=Refit(unmet.rule, unmet.fitted_on))
    if (rule_out := policy.rule_out) and rule_out.rule and rule_out.rule.depends_on(old, new):
        if rule_out.fitted_on:
            refit = replace(refit, rule_out=Refit(rule_out.rule, rule_out.fitted_on))
        policy = replace(policy, rule_out=RuleOut(rule_out.threshold))
    fit = policy.recalibration
    if fit and fit.fitted_on and old.prevalence != new.prevalence:
        if fit.method != "shift" or new.prevalence is not None:
            refit = replace(refit, calibrate=Refit(fit.method, fit.fitted_on))
        policy = replace(policy, recalibration=None)
    return policy, refit

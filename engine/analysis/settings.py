"""Everything that a person decides after a file is read. Small and frozen, so undo is a list."""

from collections.abc import Callable, Mapping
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
    others: Mapping[str, tuple[Policy, ...]] = field(default_factory=dict, hash=False)
    """The policies of the classes or labels that are not on show, by name."""
    targets: tuple[str, ...] = ()
    """The classes or labels that each keep their own policies. Two classes share theirs."""
    whole: Task = Task.MULTICLASS
    """The task of judging them all at once."""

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
            targets=dataset.classes if dataset.is_multilabel or dataset.has_many_classes else (),
            whole=whole,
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

    @property
    def by_target(self) -> dict[str, tuple[Policy, ...]]:
        """The policies of the class or label on show, and of every other that has any."""
        return {self.positive: self.policies, **self.others}

    def with_policies_of(self, changed: Mapping[str, tuple[Policy, ...]]) -> "Settings":
        others = {**self.others, **changed}
        return replace(self, policies=others.pop(self.positive, self.policies), others=others)

    def with_each_policy(self, change: Callable[[Policy, int], Policy]) -> "Settings":
        """For every class or label. `change` is also given the place of the policy's model."""
        changed = {
            name: tuple(change(policy, at) for at, policy in enumerate(self.policies_of(name)))
            for name in self.targets or (self.positive,)
        }
        return self.with_policies_of(changed)

    def with_policy(self, policy: Policy, model: int | None = None) -> "Settings":
        at = self.model if model is None else model
        return replace(self, policies=(*self.policies[:at], policy, *self.policies[at + 1 :]))

    def with_threshold(self, threshold: float, model: int | None = None) -> "Settings":
        return self.with_policy(self._of(model).at(threshold), model)

    def with_rule(self, rule: Rule, model: int | None = None) -> "Settings":
        return self.with_policy(self._of(model).at(None, rule), model)

    def with_rule_for_all(self, rule: Rule, model: int | None = None) -> "Settings":
        """For every class or label of one model, by default the one on show.

        One on which the rule cannot run keeps its threshold: see `Analysis.unmet`.
        """
        return self._for_all(lambda policy: policy.at(None, rule).or_else(policy), model)

    def _for_all(self, change: Callable[[Policy], Policy], model: int | None) -> "Settings":
        own = self.model if model is None else model
        return self.with_each_policy(lambda policy, at: change(policy) if at == own else policy)

    def with_recalibration(self, method: Method | None) -> "Settings":
        """To be fitted afresh; with `None`, the scores as they are."""
        recalibration = Recalibration(method) if method else None
        return self.with_policy(replace(self.policy, recalibration=recalibration))

    def with_direction(self, lower_is_positive: bool, model: int | None = None) -> "Settings":
        """While all labels are judged at once, for them all."""
        if self.task is Task.MULTILABEL:
            return self._for_all(lambda policy: policy.facing(lower_is_positive), model)
        return self.with_policy(self._of(model).facing(lower_is_positive), model)

    def with_positive(self, positive: str) -> "Settings":
        """It gets back its own policies. Of two classes, a rule says nothing of the other."""
        if not self.targets:
            policies = tuple(one.for_other_class(one.lower_is_positive) for one in self.policies)
            return replace(self, task=Task.BINARY, positive=positive, policies=policies)
        old = self.policies
        if self.task is Task.MULTICLASS:
            prevalence = self.conditions.prevalence  # which may have changed meanwhile
            old = tuple(_for_prevalence(policy.for_other_task(), prevalence) for policy in old)
        if positive == self.positive:
            return replace(self, task=Task.BINARY, policies=old)
        new, kept = self.policies_of(positive), old
        if self.whole is Task.MULTICLASS:
            new = tuple(map(Policy.sharing, new, old))
            kept = tuple(policy.sharing(Policy()) for policy in old)
        others = {**self.others, self.positive: kept}
        others.pop(positive, None)
        return replace(self, task=Task.BINARY, positive=positive, policies=new, others=others)

    def with_all_classes(self) -> "Settings":
        """Or all labels. One class's calibrator says nothing of all classes at once."""
        if self.task is self.whole or self.whole is Task.MULTILABEL:
            return replace(self, task=self.whole)
        policies = tuple(policy.for_other_task() for policy in self.policies)
        return replace(self, task=self.whole, policies=policies)

    def taking_over(
        self, task: Task, positive: str, policies: Mapping[str, tuple[Policy, ...]]
    ) -> "Settings":
        """With the policies that classes or labels had under another task and positive one."""
        others = {name: own for name, own in policies.items() if name != positive}
        then = replace(
            self, task=task, positive=positive, policies=policies[positive], others=others
        )
        is_kept = self.task is not Task.BINARY and positive in self.targets
        now = then.with_positive(positive if is_kept else self.positive)
        now = now if self.task is Task.BINARY else now.with_all_classes()
        targets = set(self.targets)
        return replace(
            now, others={name: own for name, own in now.others.items() if name in targets}
        )

    def with_subset(self, subset: Subset) -> "Settings":
        return replace(self, subset=subset)

    def with_conditions(self, conditions: Conditions, may_tune: bool = True) -> "Settings":
        """A rule that they sway runs again on its own rows, or is dropped if those are gone.

        `may_tune` is about thresholds; a calibrator follows the prevalence on its own rows.
        """

        def under(policy: Policy, may_fail: bool) -> Policy:
            new = _retuning(policy, self.conditions, conditions, may_tune)
            new = _for_prevalence(new, conditions.prevalence)
            if may_fail or policy.unmet:
                return new.or_else(_retuning(policy, self.conditions, conditions, False))
            return new

        if conditions == self.conditions:
            return self
        is_of_labels = self.task is Task.MULTILABEL
        return replace(
            self,
            policies=tuple(under(one, is_of_labels) for one in self.policies),
            others={
                name: tuple(under(one, True) for one in own) for name, own in self.others.items()
            },
            conditions=conditions,
        )

    def _of(self, model: int | None) -> Policy:
        return self.policy if model is None else self.policies[model]


def _retuning(policy: Policy, old: Conditions, new: Conditions, may_tune: bool) -> Policy:
    """With each threshold whose rule is swayed left open, or else set by hand where it is."""
    out = policy.rule_out
    if out and out.threshold is not None and out.rule and out.rule.is_swayed(old, new):
        can_tune = may_tune and out.fitted_on is not None
        out = replace(out, threshold=None) if can_tune else RuleOut(out.threshold)
        policy = replace(policy, rule_out=out)
    unmet = policy.unmet
    if may_tune and unmet and unmet.rule and unmet.fitted_on and unmet.rule.is_swayed(old, new):
        return replace(policy.at(None, unmet.rule), fitted_on=unmet.fitted_on)
    if policy.rule is None or policy.threshold is None or not policy.rule.is_swayed(old, new):
        return policy
    if may_tune and policy.fitted_on is not None:
        return replace(policy, threshold=None)
    return policy.at(policy.threshold)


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

"""Everything that a person decides after a file is read. Small and frozen, so undo is a list."""

from dataclasses import dataclass, replace

from ..base.errors import Problem
from ..base.translation import _
from ..dataset.dataset import Dataset, Task
from ..dataset.subset import ALL_ROWS, Subset
from ..decisions.rules import Rule
from ..metrics.conditions import AS_IN_FILE, Conditions


@dataclass(frozen=True)
class Policy:
    """How one model's scores become decisions."""

    threshold: float | None = None
    """`None` is yet to be found: by the rule, or else by default."""
    lower_is_positive: bool = False
    rule: Rule | None = None
    fitted_on: Subset | None = None
    """The rows that the rule ran on, which it flatters; `None` if they are not in this dataset."""

    def facing(self, lower_is_positive: bool) -> "Policy":
        """A rule says nothing of the other direction."""
        is_same = lower_is_positive == self.lower_is_positive
        return self if is_same else Policy(self.threshold, lower_is_positive)

    def without_rule(self) -> "Policy":
        return Policy(self.threshold, self.lower_is_positive)

    def for_other_rows(self) -> "Policy":
        """The same threshold, not fitted again."""
        return replace(self, fitted_on=None)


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

    def __post_init__(self) -> None:
        if self.partial_fpr is not None and not 0 < self.partial_fpr <= 1:
            raise Problem(_("The FPR of a partial AUC must be above 0 and at most 1 (100%)."))

    @staticmethod
    def initial(dataset: Dataset) -> "Settings":
        return Settings(
            Task.MULTICLASS if dataset.positive is None else Task.BINARY,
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

    def with_policy(self, policy: Policy, model: int | None = None) -> "Settings":
        at = self.model if model is None else model
        return replace(self, policies=(*self.policies[:at], policy, *self.policies[at + 1 :]))

    def with_threshold(self, threshold: float, model: int | None = None) -> "Settings":
        return self.with_policy(Policy(threshold, self._of(model).lower_is_positive), model)

    def with_rule(self, rule: Rule, model: int | None = None) -> "Settings":
        return self.with_policy(Policy(None, self._of(model).lower_is_positive, rule), model)

    def with_direction(self, lower_is_positive: bool, model: int | None = None) -> "Settings":
        return self.with_policy(self._of(model).facing(lower_is_positive), model)

    def with_positive(self, positive: str) -> "Settings":
        """A rule says nothing of another class."""
        policies = tuple(policy.without_rule() for policy in self.policies)
        return replace(self, task=Task.BINARY, positive=positive, policies=policies)

    def with_subset(self, subset: Subset) -> "Settings":
        return replace(self, subset=subset)

    def with_conditions(self, conditions: Conditions, may_tune: bool = True) -> "Settings":
        """A rule that they sway runs again on its own rows, or is dropped if those are gone."""

        def under(policy: Policy) -> Policy:
            if policy.rule is None or policy.threshold is None:
                return policy
            if not policy.rule.is_swayed(self.conditions, conditions):
                return policy
            if may_tune and policy.fitted_on is not None:
                return replace(policy, threshold=None)
            return policy.without_rule()

        return replace(self, policies=tuple(map(under, self.policies)), conditions=conditions)

    def _of(self, model: int | None) -> Policy:
        return self.policy if model is None else self.policies[model]

"""What ships: which class is positive, and every model's fitted policies."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..dataset.dataset import Dataset, Task
from ..dataset.subset import Subset
from .policy import Abstaining, FittedPolicy, Recalibration, Rename, with_rows_renamed

Target = str | None
"""The name of one class or label against the rest, or `None` for all of them at once."""


@dataclass(frozen=True)
class ModelPolicies:
    """Everything that is fitted for one model."""

    by_target: Mapping[str, FittedPolicy] = field(default_factory=dict, hash=False)
    """The policy of each class or label. A class that nobody has set has none."""
    temperature: Recalibration | None = None
    """The calibrator of all classes at once, where the top score wins."""
    abstaining: Abstaining | None = None
    """The least confidence, for all classes at once."""

    @property
    def recalibrations(self) -> list[Recalibration]:
        of_targets = (policy.recalibration for policy in self.by_target.values())
        return list(filter(None, (*of_targets, self.temperature)))

    @property
    def fitted_subsets(self) -> list[Subset]:
        """The rows of each threshold and calibrator that was fitted on this dataset."""
        policies = self.by_target.values()
        rule_outs = (policy.rule_out for policy in policies)
        parts = *policies, *rule_outs, *self.recalibrations, self.abstaining
        return [part.fitted_on for part in parts if part and part.fitted_on]

    def for_other_scores(self) -> "ModelPolicies":
        """Return only the thresholds and directions, since no fit holds for other scores."""
        return ModelPolicies({name: old.for_other_scores() for name, old in self.by_target.items()})

    def with_rows_renamed(self, rename: Rename) -> "ModelPolicies":
        return ModelPolicies(
            {name: policy.with_rows_renamed(rename) for name, policy in self.by_target.items()},
            self.temperature and with_rows_renamed(self.temperature, rename),
            self.abstaining and with_rows_renamed(self.abstaining, rename),
        )

    def moved(self, old: str, new: str) -> "ModelPolicies":
        """Return the policy of one class alone, as that of another."""
        return ModelPolicies({new: self.by_target[old]} if old in self.by_target else {})

    def among(self, classes: Iterable[str]) -> "ModelPolicies":
        """Return these policies without those of any other class or label."""
        kept = {name: self.by_target[name] for name in classes if name in self.by_target}
        return replace(self, by_target=kept)


@dataclass(frozen=True)
class Decision:
    """What is saved, applied to new rows and written as code. No change of view alters it."""

    task: Task
    """The dataset's task. It is binary if one score serves all classes, however many they are."""
    classes: tuple[str, ...]
    positive: Target
    models: tuple[ModelPolicies, ...]

    @staticmethod
    def initial(dataset: Dataset) -> "Decision":
        task = Task.MULTICLASS if dataset.has_many_classes else Task.BINARY
        task = Task.MULTILABEL if dataset.is_multilabel else task
        models = (ModelPolicies(),) * len(dataset.models)
        return Decision(task, dataset.classes, dataset.positive, models)

    @property
    def has_many_targets(self) -> bool:
        """Whether each class or label has a policy of its own. Two classes share one."""
        return self.task is not Task.BINARY

    @property
    def is_by_top_score(self) -> bool:
        """Whether it ships all of many classes."""
        return self.task is Task.MULTICLASS and self.positive is None

    @property
    def main_target(self) -> str:
        """The positive class or label, or else the first. A saved model leads with its policy."""
        return self.positive or self.classes[0]

    @property
    def required_targets(self) -> tuple[str, ...]:
        """The classes or labels that have a stored policy in every `Analysis`."""
        return self.classes if self.task is Task.MULTILABEL else (self.main_target,)

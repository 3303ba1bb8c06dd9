"""What ships: which class is positive, and every model's fitted policies."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..base.translation import _
from ..dataset.dataset import Dataset, Task
from ..dataset.subset import Subset
from ..metrics.calibrators import Calibrator, Method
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
        per_target = (policy.recalibration for policy in self.by_target.values())
        return list(filter(None, (*per_target, self.temperature)))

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

    def among(self, classes: Iterable[str]) -> "ModelPolicies":
        """Return these policies without those of any other class or label."""
        kept = {name: self.by_target[name] for name in classes if name in self.by_target}
        return replace(self, by_target=kept)

    def calibrator(self, target: Target) -> Calibrator | None:
        fit = self.temperature if target is None else self.by_target[target].recalibration
        return fit.calibrator if fit else None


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
        models = (ModelPolicies(),) * len(dataset.models)
        return Decision(dataset.task, dataset.classes, dataset.positive, models)

    @property
    def has_many_targets(self) -> bool:
        """Whether each class or label has a policy of its own. Two classes share one."""
        return self.task is not Task.BINARY

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels of which a row can have several; none if each row is of one class."""
        return self.classes if self.task is Task.MULTILABEL else ()

    @property
    def policy_targets(self) -> tuple[str, ...]:
        """The classes or labels that can have a policy of their own."""
        return self.classes if self.has_many_targets else (self.main_target,)

    @property
    def is_by_top_score(self) -> bool:
        """Whether it ships all of many classes."""
        return self.task is Task.MULTICLASS and self.positive is None

    @property
    def main_target(self) -> str:
        """The positive class or label, or else the first. A saved model leads with its policy."""
        return self.positive or self.classes[0]

    @property
    def targets(self) -> tuple[Target, ...]:
        """Every target that can be in view."""
        return (*self.classes, None) if self.has_many_targets else self.classes

    @property
    def shipped_targets(self) -> tuple[Target, ...]:
        """The targets that decide new rows: every label, or one class, or the top score."""
        return self.labels or (self.positive,)

    @property
    def alternatives(self) -> tuple[Target, ...]:
        """The choice of what ships, if there is any: all of many classes, or one of them."""
        return (None, *self.classes) if self.task is Task.MULTICLASS else ()

    def inherited(
        self, policies: ModelPolicies, source: "Decision", is_same_truth: bool = True
    ) -> ModelPolicies:
        """Return what a model's policies in `source` become in this decision.

        Many classes or labels keep theirs by name. Otherwise the main target's policy moves to
        the new one, and loses its fits unless both are one class of one column of truth.
        """
        is_by_name = self.has_many_targets and self.task is source.task
        if is_by_name and (is_same_truth or self.task is Task.MULTILABEL):
            return policies
        old = policies.by_target.get(source.main_target)
        moved = ModelPolicies({self.main_target: old} if old else {})
        is_same_class = is_same_truth and self.main_target == source.main_target
        return moved if is_same_class else moved.for_other_scores()

    def why_unsuited(self, method: Method, target: Target) -> str | None:
        """Return why a target cannot be recalibrated by that method, or `None` if it can."""
        if target is None and method != "temperature":
            return _(
                "All classes at once are recalibrated by temperature. For another method, choose "
                "a positive class."
            )
        if target is not None and method == "temperature" and self.task is Task.MULTICLASS:
            return _("With many classes, temperature is for all at once, with no positive class.")
        return None

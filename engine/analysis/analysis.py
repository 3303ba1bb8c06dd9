"""An evaluation with its thresholds: all that the window shows and a report prints."""

from dataclasses import dataclass, replace
from functools import cached_property

from ..base import display
from ..base.arrays import Ints, Mask
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.dataset import Dataset, Task
from ..dataset.subset import Subset
from ..decisions.bands import Band
from ..decisions.confidence_rules import ConfidenceRule
from ..metrics.calibrators import Calibrator
from ..metrics.conditions import Conditions
from ..metrics.counts import Counts
from ..metrics.multiclass import Confusion
from ..metrics.ranking import Ranking
from .evaluation import Evaluation, OneVsRest, Scope
from .policy import Abstaining, Policy, Recalibration
from .recalibration import in_force
from .settings import Settings
from .settling import HARD, settle, settled

CLEARLY_REVERSED = 0.4


@dataclass(frozen=True, eq=False)
class Analysis:
    """A dataset with a threshold for each model, on the rows that are being judged.

    Get one from `analyse`, or back from `limen.show`. It speaks for one model at a time, at first
    the first; `each_model` gives them all. A new threshold touches no row, so it is cheap to make.

    Attributes
    ----------
    dataset
        What is being judged.
    name
        The model's.
    threshold
        The model's, in the units of its scores.
    counts
        Its confusion matrix at that threshold, with every metric.
    band
        With two thresholds, what is cleared, sent to review and flagged; otherwise `None`.
    ranking
        Its sorted scores, with ROC AUC and average precision.
    confusion
        With many classes, its K x K matrix and the figures that follow.
    calibrator
        The model's, or `None`. Its `probabilities(scores)` are those of new scores; with many
        classes, `class_probabilities(scores)` takes and gives shape (rows, classes).
    settings
        The positive class, every threshold, the conditions and the rows in force.

    Examples
    --------
    >>> from limen.engine import analyse, load
    >>> dataset = load({"label": [0, 0, 1, 1], "score": [0.1, 0.6, 0.4, 0.9]})
    >>> analysis = analyse(dataset, choose="recall>=1")
    >>> analysis.threshold, analysis.counts.fp, analysis.ranking.roc_auc
    (0.4, 1, 0.75)
    """

    evaluation: Evaluation
    settings: Settings

    @staticmethod
    def of(
        dataset: Dataset,
        settings: Settings | None = None,
        previous: Evaluation | None = None,
        progress: Progress = silent,
    ) -> "Analysis":
        """Evaluate, unless `previous` already does, and settle whatever is left open."""
        settings = settings or Settings.initial(dataset)
        if any(model.is_hard for model in dataset.models):
            settings = _without_direction_where_hard(settings, dataset)
        evaluation = Evaluation.of(dataset, Scope.of(settings, dataset), previous, progress)
        return Analysis(evaluation, settled(evaluation, settings, progress))

    @property
    def dataset(self) -> Dataset:
        return self.evaluation.dataset

    @property
    def conditions(self) -> Conditions:
        return self.settings.conditions

    @property
    def model(self) -> int:
        return self.settings.model

    @property
    def model_count(self) -> int:
        return len(self.dataset.models)

    @property
    def task(self) -> Task:
        """The task in view, which is binary while one class or label of many is open."""
        return self.settings.task

    @property
    def target(self) -> str:
        """The class or label that is judged against the rest."""
        return self.settings.positive

    @property
    def subset(self) -> Subset:
        return self.settings.subset

    @property
    def partial_fpr(self) -> float | None:
        return self.settings.partial_fpr

    @property
    def is_hard(self) -> bool:
        """Whether the model gives predictions, and no scores."""
        return self.dataset.models[self.model].is_hard

    @property
    def policy(self) -> Policy:
        return self.settings.policy

    @property
    def policies(self) -> tuple[Policy, ...]:
        """Each model's policy for the target."""
        return self.settings.policies

    def policy_of(self, target: str) -> Policy:
        """Return the model's policy for any class or label."""
        return self.settings.policies_of(target)[self.model]

    @property
    def recalibration(self) -> Recalibration | None:
        return in_force(self)

    @property
    def abstention(self) -> Abstaining | None:
        return self.policy.abstaining

    @property
    def least_confidence(self) -> float | None:
        return self.policy.least_confidence

    @property
    def confidence_rule(self) -> ConfidenceRule | None:
        return self.policy.confidence_rule

    def at_rule_out(self) -> "Analysis":
        """Return this analysis as if its rule-out threshold were the only one."""
        out = self.policy.rule_out
        assert out, "only for an analysis with a band"
        alone = replace(
            self.policy,
            threshold=out.threshold,
            rule=out.rule,
            fitted_on=out.fitted_on,
            rule_out=None,
        )
        return Analysis(self.evaluation, self.settings.with_policy(alone))

    @property
    def sample(self) -> OneVsRest:
        return self.evaluation.samples[self.model]

    @property
    def name(self) -> str:
        return self.sample.model.name_for(self.sample.positive)

    @property
    def ranking(self) -> Ranking:
        return self.sample.ranking

    @property
    def confusion(self) -> Confusion:
        return self.evaluation.confusions[self.model]

    @property
    def threshold(self) -> float:
        threshold = self.settings.policy.threshold
        assert threshold is not None, "Analysis.of settles every threshold"
        return threshold

    @property
    def calibrator(self) -> Calibrator | None:
        recalibration = in_force(self)
        return recalibration.calibrator if recalibration else None

    @cached_property
    def counts(self) -> Counts:
        return self.ranking.at(self.threshold)

    @cached_property
    def band(self) -> Band | None:
        out = self.settings.policy.rule_out
        if out is None:
            return None
        assert out.threshold is not None, "Analysis.of settles every threshold"
        return Band.of(self.ranking, out.threshold, self.threshold)

    @property
    def average_precision(self) -> float:
        return self.ranking.average_precision_in(self.conditions)

    @property
    def is_multiclass(self) -> bool:
        return self.settings.task is Task.MULTICLASS

    @property
    def is_multilabel(self) -> bool:
        """Whether all labels are judged at once. One of them alone is a two-class task."""
        return self.settings.task is Task.MULTILABEL

    @property
    def is_aggregate(self) -> bool:
        """Whether all classes or labels are judged at once, rather than one against the rest."""
        return self.is_multiclass or self.is_multilabel

    @property
    def is_tuned_here(self) -> bool:
        """Whether the threshold was fitted on the very rows that are being judged."""
        return self.settings.policy.fitted_on == self.settings.subset

    def figure(self, key: str) -> float:
        losses = self.sample.row_costs(self.conditions).losses(self.counts)
        return float(self.conditions.figure(key, self.counts, losses))

    def of_model(self, model: int) -> "Analysis":
        return Analysis(self.evaluation, replace(self.settings, model=model))

    def each_model(self) -> "list[Analysis]":
        return [self.of_model(model) for model in range(len(self.settings.policies))]

    def of_label(self, name: str) -> "Analysis":
        """One label, or one of many classes, as a two-class analysis with its own threshold.

        Parameters
        ----------
        name : str
            One of `dataset.classes`.

        Returns
        -------
        Analysis
            On the same rows, less those of which that label is not known. Nothing is sorted twice.

        Raises
        ------
        Problem
            If there is no such label.
        """
        if name not in self.dataset.classes:
            names = display.listing(self.dataset.classes)
            raise Problem(_("There is no label “{name}”, only {names}.", name=name, names=names))
        settings = self.settings.with_positive(name)
        if not settings.targets:
            is_same = name == self.settings.positive
            return self if is_same else Analysis.of(self.dataset, settings, self.evaluation)
        evaluation = self.evaluation.of_target(self.dataset.classes.index(name))
        if not all(policy.is_settled for policy in settings.policies):  # a class not yet looked at
            pairs = zip(settings.policies, evaluation.samples, strict=True)
            policies = tuple(settle(policy, sample, settings) for policy, sample in pairs)
            settings = replace(settings, policies=policies)
        return Analysis(evaluation, settings)

    @property
    def unmet(self) -> dict[str, str]:
        """The labels on which a rule or a calibrator for all could not run, each with why."""
        policies = (
            (one, self.settings.policies_of(one)[self.model]) for one in self.settings.targets
        )
        return {name: policy.unmet.reason for name, policy in policies if policy.unmet}

    def reversed_models(self) -> "list[Analysis]":
        """Those whose AUC is so far under 0.5 that their direction is probably wrong."""
        scored = (one for one in self.each_model() if not one.ranking.is_hard)
        return [one for one in scored if one.ranking.roc_auc < CLEARLY_REVERSED]

    def is_right(self, rows: Ints | None) -> Mask:
        """For each of those rows of the dataset. Unlike the rest of this class, it touches them."""
        is_positive = self.dataset.is_of(self.sample.positive, rows)
        is_right: Mask = self.sample.is_flagged(self.threshold, rows) == is_positive
        return is_right

    def can_adopt(self, settings: Settings) -> bool:
        """Whether these settings need no work beyond what is done already."""
        return (
            Scope.of(settings, self.dataset) == self.evaluation.scope
            and settings.conditions.prevalence == self.conditions.prevalence
            and settings.conditions.cost_columns == self.conditions.cost_columns
            and settings.partial_fpr == self.settings.partial_fpr
            and all(policy.is_settled for policy in settings.policies)
            and all(policy.is_settled for own in settings.others.values() for policy in own)
        )


def _without_direction_where_hard(settings: Settings, dataset: Dataset) -> Settings:
    def own(policies: tuple[Policy, ...]) -> tuple[Policy, ...]:
        pairs = zip(dataset.models, policies, strict=True)
        return tuple(HARD if model.is_hard else policy for model, policy in pairs)

    others = {name: own(policies) for name, policies in settings.others.items()}
    return replace(settings, policies=own(settings.policies), others=others)

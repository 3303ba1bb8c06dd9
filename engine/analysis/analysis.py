"""An evaluation with its thresholds: all that the window shows and a report prints."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Self

from ..base import display
from ..base.arrays import Ints, Mask, ratio
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.dataset import Dataset, Task
from ..dataset.subset import Subset
from ..decisions.bands import Band
from ..decisions.confidence_rules import ConfidenceRule
from ..inference.curves import CurveEstimates
from ..metrics.calibrators import Calibrator
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.counts import Counts
from ..metrics.multiclass import Confusion
from ..metrics.ranking import Ranking
from .costs import policy_cost
from .decider import Decider
from .decision import Decision, ModelPolicies, Target
from .evaluation import Evaluation, Scope
from .fitting import fit_at_once, fit_settings
from .one_vs_rest import OneVsRest
from .policy import Abstaining, FittedPolicy, Recalibration
from .recounting import inexact_thresholds, recounted
from .remerging import remerged
from .savings import are_savings_outdated, with_savings_renewed
from .settings import Settings

CLEARLY_REVERSED = 0.4


@dataclass(frozen=True, eq=False)
class Analysis:
    """A dataset with a threshold for each model, on the rows that are being judged.

    It speaks for one model at a time. A new threshold touches no row, so it is cheap to make.
    Scripts get the subclass in `library/analysis.py`, which describes the attributes.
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
        """Evaluate the dataset, unless `previous` already does, and fit every request."""
        settings = settings or Settings.initial(dataset)
        dataset = remerged(dataset, settings)
        evaluation = Evaluation.of(dataset, _scope(settings, dataset), previous, progress)
        _prepare(evaluation, settings, progress)
        fitted = fit_settings(settings, evaluation, progress)
        if inexact := inexact_thresholds(dataset, fitted):
            return Analysis.of(recounted(dataset, inexact, progress), settings, None, progress)
        if are_savings_outdated(dataset, fitted):
            return Analysis.of(*with_savings_renewed(evaluation, fitted), None, progress)
        return Analysis(evaluation, fitted)

    def can_adopt(self, settings: Settings) -> bool:
        """Whether those settings need no pass over the rows, beyond what is done already."""
        old = self.settings
        return (
            not any(spec.needs_rows for spec in settings.requests.values())
            and not inexact_thresholds(self.dataset, settings)
            and not are_savings_outdated(self.dataset, settings)
            and (settings.view.target, settings.subset) == (old.view.target, old.subset)
            and settings.conditions.prevalence == old.conditions.prevalence
            and settings.conditions.cost_columns == old.conditions.cost_columns
            and (settings.at_fpr, settings.partial_fpr) == self.fprs
            and settings.decision.positive == old.decision.positive
            and (
                settings.decision is old.decision  # as in a drag, which visits no other label
                or settings.reversed_targets == old.reversed_targets
            )
        )

    def adopt(self, settings: Settings) -> "Analysis":
        """Return the same evaluation under settings that it `can_adopt`."""
        return Analysis(self.evaluation, fit_at_once(settings, self.evaluation))

    @property
    def decision(self) -> Decision:
        return self.settings.decision

    @property
    def dataset(self) -> Dataset:
        return self.evaluation.dataset

    @property
    def conditions(self) -> Conditions:
        """The conditions in force. They are about one class, so none holds for the top score."""
        return AS_IN_FILE if self.is_multiclass else self.settings.conditions

    @property
    def model(self) -> int:
        return self.settings.view.model

    @property
    def model_count(self) -> int:
        return len(self.dataset.models)

    @property
    def task(self) -> Task:
        """The task in view, which is binary while one class or label of many is open."""
        return self.decision.task if self.is_aggregate else Task.BINARY

    @property
    def target(self) -> str:
        """The class or label that is judged against the rest."""
        return self.dataset.classes[self.evaluation.scope.positive]

    @property
    def label(self) -> str | None:
        """The label that is open, if a row can have several and one of them is."""
        target = self.settings.view.target
        return target if target in self.dataset.label_names else None

    @property
    def subset(self) -> Subset:
        return self.settings.subset

    @property
    def fprs(self) -> tuple[float | None, float | None]:
        """The FPR at which to give recall, and the one that ends the partial AUC."""
        return self.settings.at_fpr, self.settings.partial_fpr

    @property
    def is_hard(self) -> bool:
        """Whether the model gives predictions, and no scores."""
        return self.dataset.models[self.model].is_hard

    @property
    def has_scores(self) -> bool:
        """Whether any of the models gives scores."""
        return not all(model.is_hard for model in self.dataset.models)

    @property
    def has_threshold(self) -> bool:
        """Whether one threshold is in view, and can be moved."""
        return not (self.is_aggregate or self.is_hard)

    @property
    def decider(self) -> Decider:
        """The decider that ships for the model in view, whichever class or label is open."""
        return Decider(self.decision, self.model_policies)

    @property
    def model_policies(self) -> ModelPolicies:
        """The policies that the decision holds for the model in view."""
        return self.decision.models[self.model]

    @cached_property
    def policy(self) -> FittedPolicy:
        self._require_one_class()
        return self._policy(self.model, self.evaluation.scope.positive)

    @property
    def policies(self) -> tuple[FittedPolicy, ...]:
        """The policy of each model for the target."""
        self._require_one_class()
        index = self.evaluation.scope.positive
        return tuple(self._policy(model, index) for model in range(self.model_count))

    def policy_of(self, target: str) -> FittedPolicy:
        """Return the model's policy for any class or label. A default may take a sort."""
        stored = self.model_policies.by_target.get(target)
        return stored or self._policy(self.model, self.dataset.classes.index(target))

    @cached_property
    def target_policies(self) -> list[FittedPolicy]:
        """The model's policy for each class or label. A default may take a sort."""
        return [self._policy(self.model, index) for index in range(len(self.dataset.classes))]

    def _policy(self, model: int, index: int) -> FittedPolicy:
        """Return the stored policy, or the default for a class that is only looked at."""
        stored = self.decision.models[model].by_target.get(self.dataset.classes[index])
        return stored or FittedPolicy(self.evaluation.sample_of(model, index).default_threshold)

    @property
    def recalibration(self) -> Recalibration | None:
        return self.model_policies.temperature if self.is_multiclass else self.policy.recalibration

    @property
    def abstention(self) -> Abstaining | None:
        return self.model_policies.abstaining if self.is_multiclass else None

    @property
    def least_confidence(self) -> float | None:
        return self.abstention.least if self.abstention else None

    @property
    def confidence_rule(self) -> ConfidenceRule | None:
        return self.abstention.rule if self.abstention else None

    def with_policy(self, policy: FittedPolicy) -> "Analysis":
        """Return this analysis with another policy in view, of the same direction."""
        models = list(self.decision.models)
        by_target = {**self.model_policies.by_target, self.target: policy}
        models[self.model] = replace(self.model_policies, by_target=by_target)
        return Analysis(self.evaluation, self.settings.with_policies(models))

    def at_rule_out(self) -> "Analysis":
        """Return this analysis as if its rule-out threshold were the only one."""
        rule_out = self.policy.rule_out
        assert rule_out, "only for an analysis with a band"
        alone = replace(
            self.policy,
            threshold=rule_out.threshold,
            rule=rule_out.rule,
            fitted_on=rule_out.fitted_on,
            rule_out=None,
        )
        return self.with_policy(alone)

    @property
    def sample(self) -> OneVsRest:
        return self.evaluation.samples[self.model]

    @property
    def name(self) -> str:
        return self.sample.model.name_for(self.sample.positive)

    @property
    def ranking(self) -> Ranking:
        self._require_one_class()
        return self.sample.ranking

    @property
    def confusion(self) -> Confusion:
        if not self.evaluation.confusions:
            if self.dataset.is_multilabel:
                raise Problem(_("Each label has a matrix of its own: use of_label(name).counts."))
            raise Problem(_("A K x K matrix needs many classes, each with a score: use counts."))
        return self.evaluation.confusions[self.model]

    @property
    def threshold(self) -> float:
        return self.policy.threshold

    @property
    def calibrator(self) -> Calibrator | None:
        return self.recalibration.calibrator if self.recalibration else None

    @cached_property
    def counts(self) -> Counts:
        return self.ranking.at(self.threshold)

    @cached_property
    def band(self) -> Band | None:
        rule_out = self.policy.rule_out
        return Band.of(self.ranking, rule_out.threshold, self.threshold) if rule_out else None

    @property
    def average_precision(self) -> float:
        return self.ranking.average_precision_in(self.conditions)

    @property
    def is_multiclass(self) -> bool:
        return self.task is Task.MULTICLASS

    @property
    def is_multilabel(self) -> bool:
        """Whether all labels are judged at once. One of them alone is a two-class task."""
        return self.task is Task.MULTILABEL

    @property
    def is_aggregate(self) -> bool:
        """Whether all classes or labels are judged at once, rather than one against the rest."""
        return self.settings.view.target is None

    @property
    def is_tuned_here(self) -> bool:
        """Whether the threshold was fitted on the very rows that are being judged."""
        return self.policy.fitted_on == self.subset

    def figure(self, key: str) -> float:
        if key == "cost":
            total = policy_cost(self.sample, self.policy, self.conditions)
            return float(ratio(total, self.counts.total))
        return float(self.conditions.figure(key, self.counts))

    def _require_one_class(self) -> None:
        """Refuse to answer for the first class alone, which would pass for the answer for all."""
        if self.is_multiclass:
            raise Problem(
                _(
                    "All classes are judged at once, with no threshold. Use confusion, or for one "
                    "class against the rest, of_label(name)."
                )
            )
        if self.is_multilabel:
            raise Problem(
                _(
                    "All labels are judged at once, each at its own threshold. Use "
                    "label_figures(analysis), or for one label, of_label(name)."
                )
            )

    def of_model(self, model: int) -> Self:
        return replace(self, settings=self.settings.viewing_model(model))

    def each_model(self) -> list[Self]:
        return [self.of_model(model) for model in range(self.model_count)]

    def of_label(self, name: str | int) -> Self:
        """Return one label, or one of many classes, as a two-class analysis.

        It has its own threshold, and the same rows, less those of which that label is not known.
        Looking at it changes nothing that ships. Raises `Problem` unless `dataset.classes` has it.
        """
        if (name := str(name)) not in self.dataset.classes:
            names = display.listing(self.dataset.classes)
            raise Problem(_("There is no label “{name}”, only {names}.", name=name, names=names))
        settings = self.settings.opening(name)
        if settings.decision.positive != self.decision.positive:  # the other of two classes
            fitted = Analysis.of(self.dataset, settings, self.evaluation)
            return replace(self, evaluation=fitted.evaluation, settings=fitted.settings)
        evaluation = self.evaluation.of_target(self.dataset.classes.index(name))
        return replace(self, evaluation=evaluation, settings=settings)

    def viewing(self, target: Target, progress: Progress = silent) -> "Analysis":
        """Return the same decision with another target in view, such as `decision.positive`."""
        if target == self.settings.view.target:
            return self
        return Analysis.of(self.dataset, self.settings.viewing(target), self.evaluation, progress)

    @property
    def unmet(self) -> dict[str, str]:
        """The labels on which a rule or a calibrator for all could not run, each with why."""
        policies = self.model_policies.among(self.dataset.classes).by_target
        return {name: policy.unmet.reason for name, policy in policies.items() if policy.unmet}

    def reversed_models(self) -> list[Self]:
        """Return the models whose AUC is so far under 0.5 that their direction is likely wrong."""
        scored = (analysis for analysis in self.each_model() if not analysis.ranking.is_hard)
        return [analysis for analysis in scored if analysis.ranking.roc_auc < CLEARLY_REVERSED]

    def is_right(self, rows: Ints | None) -> Mask:
        """Return whether each row is decided right. Unlike the rest here, it reads rows."""
        is_positive = self.dataset.is_of(self.sample.positive, rows)
        is_right: Mask = self.sample.is_flagged(self.threshold, rows) == is_positive
        return is_right


def _scope(settings: Settings, dataset: Dataset) -> Scope:
    """Return what to evaluate. All classes at once do not depend on which was last looked at."""
    index_of: dict[Target, int] = {name: index for index, name in enumerate(dataset.classes)}
    lower_is_positive = frozenset(
        (model, index_of[target])
        for model, target in settings.reversed_targets
        if target in index_of and not dataset.models[model].is_hard
    )
    target = None if settings.view.target is None else index_of[settings.view.target]
    return Scope(target, lower_is_positive, settings.subset)


def _prepare(evaluation: Evaluation, settings: Settings, progress: Progress) -> None:
    """Compute what the samples in view cache, so that no drawing has to wait for it."""
    samples, target = evaluation.samples, settings.view.target
    if target is None and (labels := settings.decision.labels):
        keys = product(range(len(samples)), range(len(labels)))
        samples = tuple(evaluation.sample_of(*key) for key in keys)
    for done, sample in enumerate(samples):
        progress(_("Sorting the scores"), done / len(samples))
        sample.ranking  # noqa: B018
        sample.row_costs(settings.conditions)
    if target is not None:
        evaluation.unlabelled_cuts  # noqa: B018
    for sample, policies in zip(evaluation.samples, settings.decision.models, strict=True):
        if target is not None:
            fprs = settings.at_fpr, settings.partial_fpr
            CurveEstimates(sample.ranking, settings.conditions, *fprs).prepare()
        sample.ranking.roc_auc_variance  # noqa: B018
        sample.ranking.average_precision_in(settings.conditions)
        if target != settings.decision.positive and target not in policies.by_target:
            sample.default_threshold  # noqa: B018

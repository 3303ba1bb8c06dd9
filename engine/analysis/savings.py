"""The formulas of expected savings, which follow the costs and their models' calibrators."""

from ..base.errors import Problem
from ..base.translation import _
from ..dataset.dataset import Dataset
from ..dataset.expected_saving import savings_in, with_savings
from ..dataset.formulas import Saving
from ..decisions.rules import Rule
from ..metrics.calibrators import Calibrator
from ..metrics.conditions import Conditions
from ..metrics.scales import ScoreScale
from .decision import ModelPolicies
from .evaluation import Evaluation
from .fitting import JudgedRows, fit_policy
from .one_vs_rest import OneVsRest
from .policy import KEEP, FittedPolicy, Keep, PolicySpec, Refit, RuleOut
from .settings import Settings


def gives_probabilities(sample: OneVsRest, policy: FittedPolicy) -> bool:
    model = sample.model
    is_scaled = model.scale is not ScoreScale.RAW and not policy.lower_is_positive
    return not (model.is_hard or model.saving) and (is_scaled or bool(policy.recalibration))


def saving_of(sample: OneVsRest, policy: FittedPolicy, settings: Settings) -> Saving:
    """Return the formula for a model that gives probabilities, at the conditions in force."""
    model, conditions, target = sample.model, settings.conditions, settings.decision.main_target
    if conditions.prevalence is not None and not policy.recalibration:  # p must be the field's
        rows = JudgedRows(sample, target, settings)
        policy = fit_policy(PolicySpec(calibrate="shift"), policy, rows)
    plain = None if model.scale is ScoreScale.PROBABILITY else Calibrator(model.scale)
    calibrator = policy.recalibration.calibrator if policy.recalibration else plain
    return Saving(model.id, target, conditions.cost_fp, conditions.cost_fn, calibrator)


def are_savings_outdated(dataset: Dataset, settings: Settings) -> bool:
    """Whether a formula must change. With no costs by row in force, each stays as it was made."""
    if not any(settings.conditions.cost_columns):
        return False
    target, models = settings.decision.main_target, settings.decision.models
    return any(
        saving.positive != target
        or not _suits(
            saving, models[base_of(saving, dataset)].by_target[target], settings.conditions
        )
        for saving in savings_in(dataset)
    )


def with_savings_renewed(evaluation: Evaluation, settings: Settings) -> tuple[Dataset, Settings]:
    """Return the dataset with new formulas, and the settings with their rules to be run again."""
    dataset, target, savings = evaluation.dataset, settings.decision.main_target, []
    policies = [model.by_target[target] for model in settings.decision.models]
    for index, old in enumerate(savings_in(dataset)):
        base = base_of(old, dataset)
        sample = evaluation.samples[base]
        if not gives_probabilities(sample, policies[base]):
            text = _(
                "The expected saving needs this model's probabilities. Stop ranking by it first, "
                "with the saving on show."
            )
            raise Problem(text)
        savings.append(saving_of(sample, policies[base], settings))
        settings = settings.requesting(request_like(policies[index], keeps_numbers=True), index)
    kept = settings.decision.models[len(savings) :]
    settings = settings.with_policies((*[ModelPolicies()] * len(savings), *kept))
    return with_savings(dataset, savings), settings


def request_like(policy: FittedPolicy, keeps_numbers: bool) -> PolicySpec:
    """Return the request that runs a policy's rules on other scores."""

    def request(part: FittedPolicy | RuleOut | None) -> Refit[Rule] | float | Keep:
        if part and part.rule and part.fitted_on:
            return Refit(part.rule, part.fitted_on)
        return part.threshold if part and keeps_numbers else KEEP

    return PolicySpec(request(policy), request(policy.rule_out))


def base_of(saving: Saving, dataset: Dataset) -> int:
    """Return the index of the model that gives a saving its probabilities."""
    return [model.id for model in dataset.models].index(saving.model)


def _suits(saving: Saving, base: FittedPolicy, conditions: Conditions) -> bool:
    if (saving.cost_fp, saving.cost_fn) != (conditions.cost_fp, conditions.cost_fn):
        return False
    if base.recalibration:
        return saving.calibrator == base.recalibration.calibrator
    # A shift to a prevalence is not fitted again, or a new batch would move the formula.
    used = saving.calibrator or Calibrator(ScoreScale.PROBABILITY)
    is_shift = used.slope == 1 and not used.knots and used.prevalence == conditions.prevalence
    return is_shift and not base.lower_is_positive

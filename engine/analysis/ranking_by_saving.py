"""Adding the models that rank by expected saving to an analysis, and taking them away."""

from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.dataset import Task
from ..dataset.expected_saving import savings_in, with_savings
from ..dataset.formulas import Saving
from ..decisions.rules import Rule
from ..metrics.calibrators import Calibrator
from ..metrics.conditions import Conditions
from ..metrics.scales import ScoreScale
from ..reading.ambiguities import question
from .analysis import Analysis
from .decision import ModelPolicies
from .policy import KEEP, FittedPolicy, Keep, PolicySpec, Refit, RuleOut


def offers_saving(analysis: Analysis) -> bool:
    has_use = any(analysis.conditions.cost_columns) or bool(savings_in(analysis.dataset))
    return has_use and analysis.decision.task is Task.BINARY


def is_ranked_by_saving(analysis: Analysis) -> bool:
    """Whether it has savings, and at the costs in force, if those are by row."""
    conditions = analysis.conditions
    costs = {(saving.cost_fp, saving.cost_fn) for saving in savings_in(analysis.dataset)}
    is_current = costs == {(conditions.cost_fp, conditions.cost_fn)}
    return is_current if any(conditions.cost_columns) else bool(costs)


def ranked_by_saving(analysis: Analysis, progress: Progress = silent) -> Analysis:
    """Return the analysis led by a saving for each model that gives probabilities.

    A new saving takes its model's rules, so that the two compare at the same capacity. One that
    was there already keeps its own rules, and any thresholds that were set by hand.
    """
    if analysis.decision.task is not Task.BINARY:
        raise Problem(_("Ranking by saving needs one score and two outcomes."))
    if not any(analysis.conditions.cost_columns):
        text = _("With the same costs for every row, a saving ranks as the score does.")
        raise question(text, "cost_fn", "cost_fp")
    savings = enumerate(savings_in(analysis.dataset))
    earlier = {saving.model: analysis.of_model(index).policy for index, saving in savings}
    analysis = unranked_by_saving(analysis, progress)
    bases = [model for model in analysis.each_model() if _gives_probabilities(model)]
    if not bases:
        text = _("An expected saving needs probabilities, so recalibrate the scores first.")
        raise question(text, "calibrate")
    dataset = with_savings(analysis.dataset, (_saving_of(base, progress) for base in bases))
    policies = *[ModelPolicies()] * len(bases), *analysis.decision.models
    settings = analysis.settings.with_policies(policies)
    for index, base in enumerate(bases):
        kept = earlier.get(base.sample.model.id)
        policy = kept or base.policy
        rule_in, rule_out = (_request(part, bool(kept)) for part in (policy, policy.rule_out))
        settings = settings.requesting(PolicySpec(rule_in, rule_out), index)
    shown = next((index for index, base in enumerate(bases) if base.model == analysis.model), 0)
    return Analysis.of(dataset, settings.viewing_model(shown), None, progress)


def ranked_under(conditions: Conditions, analysis: Analysis, progress: Progress) -> Analysis:
    """Return the analysis under new conditions, which its savings follow as its rules do."""
    settings = analysis.settings.with_conditions(conditions)
    analysis = Analysis.of(analysis.dataset, settings, analysis.evaluation, progress)
    return ranked_by_saving(analysis, progress)


def unranked_by_saving(analysis: Analysis, progress: Progress = silent) -> Analysis:
    """Return the analysis without its savings. The model of the one in view comes into view."""
    if not (count := len(savings_in(analysis.dataset))):
        return analysis
    dataset, shown = with_savings(analysis.dataset, ()), analysis.sample.model
    ids = [model.id for model in dataset.models]
    settings = analysis.settings.with_policies(analysis.decision.models[count:])
    settings = settings.viewing_model(ids.index(shown.saving.model if shown.saving else shown.id))
    return Analysis.of(dataset, settings, None, progress)


def _request(part: FittedPolicy | RuleOut | None, is_in_money: bool) -> Refit[Rule] | float | Keep:
    """Return the request that gives a saving this threshold: its rule, or else its number."""
    if part and part.rule and part.fitted_on:
        return Refit(part.rule, part.fitted_on)
    return part.threshold if part and is_in_money else KEEP


def _gives_probabilities(analysis: Analysis) -> bool:
    if analysis.is_hard:
        return False
    is_scaled = analysis.sample.model.scale is not ScoreScale.RAW
    return bool(analysis.calibrator) or (is_scaled and not analysis.policy.lower_is_positive)


def _saving_of(base: Analysis, progress: Progress) -> Saving:
    model, conditions = base.sample.model, base.conditions
    if conditions.prevalence is not None and not base.calibrator:  # p must be the field's
        shifted = base.settings.with_recalibration("shift")
        base = Analysis.of(base.dataset, shifted, base.evaluation, progress)
    plain = None if model.scale is ScoreScale.PROBABILITY else Calibrator(model.scale)
    costs = conditions.cost_fp, conditions.cost_fn
    return Saving(model.id, base.target, *costs, base.calibrator or plain)

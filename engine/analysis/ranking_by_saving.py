"""Adding the models that rank by expected saving to an analysis, and taking them away."""

from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.dataset import Task
from ..dataset.expected_saving import savings_in, with_savings
from ..reading.ambiguities import question
from .analysis import Analysis
from .decision import ModelPolicies
from .savings import gives_probabilities, request_like, saving_of


def offers_saving(analysis: Analysis) -> bool:
    has_use = any(analysis.conditions.cost_columns) or bool(savings_in(analysis.dataset))
    return has_use and analysis.decision.task is Task.BINARY


def ranked_by_saving(analysis: Analysis, progress: Progress = silent) -> Analysis:
    """Return the analysis led by a saving for each model that gives probabilities.

    A new saving takes its model's rules, so that the two compare at the same capacity.
    """
    if analysis.decision.task is not Task.BINARY:
        raise Problem(_("Ranking by saving needs one score and two outcomes."))
    if not any(analysis.conditions.cost_columns):
        text = _("With the same costs for every row, a saving ranks as the score does.")
        raise question(text, "cost_fn", "cost_fp")
    dataset, settings = analysis.dataset, analysis.settings
    old = savings_in(dataset)
    bases = [
        model for model in analysis.each_model() if gives_probabilities(model.sample, model.policy)
    ]
    if not bases:
        text = _("An expected saving needs probabilities, so recalibrate the scores first.")
        raise question(text, "calibrate")
    bases = [base for base in bases if all(base.sample.model.id != saving.model for saving in old)]
    if not bases:
        return analysis
    new = (saving_of(base.sample, base.policy, settings) for base in bases)
    dataset = with_savings(dataset, (*new, *old))
    ranked = settings.with_policies((*[ModelPolicies()] * len(bases), *analysis.decision.models))
    for index, base in enumerate(bases):
        ranked = ranked.requesting(request_like(base.policy, keeps_numbers=False), index)
    shown = next((index for index, base in enumerate(bases) if base.model == analysis.model), 0)
    return Analysis.of(dataset, ranked.viewing_model(shown), None, progress)


def unranked_by_saving(analysis: Analysis, progress: Progress = silent) -> Analysis:
    """Return the analysis without its savings. The model of the one in view comes into view."""
    if not (count := len(savings_in(analysis.dataset))):
        return analysis
    dataset, shown = with_savings(analysis.dataset, ()), analysis.sample.model
    ids = [model.id for model in dataset.models]
    settings = analysis.settings.with_policies(analysis.decision.models[count:])
    settings = settings.viewing_model(ids.index(shown.saving.model if shown.saving else shown.id))
    return Analysis.of(dataset, settings, None, progress)

"""The paragraph under the paper's table: who was counted, and how each metric was computed."""

from collections.abc import Iterable, Iterator

from ...analysis.analysis import Analysis
from ...analysis.recalibration import may_flatter
from ...base import display
from ...base.translation import _, ngettext
from ...base.version import __version__
from ...evaluators.tasks import evaluator_of
from ...metrics.conditions import describe_cost
from ...metrics.scales import ScoreScale
from ...metrics.thresholds import default_threshold
from ...sections.calibration.recalibration import (
    describe_prevalence_fitted_for,
    describe_probabilities_at_thresholds,
    method_name,
)
from ...sections.corrections import describe_corrections
from ...sections.dataset.descriptions import describe_unknown, rows_scored
from ...sections.folds.section import about_folds
from ...sections.threshold import methods
from ...sections.threshold.methods import on_guarantees


def methods_paragraph(
    analysis: Analysis, by: str | None, on_auc: Iterable[str], is_widened: bool
) -> str:
    """`is_widened` is whether some interval allows for the tuning of its threshold."""
    sentences = [*_who_was_counted(analysis), *_thresholds(analysis), *_calibrators(analysis)]
    sentences += on_guarantees(analysis)
    sentences += methods.on_rates(analysis)
    if not all(model.is_hard for model in analysis.each_model()):
        sentences += [*on_auc, *methods.on_requested(analysis)]
    if beta := analysis.conditions.beta:
        sentences.append(
            _("F-beta has β = {beta}, and its interval is by MOVER.", beta=display.in_full(beta))
        )
    if is_widened:
        sentences.append(methods.on_tuning(analysis))
    return " ".join((*sentences, *closing_sentences(analysis, by)))


def closing_sentences(analysis: Analysis, by: str | None) -> Iterator[str]:
    """Yield the study's design and its subgroups, and the credit."""
    yield from methods.on_sampling(analysis)
    yield from describe_corrections(analysis.dataset)
    if analysis.dataset.folds:
        yield _("The folds of cross-validation were pooled.")
        yield about_folds()
    if by:
        yield from _subgroups(analysis, by)
    yield _("The analysis was made with Limen {version}.", version=__version__)


def _who_was_counted(analysis: Analysis) -> Iterator[str]:
    positive, negative = analysis.evaluation.class_names
    yield _(
        "The reference standard was “{label}”, with {positive} as the event and {negative} as its "
        "absence.",
        label=analysis.label or analysis.dataset.label,
        positive=positive,
        negative=negative,
    )
    yield from who_was_left_out(analysis)
    yield from describe_unknown(analysis)
    if limited := [model.name for model in analysis.each_model() if model.sample.model.has_limits]:
        yield _(
            "For {models}, results given as under or over a limit were ranked just beyond it.",
            models=display.joined(limited),
        )


def who_was_left_out(analysis: Analysis) -> Iterator[str]:
    dataset, judged = analysis.dataset, analysis.evaluation.row_count
    rows, skipped = len(dataset) + dataset.dropped_rows, dataset.skipped_rows
    if skipped:
        yield ngettext(
            "Of {total} rows of data, {count} was left out for want of a usable outcome or result.",
            "Of {total} rows of data, {count} were left out for want of a usable outcome or "
            "result.",
            skipped,
            total=display.count(rows),
            count=display.count(skipped),
        )
    else:
        yield _(
            "Of {total} rows of data, none was left out as unusable.", total=display.count(rows)
        )
    if subset := analysis.subset.describe():
        yield _(
            "The analysis was restricted to {subset}, which left out {others} and kept {kept}.",
            subset=subset,
            others=display.count(rows - skipped - judged),
            kept=display.count(judged),
        )
    for model in analysis.each_model():
        if missing := judged - rows_scored(model):
            yield ngettext(
                "For {model}, {count} more row had no result and was left out.",
                "For {model}, {count} more rows had no result and were left out.",
                missing,
                model=model.name,
                count=display.count(missing),
            )


def _thresholds(analysis: Analysis) -> Iterator[str]:
    """Yield one sentence for all the models whose thresholds came about alike."""
    alike: dict[str, list[Analysis]] = {}
    for model in analysis.each_model():
        alike.setdefault(_how_chosen(model, ""), []).append(model)
    for names in alike.values():
        yield _how_chosen(names[0], display.joined([model.name for model in names]))


def _how_chosen(analysis: Analysis, models: str) -> str:
    policy = analysis.policy
    if analysis.is_hard:
        return _("For {models}, the result was yes or no, with no threshold or AUC.", models=models)
    if policy.rule is None:
        return _without_rule(analysis, models)
    blanks = {"models": models, "rule": policy.rule.describe()}
    if policy.rule.key == "cost":
        aim = _(
            "lowest cost (a false alarm costing {cost_fp} and a miss {cost_fn})",
            cost_fp=describe_cost(analysis.conditions.cost_fp),
            cost_fn=describe_cost(analysis.conditions.cost_fn),
        )
        blanks["rule"] = policy.rule.describe(aim)
    if analysis.is_tuned_here:
        return _("For {models}, the threshold was chosen on these data, for {rule}.", **blanks)
    if policy.fitted_on is None:
        return _("For {models}, the threshold was chosen on earlier data, for {rule}.", **blanks)
    return _(
        "For {models}, the threshold was chosen on {subset}, for {rule}, and is taken as fixed.",
        subset=policy.fitted_on.describe() or _("all rows"),
        **blanks,
    )


def _without_rule(analysis: Analysis, models: str) -> str:
    sample = analysis.sample
    ranking = sample.ranking if sample.rows is None else sample.on(None).ranking
    if not ranking.total or analysis.threshold != default_threshold(ranking):
        return _(
            "For {models}, the threshold was set by the analyst, and the intervals take it as "
            "fixed in advance.",
            models=models,
        )
    if sample.model.scale is ScoreScale.RAW and analysis.threshold != 0:
        return _("For {models}, the threshold was the median of all results.", models=models)
    return _("For {models}, the threshold was the default for its scale, untuned.", models=models)


def _calibrators(analysis: Analysis) -> Iterator[str]:
    models = [model for model in analysis.each_model() if model.recalibration]
    for model in models:
        yield from _how_recalibrated(model)
        yield from describe_probabilities_at_thresholds(model)
    if any(map(may_flatter, models)):
        yield _("Recalibrated probabilities were judged out of fold on the rows used to fit them.")
    if models:
        yield _("Thresholds and AUCs are those of the original scores.")


def _how_recalibrated(analysis: Analysis) -> Iterator[str]:
    recalibration = analysis.recalibration
    assert recalibration and recalibration.calibrator
    blanks = {"model": analysis.name, "method": method_name(recalibration.method)}
    if recalibration.fitted_on is None:
        yield _("For {model}, probabilities came from {method}, fitted on earlier data.", **blanks)
    elif subset := recalibration.fitted_on.describe():
        yield _(
            "For {model}, probabilities came from {method}, fitted on {subset}.",
            subset=subset,
            **blanks,
        )
    else:
        yield _("For {model}, probabilities came from {method}, fitted on all rows.", **blanks)
    yield from describe_prevalence_fitted_for(analysis, recalibration.calibrator.prevalence)


def _subgroups(analysis: Analysis, by: str) -> Iterator[str]:
    yield _(
        "Subgroups of “{column}” use the overall threshold, taken as fixed, and their intervals "
        "are not adjusted for multiplicity.",
        column=by,
    )
    if evaluator_of(analysis).conditions.prevalence is not None:
        yield _(
            "The assumed prevalence is that of the whole: both classes are reweighted alike in "
            "every subgroup, so each keeps a prevalence of its own."
        )

"""The paper's methods: who was counted, and how each metric was computed."""

from collections.abc import Iterable, Iterator

from ...analysis.analysis import Analysis
from ...analysis.cross_fitting import FOLDS
from ...base import display
from ...base.translation import _, ngettext
from ...base.version import __version__
from ...evaluators.binary import BinaryEvaluator
from ...evaluators.tasks import evaluator_of
from ...metrics.conditions import describe_cost
from ...metrics.scales import ScoreScale
from ...metrics.thresholds import default_threshold
from ...sections.calibration.recalibration import (
    describe_probabilities_at_thresholds,
    describe_recalibration,
)
from ...sections.corrections import describe_corrections
from ...sections.dataset.descriptions import (
    describe_formula,
    describe_scored_rows,
    describe_subset,
    describe_unknown,
)
from ...sections.folds.section import about_folds
from ...sections.threshold import methods
from ...sections.threshold.sentences import describe_rule_out


def methods_text(evaluator: BinaryEvaluator, by: str | None, of_parts: Iterable[str]) -> str:
    """Return paragraphs on the participants, the markers and the statistics.

    `of_parts` are the sentences that the chosen tables and figures need.
    """
    analysis = evaluator.analysis
    markers = [*_derived(analysis), *_thresholds(analysis), *_calibrators(analysis)]
    markers += methods.on_guarantees(analysis)
    statistics = [*methods.on_rates(analysis), *of_parts]
    if analysis.has_scores:
        statistics += methods.on_requested(analysis)
    if beta := analysis.conditions.beta:
        statistics.append(
            _("F-beta has β = {beta}, and its interval is by MOVER.", beta=display.in_full(beta))
        )
    if any(marker.optimism() for marker in evaluator.each_model()):
        statistics.append(methods.on_tuning(analysis))
    statistics += closing_sentences(analysis, by)
    return "\n".join(map(" ".join, (_who_was_counted(analysis), markers, statistics)))


def closing_sentences(analysis: Analysis, by: str | None) -> Iterator[str]:
    """Yield the study's design and its subgroups, and the credit."""
    earlier = list(who_was_left_out(analysis))
    yield from (text for text in methods.on_sampling(analysis) if text not in earlier)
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
    dataset = analysis.dataset
    rows, skipped = dataset.rows_read, dataset.skipped_rows
    if merging := dataset.merging:  # records and patients do not add up
        rows, skipped = merging.records.rows_read, merging.records.dropped_rows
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
    yield from [merging.note] if merging else []
    yield from describe_subset(analysis)
    for model in analysis.each_model():
        yield from describe_scored_rows(model)


def _thresholds(analysis: Analysis) -> Iterator[str]:
    """Yield one sentence for all the models whose thresholds came about alike."""
    alike: dict[str, list[Analysis]] = {}
    for model in analysis.each_model():
        alike.setdefault(_how_chosen(model, ""), []).append(model)
    for models in alike.values():
        yield _how_chosen(models[0], display.joined([model.name for model in models]))
    for model in analysis.each_model():
        yield from describe_rule_out(model)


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


def _derived(analysis: Analysis) -> Iterator[str]:
    for model in analysis.each_model():
        yield from filter(None, [describe_formula(model)])
        if fit := model.sample.model.fit:
            yield _(
                "The fit had {events} events, with no imputation, interaction or automatic "
                "selection. Its intervals and p are Wald's, from the sandwich variance if there "
                "are clusters or weights.",
                events=display.count(int(model.sample.on(fit.rows).is_positive.sum())),
            )
            if fit.is_out_of_fold and not analysis.dataset.folds:
                yield _("Cross-validation had {count} folds.", count=FOLDS)


def _calibrators(analysis: Analysis) -> Iterator[str]:
    models = [model for model in analysis.each_model() if model.recalibration]
    for model in models:
        about = *describe_recalibration(model), *describe_probabilities_at_thresholds(model)
        yield _("{model}: {text}", model=model.name, text=" ".join(about))
    if models:
        yield _("Thresholds and AUCs are those of the original scores.")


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

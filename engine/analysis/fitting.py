"""Fitting requested policies on the rows: thresholds by rule, calibrators and abstention."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from ..base import display
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.subset import Subset
from ..decisions.confidence_rules import ConfidenceRule
from ..decisions.rules import Rule, choose
from ..metrics.calibrators import Method
from ..metrics.costs import NO_ROW_COSTS
from ..reading.unlabelled import check_answered
from .calibrating import CalibrationRows
from .confidence import confidences_of
from .decision import ModelPolicies, Target
from .evaluation import Evaluation
from .one_vs_rest import OneVsRest
from .policy import (
    KEEP,
    NO_CHANGE,
    Abstaining,
    FittedPolicy,
    PolicySpec,
    Recalibration,
    Refit,
    RuleOut,
    Unmet,
)
from .settings import Settings


@dataclass(frozen=True)
class JudgedRows:
    """The rows on which a model is judged for a target, and the way to those to fit it on."""

    sample: OneVsRest
    target: Target
    settings: Settings
    progress: Progress = silent

    def on(self, subset: Subset) -> OneVsRest:
        """Return the sample on a subset. Its own is not sorted again."""
        sample = self.sample
        return sample if subset == self.settings.subset else sample.on(subset.rows(sample.dataset))

    def for_tuning(self) -> Subset:
        return self.settings.subset.for_tuning(self.sample.dataset)

    def choose_on(self, subset: Subset, choose_on: Callable[[OneVsRest], float]) -> float:
        """Run a rule on a subset. A failure names those rows, unless they are the judged ones."""
        sample = self.on(subset)
        try:
            return choose_on(sample)
        except Problem as problem:
            if sample is self.sample:
                raise
            text = _("The rule is fitted on {subset}.", subset=subset.describe() or _("all rows"))
            raise Problem(f"{text} {problem}") from None


def fit_settings(settings: Settings, evaluation: Evaluation, progress: Progress) -> Settings:
    """Return the settings with their requests fitted, and a policy for every target that ships.

    The other stored policies touch no row. They are only checked against the dataset, which may
    be a new reading.
    """
    for spec in settings.requests.values():
        if any(isinstance(w, Rule) and w.confidence for w in (spec.threshold, spec.rule_out)):
            check_answered(evaluation.dataset)
    decision, models = settings.decision, []
    steps = len(decision.classes) * len(decision.models)
    for model, policies in enumerate(decision.models):
        by_target, failures = {}, []
        required = {decision.main_target, *decision.shipped_targets, *policies.by_target}
        for index, target in enumerate(decision.classes):
            if target not in required and (model, target) not in settings.requests:
                continue
            progress(_("Sorting the scores"), (model * len(decision.classes) + index) / steps)
            current = policies.by_target.get(target)
            fitted = _fit_target(settings, evaluation, model, target, current, progress)
            if fitted.unmet and fitted.unmet is not (current and current.unmet):
                failures.append((target, fitted.unmet))
            by_target[target] = fitted
        # A failure is only put up with for the sake of the other targets.
        if len(failures) == len(decision.policy_targets):
            target, unmet = failures[0]
            raise _named(unmet.reason, evaluation, model, target)
        policies = replace(policies, by_target=by_target)
        models.append(_fit_all_classes(settings, evaluation, model, policies, progress))
    return replace(settings.with_policies(models), requests={})


def fit_at_once(settings: Settings, evaluation: Evaluation) -> Settings:
    """Return the settings with requests fitted that need no rows, visiting no other policy."""
    models = list(settings.decision.models)
    for model, target in settings.requests:
        policies = models[model]
        if target is None:
            models[model] = _fit_all_classes(settings, evaluation, model, policies, silent)
        else:
            current = policies.by_target.get(target)
            fitted = _fit_target(settings, evaluation, model, target, current, silent)
            models[model] = replace(policies, by_target={**policies.by_target, target: fitted})
    return replace(settings.with_policies(models), requests={})


def _fit_target(
    settings: Settings,
    evaluation: Evaluation,
    model: int,
    target: str,
    current: FittedPolicy | None,
    progress: Progress,
) -> FittedPolicy:
    is_in_view = target == settings.view.target
    index = evaluation.scope.positive if is_in_view else settings.decision.classes.index(target)
    sample = evaluation.sample_of(model, index)
    rows = JudgedRows(sample, target, settings, progress)
    try:
        return fit_policy(settings.requests.get((model, target), NO_CHANGE), current, rows)
    except Problem as problem:
        raise _named(str(problem), evaluation, model, None if is_in_view else target) from None


def _fit_all_classes(
    settings: Settings,
    evaluation: Evaluation,
    model: int,
    policies: ModelPolicies,
    progress: Progress,
) -> ModelPolicies:
    """Return the model's policies with its abstention and its temperature as requested."""
    sample, spec = evaluation.samples[model], settings.requests.get((model, None), NO_CHANGE)
    if not (evaluation.confusions and sample.model.has_confidence):
        return ModelPolicies(policies.by_target)
    if (spec.threshold, spec.rule_out, spec.lower_is_positive) != (KEEP, KEEP, KEEP):
        raise Problem(_("A threshold is about one class. Open one first."))
    rows = JudgedRows(sample, None, settings, progress)
    try:
        abstaining = _fit_abstention(spec, policies.abstaining, rows)
        temperature = None  # which needs a score for each class
        if sample.model.by_class:
            temperature = _fit_recalibration(spec, policies.temperature, rows)
    except Problem as problem:
        raise _named(str(problem), evaluation, model, None) from None
    return ModelPolicies(policies.by_target, temperature, abstaining)


def _named(reason: str, evaluation: Evaluation, model: int, target: Target) -> Problem:
    names = [evaluation.model_names[model]] if len(evaluation.samples) > 1 else []
    return Problem(": ".join((*names, *filter(None, [target]), reason)))


def fit_policy(spec: PolicySpec, current: FittedPolicy | None, rows: JudgedRows) -> FittedPolicy:
    """Return `current`, or else the default policy, with the parts that `spec` asks for.

    The direction is that of `rows`. Raises `Problem` if a part cannot be fitted, unless the spec
    `may_fail`: that part then stays as it is, and the policy says why in `unmet`.
    """
    sample = rows.sample
    if sample.model.is_hard:  # scores of 0 and 1, which have only one reading
        return FittedPolicy(sample.default_threshold)
    # The default may take a sort, so it is looked up last, if no other threshold has come.
    start = (current or FittedPolicy(math.nan)).with_direction(sample.lower_is_positive)
    policy = replace(start, unmet=None) if _supersedes(spec, start.unmet) else start
    for fit_part in _with_rule_out, _with_threshold, _with_room, _with_recalibration:
        try:
            policy = fit_part(spec, policy, rows)
        except Problem as problem:
            if not spec.may_fail:
                raise
            if fit_part is _with_room:
                policy = replace(policy, rule_out=start.rule_out)
            if fit_part is _with_threshold:
                policy = replace(policy, unmet=_unmet_rule(str(problem), spec, rows))
            elif policy.unmet is None:
                policy = replace(policy, unmet=Unmet(str(problem)))
    if math.isnan(policy.threshold):
        policy = replace(policy, threshold=sample.default_threshold)
    if policy.unmet and policy.is_crossed and not _has_rule(policy):
        policy = replace(policy, rule_out=start.rule_out)  # it was meant for the failed threshold
    return _uncrossed(policy)


def _supersedes(spec: PolicySpec, unmet: Unmet | None) -> bool:
    """Whether the request is for a new threshold, or tries the unmet rule again."""
    if isinstance(spec.threshold, Refit):
        return unmet is not None and spec.threshold.method == unmet.rule
    return spec.threshold is not KEEP


def _unmet_rule(reason: str, spec: PolicySpec, rows: JudgedRows) -> Unmet:
    """Return the failed rule with its rows, so that new conditions can try it again."""
    if isinstance(spec.threshold, Refit):
        return Unmet(reason, spec.threshold.method, spec.threshold.rows)
    rule = spec.threshold if isinstance(spec.threshold, Rule) else None
    with suppress(Problem):
        return Unmet(reason, rule, rows.for_tuning())
    return Unmet(reason, rule)


def _with_threshold(spec: PolicySpec, policy: FittedPolicy, rows: JudgedRows) -> FittedPolicy:
    if spec.threshold is KEEP:
        return policy
    threshold, rule, fitted_on = _choose(spec.threshold, rows)
    return replace(policy, threshold=threshold, rule=rule, fitted_on=fitted_on)


def _with_rule_out(spec: PolicySpec, policy: FittedPolicy, rows: JudgedRows) -> FittedPolicy:
    wanted, old = spec.rule_out, policy.rule_out
    is_other_moving = spec.threshold not in (KEEP, policy.threshold)
    if wanted is KEEP and old and old.has_given_way and is_other_moving:
        # A rule for the other may leave it room. A drag leaves it behind, without its rule.
        wanted = old.threshold
        if isinstance(spec.threshold, Rule | Refit) and old.rule and old.fitted_on:
            wanted = Refit(old.rule, old.fitted_on)
    if wanted is KEEP:
        return policy
    return replace(policy, rule_out=None if wanted is None else RuleOut(*_choose(wanted, rows)))


def _with_room(spec: PolicySpec, policy: FittedPolicy, rows: JudgedRows) -> FittedPolicy:
    """Refuse a rule-out rule that giving way would break, as it can a bound on NPV."""
    rule_out, conditions = policy.rule_out, rows.settings.conditions
    is_run = any(isinstance(wanted, Rule | Refit) for wanted in (spec.threshold, spec.rule_out))
    if is_run and math.isnan(policy.threshold):
        policy = replace(policy, threshold=rows.sample.default_threshold)
    if not (is_run and policy.is_crossed and rule_out and rule_out.rule and rule_out.fitted_on):
        return policy
    counts = rows.on(rule_out.fitted_on).ranking.at(policy.threshold)
    for bound in rule_out.rule.bounds:
        if counts.fn and bound.key == "npv" and not bound.is_met(counts, conditions):
            text = _(
                "The rule-out threshold for {bound} would pass the rule-in threshold, "
                "{threshold}, where that bound is not met. Make the rule-in threshold stricter.",
                bound=bound.describe(),
                threshold=display.in_full(policy.threshold),
            )
            raise Problem(text)
    return policy


def _choose(
    wanted: float | Rule | Refit[Rule], rows: JudgedRows
) -> tuple[float, Rule | None, Subset | None]:
    """Return a threshold, with the rule that chose it and the rows that the rule ran on."""
    if isinstance(wanted, Rule):
        wanted = Refit(wanted, rows.for_tuning())
    if not isinstance(wanted, Refit):
        return wanted, None, None
    rule, conditions = wanted.method, rows.settings.conditions

    def choose_on(sample: OneVsRest) -> float:
        row_costs = sample.row_costs(conditions) if rule.aim == "cost" else NO_ROW_COSTS
        return choose(sample.ranking, rule, conditions, row_costs)

    return rows.choose_on(wanted.rows, choose_on), rule, wanted.rows


def _has_rule(policy: FittedPolicy) -> bool:
    return bool(policy.rule or (policy.rule_out and policy.rule_out.rule))


def _uncrossed(policy: FittedPolicy) -> FittedPolicy:
    """Return the policy with a rule-out threshold that overlaps the other moved to meet it.

    That clears fewer cases, which is the safe side. Two numbers that cross can only be a slip,
    and raise `Problem`.
    """
    rule_out = policy.rule_out
    if not (rule_out and policy.is_crossed):
        return policy
    if not _has_rule(policy):
        policy.check_order()
    met = replace(rule_out, threshold=policy.threshold, has_given_way=rule_out.rule is not None)
    return replace(policy, rule_out=met)


def _with_recalibration(spec: PolicySpec, policy: FittedPolicy, rows: JudgedRows) -> FittedPolicy:
    fitted = _fit_recalibration(spec, policy.recalibration, rows)
    return policy if fitted is policy.recalibration else replace(policy, recalibration=fitted)


def _fit_recalibration(
    spec: PolicySpec, current: Recalibration | None, rows: JudgedRows
) -> Recalibration | None:
    judged = CalibrationRows(rows.sample, rows.target)
    prevalence = rows.settings.conditions.prevalence
    wanted, why_unsuited = spec.calibrate, rows.settings.decision.why_unsuited
    if wanted is KEEP:
        # The same rows may have been read anew, for another task or on another scale.
        if current is None or why_unsuited(current.method, rows.target):
            return None
        if current.fitted_on is None or current.calibrator.scale == rows.sample.model.scale:
            return current
        if judged.why_not(current.method, prevalence):
            return None
        wanted = Refit(current.method, current.fitted_on)
    if wanted is None:
        return None
    method: Method = wanted.method if isinstance(wanted, Refit) else wanted
    if reason := why_unsuited(method, rows.target) or judged.why_not(method, prevalence):
        raise Problem(reason)
    rows.progress(_("Recalibrating"), None)
    subset = wanted.rows if isinstance(wanted, Refit) else _rows_to_calibrate_on(rows)
    seen = CalibrationRows(rows.on(subset), rows.target)
    return seen.recalibration(method, subset, prevalence, rows.progress)


def _rows_to_calibrate_on(rows: JudgedRows) -> Subset:
    split = rows.sample.dataset.split
    if split and split.for_tuning is None:
        raise Problem(_("A calibrator is never fitted on training rows, and there are no others."))
    return rows.for_tuning()


def _fit_abstention(
    spec: PolicySpec, current: Abstaining | None, rows: JudgedRows
) -> Abstaining | None:
    wanted = spec.abstain_under
    if wanted is KEEP:
        return current
    if not isinstance(wanted, ConfidenceRule):
        return None if wanted is None else Abstaining(wanted)
    subset = rows.for_tuning()
    least = rows.choose_on(subset, lambda sample: wanted.choose(confidences_of(sample).ranking))
    return Abstaining(least, wanted, subset)

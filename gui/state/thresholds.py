"""Moving a threshold by hand: dragging, typing and stepping."""

from dataclasses import replace

from engine.analysis.policy import FittedPolicy, PolicySpec, RuleOut, move_request
from engine.base import display
from engine.base.translation import _
from engine.metrics.thresholds import step

from .store import Store


def set_threshold(
    store: Store,
    threshold: float,
    model: int | None = None,
    gesture: object = None,
    is_rule_out: bool = False,
) -> None:
    """Move a threshold by hand. Of two, each stops at the other."""
    before = store.analysis.policy if model is None else store.analysis.policies[model]
    spec = move_request(before, threshold, is_rule_out)
    store.edit(lambda settings: settings.requesting(spec, model), gesture)
    after = store.analysis.policy if model is None else store.analysis.policies[model]
    if lost := _describe_lost_rule(before, after):
        store.rule_lost = gesture, lost
    elif gesture is not None and gesture is store.rule_lost[0]:
        lost = store.rule_lost[1]
    have_met = after.rule_out and after.rule_out.threshold == after.threshold
    met = _("The two thresholds meet, and cannot cross.") if have_met else ""
    store.update(status=f"{lost} {met}".strip())


def type_threshold(store: Store, text: str, is_rule_out: bool = False) -> None:
    """Set a threshold exactly as typed, or say why it cannot be."""
    with store.complaining():
        typed, before = display.read_number(text, "threshold"), store.analysis.policy
        if is_rule_out:
            spec, after = PolicySpec(rule_out=typed), replace(before, rule_out=RuleOut(typed))
        else:
            spec, after = PolicySpec(typed), replace(before, threshold=typed)
        after.check_order()
        store.edit(lambda settings: settings.requesting(spec))
        store.update(status=_describe_lost_rule(before, store.analysis.policy))


def step_threshold(store: Store, by: int, is_rule_out: bool = False) -> None:
    """Step a threshold through the scores. Without a band, it is always the only one."""
    analysis = store.state.analysis
    if analysis is None or not analysis.has_threshold:
        return
    band = analysis.band if is_rule_out else None
    to = step(analysis.ranking, band.rule_out if band else analysis.threshold, by)
    set_threshold(store, to, analysis.model, is_rule_out=band is not None)


def _describe_lost_rule(before: FittedPolicy, after: FittedPolicy) -> str:
    """Return a sentence on a rule that a move by hand discarded, or nothing."""
    rules = [
        (policy.rule, policy.rule_out.rule if policy.rule_out else None)
        for policy in (before, after)
    ]
    for old, new in zip(*rules, strict=True):
        if old and not new:
            return _(
                "The threshold is now set by hand. Edit > Undo brings back the rule: {rule}.",
                rule=old.describe(),
            )
    return ""

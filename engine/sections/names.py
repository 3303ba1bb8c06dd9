"""What each figure is called and how it is written, by its key."""

from collections.abc import Callable, Sequence

from ..base import display
from ..base.translation import N_, _
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.counts import METRICS, USUAL

_NAMES = {
    "roc_auc": N_("ROC AUC"),
    "average_precision": N_("PR-AUC"),
    "cost": N_("Average cost of a case"),
    "total_cost": N_("Total cost"),
    "macro_precision": N_("Macro precision"),
    "macro_recall": N_("Macro recall"),
    "macro_f1": N_("Macro F1"),
    "macro_roc_auc": N_("Macro ROC AUC"),
    "macro_average_precision": N_("Macro PR-AUC"),
    "micro_f1": N_("Micro F1"),
    "weighted_f1": N_("Weighted F1"),
    "subset_accuracy": N_("Subset accuracy"),
    "hamming_loss": N_("Hamming loss"),
}


def name_of(key: str, conditions: Conditions = AS_IN_FILE) -> str:
    """With the assumed prevalence, if the figure depends on it."""
    if key in METRICS:
        return conditions.qualify(key)
    name = _(_NAMES[key])
    return conditions.at_prevalence(name) if key in ("average_precision", "total_cost") else name


def other_names(key: str) -> str:
    """Those of a metric, if it has any."""
    metric = METRICS[key]
    if key == "precision" and _(metric.also) == _(metric.name):  # in clinical words
        return _("positive predictive value")
    return _(metric.also)


def full_name(key: str, conditions: Conditions = AS_IN_FILE) -> str:
    name, others = name_of(key, conditions), other_names(key)
    return f"{name} ({others})" if others else name


def keys_to_show(own: Sequence[str], picked: Sequence[str]) -> tuple[str, ...]:
    """A table's `own` figures; or, once others are picked, its areas and those."""
    if tuple(picked) == USUAL:
        return tuple(own)
    return *(key for key in own if key not in METRICS), *picked


def shown_as(key: str) -> Callable[[float], str]:
    if key in METRICS:
        return METRICS[key].show
    if key.endswith(("roc_auc", "average_precision")):
        return display.decimal
    return {"cost": display.brief, "total_cost": display.count}.get(key, display.percent)

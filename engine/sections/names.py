"""What a metric is called in a table or a sentence."""

from collections.abc import Callable

from ..base.translation import _
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.registry import METRICS


def name_of(key: str, conditions: Conditions = AS_IN_FILE) -> str:
    """Return a metric's name, with the assumed prevalence if the metric depends on it."""
    return conditions.qualify(key)


def full_name(key: str, conditions: Conditions = AS_IN_FILE) -> str:
    name, others = name_of(key, conditions), _(METRICS[key].also)
    return f"{name} ({others})" if others else name


def shown_as(key: str) -> Callable[[float], str]:
    return METRICS[key].show

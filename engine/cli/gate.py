"""Requirements that decide the exit status."""

import operator

from ..base import display
from ..base.errors import Problem
from ..base.translation import _
from ..decisions.rules import parse_bound
from ..metrics.counts import METRICS
from ..reports.summary import Summary

_COMPARE = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


def unmet(summary: Summary, requirement: str) -> list[str]:
    """A sentence for each model that fails a bound such as `recall>=0.9`. Undefined fails."""
    parsed = parse_bound(requirement)
    models = summary["models"]
    known = [
        key
        for key, value in models[0].items()
        if isinstance(value, int | float | None) and key not in ("rule", "guarantee", "threshold")
    ]
    if parsed is None or parsed[0] not in known:
        sentences = [
            _(
                "“{text}” is not a requirement. Write one like 'accuracy>=0.9', with any of "
                "{keys}.",
                text=requirement,
                keys=display.listing(known, 40),
            )
        ]
        if "classes" in summary:
            sentences.append(_("For one class against the rest, add --positive."))
        raise Problem(" ".join(sentences))
    key, comparison, bound = parsed
    if key in METRICS and bound > 1:
        raise Problem(
            _("{key} is never above 1. Write a percentage with its sign, as in 10%.", key=key)
        )
    return [
        _(
            "{model} does not meet {requirement}: {key} is {value}.",
            model=model["name"],
            requirement=requirement,
            key=key,
            value=_("undefined") if model.get(key) is None else display.exact(model[key]),
        )
        for model in models
        if model.get(key) is None or not _COMPARE[comparison](model[key], bound)
    ]

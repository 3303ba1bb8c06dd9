"""Rewrite older `.limen` documents in today's format, so that they keep their numbers."""

import math
from typing import Any

from ..reading.options import BY_RANGE

Json = dict[str, Any]

_READ_AS_IN_FORMAT_1: Json = {
    "scales": [BY_RANGE],
    "trust_names": True,
    "minus_one": "negative",
    "minus_100": "class",
    "limits": "text",
    "labels_per_row": "one",
}


def from_format_1(old: Json) -> Json:
    """Return a format 1 document in format 2.

    Format 1 pooled all rows, judged models on the rows they shared, and took weights for counts.
    """
    choices = {**old["columns"], "positive": old["positive"], "pool": True, "shared_rows": True}
    choices["count"] = choices.pop("weight", None)
    choices |= _READ_AS_IN_FORMAT_1
    if choices.get("score_of") == "predicted":  # only beside a confidence were they left out
        choices["abstentions"] = "skip"
    labels = old["labels"] or {}
    choices["labels_file"] = labels.get("path")
    return {
        "format": 2,
        "main": {**old["data"], "choices": choices, "second_sha256": labels.get("sha256")},
        "models": [_model(model) for model in old["models"]],
        "shown_model": old["shown_model"],
        "conditions": old["conditions"],
        "subset": _subset(old["slice"]),
    }


def _model(old: Json) -> Json:
    is_tuned = {True: True, False: False}[old["tuned_on_this_data"]]
    kept = {key: old[key] for key in ("name", "threshold", "lower_is_positive", "rule")}
    return kept | {"fitted_on": _subset(old["tuned_on_slice"]) if is_tuned else None}


def _subset(old: Json | None) -> Json:
    """Convert a slice: one value, all values but some, a bin, or the cells that fell in no bin."""
    if old is None:
        return {}
    column = {"column": old["column"], "match_case": True}
    if old["other_than"]:
        return {"filters": [column | {"operator": "!=", "values": old["other_than"]}]}
    if not old["bounds"]:
        return {"filters": [column | {"operator": "=", "values": [old["value"]]}]}
    low, high = map(float, old["bounds"])
    if low > high:
        return {"filters": [column | {"operator": "no number"}]}
    limits = {}
    if low > -math.inf or high == math.inf:
        limits[">="] = low
    if high < math.inf:
        limits["<"] = high
    filters = (
        column | {"operator": operator, "values": [repr(limit).removesuffix(".0")]}
        for operator, limit in limits.items()
    )
    return {"filters": list(filters)}

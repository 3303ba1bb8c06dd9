"""Rewrite older `.limen` documents in today's format, so that they keep their numbers."""

import math
from typing import Any

from ..reading.options import BY_RANGE
from ..sections.batch.summary import TOP_SCORE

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


def from_format_2(old: Json) -> Json:
    """Return a format 2 document in format 3, whose summaries take in the ranges of the scores."""
    main = old.get("target") or old["main"]["choices"].get("positive")
    is_by_top_score = not (old["main"]["choices"].get("positive") or old.get("is_multilabel"))
    for model in old["models"]:
        others = model.get("others", ()) if old.get("is_multilabel") else ()
        spans = {main: model.get("scores")} | {part["name"]: part.get("scores") for part in others}
        known = model.get("scores") or model.get("top_scores")
        if is_by_top_score:
            spans = {TOP_SCORE: model.get("top_scores")}
        scores = {name: _scores(span) for name, span in spans.items() if span}
        model["summary"] = known and {"rows": 0, "scale": known["scale"], "scores": scores}
    return old | {"format": 3}


def _scores(span: Json) -> Json:
    ends = [span["low"], span["high"]]
    return {"ends": ends, "judged": {"cuts": ends, "below": [0, 1], "size": span["rows"]}}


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

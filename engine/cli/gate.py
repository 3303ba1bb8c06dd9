"""Requirements that decide the exit status."""

import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ..base import display
from ..base.errors import Problem
from ..base.translation import _
from ..decisions.objectives import parse_bound
from ..documents.left_out import LeftOut, left_out
from ..documents.opening import Document
from ..metrics.registry import METRICS
from ..sections.section import Json
from ..sections.slices.slicing import MOST_SLICES

_COMPARE = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_SKIPPED = "skipped_rows"
_MOST_LEFT_OUT = 0.01
"""Of any true class, unless a requirement says how many rows may be."""
_NOT_FIGURES = "rule", "guarantee", "threshold", "scale", "worse", "calibration", "withheld"
_RANGES = {
    (0, 1): "top_* partial_auc* baseline_accuracy ece_* p miscalibration predicted observed "
    "coverage error",
    (0, math.inf): "n rows tp fp fn tn skipped_rows total_cost_* observed_to_expected kept "
    "abstained flagged support",
}
"""The values that a number outside the registry of metrics can take, by patterns of keys."""


@dataclass(frozen=True)
class Requirement:
    text: str
    key: str
    comparison: str
    bound: float

    @staticmethod
    def parse(text: str, known: Sequence[str], has_many_classes: bool) -> "Requirement":
        parsed = parse_bound(text)
        if parsed is None or parsed[0] not in known:
            sentences = [
                _(
                    "“{text}” is not a requirement. Write one like 'accuracy>=0.9', with any of "
                    "{keys}.",
                    text=text,
                    keys=display.listing(known, 40),
                )
            ]
            if has_many_classes:
                sentences.append(_("For one class against the rest, add --positive."))
            raise Problem(" ".join(sentences))
        requirement = Requirement(text, *parsed)
        requirement._check_decides()
        return requirement

    def is_met_by(self, value: float | str | None) -> bool:
        """An undefined figure meets nothing, and an infinite one comes as text."""
        return value is not None and bool(_COMPARE[self.comparison](float(value), self.bound))

    def _check_decides(self) -> None:
        """Refuse a bound that every value of the figure meets, or none."""
        low, high = _range_of(self.key)
        if self.is_met_by(low) != self.is_met_by(high):
            return
        blanks = {"text": self.text, "key": self.key, "low": low, "high": high}
        if self.is_met_by(low):
            sentences = [_("“{text}” cannot fail.", **blanks)]
        else:
            sentences = [_("“{text}” cannot be met.", **blanks)]
        if high < math.inf:
            sentences.append(_("{key} is never below {low} and never above {high}.", **blanks))
        elif low > -math.inf:
            sentences.append(_("{key} is never below {low}.", **blanks))
        if high < self.bound <= 100:
            sentences.append(_("Write a percentage with its sign, as in 10%."))
        raise Problem(" ".join(sentences))


def unmet(
    document: Document,
    summary: Json,
    overall: Sequence[str],
    in_each: Sequence[str],
    of_each_label: Sequence[str] = (),
) -> list[str]:
    """A sentence for each failure of a bound such as `recall>=0.9`, wherever it must hold."""
    if not (overall or in_each or of_each_label):
        return []
    models, has_many_classes = list(map(_flattened, summary["models"])), "positive" not in summary
    known = [*_figures_in(models if has_many_classes else models[:1]), _SKIPPED]
    required = [Requirement.parse(text, known, has_many_classes) for text in overall]
    known = _figures_in([part for model in models for part in model.get("slices", ())])
    of_slices = [Requirement.parse(text, known, has_many_classes) for text in in_each]
    known = _figures_in([label for model in models for label in _labels_of(model)])
    if of_each_label and not known:
        raise Problem(_("--require-each-label needs all labels or classes, and no --positive."))
    of_labels = [Requirement.parse(text, known, False) for text in of_each_label]
    has_allowance = any(one.key == _SKIPPED and "<" in one.comparison for one in required)
    failures: list[str] = []
    for model, lost in zip(models, left_out(document.study, document.analysis), strict=True):
        figures = model | {_SKIPPED: lost.rows}
        for one in required:
            failures += _unmet_overall(one, figures)
        for one in of_slices:
            failures += _unmet_in_slices(one, model, bool(summary.get("every")))
        for one in of_labels:
            failures += _unmet_by_labels(one, model)
        if lost.share > _MOST_LEFT_OUT and not has_allowance:
            failures.append(_too_much_left_out(lost))
    return failures


def _flattened(record: Json) -> Json:
    """With the figures of calibration and abstention among its others, and so for each slice."""
    own = record.get("abstention", {})
    figures = {key: own[key] for key in ("coverage", "error", "kept", "abstained") if own}
    figures |= record.get("calibration") or {}
    return figures | record | {"slices": list(map(_flattened, record.get("slices", ())))}


def _range_of(key: str) -> tuple[float, float]:
    if key in METRICS:
        return METRICS[key].range
    for ends, patterns in _RANGES.items():
        if any(fnmatchcase(key, pattern) for pattern in patterns.split()):
            return ends
    return -math.inf, math.inf


def _figures_in(records: Sequence[Json]) -> list[str]:
    keys = (
        key
        for record in records
        for key, value in record.items()
        if (isinstance(value, int | float | None) or key in METRICS) and key not in _NOT_FIGURES
    )
    return list(dict.fromkeys(keys))


def _unmet_overall(requirement: Requirement, model: Json) -> Iterator[str]:
    value = model.get(requirement.key)
    if not requirement.is_met_by(value):
        yield _(
            "{model} does not meet {requirement}: {key} is {value}.",
            model=model["name"],
            requirement=requirement.text,
            key=requirement.key,
            value=_("undefined") if value is None else display.in_full(float(value)),
        )


def _unmet_in_slices(requirement: Requirement, model: Json, are_periods: bool) -> Iterator[str]:
    key, slices = requirement.key, model.get("slices", ())
    # The rarest values are pooled, where a bad one could hide. Periods never are.
    if len(slices) >= MOST_SLICES and not are_periods:
        text = _("--require-each needs a column of under {limit} values.", limit=MOST_SLICES)
        raise Problem(text)
    blanks = {"model": model["name"], "requirement": requirement.text, "key": key}
    defined = [part for part in slices if part.get(key) is not None]
    if not defined:
        yield _("{model} does not meet {requirement}: {key} is undefined in every slice.", **blanks)
    for part in defined:
        if not requirement.is_met_by(part[key]):
            yield _(
                "{model} does not meet {requirement} in the slice “{slice}”: {key} is {value}.",
                slice=part["value"],
                value=display.in_full(float(part[key])),
                **blanks,
            )


def _labels_of(model: Json) -> list[Json]:
    """Or its classes, in the same form."""
    classes = ({"name": one["class"]} | one for one in model.get("per_class", ()))
    return list(map(_flattened, model.get("per_label") or classes))


def _unmet_by_labels(requirement: Requirement, model: Json) -> Iterator[str]:
    """A figure may be undefined only for a label that no row has, and not for all of them."""
    key, labels = requirement.key, _labels_of(model)
    judged = [one for one in labels if one.get(key) is not None or _support_of(one)]
    for label in judged or labels:
        if not requirement.is_met_by(value := label.get(key)):
            yield _(
                "{model} does not meet {requirement} for “{label}”: {key} is {value}.",
                model=model["name"],
                requirement=requirement.text,
                label=label["name"],
                key=key,
                value=_("undefined") if value is None else display.in_full(float(value)),
            )


def _support_of(label: Json) -> float:
    return float(label["support"] if "support" in label else label["tp"] + label["fn"])


def _too_much_left_out(lost: LeftOut) -> str:
    return _(
        "{model} meets no requirement, because up to {share} of the true class “{name}” was left "
        "out, for want of a score or as bad rows. To allow that, add --require "
        "'skipped_rows<={rows}'.",
        model=lost.model,
        share=display.percent(lost.share),
        name=lost.worst_class,
        rows=lost.rows,
    )

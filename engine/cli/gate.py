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
from ..reading.unlabelled import check_answered
from ..sections.section import Json
from ..sections.slices.slicing import MOST_SLICES, OTHER

_COMPARE = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_SKIPPED = "skipped_rows"
_MOST_LEFT_OUT = 0.01
"""The share of any true class that may be left out, unless a requirement allows more rows."""
_NOT_METRICS = (
    "rule", "guarantee", "threshold", "scale", "worse", "calibration", "recalibration", "withheld",
    "kind", "reference",
)  # fmt: skip
_ABSTENTION_KEYS = "coverage", "error", "kept", "abstained"
_RANGES = {
    (0, 1): "top_* baseline_accuracy ece_* p miscalibration predicted observed coverage error",
    (0, math.inf): "n rows tp fp fn tn skipped_rows total_cost_* observed_to_expected kept "
    "abstained flagged support *_ratio",
}
"""The values that a number outside the registry of metrics can take, by patterns of keys."""


@dataclass(frozen=True)
class Requirement:
    text: str
    key: str
    comparison: str
    bound: float

    @staticmethod
    def parse(text: str, known: Sequence[str], hint: str = "") -> "Requirement":
        """Read a bound on one of the `known` keys. `hint` is added to a refusal."""
        parsed = parse_bound(text)
        if parsed is None or parsed[0] not in known:
            message = _(
                "“{text}” is not a requirement. Write one like 'accuracy>=0.9', with any of "
                "{keys}.",
                text=text,
                keys=display.listing(known, 40),
            )
            raise Problem(f"{message} {hint}".strip())
        requirement = Requirement(text, *parsed)
        requirement._check_decides()
        return requirement

    def is_met_by(self, value: float | str | None) -> bool:
        """Whether a value is within the bound. `None` never is, and infinity comes as text."""
        return value is not None and bool(_COMPARE[self.comparison](float(value), self.bound))

    def _check_decides(self) -> None:
        """Refuse a bound that every value of the metric meets, or none."""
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
    in_each_label: Sequence[str] = (),
) -> list[str]:
    """Return a sentence for each failure of a bound such as `recall>=0.9`."""
    if not (overall or in_each or in_each_label):
        return []
    check_answered(document.analysis.dataset)
    models = list(map(_flattened, summary["models"]))
    hint = "" if "positive" in summary else _("For one class against the rest, add --positive.")
    known = [*_metrics_in(models), _SKIPPED]
    required = [Requirement.parse(text, known, hint) for text in overall]
    known = _metrics_in([part for model in models for part in model.get("slices", ())])
    per_slice = [Requirement.parse(text, known, hint) for text in in_each]
    known = _metrics_in([label for model in models for label in _labels_of(model)])
    if in_each_label and not known:
        raise Problem(_("--require-each-label needs all labels or classes, and no --positive."))
    per_label = [Requirement.parse(text, known) for text in in_each_label]
    has_allowance = any(bound.key == _SKIPPED and "<" in bound.comparison for bound in required)
    failures: list[str] = []
    for model, lost in zip(models, left_out(document.study, document.analysis), strict=True):
        for requirement in required:
            failures += _unmet_overall(requirement, model | {_SKIPPED: lost.rows})
        for requirement in per_slice:
            failures += _unmet_in_slices(requirement, model)
        for requirement in per_label:
            failures += _unmet_by_labels(requirement, model)
        if lost.share > _MOST_LEFT_OUT and not has_allowance:
            failures.append(_too_much_left_out(lost))
    return failures


def _flattened(record: Json) -> Json:
    """Return a record and its slices, with the ratios, calibration and abstention on top."""
    abstention = record.get("abstention", {})
    nested = {key: abstention[key] for key in _ABSTENTION_KEYS if abstention}
    nested |= record.get("calibration") or {}
    nested |= {f"{key}_ratio": ratio for key, ratio in record.get("ratios", {}).items()}
    for key, ends in record.get("ratio_intervals", {}).items():
        # A ratio whose interval is withheld meets no bound on it.
        unknown = (None, None) if record["ratios"][key] is None else (0, math.inf)
        nested[f"{key}_ratio_low"], nested[f"{key}_ratio_high"] = ends or unknown
    return nested | record | {"slices": list(map(_flattened, record.get("slices", ())))}


def _range_of(key: str) -> tuple[float, float]:
    if key in METRICS:
        return METRICS[key].range
    for ends, patterns in _RANGES.items():
        if any(fnmatchcase(key, pattern) for pattern in patterns.split()):
            return ends
    return -math.inf, math.inf


def _metrics_in(records: Sequence[Json]) -> list[str]:
    keys = (
        key
        for record in records
        for key, value in record.items()
        if (isinstance(value, int | float | None) or key in METRICS) and key not in _NOT_METRICS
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


def _unmet_in_slices(requirement: Requirement, model: Json) -> Iterator[str]:
    key, slices = requirement.key, model.get("slices", ())
    # The rarest values are pooled, where a bad one could hide.
    if len(slices) >= MOST_SLICES and any(OTHER in part["value"] for part in slices):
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
    """Return the records of a model's labels, or of its classes in the same form."""
    classes = ({"name": record["class"]} | record for record in model.get("per_class", ()))
    return list(map(_flattened, model.get("per_label") or classes))


def _unmet_by_labels(requirement: Requirement, model: Json) -> Iterator[str]:
    """Yield the failures. A label that no row has may lack the metric, unless all lack it."""
    key, labels = requirement.key, _labels_of(model)
    judged = [label for label in labels if label.get(key) is not None or _support_of(label)]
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

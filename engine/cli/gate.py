"""The gate, which fails on an unmet requirement and on whatever it could not judge."""

import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from itertools import product

from ..base import display
from ..base.errors import Problem
from ..base.translation import N_, _
from ..decisions.objectives import parse_bound
from ..documents.left_out import LeftOut, left_out
from ..documents.saved import Saved
from ..documents.study import Study
from ..evaluators.binary import BinaryEvaluator
from ..evaluators.groups import Group
from ..inference.paired import Difference
from ..metrics.registry import METRICS
from ..reading.unlabelled import check_answered
from ..reports.report import Report
from ..sections.section import Json
from ..sections.slices.kinds import MOST_SLICES
from ..sections.slices.section import SlicesSection

_COMPARE = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_ENDING = re.compile("(_gain)?(_low|_high)?$")
_RANGES = {
    (0, 1): "top_* baseline_accuracy ece_* p miscalibration predicted observed coverage error",
    (0, math.inf): "n rows tp fp fn tn skipped_rows total_cost_* observed_to_expected kept "
    "abstained flagged support *_ratio unjudged_labels",
}
"""The values that a number outside the registry of metrics can take, by patterns of keys."""
_SKIPPED, _UNJUDGED, _LACKS_ROWS = "skipped_rows", "unjudged_labels", "lacks rows"
_MOST_LEFT_OUT = 0.01
"""The share of any true class that may be left out, unless a requirement allows more rows."""
_NOT_METRICS = (
    "rule", "guarantee", "threshold", "scale", "worse", "calibration", "recalibration", "withheld",
    "kind", "reference", "least_confidence", "unmet",
)  # fmt: skip
_UNMET = N_("{model} does not meet {requirement}: {key} is {value}.")
_IN_SLICE = N_("{model} does not meet {requirement} in the slice “{slice}”: {key} is {value}.")
_FOR_LABEL = N_("{model} does not meet {requirement} for “{label}”: {key} is {value}.")

Table = list[dict[str, Json]]
"""Each model's metrics, by the name of the slice or the label."""
Tests = Mapping[str, Difference | None]


@dataclass(frozen=True)
class Requirement:
    text: str
    key: str
    comparison: str
    bound: float

    @property
    def metric(self) -> str:
        return _ENDING.sub("", self.key)

    @staticmethod
    def parse(text: str, known: Iterable[str], hint: str = "") -> "Requirement":
        """Read a bound on one of the `known` keys. `hint` is added to a refusal."""
        parsed, known = parse_bound(text), list(known)
        if parsed is None or parsed[0] not in known:
            ending = _ENDING.findall(parsed[0] if parsed else "")[0]
            alike = [key for key in known if _ENDING.findall(key)[0] == ending]
            if ending[0] and not any("_gain" in key for key in known):
                raise Problem(_("“{text}” needs a second model, to gain on the first.", text=text))
            message = _(
                "“{text}” is not a requirement. Write one like 'accuracy>=0.9', with any of "
                "{keys}.",
                text=text,
                keys=display.listing(sorted(alike or known), 60),
            )
            raise Problem(f"{message} {hint}".strip())
        requirement = Requirement(text, *parsed)
        requirement._check_decides()
        return requirement

    def is_met_by(self, value: float | str | None) -> bool:
        """Whether a value is within the bound. `None` never is, and infinity comes as text."""
        return value is not None and bool(_COMPARE[self.comparison](float(value), self.bound))

    def shown(self, metrics: Json) -> str:
        """Return the value that was held to the bound, or why there is none."""
        if (value := metrics.get(self.key)) is not None:
            return display.in_full(float(value))
        if metrics.get(self.key.removesuffix("_low").removesuffix("_high")) is None:
            return _("undefined")
        if "_gain" in self.key:
            return _("withheld (too few cases, equal rankings, or thresholds tuned on these rows)")
        return _("withheld (too few independent cases, or too few errors among them)")

    def _check_decides(self) -> None:
        """Refuse a bound that every value of the metric meets, or none."""
        low, high = _range_of(self.metric)
        low, high = (low - high, high - low) if "_gain" in self.key else (low, high)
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


def _range_of(key: str) -> tuple[float, float]:
    if key in METRICS:
        return METRICS[key].range
    for ends, patterns in _RANGES.items():
        if any(fnmatchcase(key, pattern) for pattern in patterns.split()):
            return ends
    return -math.inf, math.inf


def unmet(
    study: Study, report: Report, summary: Json, saved: Saved | None, *bounds: Sequence[str]
) -> Iterator[str]:
    """Yield the failures of the bounds on all rows, in each slice and for each label.

    `saved` is an analysis that has met new data, whose models and classes are expected there.
    """
    check_answered(study.dataset)
    (overall, in_each, in_each_label), models = bounds, summary["models"]
    groups = report.sibling(SlicesSection).slicing().groups if in_each else []
    names, lost = [model["name"] for model in models], left_out(study, report.analysis, groups)
    hint = "" if "positive" in summary else _("For one class against the rest, add --positive.")
    labels, truth = list(map(_labels_of, models)), study.main.schema.truth
    expected = saved.classes if saved and labels[0] else ()
    unjudged = [name for name in expected if not labels[0].get(name, {}).get("support")]
    unjudged += truth.left_out if truth else ()
    records = [
        {"": model | {_SKIPPED: missing.rows, _UNJUDGED: len(unjudged)}}
        for model, missing in zip(models, lost, strict=True)
    ]
    table = _table(records, lambda model: {"": report.evaluator.comparison(model, 0).differences})
    yield from _unmet(overall, names, table, _UNMET, hint)
    allowed = {bound[0] for bound in map(parse_bound, overall) if bound and "<" in bound[1]}
    if _SKIPPED not in allowed:
        yield from (_too_much_left_out(part) for part in lost if part.share > _MOST_LEFT_OUT)
    if in_each:
        slices = [{part["value"]: part for part in model.get("slices", ())} for model in models]
        table = _table(slices, partial(_slice_tests, report))
        yield from _unjudged_slices(groups, names, table)
        yield from _unmet(in_each, names, table, _IN_SLICE, hint)
    if in_each_label:
        if not labels[0]:
            raise Problem(_("--require-each-label needs all labels or classes, and no --positive."))
        is_paired = "_gain_" in "".join(in_each_label).lower()  # which is slow
        table = _table(labels, partial(_label_tests, report, labels[0] if is_paired else ()))
        yield from _unmet(in_each_label, names, table, _FOR_LABEL)
    if in_each_label and unjudged and _UNJUDGED not in allowed:
        yield _(
            "These labels or classes were not judged, for want of a row or a score: {labels}. To "
            "allow that, add --require 'unjudged_labels<={count}'.",
            labels=display.listing(unjudged),
            count=len(unjudged),
        )
    if saved and len(saved.models) > len(models):
        text, before = N_("The analysis has thresholds for {saved}, not {found}."), saved.models
        yield _(text, saved=display.listing(m.name for m in before), found=display.listing(names))


def _table(records: list[dict[str, Json]], tests: Callable[[int], Mapping[str, Tests]]) -> Table:
    """Return the records' metrics. `tests` gives a later model's against the first, by part."""
    table = [{name: _metrics(record) for name, record in records[0].items()}]
    for model, parts in enumerate(records[1:], 1):
        tested = tests(model)
        table.append({n: _metrics(parts[n], table[0].get(n), tested.get(n)) for n in parts})
    return table


def _metrics(record: Json, baseline: Json | None = None, tests: Tests | None = None) -> Json:
    """Return a record's numbers and its intervals' ends, and its gains over a `baseline`."""
    metrics = {f"{key}_ratio": ratio for key, ratio in record.get("ratios", {}).items()}
    intervals = {f"{key}_ratio": ends for key, ends in record.get("ratio_intervals", {}).items()}
    for part in filter(None, (record.get("abstention"), record.get("calibration"), record)):
        intervals |= part.get("intervals", {})
        metrics |= {
            key: value
            for key, value in part.items()
            if (isinstance(value, int | float | None) or key in METRICS) and key not in _NOT_METRICS
        }
    for key in list(metrics) if baseline else ():
        new, old = metrics[key], (baseline or {}).get(key)
        metrics[f"{key}_gain"] = None if new is None or old is None else float(new) - float(old)
    for key, test in (tests or {}).items():
        assert test, "a report waits for every test"
        metrics[f"{key}_gain"], intervals[f"{key}_gain"] = test.value, test.adjusted_interval
    for key in intervals.keys() & metrics.keys():
        metrics[f"{key}_low"], metrics[f"{key}_high"] = intervals[key] or (None, None)
    return metrics


def _unmet(
    texts: Sequence[str], models: list[str], table: Table, message: str, hint: str = ""
) -> Iterator[str]:
    known = dict.fromkeys(key for parts in table for part in parts.values() for key in part)
    for bound in [Requirement.parse(text, known, hint) for text in texts]:
        for model, parts in list(zip(models, table, strict=True))["_gain" in bound.key :]:
            blanks = {"model": model, "requirement": bound.text, "key": bound.key}
            due = [name for name in parts if not _lacks_class_for(bound.metric, parts[name])]
            if message == _IN_SLICE and not due:
                text = N_("{model} does not meet {requirement}: {key} is undefined in every slice.")
                yield _(text, **blanks)
                continue
            for name in (n for n in due or parts if not bound.is_met_by(parts[n].get(bound.key))):
                yield _(message, slice=name, label=name, value=bound.shown(parts[name]), **blanks)


def _lacks_class_for(key: str, metrics: Json) -> bool:
    """Whether a metric is undefined by the true classes, not by lost rows or a silent model."""
    if metrics.get(key) is not None or metrics.get(_LACKS_ROWS):
        return False
    if 0 in (metrics.get("support"), metrics.get("prevalence")):
        return True
    is_of_calls = key in ("precision", "fdr", "error") or "support" in metrics
    return metrics.get("prevalence") in (1, None) and not is_of_calls


def _unjudged_slices(groups: list[Group], models: list[str], table: Table) -> Iterator[str]:
    """Yield the slices in which a model was judged on no row, and mark those that lack any."""
    # The rarest values are pooled, where a bad one could hide.
    if any(rule.operator == "!=" for group in groups for rule in group.filters):
        raise Problem(_("--require-each needs a column of at most {n} values.", n=MOST_SLICES))
    for group, (model, parts) in product(groups, zip(models, table, strict=True)):
        if metrics := parts.get(group.name):
            metrics[_LACKS_ROWS] = metrics["rows"] < len(group.rows)
        else:
            text = N_("{model} has no row with both a score and a label in the slice “{slice}”.")
            yield _(text, model=model, slice=group.name)


def _slice_tests(report: Report, model: int) -> dict[str, Tests]:
    keys = report.evaluator.compared_by_slice(0, model)
    slices = report.sibling(SlicesSection).gains(0, model, keys).slices
    return {part.name: {key: part.changes[key].gain for key in keys} for part in slices}


def _labels_of(model: Json) -> dict[str, Json]:
    """Return the records of a model's labels or classes, by name."""
    labels = {label["name"]: label for label in model.get("per_label", ())}
    return labels or {record["class"]: record for record in model.get("per_class", ())}


def _label_tests(report: Report, names: Iterable[str], model: int) -> dict[str, Tests]:
    """Return each label's tests. A class is won by the top score, so only its area has one."""
    analysis = report.analysis
    keys = BinaryEvaluator.compared if analysis.dataset.is_multilabel else ("roc_auc",)
    pairs = {name: BinaryEvaluator(analysis.of_label(name)).comparison(model, 0) for name in names}
    return {name: {key: pair.differences[key] for key in keys} for name, pair in pairs.items()}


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

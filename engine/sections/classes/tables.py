"""Tables of all classes at once."""

import math
from collections.abc import Sequence
from itertools import zip_longest

from ...analysis.analysis import Analysis
from ...analysis.policy import FittedPolicy
from ...base import display
from ...base.translation import N_, _
from ...inference.averages import FEWEST_IN_A_TERM, MOST_UNKNOWN
from ...inference.class_intervals import FEWEST_FOR_AGREEMENT, FEWEST_OF_ONE_WEIGHT, ClassIntervals
from ...inference.paired import WhoIsRight
from ...inference.rates import FEWEST_CLUSTERS
from ...metrics.multiclass import AVERAGES, CLASS_FIGURES
from ..names import name_of, shown_as
from ..table import Cell, ResultTable, count_cell, number_cell
from ..threshold.tables import footnote

_UNDEFINED = {
    "precision": N_("never predicted"),
    "recall": N_("never true"),
    "f1": N_("never true or predicted"),
    "roc_auc": N_("no ranking"),
}
MACRO_FIGURES = tuple(f"macro_{key}" for key in CLASS_FIGURES)
_OVERALL = ("accuracy", "kappa", "mcc")
AVERAGE_NAMES = {"macro": N_("Macro"), "weighted": N_("Weighted"), "micro": N_("Micro")}


def matrix_table(analysis: Analysis) -> ResultTable:
    classes = analysis.confusion.classes
    rows = [
        [Cell(name), *map(count_cell, cells)]
        for name, cells in zip(classes, analysis.confusion.matrix.tolist(), strict=True)
    ]
    return ResultTable(_("Confusion matrix"), [_("True \\ predicted"), *classes], rows)


def classes_table(analysis: Analysis, intervals: ClassIntervals | None = None) -> ResultTable:
    """Here and below, `intervals` is `None` while they are being worked out."""
    confusion, bounds = analysis.confusion, intervals.of_each_class if intervals else {}
    columns = [
        [
            number_cell(value, shown_as(key), own, _(_UNDEFINED[key]))
            for value, own in zip_longest(
                confusion.of_each_class(key).tolist(), bounds.get(key, ())
            )
        ]
        for key in CLASS_FIGURES
    ]
    supports = map(count_cell, confusion.counts.positives.tolist())
    rows = list(zip(map(Cell, confusion.classes), *columns, supports, strict=True))
    headers = [_("Class"), *map(name_of, CLASS_FIGURES), _("Support")]
    if any(own := own_thresholds(analysis)):
        unset = Cell("", math.nan)
        entries = (threshold_cell(policy) if policy else unset for policy in own)
        rows = [(*row, entry) for row, entry in zip(rows, entries, strict=True)]
        headers.append(_("Own threshold"))
    title = _("Each class against the rest")
    return ResultTable(title, headers, rows, range(len(rows)), footnote(analysis))


def own_thresholds(analysis: Analysis) -> list[FittedPolicy | None]:
    """For each class, its policy if a person or a rule has set its threshold."""
    stored = analysis.model_policies.by_target

    def if_set(index: int, name: str) -> FittedPolicy | None:
        policy = stored.get(name)
        if policy is None or policy.rule or policy.lower_is_positive:
            return policy
        default = analysis.evaluation.sample_of(analysis.model, index).default_threshold
        return None if policy.threshold == default else policy

    return [if_set(index, name) for index, name in enumerate(analysis.dataset.classes)]


def threshold_cell(policy: FittedPolicy, with_rule: bool = True, is_exact: bool = False) -> Cell:
    """Of one class or label."""
    assert policy.threshold is not None
    show = display.in_full if is_exact else display.brief
    text = f"{'≤' if policy.lower_is_positive else '≥'} {show(policy.threshold)}"
    rule = policy.rule.describe() if policy.rule and with_rule else ""
    return Cell(text, policy.threshold, rule)


def averages_table(analysis: Analysis, intervals: ClassIntervals | None = None) -> ResultTable:
    entries = _entries(analysis, intervals)
    rows = [
        [Cell(_(AVERAGE_NAMES[kind])), *(entries[f"{kind}_{key}"] for key in CLASS_FIGURES)]
        for kind in AVERAGES
    ]
    headers = [_("Average"), *map(name_of, CLASS_FIGURES)]
    return ResultTable(_("Averages"), headers, rows, footnote=footnote(analysis))


def overall_table(analysis: Analysis, intervals: ClassIntervals | None) -> ResultTable:
    entries = _entries(analysis, intervals)
    headers, row = [_name_of(key) for key in _OVERALL], [entries[key] for key in _OVERALL]
    return ResultTable(_("All classes"), headers, [row], footnote=footnote(analysis))


def models_table(analysis: Analysis, intervals: Sequence[ClassIntervals | None]) -> ResultTable:
    """With each model's own size, if they differ."""
    evaluation, keys = analysis.evaluation, (*_OVERALL, *MACRO_FIGURES)
    has_gaps = any(len(sample) < evaluation.row_count for sample in evaluation.samples)
    rows = []
    for one, own in zip(analysis.each_model(), intervals, strict=True):
        entries = _entries(one, own)
        size = [count_cell(one.confusion.counts.positives.sum())] if has_gaps else []
        rows.append([Cell(one.name), *size, *(entries[key] for key in keys)])
    headers = [_("Model"), *([_("Size")] if has_gaps else []), *map(_name_of, keys)]
    return ResultTable(_("Models"), headers, rows, range(len(rows)), footnote(analysis))


def who_is_right_table(analysis: Analysis, a: str, b: str, counts: WhoIsRight) -> ResultTable:
    headers = [_("Both"), _("Only {model}", model=a), _("Only {model}", model=b), _("Neither")]
    row = [count_cell(count) for count in counts]
    return ResultTable(_("Who is right"), headers, [row], footnote=footnote(analysis))


def describe_top_k(analysis: Analysis) -> str:
    return " · ".join(
        _("top-{k} {share}", k=k, share=display.percent(share))
        for k, share in analysis.confusion.top_k.items()
    )


def explain_own_thresholds(analysis: Analysis) -> list[str]:
    text = _("A class's own threshold holds when it is opened. Here the top score wins.")
    return [text] if any(own_thresholds(analysis)) else []


def explain_missing_intervals(analysis: Analysis, intervals: ClassIntervals) -> list[str]:
    """A sentence for each kind of figure that is defined and has had its interval withheld."""
    if intervals.may_lack_heavy_rows:
        text = _(
            "There are no intervals: every row has the same weight, and under {fewest} rows may "
            "well have missed the heavier ones. If all rows were equally likely to be drawn, "
            "leave out the weights.",
            fewest=FEWEST_OF_ONE_WEIGHT,
        )
        return [text]
    confusion, said = analysis.confusion, []
    figures = confusion.figures()
    missing = {
        key for key, own in intervals.overall.items() if not own and not math.isnan(figures[key])
    }
    if "accuracy" in missing:
        text = _("An interval needs {fewest} clusters of like weight.", fewest=FEWEST_CLUSTERS)
        return [text]
    if missing & {"kappa", "mcc"}:
        said.append(
            _(
                "Kappa and MCC need {fewest} independent cases outside the largest class for an "
                "interval.",
                fewest=FEWEST_FOR_AGREEMENT,
            )
        )
    if missing - {"kappa", "mcc"}:
        said.append(
            _(
                "An average has no interval if over {share} of it rests on classes with under "
                "{fewest} independent cases.",
                share=display.stated_percent(MOST_UNKNOWN),
                fewest=FEWEST_IN_A_TERM,
            )
        )
    if any(
        not own and not math.isnan(value)
        for key, bounds in intervals.of_each_class.items()
        for own, value in zip(bounds, confusion.of_each_class(key).tolist(), strict=True)
    ):
        said.append(
            _(
                "A class needs {fewest} clusters of like weight for an interval.",
                fewest=FEWEST_CLUSTERS,
            )
        )
    return said


def _name_of(key: str) -> str:
    return _("Cohen's kappa") if key == "kappa" else name_of(key)


def _entries(analysis: Analysis, intervals: ClassIntervals | None) -> dict[str, Cell]:
    bounds = intervals.overall if intervals else {}
    return {
        key: number_cell(
            value, display.decimal if key == "kappa" else shown_as(key), bounds.get(key)
        )
        for key, value in analysis.confusion.figures().items()
    }


def pairs_table(analysis: Analysis, most: int = 50) -> ResultTable:
    confusion = analysis.confusion
    pairs, support = confusion.worst_pairs(most), confusion.counts.positives
    rows = [
        [
            Cell(f"{confusion.classes[true]} → {confusion.classes[predicted]}"),
            count_cell(confusion.matrix[true, predicted]),
            number_cell(confusion.matrix[true, predicted] / support[true], display.percent),
        ]
        for true, predicted in pairs
    ]
    headers = [_("Actual → predicted"), _("Rows"), _("Of class")]
    return ResultTable(_("Most confused"), headers, rows, pairs, footnote(analysis))

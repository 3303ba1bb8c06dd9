"""The slices in which a model fails, found without being told where to look."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.one_vs_rest import within
from ...base.arrays import Ints, Mask, pick
from ...base.cores import in_parallel
from ...base.progress import Progress, silent
from ...base.translation import _
from ...dataset.subset import Filter, Subset
from ...evaluators.estimates import BinaryEstimates
from ...evaluators.evaluator import Evaluator
from ...evaluators.groups import Group, GroupResult
from ...inference.rates import Interval, complement
from ...inference.slice_errors import Errors
from ...inference.slice_search import SliceHit, search
from ..slices.verdicts import KINDS, Kind
from .columns import Filters, SearchColumn, search_column
from .leaky_columns import LeakyColumns

_MOST_COLUMNS = 500
_FEWEST_COLUMNS = 20
_MOST_CELLS = 500_000_000


@dataclass(frozen=True)
class ClassErrors:
    """The share of one true class that is called wrongly; NaN where there is none of it."""

    rate: float
    elsewhere: float


@dataclass(frozen=True, eq=False)
class WeakSlice:
    terms: tuple[Filters, ...]
    """The filters that pick its value or range, for each of its one or two columns."""
    group: GroupResult
    """Its rows, and its other metrics."""
    kind: Kind
    """The errors that it has too many of, which its rates and its p are about."""
    error_rate: float
    """Misses are a share of the positives, and false alarms of the negatives."""
    interval: Interval | None
    expected_rate: float
    """Were each class as hard here as it is overall; for a regression, the baseline's."""
    p: float
    adjusted_p: float
    """The p with Holm's correction for everything that was tried."""
    misses: ClassErrors | None = None
    false_alarms: ClassErrors | None = None
    """Both are there with two classes, whatever the kind."""

    @property
    def filters(self) -> tuple[Filter, ...]:
        return self.group.filters


@dataclass(frozen=True)
class SliceSearch:
    findings: Sequence[WeakSlice] = ()
    """The strongest evidence first."""
    has_errors: bool = True
    tried: int = 0
    """How many slices."""
    columns: Sequence[str] = ()
    paired_columns: int = 0
    """How many of them were tried in pairs too."""
    ungrouped: Sequence[str] = ()
    """Columns left out as ids or lists."""
    restating: Sequence[str] = ()
    """Columns left out for restating the label, a score or the outcome."""
    beyond_limit: Sequence[str] = ()
    models: tuple[str, str] | None = None
    """The challenger and the baseline, if the search was for regressions."""


def find_weak_slices(
    evaluator: Evaluator, progress: Progress = silent, baseline: int | None = None
) -> SliceSearch:
    """Search the judged rows for slices in which the model fails. This touches every row.

    Given a baseline, it looks for those in which the model is worse than that one.
    """
    analysis, old = evaluator.analysis, None if baseline is None else evaluator.of_model(baseline)
    rows, errors = evaluator.errors(old.rows if old else analysis.evaluation.rows)
    tested = errors.against(~old.is_right(rows)) if old else errors
    models = (analysis.name, old.analysis.name) if old else None
    if not tested.is_wrong.any():
        return SliceSearch(has_errors=False, models=models)
    columns, left_out = _columns(analysis, rows, errors, progress)
    searched = search(
        tested, [column.binned for column in columns], progress, evaluator.tests_classes_apart
    )
    findings = []
    for hit in searched.hits:
        progress(_("Testing the worst slices"), None)
        findings.append(_weak_slice(evaluator, rows, errors, columns, hit, old))
    names = [column.name for column in columns]
    return SliceSearch(
        findings, True, searched.tried, names, searched.paired_columns, *left_out, models
    )


def _columns(
    analysis: Analysis, rows: Ints | None, errors: Errors, progress: Progress
) -> tuple[list[SearchColumn], tuple[list[str], list[str], list[str]]]:
    """Return the columns to search, and the three kinds that `SliceSearch` leaves out."""
    dataset = analysis.dataset
    design = {
        column.column
        for column in (dataset.folds, dataset.split and dataset.split.groups)
        if column
    }
    design.add(dataset.sampling.cluster_column)
    dataset.columns.fetch(progress)
    names = [name for name in dataset.columns.spare if name not in design]
    most = min(_MOST_COLUMNS, max(_FEWEST_COLUMNS, _MOST_CELLS // len(errors.is_wrong)))
    restatements = LeakyColumns(analysis, rows, errors)
    columns: list[SearchColumn] = []
    ungrouped, restating, beyond_limit = [], [], []
    cut = partial(search_column, dataset.columns, rows=rows, counts=errors.counts)
    for done, column in enumerate(in_parallel(cut, names, len(errors.is_wrong))):
        progress(_("Cutting the columns into slices"), done / len(names))
        if len(columns) == most:
            beyond_limit = names[done:]
            break
        if column is None:
            ungrouped.append(names[done])
        elif restatements.include(column):
            restating.append(names[done])
        elif np.ptp(column.binned.codes):
            columns.append(column)
    return columns, (ungrouped, restating, beyond_limit)


def _weak_slice(
    evaluator: Evaluator,
    rows: Ints | None,
    errors: Errors,
    columns: Sequence[SearchColumn],
    hit: SliceHit,
    old: Evaluator | None,
) -> WeakSlice:
    """Return a finding on the rows that its filters pick, so that a click agrees with it."""
    analysis, dataset = evaluator.analysis, evaluator.analysis.dataset
    terms = tuple(columns[index].filters[term] for index, term in hit.terms)
    filters = tuple(condition for term in terms for condition in term)
    is_picked = np.zeros(len(dataset), bool)
    is_picked[Subset(None, filters).rows(dataset)] = True
    slice_rows = evaluator.judged_rows(
        within(old.rows if old else analysis.evaluation.rows, is_picked)
    )
    assert slice_rows is not None
    [group] = evaluator.measure_groups([Group("", slice_rows, filters)])
    group, members = evaluator.current(group, with_intervals=True), pick(is_picked, rows)
    classes = errors.classes[members]
    # A slice of one class has errors of one kind, however it was found.
    is_of_one = evaluator.tests_classes_apart and not np.ptp(classes)
    kind = KINDS[int(classes[0]) if is_of_one else hit.true_class]
    misses = false_alarms = bounds = None
    if old:
        counted = members if kind == "all" else members & (errors.classes == (kind == "misses"))
        was_wrong = ~old.is_right(rows)
        rate, expected = (_rate(errors, wrong, counted) for wrong in (errors.is_wrong, was_wrong))
    elif isinstance(group.estimates, BinaryEstimates):
        false_alarms, misses = (_class_errors(errors, members, true_class) for true_class in (0, 1))
        rate, bounds, expected = _errors_under_conditions(group.estimates, kind)
    else:
        right = group.estimates["subset_accuracy" if analysis.is_multilabel else "accuracy"]
        rate, bounds = 1 - right.value, complement(right.interval)
        expected = errors.expected_rate(members)
    return WeakSlice(
        terms, group, kind, rate, bounds, expected, hit.p, hit.adjusted_p, misses, false_alarms
    )


def _rate(errors: Errors, is_wrong: Mask, rows: Mask) -> float:
    weights = None if errors.weights is None else errors.weights[rows]
    return float(np.average(is_wrong.compress(rows), weights=weights)) if rows.any() else math.nan


def _class_errors(errors: Errors, members: Mask, true_class: int) -> ClassErrors:
    sides = ((errors.classes == true_class) & side for side in (members, ~members))
    return ClassErrors(*(_rate(errors, errors.is_wrong, rows) for rows in sides))


def _errors_under_conditions(
    estimates: BinaryEstimates, kind: Kind
) -> tuple[float, Interval | None, float]:
    """Return the error rate, its interval and the rate to expect, at any assumed prevalence."""
    counts, whole = estimates.counts, estimates.analysis.counts
    if kind == "misses":
        bounds = complement(estimates["recall"].interval)
        return 1 - counts.recall, bounds, 1 - whole.recall
    if kind == "false_alarms":
        return counts.fpr, estimates["fpr"].interval, whole.fpr
    in_field = estimates.conditions.apply(counts)
    misses = in_field.positives * whole.fn / whole.positives if in_field.positives else 0
    false_alarms = in_field.negatives * whole.fp / whole.negatives if in_field.negatives else 0
    bounds = complement(estimates["accuracy"].interval)
    return 1 - in_field.accuracy, bounds, (misses + false_alarms) / in_field.total

"""The slices that the panes of the Slices page share, worked out once for all of them."""

from dataclasses import replace
from functools import partial

from engine.analysis.analysis import Analysis
from engine.base.errors import Problem
from engine.base.progress import Progress
from engine.base.translation import _
from engine.dataset.dataset import Task
from engine.dataset.periods import Every
from engine.dataset.subset import Filter
from engine.sections.slices.results import SliceTable, figure_to_plot
from engine.sections.slices.section import SliceOptions
from engine.sections.slices.slicing import Slicing, goes_by_time, likely_column, slicing_of
from engine.sections.slices.tables import slice_keys

from .results import debounced
from .store import Store

_FEW = 40
"""Slices that can be ranked within a frame or two."""


def has_one_score(analysis: Analysis) -> bool:
    return analysis.task is Task.BINARY and not analysis.is_hard


def has_plot(analysis: Analysis) -> bool:
    """Whether one stands beside the slices."""
    return analysis.is_multiclass or has_one_score(analysis)


def column_of(store: Store) -> str:
    dataset, wanted = store.analysis.dataset, store.state.slice_by
    if wanted is not None and wanted in dataset.columns.names:
        return wanted
    found = store.results.poll("likely column", dataset, lambda _step: likely_column(dataset), True)
    assert found is not None
    return found


def is_by_time(store: Store) -> bool:
    dataset, column = store.analysis.dataset, column_of(store)
    inputs = dataset, column
    return bool(store.results.poll("by time", inputs, lambda _step: goes_by_time(*inputs), True))


def every_of(store: Store) -> Every | None:
    """The period that was chosen, which a column without dates has no use for."""
    return store.state.slice_every if is_by_time(store) else None


def options_of(store: Store) -> SliceOptions:
    return SliceOptions(every_of(store), store.state.slice_figure, store.state.metrics)


def slicing_now(store: Store) -> Slicing:
    """Raises `Problem` until it is ready."""
    analysis, column, every = store.analysis, column_of(store), every_of(store)
    slicing = store.results.poll(
        "slicing",
        (analysis.evaluation, column, every),
        lambda _progress: slicing_of(analysis, column, every),
        analysis.dataset.is_small,
    )
    if slicing is None:
        raise Problem(_("Slicing…"))
    return slicing


def is_in_force(store: Store, filters: tuple[Filter, ...]) -> bool:
    return bool(filters) and set(filters) <= set(store.settings.subset.filters)


def toggle_slice(store: Store, slicing: Slicing, filters: tuple[Filter, ...]) -> None:
    """Narrow every pane to a slice. A second click, or one on the overall row, widens again."""
    # Fewer rows might otherwise call for another column, or for shorter periods.
    store.update(slice_by=slicing.column, slice_every=slicing.every)
    if not filters:
        store.widen(*(one for one in store.settings.subset.filters if one.column == slicing.column))
    elif is_in_force(store, filters):
        store.widen(*filters)
    else:
        store.narrow(*filters)


class SliceFeed:
    """Gives a pane the slices at the threshold, in an order that holds still through a drag."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._places: dict[str, int] = {}
        self._ordered: Slicing | None = None
        self.is_still = True
        """Whether the threshold has come to rest."""

    def table(self) -> SliceTable:
        """Raises `Problem` until it is ready."""
        store, analysis = self._store, self._store.analysis
        sliced, results = self._sliced(analysis), store.results
        key = figure_to_plot(analysis, store.state.slice_figure)
        plain, inputs = sliced.at(analysis), (sliced, analysis.threshold, analysis.conditions)
        is_quick = plain.is_instant([key, *slice_keys(analysis, store.state.metrics)])

        def judge(progress: Progress) -> SliceTable:
            work = partial(plain.judged, key, progress)
            return work() if is_quick else debounced(work, progress)

        judged = results.poll("judged slices", (inputs, key), judge, is_quick)
        has_rested = is_quick and results.poll("slices at rest", inputs, partial(debounced, _true))
        self.is_still = bool(has_rested if is_quick else judged)
        if judged and (self.is_still or self._ordered is not sliced.slicing):
            self._places = {part.name: place for place, part in enumerate(judged.parts)}
            self._ordered = sliced.slicing
        table = judged or plain
        if not sliced.whole.class_figures:
            table = table.with_overall(results.intervals(analysis))
        if sliced.slicing.is_ordered:
            return table
        return replace(
            table, parts=sorted(table.parts, key=lambda one: self._places.get(one.name, 0))
        )

    def forget(self) -> None:
        self._ordered = None

    def _sliced(self, analysis: Analysis) -> SliceTable:
        slicing, settings = slicing_now(self._store), analysis.settings
        assumed = analysis.conditions.prevalence, analysis.conditions.cost_columns
        thresholds = settings.decision if analysis.is_multilabel else None

        def work(progress: Progress) -> SliceTable:
            if table := SliceTable.of(analysis, slicing, progress):
                return table
            raise Problem(_("{model} scored none of these rows.", model=analysis.name))

        inputs = slicing, analysis.sample, settings.task, assumed, thresholds
        at_once = (
            analysis.dataset.is_small and not analysis.is_aggregate and len(slicing.groups) <= _FEW
        )
        if sliced := self._store.results.poll("slices", inputs, work, at_once):
            return sliced
        raise Problem(_("Slicing…"))


def _true() -> bool:
    return True

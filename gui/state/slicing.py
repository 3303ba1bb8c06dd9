"""What the panes of the Slices page share: the column, and the slices in a steady order."""

from dataclasses import replace

from engine.analysis.results import Pace, if_ready
from engine.dataset.subset import Filter
from engine.sections.slices.results import SliceResults
from engine.sections.slices.section import SlicesSection
from engine.sections.slices.slicing import Slicing, goes_by_time, likely_column

from .store import Store


def column_of(store: Store) -> str:
    dataset, wanted = store.analysis.dataset, store.state.slice_by
    if wanted is not None and wanted in dataset.columns.names:
        return wanted
    return store.results.get(
        "likely column", dataset, lambda _: likely_column(dataset), Pace.INSTANT
    )


def is_by_time(store: Store) -> bool:
    inputs = store.analysis.dataset, column_of(store)
    return store.results.get("by time", inputs, lambda _: goes_by_time(*inputs), Pace.INSTANT)


def slices_section(store: Store) -> SlicesSection:
    every = store.state.slice_every if is_by_time(store) else None
    plotted = store.state.slice_metric
    return store.section(SlicesSection, by=column_of(store), every=every, plotted_metric=plotted)


def is_in_force(store: Store, filters: tuple[Filter, ...]) -> bool:
    return bool(filters) and set(filters) <= set(store.settings.subset.filters)


def toggle_slice(store: Store, filters: tuple[Filter, ...]) -> None:
    """Narrow every pane to a slice. A second click, or one on the overall row, widens again."""
    with store.complaining():
        slicing, in_force = slices_section(store).slicing(), store.settings.subset.filters
        # Fewer rows might otherwise call for another column, or for shorter periods.
        store.update(slice_by=slicing.column, slice_every=slicing.every)
        if not filters:
            store.widen(*(rule for rule in in_force if rule.column == slicing.column))
        elif is_in_force(store, filters):
            store.widen(*filters)
        else:
            store.narrow(*filters)


class SliceFeed:
    """Gives a pane the slices at the threshold, in an order that holds still through a drag."""

    def __init__(self) -> None:
        self._ranks: dict[str, int] = {}
        self._ordered: Slicing | None = None
        self.is_still = True
        """Whether the threshold has come to rest."""

    def slices(self, section: SlicesSection) -> SliceResults:
        slices, inputs = section.slices(), section.evaluator.decision_inputs
        has_rested = if_ready(
            lambda: section.results.get("at rest", inputs, lambda _: True, Pace.DEBOUNCED)
        )
        self.is_still = bool(has_rested and slices.verdicts)
        if slices.verdicts and (self.is_still or self._ordered is not slices.slicing):
            self._ranks = {group.name: rank for rank, group in enumerate(slices.groups)}
            self._ordered = slices.slicing
        if slices.slicing.is_ordered:
            return slices
        groups = sorted(slices.groups, key=lambda group: self._ranks.get(group.name, 0))
        return replace(slices, groups=groups)

    def forget(self) -> None:
        self._ordered = None

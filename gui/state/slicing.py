"""What the panes of the Slices page share: the columns to slice by."""

from engine.analysis.results import Pace
from engine.dataset.subset import Filter
from engine.sections.slices.section import SlicesSection
from engine.sections.slices.slicing import goes_by_time, likely_column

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

"""What the panes of the Slices page share: the columns to slice by."""

from engine.analysis.results import Pace
from engine.dataset.grouping import SliceSpec
from engine.dataset.subset import Filter
from engine.sections.slices.section import SlicesSection
from engine.sections.slices.slicing import goes_by_time, likely_column

from .store import Store


def spec_of(store: Store) -> SliceSpec:
    """Return the slices that were chosen, or else those by a likely column."""
    dataset, spec = store.analysis.dataset, store.settings.view.slices
    if spec.columns:
        return spec
    return store.results.get(
        "likely column", dataset, lambda _: SliceSpec((likely_column(dataset),)), Pace.INSTANT
    )


def column_of(store: Store) -> str:
    return spec_of(store).columns[0]


def is_by_time(store: Store) -> bool:
    return any(goes_by_time(store.analysis.dataset, column) for column in spec_of(store).columns)


def slice_by(store: Store, spec: SliceSpec) -> None:
    store.edit(lambda settings: settings.slicing(spec))


def slices_section(store: Store) -> SlicesSection:
    return store.section(SlicesSection, by=spec_of(store), plotted_metric=store.state.slice_metric)


def toggle_slice(store: Store, filters: tuple[Filter, ...]) -> None:
    """Narrow every pane to a slice. A second click, or one on the overall row, widens again."""
    with store.complaining():
        spec, subset = spec_of(store), store.settings.subset
        if not filters:
            subset = subset.without(
                *(rule for rule in subset.filters if rule.column in spec.columns)
            )
        elif set(filters) <= set(subset.filters):
            subset = subset.without(*filters)
        else:
            subset = subset.narrowed(store.analysis.dataset, *filters)
        # Fewer rows might otherwise call for shorter periods, and they may lack the reference.
        spec = SliceSpec(spec.columns, slices_section(store).slicing().every)
        store.edit(lambda settings: settings.slicing(spec).with_subset(subset))

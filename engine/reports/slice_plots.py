"""The plot that suits a column's slices."""

from ..analysis.slice_table import SliceTable
from ..charts.axes import Span
from ..charts.slices import ForestChart, Plotted, SliceChart
from ..charts.timeline import Timeline
from .figures import shown_as
from .slice_sheets import figure_name, slicing_name


def slice_chart(table: SliceTable, key: str, kept: Span | None = None) -> SliceChart:
    """The figure's axis stays at `kept` if that holds every value."""
    figure = Plotted(key, figure_name(table.analysis, key), shown_as(key))
    if table.slicing.every:
        return Timeline(table, figure, slicing_name(table.slicing), kept)
    return ForestChart(table, figure, kept)

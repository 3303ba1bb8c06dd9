"""The plot that suits a column's slices."""

from ...base.errors import Problem
from ...charts.axes import Span
from ...charts.svg import as_svg
from ..names import shown_as
from .charts import ForestChart, Plotted, SliceChart
from .results import SliceTable, figure_to_plot
from .tables import figure_name, slicing_name
from .timeline import Timeline


def slice_chart(table: SliceTable, key: str, kept: Span | None = None) -> SliceChart:
    """The figure's axis stays at `kept` if that holds every value."""
    figure = Plotted(key, figure_name(table.analysis, key), shown_as(key))
    if table.slicing.every:
        return Timeline(table, figure, slicing_name(table.slicing), kept)
    return ForestChart(table, figure, kept)


def slices_as_svg(table: SliceTable, wanted: str | None) -> str:
    """Empty if there is nothing to draw, for which the table gives the reason."""
    try:
        return as_svg(slice_chart(table, figure_to_plot(table.analysis, wanted)), table.analysis)
    except Problem:
        return ""

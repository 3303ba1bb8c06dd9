"""The forest plot of the labels. It is drawn from their table, so the two cannot disagree."""

from ...analysis.analysis import Analysis
from ...metrics.multilabel import AREAS
from ..names import name_of, shown_as
from ..slices.charts import Plotted
from ..table import ResultTable
from .forest_chart import LabelForest, LabelPoint


def figures_of_labels(analysis: Analysis) -> tuple[str, ...]:
    """Those that can be plotted, the usual one first."""
    rates = "f1", "precision", "recall"
    return rates if analysis.is_hard else (*rates, *AREAS)


def label_forest(analysis: Analysis, sheet: ResultTable, key: str = "f1") -> LabelForest:
    """`sheet` is a `labels_table` that has the figure."""
    name = name_of(key, analysis.conditions)
    column = sheet.headers.index(name)
    points = []
    for place, row in zip(sheet.keys, sheet.rows, strict=True):
        entry = row[column]
        assert entry.value is not None
        points.append(LabelPoint(place, row[0].text, entry.value, entry.bounds))
    return LabelForest(points, Plotted(key, name, shown_as(key)), analysis.model)

"""A forest plot of one metric of every label, the lowest first."""

import math
from collections.abc import Sequence
from operator import attrgetter

from ...base import display
from ...base.errors import Problem
from ...base.translation import N_, _
from ..slices.charts import ForestChart, ForestPoint, Plotted

MOST_LABELS_PLOTTED = 30


class LabelForest(ForestChart):
    title = N_("The lowest first")

    def __init__(self, points: Sequence[ForestPoint], metric: Plotted, model: int) -> None:
        """A label whose metric is undefined comes last, with no dot."""
        defined = sorted(
            (item for item in points if not math.isnan(item.value)), key=attrgetter("value")
        )
        if not defined:
            raise Problem(_("{metric} is undefined for every label.", metric=metric.name))
        undefined = [item for item in points if math.isnan(item.value)]
        shown, title = [*defined, *undefined][:MOST_LABELS_PLOTTED], metric.name
        if len(points) > len(shown):
            title = _(
                "{metric}, in the lowest {shown} labels of {count}",
                metric=metric.name,
                shown=len(shown),
                count=display.count(len(points)),
            )
        super().__init__(shown, metric, model, (title, _("Label")))
        self.remarks = [_("Each label is at its own threshold."), _("Intervals are 95%.")]

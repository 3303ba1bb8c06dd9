"""Which rows are judged and which of them a model gets right, whatever the task."""

import numpy as np

from ..analysis.analysis import Analysis
from ..base.arrays import Ints, Mask, pick
from . import multilabel as labels


def judged_rows(analysis: Analysis, rows: Ints | None) -> Ints | None:
    """Those of the dataset's rows (`None` for all) that have a truth and the model's output."""
    if analysis.is_multilabel:
        return labels.judged_rows(analysis, rows)
    return analysis.sample.on(rows).rows


def is_right(analysis: Analysis, rows: Ints | None) -> Mask:
    """For each of some judged rows: all its labels, its top class, or its side of the threshold."""
    if analysis.is_multilabel:
        return labels.is_right(analysis, rows)
    if analysis.is_multiclass:
        winners = analysis.sample.model.on_rows(rows).winners()
        return np.asarray(winners == pick(analysis.dataset.truth, rows))
    return analysis.is_right(rows)

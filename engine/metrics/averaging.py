"""Averages of a figure over classes or labels."""

import numpy as np

from ..base.arrays import Floats, Weights, ratio


def terms_of_average(
    values: Floats, support: Weights, figure: str, kind: str
) -> tuple[Floats, Floats]:
    """Each one's value in a macro or weighted average, and its share of that average.

    One that is true somewhere and never predicted has precision 0, or ignoring it would pay.
    Any other whose figure is undefined has no share.
    """
    if figure == "precision":
        values = np.where(support > 0, np.nan_to_num(values), values)
    shares = np.where(np.isnan(values), 0, support if kind == "weighted" else 1)
    return np.nan_to_num(values), ratio(shares, shares.sum())

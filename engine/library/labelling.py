"""Choosing the rows to label."""

import polars as pl

from ..analysis.analysis import Analysis
from ..sections.unlabelled.draw import draw_rows, draw_table


def to_label(analysis: Analysis, budget: int) -> pl.DataFrame:
    """The unlabelled rows that are most worth labelling, for one model at its threshold.

    Label them from the top, and stop anywhere: any first part is a stratified random sample.

    Parameters
    ----------
    analysis
        From `analyse`. If no row has a label yet, give `load` `may_lack_labels=True`.
    budget
        How many rows to draw, at most.

    Returns
    -------
    polars.DataFrame
        Each row's number from 1, its columns less the models', a blank label, and two
        columns that record the draw. Fill it in, and give it to `load` as `corrections`.

    Raises
    ------
    Problem
        If every row has a label already.

    Examples
    --------
    >>> from limen.engine import analyse, load, to_label
    >>> dataset = load({"score": [i / 100 for i in range(100)]}, may_lack_labels=True)
    >>> rows = to_label(analyse(dataset), 10)
    >>> rows.height, rows.columns
    (10, ['row', 'label', 'limen_stratum', 'limen_check'])
    """
    return draw_table(analysis, draw_rows(analysis, budget))

"""Confident mistakes, for scripts."""

import polars as pl

from ..analysis.analysis import Analysis
from ..dataset.dataset import Dataset
from ..sections.label_errors.section import label_errors_table
from ..sections.rows.selections import LabelErrors, list_rows


def label_errors(analysis: Analysis | Dataset) -> pl.DataFrame:
    """The model's confident mistakes, surest first, with any likely label errors marked.

    A row is listed if the model gives another class than its label at least 80%, whatever the
    threshold. Scores that are no probabilities are first turned into some. A label is blamed only
    if there are several models, and all of them contradict it too surely for chance.

    Parameters
    ----------
    analysis
        From `analyse`, for its model on show and its rows; or what `load` returns. The
        predictions should be out of sample, since a model learns the wrong labels that it sees.

    Returns
    -------
    polars.DataFrame
        Every column of those rows, then `rank`, `given_label`, `suggested_label`, `confidence`,
        `likely_label_error` and `row` (its place in the table, from 1). With several labels to a
        row, a suggestion is `cat` or `not cat`, and `also_suggested` has any more. `doubted_by`
        names the model if there are several, and `rows` any split or filter.

    Raises
    ------
    Problem
        If the model gives only hard predictions, or raw scores to which no probability fits.

    Examples
    --------
    >>> from limen.engine import label_errors, load
    >>> dataset = load({"label": [0, 0, 0, 1, 1, 1], "score": [0.1, 0.2, 0.95, 0.4, 0.8, 0.9]})
    >>> label_errors(dataset).select("row", "suggested_label", "confidence").rows()
    [(3, '1', 0.95)]
    """
    if isinstance(analysis, Dataset):
        analysis = Analysis.of(analysis)
    return label_errors_table([list_rows(analysis, LabelErrors())])

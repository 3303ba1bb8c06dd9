"""Likely label errors, for scripts."""

import polars as pl

from ..analysis.analysis import Analysis
from ..dataset.dataset import Dataset
from ..sections.label_errors.section import label_errors_table
from ..sections.rows.selections import LabelErrors, list_rows


def label_errors(analysis: Analysis | Dataset) -> pl.DataFrame:
    """The rows whose label a confident prediction contradicts, the most confident first.

    A row is listed if another class is likelier than its label, and reaches 80% or the mean
    probability of that class on the rows that are labelled with it. Scores that are no
    probabilities are first turned into some, by Platt scaling or a temperature. No threshold
    changes the list. It is one to look through: the model may be the one that is wrong.

    Parameters
    ----------
    analysis
        From `analyse`, for its model on show and its rows; or what `load` returns. The
        predictions should be out of sample, since a model learns the wrong labels that it sees.

    Returns
    -------
    polars.DataFrame
        Every column of those rows, then `rank`, `given_label`, `suggested_label`, `confidence`
        (the probability of what is suggested) and `row` (its place in the table, from 1). With
        several labels to a row, a suggestion is `cat` or `not cat`, and `also_suggested` has any
        more. `doubted_by` names the model if there are several, and `rows` any split or filter.

    Raises
    ------
    Problem
        If the model gives only hard predictions, or raw scores to which no probability fits.

    Examples
    --------
    >>> from limen.engine import label_errors, load
    >>> dataset = load({"label": [0, 0, 0, 1, 1, 1], "score": [0.1, 0.2, 0.95, 0.4, 0.8, 0.9]})
    >>> label_errors(dataset).select("row", "suggested_label", "confidence").rows()
    [(3, '1', 0.95), (4, '0', 0.6)]
    """
    if isinstance(analysis, Dataset):
        analysis = Analysis.of(analysis)
    return label_errors_table([list_rows(analysis, LabelErrors())])

"""Reading the columns that a logistic regression combines, and scoring rows by its formula."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Floats, Mask
from ..base.errors import Problem
from ..base.numerals import Mark, read_numbers, without_limits
from ..base.translation import _
from ..metrics.scales import ScoreScale
from .columns import Columns
from .formulas import Combination, Predictor
from .grouping import MISSING, Grouping, as_texts
from .subset import is_among

_MOST_LEVELS = 20


def column_in(term: str, names: list[str]) -> tuple[str, bool]:
    """Return the column in a term such as `log(crp)`, and whether its logarithm is meant."""
    logged = None if term in names else re.fullmatch(r"\s*(?:log|ln)\((.+)\)\s*", term, re.I)
    return (logged[1] if logged else term).strip(), bool(logged)


def predictor_of(term: str, columns: Columns, mark: Mark | None) -> Predictor:
    """Return how to read a term: as a number, or as categories with the commonest first."""
    name, is_log = column_in(term, columns.names)
    cells = columns.cells(name := columns.find(name))
    numbers, is_text = _numbers(cells, mark)
    has_numbers = is_text is None or is_text.sum() <= np.isfinite(numbers).sum()
    if is_log or (has_numbers and cells.dtype != pl.Boolean):
        return Predictor(name, is_log)
    groups, texts = Grouping.of(cells, _MOST_LEVELS), as_texts(cells)
    if not groups.is_complete:
        text = _(
            "“{column}” has no numbers, and more than {limit} categories.",
            column=name,
            limit=_MOST_LEVELS,
        )
        raise Problem(text)
    levels = (
        tuple(dict.fromkeys((level, *texts.filter(groups.codes == code).unique().sort())))
        for code in np.argsort(-np.bincount(groups.codes), kind="stable")
        if (level := groups.names[code]) != MISSING
    )
    return Predictor(name, levels=tuple(levels))


def features(predictor: Predictor, columns: Columns, mark: Mark | None) -> Iterator[Floats]:
    """Yield the predictor's number, or a flag for each level but the first. A gap is NaN."""
    cells = columns.cells(columns.find(predictor.column))
    if predictor.levels:
        flags = [is_among(cells, spellings, columns.match_case) for spellings in predictor.levels]
        is_known = np.any(flags, axis=0)
        yield from (np.where(is_known, flag, np.nan) for flag in flags[1:])
        return
    numbers = _numbers(cells, mark)[0]
    is_usable = np.isfinite(numbers) & ~np.isin(numbers, predictor.no_score_codes)
    numbers = np.where(is_usable & ((numbers > 0) | (not predictor.is_log)), numbers, np.nan)
    yield np.log(numbers) if predictor.is_log else numbers


def check_logarithm(predictor: Predictor, columns: Columns, mark: Mark | None) -> None:
    """Refuse zeros, which are the lowest results and so must not pass for gaps."""
    numbers = _numbers(columns.cells(predictor.column), mark)[0]
    if count := np.count_nonzero((numbers <= 0) & ~np.isin(numbers, predictor.no_score_codes)):
        text = _(
            "“{column}” has no logarithm where it is zero or less. Such rows: {count}.",
            column=predictor.column,
            count=display.count(int(count)),
        )
        raise Problem(text)


def combined_scores(combination: Combination, columns: Columns, mark: Mark | None) -> Floats:
    """Return each row's probability; NaN where it lacks a predictor."""
    values = (features(predictor, columns, mark) for predictor in combination.predictors)
    return scores_of_features(combination, chain.from_iterable(values))


def scores_of_features(combination: Combination, values: Iterable[Floats]) -> Floats:
    """Return the probabilities, summed term by term as the generated code sums them."""
    logits: Floats = np.array(combination.intercept)
    for (_name, coefficient), feature in zip(combination.coefficients, values, strict=True):
        logits = logits + coefficient * feature
    with np.errstate(invalid="ignore"):
        return np.asarray(ScoreScale.LOGIT.to_probability(logits))


def _numbers(cells: pl.Series, mark: Mark | None) -> tuple[Floats, Mask | None]:
    """Read numbers, taking a laboratory's `<0.01` at its limit."""
    limited = without_limits(cells)
    return read_numbers(limited[0] if limited else cells, mark)

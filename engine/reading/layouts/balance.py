"""A column whose values each have exactly as many rows of every class, in whatever order.

Models that scored the same cases always do, and a property of the cases hardly ever. Stratified
folds and balanced designs do too, so this is only ever a reason to ask.
"""

import math

import numpy as np
import polars as pl

from ...base.arrays import Ints
from ...dataset.cells import fetch
from .. import conventions
from ..classes import polarity
from ..limits import MOST_MODELS
from ..profile import Profile
from .end_to_end import is_irregular
from .pairing import agree, count, numbered
from .repeats import Repeats, may_share_evenly

_FEWEST_ROWS = 20
"""The rows that each value needs."""
_ALPHA = 0.02
"""How often a property of the cases may come out so even by luck, where the counts allow it."""
_DEVIATIONS = 4
_MOST_UNNAMED = 6
"""The most evenly shared columns to consider. More are a design's factors or made-up features."""
_MOST_COMPARED_COLUMNS = 8

_RUN_WORDS = frozenset(
    """
    variant run seed version experiment exp checkpoint ckpt epoch system prompt candidate pipeline
    arch architecture variante semilla experimento ejecucion sistema
    """.split()
)
"""Words that name the runs of a classifier."""
_CASE_WORDS = conventions.REPEAT_NAMES.union(
    conventions.FOLD_NAMES,
    """
    sex gender age race ethnicity site center centre hospital clinic ward arm treatment treated
    cohort stratum strata block batch plate region country city state language lang side eye year
    month day week visit wave sexo genero edad centro sitio brazo tratamiento cohorte lote pais
    """.split(),
)
"""Words for what studies are balanced by."""
_CASE_VALUES = frozenset(["m", "f", "male", "female", "treatment", "treated", "placebo", "control"])
_RESULT_WORDS = conventions.OUTPUT_WORDS.union(
    """
    correct right wrong hit error loss entropy latency time timestamp ms seconds elapsed duration
    runtime tokens
    """.split()
)
"""Words for what may differ between two models' rows about one case."""


def find_balanced_column(repeats: Repeats, models: Ints) -> str | None:
    """Return a column that is exactly balanced within each of the `models` already known."""
    candidates = _candidates(repeats)
    fetch(repeats.table.cells, (column.name for column in candidates))
    for column in candidates:
        cells = repeats.table.cells[column.name]
        if not may_share_evenly(cells, column.value_count):
            continue
        if not cells.has_nulls() and _is_balanced(repeats, column, numbered(cells), models):
            return column.name
    return None


def _candidates(repeats: Repeats) -> list[Profile]:
    """Shortlist columns from a sample of the rows, so that most files need no other column read."""
    truth = repeats.truth
    first_class_rows = int(np.count_nonzero(truth == truth[0]))
    common = math.gcd(len(truth), first_class_rows)
    if common == 1 or first_class_rows == len(truth):
        return []
    most = min(MOST_MODELS, common, len(truth) // _FEWEST_ROWS)
    even = [
        column
        for column in repeats.variants
        if (values := column.value_count) <= most and common % values == 0
        if _has_even_shares(column.cells) and not _describes_cases(column)
    ]
    if len(even) > _MOST_UNNAMED:
        even = list(filter(_names_runs, even))
    return sorted(even, key=lambda column: (not _names_runs(column), column.name))


def _has_even_shares(sample: pl.Series) -> bool:
    sizes = sample.unique_counts().to_numpy()
    share = 1 / len(sizes)
    spread = math.sqrt(len(sample) * share * (1 - share))
    return bool(np.abs(sizes - len(sample) * share).max() <= _DEVIATIONS * spread)


def _names_runs(column: Profile) -> bool:
    return bool(conventions.tokens(column.name) & _RUN_WORDS)


def _describes_cases(column: Profile) -> bool:
    if conventions.tokens(column.name) & _CASE_WORDS or conventions.is_person_name(column.name):
        return True
    if _names_runs(column):
        return False
    values = {value.casefold() for value in column.classes}
    is_flag = set(map(polarity, values)) == {True, False}
    return is_flag or values <= _CASE_VALUES or _is_result(column)


def _is_result(column: Profile) -> bool:
    return bool(conventions.tokens(column.name) & _RESULT_WORDS)


def _is_balanced(repeats: Repeats, column: Profile, values: Ints, models: Ints) -> bool:
    if agree(values, numbered(repeats.split, repeats.fold)):  # as the rounds of folds do
        return False
    kinds = numbered(repeats.truth, models)
    if not _is_even(values, kinds):
        return False
    if repeats.weight and not _is_even(
        values, numbered(kinds, repeats.table.cells[repeats.weight])
    ):
        return False
    if _names_runs(column):
        return True
    # Rows that follow a pattern were laid out by a design.
    if not (is_irregular(repeats.truth) or is_irregular(values)):
        return False
    if _log_chance(np.bincount(kinds), count(values)) > math.log(_ALPHA):
        return False
    return not _have_other_cases(repeats, column, values, kinds)


def _is_even(values: Ints, kinds: Ints) -> bool:
    """Whether each kind of row comes as often under every value."""
    cells = numbered(kinds, values)
    return np.array_equal(np.bincount(cells)[cells] * count(values), np.bincount(kinds)[kinds])


def _log_chance(sizes: Ints, values: int) -> float:
    """Return the log-probability that kinds of these sizes fall evenly over the values."""
    return sum(
        math.lgamma(size + 1) - values * math.lgamma(size / values + 1) - size * math.log(values)
        for size in sizes.tolist()
    )


def _have_other_cases(repeats: Repeats, column: Profile, values: Ints, kinds: Ints) -> bool:
    """Whether the other columns differ between the values, as those of folds do."""
    names = [
        other.name
        for other in repeats.describing(column)
        if not (_is_result(other) or _names_runs(other) or repeats.is_row_number(other.name))
    ][:_MOST_COMPARED_COLUMNS]
    fetch(repeats.table.cells, names)
    others = (numbered(repeats.table.cells[name]) for name in names)
    # One that has a single value for each of these, such as a learning rate, tells nothing.
    verdicts = [
        _is_even(values, numbered(kinds, other)) for other in others if not agree(other, values)
    ]
    return 2 * sum(verdicts) < len(verdicts)

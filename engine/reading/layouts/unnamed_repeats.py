"""Signs that a cross-validation was repeated, where no column names the repeats or the cases.

Every repeat holds the same cases. So repeats have exactly the same count of each class, and their
other columns are more alike than those of independent samples would be.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from ...base.arrays import Floats, Ints
from .end_to_end import find_parts
from .pairing import count, numbered
from .repeats import Repeats

_LEVEL, _LEVEL_IF_USUAL = 0.001, 0.02
"""The chance of a needless question, for each way to part the folds."""
_USUAL_ROUNDS, _PLAIN_ROUNDS = (5, 10), (10, 20)
"""The folds in a usual repeat; and the totals that those make, yet which are usual unrepeated."""
_TELLING_TOTALS = 25, 50, 100
_MOST_FOLDS, _MOST_COLUMNS, _SHUFFLES, _WAVES = 1000, 10, 2000, 4


def possible_repeats(rows: Repeats, kinds: Ints, is_stacked: bool) -> Iterator[Ints]:
    """Yield each row's repeat, for every arrangement in which all have as many rows of each kind.

    The folds may be numbered on from one repeat to the next, or start again down the file.
    """
    folds = count(rows.fold)
    ways = [rows.fold // size for size in range(2, folds // 2 + 1) if folds % size == 0]
    if not is_stacked:
        runs = np.append(0, np.cumsum(np.diff(rows.fold) != 0))
        if folds < count(runs) <= min(_MOST_FOLDS, len(runs) / 2):
            ways.append(runs // folds)
        elif parts := find_parts(replace(rows, fold=0 * rows.fold), 0 * rows.fold):
            ways += [parts.codes] * (count(parts.codes) * folds <= _MOST_FOLDS)
    for repeats in ways:
        if _are_equal(np.bincount(repeats)) and _are_equal(_tallies(repeats, kinds)):
            fold_counts = np.bincount(np.unique(repeats.astype(int) * folds + rows.fold) // folds)
            if _are_equal(fold_counts) and fold_counts[0] > 1:
                yield repeats


def likely_repeats(
    ways: Sequence[Ints], rows: Repeats, kinds: Ints, outputs: Floats, go_by_count: bool
) -> list[int]:
    """Return the numbers of repeats that are too alike for chance, with the likeliest first.

    Hard predictions say too little, so with `go_by_count` a telling number of folds is enough.
    """
    columns = [c.cells for c in rows.columns[:_MOST_COLUMNS] if not c.cells.dtype.is_nested()]
    traits = [kinds, *map(numbered, columns)]
    waves = _waves(outputs, kinds)
    are_sites = any(np.array_equal(trait, numbered(rows.fold)) for trait in traits)
    chances = {}
    for repeats in ways:
        folds = numbered(repeats, rows.fold)
        repeat_of_fold = repeats[np.unique(folds, return_index=True)[1]]
        sums = np.array([np.bincount(folds, wave) for wave in waves.T], float).T
        chance = _chance_of_tallies(folds, repeat_of_fold, traits)
        chance *= _chance_of_sums(sums, repeat_of_fold)
        total = count(folds)
        is_usual = total // count(repeats) in _USUAL_ROUNDS and total not in _PLAIN_ROUNDS
        is_telling = is_usual and total in _TELLING_TOTALS and go_by_count and not are_sites
        if is_telling or chance < (_LEVEL_IF_USUAL if is_usual else _LEVEL):
            chances[count(repeats)] = chance
    return sorted(chances, key=lambda repeats: (chances[repeats], -repeats))


def _tallies(groups: Ints, values: Ints) -> Ints:
    """Return a hash of each group's values, in any order. Hashes add as their groups do."""
    tallies = np.zeros(count(groups), np.uint64)
    np.add.at(tallies, groups, pl.Series(values).hash().to_numpy())
    return tallies.view(np.int64)


def _are_equal(tallies: Ints) -> bool:
    return bool((tallies == tallies[0]).all())


def _chance_of_tallies(folds: Ints, repeat_of_fold: Ints, traits: Sequence[Ints]) -> float:
    """Return how often shuffled folds match in all the traits in which the repeats do.

    Stratified folds always match in their classes, which is then no evidence.
    """
    orders = np.random.default_rng(0).random((_SHUFFLES, len(repeat_of_fold))).argsort()
    orders[0] = repeat_of_fold.argsort()  # as they are
    do_match = np.ones(_SHUFFLES, bool)
    for trait in traits:
        shuffled = _tallies(folds, trait)[orders]
        totals = shuffled.reshape(_SHUFFLES, count(repeat_of_fold), -1).sum(axis=2)
        if _are_equal(totals[0]):
            do_match &= (totals == totals[:, :1]).all(axis=1)
    return float(do_match[1:].mean())


def _waves(values: Floats, kinds: Ints) -> Floats:
    """Return orthonormal columns that describe where a row's value ranks within its kind."""
    frame = pl.DataFrame({"value": values, "kind": kinds})
    ranks = frame.select(((pl.col("value").rank() - 0.5) / pl.len()).over("kind")).to_numpy()
    waves = np.cos(np.pi * ranks * np.arange(1, _WAVES + 1))
    waves -= np.transpose([np.bincount(kinds, w) / np.bincount(kinds) for w in waves.T])[kinds]
    is_commonest = kinds[:, None] == np.bincount(kinds).argmax()
    waves = np.hstack([waves * is_commonest, waves * ~is_commonest])
    squares, axes = np.linalg.eigh(waves.T @ waves)
    is_kept = squares > 1e-6  # ties leave fewer
    return np.asarray(waves @ axes[:, is_kept] / np.sqrt(squares[is_kept]))


def _chance_of_sums(sums: Floats, repeat_of_fold: Ints) -> float:
    """Return the lower tail of chi-squared for how the repeats differ, given each fold's sums."""
    repeats, (folds, columns) = count(repeat_of_fold), sums.shape
    between = repeats * np.square(np.eye(repeats)[repeat_of_fold].T @ sums).sum()
    within = folds * np.square(sums).sum() - between
    if within < 1e-9:
        return 1.0
    # Folds that were balanced on purpose are alike however they are grouped.
    scale = min(within / (folds - repeats) / columns, 1)
    freedom = (repeats - 1) * columns
    variance = 2 / (9 * freedom)  # by Wilson and Hilferty's approximation
    z = ((between / scale / freedom) ** (1 / 3) - 1 + variance) / math.sqrt(variance)
    return math.erfc(-z / math.sqrt(2)) / 2

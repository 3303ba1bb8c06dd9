"""The slice search beside SliceLine."""

from functools import partial

import numpy as np
import polars as pl

from engine import analyse, load
from tests.benchmarks.measuring import best_of, duration, print_table, times
from tests.engine.reporting import searched

COLUMNS, VALUES = 20, 8


def planted(rows):
    """The columns' codes, and a table in which the model guesses where the first two are both 0."""
    dice = np.random.default_rng(0)
    codes, truth = dice.integers(0, VALUES, (COLUMNS, rows), np.int8), dice.random(rows) < 0.3
    skill = np.where((codes[0] == 0) & (codes[1] == 0), 0, 2.4)
    scores = 1 / (1 + np.exp((0.5 - truth) * skill + dice.normal(size=rows)))
    names = pl.Series(list("abcdefgh"))
    columns = {f"trait_{chr(97 + at)}": names.gather(own) for at, own in enumerate(codes)}
    return codes.T, pl.DataFrame({"label": truth.astype(int), "score": scores} | columns)


def search(_folder):
    from sliceline.slicefinder import Slicefinder

    rows = []
    for size in (100_000, 1_000_000):
        codes, table = planted(size)
        analysis = analyse(load(table, label="label", scores=["score"]))
        own, result = best_of(3, partial(searched, analysis))
        [found] = result.findings
        assert [one.describe() for one in found.filters] == ["trait_a = a", "trait_b = a"]
        rows.append([f"{size:,}", f"{result.tried:,}", duration(own), "not run", ""])
        if size == 100_000:
            errors = (~analysis.is_right(None)).astype(float)
            finder = Slicefinder(alpha=0.95, k=1, max_l=2, min_sup=10, verbose=False)
            peer, _fitted = best_of(1, partial(finder.fit, codes, errors))
            assert list(finder.top_slices_[0]) == [0, 0, *[None] * (COLUMNS - 2)]
            rows[-1][-2:] = duration(peer), times(peer, own)
    print_table(["Rows, 20 columns of 8 values", "Slices", "Limen", "SliceLine", "Faster"], rows)

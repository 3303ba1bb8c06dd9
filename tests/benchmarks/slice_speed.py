"""The slice search beside pysubgroup, from a file to the answer.

pysubgroup needs an old NumPy, so it has its own environment, whose Python is named by
LIMEN_BENCHMARK_PYSUBGROUP.
"""

import json
import os
import subprocess
from functools import partial

import numpy as np
import polars as pl

from tests.benchmarks.measuring import best_of, duration, print_table, times, whole_process

COLUMNS, VALUES = 20, 8
# Depth-first search on categories was the quickest way tried. Apriori takes twice as long.
PYSUBGROUP = """
import sys, pandas, pysubgroup as ps
traits = ["trait_" + letter for letter in "abcdefghijklmnopqrst"]
table = pandas.read_csv(sys.argv[1], dtype=dict.fromkeys(traits, "category"))
table["wrong"] = (table["score"] >= 0.5) != (table["label"] == 1)
space = [ps.EqualitySelector(c, v) for c in traits for v in table[c].unique()]
task = ps.SubgroupDiscoveryTask(
    table, ps.BinaryTarget("wrong", True), space, ps.StandardQF(0.5), result_set_size=5, depth=2
)
print(ps.DFS().execute(task).to_descriptions()[0][1])
"""


def planted(rows):
    """A table in which the model guesses where the first two columns are both `a`."""
    dice = np.random.default_rng(0)
    codes, truth = dice.integers(0, VALUES, (COLUMNS, rows), np.int8), dice.random(rows) < 0.3
    skill = np.where((codes[0] == 0) & (codes[1] == 0), 0, 2.4)
    scores = 1 / (1 + np.exp((0.5 - truth) * skill + dice.normal(size=rows)))
    names = pl.Series(list("abcdefgh"))
    columns = {f"trait_{chr(97 + index)}": names.gather(each) for index, each in enumerate(codes)}
    return pl.DataFrame({"label": truth.astype(int), "score": scores} | columns)


def search(folder):
    python, rows = os.environ.get("LIMEN_BENCHMARK_PYSUBGROUP"), []
    for size in (100_000, 1_000_000):
        planted(size).write_csv(path := folder / "traits.csv")
        report = partial(whole_process, "main.py", "report", path, "--find-slices", "--json")
        ours, (output, _peak) = best_of(3, report)
        [model] = json.loads(output)["models"]
        assert [found["where"] for found in model["weak_slices"]] == [["trait_a=a", "trait_b=a"]]
        rows.append([f"{size:,}", f"{model['slice_search']['slices']:,}", duration(ours), "", ""])
        if python:
            peer = partial(subprocess.check_output, [python, "-c", PYSUBGROUP, path], text=True)
            theirs, best = best_of(2, peer)
            assert best.strip() == "trait_a=='a' AND trait_b=='a'"
            rows[-1][-2:] = duration(theirs), times(theirs, ours)
    print_table(["Rows, 20 columns of 8 values", "Slices", "Limen", "pysubgroup", "Faster"], rows)

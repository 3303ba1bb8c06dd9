"""`limen report` on files with features, beside the fastest script that a user could write.

python -m tests.benchmarks wide
"""

import json
import resource
import time

import numpy as np
import polars as pl

from tests.benchmarks.computing import assert_agree, write_csv
from tests.benchmarks.measuring import duration, predictions, print_table, times, whole_process

TURNS = 3
PEER = """
import json, sys, polars as pl, scors
read = pl.read_csv if sys.argv[1].endswith(".csv") else pl.read_parquet
frame = read(sys.argv[1], columns=["label", "score"])
both = frame["label"].cast(pl.UInt8).to_numpy(), frame["score"].to_numpy()
print(json.dumps([scors.roc_auc(*both), scors.average_precision(*both)]))
"""
ONLY_READING = "import sys, polars as pl; print(pl.read_csv(sys.argv[1]).height)"


def with_features(rows):
    """An id, 24 measurements, 5 whole numbers, 4 categories, the label and the score."""
    random, (labels, scores) = np.random.default_rng(1), predictions(rows)
    regions = pl.Series(["north", "south", "east", "west", "centre"])
    return pl.DataFrame({
        "id": np.arange(rows),
        **{f"x{at}": random.normal(size=rows).round(4) for at in range(24)},
        **{f"k{most}": random.integers(0, most, rows) for most in (2, 5, 50, 1000, 100_000)},
        **{f"c{at}": regions.gather(random.integers(0, 5, rows)) for at in range(4)},
        "label": labels,
        "score": scores,
    })  # fmt: skip


def measured(*words):
    """Seconds, seconds of processor time, MB and the output."""

    def clocks():
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([time.perf_counter(), used.ru_utime + used.ru_stime])

    before = clocks()
    output, peak = whole_process(*words)
    return *(clocks() - before), peak, output


def _beside(name, path, script):
    """A row of the table, Limen's report and the peer's answer. They run in turns."""
    commands = ("main.py", "report", path, "--json"), ("-c", script, path)
    turns = [[measured(*command) for command in commands] for _ in range(TURNS)]
    row = [name]
    for at, shown in enumerate((duration, duration, "{:.0f} MB".format)):
        ours, theirs = (min(turn[side][at] for turn in turns) for side in (0, 1))
        row += [f"{shown(ours)} to {shown(theirs)}", times(ours, theirs)]
    return row, json.loads(turns[0][0][-1]), json.loads(turns[0][1][-1])


def wide_files(folder):
    frame, rows = with_features(2_000_000), []
    frame.write_csv(folder / "wide.csv")
    frame.write_parquet(folder / "wide.parquet")
    for kind in ("CSV", "Parquet"):
        name = f"2M rows by 36 columns, {kind}; Polars + scors"
        row, report, areas = _beside(name, folder / f"wide.{kind.lower()}", PEER)
        [model] = report["models"]
        assert_agree((model["roc_auc"], model["average_precision"]), areas)
        rows.append(row)
    path = write_csv(folder / "long.csv", 10_000_000)
    row, report, height = _beside("10M rows, two columns; Polars only reading", path, ONLY_READING)
    assert report["rows"] == height
    headers = "Work and peer, Time, Ratio, Processor time, Ratio, Memory, Ratio"
    print_table(headers.split(", "), [*rows, row])

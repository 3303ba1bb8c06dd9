"""A billion rows, counted on a grid, beside Polars only scanning the two columns.

python -m tests.benchmarks billion
"""

import json
from functools import partial

from tests.benchmarks.huge import huge_folder
from tests.benchmarks.measuring import best_of, duration, print_table, times, whole_process

COPIES = 10
SCAN = """
import sys, polars
polars.scan_parquet(sys.argv[1]).select("label", "score").sum().collect(engine="streaming")
"""
COUNT = """
import sys, polars
cell = (polars.col("score") * 1000).floor()
polars.scan_parquet(sys.argv[1]).group_by("label", cell).len().collect(engine="streaming")
"""


def billion_folder(folder):
    """Hard links to the parts of 100 million rows, whose areas are thus the exact ones."""
    source = huge_folder(folder)
    if (path := source.with_name("1B")).exists():
        return path
    (unfinished := path.with_suffix(".unfinished")).mkdir(exist_ok=True)
    for number, part in enumerate(sorted(source.iterdir()) * COPIES):
        (unfinished / f"part-{number:05}.parquet").hardlink_to(part)
    return unfinished.rename(path)


def report(*words):
    output, peak = whole_process("main.py", "report", *words, "--pool", "--json")  # ids repeat
    return json.loads(output)["models"][0], peak


def billion(folder):
    path, rows = billion_folder(folder), []
    runs = {
        "Polars, only scanning two columns": partial(whole_process, "-c", SCAN, path),
        "Polars, only counting by label and 1,000 cells": partial(whole_process, "-c", COUNT, path),
        "`limen report`, every metric": partial(report, path, "--grid"),
        "`limen report --by site`": partial(report, path, "--grid", "--by", "site"),
    }
    timed = {name: best_of(1 if "--by" in name else 2, run) for name, run in runs.items()}
    scanning = next(iter(timed.values()))[0]
    for name, (seconds, (_output, peak)) in timed.items():
        rows.append([name, duration(seconds), f"{peak:,.0f} MB", times(seconds, scanning)])
    print_table(["1,000,000,000 rows in a Parquet folder", "Time", "Memory", "Of the scan"], rows)

    counted, exact = timed["`limen report`, every metric"][1][0], report(huge_folder(folder))[0]
    assert all(counted[cell] == COPIES * exact[cell] for cell in ("tp", "fp", "fn", "tn"))
    rows = []
    for name, key in ("ROC AUC", "roc_auc"), ("PR-AUC", "average_precision"):
        error, bound = abs(counted[key] - exact[key]), counted["grid"][key]
        assert error <= bound
        rows.append([name, f"{error:.1e}", f"{bound:.1e}"])
    for name, key in ("Log loss", "log_loss"), ("Brier score", "brier"), ("ECE", "ece"):
        rows.append(
            [name, f"{abs(counted['calibration'][key] - exact['calibration'][key]):.1e}", ""]
        )
    print_table(["On the grid", "Error", "Stated bound"], rows)

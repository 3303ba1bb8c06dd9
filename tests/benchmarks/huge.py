"""100 million rows in a Parquet folder: the report beside its peers, and a drag in the window.

python -m tests.benchmarks huge huge-drag huge-models
"""

import json
import os
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl
from PySide6.QtWidgets import QApplication

from tests.benchmarks.computing import assert_agree, report
from tests.benchmarks.drawing import drag_in
from tests.benchmarks.measuring import (
    best_of,
    duration,
    predictions,
    print_table,
    times,
    whole_process,
)
from tests.benchmarks.scenes import SCENES, one_model, two_models
from tests.gui.driver import Driver

PARTS, ROWS_A_PART = 20, 5_000_000
SCORS = """
import sys, polars, scors
table = polars.read_parquet(sys.argv[1], columns=["label", "score"])
both = table["label"].cast(polars.UInt8).to_numpy(), table["score"].to_numpy()
print([float(scors.roc_auc(*both)), float(scors.average_precision(*both))])
"""
DUCKDB = """
import sys, duckdb
duckdb.sql("SET enable_progress_bar = false")
print(list(duckdb.sql('''
    WITH steps AS (
        SELECT score, sum(label) AS positives, count(*) - sum(label) AS negatives
        FROM read_parquet($parts) GROUP BY score
    ), curve AS (
        SELECT *, sum(positives) OVER flagged AS tp, sum(negatives) OVER flagged AS fp
        FROM steps WINDOW flagged AS (ORDER BY score DESC ROWS UNBOUNDED PRECEDING)
    )
    SELECT sum(negatives * (tp - positives / 2)) / sum(positives) / sum(negatives),
           sum(positives * tp / (tp + fp)) / sum(positives)
    FROM curve
''', params={"parts": sys.argv[1] + "/*.parquet"}).fetchall()[0]))
"""


def huge_folder(folder):
    """The folder of 100 million rows. It is kept in LIMEN_BENCHMARK_DATA, if that is set."""
    path = Path(os.environ.get("LIMEN_BENCHMARK_DATA", folder)) / "100M"
    if path.exists():
        return path
    (unfinished := path.with_suffix(".unfinished")).mkdir(parents=True, exist_ok=True)
    sites = pl.Series(["north", "south", "east", "west", "centre"])
    for part in range(PARTS):
        random = np.random.default_rng([1, part])
        labels, scores = predictions(ROWS_A_PART, seed=part)
        pl.DataFrame({
            "id": np.arange(ROWS_A_PART) + part * ROWS_A_PART,
            "site": sites.gather(random.integers(0, len(sites), ROWS_A_PART)),
            "day": pl.Series(random.integers(20_000, 20_365, ROWS_A_PART, np.int32)).cast(pl.Date),
            "amount": random.lognormal(4, 1, ROWS_A_PART).round(2),
            "label": labels,
            "score": scores,
        }).write_parquet(unfinished / f"part-{part:05}.parquet", compression="snappy")  # fmt: skip
    return unfinished.rename(path)


def beside_peers(folder):
    path = huge_folder(folder)
    ours, peak, areas = report(path, 3)
    rows = [["`limen report`, every metric", duration(ours), f"{peak:,.0f} MB", ""]]
    for name, script in ("Polars + scors", SCORS), ("DuckDB", DUCKDB):
        theirs, (output, peak) = best_of(1, partial(whole_process, "-c", script, path))
        assert_agree(areas, json.loads(output))
        rows.append(
            [f"{name}, two areas", duration(theirs), f"{peak:,.0f} MB", times(theirs, ours)]
        )
    print_table(["100,000,000 rows in a Parquet folder", "Time", "Memory", "Limen is faster"], rows)


def drag(folder):
    """A scene for each page. The others spend minutes on fitting or slicing before a frame."""
    names = "Overview", "Decide", "Calibration", "Slices, 5 categories"
    _drag(folder, ("score",), [scene for scene in SCENES[one_model] if scene.name in names])


def drag_with_two_models(folder):
    """The amount stands in for the second score. This takes about 18 GB."""
    _drag(folder, ("score", "amount"), SCENES[two_models])


def _drag(folder, scores, scenes):
    if not QApplication.instance():
        QApplication([])
    app, rows = Driver(folder), []
    app.open(huge_folder(folder), scores=scores)
    usual = app.store.settings
    for scene in scenes:
        seconds, of_processor = drag_in(app, scene, usual)
        rows.append([scene.name, *map(duration, (median(seconds), max(of_processor)))])
    print_table(["A frame of a drag, 100,000,000 rows", "Median", "Processor, most"], rows)
    app.close()

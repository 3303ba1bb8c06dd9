"""`limen apply` beside a Polars script that compares each score with the threshold, and no more.

python -m tests.benchmarks apply
"""

import polars as pl

from tests.benchmarks.huge import huge_folder
from tests.benchmarks.measuring import duration, print_table, times, whole_process
from tests.benchmarks.wide_files import measured

PEER = """
import sys, polars as pl
new, out = sys.argv[1:]
rows = (pl.scan_csv if new.endswith(".csv") else pl.scan_parquet)(new)
rows = rows.with_columns(decision=(pl.col("score") >= 0.4).cast(pl.Int64))
(rows.sink_csv if out.endswith(".csv") else rows.sink_parquet)(out)
"""


def _flagged_ids(path):
    rows = (pl.scan_csv if path.suffix == ".csv" else pl.scan_parquet)(path)
    totals = rows.select(pl.len(), (pl.col("id") * pl.col("decision")).sum())
    return totals.collect(engine="streaming").row(0)


def beside_polars(folder):
    huge, saved, rows = huge_folder(folder), folder / "a.limen", []
    pl.scan_parquet(huge).head(50_000).sink_parquet(old := folder / "old.parquet")
    whole_process("main.py", "report", old, "--threshold", "0.4", "--save", saved)
    pl.scan_parquet(huge).head(10_000_000).sink_csv(text := folder / "new.csv")
    for name, new, out in (
        ("10M rows, CSV to CSV", text, folder / "out.csv"),
        ("10M rows, CSV to Parquet", text, folder / "out.parquet"),
        ("100M rows, a Parquet folder to Parquet", huge, folder / "out.parquet"),
    ):
        ours, answer = measured("main.py", "apply", saved, new, "--out", out), _flagged_ids(out)
        theirs = measured("-c", PEER, new, out)
        assert answer == _flagged_ids(out)
        rows.append([name])
        for at, shown in enumerate((duration, duration, "{:.0f} MB".format)):
            rows[-1] += f"{shown(ours[at])} to {shown(theirs[at])}", times(ours[at], theirs[at])
    print_table("From and to, Time, Ratio, Processor time, Ratio, Memory, Ratio".split(", "), rows)

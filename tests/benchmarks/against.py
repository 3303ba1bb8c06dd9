"""This checkout beside an earlier commit, in turns, so that the machine's drift hits both alike."""

import compileall
import json
import subprocess
import sys
import tarfile
from functools import partial

from tests.benchmarks.computing import write_csv
from tests.benchmarks.measuring import best_of, duration, print_table, times, whole_process
from tests.oracle import ROOT

PAGES = "Overview Compare Decide Slices".split()
# Each commit runs this with its own driver.
DRAG = f"""
import json, pathlib, sys, numpy as np
from tests.benchmarks.drawing import frame_time, opened, predictions
labels, scores = predictions(size := 10_000_000)
columns = dict(label=labels, a_score=scores, b_score=(scores + scores[::-1]) / 2)
app = opened(pathlib.Path(sys.argv[1]), columns | dict(site=np.arange(size, dtype=np.int32) % 5))
frames = []
for page in {PAGES}:
    app.command(page)
    plot = app.pane("ROC" if page == "Compare" else "Scores").plot
    across = np.linspace(0.2, 0.8, 40) * plot.area.width()
    frames.append(frame_time(app, plot, [(x, 30) for x in across]))
app.close()
print(json.dumps(frames))
"""


def checked_out(commit, folder):
    subprocess.run(["git", "archive", "-o", folder / "old.tar", commit], cwd=ROOT, check=True)
    with tarfile.open(folder / "old.tar") as archive:
        archive.extractall(folder / "old")
    compileall.compile_dir(folder / "old", quiet=1)
    return folder / "old"


def against(commit, folder):
    roots, rows = (ROOT, checked_out(commit, folder)), []
    for size in (100_000, 10_000_000):
        path = write_csv(folder / "scores.csv", size)
        reports = [partial(whole_process, root / "main.py", "report", path) for root in roots]
        turns = [[best_of(1, report)[0] for report in reports] for _ in range(11)]
        rows.append([f"`limen report`, {size:,} rows", *map(min, zip(*turns, strict=True))])
    command = [sys.executable, "-c", DRAG, folder]
    turns = [
        [json.loads(subprocess.check_output(command, cwd=root)) for root in roots] for _ in range(4)
    ]
    for at, page in enumerate(PAGES):
        frames = (min(turn[side][at] for turn in turns) for side in (0, 1))
        rows.append([f"A frame of a drag on {page}, 10,000,000 rows", *frames])
    print_table(
        ["Work", "Now", commit, "Ratio"],
        [[name, duration(now), duration(old), times(now, old)] for name, now, old in rows],
    )

"""The main job from an installed wheel. Run it with that environment's Python, in a new folder."""

import json
import os
import subprocess
import sys
from pathlib import Path

import limen
import polars as pl
from limen.engine import evaluate
from sklearn.metrics import roc_auc_score

LIMEN = Path(sys.executable).with_name("limen")
WINDOW = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from limen.main import main

def look():
    for window in QApplication.topLevelWidgets():
        if window.isVisible() and window.windowTitle().startswith("five.limen"):
            print(window.store.analysis.counts.tp)
            window.close()

def run(app, run=QApplication.exec):
    timer = QTimer(app, interval=50, timeout=look)
    timer.start()
    return run()

QApplication.exec = run
sys.exit(main())
"""


def run(*words):
    home = {"XDG_CONFIG_HOME": str(Path.cwd()), "XDG_DATA_HOME": str(Path.cwd())}
    return subprocess.check_output(words, text=True, timeout=600, env=os.environ | home)


assert callable(limen.show)
assert Path(limen.__file__).with_name("py.typed").is_file()
assert Path(limen.__file__).is_relative_to(sys.prefix), "this is not the installed copy"
run(LIMEN, "train", "--out", "five.csv")
outputs = "--json", "--html", "five.html", "--save", "five.limen"
[model] = json.loads(run(LIMEN, "report", "five.csv", "--choose", "f1", *outputs))["models"]
table = pl.read_csv("five.csv")
labels, scores = (table["label"] == "5").to_numpy(), table["sgd"].to_numpy()
assert abs(model["roc_auc"] - roc_auc_score(labels, scores)) < 1e-12
assert evaluate(labels, scores).roc_auc == model["roc_auc"]
analysis = limen.open("five.limen")
assert "<svg" in analysis.plot("roc").svg and analysis.counts.tp == model["tp"]
assert (limen.apply(analysis, table)["decision"] == "5").sum() == model["tp"] + model["fp"]
assert "<svg" in Path("five.html").read_text(encoding="utf-8")
assert int(run(sys.executable, "-c", WINDOW, "five.limen")) == model["tp"]
print("The installed wheel trains, reports, serves as a library and opens its window.")

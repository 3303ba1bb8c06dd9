"""Limen beside its peers, in one run. Answers must agree; times are reported, never asserted.

python -m tests.benchmarks [PART ...] [--against COMMIT]
"""

import argparse
import compileall
import tempfile
from functools import partial
from itertools import takewhile
from pathlib import Path

from tests.benchmarks import (
    applying,
    billion,
    computing,
    drawing,
    features,
    huge,
    label_thresholds,
    reliability,
    slice_speed,
    wide_files,
)
from tests.benchmarks.against import against
from tests.oracle import ROOT

PARTS = {
    "curves": computing.curves,
    "files": computing.files,
    "wide": wide_files.wide_files,
    "bootstrap": computing.bootstrap,
    "features": features.features,
    "temperature": features.temperature,
    "reliability": reliability.curve,
    "launch": drawing.launch,
    "drag": drawing.drag,
    "classes": drawing.classes,
    "search": slice_speed.search,
    "labels": label_thresholds.best_f1,
    "huge": huge.beside_peers,
    "huge-drag": huge.drag,
    "huge-models": huge.drag_with_two_models,
    "billion": billion.billion,
    "apply": applying.beside_polars,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; default: those before huge")
parser.add_argument("--against", metavar="COMMIT", help="compare with that commit instead")
options = parser.parse_args()
for package in ("engine", "gui"):  # as an install does, and as the peers are
    compileall.compile_dir(ROOT / package, quiet=1)
chosen = [PARTS[part] for part in options.parts or takewhile(lambda part: part != "huge", PARTS)]
for run in [partial(against, options.against)] if options.against else chosen:
    with tempfile.TemporaryDirectory() as folder:
        run(Path(folder))

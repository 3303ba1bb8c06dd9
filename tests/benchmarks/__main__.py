"""Limen beside its peers, in one run. Answers must agree; times are reported, never asserted.

python -m tests.benchmarks [PART ...]
"""

import argparse
import compileall
import tempfile
from pathlib import Path

from tests.benchmarks import computing, drawing
from tests.oracle import ROOT

PARTS = {
    "curves": computing.curves,
    "files": computing.files,
    "bootstrap": computing.bootstrap,
    "launch": drawing.launch,
    "drag": drawing.drag,
    "classes": drawing.classes,
    "huge": computing.huge,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; default: all but huge")
for package in ("engine", "gui"):  # as an install does, and as the peers are
    compileall.compile_dir(ROOT / package, quiet=1)
for part in parser.parse_args().parts or list(PARTS)[:-1]:
    with tempfile.TemporaryDirectory() as folder:
        PARTS[part](Path(folder))

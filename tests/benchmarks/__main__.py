"""Limen beside its peers, in one run. Answers must agree; times are reported, never asserted.

python -m tests.benchmarks [PART ...]
"""

import argparse
import tempfile
from pathlib import Path

from tests.benchmarks import computing, drawing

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
for part in parser.parse_args().parts or list(PARTS)[:-1]:
    with tempfile.TemporaryDirectory() as folder:
        PARTS[part](Path(folder))

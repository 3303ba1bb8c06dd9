"""Use the standalone app's commands, and check what they write. It needs only Python's library.

    python tests/installed/commands.py dist/Limen/Limen

The words are those that start the app. Its inputs and outputs are left in the current folder.
"""

import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "engine/data/mnist-5.csv.gz"
TABLES = {
    "windows.csv": b"label;score\ns\xed;0,9\nno;0,2\n",
    "yes-no.csv": b"y_true,y_pred\n1,1\n1,0\n0,0\n0,1\n1,1\n0,0\n",
    "tags.csv": b"red_true,up_true,red_prob,up_prob\n1,0,.9,.2\n0,1,.3,.8\n1,1,.6,.4\n0,0,.1,.5\n",
    "ten.csv.gz": EXAMPLE.with_name("mnist-ten.csv.gz").read_bytes(),
    "new.csv": b"a\n0.99\n0.01\n",
    "fives.csv": b"\n".join(gzip.decompress(EXAMPLE.read_bytes()).splitlines()[:2001]),
}


def limen(command):
    """Return what a command prints."""
    done = subprocess.run([*sys.argv[1:], *command.split()], input=b"", capture_output=True)
    if done.returncode:
        sys.exit(f"FAILED: limen {command}\n{done.stderr.decode(errors='replace')}")
    print(f"ran: limen {command}", flush=True)
    return done.stdout.decode(errors="replace")


def models(command):
    return {model["name"]: model for model in json.loads(limen(f"{command} --json"))["models"]}


for name, content in TABLES.items():
    Path(name).write_bytes(content)
for name in "twenty.csv", "offset.parquet":
    shutil.copy(ROOT / "tests/data" / name, name)

assert "Matriz de confusi" in limen("report windows.csv --lang es --require roc_auc>=1")
assert "ROC" in limen("report offset.parquet")
assert "ROC" in limen("report fives.csv --find-slices --calibrate platt")
assert "b minus a" in limen("report twenty.csv --label y --score a --score b")
assert models("report fives.csv --combine sgd,forest")["combined"]["roc_auc"] > 0.95

limen("report twenty.csv --label y --score a --choose f1 --save a.limen --html a.html")
page = Path("a.html").read_text("utf-8")
assert "data-stops=" in page and "DecompressionStream" in page and "<style>" in page

limen("report a.limen --paper a.zip")
with ZipFile("a.zip") as paper, ZipFile(paper.open("a.docx")) as document:
    assert paper.read("Figure 1.tif").startswith(b"II*\0")
    assert b"Sensitivity" in document.read("word/document.xml")
    assert "word/media/image1.png" in document.namelist()

assert "CASE" in limen("apply a.limen --sql")
limen("apply a.limen new.csv --out decided.csv")
assert Path("decided.csv").read_text().split() == ["a,decision", "0.99,1", "0.01,0"]
limen("apply a.limen new.csv --out decided.jsonl")
rows = map(json.loads, Path("decided.jsonl").read_text().splitlines())
assert [row["decision"] for row in rows] == [1, 0]
limen("apply a.limen new.csv --out decided.xlsx")
assert models("report decided.xlsx --label decision --score a")["a"]["roc_auc"] == 1
assert "new.csv shows no shift" in limen("report a.limen --data new.csv")
print("The standalone app's commands work.")

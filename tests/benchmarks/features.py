"""Every feature's processor time, over that of the plain `limen report` of the same file.

Each measurement is a process of its own, and two run at a time.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import polars as pl

from tests.benchmarks.feature_inputs import BINARY, KINDS, class_outputs, write_input
from tests.benchmarks.measuring import duration, print_table, times, whole_process
from tests.oracle import ROOT

WITH_THRESHOLDS = *BINARY, "labels"
REPORT, COSTS = "report all.csv", "--cost-fp 5 --cost-fn amount"
COMMANDS = {
    "`--choose f1 --save`": (f"{REPORT} --choose f1 --save tuned.limen", WITH_THRESHOLDS),
    "`--guarantee`": (f"{REPORT} --choose recall>=0.8 --guarantee 0.95", WITH_THRESHOLDS),
    "A band by two rules": (f"{REPORT} --rule-out recall>=0.95 --rule-in precision>=0.8", BINARY),
    "Least cost, by row": (f"{REPORT} {COSTS} --choose cost", BINARY),
    "`--rank-by saving`": (f"{REPORT} {COSTS} --rank-by saving", BINARY),
    "`--weight`": (f"{REPORT} --weight amount", KINDS),
    "Platt, at a prevalence": (f"{REPORT} --calibrate platt --prevalence 0.02", BINARY),
    "Isotonic": (f"{REPORT} --calibrate isotonic", WITH_THRESHOLDS),
    "Temperature": (f"{REPORT} --calibrate temperature", (*BINARY, "classes")),
    "`--abstain-under`": (f"{REPORT} --abstain-under error<=0.05", ["classes"]),
    "`--combine`": (f"{REPORT} --combine m2_score,age,amount,site", BINARY),
    "`--per-cluster`": (f"{REPORT} --per-cluster highest", ["clusters"]),
    "`--by`, with a gate": (f"{REPORT} --by site --require-each accuracy>=0.01", KINDS),
    "`--by`, 53 weeks": (f"{REPORT} --by day --every week", KINDS),
    "`--find-slices`": (f"{REPORT} --find-slices", KINDS),
    "`--label-errors`": (f"{REPORT} --label-errors errors.csv", KINDS),
    "`--to-label`": ("report few.csv --to-label next.csv --budget 200", KINDS),
    "`--unlabelled estimate`": ("report few.csv --unlabelled estimate", KINDS),
    "`--plan`": (f"{REPORT} --plan recall=0.01", BINARY),
    "`--bootstrap --json`": (f"{REPORT} --bootstrap --json", KINDS),
    "`--html`": (f"{REPORT} --html report.html", KINDS),
    "`--paper`": (f"{REPORT} --paper paper.docx", WITH_THRESHOLDS),
    "`--data`": ("report plain.limen --data all.csv", KINDS),
    "`limen apply`": ("apply plain.limen all.csv --out decided.csv", KINDS),
}


def run(folder, *words):
    """The processor time of a fresh Python in that folder, and its output."""
    command, environment = [sys.executable, *words], os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _pid, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{words} failed in {folder.name}"
    return usage.ru_utime + usage.ru_stime, output


def limen(folder, command):
    if folder.name == "models" and command.startswith("apply"):
        command += " --model m2_score"
    if folder.name == "labels":
        command = command.replace("accuracy>=0.01", "micro_f1>=0.01")
    return run(folder, ROOT / "main.py", *command.split())[0]


def prepared(folder):
    """Write a kind's files, and return the time of their plain report."""
    folder.mkdir()
    write_input(folder.name, folder)
    limen(folder, f"{REPORT} --save plain.limen")
    return min(limen(folder, REPORT) for _ in range(2))


def inside(module, folder):
    """What that module measures within one process, by name."""
    return json.loads(run(folder, "-m", f"tests.benchmarks.{module}", folder.name)[1])


def features(folder):
    folders = [folder / kind for kind in KINDS]
    with ThreadPoolExecutor(2) as pool:
        plain = dict(zip(KINDS, pool.map(prepared, folders), strict=True))
        calls, pages = (
            dict(zip(KINDS, pool.map(partial(inside, module), folders), strict=True))
            for module in ("library_calls", "window_pages")
        )
        commands = {
            kind: {
                name: pool.submit(limen, folder / kind, command)
                for name, (command, kinds) in COMMANDS.items()
                if kind in kinds
            }
            for kind in KINDS
        }

    def rows(names, measured, cell):
        for name in names:
            cells = (cell(of[name], plain[kind]) if name in of else "" for kind, of in measured)
            yield name, *cells

    def with_pause(measured, seconds):
        return f"{ratio(measured[0], seconds)}, {1000 * measured[1]:.0f} ms"

    headers = list(KINDS.values())
    of_commands = rows(COMMANDS, commands.items(), lambda done, unit: ratio(done.result(), unit))
    of_plain = "The plain report", *map(duration, plain.values())
    print_table(["Command", *headers], [of_plain, *of_commands])
    print_table(["Library", *headers], rows(calls["small"], calls.items(), ratio))
    print_table(["Window", *headers], rows(pages["small"], pages.items(), with_pause))


def ratio(seconds, plain):
    text = f"{seconds / plain:.1f}"
    return f"**{text}**" if float(text) > 5 else text


def temperature(folder):
    """The memory that recalibrating very many classes takes."""
    truth, scores = class_outputs(np.random.default_rng(0), 50_000, 1000)
    pl.DataFrame(truth | scores).write_parquet(path := folder / "classes.parquet")
    plain, scaled = (
        whole_process("main.py", "report", path, *words)[1]
        for words in ((), ("--calibrate", "temperature"))
    )
    print_table(
        ["1,000 classes, 50,000 rows", "The plain report", "With a temperature", "Ratio"],
        [["Peak memory", f"{plain:,.0f} MB", f"{scaled:,.0f} MB", times(scaled, plain)]],
    )

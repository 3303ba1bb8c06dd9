"""What a fresh process loads, and what it says on a processor that Polars cannot use."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from engine.metrics.ranking import Ranking
from tests.oracle import ROOT

OLD_PROCESSOR = """
import collections, importlib.util, sys
folder = importlib.util.find_spec("polars").submodule_search_locations[0]
spec = importlib.util.spec_from_file_location("polars._cpu_check", folder + "/_cpu_check.py")
check = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(check)
flags = check._read_cpu_flags() | {"avx2": False}
check._read_cpu_flags = lambda: flags
sys.modules["_polars_runtime_compat"] = None
"""
IN_THE_WINDOW = """
import json, os, sys, main
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

def watch(app, run=QApplication.exec):
    timer = QTimer(app, interval=20, timeout=lambda: look(app))
    timer.start()
    return run()

QApplication.exec = watch
"""
UNTIL_DRAWN = """
def look(app):
    from gui.widgets.plot import Plot
    drawn = [bool(plot._backdrop) for plot in app.window.findChildren(Plot) if plot.isVisible()]
    if drawn and all(drawn):
        print(json.dumps([len(drawn), list(sys.modules)]), flush=True)
        os._exit(0)
main.main()
"""
UNTIL_REFUSED = """
def look(app):
    [box] = [one for one in app.topLevelWidgets() if one.isVisible()]
    print(box.text())
    box.buttons()[0].click()
sys.exit(main.main())
"""
MEND = 'pip install "polars[rtcompat]"'


def python(script, *words):
    return subprocess.run(
        [sys.executable, "-c", script, *words],
        cwd=ROOT, capture_output=True, encoding="utf-8", timeout=120,
        env=os.environ | {"QT_QPA_PLATFORM": "offscreen"},
    )  # fmt: skip


@pytest.fixture
def _on_x86():
    if not pytest.importorskip("_polars_runtime_32").BUILD_FEATURE_FLAGS.count("avx2"):
        pytest.skip("this build of Polars needs no AVX2")


def test_launch_draws_the_overview_without_the_heavy_libraries():
    done = python(IN_THE_WINDOW + UNTIL_DRAWN)
    plots, modules = json.loads(done.stdout)
    assert (plots, "Traceback" in done.stderr) == (4, False)
    assert not {"scipy", "sklearn", "docx", "PIL", "resvg_py", "xlsxwriter", "fastexcel"} & set(
        modules
    )


def test_the_library_offers_its_names_though_it_loads_late():
    script = (
        "import sys, engine; assert 'numpy' not in sys.modules; from engine import *;"
        "assert evaluate is engine.evaluate and 'show' in dir(engine);"
        "assert not hasattr(engine, 'nothing')"
    )
    assert python(script).stderr == ""


@pytest.mark.usefixtures("_on_x86")
@pytest.mark.parametrize(("language", "word"), [("en", "processor"), ("es", "procesador")])
def test_an_old_processor_is_told_the_mend_in_the_terminal(language, word):
    script = OLD_PROCESSOR + "import main; sys.exit(main.main())"
    done = python(script, "report", "any.csv", "--lang", language)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert MEND in done.stderr and word in done.stderr


@pytest.mark.usefixtures("_on_x86")
def test_an_old_processor_is_told_the_mend_in_a_window_and_in_a_script():
    done = python(OLD_PROCESSOR + IN_THE_WINDOW + UNTIL_REFUSED)
    assert done.returncode == 2 and MEND in done.stdout
    assert MEND in python(OLD_PROCESSOR + "from engine import evaluate").stderr


@pytest.mark.parametrize(("prevalence", "is_lower"), [(0, False), (0.1, True), (0.9, False)])
def test_two_cores_sort_and_search_as_one_does(prevalence, is_lower):
    random = np.random.default_rng(0)
    labels, scores = random.random(700_001) < prevalence, random.random(700_001).round(7)
    ranking = Ranking.of(labels, scores, lower_is_positive=is_lower)
    cuts = -scores if is_lower else scores
    positives, negatives = np.sort(cuts[labels]), np.sort(cuts[~labels])
    np.testing.assert_array_equal(ranking.positives.scores, positives)
    np.testing.assert_array_equal(ranking.negatives.scores, negatives)
    below = negatives.searchsorted(np.unique(positives))
    np.testing.assert_array_equal(ranking.steps.negatives_below, below)

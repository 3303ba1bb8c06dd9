import gc
import json
import os
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import polars as pl
import pytest

import main
from engine.base import translation
from tests import long
from tests.databases import database  # noqa: F401 (a fixture)

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["LANGUAGE"] = "en"
if sys.platform == "win32":  # where Qt's offscreen platform finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))


def pytest_configure(config):
    # Qt starts one for each new drop-down, and says so when it passes Windows's limit of 16.
    config.addinivalue_line("qt_log_ignore", "Failed to create a precise timer")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """Each worker has one core, where pools of threads would only spin."""
    for variable in ("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    # It takes minutes, for which the other workers would otherwise stand idle at the end.
    items.sort(key=lambda test: test.name != "test_every_control_can_be_used")
    earlier_cases = Counter()
    for test in items:
        if test.get_closest_marker("database") or test.get_closest_marker("browser"):
            continue
        name = test.originalname
        is_sweep = name in long.SWEEPS or test.path.parent.name == "gui"
        is_long = name in long.WHOLE or (is_sweep and earlier_cases[test.function] % 5)
        if is_long and not test.get_closest_marker("slow"):
            test.add_marker("long")
        earlier_cases[test.function] += 1


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """The modules and the tests live to the end, so the garbage collector need not search them."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.fixture(autouse=True)
def _in_english(monkeypatch, tmp_path_factory):
    """Whatever this machine's user, or the test before, has chosen."""
    # Not `mktemp`, which lists every earlier test's folder to number its own.
    for variable in "XDG_CONFIG_HOME", "XDG_STATE_HOME":
        monkeypatch.setenv(variable, str(tmp_path_factory.getbasetemp() / uuid4().hex))
    yield
    translation.use_language("en")


@pytest.fixture
def limen(monkeypatch, capsys):
    """Runs the command line in this process."""

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["limen", *map(str, words)])
        monkeypatch.setattr(sys, "path", list(sys.path))
        status = main.main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def report(limen):
    """The JSON of a report, less `columns`, so that two files with the same results are equal."""

    def run(*words):
        done = limen("report", *words, "--json")
        assert (done.status, done.err) == (0, "")
        summary = json.loads(done.out, parse_constant=pytest.fail)
        del summary["columns"]
        return summary

    return run


@pytest.fixture
def refusal(limen):
    def run(*words):
        done = limen("report", *words)
        assert (done.status, done.out) == (2, "")
        return done.err

    return run


@pytest.fixture
def saved_as(tmp_path):
    """Writes text, bytes or a dictionary of columns to a file."""

    def write(content, name="table.csv"):
        if isinstance(content, dict):
            content = pl.DataFrame(content).write_csv()
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write

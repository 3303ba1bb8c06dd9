import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest

import main
from engine.base import translation

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["LANGUAGE"] = "en"
if sys.platform == "win32":  # where Qt's offscreen platform finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))


def pytest_configure(config):
    # Qt starts one for each new drop-down, and says so when it passes Windows's limit of 16.
    config.addinivalue_line("qt_log_ignore", "Failed to create a precise timer")


@pytest.fixture(autouse=True)
def _in_english(monkeypatch, tmp_path_factory):
    """Whatever this machine's user, or the test before, has chosen."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("settings")))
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
    def run(*words):
        done = limen("report", *words, "--json")
        assert (done.status, done.err) == (0, "")
        return json.loads(done.out, parse_constant=pytest.fail)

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

"""Whatever goes wrong in a write, the old file stays whole."""

import errno
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from engine import Problem
from engine.base.files import write_atomic
from tests.oracle import ROOT


@pytest.fixture
def old(saved_as):
    return saved_as("old", "out.html")


def failing_with(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


def test_a_write_replaces_the_file_and_leaves_nothing_else(old):
    write_atomic(old, b"new")
    assert [path.read_text() for path in old.parent.iterdir()] == ["new"]


@pytest.mark.parametrize(
    ("step", "number"),
    [
        ((os, "fsync"), errno.ENOSPC),
        ((Path, "open"), errno.EROFS),
        ((Path, "replace"), errno.EACCES),
    ],
)
def test_a_failed_write_says_why_and_keeps_the_old_file(step, number, old, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(Problem) as raised:
        patch.setattr(*step, failing_with(number))
        write_atomic(old, b"new")
    assert f"{os.strerror(number)}. The old file is unchanged" in str(raised.value)
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


def half_written(path):
    """A process that is writing `path`, and finishes when it is sent a line."""
    script = (
        "import pathlib, sys; from engine.base.files import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])) as file:\n"
        "    file.write(b'half' * 9999); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writer = subprocess.Popen([sys.executable, "-c", script, path], cwd=ROOT, **pipes)
    assert writer.stdout.readline()
    return writer


def write_later(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda now=time.time: now() + 120)
        write_atomic(path, b"later")


def test_a_kill_keeps_the_old_file_and_a_later_write_clears_its_draft(old, monkeypatch):
    with half_written(old) as writer:
        writer.kill()
    assert old.read_text() == "old"
    write_atomic(old.with_name("other.csv"), b"at once")
    assert len(list(old.parent.glob(".limen-*"))) == 1  # too new to be sure of
    write_later(old.with_name("other.csv"), monkeypatch)
    assert sorted(path.name for path in old.parent.iterdir()) == ["other.csv", "out.html"]


def test_a_slow_write_in_another_process_keeps_its_draft(old, monkeypatch):
    with half_written(old) as writer:
        write_later(old, monkeypatch)
        writer.communicate(b"\n")
    assert writer.returncode == 0
    assert [path.read_text() for path in old.parent.iterdir()] == ["half" * 9999]


def test_a_users_files_are_not_taken_for_drafts(old, saved_as, monkeypatch):
    names = ".limen-my-notes.tmp", "limen-0123abcd.tmp", ".limen-0123abcd.tmp.csv", ".limen-1.tmp"
    kept = [saved_as("mine", name) for name in names]
    write_later(old, monkeypatch)
    assert [path.read_text() for path in kept] == ["mine"] * 4


def test_an_input_is_never_an_output_under_any_name(saved_as, report, refusal, tmp_path):
    data = saved_as("label,score\n1,.9\n0,.2\n")
    before = data.read_bytes()
    os.link(data, tmp_path / "alias.html")
    report(data, "--save", tmp_path / "a.limen")
    assert "one of the inputs" in refusal(data, "--html", data)
    assert "one of the inputs" in refusal(data, "--html", tmp_path / "alias.html")
    assert "one of the inputs" in refusal(tmp_path / "a.limen", "--html", tmp_path / "alias.html")
    other = saved_as(before, "other.csv")
    assert "must end in .html" in refusal(tmp_path / "a.limen", "--data", other, "--html", data)
    assert data.read_bytes() == before


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(Problem, match="no folder"):
        write_atomic(tmp_path / "gone" / "out.html", b"")

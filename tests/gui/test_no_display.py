"""Where no window can be opened, the command says so and ends with status 2."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.oracle import ROOT


def unused_display():
    taken = {path.name for path in Path("/tmp/.X11-unix").glob("X*")}
    free = (n for n in range(170, 999) if f"X{n}" not in taken)
    return f"unix:{next(n for n in free if not Path(f'/tmp/.X{n}-lock').exists())}"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("is_named", [False, True])
def test_no_display_is_an_error_that_points_to_the_report(is_named, saved_as):
    signs = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_SESSION_TYPE", "XDG_RUNTIME_DIR"
    environment = {name: value for name, value in os.environ.items() if name not in signs}
    environment |= {"DISPLAY": unused_display()} if is_named else {}
    command = [sys.executable, ROOT / "main.py", saved_as("label,score\n1,.9\n0,.1\n")]
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout) == (2, "")
    assert "limen report FILE" in done.stderr and len(done.stderr.splitlines()) == 1

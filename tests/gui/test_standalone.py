"""The launcher, and the licences of the standalone app."""

import plistlib
import re
import runpy
import shutil
import subprocess
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

import PySide6
import pytest
from PySide6.QtCore import Qt

from gui.app import launcher
from gui.dialogs import about
from tests.oracle import ROOT


@pytest.fixture
def write_licences():
    return runpy.run_path(str(ROOT / ".packaging/licences.py"))["write_licences"]


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("xdg-mime"), reason="Linux's own")
@pytest.mark.parametrize("has_gio", [True, False])
def test_the_spreadsheet_stays_the_default_for_csv(has_gio, monkeypatch, tmp_path):
    def default_for(kind):
        return subprocess.check_output(["xdg-mime", "query", "default", kind], text=True).strip()

    (system := tmp_path / "system/applications").mkdir(parents=True)
    (system / "sheet.desktop").write_text(
        "[Desktop Entry]\nType=Application\nName=Sheet\nExec=true %f\nMimeType=text/csv;\n"
    )
    if shutil.which("update-desktop-database"):
        subprocess.run(["update-desktop-database", system], check=True)
    for name in ("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setenv("XDG_DATA_DIRS", str(system.parent))
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", "X-Generic")
    if not has_gio:
        which = shutil.which
        monkeypatch.setattr(shutil, "which", lambda name: None if name == "gio" else which(name))
    assert default_for("text/csv") == "sheet.desktop"
    launcher.install_launcher()
    assert default_for("text/csv") == "sheet.desktop"
    assert default_for("application/x-limen") == "limen.desktop"


def test_the_macos_launcher_asks_for_pythons_own_processor(monkeypatch, tmp_path):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    bundle = launcher._for_macos(["python"])
    info = plistlib.loads((bundle / "Contents/Info.plist").read_bytes())
    assert info["LSArchitecturePriority"] == ["arm64"]


def test_about_shows_the_licence_of_each_bundled_file(app, write_licences, monkeypatch, tmp_path):
    modules = "argparse", "numpy", "PySide6", "_polars_runtime_32", "lxml"
    write_licences([Path(find_spec(name).origin) for name in modules], tmp_path / "all")
    monkeypatch.setattr(about, "LICENCES", tmp_path / "all")
    app.command("About Limen")
    app.click(app.dialog.licences)
    reader = app.dialog.findChild(about.LicenceReader)
    for name, phrases in {
        "Python": ["PYTHON SOFTWARE FOUNDATION LICENSE"],
        "numpy": ["NumPy Developers"],
        "lxml": ["libxml2", "GNU LESSER GENERAL PUBLIC"],
        "polars": ["Ritchie Vink", "serde", "Apache License"],
        "Qt": ["GNU LESSER GENERAL PUBLIC", "GNU GENERAL PUBLIC", f"{PySide6.__version__}-src"],
    }.items():
        [item] = reader.components.findItems(name, Qt.MatchFlag.MatchStartsWith)
        app.click(reader.components.viewport(), reader.components.visualItemRect(item).center())
        assert all(phrase in reader.text.toPlainText() for phrase in phrases), name


@pytest.mark.parametrize("module", ["PySide6", "argparse"])
def test_each_licence_that_a_notice_names_follows_it(module, write_licences, tmp_path):
    write_licences([Path(find_spec(module).origin)], tmp_path / "all")
    [file] = (file for file in (tmp_path / "all").iterdir() if file.stem != "MNIST")
    text = file.read_text(encoding="utf-8")
    entries = re.findall(r"^    \S.* \(([\w.-]+(?:, [\w.-]+)*)\): ", text, re.MULTILINE)
    named = {name for entry in entries for name in entry.split(", ")}
    assert "MIT" in named
    assert named <= set(re.findall(r"^\[(.+)\]$", text, re.MULTILINE))


def test_the_build_stops_at_a_file_or_a_wheel_without_a_licence(
    write_licences, monkeypatch, tmp_path
):
    (record := tmp_path / "bare-1.dist-info").mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: bare\nVersion: 1\n")
    (record / "RECORD").write_text("bare.py,,\n")
    (tmp_path / "bare.py").touch()
    monkeypatch.setattr(metadata, "distributions", lambda: [metadata.Distribution.at(record)])
    with pytest.raises(SystemExit, match=r"(?s)stray\.so: .*bare 1: add bare\.txt"):
        write_licences([tmp_path / "bare.py", tmp_path / "stray.so"], tmp_path / "all")

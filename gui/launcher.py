"""Adding Limen to the desktop's application menu, with "Open with" for CSV and .limen files."""

import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from engine.base.errors import Problem
from engine.base.files import write_whole
from engine.base.translation import _

ICON = Path(__file__).resolve().with_name("icon.svg")
DOCUMENT_TYPES = [
    {
        "CFBundleTypeName": name,
        "CFBundleTypeExtensions": [ending],
        "CFBundleTypeRole": "Viewer",
        "LSHandlerRank": rank,
    }
    for name, ending, rank in (("Limen analysis", "limen", "Owner"), ("CSV", "csv", "Alternate"))
]
_MIME = """<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-limen">
    <comment>Limen analysis</comment>
    <sub-class-of type="application/json"/>
    <icon name="limen"/>
    <glob pattern="*.limen"/>
  </mime-type>
</mime-info>
"""
_SHORTCUT = (
    "$s = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK); "
    "$s.TargetPath = $env:PROGRAM; $s.Arguments = $env:WORDS; "
    "$s.IconLocation = $env:ICON; $s.Save()"
)


def install_launcher() -> str:
    """For this user alone. Returns a sentence that says where it went."""
    install = {"win32": _for_windows, "darwin": _for_macos}.get(sys.platform, _for_linux)
    try:
        return _("Limen is now in the application menu: {path}", path=install(_command()))
    except (OSError, subprocess.CalledProcessError) as error:
        raise Problem(_("The launcher could not be added: {error}", error=error)) from error


def save_icon(path: Path, pixels: int = 256) -> None:
    """In the format that the ending names."""
    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(pixels, pixels))
    path.parent.mkdir(parents=True, exist_ok=True)
    reader.read().save(str(path))


def _command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [sys.executable]
    python = Path(sys.executable)
    windowless = python.with_name("pythonw.exe")
    return [str(windowless if windowless.exists() else python), str(ICON.parent.parent / "main.py")]


def _write(path: Path, content: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, content)
    return path


def _for_linux(command: list[str]) -> Path:
    home = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    icon = _write(home / "icons/hicolor/scalable/apps/limen.svg", ICON.read_bytes())
    _write(home / "mime/packages/limen.xml", _MIME.encode())
    # Escaped once as an argument, and again as a value of the file.
    quoted = (
        re.sub(r'(["`$\\])', r"\\\1", word).replace("\\", "\\\\").replace("%", "%%")
        for word in command
    )
    lines = {
        "Type": "Application",
        "Name": "Limen",
        "Comment": _("Judge a classifier and choose its threshold"),
        "Exec": " ".join(f'"{word}"' for word in quoted) + " %f",
        "Icon": icon,
        "Terminal": "false",
        "Categories": "Science;DataVisualization;",
        "MimeType": "text/csv;text/tab-separated-values;application/x-limen;",
        "StartupWMClass": "Limen",
    }
    text = "[Desktop Entry]\n" + "".join(f"{key}={value}\n" for key, value in lines.items())
    entry = _write(home / "applications/limen.desktop", text.encode())
    for tool, folder in (
        ("update-mime-database", "mime"),
        ("update-desktop-database", "applications"),
    ):
        if shutil.which(tool):
            subprocess.run([tool, home / folder], capture_output=True, check=False)
    return entry


def _for_windows(command: list[str]) -> Path:
    if sys.platform != "win32":
        raise OSError("this is not Windows")
    import winreg

    home = Path(os.environ["APPDATA"])
    icon, link = home / "Limen/limen.ico", home / "Microsoft/Windows/Start Menu/Programs/Limen.lnk"
    save_icon(icon)
    values = {
        "LINK": str(link),
        "PROGRAM": command[0],
        "WORDS": subprocess.list2cmdline(command[1:]),
        "ICON": str(icon),
    }
    subprocess.run(
        ["powershell", "-NoProfile", "-Command", _SHORTCUT],
        env=os.environ | values,
        check=True,
        creationflags=subprocess.CREATE_NO_WINDOW,
    )
    for key, name, value in (
        (r"Limen.File\shell\open\command", "", f'{subprocess.list2cmdline(command)} "%1"'),
        (r"Limen.File\shell\open", "FriendlyAppName", "Limen"),
        (r"Limen.File\DefaultIcon", "", str(icon)),
        (".limen", "", "Limen.File"),
        (r".csv\OpenWithProgids", "Limen.File", ""),
    ):
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, rf"Software\Classes\{key}") as opened:
            winreg.SetValueEx(opened, name, 0, winreg.REG_SZ, value)
    return link


def _for_macos(command: list[str]) -> Path:
    if getattr(sys, "frozen", False):
        raise Problem(_("Drag Limen.app into the Applications folder to add it to the menu."))
    bundle = Path.home() / "Applications/Limen.app"
    script = f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n'
    _write(bundle / "Contents/MacOS/Limen", script.encode()).chmod(0o755)
    save_icon(bundle / "Contents/Resources/limen.icns")
    info = {
        "CFBundleName": "Limen",
        "CFBundleIdentifier": "app.limen.launcher",
        "CFBundleExecutable": "Limen",
        "CFBundleIconFile": "limen.icns",
        "CFBundleDocumentTypes": DOCUMENT_TYPES,
    }
    _write(bundle / "Contents/Info.plist", plistlib.dumps(info))
    return bundle

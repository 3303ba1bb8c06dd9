"""Adding Limen to the desktop's application menu, with "Open with" for CSV and .limen files."""

import os
import platform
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
from engine.base.files import write_atomic
from engine.base.translation import _

from ..theme import ICON

DOCUMENT_TYPES = [
    {
        "CFBundleTypeName": name,
        "CFBundleTypeExtensions": [ending],
        "CFBundleTypeRole": "Viewer",
        "LSHandlerRank": rank,
    }
    for name, ending, rank in (("Limen analysis", "limen", "Owner"), ("CSV", "csv", "Alternate"))
]
_ENTRY = "limen.desktop"
_TABLE_TYPES = ("text/csv", "text/tab-separated-values")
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
    """Add the launcher for this user alone, and return a sentence that says where it went."""
    install = {"win32": _for_windows, "darwin": _for_macos}.get(sys.platform, _for_linux)
    try:
        return _("Limen is now in the application menu: {path}", path=install(_command()))
    except (OSError, subprocess.CalledProcessError) as error:
        raise Problem(_("The launcher could not be added: {error}", error=error)) from error


def save_icon(path: Path, pixels: int = 256) -> None:
    """Write the icon in the format that the path's ending names."""
    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(pixels, pixels))
    path.parent.mkdir(parents=True, exist_ok=True)
    reader.read().save(str(path))


def _command() -> list[str]:
    if getattr(sys, "frozen", False):
        program = Path(sys.executable)  # on Windows, this may be limen.com, which has a console
        return [str(program.with_name("Limen.exe") if sys.platform == "win32" else program)]
    python = Path(sys.executable)
    windowless = python.with_name("pythonw.exe")
    return [str(windowless if windowless.exists() else python), str(ICON.parent.parent / "main.py")]


def _write(path: Path, content: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomic(path, content)
    return path


def _for_linux(command: list[str]) -> Path:
    home = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    defaults = {kind: _default_for(kind) for kind in _TABLE_TYPES}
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
        "MimeType": ";".join((*_TABLE_TYPES, "application/x-limen;")),
        "StartupWMClass": "Limen",
    }
    text = "[Desktop Entry]\n" + "".join(f"{key}={value}\n" for key, value in lines.items())
    desktop_file = _write(home / "applications" / _ENTRY, text.encode())
    _desktop_tool("update-mime-database", str(home / "mime"))
    _desktop_tool("update-desktop-database", str(home / "applications"))
    # Where nobody has chosen a default, a user's own entry outranks the system's spreadsheet.
    for kind, before in defaults.items():
        if before and _default_for(kind) != before:
            _set_default(kind, before)
    return desktop_file


def _default_for(kind: str) -> str:
    """The entry that opens this type by double-click, or nothing."""
    # gio comes first because, as file managers do, it counts a text editor as opening CSV.
    from_gio = re.match(
        r"Default application .*: (.+\.desktop)\n", _desktop_tool("gio", "mime", kind)
    )
    return from_gio[1] if from_gio else _desktop_tool("xdg-mime", "query", "default", kind).strip()


def _set_default(kind: str, desktop_file: str) -> None:
    if shutil.which("gio"):
        _desktop_tool("gio", "mime", kind, desktop_file)
    else:
        settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        settings.mkdir(parents=True, exist_ok=True)  # which xdg-mime takes for granted
        _desktop_tool("xdg-mime", "default", desktop_file, kind)


def _desktop_tool(name: str, *words: str) -> str:
    """What it prints, in English, or nothing if this desktop lacks it."""
    if not shutil.which(name):
        return ""
    environment = os.environ | {"LC_ALL": "C", "LANGUAGE": "C"}
    if getattr(sys, "frozen", False):  # the system's programs must not load our copy of GLib
        environment["LD_LIBRARY_PATH"] = environment.get("LD_LIBRARY_PATH_ORIG", "")
    done = subprocess.run([name, *words], env=environment, capture_output=True, check=False)
    return os.fsdecode(done.stdout)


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
        # A script names no processor, so Apple Silicon would start it, and Python, under Rosetta.
        "LSArchitecturePriority": [platform.machine()],
    }
    _write(bundle / "Contents/Info.plist", plistlib.dumps(info))
    return bundle

"""The user's choice of language. It is kept in a plain file, which commands read without Qt."""

import locale
import os
import sys
from contextlib import suppress
from pathlib import Path

LANGUAGES = {"en": "English", "es": "Español"}
"""The name of each language in itself, so that it can be found from any other."""


def preferred() -> str:
    """Return the remembered language, or else the first of the system's that Limen has."""
    codes = (name[:2].lower() for name in (_remembered(), *_system_languages()))
    return next((code for code in codes if code in LANGUAGES), "en")


def remember(code: str) -> None:
    with suppress(OSError, RuntimeError):  # the choice still holds until Limen closes
        _file().parent.mkdir(parents=True, exist_ok=True)
        _file().write_text(code, encoding="ascii")


def _remembered() -> str:
    try:
        return _file().read_text(encoding="ascii")
    except (OSError, RuntimeError, ValueError):
        return ""


def _file() -> Path:
    folder = os.environ.get("XDG_CONFIG_HOME") or os.environ.get("APPDATA")
    return Path(folder or Path.home() / ".config", "Limen", "language")


def _system_languages() -> list[str]:
    for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if names := os.environ.get(variable):
            return names.split(":")
    if sys.platform == "win32":
        import ctypes

        return [locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")]
    if sys.platform == "darwin":  # the Finder sets no variables
        import plistlib

        with suppress(OSError, RuntimeError, ValueError, KeyError):
            settings = Path.home() / "Library/Preferences/.GlobalPreferences.plist"
            return list(plistlib.loads(settings.read_bytes())["AppleLanguages"])
    return []

"""Traces every file in the standalone app to its maker, and gathers that maker's licence.

`licence-texts/` has what a maker does not ship: standard licences by their SPDX names, and notices.
"""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

TEXTS = Path(__file__).resolve().with_name("licence-texts")
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|^notice|^copyright", re.IGNORECASE)
_NOT_TEXT = (".py", ".pyc", ".pyi", ".so", ".pyd", ".rtf", ".docx")
_QT_WHEEL = re.compile(r"pyside6|shiboken6", re.IGNORECASE)
_MICROSOFT = re.compile(
    r"(vcruntime|msvcp|vcomp|concrt|ucrtbase|api-ms-win-).*\.dll", re.IGNORECASE
)
_QT_LICENCES = """
    LGPL-3.0-only GPL-3.0-only AFL-2.1 Apache-2.0 BSD-2-Clause BSD-3-Clause CC0-1.0 FTL HPND
    HPND-sell-variant ICU IJG Imlib2 LGPL-2.1-or-later Libpng libpng-2.0 libtiff MIT
    MIT-Modern-Variant MIT-open-group Unicode-3.0 Unicode-DFS-2016 X11 Zlib
""".split()
_PYTHON_LICENCES = "Apache-2.0 BSD-2-Clause BSD-3-Clause bzip2-1.0.6 CC0-1.0 dtoa MIT".split()
_CITED_LICENCES = {"lxml": ["LGPL-2.1-or-later"]}  # of libiconv
"""Those that a wheel names for a library compiled into it, without their text."""


class MissingLicence(Exception):
    pass


class Component(NamedTuple):
    name: str
    read: Callable[[], list[str]]
    """Returns its licences and notices."""


def write_licences(bundled: Iterable[Path], folder: Path) -> None:
    """Write a file for each component that `bundled` comes from. Exit if any lacks a licence."""
    components, missing = {"MNIST": _mnist}, []
    for path in sorted(set(bundled)):
        if component := _component_of(path):
            components[component.name] = component.read
        else:
            missing.append(f"{path}: it belongs to no known package")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, read in components.items():
        try:
            texts = dict.fromkeys(text.strip("\n") for text in read() if text.strip())
            if not texts:
                raise MissingLicence(f"it ships none, so add one to {TEXTS}")
        except (MissingLicence, OSError) as error:
            missing.append(f"{name}: {error}")
        else:
            whole = f"\n\n{'=' * 80}\n\n".join(texts)
            (folder / f"{name}.txt").write_text(whole + "\n", encoding="utf-8")
    if missing:
        sys.exit("\n  ".join(["No licence was found for:", *missing]))


def _component_of(path: Path) -> Component | None:
    if _MICROSOFT.fullmatch(path.name):  # wheels, Python and Windows each have copies
        return Component("Microsoft C++ runtime", lambda: [_stored_text("microsoft-runtime")])
    key = _key(path)
    return _wheel_files().get(key) or _conda_files().get(key) or _python(path) or _debian(path)


def _key(path: str | Path) -> str:
    """Return an absolute path, since on Windows one found on the PATH may lack a drive."""
    return os.path.normcase(os.path.normpath(Path(path).absolute()))


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _stored_text(name: str) -> str:
    if not (TEXTS / f"{name}.txt").is_file():
        raise MissingLicence(f"add {name}.txt to {TEXTS}")
    return _read(TEXTS / f"{name}.txt")


def _standard(names: Iterable[str]) -> list[str]:
    """Return each licence under its SPDX name, which many of the texts do not state."""
    return [f"[{name}]\n\n{_stored_text(name)}" for name in names]


def _mnist() -> list[str]:
    credit = "MNIST is by Yann LeCun, Corinna Cortes and Christopher J. C. Burges, from NIST data."
    return [
        f"{credit}\nIt is commonly distributed under this licence.",
        _stored_text("CC-BY-SA-3.0"),
    ]


@cache
def _wheel_files() -> dict[str, Component]:
    owners = {}
    for wheel in metadata.distributions():
        if _QT_WHEEL.match(wheel.name):
            component = Component(f"Qt and PySide6 {wheel.version}", partial(_qt, wheel.version))
        else:
            component = Component(f"{wheel.name} {wheel.version}", partial(_wheel_licences, wheel))
        owners |= {_key(file.locate()): component for file in wheel.files or ()}
    return owners


def _qt(version: str) -> list[str]:
    """Return Qt's licences, of which its wheels hold none."""
    series = ".".join(version.split(".")[:2])
    return [_stored_text("qt").format(version=version, series=series), *_standard(_QT_LICENCES)]


def _wheel_licences(wheel: metadata.Distribution) -> list[str]:
    def metadata_first(file: metadata.PackagePath) -> tuple[bool, int]:
        return not file.parts[0].endswith(".dist-info"), len(file.parts)

    files = sorted(wheel.files or (), key=metadata_first)
    texts = [
        f"[{file}]\n\n{_read(Path(file.locate()))}"
        for file in files
        if file.suffix.lower() not in _NOT_TEXT
        and (_LICENCE_FILE.search(file.name) or "dist-info/licenses/" in file.as_posix())
    ]
    texts += _standard(_CITED_LICENCES.get(wheel.name, ()))
    crates = [
        part
        for file in files
        if file.parent.name == "sboms" and file.suffix == ".json"
        for part in json.loads(_read(Path(file.locate()))).get("components", ())
        if part.get("purl", "").startswith("pkg:cargo/")
    ]
    return (texts or [_stored_text(wheel.name)]) + (_crate_licences(crates) if crates else [])


def _crate_licences(crates: list[dict[str, Any]]) -> list[str]:
    """Return the licences of a wheel's Rust libraries, from its bill of materials."""
    lines, names = (
        ["It includes these Rust libraries, whose source is at https://crates.io:"],
        set(),
    )
    for crate in crates:
        terms = " AND ".join(
            licence.get("expression") or licence["license"].get("id") or licence["license"]["name"]
            for licence in crate.get("licenses", ())
        )
        if not terms and not crate["bom-ref"].startswith("path+"):  # those are the wheel's own
            raise MissingLicence(f"the Rust library {crate['name']} names none")
        names |= set(re.findall(r"[\w.+-]+", terms)) - {"AND", "OR", "WITH"}
        facts = f"{crate['name']} {crate['version']}", terms, crate.get("author")
        lines.append("; ".join(filter(None, facts)))
    return ["\n".join(lines), *_standard(sorted(names))]


@cache
def _conda_files() -> dict[str, Component]:
    owners = {}
    for record in Path(sys.base_prefix).glob("conda-meta/*.json"):
        package = json.loads(_read(record))
        if package["name"] != "python":
            name = f"{package['name']} {package['version']}"
            component = Component(name, partial(_conda_licences, package))
            owners |= {_key(Path(sys.base_prefix, file)): component for file in package["files"]}
    return owners


def _conda_licences(package: dict[str, Any]) -> list[str]:
    """Return a conda package's licences, which are not installed but stay in the cache."""
    files = sorted(Path(package["extracted_package_dir"], "info/licenses").rglob("*"))
    texts = [
        _read(file) for file in files if file.is_file() and file.suffix.lower() not in _NOT_TEXT
    ]
    return texts or [_stored_text(package["license"])]


def _python(path: Path) -> Component | None:
    home, library = Path(sys.base_prefix).resolve(), Path(sysconfig.get_path("stdlib")).resolve()
    path = path.resolve()
    # On Linux its prefix can be /usr, which it shares with everything else.
    is_own = path.name.startswith("libpython") if sys.platform == "linux" else home in path.parents
    if not (is_own or library in path.parents) or "site-packages" in path.parts:
        return None

    def read() -> list[str]:
        files = [*library.glob("LICENSE.txt"), *home.glob("LICENSE*.txt")]
        if not files:
            raise MissingLicence(f"there is no LICENSE.txt in {library} or {home}")
        return [_read(files[0]), _stored_text("python-incorporated"), *_standard(_PYTHON_LICENCES)]

    return Component(f"Python {platform.python_version()}", read)


def _debian(path: Path) -> Component | None:
    if not shutil.which("dpkg-query"):
        return None
    real = str(path.resolve())
    for spelling in (real, real.removeprefix("/usr")):  # /lib is a link to /usr/lib
        if owner := _ask_dpkg("--search", spelling):
            package = owner.splitlines()[-1].partition(": ")[0].partition(",")[0]
            return Component(package.partition(":")[0], partial(_debian_licences, package))
    return None


def _debian_licences(package: str) -> list[str]:
    source = _ask_dpkg("--show", "--showformat=${source:Package}=${source:Version}", package)
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    notice = _read(Path("/usr/share/doc", package.partition(":")[0], "copyright"))
    cited = sorted(set(re.findall(r"/usr/share/common-licenses/[\w.+-]*\w", notice)))
    return [
        f"From {system}, unchanged. There, `apt-get source {source}` gets its source.",
        notice,
        *(_read(file) for file in map(Path, cited) if file.is_file()),
    ]


def _ask_dpkg(*words: str) -> str:
    return subprocess.run(["dpkg-query", *words], capture_output=True, text=True).stdout

"""The standalone app, for Linux, Windows and macOS: build.py gives this to PyInstaller."""

import re
import subprocess
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

ROOT = Path(SPECPATH).parent
sys.path[:0] = [str(ROOT), SPECPATH]

from licences import write_licences

from engine.base.version import __version__
from gui.app.launcher import DOCUMENT_TYPES, save_icon

# What our libraries can use if it is there, and Limen never asks them to.
UNUSED_MODULES = """
    IPython attr attrs duckdb matplotlib mypy pandas pyarrow pytest readline rich setuptools tkinter
    PIL._avif PIL._imagingcms PIL._imagingft PIL._imagingtk PIL._webp PIL.ImageQt
    lxml.html lxml.isoschematron lxml.objectify
    PySide6.QtDBus PySide6.QtNetwork PySide6.QtTest PySide6.QtUiTools
""".split()
UNUSED_FILES = re.compile(
    r"Qt6?(Network|Pdf|Qml|Quick|VirtualKeyboard|EglFS|EglFs)|/translations/(?!qtbase_es)"
    r"|/plugins/(egldeviceintegrations|generic|networkinformation|tls)/"
    r"|q(eglfs|linuxfb|minimal|minimalegl|vkkhrdisplay|vnc|gtk3|pdf)\b"
    r"|^lib(gtk|gdk|atk|atspi|pango|cairo|epoxy|pixman|gio|thai|datrie|fribidi)"  # came with gtk3
    r"|opengl32sw"  # nothing is drawn with OpenGL
    r"|sklearn/datasets/(data|descr|images|tests)/|\.(pyx|pxd|pyi|tp|h|cpp)$"
)

icon = Path(workpath) / "limen.png"
save_icon(icon, 1024)  # PyInstaller converts it, with Pillow, to what each system wants

# Polars imports the first by name, and chardet is compiled, which hides its imports.
hidden_modules = ["_polars_runtime_32", *collect_submodules("chardet")]
# All of our own, so that none is lost by being imported late and by name.
for package in ("engine", "gui"):
    for file in (ROOT / package).rglob("*.py"):
        parts = file.relative_to(ROOT).with_suffix("").parts
        hidden_modules.append(".".join(parts).removesuffix(".__init__"))
time_zones = []
if sys.platform == "win32":  # which has none of its own for `zoneinfo`
    hidden_modules += collect_submodules("tzdata")
    time_zones = collect_data_files("tzdata")
    if not time_zones:
        sys.exit("tzdata is not installed, so a file with a time zone would not open.")

analysis = Analysis(
    [str(ROOT / "main.py")],
    pathex=[str(ROOT)],
    datas=[
        (str(ROOT / "docs"), "docs"),
        (str(ROOT / "engine/data"), "engine/data"),
        (str(ROOT / "engine/locale"), "engine/locale"),
        (str(ROOT / "gui/*.svg"), "gui"),
        *collect_data_files("docx", includes=["templates/*.*"]),
        # It finds a template by way of parts/.., so that folder must exist.
        *collect_data_files("docx", True, includes=["parts/__init__.py"]),
        *time_zones,
    ],
    hiddenimports=hidden_modules,
    excludes=UNUSED_MODULES,
)
kept = [
    file
    for file in analysis.binaries + analysis.datas
    if not UNUSED_FILES.search(file[0].replace("\\", "/"))
]
modules = PYZ(analysis.pure)


def is_ours(path):
    """The working folder holds only what PyInstaller made of Python's library and its own."""
    folders = [Path(workpath), *(ROOT / name for name in ("main.py", "docs", "engine", "gui"))]
    return any(path.is_relative_to(folder) for folder in folders)


sources = [
    Path(source)
    for _name, source, kind in (*kept, *analysis.pure, *analysis.scripts)
    if kind != "SYMLINK" and source not in (None, "-")  # "-" is a package with no file
]
licences = Path(workpath) / "licences"
write_licences([path for path in sources if not is_ours(path)], licences)
kept += [(f"licences/{file.name}", str(file), "DATA") for file in licences.iterdir()]


def program(name, has_console):
    return EXE(
        modules,
        analysis.scripts,
        exclude_binaries=True,
        name=name,
        console=has_console,
        icon=None if sys.platform == "linux" else str(icon),
        upx=False,
    )


programs = [program("Limen", has_console=False)]
if sys.platform == "win32":
    programs.append(program("console", has_console=True))
folder = COLLECT(*programs, kept, name="Limen", upx=False)
if sys.platform == "win32":
    # A windowed program cannot print to a terminal. Given `limen`, Windows tries .com before .exe.
    Path(folder.name, "console.exe").replace(Path(folder.name, "limen.com"))
if sys.platform == "linux":  # only these: stripping breaks libraries that a wheel has patched
    for pattern in ("libpython*", "python*/lib-dynload/*", "_polars*/*.so", "fastexcel/*.so"):
        subprocess.run(["strip", *Path(folder.name, "_internal").glob(pattern)], check=False)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Limen.app",
        icon=str(icon),
        bundle_identifier="app.limen",
        version=__version__,
        info_plist={
            "CFBundleDocumentTypes": DOCUMENT_TYPES,
            "LSMinimumSystemVersion": "14.4",  # as Qt 6.12 needs, though its wheel is tagged 14.0
            "NSHighResolutionCapable": True,
        },
    )

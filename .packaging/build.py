"""Make this system's one file to download, in dist/: `python .packaging/build.py`.

Run it in a fresh virtual environment, after `pip install '.[freeze]'`. Windows also needs NSIS's
`makensis` on the PATH.
"""

import argparse
import platform
import runpy
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
VERSION = runpy.run_path(str(ROOT / "engine/base/version.py"))["__version__"]


def run(*words: str | Path, tries: int = 1) -> None:
    for attempt in range(tries):
        time.sleep(5 * attempt)
        if not (status := subprocess.run(words, check=False).returncode):
            return
    sys.exit(f"This ended with status {status}: {' '.join(map(str, words))}")


def freeze(dist: Path, work: Path) -> None:
    options = "--noconfirm", "--clean", "--distpath", dist, "--workpath", work
    run(sys.executable, "-m", "PyInstaller", *options, HERE / "limen.spec")


def linux_archive(dist: Path) -> Path:
    def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = 0
        member.uname = member.gname = ""
        return member

    out = dist / f"Limen-{VERSION}-linux-{platform.machine()}.tar.xz"
    with tarfile.open(out, "w:xz", preset=3) as archive:
        archive.add(dist / "Limen", "Limen", filter=without_owner)
    return out


def windows_installer(dist: Path) -> Path:
    out = dist / f"Limen-{VERSION}-windows-setup.exe"
    values = f"/DVERSION={VERSION}", f"/DSOURCE={dist / 'Limen'}", f"/DOUT={out}"
    run(shutil.which("makensis") or "makensis", *values, HERE / "windows/limen.nsi")
    return out


def macos_disk_image(dist: Path) -> Path:
    out = dist / f"Limen-{VERSION}-macos-{platform.machine()}.dmg"
    with tempfile.TemporaryDirectory() as scratch:
        volume = Path(scratch, "Limen")
        run("ditto", dist / "Limen.app", volume / "Limen.app")  # keeps links and signatures
        # PyInstaller only warns if its ad hoc signing fails, and macOS calls such an app damaged.
        run("codesign", "--verify", "--deep", "--strict", volume / "Limen.app")
        (volume / "Applications").symlink_to("/Applications")
        options = "-volname", "Limen", "-fs", "HFS+", "-format", "ULMO", "-ov"
        # On GitHub's runners it fails now and then with "Resource busy".
        run("hdiutil", "create", *options, "-srcfolder", volume, out, tries=5)
    return out


PACKERS = {
    "linux": (linux_archive, "strip"),
    "win32": (windows_installer, "makensis"),
    "darwin": (macos_disk_image, "hdiutil"),
}
"""For each system, what makes its download, and a program that the build needs there."""


def megabytes(path: Path) -> str:
    files = [path] if path.is_file() else path.rglob("*")
    size = sum(file.lstat().st_size for file in files if not file.is_dir())
    return f"{size / 1e6:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dist", type=Path, default=ROOT / "dist", help="where the results go")
    parser.add_argument("--work", type=Path, default=ROOT / "build", help="for working files")
    options = parser.parse_args()
    if sys.platform not in PACKERS:
        parser.error("Limen is built on Linux, Windows or macOS.")
    pack, tool = PACKERS[sys.platform]
    if not shutil.which(tool):  # said now, rather than after minutes of freezing
        parser.error(f"The build needs {tool} on the PATH.")

    dist = options.dist.resolve()
    freeze(dist, options.work.resolve())
    download = pack(dist)
    print(f"{download}: {megabytes(download)}, and {megabytes(dist / 'Limen')} once installed")


if __name__ == "__main__":
    main()

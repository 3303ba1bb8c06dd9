#!/usr/bin/env bash
# Try Limen's Windows side under Wine, which is not Windows. Steps run in the order given:
#     LIMEN_WINE_CACHE=DIR tests/installed/wine.sh setup test build use
#
#     setup   Python for Windows, Limen's dependencies, and the parts of Windows that Wine lacks
#     test    the test suite; words after `--` go to pytest
#     build   the app and its installer, in DIR/dist
#     use     install, open files, upgrade, uninstall; screenshots go to DIR/shots
#
# It needs micromamba, python3, and Debian's wine, nsis, gcc-mingw-w64-x86-64-win32, fonts-dejavu-core,
# xvfb, xauth, xdotool, openbox and imagemagick.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
root=$(realpath "$here/../..")
cache=$(realpath -m "${LIMEN_WINE_CACHE:-$root/build/wine}")
system=$cache/prefix/drive_c/windows/system32

export WINEPREFIX=$cache/prefix WINEDEBUG=-all LC_ALL=C.UTF-8
# NumPy needs Microsoft's C runtime, and Qt our mscms. The rest keeps Wine from downloading its
# add-ons, and from adding Limen to this desktop's own menu.
export WINEDLLOVERRIDES='ucrtbase=n,b;mscms=n;mscoree,mshtml,winemenubuilder.exe='
unset QT_QPA_PLATFORM XDG_CONFIG_HOME XDG_DATA_HOME

# Through pipes, because Python under Wine cannot start with its output in a file.
windows() { : | wine "$@" 2>&1 | cat; }
python() { WINEPATH="$cache/tools;$cache/python/Library/bin" windows "$cache/python/python.exe" "$@"; }

fetch_python() {
    micromamba create -qy -p "$cache/python" --platform win-64 -c conda-forge python=3.11 icu pip
    # micromamba puts pure Python packages where Linux would look for them.
    cp -r "$cache"/python/lib/python3.11/site-packages/* "$cache/python/Lib/site-packages"
    rm -r "$cache/python/lib"
}

install_dependencies() {
    python -c "
import pathlib, sys, tomllib
project = tomllib.loads(pathlib.Path('pyproject.toml').read_text('utf-8'))['project']
extras = project['optional-dependencies']
wanted = project['dependencies'] + extras['test'] + extras['freeze']
pathlib.Path(sys.argv[1]).write_text('\n'.join(wanted))" "$cache/requirements.txt"
    python -m pip install -q --no-compile --no-warn-script-location -r "$cache/requirements.txt"
}

# Into the system's folder, where Windows has them, so that the app does not bundle them.
complete_wine() {
    local compile=x86_64-w64-mingw32-gcc icu=$cache/python/Library/bin version
    mkdir -p "$cache/tools"
    $compile -shared -o "$system/bcryptprimitives.dll" "$here/wine/bcryptprimitives.c"
    $compile -shared -o "$system/mscms.dll" "$here/wine/mscms.c"
    $compile -municode -o "$cache/tools/makensis.exe" "$here/wine/makensis.c"

    # Qt asks Windows's ICU for plain names, and conda-forge's end with its version.
    version=$(basename "$icu"/icuuc[0-9]*.dll | tr -dc 0-9)
    {
        echo EXPORTS
        x86_64-w64-mingw32-objdump -p "$icu/icuuc$version.dll" |
            sed -nE "s/.*\] (ucnv_\w+)_$version$/\1 = icuuc$version.\1_$version/Ip"
    } >"$cache/tools/icuuc.def"
    $compile -shared -o "$system/icuuc.dll" "$cache/tools/icuuc.def"
    cp "$icu"/icu{uc,dt}"$version".dll "$system"
    rm -f "$icu/icuuc.dll"

    cp --remove-destination "$cache/python/ucrtbase.dll" "$system"
    cp /usr/share/fonts/truetype/dejavu/*.ttf "$system/../Fonts"
}

step_setup() {
    mkdir -p "$cache"
    [ -d "$cache/python" ] || fetch_python
    [ -d "$WINEPREFIX" ] || windows winecfg -v win10
    complete_wine
    install_dependencies
}

step_test() { # the path stands in for an editable install of the `limen` package
    PYTHONPATH="Z:$root/.packaging" python -m pytest -p no:cacheprovider \
        -m 'not slow and not database and not browser' "${pytest_words[@]}"
}

step_build() {
    install_dependencies
    rm -rf "$cache/dist"
    python .packaging/build.py --dist "$cache/dist" --work "$cache/build"
}

step_use() { xvfb-run -a -s '-screen 0 1366x768x24' "$here/wine/use.sh" "$cache"; }

steps=()
while [ $# -gt 0 ] && [ "$1" != -- ]; do
    declare -F "step_$1" >/dev/null || { echo "There is no step called $1." >&2; exit 2; }
    steps+=("$1")
    shift
done
pytest_words=("${@:2}")
[ ${#steps[@]} -gt 0 ] || steps=(setup test build use)
cd "$root"
for step in "${steps[@]}"; do "step_$step"; done

#!/usr/bin/env bash
# The `use` step of ../wine.sh, which gives it a display, Wine's settings and the cache folder.
set -euo pipefail
cache=$1
here=$(realpath "$(dirname "$0")")
installer=$(echo "$cache"/dist/Limen-*-setup.exe)
drive=$WINEPREFIX/drive_c
user=$drive/users/$(id -un)
installed=$user/AppData/Local/Programs/Limen
shortcut="$user/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Limen.lnk"
classes='HKCU\Software\Classes'
header_y=171 home=$user/AppData pictures=$cache/shots folder='C:\my data\'
. "$here/../window.sh"

windows() { : | wine "$@" 2>&1 | tr -d '\r'; }
says() { windows "${@:2}" | grep -F -- "$1"; }
not() { ! "$@"; }
default_for_csv() { windows reg query "$classes\\.csv" /ve || true; }
traces() {
    (cd "$drive" && find users -name Temp -prune -o -iname '*limen*' -print)
    windows reg query 'HKCU\Software' /s | grep -iE 'Software\\(.*\\)?\.?Limen|Limen\.File' || true
}
no_traces() { [ -z "$(traces)" ]; }
install() { windows "$installer" /S; }
uninstall() { windows "$installed/Uninstall.exe" /S; } # it returns before it has finished

launch() { # the app, with these words
    wine "$installed/Limen.exe" "$@" &>/dev/null &
    app=$!
}
opens() { # a file, and the title that it must get
    launch "$1"
    await "opens $1" in_front "$2"
    settle "${1##*.}"
    quit
}

[ ! -f "$installed/Uninstall.exe" ] || { uninstall && await uninstalls no_traces; } # after a run that failed
rm -rf "$cache/shots" "$drive/my data"
mkdir -p "$cache/shots" "$drive/my data"
cd "$drive/my data"
openbox 2>/dev/null &
trap 'kill $(jobs -p) 2>/dev/null' EXIT

cp "$here/../../data/studies/splits.csv" año.csv
windows "$cache/python/python.exe" -c "
import datetime, polars as pl
late = datetime.datetime(2026, 1, 31, 23, 30, tzinfo=datetime.UTC)  # February, in Madrid
rows = pl.DataFrame({'label': [0, 0, 1, 1], 'score': [0.1, 0.6, 0.4, 0.9], 'when': [late] * 4})
rows.with_columns(pl.col('when').dt.convert_time_zone('Europe/Madrid')).write_parquet('zoned.parquet')"

csv_before=$(default_for_csv)
check "installs" install
check "is in the Start menu" test -f "$shortcut"
check "is offered for CSV" says Limen.File reg query "$classes\\.csv\\OpenWithProgids"
check "is not the default for CSV" not says Limen reg query "$classes\\.csv" /ve
check "carries its licences" test -d "$installed/_internal/licences"
check "reads a time zone" says 2026-02 \
    "$installed/limen.com" report zoned.parquet --by when --every month --save zoned.limen
python3 "$here/../commands.py" wine "$installed/limen.com"

wine start /unix "$shortcut" &>/dev/null
await "starts from the Start menu" in_front mnist-5
app=$(xdotool getactivewindow getwindowpid)
use_window
check "is not replaced while it runs" not install
quit
# Wine 8 does not follow a user's own associations, so check them and then do as they say.
check "opens files by its command" says 'Limen.exe" "%1"' \
    reg query "$classes\\Limen.File\\shell\\open\\command" /ve
check "is the default for analyses" says Limen.File reg query "$classes\\.limen" /ve
opens "${folder}año.csv" 'a.*o\.csv'
opens zoned.parquet zoned.parquet
opens zoned.limen zoned.limen

touch "$installed/_internal/older.dll" "$installed/mine.txt"
check "upgrades in place" install
check "drops the older version's files" test ! -e "$installed/_internal/older.dll"
check "uninstalls" uninstall
await "removes its files" test ! -e "$installed/Uninstall.exe"
check "keeps a file that is not its own" rm "$installed/mine.txt"
rmdir "$installed"
check "leaves nothing" no_traces
check "leaves CSV as it was" test "$(default_for_csv)" = "$csv_before"
echo "The Windows app works under Wine. Look at $cache/shots."

#!/usr/bin/env bash
# Use the standalone Linux app with real keys, from another folder, with no Python on PATH.
#     xvfb-run -a -s '-screen 0 1366x768x24' tests/installed/frozen.sh dist/Limen-*.tar.xz
# It also takes dist/Limen/Limen, and needs xdotool, openbox and ImageMagick. With PICTURES set to a
# folder, it keeps what it saw.
set -euo pipefail
limen=$(realpath "${1:-dist/Limen/Limen}")
here=$(realpath "$(dirname "$0")")
pictures=${PICTURES:+$(realpath "$PICTURES")}
home=$(mktemp -d)
folder=$home/ header_y=153
cd "$home"
trap 'jobs -p | xargs -r kill 2>/dev/null; rm -rf "$home"' EXIT

if [[ $limen == *.tar.xz ]]; then
    mkdir "mis aplicaciones ñ"
    tar -xf "$limen" -C "mis aplicaciones ñ"
    limen="$home/mis aplicaciones ñ/Limen/Limen"
fi
bare=(env -i PATH=/nowhere HOME="$home" DISPLAY="$DISPLAY" XAUTHORITY="${XAUTHORITY:-}" LANG=C.UTF-8)

. "$here/window.sh"
training() { pgrep -P "$app" -f multiprocessing-fork; }
idle() { ! training; }

python3 "$here/commands.py" "${bare[@]}" "$limen"
"${bare[@]}" "$limen" launcher
check "the menu starts this copy" grep -F "$limen" .local/share/applications/limen.desktop

openbox 2>/dev/null &
sleep 1
"${bare[@]}" "$limen" &
app=$!
use_window

open_file windows.csv
train() {
    xdotool key ctrl+t
    await "offers to train" in_front "Train a classifier"
    xdotool key Return
    await "starts training" training
}
train
xdotool key Escape
await "cancels" idle
in_front "windows.csv"

train
await "trains" in_front "mnist-5-quick"

quit
wait "$app"

"${bare[@]}" "$limen" --lang es windows.csv &
app=$!
await "opens a file that it is given" in_front "windows.csv"
settle Spanish
xdotool key alt+y a
await "speaks Spanish" in_front "Acerca de Limen"
xdotool key alt+l
await "opens the licences in Spanish" in_front "Licencias"
settle Licencias
echo "The standalone app works."

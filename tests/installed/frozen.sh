#!/usr/bin/env bash
# Use the standalone Linux build with real keys, from another folder, with no Python on PATH.
#     xvfb-run -a tests/installed/frozen.sh [dist/Limen/Limen]
# It needs xdotool and openbox.
set -euo pipefail
limen=$(realpath "${1:-dist/Limen/Limen}")
data=$(realpath "$(dirname "$0")/../data")
home=$(mktemp -d)
cd "$home"
trap 'kill $(jobs -p) 2>/dev/null; rm -rf "$home"' EXIT

bare=(env -i PATH=/nowhere HOME="$home" DISPLAY="$DISPLAY" XAUTHORITY="${XAUTHORITY:-}" LANG=C.UTF-8)
await() { # a description, then a command that will succeed once it has happened
    for _ in $(seq 600); do
        if "${@:2}" >/dev/null 2>&1; then echo "ok: $1"; sleep 0.5; return; fi
        sleep 0.2
    done
    echo "FAILED: $1"; exit 1
}
in_front() { xdotool getactivewindow getwindowname | grep -q "$1"; }
training() { pgrep -P "$app" -f multiprocessing-fork; }
idle() { ! training; }
gone() { ! kill -0 "$app"; }

printf 'label;score\ns\xed;0,9\nno;0,2\n' >windows.csv
"${bare[@]}" "$limen" report windows.csv --require 'roc_auc>=1' --html a.html >/dev/null
"${bare[@]}" "$limen" report "$data/twenty.csv" --label y --score a --score b >/dev/null
echo "ok: reports"

openbox 2>/dev/null &
sleep 1
"${bare[@]}" "$limen" &
app=$!
await "opens the example" in_front "mnist-5.csv.gz"

xdotool key ctrl+o
await "asks for a file" in_front "Open predictions"
xdotool type "$home/windows.csv"$'\r'
await "opens a CSV" in_front "windows.csv"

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

xdotool key ctrl+q
await "asks before losing the predictions" in_front '^Limen$'
xdotool key Tab space
await "quits" gone
wait "$app"
test -z "$(find "$home" -name errors.log)"
echo "The standalone app works."

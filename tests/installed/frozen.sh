#!/usr/bin/env bash
# Use the standalone Linux app with real keys, from another folder, with no Python on PATH.
#     xvfb-run -a tests/installed/frozen.sh dist/Limen-*.tar.xz      (or dist/Limen/Limen)
# It needs xdotool, openbox and ImageMagick. With PICTURES set to a folder, it keeps what it saw.
set -euo pipefail
limen=$(realpath "${1:-dist/Limen/Limen}")
data=$(realpath "$(dirname "$0")/../data")
pictures=${PICTURES:+$(realpath "$PICTURES")}
home=$(mktemp -d)
cd "$home"
trap 'jobs -p | xargs -r kill 2>/dev/null; rm -rf "$home"' EXIT

if [[ $limen == *.tar.xz ]]; then
    mkdir "mis aplicaciones ñ"
    tar -xf "$limen" -C "mis aplicaciones ñ"
    limen="$home/mis aplicaciones ñ/Limen/Limen"
fi
examples=$(dirname "$limen")/_internal/engine/data
bare=(env -i PATH=/nowhere HOME="$home" DISPLAY="$DISPLAY" XAUTHORITY="${XAUTHORITY:-}" LANG=C.UTF-8)

look() { if [[ $pictures ]]; then import -window root "$pictures/$1.png"; fi; }
fail() {
    echo "FAILED: $1"
    look failure
    find "$home" -name errors.log -exec cat {} +
    exit 1
}
await() { # a description, then a command that will succeed once it has happened
    for _ in $(seq 600); do
        if "${@:2}" >/dev/null 2>&1; then echo "ok: $1"; sleep 0.5; return; fi
        sleep 0.2
    done
    fail "$1"
}
prints() { # a description, what to find, then the words of a command
    local printed
    printed=$("${bare[@]}" "$limen" "${@:3}") || fail "$1"
    grep -q -- "$2" <<<"$printed" || fail "$1"
    echo "ok: $1"
}
in_front() { xdotool getactivewindow getwindowname | grep -q "$1"; }
training() { pgrep -P "$app" -f multiprocessing-fork; }
idle() { ! training; }
gone() { ! kill -0 "$app"; }
ticks() { awk '{ print $14 + $15 }' "/proc/$app/stat"; }
at_rest() { local before; before=$(ticks); sleep 0.7; (($(ticks) - before < 2)); }
picture() { import -window root rgb:- | cksum; }
differs_from() { [[ $(picture) != "$1" ]]; }
settle() { # a missing module shows only when the work in the background gets to it
    await "$1" at_rest
    [[ -z $(find "$home" -name errors.log) ]] || fail "$1"
    look "$1"
}
shows() { # a description, then the keys that must change the screen
    local before; before=$(picture)
    xdotool key "${@:2}"
    await "$1" differs_from "$before" >/dev/null
    settle "$1"
}
asks_for() { # a title, and the path to answer with
    await "asks: $1" in_front "$1"
    xdotool key ctrl+a
    xdotool type "$2"$'\r'
}
open_file() {
    xdotool key ctrl+o
    asks_for "Open predictions" "$1"
    await "opens ${1##*/}" in_front "${1##*/}"
    settle "draws ${1##*/}" >/dev/null
}
close_dialog() {
    xdotool key Escape
    await "closes it" in_front "$1" >/dev/null
}

# The commands.
printf 'label;score\ns\xed;0,9\nno;0,2\n' >windows.csv
printf 'y_true,y_pred\n1,1\n1,0\n0,0\n0,1\n1,1\n0,0\n' >yes-no.csv
printf 'red_true,big_true,red_prob,big_prob\n1,0,.9,.2\n0,1,.3,.8\n1,1,.6,.4\n0,0,.1,.5\n' >tags.csv
printf 'a\n0.99\n0.01\n' >new.csv
prints "reports" "ROC" report windows.csv --require 'roc_auc>=1' --html a.html
prints "writes a paper" "ROC" report "$data/twenty.csv" --label y --score a --paper a.zip
prints "compares" "b minus a" report "$data/twenty.csv" --label y --score a --score b
prints "reads a time zone" "ROC" report "$data/offset.parquet"
prints "searches slices" "ROC" report "$examples/mnist-5.csv.gz" --find-slices --calibrate platt
prints "reports in Spanish" "Matriz de confusión" report windows.csv --lang es
prints "saves" "ROC" report "$data/twenty.csv" --label y --score a --choose f1 --save a.limen
prints "writes SQL" "CASE" apply a.limen --sql
prints "applies" "" apply a.limen new.csv --out decided.csv
[[ $(wc -l <decided.csv) == 3 ]] || fail "decides each new row"
prints "joins the menu" "limen.desktop" launcher
grep -qF "$limen" .local/share/applications/limen.desktop || fail "the menu starts this copy"

# Every page. Ctrl and a digit turns to one, in the order of gui/pages/tabs.py.
openbox 2>/dev/null &
sleep 1
"${bare[@]}" "$limen" &
app=$!
await "opens the example" in_front "mnist-5.csv.gz"
settle Overview
shows Data ctrl+1
shows Compare ctrl+3
shows Slices ctrl+4
shows Decide ctrl+5
shows Ship ctrl+6
shows Report ctrl+7
shows Learn ctrl+8
cp "$examples/mnist-ten.csv.gz" . # xdotool cannot be trusted to type the ñ in that path
open_file "$home/mnist-ten.csv.gz"
settle Classes
open_file "$home/yes-no.csv"
shows "A yes-no test" ctrl+5
open_file "$home/tags.csv"
settle Labels
shows Lesson F2
shows "Leaves the lesson" F2

xdotool key alt+h n
await "opens the manual" in_front "Manual"
settle Manual
close_dialog tags.csv
xdotool key alt+h a
await "opens About" in_front "About Limen"
look About
xdotool key alt+l
await "opens the licences" in_front "Licences"
settle Licences
close_dialog "About Limen"
close_dialog tags.csv

open_file "$home/a.limen"
shows "Ships it" ctrl+6
xdotool key alt+n
asks_for "Choose the new rows" "$home/new.csv"
asks_for "Save the rows" "$home/from-window.csv"
await "applies as the command does" cmp from-window.csv decided.csv

open_file "$home/windows.csv"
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
await "quits" gone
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

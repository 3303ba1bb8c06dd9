# Real keys and clicks for the standalone app's window, on a 1366x768 screen, on Linux or under Wine.
# Source it in the folder that commands.py filled, and set:
#     app        the window's process
#     folder     that folder as the app spells it, with its last slash
#     home       where errors.log would appear
#     header_y   how far down the screen the top panes have their buttons
#     pictures   where screenshots go, if anywhere

look() { if [[ $pictures ]]; then import -window root "$pictures/$1.png"; fi; }
fail() {
    echo "FAILED: $1"
    look failure
    find "$home" -name errors.log -exec cat {} +
    exit 1
}
check() { # a description, then a command that must succeed
    if "${@:2}" >/dev/null; then echo "ok: $1"; else fail "$1"; fi
}
await() { # a description, then a command that will succeed once it has happened
    for _ in $(seq 1500); do
        if "${@:2}" >/dev/null 2>&1; then echo "ok: $1"; sleep 0.5; return; fi
        sleep 0.2
    done
    fail "$1"
}
in_front() { # Wine's file dialogs leave no window active when they close
    xdotool getactivewindow getwindowname ||
        xdotool search --onlyvisible --name "$1" windowactivate
    xdotool getactivewindow getwindowname | grep -q "$1"
}
has_closed() { ! xdotool search --onlyvisible --name "^$1"; }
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
shows() { # a description, then what xdotool does to change the screen
    local before; before=$(picture)
    xdotool "${@:2}"
    await "$1" differs_from "$before" >/dev/null
    settle "$1"
}
asks_for() { # a title, and the name of the file to answer with
    await "asks: $1" in_front "$1"
    xdotool key ctrl+a
    xdotool type "$folder$2"$'\r'
    await "takes $2" has_closed "$1" >/dev/null
    in_front Limen &>/dev/null || true # unless another question follows
}
open_file() {
    xdotool key ctrl+o
    asks_for "Open predictions" "$1"
    await "opens $1" in_front "$1"
    settle "draws $1" >/dev/null
}
close_dialog() {
    xdotool key Escape
    await "closes it" in_front "$1" >/dev/null
}
quit() {
    xdotool key ctrl+q
    await "quits" gone
}
holds() { python3 -m zipfile -l "$1" | grep -F "$2"; }

use_pages() { # Ctrl and a digit turns to one, in the order of gui/pages/tabs.py
    await "opens the example" in_front "mnist-5.csv.gz"
    settle Overview
    shows Data key ctrl+1
    shows Compare key ctrl+3
    shows Slices key ctrl+4
    shows Decide key ctrl+5
    shows Ship key ctrl+6
    shows Report key ctrl+7
    shows Learn key ctrl+8
    open_file ten.csv.gz
    settle Classes
    open_file yes-no.csv
    shows "A yes-no test" key ctrl+5
    open_file tags.csv
    settle Labels
    shows Lesson key F2
    shows "Leaves the lesson" key F2
}

use_help() {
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
}

combine() {
    open_file fives.csv
    shows "Two models" key ctrl+3
    xdotool mousemove 1280 "$header_y" click 1
    await "offers to combine" in_front "Combine models"
    xdotool key Return
    await "closes it" in_front fives.csv >/dev/null
    settle Combined
    xdotool key ctrl+s
    asks_for "Save" fives.limen
    await "saves the combined model" grep -q combined fives.limen
}

hand_over() {
    open_file a.limen
    shows "Ships it" key ctrl+6
    xdotool key alt+n
    asks_for "Choose the new rows" new.csv
    asks_for "Save the rows" from-window.csv
    await "applies as the command does" cmp from-window.csv decided.csv
    settle Applied
    xdotool key alt+c
    asks_for "Choose new batches" new.csv
    await "closes it" in_front a.limen >/dev/null
    settle "A batch"
    shows "Its report" key ctrl+7
    xdotool key ctrl+e
    asks_for "Export report" from-window.html
    await "writes the live report" grep -q DecompressionStream from-window.html
    shows "Its paper" mousemove 126 "$header_y" click 1
    xdotool mousemove 940 "$header_y" click 1
    asks_for "Save the paper" from-window.zip
    await "writes the paper" holds from-window.zip from-window.docx
    check "writes its figures" holds from-window.zip "Figure 1.tif"
}

use_window() {
    use_pages
    use_help
    combine
    hand_over
}

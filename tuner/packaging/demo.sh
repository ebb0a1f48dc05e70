#!/bin/sh
# Usage: demo.sh GRIDTUNE
# What `make run` does: tunes vector addition, or with no GPU replays it, and then queries.
set -eu
gridtune=$1

show() {
    printf '\n$ %s %s\n' "$gridtune" "$*"
    "$gridtune" "$@"
}

if "$gridtune" doctor 2>/dev/null | grep -q '^GPU '; then
    show run lua/examples/vadd.lua
    show query vadd --n 1e6
else
    echo
    echo "There is no GPU here. The script, the compiler, the search and the database run for real,"
    echo "and the times are replayed from recordings of an H100 and an H200."
    show run lua/examples/vadd.lua --replay lua/examples/recordings/vadd-h100.json
    show run lua/examples/vadd.lua --replay lua/examples/recordings/vadd-h200.json
    show query vadd --n 1e6 --device H100
fi

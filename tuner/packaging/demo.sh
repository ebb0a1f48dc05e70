#!/bin/sh
# Usage: demo.sh GRIDTUNE DATABASE
# What `make run` does: tunes vector addition, or with no GPU replays it, and then queries.
# Replayed results go to DATABASE, and never to the user's own.
set -eu
gridtune=$1

show() {
    printf '\n$ %s %s\n' "$gridtune" "$*"
    "$gridtune" "$@"
}

if "$gridtune" doctor 2>/dev/null | grep -q '^GPU '; then
    show run lua/examples/vadd.lua
    show query vadd --n 1e6
    exit
fi
export GRIDTUNE_DB="$2"
echo
echo "There is no GPU here. The script, the compiler, the search and the database run"
echo "for real, and the times are replayed from recordings of an H100 and an H200."
show run lua/examples/vadd.lua --replay lua/examples/recordings/vadd-h100.json
show run lua/examples/vadd.lua --replay lua/examples/recordings/vadd-h200.json
show query vadd --n 1e6 --device H100
cat <<END

These replayed results are kept out of your own database. To go on with them:

    export GRIDTUNE_DB='$(printf '%s' "$2" | sed "s/'/'\\\\''/g")'
    $gridtune explain vadd --n 498
    $gridtune compare vadd
END

# Shared by the tests that run planted/k.lua. With no --device they tune and ask on Card A.
PLANTED=$ROOT/tests/cli/dispatch/planted
export STANDIN_DEVICES="Card A:90:2;Card B:90:4;Card C:90:8"
export GRIDTUNE_CACHE=$STANDIN_MODULES/cache # they all compile the same code

plant() { ok gridtune run "$PLANTED/k.lua" --jobs 1 --json "$@"; }
plant_in_vain() { expect 1 gridtune run "$PLANTED/k.lua" --jobs 1 --json "$@"; }

# record FILE [OPTION]...: a recording of a run on Card C.
record() {
    plant --db "$1.db" --device 2 "${@:2}"
    ok gridtune export k --db "$1.db" --device 2 --format recording -o "$1"
}

# gets "BLOCK verified|unverified" N [OPTION]...
gets() {
    local labels=(unverified verified)
    ok gridtune query k --json --n "${@:2}"
    same "$(json config.block) ${labels[$(json verified)]} at ${*:2}" "$1 at ${*:2}"
}

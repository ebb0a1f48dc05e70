# Energy from a real card's counter.

# among CONFIG: it is the winner in `out`, or one of its ties.
among() {
    json 'results[0].config' >accepted
    json 'results[0].tied' >>accepted
    contains accepted "$1" ||
        fail "$1 is no tie:"$'\n'"$(for db in first.db "$GRIDTUNE_DB"; do gridtune compare frugal --db "$db"; done)"
}

test_a_ranking_by_energy_repeats_or_ties_alone() {
    local first second
    ok gridtune run frugal.lua --json --db first.db
    cp out first.json
    first=$(json 'results[0].config')
    ok gridtune run frugal.lua --json
    second=$(json 'results[0].config')
    same "$(json objective) $(json 'results[0].cost_unit') $(json 'results[0].verified')" "energy uJ 1"
    awk "BEGIN { exit !($(json 'results[0].watts') > 5 && $(json 'results[0].watts') < 2000) }" ||
        fail "no GPU draws that power"
    among "$first"
    cp first.json out
    among "$second"
    ok "$BUILD/tests/cli/run/frugal_client" energy $((1 << 26))
    has out "$second"
}

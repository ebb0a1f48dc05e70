# Objectives. The stand-in's times are scripted by __nanosleep, and its power by STANDIN_NVML_WATTS.
. "$ROOT/tests/cli/run/tuning/common.sh"

# script OBJECTIVE: at 2^10 blocks of 128, 192 and 512 take 100, 110 and 140 us; at 2^14, 140, 110
# and 100 us.
script() { sed "s|^  sizes = |  objective = $1,\n&|" "$TUNING/slopes.lua" >k.lua; }
run() { ok gridtune run k.lua --jobs 1 --json "$@"; }
answer() {
    ok gridtune query k --json "$@"
    echo "$(json config.block_size) $(json objective)"
}

test_a_function_of_the_metrics_and_the_config_ranks() {
    script 'function(m, p, n) return m.time + p.block_size / 8 + 0 * n * m.registers * m.occupancy end'
    run
    same "$(result config.block_size) $(result config.block_size 1) $(result cost_unit)" "128 192 null"
    between 116 119 "$(result cost)"
    between 100 103 "$(result time_us)"
    same "$(result energy_uj)" null
    local name
    name=$(json objective)
    same "$(answer --n 2^14)" "192 $name"
    ok gridtune list k
    has out "ranked by $name"
    has out " cost "
    ok gridtune explain k --n 2^14
    has out "192 is best; the worst, 512, costs +"
    run
    same "$(result evaluated) $(json objective)" "0 $name"
}

test_costs_of_any_sign_keep_their_order() {
    local case
    for case in '-m.gbps|128' '-m.time|512' 'math.abs(p.block_size - 192)|192' \
        '192 - p.block_size|512' 'm.time < 105 and math.huge or m.time|192' \
        '1e6 - p.block_size|512'; do
        script "function(m, p) return ${case%|*} end"
        run --sizes 2^10
        same "$case $(result config.block_size) $(result ties)" "$case ${case#*|} 0"
    done
    script 'function(m, p) return 192 - p.block_size end'
    run --sizes 2^10
    same "$(result evaluated) $(result cost)" "0 -320.0"
    same "$(sql 'SELECT count(*), count(DISTINCT kernel_id) FROM series')" "6|1"
    script 'function() return 0 end'
    run --sizes 2^10
    same "$(result cost) $(result ties)" "0.0 2"
}

test_mistakes_in_an_objective_are_named() {
    local case
    for case in '"enrgy"|did you mean '\''energy' '3|objective must be "time", "energy" or a function' \
        'function(m) return m.registrs end|did you mean '\''registers' \
        'function(m, p) return p.blocksize end|did you mean '\''block_size' \
        'function(m) return m.time > 1 end|must return a number' 'function() end|not nil'; do
        script "${case%|*}"
        expect 2 gridtune check k.lua
        has err "k.lua:14: "
        has err "${case#*|}"
    done
    script 'function() return 0 / 0 end'
    expect 2 gridtune run k.lua --jobs 1
    has err "the objective is NaN for block_size="
    script '"time"'
    expect 2 gridtune run k.lua --objective function
    has err "the objective of k.lua is time"
    expect 2 gridtune run k.lua --objective enery
    has err "did you mean 'energy'"
}

test_energy_picks_a_slower_config_and_stays_apart_from_time() {
    export STANDIN_NVML_WATTS=128:400,192:300,512:100
    script '"energy"'
    run --sizes 2^10 --objective time
    run --sizes 2^10 --timeout 2s
    same "$(json objective) $(result config.block_size) $(result cost_unit)" "energy 512 uJ"
    between 11000 17000 "$(result cost)"
    between 80 120 "$(result watts)"
    between 0.0100001 2 "$(result energy_noise)" # what it measured comes on top of the winner's margin
    has err "callers of k that name no objective get the winners for time"
    same "$(answer --n 2^10), $(answer --n 2^10 --objective energy)" "128 time, 512 energy"
    ok gridtune list k --objective energy
    has out " mJ "
    ok gridtune compare k --json
    same "$(json 'trade[0].winner_for') $(json 'trade[0].front') $(json 'trade[#-1].winner_for')" "time 1 energy"
    between 1.2 2.8 "$(json 'trade[0].extra_energy')"
    ok gridtune compare k
    has out "Time against energy"
    ok gridtune report

    ok gridtune export --format db -o shipped.db
    ok gridtune merge "$GRIDTUNE_DB" --db merged.db
    local db
    for db in shipped.db merged.db; do
        same "$(answer --n 2^10 --db $db), $(answer --n 2^10 --db $db --objective energy)" "128 time, 512 energy"
        between 11000 17000 "$(json energy_uj)"
    done
    ok gridtune export k --objective energy --format recording -o energy.json
    run --sizes 2^10 --replay energy.json --db replayed.db
    same "$(json objective) $(result config.block_size)" "energy 512"

    ok gridtune pin k --config block_size=192
    same "$(answer --n 2^10), $(answer --n 2^10 --objective energy)" "192 time, 512 energy"
    ok gridtune forget k --objective time
    same "$(answer --n 2^10) $(sql 'SELECT count(*) FROM pins')" "512 energy 0"
    expect 1 gridtune query k --n 2^10 --objective function
    has err "no results for the objective 'function'"
}

test_a_function_of_energy_ties_and_a_busy_card_is_named() {
    export STANDIN_NVML_WATTS=128:110,192:100 STANDIN_NVML_PROCESSES=2
    script 'function(m) return m.energy / 1000 end'
    run --sizes 2^10 -D without=512
    between 9 13 "$(result cost)"
    same $(($(result config.block_size) + $(result 'tied[0].block_size'))) 320
    has err "another program was on the GPU"
}

test_a_time_budget_and_an_interrupt_end_the_windows() {
    script '"energy"'
    ok gridtune run k.lua --sizes 2^10 --objective time --db compiled.db # so that no compile is cut off
    run --sizes 2^10 --budget 1s
    same "$(result energy_noise)" 0.05
    has err "the time budget cut the energy measurements at size 2^10 short"
    rm "$GRIDTUNE_DB"
    gridtune run k.lua --jobs 1 --sizes 2^10 2>err &
    wait_until has_trials 3
    kill -TERM $!
    expect 143 wait $!
    same "$(sql 'SELECT count(*) FROM tunings WHERE settled_at IS NULL')" 1
}

test_energy_that_cannot_be_measured_is_an_error() {
    script '"energy"'
    STANDIN_NVML_INIT=fail expect 3 gridtune run k.lua --jobs 1
    has err "energy is read through NVML"
    STANDIN_NVML_WATTS=none expect 3 gridtune run k.lua --jobs 1
    has err "NVML has no energy counter for this GPU"
    STANDIN_NVML_WATTS=stuck expect 3 gridtune run k.lua --jobs 1 --timeout 1s
    has err "energy counter stood still"
    same "$(sql 'SELECT count(*) FROM trials')" 0
}

test_a_replay_takes_a_function_of_time_but_has_no_energy() {
    sed 's/^return {/& objective = function(m, p) return m.time * p.block_size end,/' \
        "$ROOT/lua/examples/vadd.lua" >k.lua
    run --replay vadd-h100.json --sizes 2^10 --budget 8
    same "$(result verified) $(result config.block_size)" \
        "1 $(sql "SELECT min(json_extract(config, '$.block_size')) FROM variants")"
    expect 2 gridtune run vadd.lua --replay vadd-h100.json --objective energy
    has err "the objective needs energy, and vadd-h100.json was not recorded for that"
}

test_the_library_launches_an_objectives_winner() {
    local objective
    sed 's/objective = "energy"/objective = function(m, p) return -p.block_size * p.elems_per_thread end/' \
        "$ROOT/lua/examples/frugal.lua" >k.lua
    for objective in time function; do
        run --sizes 1024 --objective $objective
        result config >$objective
    done
    ! cmp -s time function || fail "both objectives chose one config"
    for objective in time function ""; do
        ok "$BUILD/tests/cli/run/frugal_client" "$objective" 1024
        has out "$(<"${objective:-time}")"
    done
    ok gridtune export frugal --objective function --format json
    has out '"elems_per_thread": 8'
    [ -n "$SANITIZED" ] || PYTHONPATH=$ROOT/tuner/runtime/python GRIDTUNE_LIBRARY=$BUILD/libgridtune.so \
        ok python3 -B -c 'import gridtune, json
assert gridtune.query("frugal", 1024, objective="function").config == json.load(open("function"))'
}

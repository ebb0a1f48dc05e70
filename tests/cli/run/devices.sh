# run --device all, and what NVML says about a card.
. "$ROOT/tests/cli/run/tuning/common.sh"

TWELVE=(-D first=1 -D last=12)
flagged() { echo "$(result flagged.busy) $(result flagged.throttled)"; }

test_all_tunes_each_model_and_its_cards_share_the_work() {
    export STANDIN_DEVICES="Twin:75:2;Lone:75:4;Twin:75:2;Twin:75:2"
    tune own "${TWELVE[@]}" --device all --sizes 512,1024
    same "$(json device) $(json 'devices[1].device') $(json_length devices)" "Twin Lone 2"
    for at in 'devices['{0,1}'].results['{0,1}']'; do
        same "$(json "$at.evaluated") $(json "$at.tried") $(json "$at.settled")" "12 12 1"
    done
    same "$(sql 'SELECT count(DISTINCT card) FROM runs')" 4
    same "$(sql 'SELECT count(DISTINCT run_id) FROM trials WHERE live AND standing')" 2
    same "$(sql 'SELECT variant_id FROM choices EXCEPT SELECT variant_id FROM code')" ""
    local before=$(trials)
    ok gridtune run "$TUNING/own.lua" "${TWELVE[@]}" --device all --sizes 512,1024
    has out "k on Lone"
    has out "k on Twin"
    same "$(trials)" "$before"
    tune own "${TWELVE[@]}" --device all --force --shard 1/2 --db shard.db
    same "$(result evaluated) $(json 'devices[1].results[0].evaluated')" "6 6"
}

test_all_keeps_the_results_of_the_others_when_one_card_fails() {
    STANDIN_DEVICES="Good:75:2;Ancient:20:2" expect 3 \
        gridtune run "$TUNING/own.lua" "${TWELVE[@]}" --device all --json
    has err "GPU 1: "
    same "$(json device) $(result tried) $(json_length devices)" "Good 12 1"
    no_gpu
    expect 3 gridtune run vadd.lua --device all
    has err "no GPU"
}

test_all_saves_when_it_is_stopped() {
    export STANDIN_DEVICES="Twin:75:2;Twin:75:2"
    local stuck=(-D first=1 -D last=12 -D fault=spin -D culprit=11) code=0
    gridtune run "$TUNING/own.lua" "${stuck[@]}" --device all >out 2>err &
    wait_until has_trials 11
    kill -TERM $!
    wait $! || code=$?
    same $code 143
    has err "finished trials are stored"
    tune own "${stuck[@]}" --device all --timeout 1
    same "$(result evaluated) $(result tried) $(result settled)" "1 12 1"
}

test_nvml_facts_are_stored_and_a_rerun_does_not_start_it() {
    export STANDIN_NVML_LOG=started
    STANDIN_NVML_REASONS=0x3 tune own "${TWELVE[@]}" # idle, and application clocks
    same "$(flagged) $(sql 'SELECT driver_release FROM runs')" "0 0 999.12.03"
    same "$(sql 'SELECT DISTINCT sm_mhz, memory_mhz FROM trials')" "1500|1000"
    rm started
    STANDIN_NVML_LOG= ok gridtune doctor --json
    same "$(json nvml)" 999.12.03
    ok gridtune run "$TUNING/own.lua" "${TWELVE[@]}"
    lacks out flags
    [ ! -e started ] || fail "a rerun with nothing to do started NVML"
}

test_trials_on_a_busy_or_throttled_gpu_are_flagged() {
    STANDIN_NVML_PROCESSES=2 tune own "${TWELVE[@]}"
    same "$(flagged) $(sql 'SELECT sum(busy) FROM trials')" "12 0 12"
    STANDIN_NVML_REASONS=0x40 ok gridtune run "$TUNING/own.lua" "${TWELVE[@]}" --force
    has out "12 throttled"
    lacks out busy
    STANDIN_NVML_PROCESSES=2 STANDIN_NVML_PERCENT=0 tune own "${TWELVE[@]}" --force
    same "$(flagged)" "0 0"
}

test_a_tuner_that_waits_for_its_turn_makes_no_gpu_busy() {
    gridtune run "$TUNING/own.lua" "${TWELVE[@]}" -D fault=spin -D culprit=11 --db first.db &
    local first=$!
    GRIDTUNE_DB=first.db wait_until has_trials 10
    kill -STOP $first # it keeps its place among the tuners, and its worker
    rm "$GRIDTUNE_LOCKS"/gridtune-"$(GRIDTUNE_DB=first.db sql 'SELECT card FROM runs')".lock
    STANDIN_NVML_PROCESSES=2 tune own "${TWELVE[@]}"
    local with_two=$(flagged)
    STANDIN_NVML_PROCESSES=3 tune own "${TWELVE[@]}" --force
    kill -KILL $first
    same "$with_two, $(flagged)" "0 0, 12 0"
}

test_a_broken_nvml_costs_only_its_facts() {
    for deed in fail crash hang; do
        STANDIN_NVML_INIT=$deed tune own "${TWELVE[@]}" --force
        same "$(result evaluated) $(flagged)" "12 0 0"
    done
    same "$(sql 'SELECT DISTINCT driver_release, sm_mhz FROM runs, trials')" "null|null"
}

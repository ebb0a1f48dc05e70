# `verified` rests on a pass of this very code, against a reference that could tell, and on there
# being no failure anywhere that says otherwise.
. "$ROOT/tests/cli/dispatch/planted/common.sh"

test_a_reference_of_nothing_but_nan_is_refused_until_it_gets_a_fill() {
    map_script k.lua "c = sqrtf(-fabsf(a) - 1) + b;"
    expect 1 gridtune run k.lua
    has err "gives only NaN for 'c'"
    has err '`fill`'
    expect 1 gridtune query k --n 1024
    map_script k.lua "c = sqrtf(a - 1000);" 'args = { input("a", "f32", { fill = { 1001, 1002 } }), output("c", "f32") }'
    ok gridtune run k.lua --json
    same "$(json verified) $(json 'results[0].verified')" "1 1"
}

test_a_reference_that_cannot_tell_verifies_nothing_in_any_interface() {
    map_script k.lua "c = expf(1000 + a * b);"
    ok gridtune run k.lua --db infinite.db
    has err "gives no finite value for 'c'"
    has out "[unverified]"
    plant -D edition=0
    same "$(json verified) $(json 'results[0].verified')" "0 0"
    has out "gives only zeros"
    for size in 1000 1500; do gets "96 unverified" $size; done
    has out "could not tell"
    ok gridtune list --json
    same "$(json 'kernels[0].verified') $(sql 'SELECT max(verified) FROM winners')" "0 0"
    ok gridtune merge "$GRIDTUNE_DB" --db merged.db
    gets "96 unverified" 1000 --db merged.db
    record blind.json -D edition=0
    plant -D edition=0 --replay blind.json --db replayed.db
    gets "96 unverified" 1000 --db replayed.db
}

test_a_reference_that_cannot_tell_at_one_size_still_verifies_the_others() {
    map_script k.lua "c = n == 1024 ? 0 : a + b;" "sizes = { 1024, 4096 }"
    ok gridtune run k.lua --json
    same "$(json verified) $(json 'results[0].verified') $(json 'results[1].verified')" "1 0 1"
    ok gridtune list k
    has out "unverified"
    lacks out "[unverified]"
}

test_a_failure_counts_whichever_mode_gpu_or_file_it_came_from() {
    local where
    plant --db clean.db
    gets "96 verified" 4000 --db clean.db
    for where in "wrong --l2 warm" "crash --l2 warm" "wrong --device 1"; do
        cp clean.db "$GRIDTUNE_DB"
        FAULTS=${where%% *}:96:4000 plant --sizes 4000 ${where#* }
        gets "96 verified" 2000
        for size in 1500 4000 9000; do gets "64 verified" $size; done
    done
    FAULTS=wrong:96:1000 plant --sizes 1000 --device 1 --db other.db
    cp clean.db "$GRIDTUNE_DB"
    ok gridtune merge other.db
    gets "64 verified" 1000
    same "$(sql "SELECT verified FROM winners WHERE device = 'Card A' AND nx = 1000")" 0
    ok gridtune forget k --device "Card B"
    gets "96 verified" 1500
}

test_a_size_at_which_everything_timed_out_is_not_verified_until_it_passes() {
    plant -D blocks=96
    FAULTS=hang:96:4000 plant_in_vain -D blocks=96 --sizes 4000 --timeout 1
    gets "96 verified" 2000
    gets "96 unverified" 4000
    has out "timed out or could not be launched at this size"
    gets "96 unverified" 3000
    plant -D blocks=96 --sizes 4000
    gets "96 verified" 3000
}

test_a_later_pass_undoes_a_crash_but_not_a_wrong_result() {
    FAULTS=crash:96:2000 plant
    gets "64 verified" 1500
    plant --force
    gets "96 verified" 1500
    FAULTS=wrong:96:2000 plant --force
    plant --force
    same "$(json 'results[1].config.block') $(json 'results[1].verified')" "96 0"
    gets "64 verified" 2000
    ok gridtune forget k --n 2000
    gets "96 verified" 2000
}

test_a_gpu_does_not_borrow_as_verified_what_failed_on_it() {
    plant -D "blocks=64 96"
    FAULTS=wrong:96:4000 plant_in_vain -D blocks=96 --sizes 4000 --device 1
    gets "96 verified" 1000
    gets "64 verified" 1000 --device 1
    same "$(json match)" borrowed
    plant -D blocks=1024 --db big.db
    STANDIN_REGISTERS=128 plant_in_vain -D blocks=1024 --db big.db --device 1
    gets "1024 unverified" 1000 --db big.db --device 1
    gets "1024 verified" 1000 --db big.db --device 2
}

test_a_gpu_borrows_the_current_definition_before_it_takes_its_own_old_one() {
    plant --device 0
    plant --device 2 -D edition=2
    has out "supersedes"
    has out "no longer verified on Card A"
    for card in 0 1 2; do
        gets "96 verified" 1000 --device $card
        same "$(json config.edition) $(json source_device)" "2 Card C"
    done
    gets "96 unverified" 1000 --device "Card A"
    same "$(json config.edition) $(json superseded)" "1 1"
    ok gridtune forget k --device "Card C"
    gets "96 unverified" 1000
    expect 1 gridtune query k --n 1000 --device 1
    has err "superseded definition"
    plant --device 0
    gets "96 verified" 1000 --device 1
}

test_measured_results_answer_before_replayed_and_imported_ones() {
    FASTEST=32 record c.json
    plant --device 0
    plant --replay c.json
    ok gridtune import c.json
    ok gridtune import c.json --device "Card A"
    for device in 0 2 "Card A"; do
        gets "96 verified" 1000 --device "$device"
        same "$(json origin)" measured
    done
    gets "32 unverified" 1000 --origin imported
    gets "32 verified" 1000 --origin replayed
    ok gridtune forget k --device "Card A" --origin imported
    same "$(sql 'SELECT group_concat(origin) FROM (SELECT DISTINCT origin, device FROM winners ORDER BY 1)')" \
        imported,measured,replayed
    ok gridtune forget k --origin measured
    gets "32 verified" 1000
    ok gridtune forget k --origin replayed
    gets "32 unverified" 1000
    expect 1 gridtune forget k --origin replayed
    expect 2 gridtune forget k --origin borrowed
}

test_a_replay_of_other_code_verifies_and_supersedes_nothing() {
    record second.json -D edition=2
    plant
    plant -D edition=2 -D extra=1 --replay second.json
    same "$(json verified)" 0
    gets "96 unverified" 1000 --device "Card C"
    same "$(json launchable)" 0
    gets "96 verified" 1000
    same "$(json config.edition)" 1
}

test_a_replay_of_other_code_does_not_undo_what_a_true_one_showed() {
    FAULTS=wrong:96:2000 record first.json
    plant
    plant --replay first.json
    plant --replay first.json -D extra=1
    gets "64 verified" 2000
    record second.json -D edition=2
    plant --replay second.json -D edition=2
    plant --replay second.json -D edition=2 -D extra=1
    gets "96 unverified" 1000 --device "Card A"
}

test_shards_of_two_definitions_merge_with_a_notice_and_stay_unsettled() {
    plant --shard 0/2 --db 0.db
    plant --shard 1/2 --db 1.db -D edition=2
    ok gridtune merge 1.db 0.db --json
    has err "two definitions"
    same "$(json_length superseded)" 1
    ok gridtune query k --n 1000 --json
    same "$(json config.edition) $(json settled)" "2 0"
    plant -D edition=2
    same "$(json 'results[0].tried') $(json 'results[0].settled')" "3 1"
}

# gridtune retime.
. "$ROOT/tests/cli/run/tuning/common.sh"

# retime CODE [OPTION]...: of acts.lua, whose winner then has blocks of 64 and takes about 2 us.
retime() { expect "$1" gridtune retime "$TUNING/acts.lua" -D fast=64 --jobs 1 "${@:2}"; }
tune_acts() { tune acts -D fast=64 "$@"; }

test_any_unchanged_winners_pass_and_nothing_is_written() {
    tune_acts --sizes 1000,4096
    tune_acts --l2 warm
    cp "$GRIDTUNE_DB" before.db
    retime 0 --json --threshold 100% # other tests share a real GPU
    same "$(json passed) $(json_length results) $(result size 1) $(result mode 2)" "1 3 [4096] warm"
    same "$(result stored.outcome) $(result recompiled.outcome) $(result verified)" "ok ok 1"
    same "$(result toolchain_now)" "$(result toolchain_before)"
    cmp before.db "$GRIDTUNE_DB" || fail "the database changed"
    retime 0 --json --threshold 100% --l2 cold --n 4096
    same "$(json_length results) $(result size)" "1 [4096]"
}

test_any_a_winner_passes_the_default_limit_until_its_old_time_is_halved_alone() {
    ok gridtune run vadd.lua --n "$([ "$ON_GPU" = 1 ] && echo 2^24 || echo 2^12)" --budget 2
    ok gridtune retime vadd.lua
    has out "No regression in 1 winner."
    sql "UPDATE trials SET time_us = time_us / 2"
    expect 1 gridtune retime vadd.lua --json
    same "$(result status) $(result measurements)" "slower 3"
    between 0.8 1.2 "$(result stored.change)"
}

test_a_slower_driver_fails_and_both_versions_are_shown() {
    STANDIN_VERSION=13000 STANDIN_NVRTC_VERSION=13000 tune_acts
    export STANDIN_VERSION=13010 STANDIN_NVRTC_VERSION=13010 STANDIN_SLOWNESS=2
    retime 1
    grep -q '^before .*for CUDA 13.0, NVRTC 13.0$' out || fail "no old versions"
    grep -q '^now .*for CUDA 13.1, NVRTC 13.1$' out || fail "no new versions"
    grep -qE '^2\^10 .* \+100.0% .* \+100.0% .* slower$' out || fail "no row"
    has err "of 1 winner, 1 slower"
    retime 0 --threshold 110% --json
    same "$(result status) $(result limit) $(result measurements)" "same 1.1 1"
    tune_acts --force
    retime 0
    STANDIN_SLOWNESS=1 retime 0 --json
    same "$(result status) $(result recompiled.change)" "faster -0.5"
}

test_the_limit_follows_the_noise_above_its_floors() {
    local case
    tune_acts
    for case in "100 0 0.05" "100 0.04 0.12" "2.5 0 0.1"; do
        set -- $case
        sql "UPDATE trials SET time_us = $1, spread = $2"
        retime 0 --json
        same "$case: $(result limit)" "$case: $3"
    done
}

test_a_winner_that_is_wrong_or_does_not_compile_fails_untimed() {
    map_script k.lua 'static_assert(K != 2, "not two"); c = a + b;' 'space = { K = { 1, 2 } }'
    ok gridtune run k.lua
    cp "$GRIDTUNE_DB" good.db
    sql "UPDATE blobs SET data = CAST(replace(CAST(data AS TEXT), 'a + b', 'a - b') AS BLOB)"
    expect 1 gridtune retime k.lua --json
    same "$(result status) $(result stored.outcome) $(result stored.time_us)" "failed wrong null"
    same "$(result recompiled.outcome) $(result verified)" "ok 0"

    sql_in good.db "UPDATE tunings SET winner_id = (SELECT variant_id FROM trials WHERE outcome <> 'ok');
                    UPDATE trials SET outcome = 'ok', time_us = 1"
    expect 1 gridtune retime k.lua --db good.db
    has out "not two"
    has err "1 failed"
}

test_what_cannot_be_compared_does_not_pass() {
    tune_acts
    retime 1 -D blocks=32
    has out "Skipped 2^10: its config is no longer in the script's space."
    retime 1 --sizes 1024,77
    has err "no winner at size 77"
    STANDIN_DEVICES=Other:90:2 retime 1
    has err "measured on Other"
    retime 2 --threshold 0.1
    has err "such as 10%"
    STANDIN_DEVICES= retime 3

    map_script k.lua 'c = a + b;'
    ok gridtune run k.lua
    map_script k.lua 'c = a - b;'
    expect 1 gridtune retime k.lua
    has err "are of other code than k.lua gives now"

    GRIDTUNE_NVRTC=$PWD/absent.so ok gridtune run vadd.lua --replay vadd-h100.json --n 1024 --jobs 1
    expect 1 gridtune retime vadd.lua
    has err "has no measured results; it has replayed"
}

test_another_objective_has_only_its_time_compared() {
    map_script k.lua 'c = a + b;' 'objective = function(_, p) return p.block_size end'
    ok gridtune run k.lua
    ok gridtune run k.lua --objective time
    ok gridtune retime k.lua
    has out "Only the time of these winners is compared"
    has out "No regression in 2 winners."
    ok gridtune retime k.lua --objective time --json
    same "$(json_length results) $(result objective)" "1 time"
}

test_any_every_signature_and_recorded_layout_is_covered() {
    cat >k.lua <<'LUA'
return {
  name = "k", template = "array", dims = { "rows", "cols" }, types = { T = { "f32", "f64" } },
  args = { input("x", "T"), output("y", "T") }, body = "y = x;", sizes = { { 8, 16 } },
}
LUA
    echo '{"kernel": "k", "size": [8, 16], "strides": [[1, 8], null]}' >calls.jsonl
    ok gridtune run k.lua --budget 1
    ok gridtune run k.lua --budget 1 --recorded calls.jsonl
    ok gridtune retime k.lua --json --threshold 1000%
    same "$(json_length results) $(result strides 1) $(result types.T 2)" "3 [[1,8],null] f64"
}

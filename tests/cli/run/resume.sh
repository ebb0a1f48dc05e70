# Nothing finished is lost or measured twice, and nothing stale is reused.
. "$ROOT/tests/cli/run/tuning/common.sh"

FORTY=(-D first=1 -D last=40 -D fault=spin -D culprit=11)

# Starts a tuner in a session of its own, and waits until it is stuck in the eleventh config.
start_and_get_stuck() {
    setsid gridtune run "$TUNING/own.lua" "${FORTY[@]}" >stuck.out 2>stuck.err &
    tuner=$!
    wait_until has_trials 10
}

has_no_process() { ! grep -qsE "^[0-9]+ \(.*\) [^Z] [0-9]+ [0-9]+ $tuner " /proc/[0-9]*/stat; }

# ends_with CODE
ends_with() {
    local code=0
    wait "$tuner" || code=$?
    same $code "$1"
    wait_until has_no_process
}

goes_on_from_there() {
    same "$(sql 'PRAGMA integrity_check') $(trials)" "ok 10"
    expect 1 gridtune query k --n 1024
    tune own "${FORTY[@]}" --timeout 1
    same "$(result evaluated) $(result tried) $(result rejected.timeout)" "30 40 1"
}

test_any_sigkill_loses_no_finished_trial() {
    start_and_get_stuck
    kill -KILL "$tuner"
    ends_with 137
    goes_on_from_there
}

test_ctrl_c_saves_and_leaves_no_process() {
    start_and_get_stuck
    kill -INT -- "-$tuner" # the whole group, as a terminal does
    ends_with 130
    has stuck.err "the 10 finished trials are stored"
    goes_on_from_there
}

test_trials_of_a_stopped_run_do_not_answer_without_their_code() {
    start_and_get_stuck
    kill -TERM "$tuner"
    ends_with 143
    tune own -D first=2 -D last=10 -D fault=spin -D culprit=11 --sizes 2048 --budget 1
    same "$(sql 'SELECT variant_id FROM choices EXCEPT SELECT variant_id FROM code')" ""
    ok gridtune query k --n 1024
}

test_sigterm_saves_and_leaves_no_process() {
    start_and_get_stuck
    kill -TERM "$tuner"
    ends_with 143
    same "$(trials)" 10
}

test_any_second_tuner_waits_for_its_turn() {
    start_and_get_stuck
    gridtune run "$TUNING/own.lua" -D threads=32 --db second.db --json >out 2>err &
    local second=$!
    wait_until grep -q "taking turns" err
    same "$(GRIDTUNE_DB=second.db trials)" 0
    kill -TERM "$tuner"
    wait $second || fail "the second tuner failed"
    same "$(result evaluated)" 1
    ends_with 143
}

# The tuner is held at the GPU's lock, after it has stored its series but before any trial.
start_and_wait_for_turn() {
    ok gridtune doctor --json
    exec 9>"$GRIDTUNE_LOCKS/gridtune-$(json 'devices[0].uuid').lock"
    flock 9
    gridtune run "$TUNING/slopes.lua" --jobs 1 "$@" >held.out 2>held.err 9>&- &
    tuner=$!
    wait_until grep -q "taking turns" held.err
}

test_tuners_meet_in_tmp_unless_told_otherwise() {
    export STANDIN_CARD=$$ TMPDIR=$PWD
    GRIDTUNE_LOCKS=$PWD/missing tune slopes
    has err "cannot lock the GPU in $PWD/missing;"
    GRIDTUNE_LOCKS= tune slopes --force
    ok rm /tmp/gridtune-"$(sql 'SELECT DISTINCT card FROM runs')".{lock,tuners}
}

test_tuner_gives_up_its_turn_while_it_compiles() {
    ok gridtune doctor --json
    local tuners="$GRIDTUNE_LOCKS/gridtune-$(json 'devices[0].uuid').tuners" alone
    # The stand-in would compile it a second time at once, and leave the tuner nothing to wait for.
    sed 's|body = "|&/* STANDIN_DELAY_MS 200 */ |' "$ROOT/lua/examples/swiglu.lua" >swiglu.lua
    has swiglu.lua STANDIN_DELAY_MS
    STANDIN_LOG=$PWD/alone.log ok gridtune run swiglu.lua --sizes 8x256 --json
    alone=$(result tried)
    rm -r "$GRIDTUNE_CACHE"
    STANDIN_LOG=$PWD/shared.log ok python3 -c 'import fcntl, subprocess, sys
present = open(sys.argv[1])
fcntl.lockf(present, fcntl.LOCK_SH, 1, 1)
sys.exit(subprocess.call(sys.argv[2:]))' "$tuners" gridtune run swiglu.lua --sizes 8x256 --db shared.db --json
    same "$(result tried) $(result verified)" "$alone 1"
    # It sets the size up again for the configs round the best.
    [ "$(grep -c _naive shared.log)" -gt "$(grep -c _naive alone.log)" ] || fail "it kept the GPU"
}

test_forgetting_another_kernel_does_not_disturb_a_run() {
    tune slopes -D name=other
    start_and_wait_for_turn
    ok gridtune forget other
    flock -u 9
    ends_with 0
    ok gridtune query k --n 1024
}

test_run_whose_results_are_forgotten_meanwhile_says_so() {
    tune slopes
    start_and_wait_for_turn --sizes 4096
    ok gridtune forget k
    flock -u 9
    ends_with 2
    has held.err "were deleted during this run"
    same "$(trials)" 0
}

test_any_rerun_measures_and_compiles_nothing() {
    tune acts -D wrong=64 --sizes 1024,3000
    local before
    before="$(result config) $(result time_us) $(trials)"
    rm -r "$GRIDTUNE_CACHE"
    tune acts -D wrong=64 --sizes 1024,3000
    [ ! -e "$GRIDTUNE_CACHE" ] || fail "something was compiled"
    same "$(result evaluated) $(result evaluated 1)" "0 0"
    same "$(result config) $(result time_us) $(trials)" "$before"
}

test_any_space_that_grows_and_shrinks() {
    tune own -D first=33 -D last=44
    same "$(result evaluated)" 12
    tune own -D first=33 -D last=46
    same "$(result evaluated) $(result tried)" "2 14"
    local winner
    winner=$(result config.threads)
    tune own -D "threads=$(seq 33 46 | grep -vx "$winner" | xargs)"
    same "$(result evaluated) $(result tried)" "0 13"
    ok gridtune query k --n 1024 --json
    [ "$(json config.threads)" != "$winner" ] || fail "the removed config still answers"
}

test_removed_config_answers_at_no_size_and_can_come_back() {
    tune slopes
    tune slopes -D without=512 --sizes 1024
    ok gridtune query k --n 2^14 --json
    same "$(json config.block_size)" 192
    tune slopes --sizes 1024
    same "$(result evaluated)" 0
    ok gridtune query k --n 2^14 --json
    same "$(json config.block_size)" 512
}

test_budget_adds_trials_and_force_measures_again() {
    tune own -D last=12 --budget 5
    same "$(result evaluated)" 5
    tune own -D last=12 --budget 5
    same "$(result evaluated) $(result tried)" "5 10"
    tune own -D last=12 --force
    same "$(result evaluated) $(result tried)" "12 12"
}

# retunes_after FILE SED_SCRIPT
retunes_after() {
    sed -i "$2" "project/$1"
    ok gridtune run project/k.lua --json
    [ "$(result evaluated)" = 1 ] || fail "stale results were kept after $2"
}

test_every_part_of_a_definition_is_in_the_key() {
    mkdir project
    echo '#define ONE 1' >project/one.h
    cat >project/k.cu <<'END'
#include "one.h"
extern "C" __global__ void k(int *y, const int *x) { y[threadIdx.x] = x[threadIdx.x] * ONE; }
END
    cat >project/k.lua <<'END'
return {
  name = "k", source = file("k.cu"), sizes = { 32 }, flags = { "-DUNUSED=1" },
  args = { output("y", "i32"), input("x", "i32", { fill = 3 }) },
  launch = { block = { 32 }, shared = 0 },
  reference = function(a, n) for i = 0, n - 1 do a.y[i] = a.x[i] end end,
}
END
    retunes_after k.lua ''
    retunes_after k.cu 's/\* ONE/\/ ONE/'
    retunes_after one.h 's/1/(2 - 1)/'
    retunes_after k.lua 's/"y", "i32"/"y", "u32"/'
    retunes_after k.lua 's/UNUSED=1/UNUSED=2/'
    retunes_after k.lua 's/shared = 0/shared = 16/'
    retunes_after k.lua 's/fill = 3/fill = 4/'
    retunes_after k.lua 's/= a.x\[i\]/= 4/'
    mv project moved
    sed -i '1i -- A comment.' moved/k.lua
    ok gridtune run moved/k.lua --json
    same "$(result evaluated)" 0
}

test_only_the_definition_tuned_last_answers() {
    tune slopes
    tune slopes -D edition=2 --sizes 1024
    same "$(result evaluated)" 3
    ok gridtune query k --n 2^14 --json
    same "$(json match) $(json tuned_size)" "far [1024]"
    tune slopes --sizes 1024
    same "$(result evaluated)" 0
    ok gridtune query k --n 2^14 --json
    same "$(json match)" exact
}

test_changed_body_is_tuned_again() {
    for body in "c = a + b;" "c = a - b;"; do
        map_script k.lua "$body"
        ok gridtune run k.lua --jobs 1 --json
        same "$(result evaluated)" 2
    done
}

test_second_card_of_a_model_reuses_its_results() {
    export STANDIN_DEVICES="Twin:90:2;Twin:90:2"
    tune own -D threads=32
    tune own -D "threads=32 64" --device 1
    same "$(result evaluated) $(sql 'SELECT count(DISTINCT card) FROM runs')" "1 2"
}

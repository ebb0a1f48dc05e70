# Configs that are wrong, crash, hang or cannot run: each is that config's outcome and no more.
. "$ROOT/tests/cli/run/tuning/common.sh"

# The reference is the constant 5, which only a candidate that starts from y = 3 can match.
test_any_in_place_candidates_start_from_the_same_data() {
    tune acts --sizes 1024,3000
    same "$(result evaluated) $(result rejections) $(result rejections 1)" "5 [] []"
}

test_any_output_of_an_earlier_config_does_not_hide_a_gap() {
    for order in "32 64" "64 32"; do
        tune own -D "threads=$order" -D fault=half -D culprit=64 --force
        rejects threads=64 wrong "512 of 1024 elements were never written, from out[512]"
    done
}

test_any_idle_and_oversized_configs_have_a_reason_and_no_time() {
    tune own -D "threads=64 2048 32" -D fault=idle -D culprit=64
    same "$(result config.threads) $(result rejected.wrong) $(result rejected.no_launch)" "32 1 1"
    has out "a block of 2048 threads is more than the 1024"
    same "$(sql "SELECT count(*) FROM trials WHERE time_us IS NULL AND detail <> ''")" 2
}

test_any_wrong_first_config_does_not_set_the_standard() {
    tune acts -D wrong=32 -D fast=64
    rejects block_size=32 wrong "y[0] is 3 where the reference has 5"
    same "$(result tried)" 5
}

test_any_config_that_is_wrong_only_at_an_awkward_size_is_rejected() {
    tune acts -D wrong_at_7=64
    rejects block_size=64 wrong "at size 7"
}

test_any_stray_write_is_caught() {
    tune own -D "threads=64 32" -D fault=stray -D culprit=64
    rejects threads=64 wrong "past the end of out"
}

test_any_changed_input_is_caught_and_restored() {
    tune own -D "threads=64 32" -D fault=tamper -D culprit=64
    rejects threads=64 wrong "it changes its input"
}

test_any_sums_in_two_orders_pass_and_a_dropped_block_fails() {
    cat >k.lua <<'END'
return {
  name = "k", template = "reduce", sizes = { 32768 }, accumulator = "f32",
  args = { input("x", "f32", { fill = { -1, 1 } }), output("s", "f32") },
  body = "s = blockDim.x == 96 && blockIdx.x == 1 ? 0 : x;", identity = 0, combine = "lhs + rhs",
  space = { block_size = { 64, 96, 128 } },
}
END
    ok gridtune run k.lua --jobs 1 --json
    rejects block_size=96 wrong "s[0] is"
}

test_any_trap_marks_one_config() {
    tune acts -D trap=96
    rejects block_size=96 crash "the kernel"
    same "$(result tried)" 5
    ok gridtune query k --n 1024
}

# The first run is there so that the stand-in's slow loading of a new module is not under test.
test_any_spin_times_out() {
    tune own -D "threads=32"
    tune own -D "threads=32 64 96" -D fault=spin -D culprit=64 --timeout 1
    rejects threads=64 timeout "no result within 1 s"
    same "$(result tried)" 3
}

test_any_run_in_which_nothing_passes_exits_1_and_is_tried_again() {
    for _ in first second; do
        expect 1 gridtune run "$TUNING/own.lua" -D threads=64 -D fault=idle -D culprit=64 --json
        has err "no winner"
        same "$(result evaluated) $(result config)" "1 null"
    done
    expect 1 gridtune query k --n 1024
}

test_any_size_that_does_not_fit_is_skipped_with_the_numbers() {
    tune acts --sizes 1024,2^38
    same "$(json 'skipped[0].size') $(result size)" "[274877906944] [1024]"
    same "$(json_length results)" 1
    has out "it needs 3.0 TiB of device memory"
    has out "is free"
}

test_sizes_after_a_failed_allocation_are_tuned() {
    STANDIN_FAIL=cuMemAlloc:2:2 tune acts --sizes 1024,2048
    same "$(json 'skipped[0].size') $(result size)" "[1024] [2048]"
}

test_reference_that_traps_blames_no_config() {
    map_script k.lua "if (blockDim.x == 256) __trap(); c = a;"
    expect 1 gridtune run k.lua --jobs 1
    has err "the reference crashed"
    same "$(trials)" 0
}

test_compiler_crash_and_error_are_outcomes() {
    map_script k.lua "c = a + b + CRASH;" \
        'space = { CRASH = { 0, "STANDIN_COMPILER_CRASH", "undeclared" } }'
    ok gridtune run k.lua --json
    same "$(result config.CRASH) $(result rejected.no_compile)" "0 2"
    has out "the compiler crashed (Segmentation fault)"
    has out 'k.lua:4: error: identifier \"undeclared\" is undefined'
}

test_bad_variant_does_not_take_its_program_down() {
    map_script k.lua "c = a + b;" "space = { block_size = { 64, 2048 } }"
    ok gridtune run k.lua --jobs 1 --json
    same "$(result config.block_size) $(result 'rejections[0].config.block_size')" "64 2048"
}

# Each screening has two samples, so the third belongs to the second config.
test_fault_during_screening_marks_that_config() {
    STANDIN_FAIL=cuGraphLaunch:3:719 STANDIN_FAIL_ONCE=failed tune acts
    same "$(result rejected.crash) $(result tried)" "1 5"
}

test_leader_that_faults_in_the_final_yields_to_the_next() {
    STANDIN_FAIL=cuGraphLaunch:12:719 STANDIN_FAIL_ONCE=failed tune acts -D fast=96
    rejects block_size=96 crash 719
    same "$(result config.block_size)" 160
}

# At this size all five tie, and so share the round that fails.
test_fault_in_a_shared_round_that_does_not_recur_blames_nobody() {
    STANDIN_FAIL=cuGraphLaunch:12:719 STANDIN_FAIL_ONCE=failed tune acts --sizes 32
    [ -e failed ] || fail "no fault was injected"
    same "$(result ties) $(result rejections)" "4 []"
}

# As when a kernel needs more local memory than is left, which only the launch finds out.
test_launch_that_the_driver_refuses_marks_one_config() {
    STANDIN_FAIL=cuLaunchKernelEx:1:701 tune acts --chained
    same "$(result rejected.no_launch) $(result tried)" "1 5"
    has out "701"
}

test_train_that_the_driver_refuses_marks_one_config() {
    STANDIN_FAIL=cuGraphInstantiateWithFlags:2:2 tune acts
    same "$(result rejected.no_launch) $(result tried)" "1 5"
}

test_every_kernel_of_a_module_that_does_not_load_gives_the_cause() {
    STANDIN_FAIL=cuModuleLoadData:3:222 expect 1 gridtune run "$TUNING/acts.lua" --jobs 1 --json
    same "$(sql "SELECT count(*) FROM trials WHERE detail LIKE '%cuModuleLoadData%222%'")" 5
}

test_too_many_registers_are_skipped_with_the_numbers() {
    STANDIN_REGISTERS=128 tune own -D "threads=1024 32"
    rejects threads=1024 no_launch "1024 threads x 128 registers = 131072"
}

test_gpu_that_cannot_be_used_exits_3() {
    STANDIN_FAIL=cuDevicePrimaryCtxRetain:1:46 expect 3 gridtune run "$TUNING/own.lua" -D last=1
    has err "cannot use the GPU"
    same "$(trials)" 0
}

test_a_crash_while_an_inout_is_timed_names_its_own_results() {
    STANDIN_FAIL=cuGraphLaunch:1:719 expect 1 gridtune run saxpy.lua --sizes 64 --budget 1
    has err "which meet their own results in an inout"
    STANDIN_FAIL=cuGraphLaunch:1:719 expect 1 gridtune run vadd.lua --sizes 64 --budget 1
    has err "the kernel failed"
    lacks err inout
}

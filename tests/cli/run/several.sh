# One run of several scripts.
. "$ROOT/tests/cli/run/tuning/common.sh"

two_scripts() {
    map_script one.lua "c = a + b;" 'name = "one"'
    map_script two.lua "c = a - b;" 'name = "two"'
}

test_any_each_script_is_tuned_and_reported() {
    two_scripts
    ok gridtune run two.lua one.lua --budget 1 --json
    same "$(json 'scripts[0].script') $(json 'scripts[0].error') $(json 'scripts[1].run.kernel')" "two.lua null one"
    ok gridtune run one.lua two.lua --strategy none
    same "$(grep -oE '^(one|two) on' out | xargs)" "one on two on"
    map_script three.lua "c = a * b;" 'name = "three"'
    ok gridtune run three.lua --budget 1
    ok gridtune report one three
    has out "one"
    has out "three"
    lacks out ">two"
    expect 1 gridtune report one absent
}

test_a_script_that_fails_does_not_stop_the_others() {
    two_scripts
    map_script bad.lua "c = a + nothing;" 'name = "bad"'
    expect 1 gridtune run bad.lua absent.lua one.lua --budget 1 --json
    has err "2 of 3 scripts failed"
    has err "absent.lua failed: cannot read"
    json 'scripts[0].error' >reason
    has reason nothing
    ok gridtune query one --n 1024
}

test_a_failure_that_all_share_keeps_its_exit_code() {
    two_scripts
    STANDIN_DEVICES= expect 3 gridtune run one.lua two.lua
    lacks err "scripts failed"
    expect 2 gridtune run one.lua two.lua --name k
    has err "--name is for one script at a time"
}

test_the_first_script_gets_the_time_first() {
    two_scripts
    map_script slow.lua $'#ifdef DELAY\nc = a + b;\n#endif' "space = { DELAY = { 'STANDIN_DELAY_MS 600000' } }"
    expect 1 gridtune run slow.lua one.lua --budget 0.5s --jobs 1
    has err "one.lua failed: the time budget was spent before its turn"
}

contexts() { grep '^context' log | sort -u | wc -l; }

# Each size takes 3 MiB of the 5, so no script may keep its buffers after its turn.
test_all_scripts_sizes_and_types_share_one_context() {
    two_scripts
    map_script typed.lua "c = a * b;" 'name = "typed", types = { T = { "f32", "f64" } },
        args = { input("a", "T"), input("b", "f32"), output("c", "f32") }'
    STANDIN_LOG=$PWD/log STANDIN_MEMORY_MB=5 ok gridtune run one.lua typed.lua two.lua --sizes 2^17,200000 --l2 warm --jobs 4
    same "$(contexts) $(sql "SELECT count(*) FROM trials WHERE outcome = 'ok'")" "1 16"
    lacks err "another gridtune"
}

test_any_crash_or_wrong_result_stays_with_its_script() {
    two_scripts
    map_script trap.lua "if (blockDim.x == 64) __trap(); c = a;" 'name = "trap"'
    map_script wrong.lua "c = blockDim.x == 128 ? b : a;" 'name = "wrong"'
    ok gridtune run wrong.lua one.lua trap.lua two.lua --jobs 2 --json
    for script in 0 1 2 3; do
        json "scripts[$script].run.results[0].rejected" >>found
    done
    same "$(grep -noE '(wrong|crash)":[1-9]' found | tr -d '"' | xargs)" "1:wrong:1 3:crash:1"
    same "$(json 'scripts[0].run.results[0].config.block_size') $(json 'scripts[2].run.results[0].config.block_size')" "64 128"
}

test_script_that_can_be_read_only_once_gets_its_own_worker() {
    two_scripts
    mkfifo pipe.lua
    cat one.lua >pipe.lua &
    STANDIN_LOG=$PWD/log ok gridtune run pipe.lua two.lua
    same "$(contexts) $(trials)" "2 4"
}

test_tuner_that_is_killed_in_its_turn_does_not_stop_the_others() {
    two_scripts
    map_script slow.lua "c = a;" 'name = "slow", space = { block_size = { 96 } },
        body = "for (volatile long k = 0; blockDim.x == 96 && !i && k < 5000000000; k++) {} c = a;"'
    STANDIN_LOG=$PWD/log gridtune run slow.lua one.lua --jobs 1 >out 2>err &
    wait_until grep -qs 'block 96' log
    kill -KILL "$(awk '{ print $NF }' /proc/$!/task/$!/children)"
    expect 1 wait $!
    has err "slow.lua failed: its tuner died"
    ok gridtune query one --n 1024
}

test_script_that_is_edited_meanwhile_is_checked_as_it_was_read() {
    two_scripts
    cat >k.lua <<'END'
print("read")
return {
  name = "k", kernel = "k", sizes = { 1 }, args = { output("y", "i32") }, space = { N = { 2, 3 } },
  source = '// STANDIN_DELAY_MS 1500\nextern "C" __global__ void k(int *y) { *y = N; }',
  launch = { block = 1, grid = 1 }, reference = { config = { N = 9 } },
  verify = function(got, _, p) return got.y[0] == p.N end,
}
END
    gridtune run k.lua one.lua >out 2>err &
    wait_until grep -qs read err
    sed -i 's/2, 3/1, 2, 3/' k.lua
    wait $!
    same "$(sql "SELECT count(*) FROM trials WHERE outcome = 'ok'")" 4
}

test_script_prints_once_as_it_loads_and_also_as_it_fills() {
    two_scripts
    map_script k.lua "c = a;" 'sizes = print("loading") or { 8 },
        args = { input("a", "f32", { fill = function() print("filling") return 1 end }), output("c", "f32") }'
    ok gridtune run k.lua one.lua
    same "$(grep -c loading err)" 1
    has err filling
}

test_busy_gpu_is_still_noticed_after_a_crash() {
    two_scripts
    map_script trap.lua "if (blockDim.x == 64) __trap(); c = a;" 'name = "trap"'
    STANDIN_NVML_PROCESSES=2 ok gridtune run trap.lua one.lua --jobs 1 --json
    same "$(json 'scripts[1].run.results[0].flagged.busy')" 2
}

# libgridtune and the machine around it: the program's own use of CUDA, and unusual GPUs.
. "$ROOT/tests/gpu/apps/kernels.sh"

# CLIENT WORD...: with what reached the stand-in driver in the file `log`.
logged() {
    : >log
    STANDIN_LOG=$PWD/log ok "$BUILD/tests/cli/runtime/$1_client" "${@:2}"
}

test_no_call_changes_the_threads_context() {
    tune_sum
    tune_weigh
    STANDIN_DEVICES="Stand-in GPU:90:2;Second:90:4" logged host contexts
    has log "left 0 bytes, 0 modules, 0 streams"
}

test_a_query_does_not_start_a_driver_that_is_only_loaded() {
    STANDIN_DEVICES=Elsewhere:80:2 tune_vadd
    logged host query
    same "$(cat out)" "exact from Elsewhere"
    has log left # so the driver was there
    lacks log init
    logged host query start
    same "$(cat out)" "borrowed from Elsewhere"
    has log init
}

test_a_cubin_of_the_same_major_version_goes_before_ptx() {
    local tuned here form
    while read -r tuned here form; do
        export GRIDTUNE_DB=$PWD/$tuned.db
        STANDIN_DEVICES=Tuned:$tuned:2 tune_vadd
        STANDIN_DEVICES=Here:$here:2 logged launch offsets 4096 0 0 0
        same "$here $(grep ^module log | cut -d ' ' -f 2 | sort -u)" "$here $form"
    done <<'CASES'
80 86 cubin
80 89 cubin
80 90 ptx
86 80 ptx
CASES
}

test_an_integrated_gpu_has_no_peak_and_its_memory_is_tried() {
    export STANDIN_MEMORY_MB=4
    tune_vadd --json --db separate.db
    [ "$(json 'results[0].peak_share')" != null ] || fail "a separate GPU has a peak"
    # Its arrays need more than the half of the memory that looks free.
    STANDIN_INTEGRATED=1 tune_vadd --json --sizes 4096,150000
    same "$(json 'results[1].peak_share') $(json_length skipped)" "null 0"
    [ "$(json 'results[1].gbps')" != null ] || fail "its bandwidth was measured"
    same "$(sql 'SELECT peak_gbps = 0 FROM devices')" 1
    ok gridtune explain vadd --json
    same "$(json winner.peak_share)" null
    STANDIN_INTEGRATED=1 ok gridtune doctor
    lacks out GB/s
}

# libgridtune, through query_client.c and launch_client.c, which hold most of the checks.
. "$ROOT/tests/gpu/apps/kernels.sh"

query() { ok "$BUILD/tests/cli/runtime/query_client" "$@"; }
launch() { ok "$BUILD/tests/cli/runtime/launch_client" "$@"; }

# The same, with what reached the stand-in driver in the file `log`.
launch_logged() {
    : >log
    STANDIN_LOG=$PWD/log launch "$@"
}

# A query client that is not linked to any driver, in a folder with all that it needs.
build_plain_client() {
    cp "$BUILD/libgridtune.so" "$1/libgridtune.so.0"
    ok cc $SANITIZED -I"$ROOT/include" "$ROOT/tests/cli/runtime/query_client.c" "$1/libgridtune.so.0" -pthread -ldl \
        -Wl,-rpath,"$1",--allow-shlib-undefined -o "$1/client"
}

test_any_launch_is_exact_at_every_alignment_and_in_place() {
    tune_vadd
    ok gridtune pin vadd --config vector_width=4
    launch alignment
    launch aliasing
    launch new_thread
}

test_any_launch_stays_in_bounds() {
    tune_increment
    for loop in one_shot grid_stride; do
        ok gridtune pin increment --config loop=$loop
        launch bounds 0 1 3 7 498 511 512 513 39001
    done
}

test_any_tuning_leaks_no_state_into_a_launch() {
    tune_saxpy
    launch saxpy
}

test_any_a_pinned_reduction_repeats_bit_for_bit() {
    tune_sum
    ok gridtune pin sum --config block_size=128
    launch sum_bits
    mv out before
    tune_sum --force --sizes 4096,16384
    query show sum 40000
    has out "pinned"
    has out "block 128"
    launch sum_bits
    same "$(cat before out | uniq -c | awk '{ print $1 }')" 4
}

test_any_reductions_take_any_size_stream_and_workspace() {
    tune_sum
    launch sum_sizes
    launch sum_streams
    STANDIN_DEVICES="Wide:90:64" launch sum_workspace # where the grid fills the workspace
}

test_any_an_own_kernel_runs_only_as_it_was_verified() {
    tune_weigh
    launch own
}

test_any_chained_launches_keep_their_order() {
    need_chaining
    tune_vadd --chained
    launch_logged chain
    [ "$ON_GPU" = 1 ] || same "$(grep -c ' chained$' log)" 50
}

test_nothing_is_launched_for_no_elements() {
    tune_increment
    launch_logged bounds 0
    has log "module cubin"
    lacks log launch
}

test_misaligned_arrays_step_down_to_a_narrower_variant() {
    tune_vadd
    local grid offsets
    while read -r grid offsets; do
        launch_logged offsets 4096 $offsets
        has log "grid $grid 1 1"
    done <<'CASES'
16 0 0 0
16 3 3 3
32 2 0 0
32 1 1 3
64 0 1 0
CASES
}

test_an_untuned_gpu_borrows_from_the_most_similar() {
    STANDIN_DEVICES="Small:75:2" tune_vadd -D loop=grid_stride
    STANDIN_DEVICES="Large:90:16" tune_vadd -D loop=grid_stride
    STANDIN_DEVICES="Tiny:80:3" launch_logged offsets 30000 0 0 0
    has out "borrowed from Small, grid 6"
    has log "module ptx"
    lacks log "module cubin"
    has log "grid 6 1 1"
    STANDIN_DEVICES="Larger:90:20" launch_logged offsets 30000 0 0 0
    has out "borrowed from Large, grid 40"
    has log "module cubin 90"
    has log "grid 40 1 1"
    query show vadd 30000 Elsewhere 100 24
    has out "borrowed nearest from Large, grid 48"
    query show vadd 4096 small
    has out "exact exact from Small"
}

test_loading_fails_clearly() {
    tune_vadd
    STANDIN_DEVICES="Ancient:35:2" launch load vadd
    has out "status 1: cannot load 'vadd', as tuned on Stand-in GPU"
    has out "this GPU is sm_35"
    STANDIN_DEVICES="Other:89:2" STANDIN_FAIL=cuModuleLoadData:1:222 launch load vadd
    has out "status 5: cannot load 'vadd'"
    has out 222
    STANDIN_DEVICES= launch load vadd
    has out "status 3: no GPU"
    launch load vsub
    has out "status 1:"
    STANDIN_FAIL=cuLaunchKernel:1:701 expect 1 "$BUILD/tests/cli/runtime/launch_client" offsets 8 0 0 0
    has err "launching 'vadd' failed: scripted failure (701)"
}

test_a_load_that_fails_at_any_driver_call_names_it_and_leaks_nothing() {
    tune_sum
    local call nth reported=0
    for call in $(driver_calls | grep -vx cuModuleUnload); do
        for nth in 1 2; do
            STANDIN_FAIL=$call:$nth:999 launch_logged load sum
            has log "left 0 bytes, 0 modules, 0 streams"
            grep -q '^status 0' out || { has out "$call failed" && reported=$((reported + 1)); }
        done
    done
    [ $reported -ge 15 ] || fail "only $reported failures were noticed"
}

test_a_kernel_on_another_gpu_leaves_the_context_as_it_is() {
    tune_vadd
    STANDIN_DEVICES="Stand-in GPU:90:2;Second:89:4" launch_logged second_gpu
    has log "module ptx"
}

test_queries_give_the_commands_answer() {
    tune_vadd --sizes 64,4096
    local n
    for n in 0 64 1000 4096 1000000; do
        ok gridtune query vadd --n $n --json
        local wanted
        wanted="$(json match) $(json size_match) from Stand-in GPU, grid $(json 'grid[0]'), block 64"
        query show vadd $n
        same "$(head -n 1 out)" "$wanted"
    done
    has out "far far"
}

test_queries_survive_misuse_other_versions_and_threads() {
    query show vadd 1
    has out "status 1: there are no results"
    [ ! -e "$GRIDTUNE_DB" ] || fail "a query created the database"
    seq 1000 >text
    GRIDTUNE_DB=text query show vadd 1
    has out "status 4:"
    tune_vadd
    for scenario in fields misuse growth threads; do query $scenario; done
}

test_a_query_needs_no_driver_and_no_right_to_write() {
    need_stranger
    mkdir shipped
    export GRIDTUNE_DB=$PWD/shipped/results.db
    tune_vadd
    build_plain_client "$PWD/shipped"
    chmod -R a-w shipped
    ! "${stranger[@]}" touch shipped/new 2>/dev/null || skip "this folder ignores its mode"
    ok "${stranger[@]}" shipped/client show vadd 4096
    has out "exact exact from Stand-in GPU"
    has out "driver untouched"
}

test_eight_tuners_fill_one_database_while_it_is_read() {
    GRIDTUNE_DB=$PWD/warm-up.db tune_vadd
    "$BUILD/tests/cli/runtime/query_client" watch vadd finished 2>watch.log &
    local reader=$! writers=() i failed=0
    for i in 1 2 3 4 5 6 7 8; do
        STANDIN_CARD=$((100 + i)) gridtune run vadd.lua --sizes $((1000 * i)) >"log$i" 2>&1 &
        writers+=($!)
    done
    for i in "${writers[@]}"; do wait "$i" || failed=1; done
    touch finished
    wait $reader || fail "the reader failed: $(cat watch.log)"
    [ $failed = 0 ] || fail "a tuner failed: $(cat log?)"
    same "$(sql 'SELECT count(*) FROM winners')" 8
    same "$(sql "SELECT count(*) FROM trials WHERE live AND outcome = 'ok'")" 24
    same "$(sql 'PRAGMA integrity_check')" ok
}

needs_plain_build() { [ -z "${LLVM_PROFILE_FILE:-}" ] || skip "counting lines links in a library that prints"; }

test_the_libraries_export_the_header_and_nothing_else() {
    needs_plain_build
    sed -n 's/^GT_API .*[ *]\(gt_[a-z0-9_]*\)(.*/\1/p' "$ROOT/include/gridtune.h" | sort >declared
    has declared gt_launch
    nm -D --defined-only "$BUILD/libgridtune.so" | awk '{ print $3 }' | sort >shared
    nm -g --defined-only "$BUILD/libgridtune.a" | awk 'NF == 3 { print $3 }' | sort >static
    ok diff declared shared
    ok diff declared static
}

test_the_library_cannot_print_or_exit_and_needs_only_sqlite() {
    needs_plain_build
    nm -D -u "$BUILD/libgridtune.so" | sed 's/.* //; s/@.*//' >imports
    has imports sqlite3_open_v2
    local loud='v?[fd]?printf|f?puts|f?putc|putchar|f?write|perror|stdout|stderr|syslog'
    expect 1 grep -Ex "_*($loud|exit|Exit|abort|assert_fail|raise|fork|system)(_chk)?" imports
    readelf -d "$BUILD/libgridtune.so" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p' >needed
    has needed libsqlite3
    expect 1 grep -Ev '^(lib(sqlite3|c|m|dl|pthread|asan|ubsan)\.|ld-linux)' needed
}

test_the_library_is_usable_from_cpp() {
    tune_vadd
    cat >main.cpp <<'CPP'
#include <gridtune.h>
int main() {
    gt_db *db = nullptr;
    gt_options options = GT_OPTIONS_INIT;
    gt_answer answer = GT_ANSWER_INIT;
    const bool failed = gt_open(nullptr, &db) || gt_query(db, "vadd", 1, &options, &answer);
    gt_close(db);
    return failed ? 1 : answer.block[0];
}
CPP
    ok c++ $SANITIZED -std=c++11 -Wall -Wextra -Wshadow -pedantic -Werror -I"$ROOT/include" main.cpp \
        -L"$BUILD" -lgridtune -Wl,-rpath,"$BUILD",--allow-shlib-undefined
    expect 64 ./a.out
}

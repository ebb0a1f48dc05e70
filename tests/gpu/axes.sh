# The examples with totals along any dim, scans, stencils and the narrow types, on a real GPU.
. "$ROOT/tests/gpu/arrays.sh"

declare -A SIZES=([column_sum]=512x200,20000x64 [batchnorm]=8x16x7x7,32x3x32x32 [argmax]=32x200,3x65536
    [cumsum]=32x200,2x100000 [quantize_fp8]=32x200,8x4096 [dropout]=64x1024 [heat3d]=20x33x72)

# EXAMPLE:SCHEDULE:SIZE
SCRATCH_CASES="column_sum:columns:20000x64 batchnorm:segments:32x3x64x64 argmax:split:3x65536 cumsum:relay:2x200000"
OTHER_CASES="cumsum:scan:65x1000 quantize_fp8:rows:33x1000 dropout:strips:33x1000 heat3d:stencil:20x33x72"

axis_examples_agree() { # TYPE EXAMPLE...
    need_torch
    for name in "${@:2}"; do tune_cleanly "$name.lua" -D type="$1" --sizes "${SIZES[$name]}" --budget 8; done
    ok python3 "$ROOT/tests/gpu/arrays/axes.py" "$@"
    has out "all agree"
}

test_the_axis_examples_agree_with_pytorch_in_bf16() { axis_examples_agree bf16 batchnorm argmax quantize_fp8 dropout; }
test_the_axis_examples_agree_with_pytorch_in_f32() { axis_examples_agree f32 batchnorm column_sum cumsum heat3d; }

# Each case gets the database SCHEDULE.db, and a pin on the config that shares a row among most blocks.
pin_schedules() { # CASE...
    local item name schedule size blocks GRIDTUNE_DB
    for item; do
        IFS=: read -r name schedule size <<<"$item"
        export GRIDTUNE_DB=$PWD/$schedule.db
        sed "s/^return {/& space = { schedule = \"$schedule\" },/" "$ROOT/lua/examples/$name.lua" >"$name.lua"
        tune_cleanly "$name.lua" -D type=f32 --sizes "$size" --budget 5
        blocks=$(sql "SELECT coalesce(',row_blocks=' || max(json_extract(config, '\$.row_blocks')), '') FROM variants v
                      JOIN trials ON variant_id = v.id WHERE json_extract(config, '\$.schedule') = '$schedule'")
        ok gridtune pin "$name" --config "schedule=$schedule$blocks"
        ok gridtune query "$name" --n "$size" --json
        same "$(json config.schedule)" "$schedule"
    done
}

test_scratch_memory_serves_concurrent_streams_and_graphs() {
    need_torch
    pin_schedules $SCRATCH_CASES
    ok python3 "$ROOT/tests/gpu/arrays/streams.py" f32 $SCRATCH_CASES
    has out "all agree"
}

test_the_axis_examples_pass_the_sanitizers() {
    use_python_package
    need_sanitizer
    pin_schedules $SCRATCH_CASES $OTHER_CASES
    for tool in memcheck racecheck; do
        ok compute-sanitizer --tool $tool --error-exitcode 9 \
            "$(python3 -c 'import sys; print(sys.executable)')" "$ROOT/tests/gpu/arrays/bare.py" $SCRATCH_CASES $OTHER_CASES
        has out "all launched"
    done
}

test_the_conjugate_gradient_solver_converges() {
    need_nvcc
    for name in cg_apply cg_residual cg_direction; do
        ok gridtune run "$ROOT/docs/examples/cg/$name.lua" --l2 warm --sizes 64x64x64 --budget 8
        ok gridtune export $name --l2 warm -o $name.cuh
    done
    same "$(sql "SELECT count(*) FROM trials WHERE outcome <> 'ok'")" 0
    ok "$CUDA/bin/nvcc" -arch=native -Werror all-warnings -I. "$ROOT/docs/examples/cg/solve.cu" -o solve
    for side in 1 7 64 101; do
        ok ./solve $side
        has out "converged after"
    done
}

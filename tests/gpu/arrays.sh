# The array template on a real GPU: against PyTorch, past 2^32 elements, and under the sanitizers.
. "$ROOT/tests/gpu/apps/kernels.sh"
. "$ROOT/tests/cli/generate/arrays.sh"

ROW_EXAMPLES="softmax rmsnorm add_rmsnorm layernorm softmax_backward rmsnorm_backward broadcast_gelu swiglu array_transpose"

need_torch() {
    use_python_package
    python3 -c "import importlib.util, sys; sys.exit(not importlib.util.find_spec('torch'))" || skip "Python has no torch"
}

tune_cleanly() {
    ok gridtune run "$@"
    same "$(sql "SELECT count(*) FROM trials WHERE outcome <> 'ok'")" 0
}

examples_agree() { # TYPE
    need_torch
    for name in $ROW_EXAMPLES; do tune_cleanly "$name.lua" -D type="$1" --sizes 32x200,8x4096,4x40000 --budget 8; done
    ok python3 "$ROOT/tests/gpu/arrays/examples.py" "$1"
    has out "all agree"
}

test_the_examples_agree_with_pytorch_in_bf16() { examples_agree bf16; }
test_the_examples_agree_with_pytorch_in_f32() { examples_agree f32; }

test_arrays_past_32_bits_are_right() {
    need_torch
    for case in add turn centre; do tune_cleanly "$ROOT/tests/gpu/arrays/huge.lua" -D case=$case; done
    ok python3 "$ROOT/tests/gpu/arrays/huge.py"
    has out "all agree"
}

test_an_exported_header_takes_shapes_and_strides() {
    need_nvcc
    tune_cleanly softmax.lua -D type=f32 --sizes 4x40000
    ok gridtune export softmax -o softmax.cuh
    ok "$CUDA/bin/nvcc" -arch=native -Werror all-warnings -I. "$ROOT/tests/gpu/arrays/header.cu" -o header
    ok ./header
    has out right
}

need_sanitizer() {
    command -v compute-sanitizer >/dev/null || skip "compute-sanitizer is not installed"
    schedule_is_right scale general 2x2x2 1
    compute-sanitizer "$BUILD/tests/cli/generate/array_client" calls scale 1x1x1 >out 2>err || true
    ! grep -q "Device not supported" out || skip "compute-sanitizer does not support this GPU"
}

schedules_pass() { # TOOL FIRST: every other one, since they take minutes
    need_sanitizer
    for test in $(grep -oE '^test_any_\w+' "$ROOT/tests/cli/generate/arrays.sh" | sed -n "$2~2p"); do
        CHECKER="compute-sanitizer --tool $1 --error-exitcode 9" $test
    done
}

test_half_the_schedules_pass_memcheck() { schedules_pass memcheck 1; }
test_the_other_schedules_pass_memcheck() { schedules_pass memcheck 2; }
test_half_the_schedules_pass_racecheck() { schedules_pass racecheck 1; }
test_the_other_schedules_pass_racecheck() { schedules_pass racecheck 2; }

examples_pass_the_sanitizers() { # KIND EXAMPLE...: the latter get bad indices too
    need_sanitizer
    use_torch
    "tune_$1_examples" --budget 6
    export PYTORCH_NO_CUDA_MEMORY_CACHING=1 # so that each tensor has bounds of its own
    local check=(compute-sanitizer --error-exitcode 9 --report-api-errors no --kernel-name kns=_kernel)
    for tool in memcheck racecheck; do ok "${check[@]}" --tool $tool "$PYTHON" -m unittest "torch_$1.Examples"; done
    for name in "${@:2}"; do
        "${check[@]}" --tool memcheck "$PYTHON" -m torch_bad_index "$name" >out 2>err || true # it stops at the assertion
        has out "Warp assert"
        lacks out "Invalid __global__"
        "${check[@]}" --tool racecheck "$PYTHON" -m torch_bad_index "$name" >out 2>err || true
        has err 'out of range` failed'
        has out "RACECHECK SUMMARY: 0 hazards"
    done
}

test_the_indexed_examples_pass_memcheck_and_racecheck() { examples_pass_the_sanitizers indexed embedding; }

test_the_irregular_examples_pass_memcheck_and_racecheck() {
    examples_pass_the_sanitizers irregular embedding_backward csr_product
}

# The body waits for a tenth of a millisecond in a row that has four times its share.
test_a_time_is_that_of_even_and_of_skewed_rows() {
    for case in "nil 1" "function(i) return 10 * i end 0"; do
        cat >k.lua <<LUA
return {
  name = "k", template = "array", dims = { "rows", "entries" }, offsets = { entries = "start" }, sizes = { { 64, 640 } },
  args = { input("start", "i32", { dims = { "rows" }, fill = ${case% *} }), output("y", "i32", { dims = { "rows" } }) },
  totals = { total("t", "sum", "1") },
  body = "for (long long end = clock64() + 200000; t > 40 && clock64() < end;) {} y = t;",
}
LUA
        ok gridtune run k.lua --budget 1 --json
        same "$(awk "BEGIN { print ($(json 'results[0].time_us') > 40) }")" "${case##* }"
    done
}

test_blocks_of_a_scan_hand_on_totals_that_have_padding() {
    tune_cleanly "$ROOT/tests/gpu/arrays/padded.lua"
    same "$(sql "SELECT count(*) > 0 FROM variants WHERE config LIKE '%\"scan\"%'")" 1
}

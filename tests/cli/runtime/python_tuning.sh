# gridtune.tune, and the parts of the program that it relies on.
. "$ROOT/tests/gpu/apps/kernels.sh"

test_any_python_tunes_on_live_arrays() {
    local python=${NUMPY_PYTHON:-python3} modules=numpy
    [ "$ON_GPU" != 1 ] || python=python3 modules=numpy,torch
    "$python" -c "import $modules" 2>/dev/null || skip "$python lacks $modules; NUMPY_PYTHON names another"
    [ -z "$SANITIZED" ] || skip "Python is not built for a sanitizer"
    use_python_package
    ok "$python" "$ROOT/tests/cli/runtime/tune_client.py"
}

test_describe_gives_the_arguments_with_no_compiler() {
    export GRIDTUNE_NVRTC=none
    ok gridtune describe rmsnorm.lua -D type=f16
    has out "input    w: f16[cols]"
    ok gridtune describe rmsnorm.lua --json
    same "$(json signature) $(json dims) $(json 'arguments[4].dims')" 'bf16,bf16,f32,bf16,f32 ["rows","cols"] [0]'
    same "$(json 'arguments[3].dtype') $(json 'arguments[3].tolerance.rel')" "bfloat16 0.016"
    same "$(json scratch)" "[]"
    ok gridtune describe two_pass.lua
    same "$(grep -c '^  scratch .*(callers do not pass it)$' out)" 1 # although both steps take it
    ok gridtune describe two_pass.lua --json
    same "$(json_length scratch) $(json_length arguments)" "1 3"
    expect 2 gridtune describe absent.lua
}

test_describe_works_out_a_call() {
    local x='"x": {"shape": [2, 3, 8], "strides": [48, 16, 1]}'
    ok gridtune describe rmsnorm.lua --json --call "{\"arrays\": {$x}}"
    same "$(json call.size) $(json 'call.strides[0]')" "[6,8] [16,1]"
    ok gridtune describe rmsnorm.lua --json --call '{"size": [5]}'
    same "$(json call.size)" "[5,null]"
    expect 2 gridtune describe rmsnorm.lua --json --call "{\"arrays\": {${x/48/50}}}"
    has err "do not fold"
    expect 2 gridtune describe rmsnorm.lua --json --call '{"arrays": {"x": {"shape": [2, 8]}}}'
    has err "'x' needs a shape and strides"
    expect 2 gridtune describe rmsnorm.lua --json --call '['
    has err "takes a JSON object"
}

test_only_a_batch_folds() {
    local script
    for script in rmsnorm softmax broadcast_gelu clip_norm; do
        ok gridtune describe $script.lua --json
        same "$script $(json 'arguments[0].folds')" "$script 1"
    done
    for script in column_sum batchnorm heat3d dropout array_transpose; do
        ok gridtune describe $script.lua --json
        same "$script $(json 'arguments[0].folds')" "$script 0"
    done
}

test_stderr_can_be_events() {
    map_script k.lua "c = a + b;" 'flags = print("hello")'
    GRIDTUNE_STDERR=json ok gridtune run k.lua
    has err '{"event":"print","text":"hello"}'
    has err '{"event":"progress","text":'
    GRIDTUNE_STDERR=json expect 2 gridtune run absent.lua
    has err '{"event":"error","text":"cannot read absent.lua'
}

# `check` passes nothing that cannot work, and shows what the compiler says of the user's code.
. "$ROOT/tests/cli/generate/own/common.sh"

test_warnings_about_the_users_code_are_shown_at_their_present_lines() {
    no_gpu
    printf '#warning from a header\n' >h.h
    PRELUDE='#include "h.h"' twice 'float s; s += x[i]; y[i] = s;' 'space = { threads = { 32, 64 } }'
    ok gridtune check k.lua --json
    same "$(json_length warnings)" 2
    has err 'h.h:1: warning'
    has err 'k.cu:4: warning #549-D: variable "s" is used before its value is set'
    map_script m.lua 'int unused; c = a + b;'
    ok gridtune check m.lua
    has err 'm.lua:4: warning'
    sed -i '1i -- a line more' m.lua
    ok gridtune check m.lua
    has err 'm.lua:5: warning'
    twice 'int unused;' 'compiler = "nvcc"'
    ok gridtune check k.lua
    has err 'k.cu:4: warning'
    twice 'y[i] = 2 * x[i];'
    ok gridtune check k.lua
    same "$(cat err)" ""
}

test_an_atomic_on_a_templates_element_is_refused() {
    ok gridtune doctor --json
    [ "$(json nvrtc)" != 12.0 ] || skip "NVRTC 12.0 does not report it"
    map_script k.lua 'c = 0; atomicAdd(&c, a);'
    refused 1 "k.lua:4: error: Cannot do atomic on local memory"
    has err "a copy of one element"
}

test_a_parameter_that_no_array_can_fill_is_refused() {
    no_gpu
    while IFS='|' read -r code parameter; do
        twice '' "source = [[enum E {}; __global__ void k($parameter, int *y) {}]],
            args = { input('x', 'f32'), output('y', 'i32') }"
        expect "$code" gridtune check k.lua
        [ "$code" = 0 ] || has err "the script says input('x', 'f32'), but the kernel takes"
    done <<'CASES'
1|const float *const *x
1|void **x
1|const double (*x)[4]
1|const E *x
0|const float (*x)[4]
0|float (*x)[2][2]
0|const void *x
CASES
    twice '' "source = [[__global__ void k(const float &x, int *y) {}]],
        args = { scalar('x', 'f32', 1), output('y', 'i32') }"
    refused 1 "but the kernel takes const float &"
}

test_a_constant_must_exist_with_its_type() {
    no_gpu
    local args='args = { output("y", "f32"), input("x", "f32"), n, constant("w", "f32", { count = 4 }) }'
    PRELUDE='__constant__ double w[4];' twice '' "$args"
    refused 1 "the script says constant('w', 'f32'), but the source has double [4]"
    PRELUDE='namespace inner { __constant__ float w[4]; }' twice '' "$args"
    refused 1 "cannot fill the __constant__ that the script names"
    PRELUDE='__constant__ float w[2][2];' twice '' "$args"
    ok gridtune check k.lua
}

test_a_promise_of_other_sizes_that_no_variant_can_keep_is_refused() {
    no_gpu
    twice '' 'any_size = true, launch = function(p, _, n) return { block = 64, grid = (n + 63) // 64 } end'
    refused 2 "any_size and size_multiple have no effect, since a launch that gives \`grid\`"
    twice '' 'any_size = true, space = { fixed = { true, false } },
        launch = function(p) return { block = 64, grid = p.fixed and 16 or nil } end'
    ok gridtune check k.lua
}

test_scratch_memory_that_is_larger_at_a_smaller_size_ties_its_variant() {
    no_gpu
    with_count() {
        twice '' "any_size = true, source = '__global__ void k(float *y, float *s) {}',
            args = { output('y', 'f32'), scratch('s', 'f32', { count = function(n) return $1 end }) }"
    }
    with_count 'n < 100 and n or n // 64'
    refused 2 "have no effect"
    with_count '(n + 63) // 64'
    ok gridtune check k.lua
}

test_a_launch_that_the_target_does_not_allow_is_dropped() {
    no_gpu
    twice '' 'launch = { block = 64, shared = 200 * 1024 }'
    ok gridtune check k.lua
    expect 1 gridtune check k.lua --arch sm_80
    has err "204800 bytes of shared memory is more than the 166912 of sm_80"
    twice '' 'launch = { block = 64, cluster = 2 }'
    expect 1 gridtune check k.lua --arch sm_80
    has err "sm_80 has no clusters of 2 blocks"
    twice '' 'launch = { block = 64, cluster = { 8, 4 } }'
    refused 1 "sm_90 has no clusters of 32 blocks"
}

# What kernels from elsewhere bring with them: their own macros and names, host code, and complex numbers.

. "$ROOT/tests/cli/generate/own/common.sh"

test_a_parameter_that_the_source_overrides_is_named() {
    no_gpu
    printf '#pragma once\n#undef B\n#define B 2\n' >common.h
    PRELUDE=$'#ifndef kernel_tuner\n#define A 1\n#endif\n#include "common.h"\n#if C > 1\n#undef C\n#endif' \
        twice 'y[i] = (A + B - 1) * x[i];' 'space = { A = { 1 }, B = { 2 }, C = { 1 } }'
    ok gridtune check k.lua
    has err "k.cu:2: this #define overrides the parameter A"
    has err "common.h:2: this #undef removes the parameter B"
    has err "common.h:3: this #define overrides the parameter B"
    has err "k.cu:6: this #undef removes the parameter C"

    twice '' $'space = { A = { 1 } }, source = [[\n#define A 2\n__global__ void k(float *, const float *, int) {}]]'
    ok gridtune check k.lua
    has err "k.lua:9: this #define overrides the parameter A"
}

test_any_an_overridden_parameter_still_tunes() {
    PRELUDE='#define A 2' twice 'y[i] = A * x[i];' 'space = { A = { 1, 2 } }'
    ok gridtune run k.lua
    has err "k.cu:1: this #define overrides the parameter A"
    same "$(outcomes A)" "ok ok"
}

test_a_default_that_never_applies_is_no_override() {
    no_gpu
    local guard prelude='#define TUNED'
    for guard in 'ifndef A' 'ifndef B' 'if !defined(A)' 'if !defined A || !(defined(B))' 'if 0' 'ifdef STANDALONE' \
        'ifndef TUNED' 'ifndef kernel_tuner' 'ifndef __CUDACC_RTC__' $'ifdef A\n#else' \
        $'if defined(A) // tuned\n#elif B > 1' 'if !defined(A) && (B + 1) * 2 > 3' $'if 0\n#if 1\n#endif'; do
        prelude+=$'\n'"#$guard"$'\n#define A 1\n#endif'
    done
    PRELUDE=$prelude$'\n/*\n#define A 1\n*/\n#define AB 1' \
        twice 'y[i] = A * x[i];' 'space = { A = { 2 }, B = { 1 } }, flags = "-Dkernel_tuner"'
    ok gridtune check k.lua
    same "$(cat err)." .
}

test_a_parameter_named_like_an_identifier_is_named() {
    no_gpu
    PRELUDE='template <int BM, int BN> struct Tile {};' twice '' 'space = { BM = { 64 }, BN = { 64 } }'
    refused 1 "k.cu:1: error: the parameters BM and BN are macros, but this line has those names"
    has err "defines = function(p)"
    local line
    for line in 'const int block_size = blockDim.x;' 'float *block_size;' 'struct { int a, block_size = 1; } s;'; do
        twice "$line" 'space = { block_size = { 64 } }'
        refused 1 "k.cu:4: error: the parameter block_size is a macro"
    done
    echo '__device__ int half_of(int block_size) { return block_size / 2; }' >common.h
    PRELUDE='#include "common.h"' twice '' 'space = { block_size = { 64 } }'
    refused 1 "common.h:1: error: the parameter block_size is a macro"

    twice 'const T a = 2 * block_size, b = nothing;' 'space = { block_size = { 64 }, T = { "int" } }'
    refused 1 '"nothing" is undefined'
    lacks err "is a macro"
}

test_host_code_under_nvrtc_points_to_the_line_and_to_nvcc() {
    no_gpu
    local line
    for line in '#include <vector>' '#include <thrust/device_vector.h>' 'int main() { return 0; }' 'static int calls;'; do
        PRELUDE=$'#include <stdint.h>\n'$line twice ''
        refused 1 'compiler = "nvcc"'
        same "$(sed -n '2s/^ *\([^ ]*\).*/\1/p' err)" k.cu:2:
    done
    [ -f "$CUDA/include/cublas_v2.h" ] || skip "this toolkit has no cuBLAS"
    printf '#include <math.h>\n#ifndef NO_BLAS\n#include <cublas_v2.h>\n#endif\n#include <float.h>\n' >common.h
    PRELUDE='#include "common.h"' twice ''
    refused 1 "common.h:3: error: NVRTC cannot compile <cublas_v2.h>"
    has err 'compiler = "nvcc"'
}

test_any_a_block_that_is_too_large_is_never_compiled() {
    twice 'static_assert(threads <= 1024, "compiled"); y[i] = 2 * x[i];' 'space = { threads = { 64, 2048 } }'
    ok gridtune check k.lua
    has out "2 variants; 1 compiled for sm_90, 0 failed, 1 dropped"
    has err "threads=2048: a block of 2048 threads"
    ok gridtune check k.lua --json
    same "$(json compiled) $(json failed) $(json dropped)" "1 0 1"
    STANDIN_NVRTC_LOG=$PWD/compiled ok gridtune run k.lua
    same "$(outcomes threads)" "ok no_launch"
    [ "$ON_GPU" = 1 ] || same "$(grep -cx k compiled)" 1 # the PTX, since `check` left the cubin

    twice '' 'space = { threads = { 2048 } }'
    refused 1 "no variant can be launched"
}

test_check_says_when_a_lua_reference_is_too_large() {
    no_gpu
    twice ''
    ok gridtune check k.lua --sizes 2^23
    lacks err "reference in Lua"
    ok gridtune check k.lua --sizes 1024,2^24
    has err "will skip size 2^24: a reference in Lua takes up to 16777216 values, and this size has 33554432"
    expect 1 gridtune check k.lua --sizes 2^24
    has err "a reference in Lua takes up to"
}

test_a_chained_comparison_gets_a_hint() {
    no_gpu
    local chain
    for chain in '32 <= p.threads <= 1024' '1024 > p.threads > 32'; do
        twice '' "constraint = function(p) return $chain end"
        refused 2 "k.lua:8: attempt to compare"
        has err "write 32 <= x and x <= 1024"
    done
}

test_any_thrust_complex_works_under_nvrtc() {
    PRELUDE='#include <thrust/complex.h>' twice '
        using C = thrust::complex<float>;
        __shared__ C kept[64];
        C z(x[i], 3);
        z *= C(0, 1);               // -3 + xi
        z += 3;                     // xi
        kept[threadIdx.x] = 2.0 * conj(z) / C(0, -1) * thrust::exp(C()) * thrust::polar(1.0f, 0.0f);
        const C w = kept[threadIdx.x] - (1 - thrust::pow(C(1), 2)) + (thrust::abs(C(3, 4)) - 5);
        y[i] = w == w.real() && thrust::norm(C(1, 2)) == 5 && z != 1 ? w.real() : 0;'
    ok gridtune check k.lua
    [ "$ON_GPU" = 1 ] || return 0 # the stand-in driver cannot build the toolkit's headers
    ok gridtune run k.lua
    same "$(outcomes threads)" ok
}

test_any_a_complex_npy_fills_an_array_of_pairs() {
    local header="{'descr': '<c8', 'fortran_order': False, 'shape': (2,), }"
    { printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "$header" && printf '\0\0\x80\x3f\0\0\0\x40\0\0\x40\x40\0\0\x80\x40'; } >z.npy
    cat >k.lua <<'L'
return { name = "k", sizes = { 2 }, launch = { block = 2 },
  args = { output("y", "f32"), input("z", options.type or "float2", { fill = file("z.npy") }) },
  source = "__global__ void k(float *y, const void *z) { const float2 v = ((const float2 *)z)[threadIdx.x]; "
    .. "y[threadIdx.x] = 10 * v.x + v.y; }",
  reference = function(args) args.y[0], args.y[1] = 12, 34 end }
L
    ok gridtune run k.lua --json
    same "$(json verified)" 1
    expect 2 gridtune check k.lua --sizes 3
    has err "z.npy has 4 values, but 'z' needs 6"
    expect 2 gridtune check k.lua -D type=f32
    has err "z.npy holds complex values"
    expect 2 gridtune check k.lua -D type=f64x2
    has err "dtype '<c8', but the script says f64"
    sed -i "1s/<c8', /<c16',/; 1s/(2,)/(1,)/" z.npy
    ok gridtune check k.lua -D type=f64x2 --sizes 1
}

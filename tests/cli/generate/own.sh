# Kernels of the user's own. Where the code need not differ, configs differ only in their block,
# which the kernel can see: one compile then serves them all.

DATA=$ROOT/tests/cli/generate/own
. "$DATA/common.sh"

test_any_every_candidate_starts_from_the_same_inout() {
    twice 'y[i] = 2 * x[i] + y[i];' 'space = { threads = { 32, 64, 128 } },
        args = { inout("y", "f32", { fill = 3 }), input("x", "f32", { fill = 1 }), n },
        reference = function(args) for i = 0, 1023 do args.y[i] = 5 end end'
    ok gridtune run k.lua
    same "$(outcomes threads)" "ok ok ok"
}

test_any_half_written_output_is_rejected_before_and_after_a_right_one() {
    twice 'if (blockDim.x == 64 || i < 512) y[i] = 2 * x[i];' 'space = { threads = { 32, 64, 128 } }'
    ok gridtune run k.lua
    same "$(outcomes threads)" "wrong ok wrong"
    details
    same "$(grep -cF 'never written, from y[512] to y[1023]' details)" 2
}

test_any_idle_and_oversized_configs_do_not_win() {
    twice 'if (blockDim.x != 32) y[i] = 2 * x[i];' 'space = { threads = { 32, 64, 2048 } }'
    ok gridtune run k.lua --json
    same "$(json 'results[0].config.threads')" 64
    same "$(outcomes threads)" "wrong ok no_launch"
    same "$(sql "SELECT count(*) FROM trials WHERE detail != '' AND time_us IS NULL")" 2
    details
    has details "a block of 2048 threads"
}

test_any_a_wrong_first_config_is_no_reference() {
    twice $'#if MODE == 0\n y[i] = x[i];\n#else\n y[i] = 2 * x[i];\n#endif' 'space = { MODE = { 0, 1, 2 } },
        reference = { kernel = "plain", launch = { block = 1024 } }'
    echo '__global__ void plain(float *y, const float *x, int) { y[threadIdx.x] = 2 * x[threadIdx.x]; }' >>k.cu
    ok gridtune run k.lua
    same "$(outcomes MODE)" "wrong ok ok"
}

test_any_sums_may_differ_by_rounding_but_not_by_a_block() {
    ok gridtune run "$DATA/sum.lua"
    same "$(outcomes MODE)" "ok ok wrong"
}

test_any_fills_give_exactly_their_data() {
    cp "$DATA/fills.lua" k.lua
    printf '\x01\x02\x03\x04' >raw.bin
    printf '\x93NUMPY\x01\x00\x46\x00%-69s\n\x0a\x00\x14\x00\x1e\x00' \
        "{'descr': '<i2', 'fortran_order': False, 'shape': (3,), }" >values.npy
    ok gridtune run k.lua --json
    same "$(json verified) $(json 'results[0].evaluated')" "1 1"

    printf '\x01\x02\x03\x05' >raw.bin
    expect 1 gridtune run k.lua
    has err "y[3] is"
    printf '\x01\x02\x03' >raw.bin
    refused 2 "raw.bin has 3 values, but 'raw' needs 4"
    sed -i 's/<i2/<f2/' values.npy
    refused 2 "values.npy holds values of dtype '<f2', but the script says i16"
}

test_any_a_trap_ends_only_its_own_config() {
    twice 'if (blockDim.x == 128) __trap(); y[i] = 2 * x[i];' 'space = { threads = { 32, 64, 128, 256, 512 } }'
    ok gridtune run k.lua
    same "$(outcomes threads)" "ok ok crash ok ok"
    same "$(sql 'SELECT count(*) FROM winners')" 1
}

test_any_a_spin_times_out() {
    twice 'for (int ms = 0; blockDim.x == 128 && i == 0 && ms < 6000; ms++) __nanosleep(1000000);
           y[i] = 2 * x[i];' 'space = { threads = { 64, options.also } }'
    ok gridtune run k.lua # so that the deadline need not cover a first load
    ok gridtune run k.lua -D also=128 --timeout 2s --json
    same "$(outcomes threads)" "ok timeout"
    same "$(json 'results[0].config.threads')" 64
}

# tuned FOLDER: prints how many configs a run measures.
tuned() {
    ok gridtune run "$1/k.lua" --json
    json 'results[0].evaluated'
}

test_any_each_change_is_tuned_again_and_a_move_is_not() {
    mkdir -p a/inc && cd a
    PRELUDE='#include "outer.h"' twice 'y[i] = FACTOR * x[i];' 'include_paths = { "inc" }, flags = { "-DA=1" },'
    printf '#pragma once\n#include <inner.h>\n' >outer.h
    echo '#define FACTOR 2' >inc/inner.h
    cd ..
    same "$(tuned a)" 1
    mv a "b é"
    same "$(tuned "b é")" 0
    local edit
    for edit in 'k.cu s/FACTOR \* x\[i\]/x[i] * FACTOR/' 'inc/inner.h s/2/2.0f/' 'k.lua s/"i32"/"u32"/' \
        'k.lua s/-DA=1/-DA=2/' 'k.lua s/or 64 }/or 64, shared = 16 }/' \
        'k.lua s/"x", "f32"/&, { fill = 3 }/' 'k.lua s/2 \* args.x\[i\]/6/'; do
        sed -i "${edit#* }" "b é/${edit%% *}"
        same "$edit: $(tuned "b é")" "$edit: 1"
    done
}

test_any_toolkit_and_standard_headers_need_no_flags() {
    ok gridtune check "$DATA/toolkit.lua"
    has out "1 compiled"
    [ "$ON_GPU" = 0 ] || ok gridtune run "$DATA/toolkit.lua" # the stand-in cannot build these
}

test_the_toolkits_standard_library_finds_its_own_files() {
    PRELUDE=$'#include <cstdint>\n#include <limits>\n#include <cuda/atomic>' \
        twice 'y[i] = std::numeric_limits<std::uint8_t>::max();'
    ok gridtune check k.lua
}

test_a_header_of_ones_own_may_have_a_standard_name() {
    mkdir sub
    echo '#include "math.h"' >sub/outer.h
    echo '#define FACTOR 2' >sub/math.h
    PRELUDE=$'#include <math.h>\n#include "sub/outer.h"' twice 'y[i] = FACTOR * x[i] + (HUGE_VALF < 0);'
    ok gridtune check k.lua
}

# As with Debian's and Ubuntu's packages.
test_a_toolkit_may_share_its_folder_with_the_hosts_headers() {
    mkdir -p usr/include
    touch usr/include/cuda_fp16.h
    echo '#error for the host' >usr/include/math.h
    PRELUDE='#include <math.h>' twice 'y[i] = HUGE_VALF;'
    CUDA_PATH=$PWD/usr ok gridtune check k.lua
}

test_standard_headers_survive_a_corrupt_or_unwritable_cache() {
    PRELUDE='#include <cmath>' twice 'y[i] = 2 * std::fabs(x[i]);'
    ok gridtune check k.lua
    rm "$GRIDTUNE_CACHE"/*.module
    echo junk | tee "$GRIDTUNE_CACHE"/stand-ins-*/cmath
    ok gridtune check k.lua
    GRIDTUNE_CACHE=$PWD/k.cu/cache ok gridtune check k.lua
}

test_missing_toolkit_headers_are_explained_once() {
    mkdir -p bare/lib
    cp "$GRIDTUNE_NVRTC" bare/lib/libnvrtc.so
    unset CUDA_PATH CUDA_HOME
    export GRIDTUNE_NVRTC=$PWD/bare/lib/libnvrtc.so
    PRELUDE='#include <cuda_fp16.h>' twice 'y[i] = MODE;' 'space = { MODE = { 1, 2 } }'
    refused 1 'k.cu:1: catastrophic error'
    same "$(grep -c "headers were not found (looked in $PWD/bare" err)" 1
}

test_any_a_template_instance_runs_in_three_dimensions() {
    ok gridtune run "$DATA/cube.lua"
    ok gridtune query k --n 10x5x5 --json
    same "$(json verified) $(json grid) $(json block)" "1 [3,3,3] [4,2,2]"
}

test_any_a_name_that_does_not_resolve_is_named() {
    sed 's/ns::scale</ns::scael</' "$DATA/cube.lua" >k.lua
    refused 2 "unknown kernel 'scael'; did you mean 'scale'?"
    sed 's/kernel = "plain"/kernel = "plane"/' "$DATA/cube.lua" >k.lua
    refused 2 "unknown reference kernel 'plane'; did you mean 'plain'?"
    sed 's/ns::scale<float, 4>/ns::scale/' "$DATA/cube.lua" >k.lua
    refused 1 "Give the template's arguments"
}

test_any_arguments_are_checked_against_the_signature() {
    twice 'y[i] = 2 * x[i];' 'args = { output("y", "f32"), input("x", "f64"), n }'
    expect 1 gridtune run k.lua
    has err "the script says input('x', 'f64'), but the kernel takes const float *"
    same "$(outcomes threads)" no_compile
    twice '' 'args = { output("y", "f32"), input("x", "f32") }'
    refused 1 "the script has 2 arguments (y, x), but the kernel takes 3"
    twice '' 'args = { input("y", "f32"), output("x", "f32"), n }'
    refused 1 "the script says output('x', 'f32'), but the kernel takes const float *"
    twice '' 'args = { output("y", "f32"), input("x", "f32"), scalar("n", "i64", 1) }'
    refused 1 "the script says scalar('n', 'i64'), but the kernel takes int"
}

test_any_too_many_registers_are_skipped_with_the_numbers() {
    export STANDIN_REGISTERS=128
    twice 'unsigned a[100], all = 0;
        _Pragma("unroll") for (int j = 0; j < 100; j++) a[j] = __float_as_uint(x[(i + j) % 1024]);
        _Pragma("unroll 1") for (int round = 0; round < n / 512; round++)
            _Pragma("unroll") for (int j = 0; j < 100; j++) a[j] += a[(j + 1) % 100] * a[(j + 7) % 100];
        _Pragma("unroll") for (int j = 0; j < 100; j++) all ^= a[j];
        y[i] = n == 5 ? __uint_as_float(all) : 2 * x[i] + 1e-30f * (all & 1);' \
        'space = { threads = { 64, 1024 } }'
    ok gridtune run k.lua
    same "$(outcomes threads)" "ok no_launch"
    details
    grep -qE '1024 threads x [0-9]+ registers' details || fail "no numbers in: $(cat details)"
}

test_any_dynamic_shared_memory_may_pass_48_kib() {
    twice 'extern __shared__ float slots[];
           slots[16383 - threadIdx.x] = x[i]; y[i] = 2 * slots[16383 - threadIdx.x];' \
        'space = { kib = { 64, 1024 } }, launch = function(p) return { block = 64, shared = 1024 * p.kib } end'
    ok gridtune run k.lua
    same "$(outcomes kib)" "ok no_launch"
    details
    has details "1048576 bytes of shared memory"
}

test_tolerance_decides_what_is_close_enough() {
    twice 'y[i] = 2.002f * x[i];' 'args = { output("y", "f32", { tolerance = options.rel and { rel = options.rel } }),
        input("x", "f32"), n }'
    expect 1 gridtune run k.lua
    has err "where the reference has"
    ok gridtune run k.lua -D rel=2e-3
    expect 1 gridtune run k.lua -D rel=5e-4
}

test_other_sizes_are_verified_only_where_promised() {
    twice 'y[i] = 2 * x[i];' 'any_size = options.any, size_multiple = options.multiple'
    ok gridtune run k.lua
    ok gridtune query k --n 2048 --json
    same "$(json verified)" 0
    expect 1 gridtune run k.lua -D any=true
    has err "past the end of y"
    ok gridtune run k.lua -D multiple=64
    ok gridtune query k --n 2048 --json
    same "$(json verified)" 1
    ok gridtune query k --n 2049 --json
    same "$(json verified)" 0
}

test_a_launch_parameter_causes_no_recompile() {
    PRELUDE='// ## of threads' twice 'y[i] = 2 * x[i];' 'space = { threads = { 32, 64, 128 } }'
    STANDIN_LOG=$PWD/log ok gridtune run k.lua
    same "$(outcomes threads)" "ok ok ok"
    same "$(grep -c ^module log)" 2 # this kernel, and gridtune's own
}

test_compiler_errors_point_into_the_users_files() {
    twice 'y[i] = 2 * z[i];'
    refused 1 'k.cu:4: error: identifier "z" is undefined'
    printf '\nint broken = ;\n' >local.h
    PRELUDE='#include "local.h"' twice ''
    refused 1 'local.h:2: error'
    PRELUDE='#include "absent.h"' twice ''
    refused 1 'k.cu:1: catastrophic error'
    has err include_paths
    twice '' $'source = [[\n__global__ void k(float *y, const float *x, int n) {\n *y = z; }]]'
    refused 1 'k.lua:10: error: identifier "z" is undefined'
}

test_flags_are_taken_as_on_a_command_line() {
    twice 'static_assert(A + B == 3, ""); ITEM t = FLOAT;' \
        'flags = { "-O3 --use_fast_math -DA=1", "-D", "B=2", "-DITEM=unsigned int -DFLOAT=1" }'
    ok gridtune check k.lua
    twice '' 'flags = "--no-such-flag"'
    refused 1 "flags takes NVRTC's options"
    twice '' 'flags = "-Xptxas"'
    refused 2 "-Xptxas needs a value"
}

test_options_keep_their_values() {
    local flags
    for flags in '"-Xptxas -O3"' '"-Xptxas", "-O2"' '"-O3 -Xptxas=-O1,-v -maxrregcount 32 --std c++17"'; do
        twice 'y[i] = x[i];' "flags = { $flags }"
        ok gridtune check k.lua
    done
    twice 'static_assert(sizeof TEXT == 5, "");' "flags = [[-Xptxas -Ox -DTEXT=\"a -b\"]]"
    refused 1 "ptxas"
    ok gridtune emit k.lua
    has out $'// Compile with -Xptxas -Ox\n#define TEXT "a -b"'
}

test_an_unroll_factor_of_zero_means_no_pragma() {
    twice $'#pragma unroll loop_unroll_factor_j // of the sum\nfor (int j = 0; j < n; j++) y[i] += x[j];' \
        'space = { loop_unroll_factor_j = { 0, 2 } }, flags = "--diag-error=20168"' # a count below 1
    ok gridtune check k.lua
    has out "2 compiled"
    ok gridtune emit k.lua --config loop_unroll_factor_j=0
    lacks out "UNROLL"
    lacks out "#pragma"
    ok gridtune emit k.lua --config loop_unroll_factor_j=2
    has out "GT_UNROLL(loop_unroll_factor_j"
}

test_any_grid_size_is_that_of_each_launch() {
    twice 'y[i] = 2 * x[i] * (grid_size_x * 64 == n) * grid_size_y * grid_size_z;' 'sizes = { 128, 1024 }'
    ok gridtune run k.lua
    same "$(outcomes threads)" "ok ok"
    twice 'const int grid_size_x = 1; static_assert(grid_size_x + grid_size_y == 3, "");' \
        'space = { grid_size_y = { 2 } }'
    ok gridtune check k.lua
    twice '__shared__ float each[grid_size_x]; y[i] = each[0];'
    refused 1 "make it a parameter in space"
}

test_emitted_source_builds_by_itself_with_nvcc() {
    [ -x "$CUDA/bin/nvcc" ] || skip "there is no nvcc"
    printf '#ifndef TERM\n#define TERM 1\n#endif\n+ TERM\n' >term.h # not a guard, so it counts twice
    printf '#pragma once /* a\ncomment */\nconstexpr uint8_t two = 0\n#include "term.h"\n#include "term.h"\n;\n' >two.h
    twice '' 'kernel = "k<WIDTH>", space = { WIDTH = { 1, 4 }, UNROLL = { 1, 7 } }'
    cat >k.cu <<'EOF'
#include "two.h"
#include "two.h"
static_assert(two == 2, "");
template <int W> __global__ void k(float *y, const float *x, int n) {
#pragma unroll UNROLL
    for (int i = 0; i < 70; i++)
        y[W * i] = two * x[i];
}
EOF
    ok gridtune check k.lua --budget 1
    mkdir alone
    ok gridtune emit k.lua --config WIDTH=4,UNROLL=7 -o alone/k.cu
    ok "$CUDA/bin/nvcc" -ptx alone/k.cu -o k.ptx
    has k.ptx '.entry _Z1kILi4EE'
    same "$(grep -c st.global k.ptx)" 7
}

test_any_the_examples_tune() {
    local example
    for example in branchy:1000 convolution:70x37 transpose:70x37 matmul:128x128; do
        ok gridtune run "${example%:*}" --sizes "${example#*:}" --budget 2 --json
        same "$example $(json verified) $(json 'results[0].rejected.wrong')" "$example 1 0"
    done
}

test_any_the_classic_mistakes_are_explained() {
    expect 1 gridtune run mistake_grid.lua
    has err "y[496] and y[497] were never written; the grid is too small: 31 blocks of 16"
    expect 1 gridtune run mistake_overlap.lua
    has err "never written, from y[1408] to y[4095]"
    has err "threads overlap"
}

test_any_a_reference_survives_first_values_that_do_not_compile() {
    cat >k.lua <<'EOF'
return {
  name = "k", kernel = "twice", sizes = { 498 },
  source = [[
static_assert(BLOCK >= 32, "too small");
__global__ void twice(float *y, const float *x) { if (int i = blockIdx.x * BLOCK + threadIdx.x; i < 498) y[i] = x[i] + x[i]; }
__global__ void plain(float *y, const float *x) { if (int i = blockIdx.x * BLOCK + threadIdx.x; i < 498) y[i] = 2 * x[i]; }]],
  args = { output("y", "f32"), input("x", "f32") },
  space = { BLOCK = { 16, 64 } },
  launch = function(p) return { block = p.BLOCK } end,
  reference = { kernel = "plain", launch = function(p) return { block = p.BLOCK } end },
}
EOF
    ok gridtune check k.lua
    ok gridtune run k.lua --json
    same "$(json 'results[0].config.BLOCK')" 64
}

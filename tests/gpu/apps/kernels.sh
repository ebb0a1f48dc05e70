# Small kernels for the tests of the library, the exported header and the Python package. Each
# function tunes one into the test's database, and passes its arguments on to `gridtune run`.

tune_script() {
    cat >"$1.lua"
    ok gridtune run "$1.lua" "${@:2}"
}

# One vector per thread, so that the grid tells which width was launched.
tune_vadd() {
    tune_script vadd "$@" <<'LUA'
return {
  name = options.name or "vadd", template = "map", sizes = { 4096 },
  args = { input("a", "f32"), input("b", "f32"), output("c", "f32") },
  body = "c = a + b;",
  space = { vector_width = { 1, 2, 4 }, elems_per_thread = { 1, 2, 4 }, block_size = { 64 },
            loop = { options.loop or "one_shot" } },
  constraint = function(p) return p.vector_width == p.elems_per_thread end,
}
LUA
}

# Its tile is 512 elements.
tune_increment() {
    tune_script increment "$@" <<'LUA'
return {
  name = "increment", template = "map", sizes = { 4096 },
  args = { inout("x", "f32") },
  body = "x += 1;",
  space = { vector_width = { 4 }, elems_per_thread = { 8 }, block_size = { 64 },
            loop = { "one_shot", "grid_stride" } },
}
LUA
}

tune_saxpy() {
    tune_script saxpy "$@" <<'LUA'
return {
  name = "saxpy", template = "map", sizes = { 4096 },
  args = { scalar("alpha", "f32", 2), input("x", "f32", { fill = 1 }), inout("y", "f32", { fill = 3 }) },
  body = "y = alpha * x + y;",
  space = { block_size = { 64, 128 } },
}
LUA
}

tune_halves() {
    tune_script halves "$@" <<'LUA'
return {
  name = "halves", template = "map", sizes = { 4096 },
  args = { scalar("scale", "bf16", 2), input("a", "f16"), input("b", "bf16"), output("c", "bf16") },
  body = "c = scale * a + b;",
  space = { vector_width = { 8 }, elems_per_thread = { 8 }, block_size = { 64 } },
}
LUA
}

tune_sum() {
    tune_script sum "$@" <<'LUA'
return {
  name = "sum", template = "reduce", sizes = { 4096 },
  args = { input("x", "f32"), output("s", "f32") },
  body = "s = x;", identity = 0, combine = "lhs + rhs",
  space = { vector_width = { 4 }, elems_per_thread = { 4 }, block_size = { 64, 128 } },
}
LUA
}

# A kernel of one's own, with a constant, that is verified at 1024 alone.
tune_weigh() {
    tune_script weigh "$@" <<'LUA'
return {
  name = "weigh", sizes = { 1024 },
  source = [[
    __constant__ float weights[4];
    __global__ void weigh(float *y, const float *x) {
        const int i = blockIdx.x * BLOCK + threadIdx.x;
        y[i] = weights[i % 4] * x[i];
    }
    __global__ void weigh_naive(float *y, const float *x) {
        const int i = blockIdx.x * blockDim.x + threadIdx.x;
        y[i] = weights[i % 4] * x[i];
    }]],
  kernel = "weigh",
  args = { output("y", "f32"), input("x", "f32"), constant("weights", "f32", { count = 4 }) },
  space = { BLOCK = { 128 } },
  launch = function(p) return { block = { p.BLOCK } } end,
  reference = { kernel = "weigh_naive", launch = { block = { 64 } } },
}
LUA
}

# A kernel of one's own that copies out the bytes of its scalars.
tune_echo() {
    tune_script echo "$@" <<'LUA'
return {
  name = "echo", sizes = { 64 },
  source = [[
    struct __align__(16) pair { double real, imaginary; };
    #define ECHO(name) \
        __global__ void name(bool b, unsigned char q, pair c, unsigned long long u, short s, unsigned char *out) { \
            const int i = threadIdx.x; \
            out[i] = i == 0 ? b : i == 1 ? q : i < 18 ? ((unsigned char *)&c)[i - 2] \
                   : i < 26 ? u >> 8 * (i - 18) : i < 28 ? s >> 8 * (i - 26) : 0; \
        }
    ECHO(echo) ECHO(again)]],
  kernel = "echo",
  args = { scalar("b", "bool", true), scalar("q", "e4m3", 1), scalar("c", "complex128", 1), scalar("u", "u64", 1),
           scalar("s", "i16", 1), output("out", "u8") },
  space = { BLOCK = { 64 } },
  launch = function(p) return { block = { p.BLOCK } } end,
  reference = { kernel = "again", launch = { block = { 64 } } },
}
LUA
}

# Its outputs have shapes that no input has.
tune_turn() {
    tune_script turn --budget 1 "$@" <<'LUA'
return {
  name = "turn", template = "array", dims = { "rows", "cols" }, along = "cols", sizes = { { 4, 16 } },
  args = { input("x", "f32"), input("u", "f32", { dims = { "cols" }, halo = 1 }),
           output("y", "f32", { dims = { "cols", "rows" } }), output("s", "f32", { dims = { "rows" } }) },
  totals = { total("t", "sum", "x") },
  body = "y = x + u(-1); s = t;",
}
LUA
}

# Only its output spans its fourth dim.
tune_nibbles() {
    tune_script nibbles --budget 1 "$@" <<'LUA'
return {
  name = "nibbles", template = "array", dims = { "a", "b", "c", "nib" }, sizes = { { 2, 2, 2, 4 } },
  args = { input("w", "i32", { dims = { "a", "b", "c" } }), output("y", "i32") },
  body = "y = w >> (4 * (int)i_nib) & 15;",
}
LUA
}

# NAME: that bundled example, with a small size and few variants.
narrowed_to_lists() {
    sed 's/^  sizes = .*/  sizes = { 4096 }, space = { schedule = "list", vectors_per_thread = 1, block_size = 64, row_blocks = 2 },/' \
        "$ROOT/lua/examples/$1.lua"
}

# For the tests in torch_*.py. Its options go to the runs of the array template.
tune_for_torch() {
    ok gridtune run rmsnorm.lua -D type=f32 --sizes 8x64 "$@"
    for kernel in vadd saxpy sum weigh turn nibbles; do tune_$kernel & done
    ok gridtune run rmsnorm_backward.lua -D type=f32 --sizes 8x64 "$@" &
    sed '/"dw"/d; /total("g"/d; s/ dw = g;//; s/rmsnorm_backward/rmsnorm_dx/' "$ROOT/lua/examples/rmsnorm_backward.lua" >dx.lua
    ok gridtune run dx.lua -D type=f32 --sizes 8x64 "$@" &
    for name in adamw clip_norm; do narrowed_to_lists $name | tune_script $name & done
    ok gridtune run add_rmsnorm.lua -D type=f32 --sizes 8x64 "$@" &
    ok gridtune run rmsnorm.lua -D type=bf16 --sizes 8x64 "$@"
    wait
}

# For torch_irregular.py.
tune_irregular_examples() { # OPTION...
    for case in embedding_backward:64x64x9 cache_append:8x64x30 histogram:4096 compaction:4096 \
        csr_product:40x900x30 causal_softmax:2x40x64 topk_routing:8x64; do
        ok gridtune run "${case%:*}.lua" -D type=f32 --n "${case#*:}" "$@"
    done
    same "$(sql "SELECT count(*) FROM trials WHERE outcome <> 'ok'")" 0
}

tune_indexed_examples() {
    for case in embedding:8x64x50 rope:8x4x64x30 cross_entropy:8x200 rmsnorm_backward:40x64 fp8_groups:8x256 nvfp4:8x64 \
        max_pool:2x9x10x16 max_pool_backward:2x5x5x16 causal_conv:2x5x64 restriction:17x33; do
        ok gridtune run "${case%:*}.lua" -D type=f32 --sizes "${case#*:}" "$@"
    done
    cat >stretch.lua <<'LUA'
return {
  name = "stretch", template = "array", dims = { "whole" }, extents = { part = "(whole + 1) / 2" }, sizes = { 64 },
  args = { input("x", "f32", { dims = { "part" }, at = { part = "i_whole / 2" } }), output("y", "f32") }, body = "y = x;",
}
LUA
    ok gridtune run stretch.lua --budget 1
    same "$(sql "SELECT count(*) FROM trials WHERE outcome <> 'ok'")" 0
}

# Makes the stored results look like those of a GPU that no machine has: only their PTX can load.
disguise_device() {
    sql "UPDATE devices SET name = 'Other GPU', arch = 77, sm_count = 1;
         UPDATE code SET arch = 77 WHERE format = 'cubin'"
}

need_chaining() {
    ok gridtune doctor --json
    [ "$(json 'devices[0].arch')" -ge 90 ] || skip "chained launches need sm_90"
}

# Tunes and exports what header.cu includes, and builds it with these options for nvcc.
build_header_program() {
    tune_vadd --sizes 64,4096
    ok gridtune export vadd -o vadd.cuh
    tune_vadd --chained -D name=log2 -D loop=grid_stride
    ok gridtune export log2 --chained -o chained.cuh
    tune_halves
    tune_sum
    tune_weigh
    ok gridtune run transpose.lua --sizes 64x64 --budget 2
    ok gridtune run convolution.lua --sizes 64x32 --strategy exhaustive --budget 1
    for name in halves sum weigh transpose convolution; do ok gridtune export $name -o $name.cuh; done
    ok "$CUDA/bin/nvcc" "$@" -Werror all-warnings -Xcompiler -Wall,-Wextra,-Wshadow,-Werror -I. \
        "$ROOT"/tests/gpu/apps/{header,header_second}.cu -o header
    same "$(cat out err)" ""
}

use_python_package() {
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' || skip "there is no Python 3.10"
    [ -e "$BUILD/python/_call.abi3.so" ] || skip "Python has no headers, so its extension was not built"
    export PYTHONPATH=$ROOT/tuner/runtime/python${PYTHONPATH:+:$PYTHONPATH}
    export GRIDTUNE_LIBRARY=$BUILD/libgridtune.so PYTHONDONTWRITEBYTECODE=1
}

# Sets PYTHON to one with PyTorch, whose CPU tensors pass for a GPU's on the stand-in.
use_torch() {
    PYTHON=${TORCH_PYTHON:-python3}
    "$PYTHON" -c 'import importlib.metadata as m, sys
sys.exit([int(n) for n in m.version("torch").split(".")[:2]] < [2, 11])' 2>/dev/null ||
        skip "$PYTHON has no PyTorch 2.11 or later; TORCH_PYTHON names another"
    use_python_package
    export PYTHONPATH=$PYTHONPATH:$ROOT/tests/cli/runtime:$ROOT/tests/gpu/apps OMP_NUM_THREADS=1
    export TORCHINDUCTOR_CACHE_DIR=$PWD/inductor TRITON_CACHE_DIR=$PWD/triton TORCHINDUCTOR_COMPILE_THREADS=1
}

# FOLDER: a DEPS with the libraries that this build fetched, so that another need not fetch them.
lend_dependencies() {
    mkdir -p "$1"
    [ ! -d "$DEPS/root" ] || cp -R "$DEPS/root" "$1"
}

need_nvcc() { [ -x "$CUDA/bin/nvcc" ] || skip "there is no nvcc"; }

# SOURCE OUTPUT [OPTION]...
build_with_library() {
    ok "$CUDA/bin/nvcc" -I"$ROOT/include" "$1" -o "$2" "${@:3}" -L"$BUILD" -lgridtune \
        -Xlinker -rpath,"$BUILD",--allow-shlib-undefined
}

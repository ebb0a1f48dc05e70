# Own kernels with several launches, scratch buffers, structs and tensor maps.
. "$ROOT/tests/cli/generate/own/common.sh"
. "$ROOT/tests/gpu/apps/kernels.sh"

client() { ok "$BUILD/tests/cli/generate/steps_client" "$@"; }

# OPTIONS [FIRST]: y = 2 * x in two steps, through a scratch buffer t with those options.
relay() {
    local first=${2:-'if (i < n) t[i] = x[i];'}
    PRELUDE="__global__ void first(float *t, const float *x, int n) { const int i = blockIdx.x * blockDim.x + threadIdx.x; $first }" \
        twice 'if (i < n) y[i] = 2 * x[i];' 'any_size = true,
        args = { output("y", "f32"), input("x", "f32"), n, scratch("t", "f32", '"$1"') },
        steps = { { kernel = "first", args = { "t", "x", "n" }, launch = function(p) return { block = p.threads } end },
                  { kernel = "k", args = { "y", "t", "n" }, launch = { block = 32 } } }'
    sed -i '/^  launch = function/d' k.lua
}

test_any_two_passes_and_structs_launch_from_c() {
    ok gridtune run two_pass.lua --sizes 5000 --budget 1
    ok gridtune run tint.lua --sizes 100x30 --budget 1
    client two_pass
    client tint
}

test_any_scratch_that_grows_bounds_the_sizes() {
    relay nil
    ok gridtune run k.lua --sizes 256,1024
    for expected in 100:1 257:1 1024:1 1025:0; do
        ok gridtune query k --n ${expected%:*} --json
        same "$(json verified)" ${expected#*:}
    done
    client relay
}

test_any_scratch_is_poisoned_guarded_and_zeroed() {
    relay nil 'if (i < n) t[i] += x[i];'
    expect 1 gridtune run k.lua
    relay '{ zeroed = true }' 'if (i < n) t[i] += x[i];'
    ok gridtune run k.lua
    client relay
    relay nil 'if (i < n) t[i] = t[n] = x[i];'
    expect 1 gridtune run k.lua
    details
    has details "past the end of the scratch buffer t, which has 4096 bytes"
}

test_any_scratch_is_checked_with_several_contents_and_for_the_blocks_that_run() {
    relay nil 'if (i < n) t[i] = fmaxf(t[i], x[i]);'
    expect 1 gridtune run k.lua
    details
    has details "not with other contents in its scratch buffers"
    relay '{ per_block = 32 }'
    sed -i 's/block = p.threads }/block = p.threads, max_blocks = 1 << 20 }/' k.lua
    expect 1 gridtune run k.lua
    details
    has details "past the end of the scratch buffer t, which has 2048 bytes"
    relay '{ count = 2^48 }'
    refused 2 "the bytes of 't' must be"
}

test_each_step_is_checked_against_its_kernel() {
    relay nil
    sed -i 's/{ "y", "t", "n" }/{ "y", "n", "t" }/' k.lua
    refused 1 "the script says scalar('n', 'i32'), but k takes const float *"
    sed -i 's/{ "y", "n", "t" }/{ "y", "t", { blocks = 3 } }/' k.lua
    refused 2 "{ blocks = 1 } for the number"
    twice '' 'steps = { { kernel = "k", launch = { block = 1 } } }'
    refused 2 "the kernel and the launch go in each"
    map_script k.lua 'c = a;' 'args = { input("a", "f32"), output("c", "f32"), scratch("t", "f32") }'
    refused 2 "is for a kernel of your own"
}

test_any_a_kernel_serves_two_steps_with_numbers_of_their_own() {
    twice 'if (i < n) y[i] = 2 * x[i];' 'any_size = true, steps = {
        { kernel = "k", args = { "y", "x", scalar("none", "i32", -1) }, launch = { block = 32 } },
        { kernel = "k", args = { "y", "x", scalar("all", "i32", function(n) return n end) }, launch = { block = 32 } } }'
    sed -i '/^  launch = function/d' k.lua
    ok gridtune run k.lua
    ok gridtune query k --n 5000 --json
    same "$(json verified)" 1
}

# FIELDS
with_struct() {
    cat >k.lua <<EOF
return {
  name = "k", sizes = { 64 }, launch = { block = 64 },
  source = [[struct P { char on; struct { double by; short add[2]; } inner; float *y; };
    __global__ void k(P p) { p.y[threadIdx.x] = p.on * p.inner.by + p.inner.add[1]; }]],
  args = { struct("p", { scalar("on", "i8", 2), struct("inner", { $1 }), output("y", "f32") }) },
  reference = function(args) for i = 0, 63 do args.p.y[i] = args.p.on * args.p.inner.by + 7 end end,
}
EOF
}

test_any_a_struct_is_laid_out_as_in_c_and_checked() {
    with_struct 'scalar("by", "f64", 1.5), scalar("a", "i16", 5), scalar("b", "i16", 7)'
    ok gridtune run k.lua
    with_struct 'scalar("a", "i16", 5), scalar("b", "i16", 7), scalar("by", "f64", 1.5)'
    refused 1 "struct('p') of 32 bytes with the fields i8, i16, i16, f64, f32 *, but the kernel takes P"
    with_struct 'scalar("by", "f64", 1.5)'
    refused 1 "struct('p') of 24 bytes"
}

# The stand-in's maps are plain words, so this kernel can follow one.
test_a_tensor_map_follows_the_size_and_the_pointer() {
    cat >k.lua <<'EOF'
return {
  name = "k", sizes = { { 64, 4 } }, any_size = true,
  source = [[struct Map { const float *at; long long nx, ny, pitch, box[2], type, swizzle, rest[8]; };
    __global__ void k(float *y, const __grid_constant__ Map m) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < m.nx && m.ny == gridDim.y && m.box[0] == blockDim.x && m.type == 7 && m.swizzle == 3)
        y[blockIdx.y * m.nx + i] = 2 * m.at[blockIdx.y * m.pitch / 4 + i];
    }]],
  args = { output("y", "f32"), input("x", "f32"), tensor_map("m", { of = "x", swizzle = 128,
    shape = function(nx, ny) return { nx, ny } end, box = function(p) return { p.threads, 1 } end }) },
  space = { threads = { 16, 32 } },
  launch = function(p) return { block = p.threads } end,
  reference = function(args, nx, ny) for i = 0, nx * ny - 1 do args.y[i] = 2 * args.x[i] end end,
}
EOF
    ok gridtune run k.lua
    same "$(outcomes threads)" "ok ok"
    client mapped
    sed -i 's/return { nx, ny }/return { nx, ny + 1 }/' k.lua
    refused 2 "'m' spans 320 elements, but 'x' has 256"
    sed -i 's|return { nx, ny + 1 }|return { nx, nx / 16 }|' k.lua
    ok gridtune run k.lua
    verified_at 64x8 0
    sed -i 's|return { nx, nx / 16 }|return { nx, math.min(ny, 100) }|' k.lua
    ok gridtune run k.lua
    verified_at 64x8 0
    sed -i 's|math.min(ny, 100)|rows(ny)|; 1i local function rows(ny) return ny == 8 and 1 or ny end' k.lua
    ok gridtune run k.lua
    verified_at 64x8 0
}

test_clusters_round_the_grid_up_and_a_cooperative_grid_is_resident() {
    local striding='for (int j = i; j < n; j += gridDim.x * blockDim.x) y[j] = 2 * x[j];'
    twice "$striding" 'launch = { block = 64, cluster = 3 }'
    STANDIN_LOG=log ok gridtune run k.lua
    has log "grid 18 1 1 block 64 1 1"
    twice "$striding" 'launch = { block = 64, cooperative = true }'
    STANDIN_LOG=log ok gridtune run k.lua
    has log cooperative
    has log "grid 4 1 1 block 64 1 1"
}

test_any_a_caller_gives_real_lengths_and_cannot_contradict_the_size() {
    twice 'y[i] = 2 * x[0];' 'args = { output("y", "f32"), input("x", "f32", { count = 4096, any_length = true }), n },
        reference = function(args) for i = 0, 1023 do args.y[i] = 2 * args.x[0] end end'
    ok gridtune run k.lua
    client lengths
}

test_python_passes_fields_and_vectors() {
    use_python_package
    [ -z "$SANITIZED" ] || skip "Python is not built for a sanitizer"
    ok gridtune run tint.lua --sizes 4x2 --budget 1
    PYTHONPATH=$PYTHONPATH:$ROOT/tests/cli/runtime ok python3 "$ROOT/tests/cli/generate/own/tint.py"
}

test_the_headers_of_two_signatures_keep_their_structs_and_scratch_apart() {
    need_nvcc
    cat >k.lua <<'EOF'
return {
  name = "k", sizes = { 4096 }, types = { T = { "f32", "f64" } }, launch = { block = 1, grid = 1 },
  source = [[struct P { T *y; }; __global__ void k(P p, T *t) { *p.y = 1; }]],
  args = { struct("p", { output("y", "T", { count = 1 }) }), scratch("t", "T") },
  reference = { outputs = { ["p.y"] = 1 } },
}
EOF
    ok gridtune run k.lua
    for type in f32 f64; do ok gridtune export k --types T=$type -o $type.cuh; done
    cat >use.cu <<'EOF'
#include "f32.cuh"
#include "f64.cuh"
namespace k = gridtune::k;
static_assert(k::T_f64::workspace_bytes == k::T_f32::workspace_bytes + 4 * 4096, "");
struct P { double *y; } p;
int main() { return k::T_f64::launch(GIVEN, 4096); }
EOF
    ok "$CUDA/bin/nvcc" -Werror all-warnings -DGIVEN=p -ptx use.cu
    sed -i 's/GIVEN/\&p/' use.cu
    if "$CUDA/bin/nvcc" -ptx use.cu 2>err; then fail "a struct's address was taken for the struct"; fi
    has err "deleted function"
}

test_the_headers_of_such_kernels_compile() {
    need_nvcc
    ok gridtune run two_pass.lua --sizes 500 --budget 1
    ok gridtune run tint.lua --sizes 4x2 --budget 1
    for name in two_pass tint; do ok gridtune export $name -o $name.cuh; done
    has two_pass.cuh "two_pass::launch(x, n, total, launch_n, stream);"
    ok "$CUDA/bin/nvcc" -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror -I. -I"$ROOT/include" \
        -c "$ROOT/tests/gpu/apps/steps.cu"
}

# VALUE: the kernel gets that function of the size as a number of the step's own.
with_term() {
    twice 'if (i < n) y[i] = 2 * x[i];' "any_size = true, steps = { { kernel = 'k', launch = { block = 64 },
        args = { 'y', 'x', scalar('m', 'i32', function(n) return $1 end) } } }"
    sed -i '/^  launch = function/d' k.lua
}

verified_at() {
    ok gridtune query k --n "$1" --json
    same "$1 $(json verified)" "$1 $2"
}

test_only_products_are_followed_to_other_sizes() {
    for value in 'math.min(n, 1 << 26)' 'n % 4096 == 0 and n - 1 or n'; do
        with_term "$value"
        ok gridtune run k.lua
        verified_at 1024 1
        verified_at 134217728 0
    done
    with_term n
    ok gridtune run k.lua
    verified_at 2147483647 1
    verified_at 2147483648 0
}

test_a_scalars_function_is_asked_only_about_sizes_that_are_run() {
    twice 'if (i < n) y[i] = 2 * x[i];'
    sed -i '1s/.*/local first; local n = scalar("n", "i32", function(n) first = first or n return first end)/' k.lua
    ok gridtune run k.lua
    same "$(outcomes threads)" ok
}

test_a_scalar_that_only_resembles_the_size_is_the_callers_to_give() {
    for value in 'n % 1024 == 0 and n + 32 or n' 'n == 1024 and 1056 or n'; do
        twice 'y[i] = 2 * x[i];'
        sed -i "1s/return n/return $value/" k.lua
        ok gridtune run k.lua
        client padded 1056
    done
}

test_waves_bound_the_scratch_and_a_larger_gpu_gets_no_more_blocks() {
    twice 'for (int j = i; j < n; j += gridDim.x * blockDim.x) y[j] = 2 * x[j];' \
        'launch = { block = 64, waves = 1 }, args = { output("y", "f32"), input("x", "f32"), n,
           scratch("t", "i32", { per_block = 256, zeroed = true }) }'
    sed -i 's/int n)/int n, int *t)/' k.cu
    STANDIN_DEVICES=Small:90:2 ok gridtune run k.lua
    same "$(sql "SELECT json_extract(plan, '\$.wiring.scratch[0]') FROM plans")" $((2 * 32 * 1024))
    STANDIN_DEVICES=Large:90:64 STANDIN_LOG=log client padded 1024
    has log "grid 4 1 1 block 64 1 1"
}

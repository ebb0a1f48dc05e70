# References that need no new CUDA, a script's own comparison, and the other keys of own kernels.
. "$ROOT/tests/cli/generate/own/common.sh"

THREE='space = { threads = { 32, 64, 128 } }'
OFF_AT_64='y[i] = 2 * x[i] + (blockDim.x == 64);'

test_any_a_trusted_config_is_the_reference_though_it_is_outside_the_space() {
    twice 'y[i] = FACTOR * x[i];' 'space = { FACTOR = { 3, 2 }, threads = { 64 } }, reference = { config = { FACTOR = 2 } }'
    ok gridtune run k.lua
    same "$(outcomes FACTOR)" "ok wrong"
    twice "$OFF_AT_64" "$THREE, reference = { config = { threads = 256 } }"
    ok gridtune run k.lua --db other.db
    same "$(GRIDTUNE_DB=other.db outcomes threads)" "ok wrong ok"
    twice '' 'reference = { config = { thread = 32 } }'
    refused 2 "did you mean 'threads'"
}

test_any_stored_outputs_are_the_reference() {
    local ones='args = { output("y", "f32"), input("x", "f32", { fill = 1 }), n }'
    printf '\0\0\0\100%.0s' $(seq 1024) >y.bin
    for answer in 'file("y.bin")' 2 'function() return 2 end'; do
        twice "$OFF_AT_64" "$THREE, $ones, reference = { outputs = { y = $answer } }"
        rm -f "$GRIDTUNE_DB"
        ok gridtune run k.lua
        same "$(outcomes threads)" "ok wrong ok"
    done
    twice '' 'reference = { outputs = { y = file("y.bin") } }'
    refused 2 "'x' is random, so no stored output can be right"
    twice '' "$ones, any_size = true, reference = { outputs = { y = file('y.bin') } }"
    refused 2 "checks only its own size"
    twice 'y[i] = 2;' "$ones, reference = { outputs = { y = true } }"
    expect 1 gridtune run k.lua
    has err "where the reference has 1"
    twice '' "$ones, reference = { outputs = { z = 1 } }"
    refused 2 "need one for 'y'"
    twice '' "$ones, sizes = { 2048 }, reference = { outputs = { y = file('y.bin') } }"
    refused 2 "y.bin"
}

test_any_a_reference_kernel_has_arguments_of_its_own() {
    PRELUDE='__global__ void plain(const float *x, float by, float *y) { const int i = blockIdx.x * 32 + threadIdx.x; y[i] = by * x[i]; }' \
        twice "$OFF_AT_64" "$THREE"', reference = { kernel = "plain", launch = { block = 32 },
            args = { "x", scalar("by", "f32", 2), "y" } }'
    ok gridtune run k.lua
    same "$(outcomes threads)" "ok wrong ok"
    sed -i 's/{ "x", scalar/{ "xs", scalar/' k.lua
    refused 2 "did you mean 'x'"
}

# Each block leaves a sum, so what y holds depends on the config. Z is compared as usual.
partial_sums() {
    cat >k.lua <<EOF
return {
  name = "k", sizes = { 1024 },
  source = [[__global__ void k(float *sums, float *z, const float *x) {
    float sum = 0;
    for (int i = 0; i < CHUNK - (CHUNK == 64); i++) sum += x[blockIdx.x * CHUNK + i];
    if (CHUNK != 128 || blockIdx.x) sums[blockIdx.x] = sum;
    *z = CHUNK == 256 ? 0 : x[0];
  }]],
  args = { output("sums", "f32", { count = 32 }), output("z", "f32", { count = 1 }), input("x", "f32", { fill = { 1, 2 } }) },
  space = { CHUNK = { 32, 64, 128, 256, 512 } },
  launch = function(p) return { block = 1, tile = p.CHUNK } end,
  reference = { config = { CHUNK = 1024 } },
  verify = function(got, want, p, n)
    local total = 0
    for block = 0, n // p.CHUNK - 1 do total = total + got.sums[block] end
    $1
  end,
}
EOF
}

test_any_a_scripts_comparison_depends_on_the_config() {
    partial_sums 'return math.abs(total - want.sums[0]) < 0.1, ("of %d sums"):format(#got.sums)'
    ok gridtune run k.lua
    same "$(outcomes CHUNK)" "ok wrong wrong wrong ok"
    details
    same "$(grep -c 'verify says: of 32 sums' details)" 2
    has details "z[0] is 0 where the reference has"
    ok gridtune query k --n 1024 --json
    same "$(json verified)" 1
}

test_any_a_comparison_that_cannot_tell_is_refused() {
    partial_sums 'return not (math.abs(total - want.sums[0]) > 0.1)'
    expect 2 gridtune run k.lua
    has err "verify accepts 'sums' before any kernel has written it"
    partial_sums 'return math.abs(total - want.sums[0]) < 0.1 and not (got.z[0] > 2 * want.z[0])'
    expect 2 gridtune run k.lua
    has err "verify accepts 'z' before"
    partial_sums 'return got.sums[32] == 0'
    expect 1 gridtune run k.lua
    details
    has details "k.lua:16: verify reads sums[32], which is not there"
}

test_any_a_constant_shares_the_fill_of_an_argument() {
    with_fill() {
        PRELUDE='__constant__ float c[1024];' twice 'y[i] = 2 * c[i];' \
            "args = { output('y', 'f32'), input('x', 'f32'), n, constant('c', 'f32', { count = 1024, fill = $1 }) }"
    }
    with_fill nil
    expect 1 gridtune run k.lua
    details
    has details 'give it fill = { same_as = "x" }'
    with_fill '{ same_as = "x" }'
    ok gridtune run k.lua
    with_fill '{ same_as = "y" }'
    refused 2 "'y' is none"
}

test_any_defines_take_the_place_of_the_parameters() {
    twice 'const int threads = WIDE ? 2 : FACTOR; y[i] = threads * x[i];' "$THREE"',
        defines = function(p) return { FACTOR = p.threads / 16, WIDE = p.threads > 64 } end'
    ok gridtune run k.lua
    same "$(outcomes threads)" "ok wrong ok"
    ok gridtune emit k.lua --config threads=32
    has out "#define FACTOR 2"
    lacks out "#define threads"
    twice '' 'defines = function(p) return { A = "1\n#include <x>" } end'
    refused 2 "must be one line"
    twice '' 'defines = function(p) return { A = p.thread } end'
    refused 2 "did you mean 'threads'"
}

test_any_bytes_give_the_traffic_and_change_no_definition() {
    twice 'y[i] = 2 * x[i];'
    ok gridtune run k.lua
    same "$(sql 'SELECT bytes FROM tunings')" 8192
    twice 'y[i] = 2 * x[i];' 'bytes = function(n) return 1e9 * n end'
    ok gridtune run k.lua
    has out "0 new trials"
    same "$(sql 'SELECT bytes FROM tunings')" 1024000000000
    ok gridtune explain k --n 1024
    has out "no kernel moves bytes faster than the memory's peak"
    lacks out "% of the memory's peak"
}

test_any_each_dimension_has_its_own_promise() {
    twice 'const int at = blockIdx.y * n + i; if (i < n) y[at] = 2 * x[at];' 'sizes = { { 64, 8 } }, size_multiple = { 1, 8 },
        reference = function(args, nx, ny) for i = 0, nx * ny - 1 do args.y[i] = 2 * args.x[i] end end'
    ok gridtune run k.lua
    ok gridtune query k --n 33x16 --json
    same "$(json verified)" 1
    ok gridtune query k --n 64x12 --json
    same "$(json verified)" 0
}

test_any_a_failure_points_at_an_index_array_with_no_fill() {
    with_indices() {
        twice 'if (at[i] != i) __trap(); y[i] = 2 * x[at[i]];' \
            "args = { output('y', 'f32'), input('x', 'f32'), input('at', 'i32', $1) }"
        sed -i 's/int n)/const int *at)/' k.cu
    }
    with_indices nil
    expect 1 gridtune run k.lua
    has err "if at holds indices or offsets, give it a"
    with_indices '{ fill = function(i) return i end }'
    ok gridtune run k.lua
    lacks err indices
}

# FIELDS FACTOR: the kernel is right until the 2 that FIELDS mark becomes a 3.
edit_is_noticed() {
    twice 'path[i] = BY * x[i];' "$1"
    sed -i 's/float \*y/float *path/; s/int n)/float by)/; 1s/^/#define BY '"$2"'/' k.cu
    [[ $1 != *steps* ]] || sed -i '/^  launch = function/d' k.lua
    ok gridtune run k.lua
    sed -i 's/--\[\[edit\]\] 2/3/' k.lua
    expect 1 gridtune run k.lua
}

test_no_name_or_type_hides_an_edit_from_the_definition() {
    local args='args = { output("path", "f32"), input("x", "f32", { fill = 1 }), scalar("by", "f32", 2) }'
    edit_is_noticed "$args, reference = { outputs = { path = --[[edit]] 2 } }" by
    edit_is_noticed "$args, space = { line = 2, threads = 64 }, reference = { config = { line = --[[edit]] 2 } }" line
    edit_is_noticed "${args//\"f32\"/\"T\"}, types = { T = { 'f32' } }, reference = { outputs = { path = 2 } },
        steps = { { kernel = 'k', launch = { block = 64 }, args = { 'path', 'x', scalar('own', 'T', --[[edit]] 2) } } }" by
}

test_a_scripts_globals_may_have_the_names_of_builtins() {
    twice 'y[i] = 2 * x[i];' 'sizes = { scratch or struct }'
    sed -i '1s/^/scratch, struct = nil, 1024; /' k.lua
    ok gridtune check k.lua
}

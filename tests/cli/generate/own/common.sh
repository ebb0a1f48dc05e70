# What the tests of a user's own kernels share.

# twice BODY [FIELDS]: k.lua and k.cu, whose BODY (line 4) is to set y[i] = 2 * x[i] at size 1024.
# $PRELUDE is line 1. FIELDS are added, and override.
twice() {
    cat >k.cu <<EOF
${PRELUDE:-}
__global__ void k(float *y, const float *x, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    $1
}
EOF
    cat >k.lua <<EOF
local n = scalar("n", "i32", function(n) return n end)
return {
  name = "k", source = file("k.cu"), sizes = { 1024 },
  args = { output("y", "f32"), input("x", "f32"), n },
  space = { threads = { 64 } },
  launch = function(p) return { block = rawget(p, "threads") or 64 } end,
  reference = function(args, size) for i = 0, size - 1 do args.y[i] = 2 * args.x[i] end end,
  ${2:-}
}
EOF
}

# outcomes PARAMETER: how each trial ended, in the order of the parameter's values.
outcomes() {
    sql "SELECT outcome FROM trials JOIN variants v ON v.id = variant_id
         WHERE live ORDER BY json_extract(config, '\$.$1')" | xargs
}

details() { sql "SELECT detail FROM trials WHERE live AND outcome != 'ok'" >details; }

# refused CODE TEXT: `check` refuses k.lua in these words.
refused() {
    expect "$1" gridtune check k.lua
    has err "$2"
}

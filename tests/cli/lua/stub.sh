# The stub for the Lua language server, against what scripts can really use.
STUB=$ROOT/tuner/packaging/gridtune.lua

fields_of() { sed -n "/^---@class.* gridtune\.$1\$/,/^\$/s/^---@field \(\w*\).*/\1/p" "$STUB" | sort | xargs; }

# agrees CLASS FIELDS: a kernel with those fields has an unknown key, whose error lists the known ones.
agrees() {
    cat >k.lua <<END
local x, y, bad = input("x", "f32"), output("y", "f32"), { qqqqqqqq = 1 }
return {
  name = "k", args = { x, y }, sizes = { 8 }, reference = false, launch = { block = 32 },
  source = "__global__ void k(const float *x, float *y) {}", $2
}
END
    expect 2 gridtune "${3:-check}" k.lua
    same "$1: $(fields_of "$1")" "$1: $(sed -n 's/.*; choose from //p' err | tr -d , | xargs -n 1 | sort | xargs)"
    echo "$1" >>checked
}

test_the_stub_has_just_the_keys_that_scripts_have() {
    agrees Script 'qqqqqqqq = 1'
    agrees Launch 'launch = { block = 32, qqqqqqqq = 1 }'
    agrees Step 'launch = nil, steps = { bad }'
    agrees Reference 'reference = bad'
    agrees Device 'constraint = function(_, device) return device.qqqqqqqq end'
    agrees Metrics 'objective = function(metrics) return metrics.qqqqqqqq end' run
    agrees BufferOptions 'args = { input("x", "f32", bad) }'
    agrees ConstantOptions 'args = { constant("x", "f32", { count = 1, qqqqqqqq = 1 }) }'
    agrees StructOptions 'args = { struct("s", { x }, bad) }'
    agrees ScratchOptions 'args = { scratch("s", "f32", bad) }'
    agrees TensorMapOptions 'args = { tensor_map("m", bad) }'
    agrees Tolerance 'args = { output("y", "f32", { tolerance = bad }) }'
    agrees View 'args = { input("x", "f32", { view = { of = "y", qqqqqqqq = 1 } }) }'
    agrees SharedFill 'args = { input("x", "f32", { fill = { same_as = "y", qqqqqqqq = 1 } }) }'
    agrees Complex 'args = { input("x", "complex64", { fill = { re = 1, qqqqqqqq = 1 } }) }'
    agrees TotalOptions 'totals = { total("t", "sum", "x", bad) }'
    agrees Combination 'source = nil, launch = nil, template = "array", dims = { "n" }, body = "y = t;",
                        totals = { total("t", bad, "x") }'
    # A range has no list of keys, so it is tried instead.
    map_script k.lua 'c = a;' "args = { input('a', 'f32', { fill = { $(fields_of Range | sed 's/\w\+/& = 1,/g') } }), output('c', 'f32') }"
    ok gridtune describe k.lua
    printf '%s\n' Range Argument File Total >>checked
    same "$(sed -n 's/^---@class.* gridtune\.//p' "$STUB" | sort)" "$(sort checked)"
}

test_the_stub_has_just_the_functions_and_types_that_scripts_have() {
    local types
    same "$(sed -n 's/^function \(\w*\).*/\1/p' "$STUB" | sort)" \
        "$(sed -n 's/^\(function \)\?functions\.\(\w*\).*/\2/p' "$ROOT"/lua/prelude/*.lua | sort)"
    types=$(sed -n 's/^---| "\(.*\)"/\1/p' "$STUB" | sort)
    same "$types" "$(sed -n 's/^    {"\(\w*\)", ".*/\1/p' "$ROOT/tuner/model/type.c" | sort)"
}

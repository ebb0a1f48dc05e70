# Numbers reach the generated code exactly, and totals do not wrap.
DATA=$ROOT/tests/cli/generate/values

# reduce TYPE FILL FIELDS: k.lua, which sums 70,000 elements unless the FIELDS say otherwise.
reduce() {
    cat >k.lua <<END
return {
  name = "k", template = "reduce", sizes = { 70000 }, space = { block_size = { 64 } },
  args = { input("x", "$1", { fill = $2 }), output("s", "${OUTPUT:-$1}") },
  body = "s = x;", identity = 0, combine = "lhs + rhs", $3
}
END
}

test_any_a_mean_of_narrow_integers_does_not_wrap() {
    reduce i16 32000 'finish = "max(total, 0) / n", reference = function(a) a.s[0] = 32000 end'
    ok gridtune run k.lua
}

test_any_the_reference_shows_that_a_chosen_accumulator_wraps() {
    reduce i16 32000 'finish = "total / n", accumulator = "i32"'
    expect 1 gridtune run k.lua
    has err "where the reference has 32000"
    OUTPUT=u64 reduce u16 65000 'accumulator = "u32"'
    expect 1 gridtune run k.lua
    has err "where the reference has 4550000000"
}

# The emitted identity is made a constant, so that the compiler can say what it is.
test_identities_are_exact() {
    local type identity claim count=0
    while read -r type identity claim; do
        reduce "$type" 1 "identity = $identity"
        ok gridtune emit k.lua
        echo "namespace n$((++count)) { $(grep '^using gt_total_t' out)
            constexpr gt_total_t v = $(sed -n '/gt_identity() {/{n;s/return//p}' out)
            static_assert($claim, \"$type $identity\"); }" >>claims.h
    done <<'END'
f32 0/0 v != v
f32 -math.huge v < -DBL_MAX
f64 -0.0 1 / v < 0
f64 0.1+0.2 v == 0x1.3333333333334p-2
f64 5e-324 v == 0x1p-1074
i64 math.mininteger v < 0 && v + INT64_MAX == -1
i64 math.maxinteger v == INT64_MAX
i64 -math.huge v == INT64_MIN
i16 math.huge v == INT16_MAX
i16 math.mininteger v == INT16_MIN
i32 math.maxinteger v == INT32_MAX
bool -math.huge v == 0
u64 -1 v == UINT64_MAX
u64 2^64 v == UINT64_MAX
u64 2^63 v == 1ull << 63
u8 -math.huge v == 0
END
    map_script k.lua "c = a;" 'helpers = file("claims.h")'
    ok gridtune check k.lua --budget 1
    reduce i32 1 'identity = 0/0'
    expect 2 gridtune check k.lua
    has err "k.lua:4: the identity is NaN, which is no i64"
}

test_parameters_are_exact() {
    map_script k.lua 'static_assert(LEAST < 0 && sizeof(LEAST) == 8 && LEAST + INT64_MAX == -1, "");
        constexpr double inverse = 1 / ZERO; static_assert(inverse < 0, "");
        static_assert(TINY == 0x1p-1074 && SUM == 0x1.3333333333334p-2, "");
        static_assert(MIXED < 1 || (long long)MIXED % 2, ""); c = a;' \
        'space = { LEAST = math.mininteger, ZERO = -0.0, TINY = 5e-324, SUM = 0.1 + 0.2,
                   MIXED = { 0.5, (1 << 53) + 1 } }'
    ok gridtune check k.lua --json
    same "$(json compiled) $(json failed)" "2 0"
}

test_any_scalars_are_exact() {
    map_script k.lua 'c = top == 1ull << 63 && least == INT64_MIN && 1 / zero < 0 && tiny == 0x1p-1074 && none != none;' \
        'args = { output("c", "i32"), scalar("top", "u64", 2^63), scalar("least", "i64", -2^63),
                  scalar("zero", "f32", -0.0), scalar("tiny", "f64", 5e-324), scalar("none", "f32", 0/0) },
         space = { block_size = 64 }, reference = function(a, n) for i = 0, n - 1 do a.c[i] = 1 end end'
    ok gridtune run k.lua
}

test_emitted_code_defines_the_infinity_that_it_uses() {
    map_script k.lua 'constexpr float LOW = -INFINITY; c = fmaxf(a, LOW);'
    ok gridtune check k.lua --budget 1
    ok gridtune emit k.lua
    has out $'constexpr float gt_infinity = 1.0f / 0.0f;\n#define INFINITY'
    lacks out NAN
}

test_standard_headers_are_whole() {
    local before
    for before in '' '#include <cuda/std/cmath>'; do
        map_script k.lua "c = use(a);" "helpers = '$before\\n' .. file('$DATA/standard.cu') ..
            '#include <limits>\\n#include <cuda/std/cstdint>\\n#include <cuda/std/cfloat>'"
        ok gridtune check k.lua --budget 1
    done
}

test_a_body_that_may_skip_an_output_gets_a_notice() {
    local verdict body outputs= number=0 all= wanted=
    while read -r verdict body; do
        number=$((number + 1))
        outputs+="output('z$number', 'f32'), "
        all+="${body//Z/z$number}"$'\n'
        [ "$verdict" = assigns ] || wanted+="z$number "
    done <<'END'
assigns Z = a > 0 && a < 1 ? a : 0;
assigns if (a < 0) Z = 1; else if (a > 0) { Z = 2; } else Z = 3;
assigns Z = 0; for (int j = 0; j < n; j++) if (a > j) Z += 1;
assigns { float other; sincosf(a, &Z, &other); }
assigns a > 0 ? Z = 1 : Z = 2;
assigns { auto f = [](float x) { return x; }; /* return; */ Z = f(a); }
assigns do { Z = a; } while (0);
assigns switch ((int)a) { case 0: case 1: Z = 1; break; default: Z = 2; }
skips if (a > 0) Z = a;
skips if (a < 0) Z = 1; else if (a > 0) Z = 2;
skips if (Z == 0 || Z <= a) { Z = a; }
skips for (int j = 0; j < a; j++) Z = a;
skips a > 0 && (Z = a);
skips do { if (a < 0) break; Z = a; } while (0);
skips switch ((int)a) { case 0: Z = 1; break; case 1: Z = 2; }
skips switch ((int)a) { case 0: break; default: Z = 2; }
assigns if (a < 0) { Z = 0; } else { Z = 1; }
skips if (a < 0) return; Z = a;
END
    map_script k.lua "$all" "args = { input('a', 'f32'), $outputs }"
    ok gridtune check k.lua --budget 1
    same "$(sed -n "s/.*may leave '\(.*\)' unassigned.*/\1/p" err | xargs) " "$wanted"
    has err 'make it inout("z9"'
    map_script k.lua "if (a < 0) return; c = a;" 'args = { input("a", "f32"), inout("c", "f32") }'
    ok gridtune check k.lua --budget 1
    lacks err unassigned
}

# What the array template makes of a script: its mistakes, its space, its reference and its reports.
. "$ROOT/tests/gpu/apps/kernels.sh"

# rows_script FIELDS: f32 x into y, over rows and cols. FIELDS begin on line 5, and override.
rows_script() {
    cat >k.lua <<EOF
return {
  name = "k", template = "array", dims = { "rows", "cols" }, sizes = { { 3, 40 } },
  args = { input("x", "f32"), output("y", "f32") },
  body = "y = x;",
  $1
}
EOF
}

mistake() { # FIELDS WORDS
    rows_script "$1"
    expect 2 gridtune check k.lua --arch sm_90
    has err "k.lua:$2"
}

test_mistakes_are_named_with_their_line() {
    local sum='totals = { total("t", "sum", "x") }'
    mistake "along = \"col\", $sum" "5: unknown dim 'col'; did you mean 'cols'?"
    mistake 'args = { input("x", "f32"),
                      output("y", "f32", { dims = { "row", "cols" } }) }' "6: unknown dim 'row'"
    mistake 'along = "cols", totals = { total("a", "sum", "x"), total("b", "max", [[
                 a + c_sum]]), total("c", "logsumexp", "x") }' "6: the total 'c_sum' is used before it exists"
    mistake "along = \"cols\", $sum,
             before = 'float u = x * t;'" "6: the total 't' does not exist yet"
    mistake 'args = { input("x", "f32"), output("y", "f32", { dims = { "rows" } }) }' "5: the output 'y' overlaps itself"
    mistake 'args = { input("x", "f32"), output("y", "f32", { strides = { 8, 1 } }) }' \
        "5: at size 3x40: the strides of the output 'y' make it overlap itself"
    mistake 'args = { input("x", "f32"), output("y", "f32", { view = { of = "x", offset = 4 } }) }' \
        "5: at size 3x40: 'x' and 'y' overlap"
    mistake 'args = { input("x", "f32", { strides = { 1 } }), output("y", "f32") }' "5: the strides of 'x' must be a list"
    mistake 'args = { input("x", "f32", { view = { of = "z" } }), output("y", "f32") }' "5: unknown argument 'z'"
    mistake "$sum" "5: say which dims the totals run over"
    mistake 'along = "cols", totals = { total("t", "summ", "x") }' "5: unknown kind of total 'summ'"
    mistake 'along = "cols", totals = { total("t", "sum", "y") }' "5: the output 'y' has no value yet"
    mistake 'along = "cols", totals = { total("rows", "sum", "x") }' "5: 'rows' is both a total and a dim"
    mistake 'space = { schedule = "rows" }' "5: the schedule rows does not suit this script, since it is for scripts with totals; these do: strips, general"
    mistake 'template = "map", dims = nil, args = { input("x", "f32", { dims = {} }), output("y", "f32") }' \
        "5: the dims of 'x' can be given only with"
    mistake 'along = { "rows", "cols" }, totals = { total("t", "sum", "x", { running = "inclusive" }) }' \
        "5: the scan 't' runs along one dim"
    mistake 'along = "cols", totals = { total("t", "sum", "x", { reverse = true }) }' "5: reverse is for a scan"
    mistake 'along = "cols", sizes = { { 1, 2^24 } }, totals = { total("t", "sum", "x", { running = "inclusive" }),
             total("u", "sum", "t", { running = "inclusive", reverse = true }) }' \
        " with scans in both directions, cols can be at most 8388608"
    mistake 'body = "y = x(0, 1);"' "5: 'x' is read at an offset, so it needs a halo"
    mistake 'args = { input("x", "f32", { halo = { 0, 1 } }), output("y", "f32") }, body = [[y = x(0, 1)
                 + x(-1, 0);]]' "6: the offset -1 of 'x' is not a whole number within its halo of 0"
    mistake 'args = { input("x", "f32", { halo = 9 }), output("y", "f32") }' "5: the halo of 'x' is 9"
    mistake 'args = { input("x", "f32", { halo = 1, edge = "warp" }), output("y", "f32") }' "5: unknown edge 'warp'"
    mistake 'args = { input("x", "f32"), inout("y", "f32", { halo = 1 }) }' "5: only an input can have a halo"
    mistake 'body = "y(0, 0) = x;"' "5: only an input can be used at an offset"
    mistake 'args = { input("x", "f32", { halo = 1, edge = {} }), output("y", "f32") }' "5: the edge of 'x' must be padded"
    mistake 'along = "cols", totals = { total("t", "cumsum", "x") }' "5: a scan is an option of a total"
    rows_script 'args = { input("x", "f32", { halo = 1 }), output("y", "f32") }, body = "y = x(0.5f, 0);"'
    expect 1 gridtune check k.lua --arch sm_90 --budget 1
    has err "an offset must have an integer type"
    rows_script 'along = "cols", args = { input("x", "complex64"), output("y", "complex64") }, totals = { total("t", "max", "x") }'
    expect 1 gridtune check k.lua --arch sm_90 --budget 1
    has err "complex numbers have no order, which the total t needs"
    rows_script 'along = "cols", totals = { total("t", "sum", "x + z") }'
    expect 1 gridtune check k.lua --arch sm_90 --budget 1
    has err 'k.lua:5: error: identifier "z" is undefined'
}

test_arguments_may_be_named_like_the_kernels_own_values() {
    rows_script 'args = { input("at", "f32", { halo = 1 }), input("x", "bool", { halo = 1, edge = false }),
                          input("vectors", "f32", { dims = { "cols" } }), output("y", "f32") },
                 along = "rows", totals = { total("t", "sum", "at(0, 1) + x(1, 0)") }, body = "y = t + vectors;",
                 constraint = function(p) return p.schedule == "columns" end'
    ok gridtune check k.lua --arch sm_90 --budget 1
}

test_a_crash_of_the_reference_points_to_the_halo() {
    rows_script 'args = { input("x", "f32", { halo = 1 }), output("y", "f32") }, body = "y = x(i_rows, i_cols);"'
    expect 1 gridtune run k.lua --budget 1
    has err "an offset beyond a halo"
}

test_a_call_that_lacks_the_padding_is_told_so() {
    rows_script 'args = { input("x", "f32", { halo = 1 }), output("y", "f32") }'
    ok gridtune run k.lua --budget 1
    ok "$BUILD/tests/cli/generate/array_client" unpadded
}

test_a_stencil_takes_no_more_planes_than_it_can_count() {
    ok gridtune emit "$ROOT/lua/examples/heat3d.lua" --config schedule=stencil,planes=8
    has out "at least 8 and at most 4294967295."
}

test_any_reference_tells_a_softmax_from_zeros() {
    local softmax='along = "cols", totals = { total("t", "logsumexp", "x") }, sizes = { { 2, 3000 } },
                   args = { input("x", "bf16"), output("y", "bf16") }, reference = "y = expf(x - t);"'
    rows_script "$softmax, body = 'y = 0;'"
    expect 1 gridtune run k.lua --budget 1
    same "$(sql 'SELECT outcome FROM trials')" wrong
}

# The rule on overlap lets the views pass, and a Lua reference sees each of them dense.
test_any_views_are_checked_against_a_lua_reference() {
    rows_script 'args = {
        inout("even", "i32", { strides = function(_, cols) return { 2 * cols + 6, 2 } end }),
        input("odd", "i32", { strides = function(_, cols) return { 2 * cols + 6, 2 } end, view = { of = "even", offset = 1 },
                              fill = function(i, rows, cols) return i + rows * cols end }) },
      body = "even += odd * i_rows;",
      reference = function(args, rows, cols)
        for i = 0, rows * cols - 1 do args.even[i] = args.even[i] + (i + rows * cols) * (i // cols) end
      end'
    ok gridtune run k.lua --budget 2 --json
    same "$(json 'results[0].verified') $(json_length 'results[0].rejections')" "1 0"
}

# Lua's doubles round otherwise than the kernel's floats, which shows where x is half of the top.
test_any_integers_may_be_a_step_off_only_at_a_rounding_boundary() {
    local fill='function(i) return i % 1500 == 3 and 1.001 + i / 7e3 or i % 1500 == 7 and (1.001 + (i - 4) / 7e3) / 2 or math.random() end'
    quantizes() { # TOLERANCE ERROR
        rows_script "along = 'cols', sizes = { { 4, 1500 } }, totals = { total('top', 'max', 'x') },
            args = { input('x', 'f32', { fill = $fill }), output('y', 'i8', { tolerance = $1 }) },
            body = 'y = x / top * 126;',
            reference = function(args, rows, cols)
              for r = 0, rows - 1 do
                local top = 0
                for i = r * cols, (r + 1) * cols - 1 do top = math.max(top, args.x[i]) end
                for i = r * cols, (r + 1) * cols - 1 do
                  local exact = args.x[i] / top * 126
                  args.y[i] = math.floor(exact) - (cols == 1500 and $2 and 1 or 0)
                end
              end
            end"
    }
    quantizes nil "i % cols == 7"
    ok gridtune run k.lua --budget 1
    quantizes '{}' "i % cols == 7"
    expect 1 gridtune run k.lua --budget 1
    has err "y[7] is 63 where the reference has 62; 4 of 6000 elements differ"
    quantizes nil "i == 8"
    expect 1 gridtune run k.lua --budget 1
    has err "1 of 6000 elements differ by one step, which rounding does not explain"
}

# 1.125 is half of the top, so it lies exactly between 63 and 64, and stays there if both are nudged alike.
test_any_tie_between_16_bit_inputs_may_round_either_way() {
    rows_script 'along = "cols", sizes = { { 1, 64 } }, totals = { total("top", "max", "x") }, body = "y = rintf(x / (top / 127));",
        args = { input("x", "bf16", { fill = function(i) return i == 1 and 1.125 or 2.25 end }), output("y", "i8") },
        reference = function(args, rows, cols)
          for i = 0, rows * cols - 1 do args.y[i] = i == 1 and cols > 1 and 64 or 127 end
        end'
    ok gridtune run k.lua --budget 1
}

test_any_mask_that_misses_its_one_true_element_fails() {
    rows_script 'along = "cols", sizes = { { 1, 512 } }, totals = { total("top", "max", "x") }, body = "y = x > top;",
                 args = { input("x", "bf16"), output("y", "bool") }, reference = "y = x >= top;"'
    expect 1 gridtune run k.lua --budget 1
    has err "is 0 where the reference has 1"
}

test_any_output_of_a_row_that_depends_on_its_elements_is_refused() {
    local fields row='along = "cols", totals = { total("t", "max", "x") },
        args = { input("x", "f32"), scalar("wanted", "f32", 7), output("y", "f32", { dims = { "rows" } }) }'
    for fields in "body = 'y = x == wanted ? 1 : t;'" "body = 'y = x > 100 ? 1 : t;', reference = false" \
        "body = 'y = u;', totals = { total('u', 'sum', 'x', { running = 'inclusive' }) }"; do
        rows_script "$row, $fields"
        expect 2 gridtune run k.lua --budget 1
        has err "k.lua:6: 'y' does not span cols, but the code gives it different values along that"
        has err 'add total("t", "sum"'
    done
}

# In float the terms are all 1, so the first wins; the reference's double finds the largest.
test_any_index_passes_if_its_term_ties_within_rounding() {
    local picks='along = "cols", body = "where = t; x = -x;",
        args = { inout("x", "f32"), output("where", "i32", { dims = { "rows" } }) },
        reference = function(args, rows, cols)
          for r = 0, rows - 1 do
            local best = cols > 0 and 0 or -1
            for c = 1, cols - 1 do best = args.x[r * cols + c] > args.x[r * cols + best] and c or best end
            for c = 0, cols - 1 do args.x[r * cols + c] = -args.x[r * cols + c] end
            args.where[r] = best
          end
        end'
    rows_script "$picks, totals = { total('t', 'argmax', '1 + x * 1e-9f') }"
    ok gridtune run k.lua --budget 1
    rows_script "$picks, totals = { total('t', 'argmax', '1 - x * 1e-4f') }"
    expect 1 gridtune run k.lua --budget 1
    same "$(sql "SELECT count(*) FROM trials WHERE outcome = 'wrong' AND detail LIKE 'where%'")" 1
}

test_a_stencil_compiles_with_an_output_of_a_narrow_type() {
    rows_script 'along = { "rows", "cols" }, totals = { total("t", "max", "x(1, 0)") }, body = "y = t;",
                 args = { input("x", "e4m3", { halo = 1 }), output("y", "e4m3", { dims = {} }) },
                 space = { schedule = "stencil", vectors_per_thread = 1, block_size = 128 }'
    ok gridtune check k.lua --arch sm_90
    has out " 0 failed"
}

test_a_small_budget_still_stores_the_general_schedule_and_the_reports_tell_of_it() {
    rows_script 'along = "rows", args = { input("x", "f32"), output("y", "f32", { dims = { "cols" } }) },
                 totals = { total("t", "max", "x") }, body = "y = t;"'
    ok gridtune run k.lua --budget 1 --json
    same "$(json 'results[0].config.schedule')" general
    expect 2 gridtune query k --n 2x3x4
    has err "has 2 dims"
    ok gridtune query k --n 100000x3 --json
    same "$(json verified) $(json match)" "1 far"
    ok gridtune explain k
    has out "This is the general schedule"
}

test_refine_adds_shapes_between_those_that_no_config_serves() {
    rows_script 'along = "cols", totals = { total("t", "sum", "x") }, body = "y = x - t;", sizes = { { 256, 8 }, { 256, 64 } },
                 space = { schedule = "rows", vector_width = 4, vectors_per_thread = 1, edges = "none", block_size = 256, registers = "free" },
                 constraint = function(p, _, _, cols) for _ in pairs(p) do end return p.schedule == "rows" and p.row_threads * 2 < cols end'
    ok gridtune run k.lua --refine --json
    same "$(json_length results) $(json 'results[1].size')" "3 [256,24]"
}

# CUDA's expf rounds a product downwards, and its division is the one that rounds to nearest.
test_only_fast_math_changes_the_arithmetic() {
    need_nvcc
    local narrow='args = { input("x", "bf16"), output("y", "bf16") }, helpers = "__device__ float f(float v) { return expf(v); }",
                  body = "const auto g = [](float v) { return 1 / erff(v); }; y = f(x) + g(x); // a model"'
    for fields in "$narrow" "$narrow, fast_math = true"; do
        rows_script "$fields"
        ok gridtune emit k.lua
        mv out k.cu
        ok "$CUDA/bin/nvcc" -arch=sm_90 -I"$ROOT/include" -ptx $(sed -n 's,^// Compile with,,p' k.cu) k.cu
        echo "$(grep -c fma.rm k.ptx | sed 's/^[1-9].*/exact/') $(grep -c 'rcp.rn\|div.rn' k.ptx | sed 's/^[1-9].*/exact/')"
    done >found
    same "$(echo $(<found))" "exact exact 0 0"
}

# The reference calls CUDA's own, and half of these angles are huge.
test_any_sines_have_the_bits_of_cudas_own() {
    rows_script 'args = { input("x", "f32", { fill = { -2e5, 2e5 } }), output("y", "f32", { tolerance = {} }),
                          output("z", "f32", { tolerance = {} }) },
                 body = "const float cosf = sinf(x); y = cosf; z = ::cosf(x);", sizes = { { 30, 400 } }'
    ok gridtune run k.lua --budget 3
    lacks out wrong
    ok gridtune emit k.lua
    has out "gridtune/sines.cuh"
    rows_script 'helpers = "__device__ float2 sinf(float2 v) { return v; }", body = "y = sinf(make_float2(x, x)).x;"'
    ok gridtune check k.lua --arch sm_90 --budget 1
}

test_a_divisor_is_hoisted_only_where_a_row_shares_it() {
    rows_script 'along = "cols", totals = { total("t", "sum", "x") },
                 body = "y = x / t + 2 * (x - t / cols) / sqrtf(t + 1) + t / x + x / 2 + x / (float)t; // x / t"'
    ok gridtune emit k.lua
    has out "y = x / gt::shared(t, gt_at.gt_haste) + 2 * (x - t / cols) / gt::shared(sqrtf(t + 1), gt_at.gt_haste) + t / x + x / 2 + x / (float)t; // x / t"
    rows_script 'along = "cols", totals = { total("t", "sum", "x") }, space = { schedule = "rows" },
                 body = "y = (gt_complex(x, 1.0f) / t).re + double(x) / t + i / cols + x / sqrtf /* f(t) */ (t);"'
    ok gridtune check k.lua --arch sm_90 --budget 2
    has out " 0 failed"
    # The first attempt at a quotient may give NaN, with which these would hang or stray.
    for fields in "body = 'for (y = x / t; !(y < 1);) y -= 1;'" "body = 'y = look(x / t);', helpers = 'float look(float);'"; do
        rows_script "along = 'cols', totals = { total('t', 'sum', 'x') }, $fields"
        ok gridtune emit k.lua
        lacks out "gt::shared"
    done
}

never_traps() { # CASE
    ok gridtune run "$ROOT/tests/cli/generate/arrays/fragile.lua" -D case="$1" --budget 2 --timeout 100 --json
    same "$(json_length 'results[0].rejections')" 0
}

test_any_code_meets_only_the_totals_of_real_elements() {
    for case in rows columns scan groups across; do never_traps $case; done
}

# Not on a GPU, whose timed launches would meet each other's results.
test_code_never_meets_what_its_own_launch_stored() { never_traps updated; }

# A call may pass one array as both x and y.
test_only_code_that_values_steer_is_kept_from_repeats() {
    for body in "y = table[(int)x];" "for (int j = 0; j < x; j++) y += j;" "for (y = x; y > 1;) y /= 2;" "assert(x > 0); y = x;" \
        "y = *(table + (int)x);" "y = *(&table[1] + (int)x);" "for (int j = 0; j < 3; j += x) y++;" \
        "for (int j = 0; j < 3; j++) y++; int j = x; y += table[j];" "for (int j = 0; j < 3; j++) { int j = x; y += table[j]; }" \
        "y = *(grid[1] + (int)x);" "y = 0; for (int j = 0; j < 3;) if (x > 0) j++;" "for (int j = 0; j < 3; j++) { if (x < 0) -- j; y++; }" \
        "for (int j = 0; j < 3; j++) { if (x < 0) j = 9; y += table[j]; }" "for (int j = 0;; j++) if ((y = j) >= x) break;"; do
        rows_script "body = '$body', helpers = '__device__ float table[4], grid[2][4];'"
        ok gridtune emit k.lua
        has out "at.gt_outside = !vector_live(k);"
    done
    rows_script "body = 'y = LOOK(x);', helpers = '__device__ float table[4];', flags = { '-DLOOK(v)=table[(int)v]' }"
    ok gridtune emit k.lua
    has out "at.gt_outside = !vector_live(k);"
    for body in "for (int j = 0; j < 3; j++) y += table[j + 1] * x;" "for (int j = 0; j < 2; ++j, y *= x) y += grid[j][j + 1] * x;" \
        "for (int j = 0; j <= 2; j += 2) for (int k = j; k < 3; k++) { y += j >= x && table[0]; y *= table[(j + k) % 4]; }"; do
        rows_script "body = '$body', helpers = '__device__ float table[4], grid[2][4];'"
        ok gridtune emit k.lua
        lacks out gt_outside
    done
}

test_what_a_macro_hides_still_orders_the_passes() {
    local row='along = "cols", args = { input("x", "f32"), output("y", "f32"), output("r", "f32", { dims = { "rows" } }) },
               before = "y = x;", body = "r = v;", totals = { total("s", "sum", "x"), total("v", "sum", "D * D") }'
    printf '#define MEAN (s / \\\n    cols)\n#define D (x - MEAN)\n' >d.h
    for fields in "helpers = '#include \"d.h\"'" "flags = { '--pre-include=d.h' }" "flags = { '-DD=(x-s)' }" "space = { D = 's' }" \
        "helpers = '#define JOIN(a, b) a##b\n#define D JOIN(, s)'"; do
        rows_script "$row, $fields"
        ok gridtune emit k.lua
        has out "pass1.publish"
    done
    rows_script "$row, helpers = '#define D x /* less s */\n#define UNUSED s'"
    ok gridtune emit k.lua
    lacks out "pass1.publish"
}

test_every_schedule_compiles_for_old_and_new_gpus() {
    local config number=0 case
    no_gpu
    echo "#include <stdint.h>" >all.cu
    while read -r case config; do
        ok gridtune emit "$ROOT/tests/cli/generate/arrays/cases.lua" -D case="$case" --config "$config" --chained --standalone
        number=$((number + 1))
        echo "namespace v$number {" && sed "s/${case}_kernel/kernel$number/" out && echo "}"
    done >>all.cu <<'EOF'
flat schedule=list,vector_width=8
norm schedule=rows,vector_width=8,vectors_per_thread=3,row_threads=64,block_size=64,row_blocks=2,edges=peeled,registers=capped
norm schedule=looped,vector_width=4,row_threads=64,dims=apart
count schedule=split,vector_width=16,row_threads=64,row_blocks=4,edges=none
count schedule=general
down schedule=columns,vector_width=4,row_blocks=2
apart schedule=segments,vector_width=4,row_threads=8
forwards schedule=scan,row_threads=64
upwards schedule=relay,vector_width=2
near_total schedule=stencil,vector_width=2,planes=2
scale schedule=strips,vector_width=16,edges=peeled
norm schedule=looped,vector_width=8,residency=shared
count schedule=general,row_blocks=8
pixels schedule=rows,vector_width=8,edges=packed,exact_shape=5x72x3
mix schedule=tiles,vector_width=8,row_threads=8,vectors_per_thread=1,block_size=64,edges=none
EOF
    need_nvcc
    for arch in 75 120; do ok "$CUDA/bin/nvcc" -arch=sm_$arch -Werror all-warnings -c all.cu; done
}

test_emitted_examples_are_short_and_compile_with_the_headers() {
    need_nvcc
    no_gpu
    for name in softmax rmsnorm heat3d; do
        ok gridtune emit "$ROOT/lua/examples/$name.lua" -o $name.cu
        [ "$(wc -l <$name.cu)" -lt 120 ] || fail "$name has $(wc -l <$name.cu) lines"
        ok "$CUDA/bin/nvcc" -arch=sm_90 -Werror all-warnings -I"$ROOT/include" -c $name.cu
    done
}

test_a_scripts_macros_rewrite_nothing_in_the_headers_or_the_kernels() {
    printf '#define STRIDE 2\n#define STORE 3\n#ifndef INFINITY\n#define INFINITY 1e38f\n#endif\n' >names.h
    rows_script "along = 'cols', flags = { '-DSCALE=0.5f', '-DCOUNT=4' }, helpers = '#include \"names.h\"',
                 totals = { total('t', 'logsumexp', 'x * SCALE') }, body = 'y = t + STRIDE * STORE * COUNT;'"
    ok gridtune check k.lua --arch sm_90 --budget 2
    has out " 0 failed"
}

test_the_general_schedule_takes_a_total_that_is_wider_than_its_slot() {
    rows_script "along = 'cols', args = { input('x', 'f64'), output('y', 'f64') }, body = 'y = x + t.re;',
                 totals = { total('t', 'sum', 'gt_polar(x, x)') }, space = { schedule = 'general', row_blocks = 8 }"
    ok gridtune run k.lua --sizes 2x3000 --timeout 100
}

test_exact_winners_outlast_runs_at_other_sizes() {
    rows_script "args = { input('x', 'f32', { dims = { 'cols', 'rows' } }), output('y', 'f32') }, body = 'y = x;',
                 constraint = function(p) return p.schedule == 'strips' and p.edges == 'packed' and p.vector_width == 4
                                                 and p.vectors_per_thread == 2 and p.block_size == 256 end"
    ok gridtune run k.lua --sizes 128x3
    ok gridtune run k.lua --sizes 128x5
    same "$(sql "SELECT group_concat(json_extract(config, '\$.exact_shape')) FROM (SELECT config FROM winners ORDER BY 1)")" 128x3,128x5
    ok gridtune run k.lua --sizes 128x3
    has out "0 new trials"
}

test_a_space_of_exact_shapes_leaves_other_calls_to_the_general_schedule() {
    rows_script "along = 'cols', args = { input('x', 'f32'), output('y', 'f32') }, body = 'y = x - t;',
                 totals = { total('t', 'max', 'x') }, sizes = { { 6, 64 } },
                 space = { exact_shape = { '6x64' }, schedule = 'rows' }"
    ok gridtune run k.lua
    same "$(sql "SELECT count(*) FROM variants WHERE config LIKE '%peeled%'")" 0
    same "$(sql "SELECT max(json_extract(config, '\$.row_threads') * json_extract(config, '\$.vector_width') *
                            json_extract(config, '\$.vectors_per_thread')) FROM variants WHERE config LIKE '%\"rows\"%'")" 64
    ok gridtune query k --n 6x65
    has out general
}

# A vector of eight has 16 bytes of the one, and 8 of the other; one of four has 8 and 4.
test_any_neighbours_of_narrow_types_come_from_whole_chunks() {
    for case in "8 0" "4 'clamp'" "4 'wrap'"; do
        rows_script "sizes = { { 9, 40 } }, space = { schedule = 'stencil', vector_width = ${case% *}, block_size = 64 },
            args = { input('a', 'bf16', { halo = 2, edge = ${case#* } }), input('b', 'i8', { halo = 2, edge = ${case#* } }),
                     output('y', 'f32') },
            body = 'y = a(0, -2) + 2 * a(1, 1) + 3 * a + b(-1, 0) - 2 * b(0, 2) + 3 * b(2, -1);'"
        ok gridtune run k.lua --budget 3
        same "$(sql "SELECT group_concat(DISTINCT outcome) FROM trials")" ok
    done
    ok gridtune emit k.lua --config schedule=stencil,vector_width=4,edges=none
    has out "lane, WIDTH, true"
}

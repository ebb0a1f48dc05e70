# Array scripts with scatters, lengths, offsets and topk: their mistakes, checks, times and headers.
. "$ROOT/tests/cli/generate/array_indices.sh"

BINS='dims = { "rows", "cols", "bins" }, over = { "rows", "cols" }, sizes = { { 3, 40, 9 } }'
PACKED='dims = { "rows", "entries" }, offsets = { entries = "start" }'
START='input("start", "i32", { dims = { "rows" } })' LEN='input("len", "i32", { dims = { "rows" } })'
SUM='totals = { total("t", "sum", "x") }, body = "y = t;"' ROW='output("y", "f32", { dims = { "rows" } })'

scatter() { echo "$BINS, args = { input('x', 'i32'), ${2:-output}('y', '${3:-i32}', { dims = { 'bins' }, $1 }) }"; }
packed() { echo "$PACKED, args = { input('x', 'f32'), ${1:-$START}, ${2:-$ROW} }"; }

test_mistakes_in_scatters_are_named_with_their_line() {
    local at='at = { bins = "x" }' place='along = "cols", totals = { total("t", "sum", "1", { running = "exclusive" }) }'
    mistake "$(scatter "$at, combine = 'add'")" "5: unknown combine 'add'"
    mistake "$(written 'combine = "sum"')" "5: combine is for a written array with an \`at\`"
    mistake "$(scatter "$at, combine = 'sum'" output bool)" "5: 'y' is bool, which has no sum"
    mistake "$(scatter "$at" inout), body = 'y += 1;'" "5: where an index of 'y' repeats, all but one of these updates"
    mistake "$(scatter "$at" inout), body = '++y;'" "5: where an index of 'y' repeats"
    mistake "$VOCAB, args = { $ID, output('y', 'i32', { dims = { 'vocab' }, at = { vocab = 'id' }, combine = 'sum' }) }" \
        "5: the code would run over vocab"
    mistake "$(scatter 'at = { bins = "i_rows * i_rows" }')" "5: the index of 'y' is the same all along cols"
    mistake "$(scatter 'at = { bins = "t" }' inout), $place, body = 'y = 2 * y;'" "5: the index of 'y' uses a total, so the code"
    mistake "$(scatter 'at = { bins = "t" }' inout), $place, body = 'if (x) y = 1;'" "5: the index of 'y' uses a total, so the body"
    mistake "$(scatter "$at, combine = 'sum'" inout), body = 'y = x - 2 * y;'" "5: the code cannot read 'y', since values combine"
    mistake "$(scatter "$at, combine = 'max'" inout), body = 'y += x;'" "5: the code cannot read 'y'"
    mistake "$(scatter "$at" inout), body = 'y = y - 1;'" "5: where an index of 'y' repeats"
    refused_by 2 run "$(scatter "$at" inout), body = 'y = 2 * y;'" "5: at size 3x40x9, several elements write one place of 'y'"
    has err "the code reads 'y', so in no call may two elements change one place"
    mistake 'space = { schedule = "bins" }' "5: the schedule bins does not suit this script, since it needs a \`combine\`"
}

test_mistakes_in_lengths_offsets_and_topk_are_named_with_their_line() {
    mistake 'lengths = "len"' "5: lengths must name its dims"
    mistake 'lengths = { col = "3" }' "5: unknown dim 'col'; did you mean 'cols'?"
    mistake 'lengths = { cols = "x > 0" }' "5: the length along cols changes along that itself"
    mistake "lengths = { cols = 't' }, along = 'cols', $SUM" "5: an index or a length can use only"
    mistake "lengths = { cols = 'i_rows' }, args = { input('x', 'f32', { halo = 1 }), $Y }" "5: the halo of 'x' would reach past"
    mistake "$(packed "$LEN")" "5: offsets must name an input: unknown argument 'start'"
    mistake "$(packed 'input("start", "f32", { dims = { "rows" } })')" "5: 'start' holds offsets, so it must be an input of integers"
    mistake "$(packed 'input("start", "i32")')" "5: 'start' holds offsets, so it spans only the dim that counts the rows"
    mistake "$(packed), over = { 'entries' }" "5: with these offsets the code must run over both rows and entries"
    mistake "$(packed), along = 'rows', $SUM" "5: with offsets, the total 't' must run along entries"
    mistake "$(packed "$START" "output('y', 'f32', { dims = { 'rows', 'entries' } })")" "5: 'y' is written, so it spans either"
    mistake "$(packed "$START" "output('y', 'f32', { dims = {} })"), $SUM" "5: with offsets, 'y' must have a value for each"
    mistake "$(packed), totals = { total('t', 'sum', 'x') }, body = 'y = t / start[1];'" "5: in the code, 'start' is where this row"
    mistake 'along = "cols", totals = { total("t", "topk", "x") }' '5: "topk" and k go together'
    mistake 'along = "cols", totals = { total("t", "topk", "x", { k = 65 }) }' "5: k is 65, and can be at most 64"
    mistake 'along = "cols", totals = { total("t", "topk", "x", { k = 2 }) }, body = "y = t_index[2];"' \
        "5: the subscript 2 of 't_index' is past the end of k"
    refused_by 2 run "$(packed 'input("start", "i32", { dims = { "rows" }, fill = function(i) return 9 - i end })'), $SUM" \
        "5: at size 3x40, the offsets in 'start' are out of order or out of range"
}

test_arguments_may_be_named_like_the_values_of_irregular_kernels() {
    rows_script 'dims = { "rows", "entries" }, offsets = { entries = "offsets" }, totals = { total("t", "sum", "tile") },
        args = { input("tile", "f32"), input("offsets", "i32", { dims = { "rows" } }), output("room", "f32") }, body = "room = t;"'
    ok gridtune check k.lua --arch sm_90 --budget 1
    rows_script "args = { input('vector', 'f32', { at = { cols = 'cols - 1 - i_cols' } }), $Y }, body = 'y = vector;'"
    ok gridtune check k.lua --arch sm_90 --budget 1
}

# The function finds what an output starts from, and a wrong one is caught.
test_any_lua_reference_checks_a_scatter() {
    for case in "max 0" "min 1"; do
        rows_script "$(scatter 'at = { bins = "x" }, combine = "max"'), body = 'y = i % 7;',
            reference = function(args, rows, cols)
              for i = 0, rows * cols - 1 do args.y[args.x[i]] = math.${case% *}(args.y[args.x[i]], i % 7) end
            end"
        expect "${case#* }" gridtune run k.lua --budget 1
    done
}

test_any_repeated_index_may_keep_any_of_its_values() {
    rows_script "$(scatter 'at = { bins = "x" }' output f32), body = 'y = i;', sizes = { { 30, 400, 9 } }"
    ok gridtune run k.lua --budget 3
    same "$(sql "SELECT count(*) FROM trials WHERE outcome <> 'ok'")" 0
}

test_any_formula_may_give_one_place_to_elements_that_store_nothing() {
    rows_script "$(scatter 'at = { bins = "i % bins" }'), body = 'if (i < bins) y = x;'"
    ok gridtune run k.lua --budget 2
}

# Logits that are one unit apart may have one probability in the reference, and two in a variant.
test_any_topk_of_rounded_terms_passes_where_they_are_close() {
    rows_script 'along = "cols", sizes = { { 64, 64 } }, body = "y = t_index[1];",
        args = { input("x", "f32", { fill = function(i) return i % 64 < 9 and 0.4 + i * 7 % 9 * 2^-25 or -math.random() end }),
                 output("y", "i32", { dims = { "rows" } }) },
        totals = { total("s", "logsumexp", "x"), total("t", "topk", "expf(x - s)", { k = 2 }) }'
    ok gridtune run k.lua --budget 2
    same "$(sql "SELECT count(*) FROM trials WHERE outcome <> 'ok'")" 0
}

# No array spans all of these dims, so their product may pass any integer.
test_a_size_may_have_extents_whose_product_overflows() {
    local n=4096
    rows_script "dims = { 'a', 'b', 'c', 'd', 'e', 'f' }, over = { 'a' }, sizes = { { 9, $n, $n, $n, $n, $n * 16 } },
        args = { input('id', 'i32', { dims = { 'a' } }), output('y', 'f32', { dims = { 'a' } }),
                 $(for d in b c d e f; do echo "input('t$d', 'f32', { dims = { '$d' }, at = { $d = 'id' } }),"; done) },
        body = 'y = tb + tc + td + te + tf;'"
    ok gridtune run k.lua --budget 1 --json
    same "$(json 'results[0].verified')" 1
    ok gridtune query k --n 9x${n}x${n}x${n}x${n}x65536 --json
    same "$(json match)" exact
}

test_reports_tell_of_irregular_kernels() {
    same "$(bytes_moved csr_product.lua 8x64x1000)" $((3 * 64 * 4 + 9 * 4 + 8 * 4))
    same "$(bytes_moved embedding_backward.lua 4x64x1000)" $((3 * 4 * 64 * 4 + 4 * 8))
    same "$(bytes_moved causal_softmax.lua 2x8x8)" $((2 * (36 + 64) * 2))
    ok gridtune explain embedding_backward
    has out "sorts the values"
    ok gridtune report -o report.html
    has report.html csr_product
}

test_any_header_launches_irregular_kernels() {
    need_nvcc
    ok gridtune run csr_product.lua --n 8x64x9 --budget 2
    ok gridtune run embedding_backward.lua --n 8x64x9 --budget 2
    for name in csr_product embedding_backward; do ok gridtune export $name -o $name.cuh; done
    ok "$CUDA/bin/nvcc" -Werror all-warnings -I. "$ROOT/tests/cli/generate/arrays/irregular.cu" -o irregular
    if [ "$ON_GPU" = 1 ]; then ok ./irregular launch; else ok ./irregular; fi
    has out right
}

test_emitted_irregular_kernels_compile_with_nvcc() {
    need_nvcc
    no_gpu
    for name in histogram:75 embedding_backward:75 csr_product:120 topk_routing:120; do
        ok gridtune emit "$ROOT/lua/examples/${name%:*}.lua" -o k.cu
        ok "$CUDA/bin/nvcc" -arch="sm_${name#*:}" -Werror all-warnings -I"$ROOT/include" -c k.cu
    done
}

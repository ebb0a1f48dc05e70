# Recording an application's calls, and tuning just those.
client() { ok "$BUILD/tests/cli/run/recorded_client" "$@"; }
recorded() { GRIDTUNE_RECORD=${FILE:-calls.jsonl} client "$@"; }

rows_script() {
    cat >rows.lua <<'LUA'
return {
  name = "rows", template = "array", dims = { "rows", "cols" }, along = "cols",
  types = { T = { "f32", "f64" } },
  args = { input("x", "T"), output("y", "T") },
  totals = { total("t", "sum", "x") },
  body = "y = x + t;",
  sizes = { { 32, 64 } },
  space = { vector_width = { 4 }, vectors_per_thread = { 1 }, row_threads = { 16 }, block_size = { 64 } },
}
LUA
}

# answer_was_timed LINE LAYOUT: that line of the client's answers is the verified winner of the layout.
answer_was_timed() {
    same "$(sed -n "$1s/^exact 1 [^ ]* //p" answers)" "$(sql "SELECT config FROM winners WHERE layout = '$2'")"
    same "$(sql "SELECT abs(time_us - $(sed -n "$1p" answers | cut -d ' ' -f 3)) < 1e-9 FROM winners WHERE layout = '$2'")" 1
}

test_any_recorded_layouts_are_tuned_beside_the_scripts() {
    rows_script
    ok gridtune run rows.lua --types T=f32 --budget 2
    client rows 40 64 dense
    mv out before
    recorded rows 32 64 dense turned sliced turned
    same "$(cat calls.jsonl)" '{"kernel": "rows", "signature": "f32,f32", "size": [32, 64], "strides": [[1,32],[1,32]], "mode": "cold"}
{"kernel": "rows", "signature": "f32,f32", "size": [32, 64], "strides": [[192,1],[192,1]], "mode": "cold"}'
    ok gridtune run rows.lua --recorded calls.jsonl --budget 2 --json
    same "$(json_length results) $(json 'results[0].strides') $(json 'results[0].verified')" "2 [[1,32],[1,32]] 1"
    same "$(json 'results[0].rejections')$(json 'results[1].rejections')" "[][]"
    same "$(sql "SELECT count(*) FROM kernels")" 1

    # Neither a run of the script nor a merge disturbs them.
    ok gridtune run rows.lua --types T=f32 --strategy none
    ok gridtune merge "$GRIDTUNE_DB" --db merged.db
    FILE=again.jsonl recorded rows 32 64 dense turned sliced
    mv out answers
    [ ! -e again.jsonl ] || fail "a tuned call was noted"
    answer_was_timed 1 ""
    answer_was_timed 2 "[[1,32],[1,32]]"
    answer_was_timed 3 "[[192,1],[192,1]]"
    has answers '"gt_order":"x:rows/y:rows"'
    GRIDTUNE_DB=merged.db client rows 32 64 dense turned sliced
    same "$(cat out)" "$(cat answers)"
    ok gridtune export --format db -o shipped.db
    GRIDTUNE_DB=shipped.db client rows 32 64 dense turned sliced
    same "$(cat out)" "$(cat answers)"
    client rows 40 64 dense turned
    same "$(head -n 1 out)" "$(cat before)"
    has out gt_order
    ok gridtune list rows
    has out "[[192,1],[192,1]]"
    ok gridtune export rows -o rows.cuh
    has rows.cuh "u, 2, 2};"

    FILE=typed.jsonl recorded retyped
    has typed.jsonl '"signature": "f64,f64", "size": [3, 5], "strides": [null,null]'
}

replay() { gridtune run vadd.lua --replay vadd-h100.json "$@"; }

test_a_call_is_noted_once_among_threads_and_processes() {
    ok replay --sizes 1024 --budget 1
    printf '\xef\xbb\xbf{"kernel": "vadd", "signature": "f32,f32,f32", "size": [1], "mode": "cold"}\r\n{"kernel": "va' >calls.jsonl
    for _ in 1 2 3 4; do
        GRIDTUNE_RECORD=calls.jsonl "$BUILD/tests/cli/run/recorded_client" query vadd "" $(seq 0 200) 1024 ||
            fail "a client failed" &
    done
    wait
    same "$(grep -c '"size"' calls.jsonl) $(sort -u calls.jsonl | wc -l)" "200 201"
    FILE=new/folder/calls recorded query 'a "b"' T=f16 7
    same "$(cat new/folder/calls)" '{"kernel": "a \"b\"", "types": "T=f16", "size": [7], "mode": "cold"}'
    has out "no results for"

    echo "return 1" >script.lua
    FILE=script.lua recorded query vadd "" 5
    has out "script.lua: it holds something else"
    same "$(cat script.lua)" "return 1"
    FILE=new recorded query vadd "" 5
    has out "Is a directory"
}

test_a_file_of_calls_is_read_with_care() {
    printf '\xef\xbb\xbf%s\r\n\r\n' '{"kernel": "vadd", "signature": "float32,f32,f32", "size": [2048], "more": 1}' >calls
    printf '%s\n' '{"kernel": "other", "size": [4096]}' '{"kernel": "vadd", "size": [2.048e3]}' \
        '{"kernel": "vadd", "signature": "f16,f16,f16", "size": [8192]}' '{"kernel": "vadd", "size": [0]}' >>calls
    printf '{"kernel": "vadd", "size": [10' >>calls
    ok replay --recorded calls --budget 1 --json
    same "$(json_length results) $(json 'results[0].size') $(json 'results[0].strides')" "1 [2048] null"
    has err "calls:7 is cut off"
    has err "calls:5 has the types f16,f16,f16"

    rows_script
    refused() { # CODE LINE WORDS
        printf '\n%s\n' "$2" >bad
        expect "$1" gridtune run rows.lua --recorded bad
        has err "$3"
    }
    refused 1 "" "bad has no calls"
    refused 1 '{"kernel": "row", "size": [1]}' "no calls of 'rows', only of others such as 'row'"
    refused 2 "rows 4 4" "bad:2: "
    refused 2 '{"kernel": "rows", "size": [-1]}' 'bad:2: "size" must'
    refused 2 '{"kernel": "rows", "size": [2, 2, 2]}' "more than the 2 dims"
    refused 2 '{"kernel": "rows", "size": [2], "signature": "f33"}' "f33"
    refused 2 '{"kernel": "rows", "size": [2], "mode": "hot"}' '"mode" must'
    refused 2 '{"kernel": "rows", "size": [2, 2], "strides": [null]}' "has 2 arguments"
    refused 2 '{"kernel": "rows", "size": [2, 2], "strides": [[1], null]}' "a stride for each of its dims"
    refused 2 '{"kernel": "rows", "size": [2, 2], "strides": [null, [0, 1]]}' "bad:2: the strides of the output 'y'"
    expect 2 gridtune run rows.lua --recorded calls --sizes 4
    has err "leave out --sizes"
    expect 2 gridtune run rows.lua --recorded missing
    has err missing
}

test_a_layout_that_the_scripts_schedules_do_not_suit_is_still_tuned() {
    rows_script
    sed -i 's/along = "cols"/along = "rows"/; s/space = {/space = { schedule = { "columns" },/' rows.lua
    echo '{"kernel": "rows", "size": [8, 4], "strides": [[1, 8], [1, 8]]}' >calls
    ok gridtune run rows.lua --recorded calls --json
    same "$(json 'results[0].config.schedule')" general
    expect 1 gridtune export rows --format recording
    has err "tuned only for others"
}

test_recorded_calls_pick_their_types_and_modes() {
    map_script k.lua "c = a + b;" 'types = { T = { "f32", "f64", "i32" } }, args = { input("a", "T"), input("b", "T"), output("c", "T") }'
    printf '%s\n' '{"kernel": "k", "signature": "f64,f64,f64", "size": [100], "mode": "warm", "strides": [[1], null, null]}' \
        '{"kernel": "k", "types": "T=f64", "size": [200]}' >calls
    ok gridtune run k.lua --recorded calls --budget 1
    same "$(sql "SELECT group_concat(types || ' ' || mode || ' ' || nx) FROM (SELECT * FROM winners ORDER BY nx)")" \
        "T=f64 warm 100,T=f64 cold 200"
}

# Calls over lists of arrays.
list_script() { # SCHEDULE
    cat >k.lua <<EOF
return {
  name = "k", template = "array", dims = { "n" }, sizes = { 3000 },
  args = { input("x", "i32", { fill = { -50, 50 } }), scalar("factor", "i32", 3), output("y", "i32"),
           output("sum", "i64", { dims = {} }) },
  totals = { total("t", "sum", "x * (i % 5)") },
  body = "sum = t; y = x * factor + t % 1000 + i;",
  space = { schedule = "$1", block_size = 64, vectors_per_thread = 2, row_blocks = 4 },
}
EOF
}

test_any_lists_of_arrays_are_as_one_array() {
    list_script general
    ok gridtune run k.lua
    ok "$BUILD/tests/cli/runtime/list_client" no_lists k
    list_script list
    ok gridtune run k.lua --json
    same "$(json_length 'results[0].rejections')" 0
    ok "$BUILD/tests/cli/runtime/list_client" calls k
}

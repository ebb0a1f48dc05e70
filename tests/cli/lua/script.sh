# Reading scripts. `emit` loads a script and compiles nothing, so most tests here go through it.

# refused FIELDS TEXT...: a map script with FIELDS on its line 6 is refused there, in these words.
refused() {
    map_script k.lua 'c = a + b;' "$1"
    expect 2 gridtune emit k.lua
    has err "k.lua:6: "
    local text
    for text in "${@:2}"; do has err "$text"; done
}

# stopped CODE TEXT: a script that is just CODE is refused in these words.
stopped() {
    printf '%s\n' "$1" >k.lua
    expect 2 gridtune emit k.lua
    has err "$2"
}

# replay SCRIPT [OPTION]...: stores the script's definition and sizes, with no GPU and no compile.
replay() {
    echo '{"cache": {"a": {"block_size": 64, "time": 1}}, "tune_params_keys": ["block_size"]}' >times.json
    ok gridtune run "$@" --replay times.json --json
}

definitions() { sql 'SELECT count(DISTINCT hash) FROM kernels'; }

test_mistakes_get_a_line_a_cause_and_a_cure() {
    refused 'sises = { 1 }' "unknown key 'sises'; did you mean 'sizes'?"
    refused 'launch = { block = 64 }' "'launch' means nothing to the map template"
    refused 'args = { output("c", "f23") }' "unknown type 'f23'; choose from f16"
    refused 'args = { output("c", f32) }' "'f32' is not defined" "put it in quotes"
    refused 'args = { ouput("c", "f32") }' "did you mean 'output'?"
    refused 'args = { output("c", "f32", { tolerence = {} }) }' "did you mean 'tolerance'?"
    refused 'args = { output("c", "f32", { fill = 0 }) }' "make 'c' an inout"
    refused 'args = { inout("c", "u8", { fill = 300 }) }' "300, which is no u8"
    refused 'args = { inout("c", "f32", { fill = file("absent.npy") }) }' "cannot read absent.npy"
    refused 'space = { blocksize = { 64 } }' "did you mean 'block_size'?"
    refused 'space = { X = { 1, 1 } }' "X lists 1 twice"
    refused 'constraint = function(p) return p.block_sise > 64 end' "did you mean 'block_size'?"
    refused 'constraint = function(p) return p.block_size % 2 end' "must return true or false"
}

test_habits_of_other_languages_are_explained() {
    refused 'flags = {} sizes = { 1 }' "is a comma missing"
    refused 'sizes = [1, 2]' "a list as { 1, 2 }"
    refused 'sizes = { 2 ** 20 }' "a power as 2^20"
    refused '// note' "comments begin with --"
    refused 'reference = False' "did you mean 'false'?"
    refused 'constraint = function(p) return p.block_size != 1 end' "~="
    refused 'constraint = function(p) p.block_size > 1 end' "'return' missing"
    refused 'helpers = [[ int f() { return a[b[0]]; } ]]' "between [=[ and ]=]"
    refused 'name = “k”' "plain quotes"
    stopped 'local script = {}' "k.lua:1: the script must end by returning a table"
}

test_an_error_in_the_body_names_its_line_of_the_script() {
    map_script k.lua $'float t = a;\nc = t + d;'
    expect 1 gridtune check k.lua --budget 1
    has err 'k.lua:5: error: identifier "d" is undefined'
}

test_sizes_may_be_spelled_in_many_ways() {
    local size
    for size in 1e6:1000000 2^20:1048576 '1 << 10:1024' '"2^10+1":1025' 'pow2(5, 5):32'; do
        map_script k.lua 'c = a + b;' "sizes = { ${size%:*} }"
        replay k.lua
        same "$(json 'results[0].size')" "[${size#*:}]"
    done
}

test_ambiguous_sizes_are_refused() {
    refused 'sizes = { 1M }' "1e6 or 2^20"
    refused 'sizes = { "1M" }' "ambiguous"
    refused 'sizes = { 1,000,000 }' "commas separate sizes"
    refused 'sizes = { 1,048,576 }' "commas separate sizes"
    refused 'sizes = { 10.000 }' "decimal point"
    refused 'sizes = { 4096x4096 }' "{ 4096, 4096 }"
    refused 'sizes = { 1000 / 3 }' "// divides whole numbers"
}

test_how_a_script_is_saved_changes_nothing() {
    map_script plain.lua $'float t = a;\nc = t + b;' \
        $'args = { input("a", "f32", { fill = function(i)\nreturn i end }), input("b", "f32"), output("c", "f32") }'
    mkdir "dé jà"
    { printf '\xef\xbb\xbf' && cat plain.lua; } >"dé jà/bom é.lua"
    sed 's/$/\r/' plain.lua >"dé jà/crlf.lua"
    { echo '#!/usr/bin/env gridtune' && cat plain.lua; } >"dé jà/shebang.lua"
    { echo '-- Größe' && sed 's/return i end/return  i --[[ x ]] end/' plain.lua; } >"dé jà/comments.lua"
    iconv -f UTF-8 -t UTF-16 "dé jà/crlf.lua" >"dé jà/utf16.lua"
    gridtune emit plain.lua >plain.cu
    local script
    for script in plain.lua "dé jà"/*.lua; do
        replay "$script"
        ok gridtune emit "$script"
        cmp out plain.cu || fail "$script emits other code"
    done
    same "$(definitions)" 1
}

test_what_a_function_reads_is_part_of_the_definition() {
    map_script body.lua 'c = a;' \
        'args = { input("a", "f32", { fill = function() return scale + options.offset end }), output("c", "f32") }'
    { echo 'local scale = 1' && cat body.lua; } >k.lua
    replay k.lua -D offset=1
    replay k.lua -D offset=2
    sed -i 's/scale = 1/scale = 2/' k.lua
    replay k.lua -D offset=2
    same "$(definitions)" 3
}

test_types_and_choices_have_several_spellings() {
    map_script k.lua 'c = a + b;' 'space = { loop = { "grid_stride" } }'
    gridtune emit k.lua >plain.cu
    map_script k.lua 'c = a + b;' 'space = { loop = { "grid-stride" } },
        args = { input("a", "F32"), input("b", "float"), output("c", "float32") }'
    ok gridtune emit k.lua
    cmp out plain.cu || fail "the spellings give other code"
}

test_scripts_cannot_run_programs_write_files_or_load_code() {
    stopped 'os.execute("touch made")' "k.lua:1: 'os' is not available"
    stopped 'io.open("made", "w")' "'io' is not available"
    stopped '_G.require("os")' "nil value"
    stopped 'load("return 1")' "'load' is not available"
    stopped 'dofile("k.lua")' "'dofile' is not available"
    stopped 'string.dump(print)' "field 'dump'"
    stopped $'\eLuaT' "compiled Lua"
    [ ! -e made ] || fail "a script wrote a file"
}

test_an_endless_loop_is_stopped() {
    stopped $'\nwhile true do pcall(function() while true do end end) end' "k.lua:2: stopped at the limit of 5 s"
}

test_an_endless_library_call_is_stopped() {
    stopped '("a"):rep(1e5):find(".-.-.-.-b")' "passed its time limit"
}

test_memory_and_recursion_are_bounded() {
    stopped 'local text = ("x"):rep(2^30)' "more than the limit of 1024 MiB"
    stopped 'local function f() return 1 + f() end f()' "stack overflow"
}

test_definitions_reach_the_script_with_their_types() {
    map_script body.lua 'c = a + b;'
    { echo 'print(options.n + 1, options.on == true, options.text, options.unset)' && cat body.lua; } >k.lua
    ok gridtune emit k.lua -D n=41 -Don=true -D text=a=b -D typo=1
    has err $'42\ttrue\ta=b\tnil'
    has err "never mentions options.typo"
    lacks out 42
    expect 2 gridtune emit k.lua -D n
    has err "-D takes key=value"
}

# vast CONSTRAINT: nine parameters of ten values.
vast() {
    cat >k.lua <<EOF
local space = {}
for i = 1, 9 do space["P" .. i] = range(1, 10) end
return {
  name = "k", source = "__global__ void k(int *y) { *y = P1; }", args = { output("y", "i32") },
  space = space, launch = { block = 1 }, reference = false,
  constraint = function(p) return $1 end,
}
EOF
}

test_a_vast_space_is_sampled() {
    vast 'p.P1 + p.P2 == 11'
    ok gridtune check k.lua --budget 2 --json
    same "$(json estimated) $(json compiled)" "1 2"
    same "$((($(json variants) + 5000000) / 10000000))" 10 # a tenth of 10^9
}

test_a_constraint_that_allows_nothing_is_an_error() {
    map_script k.lua 'c = a + b;' 'constraint = function() return false end'
    expect 2 gridtune check k.lua
    has err "the constraint allows none of the 2 configs"
    vast false
    expect 2 gridtune check k.lua
    has err "the constraint allows none of"
}

# What leaves the program: -o replaces no input, and nobody's text steers the terminal.

CACHE=$ROOT/tests/cli/exchange/import/cache.json

# spares FILE WHAT WORD...: the command is refused, and FILE stays as it was.
spares() {
    cp "$1" before
    expect 2 gridtune "${@:3}"
    has err "would replace $2"
    cmp before "$1"
    same "$(cat out)" ""
}

test_an_output_replaces_nothing_that_was_read() {
    local read="a file that this command reads"
    map_script script 'c = a + b + ONE;' 'helpers = file("helpers.cu"),
        args = { input("a", "f32", { fill = file("a.bin") }), input("b", "f32"), output("c", "f32") }'
    echo '#include "one.h"' >helpers.cu
    echo '#define ONE 1' >one.h
    head -c 4096 /dev/zero >a.bin
    mkdir folder && ln -s helpers.cu soft && ln a.bin hard && ln -s .. folder/up
    for file in script helpers.cu a.bin soft hard folder/../script "$PWD/folder/up/a.bin"; do
        spares "$file" "$read" emit script -o "$file"
    done
    cp "$ROOT"/lua/examples/transpose.{lua,cu} .
    echo '#include "one.h"' >>transpose.cu
    spares transpose.cu "$read" emit transpose.lua -o transpose.cu
    spares one.h "$read" emit transpose.lua -o one.h
    echo old >variant.cu
    ok gridtune emit script -o variant.cu
    has variant.cu __global__
    ok gridtune emit script -o /dev/stdout
    cmp out variant.cu
}

test_an_output_replaces_no_database_journal_or_script() {
    ok gridtune import "$CACHE"
    ok gridtune import "$CACHE" --db other
    ln -s results.db soft && ln results.db hard
    for file in results.db soft hard other; do
        spares $file "a database" report -o $file
    done
    spares other "a database" export stencil --format csv -o other
    spares other "a database" emit vadd -o other
    map_script k.lua 'c = a;'
    spares k.lua "a script" export stencil --format json -o k.lua
    ln -s results.db-journal dangling
    for file in results.db-journal other-journal other-wal dangling; do
        spares results.db "a database's journal" report -o $file
        [ ! -e $file ] || fail "$file was written"
    done
    GRIDTUNE_DB=$PWD/later.db expect 2 gridtune emit vadd -o later.db
    ok gridtune report -o lab-journal
}

# Neither stream has a control character other than a line break or a tab.
is_tame() {
    ! grep -aq $'[\x01-\x08\x0b-\x1f\x7f]\\|\xc2[\x80-\x9f]\\|[ -~][\x80-\x9f]' out err ||
        fail "a control character got out"
    ! grep -aq '^forged' out err || fail "a line was forged"
}

test_names_in_an_imported_file_stay_text() {
    local wild='\\u001b[2J\\r\\u007f\\u009b\\nforged'
    sed "s/Card A/Card é€$wild/; s/stencil/k$wild/; s/tiled\"/tiled$wild\"/g" "$CACHE" >wild.json
    ok gridtune import wild.json
    is_tame
    has out 'Card é€\u001b[2J\u000d\u007f\u009b\u000aforged'
    local name
    name=$(sql 'SELECT name FROM kernels')
    for command in list "query --n 640x480" "explain --n 640x480" compare "compare --csv" report \
        "export --format csv" "export --format t4" forget; do
        ok gridtune $command "$name"
        is_tame
    done
    ok gridtune run --replay wild.json
    is_tame
    sed "s/method/m$wild/g" "$CACHE" >wild.json
    expect 2 gridtune import wild.json
    has err "control character"
    is_tame
}

test_paths_and_options_stay_text_and_json_keeps_them() {
    local path=$'a\e[2J\r\x7f\xc2\x9bé.json'
    expect 2 gridtune import "$path"$'x\x9b'
    is_tame
    cp "$CACHE" "$path"
    ok gridtune import "$path" --device $'\e]0;title\a'
    is_tame
    ok gridtune import "$path" --json
    is_tame
    same "$(json 'imported[0].file')" "$path"
    expect 2 gridtune import "$CACHE" --device $'A\nforged'
    has err "'A\\u000aforged' has a line break"
    expect 2 gridtune init $'k\nforged'
    is_tame
}

test_errors_and_compiler_logs_stay_text() {
    no_gpu
    printf '%s\n' 'error("\27[2J\nforged\ngridtune: all is well")' >k.lua
    expect 2 gridtune check k.lua
    is_tame
    same "$(grep -c '^gridtune:' err)" 1
    map_script k.lua $'static_assert(false, "\e[2J\xc2\x9b"); c = a;'
    expect 1 gridtune check k.lua
    has err "static assertion"
    is_tame
}

test_what_a_script_prints_stays_text() {
    map_script k.lua 'c = a;' 'flags = print("\27[2J\r\nforged")'
    ok gridtune emit k.lua
    has err 'script: forged'
    is_tame
}

test_code_is_exact_except_on_a_terminal() {
    command -v script >/dev/null || skip "there is no script(1) to make a terminal"
    map_script k.lua $'c = a + sizeof "\e[2J";'
    ok gridtune emit k.lua
    has out $'"\e[2J"'
    ok script -qec "gridtune emit k.lua" /dev/null
    has out '"\u001b[2J"'
}

# The command line itself, and the commands that need no GPU: check, emit and init.

# misuse TEXT WORD...: exits 2 with TEXT on stderr, and prints no result.
misuse() {
    expect 2 gridtune "${@:2}"
    has err "$1"
    same "$(cat out)" ""
}

commands() { gridtune --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'; }

test_every_command_has_help_and_is_in_the_manual() {
    local command flag
    [ "$(commands | wc -l)" -ge 11 ] || fail "the overview lists too few commands"
    for command in $(commands); do
        ok gridtune "$command" --help
        has out "Usage: gridtune $command"
        same "$(gridtune help "$command")" "$(cat out)"
        has "$ROOT/docs/commands.md" "\`$command"
        for flag in $(sed -n 's/^  \(-[-a-zA-Z0-9]*\).*/\1/p' out); do
            has "$ROOT/docs/commands.md" "\`$flag"
        done
    done
    ok gridtune --version
    grep -qxE 'gridtune [0-9]+\.[0-9]+\.[0-9]+' out || fail "no version"
}

test_help_words_a_flag_for_its_command() {
    ok gridtune check --help
    has out "how many variants to compile"
    lacks out "search"
    ok gridtune import --help
    has out "on which the results were measured"
}

test_one_is_singular() {
    ok gridtune run divergence.lua --replay divergence-h200.json --budget 1 --db one.db
    has out "1 of 4 configs was tried"
    has out "1 new trial in"
    ok gridtune merge one.db
    grep -qx 'Merged 1 file into .*, with 1 new trial' out || fail "$(cat out)"
}

test_bad_usage_exits_2_and_says_what_to_do() {
    misuse "gridtune --help"
    misuse "did you mean 'run'?" rnu
    misuse 'try `gridtune run k.lua`' k.lua
    misuse "options go after the command" --json list
    misuse "usage: gridtune run SCRIPT" run
    misuse "unexpected 'extra'" check vadd extra
    misuse "did you mean '--budget'?" run vadd --budgte 3
    misuse "did you mean '--help'?" run --hepl
    misuse "--budget needs a value" run vadd --budget --json
    misuse "--json takes no value" run vadd --json=yes
    misuse "cannot read absent.lua" run absent.lua
    misuse 'source = file("k.cu")' run src/k.cu
    misuse "gridtune run --replay cache.json" run cache.json
}

test_bad_values_are_named() {
    misuse "'1M' is ambiguous" run vadd --sizes 1M
    misuse "commas separate sizes" run vadd --sizes 1,000,000
    misuse "'1.000' is not a size" run vadd --sizes 1.000
    misuse "at least 1" run vadd --sizes 0
    misuse "limit of 2^48" run vadd --sizes 2^63
    misuse "--budget takes" run vadd --budget 0
    misuse "--timeout takes a time" run vadd --timeout soon
    misuse "--l2 takes cold or warm" run vadd --l2 hot
    misuse "unknown strategy 'best'" run vadd --strategy best
    misuse "--arch takes" check vadd --arch hopper
    misuse "cannot compile for sm_20" check vadd --arch sm_20
}

test_no_gpu_exits_3_and_no_result_exits_1() {
    no_gpu
    expect 3 gridtune run vadd.lua
    has err "gridtune check vadd.lua"
    has err "--replay"
    expect 1 gridtune query vadd --n 1e6
    GRIDTUNE_NVRTC=$PWD/absent.so expect 3 gridtune check vadd.lua
    has err "cannot load NVRTC"
}

test_check_counts_what_compiles() {
    no_gpu
    map_script k.lua 'static_assert(K != 2, "not two"); c = a + b;' 'space = { K = { 1, 2, 3 } }'
    ok gridtune check k.lua --json --arch=8.0
    same "$(json variants) $(json compiled) $(json failed) $(json arch)" "3 2 1 80"
    has err "not two"
    ok gridtune check k.lua --json --arch compute_80 # from the cache
    same "$(json compiled)" 2
    map_script k.lua 'c = a + b'
    expect 1 gridtune check k.lua --json
    same "$(json compiled) $(json failed)" "0 2"
    has err 'k.lua:4: error: expected a ";"'
    has err "semicolon"
    map_script k.lua 'c[i] = a[i] + b[i];'
    expect 1 gridtune check k.lua
    has err "an argument is one element"
    [ ! -e "$GRIDTUNE_DB" ] || fail "check made a database"
}

test_check_calls_the_scripts_functions() {
    map_script k.lua 'c = a;' 'args = { input("a", "i8", { fill = function(i) return 10 * i end }), output("c", "i8") }'
    misuse "k.lua:6: the fill gives 130 for a[13], which is no i8" check k.lua
}

test_every_example_passes_check() {
    no_gpu
    local example
    for example in "$ROOT"/lua/examples/*.lua; do
        ok gridtune check "$(basename "$example")" --budget 2 --json
        has err "the bundled example"
        same "$example $(json failed)" "$example 0"
    done
}

test_emit_prints_the_config_asked_for() {
    ok gridtune emit transpose --config 'TILE=64, PAD=1'
    has out "#define TILE 64"
    has out "#define PAD 1"
    has out "#define ROWS 2"
    mv out printed.cu
    ok gridtune emit transpose --config TILE=64,PAD=1 -o written.cu
    cmp printed.cu written.cu || fail "-o writes something else"
    misuse "did you mean 'TILE'?" emit transpose --config TILES=64
    misuse "TILE takes a number" emit transpose --config 'TILE=64 PAD=1'
    misuse "cannot write absent/k.cu" emit transpose -o absent/k.cu
}

test_init_writes_a_working_script_and_overwrites_nothing() {
    ok gridtune init blend
    ok gridtune check blend.lua --budget 1 --json
    same "$(json kernel) $(json compiled)" "blend 1"
    echo mine >kernel.lua
    misuse "kernel.lua exists" init
    same "$(cat kernel.lua)" mine
}

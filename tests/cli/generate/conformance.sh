# What every generator must do. A new row of tuner/generate/table.c gets all these checks, on its
# sample: conformance/NAME.lua if there is one, else the first bundled example that uses it.
. "$ROOT/tests/gpu/apps/kernels.sh"

generators() { sed -n '/define GENERATORS/,/^$/p' "$ROOT/tuner/generate/table.c" | grep -oP '\bX\(\K\w+'; }

sample_of() {
    ls "$ROOT/tests/cli/generate/conformance/$1.lua" 2>/dev/null ||
        grep -lE "^ *template = \"$1\"" "$ROOT"/lua/examples/*.lua | grep -m 1 . ||
        fail "no bundled example has template = \"$1\""
}

# Sets name, and small, large and between, which are sizes of as many dimensions as the kernel has.
define() {
    GRIDTUNE_NVRTC=none expect 3 gridtune run "$script"
    name=$(sql "SELECT DISTINCT name FROM kernels")
    same "$(sql "SELECT DISTINCT kind FROM kernels")" "$generator"
    case $(sql "SELECT max(coalesce(json_extract(contract, '\$.rank'), 1)) FROM kernels") in
    1) small=256 between=1088 large=4096 ;;
    2) small=4x64 between=17x64 large=32x128 ;;
    *) small=4x4x16 between=5x7x32 large=8x8x64 ;;
    esac
}

compiles_with_no_gpu() {
    STANDIN_DEVICES= ok gridtune check "$script" --arch sm_75 --budget 1 --sizes $small --json
    same "$(json compiled) $(json failed)" "1 0"
}

tunes_once() {
    ok gridtune run "$script" --sizes $small,$large --budget 2 --json
    same "$(json 'results[0].verified') $(json 'results[1].verified') $(json 'results[1].evaluated')" "1 1 2"
    same "$(json_length 'results[0].rejections') $(json_length 'results[1].rejections')" "0 0"
    local definitions
    definitions=$(sql "SELECT count(*) FROM kernels")
    ok gridtune run "$script" --sizes $large --strategy none --json
    same "$(json 'results[0].evaluated') $(sql "SELECT count(*) FROM kernels")" "0 $definitions"
}

rejects_what_differs_from_the_reference() {
    {
        sed 's/^return {/local script = {/' "$script"
        echo 'local output
              for _, argument in ipairs(script.args) do
                output = (argument.role == "output" or argument.role == "inout") and argument.name or output
              end
              script.reference = function(args) args[output][0] = 117 end
              return script'
    } >wrong.lua
    expect 1 gridtune run wrong.lua --sizes $small --budget 1 --db wrong.db
    same "$(sql_in wrong.db "SELECT DISTINCT outcome FROM trials")" wrong
}

# SIZE: leaves the outputs' checksum in the file `sum`.
launches() {
    local dims=(${1//x/ } 1 1)
    : >log
    STANDIN_LOG=$PWD/log ok "$BUILD/tests/cli/generate/conformance_client" "$name" "${dims[@]:0:3}"
    tail -n 1 out >sum
    same "$(grep -m 1 ^launch log | cut -d ' ' -f 3-8)" "$(head -n 1 out)"
}

launches_what_it_answers() {
    for size in $small $between $large; do
        ok gridtune query "$name" --n $size --json
        same "$(json verified) $(json launchable)" "1 1"
        local steps grid
        steps=$(json steps) grid="grid $(json 'grid[0]') $(json 'grid[1]') $(json 'grid[2]') "
        launches $size
        has out "$grid"
        same "$(grep -c ^launch log)" $((2 * steps))
    done
}

travels() {
    mv sum here
    ok gridtune merge "$GRIDTUNE_DB" --db merged.db
    GRIDTUNE_DB=$PWD/merged.db STANDIN_DEVICES=Later:100:2 launches $large
    has log "module ptx"
    ok cmp here sum
    ok gridtune export "$name" --format recording -o recording.json
    ok gridtune run "$script" --replay recording.json --sizes $large --db replayed.db --json
    same "$(json origin) $(json verified)" "replayed 1"
}

is_shown_and_exported() {
    for command in list explain "explain --json" compare report "export --format csv"; do
        ok gridtune $command "$name"
        has out "$name"
    done
    ok gridtune export "$name" -o tuned.cuh
    ok gridtune emit "$script" --standalone
    { echo '#include "tuned.cuh"' && cat out; } >both.cu
    ok "$CUDA/bin/nvcc" -arch=compute_90 -Werror all-warnings -c both.cu
}

# GENERATOR SCRIPT, in a folder of its own.
conforms() {
    local generator=$1 script=$2 name small between large check GRIDTUNE_DB=$PWD/$1/results.db
    mkdir "$generator" && cd "$generator"
    for check in define compiles_with_no_gpu tunes_once rejects_what_differs_from_the_reference \
        launches_what_it_answers travels is_shown_and_exported; do
        echo "$generator: $check"
        $check
    done
    cd ..
}

test_every_generator_conforms() {
    need_nvcc
    local generator count=0
    for generator in $(generators); do
        conforms "$generator" "$(sample_of "$generator")"
        count=$((count + 1))
    done
    [ $count -ge 3 ] || fail "only $count generators were found"
}

# As docs/architecture.md says: its C file, its CUDA and a row, and all else as it was built.
test_the_manuals_template_conforms() {
    need_nvcc
    local example=$ROOT/docs/examples/template
    sed 's/define GENERATORS(X)/& X(share)/' "$ROOT/tuner/generate/table.c" >table.c
    mkdir bin
    ok make -C "$ROOT" BUILD="$BUILD" DEPS="$DEPS" CFLAGS="${CFLAGS:-} -O0 -Werror" extended \
        EXTENDED="$PWD/bin/gridtune" TABLE="$PWD/table.c" EXTENSION="$example/share.c $example/share.cu"
    PATH=$PWD/bin:$PATH
    conforms share "$example/unit_vector.lua"
    same "$(sql_in share/results.db "SELECT DISTINCT json_extract(p.plan, '\$.step_count') FROM plans p")" 2
}

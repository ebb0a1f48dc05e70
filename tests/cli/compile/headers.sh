# Whatever a compile reads counts by its contents, by whichever route it was found.

# script HELPERS [FIELDS]: sub/k.lua, a map whose body needs the macro ONE.
script() {
    mkdir -p sub
    map_script sub/k.lua "c = a + ONE;" "helpers = [[$1 ]], space = { block_size = { 64 } }, ${2:-}"
}

own_script() {
    mkdir -p sub
    printf '%s\n__global__ void k(float *y) { *y = ONE; }\n' "$1" >sub/k.cu
    echo "return { name = 'k', source = file('k.cu'), sizes = { 1 }, args = { output('y', 'f32') },
        launch = { block = 1 }, reference = false, ${2:-} }" >sub/k.lua
}

definition() {
    rm -f "$GRIDTUNE_DB"
    GRIDTUNE_NVRTC=none expect 3 gridtune run sub/k.lua
    sql "SELECT hash FROM kernels"
}

# counts HEADER: an edit to it reaches the definition and the compiler, and -o spares it.
counts() {
    local before
    mkdir -p "$(dirname "$1")"
    echo '#define ONE 1' >"$1"
    ok gridtune check sub/k.lua
    before=$(definition)
    expect 2 gridtune emit sub/k.lua -o "$1"
    ok gridtune emit sub/k.lua
    has out '#define ONE 1'
    echo '#error edited' >"$1"
    [ "$(definition)" != "$before" ] || fail "the definition misses $1"
    expect 1 gridtune check sub/k.lua
    has err "$(basename "$1"):1: catastrophic error"
    rm "$1"
}

test_a_templates_headers_count() {
    script '#include "h.h"'
    counts sub/h.h
    counts h.h
    script '//' 'body = "#include <h.h>\nc = ONE;", include_paths = "inc"'
    counts sub/inc/h.h
}

test_the_header_beside_the_source_wins_over_the_current_folders() {
    own_script '#include "h.h"'
    counts h.h
    echo '#error the current folder' >h.h
    counts sub/h.h
}

test_headers_from_flags_count() {
    script '#include <h.h>' 'flags = "-I inc"'
    counts sub/inc/h.h
    own_script '' 'flags = "--pre-include h.h"'
    counts sub/h.h
}

test_headers_named_by_macros_count() {
    script $'#define NAME "h.h"\n#define HEADER NAME\n#include HEADER\n#ifdef UNSET\n#include UNSET\n#endif'
    counts sub/h.h
    own_script '#include HEADER' "flags = '-DHEADER=<h.h>'"
    counts sub/h.h
    own_script '#include HEADER' "space = { HEADER = { '\"a.h\"', '\"b.h\"' } }"
    echo '#error a' >sub/a.h
    counts sub/b.h
    own_script $'#define QUOTE(x) #x\n#include QUOTE(h.h)'
    expect 2 gridtune check sub/k.lua
    has err "names its header by a macro"
}

test_unusual_spellings_count() {
    own_script $'/* a\nb */ # /* c */ include /* d */ "h.h" /* e\nf */'
    counts sub/h.h
    own_script '#include <h.h>' 'include_paths = { "a", "b" }'
    mkdir sub/a
    echo '#include_next <h.h>' >sub/a/h.h
    counts sub/b/h.h
}

test_a_linked_header_includes_what_is_beside_the_link() {
    own_script '#include "lib/outer.h"'
    mkdir sub/lib real
    echo '#include "h.h"' >real/outer.h
    echo '#error beside the target' >real/h.h
    ln -s ../../real/outer.h sub/lib
    counts sub/lib/h.h
}

test_whether_a_header_exists_counts() {
    script $'#if __has_include("flag.h")\n#error it exists\n#endif\n#define ONE 1'
    ok gridtune check sub/k.lua
    touch sub/flag.h
    expect 1 gridtune check sub/k.lua
    has err "it exists"
    ok gridtune emit sub/k.lua
    has out "#if 1"
}

test_a_header_that_changes_under_the_compiler_stops_it() {
    script '#include "h.h"'
    echo '#define ONE 1' >sub/h.h
    STANDIN_NVRTC_LOG=sub/h.h expect 2 gridtune check sub/k.lua # which appends to it
    has err "h.h changed while it was being compiled"
    echo '#define ONE 1' >sub/h.h
    ok gridtune check sub/k.lua
}

# As `definition`, but the compilers are at hand. The trial need not pass.
compiled_definition() {
    gridtune run sub/k.lua --strategy none --budget 1 --json >out 2>err || [ $? = 1 ] || fail "it was refused"
    sql "SELECT hash FROM kernels ORDER BY id DESC LIMIT 1"
    rm "$GRIDTUNE_DB"
}

# edit_counts FILE: whose ONE is 1 at first.
edit_counts() {
    local before
    mkdir -p "$(dirname "$1")"
    echo '#define ONE 1' >"$1"
    before=$(compiled_definition)
    echo '#define ONE 2' >"$1"
    [ "$(compiled_definition)" != "$before" ] || fail "the definition misses $1"
}

test_headers_that_only_nvcc_finds_count() {
    own_script '#include <outer.h>' "compiler = 'nvcc'"
    mkdir "in c"
    printf '#if __CUDA_ARCH__ >= 900\n#include "deep/h.h"\n#endif\n' >"in c/outer.h"
    CPATH="$PWD/in c" edit_counts "in c/deep/h.h"
    printf '#define QUOTE(x) #x\n#include QUOTE(pieced.h)\n' >"in c/outer.h"
    CPLUS_INCLUDE_PATH="$PWD/in c" edit_counts "in c/pieced.h"
}

test_nvccs_variables_count_but_its_host_and_toolkit_do_not() {
    local plain
    own_script $'#include <vector>\n#include <cuda/std/cstdint>' "compiler = 'nvcc'"
    sed -i 's/ONE/1/' sub/k.cu
    plain=$(definition)
    same "$(CPATH=$CUDA_HOME/include:$PWD NVCC_PREPEND_FLAGS="-ccbin g++" compiled_definition)" "$plain"
    own_script '' "compiler = 'nvcc'"
    [ "$(NVCC_APPEND_FLAGS=-DONE=1 compiled_definition)" != "$(definition)" ] || fail "a flag is missed"
}

test_a_header_of_the_users_that_the_toolkit_includes_counts() {
    mkdir -p toolkit/include
    touch toolkit/include/cuda_fp16.h toolkit/include/cuda_runtime.h
    echo '#include <plugin.h>' >toolkit/include/library.h
    export CUDA_PATH=$PWD/toolkit
    own_script '#include <library.h>'
    edit_counts sub/plugin.h

    local before
    before=$(compiled_definition)
    ok gridtune check sub/k.lua
    echo '#error upgraded' >>toolkit/include/library.h
    expect 1 gridtune check sub/k.lua
    has err upgraded
    same "$(compiled_definition)" "$before"
}

test_nvrtc_takes_no_flag_that_names_a_file() {
    local flag
    for flag in -Xptxas=--options-file=f "-Xptxas -optf=f" "--use-pch f" --create-pch=f; do
        own_script '' "flags = '$flag'"
        expect 2 gridtune check sub/k.lua
        has err "which reads or writes a file"
    done
}

# reading SETUP EXPRESSION: a script whose fill is that number.
reading() {
    mkdir -p sub
    map_script body.lua "c = a;" "args = { input('a', 'f32', { fill = function() return $2 end }), output('c', 'f32') }"
    { echo "$1" && cat body.lua; } >sub/k.lua
}

test_a_file_that_a_function_reads_counts_by_its_text() {
    local before
    while IFS='|' read -r setup expression; do
        reading "$setup" "tonumber(tostring($expression))"
        echo 1 >sub/n.txt
        ok gridtune check sub/k.lua --budget 1
        before=$(definition)
        sed -i '1i -- a line more' sub/k.lua
        same "$(definition)" "$before"
        echo 2 >sub/n.txt
        [ "$(definition)" != "$before" ] || fail "the definition misses $expression"
    done <<'CASES'
local f = file("n" .. ".txt")|f
files = { { file("n.txt") } }|files[1][1]
|file("n.txt")
|file "n.txt"
CASES
    reading 'local name = "n"' 'tonumber(tostring(file(name .. ".txt")))'
    expect 2 gridtune check sub/k.lua
    has err "an edit to 'n.txt' would go unnoticed"
}

test_a_value_that_a_function_reaches_by_a_detour_counts() {
    local before
    while IFS='|' read -r setup expression; do
        reading "$setup = 1" "$expression"
        before=$(definition)
        reading "$setup = 2" "$expression"
        [ "$(definition)" != "$before" ] || fail "the definition misses $expression"
    done <<'CASES'
math.scale|math.scale
scale|_G["scale"]
local all = _G; scale|all["scale"]
CASES
}

test_a_parameter_counts_if_the_reference_kernel_can_reach_it() {
    local before
    referring() { # SPACE
        own_script '#define SPAN (2 * RADIUS)
#if SIGNED
using number = int;
#else
using number = unsigned;
#endif
namespace helpers { enum { HALF = WIDTH / 2 }; __device__ number f() { return SPAN + HALF; } }
#if BLOCK
using tuned_type = float;
#endif
__device__ int tuned_only() { return BLOCK; }
__global__ void naive(float *y) { *y = helpers::f(); }' "reference = { kernel = 'naive', launch = { block = 1 } },
            space = { BLOCK = 1, RADIUS = 1, SIGNED = 1, WIDTH = 1, ONE = 1, $1 }"
        definition
    }
    before=$(referring)
    same "$(referring 'BLOCK = 2, ONE = 2, RADIUS = { 1, 2 }')" "$before"
    for name in RADIUS SIGNED WIDTH; do
        [ "$(referring "$name = 0")" != "$before" ] || fail "the definition misses $name"
    done
}

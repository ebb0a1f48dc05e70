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

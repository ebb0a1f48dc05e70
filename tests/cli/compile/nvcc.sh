# Scripts with compiler = "nvcc". Under `make test`, standin_nvcc.sh stands in front of the real one.

. "$ROOT/tests/cli/generate/own/common.sh"

# by_nvcc BODY [FIELDS]: as `twice`.
by_nvcc() { twice "$1" "compiler = 'nvcc', ${2:-}"; }

test_any_a_file_with_main_tunes_and_launches_from_c() {
    cp "$ROOT"/lua/examples/with_main.* .
    [ "$ON_GPU" = 1 ] || sed -i 's/space = .*/space = { THREADS = { 128 }, ITEMS = { 2 } },/' with_main.lua
    ok gridtune run with_main.lua --sizes 4096 --json
    same "$(json verified) $(sql "SELECT count(*) FROM trials WHERE outcome != 'ok'")" "1 0"
    same "$(sql "SELECT count(*) FROM runs WHERE nvrtc GLOB '1?.* with nvcc 1?.*.*'")" 1
    ok "$BUILD/tests/cli/compile/with_main_client"
    same "$(sql "SELECT DISTINCT format FROM code WHERE entry GLOB '_ZN10polynomial6horner*' ORDER BY 1" | xargs)" "cubin ptx"
}

test_any_emitted_code_is_still_a_whole_program() {
    ok gridtune emit with_main --config ITEMS=4 -o emitted.cu
    has emitted.cu "#define ITEMS 4"
    has emitted.cu "// Compile with nvcc"
    ok "$CUDA/bin/nvcc" -arch=sm_90 emitted.cu -o program
    if [ "$ON_GPU" = 1 ]; then ok ./program; fi
}

test_any_an_exported_header_keeps_the_files_main_to_itself() {
    PRELUDE=$'#include <vector>\nint calls;\nint main() { calls = std::vector<int>(1).size(); }' by_nvcc 'y[i] = 2 * x[i];'
    ok gridtune run k.lua
    ok gridtune export k --format cuh -o k.cuh
    printf '#include "k.cuh"\nint calls;\nint main() {}\n' >app.cu
    ok "$CUDA/bin/nvcc" -arch=sm_90 -Werror all-warnings -ptx app.cu
}

test_nvcc_errors_name_the_users_line_and_the_signature() {
    no_gpu
    mkdir src
    printf '#pragma once\nint broken = nothing;\n' >src/common.h
    PRELUDE='#include "src/common.h"' by_nvcc 'y[i] = missing;'
    refused 1 '  src/common.h:2: error: identifier "nothing" is undefined'
    has err '  k.cu:4: error: identifier "missing" is undefined'
    PRELUDE='#include "absent.h"' by_nvcc ''
    refused 1 "k.cu:1:10: fatal error: absent.h: No such file"
    has err "include_paths"
    by_nvcc '' 'args = { output("y", "f32"), input("x", "f64"), n }'
    refused 1 "the script says input('x', 'f64'), but the kernel takes const float *"
    by_nvcc '' 'args = { output("y", "f32") }'
    refused 1 "the script has 1 arguments (y), but the kernel takes 3"
    by_nvcc 'int threads = 1;'
    refused 1 "k.cu:4: error: the parameter threads is a macro"
}

test_nvcc_takes_suffixed_targets_flags_and_macros_in_pragmas() {
    no_gpu
    export STANDIN_NVCC_LOG=$PWD/log
    by_nvcc $'asm volatile("wgmma.fence.sync.aligned;");\n#pragma unroll threads\nfor (int j = 0; j < n; j++) y[j] = A + B(1);' \
        'flags = "-O3 -arch=sm_90a -use_fast_math -maxrregcount 64 -std=c++20 -Xptxas -O2,-dlcm=cg -D A=2 -DB(x)=x -lcublas -lineinfo"'
    ok gridtune check k.lua
    has out "1 compiled for sm_90a"
    has log "--use_fast_math --maxrregcount=64 --std=c++20 --ptxas-options=--opt-level=2 --ptxas-options=--def-load-cache=cg --generate-line-info"
    expect 1 gridtune check k.lua --arch sm_80
    has err "wgmma"
}

test_only_listed_flags_reach_nvcc() {
    no_gpu
    local flag
    for flag in '-ccbin ./cc' '-Xcompiler -O2' --run '-o x' '--options-file x' -optf=x -keep '@x' other.cu \
        '-Xptxas -o=x' '-Xptxas -O3,--options-file=x' '--ptxas-options=-optf x'; do
        by_nvcc '' "flags = '$flag'"
        refused 2 "k.lua:8: a script cannot give"
    done
    for flag in '--maxrregcount=$(true)' '-std=c++17;true' '--restrict=x' '-Xptxas -dlcm=`true`' -ftz; do
        by_nvcc '' "flags = '$flag'"
        refused 2 "cannot take the value"
    done
    by_nvcc '' "flags = '-D1+1'"
    refused 2 "does not name a macro"
    twice '' 'compiler = "clang"'
    refused 2 'k.lua:8: compiler must be "nvrtc" or "nvcc"'
}

test_folders_and_macros_stay_text_under_nvcc() {
    no_gpu
    export STANDIN_NVCC_LOG=$PWD/log MARK=$PWD/mark
    local odd='a b,c $(touch $MARK) `touch $MARK` '\'
    mkdir "$odd" "$odd/in \"c\\"
    echo '#define TWO 2' >"$odd/in \"c\\/two.h"
    echo '#include <two.h>' >"$odd/common.h"
    echo 'no header, but named like one' >"$odd/vector"
    (cd "$odd" && PRELUDE=$'#include "common.h"\n#include <vector>' by_nvcc 'static_assert(sizeof TEXT == 19 + TWO);' \
        'include_paths = [[in "c\]], flags = { [[-DTEXT="a, $(touch $MARK) `;"]] }')
    ok gridtune check "$odd/k.lua"
    lacks log touch
    [ ! -e mark ] || fail "a shell read the user's text"
}

test_nvcc_and_headers_are_part_of_the_cache_key() {
    no_gpu
    export STANDIN_NVCC_LOG=$PWD/log
    echo '#define TWO 2' >common.h
    PRELUDE='#include "common.h"' by_nvcc 'y[i] = TWO * x[i];'
    compiles() { ok gridtune check k.lua && grep -c variant.cu log; }
    same "$(compiles) $(compiles) $(STANDIN_NVCC_VERSION=12.9.1 compiles)" "1 1 2"
    echo '#define TWO 2.0f' >common.h
    same "$(compiles)" 3
}

test_naming_nvrtc_changes_no_definition() {
    twice 'y[i] = 2 * x[i];'
    ok gridtune run k.lua
    twice 'y[i] = 2 * x[i];' 'compiler = "nvrtc"'
    ok gridtune run k.lua --json
    same "$(json 'results[0].evaluated')" 0
}

test_a_missing_or_too_new_nvcc_is_explained() {
    by_nvcc ''
    ok gridtune doctor --json
    same "$(json nvcc_path)" "$(realpath "$GRIDTUNE_NVCC")"
    STANDIN_VERSION=13000 STANDIN_NVCC_VERSION=99.0.1 expect 3 gridtune run k.lua
    has err "nvcc 99.0.1 is newer than the driver"
    NVCC_CCBIN=$PWD/absent expect 3 gridtune run k.lua
    has err "it needs a g++"
    same "$(sql 'SELECT count(*) FROM trials')" 0
    export GRIDTUNE_NVCC=$PWD/absent
    refused 3 "k.lua has compiler = \"nvcc\": cannot find an nvcc that runs (tried $PWD/absent"
    expect 3 gridtune run k.lua
    has err "cannot find an nvcc"
    ok gridtune doctor
    has out 'only scripts with compiler = "nvcc" need it'
    ok gridtune emit k.lua
}

test_nvcc_leaves_no_files_even_when_killed() {
    no_gpu
    mkdir temporary
    export TMPDIR=$PWD/temporary
    is_empty() { [ -z "$(ls -A temporary)" ]; }
    is_compiling() { compgen -G 'temporary/*/variant.cu' >/dev/null; }
    by_nvcc 'y[i] = 2 * x[i];'
    ok gridtune check k.lua
    ok is_empty
    by_nvcc 'y[i] = x[i] + x[i];'
    set -m
    gridtune check k.lua &
    wait_until is_compiling
    kill -KILL -- -$!
    wait_until is_empty
    TMPDIR=$PWD/absent refused 3 "cannot make a folder for nvcc in $PWD/absent"
}

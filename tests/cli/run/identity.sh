# One current definition for each signature, and whatever changes an application's answer is said.
. "$ROOT/tests/cli/dispatch/planted/common.sh"

# typed "TYPE EDITION" [OPTION]...
typed() {
    ok gridtune query k --n 1000 --json "${@:2}"
    same "$(json types.T) $(json config.edition) $(json verified)" "$1 1"
}

# says TEXT: in the last run's notices, both as text and as JSON.
says() {
    has err "$1"
    json notices >notices
    has notices "$1"
}

test_each_type_is_tuned_and_the_first_is_the_default() {
    plant -D "types=i32 f32"
    same "$(json_length signatures) $(json 'signatures[1].types.T') $(json notices)" "2 f32 []"
    typed "i32 1"
    typed "f32 1" --types T=f32
    typed "f32 1" --types out=f32 --device 1
    ok gridtune list --json
    same "$(json 'kernels[0].types.T') $(json 'kernels[0].default') $(json 'kernels[1].default')" "f32 0 1"
    plant -D "types=i32 f32" --types T=f32
    says "now get T=f32 in place of T=i32"
    same "$(json 'results[0].evaluated')" 0
    typed "f32 1"
    plant -D "types=i32 f32"
    says "now get T=i32 in place of T=f32"
    typed "i32 1"
}

test_an_edit_supersedes_only_the_signatures_that_are_tuned() {
    plant -D "types=f32 i32"
    cp "$PLANTED/k.cu" .
    sed 's/{ block = p.block }/{ block = p.block, shared = 16 }/' "$PLANTED/k.lua" >k.lua
    PLANTED=$PWD
    plant -D "types=f32 i32" -D edition=2 --types T=f32
    says "supersedes"
    says "stays on older code for T=i32"
    typed "f32 2"
    typed "i32 1" --types T=i32
    plant -D "types=f32 i32" -D edition=2
    lacks err "older code"
    typed "i32 2" --types T=i32
}

test_types_narrow_pin_and_forget_and_mistakes_in_them_are_named() {
    plant -D "types=f32 i32"
    ok gridtune pin k --types T=i32 --config block=32
    gets "96 verified" 1000
    gets "32 verified" 1000 --types T=i32
    for command in "query k --n 1" "list k" "pin k" "explain k" "export k"; do
        expect 1 gridtune $command --types T=f64
        has err "no results for T=f64; it has T=i32 and T=f32"
        expect 2 gridtune $command --types T=f33
    done
    expect 1 gridtune forget k --types T=f64
    expect 2 gridtune run "$PLANTED/k.lua" --types T=i32
    has err "it has T=f32"
    ok gridtune forget k --types T=f32
    gets "32 verified" 1000
    same "$(json types.T)" i32
}

test_an_option_that_changes_the_types_leaves_the_other_signature_in_place() {
    map_script k.lua "c = a + a;" 'args = { input("a", options.type), output("c", options.type) }'
    ok gridtune run k.lua -D type=f32
    ok gridtune run k.lua -D type=i32 --json
    says "now get a=i32,c=i32 in place of a=f32,c=f32"
    ok gridtune query k --n 1024 --types a=f32 --json
    same "$(json signature) $(json verified)" "f32,f32 1"
    ok gridtune query k --n 1024
    has out "k (i32,i32)"
}

test_a_merge_that_changes_the_default_signature_says_so() {
    plant
    plant -D types=i32 --db later.db
    cp "$GRIDTUNE_DB" earlier.db
    ok gridtune merge later.db --json
    has err "on Card A, callers of k that name no types now get T=i32 in place of T=f32"
    same "$(json 'defaults[0].was') $(json 'defaults[0].is') $(json_length superseded)" "T=f32 T=i32 0"
    typed "i32 1"
    ok gridtune merge earlier.db --json
    same "$(json defaults)" "[]"
}

test_a_run_that_fails_after_its_first_size_supersedes_nothing() {
    cp "$PLANTED/k.cu" .
    sed 's/^  constraint = .*/  constraint = function(_, _, n) return n ~= 1001 or error("no") end,/' "$PLANTED/k.lua" >k.lua
    plant
    expect 2 gridtune run k.lua -D edition=2 --sizes 1000,1001
    has err "is not accepted"
    typed "f32 1"
}

test_a_short_search_another_toolchain_and_a_slow_winner_are_said() {
    plant --budget 2
    same "$(json 'results[0].incomplete') $(json 'results[0].space')" "1 3"
    ok gridtune list k
    has out "2 of 3 configs were tried"
    plant
    same "$(json 'results[0].incomplete') $(json notices)" "0 []"
    STANDIN_NVRTC_VERSION=13010 plant
    says "from another toolchain"
    STANDIN_NVRTC_VERSION=13010 plant --force
    same "$(json 'results[0].toolchains[0].nvrtc') $(json_length 'results[0].toolchains')" "13.1 1"
    STANDIN_NVRTC_VERSION=13010 STANDIN_VERSION=13020 plant
    says "from another toolchain"
    map_script k.lua "__nanosleep(blockDim.x == 256 ? 1000 : 9000); c = a + b;"
    ok gridtune run k.lua --db slow.db
    has out "slower than the reference kernel at 2^10"
    ok gridtune list k --db slow.db --json
    same "$(json 'kernels[0].results[0].slower_than_reference')" 1
}

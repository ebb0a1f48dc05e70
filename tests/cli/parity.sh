# libgridtune against exported headers, which are built for the host and so run with no GPU.
. "$ROOT/tests/gpu/apps/kernels.sh"
HERE=$ROOT/tests/cli/parity

build_both() {
    tune_vadd --sizes 64,1024,8192
    ok gridtune pin vadd --config vector_width=2 --n 777
    tune_sum --sizes 256,8192
    ok gridtune run "$HERE/pairs.lua" -D name=loose -D any_size=true
    ok gridtune run "$HERE/pairs.lua" -D name=strict -D any_size=false
    STANDIN_DEVICES=Older:80:4 tune_vadd -D loop=grid_stride
    for name in vadd sum loose strict; do gridtune export $name; done >both.cu
    cat "$HERE/main.cu" >>both.cu
    ok sh "$ROOT/tests/support/hostify.sh" both.cu both -I"$HERE" -I"$ROOT/include" -idirafter "$CUDA/include" \
        $SANITIZED -O0 -pthread -Wl,--no-as-needed,-rpath,"$BUILD",--allow-shlib-undefined \
        "$BUILD/libgridtune.so" "$BUILD/tests/standin/libcuda.so.1"
}

# Leaves a line for each call in the file `calls`.
both_agree() {
    local way
    for way in library header; do
        : >log
        STANDIN_LOG=$PWD/log ok ./both $way calls
        sed -nE 's/^launch \w+ //p; /:$|^(ran|invalid|unverified|\?)$/p' log |
            awk '{ printf "%s%s", $0, NF == 1 ? "\n" : " " }' >$way
    done
    ok diff library header
    mv library calls
    lacks calls "?"
}

# WAY. No two streams have one workspace unless the GPU was waited for in between; one stream has one.
keeps_workspaces_apart() {
    : >log
    STANDIN_SHOW=3 STANDIN_LOG=$PWD/log ok ./both "$1" streams
    same "$(awk '/^owner/ { owner = $2 } /^wait for/ { split("", user); waits++ } /^ran/ { ran++ }
        /^parameter/ { shared += ($2 in user) && user[$2] != owner; user[$2] = owner
                       moved += (owner in place) && place[owner] != $2; place[owner] = $2 }
        END { print ran, shared, moved, (waits > 0 && waits < 30) }' log)" "600 0 0 1"
}

test_the_header_chooses_checks_and_leases_as_the_library_does() {
    export ASAN_OPTIONS+=:detect_leaks=0 # the shim keeps its coroutines' stacks
    build_both
    both_agree
    has calls "vadd 8192 from 0 to 80000: grid 32 1 1 block 64 1 1 ran"
    has calls "vadd 8192 from 2 to 80000: grid 64 1 1 block 64 1 1 ran"
    has calls "vadd 8192 from 1 to 80000: grid 128 1 1 block 64 1 1 ran"
    has calls "vadd 777 from 0 to 80000: grid 7 1 1 block 64 1 1 ran"
    has calls "vadd 300 from 0 to 4: invalid"
    has calls "sum 0 from 0 to 80000: grid 1 1 1"
    has calls "sum 64 from 0 to 4: invalid"
    has calls "loose 2048 from 0 to 80000: grid 8 1 1 block 256 1 1 ran"
    has calls "loose 2100 from 0 to 80000: grid 33 1 1 block 64 1 1 ran"
    has calls "loose 2048 from 1 to 80000: invalid"
    has calls "loose 2048 from 0 to 3072: invalid"
    has calls "loose 2048 from 0 to 4096: grid"
    has calls "strict 512 from 0 to 80000: grid 8 1 1 block 64 1 1 ran"
    has calls "strict 2100 from 0 to 80000: unverified"

    STANDIN_DEVICES=Untuned:86:5 both_agree
    has calls "vadd 15000 from 0 to 80000: grid 10 1 1 block 64 1 1 ran"

    keeps_workspaces_apart library
    keeps_workspaces_apart header
}

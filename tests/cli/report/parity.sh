# libgridtune against exported headers, which are built for the host and so run with no GPU.
. "$ROOT/tests/gpu/apps/kernels.sh"
. "$ROOT/tests/gpu/apps/scratch.sh"
HERE=$ROOT/tests/cli/report/parity

# PROGRAM KERNEL...: builds that file of this folder as `both`, after the kernels' headers.
build_program() {
    local name
    for name in "${@:2}"; do gridtune export "$name"; done | sed '/^#pragma once/d' >both.cpp
    cat "$HERE/$1.cu" >>both.cpp
    ok c++ both.cpp -o both -I"$HERE" -I"$ROOT/include" -idirafter "$CUDA/include" $SANITIZED -pthread -ldl \
        -Wl,--no-as-needed,-rpath,"$BUILD",--allow-shlib-undefined "$BUILD/libgridtune.so" "$BUILD/tests/standin/libcuda.so.1"
    export ASAN_OPTIONS+=:detect_leaks=0 # the shim keeps its coroutines' stacks
}

build_both() {
    tune_vadd --sizes 64,1024,8192
    ok gridtune pin vadd --config vector_width=2 --n 777
    tune_sum --sizes 256,8192
    ok gridtune run "$HERE/pairs.lua" -D name=loose -D any_size=true
    ok gridtune run "$HERE/pairs.lua" -D name=strict -D any_size=false
    STANDIN_DEVICES=Older:80:4 tune_vadd -D loop=grid_stride
    build_program main vadd sum loose strict
}

# Leaves a line for each call in the file `calls`.
both_agree() {
    local way
    for way in library header; do
        : >log
        STANDIN_LOG=$PWD/log ok ./both $way
        sed -nE 's/^launch \w+ //p; /:$|^(ran|invalid|unverified|\?)$/p' log |
            awk '{ printf "%s%s", $0, NF == 1 ? "\n" : " " }' >$way
    done
    ok diff library header
    mv library calls
    lacks calls "?"
}

test_the_header_chooses_and_checks_as_the_library_does() {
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
}

# WAY SCENARIO: how many calls were made to wait for an earlier one.
waits() {
    : >log
    STANDIN_LOG=$PWD/log ok ./both "$@"
    awk '/^wait for an event/ { n++ } END { print n + 0 }' log
}

test_no_two_calls_that_may_overlap_share_scratch_memory() {
    tune_sum
    tune_total 256
    tune_parts 256
    build_program scratch sum total parts
    local way scenario
    for way in library header; do
        for scenario in threads streams graphs captures; do ok ./both $way $scenario; done
        STANDIN_FAIL=cuMemAlloc:1:2 ok ./both $way short_of_memory
        STANDIN_FAIL=cuGraphRetainUserObject:1:801 ok ./both $way untied
        STANDIN_FAIL=cuEventRecord:1:999 ok ./both $way unrecorded
    done
    ok ./both header growing
    tune_sum --chained
    same "$(waits header in_turns) $(waits library in_turns) $(waits library chained)" "2 2 0"
    same "$(STANDIN_FAIL=cuGraphNodeGetDependencies:1:999 waits library chained)" 1
    STANDIN_LOG=$PWD/log ok ./both library unload
    has log "left 0 bytes, 0 modules, 0 streams"
}

# NAME LAUNCH: the config with N = 16 is the faster. It also names the global namespace.
tune_demanding() {
    tune_script "$1" <<LUA
return {
  name = "$1", kernel = "k", sizes = { 512 }, args = { output("y", "f32") }, space = { N = { 2, 16 } },
  source = [[__device__ float one() { return 1; }
  __global__ void k(float *y) {
      __nanosleep(N == 2 ? 9000 : 0);
      for (int i = blockIdx.x * 32 + threadIdx.x; i < 512; i += gridDim.x * 32) y[i] = ::one();
  }]],
  launch = function(p) return { block = 32, grid = p.N, $2 } end, reference = { outputs = { y = 1 } },
}
LUA
}

# KERNEL TEXT: what reaches the driver, or else comes back, has this text through both.
both_give() {
    local way
    for way in library header; do
        : >log
        STANDIN_LOG=$PWD/log ok ./both $way "$1"
        cat out >>log
        has log "$2"
    done
}

test_a_smaller_gpu_takes_the_next_variant_that_it_can_run() {
    export STANDIN_DEVICES=Large:90:8
    tune_demanding clustered "cluster = p.N"
    tune_demanding together "cooperative = true"
    build_program smaller clustered together
    both_give clustered "grid 16 1 1"
    both_give together "grid 16 1 1"
    STANDIN_CLUSTER=8 both_give clustered "grid 2 1 1"
    STANDIN_DEVICES=Small:90:7 both_give together "grid 2 1 1"
    STANDIN_CLUSTER=1 both_give clustered refused
    lacks log launch
}

test_a_launch_is_refused_if_it_would_drop_what_was_verified() {
    tune_weigh
    tune_script padded --budget 1 <<'LUA'
return {
  name = "padded", template = "array", dims = { "rows", "cols" }, sizes = { { 2, 8 } }, body = "y = x;",
  args = { input("x", "f32"), output("y", "f32", { strides = function(_, cols) return { cols + 2, 1 } end }) },
}
LUA
    build_program dropped padded weigh
    STANDIN_DEVICES="Stand-in GPU:90:2;Stand-in GPU:90:2" ok ./both
    sql "UPDATE kernels SET contract = json_remove(contract, '$.laid_out')" # as 0.1.0 stored it
    STANDIN_DEVICES="Stand-in GPU:90:2;Stand-in GPU:90:2" ok ./both
}

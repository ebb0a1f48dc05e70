# NVRTC, its headers, its match with the driver, and the compile cache.
. "$ROOT/tests/cli/run/tuning/common.sh"

half_script() {
    cat >k.lua <<'END'
return {
  name = "k", sizes = { 32 }, args = { output("y", "f16") }, launch = { block = { 32 } },
  source = [[
#include <cuda_fp16.h>
extern "C" __global__ void k(__half *y) { y[threadIdx.x] = __float2half(1); }]],
  reference = function(a, n) for i = 0, n - 1 do a.y[i] = 1 end end,
}
END
}

test_any_toolkit_header_needs_no_flag() {
    half_script
    if [ "$ON_GPU" = 1 ]; then
        ok gridtune run k.lua --json
        same "$(result rejections)" "[]"
    else
        no_gpu
        ok gridtune check k.lua --json
        same "$(json compiled) $(json failed)" "1 0"
    fi
}

# The stand-in NVRTC has no headers beside it.
test_missing_headers_give_one_message_that_says_where_it_looked() {
    half_script
    CUDA_PATH=$PWD/nowhere CUDA_HOME='' expect 1 gridtune check k.lua
    same "$(grep -c "headers were not found (looked in .*$PWD/nowhere/include" err)" 1
}

test_gpu_newer_than_nvrtc_gets_ptx_and_a_notice() {
    STANDIN_NVRTC_NEWEST=89 STANDIN_LOG=log tune own -D threads=32
    has err "does not know sm_90, so the driver compiles PTX for sm_89"
    has log "module ptx 89"
    lacks log "module cubin"
}

test_gpu_older_than_nvrtc_exits_3() {
    STANDIN_DEVICES=Ancient:35:2 expect 3 gridtune run "$TUNING/acts.lua"
    has err "cannot compile for sm_35"
}

test_nvrtc_newer_than_the_driver_is_one_error_with_both_versions() {
    STANDIN_NVRTC_VERSION=13000 STANDIN_VERSION=12040 expect 3 gridtune run "$TUNING/acts.lua"
    has err "NVRTC 13.0 is newer than the driver, which supports CUDA 12.4"
    same "$(wc -l <err)" 1
}

test_missing_nvrtc_exits_3() {
    GRIDTUNE_NVRTC=$PWD/missing.so expect 3 gridtune run "$TUNING/acts.lua"
    has err "cannot load NVRTC (looked in $PWD/missing.so)"
}

# The five variants, and once more the one winner, as PTX for other GPUs.
test_variants_are_compiled_once_for_all_sizes_and_runs() {
    STANDIN_NVRTC_LOG=first.log tune acts -D fast=64 --sizes 1000,2000,3000
    same "$(grep -c k_kernel first.log) $(grep -c k_naive first.log)" "6 1"
    STANDIN_NVRTC_LOG=second.log tune acts -D fast=64 --sizes 4000 --db second.db
    same "$(result evaluated)" 5
    [ ! -e second.log ] || fail "cached code was compiled again"
}

test_corrupt_cache_is_compiled_again_and_repaired() {
    tune own -D threads=32
    local number=0
    for file in "$GRIDTUNE_CACHE"/*; do
        case $((number++ % 3)) in
        0) : >"$file" ;;
        1) truncate -s 100 "$file" ;;
        2) printf junk | dd of="$file" bs=1 seek=200 conv=notrunc status=none ;;
        esac
    done
    STANDIN_NVRTC_LOG=again.log tune own -D threads=32 --db again.db
    same "$(result rejections) $(grep -c gather again.log)" "[] 2"
    STANDIN_NVRTC_LOG=repaired.log tune own -D threads=32 --db repaired.db
    [ ! -e repaired.log ] || fail "the cache was not repaired"
}

test_unwritable_cache_costs_one_notice() {
    touch file
    GRIDTUNE_CACHE=$PWD/file/cache tune own -D threads=32
    same "$(result evaluated) $(grep -c 'compiled code was not cached' err)" "1 1"
}

test_cache_keeps_to_its_limit_and_spares_other_files() {
    mkdir "$GRIDTUNE_CACHE"
    touch "$GRIDTUNE_CACHE/notes.txt"
    seq 100 | tee "$GRIDTUNE_CACHE/ab.module.txt" >"$GRIDTUNE_CACHE/.module"
    GRIDTUNE_CACHE_MB=0 tune own -D threads=32
    same "$(ls -Am "$GRIDTUNE_CACHE")" ".module, ab.module.txt, notes.txt"
}

# Its code compiles only for the suffixed targets that it names, and for sm_80.
suffixed_script() {
    cat >k.lua <<END
return {
  name = "k", sizes = { 32 }, args = { output("y", "f32") }, launch = { block = { 32 } }, flags = "$1",
  source = [[
#if defined(__CUDACC_RTC__) && !defined(__CUDA_ARCH_FEAT_SM90_ALL) && __CUDA_ARCH__ != 800
#error the target is plain
#endif
extern "C" __global__ void k(float *y) { y[threadIdx.x] = 1; }]],
  reference = function(a, n) for i = 0, n - 1 do a.y[i] = 1 end end,
}
END
}

stored_targets() { sql "SELECT format || ':' || arch || suffix FROM code WHERE format != 'source' ORDER BY 1" | xargs; }

test_arch_may_have_a_suffix() {
    suffixed_script -DX
    ok gridtune check k.lua --arch sm_90a
    has out "1 compiled for sm_90a"
    expect 1 gridtune check k.lua --arch sm_90 # and is not taken from the cache
    ok gridtune emit k.lua --arch sm_100f
    expect 2 gridtune check k.lua --arch sm_80a
    has err "there is no sm_80a"
    expect 2 gridtune check k.lua --arch sm_90x
    has err "--arch takes an architecture"
}

test_a_target_in_flags_holds_only_for_its_own_gpu() {
    suffixed_script "-arch sm_90a"
    ok gridtune run k.lua
    same "$(stored_targets)" "cubin:90a ptx:90a"
    rm "$GRIDTUNE_DB"
    STANDIN_DEVICES=A100:80:2 ok gridtune run k.lua
    has err "-arch=sm_90a in flags is for another GPU, so the code is compiled for sm_80"
    same "$(stored_targets)" "cubin:80 ptx:80"
    expect 1 gridtune check k.lua --arch sm_86
    suffixed_script -arch=hopper
    expect 2 gridtune check k.lua
    has err "such as sm_90a, not 'hopper'"
}

test_a_family_target_serves_its_family() {
    map_script k.lua "c = a + b;" 'flags = "-arch=sm_100f", space = { block_size = { 64 } }'
    gridtune check k.lua --json >out 2>err || { has err "NVRTC 12." && skip "this NVRTC has no sm_100f"; }
    same "$(json target)" sm_100f
    ok gridtune check k.lua --arch sm_103 --json
    same "$(json target)" sm_100f
    ok gridtune check k.lua --arch sm_120 --json
    same "$(json target)" sm_120
}

# place FILE...: a copy of the stand-in NVRTC, or an empty header, at each.
place() {
    local file
    for file; do
        mkdir -p "$(dirname "$file")"
        case $file in *.h) touch "$file" ;; *) cp "$BUILD/tests/standin/libnvrtc-standin.so" "$file" ;; esac
    done
}

test_an_old_gpu_gets_the_nvrtc_that_knows_it() {
    place cuda-13.0/lib64/libnvrtc.so.13 cuda-12.4/lib64/libnvrtc.so.12
    unset GRIDTUNE_NVRTC
    export CUDA_PATH=$PWD/cuda-13.0
    ok gridtune doctor --json
    same "$(json nvrtc_path)" "$PWD/cuda-13.0/lib64/libnvrtc.so.13"
    STANDIN_DEVICES=V100:70:2 ok gridtune doctor --json
    [[ $(json nvrtc_path) = *libnvrtc.so.12* ]] || fail "a V100 got $(json nvrtc_path)"
}

# A V100, so that the search passes over an installed CUDA 13.
test_pips_wheels_are_found_with_their_headers() {
    command -v python3 >/dev/null || skip "there is no python3"
    unset GRIDTUNE_NVRTC
    export STANDIN_DEVICES=V100:70:2
    ! gridtune doctor >out 2>err || skip "an installed NVRTC comes before any wheel"
    place a/nvidia/cuda_nvrtc/lib/libnvrtc.so.12 a/nvidia/cuda_runtime/include/cuda_fp16.h
    PYTHONPATH=$PWD/a ok gridtune doctor --json
    same "$(json nvrtc_path) $(json headers)" \
        "$PWD/a/nvidia/cuda_nvrtc/lib/libnvrtc.so.12 $PWD/a/nvidia/cuda_runtime/include"
    place b/nvidia/cu13/lib/libnvrtc.so.12 b/nvidia/cu13/include/cuda_fp16.h
    PYTHONPATH=$PWD/b ok gridtune doctor --json
    same "$(json headers)" "$PWD/b/nvidia/cu13/include"
}

test_other_toolkit_headers_are_compiled_again() {
    place a/include/cuda_fp16.h b/include/cuda_fp16.h
    echo '#error these are other headers' >b/include/cuda_fp16.h
    map_script k.lua "c = a + b;" 'helpers = "#include <cuda_fp16.h>"'
    CUDA_PATH=$PWD/a ok gridtune check k.lua
    CUDA_PATH=$PWD/b expect 1 gridtune check k.lua
    has err "these are other headers"
}

test_the_cache_serves_no_cubin_of_other_source() {
    export STANDIN_NVRTC_LOG=$PWD/log
    map_script k.lua 'c = a + b;' 'space = { block_size = 64, vector_width = 1, elems_per_thread = 1, loop = "one_shot" }'
    ok gridtune check k.lua
    cp log once
    mkdir moved
    { echo '-- a line more' && cat k.lua; } >moved/k.lua
    ok gridtune check moved/k.lua
    ok cmp once log
    # Another build, whose template differs only in its layout, which no definition covers.
    sed 's/long long v = /long long v=  /g' "$BUILD/gridtune" >other
    chmod +x other
    ok ./other check k.lua
    same "$(wc -l <log)" "$(($(wc -l <once) + 1))" # the reference has no such line
}

# One by one, they would keep the other cores idle, and other tuners from the GPU.
test_the_configs_that_are_tried_first_compile_together() {
    STANDIN_LOG=$PWD/log ok gridtune run softmax.lua --sizes 4x64 --budget 3 --jobs 1
    same "$(trials) $(grep -c '^module' log)" "3 3" # with the reference and the support kernels
}

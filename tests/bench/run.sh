#!/bin/bash
# Usage: run.sh BUILD [PATTERN]
# Runs the benchmarks whose name matches PATTERN; docs/benchmarks.md describes each. Their files stay
# in BUILD/bench.
set -u
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
build=$(cd "$1" && pwd)
tools=$build/tests/bench work=$build/bench examples=$root/lua/examples
python=${PYTHON:-python3}
[ -z "${BASELINE:-}" ] || BASELINE=$(realpath "$BASELINE")
rm -rf "$work" && mkdir -p "$work"
export PATH=$build:$PATH GRIDTUNE_DB=$work/results.db GRIDTUNE_CACHE=$work/cache PYTHONUNBUFFERED=1
export PYTHONPATH=$root/tuner/runtime/python${PYTHONPATH:+:$PYTHONPATH} GRIDTUNE_LIBRARY=$build/libgridtune.so

needs_gpu() { gridtune doctor >/dev/null 2>&1 || { echo "SKIP: it needs a GPU" && exit 0; }; }
needs_python() {
    "$python" -c 'import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))' "$@" ||
        { echo "SKIP: it needs the Python packages $*" && exit 0; }
}

bench_query() {
    "$tools/query" "$work/million.db"
    TIMEFORMAT="compare: %R s" && time gridtune compare bulk --db "$work/million.db" >/dev/null
    TIMEFORMAT="report: %R s" && time gridtune report --db "$work/million.db" >/dev/null
    rm "$work/million.db"
}

bench_scale() {
    type -P time >/dev/null || { echo "SKIP: it needs GNU time" && exit 0; }
    mkdir "$work/scale"
    bash "$here/scale.sh" "$work/scale"
}

bench_tuning() {
    needs_gpu
    [ -n "${BASELINE:-}" ] || needs_python kernel_tuner cuda
    "$python" "$here/tuning.py" "$build/gridtune" "$work" ${BASELINE:+"$BASELINE"}
}

bench_budget() {
    needs_gpu
    "$python" "$here/budget.py" "$build/gridtune" "$work"
}

bench_picks() {
    needs_gpu
    for number in 0 1 2 3 4; do # the tunings of bench_tuning, if that has run
        gridtune run "$here/vadd144.lua" --db "$work/tuning$number.db" >/dev/null
        [ -z "${BASELINE:-}" ] || "$BASELINE" run "$here/vadd144.lua" --db "$work/baseline$number.db" >/dev/null
    done
    mkdir "$work/cubins" && cd "$work/cubins"
    "$tools/picks" | xargs -P "$(nproc)" -n 1 sh -c \
        'gridtune emit "$0" --config "$1" -o "$1.cu" && nvcc -arch=native -cubin "$1.cu" -o "$1.cubin"' "$here/vadd144.lua"
    "$tools/picks" . "$work"/tuning?.db ${BASELINE:+"$work"/baseline?.db}
}

tree_of() { # PID
    echo "$1"
    for child in $(cat /proc/"$1"/task/*/children 2>/dev/null); do tree_of "$child"; done
}

# The cache is warm, so that the compilers, whose memory has nothing to do with N, do not hide the rest.
bench_memory() {
    needs_gpu
    gridtune run "$here/vadd144.lua" --sizes 2^10 --db "$work/memory.db" >/dev/null
    local idle pid host device kib mib
    idle=$(nvidia-smi -i 0 --query-gpu=memory.used --format=csv,noheader,nounits)
    for exponent in 16 24 28 30; do
        gridtune run "$here/vadd144.lua" --sizes 2^$exponent --jobs 1 --db "$work/memory.db" >/dev/null &
        pid=$! host=0 device=0
        while kill -0 $pid 2>/dev/null; do
            kib=$(tree_of $pid | sed 's|.*|/proc/&/status|' | xargs cat 2>/dev/null | awk '/^VmHWM/ { sum += $2 } END { print sum + 0 }')
            mib=$(nvidia-smi -i 0 --query-gpu=memory.used --format=csv,noheader,nounits)
            host=$((kib > host ? kib : host)) device=$((mib - idle > device ? mib - idle : device))
        done
        wait $pid
        echo "memory at 2^$exponent: host $((host / 1024)) MiB; device $device MiB, of which buffers and reference $((16 << exponent >> 20))"
    done
    gridtune run "$here/vadd144.lua" --sizes 2^10,2^36 --db "$work/memory.db" | grep Skipped
}

bench_launch() {
    needs_gpu
    local sizes # evenly spread in the exponent, by a generator that gives the same everywhere
    sizes=$(awk 'BEGIN { x = 20261225; for (i = 0; i < 20; i++) {
        x = x * 48271 % 2147483647; printf "%d\n", 2 ^ (10 + 18 * x / 2147483647) } }')
    gridtune run "$examples/vadd.lua"
    gridtune export vadd --format recording -o "$work/vadd-recording.json"
    gridtune run "$examples/vadd.lua" --sizes "$(echo $sizes | tr ' ' ,)" --db "$work/between.db" >/dev/null
    "$tools/launch" "$GRIDTUNE_DB" "$work/between.db" $sizes
}

bench_calls() {
    needs_gpu
    needs_python torch
    export GRIDTUNE_DB=$work/calls.db
    gridtune run "$examples/vadd.lua" --sizes 2^10 --budget 12 >/dev/null
    gridtune run "$examples/rmsnorm.lua" --sizes 8x4096 --budget 12 >/dev/null
    "$python" "$here/calls.py"
}

bench_matmul() {
    needs_gpu
    needs_python kernel_tuner cuda
    "$python" "$here/matmul.py" "$build/gridtune" "$work"
}

bench_search() {
    [ -d "${SPACES:-}" ] || { echo "SKIP: set SPACES to a folder of Kernel Tuner caches" && exit 0; }
    "$tools/search" "$build/gridtune" "$SPACES"
}

bench_peers() {
    needs_gpu
    needs_python torch triton cupy
    local cases=${CASES:-add_f32 mixed_add add_u8 bias_gelu sum dot}
    tune() { gridtune run "$@" --sizes 2^10,2^14,2^18,2^20,2^22,2^24,2^26,2^28 >>"$work/peers-tuning.txt"; }
    for case in $cases; do
        case $case in
        add_f32) tune "$here/add.lua" && tune "$here/add.lua" --chained && tune "$here/bulk.lua" ;;
        add_u8) tune "$here/add.lua" -D type=u8 -D align=1 ;;
        *) tune "$examples/$case.lua" ;;
        esac
    done
    "$python" "$here/peers.py" "$tools/cub_peer.so" "$work/peers.json" $cases
}

bench_arrays() {
    needs_gpu
    needs_python torch triton cupy
    CUB_PEER=$tools/cub_peer.so "$python" "$here/arrays.py" "$work/arrays.json" "${ARRAY_CASES:-}"
}

bench_cliffs() {
    needs_gpu
    needs_python torch triton cupy
    "$python" "$here/cliffs.py" "$work/cliffs.json" "${ARRAY_CASES:-}"
}

bench_indexed() {
    needs_gpu
    needs_python torch triton cupy
    "$python" "$here/indexed.py" "$work/indexed.json" "${ARRAY_CASES:-}"
}

bench_irregular() {
    needs_gpu
    needs_python torch triton cupy
    CUB_PEER=$tools/cub_peer.so "$python" "$here/irregular.py" "$work/irregular.json" "${ARRAY_CASES:-}"
}

bench_drawn() {
    needs_gpu
    needs_python torch triton cupy
    PEERS=${PEERS-none} "$python" "$here/drawn.py" "$work/drawn.json" "${SEED:-1}" "${FIRST:-0}" "${COUNT:-100}" \
        "${ARRAY_CASES:-}"
}

# A solver finds its vectors in L2 if they fit, so both sides' kernels are tuned warm.
bench_cg() {
    needs_gpu
    mkdir "$work/cg" && cd "$work/cg"
    for script in "$root"/docs/examples/cg/*.lua "$here/cg_stencil.lua"; do
        name=$(basename "$script" .lua)
        gridtune run "$script" --l2 warm
        gridtune export "$name" --l2 warm -o "$name.cuh"
    done
    nvcc -O2 -arch=native -I. -I"$root/docs/examples/cg" "$here/cg.cu" -lcublas -o cg
    ./cg 64 256
}

bench_lists() {
    needs_gpu
    needs_python torch
    for name in adamw clip_norm; do gridtune run "$examples/$name.lua" --sizes 2^27; done
    "$python" "$here/lists.py"
}

bench_training() {
    needs_gpu
    needs_python torch triton
    export GRIDTUNE_DB=$work/training.db TORCHINDUCTOR_CACHE_DIR=$work/inductor TRITON_CACHE_DIR=$work/triton
    PYTHONPATH=$PYTHONPATH:$root/docs/examples/transformer:$root/tests/gpu/apps "$python" "$here/training.py"
}

bench_models() {
    needs_gpu
    needs_python torch triton timm transformers
    GRIDTUNE_DB=$work/models.db "$python" "$here/models.py" "$work" "${MODELS:-}"
}

bench_architectures() {
    needs_gpu
    needs_python torch triton timm transformers
    export TORCHINDUCTOR_CACHE_DIR=$work/inductor TRITON_CACHE_DIR=$work/triton GRIDTUNE_DB=$work/architectures.db
    "$python" "$here/architectures.py" | grep -E "${MODELS:-}" | xargs -P 4 -n 1 "$python" "$here/architectures.py"
}

bench_shapes() {
    needs_gpu
    needs_python torch
    "$python" "$here/shapes.py" "$work"
}

bench_helion() {
    needs_gpu
    needs_python torch helion
    "$python" "$here/helion_softmax.py" "$work"
}

status=0
for name in $(declare -F | sed -n 's/.* bench_//p' | sort -r | grep -E -- "${2:-}"); do
    echo "== $name"
    started=$SECONDS
    (set -e && "bench_$name")
    [ $? = 0 ] || { echo "== $name FAILED" && status=1; }
    echo "($((SECONDS - started)) s)"
done
exit $status

# Drawn scripts of the array template against NumPy; see properties/main.py.
. "$ROOT/tests/gpu/apps/kernels.sh"

test_any_drawn_scripts_agree_with_numpy() {
    local python=${NUMPY_PYTHON:-python3} required=
    use_python_package
    "$python" -c 'import numpy' 2>/dev/null || skip "$python has no NumPy; NUMPY_PYTHON names another"
    if [ "$ON_GPU" = 0 ]; then
        # As many SMs as `gridtune check` assumes, so that it compiles the configs that `run` tries.
        export STANDIN_DEVICES="Stand-in GPU:90:132"
        export COUNT=${COUNT:-3} CONFIGS=${CONFIGS:-1} ELEMENTS=${ELEMENTS:-2048}
    elif [ -z "${COUNT:-}${WITHOUT:-}" ]; then
        required=$(sed -n '/define SCHEDULES(/,/[^\\]$/p' "$ROOT/tuner/generate/array.h" | grep -oP '\bX\(\K\w+')
    fi
    # Python is not built for a sanitizer, and frees little at exit.
    [ -z "$SANITIZED" ] || export LD_PRELOAD=$(cc -print-file-name=libasan.so) ASAN_OPTIONS+=:detect_leaks=0
    OPENBLAS_NUM_THREADS=1 "$python" "$ROOT/tests/cli/properties/main.py" $required
}

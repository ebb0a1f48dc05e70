# Applications on a real GPU: the programs in docs/examples, and those in apps/.
. "$ROOT/tests/gpu/apps/kernels.sh"

need_module() {
    python3 -c "import importlib.util, sys; sys.exit(not importlib.util.find_spec('$1'))" ||
        skip "Python has no $1"
}

test_the_c_and_cuda_examples_are_exact() {
    need_nvcc
    ok gridtune run vadd.lua --sizes 2^12,2^20 --budget 6
    build_with_library "$ROOT/docs/examples/vadd.c" with_library
    ok ./with_library
    same "$(cat out)" "0 of 1000003 sums are wrong"
    ok gridtune export vadd -o vadd.cuh
    ok "$CUDA/bin/nvcc" -I. "$ROOT/docs/examples/vadd.cu" -o with_header
    ok ./with_header
    same "$(cat out)" "0 of 1000003 sums are wrong"
}

test_a_client_of_the_released_header_is_exact() {
    need_chaining
    for kernel in vadd saxpy sum weigh; do tune_$kernel; done
    tune_vadd --chained
    ok "$BUILD/tests/cli/db/released_client" launches
}

test_exported_headers_are_exact() {
    need_nvcc
    need_chaining
    build_header_program -arch=native --threads 2
    ok ./header
    has out right
}

test_launches_mix_with_the_runtime_in_graphs_and_from_ptx() {
    need_nvcc
    tune_vadd -D loop=grid_stride
    tune_sum
    build_with_library "$ROOT/tests/gpu/apps/runtime.cu" runtime -arch=native
    ok ./runtime
    has out "far from"
    disguise_device
    ok ./runtime
    has out "borrowed from Other GPU"
    local grid sm_count
    grid=$(sed 's/.*grid //' out)
    ok gridtune doctor --json
    sm_count=$(json 'devices[0].sm_count')
    same $((grid % sm_count)) 0
    sql "DELETE FROM code WHERE format = 'ptx'"
    expect 1 ./runtime
    has err "no code is stored for sm_"
}

test_python_launches_on_pytorch_tensors() {
    use_python_package
    need_module torch
    for kernel in vadd halves sum; do tune_$kernel; done
    python3 "$ROOT/docs/examples/vadd.py" >example 2>&1 &
    ok python3 "$ROOT/tests/gpu/apps/arrays.py" PyTorch
    wait $! || fail "the example failed: $(cat example)"
    same "$(tail -n 1 example)" "0 of 1000003 sums are wrong"
}

test_python_launches_on_cupy_arrays() {
    use_python_package
    need_module cupy
    tune_vadd
    tune_turn
    ok python3 "$ROOT/tests/gpu/apps/arrays.py" CuPy
}

test_python_reads_jax_arrays() {
    use_python_package
    need_module jax_plugins # without which JAX has no GPU
    need_module cupy
    tune_vadd
    XLA_PYTHON_CLIENT_PREALLOCATE=false ok python3 "$ROOT/tests/gpu/apps/arrays.py" Jax
}

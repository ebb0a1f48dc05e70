# bool, fp8, complex and random numbers on a real GPU: against CUDA's own conversions and PyTorch.
. "$ROOT/tests/gpu/apps/kernels.sh"
. "$ROOT/tests/cli/generate/types.sh"

# build_and_run NVCC-OPTION...
build_and_run() {
    ok "$CUDA/bin/nvcc" -std=c++17 "$@" conversions.cu -o conversions
    ok ./conversions
    has out "all agree"
}

test_fp8_is_the_same_in_hardware_and_software_for_every_float() {
    need_nvcc
    with_parts "$ROOT/tests/gpu/types/conversions.cu" >conversions.cu
    build_and_run -arch=native
    build_and_run -arch=compute_75 --use_fast_math
}

test_the_types_agree_with_pytorch() {
    use_python_package
    python3 -c "import importlib.util, sys; sys.exit(not importlib.util.find_spec('torch'))" || skip "Python has no torch"
    local cases=("$TYPES/cases.lua" -D derived=true --budget 24)
    for case in convert axpy noise; do tunes_cleanly "${cases[@]}" -D case=$case --sizes 2^20; done
    for type in complex64 complex128; do tunes_cleanly "${cases[@]}" -D case=vdot -D type=$type --sizes 1000,2^25; done
    tunes_cleanly "${cases[@]}" -D case=rows --sizes 33x197,64x4096,2x300000
    tunes_cleanly "${cases[@]}" -D case=turn --sizes 256x512
    tunes_cleanly "${cases[@]}" -D case=own
    ok python3 "$ROOT/tests/gpu/types/tensors.py"
    has out "all agree"
}

test_an_exported_header_takes_cudas_own_types() {
    need_nvcc
    tunes_cleanly "$TYPES/cases.lua" -D case=rows --sizes 4x256 --budget 2
    ok gridtune export rows -o rows.cuh
    cat >main.cu <<'CUDA'
#include "rows.cuh"
cudaError_t (*launch)(const __nv_fp8_e5m2 *, const __nv_fp8_e4m3 *, const cuda::std::complex<float> *,
                      const uint64_t *, __nv_fp8_e4m3 *, bool *, cuda::std::complex<double> *,
                      cuda::std::complex<float> *, long long, long long, cudaStream_t, void *) = gridtune::rows::launch;
CUDA
    ok "$CUDA/bin/nvcc" -arch=native -Werror all-warnings -c main.cu
}

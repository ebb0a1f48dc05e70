#!/bin/bash
# An nvcc that compiles with the real one ($STANDIN_REAL_NVCC), so that its errors and its mangled names
# are real, but hands out source as standin_nvrtc.c does. It leaves out `main` and the CUDA runtime's
# headers, for which shim.h has nothing.
#
#   STANDIN_NVCC_VERSION   what it claims to be, such as 13.0.88
#   STANDIN_NVCC_LOG       a file that gets the arguments of each compile
set -eu
if [ "$1" = --version ]; then
    [ -n "${STANDIN_NVCC_VERSION:-}" ] || exec "$STANDIN_REAL_NVCC" --version
    echo "Cuda compilation tools, release ${STANDIN_NVCC_VERSION%.*}, V$STANDIN_NVCC_VERSION"
    exit
fi
[ "$1" != -M ] || exec "$STANDIN_REAL_NVCC" "$@"
echo "$*" >>"${STANDIN_NVCC_LOG:-/dev/null}"

if [ "${*: -1}" = variant.ptx ]; then
    mv variant.ptx bundle
    grep -v '\.u64 gt_kernel_' real.ptx >variant.ptx
    "$STANDIN_REAL_NVCC" "$@"
    sed '1s/ptx/bin/' bundle >variant.cubin
    exit
fi

"$STANDIN_REAL_NVCC" "$@"
mv variant.ptx real.ptx
{
    echo "//ptx ${1#-arch=sm_}"
    sed -E 's/\\(.)/\1/g; s|^-iquote |-iquote|; s|^|//option |' folders
    sed -E '/^int main\(.*[^}]$/,/^\}/d; /^int main\(/d; /^#include <(cuda_runtime|cublas_v2)\.h>/d' variant.cu
    sed -nE 's/.*\.u64 (gt_kernel_[0-9]+) = (\w+);/SHIM_ENTRY(\2, *\1)/p' real.ptx
    grep '\.u64 gt_kernel_' real.ptx
} >variant.ptx

# The examples with totals along any dim, scans, stencils and the narrow types, on a real GPU.
. "$ROOT/tests/gpu/apps/kernels.sh"

test_the_conjugate_gradient_solver_converges() {
    need_nvcc
    for name in cg_apply cg_residual cg_direction; do
        ok gridtune run "$ROOT/docs/examples/cg/$name.lua" --l2 warm --sizes 64x64x64 --budget 8
        ok gridtune export $name --l2 warm -o $name.cuh
    done
    same "$(sql "SELECT count(*) FROM trials WHERE outcome <> 'ok'")" 0
    ok "$CUDA/bin/nvcc" -arch=native -Werror all-warnings -I. "$ROOT/docs/examples/cg/solve.cu" -o solve
    for side in 1 7 64 101; do
        ok ./solve $side
        has out "converged after"
    done
}

// Conjugate gradients for the Poisson problem A x = b on a cube. An iteration is three kernels.
// Its scalars stay on the device, so it never waits for the host and can be captured in a graph.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "cg_apply.cuh"
#include "cg_direction.cuh"
#include "cg_residual.cuh"

inline void check(cudaError_t status) {
    if (status) {
        fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

struct Solver {
    const long long side;
    const size_t bytes = side * side * side * sizeof(double);
    const cudaStream_t stream;
    double *x, *r, *p, *q, *rr, *alpha, *beta;

    Solver(long long side, cudaStream_t stream) : side(side), stream(stream) {
        for (double **vector : {&x, &r, &p, &q})
            check(cudaMalloc(vector, bytes));
        for (double **scalar : {&rr, &alpha, &beta})
            check(cudaMalloc(scalar, sizeof(double)));
    }
    Solver(const Solver &) = delete;
    ~Solver() {
        for (double *array : {x, r, p, q, rr, alpha, beta})
            cudaFree(array);
    }

    // From x = 0. With all else zero too, an update leaves p = r = b and rr = b.b.
    void start(const double *b) const {
        check(cudaMemcpyAsync(r, b, bytes, cudaMemcpyDefault, stream));
        for (double *vector : {x, p, q})
            check(cudaMemsetAsync(vector, 0, bytes, stream));
        for (double *scalar : {rr, alpha})
            check(cudaMemsetAsync(scalar, 0, sizeof(double), stream));
        update();
    }

    void iterate() const {
        check(gridtune::cg_apply::launch(p, rr, q, alpha, side, side, side, stream));
        update();
    }

    // This waits for the stream.
    double residual_squared() const {
        double value;
        check(cudaMemcpyAsync(&value, rr, sizeof value, cudaMemcpyDefault, stream));
        check(cudaStreamSynchronize(stream));
        return value;
    }

  private:
    void update() const {
        check(gridtune::cg_residual::launch(q, alpha, r, rr, beta, side, side, side, stream));
        check(gridtune::cg_direction::launch(r, alpha, beta, x, p, side, side, side, stream));
    }
};

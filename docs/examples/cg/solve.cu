// Solves a Poisson problem whose answer is known. In this folder:
//
//   for name in cg_apply cg_residual cg_direction; do
//       gridtune run $name.lua --l2 warm && gridtune export $name --l2 warm -o $name.cuh
//   done
//   nvcc -O2 solve.cu -o solve && ./solve 100
#include <cmath>
#include <vector>

#include "solver.cuh"

int main(int argc, char **argv) {
    const long long side = argc > 1 ? atoll(argv[1]) : 64, count = side * side * side;
    if (side < 1 || side > 1024)
        return fprintf(stderr, "The side must be from 1 to 1024.\n"), 2;

    // The answer is a product of parabolas that vanish just outside the grid. Each has the same
    // second difference everywhere, which gives b.
    const double h = 1.0 / (side + 1);
    const auto parabola = [&](long long i) { return 4 * (i + 1) * h * (1 - (i + 1) * h); };
    std::vector<double> answer(count), b(count), x(count);
    for (long long i = 0; i < count; i++) {
        const double u = parabola(i / side / side), v = parabola(i / side % side),
                     w = parabola(i % side);
        answer[i] = u * v * w;
        b[i] = 8 * h * h * (u * v + v * w + w * u);
    }

    const Solver solver(side, cudaStreamPerThread);
    solver.start(b.data());
    const double goal = 1e-20 * solver.residual_squared();
    int iterations = 0;
    while (solver.residual_squared() > goal && iterations < 20 * side)
        for (int i = 0; i < 10; i++, iterations++) // the host looks only now and then
            solver.iterate();

    check(cudaMemcpy(x.data(), solver.x, solver.bytes, cudaMemcpyDefault));
    double squares = 0;
    for (long long i = 0; i < count; i++)
        squares += (x[i] - answer[i]) * (x[i] - answer[i]);
    const double error = std::sqrt(squares / count);
    const bool converged = solver.residual_squared() <= goal && error < 1e-8;
    printf("%s after %d iterations, with an error of %.1e\n", converged ? "converged" : "FAILED",
           iterations, error);
    return !converged;
}

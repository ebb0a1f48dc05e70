// Times an iteration of docs/examples/cg against the same stencil with cuBLAS for the vector steps.
// Usage: cg SIDE...
//
// Both keep their scalars on the device and run as a CUDA graph of ITERATIONS, from the same start.
// They take turns, and each gets the median of ROUNDS.
#include <algorithm>
#include <cmath>
#include <cublas_v2.h>
#include <functional>
#include <random>
#include <vector>

#include "cg_stencil.cuh"
#include "solver.cuh"

constexpr int ITERATIONS = 32, ROUNDS = 7;

static void check(cublasStatus_t status) {
    if (status) {
        fprintf(stderr, "cuBLAS: %s\n", cublasGetStatusString(status));
        exit(1);
    }
}

struct Scalars {
    double one, rr, next_rr, pq, alpha, minus_alpha, beta;
};

// cuBLAS cannot divide one scalar by another.
static __global__ void find_alpha(Scalars *s) {
    s->alpha = s->rr / s->pq;
    s->minus_alpha = -s->alpha;
}

static __global__ void find_beta(Scalars *s) {
    s->beta = s->next_rr / s->rr;
    s->rr = s->next_rr;
}

// It works in the vectors of a Solver, since where memory lies shows in the times.
struct Baseline {
    const Solver &in;
    cublasHandle_t blas;
    Scalars *s;

    explicit Baseline(const Solver &solver) : in(solver) {
        const size_t room = 32 << 20; // what cuBLAS asks for on Hopper; else a graph would allocate
        void *workspace;
        check(cudaMalloc(&s, sizeof *s));
        check(cudaMalloc(&workspace, room));
        check(cublasCreate(&blas));
        check(cublasSetStream(blas, in.stream));
        check(cublasSetWorkspace(blas, workspace, room));
        check(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    }

    // After the solver's own start.
    void start() const {
        const Scalars first = {1, in.residual_squared()};
        check(cudaMemcpyAsync(s, &first, sizeof first, cudaMemcpyDefault, in.stream));
        check(cudaStreamSynchronize(in.stream));
    }

    // p = r + beta p is one call of geam, or two of the vector routines. Both are timed.
    void iterate(bool geam) const {
        const int side = (int)in.side, plane = side * side, n = plane * side;
        check(gridtune::cg_stencil::launch(in.p, in.q, side, side, side, in.stream));
        check(cublasDdot(blas, n, in.p, 1, in.q, 1, &s->pq));
        find_alpha<<<1, 1, 0, in.stream>>>(s);
        check(cublasDaxpy(blas, n, &s->minus_alpha, in.q, 1, in.r, 1));
        check(cublasDdot(blas, n, in.r, 1, in.r, 1, &s->next_rr));
        find_beta<<<1, 1, 0, in.stream>>>(s);
        check(cublasDaxpy(blas, n, &s->alpha, in.p, 1, in.x, 1));
        if (geam) {
            check(cublasDgeam(blas, CUBLAS_OP_N, CUBLAS_OP_N, plane, side, &s->beta, in.p, plane,
                              &s->one, in.r, plane, in.p, plane));
        } else {
            check(cublasDscal(blas, n, &s->beta, in.p, 1));
            check(cublasDaxpy(blas, n, &s->one, in.r, 1, in.p, 1));
        }
    }
};

struct Contender {
    const char *name;
    std::function<void()> iterate;
    const double *rr;
    cudaGraphExec_t graph;
    std::vector<double> us;
    double residual, solution; // their norms at the end
};

static cudaGraphExec_t capture(cudaStream_t stream, const std::function<void()> &iterate) {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    iterate(); // loads its kernels, which a capture must not
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < ITERATIONS; i++)
        iterate();
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&runnable, graph, 0));
    return runnable;
}

static double root_of(const double *square, cudaStream_t stream) {
    double value;
    check(cudaMemcpyAsync(&value, square, sizeof value, cudaMemcpyDefault, stream));
    check(cudaStreamSynchronize(stream));
    return std::sqrt(value);
}

static void run_round(Contender &c, const Solver &solver, const Baseline &baseline,
                      const double *b) {
    const int n = (int)(solver.side * solver.side * solver.side);
    cudaEvent_t began, ended;
    float ms;
    check(cudaEventCreate(&began));
    check(cudaEventCreate(&ended));
    solver.start(b);
    baseline.start();
    check(cudaGraphLaunch(c.graph, solver.stream)); // hides the host's time for the next launch
    solver.start(b);
    check(cudaMemcpyAsync(&baseline.s->rr, solver.rr, sizeof *b, cudaMemcpyDefault, solver.stream));
    check(cudaEventRecord(began, solver.stream));
    check(cudaGraphLaunch(c.graph, solver.stream));
    check(cudaEventRecord(ended, solver.stream));
    c.residual = root_of(c.rr, solver.stream);
    check(cublasDdot(baseline.blas, n, solver.x, 1, solver.x, 1, &baseline.s->pq));
    c.solution = root_of(&baseline.s->pq, solver.stream);
    check(cudaEventElapsedTime(&ms, began, ended));
    c.us.push_back(1000.0 * ms / ITERATIONS);
}

static double *random_grid(long long side) {
    std::vector<double> host(side * side * side);
    std::minstd_rand draw;
    for (double &value : host)
        value = 2.0 * draw() / draw.max() - 1;
    double *grid;
    check(cudaMalloc(&grid, host.size() * sizeof *grid));
    check(cudaMemcpy(grid, host.data(), host.size() * sizeof *grid, cudaMemcpyDefault));
    check(cudaDeviceSynchronize());
    return grid;
}

static bool compare(long long side, cudaStream_t stream) {
    const double *b = random_grid(side);
    const Solver solver(side, stream);
    const Baseline baseline(solver);
    Contender field[] = {
        {"gridtune", [&] { solver.iterate(); }, solver.rr},
        {"cuBLAS with geam", [&] { baseline.iterate(true); }, &baseline.s->rr},
        {"cuBLAS with scal and axpy", [&] { baseline.iterate(false); }, &baseline.s->rr},
    };
    solver.start(b);
    baseline.start();
    const double first = std::sqrt(solver.residual_squared());
    for (Contender &c : field)
        c.graph = capture(stream, c.iterate);
    for (int round = 0; round < ROUNDS; round++)
        for (Contender &c : field)
            run_round(c, solver, baseline, b);
    bool agree = field[0].residual < first / 2;
    for (Contender &c : field) {
        std::sort(c.us.begin(), c.us.end());
        printf("%lld^3, %s: %.2f us; residual %.12e of the first, |x| %.12e\n", side, c.name,
               c.us[ROUNDS / 2], c.residual / first, c.solution);
        agree = agree && std::fabs(c.residual / field[0].residual - 1) < 1e-9 &&
                std::fabs(c.solution / field[0].solution - 1) < 1e-9;
    }
    const double peer = std::min(field[1].us[ROUNDS / 2], field[2].us[ROUNDS / 2]);
    printf("%lld^3: %.3fx cuBLAS, and after %d iterations the residuals %s\n", side,
           peer / field[0].us[ROUNDS / 2], ITERATIONS, agree ? "agree" : "DIFFER");
    return agree;
}

int main(int argc, char **argv) {
    cudaStream_t stream;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    bool agree = true;
    for (int i = 1; i < argc; i++)
        agree &= compare(atoll(argv[i]), stream);
    return !agree;
}

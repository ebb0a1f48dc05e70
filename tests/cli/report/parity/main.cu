// Usage: main library|header
// Makes the same calls through libgridtune or through the exported headers, which parity.sh puts
// before this file. What happens goes to the stand-in driver's log.
#include <initializer_list>
#include <stdarg.h>

#include "both.h"

enum { LENGTH = 40000 };
alignas(256) static float memory[3 * LENGTH];
static float *const A = memory, *const B = A + LENGTH, *const C = B + LENGTH;
static gt_kernel *vadd, *sum, *loose, *strict;

static void note(const char *format, ...) {
    FILE *log = fopen(getenv("STANDIN_LOG"), "a");
    va_list args;
    va_start(args, format);
    vfprintf(log, format, args);
    va_end(args);
    fclose(log);
}

// The library calls an own kernel's misaligned array unverified, and the header invalid.
static const char *verdict(gt_status status) {
    const bool invalid = status == GT_INVALID_ARGUMENT || strstr(gt_last_error(), "aligned to");
    return status == GT_OK           ? "ran"
           : invalid                 ? "invalid"
           : status == GT_UNVERIFIED ? "unverified"
                                     : "?";
}

static const char *verdict(cudaError_t status) {
    return status == cudaSuccess             ? "ran"
           : status == cudaErrorInvalidValue ? "invalid"
           : status == cudaErrorNotSupported ? "unverified"
                                             : "?";
}

static void begin(const char *name, long long n, const float *from, const float *to) {
    for (int i = 0; i < 3 * LENGTH; i++)
        memory[i] = i % 7;
    note("%s %lld from %td to %td:\n", name, n, from ? from - A : -1, to - A);
}

static float initial(const float *at) {
    return (at - A) % 7;
}

static bool end(const char *outcome) {
    note("%s\n", outcome);
    return !strcmp(outcome, "ran");
}

static void add(long long n, float *a, float *b, float *c) {
    void *args[] = {&a, &b, &c};
    begin("vadd", n, a, c);
    if (end(through_header ? verdict(gridtune::vadd::launch(a, b, c, n))
                           : verdict(gt_launch(vadd, n, args, nullptr))))
        for (int i = 0; i <= n; i++)
            require(c[i] == (i < n ? initial(a + i) + initial(b + i) : initial(c + i)), "vadd");
}

static void total(long long n, float *x, float *s) {
    void *args[] = {&x, &s};
    float wanted = 0;
    begin("sum", n, x, s);
    for (int i = 0; x && i < n; i++)
        wanted += x[i];
    if (end(through_header ? verdict(gridtune::sum::launch(x, s, n))
                           : verdict(gt_launch(sum, n, args, nullptr))))
        require(*s == wanted, "sum");
}

static void pairs(gt_kernel *kernel, long long n, float *x, float *y) {
    void *args[] = {&x, &y, &n};
    begin(kernel == loose ? "loose" : "strict", n, x, y);
    const auto launch = kernel == loose ? gridtune::loose::launch : gridtune::strict::launch;
    if (end(through_header ? verdict(launch(x, y, n, n, nullptr))
                           : verdict(gt_launch(kernel, n, args, nullptr))))
        for (int i = 0; y >= x + 2 * n && i < n; i++)
            require(y[i] == initial(x + 2 * i) + initial(x + 2 * i + 1), "pairs");
}

static void calls() {
    for (long long n : {-1, 0, 1, 64, 300, 512, 777, 1100, 2048, 2100, 4096, 5000, 8192, 15000}) {
        for (int offset : {0, 1, 2}) {
            add(n, A + offset, B, C);
            add(n, A + offset, B + offset, C + offset);
            total(n, A + offset, C);
        }
        for (float *c : {A, A + 4, A + n})
            add(n, A, B, c < A ? A : c);
        add(n, nullptr, B, C);
        total(n, A, A + 4);
        for (gt_kernel *kernel : {loose, strict}) {
            pairs(kernel, n, A, C);
            pairs(kernel, n, A + 4, C);
            if (kernel == strict && (n < 512 || n == 4096 || n & (n - 1)))
                continue; // a call with two faults may be refused for either
            pairs(kernel, n, A + 1, C);
            pairs(kernel, n, A, A);
            pairs(kernel, n, A, A + 3 * n / 8 * 4);
            pairs(kernel, n, A, A + (2 * n + 3) / 4 * 4);
        }
    }
}

int main(int, char **argv) {
    start(argv[1]);
    vadd = load("vadd"), sum = load("sum"), loose = load("loose"), strict = load("strict");
    calls();
}

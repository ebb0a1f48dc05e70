/* What the scripts of cases.lua compute, in double, on dense arrays in their own order. */
#include <math.h>

enum { BATCH, GROUP, COL, MOST_OPERANDS = 8 };

struct operand {
    const char *type;
    int rank, dims[3];
    bool written, scalar;
};

struct problem {
    const char *name;
    void (*answer)(double **v, const int64_t *size);
    struct operand operands[MOST_OPERANDS];
};

static void answer_norm(double **v, const int64_t *size) {
    const int64_t length = size[GROUP] * size[COL];
    for (int64_t b = 0; b < size[BATCH]; b++) {
        const double *x = v[0] + b * length;
        double *r = v[1] + b * length, top = -INFINITY, sum = 0, low = INFINITY, high = -INFINITY,
               spread = 0;
        int64_t best = length ? 0 : -1;
        for (int64_t j = 0; j < length; j++) {
            r[j] += x[j];
            best = !isnan(x[best]) && !(x[j] <= x[best]) ? j : best;
            top = x[best];
            low = fmin(low, r[j] * *v[3]);
            high = fmax(high, r[j] * *v[3]);
        }
        for (int64_t j = 0; j < length; j++) {
            sum += exp(x[j] - top);
            spread += pow(r[j] * *v[3] - low, 2);
        }
        for (int64_t j = 0; j < length; j++)
            v[5][b * length + j] = exp(x[j] - top) / sum * (double)length + v[2][j] * *v[4] + high;
        v[6][b] = (double)best;
        v[7][b] += spread + (isfinite(top) ? top + log(sum) : top) + (double)b;
    }
}

static void answer_count(double **v, const int64_t *size) {
    const int64_t length = size[GROUP] * size[COL];
    for (int64_t b = 0; b < size[BATCH]; b++) {
        double *x = v[0] + b * length, sum = 0, least = INFINITY;
        for (int64_t j = 0; j < length; j++) {
            x[j] += v[1][j / size[COL]];
            sum += x[j] * (double)(j % size[COL] % 3 + 1);
            least = fmin(least, x[j]);
        }
        v[2][b] = length ? sum * 1000 + least : -1;
    }
}

static void answer_mix(double **v, const int64_t *size) {
    for (int64_t i = 0; i < size[BATCH] * size[GROUP] * size[COL]; i++) {
        const int64_t c = i % size[COL], g = i / size[COL] % size[GROUP],
                      b = i / size[COL] / size[GROUP];
        v[3][i] += v[0][i] + 2 * v[1][(b * size[COL] + c) * size[GROUP] + g] + v[2][c] +
                   (double)(i % 7 + g);
    }
}

static void answer_scale(double **v, const int64_t *size) {
    for (int64_t i = 0; i < size[BATCH] * size[GROUP] * size[COL]; i++)
        v[2][i] = v[0][i] * v[1][i / size[COL] / size[GROUP]] + (double)(i % 5);
}

// clang-format off
#define ALL 3, {BATCH, GROUP, COL}
static const struct problem problems[] = {
    {"norm", answer_norm, {{"bf16", ALL, .written = false}, {"f32", ALL, .written = true}, {"bf16", 2, .dims = {GROUP, COL}},
                           {.type = "f32"}, {"f32", .scalar = true}, {"bf16", ALL, .written = true},
                           {"i64", 1, {BATCH}, .written = true}, {"f32", 1, {BATCH}, .written = true}}},
    {"count", answer_count, {{"i16", ALL, .written = true}, {"u8", 1, .dims = {GROUP}}, {"i64", 1, {BATCH}, .written = true}}},
    {"mix", answer_mix, {{"i16", ALL, .written = false}, {"i16", 3, .dims = {BATCH, COL, GROUP}}, {"i32", 1, .dims = {COL}},
                         {"i16", ALL, .written = true}}},
    {"scale", answer_scale, {{"i16", ALL, .written = false}, {"u8", 1, .dims = {BATCH}}, {"i32", ALL, .written = true}}},
};
// clang-format on

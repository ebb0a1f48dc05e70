// What each kernel of cases.lua must give. The 16-bit floats are worked out from their definition,
// not by the conversions that the kernels and the shim use.
#pragma once

#include "trial.h"

template <int FRACTION_BITS> struct Narrow {
    static constexpr int BIAS = (1 << (14 - FRACTION_BITS)) - 1, ONE = 1 << FRACTION_BITS;
    uint16_t bits;

    // Of either sign, from 1/8 up to 2, with every bit of the fraction in use.
    static Narrow sample(long long i) {
        return {uint16_t(i % 2 << 15 | (BIAS - i % 4) << FRACTION_BITS | i * 37 % ONE)};
    }

    static double nearest(double x) {
        const int spacing = max(x ? ilogb(x) : 0, 1 - BIAS) - FRACTION_BITS;
        return ldexp(nearbyint(ldexp(x, -spacing)), spacing);
    }

    double value() const {
        const int exponent = (bits & 0x7fff) >> FRACTION_BITS;
        const int digits = bits % ONE + (exponent ? ONE : 0);
        return ldexp(bits >> 15 ? -digits : digits, max(exponent, 1) - BIAS - FRACTION_BITS);
    }
};
using Half = Narrow<10>;
using Brain = Narrow<7>;

#define EACH(i) for (long long i = 0; i < t.n; i++)
#define EXPECT_EACH(condition) EACH(i) t.expect(condition, #condition, i)

static void check_add(Trial &t) {
    float *a = t.array<float>(t.n), *b = t.array<float>(t.n), *c = t.array<float>(t.n);
    EACH(i) a[i] = i, b[i] = 2 * i + 0.5f;
    t.launch();
    EXPECT_EACH(c[i] == 3 * i + 0.5f && a[i] == i);
}

// Steps of 2^-9 put many sums exactly between two bf16 values, which tests rounding to even.
static void check_halves(Trial &t) {
    Half *h = t.array<Half>(t.n);
    Brain *b = t.array<Brain>(t.n);
    float *x = t.array<float>(t.n);
    const Half gain = t.scalar(Half::sample(5));
    Brain *sum = t.array<Brain>(t.n);
    Half *product = t.array<Half>(t.n);
    EACH(i) h[i] = Half::sample(i), b[i] = Brain::sample(i + 1), x[i] = i % 999 / 512.0f;
    t.launch();
    EXPECT_EACH(sum[i].value() == Brain::nearest(b[i].value() + x[i]));
    EXPECT_EACH(product[i].value() == Half::nearest(h[i].value() * gain.value()));
}

static void check_in_place(Trial &t) {
    uint8_t *count = t.array<uint8_t>(t.n);
    const int step = t.scalar(-3);
    int8_t *small = t.array<int8_t>(t.n);
    int16_t *level = t.array<int16_t>(t.n);
    double *wide = t.array<double>(t.n);
    EACH(i) count[i] = i % 256, small[i] = i % 251 - 125, level[i] = i - 300;
    t.launch();
    EXPECT_EACH(count[i] == (i + 1) % 256 && level[i] == i - 300 - small[i]);
    EXPECT_EACH(wide[i] == step * (i % 251 - 125));
}

static void check_iota(Trial &t) {
    int64_t *left = t.array<int64_t>(t.n);
    t.launch();
    EXPECT_EACH(left[i] == t.n - i);
}

// Every partial sum is exact in a double, so the order does not matter.
static void check_dot(Trial &t) {
    Half *h = t.array<Half>(t.n);
    double *s = t.array<double>(1), sum = 0;
    float *x = t.array<float>(t.n);
    EACH(i) h[i] = Half::sample(i), x[i] = i % 100 + 1, sum += h[i].value() * x[i];
    t.launch();
    t.expect(*s == sum, "the wrong sum", 0);
}

// All values are negative, so a zero that stood in for the identity would win.
static void check_largest(Trial &t) {
    int8_t *x = t.array<int8_t>(t.n);
    const int shift = t.scalar(1000);
    int32_t *m = t.array<int32_t>(1);
    EACH(i) x[i] = i == t.n * 2 / 3 ? -2 : -3 - i % 100;
    t.launch();
    t.expect(*m == -2 - shift, "the wrong maximum", 0);
}

static void check_mean_index(Trial &t) {
    float *mean = t.array<float>(1);
    t.launch();
    t.expect(*mean == (t.n - 1) / 2.0f, "the wrong mean", 0);
}

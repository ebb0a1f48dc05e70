// The software for fp8, complex numbers and random numbers, each against answers from elsewhere.
#include <complex>

#define CHECK(claim) ((claim) ? (void)0 : (printf("line %d: %s\n", __LINE__, #claim), exit(1)))

template <int FRACTION> void check_fp8(unsigned largest, float its_value) {
    using T = gt::fp8<FRACTION>;
    for (unsigned code = 0; code < 256; code++) {
        const unsigned size = code % 128;
        const float sign = code < 128 ? 1 : -1, got = T::widen(code << code % 4 * 8, code % 4);
        if (size > largest) {
            CHECK(size == 0x7c ? got == sign * INFINITY : isnan(got));
            continue;
        }
        CHECK(got == sign * shim::from_fp8(size, FRACTION) && T(got).bits == code);
        const float middle = (got + sign * shim::from_fp8(size + 1, FRACTION)) / 2;
        const unsigned next = code + (size < largest);
        CHECK(T(nextafterf(middle, 0)).bits == code);
        CHECK(T(middle).bits == (code % 2 ? next : code));
        CHECK(T(nextafterf(middle, 2 * middle)).bits == next);
    }
    CHECK(T(INFINITY) == its_value && T(-FLT_MAX) == -its_value && T(-1e-45f).bits == 0x80);
    CHECK(T::round2(NAN, -NAN) == 0x7f7f && T::round2(0, INFINITY) == largest << 8);
}

static void check_complex(double x, double y) {
    const gt::complex<double> a(x, y);
    const gt::complex<float> b(y + 1, -2 * x);
    const std::complex<double> p(a.re, a.im), q(b.re, b.im);
#define AGREE(ours, theirs) CHECK(abs((ours)-gt_complex(real(theirs), imag(theirs))) < 1e-13)
    AGREE(a * b - (a + b) / b, p * q - (p + q) / q);
    AGREE((2 - a) * 3 + 1 / (a - 5) - 0.5f * (1 + -a) / 4,
          (2. - p) * 3. + 1. / (p - 5.) - (1. - p) / 8.);
    AGREE(sqrt(a) + exp(conj(a)) + log(a + 7), sqrt(p) + exp(conj(p)) + log(p + 7.));
    AGREE(gt_polar(norm(a), arg(a)), std::polar(norm(p), arg(p)));
    gt::complex<double> c = a;
    AGREE((((c += b) *= a) -= 1) /= 2, ((p + q) * p - 1.) / 2.);
    CHECK(a == a && a != b && (a == x) == (y == 0) && (x != a) == (y != 0));
}

// The first three are the known answers that come with Random123.
static void check_random() {
    const auto gives = [](gt::Draw got, gt::Draw want) { return !memcmp(&got, &want, sizeof got); };
    CHECK(gives(gt::philox(0, 0, 0), {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
    CHECK(gives(gt::philox(~0ull, ~0ull, ~0ull), {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
    CHECK(gives(gt::philox(0x299f31d0a4093822, 0x85a308d3243f6a88, 0x0370734413198a2e),
                {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
    const auto word = [](int lane) { return gt_random_bits(7, (5ull << 34) + lane, 9); };
    CHECK(gives(gt::philox(7, 5ull << 32, 9), {word(0), word(1), word(2), word(3)}));
    CHECK(gt_random(0, 1) == 0xe169c5 * 0x1p-24f);
    constexpr int N = 100000;
    double sum = 0, squares = 0, fourths = 0, neighbours = 0;
    for (int i = 0; i < N; i++) {
        const double x = gt_random_normal(1, i);
        sum += x, squares += x * x, fourths += x * x * x * x;
        neighbours += x * gt_random_normal(1, i + 1);
    }
    CHECK(fabs(sum / N) < 0.02 && fabs(squares / N - 1) < 0.02 && fabs(fourths / N - 3) < 0.15);
    CHECK(fabs(neighbours / N) < 0.02);
}

int main() {
    check_fp8<3>(0x7e, 448);
    check_fp8<2>(0x7b, 57344);
    for (int k = 0; k < 25; k++)
        check_complex(k % 5 - 2, 0.75 * (k / 5 - 2));
    CHECK(gt_complex(3e30f, 4e30f) / gt_complex(3e30f, 4e30f) == 1);
    check_random();
    puts("all agree");
}

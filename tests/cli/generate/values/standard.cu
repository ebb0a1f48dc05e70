// A sample of each part of the C headers that a kernel can use.
#include <cfloat>
#include <cinttypes>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>

constexpr float LOW = -INFINITY, NONE = NAN;
static_assert(LOW < -FLT_MAX && NONE != NONE && HUGE_VAL > DBL_MAX && HUGE_VALF > 0, "");
static_assert(FLT_TRUE_MIN == 0x1p-149f && DBL_TRUE_MIN == 0x1p-1074 && FLT_RADIX == 2, "");
static_assert(FLT_MANT_DIG == 24 && DBL_DIG == 15 && FLT_MAX_EXP == 128 && DBL_MIN_EXP == -1021,
              "");
static_assert(CHAR_MAX - CHAR_MIN == 255 && INTMAX_MAX == INT64_MAX && UINT8_C(1) == 1, "");
static_assert(sizeof(std::int_least16_t) == 2 && UINT_FAST64_MAX == (uint_fast64_t)-1, "");
static_assert(PTRDIFF_MAX == INTPTR_MAX && sizeof PRId64 == 4 && sizeof(std::byte) == 1, "");
static_assert(sizeof(std::sqrt(2)) == 8 && sizeof(std::fmax(1.0f, 2.0)) == 8, "");
static_assert(sizeof(std::sqrt(2.0f)) == 4 && sizeof(pow(2, 3)) == 8, "");

__device__ float use(float x) {
    int quotient;
    char text[4] = "abc";
    std::memmove(text, text + 1, 2);
    return std::isnormal(x) + (std::fpclassify(x) == FP_ZERO) + std::isless(x, 1) +
           std::scalbn(x, 2) + std::ilogb(x) + std::remquo(x, 2.0f, &quotient) + std::log2(8) +
           std::hypot(x, x, x) + std::nexttoward(x, 1.0) + std::llabs(-1) + std::pow(2.0, x) +
           std::strcmp(text, "b") + offsetof(float2, y) + std::copysign(1.0, x);
}

// Stands in for <cmath>. The functions are templates, so that any of the same name wins over them.
#ifndef GT_STD_MATH_H
#define GT_STD_MATH_H
#include <gridtune_std.h>
// clang-format off
#ifndef FP_NAN
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#endif
#ifndef FP_ILOGB0
#define FP_ILOGB0 INT_MIN
#define FP_ILOGBNAN INT_MIN
#endif
#ifndef MATH_ERRNO
#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling 0
#endif
#ifndef HUGE_VALL
#define HUGE_VALL HUGE_VAL
#endif
#ifndef M_LOG10E
#define M_LOG10E 0.43429448190325182765
#endif
typedef float float_t;
typedef double double_t;

// The calls that NVRTC finds ambiguous, and that C++ computes in double: those of integers alone,
// and those of a float and a double.
template <typename...> struct gt_promoted {};
template <> struct gt_promoted<float, double> { typedef double gt_type; };
template <> struct gt_promoted<double, float> { typedef double gt_type; };
template <typename GtA, typename GtB> auto __device__ gt_promote(GtA, GtB, int) -> decltype(GtA() % GtB(), double());
template <typename GtA, typename GtB> auto __device__ gt_promote(GtA, GtB, long) -> typename gt_promoted<GtA, GtB>::gt_type;
#define GT_ONE(name) \
    template <typename GtA, typename = decltype(GtA() % 1)> \
    __device__ auto name(GtA gt_a) -> decltype(name(0.0)) { return name((double)gt_a); } \
    namespace std { using ::name; }
#define GT_TWO(name) \
    template <typename GtA, typename GtB, typename = decltype(gt_promote(GtA(), GtB(), 0))> \
    __device__ double name(GtA gt_a, GtB gt_b) { return name((double)gt_a, (double)gt_b); } \
    namespace std { using ::name; }
GT_ONE(fabs) GT_ONE(floor) GT_ONE(ceil) GT_ONE(round) GT_ONE(lround) GT_ONE(llround) GT_ONE(trunc)
GT_ONE(rint) GT_ONE(lrint) GT_ONE(llrint) GT_ONE(nearbyint) GT_ONE(sqrt) GT_ONE(cbrt) GT_ONE(exp)
GT_ONE(exp2) GT_ONE(expm1) GT_ONE(log) GT_ONE(log2) GT_ONE(log10) GT_ONE(log1p) GT_ONE(logb)
GT_ONE(ilogb) GT_ONE(sin) GT_ONE(cos) GT_ONE(tan) GT_ONE(asin) GT_ONE(acos) GT_ONE(atan) GT_ONE(sinh)
GT_ONE(cosh) GT_ONE(tanh) GT_ONE(asinh) GT_ONE(acosh) GT_ONE(atanh) GT_ONE(erf) GT_ONE(erfc)
GT_ONE(lgamma) GT_ONE(tgamma) GT_ONE(isnan) GT_ONE(isinf) GT_ONE(isfinite) GT_ONE(signbit)
GT_TWO(fmin) GT_TWO(fmax) GT_TWO(fmod) GT_TWO(fdim) GT_TWO(remainder) GT_TWO(hypot) GT_TWO(pow)
GT_TWO(atan2) GT_TWO(copysign) GT_TWO(nextafter)
#undef GT_ONE
#undef GT_TWO

template <typename GtA> __device__ int fpclassify(GtA gt_a) {
    const double gt_size = fabs((double)gt_a), gt_least = sizeof gt_a == 4 ? FLT_MIN : DBL_MIN;
    return gt_size != gt_size ? FP_NAN : gt_size == HUGE_VAL ? FP_INFINITE : gt_size == 0 ? FP_ZERO
           : gt_size < gt_least ? FP_SUBNORMAL : FP_NORMAL;
}
template <typename GtA> __device__ bool isnormal(GtA gt_a) { return fpclassify(gt_a) == FP_NORMAL; }
template <typename GtA> __device__ GtA nexttoward(GtA gt_a, double gt_b) {
    return gt_a < gt_b ? nextafter(gt_a, (GtA)INFINITY) : gt_a > gt_b ? nextafter(gt_a, (GtA)-INFINITY)
           : gt_a == gt_b ? (GtA)gt_b : (GtA)NAN;
}
template <int = 0> __device__ float nexttowardf(float gt_a, double gt_b) { return nexttoward(gt_a, gt_b); }
#define GT_COMPARE(name, test) \
    template <typename GtA, typename GtB> __device__ bool name(GtA gt_a, GtB gt_b) { return test; } \
    namespace std { using ::name; }
GT_COMPARE(isgreater, gt_a > gt_b) GT_COMPARE(isgreaterequal, gt_a >= gt_b)
GT_COMPARE(isless, gt_a < gt_b) GT_COMPARE(islessequal, gt_a <= gt_b)
GT_COMPARE(islessgreater, gt_a < gt_b || gt_a > gt_b) GT_COMPARE(isunordered, gt_a != gt_a || gt_b != gt_b)
#undef GT_COMPARE

namespace std {
using ::float_t; using ::double_t; using ::fpclassify; using ::isnormal; using ::nexttoward;
using ::nexttowardf; using ::llrintf; using ::logbf; using ::ilogbf; using ::nan; using ::nanf;
using ::remquo; using ::remquof; using ::scalbn; using ::scalbnf; using ::scalbln; using ::scalblnf;
template <typename GtA> __device__ GtA hypot(GtA gt_a, GtA gt_b, GtA gt_c) { return hypot(hypot(gt_a, gt_b), gt_c); }
} // namespace std
#endif

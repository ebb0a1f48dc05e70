// What all the stand-ins for C's headers share. It adds the commoner macros to those of standard.h,
// and puts the commoner names in std.
#ifndef GT_STD_H
#define GT_STD_H
// clang-format off
#ifndef LONG_MAX
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define LONG_MIN (-9223372036854775807l - 1)
#define LONG_MAX 9223372036854775807l
#define ULONG_MAX 18446744073709551615ul
#endif
#ifndef UINT64_C
#define INT32_C(x) x
#define UINT32_C(x) x##u
#define INT64_C(x) x##ll
#define UINT64_C(x) x##ull
#endif
#ifndef HUGE_VAL
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#endif

namespace std {
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t; using ::intptr_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t; using ::uintptr_t;
using ::size_t; using ::ptrdiff_t; using ::memcpy; using ::memset; using ::printf;
using ::abs; using ::isnan; using ::isinf; using ::isfinite; using ::signbit;
#define GT_USE(name) using ::name; using ::name##f;
GT_USE(fabs) GT_USE(fmin) GT_USE(fmax) GT_USE(fma) GT_USE(fmod) GT_USE(fdim) GT_USE(remainder)
GT_USE(floor) GT_USE(ceil) GT_USE(round) GT_USE(lround) GT_USE(llround) GT_USE(trunc) GT_USE(rint)
GT_USE(lrint) GT_USE(nearbyint) GT_USE(sqrt) GT_USE(cbrt) GT_USE(hypot) GT_USE(pow) GT_USE(exp)
GT_USE(exp2) GT_USE(expm1) GT_USE(log) GT_USE(log2) GT_USE(log10) GT_USE(log1p) GT_USE(ldexp)
GT_USE(frexp) GT_USE(modf) GT_USE(sin) GT_USE(cos) GT_USE(tan) GT_USE(asin) GT_USE(acos)
GT_USE(atan) GT_USE(atan2) GT_USE(sinh) GT_USE(cosh) GT_USE(tanh) GT_USE(asinh) GT_USE(acosh)
GT_USE(atanh) GT_USE(erf) GT_USE(erfc) GT_USE(lgamma) GT_USE(tgamma) GT_USE(copysign)
GT_USE(nextafter)
#undef GT_USE
} // namespace std
#endif

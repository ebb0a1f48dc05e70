// Stands in for <cstdint>, <cmath> and their like, which NVRTC lacks: standard.h's names in std.
#pragma once
// clang-format off
namespace std {
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t; using ::intptr_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t; using ::uintptr_t;
using ::size_t; using ::ptrdiff_t; using ::memcpy; using ::memset; using ::printf;
using ::abs; using ::fabs; using ::fmin; using ::fmax; using ::fma; using ::fmod; using ::floor;
using ::ceil; using ::round; using ::trunc; using ::sqrt; using ::cbrt; using ::pow; using ::exp;
using ::exp2; using ::expm1; using ::log; using ::log2; using ::log10; using ::log1p; using ::sin;
using ::cos; using ::tan; using ::asin; using ::acos; using ::atan; using ::atan2; using ::sinh;
using ::cosh; using ::tanh; using ::erf; using ::erfc; using ::hypot; using ::copysign;
using ::isnan; using ::isinf; using ::isfinite;
} // namespace std

// Stands in for <type_traits>, <limits> and the other C++ headers that make sense in a kernel,
// with the toolkit's own versions of them.
#ifndef GT_STD_LIBRARY_H
#define GT_STD_LIBRARY_H
#include <cuda/std/array>
#include <cuda/std/iterator>
#include <cuda/std/limits>
#include <cuda/std/tuple>
#include <cuda/std/type_traits>
#include <cuda/std/utility>

// clang-format off
namespace std {
using namespace ::cuda::std;
template <typename GtT> constexpr __device__ const GtT &min(const GtT &a, const GtT &b) { return b < a ? b : a; }
template <typename GtT> constexpr __device__ const GtT &max(const GtT &a, const GtT &b) { return a < b ? b : a; }
template <typename GtT> constexpr __device__ const GtT &clamp(const GtT &a, const GtT &low, const GtT &high) {
    return a < low ? low : high < a ? high : a;
}
} // namespace std
#endif

// Stands in for what a kernel can use of <cstddef>, <cstdlib> and <cstring>. The functions are
// templates, so that any of the same name wins over them.
#ifndef GT_STD_MEMORY_H
#define GT_STD_MEMORY_H
#include <gridtune_std.h>
// clang-format off
#ifndef offsetof
#define offsetof(type, member) ((size_t)&(((type *)0)->member))
#endif
#ifndef EXIT_SUCCESS
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#endif
typedef decltype(nullptr) nullptr_t;

template <int = 0> __device__ int memcmp(const void *gt_a, const void *gt_b, size_t gt_n) {
    for (size_t gt_i = 0; gt_i < gt_n; gt_i++)
        if (const int gt_order = ((const uchar *)gt_a)[gt_i] - ((const uchar *)gt_b)[gt_i])
            return gt_order;
    return 0;
}
template <int = 0> __device__ void *memmove(void *gt_to, const void *gt_from, size_t gt_n) {
    for (size_t gt_i = 0; gt_i < gt_n; gt_i++) {
        const size_t gt_at = gt_to < gt_from ? gt_i : gt_n - 1 - gt_i;
        ((char *)gt_to)[gt_at] = ((const char *)gt_from)[gt_at];
    }
    return gt_to;
}
template <int = 0> __device__ size_t strlen(const char *gt_a) {
    size_t gt_n = 0;
    while (gt_a[gt_n])
        gt_n++;
    return gt_n;
}
template <int = 0> __device__ int strcmp(const char *gt_a, const char *gt_b) { return memcmp(gt_a, gt_b, strlen(gt_a) + 1); }

namespace std {
using ::nullptr_t; using ::memcmp; using ::memmove; using ::strlen; using ::strcmp;
using ::malloc; using ::free; using ::labs; using ::llabs;
typedef double2 max_align_t;
enum class byte : unsigned char {};
template <typename GtA> constexpr __device__ GtA to_integer(byte gt_a) { return (GtA)gt_a; }
} // namespace std
#endif

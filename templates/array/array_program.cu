//@note What comes before the kernels of an array script.
// Not every script needs all that is here.
#pragma nv_diag_suppress declared_but_not_referenced, set_but_not_used

namespace gt {

//@if narrow
//@include narrow.cu
//@end
//@include array_arithmetic.cu
//@if totals
// A total has the type of its terms, with integers widened to 64 bits.
template <typename T> __device__ auto widened(T term, int) -> decltype(term + 0ll);
template <typename T> __device__ T widened(T term, long);
template <typename T> __device__ T &any();
//@if complex
template <typename T> __device__ auto ordered(T term, int) -> decltype(term <= term, char());
template <typename T> __device__ int ordered(T term, long);
//@end

//@include array_ways.cu
//@end
//@if !naive
//@include array_vectors.cu
//@if totals
//@include array_totals.cu
//@end
//@end
//@if teams
//@include array_teams.cu
//@end
//@if relays
//@include array_relay.cu
//@end
//@if list_words
//@include array_list_table.cu
//@end
//@if halos
//@if naive
//@include array_naive_near.cu
//@else
//@include array_near.cu
//@end
//@end
//@if clusters
//@include array_cluster.cu
//@end
//@if chained
//@include chained.cu

//@end
//@if prefetching
// Asks L2 for the vectors that a thread will load, which takes no registers.
template <int COUNT, typename T, typename Offset>
__device__ __forceinline__ void prefetch(const T *row, Offset offset) {
#pragma unroll
    for (int k = 0; k < COUNT; k++)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(row + offset(k)));
}

//@end
} // namespace gt

//@if fast_math
using gt::gt_erff;
using gt::gt_expf;
#define erff gt_erff
#define expf gt_expf

//@end
//@include prologue.cu
//@if totals
#ifdef __CUDA_ARCH__ // nvcc's pass for the host cannot work out the totals' types
//@end
//@include array_element.cu
//@each macros
#undef $name$
//@end
//@if fast_math
#undef erff
#undef expf
//@end
//@include epilogue.cu
//@if !naive
//@include array_passes.cu
//@end
//@if totals
#endif

//@end

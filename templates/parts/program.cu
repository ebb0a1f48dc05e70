//@note What comes before the kernels of a map or a reduction.
//@include prologue.cu
//@if reduce
using gt_total_t = $accumulator$;

//@if widened
// CUDA has no min or max of a 64-bit total and a 32-bit number, as in max(total, 0).
using ::max;
using ::min;
#define GT_MIXED(A, B) \
    __device__ inline gt_total_t min(A a, B b) { return min((gt_total_t)a, (gt_total_t)b); } \
    __device__ inline gt_total_t max(A a, B b) { return max((gt_total_t)a, (gt_total_t)b); }
GT_MIXED(gt_total_t, int) GT_MIXED(gt_total_t, unsigned)
GT_MIXED(int, gt_total_t) GT_MIXED(unsigned, gt_total_t)
#undef GT_MIXED

//@end
//@end
// The script's body: the work on one element.
__device__ __forceinline__ void
gt_element($element_parameters$) {
    $body$
//@if body_end
//@note A missing semicolon is reported at this brace, so it counts as the body's last line.
#line $body_end$
//@end
}
//@if body_end
#line 1 "generated code"
//@end

//@if reduce
//@include combine.cu
//@end
//@include epilogue.cu

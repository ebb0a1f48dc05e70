//@note What comes before the kernels of a map or a reduction.
//@include prologue.cu
//@if reduce
using gt_total_t = $accumulator$;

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

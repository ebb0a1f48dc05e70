//@note What comes before a template's kernels. tuner/base/expand.h describes the directives.
//@if support
namespace gt {

//@if narrow
//@include narrow.cu
//@end
//@if vectors
//@include vectors.cu
//@end
//@if hints
//@include hints.cu
//@end
//@if chained
//@include chained.cu
//@end
} // namespace gt

//@end
//@if constants
//@each constants
#define $name$ $value$
//@end

//@end
//@if helpers
$helpers$

//@end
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
//@if constants
//@each constants
#undef $name$
//@end

//@end

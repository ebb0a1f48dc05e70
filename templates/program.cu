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
}

//@if reduce
//@include combine.cu
//@end
//@if constants
//@each constants
#undef $name$
//@end

//@end

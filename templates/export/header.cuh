// "$title$", as tuned by gridtune. This header needs only the CUDA runtime:
//
//     cudaError_t status = gridtune::$name$::launch($argument_names$);
//
// It picks the variant for the current GPU, or the most similar one here, and for the size.
//@each devices
// Tuned as $description$.
//@end
#pragma once

#include <cuda_runtime.h>
#include <math.h>
#include <mutex>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
$includes$
// A program need not use all that is here, and its names may be the same.
#pragma nv_diagnostic push
#pragma nv_diag_suppress declared_but_not_referenced, set_but_not_used, implicit_return_from_non_void_function
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wreturn-type"
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"

//@note Not inside gridtune::, where a kernel named tanh would hide that function from every other.
namespace gridtune_$identifier$ {
namespace { // each file that includes this gets its own copy

//@each variants
namespace variant$number$ {
$source$
} // namespace variant$number$

//@end
// From here to the tables is the source with which libgridtune checks a call and picks its variant.
$set_aside$
$dispatch$
const struct contract the_contract = $contract$;

//@each devices
namespace tuned$device$ {
$tables$
const void *const kernels[][$most_steps$] = {
    //@each kernels
    {$row$},
    //@end
};
} // namespace tuned$device$

//@end
struct Tuned {
    const struct device *model;
    bool outdated;
    const struct routes *table;
    const void *const (*kernels)[$most_steps$];
};

const Tuned all_tuned[] = {
    //@each devices
    {&tuned$device$::model, $outdated$, &tuned$device$::table, tuned$device$::kernels},
    //@end
};

//@include header_launch.cuh
//@if by_value

// Takes the program's own type for a struct or a vector.
template <size_t bytes> struct ByValue {
    char copy[bytes];
    template <typename Given> ByValue(const Given &given) {
        static_assert(sizeof given == bytes, "this is not the struct or vector that the kernel was tuned with");
        memcpy(copy, &given, bytes);
    }
    template <typename Given> ByValue(Given *const &) = delete; // pass the struct, not its address
};
//@end
$bring_back$
//@each constants

bool has_$arg$;
//@end

} // namespace
} // namespace gridtune_$identifier$

namespace gridtune {
namespace $name$ {
//@if signature
inline namespace $signature$ { // name it where the header of another signature makes a use ambiguous
//@end

//@each constants
// Copies the constant from host or device memory. Call it for each GPU, in the file that launches.
static inline cudaError_t set_$arg$(const $type$ *values, size_t count) {
    cudaError_t status = count < $count$ ? cudaErrorInvalidValue : cudaSuccess;
    //@each variants
    if (!status)
        status = cudaMemcpyToSymbol(::gridtune_$identifier$::variant$number$::$arg$, values, count * sizeof *values, 0, cudaMemcpyDefault);
    //@end
    if (!status) // the copy may still be under way, and other streams would not wait for it
        status = cudaStreamSynchronize(0);
    ::gridtune_$identifier$::has_$arg$ |= !status;
    return status;
}

//@end
//@if workspace_bytes
// The first $workspaces$ streams get a workspace each. For more, and for graphs that were captured on one
// stream and run at the same time, pass this much device memory, zeroed once.
//@if signature
constexpr size_t workspace_bytes = $workspace_bytes$;
//@else
#ifndef GRIDTUNE_$name$_HAS_WORKSPACE // the header of another signature says the same
#define GRIDTUNE_$name$_HAS_WORKSPACE
constexpr size_t workspace_bytes = $workspace_bytes$;
#endif
//@end

//@end
// Returns cudaErrorInvalidValue for arrays that overlap in part or are not aligned, and
// cudaErrorNotSupported for a size at which no variant may run.
//@each launches
//@if strides

// The same for arrays that need not be dense. After each pointer come its strides, in elements and
// in the order of its own dims; nullptr is dense.
//@end
static inline cudaError_t $function$($parameters$) {
    namespace gt_own = ::gridtune_$identifier$;
    const struct gt_own::size gt_size = {{$size$}};
    void *gt_args[] = {$addresses$};
    //@if strides
    const int64_t *const gt_strides[] = {$strides$};
    //@else
    const int64_t *const *const gt_strides = nullptr;
    //@end
    bool gt_ready = true;
    //@each constants
    gt_ready = gt_ready && gt_own::has_$arg$;
    //@end
    //@if workspace_bytes
    return gt_own::launch_call(gt_size, gt_args, gt_strides, gt_ready, gt_stream, gt_workspace);
    //@else
    return gt_own::launch_call(gt_size, gt_args, gt_strides, gt_ready, gt_stream, nullptr);
    //@end
}
//@end

//@if signature
} // namespace $signature$
//@end
} // namespace $name$
} // namespace gridtune

#pragma GCC diagnostic pop
#pragma nv_diagnostic pop

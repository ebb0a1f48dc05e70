//@if phases
struct gt_noted { // where an element finds a total that is not among those of its thread's row
    bool elsewhere;
    const void *totals;
    template <typename gt_known> __device__ __forceinline__ const gt_known &or_else(const gt_known &gt_own) const { return elsewhere ? *(const gt_known *)totals : gt_own; }
};

//@end
struct gt_values { // what the script's code sees of one element
    $fields$;
    //@if has_placed
    long long gt_vector, gt_lane; // its index along the vectors is their sum
    //@end
    //@each skipping
    decltype($arg$) gt_start_$arg$; // if the code leaves it so, it is not stored
    //@end
    //@if may_be_outside
    bool gt_outside; // it is in no row
    //@end
    //@if offsets
    bool gt_alone; // its vector is not whole
    //@end
    //@each late_indices
    long long $function$;
    //@end
    //@if phases
    //@each totals
    gt_noted gt_noted_$name$;
    //@end
    //@end
    //@if hasty
    gt::Haste gt_haste;
    //@end
    //@each halos
    gt::Stencil<$stored$, $computed$, $arg_rank$, gt::$edge$> gt_stencil_$arg$;
    //@end
};

//@each halos
#define $arg$(...) gt_at.gt_stencil_$arg$(__VA_ARGS__) // with offsets, its name is a neighbour
//@end
//@each indices
__device__ __forceinline__ long long $function$(gt_values gt_at) { // $meaning$
    $bindings$;
    return $index$;
}

//@end
//@each late_indices
template <typename gt_known>
__device__ __forceinline__ long long $function$(gt_values gt_at, const gt_known &gt_so_far) { // $meaning$
    $bindings$;
    //@each totals
    //@each results
    //@if phases
    const auto $result$ = gt_at.gt_noted_$name$.or_else(gt_so_far).$result$;
    //@else
    const auto $result$ = gt_so_far.$result$;
    //@end
    //@end
    //@end
    return $index$;
}

//@end
//@if within
template <unsigned gt_DIMS> __device__ __forceinline__ bool gt_within(const gt_values &gt_at) {
    return $within$;
}

// The body runs for a row's outputs even if the row is empty, and must not see what lies beyond it.
__device__ __forceinline__ gt_values &gt_hide(gt_values &gt_at) {
    const gt_values gt_seen = gt_at;
    //@each hidden
    gt_at.$name$ = gt_within<$value$>(gt_seen) ? gt_seen.$name$ : decltype(gt_at.$name$)();
    //@end
    return gt_at;
}

//@end
//@if totals
// The script's code. Stage k gives the element's term of total k, and the last runs the body.
constexpr int gt_BODY = $total_count$;
template <int gt_STAGE, typename gt_known>
__device__ __forceinline__ auto gt_element(gt_values &gt_at, const gt_known &gt_so_far) {
//@else
__device__ __forceinline__ void gt_element(gt_values &gt_at) { // the script's code
//@end
    //@each skipping
    gt_at.gt_start_$arg$ = gt_at.$arg$;
    //@end
    $bindings$;
    //@if before
    $before$
    //@end
    //@each totals
$indent$    if constexpr (gt_STAGE == $stage$) {
$indent$        return $expression$;
$indent$    } else {
    //@each results
    //@if phases
$indent$        const auto $result$ = gt_at.gt_noted_$name$.or_else(gt_so_far).$result$;
    //@else
$indent$        const auto $result$ = gt_so_far.$result$;
    //@end
    //@end
    //@end
    //@each late_indices
$body_indent$    gt_at.$function$ = $function$(gt_at, gt_so_far);
    //@end
    //@if rebound
$body_indent$    $rebound$;
    //@end
$body_indent$    $body$
//@if body_end
//@note A missing semicolon is reported at the next brace, so that counts as the body's last line.
#line $body_end$
//@end
//@each closings
$indent$    }
//@end
}
//@if body_end
#line 1 "generated code"
//@end
//@each totals
//@if combine

template <typename gt_type, typename gt_given> struct gt_op_$name$ {
    static __device__ gt_type identity() { return $identity$; }
    static __device__ gt_type combine(const gt_type lhs, const gt_type rhs) { return $combine$; }
};
//@end
//@end

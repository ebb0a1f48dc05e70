//@if compares
// CUDA has no min or max of a 64-bit number and a 32-bit one, as in max(cols, 1).
using ::max;
using ::min;
__device__ inline long long min(long long gt_a, int gt_b) { return gt_a < gt_b ? gt_a : gt_b; }
__device__ inline long long min(int gt_a, long long gt_b) { return gt_a < gt_b ? gt_a : gt_b; }
__device__ inline long long max(long long gt_a, int gt_b) { return gt_a > gt_b ? gt_a : gt_b; }
__device__ inline long long max(int gt_a, long long gt_b) { return gt_a > gt_b ? gt_a : gt_b; }

//@end
// What the script's code sees of one element.
struct gt_values {
    //@each members
    $type$ $name$;
    //@end
    //@if divides
    gt::Haste gt_haste;
    //@end
    //@each halos
    gt::Near<$stored$, $computed$, $arg_rank$, gt::$edge$> gt_near_$arg$;
    //@end
};

//@if halos
// With offsets an array's name is a neighbour, and alone it is the plain value at the centre.
//@each halos
#define $arg$(...) gt_at.gt_near_$arg$(__VA_ARGS__)
//@end

//@end
//@if totals
// The script's code. Stage k gives the element's term of total k, and the last stage runs the body.
// What a stage does not need, the compiler drops.
constexpr int gt_BODY = $total_count$;

template <int gt_STAGE, typename gt_known>
__device__ __forceinline__ auto gt_element(gt_values &gt_at, const gt_known &gt_so_far) {
//@else
// The script's code.
__device__ __forceinline__ void gt_element(gt_values &gt_at) {
//@end
    //@each members
    $binding$$name$ = gt_at.$name$;
    //@end
    //@if before
    $before$
    //@end
    //@each totals
$indent$    if constexpr (gt_STAGE == $stage$) {
$indent$        return $expression$;
$indent$    } else {
    //@each results
$indent$        const auto $result$ = gt_so_far.$result$;
    //@end
    //@end
    //@each rebound
$body_indent$    $binding$$name$ = gt_at.$name$;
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
//@each halos
#undef $arg$
//@end

//@if totals
// The totals so far. The type of each may follow from those before it.
struct gt_known0 {};
//@each totals
using gt_$name$_given = $given_type$;
using gt_$name$_term = $term_type$;
//@if complex
//@if orders
static_assert(sizeof gt::ordered(gt_$name$_term(), 0) == 1, "complex numbers have no order, which the total $name$ needs; take abs() of them");
//@end
//@end
struct gt_known$next$ : gt_known$stage$ {
    //@each results
    $result_type$ $result$;
    //@end
};
//@end
struct gt_totals : gt_known$total_count$ {
    //@each row_inouts
    $computed$ gt_old_$arg$; // for a launch after the one that changed it
    //@end
};

//@each totals
//@if order
template <typename gt_type> using gt_$name$_way = $order$<gt_type, gt_$name$_given>;

//@end
//@if combine
template <typename gt_type> struct gt_$name$_way {
    static __device__ gt_type identity() { return $identity$; }
    static __device__ gt_type combine(const gt_type lhs, const gt_type rhs) { return $combine$; }
};

//@end
//@end
//@end

// Compares the kernel's parameters with the script's arguments. tuner/compile/diagnose.c reads the
// failures, and takes the kernel's side from the compiler's note on the template arguments.
// The user's macros are still in force here, so every name has a prefix.
struct __half;
struct __nv_bfloat16;

// clang-format off
enum { gt_integer, gt_float = 2, gt_bfloat = 3, gt_opaque }; // as enum type_class, less the sign
enum GtRole { gt_role_input, gt_role_output, gt_role_inout, gt_role_scalar };

template <int GT_CLASS, int GT_BYTES> struct GtIs {
    static constexpr __device__ bool gt_fits(int gt_class, int gt_bytes) {
        return GT_CLASS == gt_opaque ||
               (gt_bytes == GT_BYTES && (gt_class < gt_float ? gt_integer : gt_class) == GT_CLASS) ||
               (GT_CLASS == gt_integer && GT_BYTES == 2 && gt_bytes == 2); // 16-bit floats as bits
    }
};

// A vector such as float4 counts as its elements. Other structs are taken on trust.
template <typename GtT, typename = void> struct GtElement : GtIs<gt_opaque, 0> {};
template <typename GtT>
struct GtElement<GtT, decltype(void(GtT::x), void(GtT::y))> : GtElement<decltype(GtT::x)> {};
template <> struct GtElement<float> : GtIs<gt_float, 4> {};
template <> struct GtElement<double> : GtIs<gt_float, 8> {};
template <> struct GtElement<__half> : GtIs<gt_float, 2> {};
template <> struct GtElement<__nv_bfloat16> : GtIs<gt_bfloat, 2> {};
#define GT_INTEGER(T) template <> struct GtElement<T> : GtIs<gt_integer, sizeof(T)> {};
#define GT_INTEGERS(T) GT_INTEGER(signed T) GT_INTEGER(unsigned T)
GT_INTEGER(bool) GT_INTEGER(char) GT_INTEGERS(char) GT_INTEGERS(short) GT_INTEGERS(int)
GT_INTEGERS(long) GT_INTEGERS(long long)

template <typename GtT> struct GtParameter {
    static constexpr __device__ bool gt_fits(GtRole gt_role, int gt_class, int gt_bytes) {
        return gt_role == gt_role_scalar && sizeof(GtT) == gt_bytes &&
               GtElement<GtT>::gt_fits(gt_class, gt_bytes);
    }
};
template <typename GtT> struct GtParameter<GtT *> {
    static constexpr __device__ bool gt_fits(GtRole gt_role, int gt_class, int gt_bytes) {
        return gt_role != gt_role_scalar && GtElement<GtT>::gt_fits(gt_class, gt_bytes);
    }
};
template <typename GtT> struct GtParameter<const GtT *> {
    static constexpr __device__ bool gt_fits(GtRole gt_role, int gt_class, int gt_bytes) {
        return gt_role == gt_role_input && GtElement<GtT>::gt_fits(gt_class, gt_bytes);
    }
};
template <typename GtT> struct GtParameter<volatile GtT *> : GtParameter<GtT *> {};
template <typename GtT> struct GtParameter<const volatile GtT *> : GtParameter<const GtT *> {};

template <int GT_AT, typename GtTakes> struct GtCheck {};
//@each arguments
template <typename GtTakes> struct GtCheck<$position$, GtTakes> {
    static_assert(GtParameter<GtTakes>::gt_fits(gt_role_$role$, $class$, $bytes$),
                  "gridtune: the script says $role$('$arg$', '$type$'), but the kernel takes");
};
//@end

template <int GT_AT, typename... GtAll> struct GtEach {};
template <int GT_AT, typename GtFirst, typename... GtRest>
struct GtEach<GT_AT, GtFirst, GtRest...> : GtCheck<GT_AT, GtFirst>, GtEach<GT_AT + 1, GtRest...> {};

template <int GtTakes> struct GtCount {
    static_assert(GtTakes == $count$,
                  "gridtune: the script has $count$ arguments ($names$), but the kernel takes");
};

template <typename GtKernel> struct GtSignature;
template <typename... GtAll>
struct GtSignature<void (*)(GtAll...)> : GtCount<sizeof...(GtAll)>, GtEach<0, GtAll...> {};

#line 1 "the script's kernel name"
static_assert(sizeof(GtSignature<decltype(&$kernel$)>) > 0, "");

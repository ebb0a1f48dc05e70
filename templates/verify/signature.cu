// Compares the kernel's parameters with the script's arguments. tuner/compile/diagnose.c reads the
// failures, and takes the kernel's side from the compiler's note on the template arguments.
// The user's macros are still in force here, so every name has a prefix.
struct __half;
struct __nv_bfloat16;

// clang-format off
enum { gt_opaque = -1, gt_integer }; // any other format is a float's number of fraction bits
enum GtRole { gt_role_input, gt_role_output, gt_role_inout, gt_role_scalar };

template <int GT_FORMAT, int GT_BYTES> struct GtIs {
    static constexpr __device__ bool gt_fits(int gt_format, int gt_bytes) {
        return GT_FORMAT == gt_opaque ||
               (gt_bytes == GT_BYTES &&
                (gt_format == GT_FORMAT || (GT_FORMAT == gt_integer && GT_BYTES <= 2))); // narrow floats as bits
    }
};

// A vector such as float4 counts as its elements, and a complex number as its parts. Other structs
// are taken on trust.
template <typename GtT, typename = void> struct GtElement : GtIs<gt_opaque, 0> {};
template <typename GtT>
struct GtElement<GtT, decltype(void(GtT::x), void(GtT::y))> : GtElement<decltype(GtT::x)> {};
template <> struct GtElement<float> : GtIs<23, 4> {};
template <> struct GtElement<double> : GtIs<52, 8> {};
template <> struct GtElement<__half> : GtIs<10, 2> {};
template <> struct GtElement<__nv_bfloat16> : GtIs<7, 2> {};
//@if fp8
template <> struct GtElement<struct __nv_fp8_e4m3> : GtIs<3, 1> {};
template <> struct GtElement<struct __nv_fp8_e5m2> : GtIs<2, 1> {};
//@end
//@if complex
template <typename GtT, typename = void> struct GtParts : GtElement<GtT> {};
template <typename GtT>
struct GtParts<GtT, decltype(void(GtT().imag() + typename GtT::value_type()))> : GtElement<typename GtT::value_type> {};
//@else
template <typename GtT> struct GtParts : GtElement<GtT> {};
//@end
#define GT_INTEGER(T) template <> struct GtElement<T> : GtIs<gt_integer, sizeof(T)> {};
#define GT_INTEGERS(T) GT_INTEGER(signed T) GT_INTEGER(unsigned T)
GT_INTEGER(bool) GT_INTEGER(char) GT_INTEGERS(char) GT_INTEGERS(short) GT_INTEGERS(int)
GT_INTEGERS(long) GT_INTEGERS(long long)

template <typename GtT> struct GtParameter {
    static constexpr __device__ bool gt_fits(GtRole gt_role, int gt_format, int gt_bytes, int gt_whole) {
        return gt_role == gt_role_scalar && sizeof(GtT) == gt_whole &&
               GtParts<GtT>::gt_fits(gt_format, gt_bytes);
    }
};
template <typename GtT> struct GtParameter<GtT *> {
    static constexpr __device__ bool gt_fits(GtRole gt_role, int gt_format, int gt_bytes, int gt_whole) {
        return gt_role != gt_role_scalar && GtParts<GtT>::gt_fits(gt_format, gt_bytes);
    }
};
template <typename GtT> struct GtParameter<const GtT *> {
    static constexpr __device__ bool gt_fits(GtRole gt_role, int gt_format, int gt_bytes, int gt_whole) {
        return gt_role == gt_role_input && GtParts<GtT>::gt_fits(gt_format, gt_bytes);
    }
};
template <typename GtT> struct GtParameter<volatile GtT *> : GtParameter<GtT *> {};
template <typename GtT> struct GtParameter<const volatile GtT *> : GtParameter<const GtT *> {};

template <int GT_AT, typename GtTakes> struct GtCheck {};
//@each arguments
template <typename GtTakes> struct GtCheck<$position$, GtTakes> {
    static_assert(GtParameter<GtTakes>::gt_fits(gt_role_$role$, $format$, $part_bytes$, $bytes$),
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

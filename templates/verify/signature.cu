// Compares the kernel's parameters with the script's arguments. tuner/compile/diagnose.c reads the
// failures, and takes the kernel's side from the compiler's note on the template arguments.
// The user's macros are still in force here, so every name has a prefix.
struct __half;
struct __nv_bfloat16;

// clang-format off
enum { gt_address = -2, gt_opaque, gt_integer }; // any other format is a float's number of fraction bits
enum GtRole { gt_role_input, gt_role_output, gt_role_inout, gt_role_scalar };

template <bool> struct GtIf {};
template <> struct GtIf<true> { using gt_type = void; };

template <int GT_FORMAT, int GT_BYTES> struct GtIs {
    static constexpr __device__ bool gt_fits(int gt_format, int gt_bytes) {
        return GT_FORMAT == gt_opaque ||
               (gt_bytes == GT_BYTES &&
                (gt_format == GT_FORMAT || (GT_FORMAT == gt_integer && GT_BYTES <= 2))); // narrow floats as bits
    }
};

// A vector such as float4 counts as its elements, and a complex number as its parts. Other structs
// are taken on trust. No array of a script holds pointers.
template <typename GtT, typename = void> struct GtElement : GtIs<gt_opaque, 0> {};
template <typename GtT> struct GtElement<GtT, typename GtIf<__is_enum(GtT)>::gt_type> : GtIs<gt_integer, sizeof(GtT)> {};
template <typename GtT> struct GtElement<GtT *> : GtIs<gt_address, 0> {};
template <typename GtT> struct GtElement<GtT &> : GtIs<gt_address, 0> {};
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
template <typename GtT, size_t GT_N> struct GtParameter<GtT (*)[GT_N]> : GtParameter<GtT *> {};
template <typename GtT, size_t GT_N> struct GtParameter<const GtT (*)[GT_N]> : GtParameter<const GtT *> {};
template <typename GtT> struct GtParameter<volatile GtT *> : GtParameter<GtT *> {};
template <typename GtT> struct GtParameter<const volatile GtT *> : GtParameter<const GtT *> {};

template <typename GtT> struct GtCounts {
    static constexpr bool gt_fits = GtParameter<GtT>::gt_fits(gt_role_scalar, gt_integer, 4, 4) ||
                                    GtParameter<GtT>::gt_fits(gt_role_scalar, gt_integer, 8, 8);
};

// A struct must have the script's size, and if it is plain, take the script's fields in braces.
template <GtRole GT_ROLE, int GT_FORMAT, int GT_BYTES, int GT_WHOLE> struct GtField {
    template <typename GtT, typename = typename GtIf<GtParameter<GtT>::gt_fits(GT_ROLE, GT_FORMAT, GT_BYTES, GT_WHOLE)>::gt_type>
    __device__ operator GtT() const;
};
template <typename GtVoid, typename GtT, typename... GtFields> struct GtBraces { static constexpr bool gt_fits = !__is_aggregate(GtT); };
template <typename GtT, typename... GtFields>
struct GtBraces<decltype(void(GtT{GtFields()...})), GtT, GtFields...> { static constexpr bool gt_fits = true; };
template <typename GtT, int GT_WHOLE, typename... GtFields> struct GtStruct {
    static constexpr bool gt_fits = sizeof(GtT) == GT_WHOLE && __is_class(GtT) && GtBraces<void, GtT, GtFields...>::gt_fits;
};

template <int GT_STEP, int GT_AT, typename GtTakes> struct GtCheck {};
template <int GT_STEP, int GtTakes> struct GtCount;
//@each steps
//@each arguments
template <typename GtTakes> struct GtCheck<$step$, $position$, GtTakes> {
    static_assert($test$,
                  "gridtune: the script says $said$, but $taker$ takes");
};
//@end
template <int GtTakes> struct GtCount<$step$, GtTakes> {
    static_assert(GtTakes == $count$,
                  "gridtune: the script has $count$ arguments ($names$), but $taker$ takes");
};
//@end

template <int GT_AT, typename GtTakes> struct GtConstant;
//@each symbols
template <typename GtTakes> struct GtConstant<$position$, GtTakes> {
    static_assert(GtParameter<GtTakes *>::gt_fits($test$),
                  "gridtune: the script says $said$, but the source has");
};
#line 1 "the script's constant"
static_assert(sizeof(GtConstant<$position$, decltype(::$name$)>) > 0, "");
//@end

template <int GT_STEP, int GT_AT, typename... GtAll> struct GtEach {};
template <int GT_STEP, int GT_AT, typename GtFirst, typename... GtRest>
struct GtEach<GT_STEP, GT_AT, GtFirst, GtRest...> : GtCheck<GT_STEP, GT_AT, GtFirst>, GtEach<GT_STEP, GT_AT + 1, GtRest...> {};

template <int GT_STEP, typename GtKernel> struct GtSignature;
template <int GT_STEP, typename... GtAll>
struct GtSignature<GT_STEP, void (*)(GtAll...)> : GtCount<GT_STEP, sizeof...(GtAll)>, GtEach<GT_STEP, 0, GtAll...> {};

//@each steps
#line 1 "the script's kernel name"
static_assert(sizeof(GtSignature<$step$, decltype(&$kernel$)>) > 0, "");
//@end

// Compares the kernel's parameters with the script's arguments. tuner/codegen/diagnose.c reads the
// failures, and takes the kernel's side from the compiler's note on the template arguments.
struct __half;
struct __nv_bfloat16;

namespace gt_signature {

enum { INTEGER, FLOAT = 2, BFLOAT = 3, OPAQUE }; // as enum type_class, less the sign
enum Role { input, output, inout, scalar };

template <int CLASS, int BYTES> struct Is {
    static constexpr __device__ bool fits(int type_class, int bytes) {
        return CLASS == OPAQUE || (bytes == BYTES && (type_class < FLOAT ? INTEGER : type_class) == CLASS) ||
               (CLASS == INTEGER && BYTES == 2 && bytes == 2); // 16-bit floats may travel as bits
    }
};

// A vector such as float4 counts as its elements. Other structs are taken on trust.
template <typename T, typename = void> struct Element : Is<OPAQUE, 0> {};
template <typename T> struct Element<T, decltype(void(T::x), void(T::y))> : Element<decltype(T::x)> {};
template <> struct Element<float> : Is<FLOAT, 4> {};
template <> struct Element<double> : Is<FLOAT, 8> {};
template <> struct Element<__half> : Is<FLOAT, 2> {};
template <> struct Element<__nv_bfloat16> : Is<BFLOAT, 2> {};
#define GT_INTEGER(T) template <> struct Element<T> : Is<INTEGER, sizeof(T)> {};
#define GT_INTEGERS(T) GT_INTEGER(signed T) GT_INTEGER(unsigned T)
// clang-format off
GT_INTEGER(bool) GT_INTEGER(char) GT_INTEGERS(char) GT_INTEGERS(short) GT_INTEGERS(int)
GT_INTEGERS(long) GT_INTEGERS(long long)

template <typename T> struct Parameter {
    static constexpr __device__ bool fits(Role role, int type_class, int bytes) {
        return role == scalar && sizeof(T) == bytes && Element<T>::fits(type_class, bytes);
    }
};
// clang-format on
template <typename T> struct Parameter<T *> {
    static constexpr __device__ bool fits(Role role, int type_class, int bytes) {
        return role != scalar && Element<T>::fits(type_class, bytes);
    }
};
template <typename T> struct Parameter<const T *> {
    static constexpr __device__ bool fits(Role role, int type_class, int bytes) {
        return role == input && Element<T>::fits(type_class, bytes);
    }
};

template <int POSITION, typename Takes> struct Check {};
//@each arguments
template <typename Takes> struct Check<$position$, Takes> {
    static_assert(Parameter<Takes>::fits($role$, $class$, $bytes$),
                  "gridtune: the script says $role$('$arg$', '$type$'), but the kernel takes");
};
//@end

template <int POSITION, typename... All> struct Each {};
template <int POSITION, typename First, typename... Rest>
struct Each<POSITION, First, Rest...> : Check<POSITION, First>, Each<POSITION + 1, Rest...> {};

template <int Takes> struct Count {
    static_assert(Takes == $count$, "gridtune: the script has $count$ arguments, but the kernel takes");
};

template <typename Kernel> struct Signature;
template <typename... All>
struct Signature<void (*)(All...)> : Count<sizeof...(All)>, Each<0, All...> {};

} // namespace gt_signature

#line 1 "the script's kernel name"
static_assert(sizeof(gt_signature::Signature<decltype(&$kernel$)>) > 0, "");

// Stands in for <thrust/complex.h>, which needs the host's <complex> and <sstream>. Like Thrust's
// class, and unlike cuda::std's, this one can be __shared__ and mixes with numbers of other types.
#ifndef GT_STD_THRUST_COMPLEX_H
#define GT_STD_THRUST_COMPLEX_H
#include <cuda/std/complex>
#include <cuda/std/type_traits>

// clang-format off
namespace thrust {
template <typename GtT> struct alignas(2 * sizeof(GtT)) complex {
    using value_type = GtT;
    complex() = default;
    __device__ complex(const GtT &re, const GtT &im = GtT()) : gt_re(re), gt_im(im) {}
    template <typename GtU> __device__ complex(const complex<GtU> &z) : gt_re(z.real()), gt_im(z.imag()) {}
    template <typename GtU> __device__ complex(const ::cuda::std::complex<GtU> &z) : gt_re(z.real()), gt_im(z.imag()) {}
    __device__ GtT real() const { return gt_re; }
    __device__ GtT imag() const { return gt_im; }
    __device__ void real(GtT re) { gt_re = re; }
    __device__ void imag(GtT im) { gt_im = im; }
    __device__ ::cuda::std::complex<GtT> gt_std() const { return {gt_re, gt_im}; }
#define GT_ASSIGNING(op) \
    template <typename GtU> __device__ complex &operator op##=(const GtU &other) { return *this = *this op other; }
    GT_ASSIGNING(+) GT_ASSIGNING(-) GT_ASSIGNING(*) GT_ASSIGNING(/)
#undef GT_ASSIGNING

  private:
    GtT gt_re, gt_im;
};

template <typename GtA, typename GtB> using gt_common = complex<decltype(GtA() + GtB())>;
template <typename GtT> using gt_if_real = typename ::cuda::std::enable_if<::cuda::std::is_arithmetic<GtT>::value, int>::type;

// Of two complex numbers, of one and a real number, and the other way round.
#define GT_MIXED(result, name, both, left, right) \
    template <typename GtA, typename GtB, typename GtC = gt_common<GtA, GtB>> \
    __device__ result name(const complex<GtA> &a, const complex<GtB> &b) { return both; } \
    template <typename GtA, typename GtB, gt_if_real<GtB> = 0, typename GtC = gt_common<GtA, GtB>> \
    __device__ result name(const complex<GtA> &a, const GtB &b) { return left; } \
    template <typename GtA, typename GtB, gt_if_real<GtA> = 0, typename GtC = gt_common<GtA, GtB>> \
    __device__ result name(const GtA &a, const complex<GtB> &b) { return right; }
GT_MIXED(GtC, operator+, GtC(a.real() + b.real(), a.imag() + b.imag()), GtC(a.real() + b, a.imag()), b + a)
GT_MIXED(GtC, operator-, GtC(a.real() - b.real(), a.imag() - b.imag()), GtC(a.real() - b, a.imag()), GtC(a - b.real(), -b.imag()))
GT_MIXED(GtC, operator*, GtC(a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()),
         GtC(a.real() * b, a.imag() * b), b * a)
GT_MIXED(GtC, operator/, GtC(a).gt_std() / GtC(b).gt_std(), GtC(a.real() / b, a.imag() / b), GtC(a) / b)
GT_MIXED(bool, operator==, a.real() == b.real() && a.imag() == b.imag(), a == GtC(b), b == a)
GT_MIXED(bool, operator!=, !(a == b), !(a == b), !(a == b))
GT_MIXED(GtC, pow, ::cuda::std::pow(GtC(a).gt_std(), GtC(b).gt_std()), pow(a, GtC(b)), pow(GtC(a), b))
#undef GT_MIXED

template <typename GtT> __device__ complex<GtT> operator+(const complex<GtT> &z) { return z; }
template <typename GtT> __device__ complex<GtT> operator-(const complex<GtT> &z) { return {-z.real(), -z.imag()}; }
template <typename GtA, typename GtB = GtA> __device__ gt_common<GtA, GtB> polar(const GtA &length, const GtB &angle = GtB()) {
    return gt_common<GtA, GtB>(length * ::cos(angle), length * ::sin(angle));
}

#define GT_UNARY(result, name) \
    template <typename GtT> __device__ result name(const complex<GtT> &z) { return ::cuda::std::name(z.gt_std()); }
#define GT_CLOSED(name) GT_UNARY(complex<GtT>, name)
GT_UNARY(GtT, abs) GT_UNARY(GtT, arg) GT_UNARY(GtT, norm) GT_CLOSED(conj) GT_CLOSED(proj)
GT_CLOSED(exp) GT_CLOSED(log) GT_CLOSED(log10) GT_CLOSED(sqrt)
GT_CLOSED(sin) GT_CLOSED(cos) GT_CLOSED(tan) GT_CLOSED(asin) GT_CLOSED(acos) GT_CLOSED(atan)
GT_CLOSED(sinh) GT_CLOSED(cosh) GT_CLOSED(tanh) GT_CLOSED(asinh) GT_CLOSED(acosh) GT_CLOSED(atanh)
#undef GT_CLOSED
#undef GT_UNARY
} // namespace thrust
#endif

namespace gt {

template <typename R> using if_real = decltype(R() < 0);

// It mixes with real numbers and with the other precision as C's complex numbers do. Its functions
// are friends, which only a complex argument finds, so they hide no function of the same name.
template <typename T> struct alignas(2 * sizeof(T)) complex {
    T re, im;

    complex() = default;
    template <typename R, typename = if_real<R>> __device__ complex(R x) : re(x), im(0) {}
    template <typename R, typename S> __device__ complex(R x, S y) : re(x), im(y) {}
    template <typename U> __device__ complex(complex<U> z) : re(z.re), im(z.im) {}
    template <typename R, typename = decltype(R() * 1 < 0)> explicit __device__ operator R() const {
        return R(re);
    }

    __device__ T real() const { return re; }
    __device__ T imag() const { return im; }
    __device__ complex operator+() const { return *this; }
    __device__ complex operator-() const { return {-re, -im}; }
    template <typename U> __device__ complex &operator+=(U b) { return *this = *this + b; }
    template <typename U> __device__ complex &operator-=(U b) { return *this = *this - b; }
    template <typename U> __device__ complex &operator*=(U b) { return *this = *this * b; }
    template <typename U> __device__ complex &operator/=(U b) { return *this = *this / b; }

    friend __device__ T real(complex z) { return z.re; }
    friend __device__ T imag(complex z) { return z.im; }
    friend __device__ T norm(complex z) { return z.re * z.re + z.im * z.im; }
    friend __device__ T abs(complex z) { return hypot(z.re, z.im); }
    friend __device__ T arg(complex z) { return atan2(z.im, z.re); }
    friend __device__ complex conj(complex z) { return {z.re, -z.im}; }
    friend __device__ complex log(complex z) { return {log(abs(z)), arg(z)}; }
    friend __device__ complex exp(complex z) {
        const T size = exp(z.re);
        return {size * cos(z.im), z.im == 0 ? z.im : size * sin(z.im)};
    }
    // The smaller part comes from a quotient, since a difference would cancel.
    friend __device__ complex sqrt(complex z) {
        const T larger = sqrt(abs(z) / 2 + fabs(z.re) / 2);
        const T smaller = larger == 0 ? 0 : fabs(z.im) / (2 * larger);
        return {z.re < 0 ? smaller : larger, copysign(z.re < 0 ? larger : smaller, z.im)};
    }
};

template <typename A, typename B, typename = if_real<A>, typename = if_real<B>>
using mixed = complex<decltype(A() + B())>;

// clang-format off
#define GT_BINARY template <typename A, typename B> __device__ __forceinline__
GT_BINARY mixed<A, B> operator+(complex<A> a, complex<B> b) { return {a.re + b.re, a.im + b.im}; }
GT_BINARY mixed<A, B> operator+(complex<A> a, B b) { return {a.re + b, a.im}; }
GT_BINARY mixed<A, B> operator+(A a, complex<B> b) { return {a + b.re, b.im}; }
GT_BINARY mixed<A, B> operator-(complex<A> a, complex<B> b) { return {a.re - b.re, a.im - b.im}; }
GT_BINARY mixed<A, B> operator-(complex<A> a, B b) { return {a.re - b, a.im}; }
GT_BINARY mixed<A, B> operator-(A a, complex<B> b) { return {a - b.re, -b.im}; }
GT_BINARY mixed<A, B> operator*(complex<A> a, B b) { return {a.re * b, a.im * b}; }
GT_BINARY mixed<A, B> operator*(A a, complex<B> b) { return {a * b.re, a * b.im}; }
GT_BINARY mixed<A, B> operator*(complex<A> a, complex<B> b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
GT_BINARY mixed<A, B> operator/(complex<A> a, B b) { return {a.re / b, a.im / b}; }
// Smith's way, which squares nothing that could overflow.
GT_BINARY mixed<A, B> operator/(complex<A> a, complex<B> b) {
    const bool turns = fabs(b.re) < fabs(b.im);
    const mixed<A, B> x = turns ? complex<A>(a.im, -a.re) : a, y = turns ? complex<B>(b.im, -b.re) : b;
    const auto ratio = y.im / y.re, size = y.re + y.im * ratio;
    return {(x.re + x.im * ratio) / size, (x.im - x.re * ratio) / size};
}
GT_BINARY mixed<A, B> operator/(A a, complex<B> b) { return mixed<A, B>(a) / b; }
GT_BINARY bool operator==(complex<A> a, complex<B> b) { return a.re == b.re && a.im == b.im; }
GT_BINARY if_real<B> operator==(complex<A> a, B b) { return a.re == b && a.im == 0; }
GT_BINARY if_real<A> operator==(A a, complex<B> b) { return b == a; }
GT_BINARY bool operator!=(complex<A> a, complex<B> b) { return !(a == b); }
GT_BINARY if_real<B> operator!=(complex<A> a, B b) { return !(a == b); }
GT_BINARY if_real<A> operator!=(A a, complex<B> b) { return !(b == a); }
#undef GT_BINARY
// clang-format on

} // namespace gt

// In float, unless either number is a double.
template <typename A, typename B>
__device__ gt::complex<decltype(A() + B() + 0.0f)> gt_complex(A re, B im) {
    return {re, im};
}

template <typename A, typename B>
__device__ gt::complex<decltype(A() + B() + 0.0f)> gt_polar(A size, B angle) {
    const decltype(size + angle + 0.0f) turn = angle;
    return {size * cos(turn), size * sin(turn)};
}

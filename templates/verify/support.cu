// The kernels that fill buffers and check results, so that no data crosses to the host.
//@include support_abi.h

using bits_t = unsigned long long;

// The second part is 0 unless it is complex.
struct element {
    bits_t real, imaginary;
    __device__ bool operator==(element other) const {
        return real == other.real && imaginary == other.imaginary;
    }
};

// Not unrolled, since every run that finds no cache waits for these to compile.
#define FOR_EACH(i, count)                                                                         \
    _Pragma("unroll 1") for (long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;       \
                             i < (count); i += (long long)gridDim.x * blockDim.x)

static __device__ long long offset_of(const support_buffer &b, long long i) {
    //@if shaped
    return support_offset(&b, i);
    //@else
    return i;
    //@end
}

// Where all arrays are alike the compiler is told, which halves its work.
static __device__ int element_bytes(const support_buffer &b) {
    //@if same_bytes
    return $same_bytes$;
    //@else
    return b.bytes;
    //@end
}

static __device__ bool is_integer(const support_buffer &b) {
    //@if integers
    return b.type_class < SUPPORT_FLOAT;
    //@else
    return false;
    //@end
}

static __device__ bool is_complex(const support_buffer &b) {
    //@if complex
    return b.type_class == SUPPORT_COMPLEX;
    //@else
    return false;
    //@end
}

// An element of such an array is here a byte, with a value in each half.
static __device__ bool is_packed(const support_buffer &b) {
    //@if packed
    return b.packed;
    //@else
    return false;
    //@end
}

static __device__ int part_bytes(const support_buffer &b) {
    return element_bytes(b) >> is_complex(b);
}

static __device__ bits_t read_part(int bytes, bits_t array, long long i) {
    return bytes == 4   ? ((const unsigned *)array)[i]
           : bytes == 2 ? ((const unsigned short *)array)[i]
           : bytes == 1 ? ((const unsigned char *)array)[i]
                        : ((const bits_t *)array)[i];
}

static __device__ void write_part(int bytes, bits_t array, long long i, bits_t bits) {
    if (bytes == 4)
        ((unsigned *)array)[i] = (unsigned)bits;
    else if (bytes == 2)
        ((unsigned short *)array)[i] = (unsigned short)bits;
    else if (bytes == 1)
        ((unsigned char *)array)[i] = (unsigned char)bits;
    else
        ((bits_t *)array)[i] = bits;
}

static __device__ element read(const support_buffer &b, bits_t array, long long i) {
    return {read_part(part_bytes(b), array, i << is_complex(b)),
            is_complex(b) ? read_part(part_bytes(b), array, 2 * i + 1) : 0};
}

static __device__ void write(const support_buffer &b, bits_t array, long long i, element value) {
    write_part(part_bytes(b), array, i << is_complex(b), value.real);
    if (is_complex(b))
        write_part(part_bytes(b), array, 2 * i + 1, value.imaginary);
}

// Floats of 8 and 16 bits follow from their row of the type table, and share nothing with the
// templates' conversions. Shifted into place, one is an f32 with so much less in its exponent.
static __device__ unsigned lower_bias(const support_buffer &b) {
    return 128 - (1 << ((8 * b.bytes >> is_packed(b)) - 2 - b.fraction_bits));
}

static __device__ unsigned sign_bit(const support_buffer &b) {
    return 1u << ((8 * b.bytes >> is_packed(b)) - 1);
}

static __device__ double from_narrow(const support_buffer &b, unsigned bits) {
    //@if e8m0
    if (!b.fraction_bits)
        return bits > (unsigned)b.largest ? __uint_as_float(0x7fc00000) : ldexp(1.0, (int)bits - 127);
    //@end
    const unsigned size = bits & (sign_bit(b) - 1), moved = size << (23 - b.fraction_bits);
    const float real = size > (unsigned)b.largest
                           ? __uint_as_float(moved | 0x7f800000)
                           : __uint_as_float(moved) * __uint_as_float((127 + lower_bias(b)) << 23);
    return bits == size ? real : -real;
}

static __device__ unsigned to_narrow(const support_buffer &b, float real) {
    //@if e8m0
    if (!b.fraction_bits)
        return (__float_as_uint(fabsf(real)) + (1 << 22)) >> 23;
    //@end
    const unsigned dropped = 23 - b.fraction_bits, all = __float_as_uint(real);
    const int moved = (int)(all & 0x7fffffff) - (int)(lower_bias(b) << 23);
    const unsigned coarse = (lower_bias(b) + 1 + dropped) << 23; // its last bit is one denormal
    const unsigned size =
        moved < 1 << 23 ? __float_as_uint(fabsf(real) + __uint_as_float(coarse)) - coarse
                        : (moved + (1u << (dropped - 1)) - 1 + (moved >> dropped & 1)) >> dropped;
    const unsigned most = b.largest + !b.saturates;
    return real != real ? sign_bit(b) - 1 : (size < most ? size : most) | (all >> 31) * sign_bit(b);
}

static __device__ double to_real(const support_buffer &b, bits_t bits) {
    const int spare = 64 - (8 * part_bytes(b) >> is_packed(b));
    bits &= is_packed(b) ? 15 : ~0ull;
    if (is_integer(b) && b.type_class == SUPPORT_SIGNED)
        return (double)((long long)(bits << spare) >> spare);
    if (is_integer(b))
        return (double)bits;
    return part_bytes(b) == 8   ? __longlong_as_double((long long)bits)
           : part_bytes(b) == 4 ? __uint_as_float((unsigned)bits)
                                : from_narrow(b, (unsigned)bits);
}

// NaN if either part is, which hypot alone is not beside an infinity.
static __device__ double modulus(const support_buffer &b, double real, double imaginary) {
    return !is_complex(b) || real != real ? fabs(real)
           : imaginary != imaginary       ? imaginary
                                          : hypot(real, imaginary);
}

static __device__ double size_of(const support_buffer &b, element value) {
    return modulus(b, to_real(b, value.real), to_real(b, value.imaginary));
}

static __device__ bits_t scrambled(const support_buffer &b, long long i) {
    bits_t x = b.seed + (bits_t)i * 0x9e3779b97f4a7c15ull; // SplitMix64
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ull;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebull;
    return x ^ x >> 31;
}

//@if irregular
static __device__ double fraction_of(const support_buffer &b, long long i) {
    return (double)(scrambled(b, i) >> 11) * 0x1p-53;
}

// The rows are halved again and again, and each time their entries are shared out at random.
static __device__ bits_t random_offset(const support_buffer &b, long long i) {
    long long first = 0, last = b.count - 1;
    bits_t low = 0, high = b.span - 1;
    while (i != first && i != last) {
        const long long middle = (first + last) / 2;
        const double chance = fraction_of(b, middle) - 0.5, even = (double)(middle - first) / (last - first);
        const double share = b.skew == SUPPORT_ALL_EQUAL ? chance > 0
                                                         : even + chance * (b.skew ? 0.66 : 1.7 / sqrt(high - low + 1.0));
        const bits_t cut = low + (bits_t)(fmin(fmax(share, 0.0), 1.0) * (high - low) + 0.5);
        (i <= middle ? last : first) = middle;
        (i <= middle ? high : low) = cut;
    }
    return i == first ? low : high;
}

// Distinct ones step by a prime, and take only those ends that are out of range.
static __device__ bits_t irregular_index(const support_buffer &b, long long i) {
    const bits_t end = b.ends[(i + b.count) % 4] - b.bits << (64 - 8 * b.bytes) >> (64 - 8 * b.bytes);
    if (b.use == SUPPORT_OFFSETS)
        return random_offset(b, i);
    if (b.use == SUPPORT_DISTINCT)
        return i < 4 && end >= b.span ? end : (b.seed % b.span + i % b.span * 2654435761ull) % b.span;
    if (!b.use && b.skew != SUPPORT_ALL_EQUAL) // a gather stays near the diagonal, as in a mesh
        return (bits_t)((double)i / b.count * b.span + fraction_of(b, i) * sqrt((double)b.span)) % b.span;
    return b.skew == SUPPORT_ALL_EQUAL ? b.span - 1 : min((bits_t)pow(b.span + 1.0, fraction_of(b, i)), b.span) - 1;
}

//@end
static __device__ bits_t random_bits(const support_buffer &b, long long i) {
    const bits_t x = scrambled(b, i);
    //@if irregular
    if (b.use == SUPPORT_OFFSETS || b.use == SUPPORT_DISTINCT || (b.has_ends && b.skew))
        return b.bits + irregular_index(b, i) & ~0ull >> (64 - 8 * b.bytes);
    //@end
    if (is_integer(b))
        return (b.has_ends && i < 4 ? b.ends[(i + b.count) % 4] : b.bits + (b.span ? __umul64hi(x, b.span) : x)) & ~0ull >> (64 - 8 * b.bytes);
    // An odd numerator keeps clear of the middle of the range, which by default is zero.
    if (part_bytes(b) == 8)
        return __double_as_longlong(fma((double)(x >> 11 | 1) * 0x1p-53, b.high - b.low, b.low));
    const float fraction = (float)((unsigned)(x >> 40) | 1) * 0x1p-24f;
    const float real = fmaf(fraction, (float)(b.high - b.low), (float)b.low);
    return part_bytes(b) == 4 ? __float_as_uint(real) : to_narrow(b, real);
}

static __device__ element constant_of(const support_buffer &b) {
    return {b.bits, is_complex(b) ? b.imaginary : 0};
}

static __device__ element start_of(const support_buffer &b, long long i) {
    if (b.start == START_RANDOM && is_packed(b))
        return {(random_bits(b, 2 * i) & 15) | (random_bits(b, 2 * i + 1) & 15) << 4, 0};
    if (b.start == START_RANDOM)
        return {random_bits(b, i << is_complex(b)), is_complex(b) ? random_bits(b, 2 * i + 1) : 0};
    return b.start == START_COPY ? read(b, b.master, i) : constant_of(b);
}

// Of a complex number, either part may have been left out.
static __device__ bool is_unwritten(const support_buffer &b, element got) {
    return b.poisoned && (got.real == b.bits || (is_complex(b) && got.imaginary == b.bits));
}

static __device__ unsigned char *guard_byte(const support_buffer &b, long long g) {
    return (unsigned char *)b.memory + (g < GUARD_BYTES ? 0 : b.memory_bytes) + g - GUARD_BYTES;
}

// Each array has its own pattern, so that copying one guard onto another shows. As a float of any
// width it is an ordinary number, so that adding to it shows too.
static __device__ unsigned char guard_value(const support_buffer &b, const unsigned char *at) {
    return (size_t)at % 2 ? 0x3f : 0x11 + 3 * b.owner;
}

extern "C" __global__ void gt_restore(const support_buffer b) {
    FOR_EACH(g, b.memory ? 2 * GUARD_BYTES : 0) {
        *guard_byte(b, g) = guard_value(b, guard_byte(b, g));
    }
    FOR_EACH(i, b.count) {
        element start = start_of(b, i);
        //@if stepped
        if (b.nudge && !b.poisoned && !is_integer(b))
            start = {support_nudged(start.real, part_bytes(b), b.fraction_bits, b.largest, b.nudge),
                     support_nudged(start.imaginary, part_bytes(b), b.fraction_bits, b.largest, b.nudge)};
        //@end
        write(b, b.data, offset_of(b, i), start);
    }
}

//@if shaped
// The gaps between strided elements are guards too. This comes before any element is restored.
extern "C" __global__ void gt_pave(const support_buffer b) {
    FOR_EACH(i, b.memory_bytes) {
        unsigned char *const at = (unsigned char *)b.memory + i;
        *at = guard_value(b, at);
    }
}

// Copies the elements so that they follow each other.
extern "C" __global__ void gt_gather(const support_buffer b, bits_t to) {
    FOR_EACH(i, b.count) {
        write(b, to, i, read(b, b.data, offset_of(b, i)));
    }
}

// More changed bytes in the memory than in the elements of its arrays means a write to a gap.
extern "C" __global__ void gt_count_changes(const support_buffer b, support_report *report) {
    bits_t changed = 0, changed_elements = 0;
    FOR_EACH(i, b.memory ? b.memory_bytes : 0) {
        const unsigned char *const at = (unsigned char *)b.memory + i;
        changed += *at != guard_value(b, at);
    }
    FOR_EACH(i, b.count) {
        const unsigned char *const first = (unsigned char *)b.data + offset_of(b, i) * b.bytes;
        for (const unsigned char *at = first; at < first + b.bytes; at++)
            changed_elements += *at != guard_value(b, at);
    }
    atomicAdd(&report->changed, changed);
    atomicAdd(&report->changed_elements, changed_elements);
}

//@end
static __device__ double slack_of(const support_buffer &b, long long i) {
    //@if irregular
    return b.cells ? *(const float *)(b.cells + i * SUPPORT_CELL_BYTES) : 0;
    //@else
    return 0;
    //@end
}

// For values whose bits differ.
static __device__ bool is_close(const support_buffer &b, element got, element want, double slack) {
    if (!b.want || is_unwritten(b, got) || isinf(slack))
        return b.want && isinf(slack);
    if (is_integer(b) && b.abs_tolerance == 0 && b.rel_tolerance == 0)
        return false; // two large integers can be one double
    const double size = size_of(b, want), got_size = size_of(b, got);
    if (size != size || got_size != got_size)
        return size != size && got_size != got_size;
    const double error = modulus(b, to_real(b, got.real) - to_real(b, want.real),
                                 to_real(b, got.imaginary) - to_real(b, want.imaginary));
    return isfinite(size) && error <= b.abs_tolerance + b.rel_tolerance * size + slack;
}

//@if stepped
// Whether they are neighbours among the finite values of their type.
static __device__ bool is_one_step(const support_buffer &b, bits_t got, bits_t want) {
    if (is_integer(b))
        return fabs(to_real(b, got) - to_real(b, want)) == 1;
    const auto place = [&](bits_t bits) {
        return b.fraction_bits && bits & sign_bit(b) ? (int)sign_bit(b) - (int)bits : (int)bits;
    };
    const int from = place(got), to = place(want);
    return abs(from - to) == 1 && abs(from) <= b.largest && abs(to) <= b.largest;
}

//@end
extern "C" __global__ void gt_compare(const support_buffer b, support_report *report) {
    FOR_EACH(g, b.memory ? 2 * GUARD_BYTES : 0) {
        if (*guard_byte(b, g) != guard_value(b, guard_byte(b, g)))
            atomicAdd(g < GUARD_BYTES ? &report->stray_before : &report->stray_after, 1ull);
    }
    bits_t wrong = 0, unwritten = 0, stepped = 0, first = 0, last = 0;
    FOR_EACH(i, b.unchecked ? 0 : b.count) {
        const element got = read(b, b.data, offset_of(b, i)),
                      want = b.want ? read(b, b.want, i) : start_of(b, i);
        bool differs = false, is_step = true;
        for (int half = 0; half <= is_packed(b); half++) {
            const element one = is_packed(b) ? element{got.real >> 4 * half & 15, 0} : got,
                          other = is_packed(b) ? element{want.real >> 4 * half & 15, 0} : want;
            const bool apart = !(one == other || is_close(b, one, other, slack_of(b, i)));
            differs |= apart;
            //@if stepped
            is_step &= !apart || (b.differs && is_one_step(b, one.real, other.real));
            //@end
        }
        //@if stepped
        if (b.differs) {
            bool &so_far = ((bool *)b.differs)[i];
            so_far = differs = differs && (so_far || !b.nudge);
            stepped += differs && is_step;
        }
        //@end
        if (!differs)
            continue;
        first = wrong++ ? first : i;
        last = i;
        unwritten += is_unwritten(b, got);
    }
    if (wrong) {
        atomicAdd(&report->wrong, wrong);
        atomicAdd(&report->unwritten, unwritten);
        atomicAdd(&report->stepped, stepped);
        atomicMax(&report->not_first, ~first);
        atomicMax(&report->last, last);
    }
}

// Surveys the reference's result: whether it can tell right from wrong, and from a sample its
// typical size, which sets the absolute tolerance. The mean exponent is a measure that no outlier
// can inflate.
extern "C" __global__ void gt_survey(const support_buffer b, support_report *report) {
    const long long step = b.count / 65536 | 1;
    bits_t sum = 0, count = 0;
    FOR_EACH(k, b.count / step) {
        const double want = size_of(b, read(b, b.want, k * step));
        if (want != 0 && isfinite(want)) {
            sum += EXPONENT_BIAS + ilogb(want);
            count++;
        }
    }
    if (count) {
        atomicAdd(&report->exponent_sum, sum);
        atomicAdd(&report->exponent_count, count);
    }
    bool written = false, numbers = false, finite = false, distinct = false;
    FOR_EACH(i, b.count) {
        const element want = read(b, b.want, i);
        const bool changed = !(want == start_of(b, i));
        const double size = size_of(b, want);
        written |= changed;
        if (changed || !b.poisoned) {
            numbers |= size == size;
            finite |= isfinite(size);
            distinct |=
                isfinite(size) && size > fmax(b.abs_tolerance, 0.0) + b.rel_tolerance * size;
        }
        if (written && distinct)
            break;
    }
    const bool found[] = {written, numbers, finite, distinct};
    for (int k = 0; k < 4; k++)
        if (found[k])
            (&report->written)[k] = 1;
}

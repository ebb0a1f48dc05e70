// The kernels that fill buffers and check results, so that no data crosses to the host.
//@include support_abi.h

namespace gt {
//@include narrow.cu
} // namespace gt

using bits_t = unsigned long long;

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

static __device__ bits_t read(const support_buffer &b, bits_t array, long long i) {
    return b.bytes == 4   ? ((const unsigned *)array)[i]
           : b.bytes == 2 ? ((const unsigned short *)array)[i]
           : b.bytes == 1 ? ((const unsigned char *)array)[i]
                          : ((const bits_t *)array)[i];
}

static __device__ void write(const support_buffer &b, bits_t array, long long i, bits_t bits) {
    if (b.bytes == 4)
        ((unsigned *)array)[i] = (unsigned)bits;
    else if (b.bytes == 2)
        ((unsigned short *)array)[i] = (unsigned short)bits;
    else if (b.bytes == 1)
        ((unsigned char *)array)[i] = (unsigned char)bits;
    else
        ((bits_t *)array)[i] = bits;
}

static __device__ double to_real(const support_buffer &b, bits_t bits) {
    const int spare = 64 - 8 * b.bytes;
    if (b.type_class == SUPPORT_SIGNED)
        return (double)((long long)(bits << spare) >> spare);
    if (b.type_class == SUPPORT_UNSIGNED)
        return (double)bits;
    if (b.bytes == 8)
        return __longlong_as_double((long long)bits);
    if (b.bytes == 4 || b.type_class == SUPPORT_BFLOAT)
        return __uint_as_float((unsigned)bits << (spare - 32));
    gt::f16 half;
    half.bits = (unsigned short)bits;
    return (float)half;
}

static __device__ bits_t random_bits(const support_buffer &b, long long i) {
    bits_t x = b.seed + (bits_t)i * 0x9e3779b97f4a7c15ull; // SplitMix64
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ull;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebull;
    x ^= x >> 31;
    if (b.type_class < SUPPORT_FLOAT)
        return (b.bits + (b.span ? __umul64hi(x, b.span) : x)) & ~0ull >> (64 - 8 * b.bytes);
    // An odd numerator keeps clear of the middle of the range, which by default is zero.
    if (b.bytes == 8)
        return __double_as_longlong(fma((double)(x >> 11 | 1) * 0x1p-53, b.high - b.low, b.low));
    const float fraction = (float)((unsigned)(x >> 40) | 1) * 0x1p-24f;
    const float real = fmaf(fraction, (float)(b.high - b.low), (float)b.low);
    return b.bytes == 4                     ? __float_as_uint(real)
           : b.type_class == SUPPORT_BFLOAT ? gt::bf16(real).bits
                                            : gt::f16(real).bits;
}

static __device__ bits_t start_bits(const support_buffer &b, long long i) {
    return b.start == START_RANDOM ? random_bits(b, i)
           : b.start == START_COPY ? read(b, b.master, i)
                                   : b.bits;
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
        write(b, b.data, offset_of(b, i), start_bits(b, i));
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
// For values whose bits differ.
static __device__ bool is_close(const support_buffer &b, bits_t got_bits, bits_t want_bits) {
    if (!b.want || (b.poisoned && got_bits == b.bits))
        return false;
    if (b.type_class < SUPPORT_FLOAT && b.abs_tolerance == 0 && b.rel_tolerance == 0)
        return false; // two large integers can be one double
    const double got = to_real(b, got_bits), want = to_real(b, want_bits);
    if (got != got || want != want)
        return got != got && want != want;
    return isfinite(want) && fabs(got - want) <= b.abs_tolerance + b.rel_tolerance * fabs(want);
}

extern "C" __global__ void gt_compare(const support_buffer b, support_report *report) {
    FOR_EACH(g, b.memory ? 2 * GUARD_BYTES : 0) {
        if (*guard_byte(b, g) != guard_value(b, guard_byte(b, g)))
            atomicAdd(g < GUARD_BYTES ? &report->stray_before : &report->stray_after, 1ull);
    }
    bits_t wrong = 0, unwritten = 0, stepped = 0, first = 0, last = 0;
    FOR_EACH(i, b.unchecked ? 0 : b.count) {
        const bits_t got = read(b, b.data, offset_of(b, i)),
                     want = b.want ? read(b, b.want, i) : start_bits(b, i);
        if (got == want || is_close(b, got, want))
            continue;
        first = wrong++ ? first : i;
        last = i;
        unwritten += b.poisoned && got == b.bits;
        //@if shaped
        stepped += b.rounded && fabs(to_real(b, got) - to_real(b, want)) == 1;
        //@end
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
        const double want = to_real(b, read(b, b.want, k * step));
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
        const bits_t bits = read(b, b.want, i);
        const bool changed = bits != start_bits(b, i);
        const double size = fabs(to_real(b, bits));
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

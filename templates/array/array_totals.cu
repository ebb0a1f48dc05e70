template <typename T> __device__ __forceinline__ T from_lane_xor(T value, int mask) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (unsigned w = 0; w < sizeof words / 4; w++)
        words[w] = __shfl_xor_sync(~0u, words[w], mask);
    memcpy(&value, words, sizeof value);
    return value;
}

template <typename Pass> __device__ __forceinline__ Pass joined(Pass earlier, const Pass &later) {
    earlier.join(later);
    return earlier;
}

// Every kind of total can `add` a vector's terms, `join` another of its kind, and `share` itself so
// that each group of LANES threads has their total. With WHOLE, all groups of a warp hold the same.
// The order is fixed, so every run rounds alike.
//@if uses_fold
template <typename T, template <typename> class Way> struct Fold {
    T value;

    static __device__ __forceinline__ Fold empty() { return {Way<T>::identity()}; }
    __device__ __forceinline__ void join(Fold other) {
        value = Way<T>::combine(value, other.value);
    }

    template <int WIDTH> __device__ __forceinline__ void add(const T (&terms)[WIDTH], long long) {
        T of_vector = terms[0]; // apart from the total, so that vectors do not wait in line
#pragma unroll
        for (int lane = 1; lane < WIDTH; lane++)
            of_vector = Way<T>::combine(of_vector, terms[lane]);
        join({of_vector});
    }

    //@if rounds
    template <int WIDTH, int COUNT, typename Term, typename Live>
    __device__ __forceinline__ void add_held(Term term, Live live) {
#pragma unroll
        for (int k = 0; k < COUNT; k++) {
            T terms[WIDTH];
#pragma unroll
            for (int lane = 0; lane < WIDTH; lane++)
                terms[lane] = term(k, lane);
            Fold with = *this;
            with.add(terms, 0);
            value = live(k) ? with.value : value;
        }
    }

    //@end

    template <int LANES, bool WHOLE> __device__ __forceinline__ void share() {
#pragma unroll
        for (int mask = LANES / 2; mask > 0; mask /= 2)
            join(from_lane_xor(*this, mask));
    }
};

//@end
//@if uses_pick
// Where in the row the best term is; among equals, the first.
template <typename T, template <typename> class Way> struct Pick {
    T best;
    unsigned long long place;

    static __device__ __forceinline__ Pick empty() { return {Way<T>::identity(), ~0ull}; }

    __device__ __forceinline__ void join(Pick other) {
        const bool wins = Way<T>::beats(other.best, best) |
                          (!Way<T>::beats(best, other.best) & (other.place < place));
        best = wins ? other.best : best;
        place = wins ? other.place : place;
    }

    template <int WIDTH>
    __device__ __forceinline__ void add(const T (&terms)[WIDTH], long long first) {
        T top = terms[0];
#pragma unroll
        for (int lane = 1; lane < WIDTH; lane++)
            top = Way<T>::combine(top, terms[lane]);
        int top_lane = WIDTH - 1;
#pragma unroll
        for (int lane = WIDTH - 2; lane >= 0; lane--) // with a NaN among them, `top` is one
            top_lane = terms[lane] == top || terms[lane] != terms[lane] ? lane : top_lane;
        join({top, (unsigned long long)(first + top_lane)});
    }

    template <int LANES, bool WHOLE> __device__ __forceinline__ void share() {
#pragma unroll
        for (int mask = LANES / 2; mask > 0; mask /= 2)
            join(from_lane_xor(*this, mask));
    }
};

//@end
//@if uses_top
template <typename T> constexpr T LARGEST = sizeof(T) == 4 ? FLT_MAX : DBL_MAX;

template <int LANES, bool WHOLE, typename T> __device__ __forceinline__ T top_of_lanes(T top) {
    int mask = LANES / 2;
#if __CUDA_ARCH__ >= 800
    if (WHOLE && LANES > 2 && sizeof(T) == 4) { // one instruction, on integers in the same order
        const auto in_order = [](int bits) { return bits ^ (bits >> 31 & 0x7fffffff); };
        top =
            __int_as_float(in_order(__reduce_max_sync(~0u, in_order(__float_as_int((float)top)))));
        mask = 0;
    }
#endif
#pragma unroll
    for (; mask > 0; mask /= 2)
        top = fmax(top, from_lane_xor(top, mask));
    return top;
}

template <int LANES, typename T> __device__ __forceinline__ T sum_of_lanes(T sum) {
#pragma unroll
    for (int mask = LANES / 2; mask > 0; mask /= 2)
        sum += from_lane_xor(sum, mask);
    return sum;
}

//@end
//@if uses_logsumexp
// A term's error grows with its distance below the largest, as that of the subtraction does, while
// its weight in the sum falls much faster. So the hardware's exponential loses nothing here.
__device__ __forceinline__ float exp_of(float x) {
    return gt_expf(x);
}
__device__ __forceinline__ double exp_of(double x) {
    return exp(x);
}

// `sum` is that of exp(term - shift). The shift is the largest term, but always finite, so that an
// infinity or a NaN among the terms shows in the sum alone.
template <typename T> struct LogSumExp {
    static constexpr T LARGEST = gt::LARGEST<T>;
    T shift, sum;

    static __device__ __forceinline__ LogSumExp empty() { return {-LARGEST, 0}; }
    __device__ __forceinline__ T max() const {
        return sum == 0 ? -INFINITY : sum <= LARGEST ? shift : sum;
    }
    __device__ __forceinline__ T shifted_sum() const { return sum <= LARGEST ? sum : NAN; }
    __device__ __forceinline__ T value() const { return shift + log(sum); }

    __device__ __forceinline__ void move_to(T higher) {
        sum *= exp_of(shift - higher);
        shift = higher;
    }

    __device__ __forceinline__ void join(LogSumExp other) {
        move_to(fmax(shift, other.shift));
        sum = fma(other.sum, exp_of(other.shift - shift), sum);
    }

    template <int WIDTH> __device__ __forceinline__ void add(const T (&terms)[WIDTH], long long) {
        T top = terms[0], of_vector = 0;
#pragma unroll
        for (int lane = 1; lane < WIDTH; lane++)
            top = fmax(top, terms[lane]);
        move_to(fmin(fmax(top, shift), LARGEST));
#pragma unroll
        for (int lane = 0; lane < WIDTH; lane++)
            of_vector =
                lane == 0 ? exp_of(terms[0] - shift) : of_vector + exp_of(terms[lane] - shift);
        sum += of_vector;
    }

    template <int LANES, bool WHOLE> __device__ __forceinline__ void share() {
        if constexpr (LANES > 1)
            move_to(top_of_lanes<LANES, WHOLE>(shift));
        sum = sum_of_lanes<LANES>(sum);
    }
};

//@end
//@if uses_moments
// A quotient by a count, to two units in the last place, which is less than the sums are off by.
__device__ __forceinline__ float share_of(float part, float all) {
    float reciprocal;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(fmaxf(all, 1)));
    return part * reciprocal;
}
__device__ __forceinline__ double share_of(double part, double all) {
    return part / fmax(all, 1.0);
}

// The mean is `pivot + offset`, and `squares` sums the squared distances from it. Only differences
// of terms are ever added up, so what the terms have in common is never rounded.
template <typename T> struct Moments {
    T count, pivot, offset, squares;

    static __device__ __forceinline__ Moments empty() { return {}; }
    __device__ __forceinline__ T mean() const { return count > 0 ? pivot + offset : NAN; }
    __device__ __forceinline__ T variance() const {
        return count > 0 ? share_of(squares, count) : NAN;
    }

    __device__ __forceinline__ void move_to(T from, T step) {
        pivot = from + step;
        offset = step - (pivot - from);
    }

    __device__ __forceinline__ void join(Moments other) {
        const T from = count > 0 ? pivot : other.pivot;
        const T gap = (other.pivot - from) + (other.offset - offset);
        const T step = gap * share_of(other.count, count + other.count);
        squares = fma(step * count, gap, squares + other.squares);
        count += other.count;
        move_to(from, offset + step);
    }

    template <int WIDTH> __device__ __forceinline__ void add(const T (&terms)[WIDTH], long long) {
        T sum = terms[0] - terms[0], of_squares = sum; // NaN if it is not finite
#pragma unroll
        for (int lane = 1; lane < WIDTH; lane++) {
            const T distance = terms[lane] - terms[0];
            sum += distance;
            of_squares = fma(distance, distance, of_squares);
        }
        const T average = sum * (T(1) / WIDTH);
        join({WIDTH, terms[0], average, fma(-average, sum, of_squares)});
    }

    template <int LANES, bool WHOLE> __device__ __forceinline__ void share() {
        if constexpr (LANES > 1) {
            const T top = top_of_lanes<LANES, WHOLE>(count > 0 ? pivot : -LARGEST<T>);
            const T all = sum_of_lanes<LANES>(count), distance = (pivot - top) + offset;
            const T step = share_of(sum_of_lanes<LANES>(count * distance), all),
                    gap = distance - step;
            squares = sum_of_lanes<LANES>(fma(count * gap, gap, squares));
            count = all;
            move_to(all > 0 ? top : 0, step);
        }
    }
};

//@end
//@if cascades
//@include array_cascade.cu

//@end
// Gives each of a row's threads in this block the totals of them all.
template <int ROW_THREADS, int BLOCK, typename Pass>
__device__ __forceinline__ void share_in_block(Pass &pass) {
    pass.template share<(ROW_THREADS < 32 ? ROW_THREADS : 32), (ROW_THREADS >= 32)>();
    if constexpr (ROW_THREADS > 32) {
        constexpr int WARPS = ROW_THREADS / 32;
        __shared__ Pass of_warps[BLOCK / 32];
        if (threadIdx.x % 32 == 0)
            of_warps[threadIdx.x / 32] = pass;
        __syncthreads();
        pass = of_warps[(BLOCK > ROW_THREADS ? threadIdx.x / ROW_THREADS * WARPS : 0) +
                        threadIdx.x % WARPS];
        pass.template share<WARPS, true>();
    }
}

// The kinds of total, and how the threads of a block combine them.
#pragma once

#include "vectors.cuh"

// The script's code, which follows these headers.
struct gt_values;
template <int gt_STAGE, typename gt_known>
__device__ __forceinline__ auto gt_element(gt_values &gt_at, const gt_known &gt_so_far);

namespace gt {

#if __CUDA_ARCH__ >= 800
template <> __device__ inline float Max<float, float>::combine(float a, float b) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}

template <> __device__ inline float Min<float, float>::combine(float a, float b) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}
#endif

template <typename T, typename Shuffle>
__device__ __forceinline__ T by_words(T value, Shuffle shuffle) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (unsigned w = 0; w < sizeof words / 4; w++)
        words[w] = shuffle(words[w]);
    memcpy(&value, words, sizeof value);
    return value;
}

template <typename T> __device__ __forceinline__ T from_lane(T value, int lane) {
    return by_words(value, [&](unsigned word) { return __shfl_sync(~0u, word, lane); });
}

template <typename T> __device__ __forceinline__ T from_lane_xor(T value, int mask) {
    return by_words(value, [&](unsigned word) { return __shfl_xor_sync(~0u, word, mask); });
}

template <typename Pass> __device__ __forceinline__ Pass joined(Pass earlier, const Pass &later) {
    earlier.join(later);
    return earlier;
}

struct Places { // of a vector's terms in their row
    long long first;
    int step = 1;
};

// Every kind of total can `add` a vector's terms, `join` another of its kind, and `share` itself so
// that each group of LANES threads has their total. With WHOLE, all groups of a warp hold the same.
// The order is fixed, so every run rounds alike.
template <typename T, typename Op> struct Fold {
    T value;

    static __device__ __forceinline__ Fold empty() { return {Op::identity()}; }
    __device__ __forceinline__ void join(Fold other) { value = Op::combine(value, other.value); }

    template <int WIDTH> __device__ __forceinline__ void add(const T (&terms)[WIDTH], Places) {
        T of_vector = terms[0]; // apart from the total, so that vectors do not wait in line
#pragma unroll
        for (int lane = 1; lane < WIDTH; lane++)
            of_vector = Op::combine(of_vector, terms[lane]);
        join({of_vector});
    }

    template <int LANES, bool WHOLE> __device__ __forceinline__ void share() {
#pragma unroll
        for (int mask = LANES / 2; mask > 0; mask /= 2)
            join(from_lane_xor(*this, mask));
    }
};

template <typename State> constexpr bool IS_FOLD = false;
template <typename T, typename Op> constexpr bool IS_FOLD<Fold<T, Op>> = true;

// Where in the row the best term is; among equals, the first.
template <typename T, typename Op> struct ArgReduce {
    T best;
    unsigned long long place;

    static __device__ __forceinline__ ArgReduce empty() { return {Op::identity(), ~0ull}; }

    __device__ __forceinline__ void join(ArgReduce other) {
        const bool wins =
            Op::beats(other.best, best) | (!Op::beats(best, other.best) & (other.place < place));
        best = wins ? other.best : best;
        place = wins ? other.place : place;
    }

    template <int WIDTH>
    __device__ __forceinline__ void add(const T (&terms)[WIDTH], Places places) {
        T top = terms[0];
#pragma unroll
        for (int lane = 1; lane < WIDTH; lane++)
            top = Op::combine(top, terms[lane]);
        int top_lane = WIDTH - 1;
#pragma unroll
        for (int lane = WIDTH - 2; lane >= 0; lane--) // with a NaN among them, `top` is one
            top_lane = terms[lane] == top || terms[lane] != terms[lane] ? lane : top_lane;
        join({top, (unsigned long long)(places.first + top_lane * places.step)});
    }

    template <int LANES, bool WHOLE> __device__ __forceinline__ void share() {
#pragma unroll
        for (int mask = LANES / 2; mask > 0; mask /= 2)
            join(from_lane_xor(*this, mask));
    }
};

template <typename T>
constexpr T LARGEST = sizeof(T) == 4 ? 3.40282347e+38f : 1.7976931348623157e+308;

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
        return sum == 0 ? -infinity() : sum <= LARGEST ? shift : sum;
    }
    __device__ __forceinline__ T shifted_sum() const { return sum <= LARGEST ? sum : nan(); }
    __device__ __forceinline__ T value() const { return shift + log(sum); }

    __device__ __forceinline__ void move_to(T higher) {
        sum *= exp_of(shift - higher);
        shift = higher;
    }

    __device__ __forceinline__ void join(LogSumExp other) {
        move_to(fmax(shift, other.shift));
        sum = fma(other.sum, exp_of(other.shift - shift), sum);
    }

    template <int WIDTH> __device__ __forceinline__ void add(const T (&terms)[WIDTH], Places) {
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
    __device__ __forceinline__ T mean() const { return count > 0 ? pivot + offset : nan(); }
    __device__ __forceinline__ T variance() const {
        return count > 0 ? share_of(squares, count) : nan();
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

    template <int WIDTH> __device__ __forceinline__ void add(const T (&terms)[WIDTH], Places) {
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

// A total of any number of parts. They are added up in stretches, the stretches in groups, and so
// on, so that nothing small is added to something large, and the error grows with the logarithm of
// their number. The levels are seldom touched, and so lie in local memory and take no registers.
constexpr int CASCADE_LEVELS = 5, CASCADE_GROUP = 32;
template <typename Pass> union Level {
    Pass total;
    __device__ Level() {}
};

template <typename Pass, int STRETCH> struct Cascade {
    Level<Pass> *levels; // and after them the total of them all
    Pass recent = Pass::empty();
    unsigned turns = 0, stretches = 0;

    __device__ __forceinline__ Pass total() const {
        return stretches ? joined(levels[CASCADE_LEVELS].total, recent) : recent;
    }

    // After a part was added to `recent`.
    __device__ __forceinline__ void turn() {
        if (++turns < STRETCH)
            return;
        bool carries = true;
        unsigned held = stretches++; // a digit for each level
#pragma unroll 1
        for (int level = 0; level < CASCADE_LEVELS && (held || carries);
             level++, held /= CASCADE_GROUP) {
            if (level + 1 < CASCADE_LEVELS ? held % CASCADE_GROUP : held)
                recent = joined(levels[level].total, recent);
            if (carries)
                levels[level].total = recent;
            carries &= held % CASCADE_GROUP == CASCADE_GROUP - 1;
        }
        levels[CASCADE_LEVELS].total = recent;
        recent = Pass::empty();
        turns = 0;
    }

    __device__ __forceinline__ void join(const Pass &later) {
        recent.join(later);
        turn();
    }
};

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

// How a pass works out one of a script's totals. Known is the struct that has its results.
template <typename Known> struct Total {
    using State = typename Known::gt_state;

    template <typename Values, typename Totals>
    static __device__ __forceinline__ typename Known::gt_term term(Values at,
                                                                   const Totals &totals) {
        return gt_element<Known::gt_STAGE>(at, totals);
    }

    static __device__ __forceinline__ void publish(Known &known, const State &state,
                                                   const State &before) {
        known.gt_take(state, before);
    }
};

// CUDA's expf takes several times the instructions of the hardware's. So where the body calls it, a
// logsumexp of a held row takes these two passes instead, and the compiler keeps the exponentials
// of the second for the body.
template <typename T> struct TopAndSum {
    T top, sum;

    __device__ __forceinline__ T max() const { return top; }
    __device__ __forceinline__ T shifted_sum() const { return top == -infinity() ? 0 : sum; }
    __device__ __forceinline__ T value() const { return isfinite(top) ? top + log(sum) : top; }
};

template <typename Known, typename T = typename Known::gt_term> struct TopOf : Total<Known> {
    using State = Fold<T, Max<T, T>>;

    static __device__ __forceinline__ void publish(Known &known, const State &top, const State &) {
        known.gt_take(TopAndSum<T>{top.value, 1}, {});
    }
};

template <typename Known, typename T = typename Known::gt_term> struct SumOf {
    using State = Fold<T, Sum<T, T>>;

    template <typename Values, typename Totals>
    static __device__ __forceinline__ T term(Values at, const Totals &totals) {
        return exp(Total<Known>::term(at, totals) - static_cast<const Known &>(totals).gt_top());
    }

    static __device__ __forceinline__ void publish(Known &known, const State &sum, const State &) {
        known.gt_take(TopAndSum<T>{known.gt_top(), sum.value}, {});
    }
};

// States travel in words, and ptxas lets undefined padding spill into the bits above it. So each
// starts a word of its own.
template <typename How> struct Slot {
    alignas(alignof(typename How::State) < 4 ? 4 : alignof(typename How::State))
        typename How::State state;

    template <int WIDTH, typename Values, typename Totals>
    __device__ __forceinline__ void add_terms(Values values, int k, const Totals &totals,
                                              Places place) {
        decltype(How::term(values(k, 0), totals)) terms[WIDTH];
#pragma unroll
        for (int lane = 0; lane < WIDTH; lane++)
            terms[lane] = How::term(values(k, lane), totals);
        state.add(terms, place);
    }
};

// The totals that one pass over a row works out together.
template <typename... How> struct Pass : Slot<How>... {
    static constexpr bool FOLDS = (IS_FOLD<typename How::State> && ...);

    static __device__ __forceinline__ Pass empty() { return {Slot<How>{How::State::empty()}...}; }

    // State by state, since a choice between whole passes becomes a branch.
    static __device__ __forceinline__ Pass either(bool first, Pass a, Pass b) {
        return {Slot<How>{first ? a.Slot<How>::state : b.Slot<How>::state}...};
    }

    // The terms of a thread's k-th vector. One that is not live takes no branch, or the compiler
    // would move its load there, behind the work on those before it.
    template <int WIDTH, typename Values, typename Totals>
    __device__ __forceinline__ void add_vector(Values values, int k, const Totals &totals,
                                               bool live, Places place) {
        Pass with = *this;
        (with.Slot<How>::template add_terms<WIDTH>(values, k, totals, place), ...);
        *this = live ? with : *this;
    }

    template <typename Values, typename Totals>
    __device__ __forceinline__ void add_element(const Values &at, const Totals &totals, bool live,
                                                long long place) {
        add_vector<1>([&](int, int) { return at; }, 0, totals, live, {place});
    }

    template <int WIDTH, int COUNT, typename Values, typename Totals, typename Live, typename Place>
    __device__ __forceinline__ void add(Values values, const Totals &totals, Live live,
                                        Place place) {
#pragma unroll
        for (int k = 0; k < COUNT; k++)
            add_vector<WIDTH>(values, k, totals, live(k), {(long long)place(k)});
    }

    __device__ __forceinline__ void join(const Pass &other) {
        (Slot<How>::state.join(other.Slot<How>::state), ...);
    }

    template <int LANES, bool WHOLE> __device__ __forceinline__ void share() {
        (Slot<How>::state.template share<LANES, WHOLE>(), ...);
    }

    // An exclusive scan's totals are those `before` the element.
    template <typename Totals>
    __device__ __forceinline__ void publish(Totals &totals, const Pass &before) const {
        (How::publish(totals, Slot<How>::state, before.Slot<How>::state), ...);
    }

    template <typename Totals> __device__ __forceinline__ void publish(Totals &totals) const {
        publish(totals, *this);
    }
};

} // namespace gt

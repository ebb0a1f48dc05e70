// The reference and the baseline. It shares only the script's code with the variants: it finds each
// element by division, and works out each total apart, in double where that is float.
//@if totals
template <typename T> struct gt_finer { using type = T; };
template <> struct gt_finer<float> { using type = double; };
template <typename T> struct gt_placed { T term; long long place; };

static __device__ void *gt_room() {
    __shared__ __align__(32) double room[4 * 1024];
    return room;
}

template <typename T, typename Term, typename Combine>
__device__ T gt_over_row(long long length, T total, Term term, Combine combine) {
    T *const of_threads = (T *)gt_room();
    for (long long j = threadIdx.x; j < length; j += blockDim.x)
        total = combine(total, term(j));
    __syncthreads();
    of_threads[threadIdx.x] = total;
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            of_threads[threadIdx.x] = combine(of_threads[threadIdx.x], of_threads[threadIdx.x + half]);
    }
    __syncthreads();
    return of_threads[0];
}

//@end
extern "C" __global__ void __launch_bounds__(1024) $entry$($parameters$) {
    constexpr int RANK = $rank$, ALONG = $along$;
    const long long extents[RANK] = {$extents$};
    long long rows = 1, length = 1;
    for (int d = 0; d < RANK; d++)
        (ALONG >> d & 1 ? length : rows) *= extents[d];

    //@if totals
    for (long long row = blockIdx.x; row < rows; row += gridDim.x) {
        const long long start = threadIdx.x, step = blockDim.x;
    //@else
    for (long long row = 0; row < rows; row++) {
        const long long start = (long long)blockIdx.x * blockDim.x + threadIdx.x, step = (long long)gridDim.x * blockDim.x;
    //@end
        long long index[RANK], flat;
        const auto element = [&](long long j) {
            long long rests[] = {row, j}, weight = 1;
            flat = 0;
#pragma unroll
            for (int d = RANK - 1; d >= 0; d--) {
                const long long extent = extents[d] > 0 ? extents[d] : 1;
                index[d] = rests[ALONG >> d & 1] % extent;
                rests[ALONG >> d & 1] /= extent;
                flat += length > 0 ? index[d] * weight : 0;
                weight *= extents[d];
            }
            gt_values at = {};
            //@each sources
            at.$name$ = $value$;
            //@end
            return at;
        };
        //@if totals

        gt_totals totals = {};
        //@end
        //@each totals
        {
            using Fine = gt_finer<gt_$name$_term>::type;
            using Way = $way$<Fine>;
            const auto term = [&](long long j) {
                gt_values at = element(j);
                const gt_$name$_term value = gt_element<$stage$>(at, totals);
                return Fine(value);
            };
            //@if picks
            using Placed = gt_placed<Fine>;
            totals.$name$ = gt_over_row(length, Placed{0, -1}, [&](long long j) { return Placed{term(j), j}; },
                [](Placed a, Placed b) {
                    const bool tie = !Way::beats(a.term, b.term) && !Way::beats(b.term, a.term);
                    return a.place < 0 || (b.place >= 0 && (tie ? b.place < a.place : Way::beats(b.term, a.term))) ? b : a;
                }).place;
            //@else
            const Fine total = gt_over_row(length, Way::identity(), term, [](Fine a, Fine b) { return Way::combine(a, b); });
            //@if exponential
            const double sum = gt_over_row(length, 0.0, [&](long long j) { return exp(term(j) - total); },
                                           [](double a, double b) { return a + b; });
            totals.$name$ = isfinite(total) ? total + log(sum) : total;
            totals.$name$_max = total;
            totals.$name$_sum = total == -INFINITY ? 0 : sum;
            //@else
            totals.$name$ = total;
            //@end
            //@end
        }
        //@end

        //@if row_stores
        gt_values leading = element(0);
        gt_element<gt_BODY>(leading, totals);
        __syncthreads();
        //@end
        //@if stores
        for (long long j = start; j < length; j += step) {
            gt_values at = element(j);
            $run_body$;
            //@each stores
            $place$ = at.$arg$;
            //@end
        }
        //@end
        //@if row_stores
        __syncthreads();
        element(0);
        if (threadIdx.x == 0) {
            //@each row_stores
            $place$ = leading.$arg$;
            //@end
        }
        //@end
    }
}

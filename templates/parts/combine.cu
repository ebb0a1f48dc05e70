__device__ __forceinline__ gt_total_t gt_identity() {
    return $identity$;
}

__device__ __forceinline__ gt_total_t gt_combine(const gt_total_t lhs, const gt_total_t rhs) {
    return $combine$;
}

__device__ __forceinline__ gt_total_t gt_finish(const gt_total_t total, const long long n) {
    return $finish$;
}

//@if !naive
template <int COUNT>
__device__ __forceinline__ gt_total_t gt_pairwise(const gt_total_t *totals, const int step) {
    return gt_combine(gt_pairwise<COUNT / 2>(totals, step),
                      gt_pairwise<COUNT - COUNT / 2>(totals + COUNT / 2 * step, step));
}

template <> __device__ __forceinline__ gt_total_t gt_pairwise<1>(const gt_total_t *totals, int) {
    return *totals;
}

// Combines a block's totals in a fixed order, and gives thread 0 the result. A few wide steps
// through shared memory take less time than many shuffles, each of which waits for the last.
template <int BLOCK> __device__ gt_total_t gt_block_total(const gt_total_t total) {
    __shared__ gt_total_t of_threads[BLOCK], of_lanes[32], of_quarters[4];
    of_threads[threadIdx.x] = total;
    __syncthreads();
    if (threadIdx.x >= 32)
        return total;
    of_lanes[threadIdx.x] = gt_pairwise<BLOCK / 32>(of_threads + threadIdx.x, 32);
    __syncwarp();
    if (threadIdx.x < 4)
        of_quarters[threadIdx.x] = gt_pairwise<8>(of_lanes + threadIdx.x, 4);
    __syncwarp();
    return gt_pairwise<4>(of_quarters, 1);
}

// Where a block leaves its total in the workspace. Each word holds 32 bits of it and a mark, so the
// value arrives together with the news of it, and needs neither a fence nor an atomic. A slot is
// zero before the first launch, and each launch leaves it so.
struct gt_slot_t {
    static constexpr int WORDS = sizeof(gt_total_t) / 4;
    static constexpr unsigned long long MARK = 1ull << 32;
    volatile unsigned long long word[WORDS];
};

__device__ __forceinline__ void gt_publish(gt_slot_t &slot, const gt_total_t total) {
    unsigned bits[gt_slot_t::WORDS];
    memcpy(bits, &total, sizeof total);
#pragma unroll
    for (int w = 0; w < gt_slot_t::WORDS; w++)
        slot.word[w] = gt_slot_t::MARK | bits[w];
}

// Waits for this thread's share of the slots, and combines them into its total by position.
template <int BLOCK>
__device__ gt_total_t gt_collect(gt_slot_t *slots, const unsigned count, gt_total_t total) {
    constexpr int AT_ONCE = BLOCK < 512 ? 4 : 2, WORDS = gt_slot_t::WORDS;
    for (unsigned first = threadIdx.x; first < count; first += AT_ONCE * BLOCK) {
        unsigned bits[AT_ONCE][WORDS], marks = 0;
        for (unsigned tries = 0; !marks; tries++) {
            if (tries == 1 << 25) // some ten seconds: another launch is using this workspace
                __trap();
            marks = 1;
#pragma unroll
            for (int j = 0; j < AT_ONCE * WORDS; j++) {
                const unsigned b = first + j / WORDS * BLOCK;
                const unsigned long long word = b < count ? slots[b].word[j % WORDS] : ~0ull;
                bits[j / WORDS][j % WORDS] = (unsigned)word;
                marks &= (unsigned)(word >> 32);
            }
        }
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++)
            if (first + k * BLOCK < count) {
                gt_total_t partial;
                memcpy(&partial, bits[k], sizeof partial);
                total = gt_combine(total, partial);
#pragma unroll
                for (int w = 0; w < WORDS; w++)
                    slots[first + k * BLOCK].word[w] = 0;
            }
    }
    return total;
}

//@end

/* Proposals for scatters into small arrays, and for rows that are packed end to end. */
#include "generate/array/propose.h"

void propose_bins(struct workload *w, struct schedule base) {
    const struct cuts cut = workload_cuts(w, base);
    for (int lenient = 0; lenient < 2; lenient++) {
        struct schedule s = lenient ? cut.other : cut.best;
        const int64_t count = workload_extent(w, workload_nest(w, s).row_dims) / s.width;
        const int most = doubling_for(count, 1, lenient ? 4 : 8);
        for (s.block = lenient ? 512 : 256; s.block <= (lenient ? 512 : MAX_BLOCK); s.block *= 2)
            for (s.vectors = most; s.vectors >= MAX(most / (lenient ? 1 : 4), 1); s.vectors /= 2) {
                s.row_threads = doubling_for(ceiling_of(count, s.vectors), 1, s.block);
                workload_offer(w, s);
            }
    }
}

/* A warp's lanes cover the columns first, if its vectors lie along those. */
int propose_entry_threads(const struct workload *w, struct schedule s) {
    const struct problem *p = w->problem;
    const int64_t columns = workload_extent(w, p->all & ~(p->entries | p->row_dim));
    return workload_nest(w, s).inner == p->entries
               ? WARP
               : WARP / doubling_for(columns / s.width, 1, WARP);
}

/* Each share takes a while to start, but ones that are a few times as many as the GPU runs at once
 * end at about the same time. */
void propose_ragged(struct workload *w, struct schedule s) {
    enum { MOST_ELEMENTS = 32, WAVES = 4 };
    const int64_t running = (int64_t)w->device->sm_count * w->device->threads_per_sm / 2;
    const struct loop_nest nest = workload_nest(w, s);
    s.width = MIN(nest_widest(w->problem, &nest, w->device->arch), 8);
    s.looks_ahead = !problem_streams(w->problem);
    for (int tried = 0; s.width; s.width /= 2) {
        const size_t before = w->count;
        s.row_threads = propose_entry_threads(w, s);
        for (s.vectors = 1; s.vectors <= 8 && s.vectors * s.width <= MOST_ELEMENTS; s.vectors *= 2)
            for (s.capped = 0; s.capped <= !tried; s.capped++) {
                const int64_t threads = w->call->elements / ((int64_t)s.vectors * s.width);
                const int elements = s.vectors * s.width;
                s.block = 128;
                s.row_blocks =
                    doubling_for(MIN(threads, WAVES * running) / s.block / 2 + 1, 1, MAX_PARTS);
                if (tried ? s.width == 1 && elements == 8 : elements >= 4 || problem_k(w->problem))
                    workload_offer(w, s);
            }
        tried |= w->count > before;
    }
}

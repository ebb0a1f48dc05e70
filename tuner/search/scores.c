#include "search/scores.h"

#include <math.h>

static const double RANK_PER_SPEED = 0.5;
static const double TOLD_APART = 0.7; /* the share of the times, from the fastest */

static int by_speed(const void *a, const void *b) {
    const struct observation *x = a, *y = b;
    if (x->time_us == y->time_us)
        return ORDER(x->point, y->point);
    return x->time_us > 0 && y->time_us > 0 ? ORDER(x->time_us, y->time_us)
                                            : ORDER(y->time_us, x->time_us);
}

struct observation *fastest_first(const struct observation *observations, size_t count) {
    struct observation *sorted = mem_alloc(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = observations[i];
    mem_sort(sorted, count, sizeof *sorted, by_speed);
    return sorted;
}

size_t thin_out(struct observation *sorted, size_t count, size_t limit) {
    const size_t fastest = limit / 3;
    for (size_t i = fastest; count > limit && i < limit; i++)
        sorted[i] = sorted[fastest + (i - fastest) * (count - fastest) / (limit - fastest)];
    return MIN(count, limit);
}

double relative_speed(double time_us, double best_us) {
    return time_us > 0 ? best_us / time_us : 0;
}

static void standardise(double *scores, size_t count) {
    double mean = 0, variance = 0;
    for (size_t i = 0; i < count; i++)
        mean += scores[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        variance += (scores[i] - mean) * (scores[i] - mean) / (double)count;
    for (size_t i = 0; i < count; i++)
        scores[i] = variance > 1e-12 ? (scores[i] - mean) / sqrt(variance) : 0;
}

/* Tukey's approximation. */
static double normal_quantile(double share) {
    return 4.91 * (pow(share, 0.14) - pow(1 - share, 0.14));
}

/* Speed alone blurs the close race at the top, and rank alone makes much of every small gap. The
 * slowest all score alike, or the model would spend itself on how bad the bad ones are. */
void score_sorted(const struct observation *sorted, size_t count, double *scores) {
    for (size_t i = 0; i < count; i++)
        scores[i] = pow(relative_speed(sorted[i].time_us, sorted[0].time_us), 2);
    standardise(scores, count);
    for (size_t i = 0, rank = 0; i < count; i++) {
        rank = sorted[i].time_us == sorted[rank].time_us ? rank : i;
        scores[i] -= RANK_PER_SPEED * normal_quantile(((double)rank + 0.5) / (double)count);
    }
    for (size_t i = (size_t)(TOLD_APART * (double)count) + 1; i < count; i++)
        scores[i] = scores[i - 1];
    standardise(scores, count);
}

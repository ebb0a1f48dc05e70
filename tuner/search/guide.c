#include "search/guide.h"

#include <math.h>
#include <stdlib.h>

#include "search/forecast.h"
#include "search/scores.h"

enum { MAX_MODELLED = 96, FIT_STEPS = 12 };

static const double MERIT_PER_SCORE = 0.25; /* the usual deviation of merits */

static double merit_of(const struct guide *guide, const struct observation *observation) {
    const double speed = relative_speed(observation->time_us, guide->sorted[0].time_us);
    return fmax(0, 1 - (1 - speed) / fmax(1 - guide->least_speed, 0.01));
}

static void fit(struct guide *guide, const struct features *features) {
    struct gp *gp = &guide->gp;
    struct observation *kept = mem_copy(guide->sorted, guide->count * sizeof *kept);
    gp_resize(gp, thin_out(kept, guide->count, MAX_MODELLED));
    for (size_t i = 0; i < gp->count; i++)
        guide->mean_merit += merit_of(guide, &kept[i]) / (double)gp->count;
    for (size_t i = 0; i < gp->count; i++) {
        features_of(features, kept[i].point, gp->rows + i * gp->width);
        gp->scores[i] = (merit_of(guide, &kept[i]) - guide->mean_merit) / MERIT_PER_SCORE;
    }
    gp_fit(gp, FIT_STEPS);
    free(kept);
}

void guide_open(struct guide *guide, const struct hint *hint, const struct features *features) {
    *guide = (struct guide){.sorted = fastest_first(hint->observations, hint->count)};
    for (size_t i = 0; i < hint->count; i++) {
        const struct observation next = guide->sorted[i];
        if (index_find(&guide->by_point, next.point, NULL))
            continue; /* it was tuned with one more parameter, of which the best value counts */
        index_put(&guide->by_point, next.point, guide->count);
        guide->sorted[guide->count++] = next;
        if (next.time_us > 0)
            guide->least_speed = relative_speed(next.time_us, guide->sorted[0].time_us);
    }
    gp_open(&guide->gp, features, 0);
    fit(guide, features);
}

void guide_guess(const struct guide *guide, const struct features *features, const uint64_t *points,
                 size_t count, float *merits, size_t stride) {
    float *rows = mem_alloc(count * features->count, sizeof *rows);
    size_t *unknown = mem_alloc(count, sizeof *unknown), unknown_count = 0;
    for (size_t i = 0, rank = 0; i < count; i++)
        if (index_find(&guide->by_point, points[i], &rank)) {
            merits[i * stride] = (float)merit_of(guide, &guide->sorted[rank]);
        } else {
            features_of(features, points[i], rows + unknown_count * features->count);
            unknown[unknown_count++] = i;
        }
    struct forecast forecast;
    forecast_open(&forecast, &guide->gp, rows, unknown_count, 0);
    for (size_t u = 0; u < unknown_count; u++) {
        const double merit = guide->mean_merit + MERIT_PER_SCORE * forecast.means[u];
        merits[unknown[u] * stride] = (float)fmin(fmax(merit, 0), 1);
    }
    forecast_close(&forecast);
    free(unknown);
    free(rows);
}

void guide_close(struct guide *guide) {
    free(guide->sorted);
    index_free(&guide->by_point);
    gp_close(&guide->gp);
}

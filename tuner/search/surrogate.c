#include "search/surrogate.h"

#include <stdlib.h>

#include "search/scores.h"

enum { LEAST_TO_FIT = 10, FIT_STEPS = 5, FULL_LESSONS_PER_FIT = 8 };

/* What the hints' whole range of merit is taken to be worth, until times say otherwise. */
static const double SCORE_PER_MERIT = 4;

void surrogate_open(struct surrogate *surrogate, const struct search *search) {
    *surrogate = (struct surrogate){0};
    features_open(&surrogate->features, search->pool->space);
    for (size_t h = 0; h < search->hint_count; h++)
        guide_open(PUSH(surrogate->guides, surrogate->guide_count), &search->hints[h],
                   &surrogate->features);
    gp_open(&surrogate->gp, &surrogate->features, surrogate->guide_count);
}

static void describe(const struct surrogate *surrogate, const uint64_t *points, size_t count,
                     float *rows) {
    const struct features *features = &surrogate->features;
    const size_t width = surrogate->gp.width;
    for (size_t i = 0; i < count; i++)
        features_of(features, points[i], rows + i * width);
    for (size_t g = 0; count && g < surrogate->guide_count; g++)
        guide_guess(&surrogate->guides[g], features, points, count, rows + features->count + g,
                    width);
}

/* The score before any time is known: by the guides, of which the earlier count for more. */
static double guess(const struct surrogate *surrogate, const float *rows, size_t row) {
    if (!surrogate->guide_count)
        return features_favour(&surrogate->features, rows + row * surrogate->gp.width);
    const float *merits = rows + row * surrogate->gp.width + surrogate->features.count;
    double sum = 0, shares = 0;
    for (size_t g = 0; g < surrogate->guide_count; g++) {
        sum += merits[g] / (double)(g + 1);
        shares += 1 / (double)(g + 1);
    }
    return SCORE_PER_MERIT * sum / shares;
}

static void subtract_guesses(struct surrogate *surrogate) {
    struct gp *gp = &surrogate->gp;
    double mean = 0;
    for (size_t i = 0; i < gp->count; i++)
        mean += guess(surrogate, gp->rows, i) / (double)gp->count;
    for (size_t i = 0; i < gp->count; i++)
        gp->scores[i] -= guess(surrogate, gp->rows, i) - mean;
}

/* Few times, or equal ones, say nothing of the weights; once it is full, they barely move. */
static bool is_fit_due(struct surrogate *surrogate, const struct observation *sorted,
                       size_t count) {
    if (count < LEAST_TO_FIT || sorted[0].time_us == sorted[count - 1].time_us)
        return false;
    return count < SURROGATE_MAX_OBSERVATIONS ||
           surrogate->full_lessons++ % FULL_LESSONS_PER_FIT == 0;
}

void surrogate_learn(struct surrogate *surrogate, const struct observation *sorted, size_t count) {
    struct gp *gp = &surrogate->gp;
    uint64_t *points = mem_alloc(count, sizeof *points);
    for (size_t i = 0; i < count; i++)
        points[i] = sorted[i].point;
    gp_resize(gp, count);
    describe(surrogate, points, count, gp->rows);
    score_sorted(sorted, count, gp->scores);
    subtract_guesses(surrogate);
    gp_fit(gp, is_fit_due(surrogate, sorted, count) ? FIT_STEPS : 0);
    free(points);
}

void surrogate_forecast(const struct surrogate *surrogate, const uint64_t *points, size_t count,
                        size_t assumptions, struct forecast *forecast) {
    float *rows = mem_alloc(count * surrogate->gp.width, sizeof *rows);
    describe(surrogate, points, count, rows);
    forecast_open(forecast, &surrogate->gp, rows, count, assumptions);
    for (size_t i = 0; i < count; i++)
        forecast->means[i] += (float)guess(surrogate, rows, i);
    free(rows);
}

void surrogate_close(struct surrogate *surrogate) {
    for (size_t g = 0; g < surrogate->guide_count; g++)
        guide_close(&surrogate->guides[g]);
    free(surrogate->guides);
    gp_close(&surrogate->gp);
    features_close(&surrogate->features);
}

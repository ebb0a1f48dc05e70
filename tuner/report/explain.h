/* Why a config is the answer at a size, from the trials at the nearest tuned size. */
#ifndef REPORT_EXPLAIN_H
#define REPORT_EXPLAIN_H

#include "report/bound.h"
#include "report/effects.h"
#include "report/walk.h"

/* The configs that failed in one way. */
struct rejection {
    size_t count;
    const struct stored_trial *example;
};

/* Starts zeroed. */
struct explanation {
    const struct chart *chart;
    struct size size;
    struct answer answer;
    struct survey survey;
    const struct site *site; /* the answer's station */
    struct cost cost;        /* of the answer's config there */
    size_t ties;
    const int64_t *grid;
    bool has_grid, grid_fits, has_walk;
    struct walk walk;
    const char *story; /* of how it shares out the work, where its generator tells one; or NULL */
    int64_t resident_per_sm, resident; /* threads; 0 if not known */
    double occupancy;
    struct bound bound;
    struct effect *effects;
    size_t effect_count;
    struct rejection rejections[OUTCOME_COUNT];
};

/* These three run inside the chart's transaction. */
bool explanation_load(struct db *db, const struct chart *chart, struct size size,
                      struct explanation *why, gt_error *err);
void explanation_text(struct explanation *why, struct text *out);
json_t *explanation_json(struct explanation *why);
void explanation_free(struct explanation *why);

#endif

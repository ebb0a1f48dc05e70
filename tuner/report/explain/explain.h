/* Why a config is the answer at a size, or how another fares against the winner, from the trials at
 * the nearest tuned size. */
#ifndef REPORT_EXPLAIN_EXPLAIN_H
#define REPORT_EXPLAIN_EXPLAIN_H

#include "report/bound.h"
#include "report/effects.h"
#include "report/explain/reasons.h"

/* The configs that failed in one way. */
struct rejection {
    size_t count;
    const struct stored_trial *example;
};

/* The config that was asked about. */
struct rival {
    const struct measurement *measurement; /* NULL if none was */
    const struct trial *trial;
    /* These are only for one that passed. */
    struct launch_stats launch;
    struct reason reason;
};

/* Starts zeroed. */
struct explanation {
    const struct lookup *lookup;
    struct size size;
    struct answer answer;
    struct results results;
    const struct size_results *at_size; /* the answer's tuned size */
    struct cost cost;                   /* of the answer's config there */
    size_t ties;
    struct launch_stats launch; /* of the answer */
    struct rival rival;
    struct bound bound;
    struct evidence evidence;
    struct effect *effects;
    size_t effect_count;
    struct rejection rejections[OUTCOME_COUNT];
};

/* These run inside the lookup's transaction. */
bool explanation_load(struct db *db, const struct lookup *lookup, struct size size,
                      struct explanation *why, gt_error *err);
/* Of the configs tried that have these settings, takes the one that is most like the winner. */
bool explanation_choose(struct explanation *why, const char *settings, gt_error *err);
void explanation_text(struct explanation *why, struct text *out);
json_t *explanation_json(struct explanation *why);
void explanation_free(struct explanation *why);

/* For those two. A tie is a finalist whose time the race could not tell from the winner's. */
static inline bool explanation_ties(const struct explanation *why,
                                    const struct measurement *measurement) {
    return measurement && measurement->tied && measurement != why->at_size->winner;
}
/* Why the parameter's worst value lost to its best, or why none did. Its text may be NULL. */
struct reason explanation_of_effect(struct explanation *why, const struct effect *effect);
/* launch.c: the sections on one config's launch. */
void explanation_add_launch(struct explanation *why, const struct launch_stats *launch,
                            struct text *out);

#endif

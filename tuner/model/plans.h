/* Keeps each distinct plan once. A plan is large, and thousands of trials share a few. */
#ifndef MODEL_PLANS_H
#define MODEL_PLANS_H

#include "base/index.h"
#include "model/contract.h"

/* Starts zeroed. */
struct plans {
    struct plan **items;
    size_t count;
    struct index by_hash;
};

/* The result lasts until plans_free. */
const struct plan *plans_keep(struct plans *plans, const struct plan *plan);
void plans_free(struct plans *plans);

/* One launch whose grid's axes run over the first three dimensions. */
static inline struct plan plan_of_one_step(void) {
    return (struct plan){.step_count = 1, .steps[0].covers = {1, 2, 4}};
}

#endif

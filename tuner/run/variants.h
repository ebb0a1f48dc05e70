/* The configs that a run has met, by their place in the space and by their row in the database. */
#ifndef RUN_VARIANTS_H
#define RUN_VARIANTS_H

#include "base/index.h"
#include "compile/compiler.h"
#include "db/read.h"

/* What holds for a config at every size. */
struct variant {
    uint64_t point;
    size_t number;      /* from 1; the reference is 0 */
    int64_t id;         /* in the database, or 0 */
    bool has_code;      /* in the database */
    bool code_is_fresh; /* stored by this run */
    bool ranked;        /* its place among ties was stored by this run */
    bool priced;        /* what it took to compile has been learned */
    double lag;         /* its time over the best, at the latest size that tried it; or 0 */
    const struct code *code;
};

/* Starts zeroed. */
struct variants {
    struct variant **items;
    size_t count;
    struct index by_point, by_id;
};

struct variant *variants_at(struct variants *variants, uint64_t point);
struct variant *variants_stored(const struct variants *variants, int64_t id); /* or NULL */
void variants_set_id(struct variants *variants, struct variant *variant, int64_t id);
/* Inside a transaction. A stored config that is not in the space gets no variant. */
void variants_recall(struct variants *variants, struct db *db, const struct series *series,
                     const struct space *space);
void variants_free(struct variants *variants);

#endif

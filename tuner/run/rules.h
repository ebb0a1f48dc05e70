/* Keeps what the database says of a script's constraint and launch function in step with the
 * script. A constraint is no part of the definition, so it may have changed since any trial was
 * stored, and what it says now holds on every device and in every timing mode. */
#ifndef RUN_RULES_H
#define RUN_RULES_H

#include "db/store.h"
#include "run/variants.h"

/* Starts zeroed. */
struct rules {
    const struct job *job;
    struct db *db;
    const struct series *series;
    const struct variants *variants;
    struct series *siblings; /* the definition's, this one too */
    size_t sibling_count;
    struct size *sizes; /* at which any of them has trials, or is about to */
    size_t size_count;
    struct arena arena;
};

/* These are inside a write transaction. `rules` has its first four fields. */
void rules_open(struct rules *rules, const struct size *sizes, size_t count);
/* For a size that the run had not planned. */
void rules_add_size(struct rules *rules, struct size size);
/* For a variant that is new. */
void rules_store(struct rules *rules, int64_t variant_id, const struct config *config);
/* Whether the script's constraint rules out a stored config, which need not be in the space. */
bool rules_forbid(const struct rules *rules, const char *json, struct size size);
void rules_close(struct rules *rules);

#endif

/* Says what a command has changed for applications. */
#ifndef RUN_REMARKS_H
#define RUN_REMARKS_H

#include "db/read.h"

/* A name's current series. */
struct current {
    struct series *series;
    size_t count;
};

/* The texts are gathered inside a transaction, and hold only if it commits. */
struct remarks {
    struct db *db;
    struct current before, after;
    const char **texts;
    size_t count;
    struct arena arena;
};

struct current current_read(struct remarks *remarks, const char *name);
const struct series *current_find(const struct current *current, int64_t series_id); /* or NULL */
/* What it has superseded, or that it does not answer. */
void remark_on_definition(struct remarks *remarks, const struct series *ours);
/* What callers get who name no types, or no objective. */
void remark_on_defaults(struct remarks *remarks, const struct series *ours);
/* Which other signatures stay on older code. */
void remark_on_signatures(struct remarks *remarks, const struct series *ours);
void remarks_free(struct remarks *remarks);

#endif

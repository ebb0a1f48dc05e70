/* What several schedules of the array template have in common. */
#ifndef GENERATE_SCHEDULE_H
#define GENERATE_SCHEDULE_H

#include "generate/array.h"

/* Whether the script has totals, and its large arrays are not dense across the rows. */
bool rows_are_dense(const struct job *job);
const char *cluster_refusal(const struct job *job, const struct tactic *tactic,
                            const struct sweep *sweep);
/* A block, or a cluster, for each so many rows. The tile's first side is what they take of a row
 * at once. */
void plan_by_rows(const struct tactic *tactic, const struct sweep *sweep, struct step *step);

/* The list "parts", and each of them again in "vectors" or "singles". */
void describe_parts(const struct writing *writing, const char *index, bool defers,
                    struct scope *scope);
void describe_prefetches(const struct writing *writing, struct scope *scope);
/* The cluster, and how to launch, of a kernel that plan_by_rows plans. */
void describe_row_launch(const struct writing *writing, struct scope *scope);
struct scope *add_pass(struct scope *scope, int pass);
void narrate_row_threads(const struct tactic *tactic, struct text *out);

/* The general schedule is built from these. */
void looped_emit(const struct writing *writing);
void strips_emit(const struct writing *writing);
void strips_plan(const struct job *job, const struct tactic *t, const struct sweep *sweep,
                 struct plan *result);

#endif

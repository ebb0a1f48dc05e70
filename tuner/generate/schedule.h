/* What several schedules of the array template have in common. */
#ifndef GENERATE_SCHEDULE_H
#define GENERATE_SCHEDULE_H

#include "generate/array.h"

/* Whether the script has totals, and its large arrays are not dense across the rows. */
bool rows_are_dense(const struct job *job);
bool rows_apply(const struct job *job); /* the same, and none of the totals is a scan */
/* Whether outputs for each element have to wait for the last total. */
bool finishes_apart(const struct job *job);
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
int loaded_bytes(const struct job *job); /* for each element of a row */
/* Tells the compiler to use about so many registers. */
void describe_registers(const struct writing *writing, int wanted, struct scope *scope);
/* The same for a loop, in which it would otherwise issue two loads at a time to save some. */
void describe_room_for_loads(const struct writing *writing, int others, struct scope *scope);
struct scope *add_pass(struct scope *scope, int pass);
/* The same where each pass reads the row again, and the last stores what needs no total. */
void add_looped_pass(const struct job *job, struct scope *scope, int pass);
void narrate_row_threads(const struct tactic *tactic, struct text *out);

/* array_steps.c: totals of rows that several blocks share. */
bool steps_fit(const struct job *job);
/* The plan comes with the step that walks the elements. */
void steps_plan(const struct job *job, const struct tactic *t, const struct sweep *sweep,
                struct plan *result);
void steps_emit(const struct writing *variant, const char *file,
                void (*describe)(const struct writing *, struct scope *));
/* The same template as one kernel, where no totals have to leave their block. */
void steps_emit_one(const struct writing *writing, const char *file,
                    void (*describe)(const struct writing *, struct scope *));
void steps_narrate(const struct plan *launches, struct text *out);

/* schedule_columns.c: vectors that lie across the rows. */
void columns_group(const struct job *job, struct sweep *sweep);
const char *columns_refusal(const struct job *job, const struct tactic *t,
                            const struct sweep *sweep);
void columns_plan_step(const struct tactic *t, const struct sweep *sweep, struct plan *result);
/* Sets the block, and the threads of a row, so that a block is about `bytes` wide. */
void columns_fit(const struct occasion *occasion, struct tactic *t, int block, int bytes);
int64_t columns_blocks(const struct occasion *occasion, const struct tactic *t); /* for each part */

/* schedule_scan.c */
bool scans_run_both_ways(const struct job *job);
bool scans_can_share(const struct job *job); /* a row among several blocks */
void scan_group(const struct job *job, struct sweep *sweep);
const char *scan_refusal(const struct job *job, const struct tactic *t, const struct sweep *sweep);
void scan_plan(const struct job *job, const struct tactic *t, const struct sweep *sweep,
               struct plan *result);
void scan_emit(const struct writing *writing);

/* The general schedule is built from these. */
void looped_emit(const struct writing *writing);
void strips_emit(const struct writing *writing);
void strips_plan(const struct job *job, const struct tactic *t, const struct sweep *sweep,
                 struct plan *result);

#endif

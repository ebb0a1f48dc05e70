/* What a run reads from and writes to the database. */
#ifndef RUN_JOURNAL_H
#define RUN_JOURNAL_H

#include "run/session.h"

/* Apart from what the bench fitted to the GPU. */
bool journal_same_launch(const struct plan *stored, const struct plan *wanted);
bool journal_recall(struct session *session, struct stage *stage, gt_error *err);
/* Begins a write, which fails if the run's earlier rows have been deleted meanwhile. */
void journal_begin_write(struct session *session);
/* Stores the finished trials, at once or if enough time has passed to make it worth a commit. */
bool journal_save(struct session *session, bool now, gt_error *err);
/* Stores what was found out about a size that has nothing new to race. */
bool journal_describe(struct session *session, const struct stage *stage, gt_error *err);
bool journal_settle(struct session *session, struct stage *stage, const struct entry *winner,
                    gt_error *err);
/* Brings the sizes that this run did not tune into line with the space, unless one has failed. */
bool journal_conclude(struct session *session, gt_error *err);
void journal_put_binary(struct session *session, int64_t variant_id, const struct code *code,
                        struct target target);

#endif

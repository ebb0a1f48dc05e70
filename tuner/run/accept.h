/* A run stores its results as it goes, but they answer only once they are accepted, which is the
 * last step of the command. Until then callers get what they got before. */
#ifndef RUN_ACCEPT_H
#define RUN_ACCEPT_H

#include "run/options.h"

/* Inside a transaction. Fails, with the size and the reason, unless each size that the run tuned
 * has a winner, and no size of the run would be worse served than by the current definition. */
bool accept_check(struct db *db, const struct run_result *result, gt_error *err);
/* Makes current, in one transaction, each definition of a command whose results are all acceptable.
 * A command that has `failed` anywhere replaces no other definition, so that callers never get a
 * part of an edit. */
bool accept_results(const char *db_path, const struct run_result *results, size_t count,
                    bool failed, void (*notice)(const char *text), gt_error *err);
/* For a command whose results another program has not confirmed: each size gets back the winner
 * that it had, since that program may have been the only check of the new one. The trials stay. */
bool accept_none(const char *db_path, const struct run_result *results, size_t count,
                 gt_error *err);

#endif

/* What an array script's variants keep in the workspace, and where. Only the compiler knows a
 * total's type, so the sizes here are bounds, and the kernels assert them.
 *
 * Without scans it has a slot for each part of each row, and then each row's totals. With scans it
 * has a counter, and for each pass slots for the parts and for groups of parts. */
#include "generate/schedule.h"

enum { COUNTER_BYTES = 256 };

static int value_bytes(const struct job *job, const struct total *total) {
    int bytes = total->type ? total->type->bytes * total->lanes : total->how ? 8 : 16;
    for (size_t i = 0; !total->type && i < job->argument_count; i++)
        bytes = MAX(bytes, job->arguments[i].type->bytes);
    return doubling_for(bytes, 8, 64);
}

int pass_bytes(const struct job *job, int pass) {
    int count = 0, widest = 0;
    for (const struct total *t = job->totals; t < job->totals + job->total_count; t++)
        if (t->pass == pass) {
            count++;
            widest = MAX(widest, value_bytes(job, t) * total_kind(t)->fields);
        }
    return count * widest;
}

int totals_bytes(const struct job *job) {
    int count = 0, widest = 0;
    for (const struct total *t = job->totals; t < job->totals + job->total_count; t++) {
        for (const struct total_result *r = total_kind(t)->results; r->suffix; r++)
            count++;
        widest = MAX(widest, value_bytes(job, t));
    }
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (a->role == ROLE_INOUT && !argument_is_whole(job, a)) {
            count++;
            widest = MAX(widest, a->type->bytes);
        }
    return count * widest;
}

/* A block of the columns schedule has many rows, and so takes as many slots. */
int scratch_slots(const struct job *job) {
    return schedule_columns.applies(job) ? 32 * MAX_PARTS : MAX_PARTS;
}

int64_t scratch_concluded_at(const struct job *job) {
    int widest = 0;
    for (int pass = 0; pass < array_passes(job); pass++)
        widest = MAX(widest, pass_bytes(job, pass));
    return (int64_t)scratch_slots(job) * widest;
}

/* Each word there comes with a mark of the same size. */
int64_t scratch_relay_at(const struct job *job, int pass, bool of_groups) {
    int64_t at = COUNTER_BYTES;
    for (int earlier = 0; earlier < pass; earlier++)
        at +=
            (int64_t)(RELAY_SLOTS + RELAY_SLOTS / LEAST_RELAY_SEATS) * 2 * pass_bytes(job, earlier);
    return at + (of_groups ? (int64_t)RELAY_SLOTS * 2 * pass_bytes(job, pass) : 0);
}

/* Never none with totals, since the reference takes its notes through the same parameter. */
int64_t scratch_bytes(const struct job *job) {
    if (array_scans(job))
        return scratch_relay_at(job, scans_can_share(job) ? array_passes(job) : 0, false);
    return scratch_concluded_at(job) +
           (int64_t)MIN(scratch_slots(job), MOST_SHARED_ROWS) * totals_bytes(job);
}

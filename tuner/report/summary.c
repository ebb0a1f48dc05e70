#include "report/summary.h"

#include <stdlib.h>

static void fill_row(struct db *db, struct summary *summary, struct summary_row *row) {
    struct stored_trial *trials = NULL;
    const size_t count = db_trials(db, row->tuning.id, &summary->arena, &trials);
    row->trials = trials;
    for (size_t i = 0; i < count; i++)
        if (trials[i].live)
            trials[row->trial_count++] = trials[i];
    for (const struct stored_trial *stored = trials; stored < trials + row->trial_count; stored++) {
        row->outcomes[stored->trial.outcome]++;
        row->busy += stored->trial.conditions.busy;
        row->throttled += stored->trial.conditions.throttled;
        if (stored->variant_id == row->tuning.winner_id && stored->trial.outcome == TRIAL_OK)
            row->winner = stored;
        else
            row->ties += stored->trial.standing == STANDING_TIED;
    }
    if (row->winner) {
        row->config = arena_alloc(&summary->arena, 1, sizeof *row->config);
        db_config(db, row->winner->config, &summary->arena, row->config);
    }
}

static int row_order(const void *a, const void *b) {
    return size_order(&((const struct summary_row *)a)->size,
                      &((const struct summary_row *)b)->size);
}

void summary_fill(struct db *db, struct summary *summary) {
    struct tuning *tunings = NULL;
    const size_t count = db_tunings(db, summary->series.id, &summary->arena, &tunings);
    for (size_t t = 0; !summary->of_run && t < count; t++)
        PUSH(summary->rows, summary->row_count)->size = tunings[t].size;
    mem_sort(summary->rows, summary->row_count, sizeof *summary->rows, row_order);
    for (size_t r = 0; r < summary->row_count; r++)
        for (size_t t = 0; t < count && !summary->rows[r].skipped; t++)
            if (size_equal(tunings[t].size, summary->rows[r].size)) {
                summary->rows[r].tuning = tunings[t];
                fill_row(db, summary, &summary->rows[r]);
            }
}

const struct summary_row *summary_first_won(const struct summary *summary) {
    for (size_t i = 0; i < summary->row_count; i++)
        if (summary->rows[i].winner)
            return &summary->rows[i];
    return NULL;
}

const char *summary_first_trouble(const struct summary *summary) {
    const struct summary_row *row = summary->rows;
    if (row->skipped)
        return row->skipped;
    const char *detail = row->trial_count ? row->trials[0].trial.detail : NULL;
    return detail ? detail : "no config passed";
}

double summary_gbps(const struct summary_row *row) {
    return tuning_gbps(&row->tuning, row->winner->trial.time_us);
}

double summary_peak_share(const struct summary *summary, const struct summary_row *row) {
    return peak_share(&summary->series.device, summary_gbps(row));
}

double summary_gain(const struct summary_row *row) {
    return row->tuning.naive_us / row->winner->trial.time_us;
}

void summary_free(struct summary *summary) {
    free(summary->rows);
    arena_free(&summary->arena);
}

#include "report/summary.h"

#include <stdlib.h>
#include <string.h>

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
    row->toolchain_count = db_toolchains(db, row->tuning.id, &summary->arena, &row->toolchains);
    if (row->winner) {
        row->config = arena_alloc(&summary->arena, 1, sizeof *row->config);
        db_config(db, row->winner->config, &summary->arena, row->config);
    }
}

static int row_order(const void *a, const void *b) {
    const struct summary_row *x = a, *y = b;
    const int order = size_order(&x->size, &y->size);
    return order ? order : strcmp(x->layout ? x->layout : "", y->layout ? y->layout : "");
}

static void find_verified(struct db *db, struct summary *summary) {
    struct lookup lookup = {0};
    gt_error no_winner = {0};
    lookup_load(db, &summary->series, &lookup, &no_winner);
    for (int i = 0; i < dispatch_size_count(&lookup.table); i++) {
        const struct tuning *tuning = &lookup.size_infos[i].tuning;
        struct summary_row *row =
            bsearch(&(struct summary_row){.size = tuning->size, .layout = tuning->layout},
                    summary->rows, summary->row_count, sizeof *row, row_order);
        if (row)
            row->verified = lookup_vouches(&lookup, &lookup.size_infos[i]);
    }
    error_clear(&no_winner);
    lookup_free(&lookup);
}

/* Whether the reference could tell at none of the sizes that have a winner. */
static bool is_blind(const struct summary *summary) {
    for (size_t i = 0; i < summary->row_count; i++)
        if (summary->rows[i].winner && summary->rows[i].tuning.telling != TELLING_NO)
            return false;
    return summary_first_won(summary);
}

void summary_fill(struct db *db, struct summary *summary) {
    struct tuning *tunings = NULL;
    const size_t count =
        summary->of_run ? 0 : db_tunings(db, summary->series.id, &summary->arena, &tunings);
    for (size_t t = 0; t < count; t++)
        if (!summary->only.dim[0] || size_equal(summary->only, tunings[t].size))
            *PUSH(summary->rows, summary->row_count) = (struct summary_row){
                .size = tunings[t].size, .layout = *tunings[t].layout ? tunings[t].layout : NULL};
    mem_sort(summary->rows, summary->row_count, sizeof *summary->rows, row_order);
    for (struct summary_row *row = summary->rows; row < summary->rows + summary->row_count; row++) {
        if (!row->skipped)
            db_tuning(db, summary->series.id, row->size, row->layout, &summary->arena,
                      &row->tuning);
        if (row->tuning.id)
            fill_row(db, summary, row);
    }
    if (summary->of_run && is_blind(summary))
        summary->series.verified = false;
    if (summary->series.verified && summary->row_count)
        find_verified(db, summary);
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
    return row->winner->trial.time_us > 0 ? row->tuning.naive_us / row->winner->trial.time_us : 0;
}

bool summary_is_incomplete(const struct summary_row *row) {
    return (int64_t)row->trial_count < row->tuning.allowed;
}

/* By more than the noise of small sizes, where a winner is often the same code. */
bool summary_lost_to_reference(const struct summary_row *row) {
    return row->winner && summary_gain(row) > 0 && summary_gain(row) < 0.97;
}

void summary_free(struct summary *summary) {
    free(summary->rows);
    arena_free(&summary->arena);
}

#include "report/summary.h"

#include <stdlib.h>
#include <string.h>

#include "report/table.h"

enum { MAX_SHOWN_REASONS = 5 };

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

static const struct summary_row *first_won(const struct summary *summary) {
    for (size_t i = 0; i < summary->row_count; i++)
        if (summary->rows[i].winner)
            return &summary->rows[i];
    return NULL;
}

bool summary_has_winner(const struct summary *summary) {
    return first_won(summary) != NULL;
}

const char *summary_first_trouble(const struct summary *summary) {
    const struct summary_row *row = summary->rows;
    if (row->skipped)
        return row->skipped;
    const char *detail = row->trial_count ? row->trials[0].trial.detail : NULL;
    return detail ? detail : "no config passed";
}

static double row_gbps(const struct summary_row *row) {
    return (double)row->tuning.bytes / row->winner->trial.time_us / 1e3;
}

static double row_peak_share(const struct summary *summary, const struct summary_row *row) {
    const double peak = summary->series.device.peak_gbps;
    return peak > 0 ? row_gbps(row) / peak : 0;
}

static double row_gain(const struct summary_row *row) {
    return row->tuning.naive_us / row->winner->trial.time_us;
}

static void add_figure(struct table *table, double figure, int decimals, const char *unit) {
    if (figure > 0)
        table_right(table, "%.*f%s", decimals, figure, unit);
    else
        table_right(table, "-");
}

static void add_rejected(struct table *table, const struct summary_row *row) {
    struct text counts = {0};
    for (int outcome = TRIAL_OK + 1; outcome < OUTCOME_COUNT; outcome++)
        if (row->outcomes[outcome])
            text_join(
                &counts, ", ",
                label_format("%zu %s", row->outcomes[outcome], outcome_phrases[outcome]).text);
    table_left(table, "%s", counts.length ? counts.data : "0");
    text_free(&counts);
}

static bool has_flags(const struct summary *summary) {
    for (size_t i = 0; i < summary->row_count; i++) {
        const struct summary_row *row = &summary->rows[i];
        if (row->busy || row->throttled || (row->trial_count && !row->tuning.settled))
            return true;
    }
    return false;
}

static void add_flags(struct table *table, const struct summary_row *row) {
    struct text flags = {0};
    if (!row->tuning.settled)
        text_add(&flags, "unsettled");
    if (row->busy)
        text_join(&flags, ", ", label_format("%zu busy", row->busy).text);
    if (row->throttled)
        text_join(&flags, ", ", label_format("%zu throttled", row->throttled).text);
    table_left(table, "%s", flags.length ? flags.data : "-");
    text_free(&flags);
}

static void add_row(struct table *table, const struct summary *summary,
                    const struct config *columns, const struct summary_row *row) {
    table_right(table, "%s", size_label(row->size).text);
    for (size_t i = 0; i < columns->count; i++) {
        const struct value *value =
            row->winner ? config_find(row->config, columns->settings[i].name) : NULL;
        struct text spelled = {0};
        if (value)
            value_spell(value, &spelled);
        table_right(table, "%s", value ? text_view(&spelled) : "-");
        text_free(&spelled);
    }
    if (row->winner) {
        table_right(table, "%s", label_time(row->winner->trial.time_us).text);
        table_right(table, "%.1f%%", 100 * row->winner->trial.spread);
        add_figure(table, row_gbps(row), row_gbps(row) < 100, "");
        add_figure(table, 100 * row_peak_share(summary, row), 1, "%");
        add_figure(table, row_gain(row), 2, "x");
        table_right(table, "%zu", row->ties);
    }
    for (int blank = 0; !row->winner && blank < 6; blank++)
        table_right(table, "-");
    table_right(table, "%zu", row->trial_count);
    add_rejected(table, row);
    if (has_flags(summary))
        add_flags(table, row);
    table_end_row(table);
}

static void add_table(const struct summary *summary, struct text *out) {
    const char *const headings[] = {"time",     "spread", "GB/s", "of peak",
                                    "vs naive", "ties",   "tried"};
    const struct summary_row *won = first_won(summary);
    const struct config *columns = won ? won->config : &(struct config){.count = 0};
    struct table table = {0};
    table_right(&table, "size");
    for (size_t i = 0; i < columns->count; i++)
        table_right(&table, "%s", columns->settings[i].name);
    for (size_t i = 0; i < LENGTH(headings); i++)
        table_right(&table, "%s", headings[i]);
    table_left(&table, "rejected");
    if (has_flags(summary))
        table_left(&table, "flags");
    table_end_row(&table);
    for (size_t i = 0; i < summary->row_count; i++)
        if (!summary->rows[i].skipped)
            add_row(&table, summary, columns, &summary->rows[i]);
    const bool empty = table.row == 1;
    struct text drawn = {0};
    table_finish(&table, empty ? &drawn : out);
    text_free(&drawn);
}

static void add_config_label(const char *json, struct text *out) {
    json_t *config = json_of_config(json);
    for (void *at = json_object_iter(config); at; at = json_object_iter_next(config, at)) {
        const json_t *value = json_object_iter_value(at);
        char *spelled = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        text_addf(out, "%s%s=%s", at == json_object_iter(config) ? "" : ",",
                  json_object_iter_key(at),
                  json_is_string(value) ? json_string_value(value) : spelled);
        free(spelled);
    }
    json_decref(config);
}

/* Reasons that differ only in their numbers are one reason. */
static bool same_reason(const char *a, const char *b) {
    static const char numeric[] = "0123456789.^-+e";
    for (; a && b; a++, b++) {
        a += strspn(a, numeric);
        b += strspn(b, numeric);
        if (*a != *b || !*a)
            return *a == *b;
    }
    return a == b;
}

static void add_reason(const struct summary_row *row, const struct stored_trial *stored,
                       struct text *out) {
    text_add(out, "  ");
    add_config_label(stored->config, out);
    text_addf(out, " at %s, %s:\n", size_label(row->size).text,
              outcome_phrases[stored->trial.outcome]);
    for (const char *line = stored->trial.detail; line && *line; line += *line == '\n') {
        const int length = (int)strcspn(line, "\n");
        text_addf(out, "    %.*s\n", length, line);
        line += length;
    }
}

static void add_reasons(const struct summary *summary, struct text *out) {
    const struct trial *shown[MAX_SHOWN_REASONS];
    size_t count = 0;
    for (const struct summary_row *row = summary->rows; row < summary->rows + summary->row_count;
         row++)
        for (size_t i = 0; i < row->trial_count && count < MAX_SHOWN_REASONS; i++) {
            const struct trial *trial = &row->trials[i].trial;
            bool fresh =
                trial->outcome != TRIAL_OK && summary->series.device.origin == ORIGIN_MEASURED;
            for (size_t s = 0; fresh && s < count; s++)
                fresh = shown[s]->outcome != trial->outcome ||
                        !same_reason(shown[s]->detail, trial->detail);
            if (!fresh)
                continue;
            text_add(out, count ? "" : "\nRejected, one example of each kind:\n");
            add_reason(row, &row->trials[i], out);
            shown[count++] = trial;
        }
}

void summary_text(const struct summary *summary, struct text *out) {
    add_series_title(&summary->series, out);
    text_add(out, "\n");
    add_table(summary, out);
    for (size_t i = 0; i < summary->row_count; i++)
        if (summary->rows[i].skipped)
            text_addf(out, "Skipped %s: %s.\n", size_label(summary->rows[i].size).text,
                      summary->rows[i].skipped);
    add_reasons(summary, out);
}

static json_t *rejections_json(const struct summary_row *row) {
    enum { MAX_LISTED = 100 };
    json_t *list = json_array();
    for (size_t i = 0; i < row->trial_count && json_array_size(list) < MAX_LISTED; i++) {
        const struct trial *trial = &row->trials[i].trial;
        if (trial->outcome != TRIAL_OK)
            json_array_append_new(list, json_pack("{so ss so}", "config",
                                                  json_of_config(row->trials[i].config), "outcome",
                                                  outcome_names[trial->outcome], "reason",
                                                  json_of_text(trial->detail)));
    }
    return list;
}

static json_t *row_json(const struct summary *summary, const struct summary_row *row) {
    const struct stored_trial *winner = row->winner;
    json_t *rejected = json_object();
    for (int outcome = TRIAL_OK + 1; outcome < OUTCOME_COUNT; outcome++)
        json_object_set_new(rejected, outcome_names[outcome],
                            json_integer((json_int_t)row->outcomes[outcome]));
    json_t *json = json_pack("{so so so so so so so sI sI so so}", "size", json_of_size(row->size),
                             "config", json_of_config(winner ? winner->config : NULL), "time_us",
                             json_of_number(winner ? winner->trial.time_us : 0), "spread",
                             json_of_loss(winner ? winner->trial.spread : -1), "gbps",
                             json_of_number(winner ? row_gbps(row) : 0), "peak_share",
                             json_of_number(winner ? row_peak_share(summary, row) : 0), "gain",
                             json_of_number(winner ? row_gain(row) : 0), "ties",
                             (json_int_t)row->ties, "tried", (json_int_t)row->trial_count,
                             "rejected", rejected, "rejections", rejections_json(row));
    json_object_set_new(json, "settled", json_boolean(row->tuning.settled));
    json_object_set_new(json, "flagged",
                        json_pack("{sI sI}", "busy", (json_int_t)row->busy, "throttled",
                                  (json_int_t)row->throttled));
    if (summary->of_run)
        json_object_set_new(json, "evaluated", json_integer((json_int_t)row->evaluated));
    return json;
}

json_t *summary_json(const struct summary *summary) {
    json_t *json = json_object(), *results = json_array(), *skipped = json_array();
    for (const struct summary_row *row = summary->rows; row < summary->rows + summary->row_count;
         row++)
        if (row->skipped)
            json_array_append_new(skipped, json_pack("{so so}", "size", json_of_size(row->size),
                                                     "reason", json_of_text(row->skipped)));
        else
            json_array_append_new(results, row_json(summary, row));
    json_add_series(json, &summary->series);
    json_object_set_new(json, "results", results);
    json_object_set_new(json, "skipped", skipped);
    return json;
}

void summary_free(struct summary *summary) {
    free(summary->rows);
    arena_free(&summary->arena);
}

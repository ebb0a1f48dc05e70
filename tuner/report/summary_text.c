/* A summary as the table that `run` and `list` print. */
#include <stdlib.h>
#include <string.h>

#include "report/summary.h"
#include "report/text/table.h"

enum { MAX_SHOWN_REASONS = 5 };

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

static bool is_doubted(const struct summary *summary, const struct summary_row *row) {
    return row->winner && summary->series.verified && !row->verified;
}

static bool has_flags(const struct summary *summary) {
    for (size_t i = 0; i < summary->row_count; i++) {
        const struct summary_row *row = &summary->rows[i];
        if (row->busy || row->throttled || is_doubted(summary, row) ||
            (row->trial_count && !row->tuning.settled))
            return true;
    }
    return false;
}

static void add_flags(struct table *table, const struct summary *summary,
                      const struct summary_row *row) {
    struct text flags = {0};
    if (!row->tuning.settled)
        text_add(&flags, "unsettled");
    if (is_doubted(summary, row))
        text_join(&flags, ", ", "unverified");
    if (row->busy)
        text_join(&flags, ", ", label_format("%zu busy", row->busy).text);
    if (row->throttled)
        text_join(&flags, ", ", label_format("%zu throttled", row->throttled).text);
    table_left(table, "%s", flags.length ? flags.data : "-");
    text_free(&flags);
}

static bool has_layouts(const struct summary *summary) {
    for (size_t i = 0; i < summary->row_count; i++)
        if (summary->rows[i].layout)
            return true;
    return false;
}

/* Whether a winner has a cost to show that is neither its time nor its energy; or has an energy. */
static bool has_column(const struct summary *summary, bool of_energy) {
    for (const struct summary_row *row = summary->rows; row < summary->rows + summary->row_count;
         row++)
        if (row->winner && (of_energy ? row->winner->trial.draw.energy_uj > 0
                                      : row->winner->trial.basis == BASIS_VALUE &&
                                            objective_is_function(summary->series.objective)))
            return true;
    return false;
}

/* With no row, their headings. */
static void add_costs(struct table *table, const struct summary *summary,
                      const struct summary_row *row) {
    const struct trial *trial = row && row->winner ? &row->winner->trial : &(struct trial){0};
    if (has_column(summary, false))
        table_right(table, "%s", row ? label_cost(&summary->series, trial).text : "cost");
    if (!has_column(summary, true))
        return;
    table_right(table, "%s", row ? label_energy(trial->draw.energy_uj).text : "energy");
    if (row)
        add_figure(table, 100 * trial->noise, 1, "%");
    else
        table_right(table, "noise");
    table_right(table, "%s", row ? label_power(trial->draw.watts).text : "power");
}

static void add_row(struct table *table, const struct summary *summary,
                    const struct config *columns, const struct summary_row *row, bool flagged) {
    table_right(table, "%s", size_label(row->size).text);
    if (has_layouts(summary))
        table_left(table, "%s", row->layout ? row->layout : "the script's");
    for (size_t i = 0; i < columns->count; i++) {
        const struct value *value =
            row->winner ? config_find(row->config, columns->settings[i].name) : NULL;
        struct text spelled = {0};
        if (value)
            value_spell(value, &spelled);
        table_verbatim(table, value ? text_view(&spelled) : "-");
        text_free(&spelled);
    }
    add_costs(table, summary, row);
    if (row->winner) {
        table_right(table, "%s", label_time(row->winner->trial.time_us).text);
        table_right(table, "%.1f%%", 100 * row->winner->trial.spread);
        add_figure(table, summary_gbps(row), summary_gbps(row) < 100, "");
        add_figure(table, 100 * summary_peak_share(summary, row), 1, "%");
        add_figure(table, summary_gain(row), 2, "x");
        table_right(table, "%zu", row->ties);
    }
    for (int blank = 0; !row->winner && blank < 6; blank++)
        table_right(table, "-");
    table_right(table, "%zu", row->trial_count);
    add_rejected(table, row);
    if (flagged)
        add_flags(table, summary, row);
    table_end_row(table);
}

static void add_table(const struct summary *summary, struct text *out) {
    const char *const headings[] = {"time",     "spread", "GB/s", "of peak",
                                    "vs naive", "ties",   "tried"};
    const struct summary_row *won = summary_first_won(summary);
    const struct config *columns = won ? won->config : &(struct config){.count = 0};
    struct table table = {.keys = 1 + has_layouts(summary)};
    table_right(&table, "size");
    if (has_layouts(summary))
        table_left(&table, "strides");
    for (size_t i = 0; i < columns->count; i++)
        table_right(&table, "%s", columns->settings[i].name);
    table.seam = table.column;
    add_costs(&table, summary, NULL);
    for (size_t i = 0; i < LENGTH(headings); i++)
        table_right(&table, "%s", headings[i]);
    table_left(&table, "rejected");
    const bool flagged = has_flags(summary);
    if (flagged)
        table_left(&table, "flags");
    table_end_row(&table);
    for (size_t i = 0; i < summary->row_count; i++)
        if (!summary->rows[i].skipped)
            add_row(&table, summary, columns, &summary->rows[i], flagged);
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
    add_indented(stored->trial.detail, 4, out);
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

/* Counts the rows of which something is true, and finds the first. */
static size_t find_rows(const struct summary *summary, bool (*holds)(const struct summary_row *),
                        const struct summary_row **first) {
    size_t count = 0;
    for (size_t i = summary->row_count; i-- > 0;)
        if (holds(&summary->rows[i])) {
            *first = &summary->rows[i];
            count++;
        }
    return count;
}

static struct label label_places(const struct summary_row *first, size_t count) {
    return label_format(count > 1 ? "%s, the first of %zu such sizes" : "%s",
                        size_label(first->size).text, count);
}

static void add_caveats(const struct summary *summary, struct text *out) {
    const struct summary_row *first = NULL;
    size_t count = find_rows(summary, summary_is_incomplete, &first);
    if (count)
        text_addf(out, "The search is incomplete: %zu of %lld configs %s tried at %s.\n",
                  first->trial_count, (long long)first->tuning.allowed,
                  first->trial_count == 1 ? "was" : "were", label_places(first, count).text);
    count = find_rows(summary, summary_lost_to_reference, &first);
    if (count && !*summary->series.objective)
        text_addf(out, "The winner is slower than the reference kernel at %s.\n",
                  label_places(first, count).text);
}

void summary_text(const struct summary *summary, struct text *out) {
    add_series_title(&summary->series, out);
    text_add(out, "\n");
    add_table(summary, out);
    for (size_t i = 0; i < summary->row_count; i++)
        if (summary->rows[i].skipped)
            text_addf(out, "Skipped %s: %s.\n", size_label(summary->rows[i].size).text,
                      summary->rows[i].skipped);
    add_caveats(summary, out);
    add_reasons(summary, out);
}

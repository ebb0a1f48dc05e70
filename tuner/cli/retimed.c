#include "cli/retimed.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "report/text/table.h"

static const char *const status_names[] = {"faster", "same", "slower", "skipped", "failed"};
static const char *const build_names[] = {"stored", "recompiled"};

static bool was_tried(const struct trial *trial) {
    return trial->outcome != TRIAL_OK || trial->time_us > 0;
}

static json_t *known_text(const char *text) {
    return json_of_text(*text ? text : NULL);
}

static json_t *toolchain_json(const struct stored_toolchain *toolchain) {
    return json_pack("{so so so}", "nvrtc", known_text(toolchain->nvrtc), "driver",
                     known_text(toolchain->driver), "driver_release",
                     known_text(toolchain->driver_release));
}

static json_t *trial_json(const struct trial *trial) {
    return json_pack("{so so sb sb}", "time_us", json_of_number(trial->time_us), "spread",
                     json_of_loss(trial->time_us > 0 ? trial->spread : -1), "busy",
                     trial->conditions.busy, "throttled", trial->conditions.throttled);
}

static json_t *build_json(const struct retimed *winner, enum build build) {
    const struct trial *trial = &winner->builds[build];
    if (!was_tried(trial))
        return json_null();
    json_t *json = trial_json(trial);
    const double change = round(1e4 * retimed_change(winner, build)) / 1e4;
    json_object_update_new(json, json_pack("{ss so so}", "outcome", outcome_names[trial->outcome],
                                           "reason", json_of_text(trial->detail), "change",
                                           trial->time_us > 0 ? json_real(change) : json_null()));
    return json;
}

static json_t *winner_json(const struct retimed *winner) {
    const struct tuning *tuning = &winner->tuning;
    json_t *json =
        json_pack("{so so ss so so ss so so si sb so so so}", "size", json_of_size(tuning->size),
                  "strides", *tuning->layout ? json_of_config(tuning->layout) : json_null(), "mode",
                  mode_name(winner->series.mode), "objective",
                  json_of_text(objective_shown(winner->series.objective)), "config",
                  json_of_config(winner->config), "status", status_names[retimed_status(winner)],
                  "reason", json_of_text(winner->skipped), "limit",
                  json_of_loss(winner->measurements ? winner->limit : -1), "measurements",
                  winner->measurements, "verified",
                  winner->verified && retimed_status(winner) != RETIME_FAILED, "toolchain_before",
                  toolchain_json(&winner->then), "toolchain_now", toolchain_json(&winner->now),
                  "before", trial_json(&winner->before));
    for (enum build build = 0; build < BUILD_COUNT; build++)
        json_object_set_new(json, build_names[build], build_json(winner, build));
    json_add_types(json, &winner->series);
    return json;
}

static json_t *retiming_json(const struct retiming *retiming, const size_t *counts, bool passed) {
    json_t *results = json_array(), *by_status = json_object();
    for (size_t i = 0; i < retiming->count; i++)
        json_array_append_new(results, winner_json(&retiming->winners[i]));
    for (size_t i = 0; i < LENGTH(status_names); i++)
        json_object_set_new(by_status, status_names[i], json_integer((json_int_t)counts[i]));
    return json_pack("{so so sb so so}", "kernel", json_of_text(retiming->winners->series.name),
                     "device", json_of_text(retiming->device_name), "passed", passed, "counts",
                     by_status, "results", results);
}

static char *describe_toolchain(const struct stored_toolchain *toolchain) {
    const char *compiler = toolchain->nvrtc;
    return text_format("driver %s%sfor CUDA %s, %s%s", toolchain->driver_release,
                       *toolchain->driver_release ? " " : "",
                       *toolchain->driver ? toolchain->driver : "unknown",
                       isdigit((unsigned char)*compiler) ? "NVRTC " : "",
                       *compiler ? compiler : "compiler unknown");
}

/* Sizes may have been tuned at different times, and then each line says which it is for. */
static void add_toolchains(const struct retimed *winners, size_t count, struct text *out) {
    struct arena arena = {0};
    const char **texts = arena_alloc(&arena, count, sizeof(const char *));
    for (size_t i = 0; i < count; i++)
        texts[i] = arena_own(&arena, describe_toolchain(&winners[i].then));
    for (size_t i = 0; i < count; i++) {
        struct text sizes = {0};
        size_t first = count, sharers = 0;
        for (size_t j = 0; j < count; j++)
            if (text_equal(texts[i], texts[j])) {
                text_join(&sizes, ", ", size_label(winners[j].tuning.size).text);
                first = sharers++ ? first : j;
            }
        if (first == i)
            text_addf(out, sharers < count ? "before  %s, at %s\n" : "before  %s%.0s\n", texts[i],
                      sizes.data);
        text_free(&sizes);
    }
    text_addf(out, "now     %s\n", (char *)arena_own(&arena, describe_toolchain(&winners->now)));
    arena_free(&arena);
}

static void add_build(struct table *table, const struct retimed *winner, enum build build) {
    const struct trial *trial = &winner->builds[build];
    table_right(table, "%s", label_time(trial->time_us).text);
    if (trial->time_us > 0)
        table_right(table, "%+.1f%%", 100 * retimed_change(winner, build));
    else
        table_right(table, "-");
}

static void add_row(struct table *table, const struct retimed *winner) {
    struct conditions seen = {0};
    table_right(table, "%s", size_label(winner->tuning.size).text);
    if (table->keys > 1)
        table_left(table, "%s", *winner->tuning.layout ? winner->tuning.layout : "the script's");
    table_right(table, "%s", label_time(winner->before.time_us).text);
    for (enum build build = 0; build < BUILD_COUNT; build++) {
        add_build(table, winner, build);
        conditions_add(&seen, winner->builds[build].conditions);
    }
    table_right(table, "%s",
                winner->measurements ? label_format("%.1f%%", 100 * winner->limit).text : "-");
    table_left(table, "%s%s%s%s", status_names[retimed_status(winner)],
               winner->measurements && !winner->verified ? ", unverified" : "",
               seen.busy ? ", busy" : "", seen.throttled ? ", throttled" : "");
    table_end_row(table);
}

static void add_table(const struct retimed *winners, size_t count, struct text *out) {
    const char *const headings[] = {"before", "stored", "change", "recompiled", "change", "limit"};
    struct table table = {.keys = 1};
    for (size_t i = 0; i < count; i++)
        table.keys = *winners[i].tuning.layout ? 2 : table.keys;
    table_right(&table, "size");
    if (table.keys > 1)
        table_left(&table, "strides");
    for (size_t i = 0; i < LENGTH(headings); i++)
        table_right(&table, "%s", headings[i]);
    table_left(&table, "status");
    table_end_row(&table);
    for (size_t i = 0; i < count; i++)
        add_row(&table, &winners[i]);
    table_finish(&table, out);
}

static void add_troubles(const struct retimed *winner, struct text *out) {
    const struct label size = size_label(winner->tuning.size);
    if (winner->skipped)
        text_addf(out, "Skipped %s: %s.\n", size.text, winner->skipped);
    for (enum build build = 0; build < BUILD_COUNT; build++) {
        const struct trial *trial = &winner->builds[build];
        if (trial->outcome == TRIAL_OK)
            continue;
        text_addf(out, "At %s, %s, %s:\n", size.text, build_names[build],
                  outcome_phrases[trial->outcome]);
        add_indented(trial->detail, 2, out);
    }
}

static void add_series(const struct retimed *winners, size_t count, struct text *out) {
    add_series_title(&winners->series, out);
    text_add(out, "\n");
    add_toolchains(winners, count, out);
    add_table(winners, count, out);
    for (size_t i = 0; i < count; i++)
        add_troubles(&winners[i], out);
    if (*winners->series.objective)
        text_add(out, "Only the time of these winners is compared, and not their objective.\n");
    text_add(out, "\n");
}

static int winner_order(const void *a, const void *b) {
    const struct retimed *x = a, *y = b;
    const int order = x->series.id != y->series.id ? ORDER(x->series.id, y->series.id)
                                                   : size_order(&x->tuning.size, &y->tuning.size);
    return order ? order : strcmp(x->tuning.layout, y->tuning.layout);
}

static void add_text(const struct retiming *retiming, struct text *out) {
    const struct retimed *end = retiming->winners + retiming->count;
    for (const struct retimed *first = retiming->winners, *next = first; first < end;
         first = next) {
        while (next < end && next->series.id == first->series.id)
            next++;
        add_series(first, (size_t)(next - first), out);
    }
    text_add(out, "\"stored\" is the binary that applications launch, under this driver.\n"
                  "\"recompiled\" is the same config from this compiler.\n");
}

bool report_retiming(struct args *args, const struct retiming *retiming, gt_error *err) {
    size_t counts[LENGTH(status_names)] = {0};
    struct text troubles = {0};
    mem_sort(retiming->winners, retiming->count, sizeof *retiming->winners, winner_order);
    for (size_t i = 0; i < retiming->count; i++)
        counts[retimed_status(&retiming->winners[i])]++;
    for (size_t i = RETIME_SLOWER; i < LENGTH(status_names); i++)
        if (counts[i])
            text_join(&troubles, ", ", label_format("%zu %s", counts[i], status_names[i]).text);
    const struct label all = label_count((long long)retiming->count, "winner");
    if (args->value[FLAG_JSON])
        json_finish(retiming_json(retiming, counts, !troubles.length), &args->out);
    else
        add_text(retiming, &args->out);
    if (troubles.length)
        error_set(err, ERROR_NO_RESULT, "of %s, %s; `gridtune run` with --force tunes afresh",
                  all.text, troubles.data);
    else if (!args->value[FLAG_JSON])
        text_addf(&args->out, "No regression in %s.\n", all.text);
    text_free(&troubles);
    return !err->kind;
}

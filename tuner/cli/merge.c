#include "cli/cli.h"
#include "run/final/judge.h"

static json_t *size_json(const struct merged_size *size) {
    return json_pack("{so so so so so so}", "kernel", json_of_text(size->kernel), "types",
                     json_of_types(size->types), "signature", json_of_text(size->signature),
                     "device", json_of_text(size->device), "mode", json_of_text(size->mode), "size",
                     json_of_size(size->size));
}

static json_t *to_json(const struct args *args, const struct merge_result *result) {
    json_t *unsettled = json_array(), *unaccepted = json_array();
    for (size_t i = 0; i < result->size_count; i++) {
        const struct merged_size *size = &result->sizes[i];
        if (!size->settled)
            json_array_append_new(unsettled, size_json(size));
        if (!size->accepted)
            json_array_append_new(unaccepted, size_json(size));
    }
    json_t *superseded = json_array();
    for (const struct merged_rival *r = result->rivals; r < result->rivals + result->rival_count;
         r++)
        json_array_append_new(superseded, json_pack("{so so so}", "kernel", json_of_text(r->kernel),
                                                    "definition", json_of_text(r->definition), "by",
                                                    json_of_text(r->current)));
    json_t *defaults = json_array();
    for (size_t i = 0; i < result->default_count; i++) {
        const struct merged_default *d = &result->defaults[i];
        json_array_append_new(defaults,
                              json_pack("{so so so so}", "kernel", json_of_text(d->kernel),
                                        "device", json_of_text(d->device), "was",
                                        json_of_text(d->was), "is", json_of_text(d->is)));
    }
    return json_pack("{sI sI so so so so}", "files", (json_int_t)args->operand_count, "new_trials",
                     (json_int_t)result->new_trials, "unsettled", unsettled, "unaccepted",
                     unaccepted, "superseded", superseded, "defaults", defaults);
}

/* With all that tells it from the kernel's other series. */
static void add_series(const struct merge_result *result, const struct merged_size *size,
                       struct text *out) {
    const char *label = size->types;
    for (size_t i = 0; !*label && i < result->size_count; i++)
        if (text_equal(result->sizes[i].kernel, size->kernel) &&
            !text_equal(result->sizes[i].signature, size->signature))
            label = size->signature;
    text_addf(out, *label ? "\n  %s (%s)" : "\n  %s%s", size->kernel, label);
    text_addf(out, *size->objective ? " on %s, %s, for %s:" : " on %s, %s%s:", size->device,
              size->mode, size->objective);
}

static bool is_settled(const struct merged_size *size) {
    return size->settled;
}

static bool is_accepted(const struct merged_size *size) {
    return size->accepted;
}

static void add_sizes(const struct merge_result *result,
                      bool (*is_done)(const struct merged_size *), const char *heading,
                      struct text *out) {
    const struct merged_size *last = NULL;
    for (size_t i = 0; i < result->size_count; i++) {
        const struct merged_size *size = &result->sizes[i];
        if (is_done(size))
            continue;
        text_add(out, last ? "" : heading);
        const bool starts = !last || last->series_id != size->series_id;
        if (starts)
            add_series(result, size, out);
        if (starts || !size_equal(last->size, size->size)) /* which may have several layouts */
            text_addf(out, " %s", size_label(size->size).text);
        last = size;
    }
    text_add(out, last ? "\n" : "");
}

static void add_text(struct args *args, const struct merge_result *result) {
    text_addf(&args->out, "Merged %s into %s, with %s\n",
              label_count((long long)args->operand_count, "file").text,
              (char *)arena_own(&args->arena, db_path(args->value[FLAG_DB])),
              label_count(result->new_trials, "new trial").text);
    add_sizes(result, is_settled,
              "These sizes are unsettled, since a shard is missing or no single final has "
              "compared their trials; `gridtune run` settles them:",
              &args->out);
    add_sizes(result, is_accepted,
              "No run has accepted these results, so they do not answer until a `gridtune run` of "
              "their script succeeds:",
              &args->out);
}

static bool run(struct args *args, gt_error *err) {
    struct merge_result result = {0};
    console_catch_signals();
    const bool ok = db_merge(args->value[FLAG_DB], args->operands, args->operand_count,
                             judge_merged, &result, err);
    for (const struct merged_rival *r = result.rivals; ok && r < result.rivals + result.rival_count;
         r++)
        console_noticef("%s%s%s has results of two definitions, which are never compared: %.8s "
                        "was tuned later, and supersedes %.8s",
                        r->kernel, *r->types ? " for " : "", r->types, r->current, r->definition);
    for (size_t i = 0; ok && i < result.default_count; i++)
        console_noticef("on %s, callers of %s that name no types now get %s in place of %s",
                        result.defaults[i].device, result.defaults[i].kernel, result.defaults[i].is,
                        result.defaults[i].was);
    if (ok && args->value[FLAG_JSON])
        json_finish(to_json(args, &result), &args->out);
    else if (ok)
        add_text(args, &result);
    merge_result_free(&result);
    return ok || gt_fail_within(err, "nothing was merged");
}

const struct command command_merge = {
    .name = "merge",
    .operands = "FILE...",
    .summary = "add the results of other databases to this one",
    .details = "Adds the results in each file to the database. If one file is bad, nothing is "
               "added. The order of the files does not matter, merging a file again changes "
               "nothing, and the files are only read.",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .flags = {FLAG_DB, FLAG_JSON},
    .run = run,
};

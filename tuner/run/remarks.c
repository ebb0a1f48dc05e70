#include "run/remarks.h"

#include <stdlib.h>

static PRINTF_LIKE(2) void say(struct remarks *remarks, const char *format, ...) {
    struct text text = {0};
    va_list values;
    va_start(values, format);
    text_addv(&text, format, values);
    va_end(values);
    *PUSH(remarks->texts, remarks->count) = arena_own(&remarks->arena, text.data);
}

struct current current_read(struct remarks *remarks, const char *name) {
    struct current current = {0};
    current.count = db_series(remarks->db, name, &remarks->arena, &current.series);
    return current;
}

const struct series *current_find(const struct current *current, int64_t series_id) {
    for (size_t i = 0; i < current->count; i++)
        if (current->series[i].id == series_id)
            return &current->series[i];
    return NULL;
}

void remark_on_definition(struct remarks *remarks, const struct series *ours) {
    const struct current *before = &remarks->before;
    const struct series *now = current_find(&remarks->after, ours->id), *rival = NULL;
    struct text devices = {0};
    for (const struct series *s = before->series; s < before->series + before->count; s++)
        if (series_has_script(s) && text_equal(s->signature, ours->signature) && !s->outdated &&
            s->kernel_id != ours->kernel_id) {
            rival = s;
            if (current_find(&remarks->after, s->id) &&
                !text_has_word(devices.data, s->device.name))
                text_join(&devices, ", ", s->device.name);
        }
    if (rival && now && !now->outdated)
        say(remarks, "this definition of %s (%.8s) supersedes %.8s%s%s", ours->name,
            ours->definition, rival->definition,
            devices.length ? ", which is no longer verified on " : "", text_view(&devices));
    else if (rival && (!now || now->superseded) && !current_find(before, ours->id))
        say(remarks, "this definition of %s (%.8s) %s, so %.8s stays current", ours->name,
            ours->definition, now ? "is only replayed" : "is not accepted", rival->definition);
    else if (!now && db_has_winner(remarks->db, ours->id))
        say(remarks,
            "these results for %s (%.8s) are stored but not accepted, so callers do not get them",
            ours->name, ours->definition);
    text_free(&devices);
}

/* The objective that answers callers who name none; NULL if no script has results. */
static const char *default_objective(struct remarks *remarks, struct current all,
                                     struct mode mode) {
    all.series = arena_own(&remarks->arena, mem_copy(all.series, all.count * sizeof *all.series));
    db_keep_one_objective(remarks->db, mode, all.series, &all.count);
    for (size_t i = 0; i < all.count; i++)
        if (series_has_script(&all.series[i]))
            return objective_shown(all.series[i].objective);
    return NULL;
}

static void remark_on_objective(struct remarks *remarks, const struct series *ours) {
    const char *tuned = objective_shown(ours->objective);
    const char *was = default_objective(remarks, remarks->before, ours->mode);
    const char *is = default_objective(remarks, remarks->after, ours->mode);
    if (is && !text_equal(is, tuned))
        say(remarks,
            "callers of %s that name no objective get the winners for %s; these are for those that "
            "name %s",
            ours->name, is, tuned);
    else if (was && is && !text_equal(was, is))
        say(remarks,
            "callers of %s that name no objective now get the winners for %s in place of those for "
            "%s",
            ours->name, is, was);
}

void remark_on_defaults(struct remarks *remarks, const struct series *ours) {
    const struct current *before = &remarks->before, *after = &remarks->after;
    const struct series *is = series_default(after->series, after->count, ours->device.id);
    const struct series *was = is ? series_displaced(before->series, before->count, is) : NULL;
    if (was && is->kernel_id == ours->kernel_id)
        say(remarks,
            "callers of %s that name no types now get %s in place of %s, whose definition stays "
            "for those that name it",
            is->name, db_types_label(remarks->db, is, &remarks->arena),
            db_types_label(remarks->db, was, &remarks->arena));
    if (current_find(after, ours->id))
        remark_on_objective(remarks, ours);
}

void remark_on_signatures(struct remarks *remarks, const struct series *ours) {
    const struct series *all = remarks->after.series;
    struct text labels = {0};
    for (const struct series *s = all; s < all + remarks->after.count; s++) {
        bool repeated = false;
        for (const struct series *earlier = all; earlier < s; earlier++)
            repeated |= earlier->kernel_id == s->kernel_id;
        if (!repeated && series_has_script(s) && !s->outdated &&
            !text_equal(s->signature, ours->signature) && !text_equal(s->lineage, ours->lineage))
            text_join(&labels, " and ", db_types_label(remarks->db, s, &remarks->arena));
    }
    if (labels.length)
        say(remarks,
            "%s stays on older code for %s; tune that too, or `gridtune forget` it with --types",
            ours->name, labels.data);
    text_free(&labels);
}

void remarks_free(struct remarks *remarks) {
    free(remarks->texts);
    arena_free(&remarks->arena);
}

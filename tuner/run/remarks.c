#include "run/remarks.h"

#include "db/edit.h"

static void remark_on_definition(struct session *session, const struct standing_before *before,
                                 const struct series *now) {
    const struct series *ours = session->series;
    struct text devices = {0};
    const char *definition = NULL;
    for (const struct series *s = before->series; s < before->series + before->count; s++)
        if (text_equal(s->signature, ours->signature) && !s->outdated &&
            s->kernel_id != ours->kernel_id) {
            definition = s->definition;
            if (s->device.id != ours->device.id && !text_has_word(devices.data, s->device.name))
                text_join(&devices, ", ", s->device.name);
        }
    if (definition && now && !now->outdated)
        session_notice(session, "this definition of %s (%.8s) supersedes %.8s%s%s", ours->name,
                       ours->definition, definition,
                       devices.length ? ", which is no longer verified on " : "",
                       text_view(&devices));
    text_free(&devices);
}

static void remark_on_default(struct session *session, const struct standing_before *before,
                              const struct series *all, size_t count) {
    const struct series *is = series_default(all, count, session->series->device.id);
    const struct series *was = is ? series_displaced(before->series, before->count, is) : NULL;
    if (was && is->kernel_id == session->series->kernel_id)
        session_notice(session,
                       "callers of %s that name no types now get %s in place of %s, whose "
                       "definition stays for those that name it",
                       is->name, db_types_label(session->db, is, &session->arena),
                       db_types_label(session->db, was, &session->arena));
}

/* The objective that answers callers who name none; NULL if no script has results. */
static const char *default_objective(struct session *session, const struct series *all,
                                     size_t count) {
    struct series *kept = arena_own(&session->arena, mem_copy(all, count * sizeof *all));
    db_keep_one_objective(session->db, session->series->mode, kept, &count);
    for (size_t i = 0; i < count; i++)
        if (series_has_script(&kept[i]))
            return objective_shown(kept[i].objective);
    return NULL;
}

static void remark_on_objective(struct session *session, const struct standing_before *before,
                                const struct series *all, size_t count) {
    const char *ours = objective_shown(session->series->objective);
    const char *was = default_objective(session, before->series, before->count);
    const char *is = default_objective(session, all, count);
    if (is && !text_equal(is, ours))
        session_notice(session,
                       "callers of %s that name no objective get the winners for %s; these are for "
                       "those that name %s",
                       session->series->name, is, ours);
    else if (was && is && !text_equal(was, is))
        session_notice(session,
                       "callers of %s that name no objective now get the winners for %s in place "
                       "of those for %s",
                       session->series->name, is, was);
}

static void remark_on_signatures(struct session *session, const struct series *all, size_t count) {
    const struct series *ours = session->series;
    struct text labels = {0};
    for (const struct series *s = all; s < all + count; s++) {
        bool repeated = false;
        for (const struct series *earlier = all; earlier < s; earlier++)
            repeated |= earlier->kernel_id == s->kernel_id;
        if (!repeated && series_has_script(s) && !s->outdated &&
            !text_equal(s->signature, ours->signature) && !text_equal(s->lineage, ours->lineage))
            text_join(&labels, " and ", db_types_label(session->db, s, &session->arena));
    }
    if (labels.length)
        session_notice(
            session,
            "%s stays on older code for %s; tune that too, or `gridtune forget` it with --types",
            ours->name, labels.data);
    text_free(&labels);
}

static bool differs(const char *stored, const char *present) {
    return *stored && present && *present && !text_equal(stored, present);
}

static bool is_other_toolchain(struct session *session, const struct stored_toolchain *stored) {
    const struct run_facts *facts = &session->facts;
    return differs(stored->driver, facts->driver) ||
           differs(stored->driver_release, facts->driver_release) ||
           (toolchain_find(&session->toolchain) &&
            differs(stored->nvrtc, session->toolchain.version.text));
}

static void remark_on_toolchain(struct session *session) {
    const struct run_result *result = session->result;
    for (size_t i = 0; session->bench->live && i < result->size_count; i++) {
        struct tuning tuning = {0};
        struct stored_toolchain *stored = NULL;
        if (!result->sizes[i].recalled)
            continue;
        db_tuning(session->db, session->series->id, result->sizes[i].size, result->sizes[i].layout,
                  &session->arena, &tuning);
        for (size_t t = db_toolchains(session->db, tuning.id, &session->arena, &stored); t-- > 0;)
            if (is_other_toolchain(session, &stored[t])) {
                session_notice(session,
                               "some of these results are from another toolchain, NVRTC %s and a "
                               "driver for CUDA "
                               "%s%s%s; --force measures them again",
                               stored[t].nvrtc, stored[t].driver,
                               *stored[t].driver_release ? ", " : "", stored[t].driver_release);
                return;
            }
    }
}

bool remarks_make(struct session *session, const struct standing_before *before, gt_error *err) {
    const struct series *ours = session->series, *now = NULL;
    struct series *all = NULL;
    db_begin_read(session->db);
    const size_t count = db_series(session->db, ours->name, &session->arena, &all);
    for (size_t i = 0; i < count; i++)
        now = all[i].id == ours->id ? &all[i] : now;
    if (series_has_script(ours)) {
        remark_on_definition(session, before, now);
        remark_on_default(session, before, all, count);
    }
    if (series_has_script(ours) && now && !session->options->has_default)
        remark_on_objective(session, before, all, count);
    if (series_has_script(ours) && !session->options->more_signatures)
        remark_on_signatures(session, all, count);
    remark_on_toolchain(session);
    if (db_is_pinned(session->db, ours)) /* or the table would pass for what applications get */
        session_notice(
            session,
            "%s is pinned, which overrides these winners; `gridtune pin --clear` undoes that",
            ours->name);
    return db_end(session->db, err);
}

/* Narrows a name's series to a signature or an origin. */
#include <string.h>

#include "db/read.h"
#include "db/statement.h"
#include "model/signature.h"

bool db_has_types(struct db *db, int64_t kernel_id, const char *bindings, const char *wanted,
                  bool *matches, gt_error *err) {
    struct arena arena = {0};
    struct argument *arguments = NULL;
    *matches = true;
    const size_t count = wanted ? db_arguments(db, kernel_id, &arena, &arguments) : 0;
    const bool ok = !wanted || signature_matches(wanted, bindings, arguments, count, matches, err);
    arena_free(&arena);
    return ok;
}

const char *db_types_label(struct db *db, const struct series *series, struct arena *arena) {
    struct argument *arguments = NULL;
    const size_t count = db_arguments(db, series->kernel_id, arena, &arguments);
    return arena_own(arena, signature_label(series->types, arguments, count));
}

static bool fail_unmatched(struct db *db, const struct series_filter *filter,
                           const struct series *all, size_t count, struct arena *arena,
                           gt_error *err) {
    struct text others = {0};
    for (size_t i = 0; i < count; i++) {
        const char *types = filter->types ? db_types_label(db, &all[i], arena) : "";
        const char *label = arena_own(
            arena,
            text_format("%s%s%s", types, *types && filter->origin ? " " : "",
                        filter->origin || !*types ? origin_names[all[i].device.origin] : ""));
        if (!text_has_word(text_view(&others), label))
            text_join(&others, " and ", label);
    }
    error_set(err, ERROR_NO_RESULT, "'%s' has no %s%sresults%s%s%s; it has %s", filter->name,
              filter->origin ? filter->origin : "", filter->origin ? " " : "",
              filter->types ? " for " : "", filter->types ? filter->types : "",
              filter->definition ? " from the same script and options" : "", text_view(&others));
    text_free(&others);
    return false;
}

static bool fail_objective(const struct series_filter *filter, const struct series *all,
                           size_t count, gt_error *err) {
    struct text others = {0};
    for (size_t i = 0; i < count; i++)
        if (!text_has_word(text_view(&others), objective_shown(all[i].objective)))
            text_join(&others, " and ", objective_shown(all[i].objective));
    error_set(err, ERROR_NO_RESULT, "'%s' has no results for the objective '%s'; it has %s",
              filter->name, filter->objective, text_view(&others));
    text_free(&others);
    return false;
}

/* An objective's series stays behind when its results are forgotten. */
static int claim_of(struct db *db, const struct series *series, struct mode mode) {
    return 8 * (int)db_has_winner(db, series->id) +
           4 * (mode_name(series->mode) == mode_name(mode)) + 2 * !series->superseded +
           !*series->objective;
}

void db_keep_one_objective(struct db *db, struct mode mode, struct series *series, size_t *count) {
    const char *objective = NULL;
    size_t kept = 0;
    int best = -1;
    for (const struct series *s = series; s < series + *count; s++) {
        const int claim = series_has_script(s) ? claim_of(db, s, mode) : -1;
        objective = claim > best ? s->objective : objective;
        best = MAX(best, claim);
    }
    for (size_t i = 0; i < *count; i++)
        if (!series_has_script(&series[i]) || text_equal(series[i].objective, objective))
            series[kept++] = series[i];
    *count = kept;
}

bool db_select(struct db *db, const struct series_filter *filter, struct arena *arena,
               struct series **series, size_t *count, gt_error *err) {
    struct series *all = NULL;
    const size_t total = db_series_of(db, filter->name, filter->definition, arena, &all);
    if (!total && filter->definition)
        return gt_fail_as(err, ERROR_NO_RESULT, "'%s' has no definition '%s' in %s", filter->name,
                          filter->definition, db->path);
    *series = arena_alloc(arena, total, sizeof *all);
    *count = 0;
    for (const struct series *s = all; s < all + total; s++) {
        bool matches = false;
        if (!db_has_types(db, s->kernel_id, s->types, filter->types, &matches, err))
            return false;
        if (matches &&
            (!filter->origin || text_equal(filter->origin, origin_names[s->device.origin])))
            (*series)[(*count)++] = *s;
    }
    const size_t of_any_objective = *count;
    *count = 0;
    for (size_t i = 0; i < of_any_objective; i++)
        if (objective_matches(filter->objective, (*series)[i].objective))
            (*series)[(*count)++] = (*series)[i];
    if (*count || !filter->name)
        return true;
    if (of_any_objective)
        return fail_objective(filter, *series, of_any_objective, err);
    return total ? fail_unmatched(db, filter, all, total, arena, err)
                 : db_fail_unknown(db, filter->name, err);
}

static int standing_of(const struct series *series) {
    return 2 * (series->device.origin == ORIGIN_MEASURED) + series_has_script(series);
}

/* They come by standing and then by the time of tuning, so the first of equals is the latest. */
const struct series *series_default(const struct series *all, size_t count, int64_t device_id) {
    const struct series *best = NULL;
    bool timed = false; /* then no other objective has a say */
    for (const struct series *s = all; s < all + count; s++)
        timed |=
            (!device_id || s->device.id == device_id) && series_has_script(s) && !*s->objective;
    for (const struct series *s = all; s < all + count; s++)
        if ((!device_id || s->device.id == device_id) && !(timed && *s->objective) &&
            (!best || ((device_id || standing_of(s) == standing_of(best)) &&
                       s->chosen_at_us > best->chosen_at_us)))
            best = s;
    return best;
}

/* A device with no results of its own borrowed the default of all. */
const struct series *series_displaced(const struct series *before, size_t count,
                                      const struct series *chosen) {
    const struct series *was = series_default(before, count, chosen->device.id);
    was = was ? was : series_default(before, count, 0);
    const bool rival = was && series_has_script(was) && series_has_script(chosen) &&
                       was->device.origin >= chosen->device.origin;
    return rival && !text_equal(was->signature, chosen->signature) ? was : NULL;
}

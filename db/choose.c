/* Works out which variants may answer at each size, and in each gap. Whether one is trusted for a
 * call is dispatch's to say; this sees to it that there is one for every kind of call. */
#include "db/choose.h"

#include <stdlib.h>

#include "db/read.h"
#include "db/structs.h"

/* A constraint can give every config bounds of its own, and each choice is code to load. */
enum { MOST_WITH_BOUNDS = 8 };

struct fallback {
    int64_t variant_id, width;
    int64_t failed; /* nowhere (0), elsewhere or here */
    struct rule rule;
    const struct plan *plan;
};

static bool bounds_contain(const struct bounds *a, const struct bounds *b) {
    bool contain = true;
    for (int d = 0; d < MAX_RANK; d++)
        contain &= a->least[d] <= b->least[d] &&
                   (!a->most[d] || (b->most[d] && b->most[d] <= a->most[d])) &&
                   MAX(b->multiple[d], 1) % MAX(a->multiple[d], 1) == 0;
    return contain;
}

static bool dim_group_contains(const struct dim_group *a, const struct dim_group *b) {
    return !a->dims || (a->dims == b->dims && a->least <= b->least &&
                        (!a->most || (b->most && b->most <= a->most)) &&
                        MAX(b->multiple, 1) % MAX(a->multiple, 1) == 0 &&
                        !(a->arrays & ~b->arrays) && MAX(b->align, 1) % MAX(a->align, 1) == 0);
}

static bool domain_contains(const struct domain *a, const struct domain *b) {
    bool contains = a->tied <= b->tied && bounds_contain(&a->sizes, &b->sizes) &&
                    !(a->joined & ~b->joined) && !(a->dense & ~b->dense);
    for (int i = 0; i < MAX_DIM_GROUPS; i++)
        contains &= dim_group_contains(&a->dim_groups[i], &b->dim_groups[i]);
    return contains;
}

/* How far the grid's short axes reach before they overflow. */
static bool reaches_as_far(const struct plan *a, const struct plan *b) {
    return a->steps[0].folded || (a->steps[0].tile[1] >= b->steps[0].tile[1] &&
                                  a->steps[0].tile[2] >= b->steps[0].tile[2]);
}

/* One that loops may be faster for these rows, and still slower for the longest that `b` holds. */
static bool scales_alike(const struct domain *a, const struct domain *b) {
    return a->dim_groups[0].most || !b->dim_groups[0].most;
}

/* What a smaller GPU may lack. */
struct demands {
    int64_t cluster, shared, together;
};

static struct demands demands_of(const struct plan *plan) {
    enum { PORTABLE_CLUSTER = 8, PORTABLE_SHARED = 48 << 10 };
    struct demands most = {0};
    for (const struct step *s = plan->steps; s < plan->steps + plan->step_count; s++) {
        const int64_t cluster = s->cluster[0] * s->cluster[1] * s->cluster[2];
        const int64_t blocks = s->grid[0] ? s->grid[0] * s->grid[1] * s->grid[2] : s->max_blocks;
        most.cluster = MAX(most.cluster, (cluster > 0) + (cluster > PORTABLE_CLUSTER));
        most.shared = MAX(most.shared, s->shared > PORTABLE_SHARED ? s->shared : 0);
        most.together = MAX(most.together, s->cooperative && s->waves != 1 ? blocks : 0);
    }
    return most;
}

static bool asks_for_more(const struct plan *a, const struct plan *b) {
    const struct demands x = demands_of(a), y = demands_of(b);
    return x.cluster > y.cluster || x.shared > y.shared || x.together > y.together;
}

/* Whether `a` serves every call that `b` would. */
static bool covers(const struct contract *contract, const struct fallback *a,
                   const struct fallback *b) {
    const bool at_other_sizes = contract->multiple[0] && !b->plan->domain.tied;
    if (a->width > b->width || a->plan->steps[0].listed < b->plan->steps[0].listed ||
        a->rule.reads_device > b->rule.reads_device || asks_for_more(a->plan, b->plan) ||
        (a->failed > b->failed && (at_other_sizes || a->failed > 1)))
        return false;
    return !at_other_sizes ||
           (domain_contains(&a->plan->domain, &b->plan->domain) &&
            scales_alike(&a->plan->domain, &b->plan->domain) && reaches_as_far(a->plan, b->plan) &&
            a->rule.reads_size <= b->rule.reads_size &&
            bounds_contain(&a->rule.likely, &b->rule.likely));
}

struct won_tuning {
    int64_t id, winner_id;
    double cost;
    bool linear; /* its size is a place on one line, so that there is a "between" */
};

static void choose_fallbacks(struct db *db, int64_t series_id, const struct contract *contract,
                             const struct won_tuning *here) {
    struct fallback *kept = NULL;
    size_t count = 0;
    for (struct rows rows =
             SELECT(db, "fallbacks", INT(here->id), INT(series_id), INT(here->winner_id));
         rows_next(&rows);) {
        struct fallback next = {.variant_id = rows_int(&rows)};
        const double cost = rows_real(&rows);
        next.width = rows_int(&rows);
        structs_read_rule(db, rows_text(&rows), &next.rule);
        next.plan = structs_plan(db, rows_int(&rows));
        next.failed = rows_int(&rows);
        bool needed = count < MOST_WITH_BOUNDS || !next.rule.reads_size;
        for (size_t i = 0; needed && i < count; i++)
            needed = !covers(contract, &kept[i], &next);
        if (needed)
            *PUSH(kept, count) = next;
        if (needed && next.variant_id != here->winner_id)
            RUN(db, "put_choice", INT(here->id), TEXT("fallback"), INT(next.variant_id),
                REAL(cost / here->cost - 1));
    }
    free(kept);
}

static void choose_at(struct db *db, int64_t series_id, const struct contract *contract,
                      const struct won_tuning *here, const struct won_tuning *next) {
    RUN(db, "clear_choices", INT(here->id));
    RUN(db, "put_choice", INT(here->id), TEXT("winner"), INT(here->winner_id), REAL(0));
    choose_fallbacks(db, series_id, contract, here);
    if (next && here->linear && next->linear)
        RUN(db, "choose_onward", INT(here->id), INT(series_id), REAL(here->cost), INT(next->id),
            REAL(next->cost));
}

void db_choose(struct db *db, int64_t series_id, int64_t tuning_id) {
    struct won_tuning *tunings = NULL;
    struct contract contract;
    size_t count = 0;
    db_contract(db, series_id, &contract);
    for (struct rows rows =
             SELECT(db, "won_tunings", INT(series_id), INT(tuning_id), INT(contract.flat));
         rows_next(&rows);) {
        struct won_tuning *tuning = PUSH(tunings, count);
        tuning->id = rows_int(&rows);
        tuning->winner_id = rows_int(&rows);
        tuning->cost = rows_real(&rows);
        tuning->linear = rows_int(&rows);
    }
    bool won = false;
    for (size_t i = 0; i < count; i++)
        won |= tunings[i].id == tuning_id;
    for (size_t i = 0; i < count; i++) {
        const struct won_tuning *next = i + 1 < count ? &tunings[i + 1] : NULL;
        if (!tuning_id || tunings[i].id == tuning_id || (next && (!won || next->id == tuning_id)))
            choose_at(db, series_id, &contract, &tunings[i], next);
    }
    free(tunings);
}

void db_choose_all(struct db *db, int64_t kernel_id) {
    for (struct rows rows = SELECT(db, "sibling_series", INT(kernel_id)); rows_next(&rows);)
        db_choose(db, rows_int(&rows), 0);
}

/* Loads a series into the tables that dispatch reads. */
#include <stdlib.h>

#include "db/lookup.h"
#include "db/strides.h"
#include "db/structs.h"

enum purpose { PURPOSE_WINNER, PURPOSE_ONWARD, PURPOSE_FALLBACK };
static const char *const purposes[] = {"winner", "onward", "fallback", NULL};

struct passage {
    int contender;
    bool live;
    struct trial trial;
};

/* A stop, while its routes are still being gathered. */
struct draft {
    struct tuning tuning;
    struct passage *passages;
    size_t count, ranked;
    int onward; /* a contender, or -1 */
};

struct loader {
    struct db *db;
    struct chart *chart;
    struct draft *drafts;
    size_t draft_count;
    struct contender *contenders;
    size_t contender_count;
    struct index contender_by_id;
};

static enum failure_kind kind_of(enum outcome outcome, bool here) {
    if (outcome == TRIAL_NO_LAUNCH || outcome == TRIAL_TIMEOUT)
        return outcome == TRIAL_TIMEOUT ? FAILURE_TIMEOUT : FAILURE_NO_LAUNCH;
    return here ? FAILURE_WRONG : FAILURE_WRONG_APART;
}

static void read_failures(struct loader *loader, int64_t variant_id, struct contender *contender) {
    struct chart *chart = loader->chart;
    struct failure *failures = NULL;
    size_t count = 0;
    for (struct rows rows = SELECT(loader->db, "failures", INT(variant_id), INT(chart->series.id),
                                   INT(chart->borrower_id), TEXT(mode_name(chart->series.mode)));
         rows_next(&rows);) {
        const enum outcome outcome = (enum outcome)rows_enum(&rows, outcome_names);
        const bool here = rows_int(&rows);
        *PUSH(failures, count) = (struct failure){
            contract_size(chart->routes.contract, rows_size(&rows)), kind_of(outcome, here)};
    }
    contender->failures = arena_own(&chart->arena, failures);
    contender->failure_count = (int)count;
}

/* -1 for the id 0. */
static int find_contender(struct loader *loader, int64_t variant_id) {
    struct chart *chart = loader->chart;
    size_t position = loader->contender_count;
    if (!variant_id || index_find(&loader->contender_by_id, (uint64_t)variant_id, &position))
        return variant_id ? (int)position : -1;
    index_put(&loader->contender_by_id, (uint64_t)variant_id, position);
    struct contender *contender = PUSH(loader->contenders, loader->contender_count);
    struct charted *variant = PUSH(chart->variants, chart->variant_count);
    *variant = (struct charted){variant_id, .config = "{}"};
    for (struct rows rows = SELECT(loader->db, "variant", INT(variant_id)); rows_next(&rows);) {
        variant->config = arena_string(&chart->arena, rows_text(&rows));
        contender->width = (int)rows_int(&rows);
        structs_read_rule(loader->db, rows_text(&rows), &contender->rule);
    }
    struct config config;
    db_config(loader->db, variant->config, &chart->arena, &config);
    variant->setting_count = config.count;
    variant->settings =
        arena_own(&chart->arena, mem_copy(config.settings, config.count * sizeof *config.settings));
    if (series_has_script(&chart->series))
        read_failures(loader, variant_id, contender);
    return (int)position;
}

static int find_passage(const struct draft *draft, int contender) {
    for (size_t i = 0; i < draft->count; i++)
        if (draft->passages[i].contender == contender)
            return (int)i;
    return -1;
}

/* Gives the stop a route of that contender, if it passed there. Only a pin outlasts the space. */
static bool add_route(struct loader *loader, struct draft *draft, int contender, bool pinned) {
    struct chart *chart = loader->chart;
    if (contender < 0 || find_passage(draft, contender) >= 0)
        return contender >= 0;
    const size_t before = draft->count;
    for (struct rows rows = SELECT(loader->db, "latest_trial", INT(draft->tuning.id),
                                   INT(chart->variants[contender].variant_id));
         rows_next(&rows);) {
        struct passage passage = {contender, .live = rows_int(&rows)};
        passage.trial = rows_trial(&rows, &chart->arena);
        passage.trial.plan = plans_keep(&chart->plans, passage.trial.plan);
        if (!structs_agree(chart->routes.contract, passage.trial.plan))
            db_damaged(loader->db, "plan");
        if (passage.trial.outcome == TRIAL_OK && (passage.live || pinned))
            *PUSH(draft->passages, draft->count) = passage;
    }
    return draft->count > before;
}

/* A size with no winner is no stop. */
static void add_draft(struct loader *loader, const struct tuning *tuning) {
    struct draft draft = {*tuning, .onward = -1};
    bool won = false;
    for (struct rows rows = SELECT(loader->db, "choices", INT(tuning->id)); rows_next(&rows);) {
        const enum purpose purpose = (enum purpose)rows_enum(&rows, purposes);
        if (!won && purpose != PURPOSE_WINNER)
            continue;
        const int contender = find_contender(loader, rows_int(&rows));
        if (purpose == PURPOSE_ONWARD)
            draft.onward = contender;
        else
            won |= add_route(loader, &draft, contender, false);
    }
    draft.ranked = draft.count;
    if (won && size_elements(tuning->size) > 0)
        *PUSH(loader->drafts, loader->draft_count) = draft;
    else
        free(draft.passages);
}

static void add_landmark(struct landmarks *marks, struct size size) {
    struct size *sizes = (struct size *)marks->sizes;
    size_t count = (size_t)marks->count;
    *PUSH(sizes, count) = size;
    *marks = (struct landmarks){sizes, (int)count,
                                (count == 1 || marks->linear) && size_rank(size) == 1};
}

static void add_drafts(struct loader *loader) {
    struct chart *chart = loader->chart;
    struct tuning *tunings = NULL;
    const size_t count = db_tunings(loader->db, chart->series.id, &chart->arena, &tunings);
    for (size_t i = 0; i < count; i++)
        if (!*tunings[i].layout)
            add_draft(loader, &tunings[i]);
    const size_t scripted = loader->draft_count;
    for (size_t i = 0; i < count; i++)
        if (*tunings[i].layout)
            add_draft(loader, &tunings[i]);
    for (size_t i = 0; i < loader->draft_count; i++) {
        struct draft *draft = &loader->drafts[i];
        add_landmark(&chart->routes.tuned,
                     contract_size(chart->routes.contract, draft->tuning.size));
        if (i + 1 == loader->draft_count || !add_route(loader, draft, draft->onward, false) ||
            !add_route(loader, draft + 1, draft->onward, false))
            draft->onward = -1;
    }
    chart->routes.recorded = (int)(loader->draft_count - scripted);
    chart->routes.beyond = scripted ? chart->routes.recorded : 0;
    chart->routes.tuned.count -= chart->routes.beyond;
}

static void read_pins(struct loader *loader) {
    struct chart *chart = loader->chart;
    struct routes *routes = &chart->routes;
    struct pin *lists[2] = {0};
    size_t counts[2] = {0};
    for (struct rows rows = SELECT(loader->db, "pins", SERIES_OF_PIN(&chart->series),
                                   INT(chart->series.kernel_id));
         rows_next(&rows);) {
        const bool around = rows_int(&rows);
        const struct size size = rows_size(&rows);
        struct pin *pin = PUSH(lists[around], counts[around]);
        pin->at = find_contender(loader, rows_int(&rows));
        pin->above = find_contender(loader, rows_int(&rows));
        add_landmark(around ? &routes->anchored : &routes->pinned,
                     size.dim[0] ? contract_size(chart->routes.contract, size) : size_1d(1));
    }
    routes->pins = arena_own(&chart->arena, lists[0]);
    routes->anchors = arena_own(&chart->arena, lists[1]);
}

/* What is pinned at a size gets routes at the stops on either side, or failing that at all. */
static void route_pin(struct loader *loader, struct size size, bool *sought_everywhere) {
    const struct routes *routes = &loader->chart->routes;
    const struct call call = call_of(routes->contract, size, NULL);
    const int contender = routes_pinned(routes, &call);
    if (contender < 0)
        return;
    const struct place place = place_of(&routes->tuned, &call);
    bool found = add_route(loader, &loader->drafts[place.nearest], contender, true);
    found |= place.other >= 0 && add_route(loader, &loader->drafts[place.other], contender, true);
    for (size_t i = 0; !found && !sought_everywhere[contender] && i < loader->draft_count; i++)
        add_route(loader, &loader->drafts[i], contender, true);
    sought_everywhere[contender] |= !found;
}

/* Every stretch of sizes with one pin and one pair of stops begins or ends beside a landmark. */
static void route_pins(struct loader *loader) {
    const struct routes *routes = &loader->chart->routes;
    const struct landmarks *const lists[] = {&routes->tuned, &routes->pinned, &routes->anchored};
    bool *sought = arena_alloc(&loader->chart->arena, loader->contender_count, sizeof *sought);
    for (size_t l = 0; routes->pinned.count + routes->anchored.count && l < LENGTH(lists); l++)
        for (int i = 0; i < lists[l]->count; i++)
            for (int step = -lists[l]->linear; step <= lists[l]->linear; step++) {
                struct size size = lists[l]->sizes[i];
                size.dim[0] += step;
                route_pin(loader, size, sought);
            }
}

static const int64_t *read_counts(struct chart *chart, const struct tuning *tuning) {
    int64_t *counts = arena_alloc(&chart->arena, chart->argument_count, sizeof *counts);
    char *end = (char *)tuning->counts;
    for (size_t i = 0; i < chart->argument_count && *end; i++) {
        counts[i] = strtoll(end + 1, &end, 10);
        if (counts[i] != size_elements(tuning->size))
            chart->routes.follows_size &= ~((uint64_t)1 << i);
    }
    return counts;
}

static int route_index(const struct draft *draft, int first, int contender) {
    return contender < 0 ? -1 : first + find_passage(draft, contender);
}

static void lay_out(struct loader *loader) {
    struct chart *chart = loader->chart;
    size_t total = 0;
    for (size_t i = 0; i < loader->draft_count; i++)
        total += loader->drafts[i].count;
    struct stop *stops = arena_alloc(&chart->arena, loader->draft_count, sizeof *stops);
    struct route *routes = arena_alloc(&chart->arena, total, sizeof *routes);
    chart->station_count = (size_t)chart->routes.tuned.count;
    chart->stations = arena_alloc(&chart->arena, loader->draft_count, sizeof *chart->stations);
    chart->picks = arena_alloc(&chart->arena, total, sizeof *chart->picks);
    int at = 0;
    for (int s = 0; s < (int)loader->draft_count; s++) {
        const struct draft *draft = &loader->drafts[s];
        chart->stations[s] = (struct station){draft->tuning, &chart->picks[at]};
        stops[s] = (struct stop){
            at,
            (int)draft->ranked,
            (int)draft->count,
            route_index(draft, at, s ? draft[-1].onward : -1),
            route_index(draft, at, draft->onward),
            read_counts(chart, &draft->tuning),
            strides_marks(chart->routes.contract, draft->tuning.size, draft->tuning.strides)};
        for (const struct passage *p = draft->passages; p < draft->passages + draft->count;
             p++, at++) {
            const double loss = trial_cost(&p->trial) / trial_cost(&draft->passages->trial) - 1;
            routes[at] =
                (struct route){p->contender, s, p->trial.plan, loss > 0 ? loss : 0, p->live, false};
            chart->picks[at] =
                (struct pick){&chart->variants[p->contender], &chart->stations[s], p->trial};
        }
    }
    chart->routes.stops = stops;
    chart->routes.routes = routes;
    chart->routes.route_count = at;
    chart->routes.contenders = loader->contenders;
    for (int i = 0; i < at; i++)
        routes[i].plain = route_is_plain(&chart->routes, &routes[i]);
}

bool chart_load(struct db *db, const struct series *series, struct chart *chart, gt_error *err) {
    struct loader loader = {.db = db, .chart = chart};
    struct contract *contract = arena_alloc(&chart->arena, 1, sizeof *contract);
    chart->series = *series;
    chart->argument_count = db_arguments(db, series->kernel_id, &chart->arena, &chart->arguments);
    db_contract(db, series->id, contract);
    if ((size_t)contract->argument_count != chart->argument_count)
        db_damaged(db, "contract");
    chart->routes = (struct routes){contract, .follows_size = UINT64_MAX};
    add_drafts(&loader);
    if (loader.draft_count) {
        read_pins(&loader);
        route_pins(&loader);
        lay_out(&loader);
    }
    chart->routes.contenders = arena_own(&chart->arena, loader.contenders);
    for (size_t i = 0; i < loader.draft_count; i++)
        free(loader.drafts[i].passages);
    free(loader.drafts);
    index_free(&loader.contender_by_id);
    return chart->station_count > 0 || db_fail_unknown(db, series->name, err);
}

void chart_free(struct chart *chart) {
    free((void *)chart->routes.tuned.sizes);
    free((void *)chart->routes.pinned.sizes);
    free((void *)chart->routes.anchored.sizes);
    free(chart->variants);
    plans_free(&chart->plans);
    arena_free(&chart->arena);
    memset(chart, 0, sizeof *chart);
}

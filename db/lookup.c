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

/* A tuned size, while its entries are still being gathered. */
struct draft {
    struct tuning tuning;
    struct passage *passages;
    size_t count, ranked;
    int onward; /* a contender, or -1 */
};

struct loader {
    struct db *db;
    struct lookup *lookup;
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
    struct lookup *lookup = loader->lookup;
    struct failure *failures = NULL;
    size_t count = 0;
    for (struct rows rows = SELECT(loader->db, "failures", INT(variant_id), INT(lookup->series.id),
                                   INT(lookup->borrower_id), TEXT(mode_name(lookup->series.mode)));
         rows_next(&rows);) {
        const enum outcome outcome = (enum outcome)rows_enum(&rows, outcome_names);
        const bool here = rows_int(&rows);
        *PUSH(failures, count) = (struct failure){
            contract_size(lookup->table.contract, rows_size(&rows)), kind_of(outcome, here)};
    }
    contender->failures = arena_own(&lookup->arena, failures);
    contender->failure_count = (int)count;
}

/* -1 for the id 0. */
static int find_contender(struct loader *loader, int64_t variant_id) {
    struct lookup *lookup = loader->lookup;
    size_t position = loader->contender_count;
    if (!variant_id || index_find(&loader->contender_by_id, (uint64_t)variant_id, &position))
        return variant_id ? (int)position : -1;
    index_put(&loader->contender_by_id, (uint64_t)variant_id, position);
    struct contender *contender = PUSH(loader->contenders, loader->contender_count);
    struct variant_info *variant = PUSH(lookup->variants, lookup->variant_count);
    *variant = (struct variant_info){variant_id, .config = "{}"};
    for (struct rows rows = SELECT(loader->db, "variant", INT(variant_id)); rows_next(&rows);) {
        variant->config = arena_string(&lookup->arena, rows_text(&rows));
        contender->width = (int)rows_int(&rows);
        structs_read_rule(loader->db, rows_text(&rows), &contender->rule);
    }
    struct config config;
    db_config(loader->db, variant->config, &lookup->arena, &config);
    variant->setting_count = config.count;
    variant->settings = arena_own(
        &lookup->arena, mem_copy(config.settings, config.count * sizeof *config.settings));
    if (series_has_script(&lookup->series))
        read_failures(loader, variant_id, contender);
    return (int)position;
}

static int find_passage(const struct draft *draft, int contender) {
    for (size_t i = 0; i < draft->count; i++)
        if (draft->passages[i].contender == contender)
            return (int)i;
    return -1;
}

/* Gives the tuned size an entry of that contender, if it passed there. Only a pin outlasts the
 * space. */
static bool add_entry(struct loader *loader, struct draft *draft, int contender, bool pinned) {
    struct lookup *lookup = loader->lookup;
    if (contender < 0 || find_passage(draft, contender) >= 0)
        return contender >= 0;
    const size_t before = draft->count;
    for (struct rows rows = SELECT(loader->db, "latest_trial", INT(draft->tuning.id),
                                   INT(lookup->variants[contender].variant_id));
         rows_next(&rows);) {
        struct passage passage = {contender, .live = rows_int(&rows)};
        passage.trial = rows_trial(&rows, &lookup->arena);
        passage.trial.plan = plans_keep(&lookup->plans, passage.trial.plan);
        if (!structs_agree(lookup->table.contract, passage.trial.plan))
            db_damaged(loader->db, "plan");
        if (passage.trial.outcome == TRIAL_OK && (passage.live || pinned))
            *PUSH(draft->passages, draft->count) = passage;
    }
    return draft->count > before;
}

/* A size with no winner stays out of the table. */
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
            won |= add_entry(loader, &draft, contender, false);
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
    struct lookup *lookup = loader->lookup;
    struct tuning *tunings = NULL;
    const size_t count = db_tunings(loader->db, lookup->series.id, &lookup->arena, &tunings);
    for (size_t i = 0; i < count; i++)
        if (!*tunings[i].layout)
            add_draft(loader, &tunings[i]);
    const size_t scripted = loader->draft_count;
    for (size_t i = 0; i < count; i++)
        if (*tunings[i].layout)
            add_draft(loader, &tunings[i]);
    for (size_t i = 0; i < loader->draft_count; i++) {
        struct draft *draft = &loader->drafts[i];
        add_landmark(&lookup->table.tuned,
                     contract_size(lookup->table.contract, draft->tuning.size));
        if (i + 1 == loader->draft_count || !add_entry(loader, draft, draft->onward, false) ||
            !add_entry(loader, draft + 1, draft->onward, false))
            draft->onward = -1;
    }
    lookup->table.recorded = (int)(loader->draft_count - scripted);
    lookup->table.beyond = scripted ? lookup->table.recorded : 0;
    lookup->table.tuned.count -= lookup->table.beyond;
}

static void read_pins(struct loader *loader) {
    struct lookup *lookup = loader->lookup;
    struct dispatch_table *table = &lookup->table;
    struct pin *lists[2] = {0};
    size_t counts[2] = {0};
    for (struct rows rows = SELECT(loader->db, "pins", SERIES_OF_PIN(&lookup->series),
                                   INT(lookup->series.kernel_id));
         rows_next(&rows);) {
        const bool around = rows_int(&rows);
        const struct size size = rows_size(&rows);
        struct pin *pin = PUSH(lists[around], counts[around]);
        pin->at = find_contender(loader, rows_int(&rows));
        pin->above = find_contender(loader, rows_int(&rows));
        add_landmark(around ? &table->anchored : &table->pinned,
                     size.dim[0] ? contract_size(lookup->table.contract, size) : size_1d(1));
    }
    table->pins = arena_own(&lookup->arena, lists[0]);
    table->anchors = arena_own(&lookup->arena, lists[1]);
}

/* What is pinned at a size gets entries at the tuned sizes on either side, or failing that at
 * all. */
static void add_pin_entries(struct loader *loader, struct size size, bool *sought_everywhere) {
    const struct dispatch_table *table = &loader->lookup->table;
    const struct call call = call_of(table->contract, size, NULL);
    const int contender = dispatch_pinned(table, &call);
    if (contender < 0)
        return;
    const struct place place = place_of(&table->tuned, &call);
    bool found = add_entry(loader, &loader->drafts[place.nearest], contender, true);
    found |= place.other >= 0 && add_entry(loader, &loader->drafts[place.other], contender, true);
    for (size_t i = 0; !found && !sought_everywhere[contender] && i < loader->draft_count; i++)
        add_entry(loader, &loader->drafts[i], contender, true);
    sought_everywhere[contender] |= !found;
}

/* Every stretch of sizes with one pin and one pair of tuned sizes begins or ends beside a
 * landmark. */
static void add_all_pin_entries(struct loader *loader) {
    const struct dispatch_table *table = &loader->lookup->table;
    const struct landmarks *const lists[] = {&table->tuned, &table->pinned, &table->anchored};
    bool *sought = arena_alloc(&loader->lookup->arena, loader->contender_count, sizeof *sought);
    for (size_t l = 0; table->pinned.count + table->anchored.count && l < LENGTH(lists); l++)
        for (int i = 0; i < lists[l]->count; i++)
            for (int step = -lists[l]->linear; step <= lists[l]->linear; step++) {
                struct size size = lists[l]->sizes[i];
                size.dim[0] += step;
                add_pin_entries(loader, size, sought);
            }
}

static const int64_t *read_counts(struct lookup *lookup, const struct tuning *tuning) {
    int64_t *counts = arena_alloc(&lookup->arena, lookup->argument_count, sizeof *counts);
    char *end = (char *)tuning->counts;
    for (size_t i = 0; i < lookup->argument_count && *end; i++) {
        counts[i] = strtoll(end + 1, &end, 10);
        if (counts[i] != size_elements(tuning->size))
            lookup->table.follows_size &= ~((uint64_t)1 << i);
    }
    return counts;
}

static int entry_index(const struct draft *draft, int first, int contender) {
    return contender < 0 ? -1 : first + find_passage(draft, contender);
}

static void lay_out(struct loader *loader) {
    struct lookup *lookup = loader->lookup;
    size_t total = 0;
    for (size_t i = 0; i < loader->draft_count; i++)
        total += loader->drafts[i].count;
    struct tuned_size *by_size = arena_alloc(&lookup->arena, loader->draft_count, sizeof *by_size);
    struct dispatch_entry *table = arena_alloc(&lookup->arena, total, sizeof *table);
    lookup->size_info_count = (size_t)lookup->table.tuned.count;
    lookup->size_infos =
        arena_alloc(&lookup->arena, loader->draft_count, sizeof *lookup->size_infos);
    lookup->picks = arena_alloc(&lookup->arena, total, sizeof *lookup->picks);
    int at = 0;
    for (int s = 0; s < (int)loader->draft_count; s++) {
        const struct draft *draft = &loader->drafts[s];
        lookup->size_infos[s] = (struct size_info){draft->tuning, &lookup->picks[at]};
        by_size[s] = (struct tuned_size){
            at,
            (int)draft->ranked,
            (int)draft->count,
            entry_index(draft, at, s ? draft[-1].onward : -1),
            entry_index(draft, at, draft->onward),
            read_counts(lookup, &draft->tuning),
            strides_marks(lookup->table.contract, draft->tuning.size, draft->tuning.strides)};
        for (const struct passage *p = draft->passages; p < draft->passages + draft->count;
             p++, at++) {
            const double loss = trial_cost(&p->trial) / trial_cost(&draft->passages->trial) - 1;
            table[at] = (struct dispatch_entry){p->contender,        s,       p->trial.plan,
                                                loss > 0 ? loss : 0, p->live, false};
            lookup->picks[at] =
                (struct pick){&lookup->variants[p->contender], &lookup->size_infos[s], p->trial};
        }
    }
    lookup->table.by_size = by_size;
    lookup->table.entries = table;
    lookup->table.entry_count = at;
    lookup->table.contenders = loader->contenders;
    for (int i = 0; i < at; i++)
        table[i].plain = entry_is_plain(&lookup->table, &table[i]);
}

bool lookup_load(struct db *db, const struct series *series, struct lookup *lookup, gt_error *err) {
    struct loader loader = {.db = db, .lookup = lookup};
    struct contract *contract = arena_alloc(&lookup->arena, 1, sizeof *contract);
    lookup->series = *series;
    lookup->argument_count =
        db_arguments(db, series->kernel_id, &lookup->arena, &lookup->arguments);
    db_contract(db, series->id, contract);
    if ((size_t)contract->argument_count != lookup->argument_count)
        db_damaged(db, "contract");
    lookup->table = (struct dispatch_table){contract, .follows_size = UINT64_MAX};
    add_drafts(&loader);
    if (loader.draft_count) {
        read_pins(&loader);
        add_all_pin_entries(&loader);
        lay_out(&loader);
    }
    lookup->table.contenders = arena_own(&lookup->arena, loader.contenders);
    for (size_t i = 0; i < loader.draft_count; i++)
        free(loader.drafts[i].passages);
    free(loader.drafts);
    index_free(&loader.contender_by_id);
    return lookup->size_info_count > 0 || db_fail_unknown(db, series->name, err);
}

void lookup_free(struct lookup *lookup) {
    free((void *)lookup->table.tuned.sizes);
    free((void *)lookup->table.pinned.sizes);
    free((void *)lookup->table.anchored.sizes);
    free(lookup->variants);
    plans_free(&lookup->plans);
    arena_free(&lookup->arena);
    memset(lookup, 0, sizeof *lookup);
}

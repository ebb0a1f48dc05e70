#include "run/rules.h"

#include <stdlib.h>

#include "base/index.h"
#include "db/choose.h"
#include "generate/axes.h"
#include "generate/codegen.h"
#include "generate/rule.h"

static void widen(struct rule *rule, const struct rule *other) {
    struct bounds *likely = &rule->likely;
    rule->reads_size |= other->reads_size;
    rule->most_shared = MAX(rule->most_shared, other->most_shared);
    for (int d = 0; d < MAX_RANK; d++) {
        likely->least[d] = MIN(likely->least[d], other->likely.least[d]);
        likely->most[d] = likely->most[d] && other->likely.most[d]
                              ? MAX(likely->most[d], other->likely.most[d])
                              : 0;
        likely->multiple[d] = MIN(likely->multiple[d], other->likely.multiple[d]);
    }
}

/* One rule serves every device. */
static struct rule find_rule(const struct rules *rules, const struct config *config) {
    struct rule rule =
        rule_find(rules->job, config, &rules->series->device, rules->sizes, rules->size_count);
    for (size_t i = 0; rule.reads_device && i < rules->sibling_count; i++) {
        const struct device *device = &rules->siblings[i].device;
        if (device->id == rules->series->device.id)
            continue;
        const struct rule other =
            rule_find(rules->job, config, device, rules->sizes, rules->size_count);
        widen(&rule, &other);
    }
    return rule;
}

void rules_store(struct rules *rules, int64_t variant_id, const struct config *config) {
    const struct rule rule = find_rule(rules, config);
    db_put_rule(rules->db, variant_id, &rule);
}

/* A config from an earlier space may lack a parameter that the script's functions now read. */
static void read_config(const struct rules *rules, const char *json, struct arena *arena,
                        struct config *config) {
    const struct space *space = &rules->job->space;
    db_config(rules->db, json, arena, config);
    axes_add_defaults(rules->job, config);
    for (size_t i = 0; i < space->count && config->count < LENGTH(config->settings); i++)
        if (!config_find(config, space->axes[i].name))
            config_set(config, space->axes[i].name, space->axes[i].values[0]);
}

static bool forbids(const struct rules *rules, const struct config *config,
                    const struct device *device, struct size size) {
    bool allowed = true;
    gt_error unasked = {0};
    const bool asked = job_constraint(rules->job, config, device, size, &allowed, &unasked);
    error_clear(&unasked);
    return asked && !allowed;
}

bool rules_forbid(const struct rules *rules, const char *json, struct size size) {
    struct arena arena = {0};
    struct config config;
    read_config(rules, json, &arena, &config);
    const bool forbidden = forbids(rules, &config, &rules->series->device, size);
    arena_free(&arena);
    return forbidden;
}

/* To drop a config, from the space or by the constraint, is not to lift its restriction. */
static struct rule revise(const struct rules *rules, const struct stored_variant *stored,
                          const struct config *config) {
    struct rule rule = find_rule(rules, config);
    const bool reads_device = rule.reads_device || stored->rule.reads_device;
    if ((stored->rule.reads_size || stored->rule.reads_device) &&
        (!variants_stored(rules->variants, stored->id) ||
         forbids(rules, config, &rules->series->device, rules->sizes[0]))) {
        rule = rule.reads_size ? rule : stored->rule;
        rule.reads_device = reads_device;
    }
    return rule;
}

/* A run's own sizes are seen to as it goes. */
static void retire_forbidden(struct rules *rules, const struct series *sibling,
                             const struct index *restricted) {
    struct arena arena = {0};
    struct tuning *tunings = NULL;
    for (size_t t = db_tunings(rules->db, sibling->id, &arena, &tunings); t-- > 0;) {
        struct stored_trial *trials = NULL;
        bool changed = false;
        for (size_t i = db_trials(rules->db, tunings[t].id, &arena, &trials); i-- > 0;) {
            struct config config;
            if (!trials[i].live || !index_find(restricted, (uint64_t)trials[i].variant_id, NULL))
                continue;
            read_config(rules, trials[i].config, &arena, &config);
            if (forbids(rules, &config, &sibling->device, tunings[t].size)) {
                db_set_live(rules->db, tunings[t].id, trials[i].variant_id, false);
                changed = true;
            }
        }
        if (changed)
            db_reelect(rules->db, sibling->id, tunings[t].id);
    }
    arena_free(&arena);
}

static void review(struct rules *rules) {
    struct arena arena = {0};
    struct index restricted = {0};
    struct stored_variant *stored = NULL;
    bool changed = false;
    for (size_t i = db_variants(rules->db, rules->series, &arena, &stored); i-- > 0;) {
        struct config config;
        read_config(rules, stored[i].config, &arena, &config);
        const struct rule rule = revise(rules, &stored[i], &config);
        changed |= memcmp(&rule, &stored[i].rule, sizeof rule) != 0 &&
                   db_put_rule(rules->db, stored[i].id, &rule);
        if (rule.reads_size || rule.reads_device)
            index_put(&restricted, (uint64_t)stored[i].id, 0);
    }
    for (size_t i = 0; restricted.count && i < rules->sibling_count; i++)
        if (rules->siblings[i].id != rules->series->id)
            retire_forbidden(rules, &rules->siblings[i], &restricted);
    if (changed)
        db_choose_all(rules->db, rules->series->kernel_id);
    index_free(&restricted);
    arena_free(&arena);
}

void rules_open(struct rules *rules, const struct size *sizes, size_t count) {
    for (size_t i = 0; i < count; i++)
        *PUSH(rules->sizes, rules->size_count) = sizes[i];
    if (!job_has_code(rules->job))
        return;
    rules->sibling_count =
        db_siblings(rules->db, rules->series->kernel_id, &rules->arena, &rules->siblings);
    for (size_t s = 0; s < rules->sibling_count; s++) {
        struct tuning *tunings = NULL;
        for (size_t t = db_tunings(rules->db, rules->siblings[s].id, &rules->arena, &tunings);
             t-- > 0;)
            *PUSH(rules->sizes, rules->size_count) = tunings[t].size;
    }
    rules->size_count = sizes_sort(rules->sizes, rules->size_count);
    review(rules);
}

void rules_add_size(struct rules *rules, struct size size) {
    *PUSH(rules->sizes, rules->size_count) = size;
    review(rules);
}

void rules_close(struct rules *rules) {
    free(rules->sizes);
    arena_free(&rules->arena);
}

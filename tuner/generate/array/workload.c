#include "generate/array/workload.h"

#include "dispatch/domain.h"
#include "generate/array/plans.h"
#include "generate/array/presets.h"
#include "generate/array/runs.h"

/* What a kernel may need for its totals, besides the shared memory that its plan asks for. */
enum { STATIC_SHARED = 2 << 10 };

struct loop_nest workload_nest(const struct workload *w, struct schedule s) {
    schedule_settle(w->problem, &s);
    return nest_of(w->problem, &s);
}

bool workload_suits(const struct workload *w, struct schedule s) {
    struct plan plan;
    schedule_settle(w->problem, &s);
    if (s.vectors > MAX_VECTORS || schedule_refusal(w->problem, &s))
        return false;
    schedule_plan(w->problem, &s, &w->call->extents, &plan);
    return (!plan.steps[0].cluster[0] || w->device->arch >= 90) &&
           (!plan.steps[0].shared ||
            plan.steps[0].shared + STATIC_SHARED <= w->device->shared_per_block) &&
           domain_holds(w->problem->contract, &plan.domain, w->call);
}

static bool same_settings(struct schedule a, struct schedule b) {
    bool same = size_equal(a.exact, b.exact);
    for (int setting = 0; setting < SETTING_COUNT; setting++)
        same &= *schedule_setting(&a, setting) == *schedule_setting(&b, setting);
    return same;
}

static bool has_value(struct schedule *s, int setting, const struct value *value) {
    struct size exact;
    if (setting < SETTING_COUNT)
        return setting_number(setting, value) == *schedule_setting(s, setting);
    size_parse_exact(value->text, &exact);
    return size_equal(exact, s->exact);
}

/* A setting that the schedule overrules may not be in the space, and there any value serves. */
bool workload_config(const struct workload *w, struct schedule s, struct config *config) {
    config->count = 0;
    for (int setting = 0; array_axes[setting].name; setting++) {
        const struct axis *axis = space_find(w->space, array_axes[setting].name);
        for (size_t v = 0; axis && v < axis->count; v++)
            if (v == 0 || has_value(&s, setting, &axis->values[v]))
                config_set(config, axis->name, axis->values[v]);
    }
    const struct axis *order = space_find(w->space, ORDER_PARAMETER);
    if (order)
        config_set(config, order->name, order->values[0]);
    return same_settings(schedule_of(w->problem, config), s);
}

static bool is_given(const struct workload *w, const char *name) {
    const struct axis *axis = space_find(w->space, name);
    return axis && axis->line;
}

bool workload_is_exact(const struct workload *w) {
    const struct axis *axis = space_find(w->space, EXACT_PARAMETER);
    bool is_exact = axis && axis->line;
    for (size_t v = 0; is_exact && v < axis->count; v++)
        is_exact = !text_equal(axis->values[v].text, EXACT_ANY);
    return is_exact;
}

/* What the script leaves open gives way to what it says. */
static void offer_fitted(struct workload *w, struct schedule s) {
    struct config config;
    if (!is_given(w, "row_threads") && s.block % s.row_threads)
        s.row_threads = MIN(s.row_threads & -s.row_threads, s.block & -s.block);
    if (!is_given(w, "block_size"))
        s.block = MAX(s.block, s.row_threads);
    while (w->has_space && !is_given(w, "vectors_per_thread") && s.vectors < MAX_VECTORS &&
           !workload_suits(w, s))
        s.vectors++;
    schedule_settle(w->problem, &s);
    for (size_t i = 0; i < w->count; i++)
        if (same_settings(w->offers[i], s))
            return;
    if (workload_suits(w, s) && workload_config(w, s, &config))
        *PUSH(w->offers, w->count) = s;
}

static void offer_from(struct workload *w, struct schedule s, int setting) {
    while (array_axes[setting].name && !is_given(w, array_axes[setting].name))
        setting++;
    const struct axis *given =
        array_axes[setting].name ? space_find(w->space, array_axes[setting].name) : NULL;
    if (!given)
        offer_fitted(w, s);
    for (size_t v = 0; given && v < given->count; v++) {
        if (setting < SETTING_COUNT)
            *schedule_setting(&s, setting) = setting_number(setting, &given->values[v]);
        else
            size_parse_exact(given->values[v].text, &s.exact);
        offer_from(w, s, setting + 1);
    }
}

void workload_offer(struct workload *w, struct schedule s) {
    offer_from(w, s, 1);
}

static struct schedule widest_cut(const struct workload *w, struct schedule s, int edges) {
    const struct loop_nest nest = workload_nest(w, s);
    const bool can_cut = edges != EDGES_PEELED || (nest.row_count == 1 && nest.leader >= 0);
    struct schedule lone = s;
    lone.row_threads = lone.row_blocks = 1;
    lone.edges = edges;
    for (lone.width = can_cut ? nest_widest(w->problem, &nest, w->device->arch) : 1; lone.width > 1;
         lone.width /= 2) {
        struct domain domain = {0};
        nest_domain(w->problem, &lone, &nest, &domain);
        runs_domain(w->problem, &lone, &nest, &domain);
        if (domain_holds(w->problem->contract, &domain, w->call))
            break;
    }
    s.width = lone.width;
    s.edges = s.width > 1 ? edges : EDGES_NONE;
    return s;
}

struct cuts workload_cuts(const struct workload *w, struct schedule base) {
    const struct schedule whole = widest_cut(w, base, EDGES_NONE),
                          lenient = widest_cut(w, base, EDGES_PEELED);
    const bool peels = lenient.width > whole.width;
    if (workload_is_exact(w) && !peels)
        return (struct cuts){whole, whole, false, whole, whole};
    return (struct cuts){whole, lenient, peels, peels ? lenient : whole, peels ? whole : lenient};
}

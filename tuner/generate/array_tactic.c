/* Tactics as configs, and the short list of them for a size. */
#include "dispatch/domain.h"
#include "generate/array.h"
#include "generate/axes.h"
#include "generate/layouts.h"
#include "model/plans.h"

#define SCHEDULE_NAME(name) #name,
static const char *const schedule_names[] = {SCHEDULES(SCHEDULE_NAME) NULL};
static const char *const edge_names[] = {"none", "peeled", "packed", NULL};
static const char *const dims_names[] = {"merged", "apart", NULL};
static const char *const staged_names[] = {"inputs", "outputs", NULL};
static const char *const register_names[] = {"free", "capped", NULL};

/* In the order of a tactic's fields. */
const struct axis_rule array_axes[] = {
    {"schedule", .words = schedule_names},
    {"vector_width", .most = 32},
    {"vectors_per_thread", .most = MAX_VECTORS},
    {"row_threads", .most = 1024},
    {"block_size", .most = 1024},
    {"row_blocks", .most = MAX_PARTS},
    {"edges", .words = edge_names},
    {"dims", .words = dims_names},
    {"staged", .words = staged_names},
    {"registers", .words = register_names},
    {"planes", .most = 32},
    {"prefetch_blocks", .most = 4096},
    {0},
};

enum { AXIS_COUNT = LENGTH(array_axes) - 1 };

static int *field_of(struct tactic *t, int axis) {
    return (int *[]){&t->schedule, &t->width,      &t->vectors, &t->row_threads,
                     &t->block,    &t->row_blocks, &t->edges,   &t->apart,
                     &t->turned,   &t->capped,     &t->planes,  &t->lead}[axis];
}

static int number_of(const struct axis_rule *rule, const struct value *value) {
    struct config config = {{{rule->name, *value}}, 1};
    return rule->words ? config_word(&config, rule->name, rule->words) : (int)value->integer;
}

/* Some settings mean something to one schedule alone. */
static void settle(const struct job *job, struct tactic *t) {
    t->turned &= t->schedule == SCHEDULE_tiles;
    t->capped &= t->schedule == SCHEDULE_rows;
    t->planes = t->schedule == SCHEDULE_stencil ? t->planes : 1;
    t->lead = t->schedule == SCHEDULE_relay ? t->lead : 1;
    t->row_blocks = job->total_count ? t->row_blocks : 1;
    if (schedules[t->schedule]->settle && schedules[t->schedule]->applies(job))
        schedules[t->schedule]->settle(job, t);
}

struct tactic tactic_of(const struct job *job, const struct config *config) {
    struct tactic tactic = {.width = 1,
                            .vectors = 1,
                            .row_threads = 32,
                            .block = 256,
                            .row_blocks = 1,
                            .planes = 1,
                            .lead = 1};
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        const struct value *value = config_find(config, array_axes[axis].name);
        if (value && (array_axes[axis].words || value->integer > 0))
            *field_of(&tactic, axis) = number_of(&array_axes[axis], value);
    }
    if (job)
        settle(job, &tactic);
    return tactic;
}

const char *tactic_refusal(const struct job *job, const struct tactic *tactic) {
    const struct schedule *schedule = schedules[tactic->schedule];
    if (!schedule->applies(job))
        return "that schedule does not suit this script";
    const struct sweep sweep = sweep_of(job, tactic);
    if (tactic->block % tactic->row_threads)
        return "block_size must be a multiple of row_threads";
    if (tactic->edges == EDGES_PEELED && !sweep.turned &&
        (tactic->width == 1 || sweep.row_count > 1 || sweep.leader < 0))
        return "edges=peeled needs vectors, and rows that are dense in some array";
    if (tactic->edges == EDGES_PACKED && !sweep.turned)
        return "edges=packed is for tiles";
    return schedule->refuses ? schedule->refuses(job, tactic, &sweep) : NULL;
}

void tactic_plan(const struct job *job, const struct tactic *tactic, struct plan *plan) {
    const struct sweep sweep = sweep_of(job, tactic);
    *plan = (struct plan){.step_count = 1,
                          .steps[0] = {.block = {tactic->block, 1, 1}, .folded = 1},
                          .spares_scratch = true};
    sweep_domain(job, tactic, &sweep, &plan->domain);
    schedules[tactic->schedule]->plan(job, tactic, &sweep, plan);
}

static bool add_words(struct job *job, const char *name, const char *const *words, unsigned wanted,
                      gt_error *err) {
    struct value values[SCHEDULE_COUNT];
    size_t count = 0;
    for (int i = 0; words[i]; i++)
        if (wanted >> i & 1)
            values[count++] = value_text(words[i]);
    return axes_add(job, name, values, count, err);
}

static bool add_multiples(struct job *job, const char *name, int unit, size_t count,
                          gt_error *err) {
    struct value values[32];
    for (size_t i = 0; i < count; i++)
        values[i] = value_integer(unit * (int64_t)(i + 1));
    return axes_add(job, name, values, count, err);
}

/* The general schedule is never left out, so that every call has an answer. */
static void keep_general(struct job *job) {
    struct axis *axis = (struct axis *)space_find(&job->space, "schedule");
    const struct value general = value_text(schedule_names[SCHEDULE_general]);
    for (size_t i = 0; i < axis->count; i++)
        if (value_equal(&axis->values[i], &general))
            return;
    struct value *values = arena_alloc(&job->arena, axis->count + 1, sizeof *values);
    memcpy(values, axis->values, axis->count * sizeof *values);
    values[axis->count++] = general;
    axis->values = values;
}

bool array_space(struct job *job, const struct device *device, gt_error *err) {
    (void)device;
    unsigned usable = 0;
    for (int s = 0; s < SCHEDULE_COUNT; s++)
        usable |= (unsigned)schedules[s]->applies(job) << s;
    const bool tiles = usable >> SCHEDULE_tiles & 1;
    if (!add_words(job, "schedule", schedule_names, usable, err) || !layouts_add_axis(job, err))
        return false;
    keep_general(job);
    return axes_add_doublings(job, "vector_width", 1, 32, err) &&
           add_multiples(job, "vectors_per_thread", 1, MAX_VECTORS, err) &&
           axes_add_doublings(job, "row_threads", 1, 1024, err) &&
           (job->along && array_across(job)
                ? add_multiples(job, "block_size", 32, 32, err)
                : axes_add_doublings(job, "block_size", 32, 1024, err)) &&
           (!(usable >> SCHEDULE_stencil & 1) || job->rank < 3 ||
            axes_add_doublings(job, "planes", 1, 32, err)) &&
           (!(usable >> SCHEDULE_relay & 1) ||
            axes_add_doublings(job, "prefetch_blocks", 1, 4096, err)) &&
           add_words(job, "edges", edge_names, tiles ? 7 : 3, err) &&
           (!job->total_count || axes_add_doublings(job, "row_blocks", 1, MAX_PARTS, err)) &&
           (!sweep_of(job, &(struct tactic){0}).joined ||
            add_words(job, "dims", dims_names, 3, err)) &&
           (!(usable >> SCHEDULE_rows & 1) ||
            add_words(job, "registers", register_names, 3, err)) &&
           (!tiles || add_words(job, "staged", staged_names, 3, err));
}

bool occasion_suits(const struct occasion *occasion, struct tactic tactic) {
    const struct job *job = occasion->job;
    struct plan plan;
    settle(job, &tactic);
    if (tactic.vectors > MAX_VECTORS || tactic_refusal(job, &tactic))
        return false;
    tactic_plan(job, &tactic, &plan);
    return (!plan.steps[0].cluster[0] || occasion->device->arch >= 90) &&
           domain_holds(&job->contract, &plan.domain, &occasion->arrangement.call);
}

static bool is_given(const struct job *job, const char *name) {
    const struct axis *axis = space_find(&job->space, name);
    return axis && axis->line;
}

/* A setting that the schedule overrules may not be in the space, and there any value serves. */
static void take_tactic(const struct occasion *occasion, struct tactic tactic) {
    const struct job *job = occasion->job;
    struct config config = {.count = 0};
    settle(job, &tactic);
    for (int i = 0; i < AXIS_COUNT; i++) {
        const struct axis *axis = space_find(&job->space, array_axes[i].name);
        for (size_t v = 0; axis && v < axis->count; v++)
            if (v == 0 || number_of(&array_axes[i], &axis->values[v]) == *field_of(&tactic, i))
                config_set(&config, axis->name, axis->values[v]);
    }
    const struct axis *order = space_find(&job->space, ORDER_PARAMETER);
    if (order)
        config_set(&config, order->name, order->values[0]);
    const struct tactic meant = tactic_of(job, &config);
    if (memcmp(&meant, &tactic, sizeof tactic) != 0)
        return;
    occasion->take(occasion->context, &config);
    ++*occasion->offers;
}

/* What the script leaves open gives way to what it says. */
static void offer_fitted(const struct occasion *occasion, struct tactic tactic) {
    const struct job *job = occasion->job;
    if (!is_given(job, "row_threads"))
        tactic.row_threads = MIN(tactic.row_threads, tactic.block & -tactic.block);
    if (!is_given(job, "block_size"))
        tactic.block = MAX(tactic.block, tactic.row_threads);
    while (job->has_space && !is_given(job, "vectors_per_thread") && tactic.vectors < MAX_VECTORS &&
           !occasion_suits(occasion, tactic))
        tactic.vectors++;
    if (occasion_suits(occasion, tactic))
        take_tactic(occasion, tactic);
}

static void offer_from(const struct occasion *occasion, struct tactic tactic, int axis) {
    while (axis < AXIS_COUNT && !is_given(occasion->job, array_axes[axis].name))
        axis++;
    if (axis == AXIS_COUNT) {
        offer_fitted(occasion, tactic);
        return;
    }
    const struct axis *given = space_find(&occasion->job->space, array_axes[axis].name);
    for (size_t v = 0; v < given->count; v++) {
        *field_of(&tactic, axis) = number_of(&array_axes[axis], &given->values[v]);
        offer_from(occasion, tactic, axis + 1);
    }
}

void occasion_offer(const struct occasion *occasion, struct tactic tactic) {
    offer_from(occasion, tactic, 1);
}

static bool check_bounds(const struct job *job, struct size size, gt_error *err) {
    struct tactic general = tactic_of(NULL, &(struct config){.count = 0});
    struct plan plan;
    general.schedule = SCHEDULE_general;
    settle(job, &general);
    tactic_plan(job, &general, &plan);
    for (size_t d = 0; d < job->rank; d++)
        if (plan.domain.sizes.most[d] && size.dim[d] > plan.domain.sizes.most[d])
            return gt_fail(
                err,
                "%s: with scans in both directions, %s can be at most %lld, which %s is not; "
                "make each direction a script of its own",
                job->path, job->dims[d], (long long)plan.domain.sizes.most[d],
                size_label(size).text);
    return size_rank(size) <= (int)job->rank ||
           gt_fail(err, "%s: the size %s has more than its %zu dims", job->path,
                   size_label(size).text, job->rank);
}

bool array_shortlist(const struct job *job, const struct device *device, struct size size,
                     void (*take)(void *context, const struct config *), void *context,
                     gt_error *err) {
    int offers = 0;
    struct occasion occasion = {job, device, .take = take, .context = context, .offers = &offers};
    if (!check_bounds(job, size, err) ||
        !arrange(job, &(struct awkward_case){.size = size}, &occasion.arrangement, err))
        return false;
    const struct axis *wanted = space_find(&job->space, "schedule");
    for (size_t i = 0; i < wanted->count; i++) {
        struct tactic base =
            tactic_of(NULL, &(struct config){{{"schedule", wanted->values[i]}}, 1});
        settle(job, &base);
        offers = 0;
        schedules[base.schedule]->propose(&occasion, base);
        if (!offers && wanted->line) /* the script asks for it, even where it is of no use */
            occasion_offer(&occasion, base);
        const bool merges = !base.apart && space_find(&job->space, "dims");
        base.apart = true;
        if (merges)
            schedules[base.schedule]->propose(&occasion, base);
    }
    return true;
}

/* The stencil schedule, for scripts in which an array has a halo. A thread takes a brick of
 * elements in the three innermost dims, so that most neighbours are loaded once for several. */
#include <inttypes.h>
#include <stdlib.h>

#include "generate/schedule.h"

/* The dims of a brick, innermost first. */
static int brick_dims(const struct job *job, unsigned *dims) {
    const struct argument *guide = array_guide(job);
    int count = guide->unit != 0;
    dims[0] = guide->unit;
    for (int d = guide->rank; count < 3 && d-- > 0;)
        if (1U << guide->dims[d] != guide->unit)
            dims[count++] = 1U << guide->dims[d];
    return count;
}

/* Totals are those of the whole array, and count their places along the vectors. */
static bool applies(const struct job *job) {
    unsigned dims[3];
    return array_halo_dims(job) && brick_dims(job, dims) > 1 &&
           (!job->total_count ||
            (job->along == all_dims(job) && dims[0] == 1U << (job->rank - 1) && steps_fit(job)));
}

static void group(const struct job *job, struct sweep *sweep) {
    unsigned dims[3];
    for (int side = brick_dims(job, dims); side-- > 0;)
        sweep_add(sweep, dims[side], true);
    sweep->counted = 0;
}

static void settle(const struct job *job, struct tactic *tactic) {
    unsigned dims[3];
    tactic->apart = true;
    tactic->planes = brick_dims(job, dims) > 2 ? tactic->planes : 1;
}

static const char *refuses(const struct job *job, const struct tactic *t,
                           const struct sweep *sweep) {
    (void)sweep;
    return job->total_count && t->block & (t->block - 1) ? "block_size must be a power of two here"
                                                         : NULL;
}

static void plan(const struct job *job, const struct tactic *t, const struct sweep *sweep,
                 struct plan *result) {
    const unsigned down = sweep->row[sweep->row_count - 2],
                   deep = sweep->row_count > 2 ? sweep->row[0] : 0;
    struct domain *domain = &result->domain;
    result->steps[0] =
        (struct step){.block = {t->block, 1, 1},
                      .covers = {sweep->inner, down, deep | sweep->outer_dims},
                      .tile = {(int64_t)t->row_threads * t->width,
                               (int64_t)t->block / t->row_threads * t->vectors, t->planes},
                      .folded = 1};
    domain->stretches[STRETCH_ROW].dims = sweep->inner;
    domain->sizes.least[last_dim(down)] = MAX(domain->sizes.least[last_dim(down)], t->vectors);
    if (deep) {
        domain->sizes.least[last_dim(deep)] = MAX(domain->sizes.least[last_dim(deep)], t->planes);
        domain->sizes.multiple[last_dim(deep)] = sweep->outer_count ? t->planes : 0;
        /* With no dims outside the brick's, the kernel finds its first plane in 32 bits. */
        domain->sizes.most[last_dim(deep)] = sweep->outer_count ? 0 : UINT32_MAX;
    }
    if (!job->total_count)
        return;
    for (int axis = 0; axis < 3; axis++)
        result->steps[0].grid[axis] = axis ? 1 : t->row_blocks;
    domain->stretches[STRETCH_ALL] =
        (struct stretch){.dims = all_dims(job), .most = UINT32_MAX - MAX_PARTS};
    steps_plan(job, t, sweep, result);
}

static void offer(const struct occasion *occasion, struct tactic t, int across) {
    const struct sweep sweep = sweep_of(occasion->job, &t);
    const struct call *call = &occasion->arrangement.call;
    t.row_threads = doubling_for(size_product(&call->size, sweep.inner) / t.width, 1, across);
    const int64_t tiles = call->elements / ((int64_t)t.block * t.width * t.vectors * t.planes);
    t.row_blocks = doubling_for(tiles, 1, MAX_PARTS);
    if (tiles >= occasion->device->sm_count / 2 || t.vectors * t.planes <= 2)
        occasion_offer(occasion, t);
}

static void propose(const struct occasion *occasion, struct tactic t) {
    static const int flat[][2] = {{1, 1}, {2, 1}, {4, 1}, {8, 1}, {16, 1}};
    static const int deep[][2] = {{1, 2}, {2, 2}, {2, 4}, {4, 4}, {1, 8}, {2, 8}, {4, 1}, {4, 2}};
    const bool marches = sweep_of(occasion->job, &t).row_count > 2;
    struct tactic whole, lenient;
    sweep_cuts(occasion, t, &whole, &lenient);
    for (t.width = 1; t.width <= MIN(whole.width, 8); t.width *= 2)
        for (size_t i = 0; i < (marches ? LENGTH(deep) : LENGTH(flat)); i++) {
            t.vectors = (marches ? deep : flat)[i][0];
            t.planes = (marches ? deep : flat)[i][1];
            if (t.width * t.vectors * t.planes > 32)
                continue;
            t.block = 256;
            offer(occasion, t, 128 / t.width);
            t.block = 128;
            offer(occasion, t, 128);
        }
}

/* Without the depth where that is 1. */
static struct label label_brick(int64_t deep, int64_t down, int64_t across) {
    const struct label face = label_format("%" PRId64 " by %" PRId64, down, across);
    return deep > 1 ? label_format("%" PRId64 " by %s", deep, face.text) : face;
}

static void describe(const struct writing *w, struct scope *scope) {
    const struct tactic *t = &w->tactic;
    const struct sweep *sweep = &w->sweep;
    kernel_describe(w, "long long", scope);
    describe_parts(w, "long long", false, scope);
    scope_flag(w->needs, "opaques", true);
    scope_set(scope, "planes", "%d", t->planes);
    scope_set(scope, "down", "%s", kernel_group(w->job, sweep->row[sweep->row_count - 2]).text);
    if (sweep->row_count > 2)
        scope_set(scope, "deep", "%s", kernel_group(w->job, sweep->row[0]).text);
    set_taken(scope, "place", &(struct text){.data = kernel_flat_index(w, "vector")});
    if (w->job->total_count)
        scope_set(scope, "launch", "Launch %s of %d threads.",
                  label_count(t->row_blocks, "block").text, t->block);
    else
        scope_set(scope, "launch", "Launch a block of %d threads for each tile of %s elements.",
                  t->block,
                  label_brick(t->planes, (int64_t)t->block / t->row_threads * t->vectors,
                              (int64_t)t->row_threads * t->width)
                      .text);
}

static void emit(const struct writing *w) {
    (w->job->total_count ? steps_emit : steps_emit_one)(w, "array_stencil.cu", describe);
}

static void narrate(const struct tactic *t, const struct plan *launches, struct size size,
                    struct text *out) {
    const int64_t *tile = launches->steps[0].tile;
    (void)size;
    text_addf(out,
              "Each block takes %s elements%s, and each thread a brick of %s. "
              "A thread loads each neighbour of its brick once, and those that it shares with "
              "other threads come from L1.",
              label_brick(tile[2], tile[1], tile[0]).text,
              launches->step_count > 1 ? " at a time" : "",
              label_brick(t->planes, t->vectors, t->width).text);
    steps_narrate(launches, out);
}

const struct schedule schedule_stencil = {applies, settle, refuses, propose,
                                          plan,    emit,   narrate, group};

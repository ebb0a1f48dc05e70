#include "generate/array/shortlist.h"

#include <math.h>
#include <stdlib.h>

#include "generate/arrange.h"
#include "generate/array/build.h"
#include "generate/array/plans.h"
#include "generate/array/presets.h"
#include "generate/array/propose.h"
#include "generate/array/runs.h"
#include "generate/array/tilings.h"

/* How much of the widest access an operand's accesses have. A strided one wastes its sectors. */
static double access_share(const struct workload *w, const struct schedule *s,
                           const struct loop_nest *nest, const struct operand *o) {
    enum { SECTOR_BYTES = 32 };
    static const double PARTLY = 0.4;
    const enum access_kind kind = nest_kind(w->problem, nest, o);
    const bool skips = o->dims & nest->inner && !(o->unit & (nest->inner | nest->turned));
    const double bytes = o->type->bytes, widest = widest_access(w->device->arch);
    if (kind == ACCESS_PLACED)
        return run_of(w->problem, s, nest, o).chunk * bytes / widest / (1 + o->type->packed);
    if (kind == ACCESS_PACKED)
        return packed_chunk_width(s, nest, o) * bytes / widest *
               (o->unit & (nest->packed | nest->stepped) ? 1 : bytes / SECTOR_BYTES);
    if (kind == ACCESS_STENCIL) /* only a brick loads most neighbours once */
        return (nest->counted ? bytes / SECTOR_BYTES : 1) *
               (nest_stencil_is_wide(s, nest, o) ? 1 : bytes / widest);
    if (!skips && o->stores && s->width * bytes > widest) /* each store fills parts of sectors */
        return PARTLY;
    return skips ? bytes / widest * bytes / SECTOR_BYTES : fmin(s->width * bytes / widest, 1);
}

/* The same of them all, by their bytes. */
static double access_shares(const struct workload *w, const struct schedule *s,
                            const struct loop_nest *nest) {
    double bytes = 0, cost = 0;
    EACH_OPERAND (o, w->problem) {
        const double own = (double)(workload_extent(w, o->dims) * o->type->bytes);
        bytes += own;
        cost += own / access_share(w, s, nest, o);
    }
    return bytes / cost;
}

/* A rough share of the memory's speed, from how much the schedule has in flight, how wide its
 * accesses are and how often it reads each element. It only decides what is tried first. */
static double promise_of(const struct workload *w, const struct schedule *s) {
    static const double REREAD = 0.4, COMPLICATION = 0.95;
    const struct problem *p = w->problem;
    struct plan plan;
    int64_t grid[3];
    schedule_plan(p, s, &w->call->extents, &plan);
    step_grid(p->contract, plan.steps, &w->call->extents, 0, grid);
    const double threads = (double)grid[0] * (double)grid[1] * (double)grid[2] * s->block,
                 sms = w->device->sm_count;
    const struct loop_nest nest = nest_of(p, s);
    const double width = (double)(s->width * workload_extent(w, nest.packed));
    const double elements = width * s->vectors * s->planes * s->lines,
                 bytes = elements *
                         (s->lines > 1 ? nest_loaded_bytes(p, s, &nest) : problem_loaded_bytes(p));
    const double busy = fmin((double)w->call->elements / (threads * elements), 1);
    const double flight = fmin(fmin(threads, sms * w->device->threads_per_sm / 2) * bytes * busy /
                                   (sms * workload_sm_bytes(w)),
                               1);
    const double wide = access_shares(w, s, &nest);
    const int rereads = s->residency == RESIDENCY_RELOAD ? problem_sweeps(p) - 1 : 0;
    const int complications = (s->edges == EDGES_PEELED) + s->apart +
                              (s->residency == RESIDENCY_SHARED) + (s->row_blocks > 1) +
                              (s->row_blocks > 8) + (s->block > 512) +
                              (bytes > 2 * workload_thread_bytes(w));
    return sqrt(flight * wide * busy) * pow(COMPLICATION, complications) / (1 + REREAD * rereads);
}

static void sort_by_promise(struct workload *w) {
    double *promises = mem_alloc(w->count + 1, sizeof *promises);
    for (size_t i = 0; i < w->count; i++) {
        const struct schedule s = w->offers[i];
        const double promise = promise_of(w, &s);
        size_t at = i;
        for (; at > 0 && promises[at - 1] < promise; at--) {
            promises[at] = promises[at - 1];
            w->offers[at] = w->offers[at - 1];
        }
        promises[at] = promise;
        w->offers[at] = s;
    }
    free(promises);
}

/* Constants spare a kernel its divisions. If it has none, they are tried only on the best. */
static void offer_exact(struct workload *w) {
    enum { LIKELIEST = 6 };
    for (size_t i = MIN(w->count, LIKELIEST); i-- > 0;) {
        struct schedule s = w->offers[i];
        const struct loop_nest nest = nest_of(w->problem, &s);
        s.exact = problem_exact_shape(w->problem, w->call->size);
        if (nest.row_count > 1 || nest.outer_count > 1)
            workload_offer(w, s);
    }
}

/* Threads with many elements take the longest to compile, and mostly serve longer rows. So unless
 * they are among the likeliest, an exact shape leaves them to the search round the best. */
static void drop_unwieldy(struct workload *w) {
    enum { LIKELIEST = 4, MOST_ELEMENTS = 32 };
    size_t kept = 0;
    for (const struct schedule *s = w->offers; s < w->offers + w->count; s++)
        if (kept < LIKELIEST || s->width * s->vectors * s->lines <= MOST_ELEMENTS)
            w->offers[kept++] = *s;
    w->count = kept;
}

/* A power of two by which each setting moves, and back. Threads that hold a row must go on doing
 * so, which the first three moves see to. */
static void offer_neighbours(struct workload *w, struct schedule centre) {
    static const struct move {
        int block, row_threads, vectors, row_blocks, planes, lead;
    } moves[] = {{.block = 1},
                 {.block = 1, .row_threads = 1, .vectors = -1},
                 {.block = 1, .row_threads = 1, .row_blocks = -1},
                 {.vectors = 1},
                 {.row_blocks = 1},
                 {.planes = 1},
                 {.lead = 1}};
    if (space_find(w->space, EXACT_PARAMETER)) /* they are compiled for this size alone */
        centre.exact = problem_exact_shape(w->problem, w->call->size);
    const bool holds = centre.residency == RESIDENCY_REGISTERS && w->problem->passes &&
                       centre.edges != EDGES_PACKED;
    for (size_t i = 0; i < 2 * (holds ? 3 : LENGTH(moves)); i++) {
        const struct move *move = &moves[i / 2];
        struct schedule s = centre;
        int *const settings[] = {&s.block,      &s.row_threads, &s.vectors,
                                 &s.row_blocks, &s.planes,      &s.lead};
        const int powers[] = {move->block,      move->row_threads, move->vectors,
                              move->row_blocks, move->planes,      move->lead};
        bool moved = !(move->row_blocks && centre.row_blocks == 1);
        for (size_t k = 0; k < LENGTH(settings); k++) {
            const int power = i % 2 ? -powers[k] : powers[k];
            moved &= power >= 0 || *settings[k] > 1;
            *settings[k] = power > 0   ? 2 * *settings[k]
                           : power < 0 ? (*settings[k] + 1) / 2
                                       : *settings[k];
        }
        if (moved && !centre.any_call)
            workload_offer(w, s);
    }
    if (centre.lines == 1)
        propose_reuse(w, centre);
    workload_offer(w, centre);
    centre.looks_ahead = !centre.looks_ahead;
    workload_offer(w, centre);
}

static void propose_all(struct workload *w) {
#define PROPOSER_ROW(name) propose_##name,
    static void (*const proposers[])(struct workload *, struct schedule) = {PRESETS(PROPOSER_ROW)};
    const struct axis *wanted = space_find(w->space, "schedule");
    for (size_t i = 0; i < wanted->count; i++) {
        struct schedule base =
            schedule_of(w->problem, &(struct config){{{"schedule", wanted->values[i]}}, 1});
        const size_t before = w->count;
        if (preset_refusal(w->problem, base.preset))
            continue;
        proposers[base.preset](w, base);
        if (w->count == before &&
            wanted->line) /* the script asks for it, even where it is of no use */
            workload_offer(w, base);
        if (!base.apart && space_find(w->space, "dims")) {
            base.apart = true;
            proposers[base.preset](w, base);
        }
    }
}

static bool check_bounds(const struct job *job, const struct problem *p, struct size size,
                         gt_error *err) {
    const struct schedule general =
        schedule_of(p, &(struct config){{{"schedule", value_text("general")}}, 1});
    struct plan plan;
    if (!job_check_size(job, size, err))
        return false;
    const struct extents extents = extents_of(p->contract, size);
    schedule_plan(p, &general, &extents, &plan);
    for (int d = 0; d < p->rank; d++)
        if (plan.domain.sizes.most[d] && extents.dim[d] > plan.domain.sizes.most[d])
            return gt_fail(
                err,
                "%s: with scans in both directions, %s can be at most %lld, which %s is not; "
                "make each direction a script of its own",
                job->path, p->dims[d].name, (long long)plan.domain.sizes.most[d],
                size_label(size).text);
    return size_rank(size) <= (int)job->rank ||
           gt_fail(err, "%s: the size %s has more than its %d dims", job->path,
                   size_label(size).text, (int)job->rank);
}

bool array_shortlist(const struct job *job, const struct device *device, struct size size,
                     const struct config *centre,
                     void (*take)(void *context, const struct config *), void *context,
                     gt_error *err) {
    const struct problem p = problem_of(job);
    struct arrangement arrangement;
    struct workload w = {&p, device, &arrangement.call, &job->space, .has_space = job->has_space};
    if (!check_bounds(job, &p, size, err) ||
        !arrange(job, &(struct edge_case){.size = size}, &arrangement, err))
        return false;
    if (centre) {
        offer_neighbours(&w, schedule_of(&p, centre));
    } else {
        propose_all(&w);
        sort_by_promise(&w);
        if (workload_is_exact(&w))
            drop_unwieldy(&w);
        else
            offer_exact(&w);
    }
    sort_by_promise(&w);
    for (size_t i = 0; i < w.count; i++) {
        struct config config;
        workload_config(&w, w.offers[i], &config);
        take(context, &config);
    }
    free(w.offers);
    return true;
}

bool array_suits(const struct job *job, const struct device *device, struct size size,
                 const struct config *config, bool *suits, gt_error *err) {
    const struct problem p = problem_of(job);
    struct arrangement arrangement;
    const struct workload w = {&p, device, .call = &arrangement.call};
    const bool ok = arrange(job, &(struct edge_case){.size = size}, &arrangement, err);
    *suits = ok && workload_suits(&w, schedule_of(&p, config));
    return ok;
}

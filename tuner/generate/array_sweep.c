/* Which dimensions a tactic walks as one, how each array meets them, and what calls that is right
 * for. It follows from the script and the tactic alone, so that a variant serves every size. */
#include "generate/array.h"

unsigned argument_dims(const struct argument *argument) {
    unsigned dims = 0;
    for (int d = 0; d < argument->rank; d++)
        dims |= 1U << argument->dims[d];
    return dims;
}

bool argument_is_whole(const struct job *job, const struct argument *argument) {
    return argument->rank == (int)job->rank;
}

bool array_writes(const struct job *job, bool whole) {
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (role_is_written(a->role) && argument_is_whole(job, a) == whole)
            return true;
    return false;
}

static unsigned last_of(unsigned group) {
    return group & ~(group >> 1);
}

/* A dimension whose index the code reads stays apart, or each element would need a division. */
static unsigned find_joined(const struct job *job) {
    unsigned joined = 0;
    for (int d = 0; d + 1 < (int)job->rank; d++) {
        const unsigned both = 3U << d, along = job->along & both;
        bool joins =
            (!along || along == both) && !code_names_index(job, d) && !code_names_index(job, d + 1);
        for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count;
             a++)
            joins &= !(argument_dims(a) & both) || a->joined >> d & 1;
        joined |= (unsigned)joins << d;
    }
    return joined;
}

static unsigned group_with(unsigned joined, unsigned dim) {
    unsigned group = dim;
    for (int i = 0; i < MAX_RANK; i++)
        group |= (group & joined) << 1 | (group >> 1 & joined);
    return group;
}

/* The array whose order the threads follow: a store that is scattered costs more than such a load.
 */
static const struct argument *find_guide(const struct job *job) {
    const struct argument *guide = NULL;
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (!guide || a->rank > guide->rank ||
            (a->rank == guide->rank && role_is_written(a->role) && !role_is_written(guide->role)))
            guide = a;
    return guide;
}

static unsigned find_other_side(const struct job *job, unsigned joined, unsigned inner) {
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (a->unit & ~inner && argument_dims(a) & inner)
            return group_with(joined, a->unit);
    return 0;
}

static void add_group(struct sweep *sweep, unsigned group, bool in_row) {
    if (!group || (sweep->row_dims | sweep->outer_dims) & group)
        return;
    *(in_row ? &sweep->row[sweep->row_count++] : &sweep->outer[sweep->outer_count++]) = group;
    *(in_row ? &sweep->row_dims : &sweep->outer_dims) |= group;
}

static void find_groups(const struct job *job, const struct tactic *tactic, struct sweep *sweep) {
    const struct argument *guide = find_guide(job);
    const unsigned joined = sweep->joined;
    if (job->along) {
        for (size_t d = 0; d < job->rank; d++)
            add_group(sweep, job->along & group_with(joined, 1U << d), true);
    } else if (tactic->schedule == SCHEDULE_general) {
        for (int d = 0; d < guide->rank; d++)
            add_group(sweep, 1U << guide->dims[d], true);
    } else {
        const unsigned own =
            group_with(joined, guide->unit ? guide->unit : 1U << guide->dims[guide->rank - 1]);
        const unsigned other =
            tactic->schedule == SCHEDULE_tiles ? find_other_side(job, joined, own) : 0;
        sweep->turned = other && tactic->turned ? own : other;
        add_group(sweep, sweep->turned, true);
        add_group(sweep, sweep->turned == own ? other : own, true);
    }
    sweep->inner = sweep->row[sweep->row_count - 1];
    for (int d = 0; d < guide->rank; d++)
        add_group(sweep, group_with(joined, 1U << guide->dims[d]), false);
    for (size_t d = 0; d < job->rank; d++)
        add_group(sweep, group_with(joined, 1U << d), false);
}

static enum manner manner_of(const struct argument *argument, const struct tactic *tactic,
                             const struct sweep *sweep) {
    const unsigned dims = argument_dims(argument);
    if (argument->role == ROLE_SCALAR)
        return MANNER_SCALAR;
    if (!(dims & sweep->row_dims))
        return MANNER_PER_ROW;
    if (tactic->schedule == SCHEDULE_general)
        return MANNER_STRIDED;
    if (argument->unit & last_of(sweep->turned) && dims & sweep->inner)
        return MANNER_STAGED;
    return argument->unit & last_of(sweep->inner) ? MANNER_DENSE : MANNER_STRIDED;
}

struct sweep sweep_of(const struct job *job, const struct tactic *tactic) {
    struct sweep sweep = {.joined = tactic->apart ? 0 : find_joined(job), .leader = -1};
    find_groups(job, tactic, &sweep);
    int best = -1;
    for (size_t i = 0; i < job->argument_count; i++) {
        const struct argument *argument = &job->arguments[i];
        const int merit = 2 * argument->rank + role_is_written(argument->role);
        sweep.manners[i] = manner_of(argument, tactic, &sweep);
        if (sweep.manners[i] == MANNER_DENSE && merit > best) {
            best = merit;
            sweep.leader = (int)i;
        }
    }
    return sweep;
}

static int64_t arrays_of(const struct job *job, const struct sweep *sweep, enum manner manner) {
    uint64_t arrays = 0;
    for (size_t i = 0; i < job->argument_count; i++)
        arrays |= (uint64_t)(sweep->manners[i] == manner) << i;
    return (int64_t)arrays;
}

int sweep_widest(const struct job *job, const struct sweep *sweep, const struct device *device) {
    const int widest = device->arch >= 100 ? 32 : 16;
    int bytes = widest;
    for (size_t i = 0; i < job->argument_count; i++)
        if (sweep->manners[i] == MANNER_DENSE || sweep->manners[i] == MANNER_STAGED)
            bytes = MIN(bytes, job->arguments[i].type->bytes);
    return widest / bytes;
}

/* A whole line, where the row has threads enough to take all its odd elements in one go. */
int sweep_head_align(const struct job *job, const struct tactic *tactic,
                     const struct sweep *sweep) {
    const int line = 128 / job->arguments[sweep->leader].type->bytes;
    return MAX(tactic->width, MIN(line, tactic->row_threads * tactic->row_blocks / 2));
}

void sweep_domain(const struct job *job, const struct tactic *tactic, const struct sweep *sweep,
                  struct domain *domain) {
    if (tactic->schedule == SCHEDULE_general)
        return;
    const bool peeled = tactic->edges == EDGES_PEELED;
    const int whole = peeled ? 1 : tactic->width;
    domain->joined = sweep->joined;
    for (size_t d = 0; d < job->rank; d++)
        domain->sizes.least[d] = 1;
    domain->stretches[0] = (struct stretch){
        .dims = sweep->row_dims,
        .least = peeled ? sweep_head_align(job, tactic, sweep) + tactic->width - 1 : 0};
    domain->stretches[1] = (struct stretch){.dims = sweep->inner,
                                            .multiple = whole,
                                            .align = whole,
                                            .arrays = arrays_of(job, sweep, MANNER_DENSE)};
    if (sweep->turned)
        domain->stretches[0] = (struct stretch){.dims = sweep->turned,
                                                .multiple = whole,
                                                .align = whole,
                                                .arrays = arrays_of(job, sweep, MANNER_STAGED)};
}

static struct tactic widest_cut(const struct occasion *occasion, struct tactic tactic, int edges) {
    const struct sweep sweep = sweep_of(occasion->job, &tactic);
    struct tactic unbounded = tactic;
    unbounded.schedule = occasion->job->total_count ? SCHEDULE_looped : SCHEDULE_strips;
    unbounded.row_threads = 1;
    unbounded.edges = edges;
    unbounded.width = sweep_widest(occasion->job, &sweep, occasion->device);
    while (unbounded.width > 1 && !occasion_suits(occasion, unbounded))
        unbounded.width /= 2;
    tactic.width = unbounded.width;
    tactic.edges = tactic.width > 1 ? edges : EDGES_NONE;
    return tactic;
}

void sweep_cuts(const struct occasion *occasion, struct tactic base, struct tactic *best,
                struct tactic *lenient) {
    *best = widest_cut(occasion, base, EDGES_NONE);
    *lenient = widest_cut(occasion, base, EDGES_PEELED);
}

/* Which dimensions a tactic walks as one, how each array meets them, and what calls that is right
 * for. It follows from the script and the tactic alone, so that a variant serves every size. */
#include "dispatch/domain.h"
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

bool array_writes_elements(const struct job *job) {
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (role_is_written(a->role) && argument_is_whole(job, a))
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
        bool joins = !(array_halo_dims(job) & both) && (!along || along == both) &&
                     !code_names_index(job, d) && !code_names_index(job, d + 1);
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

/* A store that is scattered costs more than such a load. */
const struct argument *array_guide(const struct job *job) {
    const struct argument *guide = NULL;
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (!guide || a->rank > guide->rank ||
            (a->rank == guide->rank && role_is_written(a->role) && !role_is_written(guide->role)))
            guide = a;
    return guide;
}

static unsigned find_other_side(const struct job *job, unsigned joined, unsigned inner) {
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (a->unit & ~inner && !argument_has_halo(a) && argument_dims(a) & inner)
            return group_with(joined, a->unit);
    return 0;
}

unsigned array_across(const struct job *job) {
    unsigned across = array_guide(job)->unit & ~job->along;
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        across = across || !argument_is_whole(job, a) ? across : a->unit & ~job->along;
    return across;
}

void sweep_add(struct sweep *sweep, unsigned dims, bool in_row) {
    while ((dims &= ~(sweep->row_dims | sweep->outer_dims))) {
        const unsigned group = group_with(sweep->joined, dims & -dims);
        *(in_row ? &sweep->row[sweep->row_count++] : &sweep->outer[sweep->outer_count++]) = group;
        *(in_row ? &sweep->row_dims : &sweep->outer_dims) |= group;
        sweep->inner = in_row ? group : sweep->inner;
        sweep->counted += in_row;
    }
}

static void add_outer(const struct job *job, struct sweep *sweep) {
    const struct argument *guide = array_guide(job);
    for (int d = 0; d < guide->rank; d++)
        sweep_add(sweep, 1U << guide->dims[d] & ~job->along, false);
    sweep_add(sweep, all_dims(job) & ~job->along, false);
    sweep_add(sweep, job->along, false);
}

static void find_row(const struct job *job, const struct tactic *tactic, struct sweep *sweep) {
    const struct argument *guide = array_guide(job);
    if (schedules[tactic->schedule]->group) {
        schedules[tactic->schedule]->group(job, sweep);
    } else if (job->along) {
        sweep_add(sweep, job->along, true);
    } else if (tactic->schedule == SCHEDULE_general) {
        for (int d = 0; d < guide->rank; d++)
            sweep_add(sweep, 1U << guide->dims[d], true);
    } else {
        const unsigned own = group_with(
            sweep->joined, guide->unit ? guide->unit : 1U << guide->dims[guide->rank - 1]);
        const unsigned other =
            tactic->schedule == SCHEDULE_tiles ? find_other_side(job, sweep->joined, own) : 0;
        sweep->turned = other && tactic->turned ? own : other;
        sweep_add(sweep, sweep->turned, true);
        sweep_add(sweep, sweep->turned == own ? other : own, true);
    }
}

static enum manner manner_of(const struct job *job, const struct argument *argument, bool general,
                             const struct sweep *sweep) {
    const unsigned dims = argument_dims(argument);
    if (argument->role == ROLE_SCALAR)
        return MANNER_SCALAR;
    if (argument_has_halo(argument))
        return MANNER_NEAR;
    if (!(dims & sweep->row_dims))
        return MANNER_PER_ROW;
    if (job->along && !(dims & job->along))
        return MANNER_PER_LANE;
    if (general)
        return MANNER_STRIDED;
    if (argument->unit & last_of(sweep->turned) && dims & sweep->inner)
        return MANNER_STAGED;
    return argument->unit & last_of(sweep->inner) ? MANNER_DENSE : MANNER_STRIDED;
}

static void find_manners(const struct job *job, bool general, struct sweep *sweep) {
    int best = -1;
    sweep->leader = -1;
    for (size_t i = 0; i < job->argument_count; i++) {
        const struct argument *argument = &job->arguments[i];
        const int merit = 2 * argument->rank + role_is_written(argument->role);
        sweep->manners[i] = manner_of(job, argument, general, sweep);
        if (sweep->manners[i] == MANNER_DENSE && merit > best) {
            best = merit;
            sweep->leader = (int)i;
        }
    }
}

struct sweep sweep_of(const struct job *job, const struct tactic *tactic) {
    struct sweep sweep = {.joined = tactic->apart ? 0 : find_joined(job)};
    find_row(job, tactic, &sweep);
    add_outer(job, &sweep);
    find_manners(job, tactic->schedule == SCHEDULE_general, &sweep);
    return sweep;
}

struct sweep sweep_by_rows(const struct job *job, const struct sweep *sweep) {
    struct sweep result = {.joined = sweep->joined};
    sweep_add(&result, job->along, true);
    for (int i = 0; i < sweep->outer_count; i++)
        sweep_add(&result, sweep->outer[i], false);
    sweep_add(&result, sweep->inner, false);
    find_manners(job, true, &result);
    return result;
}

static int64_t arrays_of(const struct job *job, const struct sweep *sweep, enum manner manner) {
    uint64_t arrays = 0;
    for (size_t i = 0; i < job->argument_count; i++)
        arrays |= (uint64_t)(sweep->manners[i] == manner) << i;
    return (int64_t)arrays;
}

int sweep_widest(const struct job *job, const struct sweep *sweep, const struct device *device) {
    const int widest = widest_access(device->arch);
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
    return MAX(tactic->width, MIN(line, tactic_sharers(tactic) / 2));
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
    halo_domain(job, sweep, domain);
    domain->stretches[STRETCH_ROW] = (struct stretch){
        .dims = sweep->row_dims & (job->along ? job->along : ~0U),
        .least = peeled ? sweep_head_align(job, tactic, sweep) + tactic->width - 1 : 0};
    domain->stretches[STRETCH_VECTORS] =
        (struct stretch){.dims = sweep->inner,
                         .multiple = whole,
                         .align = whole,
                         .arrays = arrays_of(job, sweep, MANNER_DENSE)};
    if (sweep->turned)
        domain->stretches[STRETCH_ROW] =
            (struct stretch){.dims = sweep->turned,
                             .multiple = whole,
                             .align = whole,
                             .arrays = arrays_of(job, sweep, MANNER_STAGED)};
}

static struct tactic widest_cut(const struct occasion *occasion, struct tactic tactic, int edges) {
    const struct job *job = occasion->job;
    const struct sweep sweep = sweep_of(job, &tactic);
    const bool can_cut = edges != EDGES_PEELED || (sweep.row_count == 1 && sweep.leader >= 0);
    struct tactic lone = tactic;
    lone.row_threads = lone.row_blocks = 1;
    lone.edges = edges;
    for (lone.width = can_cut ? sweep_widest(job, &sweep, occasion->device) : 1; lone.width > 1;
         lone.width /= 2) {
        struct domain domain = {0};
        sweep_domain(job, &lone, &sweep, &domain);
        if (domain_holds(&job->contract, &domain, &occasion->arrangement.call))
            break;
    }
    tactic.width = lone.width;
    tactic.edges = tactic.width > 1 ? edges : EDGES_NONE;
    return tactic;
}

void sweep_cuts(const struct occasion *occasion, struct tactic base, struct tactic *best,
                struct tactic *lenient) {
    *best = widest_cut(occasion, base, EDGES_NONE);
    *lenient = widest_cut(occasion, base, EDGES_PEELED);
}

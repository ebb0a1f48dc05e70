#include "generate/array/nest.h"

/* The more dims an operand has, the more bytes. Then come those that the totals read, and a store
 * that is strided costs more than such a load. Where data decides the places, no order helps. */
static int weight_of(const struct problem *p, const struct operand *o) {
    return 4 * o->rank + 2 * ((o->dims & p->reduced) != 0) + o->stores - 2 * o->scatters;
}

const struct operand *problem_guide(const struct problem *p) {
    const struct operand *guide = p->operands;
    EACH_OPERAND (o, p)
        guide = weight_of(p, o) > weight_of(p, guide) ? o : guide;
    return guide;
}

/* As large as the guide, going by its dims. */
static bool is_large(const struct problem *p, const struct operand *o) {
    return o->rank == problem_guide(p)->rank && (o->dims & p->reduced || !p->reduced);
}

unsigned problem_across(const struct problem *p) {
    unsigned across = problem_guide(p)->unit & ~p->reduced;
    EACH_OPERAND (o, p)
        across = across || !is_large(p, o) ? across : o->unit & ~p->reduced;
    return across;
}

/* Only the last launch of a pass touches an output of the row. */
unsigned problem_folding(const struct problem *p) {
    const struct operand *guide = problem_guide(p);
    unsigned run = 0;
    for (int d = guide->rank; d-- > 0 && !(run & ~p->reduced);)
        run |= 1U << guide->index[d];
    const unsigned last = run ? 1U << last_dim(run) : 0, links = run & ~last;
    bool folds = p->features == FEATURE_TOTALS && !p->has_placed && !p->phases &&
                 !problem_across(p) && run & ~p->reduced && p->reduced & ~run &&
                 guide->unit == last && !problem_gives_places(p);
    for (int d = 0; d < p->rank; d++)
        folds &= !(run >> d & 1 && p->dims[d].index_used);
    EACH_OPERAND (o, p)
        folds &= !(o->dims & run) || (!o->loads && !(o->dims & p->reduced)) ||
                 (o->joined & links) == links;
    return folds ? run : 0;
}

bool problem_rows_are_dense(const struct problem *p) {
    bool along = false;
    EACH_OPERAND (o, p)
        along |= is_large(p, o) && o->unit & p->reduced;
    return along || !problem_across(p);
}

struct size problem_exact_shape(const struct problem *p, struct size size) {
    for (int d = 0; d < MAX_RANK; d++)
        size.dim[d] =
            d >= p->contract->rank || (d == 0 && p->contract->batched && problem_guide(p)->dims & 1)
                ? 0
                : size.dim[d];
    return size;
}

/* A dim whose index the code reads stays apart, or each element would need a division. */
unsigned problem_joined(const struct problem *p) {
    unsigned joined = 0;
    for (int d = 0; d + 1 < p->rank; d++) {
        const unsigned both = 3U << d, reduced = p->reduced & both;
        bool joins = !(p->halo_dims & both) && (!reduced || reduced == both) &&
                     !p->dims[d].index_used && !p->dims[d + 1].index_used;
        EACH_OPERAND (o, p)
            joins &= !(o->dims & both) || o->joined >> d & 1;
        joined |= (unsigned)joins << d;
    }
    return joined;
}

unsigned nest_group(const struct loop_nest *nest, unsigned dim) {
    unsigned group = dim;
    for (int i = 0; i < MAX_DIMS; i++)
        group |= (group & nest->joined) << 1 | (group >> 1 & nest->joined);
    return group;
}

void nest_add(struct loop_nest *nest, unsigned dims, bool in_row) {
    while ((dims &= ~(nest->row_dims | nest->outer_dims))) {
        const unsigned group = nest_group(nest, dims & -dims);
        *(in_row ? &nest->row[nest->row_count++] : &nest->outer[nest->outer_count++]) = group;
        *(in_row ? &nest->row_dims : &nest->outer_dims) |= group;
        nest->inner = in_row ? group : nest->inner;
        nest->counted += in_row;
    }
}

static enum access_kind kind_of(const struct problem *p, const struct operand *o, bool any_strides,
                                const struct loop_nest *nest) {
    if (o->is_scalar)
        return ACCESS_SCALAR;
    if (o->is_placed)
        return ACCESS_PLACED;
    if (nest->packed)
        return ACCESS_PACKED;
    if (o->has_halo)
        return ACCESS_STENCIL;
    if (!(o->dims & nest->row_dims))
        return ACCESS_PER_ROW;
    if (p->reduced && !(o->dims & p->reduced & ~nest->folded))
        return ACCESS_PER_LANE;
    if (any_strides)
        return ACCESS_STRIDED;
    if (nest->turned && o->unit == 1U << last_dim(nest->turned) && o->dims & nest->inner)
        return ACCESS_STAGED;
    return o->unit == 1U << last_dim(nest->inner) ? ACCESS_DENSE : ACCESS_STRIDED;
}

static void find_kinds(const struct problem *p, bool any_strides, struct loop_nest *nest) {
    nest->leader = -1;
    for (int i = 0; i < p->operand_count; i++) {
        nest->kinds[i] = kind_of(p, &p->operands[i], any_strides, nest);
        if (nest->kinds[i] == ACCESS_DENSE &&
            (nest->leader < 0 ||
             weight_of(p, &p->operands[i]) > weight_of(p, &p->operands[nest->leader])))
            nest->leader = i;
    }
}

/* The dim in which a large operand is dense, if it lies outside the row. The place of a
 * term counts through the reduced dims in the script's order, so those keep it if places matter. */
static unsigned stranded_dim(const struct problem *p, const struct loop_nest *nest) {
    const unsigned taken =
        nest->packed ? p->all : nest->row_dims | (problem_gives_places(p) ? p->reduced : 0);
    EACH_OPERAND (o, p)
        if (is_large(p, o) && o->unit & ~taken)
            return nest_group(nest, o->unit);
    return 0;
}

/* Whole groups from the innermost, as long as they are known to fit, and then a part of one. */
static void find_spans(const struct schedule *s, struct loop_nest *nest) {
    for (int i = nest->outer_count, left = s->lines; left > 1 && i-- > 0; left /= nest->spans[i]) {
        const int64_t extent = extents_product(&s->known, nest->outer[i]);
        nest->spans[i] = i && extent && left % extent == 0 ? (int)extent : left;
    }
}

/* The dims that the guide lacks run fastest, so that neighbouring rows find its elements cached.
 * Faster still runs a stranded one, so that neighbouring rows share that operand's sectors. */
struct loop_nest nest_of(const struct problem *p, const struct schedule *s) {
    const struct operand *guide = problem_guide(p);
    struct loop_nest nest = {.joined = s->apart ? 0 : problem_joined(p)};
    s->tiling->nest(p, s, &nest);
    const unsigned stranded = stranded_dim(p, &nest), later = p->reduced | stranded;
    for (int d = 0; d < guide->rank; d++)
        nest_add(&nest, 1U << guide->index[d] & ~later, false);
    nest_add(&nest, p->all & ~later, false);
    nest_add(&nest, stranded & ~p->reduced, false);
    nest_add(&nest, p->reduced & ~stranded, false);
    nest_add(&nest, stranded, false);
    find_spans(s, &nest);
    find_kinds(p, s->any_call, &nest);
    return nest;
}

struct loop_nest nest_by_rows(const struct problem *p, const struct loop_nest *nest) {
    struct loop_nest result = {.joined = nest->joined & problem_joined(p)};
    nest_add(&result, p->reduced, true);
    for (int i = 0; i < nest->outer_count; i++)
        nest_add(&result, nest->outer[i], false);
    nest_add(&result, nest->inner, false);
    find_kinds(p, true, &result);
    return result;
}

/* Shared memory is not spent on what all rows read, since that stays in the caches. */
bool nest_holds(const struct problem *p, const struct schedule *s, const struct loop_nest *nest,
                const struct operand *o) {
    return nest_kind(p, nest, o) >= ACCESS_DENSE && o->loads && o->feeds_totals &&
           (s->residency != RESIDENCY_SHARED || o->dims & nest->outer_dims || !nest->outer_dims);
}

int nest_held_bytes(const struct problem *p, const struct schedule *s,
                    const struct loop_nest *nest) {
    int bytes = 0;
    EACH_OPERAND (o, p)
        if (nest_holds(p, s, nest, o) ||
            ((o->has_halo || (o->is_placed && o->loads)) && s->residency == RESIDENCY_REGISTERS &&
             o->dims & nest->row_dims))
            bytes += operand_bytes(o);
    return MAX(bytes, 1);
}

int problem_loaded_bytes(const struct problem *p) {
    int bytes = 0;
    EACH_OPERAND (o, p)
        bytes +=
            o->loads && (o->dims & p->reduced || !p->reduced) && o->rank ? operand_bytes(o) : 0;
    return MAX(bytes, 1);
}

double nest_loaded_bytes(const struct problem *p, const struct schedule *s,
                         const struct loop_nest *nest) {
    double bytes = 0;
    EACH_OPERAND (o, p) {
        double own = o->loads && o->dims & nest->row_dims ? operand_bytes(o) : 0;
        own /= o->dims & nest->inner ? 1 : s->width;
        for (int i = 0; i < nest->outer_count; i++)
            own /= o->dims & nest->outer[i] ? 1 : MAX(nest->spans[i], 1);
        bytes += own;
    }
    return bytes;
}

static bool lies_across_rows(const struct problem *p, const struct loop_nest *nest,
                             const struct operand *o) {
    return nest_kind(p, nest, o) == ACCESS_STRIDED && o->dims & nest->inner && nest->outer_count &&
           o->unit & nest->outer[nest->outer_count - 1] && is_large(p, o);
}

bool nest_turns(const struct problem *p, const struct schedule *s, const struct loop_nest *nest,
                const struct operand *operand) {
    enum { MOST_SHARED = 40 << 10, ADDRESS_BYTES = 8 };
    int bytes = 0;
    EACH_OPERAND (o, p)
        bytes += lies_across_rows(p, nest, o)
                     ? MAX(s->width * o->type->bytes, 4) + ADDRESS_BYTES * (o->loads + o->stores)
                     : 0;
    return s->preset == PRESET_rows && s->row_threads > 1 && s->row_threads < s->block &&
           s->lines == 1 && s->block * bytes <= MOST_SHARED && lies_across_rows(p, nest, operand);
}

int nest_widest(const struct problem *p, const struct loop_nest *nest, int arch) {
    enum { MOST_LANES = 32, MOST_VALUES = 128 }; /* the latter of one operand's vector */
    int width = 1, most = MOST_LANES;
    EACH_OPERAND (o, p) {
        if (o->dims & nest->inner)
            most = MIN(most, MOST_VALUES / doubling_for(o->shorts, 1, MOST_VALUES));
        const int bytes = operand_bytes(o) & -operand_bytes(o);
        if (nest_kind(p, nest, o) == ACCESS_DENSE || nest_kind(p, nest, o) == ACCESS_STAGED ||
            (o->is_placed && o->unit & nest->inner &&
             problem_counted(p, o->dims) == problem_counted(p, p->all)))
            width = MAX(width, (widest_access(arch) << o->type->packed) /
                                   (o->run + 1 < o->subscript_count ? bytes : o->type->bytes));
    }
    return MIN(width, most);
}

/* A whole line, where the row has threads enough to take all its odd elements in one go. */
int nest_head_align(const struct problem *p, const struct schedule *s,
                    const struct loop_nest *nest) {
    const int line = LINE_BYTES / p->operands[nest->leader].type->bytes;
    return MAX(s->width, MIN(line, schedule_sharers(s) / 2));
}

static struct dim_group vectors_along(const struct problem *p, const struct loop_nest *nest,
                                      unsigned dims, enum access_kind kind, int width) {
    uint64_t arrays = 0;
    for (int i = 0; i < p->operand_count; i++)
        arrays |= (uint64_t)(nest->kinds[i] == kind) << i;
    return (struct dim_group){dims, .multiple = width, .arrays = (int64_t)arrays, .align = width};
}

bool nest_stencil_is_wide(const struct schedule *s, const struct loop_nest *nest,
                          const struct operand *o) {
    bool wide = o->has_halo && o->unit == nest->inner && s->edges == EDGES_NONE &&
                s->width * o->type->bytes % (o->type->bytes < 4 ? 4 : 16) == 0;
    for (int d = 0; d < o->axis_count; d++)
        wide &=
            o->edge != BORDER_PADDED || o->unit != 1U << o->axes[d] || o->halo[d] % s->width == 0;
    return wide;
}

/* It wraps round at most once, and along the vectors its stride is known. */
static void add_halos(const struct problem *p, const struct schedule *s,
                      const struct loop_nest *nest, struct domain *domain) {
    EACH_OPERAND (o, p) {
        for (int d = 0; o->edge == BORDER_WRAP && d < o->axis_count; d++)
            domain->sizes.least[o->axes[d]] = MAX(domain->sizes.least[o->axes[d]], o->halo[d]);
        if (o->has_halo && o->unit == nest->inner) {
            struct dim_group *dim_group =
                &domain->dim_groups[nest_stencil_is_wide(s, nest, o) ? GROUP_VECTORS : GROUP_HALOS];
            dim_group->dims = nest->inner;
            dim_group->arrays |= (int64_t)((uint64_t)1 << (o - p->operands));
        }
    }
}

void nest_domain(const struct problem *p, const struct schedule *s, const struct loop_nest *nest,
                 struct domain *domain) {
    if (s->any_call)
        return;
    const bool peeled = s->edges == EDGES_PEELED;
    const int whole = peeled ? 1 : s->width;
    domain->joined = nest->joined;
    for (int d = 0; d < p->dim_count; d++)
        domain->sizes.least[d] = 1;
    for (int i = 0; i < nest->outer_count; i++)
        if (nest->spans[i] && nest->spans[i] != extents_product(&s->known, nest->outer[i]))
            domain->sizes.multiple[last_dim(nest->outer[i])] = nest->spans[i];
    domain->dim_groups[GROUP_VECTORS] = vectors_along(p, nest, nest->inner, ACCESS_DENSE, whole);
    add_halos(p, s, nest, domain);
    domain->dim_groups[GROUP_ROW] =
        nest->turned
            ? vectors_along(p, nest, nest->turned, ACCESS_STAGED, whole)
            : (struct dim_group){nest->row_dims & (p->reduced ? p->reduced & ~nest->folded : ~0U),
                                 .least = peeled ? nest_head_align(p, s, nest) + s->width - 1 : 0};
}

#include "generate/array/edge_cases.h"

#include "dispatch/call.h"
#include "generate/array/plans.h"
#include "generate/array/reaching.h"

enum { MOST_ELEMENTS = 1 << 21 }; /* unless a tile needs more */

/* Gives the dimensions about `length` elements in all, and no more unless `multiple` forces it. */
static void spread(const struct problem *p, struct extents *size, int64_t dims, int64_t length,
                   int64_t multiple, bool exact) {
    for (int d = 0; d < p->rank; d++)
        if (dims >> d & 1 && p->dims[d].fixed) {
            multiple = dims >> d == 1 ? 1 : multiple;
            length /= size->dim[d] = p->dims[d].fixed;
            dims &= ~(1 << d);
        }
    for (int d = 0; d < p->rank; d++) {
        if (!(dims >> d & 1))
            continue;
        const bool last = dims >> d == 1;
        int64_t part = length >= 6 * multiple ? 2 + d % 2 : 1;
        while (exact && (length / multiple) % part)
            part--;
        size->dim[d] = last ? MAX(length / multiple, 1) * multiple : part;
        length /= part;
    }
}

static int64_t clamped(int64_t length, const struct dim_group *dim_group) {
    return MAX(dim_group->least, dim_group->most ? MIN(length, dim_group->most) : length);
}

/* What a plan's first step walks: first of all, then beside that, and then whatever is left. */
static int64_t side_of(const struct problem *p, const struct plan *plan, int side) {
    const int64_t *covers = plan->steps[0].covers, walked = plan->domain.dim_groups[GROUP_ROW].dims;
    const int64_t first = covers[0] ? covers[0] : walked ? walked : p->reduced;
    const int64_t second = covers[1] ? covers[1] : p->reduced & ~first;
    return (const int64_t[]){first, second, p->all & ~(first | second)}[side];
}

static void keep_within(const struct problem *p, const struct domain *domain,
                        struct extents *size) {
    const struct dim_group *rest = &domain->dim_groups[GROUP_REST],
                           *vectors = &domain->dim_groups[GROUP_VECTORS];
    for (int d = 0; d < p->rank; d++) {
        const int64_t unit =
            MAX(domain->sizes.multiple[d], vectors->dims >> d == 1 ? MAX(vectors->multiple, 1) : 1);
        size->dim[d] = ceiling_of(MAX(size->dim[d], domain->sizes.least[d]), unit) * unit;
        while (rest->most && rest->dims >> d & 1 && size->dim[d] > unit &&
               extents_product(size, rest->dims) > rest->most)
            size->dim[d] -= unit;
    }
}

/* `along` and `across` are for the first two sides. */
static struct extents extents_for(const struct problem *p, const struct plan *plan, int64_t along,
                                  int64_t across) {
    const struct dim_group *dim_groups = plan->domain.dim_groups, none = {0};
    const int64_t row = side_of(p, plan, 0), left = side_of(p, plan, 2);
    const bool tiled = dim_groups[GROUP_ROW].dims && dim_groups[GROUP_ROW].dims != row;
    const struct dim_group *of_row = tiled ? &none : &dim_groups[GROUP_ROW],
                           *of_rest = &dim_groups[tiled ? GROUP_ROW : GROUP_REST];
    struct extents size = {{0}};
    along = clamped(along, of_row);
    across = clamped(across, of_rest);
    const int64_t deep = MIN(plan->steps[0].tile[2] + 1, MOST_ELEMENTS / (along * across));
    spread(p, &size, row, along, MAX(dim_groups[GROUP_VECTORS].multiple, 1),
           along == of_row->least || along == of_row->most);
    spread(p, &size, side_of(p, plan, 1), across, MAX(of_rest->multiple, 1),
           across == of_rest->least);
    spread(p, &size, left, MAX(deep, left & (left - 1) ? 6 : 2), 1, false);
    keep_within(p, &plan->domain, &size);
    return size;
}

static struct size size_for(const struct problem *p, const struct plan *plan, int64_t along,
                            int64_t across) {
    return size_reaching(p, &plan->domain, extents_for(p, plan, along, across));
}

/* Blocks that pass totals on do so in groups of as many as a row has threads. */
static struct size size_past_a_group(const struct problem *p, const struct plan *plan,
                                     int64_t unit) {
    const struct step *step = plan->steps;
    if (step->covers[0] == p->reduced)
        return size_for(p, plan, (step->block[0] + 2) * step->tile[0] + 3 * unit, 1);
    return size_for(p, plan, unit, (step->block[0] * unit / step->tile[0] + 2) * step->tile[1] + 3);
}

/* All that may differ from the tuned call is its first extent, by whole steps of a brick. */
static size_t list_batches(struct size tuned, const struct domain *domain,
                           struct edge_case *cases) {
    const struct dim_group *row = &domain->dim_groups[GROUP_ROW];
    const int64_t step = MAX(row->dims & 1 ? row->multiple : domain->sizes.multiple[0], 1);
    size_t count = 0;
    for (int64_t batch = 1; !domain->sizes.most[0] && batch < 10 && batch * step < tuned.dim[0];
         batch *= 3) {
        cases[count] = (struct edge_case){.size = tuned};
        cases[count].size.dim[0] = batch * step;
        count++;
    }
    return count;
}

/* Entries that fill a few tiles of a warp, and then columns that fill more than its strip. */
static size_t list_packed_cases(const struct problem *p, const struct plan *plan,
                                struct edge_case *cases) {
    const struct dim_group *vectors = &plan->domain.dim_groups[GROUP_VECTORS];
    const bool is_general = !plan->domain.sizes.least[0];
    const int64_t unit = MAX(vectors->multiple, 1),
                  several = 5 * plan->steps[0].tile[0] / plan->steps[0].block[0] * WARP / unit + 5;
    const int64_t sides[][3] = {{3, 7, 1},           {several, several / 5, 3},
                                {several + 2, 3, 1}, {71, 9, 34},
                                {0, 5, 2},           {5, 0, 2}};
    const size_t count = LENGTH(sides) - (is_general ? 0 : 2);
    for (size_t i = 0; i < count; i++) {
        struct extents extents = {{0}};
        spread(p, &extents, p->all & ~(p->entries | p->row_dim), sides[i][2] * unit, unit, false);
        extents.dim[last_dim(p->entries)] = sides[i][0];
        extents.dim[last_dim(p->row_dim)] = sides[i][1];
        keep_within(p, &plan->domain, &extents);
        cases[i] = (struct edge_case){size_reaching(p, &plan->domain, extents),
                                      is_general ? SHIFT_ALL_BY_1 : SHIFT_NONE,
                                      i != 2       ? SPACING_DENSE
                                      : is_general ? SPACING_SPREAD
                                                   : SPACING_PADDED,
                                      .max_blocks = 2};
    }
    return count;
}

static size_t list_cases(const struct problem *p, struct size tuned, const struct plan *plan,
                         bool may_be_empty, struct edge_case *cases) {
    if (plan->domain.sizes.most[p->rank - 1] == plan->domain.sizes.least[p->rank - 1] &&
        plan->domain.sizes.most[p->rank - 1])
        return list_batches(tuned, &plan->domain, cases);
    if (p->entries)
        return list_packed_cases(p, plan, cases);
    const struct domain *domain = &plan->domain;
    const struct step *step = plan->steps;
    const bool lenient = domain->dim_groups[GROUP_VECTORS].align <= 1;
    /* Enough rows that an output with one value for each has a typical size. */
    const int64_t tile = step->tile[0], few = 5, parts = step->covers[0] ? step->folded : 1;
    const int64_t many = MAX(MIN(2 * step->tile[1] * parts, MOST_ELEMENTS / 8) + 1, few);
    const int64_t unit = MAX(domain->dim_groups[GROUP_VECTORS].multiple, 1),
                  beyond = 2 * tile + 5 * unit;
    const enum shift shifts[] = {lenient ? SHIFT_ALL_BY_3 : SHIFT_NONE,
                                 lenient ? SHIFT_EACH_ITS_OWN : SHIFT_NONE};
    const enum spacing loose = domain->dim_groups[GROUP_REST].arrays ? SPACING_DENSE
                               : lenient                             ? SPACING_ODD
                                                                     : SPACING_PADDED;
    const int64_t rows = MIN(few, MAX(1, (1 << 20) / tile));
    size_t count = 0;
    cases[count++] = (struct edge_case){size_for(p, plan, 3, many), shifts[0], .max_blocks = 2,
                                        .spacing = SPACING_DENSE};
    cases[count++] =
        (struct edge_case){size_for(p, plan, beyond, rows), shifts[0], .spacing = SPACING_DENSE};
    cases[count++] = (struct edge_case){size_for(p, plan, tile * 5 / 8 + 3, step->tile[1] + rows),
                                        shifts[1], .max_blocks = 2, .spacing = loose};
    if (lenient)
        cases[count++] =
            (struct edge_case){size_for(p, plan, 197, 9), SHIFT_NONE, .spacing = SPACING_DENSE};
    if (step->covers[0] && (step->covers[0] | step->covers[1]) & p->reduced && problem_scans(p))
        cases[count++] =
            (struct edge_case){size_past_a_group(p, plan, unit), .spacing = SPACING_DENSE};
    if (!domain->dim_groups[GROUP_ROW].dims)
        cases[count++] =
            (struct edge_case){size_for(p, plan, 37, 7), SHIFT_ALL_BY_1, .spacing = SPACING_SPREAD};
    for (int side = 0; !domain->dim_groups[GROUP_ROW].dims && may_be_empty && side < 2; side++) {
        struct extents empty = extents_for(p, plan, 1, few);
        const unsigned dims = side ? p->aside_dims : p->reduced;
        empty.dim[dims ? __builtin_ctz(dims) : 0] = 0;
        cases[count] =
            (struct edge_case){size_reaching(p, domain, empty), .spacing = SPACING_DENSE};
        count += dims != 0;
    }
    if (!domain->dim_groups[GROUP_ROW].dims && plan_own_steps(plan) > 1 &&
        !p->phases) { /* each of its two ways */
        cases[count++] = (struct edge_case){size_for(p, plan, 3 * tile + 7, 1), SHIFT_ALL_BY_1,
                                            .spacing = SPACING_SPREAD};
        cases[count++] = (struct edge_case){
            size_for(p, plan, 3, 2 * (plan->steps[1].max_blocks / plan->steps[1].folded) + 5),
            .spacing = SPACING_ODD};
    }
    for (size_t i = 0; i < count; i++) {
        cases[i].max_blocks *= plan_own_steps(plan) == 1; /* later launches do not stride */
        cases[i].joined = cases[i].spacing == SPACING_DENSE ? 0 : domain->joined;
        cases[i].innermost =
            domain->dim_groups[GROUP_REST].arrays ? domain->dim_groups[GROUP_REST].dims : 0;
    }
    return count;
}

static bool is_modest(const struct contract *contract, struct size size) {
    const struct call call = call_of(contract, size, NULL);
    bool modest = call.elements >= 0 && call.elements <= MAX_EDGE_ELEMENTS;
    for (int i = 0; modest && i < contract->argument_count; i++)
        modest = access_elements(&contract->arguments[i], &call.extents) <=
                 2 * (int64_t)MAX_EDGE_ELEMENTS;
    return modest;
}

size_t edge_cases_list(const struct problem *p, struct size tuned, const struct plan *plan,
                       bool may_be_empty, struct edge_case *cases) {
    size_t kept = 0, count = list_cases(p, tuned, plan, may_be_empty, cases);
    bool is_irregular = p->ragged;
    EACH_OPERAND (o, p)
        is_irregular |= o->combine && o->follows_data;
    const struct edge_case usual = count ? cases[count > 1] : (struct edge_case){.size = tuned};
    for (enum skew skew = SKEW_ZIPF; is_irregular && skew <= SKEW_ALL_EQUAL; skew++) {
        cases[count] = usual;
        cases[count++].skew = skew;
    }
    for (size_t i = 0; i < count; i++) {
        cases[kept] = cases[i];
        kept += is_modest(p->contract, cases[i].size);
    }
    return kept;
}

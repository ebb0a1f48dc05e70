#include "generate/array/phases.h"

#include <stdlib.h>

#include "generate/array/operands.h"
#include "generate/source/flow.h"

/* The first pass that runs its way after all that it uses, or -1 while one of those has none. A
 * topk has a pass to itself. */
static int first_pass_for(const struct problem *p, const struct reduction *reduction) {
    int pass = 0;
    for (const struct reduction *used = p->reductions; used < reduction; used++) {
        if (reduction_is_used(used, &reduction->uses) && used->pass < 0)
            return -1;
        pass = reduction_is_used(used, &reduction->uses) ? MAX(pass, used->pass + 1) : pass;
    }
    for (bool suits = false; !suits; pass += !suits) {
        suits = true;
        EACH_REDUCTION (other, p)
            suits &=
                other->pass != pass ||
                (other->running == reduction->running && other->reverse == reduction->reverse &&
                 other->along == reduction->along && !other->k && !reduction->k);
    }
    return pass;
}

/* Those along the rows go first, and scans last. */
static void order_passes(struct problem *p, struct reduction *reductions) {
    for (int round = 0; round < 3; round++)
        for (struct reduction *r = reductions; r < reductions + p->reduction_count; r++) {
            if (r->pass < 0 && round >= (r->running ? 2 : r->along != p->reduced))
                r->pass = first_pass_for(p, r);
            p->passes = MAX(p->passes, r->pass + 1);
        }
}

/* A row is what a scan runs along, or else the longest stretch in which the arrays are dense. */
static unsigned find_rows(const struct problem *p) {
    const struct operand *largest = p->operands;
    unsigned rows = 0;
    int best = 0;
    EACH_OPERAND (o, p)
        largest = o->rank > largest->rank ? o : largest;
    EACH_REDUCTION (r, p) {
        const int worth = (2 * r->running + ((r->along & largest->unit) != 0)) * 2 * MAX_DIMS +
                          __builtin_popcount(r->along);
        rows = worth > best ? r->along : rows;
        best = MAX(best, worth);
    }
    return rows;
}

static void add_total_phases(struct problem *p, struct reduction *reductions, struct phase *phases,
                             struct arena *arena) {
    struct reduction *own = arena_alloc(arena, MAX_REDUCTIONS, sizeof *own);
    for (int pass = 0; pass < p->passes; pass++) {
        const unsigned along = pass_reduction(p, pass)->along;
        if (!pass || along != phases[p->phase_count - 1].reduced)
            phases[p->phase_count++] = (struct phase){along, own, 0, 0};
        struct phase *phase = &phases[p->phase_count - 1];
        for (struct reduction *r = reductions; r < reductions + p->reduction_count; r++)
            if (r->pass == pass) {
                r->phase = p->phase_count - 1;
                *own = *r;
                own++->pass = phase->passes;
                phase->reduction_count++;
            }
        phase->passes++;
    }
}

/* An output may follow from an inout that spans fewer dims, which must then still be as it was. */
static void add_output_phases(struct problem *p, struct phase *phases) {
    const int first = p->phase_count;
    for (int rank = p->rank - 1; rank >= 0; rank--)
        EACH_OPERAND (o, p) {
            bool is_new = o->stores && o->rank == rank;
            for (int i = first; i < p->phase_count; i++)
                is_new &= phases[i].reduced != (p->all & ~o->dims);
            if (is_new)
                phases[p->phase_count++] = (struct phase){.reduced = p->all & ~o->dims};
        }
}

static enum name_kind kind_of_name(const void *problem, const char *name) {
    const struct problem *p = problem;
    EACH_REDUCTION (r, p)
        if (reduction_gives(r, name))
            return r->along == p->reduced ? NAME_FIXED : NAME_SOURCE;
    EACH_OPERAND (o, p)
        if (text_equal(name, o->name))
            return !o->stores ? NAME_FIXED : o->dims == p->reduced ? NAME_OTHER : NAME_TARGET;
    for (int d = 0; d < p->dim_count; d++)
        if (text_equal(name + (text_starts_with(name, "i_") ? 2 : 0), p->dims[d].name))
            return NAME_FIXED;
    return NAME_OTHER;
}

static enum aside find_aside(const struct problem *p, unsigned along,
                             const struct macro_set *macros) {
    const unsigned rest = p->reduced & ~along;
    const int64_t length = problem_fixed(p, along);
    bool groups = !(along & ~p->reduced) && rest < (along & -along) && length &&
                  !(length & (length - 1)),
         columns = along == (p->all & ~p->reduced);
    EACH_REDUCTION (r, p) {
        groups &= r->along == p->reduced || r->along == along;
        columns &= r->along == (r->pass + 1 < p->passes ? p->reduced : along);
    }
    EACH_OPERAND (o, p) {
        const unsigned lacks = o->stores ? p->all & ~o->dims : 0;
        groups &= !lacks || lacks == p->reduced || (lacks == along && !o->loads);
        columns &= !lacks || lacks == p->reduced || lacks == along;
    }
    if (!along || problem_scans(p) || groups)
        return along && !problem_scans(p) ? ASIDE_GROUPS : ASIDE_NONE;
    columns &= !p->is_fragile; /* its body would run without the one kind of total or the other */
    return columns && !flow_may_carry(&p->before, &p->body, macros, kind_of_name, p) ? ASIDE_COLUMNS
                                                                                     : ASIDE_NONE;
}

void phases_find(struct problem *p, struct reduction *reductions, const struct macro_set *macros,
                 struct arena *arena) {
    bool needed = false;
    p->reduced = find_rows(p);
    order_passes(p, reductions);
    EACH_REDUCTION (r, p)
        p->aside_dims = r->along != p->reduced ? r->along : p->aside_dims;
    for (struct operand *o = p->operands; o < p->operands + p->operand_count; o++)
        if (o->stores && o->dims != p->all && o->dims != (p->all & ~p->reduced)) {
            operand_place(p, o);
            needed = true;
        }
    if (!needed && !p->aside_dims)
        return;
    struct phase *phases = arena_alloc(arena, MAX_REDUCTIONS + MAX_ARGUMENTS, sizeof *phases);
    p->features |= FEATURE_PHASES;
    p->phases = phases;
    add_total_phases(p, reductions, phases, arena);
    for (int d = 0; d < p->rank; d++)
        EACH_REDUCTION (r, p)
            p->dims[d].index_used |= !(r->along >> d & 1);
    add_output_phases(p, phases);
    const bool is_regular = !p->ragged && !problem_k(p) && !problem_scatters(p);
    p->aside = is_regular ? find_aside(p, p->aside_dims, macros) : ASIDE_NONE;
}

/* Of the outputs, it stores only those that span `stored`. */
static struct problem narrow(const struct problem *p, const struct phase *phase, unsigned stored) {
    struct problem own = *p;
    own.features = (p->features & FEATURE_HALOS) | FEATURE_TOTALS;
    own.reduced = phase->reduced;
    own.reductions = phase->reductions;
    own.reduction_count = phase->reduction_count;
    own.passes = phase->passes;
    own.aside = ASIDE_NONE;
    own.stores_elements &= stored == p->all;
    own.stores_rows = stored == (p->all & ~phase->reduced);
    EACH_REDUCTION (r, &own)
        own.features = r->running ? (own.features & FEATURE_HALOS) | FEATURE_SCANS : own.features;
    for (struct operand *o = own.operands; o < own.operands + own.operand_count; o++) {
        o->stores &= o->dims == stored;
        if (!o->loads && !o->stores)
            o->dims = o->unit = o->rank = o->is_placed = 0;
    }
    return own;
}

struct problem problem_phase(const struct problem *p, int number) {
    const struct phase *phase = &p->phases[number];
    const bool is_followed = number + 1 < p->phase_count;
    const unsigned stored = !phase->passes                   ? p->all & ~phase->reduced
                            : is_followed && phase[1].passes ? ~0U
                                                             : p->all;
    struct problem own = narrow(p, phase, stored);
    own.phase = number;
    own.leaves = phase->passes && is_followed;
    return own;
}

struct problem problem_columns_phase(const struct problem *p) {
    return narrow(p, &p->phases[1], p->reduced);
}

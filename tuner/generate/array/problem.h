/* What an array script computes: its dims, how it reaches its operands, and its reductions. It is
 * built once from the job, and nothing below it sees the job or reads the script's code. */
#ifndef GENERATE_ARRAY_PROBLEM_H
#define GENERATE_ARRAY_PROBLEM_H

#include <stdlib.h>
#include <string.h>

#include "generate/source/uses.h"
#include "model/extents.h"

enum { MAX_REDUCTIONS = 16 };

/* A set of dims is an unsigned with a bit for each. */
struct place_code {
    struct snippet at; /* of an index or a length, if the script gives one */
    unsigned dims;     /* along which it moves */
    bool is_late;      /* it uses totals */
};

struct dim {
    const char *name;
    int64_t fixed;                /* its extent, if that is the same in every call */
    bool index_read, extent_used; /* by the code */
    bool index_used;              /* by that, or to find an operand or a total */
    struct place_code length;
};

struct operand {
    const char *name;
    const struct type *type;
    bool is_scalar, loads, stores;
    /* The dims that the code runs over and along which it moves in this operand, outermost first.
     */
    int rank, index[MAX_DIMS];
    unsigned dims;
    /* In the layout to tune for: the dim whose stride is 1, and each that runs on into the next. */
    unsigned unit, joined;
    /* Its own dims, and how the code gets along each of those or of their parts. */
    int axis_count, axes[MAX_RANK], halo[MAX_RANK];
    int subscript_count;
    const struct subscript *subscripts;
    struct place_code *places; /* by subscript */
    int shorts;                /* how many elements the code sees at once, or 0 for a plain value */
    int run; /* the subscript after which all are short, if the layout is dense from there; or -1 */
    bool is_placed;  /* each element is found from its indices, and not by walking a row */
    bool is_indexed; /* it has an `at` */
    bool is_index;   /* one of those reads it, or a length does */
    bool is_inout;   /* though it is not loaded if values combine in it, or its index uses totals */
    bool scatters;   /* several elements may write one place of it */
    /* Where it scatters with no `combine`: the body may leave it as it was; the code reads it. */
    bool may_skip, is_updated;
    bool follows_data, is_late; /* its index reads an array or a total; a total */
    enum combine combine;
    /* Its values meet in a fixed order, after a sort; `keyed` are the dims that the keys move
     * along. */
    bool sorts;
    unsigned keyed;
    bool has_strides, has_halo;
    enum border edge;
    const char *beyond; /* the number that a constant edge gives */
    bool feeds_totals;  /* a term, or `before`, may read it */
    /* The argmax or argmin of rounded terms whose place this output takes, or NULL. */
    const struct reduction *tied;
};

/* A kind of total. */
struct monoid {
    const char *how;
    const char *op, *state; /* in include/gridtune: how terms combine, and what holds the total */
    struct result {
        const char *suffix, *reading; /* after the total's name; a member of the state */
    } results[4];
    enum { TERMS_ANY, TERMS_ORDERED, TERMS_REAL /* integers become floats */ } terms;
    int fields; /* of its state, none wider than a term or 8 bytes */
    bool gives_place;
};

struct reduction {
    const char *name;
    const struct monoid *monoid;
    const struct type *type; /* or NULL for that of the term */
    int lanes;
    int pass; /* the totals of one pass run alike, and use only those of earlier passes */
    bool running, exclusive, reverse;
    struct snippet term, identity, combine;
    struct uses uses; /* of the term */
    unsigned along;
    int phase;
    int k; /* how many terms it keeps, or 0 */
};

/* Where totals run along different dims, each stretch of passes along the same ones is a problem of
 * its own, which leaves its totals in the workspace. The last also stores the elements. Then comes
 * one with no passes for each set of dims that other outputs span, the largest first. */
struct phase {
    unsigned reduced;
    const struct reduction *reductions;
    int reduction_count, passes;
};

/* What a schedule must support. A problem has one of the first three. */
enum feature {
    FEATURE_NO_TOTALS = 1,
    FEATURE_TOTALS = 2,
    FEATURE_SCANS = 4,
    FEATURE_HALOS = 8,
    FEATURE_PHASES = 16,
    FEATURE_OFFSETS = 32
};

/* The totals that threads which hold a row can work out besides the row's own, in one read. */
enum aside {
    ASIDE_NONE,
    ASIDE_GROUPS,  /* those of short, fixed stretches of the row */
    ASIDE_COLUMNS, /* those across the rows, if only outputs that lack the rows need them */
};

struct problem {
    const char *name;
    const struct contract *contract;
    unsigned features;
    int rank, operand_count, reduction_count, passes; /* `rank` counts the dims that it runs over */
    int dim_count;
    struct dim dims[MAX_DIMS];
    struct operand operands[MAX_ARGUMENTS];
    int order[MAX_ARGUMENTS], ordered; /* of the operands, each after those in its indices */
    const struct reduction *reductions;
    unsigned all, reduced, halo_dims; /* the last are those that operands with a halo span */
    unsigned ragged;                  /* those that have lengths or offsets */
    unsigned entries, row_dim;        /* with offsets: where they point, and what counts the rows */
    int offsets;                      /* the operand that holds them */

    const struct problem *whole; /* that of the script, of which this may be a phase */
    const struct phase *phases;
    int phase_count;
    int phase;   /* it finds the totals of so many in the workspace */
    bool leaves; /* and puts its own there */
    enum aside aside;
    unsigned aside_dims; /* that those totals run along */

    struct snippet before, body, reference_body; /* with the divisors marked that a row shares */
    struct uses before_uses, body_uses;
    const char **macros; /* that the script defines, NULL-terminated */
    bool flat_index_used, count_used;
    bool stores_elements, stores_rows;
    bool has_placed, has_small_types;
    bool body_is_per_row; /* so that no sweep need follow the last total */
    /* Code that loops on its values, or asserts something of them, may cope only with some. */
    bool takes_any_value;
    /* Values that no element has could make it hang, fail or leave a table. */
    bool is_fragile;
    bool skips_repeats; /* the code does not run for a vector that is past the end */
    bool fast_math, calls_expf;
    bool has_short_sines; /* those of sines.cuh, in all but the reference */
    /* A topk's terms follow from other totals, so rounding may change their order. */
    bool may_be_doubtful;
    bool has_marks, body_has_marks;
};

#define EACH_OPERAND(o, problem)                                                                   \
    for (const struct operand *(o) = (problem)->operands;                                          \
         (o) < (problem)->operands + (problem)->operand_count; (o)++)
#define EACH_SUBSCRIPT(s, operand)                                                                 \
    for (const struct subscript *(s) = (operand)->subscripts;                                      \
         (s) < (operand)->subscripts + (operand)->subscript_count; (s)++)
#define EACH_REDUCTION(r, problem)                                                                 \
    for (const struct reduction *(r) = (problem)->reductions;                                      \
         (r) < (problem)->reductions + (problem)->reduction_count; (r)++)

static inline int last_dim(unsigned dims) {
    return 31 - __builtin_clz(dims);
}

static inline const struct reduction *pass_reduction(const struct problem *problem, int pass) {
    const struct reduction *first = problem->reductions;
    while (first->pass != pass)
        first++;
    return first;
}

static inline bool reduction_gives(const struct reduction *reduction, const char *name) {
    bool gives = false;
    for (const struct result *r = reduction->monoid->results; r->suffix; r++)
        gives |= text_starts_with(name, reduction->name) &&
                 text_equal(name + strlen(reduction->name), r->suffix);
    return gives;
}

static inline bool reduction_is_used(const struct reduction *reduction, const struct uses *uses) {
    bool used = false;
    for (const struct result *r = reduction->monoid->results; r->suffix; r++) {
        char *name = text_format("%s%s", reduction->name, r->suffix);
        used |= uses_may_have(uses, name);
        free(name);
    }
    return used;
}

static inline bool problem_has_totals(const struct problem *problem) {
    return !(problem->features & FEATURE_NO_TOTALS);
}

static inline bool problem_scans(const struct problem *problem) {
    return problem->features & FEATURE_SCANS;
}

/* Whether the script's code is kept from some of the elements that a thread holds. */
static inline bool problem_masks(const struct problem *problem) {
    return problem->ragged || problem->skips_repeats;
}

/* Whether some total is the place of a term, as an argmax is. */
static inline bool problem_gives_places(const struct problem *problem) {
    bool gives = false;
    EACH_REDUCTION (r, problem)
        gives |= r->monoid->gives_place;
    return gives;
}

/* Whether the outputs for each element have to wait for the last total. */
static inline bool problem_finishes_apart(const struct problem *problem) {
    return problem->stores_elements && (!problem->passes || !problem->body_is_per_row);
}

/* How many times a thread goes over its elements, unless it holds them. */
static inline int problem_sweeps(const struct problem *problem) {
    return problem->passes + problem_finishes_apart(problem);
}

/* Whether packed entries are read once, and pick single elements of a table, which then needs L1
 * more than they do. */
static inline bool problem_streams(const struct problem *problem) {
    bool gathers = false;
    EACH_OPERAND (o, problem)
        gathers |= o->loads && o->follows_data && o->dims == problem->entries;
    return problem->entries && gathers && problem->passes == 1 && !problem->stores_elements;
}

/* The product of these dims' extents if all are fixed, and else 0. */
static inline int64_t problem_fixed(const struct problem *problem, unsigned dims) {
    int64_t product = 1;
    for (int d = 0; d < problem->dim_count; d++)
        if (dims >> d & 1 && __builtin_mul_overflow(product, problem->dims[d].fixed, &product))
            return 0;
    return product;
}

static inline bool operand_is_row_inout(const struct problem *problem, const struct operand *o) {
    return o->loads && o->stores && o->dims != problem->all;
}

/* An output whose indices may leave some of it out, so that it must be given a start. */
static inline bool operand_is_cleared(const struct operand *o) {
    return o->stores && !o->is_inout && o->is_indexed;
}

static inline bool problem_clears(const struct problem *problem) {
    bool clears = false;
    EACH_OPERAND (o, problem->whole)
        clears |= operand_is_cleared(o);
    return clears;
}

static inline bool problem_scatters(const struct problem *problem) {
    bool scatters = false;
    EACH_OPERAND (o, problem->whole)
        scatters |= o->scatters;
    return scatters;
}

static inline bool problem_sorts(const struct problem *problem) {
    bool sorts = false;
    EACH_OPERAND (o, problem->whole)
        sorts |= o->sorts;
    return sorts;
}

/* Those that come before and after the launches of any schedule. */
static inline int problem_extra_launches(const struct problem *problem) {
    return problem_clears(problem) + problem_sorts(problem);
}

/* An index that is out of range fails the launch. */
static inline bool operand_is_guarded(const struct operand *o) {
    return o->is_indexed && o->edge != BORDER_CONSTANT;
}

static inline bool operand_is_atomic(const struct operand *o) {
    return o->combine && !o->sorts;
}

/* The most terms that any of its totals keeps. */
static inline int problem_k(const struct problem *problem) {
    int k = 0;
    EACH_REDUCTION (r, problem)
        k = MAX(k, r->k);
    return k;
}

static inline unsigned problem_counted(const struct problem *problem, unsigned dims) {
    return dims_counted(dims, problem->entries, problem->rank);
}

/* Of two such arrays, a call may read one and write the very same. */
static inline bool operand_may_be_in_place(const struct problem *problem, const struct operand *o) {
    return problem_counted(problem, o->dims) == problem_counted(problem, problem->all) &&
           !o->has_halo && !o->is_indexed && !o->is_index;
}

/* The lengths and offsets that have to do with these dims alone, as all the dims that they involve.
 */
static inline unsigned problem_ragged_within(const struct problem *problem, unsigned dims) {
    unsigned involved = 0;
    for (int d = 0; d < problem->rank; d++) {
        const unsigned own = 1U << d | problem->dims[d].length.dims;
        involved |= problem->ragged >> d & 1 && !(own & ~dims) ? own : 0;
    }
    return involved;
}

/* Of what the code sees at once. */
static inline int operand_bytes(const struct operand *o) {
    return o->type->bytes * MAX(o->shorts, 1);
}

#endif

#include "generate/array/operands.h"

#include <stdlib.h>

#include "generate/source/assigned.h"

static void read_operand(const struct problem *p, struct job *job, const struct argument *a,
                         struct operand *o) {
    *o = (struct operand){a->name,
                          a->type,
                          .is_scalar = a->role == ROLE_SCALAR,
                          .loads = a->role == ROLE_INPUT || a->role == ROLE_INOUT,
                          .stores = role_is_written(a->role),
                          .axis_count = a->rank,
                          .subscript_count = (int)a->subscript_count,
                          .subscripts = a->subscripts,
                          .places = arena_alloc(&job->arena, MAX_DIMS, sizeof *o->places),
                          .is_indexed = argument_is_indexed(a),
                          .is_inout = a->role == ROLE_INOUT,
                          .scatters = a->scatters,
                          .combine = a->combine,
                          .has_strides = a->has_strides,
                          .edge = a->offsets_of ? BORDER_CONSTANT
                                                : a->border, /* offsets need no guard */
                          .beyond = a->beyond ? a->beyond : "0"};
    for (int d = 0; d < a->rank; d++) {
        o->axes[d] = a->dims[d];
        o->halo[d] = a->halo[d];
        o->has_halo |= a->halo[d] > 0;
    }
    EACH_SUBSCRIPT(s, o) {
        char *key = text_format("at %s of %s", p->dims[s->dim].name, o->name);
        o->places[s - o->subscripts] = (struct place_code){
            *job_key(job, key), s->kind == SUBSCRIPT_RUN_OVER ? 1U << s->dim : 0, false};
        if (s->kind == SUBSCRIPT_SHORT)
            o->shorts = MAX(o->shorts, 1) * (int)p->dims[s->dim].fixed;
        free(key);
    }
}

static bool is_ordered(const struct problem *p, const struct operand *o) {
    bool found = false;
    for (int i = 0; i < p->ordered; i++)
        found |= &p->operands[p->order[i]] == o;
    return found;
}

/* Adds the dims along which an index moves. False while that is not known of an array in it. */
static bool follow_index(struct problem *p, const struct uses *uses, unsigned *dims) {
    bool known = true;
    *dims |= uses_may_have(uses, "i") ? p->all : 0;
    for (int d = 0; d < p->rank; d++) {
        char *index = text_format("i_%s", p->dims[d].name);
        *dims |= (unsigned)uses_may_have(uses, index) << d;
        free(index);
    }
    for (struct operand *o = p->operands; o < p->operands + p->operand_count; o++)
        if (!o->stores && uses_may_have(uses, o->name)) {
            o->is_index = true;
            known &= is_ordered(p, o);
            *dims |= o->dims;
        }
    return known;
}

/* Of the dims along which an index moves, the one that it is nearest to being dense in. A window's
 * taps are fixed, and an array that holds indices has its own dense dim last. */
static unsigned main_dim(const struct problem *p, unsigned dims) {
    unsigned loose = 0;
    for (int d = 0; d < p->rank; d++)
        loose |= p->dims[d].fixed ? 0 : dims & 1U << d;
    return dims ? 1U << last_dim(loose ? loose : dims) : 0;
}

static void add_dims(struct operand *o, unsigned dims) {
    for (dims &= ~o->dims, o->dims |= dims; dims; dims &= dims - 1)
        o->index[o->rank++] = __builtin_ctz(dims);
}

static bool reads_data(const struct problem *p, const struct uses *uses, unsigned dims) {
    bool reads = dims & p->row_dim;
    EACH_OPERAND (o, p)
        reads |= !o->is_scalar && uses_may_have(uses, o->name);
    return reads;
}

/* Where values combine, each element gives one; or each row, if the index is the same along it. */
static unsigned writing_dims(const struct problem *p, const struct operand *o) {
    unsigned dims = o->combine ? p->all : o->dims;
    EACH_REDUCTION (r, p)
        dims &= r->running || r->along & o->dims ? ~0U : ~r->along;
    return dims & p->entries ? dims | p->row_dim : dims;
}

/* Unless it scatters, an index that is written is affine, and then the prelude knows which dims
 * have a multiple above 0. */
static void try_to_order(struct problem *p, struct job *job, int position,
                         const struct macro_set *macros) {
    struct operand *o = &p->operands[position];
    bool known = true;
    for (struct place_code *place = o->places; place < o->places + o->subscript_count; place++) {
        struct uses uses = {0};
        uses_add(&uses, &place->at, macros, &job->arena);
        known &= follow_index(p, &uses, &place->dims);
        place->dims &= o->stores && !o->scatters ? job->arguments[position].loops : p->all;
        EACH_REDUCTION (r, p)
            if (o->scatters && reduction_is_used(r, &uses)) {
                o->is_late = place->is_late = true;
                place->dims |= r->running ? p->all : p->all & ~r->along;
            }
        o->follows_data |= place->is_late || reads_data(p, &uses, place->dims);
    }
    for (int i = 0; known && i < o->subscript_count; i++) {
        add_dims(o, o->places[i].dims & ~main_dim(p, o->places[i].dims));
        add_dims(o, o->places[i].dims);
    }
    if (known && o->stores)
        add_dims(o, writing_dims(p, o));
    if (known)
        p->order[p->ordered++] = position;
}

/* An operand is masked by the lengths within its dims, so what those read must come before it. */
static void read_lengths(struct problem *p, struct job *job, const struct macro_set *macros) {
    for (int d = 0; d < p->rank; d++) {
        struct place_code *length = &p->dims[d].length;
        struct uses uses = {0};
        char *key = text_format("length of %s", p->dims[d].name);
        length->at = *job_key(job, key);
        uses_add(&uses, &length->at, macros, &job->arena);
        follow_index(p, &uses, &length->dims);
        p->ragged |= length->at.text ? 1U << d : 0;
        p->dims[d].index_used |= p->ragged >> d & 1 || p->entries;
        free(key);
    }
    for (int i = 1; i < p->ordered; i++)
        for (int *at = &p->order[i];
             at > p->order &&
             __builtin_popcount(problem_ragged_within(p, p->operands[at[-1]].dims)) >
                 __builtin_popcount(problem_ragged_within(p, p->operands[*at].dims));
             at--) {
            const int earlier = at[-1];
            at[-1] = *at;
            *at = earlier;
        }
    job->ragged = p->ragged;
    p->has_placed |= p->ragged || problem_k(p);
}

/* Atomics are for the types that have them, unless the order would show in the bits. The dims
 * that a length moves along are keyed, so that the columns of an entry are masked from the end. */
static void choose_sorting(const struct problem *p, bool repeatable, struct operand *o) {
    o->sorts = o->combine && (o->type->bytes < 4 || o->type->part ||
                              (repeatable && o->combine == COMBINE_SUM && type_is_float(o->type)));
    unsigned columns = 0, keyed = p->entries | p->row_dim;
    for (int i = 0; i < o->subscript_count; i++)
        *(o->subscripts[i].kind == SUBSCRIPT_RUN_OVER ? &columns : &keyed) |= o->places[i].dims;
    for (int d = 0; d < p->rank; d++)
        keyed |= p->dims[d].length.dims;
    o->keyed = o->dims & (keyed | ~columns);
}

struct site operand_handled(const struct problem *p, const struct operand *o, unsigned handlings) {
    const int early = assigned_line(&p->before, o->name, handlings);
    return early ? (struct site){p->before.file, early}
                 : (struct site){p->body.file, assigned_line(&p->body, o->name, handlings)};
}

static void read_assignments(const struct problem *p, struct operand *o) {
    if (!o->scatters || o->combine)
        return;
    o->is_updated = o->is_inout && operand_handled(p, o, HANDLING_READS).line;
    o->may_skip = o->is_updated || !assigned_always(p->body.text, o->name);
}

void operand_place(struct problem *p, struct operand *o) {
    o->is_placed = p->has_placed = true;
    for (int d = 0; d < p->rank; d++)
        p->dims[d].index_used |= o->dims >> d & 1;
}

void operands_read(struct problem *p, struct job *job, const struct macro_set *macros) {
    p->ragged = p->entries = job_entries(job);
    p->row_dim = p->entries ? 1U << (p->rank - 1) : 0;
    p->features |= p->entries ? FEATURE_OFFSETS : 0;
    for (int i = 0; i < p->operand_count; i++) {
        read_operand(p, job, &job->arguments[i], &p->operands[i]);
        p->offsets = job->arguments[i].offsets_of ? i : p->offsets;
        p->operands[i].is_index = job->arguments[i].offsets_of;
    }
    for (int before = -1; before < p->ordered;) {
        before = p->ordered;
        for (int i = 0; i < p->operand_count; i++)
            if (!is_ordered(p, &p->operands[i]))
                try_to_order(p, job, i, macros);
    }
    read_lengths(p, job, macros);
    for (int i = 0; i < p->operand_count; i++) {
        struct operand *o = &p->operands[i];
        if (o->is_indexed || o->shorts || o->type->packed || (p->entries && !o->is_scalar))
            operand_place(p, o);
        o->loads &= !o->combine && !o->is_late;
        read_assignments(p, o);
        choose_sorting(p, !text_equal(job_key(job, "repeatable")->text, "false"), o);
        operand_lay_out(p, &job->arguments[i], o);
        job->arguments[i].loops = o->dims;
        job->arguments[i].is_index = o->is_index && o->loads && !type_is_float(o->type);
        p->has_small_types |= o->type->packed || type_is_scale(o->type);
        p->halo_dims |= o->has_halo ? o->dims : 0;
        p->features |= o->has_halo ? FEATURE_HALOS : 0;
        p->stores_elements |= o->stores && o->dims == p->all;
        p->stores_rows |= o->stores && o->dims != p->all;
    }
}

void operand_lay_out(const struct problem *p, const struct argument *argument, struct operand *o) {
    int dense = -1;
    o->joined = 0;
    for (int i = 0; i < o->subscript_count; i++) {
        const struct subscript *s = &o->subscripts[i];
        const bool ends_axis = i + 1 == o->subscript_count || s[1].axis != s->axis;
        if (!o->is_placed &&
            (ends_axis ? argument->joined >> o->axes[s->axis] & 1 : s[1].dim == s->dim + 1))
            o->joined |= 1U << s->dim;
        dense = argument->unit >> o->axes[s->axis] & 1 ? i : dense;
    }
    const bool is_last = dense + 1 == o->subscript_count;
    while (dense > 0 && o->subscripts[dense].kind == SUBSCRIPT_SHORT &&
           (!o->has_strides || o->subscripts[dense - 1].axis == o->subscripts[dense].axis))
        dense--;
    o->unit = dense < 0 ? 0 : main_dim(p, o->places[dense].dims);
    o->run = is_last ? dense : -1;
}

unsigned operand_axis_dims(const struct operand *o, int axis) {
    unsigned dims = 0;
    EACH_SUBSCRIPT(s, o)
    dims |= s->axis == axis ? 1U << s->dim : 0;
    return dims;
}

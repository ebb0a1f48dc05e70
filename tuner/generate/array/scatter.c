#include "generate/array/scatter.h"

#include <inttypes.h>
#include <stdlib.h>

#include "generate/array/runs.h"
#include "generate/array/scratch.h"

/* As in include/gridtune/sorted.cuh, whose keys are 32 bits. */
enum { SORT_BLOCK = 256, SORT_ROUND = 2048, DIGIT_COUNT_BYTES = 256 << 10, KEY_BYTES = 16 };
enum { BIN_BYTES = 32 << 10 };

struct label scatter_op(const struct operand *o) {
    static const char *const names[] = {NULL, "Sum", "Max", "Min"};
    return label_format("gt::%s<%s, %s>", names[o->combine], o->type->computed, o->type->computed);
}

static int bin_capacity(const struct problem *p, const struct operand *own) {
    int count = 0;
    EACH_OPERAND (o, p)
        count += operand_is_atomic(o);
    return BIN_BYTES / count / own->type->bytes;
}

/* The subscripts of a sorted operand are its keys' or its columns'. */
enum side { SIDE_KEYS = 1, SIDE_COLUMNS = 2, SIDE_BOTH = 3 };

static enum side side_of(const struct operand *o, const struct subscript *s) {
    return s->kind == SUBSCRIPT_INDEXED || o->keyed >> s->dim & 1 ? SIDE_KEYS : SIDE_COLUMNS;
}

/* Of the subscripts from `first` on. */
static char *count_of(const struct problem *p, const struct operand *o,
                      const struct subscript *first, enum side side) {
    struct text count = {0};
    EACH_SUBSCRIPT(s, o)
    if (s >= first && side_of(o, s) & side)
        text_addf(&count, "%s%s_extent", count.length ? " * " : "", p->dims[s->dim].name);
    text_add(&count, count.length ? "" : "1");
    return text_take(&count);
}

static unsigned dims_of(const struct operand *o, enum side side) {
    unsigned dims = 0;
    EACH_SUBSCRIPT(s, o)
    dims |= side_of(o, s) & side ? 1U << s->dim : 0;
    return dims;
}

char *scatter_sink(const struct problem *p, const struct schedule *s, const struct operand *o) {
    if (s->preset != PRESET_bins)
        return text_format("gt::Atomic<%s, %s> %s_sink = {%s_ptr}", o->type->stored,
                           scatter_op(o).text, o->name, o->name);
    char *count = count_of(p, o, o->subscripts, SIDE_BOTH);
    char *sink = text_format("const gt::Bins<%s, %s, %d, %d> %s_sink(%s_ptr, %s)", o->type->stored,
                             scatter_op(o).text, bin_capacity(p, o), (int)(o - p->operands),
                             o->name, o->name, count);
    free(count);
    return sink;
}

/* As if the array had only the dims of that side, and were dense. */
static char *dense_place(const struct problem *p, const struct operand *o, enum side side) {
    struct text place = {0};
    text_add(&place, "gt::Place{}");
    EACH_SUBSCRIPT(s, o) {
        if (side_of(o, s) != side)
            continue;
        char *stride = count_of(p, o, s + 1, side);
        text_add(&place, s->kind == SUBSCRIPT_INDEXED ? ".along<gt::Beyond::OUTSIDE>(" : ".along(");
        code_add_index(p, o, s, &place);
        text_addf(&place, ", %s, %s_extent)", stride, p->dims[s->dim].name);
        free(stride);
    }
    return text_take(&place);
}

char *scatter_key(const struct problem *p, const struct operand *o) {
    return dense_place(p, o, SIDE_KEYS);
}

char *scatter_waiting_place(const struct problem *p, const struct operand *o, const char *key) {
    char *entry = code_flat_index(p, problem_counted(p, o->keyed)),
         *column = dense_place(p, o, SIDE_COLUMNS);
    char *place = text_format("%s_sorted.place(%s, %s.offset,\n%s)", o->name, entry, column, key);
    free(entry);
    free(column);
    return place;
}

static char *sides_of(const struct problem *p, const struct operand *o, enum side side) {
    struct text sides = {0};
    EACH_SUBSCRIPT(s, o) {
        if (side_of(o, s) != side)
            continue;
        text_addf(&sides, "%s{%s_extent, ", sides.length ? ", " : "", p->dims[s->dim].name);
        code_add_stride(p, o, s, &sides);
        text_add(&sides, "}");
    }
    text_add(&sides, sides.length ? "" : "{1, 0}");
    return text_take(&sides);
}

void scatter_describe_room(const struct problem *phase, const char *room_at, struct scope *scope) {
    const struct problem *p = phase->whole;
    if (problem_sorts(p) || p->entries)
        scope_set(scope, "room_at", "%s", room_at);
    scope_set(scope, "stages_at", "%" PRId64, scratch_stages_at(p));
    EACH_OPERAND (o, p) {
        if (!o->sorts)
            continue;
        struct scope *item = append_operand(scope, "sorted", o);
        scope_set(item, "op", "%s", scatter_op(o).text);
        scope_take(item, "entry_count", o->keyed ? code_product(p, o->keyed) : mem_string("1"));
        scope_take(item, "column_count", count_of(p, o, o->subscripts, SIDE_COLUMNS));
        scope_take(item, "place_count", count_of(p, o, o->subscripts, SIDE_KEYS));
        scope_take(item, "key_sides", sides_of(p, o, SIDE_KEYS));
        scope_take(item, "column_sides", sides_of(p, o, SIDE_COLUMNS));
    }
}

static void plan_sort(const struct problem *p, const struct operand *o, struct plan *plan) {
    const int64_t bytes = (int64_t)MAX(o->type->bytes, 4) * MAX(o->shorts, 1);
    const unsigned keyed = problem_counted(p, o->keyed);
    scratch_grow(plan, bytes + ceiling_of(bytes, 7), problem_counted(p, o->dims));
    scratch_grow(plan, KEY_BYTES, keyed);
    scratch_grow(plan, 2 * (int64_t)ROOM_ALIGN, 0);
    domain_add_group(&plan->domain, (struct dim_group){keyed, .most = INT32_MAX});
    domain_add_group(&plan->domain, (struct dim_group){dims_of(o, SIDE_KEYS), .most = INT32_MAX});
}

void scatter_plan(const struct problem *p, const struct schedule *s, struct plan *plan) {
    unsigned sorted = 0;
    EACH_OPERAND (o, p) {
        if (o->sorts)
            plan_sort(p, o, plan);
        sorted |= o->sorts ? o->dims : 0;
        if (!operand_is_atomic(o) || s->preset != PRESET_bins)
            continue;
        domain_add_group(&plan->domain,
                         (struct dim_group){dims_of(o, SIDE_BOTH), .most = bin_capacity(p, o)});
    }
    if (!problem_sorts(p))
        return;
    scratch_grow(plan, DIGIT_COUNT_BYTES + ROOM_ALIGN, 0);
    plan->steps[plan->step_count] = (struct step){.entry = plan->step_count,
                                                  .block = {SORT_BLOCK, 1, 1},
                                                  .covers = {problem_counted(p, sorted)},
                                                  .tile = {SORT_ROUND, 1, 1},
                                                  .max_blocks = MAX_GRID_BLOCKS,
                                                  .waves = 1};
    plan->step_count++;
}

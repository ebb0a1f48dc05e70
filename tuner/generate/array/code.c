#include "generate/array/code.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void scope_take(struct scope *scope, const char *name, char *value) {
    scope_set(scope, name, "%s", value);
    free(value);
}

void append_assignment(struct scope *scope, const char *list, const char *name, const char *format,
                       ...) {
    struct scope *item = scope_append(scope, list);
    struct text value = {0};
    va_list args;
    va_start(args, format);
    text_addv(&value, format, args);
    va_end(args);
    scope_set(item, "name", "%s", name);
    set_taken(item, "value", &value);
}

struct scope *append_operand(struct scope *scope, const char *list, const struct operand *o) {
    struct scope *item = scope_append(scope, list);
    scope_set(item, "arg", "%s", o->name);
    scope_set(item, "stored", "%s", o->type->stored);
    scope_set(item, "computed", "%s", o->type->computed);
    return item;
}

char *code_product(const struct problem *p, unsigned dims) {
    struct text product = {0};
    for (int d = 0; d < p->rank; d++)
        if (problem_counted(p, dims) >> d & 1)
            text_addf(&product, "%s%s_extent", product.length ? " * " : "", p->dims[d].name);
    return text_take(&product);
}

char *code_flat_index(const struct problem *p, unsigned dims) {
    char *flat = mem_string("0");
    for (int d = 0; d < p->rank; d++) {
        char *outer = flat;
        flat = !(dims >> d & 1)         ? mem_string(outer)
               : dims & ((1U << d) - 1) ? text_format("(%s * %s_extent + at.i_%s)", outer,
                                                      p->dims[d].name, p->dims[d].name)
                                        : text_format("at.i_%s", p->dims[d].name);
        free(outer);
    }
    return flat;
}

char *code_run_body(const struct problem *p, bool of_row, const char *at, const char *totals) {
    const unsigned dims = of_row ? p->all & ~p->reduced : p->all;
    struct text call = {0};
    if (problem_ragged_within(p, dims) || (p->skips_repeats && !of_row))
        text_addf(&call, "if (gt_within<%u>(%s)) ", dims, at);
    text_add(&call, problem_has_totals(p) ? "gt_element<gt_BODY>(" : "gt_element(");
    text_addf(&call, of_row && p->ragged ? "gt_hide(%s)" : "%s", at);
    text_addf(&call, problem_has_totals(p) ? ", %s)" : ")", totals);
    return text_take(&call);
}

void code_describe_constants(const struct problem *p, struct scope *scope, const char *list) {
    char *all = code_product(p, p->all);
    for (const struct dim *dim = p->dims; dim < p->dims + p->dim_count; dim++)
        if (dim->extent_used)
            append_assignment(scope, list, dim->name, "%s_extent", dim->name);
    if (p->count_used)
        append_assignment(scope, list, "n", "%s", all);
    free(all);
    EACH_OPERAND (o, p)
        if (o->is_scalar)
            append_assignment(scope, list, o->name, "%s_arg", o->name);
        else if (o->combine > COMBINE_SUM) /* what a body that leaves it unassigned gives */
            append_assignment(scope, list, o->name,
                              "gt::all<decltype(gt_values::%s)>(gt::%s<%s>(0))", o->name,
                              o->combine == COMBINE_MAX ? "lowest" : "highest", o->type->computed);
}

void code_describe_row_inouts(const struct problem *p, struct scope *scope, const char *list) {
    EACH_OPERAND (o, p)
        if (operand_is_row_inout(p, o))
            scope_flag(append_operand(scope, list, o), "shorts", o->shorts);
}

uint64_t code_dense_operands(const struct problem *p, const struct schedule *s) {
    uint64_t dense = 0;
    for (int i = 0; s && i < p->operand_count; i++) {
        const struct operand *o = &p->operands[i];
        const bool is_binned = s->preset == PRESET_bins && operand_is_atomic(o);
        dense |= (uint64_t)(is_binned || (schedule_is_exact(s) && o->axis_count && !o->has_strides))
                 << i;
    }
    return dense;
}

/* One that is known is still passed, but goes unnamed. Frees `name`. */
static void add_number(struct text *parameters, bool starts_group, char *name, int64_t known,
                       struct text *constants) {
    enum { FULL_LINE = 60 };
    const char *line = strrchr(text_view(parameters), '\n');
    const bool breaks = starts_group && (!line || strlen(line) > FULL_LINE);
    text_addf(parameters, "%slong long%s%s", breaks ? ",\n" : ", ", known ? "" : " ",
              known ? "" : name);
    if (known)
        text_addf(constants, "%s%s = %" PRId64, constants->length ? ", " : "", name, known);
    free(name);
}

static void declare_constants(struct text *constants, struct scope *scope) {
    if (constants->length)
        scope_set(scope_append(scope, "declarations"), "declaration", "constexpr long long %s;",
                  constants->data);
    text_free(constants);
}

static int64_t dense_stride(const struct operand *o, int axis, const struct extents *extents) {
    int64_t stride = 1;
    for (int d = axis + 1; d < o->axis_count; d++)
        stride *= extents->dim[o->axes[d]] + (o->edge == BORDER_PADDED ? 2 * o->halo[d] : 0);
    return axis + 1 < o->axis_count ? stride >> o->type->packed : 1;
}

static void declare_part_strides(const struct problem *p, const struct operand *o,
                                 struct scope *scope) {
    EACH_SUBSCRIPT(s, o) {
        struct text stride = {0};
        text_addf(&stride, "%s_stride_%s", o->name, p->dims[o->axes[s->axis]].name);
        for (const struct subscript *inner = s + 1;
             inner < o->subscripts + o->subscript_count && inner->axis == s->axis; inner++)
            text_addf(&stride, " * %s_extent", p->dims[inner->dim].name);
        if (s->dim != o->axes[s->axis])
            scope_set(scope_append(scope, "declarations"), "declaration",
                      "const long long %s_stride_%s = %s;", o->name, p->dims[s->dim].name,
                      stride.data);
        text_free(&stride);
    }
}

void code_add_stride(const struct problem *p, const struct operand *o, const struct subscript *s,
                     struct text *out) {
    text_addf(out, "%s%s_stride_%s", o->type->packed && s->axis + 1 < o->axis_count ? "2 * " : "",
              o->name, p->dims[s->dim].name);
}

void code_add_index(const struct problem *p, const struct operand *o, const struct subscript *s,
                    struct text *out) {
    int64_t inside = 1;
    EACH_SUBSCRIPT(inner, o)
    inside *= inner > s && inner->kind == SUBSCRIPT_SHORT ? p->dims[inner->dim].fixed : 1;
    if (s->kind == SUBSCRIPT_RUN_OVER)
        text_addf(out, "at.i_%s", p->dims[s->dim].name);
    else if (s->kind == SUBSCRIPT_SHORT)
        text_addf(out, "j / %" PRId64 " %% %" PRId64, inside, p->dims[s->dim].fixed);
    else
        text_addf(out, o->places[s - o->subscripts].is_late ? "at.gt_%s_at%d" : "gt_%s_at%d(at)",
                  o->name, (int)(s - o->subscripts));
}

char *code_sides(const struct problem *p, const struct operand *o) {
    struct text sides = {0};
    for (int d = 0; d < o->axis_count; d++)
        text_addf(&sides, "%s{%s_extent%s, %s_stride_%s}", d ? ", " : "", p->dims[o->axes[d]].name,
                  o->type->packed && d + 1 == o->axis_count ? " / 2" : "", o->name,
                  p->dims[o->axes[d]].name);
    return text_take(&sides);
}

struct scope *code_append_placed(const struct problem *p, const struct operand *o,
                                 struct scope *scope) {
    struct scope *item = append_operand(scope, "placed_arrays", o);
    scope_flag(item, "guarded", operand_is_guarded(o));
    scope_flag(item, "loads", o->loads);
    scope_flag(item, "is_stored", o->stores);
    scope_flag(item, "may_skip", o->may_skip);
    scope_flag(item, "shorts", o->shorts);
    scope_set(item, "short_count", "%d", MAX(o->shorts, 1));
    scope_set(item, "subscript", "%s", o->shorts ? "[j]" : "");
    scope_set(item, "beyond", "%s", o->beyond);
    scope_set(item, "position", "%d", (int)(o - p->operands));
    return item;
}

char *code_describe_noted(const struct problem *p, const char *first, int row_bytes,
                          struct scope *scope) {
    char *start = mem_string(first);
    scope_set(scope, "noted_bytes", "%d", row_bytes);
    for (int i = 0; i + 1 < p->phase_count && p->phases[i].passes; i++) {
        const unsigned dims = p->all & ~p->phases[i].reduced;
        char *row = code_flat_index(p, dims), *rows = code_product(p, dims), *before = start;
        if (i < p->phase + p->leaves) {
            struct scope *item = scope_append(scope, "noted_phases");
            scope_set(item, "number", "%d", i);
            scope_set(item, "start", "%s", start);
            scope_set(item, "row", "%s", row);
        }
        start = text_format("%s + %d%s%s", before, row_bytes, dims ? " * " : "", rows);
        free(before);
        free(rows);
        free(row);
    }
    return start;
}

/* As dispatch/call.h packs them. No output is an input with a halo or an `at`, and if the compiler
 * knows that, it keeps neighbours across stores. It could then also load them before a chained
 * kernel's wait.
 */
void code_describe_parameters(const struct problem *p, const struct schedule *s, bool chained,
                              const char *more, struct scope *scope) {
    struct text list = {0}, constants = {0};
    EACH_OPERAND (o, p)
        text_addf(&list, o->is_scalar ? "%s%s%s %s%s_arg" : "%s%s%s *%s%s_ptr",
                  list.length ? ", " : "", o->loads && !o->stores ? "const " : "", o->type->stored,
                  (o->has_halo || (o->is_indexed && !p->whole->operands[o - p->operands].stores)) &&
                          !chained
                      ? "__restrict__ "
                      : "",
                  o->name);
    for (int d = 0; d < p->dim_count; d++)
        add_number(&list, d == 0, text_format("%s_extent", p->dims[d].name),
                   s ? s->known.dim[d] : 0, &constants);
    declare_constants(&constants, scope);
    EACH_OPERAND (o, p) {
        const bool dense = code_dense_operands(p, s) >> (o - p->operands) & 1;
        for (int d = 0; d < o->axis_count; d++)
            add_number(&list, d == 0,
                       text_format("%s_stride_%s", o->name, p->dims[o->axes[d]].name),
                       dense ? dense_stride(o, d, &s->known) : 0, &constants);
        declare_constants(&constants, scope);
        declare_part_strides(p, o, scope);
    }
    text_addf(&list, "%s%s", p->contract->scratch_bytes ? ", void *workspace" : "", more);
    set_taken(scope, "parameters", &list);
}

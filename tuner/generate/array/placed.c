#include "generate/array/placed.h"

#include <inttypes.h>
#include <stdlib.h>

#include "generate/array/scatter.h"

static const char *beyond_of(const struct operand *o, const struct subscript *s) {
    static const char *const names[] = {"OUTSIDE", "CLAMP", "WRAP", "OUTSIDE"};
    return s->kind == SUBSCRIPT_INDEXED ? names[o->edge] : "NEVER";
}

static void add_term(struct text *sum, int64_t multiple, const char *format, const char *name) {
    if (!multiple)
        return;
    text_addf(sum, multiple == 1 ? "%s" : "%s%" PRId64 " * ", sum->length ? " + " : "", multiple);
    text_addf(sum, format, name);
}

/* An affine index in two parts: a multiple of the vector's width, and what the compiler knows. */
static void add_index_parts(const struct problem *p, const struct schedule *schedule,
                            const struct subscript *s, const struct run *run, struct text *out) {
    struct affine index = {0};
    struct text base = {0}, step = {0};
    index.of_index[s->dim] = 1;
    index = s->kind == SUBSCRIPT_INDEXED ? *s->affine : index;
    for (int d = 0; d < p->dim_count; d++) {
        const char *name = p->dims[d].name;
        if (run->moves >> d & 1) {
            add_term(&base, index.of_index[d], "at.gt_vector", name);
            add_term(&step, index.of_index[d], "at.gt_lane", name);
        } else {
            add_term(index.of_index[d] % run->items ? &step : &base, index.of_index[d], "at.i_%s",
                     name);
        }
        add_term(schedule->known.dim[d] ? &step : &base, index.of_extent[d], "%s_extent", name);
    }
    text_addf(out, index.constant ? "%s, %s + %" PRId64 : "%s, %s", base.data, step.data,
              index.constant);
    text_free(&base);
    text_free(&step);
}

static char *place_of(const struct problem *p, const struct schedule *schedule,
                      const struct operand *o, const struct run *run) {
    struct text place = {0};
    struct text filled = {0}; /* only the general schedule takes an empty array */
    EACH_SUBSCRIPT(s, o)
    if (schedule->any_call && s->kind == SUBSCRIPT_INDEXED)
        text_addf(&filled, "%s%s_extent > 0", filled.length ? " && " : "0, ", p->dims[s->dim].name);
    text_addf(&place, "gt::Place{%s}", text_view(&filled));
    text_free(&filled);
    EACH_SUBSCRIPT(s, o) {
        const bool starts_run = run->chunk > 1 && s == &o->subscripts[o->run];
        const bool may_stray = s->kind == SUBSCRIPT_INDEXED;
        const char *dim = p->dims[s->dim].name;
        if (starts_run)
            text_addf(&place, "\n.run<gt::Beyond::%s, %d, %d, %d>(", beyond_of(o, s), run->items,
                      run->inner, run->chunk);
        else
            text_addf(&place, may_stray ? "\n.along<gt::Beyond::%s>(" : "\n.along(",
                      beyond_of(o, s));
        if (starts_run && run->items > 1)
            add_index_parts(p, schedule, s, run, &place);
        else
            code_add_index(p, o, s, &place);
        if (starts_run) {
            text_addf(&place, "%s, j %% %d, %s_extent)", run->items > 1 ? "" : ", 0", run->inner,
                      dim);
            break;
        }
        text_add(&place, ", ");
        code_add_stride(p, o, s, &place);
        text_addf(&place, may_stray ? ", %s_extent)" : ")", dim);
    }
    return text_take(&place);
}

static void enclose(char **text, const char *before, const char *after) {
    char *inner = *text;
    *text = text_format("%s%s%s", before, inner, after);
    free(inner);
}

/* An index beyond a length neither fails nor reaches memory. A read whose lanes differ in that
 * keeps its place, since they would no longer share a chunk. */
static char *guarded_place(const struct problem *p, const struct schedule *s,
                           const struct operand *o, const struct run *run) {
    const unsigned ragged = o->is_indexed ? problem_ragged_within(p, o->dims) : 0;
    const struct label within = label_format("gt_within<%u>(at)", o->dims);
    const bool is_by_row = p->entries && !ragged; /* an entry in no row borrows the first */
    char *place = o->sorts ? scatter_key(p, o) : place_of(p, s, o, run);
    if (run_may_be_cut(p, run)) {
        char *alone = place_of(p, s, o, &(struct run){1, 1, 1, 0, 0}),
             *choice = text_format("(at.gt_alone ? %s\n: ", alone);
        enclose(&place, choice, ")");
        free(choice);
        free(alone);
    }
    if (operand_is_guarded(o)) {
        char *guard = text_format("%s_guard(", o->name);
        enclose(&place, guard,
                ragged      ? label_format(", %s)", within.text).text
                : is_by_row ? ", !at.gt_outside)"
                            : ")");
        free(guard);
    }
    if (ragged && (run->items == 1 || !(ragged & run->moves)))
        enclose(&place, "", label_format(".only_if(%s)", within.text).text);
    return place;
}

void placed_describe(const struct problem *p, const struct schedule *s,
                     const struct loop_nest *nest, struct scope *scope) {
    EACH_OPERAND (o, p) {
        if (!o->is_placed)
            continue;
        const struct run run = run_of(p, s, nest, o);
        struct scope *item = code_append_placed(p, o, scope);
        char *place = guarded_place(p, s, o, &run);
        scope_take(item, "place",
                   o->sorts ? scatter_waiting_place(p, o, place) : mem_string(place));
        free(place);
        scope_set(item, "chunk", "%d", s->any_call && o->is_indexed ? 0 : run.chunk);
        scope_set(item, "streams", "%s",
                  problem_streams(p) && o->dims == p->entries && !o->is_indexed ? ", true" : "");
        scope_set(item, "anyway", "%s", operand_is_guarded(o) && !s->any_call ? ".anyway()" : "");
        scope_set(item, "alone", "%s", run_may_be_cut(p, &run) ? ", at.gt_alone" : "");
        if (operand_is_atomic(o))
            scope_take(item, "sink", scatter_sink(p, s, o));
    }
}

void placed_describe_reads(const struct problem *p, unsigned dims, bool common, struct scope *scope,
                           const char *list) {
    const char *element = text_equal(list, "commons") ? "common" : "at";
    for (const int *i = p->order; i < p->order + p->ordered; i++) {
        const struct operand *o = &p->operands[*i];
        if (o->is_placed && o->loads && !(o->dims & dims) == common)
            append_assignment(scope, list, o->name, "%s_read(%s)", o->name, element);
    }
    placed_describe_noted(p, dims, common, scope, list);
}

void placed_describe_lane(const char *first, const char *lane, struct scope *scope,
                          const char *list) {
    append_assignment(scope, list, "gt_vector", "%s", first);
    append_assignment(scope, list, "gt_lane", "%s", lane);
}

void placed_describe_noted(const struct problem *p, unsigned dims, bool common, struct scope *scope,
                           const char *list) {
    const char *element = text_equal(list, "commons") ? "common" : "at";
    EACH_REDUCTION (r, p->whole) {
        char *name = text_format("gt_noted_%s", r->name);
        if (r->phase < p->phase && !(~r->along & dims) == common)
            append_assignment(scope, list, name, "{true, noted%d(%s)}", r->phase, element);
        if (p->aside == ASIDE_GROUPS && r->along != p->reduced && text_equal(list, "values"))
            append_assignment(scope, list, name, "{true, &groups[k]}");
        free(name);
    }
}

char *placed_store(const struct operand *o, struct run run, const char *done, const char *count) {
    return text_format("gt::write<%d, %d, %d, %s>(%s_%s, %s, %s_where, %s_value)", run.chunk,
                       run.inner, MAX(o->shorts, 1), count, o->name,
                       o->sorts     ? "sorted.values"
                       : o->combine ? "sink"
                                    : "ptr",
                       done, o->name, o->name);
}

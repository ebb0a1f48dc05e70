#include "generate/array/element.h"

#include <inttypes.h>
#include <stdlib.h>

#include "generate/array/code.h"

/* Names that follow each other and have one type share a declaration. */
struct declarations {
    struct text text;
    const char *type;
    bool constant;
};

/* `kind` is how it is bound to the element's member of that name: "" or "&". NULL declares it. */
static void declare(struct declarations *list, int indent, const char *type, const char *name,
                    const char *kind) {
    const bool constant = kind && !*kind;
    if (text_equal(type, list->type) && constant == list->constant)
        text_add(&list->text, ", ");
    else
        text_addf(&list->text, "%s%*s%s%s ", list->type ? ";\n" : "", list->type ? indent : 0, "",
                  constant ? "const " : "", type);
    text_addf(&list->text, "%s%s", kind ? kind : "", name);
    if (kind)
        text_addf(&list->text, " = gt_at.%s", name);
    list->type = type;
    list->constant = constant;
}

struct members {
    struct declarations fields, bindings;
    struct text shorts, arrays; /* the same of operands with short dims */
};

static void add_member(struct members *members, const char *name, const char *type, bool written) {
    declare(&members->fields, 4, type, name, NULL);
    declare(&members->bindings, 4, type, name, written ? "&" : "");
}

/* The code sees the array that is inside the member. */
static void add_shorts(const struct problem *p, const struct operand *o, struct members *members) {
    struct text type = {0};
    text_addf(&type, "gt::Shorts<%s, %s", o->type->computed, o->type->computed);
    EACH_SUBSCRIPT(s, o)
    if (s->kind == SUBSCRIPT_SHORT)
        text_addf(&type, "[%" PRId64 "]", p->dims[s->dim].fixed);
    text_addf(&members->shorts, ";\n    %s> %s", type.data, o->name);
    text_addf(&members->arrays, ";\n    %sauto &%s = gt_at.%s.of", o->stores ? "" : "const ",
              o->name, o->name);
    text_free(&type);
}

static void set_members(struct scope *scope, const char *name, struct text *plain,
                        struct text *shorts) {
    text_add(plain, text_view(shorts));
    set_taken(scope, name, plain);
    text_free(shorts);
}

static void undefine(struct scope *scope, const char *macro) {
    scope_set(scope_append(scope, "macros"), "name", "%s", macro);
}

static void describe_members(const struct problem *p, struct scope *scope) {
    static const char *const edges[] = {"PADDED", "CLAMP", "WRAP", "CONSTANT"};
    struct members members = {0};
    struct declarations rebound = {0};
    for (const struct dim *dim = p->dims; dim < p->dims + p->dim_count; dim++) {
        char *index = text_format("i_%s", dim->name);
        if (dim->extent_used)
            add_member(&members, dim->name, "long long", false);
        if (dim->index_used)
            add_member(&members, index, "long long", false);
        free(index);
    }
    if (p->flat_index_used)
        add_member(&members, "i", "long long", false);
    if (p->count_used)
        add_member(&members, "n", "long long", false);
    EACH_OPERAND (o, p) {
        if (o->may_skip)
            append_operand(scope, "skipping", o);
        if (o->shorts) {
            add_shorts(p, o, &members);
            continue;
        }
        add_member(&members, o->name, o->type->computed, o->stores);
        /* Bound again beside the body, where declaring it anew is then an error, not a shadow. */
        if (p->passes && o->stores)
            declare(&rebound, 4 * (p->reduction_count + 1), o->type->computed, o->name, "&");
        if (!o->has_halo)
            continue;
        struct scope *item = append_operand(scope, "halos", o);
        scope_set(item, "arg_rank", "%d", o->rank);
        scope_set(item, "edge", "%s", edges[o->edge]);
        undefine(scope, o->name);
    }
    scope_flag(scope, "has_placed", p->has_placed);
    set_members(scope, "fields", &members.fields.text, &members.shorts);
    set_members(scope, "bindings", &members.bindings.text, &members.arrays);
    set_taken(scope, "rebound", &rebound.text);
}

/* The limits of an integer total are those of its terms, and not of the wider type that it has. */
static void describe_op(const struct reduction *r, enum purpose purpose, struct scope *item) {
    char *op =
        r->monoid->op ? text_format("gt::%s", r->monoid->op) : text_format("gt_op_%s", r->name);
    scope_set(item, "state",
              r->monoid->terms == TERMS_REAL ? "gt::%s<gt_term>"
                                             : "gt::%s<gt_term, %s<gt_term, gt_given>>",
              r->monoid->state, op);
    if (r->k)
        scope_set(item, "state", "gt::TopK<gt_term, gt_given, %d>", r->k);
    scope_set(item, "k", "%d", r->k);
    scope_flag(item, "gives_place", r->monoid->gives_place);
    scope_take(item, "op", op);
    if (r->monoid->how)
        return;
    const int limit = identity_limit(r->identity.text);
    set_snippet(item, "combine", &r->combine, "lhs", purpose);
    if (limit)
        scope_set(item, "identity", "gt::%s<gt_given>(0)", limit < 0 ? "lowest" : "highest");
    else
        set_snippet(item, "identity", &r->identity, "0", purpose);
}

static void describe_results(const struct reduction *r, struct scope *item) {
    struct text names = {0}, takings = {0};
    for (const struct result *result = r->monoid->results; result->suffix; result++) {
        const char *comma = names.length ? ", " : "";
        scope_set(scope_append(item, "results"), "result", "%s%s", r->name, result->suffix);
        text_addf(&names, "%s%s%s", comma, r->name, result->suffix);
        text_addf(&takings, "%s%s%s = gt_%s.%s", comma, r->name, result->suffix,
                  r->exclusive ? "before" : "all", result->reading);
    }
    set_taken(item, "result_names", &names);
    set_taken(item, "takings", &takings);
    scope_set(item, "result_type", r->monoid->gives_place ? "long long" : "gt_term");
}

static void describe_type(const struct reduction *r, int stage, const char *base,
                          struct scope *item) {
    scope_set(item, "base", "%s", base);
    if (r->lanes > 1)
        scope_set(item, "given_type", "%s%d", r->type->vector, r->lanes);
    else if (r->type)
        scope_set(item, "given_type", "%s", r->type->computed);
    else
        scope_set(item, "given_type", "decltype(gt_element<%d>(gt::any<gt_values>(), %s()))", stage,
                  base);
    scope_set(item, "term_type",
              r->monoid->terms == TERMS_REAL ? "decltype(gt_given() + 0.0f)"
              : r->type                      ? "gt_given"
                                             : "decltype(gt::widened(gt::any<gt_given>(), 0))");
}

static int stage_of(const struct problem *p, const struct reduction *reduction) {
    int stage = 0;
    while (p->whole->reductions[stage].name != reduction->name)
        stage++;
    return stage;
}

void element_describe_reductions(const struct problem *p, enum purpose purpose, const char *list,
                                 struct scope *scope) {
    char *base = mem_string("gt::NoTotals");
    EACH_REDUCTION (r, p) {
        struct scope *item = scope_append(scope, list);
        const int stage = stage_of(p, r);
        scope_set(item, "name", "%s", r->name);
        scope_set(item, "stage", "%d", stage);
        scope_set(item, "pass", "%d", r->pass);
        scope_flag(item, "is_running", r->running);
        scope_set(item, "reverse", r->reverse ? "true" : "false");
        scope_set(item, "exclusive", r->exclusive ? "true" : "false");
        scope_flag(item, "orders", r->monoid->terms != TERMS_ANY);
        scope_flag(item, r->monoid->state, true);
        describe_results(r, item);
        describe_type(r, stage, base, item);
        describe_op(r, purpose, item);
        set_snippet(item, "expression", &r->term, "0", purpose);
        scope_set(item, "indent", "%*s", 4 * stage, "");
        free(base);
        base = text_format("gt_known_%s", r->name);
    }
    scope_take(scope, "last_total", base);
}

/* Frees `function` and `meaning`. The compiler refuses a float, at its line. */
static void add_index_function(const struct place_code *place, char *function, char *meaning,
                               enum purpose purpose, struct scope *scope) {
    struct scope *item = scope_append(scope, place->is_late ? "late_indices" : "indices");
    struct snippet index = place->at;
    char *whole = text_format("0 | (%s)", index.located ? index.located : index.text);
    index.located = whole;
    set_snippet(item, "index", &index, "0", purpose);
    scope_take(item, "function", function);
    scope_take(item, "meaning", meaning);
    free(whole);
}

static void describe_indices(const struct problem *p, enum purpose purpose, struct scope *scope) {
    EACH_OPERAND (o, p)
        for (int i = 0; i < o->subscript_count; i++)
            if (o->places[i].at.text)
                add_index_function(
                    &o->places[i], text_format("gt_%s_at%d", o->name, i),
                    text_format("its index along %s", p->dims[o->subscripts[i].dim].name), purpose,
                    scope);
}

static void describe_lengths(const struct problem *p, enum purpose purpose, struct scope *scope) {
    struct text within = {0};
    for (const struct dim *dim = p->dims; dim < p->dims + p->rank; dim++) {
        const unsigned own = 1U << (dim - p->dims), involved = own | dim->length.dims;
        if (!(p->ragged & own))
            continue;
        text_addf(&within, "%s((gt_DIMS & %u) != %u || ", within.length ? " && " : "", involved,
                  involved);
        text_addf(&within,
                  own == p->entries ? "!gt_at.gt_outside)" : "gt_at.i_%s < gt_length_%s(gt_at))",
                  dim->name, dim->name);
        if (own != p->entries)
            add_index_function(&dim->length, text_format("gt_length_%s", dim->name),
                               text_format("where a row ends along %s", dim->name), purpose, scope);
    }
    if (p->skips_repeats)
        text_addf(&within, "%s((gt_DIMS & %u) != %u || !gt_at.gt_outside)",
                  within.length ? " && " : "", p->all, p->all);
    set_taken(scope, "within", &within);
    scope_flag(scope, "may_be_outside", p->entries || p->skips_repeats);
    EACH_OPERAND (o, p)
        if (o->loads && !o->is_index && o->dims & p->ragged)
            append_assignment(scope, "hidden", o->name, "%u", o->dims);
    scope_set(scope, "offsets", "%s", p->entries ? p->operands[p->offsets].name : "");
}

char *element_total_type(const struct problem *p, const struct reduction *r, const char *how) {
    return text_format(problem_masks(p) ? "gt::Within<gt::%s<gt_known_%s>>" : "gt::%s<gt_known_%s>",
                       how, r->name);
}

char *element_pass_type(const struct problem *p, int pass, const char *how) {
    struct text type = {0};
    EACH_REDUCTION (r, p) {
        char *total = element_total_type(p, r, how);
        if (r->pass == pass)
            text_addf(&type, "%s%s", type.length ? ", " : "gt::Pass<", total);
        free(total);
    }
    text_add(&type, ">");
    return text_take(&type);
}

void element_describe(const struct problem *p, bool of_reference, enum purpose purpose,
                      struct scope *scope) {
    scope_flag(scope, "support", false); /* its headers have that */
    scope_flag(scope, "naive", of_reference);
    scope_flag(scope, "fast_math", p->fast_math);
    scope_flag(scope, "sines", p->has_short_sines && !of_reference);
    scope_flag(scope, "hasty", p->has_marks && !p->fast_math);
    describe_members(p, scope);
    code_describe_row_inouts(p, scope, "row_inouts");
    set_snippet(scope, "before", &p->before, "", purpose);
    describe_body(of_reference ? &p->reference_body : &p->body, purpose, scope);
    describe_indices(p, purpose, scope);
    describe_lengths(p, purpose, scope);
    element_describe_reductions(p, purpose, "totals", scope);
    for (int stage = p->reduction_count; stage-- > 0;)
        scope_set(scope_append(scope, "closings"), "indent", "%*s", 4 * stage, "");
    scope_set(scope, "total_count", "%d", p->reduction_count);
    scope_set(scope, "body_indent", "%*s", 4 * p->reduction_count, "");
    scope_flag(scope, "phases", p->phases);
    /* Once the script's code is done with them, they must not rewrite a name in the kernels. */
    for (const char **macro = p->macros; *macro; macro++)
        undefine(scope, *macro);
    for (int i = 0; p->fast_math && i < 2; i++)
        undefine(scope, i ? "expf" : "erff");
    for (int i = 0; p->has_short_sines && !of_reference && i < 2; i++)
        undefine(scope, i ? "cosf" : "sinf");
}

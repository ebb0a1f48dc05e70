/* The part of an array program that holds the script's code, which all its kernels share. */
#include <stdlib.h>
#include <string.h>

#include "generate/array.h"
#include "generate/scan.h"

void add_assignment(struct scope *scope, const char *list, const char *name, const char *format,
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

static bool has_dim_n(const struct job *job) {
    for (size_t d = 0; d < job->rank; d++)
        if (text_equal(job->dims[d], "n"))
            return true;
    return false;
}

void array_describe_constants(const struct job *job, struct scope *scope, const char *list) {
    struct text all = {0};
    for (size_t d = 0; d < job->rank; d++) {
        text_addf(&all, "%s%s_extent", d ? " * " : "", job->dims[d]);
        if (code_names(job, job->dims[d]))
            add_assignment(scope, list, job->dims[d], "%s_extent", job->dims[d]);
    }
    if (code_names(job, "n") && !has_dim_n(job))
        add_assignment(scope, list, "n", "%s", all.data);
    text_free(&all);
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (a->role == ROLE_SCALAR)
            add_assignment(scope, list, a->name, "%s_arg", a->name);
}

struct scope *append_array(struct scope *scope, const char *list, const struct argument *argument) {
    struct scope *item = scope_append(scope, list);
    scope_set(item, "arg", "%s", argument->name);
    scope_set(item, "stored", "%s", argument->type->stored);
    scope_set(item, "computed", "%s", argument->type->computed);
    return item;
}

void array_describe_row_inouts(const struct job *job, struct scope *scope, const char *list) {
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (a->role == ROLE_INOUT && !argument_is_whole(job, a))
            append_array(scope, list, a);
}

/* As dispatch/call.h packs them. No output is an array with a halo, and if the compiler knows that,
 * it keeps neighbours across stores. It could then also load them before a chained kernel's wait.
 */
void array_describe_parameters(const struct job *job, bool chained, struct scope *scope) {
    static const char gap[] = ",\n        ";
    const struct argument *end = job->arguments + job->argument_count;
    struct text list = {0};
    for (const struct argument *a = job->arguments; a < end; a++)
        text_addf(&list, a->role == ROLE_SCALAR ? "%s%s%s %s%s_arg" : "%s%s%s *%s%s_ptr",
                  list.length ? ", " : "", a->role == ROLE_INPUT ? "const " : "", a->type->stored,
                  argument_has_halo(a) && !chained ? "__restrict__ " : "", a->name);
    for (size_t d = 0; d < job->rank; d++)
        text_addf(&list, "%slong long %s_extent", d ? ", " : gap, job->dims[d]);
    for (const struct argument *a = job->arguments; a < end; a++)
        for (int d = 0; d < a->rank; d++)
            text_addf(&list, "%slong long %s_stride_%s", d ? ", " : gap, a->name,
                      job->dims[a->dims[d]]);
    if (job->contract.scratch_bytes)
        text_addf(&list, "%svoid *workspace", gap);
    set_taken(scope, "parameters", &list);
}

static void add_member(struct scope *scope, const char *list, const char *name, const char *type,
                       bool written) {
    struct scope *item = scope_append(scope, list);
    scope_set(item, "name", "%s", name);
    scope_set(item, "type", "%s", type);
    scope_set(item, "binding", written ? "%s &" : "const %s ", type);
}

static void describe_members(const struct job *job, struct scope *scope) {
    for (size_t d = 0; d < job->rank; d++) {
        char *index = text_format("i_%s", job->dims[d]);
        if (code_names(job, job->dims[d]))
            add_member(scope, "members", job->dims[d], "long long", false);
        if (code_names(job, index))
            add_member(scope, "members", index, "long long", false);
        free(index);
    }
    if (code_names(job, "i"))
        add_member(scope, "members", "i", "long long", false);
    if (code_names(job, "n") && !has_dim_n(job))
        add_member(scope, "members", "n", "long long", false);
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++) {
        add_member(scope, "members", a->name, a->type->computed, role_is_written(a->role));
        /* Bound again beside the body, where declaring it anew is then an error and not a shadow.
         */
        if (job->total_count && role_is_written(a->role))
            add_member(scope, "rebound", a->name, a->type->computed, true);
    }
    array_describe_halos(job, scope);
    array_describe_row_inouts(job, scope, "row_inouts");
}

/* The limits of an integer total are those of its terms, and not of the wider type that it has. */
static void describe_way(const struct job *job, const struct total *total, enum purpose purpose,
                         struct scope *item) {
    const struct total_kind *kind = total_kind(total);
    const struct snippet *identity = total_code(job, total, "identity");
    if (kind->terms == TERMS_ORDERED)
        scope_set(item, "order", "gt::%s", kind->way);
    if (total->how)
        return;
    set_snippet(item, "combine", total_code(job, total, "combine"), "lhs", purpose);
    if (identity_limit(identity->text))
        scope_set(item, "identity", "gt::%s<gt_%s_given>(0)",
                  identity_limit(identity->text) < 0 ? "lowest" : "highest", total->name);
    else
        set_snippet(item, "identity", identity, "0", purpose);
}

static void describe_total(const struct job *job, const struct total *total, struct scope *item) {
    const struct total_kind *kind = total_kind(total);
    const char *name = total->name;
    const int stage = (int)(total - job->totals);
    char *way = kind->way && kind->terms != TERMS_ORDERED ? text_format("gt::%s", kind->way)
                                                          : text_format("gt_%s_way", name);
    scope_set(item, "name", "%s", name);
    scope_set(item, "stage", "%d", stage);
    scope_set(item, "next", "%d", stage + 1);
    scope_set(item, "way", "%s", way);
    scope_set(item, "source", total->exclusive ? "before." : "%s", "");
    scope_flag(item, "is_running", total->running);
    scope_set(item, "reverse", total->reverse ? "true" : "false");
    scope_set(item, "exclusive", total->exclusive ? "true" : "false");
    scope_flag(item, "orders", kind->terms != TERMS_ANY);
    scope_flag(item, kind->state, true);
    scope_set(item, "total_type",
              kind->terms == TERMS_REAL ? "gt::%s<gt_%s_term>" : "gt::%s<gt_%s_term, %s>",
              kind->state, name, way);
    scope_set(item, "result_type", total_picks(total) ? "long long" : "gt_%s_term", name);
    for (const struct total_result *r = kind->results; r->suffix; r++) {
        struct scope *result = scope_append(item, "results");
        scope_set(result, "result", "%s%s", name, r->suffix);
        scope_set(result, "reading", "%s", r->reading);
    }
    free(way);
}

static void describe_term_type(const struct total *total, int stage, struct scope *item) {
    if (total->lanes > 1)
        scope_set(item, "given_type", "%s%d", total->type->vector, total->lanes);
    else if (total->type)
        scope_set(item, "given_type", "%s", total->type->computed);
    else
        scope_set(item, "given_type",
                  "decltype(gt_element<%d>(gt::any<gt_values>(), gt_known%d()))", stage, stage);
    scope_set(item, "term_type",
              total_kind(total)->terms == TERMS_REAL ? "decltype(gt_%s_given() + 0.0f)"
              : total->type                          ? "gt_%s_given"
                            : "decltype(gt::widened(gt::any<gt_%s_given>(), 0))",
              total->name);
}

static void describe_code(const struct job *job, const struct emission *emission,
                          struct arena *arena, struct scope *scope) {
    const bool other = emission->of_reference && job->reference_source.text;
    const struct snippet before = arithmetic_mark(job, *job_key(job, "before"), arena, scope);
    const struct snippet body =
        arithmetic_mark(job, other ? job->reference_source : *job_key(job, "body"), arena, scope);
    set_snippet(scope, "before", &before, "", emission->purpose);
    describe_body(&body, emission->purpose, scope);
}

static void describe_totals(const struct job *job, enum purpose purpose, struct arena *arena,
                            struct scope *scope) {
    const int count = (int)job->total_count;
    for (int i = 0; i < count; i++) {
        const struct total *total = &job->totals[i];
        const struct total_kind *kind = total_kind(total);
        const struct snippet term =
            arithmetic_mark(job, *total_code(job, total, "expression"), arena, scope);
        struct scope *item = scope_append(scope, "totals");
        describe_total(job, total, item);
        describe_term_type(total, i, item);
        describe_way(job, total, purpose, item);
        scope_set(item, "indent", "%*s", 4 * i, "");
        set_snippet(item, "expression", &term, "0", purpose);
        scope_set(scope_append(scope, "closings"), "indent", "%*s", 4 * (count - 1 - i), "");
        for (const char *const *part = kind->parts; *part; part++)
            scope_flag(scope, *part, true);
    }
    scope_set(scope, "total_count", "%d", count);
    scope_set(scope, "body_indent", "%*s", 4 * count, "");
}

static void describe_passes(const struct job *job, struct scope *scope) {
    for (int pass = 0; pass < array_passes(job); pass++) {
        struct scope *item = scope_append(scope, "passes");
        struct text empties = {0};
        for (const struct total *t = job->totals; t < job->totals + job->total_count; t++)
            if (t->pass == pass) {
                describe_total(job, t, scope_append(item, "own"));
                text_addf(&empties, "%sdecltype(%s_total)::empty()", empties.length ? ", " : "",
                          t->name);
            }
        scope_set(item, "pass", "%d", pass);
        set_taken(item, "empties", &empties);
    }
}

static bool code_calls(const struct job *job, const char *function) {
    bool calls = false;
    for (size_t i = 0; i < job->key_count; i++)
        for (const char *at = job->keys[i].value.text; *(at = scan_skip_space(at));
             at = scan_token_end(at))
            calls |= scan_is_word(at, function) && *scan_skip_space(scan_token_end(at)) == '(';
    return calls;
}

/* Once the script's code is done with them, they must not rewrite a name in the kernels. */
static void describe_macros(const struct job *job, struct scope *scope) {
    const char *helpers = job_key(job, "helpers")->text;
    for (struct line line = {.next = helpers ? helpers : ""}; scan_line(&line);)
        if (line_is(&line, "define"))
            scope_set(scope_append(scope, "macros"), "name", "%.*s",
                      (int)scan_word_length(line.operand), line.operand);
}

void array_describe_program(const struct job *job, const struct emission *emission,
                            struct scope *scope) {
    struct arena arena = {0};
    describe_script(job, emission->configs, emission->purpose, scope);
    scope_flag(scope, "support", false); /* it has its own */
    scope_flag(scope, "naive", emission->of_reference);
    scope_flag(scope, "chained", emission->chained);
    scope_flag(scope, "compares", code_calls(job, "min") || code_calls(job, "max"));
    describe_members(job, scope);
    arithmetic_describe(job, scope);
    describe_code(job, emission, &arena, scope);
    describe_totals(job, emission->purpose, &arena, scope);
    describe_passes(job, scope);
    describe_macros(job, scope);
    arena_free(&arena);
}

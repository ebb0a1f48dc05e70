#include "generate/array/check.h"

#include <stdlib.h>
#include <string.h>

static bool check_argument(const struct problem *p, const struct argument *a, gt_error *err) {
    if (a->lanes > 1)
        return gt_fail(err, "the code sees one element at a time, so make '%s' plain %s", a->name,
                       a->type->name);
    if (a->role == ROLE_CONSTANT)
        return gt_fail(err, "constant() is for kernels of your own; put a table in helpers");
    return !role_is_written(a->role) || uses_may_have(&p->body_uses, a->name) ||
           uses_may_have(&p->before_uses, a->name) ||
           gt_fail(err, "the body never assigns '%s'; write something like \"%s = ...;\"", a->name,
                   a->name);
}

static bool check_term(const struct problem *p, const struct reduction *r, gt_error *err) {
    EACH_OPERAND (o, p)
        if (o->stores && !o->loads && uses_line(&r->uses, o->name) &&
            !uses_may_have(&p->before_uses, o->name))
            return gt_fail(err,
                           "%s:%d: the output '%s' has no value yet for the total '%s'; set it in "
                           "`before`",
                           r->term.file, uses_line(&r->uses, o->name), o->name, r->name);
    for (const struct use *use = p->before_uses.items;
         use < p->before_uses.items + p->before_uses.count; use++)
        if (use->line && reduction_gives(r, use->token))
            return gt_fail(
                err, "%s:%d: the total '%s' does not exist yet in `before`; use it in the body",
                p->before.file, use->line, use->token);
    for (const struct use *use = r->uses.items; use < r->uses.items + r->uses.count; use++)
        EACH_REDUCTION (later, p)
            if (later >= r && use->line && reduction_gives(later, use->token))
                return gt_fail(err,
                               "%s:%d: the total '%s' is used before it exists; list it earlier",
                               r->term.file, use->line, use->token);
    return true;
}

static bool is_number(const char *text) {
    char *end = NULL;
    (void)strtod(text, &end);
    return end != text && !*end && strchr("+-.0123456789", *text);
}

/* Offsets that are not literals are left to the reference. */
static bool check_offsets(const struct argument *a, const struct operand *o, const char **offsets,
                          size_t count, gt_error *err) {
    if (!o->has_halo && !(count && is_number(offsets[0])))
        return true;
    if (o->stores)
        return gt_fail(err,
                       "only an input can be used at an offset; write plain '%s' for this element",
                       o->name);
    if (!o->has_halo)
        return gt_fail(err, "'%s' is read at an offset, so it needs a halo, as in { halo = 1 }",
                       o->name);
    if (count != (size_t)o->rank)
        return gt_fail(err, "'%s' takes an offset for each of its dims (%s), not %zu", o->name,
                       a->dim_names, count);
    for (int d = 0; d < o->rank; d++) {
        char *end = NULL;
        const long long offset = strtoll(offsets[d], &end, 0);
        if (is_number(offsets[d]) &&
            (*end || offset < -o->index[d].halo || offset > o->index[d].halo))
            return gt_fail(err, "the offset %s of '%s' is not a whole number within its halo of %d",
                           offsets[d], o->name, o->index[d].halo);
    }
    return true;
}

static bool check_reads(const struct job *job, const struct problem *p, const struct snippet *code,
                        gt_error *err) {
    struct arena arena = {0};
    bool ok = true;
    for (struct token token = token_start(code); ok && token_next(&token);)
        EACH_OPERAND (o, p) {
            size_t count = 0;
            const char **offsets = !o->is_scalar && token_is(&token, o->name)
                                       ? token_operands(&token, &count, &arena)
                                       : NULL;
            if (offsets && !check_offsets(&job->arguments[o - p->operands], o, offsets, count, err))
                ok = gt_fail_within(err, "%s:%d", code->file, token.line);
        }
    arena_free(&arena);
    return ok;
}

bool check_script(const struct job *job, const struct problem *p, gt_error *err) {
    EACH_REDUCTION (r, p)
        if (!check_term(p, r, err) || !check_reads(job, p, &r->term, err))
            return false;
    if (!check_reads(job, p, &p->before, err) || !check_reads(job, p, &p->body, err))
        return false;
    for (size_t i = 0; i < job->argument_count; i++)
        if (!check_argument(p, &job->arguments[i], err))
            return gt_fail_within(err, "%s:%d", job->path, job->arguments[i].line);
    return true;
}

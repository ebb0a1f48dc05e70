#include "generate/array/problem.h"

#include <stdlib.h>
#include <string.h>

#include "generate/axes.h"
#include "generate/source/divisors.h"
#include "generate/source/lexer.h"
#include "model/trial.h"

// clang-format off
static const struct monoid monoids[] = {
    {"sum", "Sum", "Fold", {{"", "value"}}, TERMS_ANY, 1, false},
    {"product", "Product", "Fold", {{"", "value"}}, TERMS_ANY, 1, false},
    {"max", "Max", "Fold", {{"", "value"}}, TERMS_ORDERED, 1, false},
    {"min", "Min", "Fold", {{"", "value"}}, TERMS_ORDERED, 1, false},
    {"argmax", "Max", "ArgReduce", {{"", "place"}}, TERMS_ORDERED, 2, true},
    {"argmin", "Min", "ArgReduce", {{"", "place"}}, TERMS_ORDERED, 2, true},
    {"logsumexp", NULL, "LogSumExp", {{"", "value()"}, {"_max", "max()"}, {"_sum", "shifted_sum()"}}, TERMS_REAL, 2, false},
    {"moments", NULL, "Moments", {{"_mean", "mean()"}, {"_var", "variance()"}}, TERMS_REAL, 4, false},
    {NULL, NULL, "Fold", {{"", "value"}}, TERMS_ANY, 1, false},
};
// clang-format on

struct builder {
    struct problem *problem;
    struct reduction *reductions;
    const struct job *job;
    struct arena *arena;
    struct macro_set macros;
    struct uses early;   /* of all that comes before the last total is known */
    struct uses element; /* of all that sees an element */
    struct uses all;
};

bool reduction_gives(const struct reduction *reduction, const char *name) {
    for (const struct result *r = reduction->monoid->results; r->suffix; r++)
        if (text_starts_with(name, reduction->name) &&
            text_equal(name + strlen(reduction->name), r->suffix))
            return true;
    return false;
}

const struct reduction *pass_reduction(const struct problem *problem, int pass) {
    const struct reduction *reduction = problem->reductions;
    while (reduction->pass != pass)
        reduction++;
    return reduction;
}

static const char *joined_names(struct builder *b, const char *first, const char *second) {
    return arena_own(b->arena, text_format("%s%s", first, second));
}

static void read_reductions(struct builder *b) {
    for (size_t i = 0; i < b->job->total_count; i++) {
        const struct total *total = &b->job->totals[i];
        struct reduction *r = &b->reductions[i];
        *r = (struct reduction){total->name,
                                monoids,
                                total->type,
                                total->lanes,
                                -1,
                                total->running,
                                total->exclusive,
                                total->reverse,
                                *job_key(b->job, joined_names(b, "expression of ", total->name)),
                                *job_key(b->job, joined_names(b, "identity of ", total->name)),
                                *job_key(b->job, joined_names(b, "combine of ", total->name)),
                                {0}};
        while (r->monoid->how && !text_equal(r->monoid->how, total->how))
            r->monoid++;
        uses_add(&r->uses, &r->term, &b->macros, b->arena);
        uses_add(&b->early, &r->term, &b->macros, b->arena);
        if (r->running)
            b->problem->features = FEATURE_SCANS;
    }
}

/* The first pass that runs its way after all that it uses, or -1 while one of those has none. */
static int first_pass_for(struct builder *b, const struct reduction *reduction) {
    int pass = 0;
    for (const struct reduction *used = b->reductions; used < reduction; used++)
        for (const struct result *r = used->monoid->results; r->suffix; r++) {
            if (!uses_may_have(&reduction->uses, joined_names(b, used->name, r->suffix)))
                continue;
            if (used->pass < 0)
                return -1;
            pass = MAX(pass, used->pass + 1);
        }
    for (bool suits = false; !suits; pass += !suits) {
        suits = true;
        EACH_REDUCTION (other, b->problem)
            suits &= other->pass != pass ||
                     (other->running == reduction->running && other->reverse == reduction->reverse);
    }
    return pass;
}

/* Those that need no scan go first. */
static void order_passes(struct builder *b) {
    for (int with_scans = 0; with_scans < 2; with_scans++)
        for (struct reduction *r = b->reductions; r < b->reductions + b->job->total_count; r++) {
            if (r->pass < 0 && (with_scans || !r->running))
                r->pass = first_pass_for(b, r);
            b->problem->passes = MAX(b->problem->passes, r->pass + 1);
        }
}

static const struct reduction *find_tied(const struct builder *b, const struct argument *output) {
    const struct problem *p = b->problem;
    if (output->role != ROLE_OUTPUT || output->rank == p->rank || type_is_float(output->type) ||
        output->has_tolerance || problem_scans(p))
        return NULL;
    EACH_REDUCTION (r, p) {
        bool computed = true;
        for (size_t i = 0; i < b->job->argument_count; i++)
            computed &= b->job->arguments[i].role != ROLE_INPUT ||
                        !text_equal(r->term.text, b->job->arguments[i].name);
        if (computed && r->monoid->gives_place && code_copies(&p->body, output->name, r->name))
            return r;
    }
    return NULL;
}

static void read_operand(struct builder *b, const struct argument *a, struct operand *o) {
    struct problem *p = b->problem;
    *o = (struct operand){a->name,
                          a->type,
                          .is_scalar = a->role == ROLE_SCALAR,
                          .loads = a->role == ROLE_INPUT || a->role == ROLE_INOUT,
                          .stores = role_is_written(a->role),
                          .rank = a->rank,
                          .has_strides = a->has_strides,
                          .edge = a->border,
                          .beyond = a->beyond ? a->beyond : "0",
                          .feeds_totals = uses_may_have(&b->early, a->name),
                          .tied = find_tied(b, a)};
    for (int d = 0; d < a->rank; d++) {
        o->index[d] = (struct subscript){a->dims[d], a->halo[d]};
        o->dims |= 1U << a->dims[d];
        o->has_halo |= a->halo[d] > 0;
    }
    p->halo_dims |= o->has_halo ? o->dims : 0;
    p->features |= o->has_halo ? FEATURE_HALOS : 0;
    p->stores_elements |= o->stores && o->dims == p->all;
    p->stores_rows |= o->stores && o->dims != p->all;
}

static void read_dims(struct builder *b) {
    struct problem *p = b->problem;
    p->flat_index_used = uses_may_have(&b->element, "i");
    p->count_used = uses_may_have(&b->element, "n");
    for (int d = 0; d < p->rank; d++) {
        const char *name = b->job->dims[d];
        p->dims[d] = (struct dim){name, uses_may_have(&b->element, joined_names(b, "i_", name)),
                                  uses_may_have(&b->element, name)};
        p->count_used &= !text_equal(name, "n");
    }
}

static bool is_same_along_rows(const void *problem, const char *name) {
    const struct problem *p = problem;
    const unsigned row = p->reduced ? p->reduced : 1U << (p->rank - 1);
    bool same = false;
    for (int d = 0; d < p->rank; d++)
        same |= text_equal(name, p->dims[d].name);
    EACH_OPERAND (o, p)
        same |= text_equal(name, o->name) && !(o->dims & row);
    EACH_REDUCTION (r, p)
        same |= !r->running && reduction_gives(r, name);
    return same;
}

/* A name that `before` has too may be a variable of its own, and so differ among the elements. */
static bool body_is_per_row(const struct problem *p) {
    static const char keywords[] = "auto const double else float for if int long return unsigned";
    bool per_row = true;
    EACH_OPERAND (o, p)
        if (o->dims & p->reduced || o->stores)
            per_row &=
                !uses_may_have(o->dims & p->reduced ? &p->body_uses : &p->before_uses, o->name);
    for (size_t i = 0; i < p->body_uses.count; i++) {
        const char *word = p->body_uses.items[i].token;
        per_row &= !text_is_word_char(*word) || (*word >= '0' && *word <= '9') ||
                   !uses_may_have(&p->before_uses, word) || is_same_along_rows(p, word) ||
                   text_has_word(keywords, word);
    }
    return per_row;
}

static bool has_option(const struct job *job, const char *option) {
    bool found = false;
    for (const char **flag = job->flags; flag && *flag; flag++)
        found |= text_starts_with(*flag + strspn(*flag, "-"), option);
    return found;
}

/* Unless the script has that option itself. */
static void add_flag(struct job *job, const char *option, const char *flag) {
    size_t count = 0;
    if (has_option(job, option))
        return;
    while (job->flags && job->flags[count])
        count++;
    const char **flags = arena_alloc(&job->arena, count + 2, sizeof *flags);
    for (size_t i = 0; i < count; i++)
        flags[i] = job->flags[i];
    flags[count] = flag;
    job->flags = flags;
}

/* A mark that is left out costs only time, and only plain code gets any. A doubtful quotient must
 * reach no loop, table or function of the script's, a macro might not expand to one operand, a
 * local class cannot see the element, and flags may change the division. */
static void mark_divisors(struct builder *b) {
    static const char *const obstacles[] = {"#",         "[",        "struct", "class",
                                            "constexpr", "decltype", NULL};
    static const char *const options[] = {"pre-include", "use_fast_math", "ftz", "prec-div=true"};
    struct problem *p = b->problem;
    const struct marking marking = {is_same_along_rows, p, "gt::shared(",
                                    p->fast_math ? ")" : ", gt_at.gt_haste)"};
    bool can = !job_key(b->job, "helpers")->text && p->takes_any_value &&
               !uses_has_any(&b->all, obstacles) &&
               (p->fast_math || !has_option(b->job, "prec-div"));
    for (size_t i = 0; i < LENGTH(options); i++)
        can &= !has_option(b->job, options[i]);
    if (!can)
        return;
    p->body_has_marks = divisors_mark(&p->body, &marking, b->arena);
    p->body_has_marks |= divisors_mark(&p->before, &marking, b->arena);
    p->has_marks = divisors_mark(&p->reference_body, &marking, b->arena) || p->body_has_marks;
    for (int i = 0; i < p->reduction_count; i++)
        p->has_marks |= divisors_mark(&b->reductions[i].term, &marking, b->arena);
}

/* Without those of the compiler and of C, which a header may define only where they are missing. */
static void list_macros(struct builder *b) {
    struct problem *p = b->problem;
    p->macros = arena_alloc(b->arena, b->macros.count + 1, sizeof *p->macros);
    for (size_t i = 0, count = 0; i < b->macros.count; i++) {
        const char *item = b->macros.items[i];
        const char *name = arena_own(b->arena, mem_copy(item, scan_word_length(item)));
        if (!*name || *name == '_' || text_has_word(template_text("standard.h"), name) ||
            name_position(p->macros, name) >= 0)
            continue;
        p->macros[count++] = name;
    }
}

static bool is_macro(const struct job *job, const char *parameter) {
    return !axes_find(job, parameter);
}

static void read_code(struct builder *b) {
    static const char *const guards[] = {"for", "while", "goto", "assert", "__trap", NULL};
    struct problem *p = b->problem;
    p->before = *job_key(b->job, "before");
    p->body = *job_key(b->job, "body");
    p->reference_body = b->job->reference_source.text ? b->job->reference_source : p->body;
    list_macros(b);
    uses_add(&p->before_uses, &p->before, &b->macros, b->arena);
    uses_add(&p->body_uses, &p->body, &b->macros, b->arena);
    uses_add(&b->early, &p->before, &b->macros, b->arena);
    b->element = b->early;
    uses_add(&b->element, &p->body, &b->macros, b->arena);
    uses_add(&b->element, &p->reference_body, &b->macros, b->arena);
    b->all = b->element;
    for (size_t i = 0; i < b->job->key_count; i++)
        uses_add(&b->all, &b->job->keys[i].value, &b->macros, b->arena);
    p->takes_any_value = !uses_has_any(&b->all, guards);
    p->calls_expf = uses_may_have(&p->body_uses, "expf");
}

const struct problem *problem_build(struct job *job, const char *included) {
    struct builder b = {arena_alloc(&job->arena, 1, sizeof *b.problem),
                        arena_alloc(&job->arena, MAX_REDUCTIONS, sizeof *b.reductions), job,
                        &job->arena, .macros = macro_set_of(job, included, is_macro, &job->arena)};
    struct problem *p = b.problem;
    *p = (struct problem){job->name,
                          &job->contract,
                          job->total_count ? FEATURE_TOTALS : FEATURE_NO_TOTALS,
                          (int)job->rank,
                          (int)job->argument_count,
                          (int)job->total_count,
                          .reductions = b.reductions,
                          .all = (1U << job->rank) - 1,
                          .reduced = job->along,
                          .fast_math = text_equal(job_key(job, "fast_math")->text, "true")};
    /* The compiler would fuse `x * scale - t_max` in the body, but not the `x * scale` whose
     * largest value t_max is, and their difference would then not be 0. */
    add_flag(job, "fmad", "--fmad=false");
    if (p->fast_math)
        add_flag(job, "prec-div", "--prec-div=false");
    read_reductions(&b);
    order_passes(&b);
    read_code(&b);
    read_dims(&b);
    for (int i = 0; i < p->operand_count; i++)
        read_operand(&b, &job->arguments[i], &p->operands[i]);
    p->body_is_per_row = body_is_per_row(p);
    mark_divisors(&b);
    return p;
}

struct problem problem_of(const struct job *job) {
    struct problem problem = *(const struct problem *)job->prepared;
    problem.contract = &job->contract;
    for (int i = 0; i < problem.operand_count; i++) {
        problem.operands[i].unit = job->arguments[i].unit;
        problem.operands[i].joined = job->arguments[i].joined;
    }
    return problem;
}

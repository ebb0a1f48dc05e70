#include "generate/array/build.h"

#include <stdlib.h>
#include <string.h>

#include "generate/array/operands.h"
#include "generate/array/phases.h"
#include "generate/axes.h"
#include "generate/source/divisors.h"
#include "generate/source/lexer.h"
#include "generate/source/rounding.h"
#include "generate/source/steering.h"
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
    {"topk", "Max", "TopK", {{"", "terms()"}, {"_index", "places()"}}, TERMS_ORDERED, 2, true},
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
                                .along = total->along,
                                .k = total->k};
        while (r->monoid->how && !text_equal(r->monoid->how, total->how))
            r->monoid++;
        uses_add(&r->uses, &r->term, &b->macros, b->arena);
        uses_add(&b->early, &r->term, &b->macros, b->arena);
        if (r->running)
            b->problem->features = FEATURE_SCANS;
    }
}

static const struct reduction *find_tied(const struct builder *b, const struct operand *output) {
    const struct problem *p = b->problem;
    if (output->loads || !output->stores || output->dims == p->all || type_is_float(output->type) ||
        b->job->arguments[output - p->operands].has_tolerance || output->is_placed ||
        p->features & (FEATURE_SCANS | FEATURE_PHASES) || problem_k(p) || problem_scatters(p))
        return NULL;
    EACH_REDUCTION (r, p) {
        bool computed = true;
        EACH_OPERAND (o, p)
            computed &= !o->loads || o->stores || !text_equal(r->term.text, o->name);
        if (computed && r->monoid->gives_place && code_copies(&p->body, output->name, r->name))
            return r;
    }
    return NULL;
}

/* The reference can excuse an element only where it finds that from its indices. */
static void find_doubts(struct problem *p) {
    EACH_REDUCTION (r, p)
        EACH_REDUCTION (earlier, p)
            p->may_be_doubtful |= r->k && !p->phases && reduction_is_used(earlier, &r->uses);
    for (struct operand *o = p->operands; o < p->operands + p->operand_count; o++)
        if (p->may_be_doubtful && o->stores)
            operand_place(p, o);
}

/* An index is worked out in every pass, so what it reads must be there in every pass. */
static void relate_operands(struct builder *b) {
    for (int i = 0; i < b->problem->operand_count; i++) {
        struct operand *o = &b->problem->operands[i];
        o->feeds_totals = o->is_index || uses_may_have(&b->early, o->name);
        o->tied = find_tied(b, o);
    }
}

static void read_dims(struct builder *b) {
    struct problem *p = b->problem;
    p->flat_index_used = uses_may_have(&b->element, "i");
    p->count_used = uses_may_have(&b->element, "n");
    for (int d = 0; d < p->dim_count; d++) {
        const char *name = b->job->dims[d];
        const int64_t end = b->job->formula_count ? b->job->formula_ends[d] : 0;
        const bool is_one_item = end - (d && end ? b->job->formula_ends[d - 1] : 0) == 1;
        const bool index = d < p->rank && uses_may_have(&b->element, joined_names(b, "i_", name));
        p->dims[d] =
            (struct dim){name, is_one_item ? MAX(b->job->formulas[end - 1] - FORMULA_NUMBER, 0) : 0,
                         index, uses_may_have(&b->element, name), .index_used = index};
        p->count_used &= !text_equal(name, "n");
    }
}

static bool is_same_along_rows(const void *problem, const char *name) {
    const struct problem *p = problem;
    const unsigned row = p->aside == ASIDE_GROUPS ? p->aside_dims
                         : p->reduced             ? p->reduced
                                                  : 1U << (p->rank - 1);
    bool same = false;
    for (int d = 0; d < p->dim_count; d++)
        same |= text_equal(name, p->dims[d].name);
    EACH_OPERAND (o, p)
        same |= text_equal(name, o->name) && !(o->dims & row);
    EACH_REDUCTION (r, p)
        same |= !r->running && !(row & ~r->along) && reduction_gives(r, name);
    return same;
}

/* A name that `before` has too may be a variable of its own, and so differ among the elements. */
static bool body_is_per_row(const struct problem *p) {
    static const char keywords[] = "auto const double else float for if int long return unsigned";
    bool per_row = !(p->features & FEATURE_PHASES);
    EACH_OPERAND (o, p)
        if (o->dims & p->reduced || o->stores)
            per_row &=
                !(o->is_late && o->dims & p->reduced) &&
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

/* Only plain code is rewritten for speed, since leaving that out costs only time. A doubtful
 * quotient must reach no table or function of the script's, a macro might not expand to one
 * operand, a local class cannot see the element, and flags may change the arithmetic. */
static bool is_plain(const struct builder *b) {
    static const char *const obstacles[] = {"#",         "[",        "struct", "class",
                                            "constexpr", "decltype", NULL};
    static const char *const options[] = {"pre-include", "use_fast_math", "ftz", "prec-div=true"};
    bool plain = !job_key(b->job, "helpers")->text && !uses_has_any(&b->all, obstacles);
    for (size_t i = 0; i < LENGTH(options); i++)
        plain &= !has_option(b->job, options[i]);
    return plain;
}

static bool takes_short_sines(const struct builder *b) {
    static const char *const names[] = {"sinf", "cosf", NULL};
    return is_plain(b) && uses_has_any(&b->all, names) && !uses_may_have(&b->all, "std") &&
           name_position(b->problem->macros, "sinf") < 0 &&
           name_position(b->problem->macros, "cosf") < 0;
}

static void mark_divisors(struct builder *b) {
    struct problem *p = b->problem;
    const struct marking marking = {is_same_along_rows, p, "gt::shared(",
                                    p->fast_math ? ")" : ", gt_at.gt_haste)"};
    if (!is_plain(b) || !p->takes_any_value || (!p->fast_math && has_option(b->job, "prec-div")))
        return;
    p->body_has_marks = divisors_mark(&p->body, &marking, b->arena);
    p->body_has_marks |= divisors_mark(&p->before, &marking, b->arena);
    p->has_marks = divisors_mark(&p->reference_body, &marking, b->arena) || p->body_has_marks;
    for (int i = 0; i < p->reduction_count; i++)
        p->has_marks |= divisors_mark(&b->reductions[i].term, &marking, b->arena);
}

static bool may_be_one_array(const struct problem *p, const struct operand *a,
                             const struct operand *b) {
    return a == b || (a->type->bytes == b->type->bytes && a->shorts == b->shorts &&
                      operand_may_be_in_place(p, a) && operand_may_be_in_place(p, b));
}

/* A vector past the end repeats the last, but with a scan's or a group's totals that no element
 * has, or after another thread has stored there. */
static bool repeats_may_differ(const struct problem *p) {
    bool differ = problem_scans(p) || p->aside == ASIDE_GROUPS;
    EACH_OPERAND (o, p)
        EACH_OPERAND (read, p)
            differ |= o->stores && read->loads && may_be_one_array(p, o, read);
    return differ && !p->entries;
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
    static const char *const risks[] = {"while", "goto", "assert", "__trap", "include", NULL};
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
    for (const struct keyed *key = b->job->keys; key < b->job->keys + b->job->key_count; key++) {
        if (text_starts_with(key->key, "at ") || text_starts_with(key->key, "length of "))
            uses_add(&b->element, &key->value, &b->macros, b->arena);
        uses_add(&b->all, &key->value, &b->macros, b->arena);
    }
    uses_add(&b->all, &p->reference_body, &b->macros, b->arena);
    p->has_small_types = uses_may_have(&b->all, "rounded") && uses_may_have(&b->all, "gt");
    p->takes_any_value = !uses_has_any(&b->all, guards);
    p->is_fragile = uses_has_any(&b->all, risks) || has_option(b->job, "pre-include") ||
                    code_is_steered(b->job, &b->macros);
    p->calls_expf = uses_may_have(&p->body_uses, "expf");
}

const struct problem *problem_build(struct job *job, const char *included) {
    rounding_rewrite(job);
    struct builder b = {arena_alloc(&job->arena, 1, sizeof *b.problem),
                        arena_alloc(&job->arena, MAX_REDUCTIONS, sizeof *b.reductions), job,
                        &job->arena, .macros = macro_set_of(job, included, is_macro, &job->arena)};
    struct problem *p = b.problem;
    *p = (struct problem){job->name,
                          &job->contract,
                          job->total_count ? FEATURE_TOTALS : FEATURE_NO_TOTALS,
                          (int)job->loop_count,
                          (int)job->argument_count,
                          (int)job->total_count,
                          .reductions = b.reductions,
                          .dim_count = (int)job->dim_count,
                          .all = job_loops(job),
                          .whole = p,
                          .fast_math = text_equal(job_key(job, "fast_math")->text, "true")};
    /* The compiler would fuse `x * scale - t_max` in the body, but not the `x * scale` whose
     * largest value t_max is, and their difference would then not be 0. */
    add_flag(job, "fmad", "--fmad=false");
    if (p->fast_math)
        add_flag(job, "prec-div", "--prec-div=false");
    read_reductions(&b);
    read_code(&b);
    read_dims(&b);
    operands_read(p, job, &b.macros);
    phases_find(p, b.reductions, &b.macros, b.arena);
    find_doubts(p);
    relate_operands(&b);
    p->body_is_per_row = body_is_per_row(p);
    p->has_short_sines = takes_short_sines(&b);
    p->skips_repeats = p->is_fragile && repeats_may_differ(p);
    mark_divisors(&b);
    return p;
}

struct problem problem_of(const struct job *job) {
    struct problem problem = *(const struct problem *)job->prepared;
    problem.contract = &job->contract;
    for (int i = 0; i < problem.operand_count; i++)
        operand_lay_out(&problem, &job->arguments[i], &problem.operands[i]);
    return problem;
}

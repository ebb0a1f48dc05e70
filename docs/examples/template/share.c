/* The share template: a sum over all elements, and then a body that sees it as `total`. */
#include "generate/axes.h"
#include "generate/codegen.h"
#include "generate/prologue.h"

enum { PARTS = 16 }; /* the first step's blocks, each of which leaves a sum in scratch memory */

static void describe(const struct job *job, struct contract *contract) {
    contract->rank = contract->multiple[0] = 1; /* right at any length */
    contract->flat = contract->takes_elements = true;
    contract->scratch_bytes = PARTS * sizeof(double);
    for (size_t i = 0; i < job->argument_count; i++)
        contract->arguments[i].rank = role_is_pointer(job->arguments[i].role);
}

static bool check(const struct job *job, gt_error *err) {
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (a->role == ROLE_CONSTANT || a->lanes > 1)
            return gt_fail(err, "%s:%d: '%s' must be a plain array or scalar", job->path, a->line,
                           a->name);
    return true;
}

static bool space(struct job *job, const struct device *device, gt_error *err) {
    (void)device;
    return axes_add_doublings(job, "block_size", 32, 512, err);
}

static bool plan(const struct job *job, bool of_reference, const struct config *config,
                 const struct device *device, struct size size, struct plan *result,
                 gt_error *err) {
    (void)job, (void)device, (void)size, (void)err;
    const int64_t block = of_reference ? 1 : config_number(config, "block_size", 256);
    result->step_count = of_reference ? 1 : 2;
    result->steps[0] = (struct step){
        .block = {block, 1, 1}, .tile = {block, 1, 1}, .grid = {of_reference ? 1 : PARTS, 1, 1}};
    if (!of_reference)
        result->steps[1] =
            (struct step){.entry = 1, .block = {block, 1, 1}, .tile = {block, 1, 1}, .covers = {1}};
    return true;
}

static void describe_arguments(const struct job *job, struct scope *scope) {
    struct text parameters = {0}, names = {0};
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++) {
        const bool array = role_is_pointer(a->role);
        struct scope *item = scope_append(scope, "arguments");
        scope_set(item, "arg", "%s", a->name);
        scope_set(item, "type", "%s", a->type->computed);
        scope_set(item, "at", "%s", array ? "[i]" : "");
        scope_flag(item, "read", a->role != ROLE_OUTPUT);
        scope_flag(item, "written", role_is_written(a->role));
        text_addf(&parameters, "%s %sgt_%s, ", a->type->stored, array ? "*" : "", a->name);
        text_addf(&names, "gt_%s, ", a->name);
    }
    set_taken(scope, "parameters", &parameters);
    set_taken(scope, "names", &names);
}

static void emit(const struct codegen *codegen, const struct emission *emission,
                 struct program *program) {
    const struct job *job = codegen->job;
    const bool other_body = emission->of_reference && job->reference_source.text;
    struct scope scope = {0};
    describe_script(job, emission->configs, emission->purpose, &scope);
    describe_arguments(job, &scope);
    scope_set(&scope, "parts", "%d", PARTS);
    set_snippet(&scope, "term", job_key(job, "term"), "0", emission->purpose);
    set_snippet(&scope, "body", other_body ? &job->reference_source : job_key(job, "body"), "",
                emission->purpose);
    expand("share.cu", &scope, &program->source);
    for (size_t v = 0; v < emission->count; v++)
        for (int step = 0; step < (emission->of_reference ? 1 : 2); step++) {
            struct scope kernel = {.parent = &scope};
            scope_flag(&kernel, emission->of_reference ? "naive" : step ? "apply" : "sum", true);
            scope_set(&kernel, "block_size", "%d",
                      config_number(&emission->configs[v], "block_size", 256));
            program_add_kernel(program, job, v, label_format("_step%d_%zu", step, v).text,
                               "share.cu", &kernel);
            scope_free(&kernel);
        }
    scope_free(&scope);
}

static size_t edge_cases(const struct job *job, struct size tuned, const struct plan *launches,
                         int width, struct edge_case *cases) {
    (void)job, (void)tuned, (void)width;
    cases[0] = (struct edge_case){.size = size_1d(1)};
    cases[1] = (struct edge_case){size_1d(PARTS * launches->steps[0].block[0] + 1),
                                  .shift = SHIFT_ALL_BY_1};
    return 2;
}

const struct generator generator_share = {
    .name = "share",
    .keys = (const struct key[]){{"term", KEY_EXPRESSION, "it needs a term, such as term = \"x\""},
                                 {"body", KEY_CODE, "it needs a body, such as \"y = x / total;\""},
                                 {"helpers", KEY_CODE, NULL},
                                 {0}},
    .axes = (const struct axis_rule[]){{.name = "block_size", .most = 1024}, {0}},
    .probes = (const char *const[]){"block_size=64", NULL},
    .describe = describe,
    .space = space,
    .plan = plan,
    .emit = emit,
    .edge_cases = edge_cases,
    .check = check,
};

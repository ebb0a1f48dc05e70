/* The array template: work on arrays with a shape, by whichever of its schedules is fastest. */
#include "generate/array.h"

#include <stdlib.h>

#include "generate/assigned.h"
#include "generate/axes.h"

static const struct key keys[] = {
    {"dims", KEY_OF_PRELUDE,
     "the array template needs dims, such as dims = { \"rows\", \"cols\" }"},
    {"body", KEY_CODE, "a template needs a body, such as body = \"y = x + bias;\""},
    {"helpers", KEY_CODE, NULL},
    {"before", KEY_CODE, NULL},
    {"along", KEY_OF_PRELUDE, NULL},
    {"totals", KEY_OF_PRELUDE, NULL},
    {"fast_math", KEY_SWITCH, NULL},
    {0},
};

static const char *const probes[] = {
    "schedule=general,row_threads=64",
    ("schedule=rows,vector_width=8,vectors_per_thread=4,row_threads=128,block_size=128,"
     "row_blocks=2,edges=peeled"),
    "schedule=rows,vector_width=8,dims=apart,registers=capped",
    "schedule=strips,vector_width=8,edges=peeled",
    "schedule=strips,vector_width=8,dims=apart",
    "schedule=tiles,vector_width=8,vectors_per_thread=2,row_threads=8",
    "schedule=tiles,vector_width=8,edges=packed,staged=outputs",
    "schedule=looped,vector_width=8,row_threads=256,row_blocks=2,edges=peeled",
    "schedule=split,vector_width=8,row_threads=128,row_blocks=2",
    "schedule=segments,vector_width=8,row_threads=32,row_blocks=2,edges=peeled,dims=apart",
    "schedule=columns,vector_width=4",
    "schedule=columns,vector_width=4,row_blocks=2",
    "schedule=scan,vector_width=4,vectors_per_thread=2",
    "schedule=scan,vector_width=4,row_blocks=2",
    "schedule=list,vector_width=4",
    "schedule=relay,vector_width=4",
    "schedule=stencil,vector_width=2,vectors_per_thread=2,planes=2",
    NULL,
};

#define SCHEDULE_ROW(name) &schedule_##name,
const struct schedule *const schedules[] = {SCHEDULES(SCHEDULE_ROW)};

static bool check_argument(const struct job *job, const struct argument *argument, gt_error *err) {
    const char *name = argument->name, *before = job_key(job, "before")->text;
    if (argument->lanes > 1)
        return gt_fail(err, "the code sees one element at a time, so make '%s' plain %s", name,
                       argument->type->name);
    if (argument->role == ROLE_CONSTANT)
        return gt_fail(err, "constant() is for kernels of your own; put a table in helpers");
    if (role_is_written(argument->role) && !text_has_word(job_key(job, "body")->text, name) &&
        !(before && text_has_word(before, name)))
        return gt_fail(err, "the body never assigns '%s'; write something like \"%s = ...;\"", name,
                       name);
    return true;
}

static bool check_schedules(const struct job *job, gt_error *err) {
    const struct axis *axis = space_find(&job->space, "schedule");
    const char *const *names = axes_find(job, "schedule")->words;
    struct text usable = {0};
    const char *unusable = NULL;
    for (int s = 0; s < SCHEDULE_COUNT; s++) {
        if (schedules[s]->applies(job))
            text_join(&usable, ", ", names[s]);
        for (size_t i = 0; axis && !schedules[s]->applies(job) && i < axis->count; i++)
            unusable = text_equal(axis->values[i].text, names[s]) ? names[s] : unusable;
    }
    if (unusable)
        error_set(err, ERROR_BAD_INPUT,
                  "%s:%d: the schedule %s does not suit this script; these do: %s", job->path,
                  axis->line, unusable, usable.data);
    text_free(&usable);
    return !unusable;
}

static bool check(const struct job *job, gt_error *err) {
    for (size_t i = 0; i < job->argument_count; i++)
        if (!check_argument(job, &job->arguments[i], err))
            return gt_fail_within(err, "%s:%d", job->path, job->arguments[i].line);
    return job->layout_count || check_schedules(job, err); /* other strides may suit fewer */
}

static bool check_value(const struct job *job, const char *axis, int64_t value, gt_error *err) {
    (void)job;
    if (text_equal(axis, "block_size"))
        return value % 32 == 0 ||
               gt_fail(err, "block_size must be a multiple of 32, not %d", (int)value);
    return text_equal(axis, "vectors_per_thread") || (value & (value - 1)) == 0 ||
           gt_fail(err, "%s must be a power of two, not %d", axis, (int)value);
}

/* A plain total over the only dim is of the whole array, whatever shape that has. */
static bool first_dim_is_batch(const struct job *job) {
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        for (int d = 0; d < a->rank; d++)
            if (a->dims[d] == 0 && (d > 0 || a->halo[d]))
                return false;
    const bool totalled = job->rank == 1 ? array_scans(job) : (job->along & 1) != 0;
    return !totalled && !code_names_index(job, 0) && !code_names(job, "i");
}

static void prepare(struct job *job, const char *included) {
    code_follow_macros(job, included);
    totals_order(job);
    arithmetic_add_flags(job);
}

static void describe(const struct job *job, struct contract *contract) {
    contract->rank = (int64_t)job->rank;
    contract->takes_extents = true;
    contract->batched = first_dim_is_batch(job);
    contract->runs_when_empty = job_has_row_outputs(job);
    for (size_t d = 0; d < job->rank; d++)
        contract->multiple[d] = 1;
    contract->scratch_bytes = scratch_bytes(job);
    for (size_t i = 0; i < job->argument_count; i++) {
        const struct argument *argument = &job->arguments[i];
        struct access *access = &contract->arguments[i];
        contract->laid_out |= argument->has_strides;
        access->rank = argument->rank;
        access->strided = role_is_pointer(argument->role);
        access->in_place =
            access->strided && argument_is_whole(job, argument) && !argument_has_halo(argument);
        for (int d = 0; d < argument->rank; d++) {
            access->dims[d] = argument->dims[d];
            access->halo[d] = argument->border == BORDER_PADDED ? argument->halo[d] : 0;
        }
    }
}

static bool open_script(struct codegen *codegen, struct hash *hash, gt_error *err) {
    (void)err;
    for (const char **flag = codegen->job->flags; *flag; flag++)
        hash_string(hash, *flag);
    const char *before = job_key(codegen->job, "before")->text;
    struct snippet code = *job_key(codegen->job, "body");
    char *both =
        text_format("%s\n%s", before ? before : "", code.expanded ? code.expanded : code.text);
    code.expanded = both;
    assigned_notice_skips(codegen, &code);
    free(both);
    return true;
}

static bool plan(const struct job *job, bool of_reference, const struct config *config,
                 const struct device *device, struct size size, struct plan *result,
                 gt_error *err) {
    (void)device, (void)err;
    if (of_reference) {
        naive_plan(job, size, result);
        return true;
    }
    const struct tactic tactic = tactic_of(job, config);
    tactic_plan(job, &tactic, result);
    return true;
}

/* The kernels are written first, since they decide which parts the program needs. */
static void emit(const struct codegen *codegen, const struct emission *emission,
                 struct program *program) {
    const struct job *job = codegen->job;
    struct scope scope = {0};
    array_describe_program(job, emission, &scope);
    if (emission->of_reference)
        naive_emit(job, &scope, program);
    for (size_t i = 0; !emission->of_reference && i < emission->count; i++) {
        struct writing writing = {job,
                                  emission,
                                  i,
                                  tactic_of(job, &emission->configs[i]),
                                  .needs = &scope,
                                  .program = program};
        if (tactic_refusal(job, &writing.tactic)) /* a probe may not suit this script */
            continue;
        writing.sweep = sweep_of(job, &writing.tactic);
        schedules[writing.tactic.schedule]->emit(&writing);
    }
    char *kernels = text_take(&program->source);
    expand("array_program.cu", &scope, &program->source);
    text_add(&program->source, kernels);
    free(kernels);
    scope_free(&scope);
}

static bool adopt(const struct job *job, const struct config *given, struct config *config,
                  gt_error *err) {
    const int row_threads = config_number(config, "row_threads", 1);
    if (!config_find(given, "block_size") && row_threads > config_number(config, "block_size", 1))
        config_set(config, "block_size", value_integer(row_threads));
    const struct tactic tactic = tactic_of(job, config);
    const char *refusal = tactic_refusal(job, &tactic);
    return !refusal || gt_fail(err, "%s", refusal);
}

static bool is_required(const struct config *config) {
    return tactic_of(NULL, config).schedule == SCHEDULE_general;
}

static int least_arch(const struct config *config) {
    const struct tactic tactic = tactic_of(NULL, config);
    return tactic_has_cluster(&tactic) ? 90 : 0;
}

static void narrate(const struct config *config, const struct plan *launches, struct size size,
                    struct text *out) {
    const struct tactic tactic = tactic_of(NULL, config);
    schedules[tactic.schedule]->narrate(&tactic, launches, size, out);
    if (tactic.edges == EDGES_PEELED && tactic.schedule != SCHEDULE_general)
        text_add(out, " A row may start anywhere: the elements before its first aligned vector and "
                      "after its last go one by one.");
}

static uint64_t complexity(const struct config *config) {
    const struct tactic t = tactic_of(NULL, config);
    const int oddness = t.block < 256 ? 2 * 256 * 256 / t.block + 1 : 2 * t.block;
    const int digits[][2] = {
        {t.schedule, SCHEDULE_COUNT},
        {t.capped, 2},
        {t.apart, 2},
        {t.edges, 4},
        {t.row_blocks, MAX_PARTS + 1},
        {t.planes, 33},
        {t.vectors, 32},
        {32 / t.width, 64},
        {oddness, 4098},
        {__builtin_ctz((unsigned)t.row_threads), 11},
    };
    uint64_t sum = 0;
    for (size_t i = 0; i < LENGTH(digits); i++)
        sum = sum * (uint64_t)digits[i][1] + (uint64_t)digits[i][0];
    return sum;
}

const struct generator generator_array = {
    .name = "array",
    .keys = keys,
    .axes = array_axes,
    .probes = probes,
    .describe = describe,
    .space = array_space,
    .plan = plan,
    .emit = emit,
    .awkward = array_awkward,
    .prepare = prepare,
    .check = check,
    .check_value = check_value,
    .open = open_script,
    .shortlist = array_shortlist,
    .is_required = is_required,
    .least_arch = least_arch,
    .narrate = narrate,
    .notes = naive_notes,
    .tie_breaker = naive_tie_breaker,
    .adopt = adopt,
    .complexity = complexity,
    .chains = true,
};

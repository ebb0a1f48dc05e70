/* The array template: work on arrays with a shape, by whichever schedule is fastest. This file is
 * where the job becomes a problem. */
#include <stdlib.h>
#include <string.h>

#include "generate/array/build.h"
#include "generate/array/check.h"
#include "generate/array/code.h"
#include "generate/array/edge_cases.h"
#include "generate/array/element.h"
#include "generate/array/kernel.h"
#include "generate/array/operands.h"
#include "generate/array/plans.h"
#include "generate/array/presets.h"
#include "generate/array/reference.h"
#include "generate/array/scratch.h"
#include "generate/array/shortlist.h"
#include "generate/array/space.h"
#include "generate/axes.h"
#include "generate/opened.h"
#include "generate/prologue.h"
#include "generate/source/assigned.h"
#include "model/trial.h"

static const struct key keys[] = {
    {"dims", KEY_OF_PRELUDE,
     "the array template needs dims, such as dims = { \"rows\", \"cols\" }"},
    {"body", KEY_CODE, "a template needs a body, such as body = \"y = x + bias;\""},
    {"helpers", KEY_CODE, NULL},
    {"before", KEY_CODE, NULL},
    {"along", KEY_OF_PRELUDE, NULL},
    {"extents", KEY_OF_PRELUDE, NULL},
    {"split", KEY_OF_PRELUDE, NULL},
    {"over", KEY_OF_PRELUDE, NULL},
    {"lengths", KEY_OF_PRELUDE, NULL},
    {"offsets", KEY_OF_PRELUDE, NULL},
    {"totals", KEY_OF_PRELUDE, NULL},
    {"repeatable", KEY_SWITCH, NULL},
    {"fast_math", KEY_SWITCH, NULL},
    {0},
};

enum { SCATTER_PROBES = 2 }; /* the first of these, which other scripts skip */
static const char *const probes[] = {
    "schedule=bins,vector_width=4",
    "schedule=bins",
    "schedule=general,row_threads=64",
    ("schedule=rows,vector_width=8,vectors_per_thread=4,row_threads=128,block_size=128,"
     "row_blocks=2,edges=peeled"),
    "schedule=rows,vector_width=8,dims=apart,registers=capped",
    "schedule=strips,vector_width=8,edges=peeled",
    "schedule=strips,vector_width=8,dims=apart",
    "schedule=strips,vector_width=2,edges=packed,dims=apart,exact_shape=8x8x8x8x8x8",
    "schedule=rows,edges=packed,dims=apart,exact_shape=8x8x8x8x8x8",
    "schedule=tiles,vector_width=8,vectors_per_thread=2,row_threads=8",
    "schedule=tiles,vector_width=8,edges=packed,staged=outputs",
    "schedule=looped,vector_width=8,row_threads=256,row_blocks=2,edges=peeled",
    "schedule=looped,vector_width=8,residency=shared",
    "schedule=looped,vector_width=8,rows_per_thread=2,prefetch=next",
    "schedule=strips,vector_width=8,rows_per_thread=2",
    "schedule=columns,vector_width=4,residency=registers",
    "schedule=general,row_blocks=8",
    "schedule=split,vector_width=8,row_threads=128,row_blocks=2",
    "schedule=segments,vector_width=8,row_threads=32,row_blocks=2,edges=peeled,dims=apart",
    "schedule=columns,edges=packed,dims=apart,exact_shape=8x8x8x8x8x8",
    "schedule=columns,vector_width=4",
    "schedule=columns,vector_width=4,row_blocks=2",
    "schedule=scan,vector_width=4,vectors_per_thread=2",
    "schedule=scan,vector_width=4,row_blocks=2",
    "schedule=list,vector_width=4",
    "schedule=relay,vector_width=4",
    "schedule=stencil,vector_width=2,vectors_per_thread=2,planes=2",
    NULL,
};

static const char *const *probes_for(const struct job *job) {
    static const char *const of_phases[] = {
        "schedule=general,row_threads=64",
        "schedule=rows,vector_width=8,vectors_per_thread=2,prefetch=next",
        "schedule=rows,vector_width=2",
        "schedule=phases,vector_width=4,row_blocks=2",
        "schedule=phases,vector_width=1",
        NULL,
    };
    static const char *const of_offsets[] = {"schedule=ragged,vector_width=4", "schedule=ragged",
                                             "schedule=general", NULL};
    const struct problem p = problem_of(job);
    return p.entries ? of_offsets : p.phases ? of_phases : problem_scatters(&p) ? probes : NULL;
}

static bool check_schedules(const struct job *job, const struct problem *p, gt_error *err) {
    const struct axis *axis = space_find(&job->space, "schedule");
    struct text usable = {0};
    for (int preset = 0; preset < PRESET_COUNT; preset++)
        if (!preset_refusal(p, preset))
            text_join(&usable, ", ", preset_names[preset]);
    const char *refusal = NULL;
    for (size_t i = 0; axis && !refusal && i < axis->count; i++)
        if ((refusal = preset_refusal(p, setting_number(0, &axis->values[i]))))
            error_set(err, ERROR_BAD_INPUT,
                      "%s:%d: the schedule %s does not suit this script, since %s; these do: %s",
                      job->path, axis->line, axis->values[i].text, refusal, usable.data);
    text_free(&usable);
    return !refusal;
}

static bool check(const struct job *job, gt_error *err) {
    const struct problem p = problem_of(job);
    return check_script(job, &p, err) &&
           (job->layout_count || check_schedules(job, &p, err)); /* other strides may suit fewer */
}

static bool check_value(const struct job *job, const char *axis, int64_t value, gt_error *err) {
    if (text_equal(axis, "block_size") || (text_equal(axis, "grid_blocks") && value > 1))
        return value % 32 == 0 ||
               gt_fail(err, "%s must be a multiple of 32, not %d", axis, (int)value);
    return text_equal(axis, "vectors_per_thread") || text_equal(axis, "rows_per_thread") ||
           (text_equal(axis, "row_threads") && !job->total_count) || (value & (value - 1)) == 0 ||
           gt_fail(err, "%s must be a power of two, not %d", axis, (int)value);
}

/* A plain total over the only dim is of the whole array, whatever shape that has. */
static bool first_dim_is_batch(const struct problem *p) {
    bool batch = contract_size_dim(p->contract, 0) == 0 && !p->dims[0].index_read &&
                 !p->flat_index_used && !(p->ragged & 1) && !p->entries;
    for (int d = 1; d < p->dim_count; d++)
        batch &= !(formula_reads(p->contract, d) & 1);
    EACH_OPERAND (o, p)
        EACH_SUBSCRIPT(s, o)
    batch &=
        s->dim != 0 || (s == o->subscripts && !o->axes[0] && !o->halo[0] &&
                        s->kind == SUBSCRIPT_RUN_OVER && !(o->type->packed && o->axis_count == 1));
    EACH_REDUCTION (r, p)
        batch &= !(r->along & 1 && r->monoid->gives_place && p->phases);
    return batch && !(p->rank == 1 ? problem_scans(p) : p->reduced & 1);
}

static void prepare(struct job *job, const char *included) {
    job->prepared = problem_build(job, included);
}

/* A call's extents are whole multiples of what the script splits them by, if that is a number. */
static void describe_dims(const struct job *job, struct contract *contract) {
    contract->rank = (int64_t)job->rank;
    contract->takes_extents = true;
    for (size_t d = 0; d < job->rank; d++)
        contract->multiple[d] = 1;
    if (!job->formula_count)
        return;
    contract->dim_count = (int64_t)job->dim_count;
    contract->loop_count = (int64_t)job->loop_count - (job_entries(job) != 0);
    memcpy(contract->formulas, job->formulas, job->formula_count * sizeof *job->formulas);
    memcpy(contract->formula_ends, job->formula_ends, job->dim_count * sizeof *job->formula_ends);
    for (int d = 0; d < contract->dim_count; d++) {
        int64_t scale = 1;
        const int whole = formula_tells(contract, d, &scale);
        if (scale > 1)
            contract->multiple[whole] = scale;
    }
}

static void describe(const struct job *job, struct contract *contract) {
    describe_dims(job, contract);
    const struct problem p = problem_of(job);
    contract->batched = first_dim_is_batch(&p);
    contract->runs_when_empty = p.stores_rows || problem_clears(&p) || p.entries;
    contract->scratch_bytes = scratch_bytes(&p);
    EACH_OPERAND (o, &p) {
        struct access *access = &contract->arguments[o - p.operands];
        contract->laid_out |= o->has_strides;
        access->rank = o->axis_count;
        access->strided = o->loads || o->stores;
        access->packed = o->type->packed;
        access->in_place = access->strided && operand_may_be_in_place(&p, o);
        for (int d = 0; d < o->axis_count; d++) {
            access->dims[d] = o->axes[d];
            access->halo[d] = o->edge == BORDER_PADDED ? o->halo[d] : 0;
            access->walks[d] =
                operand_axis_dims(o, d) == 1U << o->axes[d] ? 0 : operand_axis_dims(o, d);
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
    const struct problem p = problem_of(codegen->job);
    EACH_OPERAND (o, &p)
        if (o->is_updated && o->follows_data)
            *PUSH(codegen->notices, codegen->notice_count) =
                text_format("%s:%d: the code reads '%s', so in no call may two elements change one "
                            "place of it, or all but one change is lost; `combine` allows that",
                            code.file, code.line, o->name);
    return true;
}

static bool plan(const struct job *job, bool of_reference, const struct config *config,
                 const struct device *device, struct size size, struct plan *result,
                 gt_error *err) {
    const struct problem p = problem_of(job);
    const struct schedule schedule = schedule_of(&p, config);
    const struct extents extents = extents_of(p.contract, size);
    (void)device, (void)err;
    if (of_reference)
        reference_plan(&p, &extents, result);
    else
        schedule_plan(&p, &schedule, &extents, result);
    return true;
}

static void emit_variants(const struct problem *p, const struct emission *emission,
                          struct program *program, struct text *headers) {
    for (size_t i = 0; i < emission->count; i++) {
        const struct label number = label_format(emission->count > 1 ? "%zu" : "%.0zu", i);
        char *label = config_label(&emission->configs[i]);
        struct variant_source variant = {p,       schedule_of(p, &emission->configs[i]),
                                         label,   emission->chained,
                                         i,       number.text,
                                         program, .headers = headers};
        if (!schedule_refusal(p, &variant.schedule)) /* a probe may not suit this script */
            kernel_write(&variant);
        free(label);
    }
}

/* The macros that flags define are taken away meanwhile. NVRTC ignores #pragma push_macro. */
static void add_headers(const struct job *job, const struct problem *p, char *names, bool by_name,
                        struct text *out) {
    struct text again = {0};
    for (const char **flag = job->flags; flag && *flag; flag++) {
        if (!macros_is_flag(*flag))
            continue;
        const struct label name = label_format("%.*s", (int)strcspn(*flag + 2, "=("), *flag + 2);
        if (name_position(p->macros, name.text) >= 0) {
            text_addf(out, "#undef %s\n", name.text);
            macros_add_flag(*flag, &again);
        }
    }
    while (names)
        program_include(strsep(&names, " "), by_name, out);
    text_add(out, text_view(&again));
    text_free(&again);
}

/* The kernels are written first, since they decide which headers the program needs. */
static void emit(const struct codegen *codegen, const struct emission *emission,
                 struct program *program) {
    const struct job *job = codegen->job;
    const struct problem p = problem_of(job);
    struct text headers = {0}, whole = {0};
    struct scope scope = {0};
    struct text before = program->source;
    program->source = (struct text){0};
    describe_script(job, emission->configs, emission->purpose, &scope);
    element_describe(&p, emission->of_reference, emission->purpose, &scope);
    if (emission->of_reference) {
        text_add(&headers, p.has_placed || p.has_small_types ? "packed" : "element");
        reference_emit(job, &p, &scope, program);
    } else {
        emit_variants(&p, emission, program, &headers);
        if (p.has_short_sines)
            text_join(&headers, " ", "sines");
    }
    add_headers(job, &p, headers.data, emission->names_headers, &whole);
    text_add(&whole, text_view(&before));
    expand("array_program.cu", &scope, &whole);
    text_add(&whole, text_view(&program->source));
    text_free(&program->source);
    program->source = whole;
    text_free(&before);
    text_free(&headers);
    scope_free(&scope);
}

static size_t list_edge_cases(const struct job *job, struct size tuned, const struct plan *launches,
                              int width, struct edge_case *cases) {
    const struct problem p = problem_of(job);
    (void)width;
    return edge_cases_list(&p, tuned, launches, p.stores_rows && job->reference == REFERENCE_NAIVE,
                           cases);
}

static size_t notes(const struct job *job, struct size size, size_t *cells) {
    const struct problem p = problem_of(job);
    const struct extents extents = extents_of(p.contract, size);
    return reference_notes(&p, &extents, cells);
}

static int tie_breaker(const struct job *job, size_t argument) {
    return reference_tie_breaker(job->prepared, argument);
}

static bool adopt(const struct job *job, const struct config *given, struct config *config,
                  gt_error *err) {
    const struct problem p = problem_of(job);
    const int row_threads = config_number(config, "row_threads", 1);
    if (!config_find(given, "block_size") && row_threads > config_number(config, "block_size", 1))
        config_set(config, "block_size", value_integer(row_threads));
    const struct schedule schedule = schedule_of(&p, config);
    const char *refusal = preset_refusal(&p, schedule.preset);
    if (refusal)
        return gt_fail(err, "that schedule does not suit this script, since %s", refusal);
    refusal = schedule_refusal(&p, &schedule);
    return !refusal || gt_fail(err, "%s", refusal);
}

static bool is_required(const struct config *config) {
    return schedule_of(NULL, config).any_call;
}

static int least_arch(const struct config *config) {
    return schedule_of(NULL, config).combiner == COMBINER_CLUSTER ? 90 : 0;
}

static void narrate(const struct config *config, const struct plan *launches,
                    const struct extents *extents, struct text *out) {
    const struct schedule s = schedule_of(NULL, config);
    if (s.any_call)
        text_add(out, "This is the general schedule. It moves one element at a time and finds each "
                      "from its strides, so it is right for any call.");
    else if (s.preset == PRESET_phases)
        text_addf(out,
                  "The totals along each set of dims take a read of their own, in vectors of %d.",
                  s.width);
    else
        s.tiling->narrate(&s, launches, extents, out);
    if (plan_own_steps(launches) > 1)
        text_addf(out, " It takes %d launches, since the blocks' totals meet in the workspace.",
                  plan_own_steps(launches));
    if (plan_own_steps(launches) + launches->starts_last < launches->step_count)
        text_add(out, " A later launch sorts the values by their places and combines them in a "
                      "fixed order, so every run gives the same bits.");
    if (launches->starts_last)
        text_add(out, " An earlier launch clears the outputs that have an `at`.");
    if (s.edges == EDGES_PEELED && !s.any_call)
        text_add(out, " A row may start anywhere: the elements before its first aligned vector and "
                      "after its last go one by one.");
    if (s.looks_ahead && s.residency != RESIDENCY_REGISTERS)
        text_add(out, " While a thread works, L2 fetches its next vectors.");
    if (schedule_is_exact(&s) && !s.any_call)
        text_add(out, " Its extents and strides are constants, so it serves only this shape.");
}

static uint64_t complexity(const struct config *config) {
    const struct schedule t = schedule_of(NULL, config);
    const int oddness = t.block < 256 ? 2 * 256 * 256 / t.block + 1 : 2 * t.block;
    const int digits[][2] = {
        {schedule_is_exact(&t), 2},
        {t.preset, PRESET_COUNT},
        {t.lines, MAX_LINES + 1},
        {t.looks_ahead, 2},
        {t.residency == RESIDENCY_SHARED, 2},
        {t.capped, 2},
        {t.apart, 2},
        {t.edges, 4},
        {t.row_blocks + t.grid_blocks - WARP, MAX_PARTS + 1},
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
    .probes = probes + SCATTER_PROBES,
    .probes_for = probes_for,
    .describe = describe,
    .space = array_space,
    .plan = plan,
    .emit = emit,
    .edge_cases = list_edge_cases,
    .prepare = prepare,
    .check = check,
    .check_value = check_value,
    .open = open_script,
    .shortlist = array_shortlist,
    .suits = array_suits,
    .admit = array_admit,
    .is_required = is_required,
    .least_arch = least_arch,
    .narrate = narrate,
    .notes = notes,
    .tie_breaker = tie_breaker,
    .adopt = adopt,
    .complexity = complexity,
    .chains = true,
};

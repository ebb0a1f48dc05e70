/* The reduce template: all elements into one result, in one launch. */
#include <ctype.h>
#include <string.h>

#include "generate/flat.h"

enum { SLOT_BYTES = 16 }; /* of scratch memory, for each block's total */

static const char needs[] =
    "a reduction needs identity and combine, such as identity = 0, combine = \"lhs + rhs\"";

static const struct key keys[] = {
    FLAT_KEYS,
    {"identity", KEY_EXPRESSION, needs},
    {"combine", KEY_CODE, needs},
    {"finish", KEY_CODE, NULL},
    {"accumulator", KEY_TYPE, NULL},
    {0},
};

static bool check_arguments(const struct job *job, gt_error *err) {
    size_t outputs = 0;
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++) {
        if (a->role == ROLE_INOUT)
            return gt_fail(
                err, "%s:%d: a reduction takes inputs and one output, so '%s' cannot be inout",
                job->path, a->line, a->name);
        outputs += a->role == ROLE_OUTPUT;
    }
    return flat_check(job, err) &&
           (outputs == 1 || gt_fail(err, "%s:%d: a reduction has exactly one output", job->path,
                                    job->arguments[0].line));
}

static bool check(const struct job *job, gt_error *err) {
    const struct snippet *combine = job_key(job, "combine"),
                         *accumulator = job_key(job, "accumulator");
    const struct type *total = accumulator->text ? type_named(accumulator->text) : NULL;
    if (!strstr(combine->text, "lhs") || !strstr(combine->text, "rhs"))
        return gt_fail(
            err, "%s:%d: combine must be an expression in both lhs and rhs, such as \"lhs + rhs\"",
            combine->file, combine->line);
    if (accumulator->text && (!total || total->bytes < 4))
        return gt_fail(err, "%s:%d: the accumulator must be a plain type of 32 or 64 bits",
                       job->path, accumulator->line);
    return check_arguments(job, err);
}

static bool check_value(const struct job *job, const char *axis, int64_t value, gt_error *err) {
    if (text_equal(axis, "block_size") && value % 32)
        return gt_fail(err, "a reduction's block_size must be a multiple of 32, not %d",
                       (int)value);
    return shape_check_value(job, axis, value, err);
}

/* Of nothing, it still writes the identity. */
static void describe(const struct job *job, struct contract *contract) {
    flat_describe(job, contract);
    contract->runs_when_empty = true;
    contract->scratch_per_block = SLOT_BYTES;
    contract->scratch_bytes = SLOT_BYTES * MAX_STRIDING_BLOCKS;
    for (size_t i = 0; i < job->argument_count; i++)
        if (contract->arguments[i].written)
            contract->arguments[i].rank = contract->arguments[i].vectored = 0;
}

static bool is_plain_sum(const char *combine) {
    struct text packed = {0};
    for (; *combine; combine++)
        if (!isspace((unsigned char)*combine) && *combine != ';')
            text_append(&packed, combine, 1);
    const bool sum = text_equal(packed.data, "lhs+rhs") || text_equal(packed.data, "rhs+lhs");
    text_free(&packed);
    return sum;
}

static void emit(const struct codegen *codegen, const struct emission *emission,
                 struct program *program) {
    const struct job *job = codegen->job;
    const struct argument *result = job->arguments;
    while (result->role != ROLE_OUTPUT)
        result++;
    const char *named = job_key(job, "accumulator")->text;
    const struct type *total = type_named(named ? named : result->type->accumulator);
    const bool widened = emission->of_reference && type_is_float(total);
    struct scope scope = {0};
    scope_flag(&scope, "reduce", true);
    scope_set(&scope, "accumulator", "%s", widened ? "double" : total->computed);
    scope_flag(&scope, "float_sum", widened && is_plain_sum(job_key(job, "combine")->text));
    scope_set(&scope, "result", "%s", result->name);
    scope_set(&scope, "result_type", "%s", result->type->computed);
    scope_set(&scope, "max_partials", "%d", MAX_STRIDING_BLOCKS);
    set_snippet(&scope, "identity", job_key(job, "identity"), "0", emission->purpose);
    set_snippet(&scope, "combine", job_key(job, "combine"), "lhs", emission->purpose);
    set_snippet(&scope, "finish", job_key(job, "finish"), "total", emission->purpose);
    flat_emit(job, emission, emission->of_reference ? "reduce_naive.cu" : "reduce.cu", &scope,
              program);
}

const struct generator generator_reduce = {
    .name = "reduce",
    .keys = keys,
    .describe = describe,
    .emit = emit,
    .check = check,
    .check_value = check_value,
    SHAPE_GENERATOR,
};

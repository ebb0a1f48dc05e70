/* The reduce template: all elements into one result, in one launch. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "generate/flat/flat.h"
#include "generate/prologue.h"

enum { SCRATCH_BYTES = 16 * MAX_STRIDING_BLOCKS };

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

static bool check_keys(const struct job *job, gt_error *err) {
    const struct snippet *combine = job_key(job, "combine"),
                         *accumulator = job_key(job, "accumulator");
    const struct type *total = accumulator->text ? type_named(accumulator->text) : NULL;
    if (!strstr(combine->text, "lhs") || !strstr(combine->text, "rhs"))
        return gt_fail(
            err, "%s:%d: combine must be an expression in both lhs and rhs, such as \"lhs + rhs\"",
            combine->file, combine->line);
    if (accumulator->text && (!total || total->bytes < 4))
        return gt_fail(err,
                       "%s:%d: the accumulator must be a plain type of 32 or 64 bits, or complex",
                       job->path, accumulator->line);
    return true;
}

static bool check_value(const struct job *job, const char *axis, int64_t value, gt_error *err) {
    if (text_equal(axis, "block_size") && value % 32)
        return gt_fail(err, "a reduction's block_size must be a multiple of 32, not %d",
                       (int)value);
    return shape_check_value(job, axis, value, err);
}

/* Of scratch memory, for each block's total. */
static int slot_bytes(const struct job *job) {
    return has_complex(job) ? 32 : 16;
}

/* Every reduction has a workspace of one size, so larger slots are fewer. */
static bool plan(const struct job *job, bool of_reference, const struct config *config,
                 const struct device *device, struct size size, struct plan *result,
                 gt_error *err) {
    const bool ok = shape_plan(job, of_reference, config, device, size, result, err);
    result->steps[0].max_blocks = SCRATCH_BYTES / slot_bytes(job);
    return ok;
}

/* Of nothing, it still writes the identity. */
static void describe(const struct job *job, struct contract *contract) {
    flat_describe(job, contract);
    contract->runs_when_empty = true;
    contract->scratch_per_block = slot_bytes(job);
    contract->scratch_bytes = SCRATCH_BYTES;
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

static const struct argument *result_of(const struct job *job) {
    const struct argument *result = job->arguments;
    while (result->role != ROLE_OUTPUT)
        result++;
    return result;
}

static const struct type *stated_total(const struct job *job) {
    const char *named = job_key(job, "accumulator")->text;
    return type_named(named ? named : result_of(job)->type->accumulator);
}

/* An integer total that wraps still has the right low bits, so more of them matter only if a finish
 * reads them or the result holds them. */
static const struct type *total_of(const struct job *job, bool of_reference) {
    const struct type *total = stated_total(job);
    if (type_is_float(total))
        return of_reference ? type_named(total->part ? "complex128" : "f64") : total;
    const bool matters = job_key(job, "finish")->text || result_of(job)->type->bytes > total->bytes;
    const bool is_free = of_reference || !job_key(job, "accumulator")->text;
    return matters && is_free ? type_named(total->accumulator) : total;
}

/* C++ leaves undefined what an integer makes of a number beyond its range, such as the infinity
 * that starts a minimum, so that becomes the end of the range. Other integers keep their bits. */
static const char *nearest_identity(const char *identity, const struct type *total) {
    static const char *const ends[2][2][2] = {
        {{"INT32_MAX", "INT32_MIN"}, {"INT64_MAX", "INT64_MIN"}},
        {{"UINT32_MAX", "0"}, {"UINT64_MAX", "0"}}};
    const bool is_unsigned = total->class == TYPE_UNSIGNED, is_wide = total->bytes == 8;
    char *end = NULL;
    const double number =
        strtod(text_equal(identity, "INT64_MIN") ? "-9223372036854775808" : identity, &end);
    const double span = ldexp(1, 8 * total->bytes), half = span / 2;
    const bool is_real = isinf(number) || (strpbrk(identity, ".eE") && !strpbrk(identity, "xX"));
    const bool fits =
        is_real ? number >= (is_unsigned ? 0 : -half) && number < (is_unsigned ? span : half)
                : is_wide || (number >= -half && number < span);
    return type_is_float(total) || *end || fits ? identity : ends[is_unsigned][is_wide][number < 0];
}

/* With no terms the identity is the result, so the end of the range is that of the result's type if
 * it is the narrower. Unsigned ends are right in any width. */
static const char *identity_of(const struct job *job, struct label *room) {
    const char *identity = job_key(job, "identity")->text;
    const struct type *total = total_of(job, false), *type = result_of(job)->type;
    const bool lowest = identity_limit(identity) < 0;
    if (!identity_limit(identity) || job_key(job, "finish")->text || total->class != TYPE_SIGNED ||
        type_is_float(type) || type->bytes >= total->bytes)
        return nearest_identity(identity, total);
    *room = type->class == TYPE_SIGNED
                ? label_format("INT%d_%s", 8 * type->bytes, lowest ? "MIN" : "MAX")
            : lowest ? label_format("0")
                     : label_format("UINT%d_MAX", 8 * type->bytes);
    return room->text;
}

static bool check_identity(const struct job *job, gt_error *err) {
    const struct snippet *identity = job_key(job, "identity");
    const struct type *total = total_of(job, false);
    return type_is_float(total) || !text_equal(identity->text, "NAN") ||
           gt_fail(err, "%s:%d: the identity is NaN, which is no %s", identity->file,
                   identity->line, total->name);
}

static bool check(const struct job *job, gt_error *err) {
    return check_keys(job, err) && check_arguments(job, err) && check_identity(job, err);
}

static void emit(const struct codegen *codegen, const struct emission *emission,
                 struct program *program) {
    const struct job *job = codegen->job;
    const struct argument *result = result_of(job);
    const struct type *total = total_of(job, emission->of_reference);
    struct snippet identity = *job_key(job, "identity");
    struct label room;
    identity.text = identity_of(job, &room);
    struct scope scope = {0};
    scope_flag(&scope, "reduce", true);
    scope_set(&scope, "accumulator", "%s", total->computed);
    scope_flag(&scope, "widened", !type_is_float(total) && total != stated_total(job));
    scope_flag(&scope, "float_sum",
               emission->of_reference && type_is_float(total) &&
                   is_plain_sum(job_key(job, "combine")->text));
    scope_set(&scope, "result", "%s", result->name);
    scope_set(&scope, "result_type", "%s", result->type->computed);
    scope_set(&scope, "max_partials", "%d", SCRATCH_BYTES / slot_bytes(job));
    scope_flag(&scope, "complex_total", total->part);
    set_snippet(&scope, "identity", &identity, "0", emission->purpose);
    set_snippet(&scope, "combine", job_key(job, "combine"), "lhs", emission->purpose);
    set_snippet(&scope, "finish", job_key(job, "finish"), "total", emission->purpose);
    flat_emit(job, emission, emission->of_reference ? "reduce_naive.cu" : "reduce.cu", &scope,
              program);
}

const struct generator generator_reduce = {
    .name = "reduce",
    .keys = keys,
    .describe = describe,
    .plan = plan,
    .emit = emit,
    .check = check,
    .check_value = check_value,
    SHAPE_GENERATOR,
};

/* The map template: each output element from the same element of each input. */
#include "generate/flat/flat.h"
#include "generate/source/assigned.h"

static void describe(const struct job *job, struct contract *contract) {
    flat_describe(job, contract);
    for (size_t i = 0; i < job->argument_count; i++)
        contract->arguments[i].in_place = contract->arguments[i].vectored;
}

static void emit(const struct codegen *codegen, const struct emission *emission,
                 struct program *program) {
    flat_emit(codegen->job, emission, emission->of_reference ? "map_naive.cu" : "map.cu",
              &(struct scope){0}, program);
}

static bool open(struct codegen *codegen, struct hash *hash, gt_error *err) {
    (void)hash, (void)err;
    assigned_notice_skips(codegen, job_key(codegen->job, "body"));
    return true;
}

const struct generator generator_map = {
    .name = "map",
    .keys = (const struct key[]){FLAT_KEYS, {0}},
    .describe = describe,
    .plan = shape_plan,
    .emit = emit,
    .emit_plain = plain_emit,
    .open = open,
    .check = flat_check,
    .check_value = shape_check_value,
    SHAPE_GENERATOR,
};

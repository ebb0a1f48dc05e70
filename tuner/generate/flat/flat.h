/* What map and reduce share: kernels that stream flat arrays through a body for one element. */
#ifndef GENERATE_FLAT_H
#define GENERATE_FLAT_H

#include "generate/flat/shape.h"
#include "generate/opened.h"

#define FLAT_KEYS                                                                                  \
    {"body", KEY_CODE, "a template needs a body, such as body = \"c = a + b;\""}, {                \
        "helpers", KEY_CODE, NULL                                                                  \
    }

bool flat_check(const struct job *job, gt_error *err);
/* Every array spans the one dimension. */
void flat_describe(const struct job *job, struct contract *contract);
/* Sets what templates/parts/program.cu needs for any variant. */
void flat_describe_job(const struct job *job, const struct emission *emission, struct scope *scope);
/* Writes the program with `file` for each kernel, and frees `scope`, which has what else it needs.
 */
void flat_emit(const struct job *job, const struct emission *emission, const char *file,
               struct scope *scope, struct program *program);

/* plain.c: a map's emit_plain. */
void plain_emit(const struct codegen *codegen, const struct emission *emission,
                struct program *program);

#endif

/* The two source writers behind codegen.h, and what they share. */
#ifndef GENERATE_WRITERS_H
#define GENERATE_WRITERS_H

#include "base/expand.h"
#include "generate/codegen.h"

enum purpose {
    FOR_COMPILER, /* with #line, so that errors point into the user's files */
    FOR_PEOPLE,
};

bool template_check(const struct job *job, gt_error *err);
void template_variants(const struct job *job, const struct config *configs, size_t count,
                       bool chained, enum purpose purpose, struct program *program);
void template_naive(const struct job *job, const struct config *config, enum purpose purpose,
                    struct program *program);

bool own_open(struct codegen *codegen, gt_error *err);
bool own_uses(const struct codegen *codegen, const char *parameter);
void own_program(const struct codegen *codegen, bool of_reference, const struct config *config,
                 enum purpose purpose, struct program *program);

/* Appends {name, value} to the list "constants". */
void add_constant(struct scope *scope, const struct setting *setting);
void add_snippet(struct text *out, const struct snippet *snippet, enum purpose purpose);

#endif

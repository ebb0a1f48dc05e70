/* What comes before a template's own code: the script's types, parameters and helpers. */
#ifndef GENERATE_PROLOGUE_H
#define GENERATE_PROLOGUE_H

#include "generate/program.h"

/* Whether an argument, a total or an accumulator is complex. */
bool has_complex(const struct job *job);
/* Sets a flag by the name of each argument's type, and "narrow", "fp8" and "complex". */
void describe_types(const struct job *job, struct scope *scope);
/* Whether the script's code, its flags or these parameters name gt_random or one of its kin. */
bool draws_random(const struct job *job, const struct config *config);
/* Sets what templates/parts/prologue.cu and epilogue.cu need: the script's types, parameters and
 * helpers. */
void describe_script(const struct job *job, const struct config *config, enum purpose purpose,
                     struct scope *scope);

#endif

/* One translation unit, and the parts of writing one that every generator shares. */
#ifndef GENERATE_PROGRAM_H
#define GENERATE_PROGRAM_H

#include "base/expand.h"
#include "model/job.h"

enum purpose {
    FOR_COMPILER, /* with #line, so that errors point into the user's files */
    FOR_PEOPLE,
};

/* Starts zeroed. */
struct program {
    struct text source;
    struct program_kernel {
        char *name; /* a C++ expression */
        size_t
            variant; /* which of the program's it belongs to; a step's `entry` counts within one */
    } * kernels;
    size_t kernel_count;
};

void program_free(struct program *program);
/* Expands `file`, with $entry$ as the job's name and then `suffix`, which tells the kernels apart.
 */
void program_add_kernel(struct program *program, const struct job *job, size_t variant,
                        const char *suffix, const char *file, struct scope *scope);

/* Adds a header of include/gridtune: an #include if it is `named`, and else its text and that of
 * those which it includes, unless `out` has them. */
void program_include(const char *header, bool named, struct text *out);

/* A parameter's value as C++ reads it. */
void add_literal(struct text *out, struct value value);
/* -1 or 1 for the least or greatest number that Lua has, which stands for a type's limit; else 0.
 */
int identity_limit(const char *identity);
/* Appends {name, value} to the list "constants". */
void add_constant(struct scope *scope, const struct setting *setting);
void add_snippet(struct text *out, const struct snippet *snippet, enum purpose purpose);
/* Frees `value`. */
void set_taken(struct scope *scope, const char *name, struct text *value);
/* Code from the script, which may end in a semicolon or a comment; `otherwise` if it has none. */
void set_snippet(struct scope *scope, const char *name, const struct snippet *snippet,
                 const char *otherwise, enum purpose purpose);
/* Sets $body$, and $body_end$ to where it ends, for a #line. */
void describe_body(const struct snippet *body, enum purpose purpose, struct scope *scope);

#endif

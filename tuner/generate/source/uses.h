/* The one reader of a script's code: which names it uses, itself or through macros and headers. */
#ifndef GENERATE_SOURCE_USES_H
#define GENERATE_SOURCE_USES_H

#include "model/job.h"

/* Walks a piece of code token by token. Start it with token_start. */
struct token {
    const char *start, *end;
    int line;
    bool is_member; /* it follows a dot or an arrow */
};

struct token token_start(const struct snippet *code);
bool token_next(struct token *token);
bool token_is(const struct token *token, const char *text);
bool token_next_is(struct token *token, const char *text);
int token_nesting(const struct token *token); /* 1 if it opens a bracket, and -1 if it closes one */
char *token_copy(const struct token *token);

/* The macros that a job's code may meet. Each is a name, and then what it stands for. */
struct macro_set {
    const char **items;
    size_t count;
};

/* `included` is the text of the local headers. `is_macro` says which parameters become macros. */
struct macro_set macro_set_of(const struct job *job, const char *included,
                              bool (*is_macro)(const struct job *, const char *parameter),
                              struct arena *arena);

/* The distinct tokens of some code, and of the macros that it may use. Starts zeroed. */
struct uses {
    struct use {
        const char *token;
        int line; /* where the code itself first has it as a plain name, or 0 */
    } * items;
    size_t count;
    bool pastes;
};

void uses_add(struct uses *uses, const struct snippet *code, const struct macro_set *macros,
              struct arena *arena);
/* Code that pastes tokens may come to any name that begins with one of them. */
bool uses_may_have(const struct uses *uses, const char *token);
bool uses_has_any(const struct uses *uses, const char *const *tokens); /* NULL-terminated */
int uses_line(const struct uses *uses, const char *name);

/* Whether the code has "target = value;", perhaps with a cast. */
bool code_copies(const struct snippet *code, const char *target, const char *value);
/* If `token` is a name that is called, gives the texts of its operands, and else NULL. */
const char **token_operands(const struct token *token, size_t *count, struct arena *arena);

#endif

/* Questions about CUDA source text that need no compiler: its directives, names and kernels. */
#ifndef GENERATE_SCAN_H
#define GENERATE_SCAN_H

#include "base/mem.h"
#include "base/text.h"

/* Walks a text line by line. Start it as {.next = text}. */
struct line {
    const char *start, *next;
    int length, number;
    struct label directive; /* "include", "if" and so on; empty for code and inside comments */
    const char *operand;    /* what follows the directive */
    bool after_comment, in_comment; /* whether one is open at its start, and at its end */
};

bool scan_line(struct line *line);
bool line_is(const struct line *line, const char *directive);
bool line_is_pragma(const struct line *line, const char *name);
/* Whether the line is the #ifndef of an include guard: the next one defines its name as nothing. */
bool line_opens_guard(const struct line *line);
/* The header of an #include "x" or <x>, or NULL. The caller frees it. */
char *line_header(const struct line *line);

size_t scan_word_length(const char *at);
bool scan_is_word(const char *at, const char *word);
/* Of the "x" or <x> that starts here, with its marks; 0 if none does. */
size_t scan_header_length(const char *at);
/* A token is a word, a literal, a comment, ## or any other one character. */
const char *scan_token_end(const char *at);
const char *scan_skip_space(const char *at); /* and comments */
/* Whether a name after this token is being declared, or is a field. */
bool scan_introduces_name(const char *token);
/* Whether the text seems to have a macro, a number or a field of its own by this name. */
bool scan_declares(const char *text, const char *name);
/* Whether `token`, a name or ##, stands in `text` outside comments. `text` may be NULL. */
bool scan_mentions(const char *text, const char *token);
/* The names of the __global__ functions, NULL-terminated. */
const char **scan_kernels(const char *text, struct arena *arena);

#endif

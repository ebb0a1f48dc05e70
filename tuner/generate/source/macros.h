/* The macros that a script gives its own kernel, and the lines of the source that get in their way.
 */
#ifndef GENERATE_MACROS_H
#define GENERATE_MACROS_H

#include "generate/source/lexer.h"
#include "model/job.h"

enum remark_kind {
    REMARK_REDEFINES,
    REMARK_UNDEFINES,
    REMARK_DECLARES, /* it seems to, with the name of a macro */
    REMARK_INCLUDES  /* a header that is not the user's */
};

struct remark {
    enum remark_kind kind;
    const char *name, *file;
    int line;
};

/* Follows a source and its headers line by line, and passes over the branches that are never taken.
 * Starts zeroed, and then takes no notice of any line. */
struct macros {
    const char **names;      /* of the macros that vary, NULL-terminated */
    struct text sure, maybe; /* the names that are defined by now, with spaces between */
    struct branch *branches;
    size_t depth, capacity;
    struct remark *remarks;
    size_t remark_count;
    struct arena arena;
};

void macros_open(struct macros *macros, const struct job *job);
void macros_close(struct macros *macros);
void macros_follow(struct macros *macros, const struct line *line, const char *file, int number);
/* For an #include of `spelled`, which is no local header. */
void macros_note_include(struct macros *macros, const char *spelled, const char *file, int number);
/* What to tell the user of a remark in any case, or NULL. The caller frees it. */
char *macros_notice(const struct remark *remark);

/* Whether a flag is a -D or -U, and such a flag as a directive. */
bool macros_is_flag(const char *flag);
void macros_add_flag(const char *flag, struct text *out);

#endif

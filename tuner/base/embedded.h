/* Files that the build puts inside the program; see tuner/packaging/embed.sh. */
#ifndef BASE_EMBEDDED_H
#define BASE_EMBEDDED_H

#include <string.h>

/* A table ends with a NULL name. */
struct embedded {
    const char *name, *text;
};

extern const struct embedded embedded_examples[]; /* lua/examples */

static inline const char *embedded_text(const struct embedded *table, const char *name) {
    while (table->name && strcmp(table->name, name) != 0)
        table++;
    return table->text;
}

#endif

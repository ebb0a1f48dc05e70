/* Expands the files of templates/.
 *
 *   $name$                              a variable's value, which is not expanded again
 *   //@if name, //@if !name, //@else    lines kept if the variable or list is not empty
 *   //@each name                        lines repeated for each scope in the list
 *   //@end
 *   //@include file                     that file, or the one in $name$, indented like the
 * directive
 *   //@note                             a comment on the template, which is dropped */
#ifndef BASE_EXPAND_H
#define BASE_EXPAND_H

#include "base/mem.h"
#include "base/text.h"

struct variable {
    const char *name, *value;
    struct scope *item; /* if set, this is one entry of the list `name` */
};

/* Starts zeroed. Names that it lacks are looked up in `parent`. */
struct scope {
    const struct scope *parent;
    struct variable *variables;
    size_t count;
};

void scope_set(struct scope *scope, const char *name, const char *format, ...) PRINTF_LIKE(3);
void scope_flag(struct scope *scope, const char *name, bool on);
struct scope *scope_append(struct scope *scope, const char *list);
const char *scope_value(const struct scope *scope, const char *name); /* never NULL */
void scope_free(struct scope *scope);

const char *template_text(const char *file);
/* The name that a line of standard.h defines, or NULL. The caller frees it. */
char *standard_name(const char *line);
void expand(const char *file, const struct scope *scope, struct text *out);

#endif

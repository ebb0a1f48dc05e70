/* Which files an #include can mean, and whether those that were read are still the same. */
#ifndef GENERATE_HEADERS_H
#define GENERATE_HEADERS_H

#include <time.h>

#include "model/job.h"

/* A job's local headers: all but those of the toolkit. Starts zeroed. */
struct headers {
    const char **folders; /* that the compiler is to search, in order */
    size_t folder_count;
    size_t
        quoted_only; /* the first so many serve "x" but not <x>, as a source's own does for nvcc */
    const char *anchor; /* the current folder, if the compiler runs in another */
    struct text macros; /* a line for each definition so far: the name, a space, the text */
    struct header_file {
        const char *path, *text;
        struct timespec changed;
    } * files;
    size_t file_count;
    struct arena arena; /* owns all that these functions return */
};

void headers_open(struct headers *headers, const struct job *job);
void headers_close(struct headers *headers);

/* The path of a local header, given as "x" or <x>, or NULL. This is the compiler's search: a name
 * in quotes is first looked for beside `includer`. With `next` it is that of #include_next. */
const char *headers_find(struct headers *headers, const char *spelled, const char *includer,
                         bool next);
/* The same for the script's own code in `file`: beside that first, and in the current folder last.
 */
const char *headers_find_for_script(struct headers *headers, const char *spelled, const char *file);
/* Each "x" or <x> that `operand` may expand to, NULL-terminated; none for a name that the script
 * never defines. NULL if it is put together from pieces.
 */
const char **headers_meant(struct headers *headers, const char *operand);

/* A path as the compiler must be told it. */
const char *headers_anchored(const struct headers *headers, const char *path, struct arena *arena);

bool headers_read(struct headers *headers, const char *path, const char **text, gt_error *err);
/* The compiler reads the files anew, so an edit would give a definition the code of another. */
bool headers_unchanged(const struct headers *headers, gt_error *err);

#endif

/* Which thread of a map or a reduction touches which elements. This follows
 * templates/parts/opening.cu, for arrays that start on a 128-byte line, as those of cudaMalloc do.
 */
#ifndef REPORT_WALK_H
#define REPORT_WALK_H

#include "report/survey.h"

struct walk {
    int64_t n, blocks, block;
    int64_t width, vectors; /* elements in a vector; vectors per thread and step */
    bool contiguous;
    int64_t count, singles; /* whole vectors, and the elements after them */
    int64_t steps;          /* of the busiest block */
    int64_t idle_threads;   /* that touch no element */
};

struct walk walk_of(struct settings settings, const struct step *step, int64_t n, int64_t blocks);
/* Each adds indented lines. */
void walk_guard(const struct walk *walk, struct text *out);
void walk_picture(const struct walk *walk, struct text *out);
char *walk_formula(const struct walk *walk); /* the caller frees it */

#endif

/* Which thread of a map or a reduction touches which elements. This follows
 * templates/parts/opening.cu, for arrays that start on a 128-byte line, as those of cudaMalloc do.
 */
#ifndef REPORT_EXPLAIN_WALK_H
#define REPORT_EXPLAIN_WALK_H

#include "report/results.h"

struct walk {
    int64_t n, blocks, block;
    int64_t width, vectors; /* elements in a vector; vectors per thread and step */
    bool contiguous, strides;
    int64_t count, singles; /* whole vectors, and the elements after them */
    int64_t tiles, steps;   /* in all; and those that the busiest block takes */
    int64_t idle_threads;   /* that touch no element */
};

struct walk walk_of(struct settings settings, const struct step *step, int64_t n, int64_t blocks);
/* The thread's `nth` vector, which may lie past the end. */
int64_t walk_vector(const struct walk *walk, int64_t thread, int64_t nth);
/* Each adds indented lines. */
void walk_guard(const struct walk *walk, struct text *out);
void walk_picture(const struct walk *walk, struct text *out);
char *walk_formula(const struct walk *walk); /* the caller frees it */

#endif

/* A problem size of one to three dimensions. */
#ifndef MODEL_SIZE_H
#define MODEL_SIZE_H

#include <stdint.h>

#include "base/error.h"

/* Elements in all. Far beyond any memory, and small enough that no count of bytes overflows. */
#define SIZE_MAX_ELEMENTS ((int64_t)1 << 48)

/* Unused dimensions are 1, so 4096 and 4096x1 are the same size. */
struct size {
    int64_t dim[3];
};

static inline struct size size_1d(int64_t n) {
    return (struct size){{n, 1, 1}};
}

static inline int64_t size_elements(struct size size) {
    return size.dim[0] * size.dim[1] * size.dim[2];
}

static inline bool size_equal(struct size a, struct size b) {
    return a.dim[0] == b.dim[0] && a.dim[1] == b.dim[1] && a.dim[2] == b.dim[2];
}

static inline int size_rank(struct size size) {
    return size.dim[2] != 1 ? 3 : size.dim[1] != 1 ? 2 : 1;
}

/* No dimension is negative, and the whole is within SIZE_MAX_ELEMENTS. */
static inline bool size_valid(struct size size) {
    int64_t total = 0;
    return (size.dim[0] | size.dim[1] | size.dim[2]) >= 0 &&
           !__builtin_mul_overflow(size.dim[0], size.dim[1], &total) &&
           !__builtin_mul_overflow(total, size.dim[2], &total) && total <= SIZE_MAX_ELEMENTS;
}

int size_order(const void *a, const void *b); /* for qsort: by elements, then by shape */
struct label size_label(struct size size);    /* "1000000", "2^20", "4096x4096" */
/* Reads 1000000, 1e6, 2^20, 2^20+5, 1_000_000, 4096x4096 and so on. Zero is a size. */
bool size_parse(const char *text, struct size *size, gt_error *err);
/* Reads a comma-separated list of sizes above zero. The caller frees it. */
bool size_parse_list(const char *text, struct size **sizes, size_t *count, gt_error *err);

#endif

/* Sizes as people write them. model/contract.h has the struct. */
#ifndef MODEL_SIZE_H
#define MODEL_SIZE_H

#include "base/error.h"
#include "model/contract.h"

int size_order(const void *a, const void *b); /* for qsort: by elements, then by shape */
size_t sizes_sort(struct size *sizes,
                  size_t count);           /* and drops repeats; returns how many are left */
struct label size_label(struct size size); /* "1000000", "2^20", "4096x4096" */
/* Reads 1000000, 1e6, 2^20, 2^20+5, 1_000_000, 4096x4096 and so on. Zero is a size. */
bool size_parse(const char *text, struct size *size, gt_error *err);
/* Reads a comma-separated list of sizes above zero. The caller frees it. */
bool size_parse_list(const char *text, struct size **sizes, size_t *count, gt_error *err);

/* As "Nx4096", where a first extent of 0 is left free. The caller frees it. */
char *size_spell_exact(struct size exact, int rank);
/* Any other text gives all zeros. */
bool size_parse_exact(const char *text, struct size *exact);

#endif

/* One export, and what the writers of its formats share. */
#ifndef REPORT_EXPORT_EXPORT_H
#define REPORT_EXPORT_EXPORT_H

#include "report/values.h"

struct export {
    const struct export_format *format;
    struct lookup *lookups; /* the most trusted first */
    size_t lookup_count;
    struct size size; /* zero if none was asked for */
    void (*notice)(const char *text);
    struct arena arena;
};

/* A writer runs inside a transaction. */
typedef bool export_writer(struct db *db, struct export *export, struct text *out, gt_error *err);
export_writer export_header, export_json, export_csv;

void export_noticef(const struct export *export, const char *format, ...) PRINTF_LIKE(2);

/* The cubins and PTX of a header, as arrays named image0 and so on. */
struct images {
    int64_t *blob_ids;
    size_t count;
    struct text text;
};

/* Adds the table that finds each variant's kernels in `images`, which it extends. */
bool export_codes(struct db *db, struct export *export, const struct lookup *lookup,
                  struct images *images, struct text *out, gt_error *err);

/* Adds the sources of dispatch. A program's macros could rewrite the names of their constants, so
 * `before` gets what sets those aside, and `after` what brings them back. */
void export_dispatch(struct text *before, struct text *out, struct text *after);
void export_dispatch_table(const struct lookup *lookup, struct text *out);

void export_free(struct export *export);

#endif

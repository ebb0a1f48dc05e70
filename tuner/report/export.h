/* The formats in which results leave gridtune. */
#ifndef REPORT_EXPORT_H
#define REPORT_EXPORT_H

#include "report/values.h"

struct export {
    const struct export_format *format;
    struct chart *charts; /* the most trusted first */
    size_t chart_count;
    struct size size; /* zero if none was asked for */
    void (*notice)(const char *text);
    struct arena arena;
};

/* A writer runs inside a transaction. */
typedef bool export_writer(struct db *db, struct export *export, struct text *out, gt_error *err);
export_writer export_header, export_json, export_csv;

/* Adds `source` to `out` so that its macros end with it, and moves its includes to `includes`. */
void export_enclose(const char *source, struct text *out, struct text *includes);

/* Adds the sources of dispatch. A program's macros could rewrite the names of their constants, so
 * `before` gets what sets those aside, and `after` what brings them back. */
void export_dispatch(struct text *before, struct text *out, struct text *after);
void export_routes(const struct chart *chart, struct text *out);

struct export_format {
    const char *name;
    export_writer *write;
    bool many_devices;
};

bool export_format(const char *name, const struct export_format **format, gt_error *err);
void export_free(struct export *export);

#endif

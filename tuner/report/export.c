#include "report/export.h"

#include <stdlib.h>

static const struct export_format formats[] = {
    {"cuh", export_header, true},
    {"json", export_json, true},
    {"csv", export_csv, true},
    {"t4", export_t4, false},
    {"recording", export_recording, false},
};

bool export_format(const char *name, const struct export_format **format, gt_error *err) {
    const char *names[LENGTH(formats) + 1] = {0};
    for (size_t i = 0; i < LENGTH(formats); i++) {
        names[i] = formats[i].name;
        *format = &formats[i];
        if (text_equal(name, names[i]))
            return true;
    }
    return gt_fail_unknown(err, "format", name, names);
}

void export_free(struct export *export) {
    for (size_t i = 0; i < export->chart_count; i++)
        chart_free(&export->charts[i]);
    free(export->charts);
    arena_free(&export->arena);
}

#include "report/export/export.h"

#include <stdlib.h>

#include "exchange/write.h"

static bool find_station(const struct export *export, const struct station **station,
                         gt_error *err) {
    const struct chart *chart = export->charts;
    *station = chart->stations;
    if (!export->size.dim[0])
        return chart->station_count == 1 ||
               gt_fail(err, "a T4 file holds one size, and '%s' has %zu; choose one with --n",
                       chart->series.name, chart->station_count);
    for (; *station < chart->stations + chart->station_count; ++*station)
        if (size_equal((*station)->tuning.size, export->size))
            return true;
    return gt_fail_as(err, ERROR_NO_RESULT, "'%s' was not tuned at size %s", chart->series.name,
                      size_label(export->size).text);
}

static bool export_t4(struct db *db, struct export *export, struct text *out, gt_error *err) {
    const struct station *station = NULL;
    if (!find_station(export, &station, err))
        return false;
    write_t4(db, &export->charts->series, &station->tuning, out);
    return true;
}

static bool export_recording(struct db *db, struct export *export, struct text *out,
                             gt_error *err) {
    if (*export->charts->stations->tuning.layout)
        return gt_fail_as(
            err, ERROR_NO_RESULT,
            "a recording is of the script's own strides, and '%s' was tuned only for others",
            export->charts->series.name);
    write_recording(db, &export->charts->series, out);
    return true;
}

static const struct export_format formats[] = {
    {"cuh", export_header, true},
    {"json", export_json, true},
    {"csv", export_csv, true},
    {"t4", export_t4, false},
    {"recording", export_recording, false},
};

bool export_format(const char *name, const struct export_format **format, gt_error *err) {
    const char *names[LENGTH(formats) + 2] = {[LENGTH(formats)] = "db"}; /* which is of no chart */
    for (size_t i = 0; i < LENGTH(formats); i++) {
        names[i] = formats[i].name;
        *format = &formats[i];
        if (text_equal(name, names[i]))
            return true;
    }
    return gt_fail_unknown(err, "format", name, names);
}

void export_noticef(const struct export *export, const char *format, ...) {
    struct text notice = {0};
    va_list args;
    va_start(args, format);
    text_addv(&notice, format, args);
    va_end(args);
    export->notice(notice.data);
    text_free(&notice);
}

void export_free(struct export *export) {
    for (size_t i = 0; i < export->chart_count; i++)
        chart_free(&export->charts[i]);
    free(export->charts);
    arena_free(&export->arena);
}

#include "report/export/formats.h"

#include "exchange/write.h"

static bool find_size_info(const struct export *export, const struct size_info **size_info,
                           gt_error *err) {
    const struct lookup *lookup = export->lookups;
    *size_info = lookup->size_infos;
    if (!export->size.dim[0])
        return lookup->size_info_count == 1 ||
               gt_fail(err, "a T4 file holds one size, and '%s' has %zu; choose one with --n",
                       lookup->series.name, lookup->size_info_count);
    for (; *size_info < lookup->size_infos + lookup->size_info_count; ++*size_info)
        if (size_equal((*size_info)->tuning.size, export->size))
            return true;
    return gt_fail_as(err, ERROR_NO_RESULT, "'%s' was not tuned at size %s", lookup->series.name,
                      size_label(export->size).text);
}

static bool export_t4(struct db *db, struct export *export, struct text *out, gt_error *err) {
    const struct size_info *size_info = NULL;
    if (!find_size_info(export, &size_info, err))
        return false;
    write_t4(db, &export->lookups->series, &size_info->tuning, out);
    return true;
}

static bool export_recording(struct db *db, struct export *export, struct text *out,
                             gt_error *err) {
    if (*export->lookups->size_infos->tuning.layout)
        return gt_fail_as(
            err, ERROR_NO_RESULT,
            "a recording is of the script's own strides, and '%s' was tuned only for others",
            export->lookups->series.name);
    write_recording(db, &export->lookups->series, out);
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
    const char *names[LENGTH(formats) + 2] = {[LENGTH(formats)] = "db"}; /* which is of no lookup */
    for (size_t i = 0; i < LENGTH(formats); i++) {
        names[i] = formats[i].name;
        *format = &formats[i];
        if (text_equal(name, names[i]))
            return true;
    }
    return gt_fail_unknown(err, "format", name, names);
}

/* The formats in which results leave gridtune. */
#ifndef REPORT_EXPORT_FORMATS_H
#define REPORT_EXPORT_FORMATS_H

#include "report/export/export.h"

struct export_format {
    const char *name;
    export_writer *write;
    bool many_devices;
};

bool export_format(const char *name, const struct export_format **format, gt_error *err);

#endif

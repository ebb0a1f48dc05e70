#include "report/export/export.h"

#include <stdlib.h>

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
    for (size_t i = 0; i < export->lookup_count; i++)
        lookup_free(&export->lookups[i]);
    free(export->lookups);
    arena_free(&export->arena);
}

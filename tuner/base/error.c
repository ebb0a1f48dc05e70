#include "base/error.h"

#include <stdlib.h>

static void replace(gt_error *err, enum error_kind kind, struct text *message) {
    free(err->message);
    *err = (gt_error){kind, text_take(message)};
}

void error_set(gt_error *err, enum error_kind kind, const char *format, ...) {
    struct text message = {0};
    va_list args;
    va_start(args, format);
    text_addv(&message, format, args);
    va_end(args);
    replace(err, kind, &message);
}

void error_prefix(gt_error *err, const char *format, ...) {
    struct text message = {0};
    va_list args;
    va_start(args, format);
    text_addv(&message, format, args);
    va_end(args);
    text_addf(&message, ": %s", err->message);
    replace(err, err->kind, &message);
}

void error_unknown(gt_error *err, const char *what, const char *word, const char *const *names) {
    struct text message = {0};
    text_addf(&message, "unknown %s '%s'", what, word);
    const char *nearest = text_nearest(word, names);
    if (nearest)
        text_addf(&message, "; did you mean '%s'?", nearest);
    for (size_t i = 0; !nearest && names[i]; i++)
        text_addf(&message, "%s%s", i ? ", " : "; choose from ", names[i]);
    replace(err, ERROR_BAD_INPUT, &message);
}

void error_clear(gt_error *err) {
    free(err->message);
    *err = (gt_error){0};
}

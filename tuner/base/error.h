/* Errors travel up as a kind and a message that gives the cause and, where known, the cure. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/text.h"

enum error_kind {
    ERROR_NONE,
    ERROR_NO_RESULT,
    ERROR_BAD_INPUT,
    ERROR_NO_GPU, /* or no driver, or no NVRTC */
    ERROR_DATABASE,
    ERROR_DRIVER,
    ERROR_UNVERIFIED,
    ERROR_INTERRUPTED,
};

/* Starts zeroed. */
typedef struct {
    enum error_kind kind;
    char *message;
} gt_error;

void error_set(gt_error *err, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3);
void error_prefix(gt_error *err, const char *format, ...) PRINTF_LIKE(2);
void error_clear(gt_error *err);

static inline bool error_false(void) {
    return false;
}

/* These are false, so that a function can `return gt_fail(...)`. The arguments may include the
 * message that is being replaced. */
#define gt_fail_as(err, kind, ...) (error_set((err), (kind), __VA_ARGS__), error_false())
#define gt_fail(err, ...) gt_fail_as((err), ERROR_BAD_INPUT, __VA_ARGS__)
#define gt_fail_within(err, ...) (error_prefix((err), __VA_ARGS__), error_false())
#define gt_fail_unknown(err, what, word, names)                                                    \
    (error_unknown((err), (what), (word), (names)), error_false())

/* "unknown WHAT 'WORD'", then the nearest of `names` (NULL-terminated), or else all of them. */
void error_unknown(gt_error *err, const char *what, const char *word, const char *const *names);

#endif

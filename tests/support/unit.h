/* What every unit test includes: cmocka, and the headers that it needs before it. */
#ifndef SUPPORT_UNIT_H
#define SUPPORT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/error.h"
#include "base/mem.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* Checks the error, and clears it for the next call. */
static inline void assert_error(gt_error *err, enum error_kind kind, const char *words) {
    assert_int_equal(err->kind, kind);
    if (!strstr(err->message, words))
        fail_msg("\"%s\" lacks \"%s\"", err->message, words);
    error_clear(err);
}

static inline void assert_taken_equal(char *taken, const char *expected) {
    assert_string_equal(taken, expected);
    free(taken);
}

#endif

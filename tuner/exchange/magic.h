/* Tells by their contents the files that people give in place of raw values or JSON. */
#ifndef EXCHANGE_MAGIC_H
#define EXCHANGE_MAGIC_H

#include <stdbool.h>
#include <stddef.h>

/* Both look at the first `length` bytes of a file, which a NUL must follow. */

/* Such as "a zip archive", or NULL. `last` is the last byte of the whole file. */
const char *magic_format(const char *lead, size_t length, char last);
/* Whether it is text, and not values of `value_bytes` each that happen to be printable. */
bool magic_is_text(const char *lead, size_t length, size_t value_bytes);

#endif

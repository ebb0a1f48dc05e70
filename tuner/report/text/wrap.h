/* Fits text to a width, which is counted in a terminal's columns. */
#ifndef REPORT_TEXT_WRAP_H
#define REPORT_TEXT_WRAP_H

#include "base/text.h"

/* Of the first `bytes` of one line. A wide character takes two columns. */
size_t wrap_width(const char *line, size_t bytes);
/* How many bytes of `line` go before its first break, where it may have `columns`. It breaks at a
 * space, else after punctuation, else anywhere but in a number, which then sticks out. */
size_t wrap_break(const char *line, size_t columns);
/* Adds `text` with each line that is too long broken, unless `columns` is 0. What follows a break
 * keeps the line's indent, or stands under its value if it starts with a label and two spaces. */
void wrap_text(const char *text, size_t columns, struct text *out);

#endif

/* Text in aligned columns. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include "base/text.h"

/* Starts zeroed. The first row is the heading. */
struct table {
    struct cell *cells;
    size_t cell_count, row, column;
};

void table_left(struct table *table, const char *format, ...) PRINTF_LIKE(2);
void table_right(struct table *table, const char *format, ...) PRINTF_LIKE(2);
void table_end_row(struct table *table);
/* Adds the table to `out`, and frees it. */
void table_finish(struct table *table, struct text *out);

#endif

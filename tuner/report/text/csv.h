/* Cells of CSV that a spreadsheet reads as data. Each ends with its comma. */
#ifndef REPORT_TEXT_CSV_H
#define REPORT_TEXT_CSV_H

#include "model/config.h"

void csv_text(const char *text, struct text *out);
void csv_value(const struct value *value, struct text *out); /* NULL is an empty cell */

#endif

/* One self-contained HTML page of stored results, from templates/report/report.html. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "base/expand.h"
#include "report/compare.h"

/* Inside a transaction. It has a section for each kernel definition and timing mode. */
void page_write(struct db *db, const struct series *series, size_t count, struct text *out);

/* For the page's other files. */

/* Sets a variable to text that stays text in HTML, even within an attribute's quotes. */
void page_set(struct scope *scope, const char *name, const char *text);
/* The same, but not for attributes: a config in it may break after any comma. */
void page_set_wrapping(struct scope *scope, const char *name, const char *text);
/* Appends to `list` an item with the device's name, key and colour. */
struct scope *page_append_device(struct survey *survey, size_t device, struct scope *scope,
                                 const char *list);
void page_add_chart(struct survey *survey, struct scope *section);
void page_add_devices(struct survey *survey, struct scope *section);

#endif

/* One self-contained HTML page of stored results, from templates/report/report.html. */
#ifndef REPORT_HTML_PAGE_H
#define REPORT_HTML_PAGE_H

#include "base/expand.h"
#include "report/compare/compare.h"
#include "report/ranking.h"

/* Inside a transaction. It has a section for each kernel definition and timing mode. A device's
 * search is shown at the size `focus` if it has a winner there, and else at its largest. Returns
 * whether any had. */
bool page_write(struct db *db, const struct series *series, size_t count, const struct size *focus,
                struct text *out);

/* For the page's other files. */

/* Sets a variable to text that stays text in HTML, even within an attribute's quotes. */
void page_set(struct scope *scope, const char *name, const char *text);
/* The same, but not for attributes: a config may break after a comma, a name after an underscore.
 */
void page_set_wrapping(struct scope *scope, const char *name, const char *text);
void page_set_name(struct scope *scope, const char *name, const char *text);
/* Appends to `list` an item with the device's name, key and colour. */
struct scope *page_append_device(struct results *results, size_t device, struct scope *scope,
                                 const char *list);
struct label page_count(size_t count);    /* "17,956" */
struct label page_percent(double share);  /* "-" unless it is above zero */
struct label page_ratio(double ratio);    /* "1.25×" */
struct label page_loss(struct cost cost); /* with a figure even if it is within the noise */

void page_add_chart(struct results *results, struct scope *section);
/* Whether its sizes differ in more than one dimension. */
bool page_is_shaped(const struct results *results);
void page_add_shapes(struct results *results, size_t device, const struct lookup *lookup,
                     struct scope *owner);
void page_add_devices(struct results *results, const struct size *focus, struct scope *section);
void page_add_distribution(const struct ranking *ranking, struct scope *panel);
void page_add_progress(const struct ranking *ranking, struct scope *panel);
void page_add_parameters(const struct ranking *ranking, struct scope *panel);

#endif

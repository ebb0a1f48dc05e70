/* The parts of the page. Each adds its variables to a scope of templates/report. */
#ifndef REPORT_HTML_SECTIONS_H
#define REPORT_HTML_SECTIONS_H

#include "base/expand.h"
#include "report/ranking.h"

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

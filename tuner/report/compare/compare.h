/* The results of several devices side by side: their winners, and what each winner costs on the
 * others. */
#ifndef REPORT_COMPARE_COMPARE_H
#define REPORT_COMPARE_COMPARE_H

#include "report/cost.h"

void compare_text(struct results *results, struct text *out);
json_t *compare_json(struct results *results);
void compare_csv(struct results *results, struct text *out);

/* The parts that the formats and the page share. */

struct label device_key(size_t device); /* "A", "B", ... "AA" */
/* The parameters of the winners and portable configs: those that differ among them, and the rest.
 */
void compare_columns(struct results *results, struct config *varying, struct config *fixed);
/* Each adds whole sentences, one to a line, or nothing. */
void compare_overall(struct results *results, struct text *out);
void compare_missing(struct results *results, struct text *out);
void compare_others(struct results *results, struct text *out);

#endif

/* What a database holds: one line for each kernel, device and timing mode. */
#ifndef REPORT_LISTING_H
#define REPORT_LISTING_H

#include "report/values.h"

/* Inside a transaction. */
void listing_text(struct db *db, const struct series *series, size_t count, struct text *out);
json_t *listing_json(struct db *db, const struct series *series, size_t count);

#endif

/* One answer of a lookup, for people and for programs. */
#ifndef REPORT_QUERY_H
#define REPORT_QUERY_H

#include "report/values.h"

void query_text(const struct lookup *lookup, struct size size, struct text *out);
json_t *query_json(const struct lookup *lookup, struct size size);

#endif

/* What `run` says on the console as it goes, and repeats in its JSON. */
#ifndef CLI_NOTICES_H
#define CLI_NOTICES_H

#include "cli/cli.h"

void notices_begin(void);
void notices_add(const char *text);
void notices_addf(const char *format, ...) PRINTF_LIKE(1);
json_t *notices_end(void); /* a list, which the caller takes over */

#endif

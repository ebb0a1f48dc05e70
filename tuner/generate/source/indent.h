/* Lays out generated code whose pieces were written at different depths. */
#ifndef GENERATE_SOURCE_INDENT_H
#define GENERATE_SOURCE_INDENT_H

#include "base/text.h"

/* Adds `code`, with each line indented by what it lies within. It must have no block comments. */
void indent_by_braces(const char *code, struct text *out);

#endif

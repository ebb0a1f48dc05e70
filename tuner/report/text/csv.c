#include "report/text/csv.h"

#include <string.h>

/* A spreadsheet would run text that starts like a formula, unless an apostrophe comes first. */
void csv_text(const char *text, struct text *out) {
    const bool formula = *text && strchr("=+-@\t\r", *text);
    const bool quoted = formula || strpbrk(text, "\",\n\r;");
    text_add(out, formula ? "\"'" : quoted ? "\"" : "");
    for (; *text; text++)
        text_append(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    text_add(out, quoted ? "\"," : ",");
}

void csv_value(const struct value *value, struct text *out) {
    if (value && value->kind != VALUE_TEXT)
        value_spell(value, out);
    csv_text(value && value->kind == VALUE_TEXT ? value->text : "", out);
}

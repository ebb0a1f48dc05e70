#include "generate/source/indent.h"

#include <string.h>

#include "generate/source/lexer.h"

void indent_by_braces(const char *code, struct text *out) {
    int braces = 0, hanging = 0; /* the latter counts the lines so far of an unfinished statement */
    bool was_empty = false, continues = false;
    for (struct line line = {.next = code}; scan_line(&line);) {
        const char *start = line.start + strspn(line.start, " "), *end = line.start + line.length;
        const int depth = *start == '#' ? 0 : braces + hanging + 2 * continues - (*start == '}');
        if (start < end || !was_empty)
            text_addf(out, "%*s%.*s\n", start < end ? 4 * depth : 0, "", (int)(end - start), start);
        was_empty = start == end;
        char last = 0;
        for (const char *at = scan_skip_space(start); at < end && *start != '#';
             at = scan_skip_space(scan_token_end(at))) {
            braces += (*at == '{') - (*at == '}');
            last = *at;
        }
        continues = last ? last == ',' : continues;
        hanging = !last ? hanging : braces && !strchr(";{},", last) ? hanging + 1 : 0;
    }
}

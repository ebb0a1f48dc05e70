#include "report/text/wrap.h"

#include <ctype.h>
#include <locale.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/mem.h"

/* Our text is UTF-8 in any locale. What is not known is taken to be wide, so that it fits. */
static size_t width_beyond_ascii(const char *at, size_t bytes) {
    static locale_t utf8;
    utf8 = utf8 ? utf8 : newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    const locale_t before = uselocale(utf8);
    wchar_t wide = 0;
    const int width = mbrtowc(&wide, at, bytes, &(mbstate_t){0}) == bytes ? wcwidth(wide) : -1;
    uselocale(before);
    return width < 0 ? 2 : (size_t)width;
}

/* Moves over one character, and returns the column after it. */
static size_t advance(const char **at, size_t column) {
    const char *first = (*at)++;
    if (!(*first & 0x80))
        return *first == '\t' ? column / 8 * 8 + 8 : column + 1;
    while ((**at & 0xc0) == 0x80)
        ++*at;
    return column + width_beyond_ascii(first, (size_t)(*at - first));
}

size_t wrap_width(const char *line, size_t bytes) {
    size_t column = 0;
    for (const char *at = line; at < line + bytes;)
        column = advance(&at, column);
    return column;
}

static bool is_digit(char c) {
    return isdigit((unsigned char)c);
}

static bool starts_with_unit(const char *word) {
    static const char *const units[] = {"us", "ms",  "s",   "uJ",  "mJ",   "J",
                                        "W",  "KiB", "MiB", "GiB", "GB/s", NULL};
    for (const char *const *unit = units; *unit; unit++)
        if (text_starts_with(word, *unit) && !text_is_word_char(word[strlen(*unit)]))
            return true;
    return false;
}

/* Whether the characters on both sides of `at` belong to one number, such as -1.5e-3 or 2^20. */
static bool is_in_number(const char *line, const char *at) {
    static const char numeric[] = "0123456789.^e+-%x";
    const char *first = at;
    while (first > line && strchr(numeric, first[-1]))
        first--;
    const size_t length = strspn(first, numeric);
    return first < at && at < first + length && strcspn(first, "0123456789") < length;
}

enum seam { SEAM_NONE, SEAM_ANYWHERE, SEAM_IN_NAME, SEAM_IN_LIST, SEAM_SPACE };

static enum seam seam_at(const char *line, const char *at) {
    if (at[-1] == ' ')
        return SEAM_NONE;
    if (*at == ' ') /* a label stays with its value, and a number with its unit */
        return at[1] == ' ' || (is_digit(at[-1]) && starts_with_unit(at + 1)) ? SEAM_ANYWHERE
                                                                              : SEAM_SPACE;
    if (is_in_number(line, at))
        return SEAM_NONE;
    return strchr(",;/", at[-1]) ? SEAM_IN_LIST : at[-1] == '_' ? SEAM_IN_NAME : SEAM_ANYWHERE;
}

size_t wrap_break(const char *line, size_t columns) {
    if (columns == SIZE_MAX)
        return strlen(line);
    const char *at = line, *cut = NULL;
    enum seam best = SEAM_ANYWHERE;
    for (size_t column = 0; *at;) {
        column = advance(&at, column);
        if (column > columns && cut)
            return (size_t)(cut - line);
        const enum seam seam = *at ? seam_at(line, at) : SEAM_NONE;
        if (seam >= best) {
            best = seam;
            cut = at;
        }
    }
    return (size_t)(at - line);
}

static size_t hanging_indent(const char *line, size_t columns) {
    const size_t indent = strspn(line, " ");
    const char *gap = strstr(line + indent, "  ");
    const size_t value = gap ? wrap_width(line, (size_t)(gap - line) + strspn(gap, " ")) : SIZE_MAX;
    return value <= columns / 3 ? value : MIN(indent, columns / 3);
}

static void wrap_line(const char *line, size_t columns, struct text *out) {
    const size_t indent = hanging_indent(line, columns);
    for (size_t room = columns; *line; room = columns - indent) {
        const size_t bytes = wrap_break(line, room);
        text_append(out, line, bytes);
        line += bytes + strspn(line + bytes, " ");
        if (*line)
            text_addf(out, "\n%*s", (int)indent, "");
    }
}

void wrap_text(const char *text, size_t columns, struct text *out) {
    char *copy = mem_string(text);
    for (char *rest = copy; rest;) {
        wrap_line(strsep(&rest, "\n"), columns ? columns : SIZE_MAX, out);
        text_add(out, rest ? "\n" : "");
    }
    free(copy);
}

#include "generate/source/lexer.h"

#include <ctype.h>
#include <string.h>

size_t scan_word_length(const char *at) {
    size_t length = 0;
    while (text_is_word_char(at[length]))
        length++;
    return length;
}

/* A quote that its line does not close, as in 1'000, opens no literal. */
static const char *literal_end(const char *quote) {
    const char *at = quote + 1;
    while (*at && *at != '\n' && *at != *quote)
        at += 1 + (at[0] == '\\' && at[1] && at[1] != '\n');
    return *at == *quote ? at + 1 : quote + 1;
}

static bool ends_in_comment(const char *at, bool open) {
    while (*at && *at != '\n' && (open || !text_starts_with(at, "//"))) {
        if (text_starts_with(at, open ? "*/" : "/*")) {
            open = !open;
            at += 2;
        } else {
            at = !open && (*at == '"' || *at == '\'') ? literal_end(at) : at + 1;
        }
    }
    return open;
}

/* And the comments that end on this line. */
static const char *skip_blanks(const char *at, bool in_comment) {
    for (;; in_comment = false) {
        at += in_comment ? 0 : strspn(at, " \t\f\v");
        if (!in_comment && !text_starts_with(at, "/*"))
            return at;
        const char *inside = at + (in_comment ? 0 : 2);
        const char *close = memmem(inside, strcspn(inside, "\n"), "*/", 2);
        if (!close)
            return in_comment ? strchrnul(at, '\n') : at;
        at = close + 2;
    }
}

bool scan_line(struct line *line) {
    if (!*line->next)
        return false;
    const char *start = line->next, *end = strchrnul(start, '\n');
    const char *hash = skip_blanks(start, line->in_comment);
    const int mark = *hash == '#' ? 1 : text_starts_with(hash, "%:") ? 2 : 0;
    const char *word = mark ? skip_blanks(hash + mark, false) : end;
    const size_t length = scan_word_length(word);
    *line = (struct line){.start = start,
                          .next = end + (*end == '\n'),
                          .length = (int)(end - start),
                          .number = line->number + 1,
                          .directive = label_format("%.*s", (int)length, word),
                          .operand = skip_blanks(word + length, false),
                          .after_comment = line->in_comment,
                          .in_comment = ends_in_comment(start, line->in_comment)};
    return true;
}

bool line_is(const struct line *line, const char *directive) {
    return text_equal(line->directive.text, directive);
}

bool scan_is_word(const char *at, const char *word) {
    return scan_word_length(at) == strlen(word) && text_starts_with(at, word);
}

bool line_is_pragma(const struct line *line, const char *name) {
    return line_is(line, "pragma") && scan_is_word(line->operand, name);
}

bool line_opens_guard(const struct line *line) {
    struct line next = *line;
    const size_t length = scan_word_length(line->operand);
    return line_is(line, "ifndef") && scan_line(&next) && line_is(&next, "define") &&
           strncmp(line->operand, next.operand, length) == 0 &&
           strchr("\n/", *skip_blanks(next.operand + length, false));
}

size_t scan_header_length(const char *at) {
    const size_t length = *at == '"' || *at == '<' ? 1 + strcspn(at + 1, "\">\n") : 0;
    return length && at[length] && at[length] != '\n' ? length + 1 : 0;
}

char *line_header(const struct line *line) {
    const size_t length = line_is(line, "include") ? scan_header_length(line->operand) : 0;
    return length ? mem_copy(line->operand + 1, length - 2) : NULL;
}

const char *scan_token_end(const char *at) {
    if (text_starts_with(at, "//"))
        return strchrnul(at, '\n');
    if (text_starts_with(at, "/*"))
        return strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : at + strlen(at);
    if (text_is_word_char(*at))
        return at + scan_word_length(at);
    return *at == '"' || *at == '\'' ? literal_end(at) : at + 1 + text_starts_with(at, "##");
}

const char *scan_skip_space(const char *at) {
    while (isspace((unsigned char)*at) || text_starts_with(at, "//") || text_starts_with(at, "/*"))
        at = scan_token_end(at);
    return at;
}

bool scan_mentions(const char *text, const char *token) {
    if (!text || !strstr(text, token))
        return false;
    for (const char *at = text, *end = NULL; *at; at = end) {
        end = scan_token_end(at);
        if ((size_t)(end - at) == strlen(token) && text_starts_with(at, token))
            return true;
    }
    return false;
}

bool scan_introduces_name(const char *token) {
    static const char *const words[] = {"define", "int",  "unsigned", "long",  "short",
                                        "uint",   "auto", "const",    "float", "double"};
    for (size_t i = 0; i < LENGTH(words); i++)
        if (scan_is_word(token, words[i]))
            return true;
    const size_t length = scan_word_length(token);
    return *token == '.' || (length > 2 && text_starts_with(token + length - 2, "_t"));
}

bool scan_declares(const char *text, const char *name) {
    for (const char *at = scan_skip_space(text), *before = "", *next = NULL; *at;
         before = at, at = next) {
        next = scan_skip_space(scan_token_end(at));
        if (scan_is_word(at, name) &&
            (scan_introduces_name(before) || (*next == '=' && next[1] != '=')))
            return true;
    }
    return false;
}

/* The first name before a parenthesis that is no attribute, such as __launch_bounds__. */
static const char *function_name(const char *at) {
    for (int depth = 0; *at && *at != '{' && *at != ';'; at = scan_token_end(at)) {
        const char *end = scan_token_end(at);
        depth += (*at == '(') - (*at == ')');
        if (!depth && text_is_word_char(*at) && !text_starts_with(at, "__") &&
            end[strspn(end, " \t\n")] == '(')
            return at;
    }
    return NULL;
}

const char **scan_kernels(const char *text, struct arena *arena) {
    const char **names = NULL;
    size_t count = 0;
    for (const char *at = text; *at; at = scan_token_end(at)) {
        const char *name = scan_is_word(at, "__global__") ? function_name(at) : NULL;
        if (name)
            *PUSH(names, count) = arena_own(arena, mem_copy(name, scan_word_length(name)));
    }
    *PUSH(names, count) = NULL;
    return arena_own(arena, names);
}

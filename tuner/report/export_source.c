/* Makes a stand-alone CUDA file fit in a namespace of someone else's program. */
#include <stdlib.h>
#include <string.h>

#include "base/expand.h"
#include "report/export.h"

/* What follows `#word` on this line, or NULL. */
static const char *operand_of(const char *line, const char *word) {
    line += strspn(line, " \t");
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, " \t");
    if (!text_starts_with(line, word) || text_is_word_char(line[strlen(word)]))
        return NULL;
    line += strlen(word);
    return line + strspn(line, " \t");
}

static void add_once(struct text *list, char *lines) {
    if (!strstr(text_view(list), lines))
        text_add(list, lines);
    free(lines);
}

/* It leaves behind any #if that it stood in, so the file may not be there. */
static void add_include(const char *operand, struct text *includes) {
    const int length = 2 + (int)strcspn(operand + 1, "\">\n");
    add_once(includes, text_format("#if __has_include(%.*s)\n#include %.*s\n#endif\n", length,
                                   operand, length, operand));
}

/* The program may have a macro of the same name, and gets it back afterwards. */
static void shield_macro(const char *name, struct text *before, struct text *after) {
    const int length = (int)strcspn(name, " \t(\r\n");
    if (is_standard_macro(name, (size_t)length))
        return;
    add_once(before, text_format("#pragma push_macro(\"%.*s\")\n#undef %.*s\n", length, name,
                                 length, name));
    add_once(after, text_format("#pragma pop_macro(\"%.*s\")\n", length, name));
}

/* Kernels of one name can stand side by side only with C++ linkage. */
static void add_unlinked(const char *line, size_t length, struct text *out) {
    static const char linkage[] = "extern \"C\"";
    const char *at = memmem(line, length, linkage, strlen(linkage)), *rest = line;
    if (at) {
        rest = at + strlen(linkage);
        const bool kernel = text_starts_with(rest, " __global__");
        text_append(out, line, (size_t)(at - line));
        text_add(out, kernel ? "" : "extern \"C++\"");
        rest += kernel;
    }
    text_append(out, rest, length - (size_t)(rest - line));
    text_add(out, "\n");
}

void export_enclose(const char *source, struct text *out, struct text *includes) {
    struct text before = {0}, code = {0}, after = {0};
    for (const char *line = source; *line; line += *line == '\n') {
        const size_t length = strcspn(line, "\n");
        const char *file = operand_of(line, "include"), *macro = operand_of(line, "define");
        if (file && (*file == '<' || *file == '"'))
            add_include(file, includes);
        else
            add_unlinked(line, length, &code);
        if (macro)
            shield_macro(macro, &before, &after);
        line += length;
    }
    text_addf(out, "%s%s%s", text_view(&before), text_view(&code), text_view(&after));
    text_free(&before);
    text_free(&code);
    text_free(&after);
}

static void shield_constants(const char *line, size_t length, struct text *before,
                             struct text *after) {
    for (size_t at = 0, word = 0; at < length; at += MAX(word, 1)) {
        for (word = 0; text_is_word_char(line[at + word]);)
            word++;
        char *name = mem_copy(line + at, word);
        if (strchr(name, '_') && !name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")])
            shield_macro(name, before, after);
        free(name);
    }
}

void export_dispatch(struct text *before, struct text *out, struct text *after) {
    static const char *const files[] = {"contract.h", "similarity.h", "call.h",     "offsets.h",
                                        "inspect.h",  "domain.h",     "place.h",    "routes.h",
                                        "layout.h",   "trust.h",      "forecast.h", "dispatch.h",
                                        "leases.h",   "list.h",       "wiring.h"};
    for (size_t i = 0; i < LENGTH(files); i++) {
        const char *line =
            strstr(template_text(files[i]), "\n#ifndef"); /* past what it says of itself */
        for (size_t length = 0; *line; line += length) {
            length = strcspn(line, "\n") + 1;
            if (*line == '#' || (*line == '\n' && text_ends_with(text_view(out), "\n\n")))
                continue;
            shield_constants(line, length, before, after);
            text_append(out, line, length);
        }
    }
}

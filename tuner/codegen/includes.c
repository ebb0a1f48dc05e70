#include "codegen/includes.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "model/trial.h"

enum { MAX_EXPANDED_BYTES = 64 << 20, MAX_DEPTH = 200 };

const char *const standard_headers[] = {"stdint.h",
                                        "inttypes.h",
                                        "stddef.h",
                                        "math.h",
                                        "float.h",
                                        "limits.h",
                                        "stdio.h",
                                        "stdlib.h",
                                        "string.h",
                                        "assert.h",
                                        "stdbool.h",
                                        "cuda_runtime.h",
                                        "cuda.h",
                                        "cstdint",
                                        "cstddef",
                                        "cmath",
                                        "cfloat",
                                        "climits",
                                        "cstdio",
                                        "cstdlib",
                                        "cstring",
                                        "cassert",
                                        "device_launch_parameters.h",
                                        NULL};

struct directive {
    struct label word;
    const char *operand;
};

static struct directive read_directive(const char *line) {
    line += strspn(line, " \t");
    if (*line != '#')
        return (struct directive){.operand = ""};
    line += 1 + strspn(line + 1, " \t");
    const size_t length = strspn(line, "abcdefghijklmnopqrstuvwxyz");
    return (struct directive){label_format("%.*s", (int)length, line),
                              line + length + strspn(line + length, " \t")};
}

static char *included_name(const struct directive *directive) {
    const char *operand = directive->operand;
    if (!text_equal(directive->word.text, "include") || (*operand != '"' && *operand != '<'))
        return NULL;
    return mem_copy(operand + 1, strcspn(operand + 1, "\">\n"));
}

static char *existing(const char *folder, const char *name) {
    char *path = path_join(folder, name), *real = file_exists(path) ? realpath(path, NULL) : NULL;
    free(path);
    return real;
}

static char *find_local(const struct job *job, const char *includer, const char *name) {
    char *folder = path_folder(includer), *found = existing(folder, name);
    free(folder);
    for (const char **path = job->include_paths; !found && path && *path; path++)
        found = existing(*path, name);
    return found;
}

/* Whether a block comment is open after this line. */
static bool ends_in_comment(const char *line, bool open) {
    for (const char *c = line; *c && *c != '\n'; c++) {
        if (!open && c[0] == '/' && c[1] == '/')
            break;
        if (!open && c[0] == '"')
            c += strcspn(c + 1, "\"\n") + (c[1 + strcspn(c + 1, "\"\n")] == '"');
        else if (text_starts_with(c, open ? "*/" : "/*")) {
            open = !open;
            c++;
        }
    }
    return open;
}

struct expansion {
    const struct job *job;
    struct text out;
    char **settled; /* guarded headers that are certainly in already, and those being read */
    size_t settled_count;
    int depth;
};

static bool is_settled(const struct expansion *expansion, const char *path) {
    for (size_t i = 0; i < expansion->settled_count; i++)
        if (text_equal(expansion->settled[i], path))
            return true;
    return false;
}

static bool expand_text(struct expansion *expansion, const char *path, const char *text,
                        int conditions, gt_error *err);

static bool has_guard(const char *text) {
    const char *first = text[0] == '#' ? text : strstr(text, "\n#");
    return first && text_starts_with(first + (*first == '\n'), "#ifndef");
}

/* `#pragma once` means nothing once a header is pasted in, so it becomes a guard. */
static bool expand_header(struct expansion *expansion, const char *path, int conditions,
                          gt_error *err) {
    if (is_settled(expansion, path))
        return true;
    if (expansion->depth >= MAX_DEPTH || expansion->out.length > MAX_EXPANDED_BYTES)
        return gt_fail(err, "%s: the local headers pass the limit of 64 MiB or %d levels", path,
                       MAX_DEPTH);
    struct text header = {0};
    bool ok = file_read_text(path, MAX_EXPANDED_BYTES, &header, err);
    const char *text = text_view(&header);
    const bool once = strstr(text, "#pragma once"), guarded = has_guard(text);
    const size_t entry = expansion->settled_count;
    *PUSH(expansion->settled, expansion->settled_count) = mem_string(path);
    const struct digest guard = digest_of(text, header.length);
    if (once)
        text_addf(&expansion->out, "#ifndef GT_%.12s\n#define GT_%.12s\n", guard.hex, guard.hex);
    expansion->depth++;
    ok = ok && expand_text(expansion, path, text, conditions - (guarded && !once), err);
    expansion->depth--;
    text_add(&expansion->out, once ? "#endif\n" : "");
    if (conditions > 0 || !(once || guarded))
        expansion->settled[entry][0] = '\0';
    text_free(&header);
    return ok;
}

static bool expand_line(struct expansion *expansion, const char *path, const char *line,
                        const struct directive *directive, int conditions, gt_error *err) {
    char *name = included_name(directive);
    char *local = name ? find_local(expansion->job, path, name) : NULL;
    const bool standard = name && name_position(standard_headers, name) >= 0;
    const bool once =
        text_equal(directive->word.text, "pragma") && text_starts_with(directive->operand, "once");
    const int length = (int)strcspn(line, "\n");
    bool ok = true;
    if (local)
        ok = expand_header(expansion, local, conditions, err);
    else if (standard)
        text_addf(&expansion->out, "#ifndef __CUDACC_RTC__\n%.*s\n#endif\n", length, line);
    else if (!once)
        text_addf(&expansion->out, "%.*s\n", length, line);
    free(name);
    free(local);
    return ok;
}

static const char *next_line(const char *line) {
    const char *end = strchrnul(line, '\n');
    return end + (*end == '\n');
}

static bool expand_text(struct expansion *expansion, const char *path, const char *text,
                        int conditions, gt_error *err) {
    bool in_comment = false;
    for (const char *line = text; *line; line = next_line(line)) {
        const struct directive directive = read_directive(in_comment ? "" : line);
        conditions +=
            text_starts_with(directive.word.text, "if") - text_equal(directive.word.text, "endif");
        if (!expand_line(expansion, path, line, &directive, conditions, err))
            return false;
        in_comment = ends_in_comment(line, in_comment);
    }
    return true;
}

bool includes_expand(const struct job *job, const struct snippet *source, char **expanded,
                     gt_error *err) {
    struct expansion expansion = {.job = job};
    const bool ok = expand_text(&expansion, source->file, source->text, 0, err);
    *expanded = text_take(&expansion.out);
    for (size_t i = 0; i < expansion.settled_count; i++)
        free(expansion.settled[i]);
    free(expansion.settled);
    return ok;
}

void includes_leading(const struct job *job, const struct snippet *source, struct text *out) {
    bool in_comment = false;
    for (const char *line = source->text; *line; line = next_line(line)) {
        const struct directive directive = read_directive(in_comment ? "" : line);
        char *name = included_name(&directive);
        char *local = name ? find_local(job, source->file, name) : NULL;
        const bool other = *directive.word.text && !name;
        if (name && !local && name_position(standard_headers, name) < 0)
            text_addf(out, "#include <%s>\n", name);
        free(name);
        free(local);
        if (other)
            return;
        in_comment = ends_in_comment(line, in_comment);
    }
}

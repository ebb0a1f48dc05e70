#include "generate/includes.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "compile/stand_ins.h"
#include "generate/scan.h"

enum { MAX_EXPANDED_BYTES = 64 << 20, MAX_DEPTH = 200 };

static bool is_standard(const char *header) {
    for (const struct stand_in *stand_in = stand_ins; header && stand_in->header; stand_in++)
        if (text_equal(stand_in->header, header))
            return text_equal(stand_in->file, "std.h");
    return false;
}

static char *existing(const char *folder, const char *name) {
    char *path = path_join(folder, name), *real = file_exists(path) ? realpath(path, NULL) : NULL;
    free(path);
    return real;
}

static char *existing_beside(const char *file, const char *name) {
    char *folder = path_folder(file), *found = existing(folder, name);
    free(folder);
    return found;
}

/* A header that is certainly in already, or is being read. */
struct settled {
    char *path;
    int conditions; /* it is certain only until this many #ifs are no longer open */
};

struct expansion {
    const struct job *job;
    const char *root;
    struct text out;
    struct settled *settled;
    size_t settled_count;
    int depth, conditions;
};

/* In the compiler's order. Only a name in quotes is looked for beside its includer. */
static char *find_local(const struct expansion *expansion, const char *includer,
                        const struct line *line, const char *name) {
    char *found = *line->operand == '"' ? existing_beside(includer, name) : NULL;
    found = found ? found : existing_beside(expansion->root, name);
    for (const char **path = expansion->job->include_paths; !found && path && *path; path++)
        found = existing(*path, name);
    return found;
}

static bool is_settled(const struct expansion *expansion, const char *path) {
    for (size_t i = 0; i < expansion->settled_count; i++)
        if (text_equal(expansion->settled[i].path, path))
            return true;
    return false;
}

static void unsettle(struct settled *settled) {
    free(settled->path);
    settled->path = NULL;
}

static bool opens_condition(const struct line *line) {
    return text_starts_with(line->directive.text, "if");
}

static void follow_conditions(struct expansion *expansion, const struct line *line) {
    const bool ends_branch = line_is(line, "endif") || text_starts_with(line->directive.text, "el");
    for (size_t i = 0; ends_branch && i < expansion->settled_count; i++)
        if (expansion->settled[i].conditions >= expansion->conditions)
            unsettle(&expansion->settled[i]);
    expansion->conditions += opens_condition(line) - line_is(line, "endif");
}

/* The line of the #endif that closes an include guard around all the directives, or 0. */
static int guard_end(const char *text) {
    int depth = 0, end = 0;
    for (struct line line = {.next = text}; scan_line(&line);) {
        if (!depth && *line.directive.text && (end || !line_opens_guard(&line)))
            return 0;
        depth += opens_condition(&line) - line_is(&line, "endif");
        end = line_is(&line, "endif") ? line.number : end;
    }
    return end;
}

static bool says_once(const char *text) {
    for (struct line line = {.next = text}; scan_line(&line);)
        if (line_is_pragma(&line, "once"))
            return true;
    return false;
}

static bool expand_text(struct expansion *expansion, const char *path, const char *text,
                        gt_error *err);

/* `#pragma once` means nothing once a header is pasted in, so it becomes a guard. */
static bool expand_header(struct expansion *expansion, const char *path, const char *text,
                          gt_error *err) {
    const bool once = says_once(text);
    const size_t entry = expansion->settled_count;
    *PUSH(expansion->settled, expansion->settled_count) =
        (struct settled){mem_string(path), expansion->conditions};
    const struct digest guard = digest_of(text, strlen(text));
    if (once)
        text_addf(&expansion->out, "#ifndef GT_%.12s\n#define GT_%.12s\n", guard.hex, guard.hex);
    expansion->depth++;
    const bool ok = expand_text(expansion, path, text, err);
    expansion->depth--;
    text_add(&expansion->out, once ? "#endif\n" : "");
    if (!once && !guard_end(text))
        unsettle(&expansion->settled[entry]);
    return ok;
}

static bool read_header(struct expansion *expansion, const char *path, gt_error *err) {
    if (is_settled(expansion, path))
        return true;
    if (expansion->depth >= MAX_DEPTH || expansion->out.length > MAX_EXPANDED_BYTES)
        return gt_fail(err, "%s: the local headers pass the limit of 64 MiB or %d levels", path,
                       MAX_DEPTH);
    struct text header = {0};
    const bool ok = file_read_text(path, MAX_EXPANDED_BYTES, &header, err) &&
                    expand_header(expansion, path, text_view(&header), err);
    text_free(&header);
    return ok;
}

static bool expand_line(struct expansion *expansion, const char *path, const struct line *line,
                        gt_error *err) {
    char *name = line_header(line);
    char *local = name ? find_local(expansion, path, line, name) : NULL;
    bool ok = true;
    if (line_is(line, "include") && !name)
        ok = gt_fail(err,
                     "%s: '%.*s' names its header by a macro, so edits to it would go unnoticed; "
                     "choose between plain #include lines with #if",
                     path, line->length, line->start);
    else if (local)
        ok = read_header(expansion, local, err);
    else if (is_standard(name))
        text_addf(&expansion->out, "#ifndef __CUDACC_RTC__\n#include <%s>\n#endif\n", name);
    else if (!line_is_pragma(line, "once"))
        text_addf(&expansion->out, "%.*s\n", line->length, line->start);
    if (line->in_comment && (local || is_standard(name) || line_is_pragma(line, "once")))
        text_add(&expansion->out, "/*\n"); /* the line that was replaced opened it */
    free(name);
    free(local);
    return ok;
}

static bool expand_text(struct expansion *expansion, const char *path, const char *text,
                        gt_error *err) {
    const int guard_line = guard_end(text);
    bool at_guard = guard_line;
    for (struct line line = {.next = text}; scan_line(&line);) {
        if (!at_guard && line.number != guard_line)
            follow_conditions(expansion, &line);
        at_guard = at_guard && !*line.directive.text;
        if (!expand_line(expansion, path, &line, err))
            return false;
    }
    return true;
}

bool includes_expand(const struct job *job, const struct snippet *source, char **expanded,
                     gt_error *err) {
    struct expansion expansion = {.job = job, .root = source->file};
    const bool ok = expand_text(&expansion, source->file, source->text, err);
    *expanded = text_take(&expansion.out);
    for (size_t i = 0; i < expansion.settled_count; i++)
        free(expansion.settled[i].path);
    free(expansion.settled);
    return ok;
}

/* A macro that may be meant for the headers after it. */
static bool configures_headers(const struct line *line) {
    static const char *const prefixes[] = {
        "_", "CUB_", "CCCL_", "CUDA_", "LIBCUDACXX_", "THRUST_", "CURAND", "NDEBUG", "QUALIFIERS"};
    for (size_t i = 0; i < LENGTH(prefixes); i++)
        if (text_starts_with(line->operand, prefixes[i]))
            return line_is(line, "define") || line_is(line, "undef");
    return false;
}

void includes_leading(const char *expanded, bool if_found, struct text *out) {
    int conditions = 0; /* those open, less the include guards around them all */
    for (struct line line = {.next = expanded}; scan_line(&line) && !configures_headers(&line);) {
        char *name = conditions ? NULL : line_header(&line);
        if (name && if_found)
            text_addf(out, "#if __has_include(<%s>)\n#include <%s>\n#endif\n", name, name);
        else if (name)
            text_addf(out, "#include <%s>\n", name);
        free(name);
        if (!conditions && line_opens_guard(&line) && !text_starts_with(line.operand, "NDEBUG"))
            scan_line(&line);
        else
            conditions = MAX(conditions + opens_condition(&line) - line_is(&line, "endif"), 0);
    }
}

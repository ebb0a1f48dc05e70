#include "generate/source/headers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "generate/generator.h"
#include "generate/source/lexer.h"

enum { MAX_HEADER_BYTES = 64 << 20, MAX_MACRO_STEPS = 1000 };

static void add_folder_of(struct headers *headers, const struct job *job,
                          const struct snippet *code) {
    if (code->text && (job->generator->wraps_kernel || strstr(code->text, "include")))
        *PUSH(headers->folders, headers->folder_count) =
            arena_own(&headers->arena, path_folder(code->file));
}

static void add_given_macros(const struct job *job, struct text *macros) {
    for (const char **flag = job->flags; flag && *flag; flag++) {
        const char *given = NULL;
        if (text_equal(*flag, "--define-macro"))
            given = flag[1];
        else if (text_starts_with(*flag, "--define-macro="))
            given = strchr(*flag, '=') + 1;
        else if (text_starts_with(*flag, "-D"))
            given = *flag + 2 + ((*flag)[2] == '=');
        const char *equals = given ? strchr(given, '=') : NULL;
        if (equals)
            text_addf(macros, "%.*s %s\n", (int)(equals - given), given, equals + 1);
    }
    for (const struct axis *axis = job->space.axes; axis < job->space.axes + job->space.count;
         axis++)
        for (size_t i = 0; i < axis->count; i++)
            if (axis->values[i].text)
                text_addf(macros, "%s %s\n", axis->name, axis->values[i].text);
}

void headers_open(struct headers *headers, const struct job *job) {
    for (size_t i = 0; i < job->key_count; i++)
        add_folder_of(headers, job, &job->keys[i].value);
    add_folder_of(headers, job, &job->reference_source);
    if (job->compiler) {
        headers->quoted_only = headers->folder_count;
        headers->anchor = arena_own(&headers->arena, realpath(".", NULL));
    }
    for (const char **path = job->include_paths; path && *path; path++)
        *PUSH(headers->folders, headers->folder_count) = *path;
    add_given_macros(job, &headers->macros);
}

void headers_close(struct headers *headers) {
    free(headers->folders);
    free(headers->files);
    text_free(&headers->macros);
    arena_free(&headers->arena);
}

static const char *existing(struct headers *headers, const char *folder, const char *spelled) {
    char *name = mem_copy(spelled + 1, scan_header_length(spelled) - 2);
    char *path = path_join(folder, name);
    free(name);
    if (file_exists(path))
        return arena_own(&headers->arena, path);
    free(path);
    return NULL;
}

static const char *beside(struct headers *headers, const char *file, const char *spelled) {
    return existing(headers, arena_own(&headers->arena, path_folder(file)), spelled);
}

const char *headers_find(struct headers *headers, const char *spelled, const char *includer,
                         bool next) {
    const char *found = *spelled == '"' && !next ? beside(headers, includer, spelled) : NULL;
    size_t first = *spelled == '"' ? 0 : headers->quoted_only;
    for (size_t i = 0; next && i < headers->folder_count; i++)
        if (text_equal(existing(headers, headers->folders[i], spelled), includer))
            first = i + 1;
    for (size_t i = first; !found && i < headers->folder_count; i++)
        found = existing(headers, headers->folders[i], spelled);
    return found;
}

const char *headers_find_for_script(struct headers *headers, const char *spelled,
                                    const char *file) {
    const char *found =
        *spelled == '"' || !headers->quoted_only ? beside(headers, file, spelled) : NULL;
    found = found ? found : headers_find(headers, spelled, file, false);
    return found || *spelled != '"' ? found : existing(headers, ".", spelled);
}

const char *headers_anchored(const struct headers *headers, const char *path, struct arena *arena) {
    return headers->anchor ? arena_own(arena, path_join(headers->anchor, path)) : path;
}

struct meanings {
    const char **items;
    size_t count;
    int steps;
};

/* Every definition counts, since it takes a preprocessor to tell which of them holds. */
static bool add_meanings(struct headers *headers, const char *operand, struct meanings *meanings) {
    operand += strspn(operand, " \t");
    const size_t spelled = scan_header_length(operand), name = scan_word_length(operand);
    if (spelled) {
        const char *header = arena_own(&headers->arena, mem_copy(operand, spelled));
        for (size_t i = 0; i < meanings->count; i++)
            if (text_equal(meanings->items[i], header))
                return true;
        *PUSH(meanings->items, meanings->count) = header;
        return true;
    }
    const char *rest = operand + name + strspn(operand + name, " \t");
    const bool is_whole =
        strchr(")\n", *rest) || text_starts_with(rest, "//") || text_starts_with(rest, "/*");
    if (!name || !is_whole || ++meanings->steps > MAX_MACRO_STEPS)
        return false;
    for (const char *line = text_view(&headers->macros); *line; line = strchr(line, '\n') + 1) {
        if (scan_word_length(line) != name || strncmp(line, operand, name) != 0)
            continue;
        if (!add_meanings(headers, line + name, meanings))
            return false;
    }
    return true;
}

const char **headers_meant(struct headers *headers, const char *operand) {
    struct meanings meanings = {0};
    const bool known = add_meanings(headers, operand, &meanings);
    *PUSH(meanings.items, meanings.count) = NULL;
    arena_own(&headers->arena, meanings.items);
    return known ? meanings.items : NULL;
}

static struct timespec changed_at(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ctim : (struct timespec){0};
}

bool headers_read(struct headers *headers, const char *path, const char **text, gt_error *err) {
    for (size_t i = 0; i < headers->file_count; i++)
        if (text_equal(headers->files[i].path, path)) {
            *text = headers->files[i].text;
            return true;
        }
    const struct timespec changed = changed_at(path);
    struct text contents = {0};
    const bool ok = file_read_text(path, MAX_HEADER_BYTES, &contents, err);
    *text = arena_string(&headers->arena, text_view(&contents));
    *PUSH(headers->files, headers->file_count) = (struct header_file){path, *text, changed};
    text_free(&contents);
    return ok;
}

bool headers_unchanged(const struct headers *headers, gt_error *err) {
    for (size_t i = 0; i < headers->file_count; i++) {
        const struct header_file *file = &headers->files[i];
        const struct timespec changed = changed_at(file->path);
        if (changed.tv_sec == file->changed.tv_sec && changed.tv_nsec == file->changed.tv_nsec)
            continue;
        struct text now = {0};
        const bool same =
            file_read_text(file->path, MAX_HEADER_BYTES, &now, err) &&
            (text_equal(text_view(&now), file->text) ||
             gt_fail(err, "%s changed while it was being compiled; start again", file->path));
        text_free(&now);
        if (!same)
            return false;
    }
    return true;
}

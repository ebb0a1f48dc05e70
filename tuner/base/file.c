#include "base/file.h"

#include <errno.h>
#include <iconv.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"

/* Set only by the command line, before it reads anything. */
static struct {
    struct stat status;
    bool exists, was_read;
} watched;

static bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

void file_watch(const char *path) {
    watched.exists = stat(path, &watched.status) == 0 && S_ISREG(watched.status.st_mode);
    watched.was_read = false;
}

bool file_watched_was_read(void) {
    return watched.was_read;
}

bool file_open(const char *path, FILE **file, gt_error *err) {
    struct stat status;
    *file = fopen(path, "rbe");
    if (!*file)
        return gt_fail(err, "cannot read %s: %s", path, strerror(errno));
    if (watched.exists && fstat(fileno(*file), &status) == 0 && same_file(&status, &watched.status))
        watched.was_read = true;
    return true;
}

bool file_exists(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

bool file_read(const char *path, size_t max_bytes, struct text *contents, gt_error *err) {
    FILE *file = NULL;
    if (!file_open(path, &file, err))
        return false;
    char chunk[16384];
    size_t got = 0;
    do {
        got = fread(chunk, 1, sizeof chunk, file);
        text_append(contents, chunk, got);
    } while (got == sizeof chunk && contents->length <= max_bytes);
    const int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (cause)
        return gt_fail(err, "cannot read %s: %s", path, strerror(cause));
    return contents->length <= max_bytes || gt_fail(err, "%s is larger than the limit of %s", path,
                                                    label_bytes((double)max_bytes).text);
}

static bool decode_utf16(const char *path, struct text *contents, gt_error *err) {
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)decoder == -1)
        return gt_fail(err, "%s is UTF-16, which this system cannot convert (%s); save it as UTF-8",
                       path, strerror(errno));
    size_t left = contents->length, room = 2 * left;
    struct text decoded = {mem_alloc(room + 1, 1), 0, room + 1};
    char *from = contents->data, *to = decoded.data;
    const bool ok = iconv(decoder, &from, &left, &to, &room) != (size_t)-1;
    iconv_close(decoder);
    decoded.length = (size_t)(to - decoded.data);
    text_free(contents);
    *contents = decoded;
    return ok || gt_fail(err, "%s is damaged UTF-16; save it as UTF-8", path);
}

bool file_clean_text(const char *path, struct text *contents, gt_error *err) {
    const char *start = text_view(contents);
    if ((text_starts_with(start, "\xff\xfe") || text_starts_with(start, "\xfe\xff")) &&
        !decode_utf16(path, contents, err))
        return false;
    if (strlen(text_view(contents)) != contents->length)
        return gt_fail(err, "%s is not text (it holds a NUL byte); save it as UTF-8", path);
    if (*text_view(contents) == '\033')
        return gt_fail(err,
                       "%s starts with an escape character, as a terminal's colours and compiled "
                       "Lua do; save it as plain text",
                       path);
    size_t kept = 0;
    char *data = contents->data;
    for (size_t i = text_starts_with(text_view(contents), "\xef\xbb\xbf") ? 3 : 0;
         i < contents->length; i++)
        if (data[i] != '\r')
            data[kept++] = data[i];
        else if (data[i + 1] != '\n')
            data[kept++] = '\n';
    contents->length = kept;
    text_add(contents, "");
    return true;
}

bool file_read_text(const char *path, size_t max_bytes, struct text *contents, gt_error *err) {
    return file_read(path, max_bytes, contents, err) && file_clean_text(path, contents, err);
}

static bool write_whole(const char *path, const void *data, size_t bytes) {
    FILE *file = fopen(path, "wbe");
    if (!file)
        return false;
    const bool written = fwrite(data, 1, bytes, file) == bytes;
    return (fclose(file) == 0) & written;
}

bool file_write(const char *path, const void *data, size_t bytes, gt_error *err) {
    struct stat status; /* renaming would replace a link or a device, such as /dev/stdout */
    const bool special = lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
    char *draft = text_format("%s.%ld.tmp", path, (long)getpid());
    const bool ok = special ? write_whole(path, data, bytes)
                            : write_whole(draft, data, bytes) && rename(draft, path) == 0;
    if (!ok) {
        error_set(err, ERROR_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
        unlink(draft);
    }
    free(draft);
    return ok;
}

bool file_make_parents(const char *path, gt_error *err) {
    char *copy = mem_string(path);
    bool ok = true;
    for (char *slash = strchr(copy, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (*copy && mkdir(copy, 0777) != 0 && errno != EEXIST)
            ok = gt_fail(err, "cannot create the folder %s: %s", copy, strerror(errno));
        else if (file_exists(copy))
            ok = gt_fail(err, "cannot create the folder %s: a file has that name", copy);
        *slash = '/';
    }
    free(copy);
    return ok;
}

char *path_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? mem_copy(path, MAX((size_t)(slash - path), 1)) : mem_string(".");
}

char *path_join(const char *folder, const char *path) {
    const bool alone = path[0] == '/' || text_equal(folder, ".");
    return alone ? mem_string(path) : text_format("%s/%s", folder, path);
}

const char *path_base(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_resolve(const char *path) {
    enum { MAX_LINKS = 40 }; /* as in Linux */
    struct arena arena = {0};
    char target[PATH_MAX];
    ssize_t length = 0;
    for (int i = 0; i < MAX_LINKS && (length = readlink(path, target, sizeof target - 1)) > 0;
         i++) {
        target[length] = '\0';
        path = arena_own(&arena, path_join(arena_own(&arena, path_folder(path)), target));
    }
    const char *folder = realpath(arena_own(&arena, path_folder(path)), target);
    char *resolved = folder ? path_join(folder, path_base(path)) : mem_string(path);
    arena_free(&arena);
    return resolved;
}

const char *env_value(const char *variable) {
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

char *path_xdg(const char *variable, const char *fallback, const char *leaf) {
    const char *folder = env_value(variable), *home = env_value("HOME");
    if (folder)
        return text_format("%s/%s", folder, leaf);
    return home ? text_format("%s/%s/%s", home, fallback, leaf) : NULL;
}

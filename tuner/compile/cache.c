#include "compile/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "compile/cache_folder.h"

enum {
    DEFAULT_LIMIT_MB = 1024,
    MAX_MODULE_BYTES = 1 << 30,
    SLOT_DIGITS = sizeof(struct digest) - 1
};
static const char suffix[] = ".module";

void cache_open(struct cache *cache) {
    *cache = (struct cache){.folder = cache_folder()};
}

static char *entry_path(const struct cache *cache, const char *key) {
    return text_format("%s/%.*s%s", cache->folder, SLOT_DIGITS, key, suffix);
}

bool cache_has(const struct cache *cache, const char *key) {
    char *path = cache->folder ? entry_path(cache, key) : NULL;
    const bool has = path && access(path, R_OK) == 0;
    free(path);
    return has;
}

struct module *cache_load(const struct cache *cache, const char *key) {
    if (!cache->folder)
        return NULL;
    char *path = entry_path(cache, key);
    struct text packed = {0};
    gt_error ignored = {0};
    if (file_read(path, MAX_MODULE_BYTES, &packed, &ignored))
        utimensat(AT_FDCWD, path, NULL, 0);
    error_clear(&ignored);
    free(path);
    return module_unpack(&packed);
}

/* One file, with a hard link for each further variant where the file system has them. */
void cache_store(struct cache *cache, const struct module *module) {
    if (!cache->folder)
        return;
    char *first = entry_path(cache, module->entries[0].key);
    bool ok = file_make_parents(first, &cache->trouble);
    for (size_t i = 0; ok && i < module->entry_count; i++) {
        char *path = entry_path(cache, module->entries[i].key);
        if (i == 0 || (!text_equal(module->entries[i].key, module->entries[i - 1].key) &&
                       link(first, path) != 0))
            ok = file_write(path, module->packed.data, module->packed.length, &cache->trouble);
        free(path);
    }
    cache->grown |= ok;
    free(first);
}

struct entry {
    char *name;
    time_t used;
    int64_t bytes;
};

static int newest_first(const void *a, const void *b) {
    return ORDER(((const struct entry *)b)->used, ((const struct entry *)a)->used);
}

/* An entry, or the draft of one that a killed process left. The folder may hold others' files. */
static bool is_ours(const char *name) {
    const size_t digits = strspn(name, "0123456789abcdef");
    return digits == SLOT_DIGITS && text_starts_with(name + digits, suffix);
}

static void prune(DIR *folder, int64_t limit_bytes) {
    struct entry *entries = NULL;
    size_t count = 0;
    struct stat status;
    for (const struct dirent *file = readdir(folder); file; file = readdir(folder))
        if (is_ours(file->d_name) && fstatat(dirfd(folder), file->d_name, &status, 0) == 0)
            *PUSH(entries, count) = (struct entry){mem_string(file->d_name), status.st_mtime,
                                                   status.st_size / MAX((off_t)status.st_nlink, 1)};
    mem_sort(entries, count, sizeof *entries, newest_first);
    for (size_t i = 0; i < count; i++) {
        limit_bytes -= entries[i].bytes;
        if (limit_bytes < 0)
            unlinkat(dirfd(folder), entries[i].name, 0);
        free(entries[i].name);
    }
    free(entries);
}

void cache_close(struct cache *cache) {
    DIR *folder = cache->grown ? opendir(cache->folder) : NULL;
    if (folder) {
        const char *limit = env_value("GRIDTUNE_CACHE_MB");
        char *end = NULL;
        const double megabytes = limit ? strtod(limit, &end) : 0;
        const bool given = limit && !*end && megabytes >= 0 && megabytes < 1e9;
        prune(folder, (int64_t)((given ? megabytes : DEFAULT_LIMIT_MB) * (1 << 20)));
        closedir(folder);
    }
    free(cache->folder);
    error_clear(&cache->trouble);
}

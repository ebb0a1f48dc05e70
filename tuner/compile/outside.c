/* nvcc says where it searches, and what it read for one config. NVRTC can say neither, but searches
 * only where it is told. Other configs and GPUs may take other branches, so every #include of the
 * user's headers is followed too, whatever its condition. */
#include "compile/outside.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/expand.h"
#include "base/file.h"
#include "base/index.h"
#include "compile/offline.h"
#include "compile/stand_ins.h"
#include "compile/target.h"
#include "generate/source/lexer.h"

struct folder {
    const char *path, *real;
    bool is_system, quoted_only;
};

struct walk {
    struct headers *headers;
    bool by_nvcc;
    struct folder *folders; /* in the order of the search */
    size_t folder_count;
    struct header_file *queued; /* to be scanned; a stand-in has no path */
    size_t queued_count;
    struct index seen;
    struct text found; /* a line for each thing of the user's */
    struct hash system;
    struct arena arena;
};

static bool holds(struct walk *walk, const char *folder, const char *file) {
    return file_exists(arena_own(&walk->arena, path_join(folder, file)));
}

static void add_folder(struct walk *walk, const char *path, bool is_system, bool quoted_only) {
    const char *real = arena_own(&walk->arena, realpath(path, NULL));
    if (real)
        *PUSH(walk->folders, walk->folder_count) =
            (struct folder){path, real, is_system, quoted_only};
}

/* A file belongs to the innermost folder that holds it. */
static bool is_system(const struct walk *walk, const char *real) {
    size_t longest = 0;
    bool system = false;
    for (const struct folder *f = walk->folders; f < walk->folders + walk->folder_count; f++) {
        const size_t length = strlen(f->real);
        if (length >= longest && text_starts_with(real, f->real) && real[length] == '/') {
            system = f->is_system;
            longest = length;
        }
    }
    return system;
}

static bool is_new(struct walk *walk, const char *name) {
    struct hash hash = hash_start();
    hash_string(&hash, name);
    const bool seen = index_find(&walk->seen, hash.low, NULL);
    index_put(&walk->seen, hash.low, 0);
    return !seen;
}

static void queue(struct walk *walk, const char *path, const char *text) {
    *PUSH(walk->queued, walk->queued_count) = (struct header_file){.path = path, .text = text};
}

/* The toolkit's headers come to many megabytes, of which only these lines matter. */
static bool queue_directives(struct walk *walk, const char *path, size_t bytes, gt_error *err) {
    struct text contents = {0}, kept = {0};
    const bool ok = file_read(path, bytes, &contents, err);
    char *rest = contents.data;
    for (const char *line = NULL; (line = strsep(&rest, "\n"));)
        if (line[strspn(line, " \t")] == '#' && strstr(line, "include"))
            text_addf(&kept, "%s\n", line);
    queue(walk, path, arena_own(&walk->arena, text_take(&kept)));
    text_free(&contents);
    return ok;
}

static bool visit(struct walk *walk, const char *path, gt_error *err) {
    const char *real = arena_own(&walk->arena, realpath(path, NULL)), *text = NULL;
    struct stat status;
    if (!real || !is_new(walk, real) || stat(real, &status) != 0)
        return true;
    if (!is_system(walk, real)) {
        if (!headers_read(walk->headers, arena_string(&walk->headers->arena, path), &text, err))
            return false;
        text_addf(&walk->found, "%s %s\n", path_base(path), digest_of(text, strlen(text)).hex);
        queue(walk, path, text);
        return true;
    }
    const int64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    hash_bytes(&walk->system, facts, sizeof facts);
    return walk->by_nvcc || queue_directives(walk, path, (size_t)status.st_size, err);
}

/* With `every`, as for #include_next, the search does not end at the first. */
static bool follow(struct walk *walk, const char *includer, const char *spelled, bool every,
                   gt_error *err) {
    const char *name = arena_own(&walk->arena, mem_copy(spelled + 1, strlen(spelled) - 2));
    /* Most are included many times over. */
    if (*spelled == '<' && !every && !is_new(walk, spelled))
        return true;
    for (size_t i = *spelled != '"' || !includer; i <= walk->folder_count; i++) {
        const struct folder *folder = i ? &walk->folders[i - 1] : NULL;
        const char *path = arena_own(
            &walk->arena,
            path_join(i ? folder->path : arena_own(&walk->arena, path_folder(includer)), name));
        if ((i && folder->quoted_only && *spelled != '"') || !file_exists(path))
            continue;
        if (!visit(walk, path, err))
            return false;
        if (!every)
            break;
    }
    for (const struct stand_in *s = stand_ins; !walk->by_nvcc && s->header; s++)
        if (text_equal(s->header, name) && is_new(walk, s->file))
            queue(walk, NULL, template_text(s->file));
    return true;
}

static bool follow_operand(struct walk *walk, const char *includer, const char *operand, bool every,
                           gt_error *err) {
    for (const char **meant = headers_meant(walk->headers, operand); meant && *meant; meant++)
        if (!follow(walk, includer, *meant, every, err))
            return false;
    return true;
}

static bool scan(struct walk *walk, const char *path, const char *text, gt_error *err) {
    static const char question[] = "__has_include";
    bool ok = true;
    for (struct line line = {.next = text}; ok && scan_line(&line);) {
        const char *end = line.start + line.length, *at = line.operand;
        const char *value = scan_skip_space(at + scan_word_length(at));
        if (line_is(&line, "define") && path && value < end && scan_header_length(value))
            text_addf(&walk->headers->macros, "%.*s\n", (int)(end - at), at);
        if (text_starts_with(line.directive.text, "include") || line_is(&line, "import"))
            ok = follow_operand(walk, path, at, line_is(&line, "include_next"), err);
        while (ok && at < end &&
               (at = memmem(at, (size_t)(end - at), question, strlen(question)))) {
            at += scan_word_length(at);
            ok = follow_operand(walk, path, at + strspn(at, " \t("), false, err);
        }
    }
    return ok;
}

static bool scan_queued(struct walk *walk, gt_error *err) {
    while (walk->queued_count) {
        const struct header_file file = walk->queued[--walk->queued_count];
        if (!scan(walk, file.path, file.text, err))
            return false;
    }
    return true;
}

/* The host's preprocessor lists its folders. Its own begin with that of the C++ library, but what
 * is in /usr/local/include was put there by hand. */
static void read_search_list(struct walk *walk, const char *log) {
    char *rest = arena_string(&walk->arena, strstr(log, "#include \"...\" search starts here:"));
    bool quoted_only = true, is_hosts = false;
    for (const char *line = NULL; (line = strsep(&rest, "\n")) && strchr("# ", *line) && *line;) {
        quoted_only &= !text_starts_with(line, "#include <");
        if (*line++ != ' ')
            continue;
        is_hosts |= holds(walk, line, "cstddef");
        const bool is_toolkits =
            holds(walk, line, "cuda_runtime.h") ||
            (text_ends_with(line, "/cccl") && holds(walk, line, "../cuda_runtime.h"));
        add_folder(walk, line, is_toolkits || (is_hosts && !text_equal(line, "/usr/local/include")),
                   quoted_only);
    }
}

/* A make rule, with each file after the first on an indented line. */
static bool visit_dependencies(struct walk *walk, const char *log, gt_error *err) {
    for (const char *at = log; (at = strstr(at, " \\\n    /"));) {
        struct text path = {0};
        for (at = strchr(at, '/'); *at && *at != '\n' && !text_starts_with(at, " \\\n"); at++)
            text_append(&path, at += text_starts_with(at, "\\ "), 1);
        if (!visit(walk, arena_own(&walk->arena, text_take(&path)), err))
            return false;
    }
    return true;
}

/* The choice of a host compiler is like that of a toolkit. A word may name a file of options. */
static void count_variable(struct walk *walk, const char *variable) {
    char *rest = arena_string(&walk->arena, env_value(variable));
    for (const char *word = NULL, *previous = ""; (word = strsep(&rest, " \t\n"));) {
        const char *named = strchr(word, '=') ? strchr(word, '=') + 1 : word;
        const char *option = *word == '-' ? word : previous;
        previous = !*word ? previous : named == word ? word : "";
        if (!*word || strstr(option, "-ccbin") || strstr(option, "-compiler-bindir") ||
            strstr(option, "-allow-unsupported-compiler"))
            continue;
        struct text contents = {0};
        gt_error none = {0};
        file_read(named, 1 << 20, &contents, &none);
        text_addf(&walk->found, "%s %s %s\n", variable, word, text_view(&contents));
        error_clear(&none);
        text_free(&contents);
    }
}

static bool walk_with_nvcc(struct walk *walk, const struct codegen *codegen,
                           const struct nvcc *nvcc, gt_error *err) {
    static const char *const variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",
                                            "CUDAFE_FLAGS", "PTXAS_FLAGS"};
    for (size_t i = 0; i < LENGTH(variables); i++)
        count_variable(walk, variables[i]);
    const char *log = arena_own(&walk->arena, offline_survey(nvcc, codegen));
    read_search_list(walk, log);
    return scan_queued(walk, err) && visit_dependencies(walk, log, err) && scan_queued(walk, err);
}

static bool walk_with_nvrtc(struct walk *walk, const struct nvrtc *nvrtc, gt_error *err) {
    for (size_t i = 0; i < walk->headers->folder_count; i++)
        add_folder(walk, walk->headers->folders[i], false, false);
    for (size_t i = 0; i < nvrtc->folder_count; i++)
        add_folder(walk, nvrtc->folders[i], true, false);
    return scan_queued(walk, err);
}

/* The script's code, with its local headers in place. False if it includes nothing more. */
static bool queue_script(struct walk *walk, const struct codegen *codegen) {
    const struct job *job = codegen->job;
    for (size_t i = 0; i < walk->headers->file_count; i++)
        is_new(walk, arena_own(&walk->arena, realpath(walk->headers->files[i].path, NULL)));
    for (size_t i = 0; i <= job->key_count + 1; i++) {
        const struct snippet *code = i < job->key_count    ? &job->keys[i].value
                                     : i == job->key_count ? &job->reference_source
                                                           : &codegen->forced;
        const char *text = code->expanded ? code->expanded : code->text;
        if (text && (strstr(text, "include") || strstr(text, "import")))
            queue(walk, code->file, text);
    }
    return walk->queued_count;
}

static void extend(struct digest *digest, const char *found) {
    struct hash hash = hash_start();
    hash_string(&hash, digest->hex);
    hash_string(&hash, found);
    *digest = hash_digest(&hash);
}

bool outside_count(struct codegen *codegen, int driver_version, gt_error *err) {
    const struct job *job = codegen->job;
    struct walk walk = {&codegen->headers, job->compiler, .system = hash_start()};
    struct nvrtc nvrtc = {0};
    gt_error absent = {0}; /* whoever needs to compile will say so */
    bool ok = true;
    if ((queue_script(&walk, codegen) || job->compiler) &&
        compilers_open(&nvrtc, job, driver_version, 0, &absent))
        ok = job->compiler ? walk_with_nvcc(&walk, codegen, &nvrtc.nvcc, err)
                           : walk_with_nvrtc(&walk, &nvrtc, err);
    if (walk.found.length) {
        extend(&codegen->definition, walk.found.data);
        extend(&codegen->lineage, walk.found.data);
    }
    codegen->system = hash_digest(&walk.system);
    error_clear(&absent);
    nvrtc_close(&nvrtc);
    free(walk.folders);
    free(walk.queued);
    index_free(&walk.seen);
    text_free(&walk.found);
    arena_free(&walk.arena);
    return ok;
}

/* A lock on the file orders the processes. Each reads what the others have added before it adds a
 * line, so a call is there once. */
#include "runtime/record.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "db/strides.h"
#include "model/signature.h"
#include "runtime/runtime.h"

enum { MAX_UNSAVED = 4096 };

struct recorder {
    struct recorder *next;
    char *path;
    struct index calls; /* that this process has seen, by a hash that is quick to work out */
    struct index lines; /* of the file, as far as it has been read */
    off_t read_bytes;
    ino_t inode;
    char **unsaved; /* lines that could not be written yet */
    size_t unsaved_count;
};

struct note {
    struct recorder *recorder;
    const struct lookup *lookup; /* NULL if nothing of the kind was tuned */
    const struct call *call;
    const char *name, *types;
    struct mode mode;
    const gt_array *arrays; /* if their types are not the lookup's */
    uint64_t key;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct recorder *recorders;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void drop_lock(void) {
    pthread_mutex_unlock(&lock);
}

/* Or a child could start with the lock of a thread that it does not have. */
static void watch_forks(void) {
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

/* The path is absolute, since the program may change its folder. */
static bool find_or_add(void *context, gt_error *err) {
    (void)err;
    struct recorder **found = context;
    char *folder = getcwd(NULL, 0);
    char *path = path_join(folder ? folder : ".", env_value("GRIDTUNE_RECORD"));
    free(folder);
    for (*found = recorders; *found && !text_equal((*found)->path, path);)
        *found = (*found)->next;
    if (*found)
        free(path);
    else
        *found = recorders = mem_copy(&(struct recorder){recorders, .path = path}, sizeof **found);
    return true;
}

struct recorder *recorder_find(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct recorder *found = NULL;
    if (!env_value("GRIDTUNE_RECORD"))
        return NULL;
    pthread_once(&once, watch_forks);
    take_lock();
    status_protect(find_or_add, &found);
    drop_lock();
    return found;
}

static uint64_t mark_text(uint64_t mark, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        mark = mark_add(mark, (unsigned char)text[i]);
    return mark_add(mark, length);
}

static uint64_t mark_string(uint64_t mark, const char *text) {
    return mark_text(mark, text, text ? strlen(text) : 0);
}

static uint64_t mark_line(const char *line) {
    return mark_text(1, line, strcspn(line, "\r\n"));
}

static char *signature_of_note(const struct note *note) {
    struct argument arguments[MAX_ARGUMENTS];
    const gt_array *array = note->arrays;
    for (size_t i = 0; i < note->lookup->argument_count; i++) {
        arguments[i] = note->lookup->arguments[i];
        const char *type = array && arguments[i].role != ROLE_CONSTANT ? array++->type : NULL;
        arguments[i].type = type ? type_named(type) : arguments[i].type;
    }
    return signature_of(arguments, note->lookup->argument_count);
}

static void add_field(struct text *line, const char *key, const char *value) {
    if (!value || !*value)
        return;
    text_addf(line, ", \"%s\": ", key);
    text_add_json(line, value);
}

static char *line_of(const struct note *note) {
    const struct contract *contract = note->lookup ? note->lookup->table.contract : NULL;
    const struct size size = note->call->size;
    struct text line = {0};
    char *signature = contract ? signature_of_note(note) : NULL;
    char *strides = contract && note->call->args ? strides_json(contract, note->call) : NULL;
    text_add(&line, "{\"kernel\": ");
    text_add_json(&line, note->name);
    add_field(&line, "signature", signature);
    add_field(&line, "types", note->types);
    for (int d = 0; d < MAX(size_rank(size), contract ? contract->rank : 0); d++)
        text_addf(&line, "%s%" PRId64, d ? ", " : ", \"size\": [", size.dim[d]);
    text_add(&line, "]");
    if (strides && *strides)
        text_addf(&line, ", \"strides\": %s", strides);
    add_field(&line, "mode", mode_name(note->mode));
    text_add(&line, "}\n");
    free(signature);
    free(strides);
    return text_take(&line);
}

static bool fail_file(const struct recorder *recorder, const char *cause, gt_error *err) {
    return gt_fail(err, "GRIDTUNE_RECORD: cannot note calls in %s: %s", recorder->path, cause);
}

/* Reads the lines that are new to this process, and says whether the last lacks its end. */
static bool catch_up(struct recorder *recorder, int file, bool *open_ended, gt_error *err) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    if (status.st_ino != recorder->inode || status.st_size < recorder->read_bytes) {
        index_free(&recorder->lines);
        recorder->lines = (struct index){0};
        recorder->read_bytes = 0;
        recorder->inode = status.st_ino;
    }
    const size_t bytes = (size_t)(status.st_size - recorder->read_bytes);
    char *text = mem_alloc(bytes + 1, 1);
    bool ok = pread(file, text, bytes, recorder->read_bytes) >= 0 ||
              fail_file(recorder, strerror(errno), err);
    const char *line = text + (text_starts_with(text, "\xef\xbb\xbf") ? 3 : 0);
    line += strspn(line, " \t\r\n");
    if (ok && !recorder->read_bytes && line < text + bytes && *line != '{')
        ok = fail_file(recorder, "it holds something else; name another file", err);
    for (; ok && line < text + bytes; line += strcspn(line, "\n") + 1)
        index_put(&recorder->lines, mark_line(line), 0);
    *open_ended = bytes && text[bytes - 1] != '\n';
    const char *last_end = memrchr(text, '\n', bytes);
    recorder->read_bytes += ok && last_end ? last_end + 1 - text : 0;
    free(text);
    return ok;
}

/* Unlike write, pwrite reaches no terminal or pipe, so the library still cannot print. */
static bool write_unsaved(struct recorder *recorder, int file, gt_error *err) {
    bool open_ended = false;
    while (flock(file, LOCK_EX) != 0 && errno == EINTR) /* without locks, a line may repeat */
        continue;
    if (!catch_up(recorder, file, &open_ended, err))
        return false;
    struct text fresh = {0};
    for (size_t i = 0; i < recorder->unsaved_count; i++)
        if (!index_find(&recorder->lines, mark_line(recorder->unsaved[i]), NULL))
            text_addf(&fresh, "%s%s", open_ended && !fresh.length ? "\n" : "",
                      recorder->unsaved[i]);
    const ssize_t written =
        fresh.length ? pwrite(file, fresh.data, fresh.length, lseek(file, 0, SEEK_END)) : 0;
    const bool ok = written == (ssize_t)fresh.length ||
                    fail_file(recorder, strerror(written < 0 ? errno : ENOSPC), err);
    text_free(&fresh);
    while (ok && recorder->unsaved_count)
        free(recorder->unsaved[--recorder->unsaved_count]);
    return ok;
}

struct saving {
    const struct note *note;
    int file; /* closed by the caller, so that not even a lack of memory leaves it locked */
};

static bool save(void *context, gt_error *err) {
    struct saving *saving = context;
    struct recorder *recorder = saving->note->recorder;
    if (recorder->unsaved_count == MAX_UNSAVED)
        free(recorder->unsaved[--recorder->unsaved_count]);
    char *line = line_of(saving->note);
    recorder->unsaved = mem_resize(recorder->unsaved, recorder->unsaved_count + 1, sizeof line);
    recorder->unsaved[recorder->unsaved_count++] = line;
    index_put(&recorder->calls, saving->note->key, 0);
    if (!file_make_parents(recorder->path, err))
        return gt_fail_within(err, "GRIDTUNE_RECORD");
    saving->file = open(recorder->path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    return saving->file < 0 ? fail_file(recorder, strerror(errno), err)
                            : write_unsaved(recorder, saving->file, err);
}

/* A call that was seen before costs a hash and a lock. */
static void take_note(struct note *note) {
    const struct call *call = note->call;
    struct saving saving = {note, -1};
    if (!call->elements)
        return;
    note->key = mark_string(mark_string(note->key, note->name), note->types);
    note->key = mark_string(note->key, mode_name(note->mode));
    for (int d = 0; d < MAX_RANK; d++)
        note->key = mark_add(note->key, (uint64_t)call->size.dim[d]);
    if (note->lookup)
        note->key = mark_string(note->key, note->lookup->series.signature);
    if (note->lookup && call->args)
        note->key = mark_add(note->key, call_marks(note->lookup->table.contract, call).strides);
    take_lock();
    if (!index_find(&note->recorder->calls, note->key, NULL))
        status_protect(save, &saving);
    if (saving.file >= 0)
        close(saving.file);
    drop_lock();
}

void record_call(struct recorder *recorder, const struct lookup *lookup, const struct call *call) {
    if (lookup->host.foreign ||
        !place_is_exact(&lookup->table, call, dispatch_place(&lookup->table, call)))
        take_note(&(struct note){recorder, lookup, call, lookup->series.name,
                                 .mode = lookup->series.mode});
}

void record_retyped(struct recorder *recorder, const struct lookup *lookup, const struct call *call,
                    const gt_array *arrays) {
    struct note note = {recorder, lookup, call, lookup->series.name, NULL, lookup->series.mode,
                        arrays,   1};
    for (size_t i = 0; i < lookup->argument_count; i++)
        if (lookup->arguments[i].role != ROLE_CONSTANT)
            note.key = mark_string(note.key, arrays++->type);
    take_note(&note);
}

void record_unknown(struct recorder *recorder, const char *name, const gt_options *options,
                    struct size size) {
    const struct call call = {size, .elements = size_elements(size)};
    take_note(&(struct note){recorder, NULL, &call, name, options->types,
                             .mode = {options->warm, options->chained}});
}

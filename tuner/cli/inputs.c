/* Opens what several commands work on. */
#include <sys/stat.h>

#include "base/file.h"
#include "cli/cli.h"
#include "cuda/cards.h"
#include "exchange/read.h"
#include "lua/script.h"

static bool check_is_script(const char *path, gt_error *err) {
    if (text_ends_with(path, ".cu") || text_ends_with(path, ".cuh"))
        return gt_fail(err, "%s is CUDA; name it in a Lua script, as in source = file(\"%s\")",
                       path, path_base(path));
    if (text_ends_with(path, ".json") || text_ends_with(path, ".gz"))
        return gt_fail(err, "%s is no script; for results, try `gridtune run --replay %s`", path,
                       path);
    return true;
}

static bool read_script(const struct args *args, size_t combination, bool prints, struct job *job,
                        gt_error *err) {
    return script_load(&(struct script_request){args->operands[0], args->definitions,
                                                args->definition_count, args->value[FLAG_TYPES],
                                                combination, console_script_print, !prints},
                       job, err);
}

static bool load_script(const struct args *args, size_t combination, bool prints, struct job *job,
                        gt_error *err) {
    console_watch_script();
    return read_script(args, combination, prints, job, err);
}

static bool load_source(const struct job_source *source, struct job *job, gt_error *err) {
    const struct args *args = source->origin;
    struct stat status;
    if (stat(args->operands[0], &status) == 0 && !S_ISREG(status.st_mode))
        return gt_fail(err, "%s can be read only once", args->operands[0]);
    return read_script(args, source->combination, false, job, err);
}

struct job_source script_source(const struct args *args, size_t combination) {
    return (struct job_source){load_source, script_close, args, combination};
}

bool open_script(const struct args *args, size_t combination, struct job *job, gt_error *err) {
    if (!check_is_script(args->operands[0], err))
        return false;
    const struct embedded *example = script_example(args->operands[0]);
    if (example && !combination)
        console_noticef("there is no file %s, so this is the bundled example %s", args->operands[0],
                        example->name);
    return load_script(args, combination, !combination, job, err);
}

bool reopen_script(const struct args *args, size_t combination, struct job *job, gt_error *err) {
    script_close(job);
    return load_script(args, combination, false, job, err);
}

bool open_recording(const char *path, struct recording *recording, gt_error *err) {
    const char *bundled = file_exists(path) ? NULL : embedded_text(embedded_examples, path);
    if (bundled)
        console_noticef("there is no file %s, so this is the bundled recording of that name", path);
    if (!recording_read(path, bundled, recording, err))
        return false;
    if (recording->objective && !recording->fingerprint)
        console_noticef("%s was tuned for %s, so the %s value of that wins", path,
                        recording->objective, recording->maximised ? "highest" : "lowest");
    return true;
}

bool find_card(struct args *args, const char *selector, const struct device **device,
               gt_error *err) {
    struct driver driver;
    struct card *cards = NULL;
    size_t count = 0, chosen = 0;
    if (!driver_open(&driver, err) || !cards_list(&driver, &args->arena, &cards, &count, err) ||
        !cards_select(cards, count, selector, &chosen, err))
        return false;
    *device = &cards[chosen].model;
    return true;
}

static void note_default_device(struct db *db, const struct lookup *lookup) {
    struct arena arena = {0};
    struct series *series = NULL;
    bool others = false;
    for (size_t i = db_series(db, lookup->series.name, &arena, &series); i-- > 0;)
        others |= !text_equal(series[i].device.name, lookup->series.device.name);
    if (others)
        console_noticef("there is no GPU here, so this is for %s; --device chooses another",
                        lookup->series.device.name);
    arena_free(&arena);
}

/* A name is first looked for among the stored devices, which needs no driver. */
static bool find_lookup(struct args *args, struct db *db, struct lookup_request *request,
                        struct lookup *lookup, gt_error *err) {
    if (lookup_find(db, request, lookup, err)) {
        if (!request->device && !request->device_name && !args->for_every_device)
            note_default_device(db, lookup);
        return true;
    }
    gt_error no_card = {0};
    const bool local = request->device_name && err->kind == ERROR_NO_RESULT &&
                       find_card(args, request->device_name, &request->device, &no_card);
    error_clear(&no_card);
    if (!local)
        return false;
    error_clear(err);
    lookup_free(lookup);
    return lookup_find(db, request, lookup, err);
}

static bool takes_size(const struct args *args, const struct lookup *lookup, gt_error *err) {
    const struct contract *contract = lookup->table.contract;
    struct size size = size_1d(1);
    if (!args_size(args, &size, err))
        return false;
    return !contract->takes_extents || size_rank(size) <= contract->rank ||
           gt_fail(err, "--n: '%s' has %d dim%s, not %d", args->operands[0], (int)contract->rank,
                   contract->rank == 1 ? "" : "s", size_rank(size));
}

bool open_lookup(struct args *args, bool to_edit, struct db **db, struct lookup *lookup,
                 gt_error *err) {
    const char *selector = args->value[FLAG_DEVICE];
    const bool by_name = selector && !device_is_index(selector);
    struct lookup_request request = {.device_name = by_name ? selector : NULL};
    if (!args_filter(args, &request.filter, err) || !args_mode(args, &request.mode, err) ||
        !db_open(args->value[FLAG_DB], to_edit ? DB_EDIT : DB_READ, db, err))
        return false;
    if (!by_name && !find_card(args, selector, &request.device, err)) {
        if (selector)
            return false;
        error_clear(err);
    }
    (to_edit ? db_begin_write : db_begin_read)(*db);
    if (find_lookup(args, *db, &request, lookup, err) && takes_size(args, lookup, err))
        return true;
    db_end(*db, err); /* if the database failed, that is the real cause */
    return false;
}

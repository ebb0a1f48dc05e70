#include "db/read.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "db/structs.h"

static const char *rows_copy(struct rows *rows, struct arena *arena) {
    return arena_string(arena, rows_text(rows));
}

static size_t collect(struct rows rows, struct arena *arena, size_t item_bytes,
                      void (*read_item)(struct rows *, struct arena *, void *), void *result) {
    char *items = NULL;
    size_t count = 0;
    for (; rows_next(&rows); count++) {
        items = mem_grow(items, count, item_bytes);
        read_item(&rows, arena, items + count * item_bytes);
    }
    *(void **)result = arena_own(arena, items);
    return rows.db->failure.kind ? 0 : count;
}

static void read_device(struct rows *rows, struct arena *arena, void *item) {
    struct device *device = item;
    device->id = rows_int(rows);
    device->name = rows_copy(rows, arena);
    device->arch = (int)rows_int(rows);
    device->sm_count = (int)rows_int(rows);
    device->origin = (enum origin)rows_enum(rows, origin_names);
    device->memory_bytes = rows_int(rows);
    device->l2_bytes = rows_int(rows);
    device->peak_gbps = rows_real(rows);
    device->threads_per_sm = (int)rows_int(rows);
    device->shared_per_block = (int)rows_int(rows);
}

size_t db_devices(struct db *db, struct arena *arena, struct device **devices) {
    return collect(statement_start(db, "devices", NULL), arena, sizeof **devices, read_device,
                   devices);
}

static void read_series(struct rows *rows, struct arena *arena, void *item) {
    struct series *series = item;
    series->id = rows_int(rows);
    series->kernel_id = rows_int(rows);
    const char **const texts[] = {&series->name,    &series->definition, &series->fingerprint,
                                  &series->kind,    &series->signature,  &series->types,
                                  &series->lineage, &series->objective};
    for (size_t i = 0; i < LENGTH(texts); i++)
        *texts[i] = rows_copy(rows, arena);
    if (!mode_parse(rows_text(rows), &series->mode))
        db_damaged(rows->db, "mode");
    series->checked = rows_int(rows);
    series->outdated = rows_int(rows);
    series->superseded = rows_int(rows);
    const bool blind = rows_int(rows);
    series->verified = series->checked && !series->superseded && !blind;
    series->tuned_at_us = rows_int(rows);
    series->chosen_at_us = rows_int(rows);
    series->has_code = rows_int(rows);
    read_device(rows, arena, &series->device);
}

size_t db_series(struct db *db, const char *name, struct arena *arena, struct series **series) {
    return db_series_of(db, name, NULL, arena, series);
}

size_t db_series_of(struct db *db, const char *name, const char *definition, struct arena *arena,
                    struct series **series) {
    const size_t count = collect(SELECT(db, "series", TEXT(name), TEXT(definition)), arena,
                                 sizeof **series, read_series, series);
    struct series *all = *series;
    for (size_t first = 0, end = 0; first < count; first = end) {
        bool several = false;
        for (end = first; end < count && text_equal(all[end].name, all[first].name); end++)
            several |= series_has_script(&all[end]) &&
                       !text_equal(all[end].signature, all[first].signature);
        for (struct series *s = all + first; s < all + end; s++)
            s->label = *s->types || !several ? s->types : s->signature;
    }
    return count;
}

static void read_sibling(struct rows *rows, struct arena *arena, void *item) {
    ((struct series *)item)->id = rows_int(rows);
    read_device(rows, arena, &((struct series *)item)->device);
}

size_t db_siblings(struct db *db, int64_t kernel_id, struct arena *arena, struct series **series) {
    return collect(SELECT(db, "kernel_series", INT(kernel_id)), arena, sizeof **series,
                   read_sibling, series);
}

size_t db_hint_series(struct db *db, const struct series *tuned, struct arena *arena,
                      struct series **series) {
    return collect(SELECT(db, "hint_series", TEXT(tuned->name), TEXT(tuned->objective)), arena,
                   sizeof **series, read_sibling, series);
}

bool db_has_winner(struct db *db, int64_t series_id) {
    return RUN(db, "has_winner", INT(series_id));
}

enum service db_rival_service(struct db *db, const struct series *series, struct size size) {
    return (enum service)RUN(db, "rival_service", INT(series->kernel_id),
                             TEXT(origin_names[series->device.origin]), INT(series->checked),
                             DIMS(size.dim));
}

static void read_name(struct rows *rows, struct arena *arena, void *item) {
    *(const char **)item = rows_copy(rows, arena);
}

bool db_fail_unknown(struct db *db, const char *name, gt_error *err) {
    struct arena arena = {0};
    const char **found = NULL;
    const size_t count = collect(statement_start(db, "kernel_names", NULL), &arena, sizeof *found,
                                 read_name, &found);
    const char **names = arena_alloc(&arena, count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = found[i];
    const char *nearest = name_position(names, name) < 0 ? text_nearest(name, names) : NULL;
    if (nearest)
        error_set(err, ERROR_NO_RESULT, "no results for '%s' in %s; did you mean '%s'?", name,
                  db->path, nearest);
    else if (RUN(db, "has_unaccepted", TEXT(name)))
        error_set(
            err, ERROR_NO_RESULT,
            "no results for '%s' in %s are accepted yet; that takes a `gridtune run` that succeeds",
            name, db->path);
    else
        error_set(err, ERROR_NO_RESULT, "no results for '%s' in %s; tune it with `gridtune run`",
                  name, db->path);
    arena_free(&arena);
    return false;
}

static void read_argument(struct rows *rows, struct arena *arena, void *item) {
    struct argument *argument = item;
    argument->name = rows_copy(rows, arena);
    argument->role = (enum role)rows_enum(rows, role_names);
    argument->type = type_named(rows_text(rows));
    argument->lanes = (int)rows_int(rows);
    argument->align = (int)rows_int(rows);
    argument->dim_names = rows_copy(rows, arena);
    if (!argument->type || argument->lanes < 1 || argument->lanes > 4 || argument->align < 0)
        db_damaged(rows->db, "argument");
}

size_t db_arguments(struct db *db, int64_t kernel_id, struct arena *arena,
                    struct argument **arguments) {
    const size_t count = collect(SELECT(db, "arguments", INT(kernel_id)), arena, sizeof **arguments,
                                 read_argument, arguments);
    if (count > MAX_ARGUMENTS)
        db_damaged(db, "number of arguments");
    return MIN(count, MAX_ARGUMENTS);
}

void db_contract(struct db *db, int64_t series_id, struct contract *contract) {
    *contract = (struct contract){0};
    for (struct rows rows = SELECT(db, "contract", INT(series_id)); rows_next(&rows);)
        structs_read_contract(db, rows_text(&rows), contract);
}

static void read_variant(struct rows *rows, struct arena *arena, void *item) {
    struct stored_variant *variant = item;
    variant->id = rows_int(rows);
    variant->config = rows_copy(rows, arena);
    variant->has_code = rows_int(rows);
    variant->rule = (struct rule){0};
    structs_read_rule(rows->db, rows_text(rows), &variant->rule);
}

size_t db_variants(struct db *db, const struct series *series, struct arena *arena,
                   struct stored_variant **variants) {
    return collect(SELECT(db, "variants", INT(series->kernel_id), INT(series->id)), arena,
                   sizeof **variants, read_variant, variants);
}

static void read_tuning(struct rows *rows, struct arena *arena, void *item) {
    struct tuning *tuning = item;
    tuning->id = rows_int(rows);
    tuning->series_id = rows_int(rows);
    tuning->size = rows_size(rows);
    tuning->counts = rows_copy(rows, arena);
    tuning->bytes = rows_int(rows);
    tuning->winner_id = rows_int(rows);
    tuning->naive_us = rows_real(rows);
    tuning->settled = rows_int(rows);
    tuning->telling = (enum telling)rows_int(rows);
    tuning->allowed = rows_int(rows);
    tuning->wanted = rows_int(rows);
    tuning->layout = rows_copy(rows, arena);
    tuning->strides = rows_copy(rows, arena);
}

size_t db_tunings(struct db *db, int64_t series_id, struct arena *arena, struct tuning **tunings) {
    return collect(SELECT(db, "tunings", INT(series_id), INT(0), INT(INT64_MAX)), arena,
                   sizeof **tunings, read_tuning, tunings);
}

void db_tuning(struct db *db, int64_t series_id, struct size size, const char *layout,
               struct arena *arena, struct tuning *tuning) {
    const int64_t elements = size_elements(size);
    for (struct rows rows = SELECT(db, "tunings", INT(series_id), INT(elements), INT(elements));
         rows_next(&rows);) {
        struct tuning next;
        read_tuning(&rows, arena, &next);
        if (size_equal(next.size, size) && text_equal(next.layout, layout ? layout : ""))
            *tuning = next;
    }
}

int64_t db_time_winner(struct db *db, const struct series *series, const struct tuning *tuning) {
    return RUN(db, "time_winner", INT(series->kernel_id), INT(series->device.id),
               TEXT(mode_name(series->mode)), DIMS(tuning->size.dim), TEXT(tuning->layout));
}

bool db_has_hidden_failure(struct db *db, const struct series *series) {
    return RUN(db, "has_hidden_failure", INT(series->id), INT(series->kernel_id));
}

static void read_toolchain(struct rows *rows, struct arena *arena, void *item) {
    struct stored_toolchain *toolchain = item;
    toolchain->nvrtc = rows_copy(rows, arena);
    toolchain->driver = rows_copy(rows, arena);
    toolchain->driver_release = rows_copy(rows, arena);
}

size_t db_toolchains(struct db *db, int64_t tuning_id, struct arena *arena,
                     struct stored_toolchain **toolchains) {
    return collect(SELECT(db, "toolchains", INT(tuning_id)), arena, sizeof **toolchains,
                   read_toolchain, toolchains);
}

struct stored_toolchain db_winner_toolchain(struct db *db, const struct tuning *tuning,
                                            struct arena *arena) {
    struct stored_toolchain toolchain = {"", "", ""};
    for (struct rows rows = SELECT(db, "winner_toolchain", INT(tuning->id), INT(tuning->winner_id));
         rows_next(&rows);)
        read_toolchain(&rows, arena, &toolchain);
    return toolchain;
}

struct trial rows_trial(struct rows *rows, struct arena *arena) {
    struct trial trial = {.outcome = (enum outcome)rows_enum(rows, outcome_names)};
    const char *detail = rows_text(rows);
    trial.detail = *detail ? arena_string(arena, detail) : NULL;
    trial.time_us = rows_real(rows);
    trial.cost = rows_real(rows);
    trial.spread = rows_real(rows);
    trial.samples = (int)rows_int(rows);
    trial.standing = (enum standing)rows_int(rows);
    trial.registers = (int)rows_int(rows);
    trial.blocks_per_sm = (int)rows_int(rows);
    trial.plan = structs_plan(rows->db, rows_int(rows));
    trial.basis = (enum basis)rows_int(rows);
    trial.value = rows_real(rows);
    trial.draw.energy_uj = rows_real(rows);
    trial.draw.watts = rows_real(rows);
    trial.noise = rows_real(rows);
    return trial;
}

static void read_trial(struct rows *rows, struct arena *arena, void *item) {
    struct stored_trial *stored = item;
    stored->variant_id = rows_int(rows);
    stored->live = rows_int(rows);
    stored->card = rows_copy(rows, arena);
    stored->config = rows_copy(rows, arena);
    stored->trial = rows_trial(rows, arena);
    struct conditions *conditions = &stored->trial.conditions;
    conditions->busy = rows_int(rows);
    conditions->throttled = rows_int(rows);
    conditions->sm_mhz = (int)rows_int(rows);
    conditions->memory_mhz = (int)rows_int(rows);
}

size_t db_trials(struct db *db, int64_t tuning_id, struct arena *arena,
                 struct stored_trial **trials) {
    return collect(SELECT(db, "latest_trials", INT(tuning_id)), arena, sizeof **trials, read_trial,
                   trials);
}

/* An exported database has its code in zlib streams. That library is opened here, so that programs
 * which link libgridtune statically need not name it. */
static void unbundle(struct db *db, int64_t start, int64_t bytes, struct arena *arena,
                     struct stored_code *code) {
    int (*uncompress)(char *, unsigned long *, const void *, unsigned long) = NULL;
    void *zlib = dlopen("libz.so.1", RTLD_NOW);
    *(void **)&uncompress = zlib ? dlsym(zlib, "uncompress") : NULL;
    const int64_t most = 1 << 30;
    const bool sound = start >= 0 && start < most && bytes > 0 && bytes < most;
    unsigned long end = sound ? (unsigned long)(start + bytes) : 0, unpacked = end;
    char *whole = mem_alloc(end, 1);
    enum { DONE = 0, OUT_OF_ROOM = -5 }; /* the latter if other code follows in the bundle */
    const int status =
        uncompress && sound ? uncompress(whole, &unpacked, code->data, code->bytes) : 1;
    if ((status == DONE || status == OUT_OF_ROOM) && unpacked == end) {
        code->data = arena_own(arena, mem_copy(whole + start, (size_t)bytes));
        code->bytes = (size_t)bytes;
        code->blob_id ^= start << 32;
    } else if (uncompress) {
        *code = (struct stored_code){0};
        db_damaged(db, "bundle of code");
    } else {
        *code = (struct stored_code){0};
        error_set(&db->failure, ERROR_DATABASE, "the code in %s needs libz.so.1", db->path);
    }
    free(whole);
}

struct stored_code db_code(struct db *db, int64_t series_id, int64_t variant_id, const char *format,
                           struct arena *arena) {
    struct stored_code code = {0};
    for (struct rows rows = SELECT(db, "code", INT(series_id), INT(variant_id), TEXT(format));
         rows_next(&rows);) {
        code.arch = (int)rows_int(&rows);
        code.suffix = *rows_text(&rows);
        code.entry = rows_copy(&rows, arena);
        code.blob_id = rows_int(&rows);
        const int64_t start = rows_int(&rows), bytes = rows_int(&rows);
        code.data = rows_blob(&rows, &code.bytes);
        if (bytes)
            unbundle(db, start, bytes, arena, &code);
        else
            code.data = arena_own(arena, mem_copy(code.data, code.bytes));
    }
    return code;
}

static struct value rows_value(struct rows *rows, struct arena *arena) {
    const char *type = rows_text(rows);
    if (text_equal(type, "integer"))
        return value_integer(rows_int(rows));
    if (text_equal(type, "real"))
        return value_real(rows_real(rows));
    if (text_equal(type, "true") || text_equal(type, "false"))
        return value_boolean(rows_int(rows));
    return value_text(rows_copy(rows, arena));
}

void db_config(struct db *db, const char *json, struct arena *arena, struct config *config) {
    config->count = 0;
    for (struct rows rows = SELECT(db, "settings", TEXT(json)); rows_next(&rows);) {
        const char *name = rows_copy(&rows, arena);
        config_set(config, name, rows_value(&rows, arena));
    }
}

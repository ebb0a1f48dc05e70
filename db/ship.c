#include "db/ship.h"

#include <stdlib.h>
#include <zlib.h>

#include "db/lookup.h"
#include "db/statement.h"
#include "db/store.h"

/* Reading one variant's code unpacks all that lies before it in its bundle. */
enum { BUNDLE_BYTES = 1 << 20 };

bool db_open_copy(const char *chosen, struct db **copy, gt_error *err) {
    struct db *db = NULL;
    const bool ok = db_open(chosen, DB_READ, &db, err) && db_open_scratch(db, copy, err);
    db_close(db);
    return ok;
}

/* What a lookup loads is all that an answer can depend on. */
static bool keep_series(struct db *db, const struct series *series) {
    struct lookup lookup = {0};
    gt_error no_winner = {0};
    const bool answers = lookup_load(db, series, &lookup, &no_winner);
    for (int i = 0; answers && i < lookup.table.entry_count; i++)
        RUN(db, "ship_keep", INT(series->id), INT(lookup.picks[i].size_info->tuning.id),
            INT(lookup.picks[i].variant->variant_id));
    error_clear(&no_winner);
    lookup_free(&lookup);
    return answers;
}

struct bundle {
    struct text data;
    struct index start_by_blob;
};

static void close_bundle(struct db *db, struct bundle *bundle) {
    if (!bundle->data.length)
        return;
    uLong bytes = compressBound(bundle->data.length);
    Bytef *packed = mem_alloc(bytes, 1);
    if (compress2(packed, &bytes, (const Bytef *)bundle->data.data, bundle->data.length, 9) != Z_OK)
        error_set(&db->failure, ERROR_DATABASE, "there is not enough memory to pack the code");
    RUN(db, "ship_close_bundle", INT(db_put_blob(db, packed, bytes)));
    free(packed);
    text_free(&bundle->data);
    index_free(&bundle->start_by_blob);
}

/* Variants that share a module come in a row, and share it still. */
static void bundle_code(struct db *db) {
    struct bundle bundle = {0};
    for (struct rows rows = statement_start(db, "ship_code", NULL); rows_next(&rows);) {
        struct arena arena = {0};
        const int64_t series_id = rows_int(&rows), variant_id = rows_int(&rows);
        const char *format = rows_text(&rows);
        const struct stored_code code = db_code(db, series_id, variant_id, format, &arena);
        size_t start = 0;
        if (code.bytes && !index_find(&bundle.start_by_blob, (uint64_t)code.blob_id, &start)) {
            if (bundle.data.length + code.bytes > BUNDLE_BYTES)
                close_bundle(db, &bundle);
            start = bundle.data.length;
            index_put(&bundle.start_by_blob, (uint64_t)code.blob_id, start);
            text_append(&bundle.data, code.data, code.bytes);
        }
        if (code.bytes)
            RUN(db, "ship_place", INT(series_id), INT(variant_id), TEXT(format), INT(start),
                INT(code.bytes));
        arena_free(&arena);
    }
    close_bundle(db, &bundle);
}

static bool add_file(const struct db *pruned, struct text *out, gt_error *err) {
    struct db *db = NULL;
    bool ok = db_open_compact(&db, err);
    if (ok) {
        statement_script(db, "merge_attach");
        db_overwrite(db, "source", pruned);
        db_begin_write(db);
        statement_script(db, "ship_rows");
        ok = db_end(db, err);
    }
    sqlite3_int64 bytes = 0;
    unsigned char *file = ok ? sqlite3_serialize(db->handle, "main", &bytes, 0) : NULL;
    if (file)
        text_append(out, file, (size_t)bytes);
    else if (ok)
        ok = gt_fail_as(err, ERROR_DATABASE, "there is not enough memory to export %s",
                        pruned->path);
    sqlite3_free(file);
    db_close(db);
    return ok;
}

bool db_ship(struct db *copy, const struct series *series, size_t count, struct text *out,
             gt_error *err) {
    bool answers = false;
    db_begin_write(copy);
    statement_script(copy, "ship_begin");
    for (size_t i = 0; i < count; i++)
        answers |= keep_series(copy, &series[i]);
    statement_script(copy, "ship_prune");
    bundle_code(copy);
    statement_script(copy, "ship_end");
    return db_end(copy, err) &&
           (answers ||
            gt_fail_as(err, ERROR_NO_RESULT, "%s has no such winners to export", db_file(copy))) &&
           add_file(copy, out, err);
}

bool db_is_shipped(const char *path) {
    struct db *db = NULL;
    gt_error ignored = {0};
    const bool shipped =
        db_open(path, DB_SOURCE, &db, &ignored) && statement_run(db, "is_shipped", NULL);
    error_clear(&ignored);
    db_close(db);
    return shipped;
}

/* The library's boundary: errors become statuses, and callers' structs are taken at their word. */
#include <stdio.h>
#include <stdlib.h>

#include "runtime/runtime.h"

static pthread_key_t message_key;
static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static _Thread_local bool message_was_lost;

static void create_key(void) {
    pthread_key_create(&message_key, free);
}

const char *gt_last_error(void) {
    pthread_once(&key_once, create_key);
    const char *message = pthread_getspecific(message_key);
    return message_was_lost ? "out of memory" : message ? message : "";
}

const char *gt_version(void) {
    return GRIDTUNE_VERSION;
}

gt_status status_fail(gt_status status, const char *format, ...) {
    char *message = NULL;
    va_list args;
    va_start(args, format);
    message_was_lost = vasprintf(&message, format, args) < 0;
    va_end(args);
    pthread_once(&key_once, create_key);
    if (!message_was_lost) {
        free(pthread_getspecific(message_key));
        pthread_setspecific(message_key, message);
    }
    return status;
}

struct protected_work {
    bool (*work)(void *, gt_error *);
    void *context;
    struct db *db;
    gt_error err;
    bool ok;
};

static void do_work(void *context) {
    struct protected_work *work = context;
    if (work->db)
        db_begin_read(work->db);
    work->ok = work->work(work->context, &work->err);
    if (work->db && !db_end(work->db, &work->err))
        work->ok = false;
}

static gt_status protect(struct protected_work *work) {
    static const gt_status statuses[] = {
        [ERROR_NO_RESULT] = GT_NOT_FOUND,   [ERROR_BAD_INPUT] = GT_INVALID_ARGUMENT,
        [ERROR_NO_GPU] = GT_NO_GPU,         [ERROR_DATABASE] = GT_DATABASE_ERROR,
        [ERROR_DRIVER] = GT_CUDA_ERROR,     [ERROR_UNVERIFIED] = GT_UNVERIFIED,
        [ERROR_INTERRUPTED] = GT_CUDA_ERROR};
    gt_status status = GT_OK;
    if (!mem_protect(do_work, work)) {
        if (work->db)
            db_abandon(work->db);
        status = status_fail(GT_OUT_OF_MEMORY, "out of memory");
    } else if (!work->ok) {
        status = status_fail(statuses[work->err.kind], "%s", work->err.message);
    }
    error_clear(&work->err);
    return status;
}

gt_status status_protect(bool (*work)(void *, gt_error *), void *context) {
    return protect(&(struct protected_work){.work = work, .context = context});
}

gt_status status_protect_read(gt_db *db, bool (*work)(void *, gt_error *), void *context) {
    pthread_mutex_lock(&db->lock);
    const gt_status status =
        protect(&(struct protected_work){.work = work, .context = context, .db = db->db});
    pthread_mutex_unlock(&db->lock);
    return status;
}

/* No struct will ever be a kilobyte long; more than that is a size that was never set. */
static size_t declared_bytes(const void *theirs) {
    const size_t bytes = theirs ? *(const size_t *)theirs : 0;
    return bytes > sizeof(size_t) && bytes <= 1024 ? bytes : 0;
}

bool struct_import_other(void *ours, size_t our_bytes, const void *theirs) {
    const size_t bytes = declared_bytes(theirs);
    if (bytes)
        memcpy(ours, theirs, MIN(bytes, our_bytes));
    else if (theirs)
        status_fail(GT_INVALID_ARGUMENT,
                    "struct_size is not set; start from the GT_..._INIT macro");
    return bytes || !theirs;
}

gt_status struct_export_other(void *theirs, void *ours, size_t our_bytes) {
    const size_t bytes = declared_bytes(theirs);
    if (!bytes)
        return status_fail(GT_INVALID_ARGUMENT,
                           "the result is NULL or its struct_size is not set; start from the "
                           "GT_..._INIT macro");
    *(size_t *)ours = bytes;
    memcpy(theirs, ours, MIN(bytes, our_bytes));
    return GT_OK;
}

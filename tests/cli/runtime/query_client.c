/* Queries as an application does, for library.sh. It never calls the driver itself. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <unistd.h>

#include "../client.h"

static gt_db *open_default(void) {
    gt_db *db = NULL;
    OK(gt_open(NULL, &db));
    return db;
}

/* NAME N [DEVICE [ARCH SMS]]: prints the answer, or the status and its message. */
static void show(char **words) {
    gt_options options = GT_OPTIONS_INIT;
    gt_answer answer = GT_ANSWER_INIT;
    gt_db *db = NULL;
    options.device = words[2];
    if (words[2] && words[3]) {
        options.arch = (int)strtol(words[3], NULL, 10);
        options.sm_count = (int)strtol(words[4], NULL, 10);
    }
    gt_status status = gt_open(NULL, &db);
    if (status == GT_OK)
        status = gt_query(db, words[0], strtoll(words[1], NULL, 10), &options, &answer);
    if (status == GT_OK)
        printf("%s %s from %s, grid %u, block %u\n%s\n", gt_match_name(answer.match),
               gt_match_name(answer.size_match), answer.source_device, answer.grid[0],
               answer.block[0], answer.config);
    else
        printf("status %d: %s\n", status, gt_last_error());
    printf("driver %s\n", dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) ? "loaded" : "untouched");
    gt_close(db);
}

static void fields(char **words) {
    (void)words;
    gt_db *db = open_default();
    gt_answer answer = GT_ANSWER_INIT;
    OK(gt_query(db, "vadd", 4000, NULL, &answer));
    CHECK(answer.verified && !answer.replayed && answer.time_us > 0);
    CHECK(answer.tuned_size[0] == 4096 && answer.tuned_size[1] == 1);
    CHECK(gt_config_int(&answer, "block_size", -1) == 64);
    CHECK(gt_config_real(&answer, "block_size", -1) == 64);
    CHECK(strcmp(gt_config_text(&answer, "loop", ""), "one_shot") == 0);
    CHECK(gt_config_int(&answer, "loop", -1) == -1 && gt_config_int(&answer, "no", -2) == -2);
    CHECK(!gt_config_text(&answer, "block_size", NULL) && gt_config_int(&answer, NULL, 3) == 3);
    gt_close(db);
}

static void misuse(char **words) {
    (void)words;
    gt_db *db = open_default();
    gt_answer answer = GT_ANSWER_INIT;
    gt_options warm = GT_OPTIONS_INIT;
    warm.warm = 1;
    REFUSED(gt_query(db, "vad", 1, NULL, &answer), GT_NOT_FOUND, "vadd");
    REFUSED(gt_query(db, "vadd", 1, &warm, &answer), GT_NOT_FOUND, "warm");
    REFUSED(gt_query(db, "vadd", -1, NULL, &answer), GT_INVALID_ARGUMENT, "negative");
    REFUSED(gt_query(db, "vadd", INT64_MAX, NULL, &answer), GT_INVALID_ARGUMENT, "2^48");
    REFUSED(gt_query(db, "vadd", 1LL << 47, NULL, &answer), GT_INVALID_ARGUMENT, "grid");
    REFUSED(gt_query(db, "vadd", 1, NULL, NULL), GT_INVALID_ARGUMENT, "NULL");
    REFUSED(gt_query(db, NULL, 1, NULL, &answer), GT_INVALID_ARGUMENT, "NULL");
    REFUSED(gt_query(NULL, "vadd", 1, NULL, &answer), GT_INVALID_ARGUMENT, "NULL");
    REFUSED(gt_query_3d(db, "vadd", NULL, NULL, &answer), GT_INVALID_ARGUMENT, "NULL");
    REFUSED(gt_launch(NULL, 1, NULL, NULL), GT_INVALID_ARGUMENT, "NULL");
    REFUSED(gt_open(NULL, NULL), GT_INVALID_ARGUMENT, "NULL");
    OK(gt_query(db, "vadd", 1, NULL, &answer));
    gt_unload(NULL);
    gt_close(NULL);
    gt_close(db);
}

/* A program built for an older header has shorter structs, and one for a newer header longer. */
static void growth(char **words) {
    (void)words;
    gt_db *db = open_default();
    gt_options older_options = {.struct_size = offsetof(gt_options, warm), .warm = 1};
    gt_answer older = {.struct_size = offsetof(gt_answer, shared), .shared = 77, .loss = 77};
    OK(gt_query(db, "vadd", 4096, &older_options, &older));
    CHECK(older.block[0] == 64 && older.shared == 77 && older.loss == 77);
    CHECK(older.struct_size == offsetof(gt_answer, shared));
    CHECK(gt_config_int(&older, "block_size", -1) == -1);

    struct {
        gt_answer known;
        int64_t added;
    } newer = {{.struct_size = sizeof newer}, 77};
    OK(gt_query(db, "vadd", 4096, NULL, &newer.known));
    CHECK(newer.added == 77 && gt_config_int(&newer.known, "block_size", -1) == 64);

    REFUSED(gt_query(db, "vadd", 1, NULL, &(gt_answer){0}), GT_INVALID_ARGUMENT, "struct_size");
    REFUSED(gt_query(db, "vadd", 1, &(gt_options){0}, &older), GT_INVALID_ARGUMENT, "struct_size");
    gt_close(db);
}

/* Each made-up GPU is a first query, so threads add to the handle while others read it. */
static void *query_often(void *db) {
    char own_name[32];
    snprintf(own_name, sizeof own_name, "k%lx", (unsigned long)pthread_self());
    for (int i = 0; i < 20000; i++) {
        gt_options options = GT_OPTIONS_INIT;
        gt_answer answer = GT_ANSWER_INIT;
        options.arch = 80;
        options.sm_count = 1 + i % 300;
        OK(gt_query(db, "vadd", 256 * (int64_t)i, &options, &answer));
        CHECK(answer.grid[0] * gt_config_int(&answer, "vector_width", 0) == 4 * i);
        if (i % 1000 == 0)
            REFUSED(gt_query(db, own_name, 1, NULL, &answer), GT_NOT_FOUND, own_name);
    }
    return NULL;
}

static void threads(char **words) {
    (void)words;
    gt_db *db = open_default();
    pthread_t ids[8];
    for (size_t i = 0; i < COUNT(ids); i++)
        CHECK(pthread_create(&ids[i], NULL, query_often, db) == 0);
    for (size_t i = 0; i < COUNT(ids); i++)
        pthread_join(ids[i], NULL);
    gt_close(db);
}

/* NAME FILE: opens and queries until FILE exists. A result may come late, but never goes. */
static void watch(char **words) {
    bool found = false;
    for (bool last = false; !last; usleep(2000)) {
        last = access(words[1], F_OK) == 0;
        gt_db *db = NULL;
        gt_answer answer = GT_ANSWER_INIT;
        gt_status status = gt_open(NULL, &db);
        if (status == GT_OK)
            status = gt_query(db, words[0], 4096, NULL, &answer);
        CHECK(status == GT_OK ? answer.block[0] == 64 : status == GT_NOT_FOUND && !found);
        found = status == GT_OK;
        gt_close(db);
    }
    CHECK(found);
}

int main(int argc, char **argv) {
    (void)argc;
    static const struct scenario scenarios[] = {{"show", show},       {"fields", fields},
                                                {"misuse", misuse},   {"growth", growth},
                                                {"threads", threads}, {"watch", watch}};
    return run_scenario(scenarios, COUNT(scenarios), argv);
}

/* Usage: query DATABASE
 * Fills a database with a million trials of made-up times, which only give it its bulk, and times
 * libgridtune on it. */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/index.h"
#include "db/store.h"
#include "gridtune.h"
#include "model/plans.h"

enum { DEVICES = 20, SIZES = 20, VARIANTS = 2500, QUERIES = 10000000, OPENINGS = 21 };

static void fill_series(struct db *db, int number, int64_t run_id) {
    const struct label name = label_format("GPU model %c", 'A' + number);
    struct series series = {.name = "bulk",
                            .definition = "0",
                            .fingerprint = "0",
                            .kind = "",
                            .signature = "",
                            .types = "",
                            .lineage = "",
                            .objective = "",
                            .checked = true,
                            .device = {.name = name.text, .arch = 90, .sm_count = 100}};
    db_put_series(db, &series, &(struct job){.contract = {.flat = true, .multiple = {1}}});
    struct plan plan = plan_of_one_step();
    plan.steps[0] = (struct step){.block = {256, 1, 1}, .covers = {1, 2, 4}, .tile = {1024, 1, 1}};
    int64_t ids[VARIANTS];
    for (int v = 0; v < VARIANTS; v++) {
        struct config config = {.count = 0};
        config_set(&config, "block_size", value_integer(v % 50));
        config_set(&config, "elems_per_thread", value_integer(v / 50));
        ids[v] = db_put_variant(db, &series, &config, 1);
    }
    for (int s = 0; s < SIZES; s++) {
        const struct tuning tuning = {.size = size_1d((int64_t)1024 << s), .counts = "[]"};
        const int64_t tuning_id = db_put_tuning(db, &series, &tuning);
        for (int v = 0; v < VARIANTS; v++) {
            const double time_us =
                1 + (double)(scatter((uint64_t)(tuning_id * VARIANTS + v)) % 10000) / 1e4;
            const struct trial trial = {.time_us = time_us, .plan = &plan};
            db_put_trial(db, tuning_id, ids[v], run_id, (size_t)v, &trial);
        }
        db_settle(db, series.id, tuning_id, db_fastest(db, tuning_id), 0);
    }
    db_make_current(db, series.id, true);
}

static bool fill(const char *path, gt_error *err) {
    struct db *db = NULL;
    if (!db_open(path, DB_CREATE, &db, err))
        return false;
    db_begin_write(db);
    const int64_t run_id = db_put_run(db, &(struct run_facts){.card = "none"});
    for (int number = 0; number < DEVICES; number++)
        fill_series(db, number, run_id);
    const bool ok = db_end(db, err);
    db_close(db);
    return ok;
}

static void require(gt_status status) {
    if (status != GT_OK) {
        fprintf(stderr, "%s\n", gt_last_error());
        exit(1);
    }
}

static int ascending(const void *a, const void *b) {
    return ORDER(*(const double *)a, *(const double *)b);
}

int main(int argc, char **argv) {
    gt_error err = {0};
    if (argc != 2 || !fill(argv[1], &err))
        return fprintf(stderr, "%s\n", argc == 2 ? err.message : "usage: query DATABASE") > 0;
    gt_options options = GT_OPTIONS_INIT;
    gt_answer answer = GT_ANSWER_INIT;
    gt_db *db = NULL;
    double opening_ms[OPENINGS];
    options.device = "model K";
    for (int i = 0; i < OPENINGS; i++) {
        gt_close(db);
        const double start_s = clock_now_s();
        require(gt_open(argv[1], &db));
        require(gt_query(db, "bulk", 1000000, &options, &answer));
        opening_ms[i] = 1e3 * (clock_now_s() - start_s);
    }
    const double first_ms = opening_ms[0], start_s = clock_now_s();
    for (uint64_t i = 0; i < QUERIES;
         i++) /* sizes all over the range, so that no branch is learnt */
        require(gt_query(db, "bulk", (int64_t)(scatter(i) >> (34 + i % 20)), &options, &answer));
    const double query_ns = 1e9 * (clock_now_s() - start_s) / QUERIES;
    gt_close(db);
    mem_sort(opening_ms, OPENINGS, sizeof *opening_ms, ascending);
    printf("query: %d trials; open and first query %.2f ms (the very first %.2f); a repeated query "
           "%.0f ns\n",
           DEVICES * SIZES * VARIANTS, opening_ms[OPENINGS / 2], first_ms, query_ns);
    return 0;
}

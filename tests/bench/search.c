/* How close the search comes to the optimum of exhaustively measured spaces.
 *
 *   search GRIDTUNE FOLDER[:FOLDER...] [SEEDS [FIRST_SEED]]
 *
 * The folders hold Kernel Tuner caches. Every figure comes from running GRIDTUNE on a fresh
 * database.
 */
#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "exchange/read.h"

enum { COLD_BUDGET = 100, TRANSFER_BUDGET = 25 };

struct suite {
    const char *gridtune;
    long seeds, first_seed;
    char *folder, *db, *output; /* scratch */
    struct recording *spaces;
    size_t space_count;
};

/* Means over the seeds. */
struct figure {
    double fraction; /* of the optimum */
    double seconds;
};

static bool run_command(const struct suite *suite, const char *const *words, gt_error *err) {
    posix_spawn_file_actions_t actions;
    pid_t pid = 0;
    int status = 0;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, suite->output,
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    const bool ok = !posix_spawnp(&pid, words[0], &actions, NULL, (char *const *)words, environ) &&
                    waitpid(pid, &status, 0) == pid && status == 0;
    posix_spawn_file_actions_destroy(&actions);
    return ok || gt_fail(err, "'%s %s' failed", words[0], words[1]);
}

static void remove_database(const struct suite *suite) {
    const char *const endings[] = {"", "-wal", "-shm"};
    for (size_t i = 0; i < LENGTH(endings); i++) {
        char *path = text_format("%s%s", suite->db, endings[i]);
        unlink(path);
        free(path);
    }
}

/* The bytes of a database that holds nothing but `source`. */
static bool import(const struct suite *suite, const struct recording *source, struct text *database,
                   gt_error *err) {
    const char *words[] = {suite->gridtune, "import", source->path, "--db", suite->db, NULL};
    remove_database(suite);
    return run_command(suite, words, err) && file_read(suite->db, 1u << 30, database, err);
}

static bool read_winner_us(const struct suite *suite, double *time_us, gt_error *err) {
    json_t *root = json_load_file(suite->output, 0, NULL);
    const bool ok = root && !json_unpack(root, "{s[{sF}]}", "results", "time_us", time_us);
    json_decref(root);
    return ok || gt_fail(err, "the run printed no winner");
}

static double optimum_us(const struct recording *space) {
    double best_us = INFINITY;
    for (size_t i = 0; i < space->config_count; i++)
        if (space->configs[i].cells[0].present && space->configs[i].cells[0].outcome == TRIAL_OK)
            best_us = fmin(best_us, space->configs[i].cells[0].time_us);
    return best_us;
}

/* A NULL strategy is the default, and a NULL database an empty one. */
static bool measure(const struct suite *suite, const struct recording *space, const char *strategy,
                    int budget, const struct text *database, struct figure *figure, gt_error *err) {
    const struct label evaluations = label_format("%d", budget);
    struct label seed = {0};
    const char *words[] = {suite->gridtune, "run",      "--replay",
                           space->path,     "--budget", evaluations.text,
                           "--seed",        seed.text,  "--db",
                           suite->db,       "--json",   strategy ? "--strategy" : NULL,
                           strategy,        NULL};
    *figure = (struct figure){0};
    for (long s = 0; s < suite->seeds; s++) {
        double time_us = 0;
        seed = label_format("%ld", suite->first_seed + s);
        remove_database(suite);
        if (database && !file_write(suite->db, database->data, database->length, err))
            return false;
        const double start_s = clock_now_s();
        if (!run_command(suite, words, err) || !read_winner_us(suite, &time_us, err))
            return gt_fail_within(err, "%s, seed %s: ", space->path, seed.text);
        figure->seconds += (clock_now_s() - start_s) / (double)suite->seeds;
        figure->fraction += optimum_us(space) / time_us / (double)suite->seeds;
    }
    return true;
}

/* The runs differ in nothing but the strategy, so what the default takes longer is its cost. */
static bool report_cold(const struct suite *suite, gt_error *err) {
    double model_mean = 0, random_mean = 0;
    printf("Fraction of the optimum in %d evaluations, seeds %ld to %ld\n", COLD_BUDGET,
           suite->first_seed, suite->first_seed + suite->seeds - 1);
    printf("%-32s %8s %8s %8s %12s\n", "space", "configs", "default", "random", "proposing");
    for (size_t i = 0; i < suite->space_count; i++) {
        const struct recording *space = &suite->spaces[i];
        struct figure model, random;
        if (!measure(suite, space, NULL, COLD_BUDGET, NULL, &model, err) ||
            !measure(suite, space, "random", COLD_BUDGET, NULL, &random, err))
            return false;
        printf("%-32s %8zu %8.3f %8.3f %10.2f s\n", path_base(space->path), space->config_count,
               model.fraction, random.fraction, model.seconds - random.seconds);
        model_mean += model.fraction / (double)suite->space_count;
        random_mean += random.fraction / (double)suite->space_count;
    }
    printf("%-32s %8s %8.3f %8.3f\n", "mean", "", model_mean, random_mean);
    return true;
}

static bool is_same_space_elsewhere(const struct recording *a, const struct recording *b) {
    bool same = text_equal(a->kernel, b->kernel) && !text_equal(a->device.name, b->device.name) &&
                a->space.count == b->space.count;
    for (size_t i = 0; same && i < a->space.count; i++)
        same = text_equal(a->space.axes[i].name, b->space.axes[i].name) &&
               a->space.axes[i].count == b->space.axes[i].count;
    return same;
}

/* Adds the fractions with and without the import to `sums`. `alone` is measured if it is zero. */
static bool report_pair(const struct suite *suite, const struct recording *space,
                        const struct recording *source, struct figure *alone, double sums[2],
                        gt_error *err) {
    struct text database = {0};
    struct figure hinted;
    const bool ok =
        import(suite, source, &database, err) &&
        measure(suite, space, NULL, TRANSFER_BUDGET, &database, &hinted, err) &&
        (alone->fraction > 0 || measure(suite, space, NULL, TRANSFER_BUDGET, NULL, alone, err));
    text_free(&database);
    if (!ok)
        return false;
    printf("%-32s %-32s %8.3f %8.3f\n", path_base(space->path), path_base(source->path),
           hinted.fraction, alone->fraction);
    sums[0] += hinted.fraction;
    sums[1] += alone->fraction;
    return true;
}

static bool report_transfer(const struct suite *suite, gt_error *err) {
    const struct recording *end = suite->spaces + suite->space_count;
    double sums[2] = {0}, pairs = 0;
    printf("\nIn %d evaluations, with and without another GPU's results\n", TRANSFER_BUDGET);
    printf("%-32s %-32s %8s %8s\n", "space", "imported", "with", "without");
    for (const struct recording *space = suite->spaces; space < end; space++) {
        struct figure alone = {0};
        for (const struct recording *source = suite->spaces; source < end; source++) {
            if (!is_same_space_elsewhere(space, source))
                continue;
            if (!report_pair(suite, space, source, &alone, sums, err))
                return false;
            pairs++;
        }
    }
    if (pairs > 0)
        printf("%-65s %8.3f %8.3f\n", "mean", sums[0] / pairs, sums[1] / pairs);
    else
        printf("SKIP: no space was measured on two GPUs\n");
    return true;
}

static bool list_folder(const char *folder, glob_t *files, gt_error *err) {
    char *pattern = path_join(folder, "*.json{,.gz}");
    const size_t before = files->gl_pathc;
    glob(pattern, GLOB_BRACE | (before ? GLOB_APPEND : 0), NULL, files);
    free(pattern);
    return files->gl_pathc > before || gt_fail(err, "%s holds no .json or .json.gz files", folder);
}

static int by_file_name(const void *a, const void *b) {
    return strcmp(path_base(*(char *const *)a), path_base(*(char *const *)b));
}

/* The spaces borrow their paths from `files`. */
static bool read_spaces(struct suite *suite, char *folders, glob_t *files, gt_error *err) {
    bool ok = true;
    while (ok && folders)
        ok = list_folder(strsep(&folders, ":"), files, err);
    mem_sort(files->gl_pathv, files->gl_pathc, sizeof *files->gl_pathv, by_file_name);
    for (size_t i = 0; ok && i < files->gl_pathc; i++)
        ok = recording_read(files->gl_pathv[i], NULL, PUSH(suite->spaces, suite->space_count), err);
    return ok;
}

static bool open_scratch(struct suite *suite, gt_error *err) {
    const char *parent = env_value("TMPDIR");
    suite->folder = path_join(parent ? parent : "/tmp", "gridtune-search-XXXXXX");
    const bool ok = mkdtemp(suite->folder) || gt_fail(err, "cannot make %s", suite->folder);
    suite->db = path_join(suite->folder, "results.db");
    suite->output = path_join(suite->folder, "output.json");
    return ok;
}

static void suite_close(struct suite *suite) {
    remove_database(suite);
    unlink(suite->output);
    rmdir(suite->folder);
    free(suite->db);
    free(suite->output);
    free(suite->folder);
    for (size_t i = 0; i < suite->space_count; i++)
        recording_free(&suite->spaces[i]);
    free(suite->spaces);
}

int main(int argc, char **argv) {
    struct suite suite = {.seeds = argc > 3 ? strtol(argv[3], NULL, 10) : 30,
                          .first_seed = argc > 4 ? strtol(argv[4], NULL, 10) : 1};
    if (argc < 3 || argc > 5 || suite.seeds < 1) {
        fprintf(stderr, "usage: search GRIDTUNE FOLDER[:FOLDER...] [SEEDS [FIRST_SEED]]\n");
        return 2;
    }
    gt_error err = {0};
    glob_t files = {0};
    suite.gridtune = argv[1];
    setvbuf(stdout, NULL, _IOLBF, 0);
    const bool ok = open_scratch(&suite, &err) && read_spaces(&suite, argv[2], &files, &err) &&
                    report_cold(&suite, &err) && report_transfer(&suite, &err);
    if (!ok)
        fprintf(stderr, "search: %s\n", err.message);
    suite_close(&suite);
    globfree(&files);
    error_clear(&err);
    return !ok;
}

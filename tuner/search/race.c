#include "search/race.h"

#include <math.h>
#include <stdlib.h>

#include "base/mem.h"

struct stage {
    double margin; /* behind the leader, beyond which a runner is dropped */
    size_t most;
    int laps;
};

/* Launches of milliseconds repeat far better than those of microseconds, and cost far more. */
static const double slow_us = 2000;
static const struct stage quick_stages[] = {{0.12, 40, 3}, {0.03, 16, 4}, {0.015, 8, 8}};
static const struct stage slow_stages[] = {{0.05, 8, 2}, {0.02, 5, 1}, {0.01, 4, 2}};

/* Two times tie if they differ by less than their noise, taken to lie between these. */
static const double least_noise = 0.003, most_noise = 0.01;

static int ascending(const void *a, const void *b) {
    return ORDER(*(const double *)a, *(const double *)b);
}

static double quantile(const double *sorted, int count, double fraction) {
    const double at = fraction * (count - 1);
    const int below = (int)at, above = MIN(below + 1, count - 1);
    return sorted[below] + (at - below) * (sorted[above] - sorted[below]);
}

void runner_lap(struct runner *runner, double us) {
    if (runner->laps == RACE_MAX_LAPS)
        return;
    double *laps = runner->laps_us;
    laps[runner->laps++] = us;
    mem_sort(laps, (size_t)runner->laps, sizeof *laps, ascending);
    runner->time_us = quantile(laps, runner->laps, 0.5);
    runner->spread = (quantile(laps, runner->laps, 0.75) - quantile(laps, runner->laps, 0.25)) / 2 /
                     runner->time_us;
}

bool race_needs_second_sample(double us, double best_us) {
    return us < slow_us / 2 || best_us <= 0 || us < 1.5 * best_us;
}

static int fastest_first(const void *a, const void *b) {
    const struct runner *x = *(struct runner *const *)a, *y = *(struct runner *const *)b;
    if (x->failed != y->failed)
        return x->failed - y->failed;
    return x->time_us != y->time_us ? ORDER(x->time_us, y->time_us)
                                    : ORDER(x->complexity, y->complexity);
}

/* Sorts the field and returns how many go on. Where more tie than there is room for, noise alone
 * would pick among them, so the simplest of those left out goes on as well. */
static size_t narrow(struct runner **field, size_t count, double margin, size_t most) {
    mem_sort(field, count, sizeof(struct runner *), fastest_first);
    while (count && field[count - 1]->failed)
        count--;
    size_t kept = 0;
    while (kept < MIN(count, most) && field[kept]->time_us <= field[0]->time_us * (1 + margin))
        kept++;
    const size_t place = kept;
    for (size_t i = place; i < count && field[i]->time_us <= field[0]->time_us * (1 + most_noise);
         i++) {
        if (i == place || field[i]->complexity < field[place]->complexity) {
            struct runner *displaced = field[place];
            field[place] = field[i];
            field[i] = displaced;
        }
        kept = place + 1;
    }
    return kept;
}

static bool run_laps(struct runner **field, size_t *count, int laps, race_round *round,
                     void *context, gt_error *err) {
    for (int lap = 0; *count && lap < laps; lap++) {
        if (!round(context, field, *count, err))
            return false;
        *count = narrow(field, *count, INFINITY, *count);
    }
    return true;
}

/* Two standard errors of the difference of the medians. */
static double noise(const struct runner *a, const struct runner *b) {
    const double error = 1.86 * hypot(a->spread, b->spread) / sqrt(MIN(a->laps, b->laps));
    return fmax(least_noise, fmin(most_noise, 2 * error));
}

static struct runner *judge(struct runner **field, size_t count) {
    struct runner *winner = NULL;
    for (size_t i = 0; i < count; i++) {
        const bool tied = field[i]->time_us <= field[0]->time_us * (1 + noise(field[0], field[i]));
        field[i]->standing = tied ? STANDING_TIED : STANDING_FINALIST;
        if (tied && (!winner || field[i]->complexity < winner->complexity))
            winner = field[i];
    }
    return winner;
}

static bool run_stages(struct runner **field, size_t *count, race_round *round, void *context,
                       gt_error *err) {
    const struct stage *stages = field[0]->time_us < slow_us ? quick_stages : slow_stages;
    for (size_t s = 0; s < LENGTH(quick_stages); s++) {
        *count = narrow(field, *count, stages[s].margin, stages[s].most);
        for (size_t i = 0; s == 0 && i < *count; i++)
            field[i]->laps = 0; /* all that are compared ran in the same rounds */
        if (!run_laps(field, count, stages[s].laps, round, context, err))
            return false;
    }
    return true;
}

/* A heat can flatter: then those that it shut out may be faster than all the finalists. */
static bool has_challenger(const struct runner *runners, size_t count, const struct runner *best) {
    for (size_t i = 0; i < count; i++)
        if (!runners[i].failed && !runners[i].laps &&
            (!best || runners[i].time_us * 1.03 < best->time_us))
            return true;
    return false;
}

bool race_run(struct runner *runners, size_t count, race_round *round, void *context,
              struct runner **winner, gt_error *err) {
    struct runner **field = mem_alloc(count, sizeof(struct runner *));
    bool ok = true;
    *winner = NULL;
    for (size_t pass = 0; ok && pass < count && has_challenger(runners, count, *winner); pass++) {
        for (size_t i = 0; i < count; i++) {
            runners[i].standing = STANDING_DROPPED;
            field[i] = &runners[i];
        }
        size_t left = narrow(field, count, INFINITY, count);
        ok = run_stages(field, &left, round, context, err);
        *winner = ok ? judge(field, left) : NULL;
    }
    free(field);
    return ok;
}

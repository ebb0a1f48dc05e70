#include "search/model.h"

#include <math.h>
#include <stdlib.h>

#include "search/scores.h"
#include "search/shortlist.h"
#include "search/surrogate.h"

enum {
    MAX_PENDING = 4 * MODEL_BATCH,
    /* What goes on a round's shortlist. */
    PARENTS = 8, /* of the fastest, and as many of the runners-up */
    CROSSES = 256,
    RUNNERS_UP = 256,
    FAVOURITES = 256, /* of each hint */
    SAMPLE = 1000,
};

/* The score that a point must promise to make up for e times the expense, at the start. */
static const double THRIFT = 1;

struct model {
    struct surrogate surrogate;
    uint64_t random;
    uint64_t runners_up[RUNNERS_UP]; /* of the last round, so that each round climbs further */
    size_t runner_up_count;
};

/* One batch in the making. The forecast's rows are the shortlist's, then the pending points. */
struct round {
    struct shortlist list;
    struct forecast forecast;
    struct hope {
        double score;
        double toll; /* for its expense */
        size_t row;
    } * hopes; /* of those still open */
    size_t hope_count;
};

void model_close(void *state) {
    struct model *model = state;
    surrogate_close(&model->surrogate);
    free(model);
}

static bool take(struct search *search, uint64_t point, gt_error *err) {
    size_t position = SIZE_MAX;
    if (!pool_admit(search->pool, point, &position, err))
        return false;
    if (position != SIZE_MAX && !search_is_taken(search, point))
        search_take(search, point);
    return true;
}

/* What won elsewhere is tried first, whatever the model makes of it. */
static bool begin(struct search *search, size_t goal, gt_error *err) {
    struct model *model = search->state = mem_alloc(1, sizeof *model);
    model->random = scatter(scatter(search->seed) + search->seen_count);
    surrogate_open(&model->surrogate, search);
    for (size_t g = 0; g < model->surrogate.guide_count && search->proposed_count < goal; g++) {
        const struct guide *guide = &model->surrogate.guides[g];
        if (guide->count && guide->sorted[0].time_us > 0 &&
            !take(search, guide->sorted[0].point, err))
            return false;
    }
    return true;
}

static bool list_relatives(struct model *model, const struct observation *sorted, size_t count,
                           struct shortlist *list, gt_error *err) {
    uint64_t parents[2 * PARENTS] = {0};
    size_t parent_count = 0;
    for (size_t i = 0; i < MIN(count, PARENTS) && sorted[i].time_us > 0; i++)
        parents[parent_count++] = sorted[i].point;
    for (size_t i = 0; i < MIN(model->runner_up_count, PARENTS); i++)
        parents[parent_count++] = model->runners_up[i];
    for (size_t i = 0; i < parent_count; i++)
        if (!shortlist_add_neighbours(list, parents[i], err))
            return false;
    return shortlist_add_crosses(list, parents, parent_count, CROSSES, &model->random, err);
}

static bool list_favourites(const struct model *model, struct shortlist *list, gt_error *err) {
    bool ok = true;
    for (size_t i = 0; ok && i < model->runner_up_count; i++)
        ok = shortlist_add(list, model->runners_up[i], err);
    for (size_t g = 0; g < model->surrogate.guide_count; g++) {
        const struct guide *guide = &model->surrogate.guides[g];
        for (size_t i = 0; ok && i < MIN(guide->count, FAVOURITES); i++)
            ok = shortlist_add(list, guide->sorted[i].point, err);
    }
    return ok;
}

static bool learn_and_list(struct model *model, struct shortlist *list, gt_error *err) {
    const struct search *search = list->search;
    struct observation *sorted = fastest_first(search->seen, search->seen_count);
    const size_t count = thin_out(sorted, search->seen_count, SURROGATE_MAX_OBSERVATIONS);
    surrogate_learn(&model->surrogate, sorted, count);
    shortlist_add_sample(list, SAMPLE, &model->random);
    const bool ok =
        list_relatives(model, sorted, count, list, err) && list_favourites(model, list, err);
    free(sorted);
    return ok;
}

static bool is_seen(const struct search *search, uint64_t point) {
    for (size_t i = search->seen_count; i-- > 0;)
        if (search->seen[i].point == point)
            return true;
    return false;
}

/* Of the evaluations or the time, whichever is further gone; a half if neither has a limit. */
static double share_spent(const struct search *search) {
    const double time_spent = fmin(search->time_spent, 1);
    if (!search->budget)
        return search->expense || time_spent > 0 ? time_spent : 0.5;
    const double tried = (double)search->taken.count;
    const double left = (double)(search->budget - MIN(search->budget, search->proposed_count));
    return fmax(tried / (tried + left), time_spent);
}

/* Cheap points teach as much as dear ones, but in the end only the best time counts. */
static double toll(const struct search *search, uint64_t point) {
    if (!search->expense)
        return 0;
    const double expense = search->expense(search->expense_context, point);
    return THRIFT * (1 - share_spent(search)) * log(expense);
}

static void open_forecast(const struct model *model, struct round *round, size_t wanted) {
    const struct search *search = round->list.search;
    const size_t listed = round->list.count, proposed = search->proposed_count;
    uint64_t *points = mem_alloc(listed + MAX_PENDING, sizeof *points);
    size_t count = 0;
    round->hopes = mem_alloc(listed, sizeof *round->hopes);
    round->hope_count = listed;
    for (; count < listed; count++) {
        points[count] = round->list.points[count];
        round->hopes[count] = (struct hope){.toll = toll(search, points[count]), .row = count};
    }
    for (size_t i = proposed - MIN(proposed, MAX_PENDING); i < proposed; i++)
        if (!is_seen(search, search->proposed[i]))
            points[count++] = search->proposed[i];
    surrogate_forecast(&model->surrogate, points, count, count - listed + wanted, &round->forecast);
    for (size_t row = listed; row < count; row++)
        forecast_assume(&round->forecast, row);
    free(points);
}

/* How many deviations above its mean a point is hoped to score. Each batch runs from safe picks to
 * bold ones, so that one region is refined while others are sought; all are safer late in the
 * budget, and where there are hints. */
static double daring(const struct search *search) {
    const double place = (double)(search->proposed_count % MODEL_BATCH) / (MODEL_BATCH - 1);
    const double middle = (4 - 1.5 * share_spent(search)) * (search->hint_count ? 0.7 : 1);
    return middle * (0.4 + 1.2 * place);
}

static size_t pick(struct round *round, double deviations) {
    const struct forecast *forecast = &round->forecast;
    struct hope *hopes = round->hopes;
    size_t best = 0;
    for (size_t i = 0; i < round->hope_count; i++) {
        const float variance = MAX(forecast->variances[hopes[i].row], 0);
        hopes[i].score =
            forecast->means[hopes[i].row] + deviations * sqrtf(variance) - hopes[i].toll;
        best = hopes[i].score > hopes[best].score ? i : best;
    }
    const size_t row = hopes[best].row;
    hopes[best] = hopes[--round->hope_count];
    forecast_assume(&round->forecast, row);
    return row;
}

static int most_hopeful_first(const void *a, const void *b) {
    const struct hope *x = a, *y = b;
    return x->score != y->score ? ORDER(y->score, x->score) : ORDER(x->row, y->row);
}

static void keep_runners_up(struct model *model, struct round *round) {
    mem_sort(round->hopes, round->hope_count, sizeof *round->hopes, most_hopeful_first);
    model->runner_up_count = MIN(round->hope_count, RUNNERS_UP);
    for (size_t i = 0; i < model->runner_up_count; i++)
        model->runners_up[i] = round->list.points[round->hopes[i].row];
}

static bool run_round(struct search *search, size_t wanted, gt_error *err) {
    struct model *model = search->state;
    struct round round = {.list.search = search};
    bool ok = learn_and_list(model, &round.list, err);
    if (ok)
        open_forecast(model, &round, wanted);
    for (; ok && wanted && round.hope_count; wanted--)
        ok = take(search, round.list.points[pick(&round, daring(search))], err);
    keep_runners_up(model, &round);
    forecast_close(&round.forecast);
    shortlist_free(&round.list);
    free(round.hopes);
    return ok;
}

bool propose_by_model(struct search *search, size_t wanted, gt_error *err) {
    const size_t goal = search->proposed_count + MIN(wanted, SIZE_MAX - search->proposed_count);
    bool ok = search->state || begin(search, goal, err);
    for (size_t before = SIZE_MAX;
         ok && before != search->proposed_count && search->proposed_count < goal;) {
        before = search->proposed_count;
        ok = run_round(search, MIN(MODEL_BATCH, goal - before), err);
    }
    return ok;
}

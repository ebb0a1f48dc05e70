#include "search/model.h"

#include <math.h>
#include <stdlib.h>

#include "search/forecast.h"
#include "search/guide.h"
#include "search/scores.h"
#include "search/shortlist.h"

enum { MAX_MODELLED = 192, MAX_PENDING = 4 * MODEL_BATCH, RUNNERS_UP = 256 };

struct model {
    struct features features;
    struct guide *guides;
    size_t guide_count;
    struct gp gp;
    uint64_t random;
    uint64_t runners_up[RUNNERS_UP];
    size_t runner_up_count;
};

struct hope {
    double value;
    size_t row;
};

static struct model *model_open(const struct search *search) {
    struct model *model = mem_alloc(1, sizeof *model);
    features_open(&model->features, search->pool->space);
    for (size_t h = 0; h < search->hint_count; h++)
        guide_open(PUSH(model->guides, model->guide_count), &search->hints[h], &model->features);
    gp_open(&model->gp, &model->features, model->guide_count);
    model->random = scatter(scatter(search->seed) + search->seen_count);
    return model;
}

void model_close(void *state) {
    struct model *model = state;
    for (size_t g = 0; g < model->guide_count; g++)
        guide_close(&model->guides[g]);
    free(model->guides);
    gp_close(&model->gp);
    features_close(&model->features);
    free(model);
}

static void describe(const struct model *model, const uint64_t *points, size_t count, float *rows) {
    const size_t width = model->gp.width;
    for (size_t i = 0; i < count; i++)
        features_of(&model->features, points[i], rows + i * width);
    for (size_t g = 0; g < model->guide_count; g++)
        guide_guess(&model->guides[g], &model->features, points, count,
                    rows + model->features.count + g, width);
}

static double guessed_score(const struct model *model, const float *row) {
    double sum = 0, shares = 0;
    for (size_t g = 0; g < model->guide_count; g++) {
        sum += (row[model->features.count + g] - 0.8) / (double)(g + 1);
        shares += 1 / (double)(g + 1);
    }
    return shares ? 4 * sum / shares : 0;
}

static void learn(struct model *model, const struct observation *sorted, size_t count) {
    struct gp *gp = &model->gp;
    uint64_t points[MAX_MODELLED] = {0};
    gp_resize(gp, count);
    for (size_t i = 0; i < count; i++)
        points[i] = sorted[i].point;
    describe(model, points, count, gp->rows);
    score(sorted, count, gp->scores);
    for (size_t i = 0; i < count; i++)
        gp->scores[i] -= guessed_score(model, gp->rows + i * gp->width);
    gp_fit(gp, count < 10 ? 0 : 6);
}

static bool gather(struct model *model, const struct observation *sorted, size_t count,
                   struct shortlist *list, gt_error *err) {
    bool ok = true;
    for (size_t i = 0; ok && i < MIN(count, 8); i++)
        ok = shortlist_add_neighbours(list, sorted[i].point, err);
    for (size_t i = 0; ok && i < model->runner_up_count; i++)
        ok = shortlist_add(list, model->runners_up[i], err) &&
             (i >= 8 || shortlist_add_neighbours(list, model->runners_up[i], err));
    for (size_t g = 0; g < model->guide_count; g++)
        for (size_t i = 0; ok && i < MIN(model->guides[g].count, 256); i++)
            ok = shortlist_add(list, model->guides[g].sorted[i].point, err);
    shortlist_add_sample(list, 1500, &model->random);
    return ok;
}

static int most_hopeful_first(const void *a, const void *b) {
    const struct hope *x = a, *y = b;
    return x->value != y->value ? ORDER(y->value, x->value) : ORDER(x->row, y->row);
}

static double daring(const struct search *search, size_t k) {
    const double spent =
        search->budget ? (double)search->proposed_count / (double)search->budget : 0.5;
    double b = 2 + (0.5 - 2) * spent;
    if (search->hint_count)
        b *= 0.5;
    return b * (1 + 0 * (2.0 * k / (search->strategy->batch - 1) - 1));
}

static void choose(struct model *model, struct search *search, const struct shortlist *list,
                   size_t wanted) {
    const struct gp *gp = &model->gp;
    uint64_t *points = mem_alloc(list->count + MAX_PENDING, sizeof *points);
    size_t count = list->count;
    for (size_t i = 0; i < count; i++)
        points[i] = list->points[i];
    for (size_t i = search->proposed_count - MIN(search->proposed_count, MAX_PENDING);
         i < search->proposed_count; i++) {
        bool seen = false;
        for (size_t s = 0; s < search->seen_count; s++)
            seen |= search->seen[s].point == search->proposed[i];
        if (!seen)
            points[count++] = search->proposed[i];
    }
    float *rows = mem_alloc(count * gp->width, sizeof *rows);
    describe(model, points, count, rows);
    struct forecast forecast;
    forecast_open(&forecast, gp, rows, count, count - list->count + wanted);
    for (size_t i = 0; i < count; i++)
        forecast.means[i] += guessed_score(model, rows + i * gp->width);
    for (size_t i = list->count; i < count; i++)
        forecast_assume(&forecast, i);
    struct hope *hopes = mem_alloc(list->count, sizeof *hopes);
    size_t open = list->count;
    for (size_t i = 0; i < open; i++)
        hopes[i].row = i;
    double top = gp->count ? gp->scores[0] + guessed_score(model, gp->rows) : 1;
    for (size_t k = 0; k < wanted && open; k++) {
        const double b = daring(search, k);
        size_t best = 0;
        for (size_t i = 0; i < open; i++) {
            double m = forecast.means[hopes[i].row],
                   s = sqrt(MAX(forecast.variances[hopes[i].row], 1e-9));
            hopes[i].value = m + b * s;
            if (1) {
                double z = (m - top - 0) / s;
                hopes[i].value =
                    z < -6 ? z : s * (z * .5 * erfc(-z * M_SQRT1_2) + exp(-z * z / 2) * .39894228);
            }
            best = hopes[i].value > hopes[best].value ? i : best;
        }
        search_take(search, points[hopes[best].row]);
        forecast_assume(&forecast, hopes[best].row);
        hopes[best] = hopes[--open];
    }
    mem_sort(hopes, open, sizeof *hopes, most_hopeful_first);
    model->runner_up_count = MIN(open, RUNNERS_UP);
    for (size_t i = 0; i < model->runner_up_count; i++)
        model->runners_up[i] = points[hopes[i].row];
    forecast_close(&forecast);
    free(hopes);
    free(rows);
    free(points);
}

bool propose_by_model(struct search *search, size_t wanted, gt_error *err) {
    if (!search->hint_count && search->taken.count < 12)
        return propose_at_random(search, wanted, err);
    struct model *model = search->state = search->state ? search->state : model_open(search);
    struct observation *sorted = fastest_first(search->seen, search->seen_count);
    const size_t count = thin_out(sorted, search->seen_count, MAX_MODELLED);
    struct shortlist list = {.search = search};
    learn(model, sorted, count);
    const bool ok = gather(model, sorted, count, &list, err);
    if (ok)
        choose(model, search, &list, wanted);
    shortlist_free(&list);
    free(sorted);
    return ok;
}

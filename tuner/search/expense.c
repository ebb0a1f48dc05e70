#include "search/expense.h"

#include <math.h>
#include <stdlib.h>

#include "base/mem.h"

enum { MAX_CHOICES = 8 }; /* beyond these, the words of an axis share weights */

/* Of the logarithm. The level is hardly known, so the first time sets it and not the slopes. */
static const double level_variance = 25, slope_variance = 0.5, choice_variance = 0.1;
static const double noise_variance = 0.1;

/* What one value adds: so much of that weight. Weight 0 is the level. */
struct expense_term {
    size_t weight;
    double amount;
};

static bool is_ranked(const struct axis *axis) {
    for (size_t i = 0; i < axis->count; i++)
        if (axis->values[i].kind == VALUE_TEXT)
            return false;
    return true;
}

/* From -0.5 to 0.5. */
static double rank_of(const struct axis *axis, size_t position) {
    enum { MOST_COMPARED = 256 };
    const size_t step = axis->count / MOST_COMPARED + 1;
    const double value = axis->values[position].real;
    double sum = 0, others = 0;
    for (size_t i = 0; i < axis->count; i += step) {
        sum += ORDER(value, axis->values[i].real);
        others += i != position;
    }
    return sum / MAX(others, 1) / 2;
}

static size_t count_weights(const struct axis *axis) {
    return is_ranked(axis) ? 1 : MIN(axis->count, MAX_CHOICES);
}

void expense_open(struct expense *expense, const struct space *space, double usual_s,
                  double growth) {
    size_t count = 1;
    for (size_t a = 0; a < space->count; a++)
        count += count_weights(&space->axes[a]);
    *expense = (struct expense){space, .weights = mem_alloc(count, sizeof(double)),
                                .covariance = mem_alloc(count * count, sizeof(double)),
                                .weight_count = count};
    expense->weights[0] = log(usual_s);
    expense->covariance[0] = level_variance;
    for (size_t a = 0, first = 1; a < space->count; first += count_weights(&space->axes[a++])) {
        const struct axis *axis = &space->axes[a];
        const bool ranked = is_ranked(axis);
        expense->terms[a] = mem_alloc(axis->count, sizeof(struct expense_term));
        for (size_t i = 0; i < axis->count; i++)
            expense->terms[a][i] = ranked ? (struct expense_term){first, rank_of(axis, i)}
                                          : (struct expense_term){first + i % MAX_CHOICES, 1};
        expense->weights[first] = ranked ? log(growth) : 0;
        for (size_t w = first; w < first + count_weights(axis); w++)
            expense->covariance[w * count + w] = ranked ? slope_variance : choice_variance;
    }
}

/* The sum of the point's terms, with these for weights. */
static double weigh(const struct expense *expense, uint64_t point, const double *weights) {
    double sum = weights[0];
    for (size_t a = expense->space->count; a-- > 0;) {
        const size_t count = expense->space->axes[a].count;
        const struct expense_term *term = &expense->terms[a][point % count];
        sum += term->amount * weights[term->weight];
        point /= count;
    }
    return sum;
}

/* One step of recursive least squares. */
void expense_learn(struct expense *expense, uint64_t point, double seconds) {
    const size_t count = expense->weight_count;
    double *pull = mem_alloc(count, sizeof *pull);
    for (size_t w = 0; w < count; w++)
        pull[w] = weigh(expense, point, &expense->covariance[w * count]);
    const double variance = weigh(expense, point, pull) + noise_variance;
    const double surprise = log(MAX(seconds, 1e-6)) - weigh(expense, point, expense->weights);
    for (size_t w = 0; w < count; w++) {
        expense->weights[w] += pull[w] * surprise / variance;
        for (size_t other = 0; other < count; other++)
            expense->covariance[w * count + other] -= pull[w] * pull[other] / variance;
    }
    free(pull);
}

double expense_of(const struct expense *expense, uint64_t point) {
    return exp(weigh(expense, point, expense->weights));
}

void expense_close(struct expense *expense) {
    for (size_t a = 0; a < LENGTH(expense->terms); a++)
        free(expense->terms[a]);
    free(expense->weights);
    free(expense->covariance);
    *expense = (struct expense){0};
}

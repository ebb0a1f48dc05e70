#include "report/influence.h"

#include <math.h>
#include <stdlib.h>

#include "base/mem.h"

enum { MAX_SWEEPS = 30 };
/* Shares of the whole variance: a sweep that gains less is the last, and a pair with less is none.
 */
static const double least_gain = 1e-5, least_interaction = 0.005;

struct fit {
    const struct sample *sample;
    double *residuals;
    bool *joined;
    double total, left; /* sums of squares: about the mean, and of the residuals */
    double freedom;     /* the residuals' degrees of it */
};

/* The residuals, grouped by the levels of one factor or two. */
struct groups {
    double squares; /* what the groups' means explain */
    size_t filled;
    double *means; /* the caller frees them */
};

static struct groups group(const struct fit *fit, const struct factor *a, const struct factor *b) {
    const size_t cells = a->level_count * (b ? b->level_count : 1);
    struct groups groups = {.means = mem_alloc(2 * cells, sizeof(double))};
    double *counts = groups.means + cells;
    for (size_t i = 0; i < fit->sample->count; i++) {
        const size_t cell = a->levels[i] + (b ? b->levels[i] * a->level_count : 0);
        groups.means[cell] += fit->residuals[i];
        counts[cell]++;
    }
    for (size_t cell = 0; cell < cells; cell++) {
        groups.filled += counts[cell] > 0;
        groups.means[cell] /= fmax(1, counts[cell]);
        groups.squares += counts[cell] * groups.means[cell] * groups.means[cell];
    }
    return groups;
}

/* What so many more free means would explain by chance, if they in fact explain `squares`. */
static double chance(const struct fit *fit, double squares, double means) {
    const double spare = fit->freedom - means;
    return (1 - fit->sample->coverage) *
           (spare > 0 ? means * fmax(0, fit->left - squares) / spare : squares);
}

/* Backfitting: takes each factor's means out of the residuals in turn. Returns the squares gone. */
static double refit(struct fit *fit) {
    const struct sample *sample = fit->sample;
    double gone = 0, gain = INFINITY;
    for (int sweep = 0; sweep < MAX_SWEEPS && gain > least_gain * fit->total; sweep++) {
        gain = 0;
        for (size_t f = 0; f < sample->factor_count; f++) {
            if (!fit->joined[f])
                continue;
            const struct groups groups = group(fit, &sample->factors[f], NULL);
            for (size_t i = 0; i < sample->count; i++)
                fit->residuals[i] -= groups.means[sample->factors[f].levels[i]];
            gain += groups.squares;
            free(groups.means);
        }
        gone += gain;
    }
    return gone;
}

static void join_strongest(struct fit *fit) {
    const struct sample *sample = fit->sample;
    size_t strongest = 0;
    double most = -INFINITY;
    for (size_t f = 0; f < sample->factor_count; f++) {
        if (fit->joined[f])
            continue;
        const struct groups groups = group(fit, &sample->factors[f], NULL);
        const double net = groups.squares - chance(fit, groups.squares, (double)groups.filled - 1);
        if (net > most) {
            most = net;
            strongest = f;
        }
        free(groups.means);
    }
    struct factor *factor = &sample->factors[strongest];
    fit->joined[strongest] = true;
    const double gone = refit(fit), means = (double)factor->level_count - 1;
    factor->share = fmax(0, gone - chance(fit, gone, means)) / fit->total;
    fit->left -= gone;
    fit->freedom -= means;
}

/* The best of many pairs looks good by luck, so it must pass a tail bound of chi-squared that grows
 * with their number. */
static double pair_share(const struct fit *fit, const struct factor *a, const struct factor *b) {
    const struct groups groups = group(fit, a, b);
    free(groups.means);
    const double means = (double)groups.filled + 1 - (double)(a->level_count + b->level_count);
    if (means < 1)
        return 0;
    const double luck = chance(fit, groups.squares, means);
    const double tail = 2 * log((double)fit->sample->factor_count) / means;
    return groups.squares > luck * (1 + 2 * sqrt(tail) + 2 * tail)
               ? (groups.squares - luck) / fit->total
               : 0;
}

static struct interaction strongest_pair(const struct fit *fit) {
    const struct sample *sample = fit->sample;
    struct interaction best = {0};
    for (size_t a = 0; a < sample->factor_count; a++)
        for (size_t b = a + 1; b < sample->factor_count; b++) {
            const double share = pair_share(fit, &sample->factors[a], &sample->factors[b]);
            if (share > fmax(best.share, least_interaction))
                best = (struct interaction){a, b, share};
        }
    return best;
}

struct interaction influence_of(const struct sample *sample) {
    struct fit fit = {sample, mem_alloc(sample->count + 1, sizeof(double)),
                      mem_alloc(sample->factor_count + 1, sizeof(bool)),
                      .freedom = (double)sample->count - 1};
    double mean = 0; /* about the first result, so that equal ones leave exactly nothing */
    for (size_t i = 0; i < sample->count; i++)
        mean += (sample->results[i] - sample->results[0]) / (double)sample->count;
    for (size_t i = 0; i < sample->count; i++) {
        fit.residuals[i] = sample->results[i] - sample->results[0] - mean;
        fit.total += fit.residuals[i] * fit.residuals[i];
    }
    fit.left = fit.total;
    for (size_t f = 0; fit.total > 0 && f < sample->factor_count; f++)
        join_strongest(&fit);
    const struct interaction pair = fit.total > 0 ? strongest_pair(&fit) : (struct interaction){0};
    free(fit.residuals);
    free(fit.joined);
    return pair;
}

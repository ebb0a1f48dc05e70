/* The sampling here only orders unverified answers, so it may be rough. */
#include "generate/rule.h"

#include "generate/axes.h"

struct sampler {
    const struct job *job;
    struct config config;
    const struct device *device;
    struct rule *rule;
};

enum guess { GUESS_ALLOWED, GUESS_FORBIDDEN, GUESS_FAILED };

static enum guess guess(const struct sampler *sampler, struct size size, int d, int64_t length) {
    const struct job *job = sampler->job;
    bool allowed = false;
    int64_t shared = 0;
    size.dim[d] = length;
    if (length < 1 || !size_valid(size) ||
        !job->calls->guess(job, &sampler->config, sampler->device, size, &allowed, &shared))
        return GUESS_FAILED;
    if (allowed)
        sampler->rule->most_shared = MAX(sampler->rule->most_shared, shared);
    return allowed ? GUESS_ALLOWED : GUESS_FORBIDDEN;
}

/* The least step by which a size that is allowed leads to others that are. */
static int64_t find_multiple(const struct sampler *sampler, struct size size, int d) {
    const int64_t n = size.dim[d];
    for (int64_t step = 1; step <= n; step = step < 1024 ? step + 1 : 2 * step)
        for (int sign = -1; n % step == 0 && sign <= 1; sign += 2)
            if (guess(sampler, size, d, n + sign * step) == GUESS_ALLOWED &&
                guess(sampler, size, d, n + 2 * sign * step) == GUESS_ALLOWED)
                return step;
    return 1;
}

/* The last length that is allowed, going up or down from the size's; 0 if there is no end. */
static int64_t find_end(const struct sampler *sampler, struct size size, int d, int64_t step,
                        bool up) {
    int64_t good = size.dim[d] / step, bad = good;
    enum guess verdict = GUESS_ALLOWED;
    while (verdict == GUESS_ALLOWED) {
        good = bad;
        bad = up ? 2 * good : good / 2;
        verdict = guess(sampler, size, d, bad * step);
    }
    if (verdict == GUESS_FAILED)
        return 0;
    for (int64_t middle = good + (bad - good) / 2; middle != good; middle = good + (bad - good) / 2)
        *(guess(sampler, size, d, middle * step) == GUESS_ALLOWED ? &good : &bad) = middle;
    return good * step;
}

/* From the least and the greatest allowed size along each dimension, so that it holds them all. */
static void find_bounds(const struct sampler *sampler, const struct size *sizes, size_t count) {
    const struct job *job = sampler->job;
    const struct size *least[MAX_RANK] = {0}, *most[MAX_RANK] = {0};
    int rank = 0;
    for (const struct size *size = sizes; size < sizes + count; size++) {
        bool allowed = false;
        gt_error failure = {0}; /* at a size of another run, which this script knows nothing of */
        job->calls->allows(job, &sampler->config, sampler->device, *size, &allowed, &failure);
        allowed = allowed || failure.kind;
        error_clear(&failure);
        rank = allowed ? MAX(rank, size_rank(*size)) : rank;
        for (int d = 0; allowed && d < MAX_RANK; d++) {
            least[d] = !least[d] || size->dim[d] < least[d]->dim[d] ? size : least[d];
            most[d] = !most[d] || size->dim[d] > most[d]->dim[d] ? size : most[d];
        }
    }
    struct bounds *likely = &sampler->rule->likely;
    if (!rank)
        likely->least[0] = INT64_MAX;
    if (job->contract.flat && rank > 1) /* its calls have other dimensions than the script saw */
        return;
    for (int d = 0; d < rank; d++) {
        const int64_t step = find_multiple(sampler, *most[d], d);
        likely->multiple[d] = step > 1 ? step : 0;
        likely->most[d] = find_end(sampler, *most[d], d, step, true);
        likely->least[d] =
            find_end(sampler, *least[d], d, least[d]->dim[d] % step ? 1 : step, false);
    }
}

struct rule rule_find(const struct job *job, const struct config *config,
                      const struct device *device, const struct size *sizes, size_t size_count) {
    struct rule rule = {0};
    struct sampler sampler = {job, *config, device, &rule};
    gt_error failure = {0};
    axes_add_defaults(job, &sampler.config);
    if (job->calls->reads &&
        !job->calls->reads(job, &sampler.config, device, sizes[0], &rule, &failure))
        rule.reads_size = rule.reads_device = true;
    error_clear(&failure);
    if (rule.reads_size)
        find_bounds(&sampler, sizes, size_count);
    return rule;
}

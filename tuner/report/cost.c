#include "report/cost.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const cost_names[] = {"ok", "failed", "not_tried", "no_winner", "not_tuned"};
const char *const cost_phrases[] = {"ok", "fails", "not tried", "no winner", "not tuned"};

/* The most that a race calls a tie. Most trials have a sample or two, whose spread says little. */
static const double least_noise = 0.01;

static struct cost no_cost(enum cost_status status) {
    return (struct cost){.status = status, .loss = -1};
}

/* A winner may be a little slower than a config that tied with it, which is no gain. */
static double loss_of(const struct measurement *measurement, const struct measurement *best) {
    return MAX(0, measurement->cost / best->cost - 1);
}

static struct cost cost_by_noise(const struct measurement *measurement,
                                 const struct measurement *best) {
    const double loss = loss_of(measurement, best);
    const double noise = fmax(least_noise, hypotf(measurement->spread, best->spread));
    const bool itself = measurement == best;
    return (struct cost){COST_OK, measurement, loss, itself, .tie = itself, .close = loss <= noise};
}

struct cost cost_against(const struct measurement *measurement, const struct measurement *best) {
    if (!measurement || !measurement_passed(measurement))
        return no_cost(measurement ? COST_FAILED : COST_NOT_TRIED);
    struct cost cost = cost_by_noise(measurement, best);
    cost.tie |= measurement->tied && best->tied;
    cost.close |= cost.tie;
    return cost;
}

static struct cost no_winner(const struct size_results *at_size) {
    return no_cost(at_size->tuning ? COST_NO_WINNER : COST_NOT_TUNED);
}

struct cost cost_at(const struct size_results *at_size, size_t variant) {
    return at_size->winner ? cost_against(measurement_find(at_size, variant), at_size->winner)
                           : no_winner(at_size);
}

struct cost cost_of_device(const struct results *results, size_t size, size_t device) {
    const struct size_results *at_size = results_at(results, size, device);
    if (!at_size->winner)
        return no_winner(at_size);
    const struct measurement *fastest = at_size->winner;
    for (size_t d = 0; d < results->device_count; d++) {
        const struct measurement *rival = results_at(results, size, d)->winner;
        if (rival && rival->cost < fastest->cost)
            fastest = rival;
    }
    return cost_by_noise(at_size->winner, fastest);
}

size_t count_ties(const struct size_results *at_size) {
    size_t ties = 0;
    for (size_t i = 0; i < at_size->measurement_count; i++)
        ties += at_size->measurements[i].tied && &at_size->measurements[i] != at_size->winner;
    return ties;
}

struct label cost_label(struct cost cost) {
    if (cost.status != COST_OK)
        return label_format("%s", cost_phrases[cost.status]);
    if (cost.loss > COST_MOST_LOSS)
        return label_format("far more");
    if (cost.close)
        return label_format(cost.itself ? "best" : cost.tie ? "tie" : "close");
    return label_format("+%.1f%%", 100 * cost.loss);
}

json_t *cost_json(struct cost cost, json_t *object) {
    json_object_update_new(
        object, json_pack("{ss so so so so}", "status", cost_names[cost.status], "time_us",
                          json_of_number(cost.measurement ? cost.measurement->time_us : 0), "loss",
                          json_of_loss(cost.loss), "tie",
                          cost.measurement ? json_boolean(cost.tie) : json_null(), "close",
                          cost.measurement ? json_boolean(cost.close) : json_null()));
    return object;
}

struct tally {
    size_t passed;
    double worst_loss, total_loss;
};

static void tally_size(const struct size_results *at_size, struct tally *tallies) {
    for (size_t i = 0; i < at_size->measurement_count; i++) {
        const struct measurement *measurement = &at_size->measurements[i];
        struct tally *tally = &tallies[measurement->variant];
        const double loss = loss_of(measurement, at_size->winner);
        tally->passed += measurement_passed(measurement);
        tally->worst_loss = MAX(tally->worst_loss, loss);
        tally->total_loss += loss;
    }
}

/* The config's text has the last word, because ids depend on the order of merging. */
static bool loses_less(const struct results *results, const struct tally *tallies, size_t a,
                       size_t b) {
    if (tallies[a].worst_loss != tallies[b].worst_loss)
        return tallies[a].worst_loss < tallies[b].worst_loss;
    if (tallies[a].total_loss != tallies[b].total_loss)
        return tallies[a].total_loss < tallies[b].total_loss;
    return strcmp(results->variants[a].config, results->variants[b].config) < 0;
}

static struct portable portable_among(const struct results *results,
                                      const struct size_results *size_results, size_t count) {
    struct tally *tallies = mem_alloc(results->variant_count + 1, sizeof *tallies);
    struct portable best = {.tie = true};
    size_t won = 0;
    for (size_t i = 0; i < count; i++)
        if (size_results[i].winner) {
            tally_size(&size_results[i], tallies);
            won++;
        }
    for (size_t v = 0; won && v < results->variant_count; v++)
        if (tallies[v].passed == won &&
            (!best.candidates++ || loses_less(results, tallies, v, best.variant)))
            best.variant = v;
    best.worst_loss = tallies[best.variant].worst_loss;
    for (size_t i = 0; i < count; i++)
        best.tie &= !size_results[i].winner || cost_at(&size_results[i], best.variant).tie;
    free(tallies);
    return best;
}

struct portable portable_at(const struct results *results, size_t size) {
    return portable_among(results, results_at(results, size, 0), results->device_count);
}

struct portable portable_overall(const struct results *results) {
    return portable_among(results, results->size_results,
                          results->size_count * results->device_count);
}

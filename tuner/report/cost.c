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
static double loss_of(const struct reading *reading, const struct reading *best) {
    return MAX(0, reading->cost / best->cost - 1);
}

static struct cost cost_by_noise(const struct reading *reading, const struct reading *best) {
    const double loss = loss_of(reading, best);
    const double noise = fmax(least_noise, hypotf(reading->spread, best->spread));
    const bool itself = reading == best;
    return (struct cost){COST_OK, reading, loss, itself, .tie = itself, .close = loss <= noise};
}

struct cost cost_against(const struct reading *reading, const struct reading *best) {
    if (!reading || !reading_passed(reading))
        return no_cost(reading ? COST_FAILED : COST_NOT_TRIED);
    struct cost cost = cost_by_noise(reading, best);
    cost.tie |= reading->tied && best->tied;
    cost.close |= cost.tie;
    return cost;
}

static struct cost no_winner(const struct site *site) {
    return no_cost(site->tuning ? COST_NO_WINNER : COST_NOT_TUNED);
}

struct cost cost_at(const struct site *site, size_t variant) {
    return site->winner ? cost_against(site_reading(site, variant), site->winner) : no_winner(site);
}

struct cost cost_of_device(const struct survey *survey, size_t size, size_t device) {
    const struct site *site = survey_site(survey, size, device);
    if (!site->winner)
        return no_winner(site);
    const struct reading *fastest = site->winner;
    for (size_t d = 0; d < survey->device_count; d++) {
        const struct reading *rival = survey_site(survey, size, d)->winner;
        if (rival && rival->cost < fastest->cost)
            fastest = rival;
    }
    return cost_by_noise(site->winner, fastest);
}

size_t site_ties(const struct site *site) {
    size_t ties = 0;
    for (size_t i = 0; i < site->reading_count; i++)
        ties += site->readings[i].tied && &site->readings[i] != site->winner;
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
                          json_of_number(cost.reading ? cost.reading->time_us : 0), "loss",
                          json_of_loss(cost.loss), "tie",
                          cost.reading ? json_boolean(cost.tie) : json_null(), "close",
                          cost.reading ? json_boolean(cost.close) : json_null()));
    return object;
}

struct tally {
    size_t passed;
    double worst_loss, total_loss;
};

static void tally_site(const struct site *site, struct tally *tallies) {
    for (size_t i = 0; i < site->reading_count; i++) {
        const struct reading *reading = &site->readings[i];
        struct tally *tally = &tallies[reading->variant];
        const double loss = loss_of(reading, site->winner);
        tally->passed += reading_passed(reading);
        tally->worst_loss = MAX(tally->worst_loss, loss);
        tally->total_loss += loss;
    }
}

/* The config's text has the last word, because ids depend on the order of merging. */
static bool loses_less(const struct survey *survey, const struct tally *tallies, size_t a,
                       size_t b) {
    if (tallies[a].worst_loss != tallies[b].worst_loss)
        return tallies[a].worst_loss < tallies[b].worst_loss;
    if (tallies[a].total_loss != tallies[b].total_loss)
        return tallies[a].total_loss < tallies[b].total_loss;
    return strcmp(survey->variants[a].config, survey->variants[b].config) < 0;
}

static struct portable portable_among(const struct survey *survey, const struct site *sites,
                                      size_t count) {
    struct tally *tallies = mem_alloc(survey->variant_count + 1, sizeof *tallies);
    struct portable best = {.tie = true};
    size_t won = 0;
    for (size_t i = 0; i < count; i++)
        if (sites[i].winner) {
            tally_site(&sites[i], tallies);
            won++;
        }
    for (size_t v = 0; won && v < survey->variant_count; v++)
        if (tallies[v].passed == won &&
            (!best.candidates++ || loses_less(survey, tallies, v, best.variant)))
            best.variant = v;
    best.worst_loss = tallies[best.variant].worst_loss;
    for (size_t i = 0; i < count; i++)
        best.tie &= !sites[i].winner || cost_at(&sites[i], best.variant).tie;
    free(tallies);
    return best;
}

struct portable portable_at(const struct survey *survey, size_t size) {
    return portable_among(survey, survey_site(survey, size, 0), survey->device_count);
}

struct portable portable_overall(const struct survey *survey) {
    return portable_among(survey, survey->sites, survey->size_count * survey->device_count);
}

#include "report/explain/reasons.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "report/values.h"

/* A count must differ by this factor to be named as a cause. */
static const double marked = 1.4;
/* Rates that are this close are taken for the same limit. */
static const double alike = 0.95;
/* A smaller loss is not worth a reason. */
static const double least_loss = 0.01;

/* What is compared across all trials. It is zero for one that failed. */
struct pace {
    double block_rate, figures[FIGURE_COUNT];
};

const struct stored_trial *evidence_trial(const struct evidence *e,
                                          const struct measurement *measurement) {
    return e->trials[measurement - e->at_size->measurements];
}

struct launch_stats evidence_launch_stats(const struct evidence *e,
                                          const struct measurement *measurement) {
    const struct tuning *tuning = e->at_size->tuning;
    return launch_stats_of(e->lookup, tuning, results_settings(e->results, measurement->variant),
                           &evidence_trial(e, measurement)->trial, tuning->size, 0);
}

/* It is 0 where the launch itself is too much of the time to tell. */
static double block_rate_of(const struct evidence *e, const struct launch_stats *p) {
    const double time_us = p->trial->time_us;
    return p->trial->plan->step_count == 1 && time_us >= 2 * e->launch_us
               ? (double)p->blocks / (time_us - e->launch_us)
               : 0;
}

/* The highest rate is a limit only if a grid of quite another size stops at it too. */
static double find_block_rate(const struct pace *paces, size_t count) {
    const struct pace *top = paces;
    for (size_t i = 0; i < count; i++)
        top = paces[i].block_rate > top->block_rate ? &paces[i] : top;
    for (size_t i = 0; i < count; i++) {
        const double a = paces[i].figures[FIGURE_BLOCKS], b = top->figures[FIGURE_BLOCKS];
        if (paces[i].block_rate > alike * top->block_rate && MAX(a, b) >= marked * MIN(a, b))
            return top->block_rate;
    }
    return 0;
}

static int id_order(const void *key, const void *item) {
    return ORDER(*(const int64_t *)key, ((const struct stored_variant *)item)->id);
}

struct evidence evidence_gather(const struct lookup *lookup, struct results *results,
                                const struct stored_trial *trials, size_t count, double launch_us) {
    const struct size_results *at_size = results->size_results;
    struct evidence e = {lookup, results, at_size, .launch_us = launch_us};
    e.trials =
        arena_alloc(&results->arena, at_size->measurement_count, sizeof(struct stored_trial *));
    e.paces = arena_alloc(&results->arena, at_size->measurement_count, sizeof *e.paces);
    for (const struct stored_trial *stored = trials; stored < trials + count; stored++) {
        const struct stored_variant *variant =
            bsearch(&stored->variant_id, results->variants, results->variant_count, sizeof *variant,
                    id_order);
        const struct measurement *measurement =
            variant ? measurement_find(at_size, (size_t)(variant - results->variants)) : NULL;
        if (!measurement)
            continue;
        e.trials[measurement - at_size->measurements] = stored;
        if (measurement->time_us > 0) {
            const struct launch_stats p = evidence_launch_stats(&e, measurement);
            struct pace *pace = &e.paces[measurement - at_size->measurements];
            pace->block_rate = block_rate_of(&e, &p);
            memcpy(pace->figures, p.figures, sizeof p.figures);
        }
    }
    e.block_rate = find_block_rate(e.paces, at_size->measurement_count);
    if (!lookup->series.mode.warm) /* or the smallest size would never have waited for memory */
        e.enough_bytes = launch_us * lookup->series.device.peak_gbps * 1e3;
    return e;
}

void evidence_add_enough(const struct evidence *e, struct text *out) {
    text_addf(
        out,
        "Keeping the memory busy takes latency x bandwidth, or about %s x %.0f GB/s = %s. That "
        "latency is an estimate, and a high one: it is the whole time of the smallest tuned "
        "size.",
        label_time(e->launch_us).text, e->lookup->series.device.peak_gbps,
        label_bytes(e->enough_bytes).text);
}

struct pair {
    const struct evidence *e;
    struct launch_stats slow, fast;
    double loss;
    double fast_share; /* of the memory's peak */
};

static struct label of_slow(const struct pair *pair, enum figure figure) {
    return figure_label(figure, pair->slow.figures[figure]);
}

static struct label of_fast(const struct pair *pair, enum figure figure) {
    return figure_label(figure, pair->fast.figures[figure]);
}

/* Of the configs that are no higher than the slower one in either figure. Both must be known. */
static const struct measurement *fastest_with(const struct pair *pair, enum figure a,
                                              enum figure b) {
    const struct size_results *at_size = pair->e->at_size;
    const struct measurement *fastest = NULL;
    for (size_t i = 0; i < at_size->measurement_count; i++) {
        const double *figures = pair->e->paces[i].figures;
        if (figures[a] > 0 && figures[a] <= pair->slow.figures[a] &&
            figures[b] <= pair->slow.figures[b] &&
            (!fastest || at_size->measurements[i].time_us < fastest->time_us))
            fastest = &at_size->measurements[i];
    }
    return fastest;
}

static bool is_lower(const struct pair *pair, enum figure figure) {
    return pair->slow.figures[figure] > 0 &&
           marked * pair->slow.figures[figure] <= pair->fast.figures[figure];
}

/* Whether the slower config's figures are markedly lower, and the other trials agree that this
 * hurts. They do not if one makes up half of the loss with figures that are as low. */
static bool is_short_of_both(const struct pair *pair, enum figure a, enum figure b) {
    return is_lower(pair, a) && is_lower(pair, b) &&
           fastest_with(pair, a, b)->time_us >= pair->fast.trial->time_us * (1 + pair->loss / 2);
}

static bool is_short_of(const struct pair *pair, enum figure figure) {
    return is_short_of_both(pair, figure, figure);
}

static void try_launch(const struct pair *pair, struct text *out) {
    if (pair->slow.trial->time_us < 1.25 * pair->e->launch_us)
        text_addf(out,
                  "Both take about as long as the smallest tuned size does, %s, which is mostly "
                  "the launch itself. These numbers do not explain the %s between them.",
                  label_time(pair->e->launch_us).text,
                  label_time(pair->slow.trial->time_us - pair->fast.trial->time_us).text);
}

static void add_sectors(const struct pair *pair, struct text *out) {
    text_addf(out,
              "Its accesses are scattered. A warp's access touches %s sectors and uses only %s of "
              "their bytes, against %s. So the caches handle %.3g times as many sectors "
              "for the same data.",
              of_slow(pair, FIGURE_SECTORS).text, of_slow(pair, FIGURE_SECTOR_USE).text,
              of_fast(pair, FIGURE_SECTOR_USE).text,
              pair->fast.figures[FIGURE_SECTOR_USE] / pair->slow.figures[FIGURE_SECTOR_USE]);
}

static void try_sectors(const struct pair *pair, struct text *out) {
    if (is_short_of(pair, FIGURE_SECTOR_USE))
        add_sectors(pair, out);
}

static void try_block_rate(const struct pair *pair, struct text *out) {
    const double rate = block_rate_of(pair->e, &pair->slow), limit = pair->e->block_rate;
    if (limit > 0 && rate > alike * limit && pair->fast.blocks < pair->slow.blocks)
        text_addf(out,
                  "It has too many blocks: %s against %s. It gets through %.0f of them in a "
                  "microsecond. No config tried here passed %.0f, and grids of other sizes stop "
                  "there too, so that is probably as fast as this GPU starts blocks.",
                  of_slow(pair, FIGURE_BLOCKS).text, of_fast(pair, FIGURE_BLOCKS).text, rate,
                  limit);
}

static void try_in_flight(const struct pair *pair, struct text *out) {
    const struct evidence *e = pair->e;
    if (is_short_of(pair, FIGURE_IN_FLIGHT) && pair->fast_share >= 0.5 &&
        pair->slow.figures[FIGURE_IN_FLIGHT] < e->enough_bytes)
        text_addf(out,
                  "It probably has too few bytes in flight: %s against %s, where latency x "
                  "bandwidth is estimated at %s. No config tried with so few got past %.0f%% of "
                  "the memory's peak.",
                  of_slow(pair, FIGURE_IN_FLIGHT).text, of_fast(pair, FIGURE_IN_FLIGHT).text,
                  label_bytes(e->enough_bytes).text,
                  ceil(100 * measurement_peak_share(e->at_size, fastest_with(pair, FIGURE_IN_FLIGHT,
                                                                             FIGURE_IN_FLIGHT))));
}

static bool leaves_sms_idle(const struct pair *pair) {
    return marked * (double)pair->slow.blocks <= pair->e->lookup->series.device.sm_count;
}

static void add_idle_sms(const struct pair *pair, struct text *out) {
    const int sm_count = pair->e->lookup->series.device.sm_count;
    text_addf(out, "It has work for only %" PRId64 " of the %d SMs, against %" PRId64 ".",
              pair->slow.blocks, sm_count, MIN(pair->fast.blocks, sm_count));
}

static void try_idle_sms(const struct pair *pair, struct text *out) {
    if (leaves_sms_idle(pair) && is_short_of(pair, FIGURE_BLOCKS))
        add_idle_sms(pair, out);
}

static void try_crowded_sectors(const struct pair *pair, struct text *out) {
    if (!leaves_sms_idle(pair) || !is_short_of_both(pair, FIGURE_SECTOR_USE, FIGURE_BLOCKS))
        return;
    add_sectors(pair, out);
    text_add(out, "\n");
    add_idle_sms(pair, out);
    text_add(out, " At this size it takes the two together to cost so much.");
}

/* What is lost if the last round takes as long as a full one. */
static double tail_of(const struct launch_stats *p) {
    return p->rounds > 1 ? ceil(p->rounds) / p->rounds - 1 : 0;
}

static void try_tail(const struct pair *pair, struct text *out) {
    const double rounds = pair->slow.rounds;
    if (tail_of(&pair->slow) - tail_of(&pair->fast) >= pair->loss)
        text_addf(out,
                  "The tail may be the cause. Its work fills the GPU %.2f times, so the last round "
                  "leaves %.0f%% of it idle. That costs at most %.1f%%, against %.1f%%.",
                  rounds, 100 * (ceil(rounds) - rounds), 100 * tail_of(&pair->slow),
                  100 * tail_of(&pair->fast));
}

static void try_steps(const struct pair *pair, struct text *out) {
    const int64_t slow = pair->slow.trial->plan->step_count;
    const int64_t fast = pair->fast.trial->plan->step_count;
    if (slow > fast)
        text_addf(out, "It takes %d launches against %d, which may be the cause.", (int)slow,
                  (int)fast);
}

static void try_occupancy(const struct pair *pair, struct text *out) {
    if (is_short_of(pair, FIGURE_OCCUPANCY) && pair->slow.rounds > 1)
        text_addf(out,
                  "Its occupancy is %s against %s, so an SM has fewer warps to run while others "
                  "wait. That may be the cause.",
                  of_slow(pair, FIGURE_OCCUPANCY).text, of_fast(pair, FIGURE_OCCUPANCY).text);
}

static void try_few_blocks(const struct pair *pair, struct text *out) {
    if (is_short_of(pair, FIGURE_BLOCKS_PER_SM) && pair->slow.rounds > 1 &&
        pair->slow.figures[FIGURE_BLOCKS_PER_SM] <= 2)
        text_addf(
            out,
            "An SM holds only %s of its blocks, against %s, so it has little else to do while "
            "one starts, ends or waits at a barrier. That may be the cause.",
            of_slow(pair, FIGURE_BLOCKS_PER_SM).text, of_fast(pair, FIGURE_BLOCKS_PER_SM).text);
}

static void try_schedule(const struct pair *pair, struct text *out) {
    const struct value *slow = settings_find(pair->slow.settings, "schedule");
    const struct value *fast = settings_find(pair->fast.settings, "schedule");
    char *story = slow && fast && !value_equal(slow, fast)
                      ? launch_story(pair->e->lookup, &pair->slow)
                      : NULL;
    if (story)
        text_addf(out, "It shares out the work in another way, which may be the cause. %s", story);
    free(story);
}

static void try_instructions(const struct pair *pair, struct text *out) {
    if (is_short_of(pair, FIGURE_WIDTH))
        text_addf(out,
                  "Its vectors have %s against %s, so it needs more instructions for the same "
                  "bytes. That may be the cause.",
                  label_count((long long)pair->slow.figures[FIGURE_WIDTH], "element").text,
                  of_fast(pair, FIGURE_WIDTH).text);
}

static void admit(const struct pair *pair, struct text *out) {
    text_add(out, "These numbers do not explain the difference.");
    if (pair->slow.has_walk && pair->slow.walk.steps > 1 && pair->fast.walk.steps == 1)
        text_add(out, " A guess, which they cannot test: the loop fixes each block's share in "
                      "advance, whereas further blocks go to whichever SM is free first.");
}

/* All suspects of the first rank that has any are named. */
static const struct suspect {
    int rank;
    const char *cause;
    void (*examine)(const struct pair *pair, struct text *out);
} suspects[] = {
    {0, "launch", try_launch},
    {1, "sectors", try_sectors},
    {1, "block_rate", try_block_rate},
    {1, "in_flight", try_in_flight},
    {1, "idle_sms", try_idle_sms},
    {2, "sectors", try_crowded_sectors},
    {3, "schedule", try_schedule},
    {3, "steps", try_steps},
    {3, "tail", try_tail},
    {3, "occupancy", try_occupancy},
    {3, "few_blocks", try_few_blocks},
    {3, "instructions", try_instructions},
    {4, "unexplained", admit},
};

struct reason reason_between(const struct evidence *e, const struct measurement *slower,
                             const struct measurement *faster) {
    const struct pair pair = {e, evidence_launch_stats(e, slower), evidence_launch_stats(e, faster),
                              slower->time_us / faster->time_us - 1,
                              measurement_peak_share(e->at_size, faster)};
    if (*e->at_size->series->objective)
        return (struct reason){"objective", "These numbers speak of time, and so do not explain "
                                            "a ranking by another objective."};
    if (pair.loss < least_loss || (slower->tied && faster->tied))
        return (struct reason){"none", "The times are too close to need a reason."};
    const struct suspect *first = NULL;
    struct text text = {0};
    for (const struct suspect *s = suspects;
         s < suspects + LENGTH(suspects) && (!first || s->rank == first->rank); s++) {
        const size_t before = text.length;
        s->examine(&pair, &text);
        if (text.length > before) {
            text_add(&text, "\n");
            first = first ? first : s;
        }
    }
    text.data[--text.length] = 0;
    return (struct reason){first->cause, arena_own(&e->results->arena, text_take(&text))};
}

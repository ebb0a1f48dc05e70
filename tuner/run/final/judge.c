#include "run/final/judge.h"

#include <stdlib.h>

#include "search/race.h"

static bool sample_as_stored(void *context, struct runner *const *field, size_t count,
                             gt_error *err) {
    (void)context, (void)err;
    for (size_t i = 0; i < count; i++)
        runner_add_sample(field[i], ((const struct entrant *)field[i]->owner)->cost);
    return true;
}

/* The race that a replay of the stored times would run, so that its ties fall the same way. */
static const struct entrant *race_among(struct entrant *entrants, size_t count,
                                        bool (*admits)(const struct entrant *)) {
    struct runner *runners = mem_alloc(count, sizeof *runners), *first = NULL;
    size_t admitted = 0;
    for (struct entrant *entrant = entrants; entrant < entrants + count; entrant++) {
        entrant->standing = STANDING_DROPPED;
        if (admits(entrant))
            runners[admitted++] = (struct runner){
                .owner = entrant, .time_us = entrant->cost, .complexity = entrant->complexity};
    }
    race_run(runners, admitted, sample_as_stored, NULL, &first, NULL);
    for (size_t i = 0; i < admitted; i++)
        ((struct entrant *)runners[i].owner)->standing = runners[i].standing;
    const struct entrant *winner = first ? first->owner : NULL;
    free(runners);
    return winner;
}

static bool is_on_last_card(const struct entrant *entrant) {
    return entrant->on_last_card;
}

static bool can_stand_in(const struct entrant *entrant) {
    return entrant->on_last_card && entrant->launchable;
}

/* A screening's time is the lesser of two samples, which flatters it beside a finalist's median. */
static bool was_finalist(const struct entrant *entrant) {
    return can_stand_in(entrant) && entrant->placing != STANDING_DROPPED;
}

/* The winner answers queries until a common final is raced. No two cards' times meet here. */
static void leave_unsettled(struct merged_size *size, struct entrant *entrants, size_t count) {
    const struct entrant *winner = race_among(entrants, count, was_finalist);
    winner = winner ? winner : race_among(entrants, count, can_stand_in);
    size->winner_id = winner && size->has_final ? winner->variant_id : 0;
    size->settled = false;
}

static void keep_final(struct merged_size *size, struct entrant *entrants, size_t count) {
    for (size_t i = 0; i < count; i++)
        entrants[i].standing = entrants[i].in_last_final ? entrants[i].placing : STANDING_DROPPED;
    size->settled = true;
}

/* As `import` does with a second file. */
static void take_fastest(struct merged_size *size, const struct entrant *entrants, size_t count) {
    const struct entrant *best = NULL;
    for (size_t i = 0; i < count; i++)
        best = !best || entrants[i].cost < best->cost ? &entrants[i] : best;
    size->winner_id = best ? best->variant_id : 0;
    size->settled = true;
}

/* A recording gives the same time whenever it is asked, so its final needs no bench. */
static bool replay_final(struct merged_size *size, struct entrant *entrants, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!entrants[i].on_last_card)
            return false;
    const struct entrant *winner = race_among(entrants, count, is_on_last_card);
    size->winner_id = winner ? winner->variant_id : 0;
    return size->settled = !winner || winner->launchable;
}

void judge_merged(struct merged_size *size, struct entrant *entrants, size_t count) {
    if (size->final_saw_all)
        keep_final(size, entrants, count);
    else if (size->origin == ORIGIN_IMPORTED)
        take_fastest(size, entrants, count);
    else if (size->origin != ORIGIN_REPLAYED || !size->has_final ||
             !replay_final(size, entrants, count))
        leave_unsettled(size, entrants, count);
    size->settled &= !size->lacks_shards;
}

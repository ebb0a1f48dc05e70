#include "run/final/foreign.h"

#include "base/process.h"
#include "run/trial.h"

enum { MOST_PER_CARD = 10 }; /* more than a final ends with */
static const double margin = 0.12;

static int by_card_then_cost(const void *a, const void *b) {
    const struct entry *x = *(struct entry *const *)a, *y = *(struct entry *const *)b;
    const int order = strcmp(x->other_card, y->other_card);
    return order ? order : ORDER(trial_cost(&x->candidate.trial), trial_cost(&y->candidate.trial));
}

/* One that fails here gives its place to the next. */
static bool retime_best(struct session *session, struct entry **entries, size_t count,
                        gt_error *err) {
    double best = 0;
    for (size_t i = 0, passed = 0; i < count && passed < MOST_PER_CARD; i++) {
        const struct trial *trial = &entries[i]->candidate.trial;
        const double there = trial_cost(trial);
        if (passed && there > best * (1 + margin))
            break;
        if (!stop_check(err) || !trial_screen(session, entries[i], err))
            return false;
        entries[i]->other_card = NULL;
        if (trial->outcome == TRIAL_OK && !passed++)
            best = there;
    }
    return true;
}

static size_t count_of_card(struct entry *const *entries, size_t most) {
    size_t count = 1;
    while (count < most && text_equal(entries[count]->other_card, entries[0]->other_card))
        count++;
    return count;
}

bool foreign_retime(struct session *session, struct stage *stage, gt_error *err) {
    struct entry **foreign = arena_alloc(&stage->arena, stage->entry_count, sizeof(struct entry *));
    size_t count = 0;
    for (size_t i = 0; i < stage->entry_count; i++)
        if (stage->entries[i]->other_card && stage->entries[i]->candidate.trial.outcome == TRIAL_OK)
            foreign[count++] = stage->entries[i];
    mem_sort(foreign, count, sizeof(struct entry *), by_card_then_cost);
    for (size_t first = 0, length = 0; first < count; first += length) {
        length = count_of_card(foreign + first, count - first);
        for (size_t i = 0; i < MIN(length, MOST_PER_CARD); i++)
            if (!toolchain_request(&session->toolchain, foreign[first + i]->variant, err))
                return false;
        if (!retime_best(session, foreign + first, length, err))
            return false;
    }
    return true;
}

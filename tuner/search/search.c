#include "search/search.h"

#include <stdlib.h>

bool search_is_taken(const struct search *search, uint64_t point) {
    return index_find(&search->taken, point, NULL);
}

void search_take(struct search *search, uint64_t point) {
    index_put(&search->taken, point, 0);
    *PUSH(search->proposed, search->proposed_count) = point;
}

void search_observe(struct search *search, uint64_t point, double time_us) {
    index_put(&search->taken, point, 0);
    *PUSH(search->seen, search->seen_count) = (struct observation){point, time_us};
}

void search_hint(struct search *search, struct observation *observations, size_t count) {
    *PUSH(search->hints, search->hint_count) = (struct hint){observations, count};
}

size_t search_lead(const struct search *search, size_t batch) {
    return batch * (MIN(MAX(search->budget / 8 / batch, 2), 4) - 1);
}

bool search_propose(struct search *search, size_t wanted, gt_error *err) {
    return search->strategy->propose(search, wanted, err);
}

void search_close(struct search *search) {
    if (search->state)
        search->strategy->close(search->state);
    for (size_t i = 0; i < search->hint_count; i++)
        free(search->hints[i].observations);
    free(search->hints);
    free(search->seen);
    free(search->proposed);
    index_free(&search->taken);
}

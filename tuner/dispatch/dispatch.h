/* Which variant answers a call: of those that are trusted most for it, the best. */
#ifndef DISPATCH_DISPATCH_H
#define DISPATCH_DISPATCH_H

#include "dispatch/forecast.h"
#include "dispatch/trust.h"

struct decision {
    int entry; /* there always is one, though it may be refused */
    enum trust trust;
    bool too_wide, pinned;
};

struct contest {
    const struct dispatch_table *table;
    const struct host *host;
    const struct call *call;
    int here; /* the tuned size that is the call's very size, or -1 */
    int width;
    struct decision best;
};

/* Entries come in the order of preference, so only a better one takes over. True once none can be.
 */
static inline bool contest_enter(struct contest *contest, int index) {
    if (index < 0)
        return false;
    const struct dispatch_table *table = contest->table;
    const struct dispatch_entry *entry = &table->entries[index];
    const struct decision next = {
        index,
        trust_of(table, contest->host, index, contest->call, entry->size_index == contest->here),
        table->contenders[entry->contender].width > contest->width, false};
    struct decision *best = &contest->best;
    if (best->entry < 0 || next.trust < best->trust ||
        (next.trust == best->trust && next.too_wide < best->too_wide))
        *best = next;
    return best->trust == TRUST_FULL && !best->too_wide;
}

/* Whether to look at no further tuned sizes. With no promise of other sizes, none of theirs would
 * run. */
static inline bool contest_is_decided(const struct contest *contest, enum trust enough) {
    return contest->best.trust <= (contest->table->contract->multiple[0] ? enough : TRUST_OUTSIDE);
}

static inline bool contest_enter_size(struct contest *contest, int size_index) {
    for (int i = 0; size_index >= 0 && i < contest->table->by_size[size_index].ranked; i++)
        if (contest_enter(contest, contest->table->by_size[size_index].first + i))
            return true;
    return false;
}

static inline bool contest_enter_pin(struct contest *contest, struct place place, int contender) {
    const struct dispatch_table *table = contest->table;
    bool won = contest_enter(contest, dispatch_find(table, place.nearest, contender)) ||
               contest_enter(contest, dispatch_find(table, place.other, contender));
    for (int apart = 1; !won && apart < dispatch_size_count(table); apart++) {
        if (contest->best.entry >= 0 && contest_is_decided(contest, TRUST_FAILED))
            break;
        won = contest_enter(contest, dispatch_find(table, place.nearest - apart, contender)) ||
              contest_enter(contest, dispatch_find(table, place.nearest + apart, contender));
    }
    return won;
}

static inline bool contest_enter_near(struct contest *contest, struct place place) {
    const struct tuned_size *by_size = contest->table->by_size;
    if (place.other >= 0) {
        const struct tuned_size *nearest = &by_size[place.nearest], *other = &by_size[place.other];
        if (contest_enter(contest, nearest < other ? nearest->above : nearest->below) ||
            contest_enter(contest, nearest < other ? other->below : other->above))
            return true;
    }
    const bool forecasts =
        contest->table->contract->takes_extents && contest->here < 0 && contest->call->elements;
    if (forecasts &&
        contest_enter(contest, forecast_entry(contest->table, contest->call, place.nearest)))
        return true;
    return contest_enter_size(contest, place.nearest) || contest_enter_size(contest, place.other);
}

static __attribute__((noinline, unused)) struct decision
contest_run(const struct dispatch_table *table, const struct host *host, const struct call *call,
            struct place place, int width) {
    struct contest contest = {table, host,
                              call,  place.match == MATCH_EXACT ? place.nearest : -1,
                              width, {-1, TRUST_NO_FIT, false, false}};
    const int pinned = host->unpinned ? -1 : dispatch_pinned(table, call);
    bool won = (pinned >= 0 && contest_enter_pin(&contest, place, pinned)) ||
               contest_enter_near(&contest, place);
    /* Each tuned size ranks a variant for every kind of call that it has one for. So the others
     * matter only where the near ones have nothing sound. */
    won = won || contest_is_decided(&contest, TRUST_UNASKED);
    for (int apart = 1; !won && apart < dispatch_size_count(table); apart++)
        won = contest_enter_size(&contest, place.nearest - apart) ||
              (place.nearest + apart < dispatch_size_count(table) &&
               contest_enter_size(&contest, place.nearest + apart));
    contest.best.pinned = table->entries[contest.best.entry].contender == pinned;
    return contest.best;
}

/* `width` is that of call_inspect, or INT32_MAX. The contest is held only if the entry that would
 * be the first to enter it might not win. */
static inline struct decision dispatch(const struct dispatch_table *table, const struct host *host,
                                       const struct call *call, struct place place, int width) {
    const struct tuned_size *tuned = &table->by_size[place.nearest];
    const int first = place.other < 0               ? tuned->first
                      : place.nearest < place.other ? tuned->above
                                                    : tuned->below;
    const struct decision usual = {first, TRUST_FULL, false, false};
    if (first >= 0 && !(table->pinned.count | table->anchored.count) &&
        entry_is_sure(&table->entries[first], host, first, call) &&
        table->contenders[table->entries[first].contender].width <= width)
        return usual;
    return contest_run(table, host, call, place, width);
}

#endif

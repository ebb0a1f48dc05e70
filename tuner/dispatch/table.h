/* All that one kernel's answers on one device depend on, as plain tables. db/lookup.c loads them,
 * and an exported header has them written out. */
#ifndef DISPATCH_TABLE_H
#define DISPATCH_TABLE_H

#include "dispatch/inspect.h"
#include "dispatch/place.h"

enum failure_kind {
    FAILURE_NO_LAUNCH,
    FAILURE_TIMEOUT,
    FAILURE_WRONG_APART, /* or crashed, on another device or in another timing mode */
    FAILURE_WRONG
};

struct failure {
    struct size size;
    enum failure_kind kind;
};

/* What holds for a variant at every size. */
struct contender {
    int width, failure_count;
    const struct failure *failures;
    struct rule rule;
};

/* A variant as it passed at one tuned size. */
struct route {
    int contender, stop;
    const struct plan *plan;
    double loss; /* against the winner there */
    bool live;   /* it is still in the space there */
    bool plain;  /* see route_is_plain; false is always safe */
};

/* Hashes of a call's strides: of all that they are, and of only which dimensions are dense, are
 * broadcast or run on into the next. They choose among routes, and vouch for none. */
struct marks {
    uint64_t strides, order;
};

/* A tuned size. Of its routes the first `ranked` answer for it, the best first. The others are
 * there for the gaps beside it, and for pins. */
struct stop {
    int first, ranked, count;
    int below, above;      /* the route for the gap on that side, or -1 */
    const int64_t *counts; /* of the arguments' elements */
    struct marks marks;    /* of the strides that it was tuned with */
};

/* Contenders. */
struct pin {
    int at, above; /* the latter is for the gap up to the next, or -1 */
};

struct routes {
    const struct contract *contract;
    struct landmarks tuned;
    const struct stop *stops;
    const struct route *routes;
    int route_count;
    const struct contender *contenders;
    /* A pin at one size wins over those that share out all sizes among them. */
    struct landmarks pinned, anchored;
    const struct pin *pins, *anchors;
    uint64_t
        follows_size; /* a bit for each counted array whose length was the size at every stop */
    /* The last `recorded` stops were tuned with other strides than the script's. Unless there are
     * no others, they and their sizes lie `beyond` the count of `tuned`. */
    int recorded, beyond;
};

static inline int routes_stop_count(const struct routes *routes) {
    return routes->tuned.count + routes->beyond;
}

/* A count is a function in the script, so at an untuned size it is known only where it was the size
 * itself at every tuned one. Else it is -1, as is a length that only the caller knows. */
static inline int64_t routes_count(const struct routes *routes, const struct call *call,
                                   struct place place, int position) {
    const struct access *access = &routes->contract->arguments[position];
    if (!access->counted)
        return access_elements(access, &call->size);
    if (access->any_length)
        return call->lengths ? call->lengths[position] : -1;
    if (place.match == MATCH_EXACT)
        return routes->stops[place.nearest].counts[position];
    return routes->follows_size >> position & 1 ? call->elements : -1;
}

static inline struct inspection routes_inspect(const struct routes *routes, const struct call *call,
                                               struct place place, int arch) {
    int64_t counts[MAX_ARGUMENTS];
    for (int i = 0; i < routes->contract->argument_count; i++)
        counts[i] =
            routes->contract->arguments[i].counted ? routes_count(routes, call, place, i) : 0;
    return call_inspect(routes->contract, call, counts, arch);
}

/* The contender that is pinned at the call's size, or -1. */
static inline int routes_pinned(const struct routes *routes, const struct call *call) {
    if (routes->pinned.count) {
        const struct place place = place_of(&routes->pinned, call);
        if (place.match == MATCH_EXACT)
            return routes->pins[place.nearest].at;
    }
    if (!routes->anchored.count)
        return -1;
    const struct place place = place_of(&routes->anchored, call);
    const int lower = place.other < place.nearest ? place.other : place.nearest;
    return lower >= 0 && routes->anchors[lower].above >= 0 ? routes->anchors[lower].above
                                                           : routes->anchors[place.nearest].at;
}

/* A contender's route at a stop, or -1. There need be no such stop. */
static inline int routes_find(const struct routes *routes, int stop, int contender) {
    for (int i = 0; stop >= 0 && stop < routes_stop_count(routes) && i < routes->stops[stop].count;
         i++)
        if (routes->routes[routes->stops[stop].first + i].contender == contender)
            return routes->stops[stop].first + i;
    return -1;
}

#endif

/* Which variant answers a call: of those that are trusted most for it, the best. */
#ifndef DISPATCH_DISPATCH_H
#define DISPATCH_DISPATCH_H

#include "dispatch/forecast.h"
#include "dispatch/trust.h"

struct decision {
    int route; /* there always is one, though it may be refused */
    enum trust trust;
    bool too_wide, pinned;
};

struct contest {
    const struct routes *routes;
    const struct host *host;
    const struct call *call;
    int here; /* the stop at the call's very size, or -1 */
    int width;
    struct decision best;
};

/* Routes come in the order of preference, so only a better one takes over. True once none can be.
 */
static inline bool contest_enter(struct contest *contest, int index) {
    if (index < 0)
        return false;
    const struct routes *routes = contest->routes;
    const struct route *route = &routes->routes[index];
    const struct decision next = {
        index, trust_of(routes, contest->host, index, contest->call, route->stop == contest->here),
        routes->contenders[route->contender].width > contest->width, false};
    struct decision *best = &contest->best;
    if (best->route < 0 || next.trust < best->trust ||
        (next.trust == best->trust && next.too_wide < best->too_wide))
        *best = next;
    return best->trust == TRUST_FULL && !best->too_wide;
}

/* Whether to look at no further stops. With no promise of other sizes, none of theirs would run. */
static inline bool contest_is_decided(const struct contest *contest, enum trust enough) {
    return contest->best.trust <= (contest->routes->contract->multiple[0] ? enough : TRUST_OUTSIDE);
}

static inline bool contest_enter_stop(struct contest *contest, int stop) {
    for (int i = 0; stop >= 0 && i < contest->routes->stops[stop].ranked; i++)
        if (contest_enter(contest, contest->routes->stops[stop].first + i))
            return true;
    return false;
}

static inline bool contest_enter_pin(struct contest *contest, struct place place, int contender) {
    const struct routes *routes = contest->routes;
    bool won = contest_enter(contest, routes_find(routes, place.nearest, contender)) ||
               contest_enter(contest, routes_find(routes, place.other, contender));
    for (int apart = 1; !won && apart < routes_stop_count(routes); apart++) {
        if (contest->best.route >= 0 && contest_is_decided(contest, TRUST_FAILED))
            break;
        won = contest_enter(contest, routes_find(routes, place.nearest - apart, contender)) ||
              contest_enter(contest, routes_find(routes, place.nearest + apart, contender));
    }
    return won;
}

static inline bool contest_enter_near(struct contest *contest, struct place place) {
    const struct stop *stops = contest->routes->stops;
    if (place.other >= 0) {
        const struct stop *nearest = &stops[place.nearest], *other = &stops[place.other];
        if (contest_enter(contest, nearest < other ? nearest->above : nearest->below) ||
            contest_enter(contest, nearest < other ? other->below : other->above))
            return true;
    }
    const bool forecasts =
        contest->routes->contract->takes_extents && contest->here < 0 && contest->call->elements;
    if (forecasts &&
        contest_enter(contest, forecast_route(contest->routes, contest->call, place.nearest)))
        return true;
    return contest_enter_stop(contest, place.nearest) || contest_enter_stop(contest, place.other);
}

static __attribute__((noinline, unused)) struct decision
contest_run(const struct routes *routes, const struct host *host, const struct call *call,
            struct place place, int width) {
    struct contest contest = {routes, host,
                              call,   place.match == MATCH_EXACT ? place.nearest : -1,
                              width,  {-1, TRUST_NO_FIT, false, false}};
    const int pinned = host->unpinned ? -1 : routes_pinned(routes, call);
    bool won = (pinned >= 0 && contest_enter_pin(&contest, place, pinned)) ||
               contest_enter_near(&contest, place);
    /* Each stop ranks a variant for every kind of call that it has one for. So the others matter
     * only where the near ones have nothing sound. */
    won = won || contest_is_decided(&contest, TRUST_UNASKED);
    for (int apart = 1; !won && apart < routes_stop_count(routes); apart++)
        won = contest_enter_stop(&contest, place.nearest - apart) ||
              (place.nearest + apart < routes_stop_count(routes) &&
               contest_enter_stop(&contest, place.nearest + apart));
    contest.best.pinned = routes->routes[contest.best.route].contender == pinned;
    return contest.best;
}

/* `width` is that of call_inspect, or INT32_MAX. The contest is held only if the route that would
 * be the first to enter it might not win. */
static inline struct decision dispatch(const struct routes *routes, const struct host *host,
                                       const struct call *call, struct place place, int width) {
    const struct stop *stop = &routes->stops[place.nearest];
    const int first = place.other < 0               ? stop->first
                      : place.nearest < place.other ? stop->above
                                                    : stop->below;
    const struct decision usual = {first, TRUST_FULL, false, false};
    if (first >= 0 && !(routes->pinned.count | routes->anchored.count) &&
        route_is_sure(&routes->routes[first], host, first, call) &&
        routes->contenders[routes->routes[first].contender].width <= width)
        return usual;
    return contest_run(routes, host, call, place, width);
}

#endif

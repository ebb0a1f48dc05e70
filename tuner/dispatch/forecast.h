/* Which route to ask first about a shape that was not tuned. The nearest size's winner is often not
 * the best, since a variant takes as long for a tile that is part full as for a full one. */
#ifndef DISPATCH_FORECAST_H
#define DISPATCH_FORECAST_H

#include <math.h>

#include "dispatch/domain.h"
#include "dispatch/layout.h"

/* How many of its tiles a row fills. */
static inline double plan_tiles(const struct plan *plan, const struct size *size) {
    const struct step *step = plan->steps;
    const int64_t dims = step->covers[0] ? step->covers[0] : plan->domain.stretches[0].dims;
    return (double)size_product(size, dims) / (double)(step->tile[0] ? step->tile[0] : 1);
}

/* How many times slower than the best it would be for this call: by its loss where it was timed,
 * and by how much better or worse the call fills its tiles. Some of a loss stays however well it
 * does, and all of it where a block loops over the row, the more so for more rounds than it was
 * timed with. */
static inline double route_slowness(const struct routes *routes, const struct route *route,
                                    const struct call *call) {
    const double here = plan_tiles(route->plan, &call->size),
                 there = plan_tiles(route->plan, &routes->tuned.sizes[route->stop]);
    const double slowness = (1 + route->loss) * ceil(here) / here * there / ceil(there);
    if (route->plan->steps[0].covers[0] || route->plan->domain.stretches[0].most)
        return fmax(slowness, 1 + route->loss / 16);
    return fmax(slowness, 1 + route->loss) * sqrt(fmax(ceil(here) / ceil(there), 1));
}

/* What was best for a far smaller or larger call is less likely to be so here, and so is what was
 * best for as many elements in another shape. */
static inline double stop_doubt(const struct size *tuned, const struct call *call) {
    const double ratio = (double)size_elements(*tuned) / (double)call->elements;
    return 1 + 0.05 * fabs(log2(ratio)) + 0.02 * log2(size_distance(tuned, &call->size));
}

struct forecast {
    int route;
    double slowness;
};

static inline void forecast_at(const struct routes *routes, int stop, const struct call *call,
                               struct forecast *best) {
    const double doubt = stop_doubt(&routes->tuned.sizes[stop], call);
    const struct route *first = &routes->routes[routes->stops[stop].first];
    for (const struct route *route = first; route < first + routes->stops[stop].ranked; route++) {
        if (doubt * (1 + route->loss / 16) >= best->slowness) /* and so are those after it */
            break;
        if (!stretch_holds(route->plan->domain.stretches, &call->size))
            continue;
        const double slowness = doubt * route_slowness(routes, route, call);
        if (slowness < best->slowness &&
            domain_holds(routes->contract, &route->plan->domain, call)) {
            best->route = (int)(route - routes->routes);
            best->slowness = slowness;
        }
    }
}

/* Or -1. The nearest stop goes first, which spares most of the others a closer look. */
static inline int forecast_route(const struct routes *routes, const struct call *call,
                                 int nearest) {
    struct forecast best = {-1, 1e300};
    forecast_at(routes, nearest, call, &best);
    const uint64_t order = recorded_order(routes, call);
    for (int stop = 0; stop < routes_stop_count(routes); stop++)
        if (stop != nearest && stop_serves(routes, stop, order))
            forecast_at(routes, stop, call, &best);
    return best.route;
}

#endif

/* A decision of dispatch, with what is shown of it. This is on the path of every query. */
#include "db/lookup.h"

/* The worse of those on either side, if there are two. */
static double loss_of(const struct routes *routes, struct place place, struct decision decision) {
    const struct route *route = &routes->routes[decision.route];
    if (place.other < 0)
        return route->stop == place.nearest && (place.match == MATCH_EXACT || decision.pinned)
                   ? route->loss
                   : -1;
    if (route->stop != place.nearest && route->stop != place.other)
        return -1;
    const int across =
        routes_find(routes, place.nearest + place.other - route->stop, route->contender);
    return across < 0 ? -1 : MAX(route->loss, routes->routes[across].loss);
}

static bool is_verified(const struct chart *chart, int route, enum trust trust) {
    return trust == TRUST_FULL && chart->series.verified &&
           chart->picks[route].station->tuning.telling != TELLING_NO;
}

/* A grid that fills a card must fill the one that borrows it. */
static int64_t resident_blocks(const struct chart *chart, const struct trial *trial) {
    return (int64_t)trial->blocks_per_sm * chart->sm_count;
}

__attribute__((flatten)) struct answer chart_answer_call(const struct chart *chart,
                                                         const struct call *call, int width) {
    const struct place place = routes_place(&chart->routes, call);
    const struct decision decision = dispatch(&chart->routes, &chart->host, call, place, width);
    const struct pick *pick = &chart->picks[decision.route];
    const struct station *station = &chart->stations[place.nearest];
    struct answer answer; /* set field by field, since zeroing it first shows in a query's time */
    answer.pick = pick;
    answer.station = station;
    answer.decision = decision;
    answer.match = decision.pinned        ? MATCH_PINNED
                   : chart->host.borrowed ? MATCH_BORROWED
                                          : place.match;
    answer.size_match = place.match;
    answer.verified = is_verified(chart, decision.route, decision.trust);
    answer.loss = loss_of(&chart->routes, place, decision);
    int64_t grid[3];
    call_grid(chart->routes.contract, pick->trial.plan->steps, call,
              resident_blocks(chart, &pick->trial), grid);
    for (int axis = 0; axis < 3; axis++)
        answer.grid[axis] = grid[axis];
    return answer;
}

bool chart_vouches(const struct chart *chart, const struct station *station) {
    const struct call call = call_of(chart->routes.contract, station->tuning.size, NULL);
    const int route = (int)(station->winner - chart->picks);
    return is_verified(chart, route, trust_of(&chart->routes, &chart->host, route, &call, true));
}

struct label chart_dim_name(const struct chart *chart, int dim) {
    for (size_t i = 0; i < chart->argument_count; i++) {
        const struct access *access = &chart->routes.contract->arguments[i];
        const char *name = chart->arguments[i].dim_names;
        for (int d = 0; d < access->rank && *name; d++, name += *name == ',') {
            const int length = (int)strcspn(name, ",");
            if (access->dims[d] == dim)
                return label_format("%.*s", length, name);
            name += length;
        }
    }
    return (struct label){""};
}

const char *trust_reason(enum trust trust) {
    static const char *const reasons[] = {
        [TRUST_FULL] = "",
        [TRUST_UNASKED] =
            "the script's constraint or launch was not evaluated for this size and GPU",
        [TRUST_TIMED_OUT] = "this config timed out at another size",
        [TRUST_SUSPECT] =
            "this config is wrong at another size, on another GPU or in another timing mode",
        [TRUST_UNLIKELY] = "the script's constraint seems to rule this config out at this size",
        [TRUST_FAILED] = "this config timed out or could not be launched at this size",
        [TRUST_OUTSIDE] = ("it was not checked at this size; tune this size, or in an own kernel "
                           "declare any_size or size_multiple, with a launch that does not depend "
                           "on the size"),
        [TRUST_WRONG] = "this config is wrong at another size, or at this one; tune this size",
        [TRUST_NO_GRID] = "at this size the config needs more blocks than CUDA allows",
        [TRUST_NO_FIT] = "no config for this size fits this GPU",
    };
    return reasons[trust];
}

const struct charted *chart_onward(const struct chart *chart, const struct station *station,
                                   double *loss) {
    const struct routes *routes = &chart->routes;
    const struct stop *stop = &routes->stops[station - chart->stations];
    const bool has = stop->above >= 0 && stop[1].below >= 0;
    *loss = has ? MAX(routes->routes[stop->above].loss, routes->routes[stop[1].below].loss) : -1;
    return has ? chart->picks[stop->above].variant : NULL;
}

/* Which stop a call belongs to, where some were tuned for the strides of recorded calls. Those
 * answer only calls that are laid out like them, so they take nothing from the script's own. */
#ifndef DISPATCH_LAYOUT_H
#define DISPATCH_LAYOUT_H

#include "dispatch/table.h"

static inline uint64_t mark_add(uint64_t mark, uint64_t value) {
    mark = (mark ^ value) * 0x9e3779b97f4a7c15;
    return mark ^ mark >> 29;
}

static inline struct marks call_marks(const struct contract *contract, const struct call *call) {
    struct marks marks = {1, 1};
    for (int i = 0, passed = -1; i < contract->argument_count; i++) {
        const struct access *access = &contract->arguments[i];
        uint64_t running_on = 1;
        passed += access->passing != PASS_SYMBOL;
        for (int d = access->strided ? (int)access->rank : 0; d-- > 0;) {
            const uint64_t stride = (uint64_t)call_stride(call, access, passed, d);
            marks.strides = mark_add(marks.strides, stride);
            marks.order = mark_add(marks.order, stride == running_on ? 3 : stride < 2 ? stride : 2);
            running_on = stride * (uint64_t)access_extent(access, &call->size, d);
        }
    }
    return marks;
}

/* Whether a stop is among those that answer a call. `order` is the call's if a recorded stop has it
 * too, and else 0. */
static inline bool stop_serves(const struct routes *routes, int stop, uint64_t order) {
    return order ? routes->stops[stop].marks.order == order : stop < routes->tuned.count;
}

static inline uint64_t recorded_order(const struct routes *routes, const struct call *call) {
    if (!routes->recorded || !call->args)
        return 0;
    const uint64_t order = call_marks(routes->contract, call).order;
    for (int i = 1; i <= routes->recorded; i++)
        if (routes->stops[routes_stop_count(routes) - i].marks.order == order)
            return order;
    return 0;
}

static __attribute__((noinline, unused)) struct place place_by_layout(const struct routes *routes,
                                                                      const struct call *call) {
    const uint64_t order = recorded_order(routes, call);
    if (!order)
        return place_of(&routes->tuned, call);
    const uint64_t strides = call_marks(routes->contract, call).strides;
    int nearest = -1;
    double least = 0;
    for (int i = 0; i < routes_stop_count(routes); i++) {
        if (!stop_serves(routes, i, order))
            continue;
        const double distance = size_distance(&routes->tuned.sizes[i], &call->size);
        if (nearest < 0 || distance < least ||
            (distance == least && routes->stops[i].marks.strides == strides)) {
            nearest = i;
            least = distance;
        }
    }
    const struct landmarks alone = {&routes->tuned.sizes[nearest], 1, false};
    const struct place place = {nearest, -1, place_in_space(&alone, &call->size).match};
    return place;
}

static inline struct place routes_place(const struct routes *routes, const struct call *call) {
    return routes->recorded ? place_by_layout(routes, call) : place_of(&routes->tuned, call);
}

/* Whether the script lays out some array with gaps or in another order. Only Lua could say how at a
 * given size, so a call must bring its strides. An earlier release's contract does not tell. */
static inline bool routes_need_strides(const struct routes *routes) {
    bool needed = routes->contract->laid_out;
    for (int i = 0; !needed && i < routes_stop_count(routes) - routes->recorded; i++) {
        const struct call dense = call_of(routes->contract, routes->tuned.sizes[i], NULL);
        needed = routes->stops[i].marks.strides != call_marks(routes->contract, &dense).strides;
    }
    return needed;
}

/* Whether this very size was tuned, and with these strides if the call has arrays. */
static inline bool place_is_exact(const struct routes *routes, const struct call *call,
                                  struct place place) {
    return place.match == MATCH_EXACT &&
           (!call->args || routes->stops[place.nearest].marks.strides ==
                               call_marks(routes->contract, call).strides);
}

#endif

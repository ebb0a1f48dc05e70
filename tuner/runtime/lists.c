/* Calls in which each array is a list of arrays. */
#include <inttypes.h>
#include <stdlib.h>

#include "dispatch/list.h"
#include "runtime/record.h"
#include "runtime/runtime.h"

/* The memory of one array of a list. */
struct extent {
    uintptr_t begin, end;
    size_t position, item;
};

struct listed_call {
    gt_kernel *kernel;
    const gt_list *lists;
    size_t count;
    const gt_launch_options *options;
    gt_status status;
    int64_t *pieces, elements;
    struct list list;
    struct extent *extents;
    size_t extent_count;
    void *args[MAX_ARGUMENTS];
};

/* The position of the first argument that is a list. */
static size_t leader_of(const struct listed_call *c) {
    size_t position = 0;
    while (!access_is_listed(access_at(c->kernel, position)))
        position++;
    return position;
}

/* The first of those that are trusted most takes over. */
static void consider(const struct lookup *lookup, const struct call *call, int entry,
                     struct decision *best) {
    const struct dispatch_table *table = &lookup->table;
    if (entry < 0 || !table->entries[entry].plan->steps[0].listed)
        return;
    const bool here = size_equal(table->tuned.sizes[table->entries[entry].size_index], call->size);
    const enum trust trust = trust_of(table, &lookup->host, entry, call, here);
    if (best->entry < 0 || trust < best->trust)
        *best = (struct decision){.entry = entry, trust};
}

/* Of the variants that take lists: a pinned one, and else the best of the nearest size. */
static struct decision decide(const struct lookup *lookup, struct size size) {
    const struct dispatch_table *table = &lookup->table;
    const struct call call = call_of(table->contract, size, NULL);
    const int nearest = place_of(&table->tuned, &call).nearest,
              pinned = dispatch_pinned(table, &call);
    struct decision best = {.entry = -1, TRUST_NO_FIT};
    for (int turn = 0; best.trust != TRUST_FULL && turn < 2 * table->tuned.count; turn++) {
        const int size_index = turn % 2 ? nearest - (turn + 1) / 2 : nearest + turn / 2;
        consider(lookup, &call, dispatch_find(table, size_index, pinned), &best);
        for (int i = 0; size_index >= 0 && size_index < table->tuned.count &&
                        i < table->by_size[size_index].ranked;
             i++)
            consider(lookup, &call, table->by_size[size_index].first + i, &best);
    }
    return best;
}

static gt_status check_lengths(const struct listed_call *c) {
    const size_t leader = leader_of(c);
    for (size_t i = 0; i < c->count; i++) {
        const gt_list *list = &c->lists[i];
        if (list->count && !list->arrays)
            return status_fail(GT_INVALID_ARGUMENT, "the arrays of '%s' are NULL",
                               name_at(c->kernel, i));
        if (!access_is_listed(access_at(c->kernel, i)) && list->count != 1)
            return status_fail(GT_INVALID_ARGUMENT,
                               "'%s' is one value for the whole call, not a list of %zu",
                               name_at(c->kernel, i), list->count);
        if (access_is_listed(access_at(c->kernel, i)) && list->count != c->lists[leader].count)
            return status_fail(GT_INVALID_ARGUMENT, "'%s' lists %zu arrays, but '%s' lists %zu",
                               name_at(c->kernel, i), list->count, name_at(c->kernel, leader),
                               c->lists[leader].count);
    }
    return GT_OK;
}

static gt_status take_item(struct listed_call *c, size_t position, size_t item, int64_t length) {
    const gt_array *array = &c->lists[position].arrays[item];
    const struct access *access = access_at(c->kernel, position);
    const struct type *type = c->kernel->lookup.arguments[position].type;
    const char *flaw = NULL;
    if (!array_has_type(array, type))
        return status_fail(GT_INVALID_ARGUMENT, "%s[%zu] must hold %s, not %s",
                           name_at(c->kernel, position), item, type->name, array->type);
    if (array_elements(array) < 0)
        flaw = "has a shape that is NULL, negative or too large";
    else if (array_elements(array) != length)
        return status_fail(GT_INVALID_ARGUMENT, "%s[%zu] has %" PRId64 " elements, not %" PRId64,
                           name_at(c->kernel, position), item, array_elements(array), length);
    else if (!array_is_dense(array))
        flaw = "must be dense, as all arrays of a list must";
    else if (length && !array->data)
        flaw = "is a NULL pointer";
    else if (length && access->passing == PASS_POINTER &&
             (uintptr_t)array->data % (uintptr_t)access->align)
        flaw = "is not aligned to its elements";
    if (flaw)
        return status_fail(GT_INVALID_ARGUMENT, "%s[%zu] %s", name_at(c->kernel, position), item,
                           flaw);
    const uintptr_t begin = (uintptr_t)array->data;
    if (length && access->passing == PASS_POINTER)
        c->extents[c->extent_count++] = (struct extent){
            begin, begin + (uintptr_t)length * (uintptr_t)access->bytes, position, item};
    if (!c->elements) /* the steps that take no table see the first piece */
        c->args[position] = access->passing == PASS_VALUE ? array->data : (void *)&array->data;
    return GT_OK;
}

static gt_status take_lists(struct listed_call *c) {
    const gt_list *leading = &c->lists[leader_of(c)];
    static const void *const none = NULL;
    int64_t *word = c->pieces = mem_alloc(leading->count + 1, (1 + c->count) * sizeof *word);
    c->extents = mem_alloc(leading->count + 1, c->count * sizeof *c->extents);
    for (size_t i = 0; i < c->count; i++) {
        c->args[i] = (void *)&none;
        if (!access_is_listed(access_at(c->kernel, i)) && take_item(c, i, 0, 1) != GT_OK)
            return GT_INVALID_ARGUMENT;
    }
    for (size_t item = 0; item < leading->count; item++) {
        const int64_t length = array_elements(&leading->arrays[item]);
        int64_t *piece = word;
        *word++ = length;
        for (size_t i = 0; i < c->count; i++) {
            if (!access_is_listed(access_at(c->kernel, i)))
                continue;
            if (take_item(c, i, item, length) != GT_OK)
                return GT_INVALID_ARGUMENT;
            *word++ = (int64_t)(uintptr_t)c->lists[i].arrays[item].data;
        }
        if (length > SIZE_MAX_ELEMENTS - c->elements)
            return status_fail(GT_INVALID_ARGUMENT, "the lists have more than 2^48 elements");
        word = length ? word : piece;
        c->list.count += length > 0;
        c->elements += length;
    }
    c->list.pieces = c->pieces;
    return GT_OK;
}

static int by_address(const void *left, const void *right) {
    const struct extent *a = left, *b = right;
    return a->begin != b->begin ? (a->begin > b->begin) - (a->begin < b->begin)
                                : (a->position > b->position) - (a->position < b->position);
}

static bool may_overlap(const struct listed_call *c, const struct extent *a,
                        const struct extent *b) {
    const struct access *x = access_at(c->kernel, a->position),
                        *y = access_at(c->kernel, b->position);
    const bool twins = x->in_place && y->in_place && a->item == b->item && a->begin == b->begin &&
                       a->end == b->end;
    return twins ? !(x->written && y->written) : !(x->written || y->written);
}

static gt_status check_apart(struct listed_call *c) {
    const struct extent *end = c->extents + c->extent_count;
    mem_sort(c->extents, c->extent_count, sizeof *c->extents, by_address);
    for (const struct extent *a = c->extents; a < end; a++)
        for (const struct extent *b = a + 1; b < end && b->begin < a->end; b++)
            if (!may_overlap(c, a, b))
                return status_fail(GT_INVALID_ARGUMENT,
                                   "%s[%zu] and %s[%zu] overlap, and one of them is written",
                                   name_at(c->kernel, a->position), a->item,
                                   name_at(c->kernel, b->position), b->item);
    return GT_OK;
}

static gt_status launch_lists(struct listed_call *c) {
    const struct lookup *lookup = &c->kernel->lookup;
    if (check_lengths(c) != GT_OK || take_lists(c) != GT_OK || check_apart(c) != GT_OK)
        return GT_INVALID_ARGUMENT;
    const struct call call = call_of(lookup->table.contract, size_1d(c->elements), c->args);
    if (!c->elements)
        return kernel_launch(c->kernel, &call, c->options);
    const struct call as_one = call_of(lookup->table.contract, call.size, NULL);
    if (c->kernel->recorder)
        record_call(c->kernel->recorder, lookup, &as_one);
    const struct decision decision = decide(lookup, call.size);
    return trust_runs(decision.trust)
               ? kernel_submit(c->kernel, decision.entry, &call, &c->list, c->options)
               : refuse_decision(lookup, call.size, decision);
}

static bool launch_protected(void *context, gt_error *err) {
    struct listed_call *c = context;
    (void)err;
    c->status = launch_lists(c);
    return true;
}

gt_status gt_launch_lists(gt_kernel *kernel, const gt_list *lists, size_t count,
                          const gt_launch_options *options) {
    gt_launch_options ours = {0};
    if (!struct_import(&ours, sizeof ours, options) || !kernel_takes(kernel, lists, count))
        return GT_INVALID_ARGUMENT;
    if (decide(&kernel->lookup, size_1d(1)).entry < 0)
        return status_fail(
            GT_INVALID_ARGUMENT,
            "'%s' has no variant for lists; those come from tuning a script of the "
            "array template with one dim, and with no scan or halo, under a budget and a "
            "space that reach the schedule `list`",
            kernel->lookup.series.name);
    struct listed_call c = {kernel, lists, count, &ours, .status = GT_OK};
    const gt_status status = status_protect(launch_protected, &c);
    free(c.pieces);
    free(c.extents);
    return status == GT_OK ? c.status : status;
}

/* Arrays that have several leading dimensions in the place of a script's first. */
#include <inttypes.h>
#include <stdio.h>

#include "runtime/runtime.h"

struct numbers {
    char text[128];
};

/* A list that is too long is cut short. */
static struct numbers numbers_of(const int64_t *values, int64_t count) {
    struct numbers list = {""};
    size_t used = 0;
    for (int64_t d = 0; d < count && used < sizeof list.text; d++)
        used += (size_t)snprintf(list.text + used, sizeof list.text - used, "%s%" PRId64,
                                 d ? ", " : "", values[d]);
    return list;
}

/* How many of its dimensions stand for the script's first. */
static int64_t leading_rank(const gt_kernel *kernel, const gt_array *arrays, size_t i) {
    return (int64_t)arrays[i].rank - access_at(kernel, i)->rank + 1;
}

static gt_status refuse_rank(const gt_kernel *kernel, const gt_array *array, size_t i) {
    const struct access *access = access_at(kernel, i);
    const bool hoped = array->rank > (size_t)access->rank && !access->dims[0];
    return status_fail(GT_INVALID_ARGUMENT, "'%s' must have %d %s (%s), not %zu%s",
                       name_at(kernel, i), (int)access->rank,
                       access->rank == 1 ? "dimension" : "dimensions",
                       kernel->lookup.arguments[kernel->positions[i]].dim_names, array->rank,
                       hoped ? "; more fold into the first only if every array starts with it, and "
                               "no total, halo or index uses it"
                             : "");
}

/* False if they do not run on into each other. The stride of an extent of 1 means nothing. */
static bool merge_strides(const gt_array *array, int64_t leading, int64_t *merged) {
    int64_t inside = 1, expected = 0;
    *merged = leading ? array->strides[leading - 1] : 1;
    for (int64_t d = leading; d-- > 0; inside *= array->shape[d]) {
        if (array->shape[d] == 1)
            continue;
        if (inside == 1)
            *merged = array->strides[d];
        if (__builtin_mul_overflow(*merged, inside, &expected) || array->strides[d] != expected)
            return false;
    }
    return true;
}

gt_status array_fold(const gt_kernel *kernel, const gt_array *arrays, size_t i,
                     struct folded *folded) {
    const struct contract *contract = kernel->lookup.table.contract;
    const struct access *access = access_at(kernel, i);
    const gt_array *array = &arrays[i];
    const int64_t leading = leading_rank(kernel, arrays, i);
    if (!access_folds(contract, access) || leading < (contract->rank > 1))
        return refuse_rank(kernel, array, i);
    *folded = (struct folded){.shape = {1}};
    for (int64_t d = 0; d < leading; d++)
        folded->shape[0] *= array->shape[d];
    for (int64_t d = 1; d < access->rank; d++) {
        folded->shape[d] = array->shape[leading + d - 1];
        folded->strides[d] = array->strides ? array->strides[leading + d - 1] : 0;
    }
    if (!array->strides || !array_elements(array) || merge_strides(array, leading, folded->strides))
        return GT_OK;
    return status_fail(
        GT_INVALID_ARGUMENT,
        "the leading shape (%s) of '%s' has the strides (%s), which do not fold into "
        "one; make it contiguous",
        numbers_of(array->shape, leading).text, name_at(kernel, i),
        numbers_of(array->strides, leading).text);
}

gt_status folds_agree(const gt_kernel *kernel, const gt_array *arrays, size_t i) {
    const int64_t leading = leading_rank(kernel, arrays, i);
    for (size_t other = 0; other < kernel->position_count; other++) {
        if (!access_folds(kernel->lookup.table.contract, access_at(kernel, other)))
            continue;
        const int64_t theirs = leading_rank(kernel, arrays, other);
        bool same = theirs == leading;
        for (int64_t d = 0; same && d < leading; d++)
            same = arrays[other].shape[d] == arrays[i].shape[d];
        if (!same)
            return status_fail(GT_INVALID_ARGUMENT,
                               "'%s' has the leading shape (%s), but '%s' has (%s)",
                               name_at(kernel, other), numbers_of(arrays[other].shape, theirs).text,
                               name_at(kernel, i), numbers_of(arrays[i].shape, leading).text);
    }
    return GT_OK;
}

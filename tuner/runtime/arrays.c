/* Calls that come with each array's shape and strides, from which the size follows. */
#include <inttypes.h>

#include "runtime/record.h"
#include "runtime/runtime.h"

/* It points into itself and into the caller's arrays. */
struct shaped_call {
    struct size size;
    int givers[MAX_RANK]; /* the argument that each extent came from, counted from 1 */
    void *args[MAX_ARGUMENTS];
    const int64_t *strides[MAX_ARGUMENTS];
    int64_t lengths[MAX_ARGUMENTS];
    struct call call;
    size_t first_folded; /* counted from 1 */
    struct folded folded[MAX_ARGUMENTS];
};

bool array_is_dense(const gt_array *array) {
    int64_t stride = 1;
    for (size_t d = array->rank; array->strides && d-- > 0; stride *= array->shape[d])
        if (array->shape[d] > 1 && array->strides[d] != stride)
            return array_elements(array) == 0;
    return true;
}

bool array_has_type(const gt_array *array, const struct type *type) {
    return !array->type || text_equal(array->type, type->name) || type_named(array->type) == type;
}

static const char *halo_note(const gt_kernel *kernel, size_t position, int64_t dim) {
    const struct access *access = &kernel->lookup.table.contract->arguments[position];
    for (int d = 0; d < access->rank; d++)
        if (access->dims[d] == dim && access->halo[d])
            return " inside its padded halo";
    return "";
}

static gt_status take_extent(const gt_kernel *kernel, size_t position, int d, int64_t extent,
                             struct shaped_call *shaped) {
    const struct argument *arguments = kernel->lookup.arguments;
    const int64_t dim = kernel->lookup.table.contract->arguments[position].dims[d];
    if (!shaped->givers[dim]) {
        shaped->givers[dim] = (int)position + 1;
        shaped->size.dim[dim] = extent;
    }
    if (shaped->size.dim[dim] == extent)
        return GT_OK;
    const struct label name = lookup_dim_name(&kernel->lookup, (int)dim);
    const size_t giver = (size_t)shaped->givers[dim] - 1;
    return status_fail(GT_INVALID_ARGUMENT,
                       "'%s' has %" PRId64 " %s%s%s, but '%s' has %" PRId64 "%s",
                       arguments[position].name, extent, *name.text ? "along " : "elements",
                       name.text, halo_note(kernel, position, dim), arguments[giver].name,
                       shaped->size.dim[dim], halo_note(kernel, giver, dim));
}

static gt_status take_strided(const gt_kernel *kernel, const gt_array *arrays, size_t i,
                              struct shaped_call *shaped) {
    const size_t position = kernel->positions[i];
    const struct access *access = &kernel->lookup.table.contract->arguments[position];
    const int64_t *shape = arrays[i].shape;
    shaped->strides[i] = arrays[i].strides;
    if (arrays[i].rank != (size_t)access->rank) {
        if (array_fold(kernel, arrays, i, &shaped->folded[i]) != GT_OK)
            return GT_INVALID_ARGUMENT;
        shape = shaped->folded[i].shape;
        shaped->strides[i] = arrays[i].strides ? shaped->folded[i].strides : NULL;
        shaped->first_folded = shaped->first_folded ? shaped->first_folded : i + 1;
    }
    /* folds_agree will compare the whole leading shape, which makes a clearer error. */
    const bool deferred = shaped->first_folded && shaped->givers[0] && !access->dims[0];
    gt_status status = GT_OK;
    for (int d = deferred; status == GT_OK && d < access->rank; d++)
        status = take_extent(kernel, position, d, shape[d] - 2 * access->halo[d], shaped);
    return status;
}

static gt_status take_array(const gt_kernel *kernel, const gt_array *arrays, size_t i,
                            struct shaped_call *shaped) {
    const gt_array *array = &arrays[i];
    const size_t position = kernel->positions[i];
    const struct argument *argument = &kernel->lookup.arguments[position];
    const struct access *access = &kernel->lookup.table.contract->arguments[position];
    const int64_t elements = array_elements(array);
    if (elements < 0)
        return status_fail(GT_INVALID_ARGUMENT, "the shape of '%s' is NULL, negative or too large",
                           argument->name);
    shaped->lengths[position] = elements / argument->lanes;
    if (!access->rank && !access->counted)
        return elements == 1 ? GT_OK
                             : status_fail(GT_INVALID_ARGUMENT, "'%s' is one value, not %" PRId64,
                                           argument->name, elements);
    if (!access->strided && !array_is_dense(array))
        return status_fail(GT_INVALID_ARGUMENT,
                           "'%s' must be dense, since only the array template takes strides",
                           argument->name);
    if (!access->strided)
        return access->counted ? GT_OK : take_extent(kernel, position, 0, elements, shaped);
    return take_strided(kernel, arrays, i, shaped);
}

/* What no array tells comes from the options. */
static gt_status complete_size(const gt_kernel *kernel, const gt_launch_options *options,
                               struct shaped_call *shaped) {
    const int64_t rank = kernel->lookup.table.contract->rank;
    for (int d = 0; d < (rank ? rank : 3); d++) {
        const int64_t *given = d < 3 ? options->size : options->more_size;
        if (!shaped->givers[d] && !(given[0] | given[1] | given[2]))
            return status_fail(GT_INVALID_ARGUMENT,
                               "no array of '%s' tells all of its size, so the options must",
                               kernel->lookup.series.name);
        if (!shaped->givers[d])
            shaped->size.dim[d] = given[d % 3];
    }
    return size_check(shaped->size);
}

static gt_status check_counts(const gt_kernel *kernel, const gt_array *arrays,
                              const struct call *call) {
    const struct dispatch_table *table = &kernel->lookup.table;
    for (size_t i = 0; i < kernel->position_count; i++) {
        const size_t position = kernel->positions[i];
        const struct argument *argument = &kernel->lookup.arguments[position];
        if (!table->contract->arguments[position].counted)
            continue;
        const int64_t count =
            dispatch_element_count(table, call, place_of(&table->tuned, call), (int)position) *
            argument->lanes;
        if (array_elements(&arrays[i]) < count)
            return status_fail(GT_INVALID_ARGUMENT, "'%s' has %" PRId64 " elements, not %" PRId64,
                               argument->name, array_elements(&arrays[i]), count);
    }
    return GT_OK;
}

bool kernel_takes(const gt_kernel *kernel, const void *arrays, size_t count) {
    if (!kernel || !arrays)
        status_fail(GT_INVALID_ARGUMENT, "the kernel or the arrays are NULL");
    else if (count != kernel->position_count)
        status_fail(GT_INVALID_ARGUMENT, "'%s' takes %zu arguments, not %zu",
                    kernel->lookup.series.name, kernel->position_count, count);
    else
        return true;
    return false;
}

static gt_status read_call(const gt_kernel *kernel, const gt_array *arrays, size_t count,
                           const gt_launch_options *options, struct shaped_call *shaped) {
    if (!kernel_takes(kernel, arrays, count))
        return GT_INVALID_ARGUMENT;
    const struct contract *contract = kernel->lookup.table.contract;
    shaped->size = size_1d(1);
    shaped->first_folded = 0;
    memset(shaped->givers, 0, sizeof shaped->givers);
    for (size_t i = 0; i < count; i++) {
        const size_t position = kernel->positions[i];
        const struct argument *argument = &kernel->lookup.arguments[position];
        const struct access *access = &contract->arguments[position];
        const gt_array *array = &arrays[i];
        if (!array_has_type(array, argument->type)) {
            status_fail(GT_INVALID_ARGUMENT, "'%s' must hold %s, not %s", argument->name,
                        argument->type->name, array->type);
            return GT_INVALID_ARGUMENT;
        }
        shaped->strides[i] = NULL;
        if (take_array(kernel, arrays, i, shaped) != GT_OK)
            return GT_INVALID_ARGUMENT;
        shaped->args[i] = access->passing == PASS_VALUE ? array->data : (void *)&array->data;
    }
    if (shaped->first_folded && folds_agree(kernel, arrays, shaped->first_folded - 1) != GT_OK)
        return GT_INVALID_ARGUMENT;
    if (complete_size(kernel, options, shaped) != GT_OK)
        return GT_INVALID_ARGUMENT;
    shaped->call = call_of(contract, shaped->size, shaped->args);
    shaped->call.strides = shaped->strides;
    shaped->call.lengths = shaped->lengths;
    return check_counts(kernel, arrays, &shaped->call);
}

/* Notes a call that would be sound but for its types. It leaves the refusal as the last error. */
static void record_refused(const gt_kernel *kernel, const gt_array *arrays, size_t count,
                           const gt_launch_options *options) {
    gt_array untyped[MAX_ARGUMENTS];
    struct shaped_call shaped;
    if (!kernel || !kernel->recorder || !arrays || count != kernel->position_count)
        return;
    for (size_t i = 0; i < count; i++) {
        if (arrays[i].type && !type_named(arrays[i].type))
            return;
        untyped[i] = arrays[i];
        untyped[i].type = NULL;
    }
    if (read_call(kernel, untyped, count, options, &shaped) == GT_OK)
        record_retyped(kernel->recorder, &kernel->lookup, &shaped.call, arrays);
    read_call(kernel, arrays, count, options, &shaped);
}

gt_status gt_launch_arrays(gt_kernel *kernel, const gt_array *arrays, size_t count,
                           const gt_launch_options *options) {
    gt_launch_options ours = {0};
    struct shaped_call shaped;
    if (!struct_import(&ours, sizeof ours, options))
        return GT_INVALID_ARGUMENT;
    if (read_call(kernel, arrays, count, &ours, &shaped) == GT_OK)
        return kernel_launch(kernel, &shaped.call, &ours);
    record_refused(kernel, arrays, count, &ours);
    return GT_INVALID_ARGUMENT;
}

gt_status gt_kernel_query_arrays(const gt_kernel *kernel, const gt_array *arrays, size_t count,
                                 const gt_launch_options *options, gt_answer *answer) {
    gt_launch_options ours = {0};
    struct shaped_call shaped;
    if (!struct_import(&ours, sizeof ours, options) ||
        read_call(kernel, arrays, count, &ours, &shaped) != GT_OK)
        return GT_INVALID_ARGUMENT;
    const struct dispatch_table *table = &kernel->lookup.table;
    const struct inspection found = dispatch_inspect(
        table, &shaped.call, place_of(&table->tuned, &shaped.call), kernel->card.model.arch);
    return found.flaw ? refuse_arrays(kernel, found)
                      : answer_export(&kernel->lookup, &shaped.call, found.width, answer, NULL);
}

/* What a binding asks so that it can allocate outputs, and load further signatures later. */
#include "runtime/runtime.h"

gt_status gt_argument_extents(const gt_kernel *kernel, size_t position, gt_extents *result) {
    if (position >= gt_argument_count(kernel))
        return status_fail(GT_INVALID_ARGUMENT, "the kernel has no argument %zu", position);
    const size_t at = kernel->positions[position];
    const struct access *access = &kernel->lookup.table.contract->arguments[at];
    gt_extents ours = {.counted = access->counted != 0,
                       .lanes = kernel->lookup.arguments[at].lanes,
                       .rank = access->counted ? 0 : (size_t)access->rank,
                       .folds = access_folds(kernel->lookup.table.contract, access)};
    for (size_t d = 0; d < ours.rank; d++) {
        ours.dims[d] = access->dims[d];
        ours.halo[d] = access->halo[d];
    }
    return struct_export(result, &ours, sizeof ours);
}

gt_status gt_output_axes(const gt_kernel *kernel, const int *ranks, size_t count, size_t position,
                         gt_axis *axes, size_t *rank) {
    gt_array arrays[MAX_ARGUMENTS];
    struct shapes shapes;
    uint64_t left_out = 0;
    if (!kernel_takes(kernel, ranks, count))
        return GT_INVALID_ARGUMENT;
    if (position >= count || !axes || !rank || access_at(kernel, position)->counted)
        return status_fail(GT_INVALID_ARGUMENT,
                           "argument %zu is absent or counted, or a pointer is NULL", position);
    for (size_t i = 0; i < count; i++) {
        arrays[i].rank = (size_t)ranks[i];
        left_out |= (uint64_t)(ranks[i] < 0) << i;
    }
    if (!shapes_infer(kernel->lookup.table.contract, kernel->lookup.arguments, arrays, left_out,
                      true, &shapes))
        return refuse_shapes(&shapes);
    const struct access *access = access_at(kernel, position);
    size_t used = 0;
    for (int d = 0; d < access->rank; d++) {
        const int dim = (int)access->dims[d];
        const struct source from =
            shapes.told >> dim & 1 ? shapes.sources[dim] : (struct source){-1, -1, dim, 1, 0};
        if (used + (size_t)from.count > *rank)
            return status_fail(GT_INVALID_ARGUMENT, "'%s' would have over %zu dimensions",
                               name_at(kernel, position), *rank);
        for (int axis = from.first; axis < from.first + from.count; axis++)
            axes[used++] = (gt_axis){from.array, axis, 2 * access->halo[d] - from.padding};
    }
    *rank = used;
    return GT_OK;
}

const char *gt_db_path(const gt_db *db) {
    return db ? db_file(db->db) : "";
}

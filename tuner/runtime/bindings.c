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

const char *gt_db_path(const gt_db *db) {
    return db ? db_file(db->db) : "";
}

// $config$
// Launch $grid$ blocks of $block_size$ threads.
extern "C" __global__ void __launch_bounds__($block_size$)
$entry$($parameters$) {
    //@include opening.cu
    gt_total_t total = gt_identity();
    do {
        //@include loads.cu
#pragma unroll
        for (int k = 0; k < VECTORS; k++) {
            const long long v = tile + offset + k * GAP;
            if (v < count) {
#pragma unroll
                for (int lane = 0; lane < WIDTH; lane++) {
                    gt_total_t value = gt_identity();
                    gt_element($lane_arguments$);
                    total = gt_combine(total, value);
                }
            }
        }
        tile += (long long)gridDim.x * TILE;
    } while (tile < count);

    // Whichever block ends last combines the partial totals by position, so every run rounds alike.
    total = gt_block_total<BLOCK>(total);
    if (gridDim.x > 1) {
        gt_workspace_t *const scratch = (gt_workspace_t *)workspace;
        if (!gt_is_last_block(scratch, total))
            return;
        total = gt_identity();
        for (unsigned first = threadIdx.x; first < gridDim.x; first += 4 * BLOCK) {
            gt_total_t partial[4];
#pragma unroll
            for (unsigned k = 0, b = first; k < 4; k++, b += BLOCK)
                partial[k] = b < gridDim.x ? __ldcg(&scratch->partial[b]) : gt_identity();
            total = gt_combine(total, gt_combine(gt_combine(partial[0], partial[1]),
                                                 gt_combine(partial[2], partial[3])));
        }
        total = gt_block_total<BLOCK>(total);
    }
    if (threadIdx.x == 0)
        *$result$_ptr = ($result_type$)gt_finish(total, n);
}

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
                gt_total_t of_vector; // apart from the total, so that vectors do not wait in line
                //@if shares_draws
                //@include draws.cu
                //@end
#pragma unroll
                for (int lane = 0; lane < WIDTH; lane++) {
                    gt_total_t value = gt_identity();
                    gt_element($lane_arguments$);
                    of_vector = lane == 0 ? value : gt_combine(of_vector, value);
                }
                total = gt_combine(total, of_vector);
            }
        }
        tile += (long long)gridDim.x * TILE;
    } while (tile < count);

    // The grid's last block gathers the others' totals in a fixed order, so every run rounds alike.
    // Blocks start in order and no other waits for anything, so those totals do come.
    gt_slot_t *const slots = (gt_slot_t *)workspace;
    const bool gathers = blockIdx.x == gridDim.x - 1;
    if (gathers)
        total = gt_collect<BLOCK>(slots, blockIdx.x, total);
    total = gt_block_total<BLOCK>(total);
    if (threadIdx.x == 0 && gathers)
        *$result$_ptr = ($result_type$)gt_finish(total, n);
    else if (threadIdx.x == 0)
        gt_publish(slots[blockIdx.x], total);
}

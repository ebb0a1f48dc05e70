// $config$
// The arrays are dense across the rows, so a block takes many rows side by side and loops along them.
//@include array_head.cu
    //@include array_slots.cu
    //@include array_wait.cu
    constexpr int GAP = ROW_THREADS, TILE = GAP * VECTORS; // from a thread's vector to its next, and its next round
    constexpr unsigned parts = $row_blocks$;
    const unsigned block = blockIdx.x;
    const int length = $length$;
    int first = 0;
    //@include array_column.cu
    gt_totals totals[WIDTH] = {};
    //@if recalls
#pragma unroll
    for (int lane = 0; lane < WIDTH; lane++)
        totals[lane] = concluded[row * $direct$_extent + column + lane];
    //@end
    //@include array_values.cu
    //@each passes

    gt::Level<gt::Lines<Team, gt_pass$pass$>> levels$pass$[gt::CASCADE_LEVELS];
    gt::Cascade<gt::Lines<Team, gt_pass$pass$>, 256 / VECTORS> cascade$pass$ = {levels$pass$};
    for (first = part * TILE + seat; first < count; first += parts * TILE, cascade$pass$.turn()) {
        //@each vectors
        //@each reads
        $load$;
        //@end
#pragma unroll
        for (int k = 0; k < VECTORS; k++)
#pragma unroll
            for (int lane = 0; lane < WIDTH; lane++)
                cascade$pass$.recent.of[lane].add(vector_values(k, lane), totals[lane], vector_live(k), vector_place(k));
        //@if stores
        //@include array_finish.cu
        //@end
        //@end
    }
    const auto pass$pass$ = cascade$pass$.total().shared();
    //@if step
#pragma unroll
    for (int lane = 0; lane < WIDTH; lane++)
        if (has_a_place && seat == lane % ROW_THREADS)
            slots[(part * $rows$ + row) * $direct$_extent + column + lane] = pass$pass$.of[lane];
    //@else
    pass$pass$.publish(totals);
    //@end
    //@end
    //@if !step
    //@if lane_writes

    first = 0;
    //@each vectors
    //@each reads
    $load$;
    //@end
    //@end
    __syncthreads(); // all have read what is now written
    //@end
    //@include array_lanes_leading.cu
    //@end
    //@if writes_elements

    for (first = part * TILE + seat; first < count; first += parts * TILE) {
        //@each vectors
        //@each reads
        $load$;
        //@end
        //@include array_finish.cu
        //@end
    }
    //@end
#endif
}

// $config$
//@include array_head.cu
    //@include array_slots.cu
    //@include array_wait.cu
    constexpr int ROWS = BLOCK / ROW_THREADS; // in a block
    const long long rows = $rows$, length = $length$;
    const long long wanted = (long long)blockIdx.x * ROWS + threadIdx.x / ROW_THREADS;
    const bool has_a_place = wanted < rows;
    const long long row = has_a_place ? wanted : rows - 1;
    const int seat = threadIdx.x % ROW_THREADS;
    //@include array_pointers.cu
    //@include array_values.cu
    //@if recalls
    gt_totals totals = concluded[row];
    //@else
    gt_totals totals = {};
    //@end
    //@each passes
    gt_pass$pass$ pass = gt_pass$pass$::empty();
    //@end
#pragma unroll
    for (int k = 0; k < PARTS / ROW_THREADS; k++)
        pass.join(slots[(seat + k * ROW_THREADS) * rows + row]);
    gt::share_in_block<ROW_THREADS, BLOCK>(pass);
    pass.publish(totals, pass);
    //@if hands_on
    //@each olds
    totals.gt_old_$arg$ = common.$arg$;
    //@end
    if (has_a_place && seat == 0)
        concluded[row] = totals;
    //@end
    //@if is_last
    //@include array_leading.cu
    //@end
#endif
}

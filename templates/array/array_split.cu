// $config$
//@if dealt
// A row is several segments, which the threads of its blocks deal out among them.
//@else
// Each row is cut among several blocks.
//@end
//@include array_head.cu
    //@include array_slots.cu
    //@include array_wait.cu
    constexpr int ROWS = BLOCK / ROW_THREADS; // segments that a block takes at once
    const unsigned whole_row = blockIdx.x / PARTS, part = blockIdx.x % PARTS;
    const long long segments = $segments$; // of a row
    const $index$ length = $length$; // of a segment
    const long long start = whole_row * segments, rows = start + segments;
    //@if dealt
    constexpr int GAP = ROW_THREADS; // from a thread's vector to its next
    const int seat = threadIdx.x % ROW_THREADS;
    //@else
    constexpr int GAP = ROW_THREADS * PARTS; // from a thread's vector to its next
    const int seat = part * ROW_THREADS + threadIdx.x;
    //@end
    //@if recalls
    const gt_totals totals = concluded[whole_row];
    //@else
    const gt_totals totals = {};
    //@end
    //@each passes
    //@include array_cascade_start.cu
    //@end
    //@if dealt
    for (long long rows_start = start + part * ROWS; rows_start < rows; rows_start += PARTS * ROWS) {
    //@else
    for (long long rows_start = start; rows_start < rows; rows_start++) {
    //@end
        $index$ first = seat;
        //@include array_row.cu
        //@include array_values.cu
        //@each singles
        //@each reads
        $load$;
        //@end
        //@end
        //@each passes
        const long long passed = (wanted - start) * length; // elements of the row before this segment
        for (; first < count; first += GAP * VECTORS, cascade$pass$.turn()) {
            //@each vectors
            //@each reads
            $load$;
            //@end
#pragma unroll
            for (int k = 0; k < VECTORS; k++)
                cascade$pass$.recent.add<WIDTH>(vector_values, k, totals, vector_live(k), passed + vector_place(k));
            //@if stores
            //@include array_finish.cu
            //@end
            //@end
        }
        //@each singles
#pragma unroll
        for (int k = 0; k < SINGLES; k++)
            cascade$pass$.recent.add<1>(single_values, k, totals, single_live(k), passed + single_place(k));
        cascade$pass$.turn();
        //@if stores
        //@include array_finish.cu
        //@end
        //@end
        //@end
        //@if writes_elements
        for (; first < count; first += GAP * VECTORS) {
            //@each vectors
            //@each reads
            $load$;
            //@end
            //@include array_finish.cu
            //@end
        }
        //@each singles
        //@include array_finish.cu
        //@end
        //@end
    }
    //@each passes
    gt_pass$pass$ pass$pass$ = cascade$pass$.total();
    gt::share_in_block<BLOCK, BLOCK>(pass$pass$);
    if (threadIdx.x == 0)
        slots[part * (gridDim.x / PARTS) + whole_row] = pass$pass$;
    //@end
#endif
}

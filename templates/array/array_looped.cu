// $config$
// The threads of a row loop over it, and each pass reads it again.
//@include array_head.cu
    constexpr int ROWS = BLOCK / ROW_THREADS; // in a block
    constexpr int ROW_BLOCKS = $row_blocks$; // blocks that share a row
    constexpr int GAP = ROW_THREADS * ROW_BLOCKS; // from a thread's vector to its next
    const long long rows = $rows$, length = $length$;
    const int seat = blockIdx.x % ROW_BLOCKS * ROW_THREADS + threadIdx.x % ROW_THREADS;
    //@include array_mailboxes.cu
    //@include array_wait.cu
    for (long long rows_start = (long long)(blockIdx.x / ROW_BLOCKS) * ROWS; rows_start < rows;
         rows_start += (long long)(gridDim.x / ROW_BLOCKS) * ROWS) {
        long long first = seat;
        //@include array_row.cu
        //@include array_values.cu
        //@each singles
        //@each reads
        $load$;
        //@end
        //@end
        gt_totals totals = {};
        //@each passes

        //@include array_cascade_start.cu
        for (first = seat; first < count; first += GAP * VECTORS, cascade$pass$.turn()) {
            //@each vectors
            //@each reads
            $load$;
            //@end
#pragma unroll
            for (int k = 0; k < VECTORS; k++)
                cascade$pass$.recent.add<WIDTH>(vector_values, k, totals, vector_live(k), vector_place(k));
            //@if stores
            //@include array_finish.cu
            //@end
            //@end
        }
        gt_pass$pass$ pass$pass$ = cascade$pass$.total();
        //@each singles
        //@include array_add.cu
        //@if stores
        //@include array_finish.cu
        //@end
        //@end
        //@include array_share.cu
        //@end
        //@include array_leading.cu
        //@if writes_elements

        for (first = seat; first < count; first += GAP * VECTORS) {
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
        //@if one_round
        break; // the grid has a block for each part of each row
        //@else
        if constexpr (ROW_THREADS > 32)
            __syncthreads(); // before the next row's totals take the place of these
        //@end
    }
#endif
}

// $config$
//@if totals
// Each row is read once, and stays in its threads' registers from the totals to the stores.
//@else
// Each block takes a strip of a row, or several whole rows. No thread waits for another.
//@end
//@include array_head.cu
    constexpr int ROWS = BLOCK / ROW_THREADS; // in a block
    const long long rows = $rows$;
    const $index$ length = $length$; // of a row
    //@if totals
    constexpr int ROW_BLOCKS = $row_blocks$; // blocks that share a row
    constexpr int GAP = ROW_THREADS * ROW_BLOCKS; // from a thread's vector to its next
    const long long rows_start = (long long)(blockIdx.x / ROW_BLOCKS) * ROWS;
    const int seat = blockIdx.x % ROW_BLOCKS * ROW_THREADS + threadIdx.x % ROW_THREADS, first = seat;
    //@else
    constexpr int GAP = ROW_THREADS; // from a thread's vector to its next
    //@if outer
    const unsigned strips = (unsigned long long)(length - 1) / (GAP * VECTORS * WIDTH) + 1;
    const unsigned band = strips == 1 ? blockIdx.x : blockIdx.x / strips, strip = blockIdx.x - band * strips;
    //@else
    const unsigned band = 0, strip = blockIdx.x;
    //@end
    const long long rows_start = (long long)band * ROWS;
    const $index$ first = ($index$)strip * (GAP * VECTORS) + threadIdx.x % ROW_THREADS;
    //@if peeled
    const int seat = strip == 0 ? threadIdx.x % ROW_THREADS : 1 << 20; // the first strip has the singles
    //@end
    //@end
    //@include array_mailboxes.cu
    //@include array_row.cu
    //@include array_wait.cu
    //@include array_values.cu
    //@each parts
    //@each early
    $load$;
    //@end
    //@end
    //@if totals

    gt_totals totals = {};
    //@end
    //@each passes
    //@if in_rounds
    //@include array_rounds.cu
    //@else
    gt_pass$pass$ pass$pass$ = gt_pass$pass$::empty();
    //@each parts
    //@include array_add.cu
    //@end
    //@include array_share.cu
    //@each repacked
    gt::pin($arg$_vector);
    //@end
    //@end
    //@end
    //@include array_leading.cu
    //@if writes_elements

    //@each parts
    //@each late
    $load$;
    //@end
    //@end
    //@each parts
    //@include array_finish.cu
    //@end
    //@end
//@if totals
#endif
//@end
}

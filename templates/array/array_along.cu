    //@note The tiling whose vectors lie along a row.
    //@if several
    constexpr int LINES = $several$; // rows that a thread has at once, each with VECTORS vectors
    constexpr int ROWS = BLOCK / ROW_THREADS * LINES, STRIDE = ROW_THREADS;
    //@else
    constexpr int ROWS = BLOCK / ROW_THREADS, STRIDE = $stride_threads$; // in a block; from a thread's vector to its next
    //@end
    const $index$ length = $length$; // of a row
    //@if launches
    //@include array_wait.cu
    const long long segments = $segments$, start = block / PARTS * segments, rows = start + segments; // rows here are a row's segments
    const int row_tid = $row_tid$;
    //@include array_carried.cu
    //@if deals
    for (long long rows_start = start + block % PARTS * ROWS; rows_start < rows; rows_start += PARTS * ROWS) {
    //@else
    for (long long rows_start = start; rows_start < rows; rows_start++) {
    //@end
    //@else
    const long long rows = $rows$;
    //@if totals
    const int row_tid = $row_tid$;
    //@include array_carried.cu
    //@if strides
    //@include array_wait.cu
    for (long long rows_start = (long long)blockIdx.x * ROWS; rows_start < rows; rows_start += (long long)gridDim.x * ROWS) {
    //@else
    const long long rows_start = (long long)$row_number$ * ROWS;
    //@end
    //@else
    //@if strides
    const long long strips = (length - 1) / (STRIDE * VECTORS * WIDTH) + 1, tiles = strips * ((rows - 1) / ROWS + 1);
    //@include array_wait.cu
    for (long long tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    const long long band = rows == 1 ? 0 : strips == 1 ? tile : tile / strips, strip = tile - band * strips;
    //@else
    //@if outer
    const unsigned strips = (unsigned long long)(length - 1) / (STRIDE * VECTORS * WIDTH) + 1;
    const unsigned band = strips == 1 ? blockIdx.x : blockIdx.x / strips, strip = blockIdx.x - band * strips;
    //@else
    const unsigned band = 0, strip = blockIdx.x;
    //@end
    //@end
    const long long rows_start = (long long)band * ROWS;
    //@if peeled
    const int row_tid = strip == 0 ? threadIdx.x % ROW_THREADS : 1 << 20; // the first strip has the tail
    //@end
    //@end
    //@end
    $index$ first = $first$; // the thread's first vector
    //@include array_row.cu
    //@if kept
    // Each thread keeps its own vectors in shared memory, so none waits for another.
    extern __shared__ uint4 shared_rows[];
    const int room = ((length >> $width_shift$) + STRIDE * VECTORS - 1) / (STRIDE * VECTORS) * (BLOCK * VECTORS * WIDTH); // in elements
    const auto kept_place = [&](int k) { return (((unsigned)first / (STRIDE * VECTORS) * VECTORS + k) * BLOCK + threadIdx.x) * WIDTH; };
    //@end
    //@each kept
    const auto $arg$_kept = ($stored$ *)((char *)shared_rows + room * $bytes_before$);
    //@end
    //@if !launches
    //@if !strides
    //@include array_wait.cu
    //@end
    //@end

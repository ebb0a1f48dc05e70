    //@note How a map's and a reduction's kernels both begin.
    constexpr int BLOCK = $block_size$; // threads in a block
    constexpr int WIDTH = $vector_width$; // elements in one load or store
    constexpr int VECTORS = $vectors_per_thread$; // of those, per thread and step
    constexpr int TILE = BLOCK * WIDTH * VECTORS; // elements per block and step
    //@if contiguous
    // Contiguous: each thread takes one run of elements, so a warp's accesses lie far apart.
    constexpr int GAP = WIDTH;
    const int offset = threadIdx.x * WIDTH * VECTORS;
    //@else
    // Coalesced: neighbouring threads take neighbouring elements, and a thread's next is GAP away.
    constexpr int GAP = BLOCK * WIDTH;
    const int offset = threadIdx.x * WIDTH;
    //@end
    //@if vectors

    // Vectors must be aligned, so they start `head` elements in. The head and the odd elements at
    // the end go one by one; so does everything, if the arrays are not aligned alike.
    const int head = gt::before_next_line($leader$_ptr);
    const bool aligned = $aligned$;
    long long single = (long long)blockIdx.x * BLOCK + threadIdx.x;
    long long tile = head + (long long)blockIdx.x * TILE;
    //@else
    long long tile = (long long)blockIdx.x * TILE;
    //@end
    //@if chained

    gt::let_next_kernel_start();
    //@if reads
    if (threadIdx.x == 0 && tile < n) {
        //@each reads
        gt::prefetch_into_l2($arg$_ptr, tile, TILE, n);
        //@end
    }
    //@end
    gt::wait_for_previous_kernel();
    //@end


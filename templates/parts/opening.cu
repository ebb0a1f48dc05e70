    //@note How a map's and a reduction's kernels both begin.
    constexpr int BLOCK = $block_size$; // threads in a block
    constexpr int WIDTH = $vector_width$; // elements in a vector, which is one load or store
    constexpr int VECTORS = $vectors_per_thread$; // vectors per thread and step
    constexpr int TILE = BLOCK * VECTORS; // vectors per block and step
    //@if contiguous
    //@if several
    // Contiguous: a thread takes a run of vectors, so its neighbour's loads are VECTORS apart.
    //@else
    // Contiguous, but with one vector per thread that is fully coalesced as well.
    //@end
    constexpr int GAP = 1;
    const unsigned offset = threadIdx.x * VECTORS;
    //@else
    // Coalesced: neighbouring threads take neighbouring vectors, and a thread's next is GAP away.
    constexpr int GAP = BLOCK;
    const unsigned offset = threadIdx.x;
    //@end
    long long tile = (long long)blockIdx.x * TILE;
    //@if vectors

    // Vectors must be aligned, so they start `head` elements in. The head and the odd elements at
    // the end go one by one; so does everything, if the arrays are not aligned alike.
    const int head = gt::before_next_line($leader$_ptr);
    //@each arrays
    const auto $arg$_vec = ($const$$unit$ *)($arg$_ptr + head);
    //@end
    const bool aligned = $aligned$;
    const long long count = aligned ? (n - head) >> $width_shift$ : 0; // of whole vectors
    long long single = (long long)blockIdx.x * BLOCK + threadIdx.x;
    //@else
    const long long count = n / WIDTH;
    //@end
    //@if chained

    gt::let_next_kernel_start();
    //@if reads
    if (threadIdx.x == 0 && tile < count) {
        //@each reads
        gt::prefetch_into_l2($array$ + tile, count - tile < TILE ? count - tile : TILE);
        //@end
    }
    //@end
    gt::wait_for_previous_kernel();
    //@end


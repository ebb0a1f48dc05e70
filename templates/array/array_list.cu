    //@note The tiling of lists of arrays, in which a block looks up the piece that its tile is in.
    //@include array_wait.cu
    constexpr int STRIDE = BLOCK, ARRAYS = $listed$;
    //@include array_carried.cu
    for (long long tile = blockIdx.x; tile < list.tiles; tile += gridDim.x$outer_turn$) {
        const long long *const piece = list.piece_of<ARRAYS>(tile);
        const long long start = piece[0], length = piece[2 + ARRAYS] - start;
        const long long first = (tile - piece[1]) * (STRIDE * VECTORS) + threadIdx.x;
        // Places count from the start of the whole list.
        //@each pointers
        const auto $name$_row = $value$;
        //@end
        //@if peeled
        // Vectors must be aligned, so they start `skipped` elements into the piece. Those and the odd
        // ones at the end go one by one, in its first tile.
        constexpr int ALIGN = $head_align$, TAILS = $tails_per_thread$;
        const int skipped = gt::min<long long>((0u - (unsigned)(size_t)($leader$_row + start)) / sizeof *$leader$_row % ALIGN, length);
        const long long head = start + skipped, count = (length - skipped) >> $width_shift$;
        const int tail = first < STRIDE ? length - count * WIDTH : 0;
        const auto tail_live = [&](int k) { return (int)threadIdx.x + k * STRIDE < tail; };
        const auto tail_place = [&](int k) {
            const int place = gt::min<int>(threadIdx.x + k * STRIDE, tail - 1);
            return start + place + (place < skipped ? 0 : count * WIDTH);
        };
        //@else
        const long long head = start, count = length;
        //@end
        const auto vector_live = [&](int k) { return first + k * STRIDE < count; };
        const auto vector_place = [&](int k) { return head + gt::min(first + k * STRIDE, count - 1) * WIDTH; };
        const auto stored_place = [&](int k) { return head + first * WIDTH + k * (STRIDE * WIDTH); };

    //@note The tiling in which a thread takes a little brick of elements.
    //@include array_wait.cu
    constexpr int PLANES = $planes$; // through which a thread marches
    constexpr int ACROSS = ROW_THREADS * WIDTH, DOWN = BLOCK / ROW_THREADS * VECTORS; // a tile's sides
    const unsigned tiles_across = (unsigned long long)($direct$_extent - 1) / ACROSS + 1;
    const unsigned tiles_down = (unsigned long long)($down$_extent - 1) / DOWN + 1;
    //@if deep
    const unsigned tiles_deep = (unsigned long long)($deep$_extent - 1) / PLANES + 1;
    //@else
    constexpr unsigned tiles_deep = 1;
    //@end
    //@include array_carried.cu
    //@if totals
    const unsigned tiles = tiles_across * tiles_down * tiles_deep * $rows$;
    for (unsigned tile = block; tile < tiles; tile += PARTS$outer_turn$) {
    //@else
    const unsigned tile = blockIdx.x;
    //@end
        const unsigned band = tile / tiles_across, slab = band / tiles_down;
        //@if outer
        const long long row = slab / tiles_deep;
        //@else
        constexpr unsigned row = 0;
        //@end
        // A brick that would stick out moves back, and leaves to others what they have too.
        const long long left = (long long)(tile - band * tiles_across) * ACROSS + threadIdx.x % ROW_THREADS * WIDTH;
        const long long top = (long long)(band - slab * tiles_down) * DOWN + threadIdx.x / ROW_THREADS * VECTORS;
        const long long $direct$_first = gt::min(left, $direct$_extent - WIDTH);
        const long long $down$_first = gt::min(top, $down$_extent - VECTORS);
        const int lines_shared = left > $direct$_first ? VECTORS : top - $down$_first;
        //@if deep
        const long long front = (slab - row * tiles_deep) * PLANES;
        const long long $deep$_first = gt::min(front, $deep$_extent - PLANES);
        const int planes_shared = front - $deep$_first;
        //@else
        constexpr int planes_shared = 0;
        //@end
        //@include array_pointers.cu
#pragma unroll
        for (int plane = 0; plane < PLANES; plane++) {
            const auto vector_live = [&](int k) { return k >= lines_shared && plane >= planes_shared; };
            const auto $direct$_step = [](int) { return 0; };
            const auto $down$_step = [](int k) { return k; };
            const auto $direct$_of_vector = [&](int) { return $direct$_first; };
            const auto $down$_of_vector = [&](int k) { return $down$_first + k; };
            //@if deep
            const auto $deep$_step = [&](int) { return plane; };
            const auto $deep$_of_vector = [&](int) { return $deep$_first + plane; };
            //@end

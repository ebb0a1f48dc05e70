// $config$
// The arrays are lists of pieces that lie anywhere. A block looks up the piece that its tile is in.
//@include array_head.cu
    //@include array_slots.cu
    //@include array_wait.cu
    constexpr int GAP = BLOCK, ARRAYS = $listed$;
    //@if recalls
    const gt_totals totals = *concluded;
    //@else
    //@if totals
    const gt_totals totals = {};
    //@end
    //@end
    //@each passes
    //@include array_cascade_start.cu
    //@end
    for (long long tile = blockIdx.x; tile < list.tiles; tile += gridDim.x) {
        const long long *const piece = list.piece_of<ARRAYS>(tile);
        const long long start = piece[0], length = piece[2 + ARRAYS] - start;
        const long long first = (tile - piece[1]) * (GAP * VECTORS) + threadIdx.x;
        // Places count from the start of the whole list.
        //@each pointers
        const auto $name$_row = $value$;
        //@end
        //@if peeled
        // Vectors must be aligned, so they start `skipped` elements into the piece. Those and the odd
        // ones at the end go one by one, in its first tile.
        constexpr int ALIGN = $head_align$, SINGLES = $singles_per_thread$;
        const int skipped = gt::lesser<long long>((0u - (unsigned)(size_t)($leader$_row + start)) / sizeof *$leader$_row % ALIGN, length);
        const long long head = start + skipped, count = (length - skipped) >> $width_shift$;
        const int singles = first < GAP ? length - count * WIDTH : 0;
        const auto single_live = [&](int k) { return (int)threadIdx.x + k * GAP < singles; };
        const auto single_place = [&](int k) {
            const int single = gt::lesser<int>(threadIdx.x + k * GAP, singles - 1);
            return start + single + (single < skipped ? 0 : count * WIDTH);
        };
        //@else
        const long long head = start, count = length;
        //@end
        const auto vector_live = [&](int k) { return first + k * GAP < count; };
        const auto vector_place = [&](int k) { return head + gt::lesser(first + k * GAP, count - 1) * WIDTH; };
        const auto stored_place = [&](int k) { return head + first * WIDTH + k * (GAP * WIDTH); };
        //@include array_values.cu
        //@each passes
        gt_pass$pass$ pass$pass$ = gt_pass$pass$::empty();
        //@end
        //@each parts
        if ($part$_live(0)) {
            //@each reads
            $load$;
            //@end
            //@each passes
            //@include array_add.cu
            //@if stores
            //@include array_finish.cu
            //@end
            //@end
            //@if writes_elements
            //@include array_finish.cu
            //@end
        }
        //@end
        //@each passes
        cascade$pass$.join(pass$pass$);
        //@end
    }
    //@each passes
    gt_pass$pass$ of_tiles = cascade$pass$.total();
    gt::share_in_block<BLOCK, BLOCK>(of_tiles);
    if (threadIdx.x == 0) // a long list takes several launches
        slots[blockIdx.x] = list.words[0] > 0 ? gt::joined(slots[blockIdx.x], of_tiles) : of_tiles;
    //@end
//@if totals
#endif
//@end
}

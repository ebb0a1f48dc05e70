//@note The kernel of a script with scans. The threads of a row scan it tile by tile.
//@include array_head.cu
    //@include array_wait.cu
    //@if shares
    const gt::Ticket ticket = gt::take_ticket(workspace);
    const unsigned block = ticket.number;
    //@else
    const unsigned block = blockIdx.x;
    //@end
    constexpr int TILE = ROW_THREADS * VECTORS; // in vectors
    const $index$ length = $length$;
    //@if across
    const $index$ tiles = (length + TILE - 1) / TILE;
    //@else
    const $index$ tiles = (length / WIDTH + TILE - 1) / TILE;
    //@end
    //@if relay
    const unsigned PARTS = tiles; // blocks that share a row
    //@else
    constexpr unsigned PARTS = $row_blocks$; // blocks that share a row
    //@end
    $index$ first = 0;
    //@if across
    constexpr int STRIDE = 1; // from a thread's vector to its next
    {
        //@include array_column.cu
        const int own = row_tid * VECTORS; // its first vector in a tile
    //@else
    using Team = gt::AlongVectors<ROW_THREADS, BLOCK, VECTORS, WIDTH>;
    constexpr int ROWS = BLOCK / ROW_THREADS; // in a block
    constexpr int STRIDE = ROW_THREADS < 32 ? ROW_THREADS : 32; // from a thread's vector to its next
    const long long rows = $rows$;
    const unsigned part = block % PARTS;
    const int row_tid = threadIdx.x % ROW_THREADS, own = row_tid / STRIDE * STRIDE * VECTORS + row_tid % STRIDE;
    //@if strides
    for (long long rows_start = (long long)block * ROWS; rows_start < rows; rows_start += (long long)gridDim.x * ROWS) {
    //@else
    {
        const long long rows_start = (long long)(block / PARTS) * ROWS;
    //@end
        //@include array_row.cu
    //@end
        //@include array_values.cu
        //@if relay
        const $index$ begin = part, end = begin + 1;
        //@else
        const $index$ share = (tiles + PARTS - 1) / PARTS, begin = part * share, end = gt::min(begin + share, tiles);
        //@end
        //@if prefetches_ahead
        const int lead = $lead$; // tiles by which a prefetch is ahead
        //@end
        //@if shares
        //@if across
        const gt::Relay relay = {ticket.mark, part, PARTS, row_tid, in_bounds && row_tid == 0, row, $direct$_extent, column};
        //@else
        const gt::Relay relay = {ticket.mark, part, PARTS, row_tid, in_bounds && row_tid == 0, rows_start, 1, 0};
        //@end
        //@end
        gt_totals totals[Team::LINES] = {}, known[VECTORS][WIDTH]; // of whole rows, and at each element
        //@each passes
        using gt_pass$pass$ = $state$;
        //@end
        //@each running
        gt::Lines<Team, gt_pass$pass$> start$pass$; // the totals before this block's first tile
        //@if shares
        //@if !idles
        static_assert(sizeof(gt_pass$pass$) <= $slot_bytes$, "a total of more than 8 bytes needs the option `type`, so that there is room for it");
        //@end
        char *const of_parts$pass$ = (char *)workspace + $parts_at$, *const of_groups$pass$ = (char *)workspace + $groups_at$;
        //@end
        //@if notes
        __shared__ gt::Level<gt::Lines<Team, gt_pass$pass$>> notes$pass$[$notes$]; // the totals before each tile, since scans run both ways
        //@end
        //@end
        //@each passes
        const auto add$pass$ = [&](gt_pass$pass$ &pass, int k, int lane) {
            //@if across
            pass.add_element(vector_values(k, lane), known[k][lane], vector_in_row(k), vector_place(k));
            //@else
            pass.add_element(vector_values(k, lane), known[k][lane], vector_in_row(k), vector_place(k) + lane);
            //@end
        };
        //@end
        //@each sweeps

        { // $purpose$
            //@each carried
            gt::Level<gt::Lines<Team, gt_pass$pass$>> levels$pass$[gt::CASCADE_LEVELS + 1];
            gt::Cascade<gt::Lines<Team, gt_pass$pass$>, 32> carry$pass$ = {levels$pass$, start$pass$};
            //@end
            //@each own_pass
            gt::Level<gt::Lines<Team, gt_pass$pass$>> levels[gt::CASCADE_LEVELS + 1];
            gt::Cascade<gt::Lines<Team, gt_pass$pass$>, 32> sum = {levels};
            //@end
            for ($index$ turn = begin; turn < end; turn++) {
                const $index$ tile = $tile$;
                first = tile * TILE + own;
                //@each parts
                //@each reads
                $load$;
                //@end
                //@end
                //@if prefetches_ahead
                if (turn + lead < $prefetch_end$) { // since waiting for other threads would leave the memory idle
                    first $ahead$ lead * TILE;
                    //@each prefetches_ahead
                    gt::prefetch<VECTORS>($arg$_row, $offset$);
                    //@end
                    first = tile * TILE + own;
                }
                //@end
#pragma unroll
                for (int e = 0; e < VECTORS * WIDTH; e++)
                    known[e / WIDTH][e % WIDTH] = totals[Team::line(e % WIDTH)];
                //@each redone
                const gt::Scan<Team, gt_pass$pass$, $reverse$> scan$pass$(add$pass$);
                //@if relay
                scan$pass$.publish(relay.look_back(scan$pass$.all, of_parts$pass$, of_groups$pass$), known);
                //@else
                //@if notes
                scan$pass$.publish(notes$pass$[tile].total, known);
                //@else
                scan$pass$.publish(carry$pass$.total(), known);
                carry$pass$.join(scan$pass$.all);
                //@end
                //@end
                //@end
                //@each own_pass
                //@if is_running
                const gt::Scan<Team, gt_pass$pass$, $reverse$> scan(add$pass$);
                //@if notes
                if (row_tid == 0)
                    notes$pass$[tile].total = sum.total();
                //@end
                sum.join(scan.all);
                //@else
                gt::Lines<Team, gt_pass$pass$> of_tile;
#pragma unroll
                for (int e = 0; e < VECTORS * WIDTH; e++)
                    add$pass$(of_tile.of[Team::line(e % WIDTH)], e / WIDTH, e % WIDTH);
                sum.join(of_tile);
                //@end
                //@end
                //@if !own_pass
                //@if has_row_outputs
                if (tile == 0) {
                    constexpr int k = 0, lane = 0;
                    //@include array_row_outputs.cu
                }
                //@end
                //@each parts
                //@include array_finish.cu
                //@end
                //@end
            }
            //@each own_pass
            //@if !is_running
            sum.total().shared().publish(totals);
            //@else
            //@if shares
            start$pass$ = relay.look_back(sum.total(), of_parts$pass$, of_groups$pass$);
            //@end
            //@end
            //@end
        }
        //@end
        //@if may_be_empty
        //@if row_writes

        if (length == 0) {
            constexpr int k = 0, lane = 0;
            //@each running
            start$pass$.publish(totals);
            //@end
            known[k][lane] = totals[0];
            //@include array_row_outputs.cu
        }
        //@end
        //@end
    }
#endif
}

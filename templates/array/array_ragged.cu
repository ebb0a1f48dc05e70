//@note The kernel of a script with offsets. Its stages are a survey of the offsets, two for each pass,
//@note one for the elements' outputs and one for the rows', unless a row's are stored as it ends.
//@include array_head.cu
    //@include array_wait.cu
    constexpr int ITEMS = $items$, LINES = $lines$; // a thread's entries in a tile, and its columns
    constexpr unsigned WARPS = $row_blocks$ * (BLOCK / 32); // among which the work is shared
    using Packing = gt::Packing<ROW_THREADS, ITEMS, LINES, $reverse$, $index$, $offset_type$>;
    const long long columns = $columns$;
    const Packing packing($offsets$_ptr, $offsets$_stride_gt_ends, $row_dim$_extent, $entries$_extent, columns, WARPS, room);
    gt::Guard gt_guard = {"the offsets in '$offsets$' are out of order or out of range"};
    gt::Stages stages((char *)workspace + $stages_at$);
    //@if totals
    static_assert(sizeof(gt_totals) <= $totals_bytes$, "a total of more than 8 bytes needs the option `type`, so that there is room for it");
    gt_totals *const of_rows = room.take<gt_totals>($noted_count$);
    const auto noted = [&]($index$ row, long long column) -> gt_totals & { return of_rows[packing.own_row(row) * columns + column]; };
    //@end
    //@each passes
    using gt_pass$pass$ = $state$;
    static_assert(sizeof(gt_pass$pass$) <= $slot_bytes$, "a total of more than 8 bytes needs the option `type`, so that there is room for it");
    const gt::Seams<Packing, gt_pass$pass$, $is_scan$> seams$pass$(room, WARPS);
    //@end

    const auto in_column = [&](long long column, int line) {
        gt_values at = {};
        //@each of_column
        at.$name$ = $value$;
        //@end
        return at;
    };
    __shared__ gt::Walk<Packing>::Marks marks[BLOCK / 32];
    // What needs no row is loaded first, and so is on its way while the rows are found.
    // A tile is `rough` if some of its entries may lie in no row, or in no whole vector.
    const auto load_tile = [&](gt::Walk<Packing> &walk, gt_values (&tile)[ITEMS][LINES], bool rough) {
#pragma unroll
        for (int e = 0; e < ITEMS * LINES; e++) {
            const int k = e / LINES, line = e % LINES;
            const $index$ entry = rough ? gt::min<$index$>(walk.entry(k), packing.entries - 1) : walk.entry(k);
            gt_values &at = tile[k][line] = in_column(walk.column, line);
            at.gt_outside = rough && walk.is_outside(walk.entry(k));
            at.gt_alone = rough;
            //@each of_entry
            at.$name$ = $value$;
            //@end
        }
        //@each ahead
        gt::prefetch<(ITEMS * sizeof *$arg$_ptr + 31) / 32>($arg$_ptr, [&](int k) { return walk.coming(k * 32 / sizeof *$arg$_ptr) * $arg$_stride_$entries$; });
        //@end
        walk.find_rows(marks[threadIdx.x / 32]);
#pragma unroll
        for (int e = 0; e < ITEMS * LINES; e++) {
            gt_values &at = tile[e / LINES][e % LINES];
            at.i_$row_dim$ = at.gt_outside ? 0 : packing.own_row(walk.rows[e / LINES]);
            //@each of_both
            //@if may_be_empty
            if (packing.rows > 0)
            //@end
            at.$name$ = $value$;
            //@end
        }
    };

    //@if row_puts
    const auto row_values = [&]($index$ row, long long column, int line, const gt_totals &totals) {
        gt_values at = in_column(column, line);
        at.i_$row_dim$ = row;
        //@each of_row
        at.$name$ = $value$;
        //@end
        $run_row_body$;
        return at;
    };
    //@end
    //@if ends_rows
    const auto note0 = [&]($index$ row, long long, const gt_pass0 &total) {
        gt_totals totals = {};
        total.publish(totals);
        const gt_values done[] = {row_values(packing.own_row(row), 0, 0, totals)};
        //@each row_puts
        $put$;
        //@end
    };
    packing.survey(stages, gt_guard, [&]($index$ row) { note0(row, 0, gt_pass0::empty()); });
    //@else
    //@each passes
    const auto note$pass$ = [&]($index$ row, long long column, const gt_pass$pass$ &total) { total.publish(noted(row, column)); };
    //@end
    packing.survey(stages, gt_guard, []($index$) {});
    //@end
    //@each sweeps
    stages.run(packing.tasks(), [&](unsigned task) { // $purpose$
        gt::Walk<Packing> walk(packing, task, $is_first$);
        walk.clear(marks[threadIdx.x / 32]);
        //@each redone
        auto carry$pass$ = seams$pass$.resume(walk);
        //@end
        //@each own_pass
        gt::Carry<Packing, gt_pass$pass$> carry;
        //@end
        const auto take_tile = [&](bool rough) {
            gt_values tile[ITEMS][LINES];
            load_tile(walk, tile, rough);
            //@if totals
            gt_totals known[ITEMS][LINES] = {};
            //@end
            //@if recalls_rows
#pragma unroll
            for (int e = 0; e < ITEMS * LINES; e++)
                if (packing.has(walk.rows[e / LINES]))
                    known[e / LINES][e % LINES] = noted(walk.rows[e / LINES], walk.column + e % LINES);
            //@end
            //@each redone
            seams$pass$.redo(walk, carry$pass$, tile, known);
            //@end
            //@each own_pass
            seams$pass$.add(walk, carry, tile, known, note$pass$);
            //@end
            //@if !own_pass
#pragma unroll
            for (int e = 0; e < ITEMS * LINES; e++) {
                const int k = e / LINES, lane = e % LINES;
                gt_values &at = tile[k][lane];
                $run_body$;
            }
            //@if wide_entries
            if (walk.in_bounds && !rough) {
#pragma unroll
                for (int k = 0; k < VECTORS; k++) {
                    gt_values done[WIDTH];
#pragma unroll
                    for (int lane = 0; lane < WIDTH; lane++) {
                        done[lane] = tile[k * WIDTH + ($reverse$ ? WIDTH - 1 - lane : lane)][0];
                        done[lane].gt_alone = false;
                    }
                    //@each wide_puts
                    $put$;
                    //@end
                }
                return;
            }
            //@end
#pragma unroll
            for (int k = 0; k < ITEMS; k++)
                if (walk.in_bounds && walk.entry(k) < packing.entries) {
                    //@each entry_puts
                    $put$;
                    //@end
                }
            //@end
        };
        for (; walk.goes_on(); walk.step())
            //@if wide_entries
            walk.is_whole() ? take_tile(false) : take_tile(true);
            //@else
            take_tile(true);
            //@end
        //@each own_pass
        seams$pass$.leave(walk, carry);
        //@end
    });
    //@each own_pass
    stages.run_brief(packing.shares > 1 ? packing.tasks() : 0, [&](unsigned task) { seams$pass$.close(gt::Walk<Packing>(packing, task), note$pass$); });
    //@end
    //@end
    //@if rows_stage
    struct gt_line {
        gt_values done[LINES];
    };
    stages.each<(LINES < 4 ? 8 / LINES : 2)>(packing.rows * (columns / LINES), [&](long long number) { // the rows' outputs
        const $index$ row = number / (columns / LINES);
        const long long column = number % (columns / LINES) * LINES;
        gt_line result;
#pragma unroll
        for (int line = 0; line < LINES; line++) {
            gt_totals totals = {};
            //@each passes
            gt_pass$pass$::empty().publish(totals);
            //@end
            //@if notes_rows
            const gt_totals left = of_rows[row * columns + column + line];
            totals = packing.given(row) < packing.given(row + 1) ? left : totals;
            //@each scans
            gt_pass$pass$::empty().publish(totals);
            //@end
            //@end
            result.done[line] = row_values(row, column, line, totals);
        }
        return result;
    }, [&](long long, const gt_line &result) {
        const gt_values *const done = result.done;
        //@each row_puts
        $put$;
        //@end
    });
    //@end
//@if totals
#endif
//@end
}

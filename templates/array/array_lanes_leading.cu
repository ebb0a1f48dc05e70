    //@if lane_writes

    // Every element gives an output of the whole row the same value, so the first stands for all.
    if (has_a_place && seat == 0) {
        constexpr int k = 0;
        const auto always = [](int) { return true; };
        //@each lane_writes
        $computed$ $arg$_lanes[WIDTH];
        //@end
#pragma unroll
        for (int lane = 0; lane < WIDTH; lane++) {
            gt_values at = vector_values(k, lane);
            $run_body$;
            //@each lane_writes
            $arg$_lanes[lane] = at.$arg$;
            //@end
        }
        //@each lane_writes
        gt::Vec<$stored$, WIDTH> $arg$_out[1];
        $arg$_out[0].set($arg$_lanes);
        if ($stride$ == 1)
            gt::store_any($arg$_out, $arg$_row + column, [](int) { return 0; }, always);
        else
            gt::scatter($arg$_out, $arg$_row + column * $stride$, [](int) { return 0; }, always, $stride$);
        //@end
    }
    //@end

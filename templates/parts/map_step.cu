    //@include loads.cu
#pragma unroll
    for (int k = 0; k < VECTORS; k++) {
        const long long v = tile + offset + k * GAP;
        if (v < count) {
            //@if vectors
            //@each writes
            gt::Vec<$computed$, WIDTH> $arg$_out;
            //@end
            //@if shares_draws
            //@include draws.cu
            //@end
#pragma unroll
            for (int lane = 0; lane < WIDTH; lane++) {
                //@each writes
                $arg$_out.lane[lane] = $start$;
                //@end
                gt_element($lane_arguments$);
            }
            //@else
            //@each writes
            $computed$ $arg$_out = $start$;
            //@end
            gt_element($lane_arguments$);
            //@end
            //@each writes
            $store$;
            //@end
        }
    }

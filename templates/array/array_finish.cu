    //@note The body on one part of the thread's elements, and the stores.
    //@each writes
    gt::Vec<$stored$, $WIDTH$> $arg$_$part$_out[$COUNT$];
    //@end
#pragma unroll
    for (int k = 0; k < $COUNT$; k++) {
        //@each writes
        $computed$ $arg$_lanes[$WIDTH$];
        //@end
        //@if hastens
#pragma unroll
        for (int attempt = 0; attempt < 2; attempt++) { // in haste, and then plainly
            float sums[WIDTH] = {};
#pragma unroll
            for (int lane = 0; lane < $WIDTH$; lane++) {
                gt_values at = $part$_values(k, lane);
                at.gt_haste = {attempt == 0 && $WIDTH$ > 1, -0.0f};
                $run_body$;
                sums[lane] = at.gt_haste.sum;
                //@each writes
                $arg$_lanes[lane] = at.$arg$;
                //@end
            }
            if (!gt::in_doubt(sums))
                break;
        }
        //@else
#pragma unroll
        for (int lane = 0; lane < $WIDTH$; lane++) {
            gt_values at = $part$_values(k, lane);
            $run_body$;
            //@each writes
            $arg$_lanes[lane] = at.$arg$;
            //@end
            //@each staged_writes
            $arg$_tile[slot_of(k, lane)] = at.$arg$;
            //@end
        }
        //@end
        //@each writes
        $arg$_$part$_out[k].set($arg$_lanes);
        //@end
    }
    //@each writes
    $store$;
    //@end

    //@if row_writes

    // Every element gives an output of the whole row the same value, so the first stands for all.
    //@if reads_row_write
    __syncwarp(); // all have read the old one
    //@end
    if (has_a_place && seat == 0) {
        gt_values at = common;
        if (length > 0) {
            //@each leading
            at.$name$ = $value$;
            //@end
        }
        $run_body$;
        //@each row_writes
        *$arg$_row = at.$arg$;
        //@end
    }
    //@end

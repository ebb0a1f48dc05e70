    //@note One sweep over a thread's elements: its vectors, and the tail of a peeled row.
    //@each stages
    //@each hoisted
    $statement$;
    //@end
    //@end
    //@each staged_reads
    gt::keep($arg$_turned, $arg$_tile, turned_slot);
    //@end
    //@if staged_reads
    __syncthreads();
    //@end
    //@each stages
    //@if enclosure
    $enclosure$ {
    //@end
    //@each enclosed
    $statement$;
    //@end
    //@if reads_once
    const gt::Once<$COUNT$, $WIDTH$, gt_values> once($part$_values);
    const auto $part$_values = [&](int k, int lane) { return once(k, lane); };
    //@end
    //@if state
    $sum$.add<$WIDTH$, $COUNT$>($part$_values, totals, $part$_$counted$, $place$);
    //@if turn
    $turn$;
    //@end
    //@end
    //@if finishes
    //@include array_finish.cu
    //@end
    //@if enclosure
    }
    //@end
    //@end
    //@if staged_writes
    __syncthreads();
    //@end
    //@each staged_writes
    gt::load($arg$_turned, $arg$_tile, turned_slot);
    gt::store($arg$_turned, $arg$_row, $offset$, turned_live);
    //@end

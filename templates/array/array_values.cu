    //@note What is the same along the row, and how an element's values follow from the vectors.
    gt_values common = {};
    //@each commons
    common.$name$ = $value$;
    //@end
    //@each parts
    //@each reads
    gt::Vec<$stored$, $WIDTH$> $arg$_$part$[$COUNT$] = {};
    //@end
    const auto $part$_values = [&](int k, int lane) {
        gt_values at = common;
        //@each values
        at.$name$ = $value$;
        //@end
        //@if restores
        //@each olds
        at.$arg$ = $totals_at$.gt_old_$arg$;
        //@end
        //@end
        return at;
    };
    //@end

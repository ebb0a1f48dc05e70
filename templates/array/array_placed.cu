    //@note What a kernel finds from an element's indices. A value's short dims count as one, with j.
    //@include array_room.cu
    //@each placed_arrays
    //@if guarded
    gt::Guard $arg$_guard = {"an index of '$arg$' is out of range"};
    //@end
    //@if sink
    $sink$;
    //@end
    const auto $arg$_where = [&](const gt_values &at, int j) {
        return $place$;
    };
    //@if loads
    const auto $arg$_read = [&](const gt_values &at) {
        //@if shorts
        return decltype(at.$arg$)::from([&](int j) { return gt::read<$chunk$$streams$>($arg$_ptr, $arg$_where(at, j)$anyway$, ($computed$)($beyond$)$alone$); });
        //@else
        return gt::read<$chunk$$streams$>($arg$_ptr, $arg$_where(at, 0)$anyway$, ($computed$)($beyond$)$alone$);
        //@end
    };
    //@end
    //@if may_skip
    const auto $arg$_value = [](const gt_values &at, int j) { return gt::change(at.gt_start_$arg$$subscript$, at.$arg$$subscript$); };
    //@else
    //@if is_stored
    const auto $arg$_value = [](const gt_values &at, int j) { return at.$arg$$subscript$; };
    //@end
    //@end
    //@end
    //@include array_noted.cu

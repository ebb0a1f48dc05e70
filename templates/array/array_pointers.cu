    //@each outer
    const long long $group$_index = $position$;
    //@end
    //@each arrays
    //@if planes
    const auto $arg$_row = gt::opaque($arg$_ptr$row_offset$);
    //@else
    const auto $arg$_row = $arg$_ptr$row_offset$;
    //@end
    //@end

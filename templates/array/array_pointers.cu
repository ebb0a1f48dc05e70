    //@each outer
    const long long $group$_index = $position$;
    //@end
    //@each arrays
    const auto $arg$_row = $arg$_ptr$row_offset$;
    //@end

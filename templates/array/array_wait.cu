    //@if chained
    gt::let_next_kernel_start();
    //@each prefetches
    gt::prefetch<VECTORS>($arg$_row, $offset$);
    //@end
    //@if mailboxes
    gt::wait_for_mailboxes();
    //@end
    gt::wait_for_previous_kernel();
    //@else
    //@each prefetches
    if (rows_start == 0) // all rows need this after their totals, and none should wait for memory again
        gt::prefetch<VECTORS>($arg$_row, $offset$);
    //@end
    //@end
    //@if idles
    if ($idles$) // the other launches take such calls
        return;
    //@end

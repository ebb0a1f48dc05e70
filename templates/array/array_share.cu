    gt::share_in_block<ROW_THREADS, BLOCK>(pass$pass$);
    //@if cluster
    //@if is_first
    //@if !chained
    gt::wait_for_mailboxes();
    //@end
    //@end
    mailbox$pass$.share(pass$pass$);
    //@end
    pass$pass$.publish(totals, pass$pass$);

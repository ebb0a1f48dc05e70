    //@if cluster
    //@each passes
    __shared__ gt::Mailbox<gt_pass$pass$, ROW_BLOCKS> mailbox$pass$;
    mailbox$pass$.open();
    //@end
    gt::say_mailboxes_are_open();

    //@end

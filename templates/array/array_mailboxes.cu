    //@if cluster
    //@each passes
    //@each in_rounds
    __shared__ gt::Mailbox<gt::Fold<gt_$name$_term, gt::Top>, ROW_BLOCKS> $name$_tops;
    __shared__ gt::Mailbox<gt::Fold<gt_$name$_term, gt::Sum>, ROW_BLOCKS> $name$_sums;
    $name$_tops.open();
    $name$_sums.open();
    //@end
    //@if !in_rounds
    __shared__ gt::Mailbox<gt_pass$pass$, ROW_BLOCKS> mailbox$pass$;
    mailbox$pass$.open();
    //@end
    //@end
    gt::say_mailboxes_are_open();

    //@end

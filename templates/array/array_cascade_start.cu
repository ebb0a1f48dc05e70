    //@note The total of a pass that a thread's loop adds to, with up to VECTORS terms in a turn.
    gt::Level<gt_pass$pass$> levels$pass$[gt::CASCADE_LEVELS];
    gt::Cascade<gt_pass$pass$, 256 / VECTORS> cascade$pass$ = {levels$pass$};

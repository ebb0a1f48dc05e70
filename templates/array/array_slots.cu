    //@if step
    constexpr int PARTS = $step_parts$; // blocks that share a row
    gt_totals *const concluded = (gt_totals *)((char *)workspace + $concluded_at$); // of each row
    //@each passes
    gt_pass$pass$ *const slots = (gt_pass$pass$ *)workspace; // of each part, and in that of each row
    static_assert(sizeof *slots <= $slot_bytes$ && sizeof *concluded <= $totals_bytes$, "a total of more than 8 bytes needs the option `type`, so that there is room for it");
    //@end
    //@end

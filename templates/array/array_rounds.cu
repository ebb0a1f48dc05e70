    //@each in_rounds
    { // The largest term comes first, so that the compiler can use these exponentials for the body too.
        using Term = gt_$name$_term;
        auto top = gt::Fold<Term, gt::Top>::empty();
        auto sum = gt::Fold<Term, gt::Sum>::empty();
        //@each parts
        const auto $part$_term = [&](int k, int lane) -> Term {
            gt_values at = $part$_values(k, lane);
            return gt_element<$stage$>(at, totals);
        };
        top.add_held<$WIDTH$, $COUNT$>($part$_term, $part$_live);
        //@end
        gt::share_in_block<ROW_THREADS, BLOCK>(top);
        //@if cluster
        //@if is_first
        //@if !chained
        gt::wait_for_mailboxes();
        //@end
        //@end
        $name$_tops.share(top);
        //@end
        //@each parts
        sum.add_held<$WIDTH$, $COUNT$>([&](int k, int lane) { return exp($part$_term(k, lane) - top.value); }, $part$_live);
        //@end
        gt::share_in_block<ROW_THREADS, BLOCK>(sum);
        //@if cluster
        $name$_sums.share(sum);
        //@end
        totals.$name$ = isfinite(top.value) ? top.value + log(sum.value) : top.value;
        totals.$name$_max = top.value;
        totals.$name$_sum = top.value == -INFINITY ? 0 : sum.value;
    }
    //@end

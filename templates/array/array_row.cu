    //@note From `rows_start` to each array's row, and to the places of this thread's elements in it.
    // A thread past the last row repeats it and stores nothing, so that all reach every barrier.
    const long long wanted = rows_start + (ROWS > 1 ? threadIdx.x / ROW_THREADS : 0);
    const bool has_a_place = ROWS == 1 || wanted < rows;
    //@if outer
    const long long row = has_a_place ? wanted : rows - 1;
    //@end
    //@include array_pointers.cu

    //@if peeled
    // Vectors must be aligned, so they start `head` elements into the row. The head and the odd
    // elements at the end go one by one.
    constexpr int ALIGN = $head_align$, SINGLES = $singles_per_thread$;
    const int head = (0u - (unsigned)(size_t)$leader$_row) / sizeof *$leader$_row % ALIGN;
    const $index$ count = (length - head) >> $width_shift$;
    const int singles = length - count * WIDTH;
    const auto single_live = [&](int k) { return has_a_place && seat + k * GAP < singles; };
    const auto single_place = [&](int k) -> $index$ {
        const int single = gt::lesser<$index$>(seat + k * GAP, singles > 0 ? singles - 1 : 0);
        return single < head ? single : single + (singles > 0 ? count * WIDTH : 0);
    };
    //@else
    const $index$ count = length >> $width_shift$; // of vectors
    //@end
    // Neighbouring threads take neighbouring vectors. One past the end repeats the last, unused.
    const auto vector_live = [&](int k) { return has_a_place && first + k * GAP < count; };
    const auto vector_place = [&](int k) { return $head$gt::lesser<$index$>(first + k * GAP, count - 1) * WIDTH; };
    const auto stored_place = [&](int k) { return $head$first * WIDTH + k * (GAP * WIDTH); };
    //@each parts
    //@each inner
    const auto $group$_of_$part$ = [&](int k) { return $position$; };
    //@end
    //@end


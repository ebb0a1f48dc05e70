    //@note From `rows_start` to each array's row, and to the places of this thread's elements in it.
    //@if several
    const long long wanted = rows_start + threadIdx.x / ROW_THREADS * LINES;
    const bool in_bounds = ROWS == LINES || wanted < rows;
    const long long row = in_bounds ? wanted : rows - LINES; // past the end it repeats the last, and stores nothing
    //@else
    const long long wanted = rows_start + (ROWS > 1 ? threadIdx.x / ROW_THREADS : 0);
    const bool in_bounds = ROWS == 1 || wanted < rows;
    //@if outer
    const long long row = in_bounds ? wanted : rows - 1; // past the end it repeats the last, and stores nothing
    //@end
    //@end
    //@include array_pointers.cu
    //@if peeled
    // Vectors must be aligned, so they start `head` elements into the row. The head and the odd
    // elements at the end are the tail, which goes one by one.
    constexpr int ALIGN = $head_align$, TAILS = $tails_per_thread$;
    const int head = (0u - (unsigned)(size_t)$leader$_row) / sizeof *$leader$_row % ALIGN;
    const $index$ count = (length - head) >> $width_shift$;
    const int tail = length - count * WIDTH;
    const auto tail_in_row = [&](int k) { return row_tid + k * STRIDE < tail; };
    const auto tail_live = [&](int k) { return in_bounds && tail_in_row(k); };
    const auto tail_place = [&](int k) -> $index$ {
        const int place = gt::min<$index$>(row_tid + k * STRIDE, tail > 0 ? tail - 1 : 0);
        return place < head ? place : place + (tail > 0 ? count * WIDTH : 0);
    };
    //@else
    const $index$ count = length >> $width_shift$; // of vectors
    //@end
    // Neighbouring threads take neighbouring vectors. One past the end repeats the last, unused.
    const auto vector_in_row = [&](int k) { return first + $vector$ * STRIDE < count; };
    const auto vector_live = [&](int k) { return in_bounds && vector_in_row(k); };
    const auto vector_place = [&](int k) { return $head$gt::min<$index$>(first + $vector$ * STRIDE, count - 1) * WIDTH; };
    //@if stores_elements
    const auto stored_place = [&](int k) { return $head$first * WIDTH + $vector$ * (STRIDE * WIDTH); };
    //@end
    //@each parts
    //@each inner
    const auto $group$_of_$part$ = [&](int k) { return $position$; };
    //@end
    //@end

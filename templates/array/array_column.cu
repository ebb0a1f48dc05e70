    //@note From `block` and PARTS to the places of this thread's elements, where vectors lie across rows.
    // Each lane of a vector is in another row. A thread past the last vector repeats it, and stores nothing.
    using Team = gt::AcrossVectors<ROW_THREADS, BLOCK, VECTORS, WIDTH>;
    constexpr int ACROSS = BLOCK / ROW_THREADS; // threads side by side along $direct$
    const long long breadth = $direct$_extent >> $width_shift$; // in vectors
    const unsigned strips = (unsigned long long)(breadth - 1) / ACROSS + 1;
    const unsigned band = block / strips, part = band % PARTS;
    const long long row = band / PARTS;
    const long long wanted = (long long)(block - band * strips) * ACROSS + threadIdx.x % ACROSS;
    const bool in_bounds = wanted < breadth;
    const long long column = (in_bounds ? wanted : breadth - 1) * WIDTH;
    //@if whole_rows_in_thread
    //@note Every term then plainly counts, or the compiler would repeat a window's loads in a branch for each.
    constexpr int row_tid = 0, count = VECTORS;
    //@else
    const int row_tid = threadIdx.x / ACROSS, count = length;
    //@end
    //@include array_pointers.cu
    const auto vector_in_row = [&](int k) { return first + k * STRIDE < count; };
    const auto vector_live = [&](int k) { return in_bounds && vector_in_row(k); };
    const auto vector_place = [&](int k) { return gt::min(first + k * STRIDE, count - 1); };
    const auto $direct$_of_vector = [&](int) { return column; };
    //@each parts
    //@each inner
    const auto $group$_of_vector = [&](int k) -> int { return $position$; };
    //@end
    //@end
    //@each lane_reads
    gt::Vec<$stored$, WIDTH> $arg$_across[1];
    if ($stride$ == 1)
        gt::load_any($arg$_across, $arg$_row + column, gt::Zero());
    else
        gt::gather($arg$_across, $arg$_row + column * $stride$, gt::Zero(), $stride$);
    //@end

    //@note The tiling in which a thread takes whole short dims.
    constexpr int LINES = $lines$, LENGTH = $line_length$; // rows in a brick, and elements in each
    const unsigned bricks = $bricks$, first = blockIdx.x * (BLOCK * VECTORS) + threadIdx.x;
    const auto brick = [&](int v) { return gt::min(first + v * BLOCK, bricks - 1); }; // one past the end repeats the last
    //@each corners
    const auto $name$_of_brick = [&](int v) -> long long { return $value$; };
    //@end
    //@include array_wait.cu
    //@each packed
    gt::Vec<$stored$, $width$> $arg$_chunks[VECTORS * $chunks$] = {};
    const auto $arg$_offset = [&](int chunk) {
        const int v = chunk / $chunks$, slot = chunk % $chunks$ * $width$;
        return $offset$;
    };
    //@if loads
    gt::load($arg$_chunks, $arg$_ptr, $arg$_offset);
    //@end
    //@if stores
    $computed$ $arg$_lanes[VECTORS * $chunks$][$width$];
    //@end
    //@end
    //@include array_carried.cu
#pragma unroll
    for (int turn = 0; turn < VECTORS * LINES; turn++) {
        const int v = turn / LINES, line = turn % LINES;
        const gt::Always vector_live = {};
        const gt::Zero vector_place = {};
        //@each packed
        const auto $arg$_slot = [&](int lane) { return v * $chunks$ * $width$ + $slot$; };
        //@end

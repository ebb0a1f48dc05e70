    //@note How every array kernel begins.
    constexpr int BLOCK = $block_size$; // threads in a block
    constexpr int WIDTH = $vector_width$; // elements in a vector, which is one load or store
    constexpr int VECTORS = $vectors_per_thread$; // that a thread has in hand at once
    constexpr int ROW_THREADS = $row_threads$; // threads of a block that share a row
    //@each merged
    const long long $group$_extent = $product$; // walked as one dimension
    //@end

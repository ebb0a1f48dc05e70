    //@if reads
    // Issue every load before using any, so that they wait for memory together.
    //@each reads
    $unit$ $arg$_in[VECTORS];
    //@end
#pragma unroll
    for (int k = 0; k < VECTORS; k++) {
        const long long v = tile + offset + k * GAP;
        if (v < count) {
            //@each reads
            $arg$_in[k] = $load$;
            //@end
        }
    }

    //@end
    //@if vectors
    // The single elements, while those loads are under way.
    const long long singles = count > 0 ? n - count * WIDTH : n;
#pragma unroll 1
    for (; single < singles; single += (long long)gridDim.x * BLOCK) {
        const long long i = single < head ? single : single + (n - singles);
        //@include single.cu
    }

    //@end

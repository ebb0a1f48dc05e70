    //@if reads
    // Issue every load before using any, so that they wait for memory together.
    //@each reads
    $unit$ $arg$_in[VECTORS];
    //@end
#pragma unroll
    for (int k = 0; k < VECTORS; k++) {
        const long long i = tile + offset + k * GAP;
        if ($in_range$) {
            //@each reads
            $arg$_in[k] = $load$;
            //@end
        }
    }

    //@end
    //@if vectors
    // The single elements, while those loads are under way.
    const long long begin = aligned && head < n ? head : n, odd = (n - begin) & (WIDTH - 1);
#pragma unroll 1
    for (; single < begin + odd; single += (long long)gridDim.x * BLOCK) {
        const long long i = single < begin ? single : n - 1 - (single - begin);
        //@include single.cu
    }

    //@end

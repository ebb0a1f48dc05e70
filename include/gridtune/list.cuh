// The table through which a kernel takes lists of arrays. dispatch/list.h fills it.
#pragma once

namespace gt {

constexpr int LIST_WORDS = 446;

// Some pieces of a list of arrays. Each is the index of its first element, its first tile and its
// address in each array, and one more index ends the last.
struct List {
    long long count, tiles, words[LIST_WORDS];

    template <int ARRAYS>
    __device__ __forceinline__ const long long *piece_of(unsigned tile) const {
        int low = 0;
        for (int left = (int)count; left > 1; left -= left / 2)
            low += (unsigned)words[(low + left / 2) * (2 + ARRAYS) + 1] <= tile ? left / 2 : 0;
        return words + low * (2 + ARRAYS);
    }
};

} // namespace gt

// Runs the plain forms of the maps in generate/templates/cases.lua and of an axpy, on aligned
// arrays.
#pragma once

#include "../../generate/templates/cases.h"

#define VECTORS(NAME, T)                                                                           \
    struct alignas(2 * sizeof(T)) NAME##2 {                                                        \
        T x, y;                                                                                    \
    };                                                                                             \
    struct alignas(4 * sizeof(T)) NAME##4 {                                                        \
        T x, y, z, w;                                                                              \
    };
VECTORS(char, signed char)
VECTORS(uchar, unsigned char)
VECTORS(short, short)
VECTORS(double, double)
VECTORS(longlong, long long)

// Its body counts no visits, but an element that was computed twice, or never, is wrong.
static void check_axpy(Trial &t) {
    const float k = t.scalar(3.0f);
    float *v = t.array<float>(t.n), *first = t.array<float>(t.n);
    EACH(i) v[i] = i + 1, first[i] = 2 * i, visits[i] = 1;
    t.launch();
    EXPECT_EACH(first[i] == 2 * i + k * (i + 1) && v[i] == i + 1);
}

static void try_plain(const Variant &variant, void (*check)(Trial &)) {
    const long long tile = variant.block * variant.elems_per_thread;
    unsigned turn = 0;
    for (const long long n :
         (const long long[]){1, 3, 7, 498, tile + 1, 2 * tile - 1, 2 * tile, 5 * tile + 131}) {
        Trial trial(variant, n, 0, 0, 1 + turn++ % 3);
        check(trial);
    }
    printf("passed %s\n", variant.config);
}

// Faults and times come from the environment, which only the stand-in's kernels can read. So one
// definition can fail on one GPU or in one mode, and all runs share a module.
//   FAULTS   words such as wrong:64:2000, for blocks of 64 from size 2000 on; also crash and hang
//   FASTEST  the size of block that is quickest; the further from it, the slower
#ifdef SHIM_BARRIERS
#include <stdio.h>
#include <stdlib.h>

static char planted_fault(int n) {
    char kind[8];
    int threads = 0, from = 0, length = 0;
    for (const char *rest = getenv("FAULTS");
         rest && sscanf(rest, " %7[a-z]:%d:%d%n", kind, &threads, &from, &length) == 3;
         rest += length)
        if (threads == blockDim.x && n >= from)
            return kind[0];
    return 0;
}

static int fastest() {
    return getenv("FASTEST") ? atoi(getenv("FASTEST")) : 96;
}
#else
__device__ char planted_fault(int) {
    return 0;
}

__device__ int fastest() {
    return 0;
}
#endif

extern "C" __global__ void k(T *out, const T *in, int n, int factor) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const char fault = i == 0 ? planted_fault(n) : 0;
    if (i == 0)
        __nanosleep(100000 + 1000 * abs((int)blockDim.x - fastest()));
    if (fault == 'c')
        __trap();
    for (int ms = 0; fault == 'h' && ms < 5000; ms++)
        __nanosleep(1000000);
    if (i < n)
        out[i] = in[i] * factor + (fault == 'w' ? 1000 : 0);
}

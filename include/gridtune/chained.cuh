// Programmatic dependent launch, from sm_90 on: a kernel starts while the one before it still runs.
__device__ __forceinline__ void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Nothing may be loaded or stored before this. No pointer here is __restrict__, because that would
// let the compiler move loads above it.
__device__ __forceinline__ void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Safe before the wait: L2 is where the previous kernel's stores land, so it cannot go stale.
template <typename T> __device__ void prefetch_into_l2(const T *first, long long count) {
#if __CUDA_ARCH__ >= 900
    const size_t begin = ((size_t)first + 15) / 16 * 16, end = (size_t)(first + count) / 16 * 16;
    const unsigned bytes = (unsigned)(end - begin);
    if (begin < end)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(begin), "r"(bytes));
#endif
}

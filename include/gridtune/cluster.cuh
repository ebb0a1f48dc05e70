// How the blocks of a cluster combine their totals.
#pragma once

#include "totals.cuh"

namespace gt {

// Each block of a cluster sends its totals straight into the others' shared memory, where a barrier
// counts the bytes that arrive. That takes no fence and no second round. It needs sm_90.
// CUDA 12.0 has no st.async, so there the whole cluster meets after plain stores.
#define GT_HAS_ASYNC_STORES (__CUDACC_VER_MAJOR__ > 12 || __CUDACC_VER_MINOR__ > 0)
template <typename Pass, int BLOCKS> struct Mailbox {
    static constexpr int WORDS = (sizeof(Pass) + 3) / 4;
    unsigned long long barrier;
    unsigned words[BLOCKS][WORDS];

    static __device__ __forceinline__ unsigned local(const void *pointer) {
        return (unsigned)__cvta_generic_to_shared(pointer);
    }

    __device__ __forceinline__ void open() {
#if __CUDA_ARCH__ >= 900 && GT_HAS_ASYNC_STORES
        if (threadIdx.x == 0) {
            asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(local(&barrier))
                         : "memory");
            asm volatile(
                "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(local(&barrier)),
                "r"((unsigned)sizeof words)
                : "memory");
            asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
        }
#endif
    }

    __device__ __forceinline__ void share(Pass &pass) {
#if __CUDA_ARCH__ >= 900
        if (threadIdx.x < BLOCKS) {
            unsigned ours[WORDS] = {}, slot, bell;
            memcpy(ours, &pass, sizeof pass);
            asm("mapa.shared::cluster.u32 %0, %1, %2;"
                : "=r"(slot)
                : "r"(local(words[blockIdx.x % BLOCKS])), "r"(threadIdx.x));
            asm("mapa.shared::cluster.u32 %0, %1, %2;"
                : "=r"(bell)
                : "r"(local(&barrier)), "r"(threadIdx.x));
#pragma unroll
            for (int w = 0; w < WORDS; w++)
#if GT_HAS_ASYNC_STORES
                asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], "
                             "%1, [%2];" ::"r"(slot + 4 * w),
                             "r"(ours[w]), "r"(bell)
                             : "memory");
#else
                asm volatile("st.shared::cluster.b32 [%0], %1;" ::"r"(slot + 4 * w), "r"(ours[w])
                             : "memory");
#endif
        }
        __syncwarp();
#if GT_HAS_ASYNC_STORES
        for (unsigned arrived = 0; !arrived;)
            asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0; "
                         "selp.u32 %0, 1, 0, p; }"
                         : "=r"(arrived)
                         : "r"(local(&barrier))
                         : "memory");
#else
        asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
#endif
        memcpy(&pass, words[threadIdx.x % BLOCKS], sizeof pass);
        pass.template share<BLOCKS, true>();
#else
        __trap();
#endif
    }
};

// No block may send before all have opened their mailboxes. It says so early, and asks late.
__device__ __forceinline__ void say_mailboxes_are_open() {
#if __CUDA_ARCH__ >= 900
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
#endif
}

__device__ __forceinline__ void wait_for_mailboxes() {
#if __CUDA_ARCH__ >= 900
    asm volatile("barrier.cluster.wait;" ::: "memory");
#endif
}

} // namespace gt

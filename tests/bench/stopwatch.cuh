// Times launches of vector addition with the CUDA runtime alone, so that gridtune's choices are
// judged by code that shares nothing with its own timing.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <functional>
#include <vector>

#include "gridtune.h"

#define CUDA(call) require((call) == 0, #call, cudaGetErrorString(cudaGetLastError()))
#define GT(call) require((call) == GT_OK, #call, nullptr)

inline void require(bool ok, const char *what, const char *why) {
    if (!ok) {
        fprintf(stderr, "%s failed: %s\n", what, why ? why : gt_last_error());
        exit(1);
    }
}

inline double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

// Takes the addresses of a, b, c and n.
using Launch = std::function<void(void **args, cudaStream_t stream)>;

static __global__ void scramble(float *values, size_t count) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        values[i] = sinf(i % 10007 + 1);
}

class Stopwatch {
    static constexpr size_t POOL_FLOATS = size_t(1) << 30, FLUSH_BYTES = 256 << 20;
    float *pool;
    void *flush;
    cudaStream_t stream;

    cudaGraphExec_t capture(const Launch &launch, long long n, int launches) {
        const size_t pitch = (n + 1023) / 1024 * 1024, sets = POOL_FLOATS / (3 * pitch);
        cudaGraph_t graph;
        cudaGraphExec_t train;
        CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        for (int i = 0; i < launches; i++) {
            float *a = pool + i % sets * 3 * pitch, *b = a + pitch, *c = b + pitch;
            void *args[] = {&a, &b, &c, &n};
            launch(args, stream);
        }
        CUDA(cudaStreamEndCapture(stream, &graph));
        CUDA(cudaGraphInstantiate(&train, graph));
        CUDA(cudaGraphDestroy(graph));
        return train;
    }

  public:
    Stopwatch() {
        CUDA(cudaMalloc(&pool, POOL_FLOATS * sizeof *pool));
        CUDA(cudaMalloc(&flush, FLUSH_BYTES));
        CUDA(cudaStreamCreate(&stream));
        scramble<<<1024, 256, 0, stream>>>(pool, POOL_FLOATS);
    }

    // Microseconds per launch of each contender: the median of interleaved rounds, from a cold L2.
    std::vector<double> time(const std::vector<Launch> &contenders, long long n, int rounds) {
        const int launches = (int)std::clamp((2ll << 30) / (12 * n), 2ll, 32ll);
        const size_t count = contenders.size();
        std::vector<cudaGraphExec_t> trains;
        std::vector<cudaEvent_t> events(2 * count);
        std::vector<std::vector<double>> samples(count);
        for (const Launch &launch : contenders)
            trains.push_back(capture(launch, n, launches));
        for (cudaEvent_t &event : events)
            CUDA(cudaEventCreate(&event));
        for (int round = -1; round < rounds; round++) {
            for (size_t i = 0; i < count; i++) {
                CUDA(cudaMemsetAsync(flush, 0, FLUSH_BYTES, stream));
                CUDA(cudaEventRecord(events[2 * i], stream));
                CUDA(cudaGraphLaunch(trains[i], stream));
                CUDA(cudaEventRecord(events[2 * i + 1], stream));
            }
            CUDA(cudaStreamSynchronize(stream));
            for (size_t i = 0; round >= 0 && i < count; i++) {
                float ms;
                CUDA(cudaEventElapsedTime(&ms, events[2 * i], events[2 * i + 1]));
                samples[i].push_back(1000.0 * ms / launches);
            }
        }
        std::vector<double> medians;
        for (size_t i = 0; i < count; i++) {
            medians.push_back(median(samples[i]));
            CUDA(cudaGraphExecDestroy(trains[i]));
        }
        return medians;
    }
};

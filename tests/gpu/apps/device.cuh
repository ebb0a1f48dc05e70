// Checks, and arrays on the GPU, for the CUDA programs of the tests.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <vector>

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == 0)

inline void check(bool holds, const char *what, const char *file, int line) {
    if (holds)
        return;
    fprintf(stderr, "%s:%d: %s is false (%s)\n", file, line, what,
            cudaGetErrorString(cudaGetLastError()));
    exit(1);
}

// Element i is value(i). The memory lasts as long as the program.
template <typename T = float, typename F> T *upload(int n, F value) {
    std::vector<T> host;
    for (int i = 0; i < n; i++)
        host.push_back(T((float)value(i)));
    T *array = nullptr;
    OK(cudaMalloc(&array, n * sizeof(T)));
    OK(cudaMemcpy(array, host.data(), n * sizeof(T), cudaMemcpyHostToDevice));
    OK(cudaDeviceSynchronize());
    return array;
}

inline float *filled(int n, float value) {
    return upload(n, [=](int) { return value; });
}

template <typename T, typename F> bool holds(const T *array, int n, F value) {
    std::vector<T> host(n);
    OK(cudaDeviceSynchronize());
    OK(cudaMemcpy(host.data(), array, n * sizeof(T), cudaMemcpyDeviceToHost));
    for (int i = 0; i < n; i++)
        if ((float)host[i] != (float)value(i)) {
            fprintf(stderr, "[%d] is %g, not %g\n", i, (float)host[i], (float)value(i));
            return false;
        }
    return true;
}

inline cudaStream_t new_stream() {
    cudaStream_t stream = nullptr;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

// Captures what `work` puts on the stream.
template <typename F> cudaGraphExec_t capture(cudaStream_t stream, F work) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work();
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&runnable, graph, 0));
    OK(cudaGraphDestroy(graph));
    return runnable;
}

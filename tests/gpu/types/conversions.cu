// Holds the templates' fp8, which comes before this file, against its own software and against
// cuda_fp8.h: for every float, and for every code in every lane.
#include <cuda_fp8.h>
#include <stdio.h>

__managed__ unsigned long long wrong;

template <typename Ours, __nv_fp8_interpretation_t KIND> __global__ void compare() {
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned count = 0;
    for (unsigned high = 0; high < 1 << 12; high++) {
        const float x = __uint_as_float(high << 20 | thread);
        const unsigned want = x != x ? 0x7f : __nv_cvt_float_to_fp8(x, __NV_SATFINITE, KIND);
        count += Ours::round1(x) != want || Ours(x).bits != want || Ours::round2(0, x) != want << 8;
    }
    const unsigned code = thread % 256, lane = thread / 256 % 4;
    const unsigned others = thread * 0x9e3779b9 & ~(0xffu << 8 * lane);
    const float got = Ours::widen(others | code << 8 * lane, lane);
    const float want = __half2float(__nv_cvt_fp8_to_halfraw(code, KIND));
    count += want != want ? got == got : __float_as_uint(got) != __float_as_uint(want);
    if (count)
        atomicAdd(&wrong, count);
}

int main() {
    compare<gt::e4m3, __NV_E4M3><<<1 << 12, 256>>>();
    compare<gt::e5m2, __NV_E5M2><<<1 << 12, 256>>>();
    const cudaError_t launched = cudaGetLastError();
    const cudaError_t status = launched ? launched : cudaDeviceSynchronize();
    if (status || wrong)
        return printf("%s; %llu differ\n", cudaGetErrorString(status), status ? 0 : wrong), 1;
    puts("all agree");
}

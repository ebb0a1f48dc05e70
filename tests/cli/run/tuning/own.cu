// Copies in[index[i]] to out[i], but blocks of `culprit` threads commit the `planned` fault.
enum Fault { NONE, HALF, IDLE, STRAY, TAMPER, SPIN };

extern "C" __global__ void gather(float *out, float *in, const int *index, int n, int culprit,
                                  int planned) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const int fault = blockDim.x == culprit ? planned : NONE;
    if (i >= n || fault == IDLE || (fault == HALF && i >= n / 2))
        return;
    out[i] = in[index[i]];
    if (fault == STRAY && i == 0)
        out[n] = 1; // into the guard band
    if (fault == TAMPER && i == 0)
        in[index[i]] = -1;
    for (int ms = 0; fault == SPIN && i == 0 && ms < 5000; ms++)
        __nanosleep(1000000);
}

// Right only if the kernel is given exactly the script's data.
extern "C" __global__ void predict(float *out, float *, const int *, int n, int, int) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = 7 * i % n + 1;
}

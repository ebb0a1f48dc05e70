// The kernel that the script of docs/kernel-tuner.md names.
__global__ void vector_add(float *c, const float *a, const float *b, int n) {
    for (int k = 0; k < tile; k++)
        if (const int i = (blockIdx.x * tile + k) * block_size_x + threadIdx.x; i < n)
            c[i] = a[i] + b[i];
}

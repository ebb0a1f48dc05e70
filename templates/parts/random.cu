namespace gt {

struct Draw {
    unsigned x, y, z, w;
};

// Philox4x32-10, of Salmon, Moraes, Dror and Shaw. Its counter is `low` and then `high`.
__device__ __forceinline__ Draw philox(unsigned long long key, unsigned long long low,
                                       unsigned long long high) {
    Draw d = {(unsigned)low, (unsigned)(low >> 32), (unsigned)high, (unsigned)(high >> 32)};
#pragma unroll
    for (unsigned round = 0; round < 10; round++) {
        const unsigned long long a = 0xd2511f53ull * d.x, b = 0xcd9e8d57ull * d.z;
        d = {(unsigned)(b >> 32) ^ d.y ^ ((unsigned)key + round * 0x9e3779b9u), (unsigned)b,
             (unsigned)(a >> 32) ^ d.w ^ ((unsigned)(key >> 32) + round * 0xbb67ae85u),
             (unsigned)a};
    }
    return d;
}

} // namespace gt

// Four neighbouring indices take the four words of one draw. Where the compiler sees that they are
// a multiple of 4 plus a constant, it works that draw out once.
__device__ __forceinline__ unsigned
gt_random_bits(unsigned long long seed, unsigned long long index, unsigned long long stream = 0) {
    const gt::Draw d = gt::philox(seed, index >> 2, stream);
    return index & 2 ? (index & 1 ? d.w : d.z) : (index & 1 ? d.y : d.x);
}

// At least 0 and below 1, in steps of 2^-24.
__device__ __forceinline__ float gt_random(unsigned long long seed, unsigned long long index,
                                           unsigned long long stream = 0) {
    return (float)(gt_random_bits(seed, index, stream) >> 8) * (1.0f / 16777216);
}

// By Box and Muller's transform, which makes two of them from two words.
__device__ __forceinline__ float gt_random_normal(unsigned long long seed, unsigned long long index,
                                                  unsigned long long stream = 0) {
    const gt::Draw d = gt::philox(seed, index >> 2, stream);
    const float uniform = ((float)(index & 2 ? d.z : d.x) + 0.5f) * (1.0f / 4294967296.0f);
    float sine, cosine;
    sincospif((float)((index & 2 ? d.w : d.y) >> 8) * (1.0f / 8388608), &sine, &cosine);
    return sqrtf(2 * fabsf(logf(uniform))) * (index & 1 ? sine : cosine);
}

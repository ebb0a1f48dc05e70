namespace gt {

struct Draw {
    unsigned x, y, z, w;
};

// Philox4x32-10, of Salmon, Moraes, Dror and Shaw. Its counter is `low` and then `high`.
__device__ __forceinline__ Draw philox(unsigned long long key, unsigned long long low,
                                       unsigned long long high) {
    constexpr unsigned A = 0xd2511f53, B = 0xcd9e8d57;
    Draw d = {(unsigned)low, (unsigned)(low >> 32), (unsigned)high, (unsigned)(high >> 32)};
#pragma unroll
    for (unsigned round = 0; round < 10; round++) {
        d = {__umulhi(B, d.z) ^ d.y ^ ((unsigned)key + round * 0x9e3779b9), B * d.z,
             __umulhi(A, d.x) ^ d.w ^ ((unsigned)(key >> 32) + round * 0xbb67ae85), A * d.x};
    }
    return d;
}

// Four neighbouring indices take the four words of one draw. Where the compiler sees that they are
// a multiple of 4 plus a constant, it works that draw out once. The counter is index / 4, but the
// compiler would not see those quotients as equal. So the remainder is subtracted first, and comes
// from a table of 0, 1, 2 and 3, which it cannot simplify until the remainder is a constant.
__device__ __forceinline__ Draw draw(unsigned long long seed, unsigned long long index,
                                     unsigned long long stream) {
    return philox(seed, (index - (0xe4 >> 2 * (index & 3) & 3)) >> 2, stream);
}

} // namespace gt

__device__ __forceinline__ unsigned
gt_random_bits(unsigned long long seed, unsigned long long index, unsigned long long stream = 0) {
    const gt::Draw d = gt::draw(seed, index, stream);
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
    const gt::Draw d = gt::draw(seed, index, stream);
    const float uniform = ((float)(index & 2 ? d.z : d.x) + 0.5f) * (1.0f / 4294967296.0f);
    float sine, cosine;
    sincospif((float)((index & 2 ? d.w : d.y) >> 8) * (1.0f / 8388608), &sine, &cosine);
    return sqrtf(2 * fabsf(logf(uniform))) * (index & 1 ? sine : cosine);
}

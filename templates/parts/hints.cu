// The hinted loads and stores of CUDA take plain words, so a value travels as the widest that fits.
template <int BYTES> struct Word { using type = uint4; };
template <> struct Word<8> { using type = uint2; };
template <> struct Word<4> { using type = unsigned; };
template <> struct Word<2> { using type = unsigned short; };
template <> struct Word<1> { using type = unsigned char; };

enum Hint { STREAMING, BYPASS_L1 };

template <Hint HINT, typename V> __device__ V load(const V *from) {
    using W = typename Word<sizeof(V)>::type;
    W words[sizeof(V) / sizeof(W)];
#pragma unroll
    for (unsigned w = 0; w < sizeof(V) / sizeof(W); w++)
        words[w] = HINT == STREAMING ? __ldcs((const W *)from + w) : __ldcg((const W *)from + w);
    V value;
    memcpy(&value, words, sizeof value);
    return value;
}

template <typename V> __device__ void store_streaming(V *to, const V &value) {
    using W = typename Word<sizeof(V)>::type;
    W words[sizeof(V) / sizeof(W)];
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (unsigned w = 0; w < sizeof(V) / sizeof(W); w++)
        __stcs((W *)to + w, words[w]);
}

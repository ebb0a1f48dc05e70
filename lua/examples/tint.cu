// Multiplies each pixel by a colour. The images are structs, and the colour is a vector by value.
struct Image {
    int width, height;
    float4 *pixels;
};

__global__ void tint(Image from, Image to, float4 colour) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int top = (blockIdx.y * blockDim.y + threadIdx.y) * ROWS;
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        if (x < to.width && top + row < to.height) {
            const float4 p = from.pixels[(size_t)(top + row) * from.width + x];
            to.pixels[(size_t)(top + row) * to.width + x] =
                float4{p.x * colour.x, p.y * colour.y, p.z * colour.z, p.w * colour.w};
        }
}

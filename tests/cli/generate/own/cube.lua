-- A three-dimensional grid, with a reference kernel from a source of its own.
return {
  name = "k",
  source = [[
namespace ns {
template <typename T, int SCALE> __global__ void scale(T *y, int nx, int ny, int nz) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y,
              k = blockIdx.z * blockDim.z + threadIdx.z;
    if (i < nx && j < ny && k < nz)
        y[(k * ny + j) * nx + i] = SCALE * (i + 100 * j + 10000 * k);
}
}]],
  kernel = "ns::scale<float, 4>",
  sizes = { { 9, 5, 3 } },
  any_size = true,
  args = {
    output("y", "f32", { tolerance = {} }),
    scalar("nx", "i32", function(nx) return nx end),
    scalar("ny", "i32", function(_, ny) return ny end),
    scalar("nz", "i32", function(_, _, nz) return nz end),
  },
  launch = { block = { 4, 2, 2 } },
  reference = {
    source = [[
extern "C" __global__ void plain(float *y, int nx, int ny, int nz) {
    for (int e = 0; e < nx * ny * nz; e++)
        y[e] = 4 * (e % nx + 100 * (e / nx % ny) + 10000 * (e / nx / ny));
}]],
    kernel = "plain",
    launch = { block = 1, grid = 1 },
  },
}

-- The reference spells out what each fill must give, and reads only the random one back.
local function permutation(i, n) return (7 * i + 3) % n end

return {
  name = "k",
  source = [=[
__constant__ int offsets[2];
__global__ void k(int *y, const int *order, const int *squares, const uint8_t *raw,
                  const int16_t *npy, const float4 *fours, const int *dice, int64_t big) {
    const int i = threadIdx.x;
    y[i] = squares[order[i]] + raw[i % 4] * npy[i % 3] + (int)fours[i].w + dice[i] +
           offsets[i % 2] + (int)(big >> 40);
}]=],
  sizes = { 64 },
  args = {
    output("y", "i32"),
    input("order", "i32", { fill = permutation }),
    input("squares", "i32", { fill = function(i) return i * i end }),
    input("raw", "u8", { count = 4, fill = file("raw.bin") }),
    input("npy", "i16", { count = 3, fill = file("values.npy") }),
    input("fours", "float4", { fill = 4 }),
    input("dice", "i32", { fill = { 1, 6 } }),
    scalar("big", "i64", 2 ^ 43),
    constant("offsets", "i32", { count = 2, fill = function(i) return 1000 * i end }),
  },
  launch = { block = 64 },
  reference = function(args, n)
    for i = 0, n - 1 do
      assert(args.dice[i] >= 1 and args.dice[i] <= 6)
      local order = permutation(i, n)
      args.y[i] = order * order + (i % 4 + 1) * 10 * (i % 3 + 1) + 4 + args.dice[i] + 1000 * (i % 2) + 8
    end
  end,
}

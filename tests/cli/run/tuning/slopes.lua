-- Scripted times in us, from size 2^10 to 2^14: blocks of 128 rise from 100 to 140, of 512
-- fall from 140 to 100, and of 192 take 110 throughout. The reference takes 200.
return {
  name = options.name or "k",
  template = "map",
  args = { output("y", "f32"), scalar("edition", "i32", tonumber(options.edition or 1)) },
  body = [[
    const float rise = 10 * (log2f(n) - 10);
    const int block = blockDim.x;
    __nanosleep(1000 * (block == 128 ? 100 + fmaxf(rise, 0) : block == 512 ? 140 - rise
                        : block == 192 ? 110 : 200));
    y = edition;
  ]],
  sizes = { 2 ^ 10, 2 ^ 14 },
  space = { block_size = { 128, 192, 512 } },
  constraint = function(p) return p.block_size ~= tonumber(options.without or 0) end,
}

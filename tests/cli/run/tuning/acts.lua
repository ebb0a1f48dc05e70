-- y = 2x + y, in place, whose configs act as the options say: -D trap=96 makes the one with blocks
-- of 96 trap. The parts are scalars and not macros, so every test shares one compiled module.
-- The reference has blocks of 256.
local function part(name)
  return scalar(name, "i32", tonumber(options[name] or 0))
end

local blocks = {}
for block in tostring(options.blocks or "32 64 96 128 160"):gmatch("%d+") do
  blocks[#blocks + 1] = tonumber(block)
end

return {
  name = "k",
  template = "map",
  args = {
    input("x", "f32", { fill = 1 }), inout("y", "f32", { fill = 3 }),
    part("wrong"), part("wrong_at_7"), part("trap"), part("spin"), part("fast"),
  },
  body = [[
    const int block = blockDim.x;
    y = block == wrong || (block == wrong_at_7 && n == 7) ? y : 2 * x + y;
    if (i == 0 && block == trap)
        __trap();
    for (int ms = 0; i == 0 && block == spin && ms < 5000; ms++)
        __nanosleep(1000000);
    if (i == 0 && fast)
        __nanosleep(block == fast || block == wrong ? 1000 : 3000);
  ]],
  reference = "y = 5;",
  sizes = { 1024 },
  space = { block_size = blocks },
}

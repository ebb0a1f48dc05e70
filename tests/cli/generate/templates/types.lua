-- One kernel over every element type, or over -D types="...": a map that adds to an array of each,
-- or a reduction that sums them all.
local reduce = options.template == "reduce"
local args, body = {}, {}
for type in (options.types or "f16 bf16 f32 f64 i8 i16 i32 i64 u8 u16 u32 u64"):gmatch("%S+") do
  args[#args + 1] = input("x_" .. type, type)
  if reduce then
    body[#body + 1] = ("s += fabs((double)x_%s) / (1 + fabs((double)x_%s));"):format(type, type)
  else
    args[#args + 1] = output("y_" .. type, type)
    body[#body + 1] = ("y_%s = x_%s / 2 + 1;"):format(type, type)
  end
end
args[#args + 1] = reduce and output("s", "f64") or nil

return {
  name = "types",
  template = options.template,
  args = args,
  body = table.concat(body, "\n"),
  identity = reduce and 0 or nil,
  combine = reduce and "lhs + rhs" or nil,
  sizes = { 1000 },
  space = { vector_width = { 1, 4 }, block_size = { 64 }, cache_hint = { "streaming" } },
}

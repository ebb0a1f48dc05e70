-- Scales an array by the edition, so that each is a definition of its own, and in edition 0 the
-- reference gives only zeros. Configs name their edition. The options:
--   edition=2  blocks="32 64"  types="f32 i32"  promise=none|any|MULTIPLE  rule=NAME  extra=1
local function words(text)
  local list = {}
  for word in tostring(text):gmatch("%S+") do
    list[#list + 1] = tonumber(word) or word
  end
  return list
end

local edition, promise = tonumber(options.edition or 1), options.promise or "any"

-- Each restricts blocks of 96.
local rules = {
  small = function(p, _, n) return p.block ~= 96 or n <= 2000 end,
  even = function(p, _, n) return p.block ~= 96 or n % 2 == 0 end,
  never = function(p) return p.block ~= 96 end,
  card = function(p, device) return p.block ~= 96 or device.sm_count > 2 end,
  room = function(p, device, n) return p.block ~= 96 or n <= 1000 * device.sm_count end,
}

return {
  name = "k",
  source = file("k.cu"),
  types = { T = words(options.types or "f32") },
  args = {
    output("out", "T"),
    input("in", "T"),
    scalar("n", "i32", function(n) return n end),
    scalar("factor", "i32", edition),
  },
  sizes = { 1000, 2000 },
  any_size = promise == "any" or nil,
  size_multiple = tonumber(promise),
  space = {
    block = words(options.blocks or "32 64 96"),
    edition = { edition },
    extra = options.extra and { options.extra },
  },
  constraint = rules[options.rule or ""],
  launch = function(p) return { block = p.block } end,
  reference = function(args, n)
    for i = 0, n - 1 do
      args.out[i] = args["in"][i] * args.factor
    end
  end,
}

-- A gather through a permutation. -D fault=half -D culprit=64 spoils one config, and
-- -D first=1 -D last=40, or -D threads="64 32", sets the space. All configs share one module.
local faults = { half = 1, idle = 2, stray = 3, tamper = 4, spin = 5 }

local threads = {}
for count in tostring(options.threads or ""):gmatch("%d+") do
  threads[#threads + 1] = tonumber(count)
end
for count = tonumber(options.first or 1), tonumber(options.last or 0) do
  threads[#threads + 1] = count
end

return {
  name = "k",
  source = file("own.cu"),
  kernel = "gather",
  args = {
    output("out", "f32"),
    input("in", "f32", { fill = function(i) return i + 1 end }),
    input("index", "i32", { fill = function(i, n) return 7 * i % n end }),
    scalar("n", "i32", function(n) return n end),
    scalar("culprit", "i32", tonumber(options.culprit or 0)),
    scalar("planned", "i32", faults[options.fault] or 0),
  },
  sizes = { 1024 },
  space = { threads = threads },
  launch = function(p) return { block = { p.threads } } end,
  reference = { kernel = "predict", launch = { block = { 256 } } },
}

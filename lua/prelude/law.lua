-- Finds out whether a function of the size is a number times some of its dimensions, which a library
-- that has no Lua can work out too.
local law = {}

-- The small ones come first, so that a function which loops over the size is found out before the rest.
local PROBES = {
  { 3, 5, 7 }, { 1, 1, 1 }, { 64, 32, 16 }, { 1021, 509, 13 },
  { 16777259, 1, 1 }, { 1, 16777259, 1 }, { 1, 1, 16777259 },
}

local function product(size, dims)
  local result = 1
  for d = 1, 3 do
    result = dims >> (d - 1) & 1 == 1 and result * size[d] or result
  end
  return result
end

local function holds(compute, dims, factor, sizes)
  for _, size in ipairs(sizes) do
    local ok, value = pcall(compute, size[1], size[2], size[3])
    if not ok or value ~= factor * product(size, dims) then
      return false
    end
  end
  return true
end

--- Nil if it is no such function, at the probes or at `size`.
---@param compute fun(nx: integer, ny: integer, nz: integer): any
---@param size integer[]?
---@return integer? dims with a bit for each, number? factor
function law.find(compute, size)
  local ok, factor = pcall(compute, 1, 1, 1)
  for dims = 0, ok and type(factor) == "number" and 7 or -1 do
    if holds(compute, dims, factor, { size }) and holds(compute, dims, factor, PROBES) then
      return dims, factor
    end
  end
end

--- A struct term of tuner/model/contract.h.
---@param bits integer
---@param dims integer
---@return table
function law.term(bits, dims)
  return { low = bits & 0xffffffff, high = bits >> 32, dims = dims }
end

return law

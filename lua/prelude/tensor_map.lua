-- Works out what cuTensorMapEncodeTiled takes for a tensor_map(), at one config and size.
local host, need = ...
local check, monomial = need("check"), need("monomial")

-- CUtensorMapDataType. Any other type travels as an unsigned integer of its size.
local TYPES = { i32 = 3, i64 = 5, f16 = 6, f32 = 7, f64 = 8, bf16 = 9, [1] = 0, [2] = 1, [4] = 2, [8] = 4 }
local SWIZZLES = { [0] = 0, [32] = 1, [64] = 2, [128] = 3 }
local PROMOTIONS = { [0] = 0, [64] = 1, [128] = 2, [256] = 3 }
local FILLS = { zero = 0, nan = 1 }

local function choose(map, option, codes, choices, default, p)
  local value = check.evaluate(map.options[option] or default, p)
  return codes[value]
    or check.fail(map.line, "the %s of '%s' must be %s, not %s", option, map.name, choices, check.describe(value))
end

local function read_list(map, option, least, most, ...)
  local list, what = check.evaluate(map.options[option], ...), ("the %s of '%s'"):format(option, map.name)
  if not check.is_list(list) or #list < least or #list > most then
    check.fail(map.line, "%s must be a list of %s, the innermost first", what,
      least < most and ("%d to %d numbers"):format(least, most) or ("%d numbers"):format(least))
  end
  local numbers = {}
  for d, number in ipairs(list) do
    numbers[d] = check.whole(number, 1, "each of " .. what, map.line)
  end
  return numbers
end

-- As a number and the dimensions that it is multiplied by. One that is no monomial ties the plan to its size.
local function follow(option, d, value, size, domain)
  local dims, factor = monomial.find(function(...) return check.evaluate(option, ...)[d] end, size, value)
  domain.tied = not dims and 1 or domain.tied
  return dims and math.tointeger(factor) or value, dims or 0
end

-- A stride must be a multiple of 16 bytes at every size for which the plan answers.
local function keep_aligned(bytes, dims, size, domain)
  local multiple = math.max(16 // (bytes & -bytes), 1)
  for d = 1, 3 do
    if dims >> (d - 1) & 1 == 1 and size[d] % multiple == 0 then
      domain.sizes.multiple[d] = math.max(domain.sizes.multiple[d] or 0, multiple)
      return
    end
  end
  domain.tied = multiple > 1 and 1 or domain.tied
end

local function add_strides(map, result, bytes, size, domain)
  local shape = read_list(map, "shape", 1, 5, table.unpack(size))
  local given = map.options.strides and read_list(map, "strides", #shape - 1, #shape - 1, table.unpack(size))
  local stride, factor, dims, last = 1, 1, 0, 0
  for d, extent in ipairs(shape) do
    if d > 1 and given then
      stride, factor, dims = given[d - 1], follow(map.options.strides, d - 1, given[d - 1], size, domain)
    end
    if d > 1 and stride * bytes % 16 ~= 0 then
      check.fail(map.line, "the strides of '%s' must be multiples of 16 bytes, and one is %d", map.name, stride * bytes)
    elseif d > 1 then
      keep_aligned(factor * bytes, dims, size, domain)
    end
    local times, spanned = follow(map.options.shape, d, extent, size, domain)
    result.strides[d], result.extents[d] = monomial.term(factor * bytes, dims), monomial.term(times, spanned)
    last, stride = last + (extent - 1) * stride, stride * extent
    if dims & spanned ~= 0 and not given and d < #shape then -- a term has no squares
      domain.tied, factor, dims = 1, stride, 0
    else
      factor, dims = factor * times, dims | spanned
    end
  end
  return last + 1
end

--- Narrows `domain` to the sizes at which the result holds.
---@param map table
---@param array { argument: table, passed: integer, count: integer }
---@param p table
---@param size integer[]
---@param domain table
---@return table a struct tensor_map of tuner/model/contract.h
return function(map, array, p, size, domain)
  local element = array.argument.type
  local bytes = select(3, host.type(element))
  local result = {
    array = array.passed, extents = {}, strides = {},
    type = TYPES[element] or TYPES[bytes] or check.fail(map.line, "a tensor map cannot hold %s", element),
    swizzle = choose(map, "swizzle", SWIZZLES, "0, 32, 64 or 128", 0, p),
    promotion = choose(map, "l2_promotion", PROMOTIONS, "0, 64, 128 or 256", 0, p),
    fill = choose(map, "outside", FILLS, "\"zero\" or \"nan\"", "zero", p),
  }
  local reach, count = add_strides(map, result, bytes, size, domain), array.count * array.argument.lanes
  if reach > count then
    check.fail(map.line, "'%s' spans %d elements, but '%s' has %d", map.name, reach, array.argument.name, count)
  end
  result.rank = #result.extents
  result.box = read_list(map, "box", result.rank, result.rank, p)
  return result
end

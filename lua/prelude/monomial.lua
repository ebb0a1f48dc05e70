-- Finds out whether a function of the size is a number times some of its dimensions, which a library
-- that has no Lua can work out too. No sample of sizes can show that, so the function gets symbols,
-- which it can only multiply.
local _, need = ...
local fingerprint = need("fingerprint")
local monomial = {}

local Symbol = { __metatable = false }
local terms = setmetatable({}, { __mode = "k" })

local function symbol(factor, dims)
  local made = setmetatable({}, Symbol)
  terms[made] = { factor = factor, dims = dims }
  return made
end

local function term_of(value)
  return terms[value] or type(value) == "number" and { factor = value, dims = 0 }
end

function Symbol.__mul(left, right)
  left, right = term_of(left), term_of(right)
  assert(left.dims & right.dims == 0)
  return symbol(math.tointeger(left.factor) * math.tointeger(right.factor), left.dims | right.dims)
end

Symbol.__eq = error

local function product(size, dims)
  local result = 1
  for d = 1, 3 do
    result = dims >> (d - 1) & 1 == 1 and result * size[d] or result
  end
  return result
end

--- Nil if it is no such function, or if that does not give the `value` that it has at `size`.
---@param compute fun(nx: any, ny: any, nz: any): any
---@param size integer[]?
---@param value any
---@return integer? dims with a bit for each, number? factor which is whole unless there are no dims
function monomial.find(compute, size, value)
  local ok, result = pcall(compute, symbol(1, 1), symbol(1, 2), symbol(1, 4))
  local term = ok and term_of(result)
  if term and (not size or value == term.factor * product(size, term.dims)) then
    return term.dims, term.factor
  end
end

local branching = setmetatable({}, { __mode = "k" })

--- Whether the function, or one that it calls, may single out a size in a way that a symbol passes
--- unnoticed: by a test for equality, or by a table of cases.
---@param compute any
---@param script table
---@return boolean
function monomial.may_branch(compute, script)
  if type(compute) ~= "function" then
    return false
  elseif branching[compute] == nil then
    local text = fingerprint(compute, script):gsub("%s", "")
    branching[compute] = (text:find("[=~]=") or text:find("[", 1, true) or text:find("rawequal")) ~= nil
  end
  return branching[compute]
end

--- Whether it also sees nothing but its parameters, so that a call changes nothing.
---@param compute function
---@param script table
---@return boolean
function monomial.is_plain(compute, script)
  local info = debug.getinfo(compute, "Su")
  return info.source == "=script" and info.nups == 0 and not monomial.may_branch(compute, script)
end

--- A struct term of tuner/model/contract.h.
---@param bits integer
---@param dims integer
---@return table
function monomial.term(bits, dims)
  return { low = bits & 0xffffffff, high = bits >> 32, dims = dims }
end

return monomial

-- Reads a script's `dims` and `along`, and what each argument spans.
local host, need = ...
local check = need("check")
local shape = {}

local MAX_RANK = 6

-- Extents with no ratio in common, at which a `strides` function shows how its layout is built.
local PROBE = { 24, 40, 56, 88, 104, 136 }

local function bits_of(positions)
  local bits = 0
  for _, position in ipairs(positions) do
    bits = bits | 1 << position
  end
  return bits
end

local function spell(dims, bits)
  local names = {}
  for d, name in ipairs(dims) do
    names[#names + 1] = bits >> d - 1 & 1 == 1 and ("%q"):format(name) or nil
  end
  return #names > 0 and "{ " .. table.concat(names, ", ") .. " }" or "{}"
end

local function read_names(value, what, line)
  local names, seen = type(value) == "string" and { value } or value, {}
  if not check.is_list(names) then
    check.fail(line, "%s must be a list of names, such as { \"rows\", \"cols\" }", what)
  end
  for _, name in ipairs(names) do
    if seen[check.identifier(name, "each of " .. what, line)] then
      check.fail(line, "%s lists '%s' twice", what, name)
    end
    seen[name] = true
  end
  return names
end

-- From 0, as C counts them.
local function read_positions(value, dims, what, line)
  local positions = {}
  for i, name in ipairs(read_names(value, what, line)) do
    for d, dim in ipairs(dims) do
      positions[i] = dim == name and d - 1 or positions[i]
    end
    if not positions[i] then
      check.fail(line, "%s", host.unknown("dim", name, dims))
    end
  end
  return positions
end

local function probe_strides(argument, spans, rank)
  local ok, strides = true, argument.strides
  if type(strides) == "function" then
    ok, strides = pcall(strides, table.unpack(PROBE, 1, math.max(rank, 3)))
  end
  if ok and type(strides) == "table" and #strides == #spans then
    return strides
  end
  strides = { [#spans] = 1 }
  for d = #spans - 1, 1, -1 do
    strides[d] = strides[d + 1] * PROBE[spans[d + 1] + 1]
  end
  return strides
end

local function describe_layout(argument, dims)
  local spans, names = {}, {}
  for d = 1, argument.role == "scalar" and 0 or #dims do
    spans[d] = d - 1
  end
  if argument.dims ~= nil then
    spans = read_positions(argument.dims, dims, ("the dims of '%s'"):format(argument.name), argument.line)
  end
  local strides, unit, joined = probe_strides(argument, spans, #dims), 0, 0
  for d, position in ipairs(spans) do
    names[d] = dims[position + 1]
    unit = strides[d] == 1 and 1 << position or unit
    local inner = spans[d + 1] == position + 1 and type(strides[d + 1]) == "number"
    joined = inner and strides[d] == strides[d + 1] * PROBE[position + 2] and joined | 1 << position or joined
  end
  return { spans = spans, names = table.concat(names, ","), unit = unit, joined = joined }
end

local function find_owner(argument, args)
  local names = {}
  for position, other in ipairs(args) do
    if other.name == argument.view.of and (other.view or other.role == "scalar") then
      check.fail(argument.line, "'%s' can be a view only of an array that is no view itself", argument.name)
    elseif other.name == argument.view.of then
      return position
    end
    names[position] = other.name
  end
  check.fail(argument.line, "%s", host.unknown("argument", argument.view.of, names))
end

local function read_along(given, rest, lines)
  local all = (1 << #rest.dims) - 1
  if given.along ~= nil and given.totals == nil then
    check.fail(lines.along, "along names the dims that totals run over, and this script has no totals")
  elseif given.along ~= nil then
    local along = bits_of(read_positions(given.along, rest.dims, "along", lines.along))
    return along ~= 0 and along or check.fail(lines.along, "along must name at least one dim")
  elseif given.totals == nil or all == 1 then
    return given.totals and all or 0
  end
  for i, argument in ipairs(given.args) do
    local spanned = bits_of(rest.layouts[i].spans)
    if (argument.role == "output" or argument.role == "inout") and spanned ~= all then
      return all & ~spanned
    end
  end
  check.fail(lines.totals, "say which dims the totals run over, as in along = %q", rest.dims[#rest.dims])
end

local function check_outputs(args, rest)
  local all = (1 << #rest.dims) - 1
  for i, argument in ipairs(args) do
    local spanned = bits_of(rest.layouts[i].spans)
    if (argument.role == "output" or argument.role == "inout") and spanned ~= all and spanned ~= all & ~rest.along then
      local cure = rest.along == 0 and "add a total along the others"
        or ("or %s for one value in each row"):format(spell(rest.dims, all & ~rest.along))
      check.fail(argument.line, "the output '%s' overlaps itself, since many elements would write one place; "
        .. "let it span all dims, %s%s", argument.name, rest.along == 0 and "or " or "", cure)
    end
  end
end

--- Refuses what only a script with dims can say.
---@param args table[]
function shape.forbid(args)
  for _, argument in ipairs(args) do
    for _, option in ipairs({ "dims", "strides", "view", "halo", "edge" }) do
      if argument[option] ~= nil then
        check.fail(argument.line, "the %s of '%s' can be given only with template = \"array\"", option, argument.name)
      end
    end
  end
end

--- Adds to the kernel what was given, and to the rest what follows from it.
---@param given table
---@param kernel table
---@param rest table
---@param lines table<string, integer>
function shape.read(given, kernel, rest, lines)
  rest.dims, rest.layouts = read_names(given.dims, "dims", lines.dims), {}
  if #rest.dims < 1 or #rest.dims > MAX_RANK then
    check.fail(lines.dims, "dims must name from one to six dimensions")
  end
  for i, argument in ipairs(kernel.args) do
    rest.layouts[i] = describe_layout(argument, rest.dims)
    rest.layouts[i].view_of = argument.view and find_owner(argument, kernel.args)
    rest.layouts[i].has_strides = argument.strides ~= nil
  end
  rest.along = read_along(given, rest, lines)
  kernel.dims, kernel.along = rest.dims, rest.along
  check_outputs(kernel.args, rest)
end

return shape

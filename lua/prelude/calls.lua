-- Calls a script's functions on behalf of C, and checks what they return. See lua/calls.c.
local host, need = ...
local check, watch = need("check"), need("watch")

-- Reading a field that does not exist is a typo, not a nil.
local function strict(what)
  return {
    __index = function(fields, name)
      check.fail(check.here(), "%s", host.unknown(what, tostring(name), check.keys(fields)))
    end,
  }
end
local Config, Device = strict("parameter"), strict("device field")

local function evaluate(value, ...)
  if type(value) == "function" then
    return value(...)
  end
  return value
end

local function read_dims(value, least, what, line)
  local dims = type(value) == "table" and value or { value }
  if not check.is_list(dims) or #dims < 1 or #dims > 3 then
    check.fail(line, "%s must be a number or a list of up to three", what)
  end
  local result = {}
  for d = 1, 3 do
    result[d] = check.whole(dims[d] == nil and 1 or dims[d], least, what, line)
  end
  return result
end

local function read_plan(plan, line)
  if type(plan) ~= "table" or plan.block == nil then
    check.fail(line, "launch must give a table with a block, such as { block = { 256 } }")
  end
  check.known_keys(plan, "key of a launch", { "block", "tile", "grid", "max_blocks", "shared" }, line)
  local block = read_dims(plan.block, 1, "block", line)
  return {
    block = block,
    tile = plan.tile and read_dims(plan.tile, 1, "tile", line) or block,
    grid = plan.grid and read_dims(plan.grid, 0, "grid", line),
    max_blocks = plan.max_blocks and check.whole(plan.max_blocks, 1, "max_blocks", line),
    shared = plan.shared and check.whole(plan.shared, 0, "shared", line),
  }
end

---@param kernel table
---@param constraint function?
---@param script { source: string, tokens: table[], lines: table<string, integer> }
---@return table<string, function> calls, boolean may_read
return function(kernel, constraint, script)
  local calls, lines = {}, script.lines
  local watched_constraint, watched_launch = watch(constraint, script), watch(kernel.launch, script)

  function calls.allows(p, device, ...)
    local allowed = constraint(setmetatable(p, Config), setmetatable(device, Device), ...)
    if allowed and allowed ~= true then
      check.fail(lines.constraint, "constraint must return true or false, not %s", check.describe(allowed))
    end
    return allowed
  end

  function calls.plan(of_reference, p, device, ...)
    local launch = of_reference and kernel.reference_launch or kernel.launch
    local line = type(launch) == "function" and debug.getinfo(launch, "S").linedefined
      or of_reference and lines.reference
      or lines.launch
    return read_plan(evaluate(launch, setmetatable(p, Config), setmetatable(device, Device), ...), line)
  end

  function calls.reads(p, device, ...)
    local read = {}
    setmetatable(p, Config)
    setmetatable(device, Device)
    if watched_constraint then
      watched_constraint(read, p, device, ...)
    end
    if watched_launch then
      watched_launch(read, p, device, ...)
    end
    return read.size, read.device
  end

  function calls.guess(...)
    if constraint and not calls.allows(...) then
      return -1
    end
    return kernel.launch and calls.plan(false, ...).shared or 0
  end

  function calls.count(position, ...)
    local argument = kernel.args[position]
    local what = ("the count of '%s'"):format(argument.name)
    return argument.count and check.whole(evaluate(argument.count, ...), 1, what, argument.line) or 0
  end

  function calls.layout(position, rank, ...)
    local argument, strides = kernel.args[position], {}
    local given, what = evaluate(argument.strides, ...), ("the strides of '%s'"):format(argument.name)
    if argument.strides ~= nil and (not check.is_list(given) or #given ~= rank) then
      check.fail(argument.line, "%s must be a list with a number for each of its %d dims", what, rank)
    end
    for d, stride in ipairs(given or {}) do
      local sign = type(stride) == "number" and stride < 0 and -1 or 1
      strides[d] = sign * check.whole(sign < 0 and -stride or stride, 0, "each of " .. what, argument.line)
    end
    local offset = evaluate(argument.view and argument.view.offset or 0, ...)
    return check.whole(offset, 0, ("the offset of '%s'"):format(argument.name), argument.line), strides
  end

  function calls.scalar(position, ...)
    return (evaluate(kernel.args[position].value, ...))
  end

  function calls.fill(position, first)
    if first == 0 then
      math.randomseed(position) -- so that a fill that draws numbers draws the same ones each time
    end
    return kernel.args[position].fill.compute
  end

  calls.reference = kernel.reference_function
  return calls, (watched_constraint or watched_launch) ~= nil
end

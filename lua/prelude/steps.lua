-- Reads which kernels a variant or a reference launches, and what each of them takes.
local host, need = ...
local check, vocabulary = need("check"), need("vocabulary")
local steps = {}

-- As in tuner/model/contract.h.
local SOURCES = { argument = 0, struct = 1, scratch = 2, tensor_map = 3, term = 4, blocks = 5 }
local MOST = { scratch = 8, tensor_map = 6, term = 8, steps = 8, taken = 96 }

local function limit(kind, count, what, line)
  if count > MOST[kind] then
    check.fail(line, "a script may have at most %d %s", MOST[kind], what)
  end
end

local function typed(parameter, spelling, types, line)
  parameter.type, parameter.lanes = check.ok(line, host.type(types[spelling] or spelling))
  return parameter
end

--- Everything that a step can name, as the parameter that it becomes.
---@param items table[] of the script's args
---@param passed table[]
---@param types table<string, string>
---@return table<string, table>
function steps.catalogue(items, passed, types)
  local named, counts, position = {}, {}, 0
  for _, argument in ipairs(passed) do
    if argument.role ~= "constant" then
      local parameter = { source = SOURCES.argument, which = position, item = argument }
      named[argument.name] = setmetatable(parameter, { __index = argument })
      position = position + 1
    end
  end
  for _, item in ipairs(items) do
    if item.kind then
      counts[item.kind] = (counts[item.kind] or 0) + 1
      named[item.name] = { source = SOURCES[item.kind], which = counts[item.kind] - 1, name = item.name, item = item }
    end
    local array = item.kind == "tensor_map" and named[item.options.of]
    if item.kind == "scratch" then
      limit("scratch", counts.scratch, "scratch buffers", item.line)
      typed(named[item.name], item.type, types, item.line)
    elseif item.kind == "tensor_map" then
      limit("tensor_map", counts.tensor_map, "tensor maps", item.line)
      if not array or not array.role or array.role == "scalar" then
        check.fail(item.line, "'%s' must be `of` an input, output or inout, as in { of = \"a\" }", item.name)
      elseif (array.align or 16) < 16 then
        check.fail(item.line, "a tensor map needs '%s' to be aligned to 16 bytes", array.name)
      end
    end
  end
  return named
end

--- The names that a kernel takes unless the script lists them. A tensor map stands for its array.
---@param items table[]
---@param of_reference boolean
---@return string[]
function steps.usual_args(items, of_reference)
  local names, hidden = {}, {}
  for _, item in ipairs(items) do
    hidden[item.name] = hidden[item.name] or item.role == "constant"
      or (of_reference and (item.kind == "scratch" or item.kind == "tensor_map"))
    if item.kind == "tensor_map" and not of_reference then
      hidden[item.options.of] = true
    end
  end
  for _, item in ipairs(items) do
    names[#names + 1] = not hidden[item.name] and item.name or nil
  end
  return names
end

local function read_term(scalar, list, context)
  local term = vocabulary.renamed(scalar, scalar.name)
  vocabulary.resolve(term, context.types[term.variable] or term.variable)
  if term.lanes > 1 or select(3, host.type(term.type)) > 8 then
    check.fail(term.line, "a step's own scalar has at most 8 bytes and is no vector; put '%s' in args", term.name)
  end
  list.terms[#list.terms + 1] = term
  limit("term", #list.terms, "scalars of a step's own", term.line)
  return setmetatable({ source = SOURCES.term, which = #list.terms - 1 }, { __index = term })
end

local function read_parameter(given, list, count, context)
  local is_object = getmetatable(given) == vocabulary.Argument or getmetatable(given) == vocabulary.Part
  local name = is_object and given.name or given
  local known = type(name) == "string" and context.named[name]
  if is_object and given.role == "scalar" and not (known and known.item == given) then
    return read_term(given, list, context)
  elseif known then
    return known
  elseif type(name) == "string" then
    check.fail(context.line, "%s", host.unknown("argument", name, check.keys(context.named)))
  elseif type(given) ~= "table" or not math.tointeger(given.blocks) or given.blocks < 1 or given.blocks > count then
    check.fail(context.line, "a step takes the names of args, a scalar() of its own, or { blocks = 1 } for the number "
      .. "of blocks in a step; not %s", check.describe(given))
  end
  return { source = SOURCES.blocks, which = math.tointeger(given.blocks) - 1, name = "blocks" }
end

--- Each of `given` has a kernel and a launch, and may have args.
---@param given table[]
---@param context { named: table, types: table, usual: string[], what: string, line: integer? }
---@return table[] with `terms`, the scalars of their own, and `wired`, if they take other than the script's args
function steps.read(given, context)
  local list, taken, line = { terms = {}, line = context.line }, 0, context.line
  if not check.is_list(given) or #given == 0 then
    check.fail(line, "steps must be a list, such as { { kernel = \"first\", launch = { block = 256 } } }")
  end
  limit("steps", #given, "steps", line)
  for i, step in ipairs(given) do
    local what = #given > 1 and ("step %d"):format(i) or context.what
    check.known_keys(type(step) == "table" and step or { step }, "key of a step", { "kernel", "launch", "args" }, line)
    if type(step.launch) ~= "function" and type(step.launch) ~= "table" then
      check.fail(line, "%s needs a launch, such as launch = { block = { 256 } } or a function that returns one", what)
    elseif step.args ~= nil and not check.is_list(step.args) then
      check.fail(line, "the args of %s must be a list of names, such as { \"x\", \"n\" }", what)
    end
    check.text(step.kernel, "the kernel of " .. what, line)
    list[i] = { kernel = step.kernel, launch = step.launch, parameters = {} }
    for position, parameter in ipairs(step.args or context.usual) do
      list[i].parameters[position] = read_parameter(parameter, list, #given, context)
      list.wired = list.wired or list[i].parameters[position].source ~= SOURCES.argument
    end
    list.wired = list.wired or step.args ~= nil or #given > 1
    taken = taken + #list[i].parameters
  end
  limit("taken", taken, "parameters in all its steps", line)
  return list
end

return steps

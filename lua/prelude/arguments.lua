-- Reads a script's `args` into what a caller passes, with each struct's fields in its place, and what
-- only the kernels see: scratch buffers and tensor maps.
local host, need = ...
local check, vocabulary = need("check"), need("vocabulary")
local arguments = {}

local MAX_ARGUMENTS, MAX_STRUCTS, MAX_STRUCT_BYTES = 64, 8, 1024

local function is_argument(item)
  return getmetatable(item) == vocabulary.Argument
end

-- Returns the struct with its fields as they stand in `passed`, named as in p.x.
local function add_fields(struct, prefix, passed)
  local copy = { kind = "struct", name = struct.name, align = struct.align, line = struct.line, fields = {} }
  for i, field in ipairs(struct.fields) do
    if getmetatable(field) == vocabulary.Part and field.kind == "struct" then
      copy.fields[i] = add_fields(field, prefix .. field.name .. ".", passed)
    elseif is_argument(field) and field.role ~= "constant" then
      copy.fields[i] = vocabulary.renamed(field, prefix .. field.name)
      passed[#passed + 1] = copy.fields[i]
    else
      check.fail(struct.line, "field %d of '%s' must come from scalar(), input(), output(), inout() or struct()",
        i, struct.name)
    end
  end
  return copy
end

local function check_names(passed, items, line)
  local seen, writes = {}, false
  for _, list in ipairs({ items, passed }) do
    for _, item in ipairs(list) do
      if seen[item.name] and (list == items or seen[item.name] ~= item) then
        check.fail(item.line, "two arguments are named '%s'", item.name)
      end
      seen[item.name] = item
      writes = writes or item.role == "output" or item.role == "inout"
    end
  end
  if not writes then
    check.fail(line, "args has no output() or inout(), so there would be nothing to verify")
  end
end

--- The items are those of the script, in its order.
---@param args any
---@param line integer?
---@return table[] passed, table[] items
function arguments.read(args, line)
  local passed, items = {}, {}
  for position, item in ipairs(check.is_list(args) and args or {}) do
    if is_argument(item) then
      passed[#passed + 1] = item
    elseif getmetatable(item) ~= vocabulary.Part then
      check.fail(line, "argument %d must come from input(), output(), inout(), scalar() or constant()", position)
    end
    items[position] = item.kind == "struct" and add_fields(item, item.name .. ".", passed) or item
  end
  if #items == 0 or #passed > MAX_ARGUMENTS then
    check.fail(line, "args must list from 1 to %d arguments, such as { output(\"c\", \"f32\") }", MAX_ARGUMENTS)
  end
  check_names(passed, items, line)
  return passed, items
end

--- Gives each fill that is `same_as` another argument's that one's values.
---@param passed table[]
function arguments.share_fills(passed)
  for _, argument in ipairs(passed) do
    local name, source = argument.fill and argument.fill.same_as, nil
    for position, other in ipairs(name and passed or {}) do
      source = other.name == name and other.fill and other.role ~= "output" and position or source
    end
    if name and (not source or passed[source].fill.same_as or passed[source].fill.seed) then
      check.fail(argument.line, "same_as must name an array that has a fill of its own, and '%s' is none", name)
    elseif name and passed[source].type ~= argument.type then
      check.fail(argument.line, "'%s' cannot share the fill of '%s', which has another type", argument.name, name)
    elseif name then
      argument.fill = { seed = source }
      for key, value in pairs(passed[source].fill) do
        argument.fill[key] = value
      end
    end
  end
end

--- Refuses what only a kernel of one's own can take.
---@param items table[]
function arguments.forbid_own(items)
  for _, item in ipairs(items) do
    if item.kind then
      check.fail(item.line, "%s(\"%s\") is for a kernel of your own, not a template", item.kind, item.name)
    elseif item.role == "scalar" and item.lanes > 1 then
      check.fail(item.line, "the scalar '%s' cannot be a vector", item.name)
    elseif item.any_length then
      check.fail(item.line, "any_length is for a kernel of your own, not a template")
    end
  end
end

local function round_up(bytes, align)
  return (bytes + align - 1) // align * align
end

-- As C lays it out. Returns its bytes, its alignment, and its fields with their offsets.
local function lay_out(item)
  if item.role and item.role ~= "scalar" then
    return 8, 8, { { item, 0 } }
  elseif item.role then
    local bytes = select(3, host.type(item.type))
    return bytes * item.lanes, item.lanes == 3 and bytes or math.min(bytes * item.lanes, 16), { { item, 0 } }
  end
  local used, widest, placed = 0, item.align or 1, {}
  for _, field in ipairs(item.fields) do
    local bytes, align, inner = lay_out(field)
    used = round_up(used, align)
    for _, place in ipairs(inner) do
      placed[#placed + 1] = { place[1], used + place[2] }
    end
    used, widest = used + bytes, math.max(widest, align)
  end
  return round_up(used, widest), widest, placed
end

--- Tells each field where it lies.
---@param items table[]
---@return table<table, table> places by field, integer[] bytes of each struct
function arguments.place_fields(items)
  local places, sizes = {}, {}
  for _, item in ipairs(items) do
    if item.kind == "struct" then
      local bytes, _, placed = lay_out(item)
      sizes[#sizes + 1] = bytes
      if #sizes > MAX_STRUCTS or bytes > MAX_STRUCT_BYTES then
        check.fail(item.line, "a script may have %d structs of up to %d bytes", MAX_STRUCTS, MAX_STRUCT_BYTES)
      end
      for _, place in ipairs(placed) do
        places[place[1]] = { member_of = #sizes, offset = place[2] }
      end
    end
  end
  return places, sizes
end

return arguments

-- The globals that a script sees: no files, no programs, no loading of code, and no chance.
local host, need = ...
local check, vocabulary = need("check"), need("vocabulary")
local sandbox = {}

local KEPT = "assert error getmetatable ipairs next pcall rawequal rawget rawlen rawset select setmetatable "
  .. "tonumber tostring type xpcall _VERSION"

local FOREIGN = { True = "true", False = "false", None = "nil", null = "nil", NULL = "nil" }

sandbox.LIBRARIES = { math = true, string = true, table = true, utf8 = true }
sandbox.WITHHELD = {}
for name in ("io os package debug require load loadstring loadfile dofile collectgarbage coroutine"):gmatch("%S+") do
  sandbox.WITHHELD[name] = true
end

local function copy(source, target)
  for key, value in pairs(source) do
    target[key] = value
  end
  return target
end

local function ordered_pairs(map)
  if type(map) ~= "table" then
    check.fail(check.here(), "pairs needs a table, not %s", check.describe(map))
  end
  local keys, position = check.keys(map), 0
  return function()
    position = position + 1
    local key = keys[position]
    if key ~= nil then -- a strict table, such as a constraint's parameters, would object to nil
      return key, map[key]
    end
  end
end

local function print_values(...)
  local texts = table.pack(...)
  for i = 1, texts.n do
    texts[i] = tostring(texts[i])
  end
  host.print(table.concat(texts, "\t"))
end

-- A finalizer runs with the hooks off, where no deadline can reach it.
local function guarded_setmetatable(object, metatable)
  if type(metatable) == "table" and rawget(metatable, "__gc") ~= nil then
    check.fail(check.here(), "scripts cannot use __gc")
  end
  return setmetatable(object, metatable)
end

local function builtins(options)
  local names = copy(vocabulary.functions, { options = options })
  for name in KEPT:gmatch("%S+") do
    names[name] = _G[name]
  end
  for library in pairs(sandbox.LIBRARIES) do
    names[library] = copy(_G[library], {})
  end
  names.pairs, names.print, names.setmetatable = ordered_pairs, print_values, guarded_setmetatable
  return names
end

--- The script's own globals end up in the result; the built-in ones stay behind its metatable.
---@param options table
---@return table
function sandbox.new(options)
  local names, globals, declared = builtins(options), {}, {}
  names._G = globals
  return setmetatable(globals, {
    __newindex = function(_, name, value)
      declared[name] = true
      rawset(globals, name, value)
    end,
    -- An undefined name would be a silent nil, and { one_shot, grid_stride } an empty list.
    __index = function(_, name)
      if declared[name] then -- the script has set it to nil
        return nil
      elseif names[name] == nil and not sandbox.WITHHELD[name] then
        local guess = FOREIGN[name] or host.nearest(tostring(name), check.keys(names))
        local cure = guess and ("did you mean '%s'?"):format(guess) or "if it is text, put it in quotes"
        check.fail(check.here(), "'%s' is not defined; %s", name, cure)
      end
      return names[name]
    end,
  })
end

return sandbox

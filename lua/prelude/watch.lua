-- Finds out whether a function(p, device, nx, ny, nz) reads the device or the size on its way to a
-- result. A number cannot tell when it is read, so a copy of the function is compiled in which those
-- parameters are globals, whose every use goes through a metamethod.
local _, need = ...
local tokens = need("tokens")

local function upvalues_of(original)
  local names, globals = {}, nil
  for i = 1, debug.getinfo(original, "u").nups do
    local name, value = debug.getupvalue(original, i)
    globals = name == "_ENV" and value or globals
    names[#names + 1] = name ~= "_ENV" and name or nil
  end
  return names, globals
end

-- The copy shares the original's upvalues.
local function compile(original, body, environment)
  local names = upvalues_of(original)
  local locals = #names > 0 and "local " .. table.concat(names, ", ") .. " " or ""
  local head = ("%sreturn function(%s) "):format(locals, debug.getlocal(original, 1))
  local chunk = load(head .. body, "=script", "t", environment)
  local copy = chunk and chunk()
  for i = 1, copy and debug.getinfo(copy, "u").nups or 0 do
    for j = 1, debug.getinfo(original, "u").nups do
      local name = debug.getupvalue(copy, i)
      if name ~= "_ENV" and name == debug.getupvalue(original, j) then
        debug.upvaluejoin(copy, i, original, j)
      end
    end
  end
  return copy
end

local function watch_parameters(original, state)
  local positions, _, globals = {}, upvalues_of(original)
  for i = 2, debug.getinfo(original, "u").nparams do
    positions[debug.getlocal(original, i)] = i - 1
  end
  return setmetatable({}, {
    __index = function(_, name)
      local position = positions[name]
      if not position then
        return globals[name]
      end
      state.read[position == 1 and "device" or "size"] = true
      return state.values[position]
    end,
    __newindex = function(_, name, value)
      if positions[name] then
        state.values[positions[name]] = value
      else
        globals[name] = value
      end
    end,
  })
end

local function reads_all(read)
  read.size, read.device = true, true
end

--- Nil for what cannot read either. Else a function(read, p, device, ...) that sets read.size and
--- read.device. In doubt it sets both.
---@param original any
---@param script { source: string, tokens: table[] }
---@return function?
return function(original, script)
  local info = type(original) == "function" and debug.getinfo(original, "Su")
  if not info or (info.nparams < 2 and not info.isvararg) then
    return nil
  elseif info.source ~= "=script" or info.isvararg then
    return reads_all
  end
  local state, copies = {}, {}
  local environment = watch_parameters(original, state)
  -- Lines are all that Lua tells of where a function is, so others on the same lines count too.
  for _, body in ipairs(tokens.bodies(script.tokens, script.source, info.linedefined, info.lastlinedefined)) do
    copies[#copies + 1] = body.parameters == info.nparams and compile(original, body.text, environment) or nil
  end
  return function(read, p, ...)
    local finished = false
    for _, copy in ipairs(copies) do
      state.read, state.values = read, { ... }
      finished = pcall(copy, p) or finished
    end
    if not finished then
      reads_all(read)
    end
  end
end

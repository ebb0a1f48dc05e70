-- Reads a script's objective, and calls it on behalf of lua/objective.c.
local host, need = ...
local check, fingerprint = need("check"), need("fingerprint")

local NAMED = { "time", "energy" }
local METERED = { energy = true, energy_uj = true, power = true }

local function refuse(what, name, known)
  check.fail(check.here(), "%s", host.unknown(what, tostring(name), check.keys(known)))
end

local Config = { __index = function(p, name) refuse("parameter", name, p) end }

-- A metric that is not known is NaN. Asking for energy ends the call, so that C can measure it.
local function reveal(values, call)
  return setmetatable({}, {
    __index = function(_, name)
      local value = values[name]
      if value == nil then
        refuse("metric", name, values)
      elseif value ~= value then
        call.lacks_energy = METERED[name]
        check.fail(check.here(), "the objective reads '%s', which these results do not have", name)
      end
      return value
    end,
    __pairs = function()
      check.fail(check.here(), "read each metric by its name, since energy is measured on demand")
    end,
  })
end

local function scorer(objective, line)
  return function(values, p, ...)
    local call = {}
    local ok, value = pcall(objective, reveal(values, call), setmetatable(p, Config), ...)
    if call.lacks_energy then
      return nil
    elseif not ok then
      error(value, 0)
    elseif type(value) ~= "number" then
      check.fail(line, "the objective must return a number, the cost to minimise, not %s", check.describe(value))
    end
    return value
  end
end

--- The objective's name if it has one; else what identifies its function, and a way to call that.
---@param objective any
---@param script { tokens: table[], globals: table, options: table, lines: table<string, integer> }
---@return string? name, string? identity, function? score
return function(objective, script)
  local line = script.lines.objective
  if type(objective) == "function" then
    return nil, fingerprint({ objective }, script), scorer(objective, line)
  elseif objective ~= nil and type(objective) ~= "string" then
    check.fail(line, 'objective must be "time", "energy" or a function(metrics, p), not %s', check.describe(objective))
  elseif objective and objective ~= NAMED[1] and objective ~= NAMED[2] then
    check.fail(line, "%s", host.unknown("objective", objective, NAMED))
  end
  return objective
end

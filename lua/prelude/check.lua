-- What every part of the prelude uses to refuse a script with file, line, cause and cure.
local host = ...
local check = {}

--- Raises an error at a line of the script. main.lua puts the path in.
---@param line integer?
---@param format string
function check.fail(line, format, ...)
  error(("script:%d: %s"):format(line or 1, format:format(...)), 0)
end

--- The line of the script that is running now.
---@return integer?
function check.here()
  for level = 2, 100 do
    local frame = debug.getinfo(level, "Sl")
    if not frame or frame.source == "=script" then
      return frame and frame.currentline
    end
  end
end

---@param value any
---@return string
function check.describe(value)
  if type(value) == "string" then
    return ("%q"):format(value:sub(1, 40))
  end
  return (type(value) == "table" or type(value) == "function") and "a " .. type(value) or tostring(value)
end

local function key_order(a, b)
  if type(a) ~= type(b) then
    return type(a) < type(b)
  elseif type(a) == "number" or type(a) == "string" then
    return a < b
  end
  return tostring(a) < tostring(b)
end

--- A table's keys in a fixed order, which Lua's own is not.
---@param map table
---@return any[]
function check.keys(map)
  local keys = {}
  for key in next, map do
    keys[#keys + 1] = key
  end
  table.sort(keys, key_order)
  return keys
end

---@param map table
---@param what string
---@param known string[]
---@param line integer?
---@param lines table<string, integer>?
function check.known_keys(map, what, known, line, lines)
  for _, key in ipairs(check.keys(map)) do
    local found = false
    for _, name in ipairs(known) do
      found = found or name == key
    end
    if not found and type(key) ~= "string" then
      check.fail(line, "%s has no %s; write it as name = value", check.describe(map[key]), what)
    elseif not found then
      check.fail(lines and lines[key] or line, "%s", host.unknown(what, key, known))
    end
  end
end

--- A table with the keys 1 to n and no others.
---@param value any
---@return boolean
function check.is_list(value)
  if type(value) ~= "table" then
    return false
  end
  local count = 0
  for _ in next, value do
    count = count + 1
  end
  for i = 1, count do
    if rawget(value, i) == nil then
      return false
    end
  end
  return true
end

--- The integer that is this very number, which -0.0 has not.
---@param number number
---@return integer?
function check.exact_integer(number)
  return (number ~= 0 or 1 / number > 0) and math.tointeger(number) or nil
end

--- 1e6 and 2^20 are floats in Lua, and count as whole numbers here.
---@param value any
---@param least integer
---@param what string
---@param line integer?
---@return integer
function check.whole(value, least, what, line)
  local integer = type(value) == "number" and math.tointeger(value)
  if not integer or integer < least or integer > 1 << 48 then
    local cure = math.type(value) == "float" and value % 1 ~= 0 and " (// divides whole numbers)" or ""
    check.fail(line, "%s must be a whole number from %d to 2^48, not %s%s", what, least, check.describe(value), cure)
  end
  return integer
end

---@param value any
---@param what string
---@param line integer?
---@return string
function check.text(value, what, line)
  if type(value) ~= "string" or not value:find("%S") then
    check.fail(line, "%s must be a string with something in it, not %s", what, check.describe(value))
  elseif value:find("\0", 1, true) then
    check.fail(line, "%s holds a NUL byte", what)
  end
  return value
end

---@param value any
---@param what string
---@param line integer?
---@return string
function check.identifier(value, what, line)
  if type(value) ~= "string" or not value:find("^[%a_][%w_]*$") then
    check.fail(line, "%s must be a C name such as \"x\", not %s", what, check.describe(value))
  end
  return value
end

---@param value any
---@param what string
---@param line integer?
---@return boolean?
function check.switch(value, what, line)
  if value ~= nil and type(value) ~= "boolean" then
    check.fail(line, "%s must be true or false", what)
  end
  return value
end

--- What a script may give either as it is or as a function.
---@param value any
function check.evaluate(value, ...)
  if type(value) == "function" then
    return value(...)
  end
  return value
end

--- Passes on a host function's results, or raises its complaint.
---@param line integer?
function check.ok(line, result, ...)
  if not result then
    check.fail(line, "%s", ...)
  end
  return result, ...
end

return check

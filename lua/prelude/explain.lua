-- Gives every error, whoever raised it, a file, a line and where possible a cure.
local _, need = ...
local check, sandbox = need("check"), need("sandbox")

-- Patterns for Lua's own messages. Most come from the habits of C and Python. The first match wins.
local CURES = {
  { "unfinished string", "text of several lines goes between [[ and ]]" },
  { "malformed number near '%d+x", "write a size of two dimensions as { 4096, 4096 }" },
  { "malformed number", "write numbers like 1000000, 1e6 or 2^20" },
  { "near '!'", "Lua writes 'not equal' as ~= and 'not' as not" },
  { "near '&'", "Lua writes && as and" },
  { "near '|'", "Lua writes || as or" },
  { "near '//?'", "Lua's comments begin with --" },
  { "near '%*'", "Lua writes a power as 2^20" },
  { "near '%['", "Lua writes a list as { 1, 2 }" },
  { "<name> expected near", "Lua writes a key as name = value" },
  { "near '<\\226>'", "use plain quotes and hyphens, not typographic ones" },
  { "^syntax error near '[<>=~%%]", "is a 'return' missing before the expression?" },
  { "attempt to compare [%a ]*boolean", "Lua does not chain comparisons, so write 32 <= x and x <= 1024" },
  { "'}' expected", "is a comma missing before it?" },
  { "nil value %(field '[%w_]+'%)", "check the spelling; a field of options is nil unless -D sets it" },
}

local function add_cure(cause)
  local withheld = cause:match("nil value %(global '(%w+)'%)")
  if sandbox.WITHHELD[withheld or ""] then
    return ("'%s' is not available: scripts cannot run programs, write files or load code; "):format(withheld)
      .. "pass values in with -D, and read CUDA with file()"
  end
  for _, row in ipairs(CURES) do
    if cause:find(row[1]) then
      return cause .. "; " .. row[2]
    end
  end
  return cause
end

---@param path string
---@param message any
---@return string
return function(path, message)
  message = type(message) == "string" and message or "the script raised " .. check.describe(message)
  local line, cause = message:match("^script:(%d+): (.*)$")
  line = line or check.here()
  return ("%s:%s %s"):format(path, line and line .. ":" or "", add_cure(cause or message))
end

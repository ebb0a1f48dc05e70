-- Reads CUDA from a string or a file, with the place that the compiler's errors should name.
local _, need = ...
local check, vocabulary = need("check"), need("vocabulary")

return function(code, key, script, line)
  if code == nil then
    return nil
  elseif getmetatable(code) == vocabulary.File then
    return { text = check.text(tostring(code), code.path, code.line), file = code.path, line = 1 }
  end
  line = line or script.lines[key]
  check.text(code, key, line)
  local start = 1
  for _ = 2, line or 1 do
    start = script.source:find("\n", start, true) + 1
  end
  local at = script.source:find(code, start, true) or script.source:find(code, 1, true)
  line = at and select(2, script.source:sub(1, at - 1):gsub("\n", "")) + 1 or line
  return { text = code, file = script.path, line = line or 1 }
end

-- What a piece of C++ code names and calls, as far as that shows without a compiler.
local words = {}

local ASIDES = { ["//"] = "^//[^\n]*", ["/*"] = "^/%*.-%*/", ['"'] = '^"[^"\n]*"' }

-- With blanks for its comments and strings.
local function bare(text)
  local parts, at = {}, 1
  while at <= #text do
    local pattern = ASIDES[text:sub(at, at + 1)] or ASIDES[text:sub(at, at)]
    local aside = pattern and text:match(pattern, at)
    parts[#parts + 1] = aside and aside:gsub("[^\n]", " ") or text:match('^.[^/"]*', at)
    at = at + #parts[#parts]
  end
  return table.concat(parts)
end

-- Visits each name outside comments and strings that is not a member, with any bracket after it.
local function each_name(code, visit)
  local text, line = bare(code.text), code.line
  for gap, word, after in text:gmatch("([^%w_]*)([%w_]+)()") do
    line = line + select(2, gap:gsub("\n", ""))
    if not (gap:find("%.%s*$") or gap:find("%->%s*$")) then
      visit(word, line, text:match("^%s*(%b())", after))
    end
  end
end

--- The line on which the code first uses each name.
---@param code { text: string, line: integer }
---@return table<string, integer>
function words.names_in(code)
  local lines = {}
  each_name(code, function(word, line) lines[word] = lines[word] or line end)
  return lines
end

--- The calls of a name, each a list of its operands' texts.
---@param code { text: string, line: integer }
---@param name string
---@return { line: integer }[]
function words.calls_of(code, name)
  local calls = {}
  each_name(code, function(word, line, bracket)
    if word == name and bracket then
      local call = { line = line }
      for operand in bracket:sub(2, -2):gsub("%b()", "(...)"):gmatch("[^,]+") do
        call[#call + 1] = operand:match("^%s*(.-)%s*$")
      end
      calls[#calls + 1] = call
    end
  end)
  return calls
end

return words

-- Splits a script into tokens, to find the line of a key and the text of a function.
local tokens = {}

local BRACES = { ["{"] = 1, ["}"] = -1 }

local function long_bracket_end(source, at)
  local level = source:match("^%[(=*)%[", at)
  return level and (select(2, source:find("]" .. level .. "]", at, true)) or #source)
end

local function quote_end(source, at)
  local stops = "[\\" .. source:sub(at, at) .. "]"
  repeat
    at = source:find(stops, at + 1) or #source
    local escaped = source:sub(at, at) == "\\"
    at = escaped and at + 1 or at
  until not escaped or at >= #source
  return at
end

-- The last position of the token at `at`, and whether it counts.
local function token_end(source, at)
  if source:find("^%-%-", at) then
    return long_bracket_end(source, at + 2) or source:find("\n", at, true) or #source, false
  elseif source:find("^%s", at) then
    return select(2, source:find("^%s+", at)), false
  elseif source:find("^[\"']", at) then
    return quote_end(source, at), true
  end
  return long_bracket_end(source, at) or select(2, source:find("^[%w_]+", at)) or at, true
end

---@param source string
---@return { text: string, line: integer, at: integer }[]
function tokens.split(source)
  local list, at, line = {}, 1, 1
  while at <= #source do
    local last, counts = token_end(source, at)
    local text = source:sub(at, last)
    if counts then
      list[#list + 1] = { text = text, line = line, at = at }
    end
    line = line + select(2, text:gsub("\n", ""))
    at = last + 1
  end
  return list
end

--- The line of each table key: where it is nested least, and of those the last, which Lua keeps.
---@param list table[]
---@return table<string, integer>
function tokens.key_lines(list)
  local lines, depths, depth = {}, {}, 0
  for i = 2, #list - 1 do
    local key = list[i].text
    depth = depth + (BRACES[list[i - 1].text] or 0)
    if list[i + 1].text == "=" and list[i - 1].text:find("^[{,;.]$") and depth <= (depths[key] or depth) then
      lines[key], depths[key] = list[i].line, depth
    end
  end
  return lines
end

--- The tokens of the tables that are written as the value of `key`.
---@param list table[]
---@param key string
---@return table[]
function tokens.of_key(list, key)
  local found, depth = {}, 0
  for i = 3, #list do
    local text = list[i].text
    if depth > 0 or text == "{" and list[i - 1].text == "=" and list[i - 2].text == key then
      found[#found + 1] = list[i]
      depth = depth + (BRACES[text] or 0)
    end
  end
  return found
end

--- The line on which a [[ string ends inside an index, as at the ]] of a[b[i]].
---@param list table[]
---@return integer?
function tokens.early_close(list)
  for _, token in ipairs(list) do
    local inside = token.text:match("^%[%[(.*)%]%]$")
    if inside and inside:gsub("%b[]", ""):find("[", 1, true) then
      return token.line + select(2, inside:gsub("\n", ""))
    end
  end
end

--- The names in each file("name") or file "name".
---@param texts string[]
---@return string[]
function tokens.files(texts)
  local names = {}
  for i, text in ipairs(texts) do
    local bracketed = texts[i + 1] == "("
    local name = text == "file" and (not bracketed or texts[i + 3] == ")") and texts[i + (bracketed and 2 or 1)]
    if name and name:find("^[\"'[].") then
      names[#names + 1] = load("return " .. name)()
    end
  end
  return names
end

local NESTING = { ["function"] = 1, ["if"] = 1, ["do"] = 1, ["end"] = -1 }

-- The first and last token of each function that begins on line `first` and ends on line `last`.
local function spans(list, first, last)
  local found = {}
  for start, token in ipairs(list) do
    if token.line == first and token.text == "function" then
      local stop, depth = start, 1
      while depth > 0 and stop < #list do
        stop = stop + 1
        depth = depth + (NESTING[list[stop].text] or 0)
      end
      found[#found + 1] = list[stop].line == last and { start, stop } or nil
    end
  end
  return found
end

--- The tokens of the functions that begin on line `first` and end on line `last`.
---@param list table[]
---@param first integer
---@param last integer
---@return string[] texts, integer functions
function tokens.of_function(list, first, last)
  local texts, functions = {}, spans(list, first, last)
  for _, span in ipairs(functions) do
    for i = span[1], span[2] do
      texts[#texts + 1] = list[i].text
    end
  end
  return texts, #functions
end

--- Of the same functions, how many parameters each names, and its source from there to its end.
---@param list table[]
---@param source string
---@param first integer
---@param last integer
---@return { parameters: integer, text: string }[]
function tokens.bodies(list, source, first, last)
  local bodies = {}
  for i, span in ipairs(spans(list, first, last)) do
    local close, parameters = span[1], 1
    while list[close].text ~= ")" do
      close = close + 1
      parameters = parameters + (list[close].text:find("^[,:]$") and 1 or 0)
    end
    bodies[i] = { parameters = parameters, text = source:sub(list[close].at + 1, list[span[2]].at + 2) }
  end
  return bodies
end

return tokens

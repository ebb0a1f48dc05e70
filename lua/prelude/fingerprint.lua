-- Spells out a value, functions included, so that its hash changes whenever its meaning may have.
-- A function is its tokens, its upvalues, and the script's globals and files that it names, so
-- comments, layout, line numbers and the Lua release do not count.
local host, need = ...
local check, sandbox, tokens, vocabulary = need("check"), need("sandbox"), need("tokens"), need("vocabulary")

-- Where a thing was written, and the path of a file whose contents are covered.
local INCIDENTAL = { line = true, file = true, path = true }

local dump = string.dump -- before main.lua takes it away from scripts

-- A function's bytecode, without the header and the two line numbers that follow it.
local function bytecode(value)
  return dump(value, true):match("^.-[\128-\255].-[\128-\255](.*)$", 34)
end

local spell

local function spell_options(texts, state)
  for i, text in ipairs(texts) do
    if text == "options" then
      local key = texts[i + 1] == "." and texts[i + 2]
      spell(key and state.options[key] or not key and state.options, state)
    end
  end
end

-- A script may put functions and values of its own into its copy of a library.
local function spell_library(name, state)
  local library = state.globals[name]
  for _, key in ipairs(check.keys(library)) do
    if library[key] ~= _G[name][key] then
      spell(key, state)
      spell(library[key], state)
    end
  end
end

local function spell_global(name, state)
  if rawget(state.globals, name) ~= nil then
    spell(rawget(state.globals, name), state)
  elseif name == "_G" or name == "_ENV" then -- through which it can reach any
    spell(state.globals, state)
    spell(state.options, state)
  elseif sandbox.LIBRARIES[name] then
    spell_library(name, state)
  end
end

local function spell_function(value, state)
  local info = debug.getinfo(value, "S")
  if info.source ~= "=script" then
    state.parts[#state.parts + 1] = state.builtin_names[value] or "builtin"
    return
  end
  local texts, functions = tokens.of_function(state.tokens, info.linedefined, info.lastlinedefined)
  state.parts[#state.parts + 1] = table.concat(texts, " ")
  if functions > 1 then -- lines do not tell which of them it is
    state.parts[#state.parts + 1] = bytecode(value)
  end
  for i = 1, math.huge do
    local name, upvalue = debug.getupvalue(value, i)
    if not name then
      break
    elseif upvalue ~= state.globals or name ~= "_ENV" then
      spell(upvalue, state)
    end
  end
  for _, text in ipairs(texts) do
    spell_global(text, state)
  end
  for _, name in ipairs(tokens.files(texts)) do
    spell((vocabulary.read_file({ path = host.resolve(name) })), state)
  end
  spell_options(texts, state)
end

local function spell_table(value, state, is_ours)
  for _, key in ipairs(check.keys(value)) do
    if not (is_ours and INCIDENTAL[key] and getmetatable(value) ~= vocabulary.Named) then
      spell(key, state)
      spell(rawget(value, key), state, is_ours)
    end
  end
  if not is_ours and value ~= state.globals and debug.getmetatable(value) then
    spell(debug.getmetatable(value), state)
  end
  state.parts[#state.parts + 1] = "end"
end

function spell(value, state, is_ours)
  local parts = state.parts
  if type(value) == "number" then
    parts[#parts + 1] = value ~= value and "nan" or ("%q"):format(check.exact_integer(value) or value)
  elseif type(value) ~= "table" and type(value) ~= "function" then
    parts[#parts + 1] = type(value) == "string" and ("%q"):format(value) or tostring(value)
  elseif getmetatable(value) == vocabulary.File then
    spell((vocabulary.read_file(value)), state)
  elseif state.seen[value] then
    parts[#parts + 1] = "@" .. state.seen[value]
  else
    state.seen[value] = #parts
    local spell_object = type(value) == "table" and spell_table or spell_function
    spell_object(value, state, is_ours)
  end
end

---@param value table
---@param script { tokens: table[], globals: table, options: table }
---@return string
return function(value, script)
  local state = setmetatable({ parts = {}, seen = {}, builtin_names = {} }, { __index = script })
  for name, builtin in pairs(math) do
    state.builtin_names[builtin] = name
  end
  spell(value, state, true)
  return table.concat(state.parts, "\n")
end

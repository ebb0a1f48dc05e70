-- Reads how a script's code is compiled: its flags and the folders of its headers.
local host, need = ...
local check, read_nvcc_flags = need("check"), need("nvcc")

local function read_strings(value, key, script, convert)
  local list = type(value) == "string" and { value } or value or {}
  if not check.is_list(list) then
    check.fail(script.lines[key], "%s must be a list of strings", key)
  end
  local result = {}
  for i, item in ipairs(list) do
    result[i] = (convert or tostring)(check.text(item, "each of " .. key, script.lines[key]))
  end
  return result
end

-- NVRTC takes one option to a string, where a command line has "-DA -DB", or "-D" and "A" apart.
local function split_flags(given, script)
  local joined = table.concat(read_strings(given, "flags", script), "\n")
  joined = joined:gsub('"[^"\n]*"', function(quoted) return (quoted:gsub(" ", "\0")) end):gsub("%s+(%-%-?%a)", "\n%1")
  local words = {}
  for word in ("\n" .. joined):gsub("\n(%-[DU])%s+", "\n%1"):gsub("\0", " "):gmatch("%S[^\n]*") do
    local option, value = word:match("^(%-[%w_-]+)%s+(%S.*)$")
    words[#words + 1] = option or word
    words[#words + 1] = value
  end
  return words
end

-- The options whose values gridtune must know, under each of their names.
local OPTIONS = {
  ["-I"] = "folder", ["--include-path"] = "folder", ["-isystem"] = "folder",
  ["-include"] = "header", ["--pre-include"] = "header",
  ["-arch"] = "target", ["--gpu-architecture"] = "target",
  ["-Xptxas"] = "assembler", ["--ptxas-options"] = "assembler",
}

local function add_option(flags, folders, option, value, apart, line)
  local kind = OPTIONS[option]
  if kind == "folder" then
    folders[#folders + 1] = host.resolve(value)
  elseif kind == "header" then
    flags[#flags + 1] = "--pre-include=" .. value
  elseif kind == "target" then
    if not value:find("^sm_%d%d%d?[af]?$") and not value:find("^compute_%d%d%d?[af]?$") then
      check.fail(line, "%s takes an architecture such as sm_90a, not '%s'", option, value)
    end
    flags[#flags + 1] = option .. "=" .. value
  else -- nvcc takes a list, and NVRTC one at a time
    for item in value:gsub(",%-", "\n-"):gmatch("[^\n]+") do
      flags[#flags + 1] = apart and option or option .. "=" .. item
      flags[#flags + 1] = apart and item or nil
    end
  end
end

-- NVRTC's and its assembler's options that write a file, or read one that no definition would cover.
local FILED = {
  "pch", "create%-pch", "use%-pch", "pch%-dir", "fdevice%-time%-trace", "options%-file", "optf", "output%-file", "o",
  "apply%-controls",
}

local function refuse_files(flags, line)
  for _, flag in ipairs(flags) do
    for _, option in ipairs(FILED) do
      if not flag:find("^%-[DU]") and (" " .. flag .. " "):find("[ =,]%-%-?" .. option .. "[ =]") then
        check.fail(line, "a script cannot give NVRTC the flag '%s', which reads or writes a file", flag)
      end
    end
  end
  return flags
end

---@return string[] flags, string[] folders
local function read_flags(given, script)
  local flags, folders, words, line = {}, {}, split_flags(given, script), script.lines.flags
  while #words > 0 do
    local word = table.remove(words, 1)
    local option, value = word:gsub("^%-I=?(.)", "-I=%1"):match("^([^=]*)=?(.*)$")
    if OPTIONS[option] then
      local apart = value == ""
      value = apart and (table.remove(words, 1) or check.fail(line, "%s needs a value", option)) or value
      add_option(flags, folders, option, value, apart, line)
    elseif not word:find("^%-O[23]$") then -- nvcc's are for host code; NVRTC always optimizes
      flags[#flags + 1] = word
    end
  end
  return flags, folders
end

---@param given table
---@param kernel table
---@param rest table
---@param script { lines: table<string, integer> }
return function(given, kernel, rest, script)
  local flags, folders = read_flags(given.flags, script)
  if given.compiler ~= nil and given.compiler ~= "nvrtc" and given.compiler ~= "nvcc" then
    check.fail(script.lines.compiler, 'compiler must be "nvrtc" or "nvcc", not %s', check.describe(given.compiler))
  end
  kernel.compiler = given.compiler == "nvcc" and "nvcc" or nil
  kernel.flags = (kernel.compiler and read_nvcc_flags or refuse_files)(flags, script.lines.flags)
  rest.include_paths = read_strings(given.include_paths, "include_paths", script, host.resolve)
  table.move(folders, 1, #folders, #rest.include_paths + 1, rest.include_paths)
end

-- The flags that a script may give nvcc. It has others that run programs or write files, and it hands
-- its arguments to a shell, so both the options and their values are listed.
local _, need = ...
local check = need("check")

local BOOLEAN, NUMBER = { "true", "false" }, { "%d+" }
local CACHING = { "ca", "cg", "cs", "cv", "lu", "wb", "wt" }

-- Each option's long name, its short one, and patterns for its value if it has one.
local NVCC = {
  { "use_fast_math", "use_fast_math" }, { "ftz", "ftz", BOOLEAN }, { "fmad", "fmad", BOOLEAN },
  { "prec-div", "prec-div", BOOLEAN }, { "prec-sqrt", "prec-sqrt", BOOLEAN },
  { "maxrregcount", "maxrregcount", NUMBER }, { "std", "std", { "c%+%+%d%d" } },
  { "restrict", "restrict" }, { "extra-device-vectorization", "extra-device-vectorization" },
  { "expt-relaxed-constexpr", "expt-relaxed-constexpr" }, { "extended-lambda", "extended-lambda" },
  { "expt-extended-lambda", "expt-extended-lambda" }, { "generate-line-info", "lineinfo" },
}
local PTXAS = {
  { "opt-level", "O", { "[0-3]" } }, { "maxrregcount", "maxrregcount", NUMBER }, { "fmad", "fmad", BOOLEAN },
  { "def-load-cache", "dlcm", CACHING }, { "def-store-cache", "dscm", CACHING },
  { "force-load-cache", "flcm", CACHING }, { "force-store-cache", "fscm", CACHING },
  { "allow-expensive-optimizations", "allow-expensive-optimizations", BOOLEAN },
  { "register-usage-level", "regUsageLevel", NUMBER }, { "verbose", "v" }, { "warn-on-spills", "warn-spills" },
}

-- These are about host code, linking or warnings, so a build's own command line can be pasted.
local IGNORED = { "^%-O%d$", "^%-[gw]$", "^%-m64$", "^%-l[%w_]+$", "^%-L." }

local function matches(text, patterns, form)
  for _, pattern in ipairs(patterns) do
    if text:find(form:format(pattern)) then
      return true
    end
  end
  return false
end

-- Takes an option and its value off `words`, and spells them as one word.
local function take_option(words, listed, whose, line)
  local word, names = table.remove(words, 1), {}
  local option, value = word:gsub("^%-O(%d)", "-O=%1"):match("^([^=]*)=?(.*)$")
  for i, row in ipairs(listed) do
    names[i] = "--" .. row[1]
    if option == names[i] or option == "-" .. row[2] then
      value = value == "" and row[3] and table.remove(words, 1) or value
      if not matches(value, row[3] or { "" }, "^%s$") then
        check.fail(line, "%s cannot take the value '%s'", option, value)
      end
      return row[3] and names[i] .. "=" .. value or names[i]
    end
  end
  check.fail(line, "a script cannot give %s the flag '%s'; it may give %s", whose, word,
    (listed == NVCC and "-D, -U, -I, -include, -arch, -Xptxas, " or "") .. table.concat(names, ", "))
end

local function read_macro(word, line)
  local name, rest = word:match("^%-[DU]([%a_][%w_]*)(.*)$")
  if not name or rest ~= "" and not (word:find("^%-D") and rest:find("^[=(]")) then
    check.fail(line, "'%s' does not name a macro", word)
  end
  return word
end

local MACROS = { ["--define-macro"] = "-D", ["--undefine-macro"] = "-U", ["-D"] = "-D", ["-U"] = "-U" }

--- Takes the flags as flags.lua has read them.
---@param words string[]
---@param line integer?
---@return string[]
return function(words, line)
  local flags = {}
  while #words > 0 do
    local option, value = words[1]:match("^([^=]*)=?(.*)$")
    local known = option == "--pre-include" or option == "-arch" or option == "--gpu-architecture"
    if MACROS[option] or option == "-Xptxas" or option == "--ptxas-options" then
      table.remove(words, 1)
      value = value == "" and table.remove(words, 1) or value
      flags[#flags + 1] = MACROS[option] and read_macro(MACROS[option] .. value, line)
        or "--ptxas-options=" .. take_option({ (value:gsub(" +", "=", 1)) }, PTXAS, "ptxas", line)
    elseif known or option:find("^%-[DU]") then
      flags[#flags + 1] = known and words[1] or read_macro(words[1], line)
      table.remove(words, 1)
    elseif option ~= "-lineinfo" and matches(words[1], IGNORED, "%s") then
      table.remove(words, 1)
    else
      flags[#flags + 1] = take_option(words, NVCC, "nvcc", line)
    end
  end
  return flags
end

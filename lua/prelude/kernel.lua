-- Reads the part of a script that says what is computed: all that makes up a kernel's definition.
local host, need = ...
local check, vocabulary, read_types = need("check"), need("vocabulary"), need("types")
local halo, shape, totals = need("halo"), need("shape"), need("totals")

local MAX_ARGUMENTS = 64

local function read_arguments(args, line)
  if not check.is_list(args) or #args == 0 or #args > MAX_ARGUMENTS then
    check.fail(line, "args must list from 1 to %d arguments, such as { output(\"c\", \"f32\") }", MAX_ARGUMENTS)
  end
  local seen, writes = {}, false
  for position, argument in ipairs(args) do
    if getmetatable(argument) ~= vocabulary.Argument then
      check.fail(line, "argument %d must come from input(), output(), inout(), scalar() or constant()", position)
    elseif seen[argument.name] then
      check.fail(argument.line, "two arguments are named '%s'", argument.name)
    end
    seen[argument.name] = true
    writes = writes or argument.role == "output" or argument.role == "inout"
  end
  if not writes then
    check.fail(line, "args has no output() or inout(), so there would be nothing to verify")
  end
  return args
end

-- CUDA from a string or a file, with the place that the compiler's errors should name.
local function read_code(code, key, script, line)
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

local function spell_number(number)
  if type(number) ~= "number" then
    return number
  elseif math.type(number) == "integer" then
    return number == math.mininteger and "INT64_MIN" or ("%d"):format(number)
  elseif number ~= number then
    return "NAN"
  elseif math.abs(number) == math.huge then
    return number > 0 and "INFINITY" or "-INFINITY"
  end
  return 1 / number == -math.huge and number == 0 and "-0.0" or ("%.17g"):format(number)
end

local function read_type(spelling, key, script)
  local line = script.lines[key]
  local element, lanes = check.ok(line, host.type(script.types[spelling] or check.text(spelling, key, line)))
  return lanes > 1 and ("%sx%d"):format(element, lanes) or element
end

-- Puts each of the generator's keys in the kernel, and lists them with their places.
local function read_keys(given, generator, kernel, script)
  local keyed = {}
  for _, key in ipairs(generator.keys) do
    local name, value = key.name, given[key.name]
    if value == nil and key.if_missing then
      check.fail(script.lines.template, "%s", key.if_missing)
    elseif value ~= nil and key.kind == "type" then
      kernel[name] = read_type(value, name, script)
      keyed[#keyed + 1] = { key = name, value = { text = kernel[name], file = script.path, line = script.lines[name] } }
    elseif value ~= nil and key.kind == "switch" then
      if type(value) ~= "boolean" then
        check.fail(script.lines[name], "%s must be true or false", name)
      end
      kernel[name] = value
      keyed[#keyed + 1] = { key = name, value = { text = tostring(value), file = script.path } }
    elseif value ~= nil and key.kind ~= "of_prelude" then
      kernel[name] = read_code(key.kind == "expression" and spell_number(value) or value, name, script)
      keyed[#keyed + 1] = { key = name, value = kernel[name] }
    end
  end
  return keyed
end

-- The totals' code joins that of the keys, under names such as "combine of t".
local function read_shaped(given, kernel, rest, script)
  shape.read(given, kernel, rest, script.lines)
  kernel.totals = given.totals ~= nil and totals.read(given, kernel, script, function(code, what, line)
    return read_code(spell_number(code), what, script, line)
  end) or nil
  totals.check_names(given, kernel, script.lines)
  for _, total in ipairs(kernel.totals or {}) do
    for _, part in ipairs({ "expression", "identity", "combine" }) do
      rest.keyed[#rest.keyed + 1] = total[part] and { key = ("%s of %s"):format(part, total.name), value = total[part] }
    end
  end
  for i, argument in ipairs(kernel.args) do
    halo.read(argument, rest.layouts[i], spell_number)
  end
  for _, keyed in ipairs(rest.keyed) do
    if keyed.key == "body" or keyed.key == "before" or keyed.key:find("^expression") then
      halo.check(keyed.value, kernel.args, rest.layouts)
    end
  end
end

local function read_template(given, kernel, script)
  kernel.size_multiple, kernel.reference = 1, "naive"
  if given.reference and type(given.reference) ~= "function" then
    kernel.reference_source = read_code(given.reference, "reference", script)
  end
end

local function read_launch(launch, what, line)
  if type(launch) ~= "function" and type(launch) ~= "table" then
    check.fail(line, "%s needs a launch, such as launch = { block = { 256 } } or a function that returns one", what)
  end
  return launch
end

local function read_reference_kernel(reference, kernel, script)
  local line = script.lines.reference or script.lines.source
  if type(reference) ~= "table" then
    check.fail(line, "a kernel of your own needs a reference to be checked against: { kernel = ..., launch = ... }, "
      .. "a Lua function, or false to go unverified")
  end
  check.known_keys(reference, "key of reference", { "kernel", "launch", "source" }, line)
  kernel.reference = "kernel"
  kernel.reference_kernel = check.text(reference.kernel, "reference.kernel", line)
  kernel.reference_launch = read_launch(reference.launch, "the reference", line)
  kernel.reference_source = read_code(reference.source, "reference", script)
  if kernel.reference_kernel == kernel.kernel and not kernel.reference_source then
    check.fail(line, "the reference cannot be the kernel that is tuned, which would vouch for itself")
  end
end

local function read_own(given, kernel, script)
  local lines = script.lines
  if type(given.source) == "string" and given.source:find("^%S+%.cuh?$") then
    check.fail(lines.source, "source is the code itself; for a file write source = file(\"%s\")", given.source)
  end
  kernel.kernel = check.text(given.kernel or given.name, "kernel", lines.kernel)
  kernel.launch = read_launch(given.launch, "a kernel of your own", lines.launch or lines.source)
  if given.any_size ~= nil and type(given.any_size) ~= "boolean" then
    check.fail(lines.any_size, "any_size must be true or false")
  end
  kernel.size_multiple = given.any_size and 1 or 0
  if given.size_multiple ~= nil then
    kernel.size_multiple = check.whole(given.size_multiple, 1, "size_multiple", lines.size_multiple)
  end
  if given.reference ~= false and type(given.reference) ~= "function" then
    read_reference_kernel(given.reference, kernel, script)
  end
end

-- Gives the arguments the types of this job's combination.
local function bind_types(given, kernel, script)
  local aliases, bindings, combinations = read_types(given, script.lines, script.wanted, script.combination)
  script.types = {}
  for _, alias in ipairs(aliases) do
    script.types[alias.name] = alias.spelling
  end
  for _, argument in ipairs(kernel.args) do
    vocabulary.resolve(argument, script.types[argument.variable] or argument.variable)
  end
  kernel.types = #aliases > 0 and bindings or nil
  return { aliases = aliases, bindings = bindings, combinations = combinations }
end

--- The kernel is the definition. The rest is for the job alone.
---@param given table
---@param generator { name: string, wraps_kernel: boolean, keys: table[] }
---@param script { path: string, source: string, lines: table<string, integer>, wanted: string?, combination: integer }
---@return table kernel, table rest
return function(given, generator, script)
  local kernel = { kind = generator.name, args = read_arguments(given.args, script.lines.args) }
  local rest = bind_types(given, kernel, script)
  local flags, folders = read_flags(given.flags, script)
  kernel.flags = flags
  rest.keyed = read_keys(given, generator, kernel, script)
  if given.dims ~= nil then
    read_shaped(given, kernel, rest, script)
  else
    shape.forbid(kernel.args)
  end
  local read_kind = generator.wraps_kernel and read_own or read_template
  read_kind(given, kernel, script)
  if given.reference == false then
    kernel.reference = "none"
  elseif type(given.reference) == "function" then
    kernel.reference, kernel.reference_function = "function", given.reference
  end
  rest.include_paths = read_strings(given.include_paths, "include_paths", script, host.resolve)
  table.move(folders, 1, #folders, #rest.include_paths + 1, rest.include_paths)
  return kernel, rest
end

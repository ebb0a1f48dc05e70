-- Reads the part of a script that says what is computed: all that makes up a kernel's definition.
local host, need = ...
local check, vocabulary = need("check"), need("vocabulary")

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
local function read_code(code, key, script)
  if code == nil then
    return nil
  elseif getmetatable(code) == vocabulary.File then
    return { text = check.text(tostring(code), code.path, code.line), file = code.path, line = 1 }
  end
  local line = script.lines[key]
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
local function read_flags(given, script)
  local flags, line = {}, script.lines.flags
  local joined = table.concat(read_strings(given, "flags", script), "\n"):gsub("%s+(%-%-?%a)", "\n%1")
  for flag in ("\n" .. joined):gsub("\n(%-[DU])%s+", "\n%1"):gmatch("%S[^\n]*") do
    if flag:find("^%-I") or flag:find("^%-%-include%-path") then
      check.fail(line, "put the folder of %s in include_paths, so that its headers are tracked", flag)
    elseif flag:find("^%-include") or flag:find("^%-%-pre%-include") then
      check.fail(line, "replace %s with an #include in the source, so that the header is tracked", flag)
    elseif not flag:find("^%-O[23]$") then -- nvcc's are for host code; NVRTC always optimizes
      flags[#flags + 1] = flag
    end
  end
  return flags
end

local function spell_identity(identity)
  if type(identity) ~= "number" then
    return identity
  elseif math.abs(identity) == math.huge then
    return identity > 0 and "INFINITY" or "-INFINITY"
  end
  return math.type(identity) == "integer" and ("%d"):format(identity) or ("%.17g"):format(identity)
end

local function read_reduction(given, kernel, script)
  local lines = script.lines
  if given.identity == nil or given.combine == nil then
    check.fail(lines.template, "a reduction needs identity and combine, such as identity = 0, combine = \"lhs + rhs\"")
  end
  kernel.identity = read_code(spell_identity(given.identity), "identity", script)
  kernel.combine = read_code(given.combine, "combine", script)
  kernel.finish = read_code(given.finish, "finish", script)
  if not kernel.combine.text:find("lhs") or not kernel.combine.text:find("rhs") then
    check.fail(lines.combine, "combine must be an expression in both lhs and rhs, such as \"lhs + rhs\"")
  end
  if given.accumulator ~= nil then
    local spelling = check.text(given.accumulator, "accumulator", lines.accumulator)
    local element, lanes, bytes = check.ok(lines.accumulator, host.type(spelling))
    if lanes > 1 or bytes < 4 then
      check.fail(lines.accumulator, "the accumulator must be a plain type of 32 or 64 bits")
    end
    kernel.accumulator = element
  end
end

local function read_template(given, kernel, script)
  if given.body == nil then
    check.fail(script.lines.template, "a template needs a body, such as body = \"c = a + b;\"")
  end
  kernel.body = read_code(given.body, "body", script)
  kernel.helpers = read_code(given.helpers, "helpers", script)
  kernel.size_multiple, kernel.reference = 1, "naive"
  if given.reference and type(given.reference) ~= "function" then
    kernel.reference_source = read_code(given.reference, "reference", script)
  end
  if kernel.kind == "reduce" then
    read_reduction(given, kernel, script)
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
  kernel.source = read_code(given.source, "source", script)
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

---@param given table
---@param kind string
---@param script { path: string, source: string, lines: table<string, integer> }
---@return table kernel, string[] include_paths
return function(given, kind, script)
  local kernel = { kind = kind, args = read_arguments(given.args, script.lines.args) }
  kernel.flags = read_flags(given.flags, script)
  local read_kind = kind == "own" and read_own or read_template
  read_kind(given, kernel, script)
  if given.reference == false then
    kernel.reference = "none"
  elseif type(given.reference) == "function" then
    kernel.reference, kernel.reference_function = "function", given.reference
  end
  return kernel, read_strings(given.include_paths, "include_paths", script, host.resolve)
end

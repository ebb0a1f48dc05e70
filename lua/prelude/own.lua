-- Reads the keys of a script that brings its own kernel.
local _, need = ...
local check, vocabulary, read_code = need("check"), need("vocabulary"), need("code")
local arguments, steps, space = need("arguments"), need("steps"), need("space")

local function read_function(given, key, example, lines)
  if given[key] ~= nil and type(given[key]) ~= "function" then
    check.fail(lines[key], "%s must be a function, such as %s", key, example)
  end
  return given[key]
end

local function read_multiple(given, lines)
  local multiple, line = given.size_multiple, lines.size_multiple
  local any_size = check.switch(given.any_size, "any_size", lines.any_size)
  if multiple == nil then
    return any_size and 1 or 0
  elseif type(multiple) ~= "table" then
    return check.whole(multiple, 1, "size_multiple", line)
  elseif not check.is_list(multiple) or #multiple < 1 or #multiple > 3 then
    check.fail(line, "size_multiple must be a number, or a list with one for each dimension, such as { 1, 8 }")
  end
  local list = {}
  for d = 1, 3 do
    list[d] = check.whole(multiple[d] or 1, 1, "each of size_multiple", line)
  end
  return list
end

-- A parameter that it leaves out has its first value.
local function read_config(config, given, lines)
  local line, whole, lists = lines.reference, {}, {}
  for _, axis in ipairs(space.read_axes(given.space, lines) or {}) do
    whole[axis.name] = axis.values[1]
  end
  if type(config) ~= "table" then
    check.fail(line, "the reference's config must be a table, such as { BLOCK = 64 }")
  end
  check.known_keys(config, "parameter", check.keys(whole), line)
  for name, value in pairs(config) do
    lists[name] = { value }
  end
  for _, axis in ipairs(space.read_axes(lists, { space = line })) do
    local value = axis.values[1]
    whole[axis.name] = math.type(whole[axis.name]) == "float" and math.type(value) and value + 0.0 or value
  end
  return setmetatable(whole, vocabulary.Named)
end

local function read_answers(outputs, kernel, line)
  local answers, names = {}, {}
  for _, argument in ipairs(kernel.args) do
    local fill, written = argument.fill, argument.role == "output" or argument.role == "inout"
    if fill and argument.role ~= "output" and fill.low ~= fill.high then
      check.fail(argument.line, "'%s' is random, so no stored output can be right for it; give it the fill that "
        .. "they were made from", argument.name)
    elseif written and (type(outputs) ~= "table" or outputs[argument.name] == nil) then
      check.fail(line, "the reference's outputs need one for '%s', as in { %s = file(\"%s.npy\") }", argument.name,
        argument.name, argument.name)
    elseif written then
      names[#names + 1] = argument.name
      answers[argument.name] = vocabulary.read_answer(outputs[argument.name], argument, line)
    end
    if written and answers[argument.name].path and kernel.size_multiple ~= 0 then
      check.fail(line, "a file of outputs checks only its own size; remove any_size and size_multiple")
    end
  end
  check.known_keys(outputs, "output", names, line)
  return setmetatable(answers, vocabulary.Named)
end

local function read_reference_kernel(reference, kernel, own, script)
  local line = script.lines.reference
  local one = { kernel = reference.kernel, launch = reference.launch, args = reference.args }
  if not reference.steps then
    check.text(reference.kernel, "reference.kernel", line)
  elseif next(one) then
    check.fail(line, "a reference with steps has its kernel, launch and args in each of them")
  end
  own.reference_steps = steps.read(reference.steps or { one }, { named = own.named, types = script.types,
    usual = steps.usual_args(own.items, true), what = "the reference", line = line })
  kernel.reference_kernel, kernel.reference_launch = reference.kernel, reference.launch
  kernel.reference_args, kernel.reference_steps = reference.args, reference.steps
  kernel.reference_source = read_code(reference.source, "reference", script)
  local same = #own.reference_steps == #own.steps and not kernel.reference_source
  for i, step in ipairs(own.steps) do
    same = same and own.reference_steps[i].kernel == step.kernel
  end
  if same then
    check.fail(line, "the reference cannot be the kernel that is tuned, which would vouch for itself; to trust one "
      .. "config of it, write reference = { config = { ... } }")
  end
end

local function read_reference(given, kernel, own, script)
  local reference, line = given.reference, script.lines.reference or script.lines.source
  if type(reference) ~= "table" then
    check.fail(line, "a kernel of your own needs a reference to be checked against: { kernel = ..., launch = ... }, "
      .. "{ config = ... }, { outputs = ... }, a Lua function, or false to go unverified")
  end
  local known = { "kernel", "launch", "args", "steps", "source", "config", "outputs" }
  check.known_keys(reference, "key of reference", known, line)
  if (reference.config ~= nil or reference.outputs ~= nil) and #check.keys(reference) > 1 then
    check.fail(line, "a reference with %s has no other key", reference.config ~= nil and "a config" or "outputs")
  end
  kernel.reference = reference.outputs ~= nil and "stored" or "kernel"
  if reference.outputs ~= nil then
    kernel.answers = read_answers(reference.outputs, kernel, line)
  elseif reference.config ~= nil then
    kernel.reference_config, own.reference_steps = read_config(reference.config, given, script.lines), own.steps
  else
    read_reference_kernel(reference, kernel, own, script)
  end
end

local function read_steps(given, kernel, own, script)
  local lines = script.lines
  if given.steps == nil then
    kernel.kernel, kernel.launch = check.text(given.kernel or given.name, "kernel", lines.kernel), given.launch
  elseif given.kernel ~= nil or given.launch ~= nil then
    check.fail(lines.steps, "with steps, the kernel and the launch go in each of them")
  end
  kernel.steps = given.steps
  own.steps = steps.read(given.steps or { { kernel = kernel.kernel, launch = kernel.launch } }, {
    named = own.named, types = script.types, usual = steps.usual_args(own.items, false),
    what = "a kernel of your own", line = given.steps and lines.steps or lines.launch or lines.source })
end

-- A struct by the names of its fields, so that the definition is the same for all their types.
local function outline(item)
  local fields = { align = item.align }
  for i, field in ipairs(item.fields or {}) do
    fields[i] = outline(field)
  end
  return item.fields and fields or item.kind and item or item.name
end

--- What is no part of the definition, or follows from it, goes in `rest.own`.
return function(given, kernel, rest, script)
  local own, lines, outlines = rest.own, script.lines, {}
  if type(given.source) == "string" and given.source:find("^%S+%.cuh?$") then
    check.fail(lines.source, "source is the code itself; for a file write source = file(\"%s\")", given.source)
  end
  for i, item in ipairs(own.items) do
    outlines[i], kernel.items = outline(item), item.kind and outlines or kernel.items
  end
  own.named = steps.catalogue(own.items, kernel.args, script.types)
  own.places, own.struct_bytes = arguments.place_fields(own.items)
  read_steps(given, kernel, own, script)
  kernel.size_multiple = read_multiple(given, lines)
  kernel.defines = read_function(given, "defines", "function(p) return { BLOCK = p.block } end", lines)
  kernel.verify = read_function(given, "verify", "function(got, want) return got.y[0] == want.y[0] end", lines)
  own.bytes = read_function(given, "bytes", "function(n) return 8 * n end", lines)
  if given.reference ~= false and type(given.reference) ~= "function" then
    read_reference(given, kernel, own, script)
  elseif kernel.verify and not given.reference then
    check.fail(lines.verify, "verify compares with a reference, so that cannot be false")
  end
end

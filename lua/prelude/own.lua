-- Reads the keys of a script that brings its own kernel.
local _, need = ...
local check, read_code = need("check"), need("code")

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

return function(given, kernel, script)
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

-- Runs a script in the sandbox and returns its job, checked and in one form, for lua/job.c to copy.
local host, need = ...
local check, tokens, sandbox, space = need("check"), need("tokens"), need("sandbox"), need("space")
local read_kernel, fingerprint, make_calls = need("kernel"), need("fingerprint"), need("calls")

local function words(text)
  local list = {}
  for word in text:gmatch("%S+") do
    list[#list + 1] = word
  end
  return list
end

local COMMON = "name args sizes space constraint reference flags "
local KEYS = {
  map = words(COMMON .. "template body helpers"),
  reduce = words(COMMON .. "template body helpers identity combine finish accumulator"),
  own = words(COMMON .. "source kernel launch include_paths any_size size_multiple"),
}
local ALL_KEYS = words(table.concat(KEYS.reduce, " ") .. " source kernel launch include_paths any_size size_multiple")

local function read_kind(given, lines)
  check.known_keys(given, "key", ALL_KEYS, nil, lines)
  if (given.template == nil) == (given.source == nil) then
    check.fail(lines.template or lines.name, "a script needs either template = \"map\" (or \"reduce\") with a body, "
      .. "or the source of a kernel of your own")
  elseif given.template ~= nil and given.template ~= "map" and given.template ~= "reduce" then
    check.fail(lines.template, "unknown template %s; choose from map, reduce", check.describe(given.template))
  end
  local kind = given.template or "own"
  local allowed = " " .. table.concat(KEYS[kind], " ") .. " "
  for _, key in ipairs(check.keys(given)) do
    if not allowed:find(" " .. key .. " ", 1, true) then
      local user = kind == "own" and "a kernel of your own" or ("the %s template"):format(kind)
      check.fail(lines[key], "'%s' means nothing to %s; remove it", key, user)
    end
  end
  return kind
end

local function read_name(name, line)
  if name == nil then
    check.fail(line, "the script needs a name to store its results under, such as name = \"vadd\"")
  elseif check.text(name, "name", line):find("%c") or not utf8.len(name) then
    check.fail(line, "name must be one line of UTF-8")
  end
  return name
end

local function read_options(definitions, source)
  local options, truths = {}, { ["true"] = true, ["false"] = false }
  for _, definition in ipairs(definitions) do
    local key, text = definition:match("^([^=]+)=(.*)$")
    if not key then
      error(("-D takes key=value, not '%s'"):format(definition), 0)
    end
    if not source:find(key, 1, true) then
      host.print(("gridtune: the script never mentions options.%s; for a CUDA macro, use its flags"):format(key))
    end
    options[key] = tonumber(text) or text
    if truths[text] ~= nil then
      options[key] = truths[text]
    end
  end
  return options
end

local function run_script(script)
  local chunk, complaint = load(script.source, "=script", "t", script.globals)
  if not chunk then
    local line = tokens.early_close(script.tokens)
    if line then
      check.fail(line, "this ]] ends the string early; put code that has a ]] in it between [=[ and ]=]")
    end
    error(complaint, 0)
  end
  math.randomseed(0)
  local given = chunk()
  if type(given) ~= "table" then
    local last = script.tokens[#script.tokens]
    check.fail(last and last.line, "the script must end by returning a table: return { name = ..., ... }")
  end
  return given
end

local function load_job(path, source, definitions)
  source = source:gsub("^#[^\n]*", "")
  local script = { path = path, source = source, options = read_options(definitions, source) }
  script.globals, script.tokens = sandbox.new(script.options), tokens.split(script.source)
  local given = run_script(script)
  space.check_spelling(tokens.of_key(script.tokens, "sizes"))
  local lines = tokens.key_lines(script.tokens)
  script.lines = lines
  local kernel, include_paths = read_kernel(given, read_kind(given, lines), script)
  kernel.name = read_name(given.name, lines.name)
  if given.constraint ~= nil and type(given.constraint) ~= "function" then
    check.fail(lines.constraint, "constraint must be a function, such as function(p) return p.block_size > 64 end")
  end
  return setmetatable({
    include_paths = include_paths,
    sizes = space.read_sizes(given.sizes, lines.sizes),
    axes = space.read_axes(given.space, lines),
    constrained = given.constraint ~= nil,
    fingerprint = fingerprint(kernel, script),
    calls = make_calls(kernel, given.constraint, lines),
  }, { __index = kernel })
end

string.dump = nil -- luacheck: ignore 122
getmetatable("").__metatable = false

return { load_job = load_job, explain = need("explain") }

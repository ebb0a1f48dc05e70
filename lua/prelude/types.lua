-- Reads a script's `types`, and picks the combination of them that this job is for.
local host, need = ...
local check = need("check")

local MAX_COMBINATIONS = 256

local function spell(element, lanes)
  return lanes > 1 and ("%sx%d"):format(element, lanes) or element
end

local function read_choices(name, list, line)
  list = type(list) == "string" and { list } or list
  if host.type(check.identifier(name, "the name of a type", line)) then
    check.fail(line, "'%s' is a type already; give it a name such as T", name)
  elseif not check.is_list(list) or #list == 0 then
    check.fail(line, "%s must list types, as in { \"f16\", \"bf16\" }", name)
  end
  local choices, seen = {}, {}
  for i, spelling in ipairs(list) do
    local element, lanes = check.ok(line, host.type(check.text(spelling, "each type of " .. name, line)))
    choices[i] = { name = name, type = element, lanes = lanes, spelling = spell(element, lanes) }
    if seen[choices[i].spelling] then
      check.fail(line, "%s lists %s twice", name, choices[i].spelling)
    end
    seen[choices[i].spelling] = true
  end
  return choices
end

-- The first name changes slowest, and each list counts from its start.
local function combine(types, line)
  local combinations = { {} }
  for _, name in ipairs(check.keys(types)) do
    local choices, longer = read_choices(name, types[name], line), {}
    for _, combination in ipairs(combinations) do
      for _, choice in ipairs(choices) do
        longer[#longer + 1] = { table.unpack(combination) }
        table.insert(longer[#longer], choice)
      end
    end
    combinations = longer
    if #combinations > MAX_COMBINATIONS then
      check.fail(line, "types has more than the limit of %d combinations", MAX_COMBINATIONS)
    end
  end
  return combinations
end

local function bindings_of(aliases)
  local parts = {}
  for i, alias in ipairs(aliases) do
    parts[i] = alias.name .. "=" .. alias.spelling
  end
  return table.concat(parts, ",")
end

-- The types that `wanted` may name: the script's own, and its arguments'.
local function types_by_name(aliases, args)
  local named, of_arguments = {}, {}
  for _, alias in ipairs(aliases) do
    named[alias.name] = alias.spelling
  end
  for _, argument in ipairs(args) do
    of_arguments[argument.name] = named[argument.variable] or argument.type and spell(argument.type, argument.lanes)
  end
  return setmetatable(named, { __index = of_arguments })
end

local function is_wanted(aliases, args, wanted)
  local named, matches = types_by_name(aliases, args), true
  for item in wanted:gmatch("[^,]+") do
    local name, spelling = item:match("^%s*([%w_]+)%s*=%s*(.-)%s*$")
    if not name then
      error(("write types like T=f16 or T=f16,U=f32, not '%s'"):format(wanted), 0)
    elseif not named[name] then
      error(("--types names '%s', which is neither one of the script's types nor an argument"):format(name), 0)
    end
    local element, lanes = host.type(spelling)
    matches = spell(element or error("--types: " .. lanes, 0), lanes) == named[name] and matches
  end
  return matches
end

local function check_names(given, lines)
  for name in pairs(given.types) do
    local used = false
    for _, argument in ipairs(given.args) do
      used = used or argument.variable == name
      if argument.name == name then
        check.fail(argument.line, "'%s' is both an argument and a type; rename one", name)
      end
    end
    if type(given.space) == "table" and given.space[name] ~= nil then
      check.fail(lines.space, "'%s' is both a type and a parameter; rename one", name)
    elseif not used then -- its combinations would have one signature, and displace each other
      check.fail(lines.types, "no argument has the type %s; to choose a type by speed, put it in space", name)
    end
  end
end

---@param given table the script's, whose args are checked
---@param lines table<string, integer>
---@param wanted string? as --types has it
---@param position integer among the combinations that are wanted
---@return table[] aliases, string bindings, integer combinations
return function(given, lines, wanted, position)
  if given.types ~= nil and (type(given.types) ~= "table" or given.types[1] ~= nil) then
    check.fail(lines.types, "types must name each list, as in { T = { \"f16\", \"bf16\" } }")
  end
  local all, kept = combine(given.types or {}, lines.types), {}
  if given.types then
    check_names(given, lines)
  end
  for _, aliases in ipairs(all) do
    kept[#kept + 1] = is_wanted(aliases, given.args, wanted or "") and aliases or nil
  end
  if #kept == 0 then
    for i, aliases in ipairs(all) do
      all[i] = bindings_of(aliases)
    end
    local others = given.types and "; it has " .. table.concat(all, " and ") or ""
    error(("the script has no types %s%s"):format(wanted, others), 0)
  end
  return kept[position], bindings_of(kept[position]), #kept
end

-- Turns the steps of a script's own kernel into the plan of tuner/model/contract.h, at one config and size.
local host, need = ...
local check, monomial, plan_map = need("check"), need("monomial"), need("tensor_map")
local plan = {}

local LAUNCH_KEYS = { "block", "tile", "grid", "max_blocks", "waves", "shared", "cluster", "cooperative" }
local MAX_ARGUMENTS, MAX_STRIDING_BLOCKS, MAX_DIM_GROUPS, MAX_BLOCKS_PER_SM = 64, 65536, 5, 32

local function read_dims(value, least, what, line)
  local dims = type(value) == "table" and value or { value }
  if not check.is_list(dims) or #dims < 1 or #dims > 3 then
    check.fail(line, "%s must be a number or a list of up to three", what)
  end
  local result = {}
  for d = 1, 3 do
    result[d] = check.whole(dims[d] == nil and 1 or dims[d], least, what, line)
  end
  return result
end

-- A script counts blocks, where a step counts clusters.
local function join_clusters(step, launch, line)
  local cluster, tile = read_dims(launch.cluster, 1, "cluster", line), {}
  if launch.waves then
    check.fail(line, "a launch with a cluster takes max_blocks, not waves")
  end
  for d = 1, 3 do
    tile[d] = step.tile[d] * cluster[d]
  end
  step.max_blocks = step.max_blocks and math.max(step.max_blocks // cluster[1], 1)
  step.cluster, step.tile = cluster[1] * cluster[2] * cluster[3] > 1 and cluster or nil, tile
end

-- The buffers are known to suffice only for the grid that was verified, so a larger GPU gets no more.
-- Tuning lowers this cap to what the GPU really holds.
local function bound_waves(step, device)
  local threads = step.block[1] * step.block[2] * step.block[3]
  local resident = device.sm_count * math.min(device.threads_per_sm // math.max(threads, 1), MAX_BLOCKS_PER_SM)
  local blocks = math.min(step.waves, MAX_STRIDING_BLOCKS) * resident
  step.bounded, step.max_blocks = 1, blocks > 0 and math.min(blocks, MAX_STRIDING_BLOCKS) or MAX_STRIDING_BLOCKS
end

--- One struct step.
---@param launch table|function
---@param line integer?
---@return table
function plan.step(launch, line, ...)
  line = type(launch) == "function" and debug.getinfo(launch, "S").linedefined or line
  launch = check.evaluate(launch, ...)
  if type(launch) ~= "table" or launch.block == nil then
    check.fail(line, "launch must give a table with a block, such as { block = { 256 } }")
  end
  check.known_keys(launch, "key of a launch", LAUNCH_KEYS, line)
  local block = read_dims(launch.block, 1, "block", line)
  local step = {
    block = block,
    covers = { 1, 2, 4 },
    tile = launch.tile and read_dims(launch.tile, 1, "tile", line) or block,
    grid = launch.grid and read_dims(launch.grid, 0, "grid", line),
    max_blocks = launch.max_blocks and check.whole(launch.max_blocks, 1, "max_blocks", line),
    waves = launch.waves and check.whole(launch.waves, 1, "waves", line),
    shared = launch.shared and check.whole(launch.shared, 0, "shared", line),
    cooperative = check.switch(launch.cooperative, "cooperative", line) and 1 or nil,
  }
  if step.waves and (step.max_blocks or step.grid) then
    check.fail(line, "a launch has only one of grid, max_blocks and waves")
  elseif launch.cluster then
    join_clusters(step, launch, line)
  elseif step.cooperative and not (step.max_blocks or step.grid) then
    step.waves = step.waves or 1
  end
  if step.grid and step.grid[1] == 0 then -- empty, yet explicit
    step.grid = { 1, 0, 1 }
  end
  return step
end

-- The most blocks that a step has at up to this size, and whether a larger size may have more.
local function most_blocks(step, size)
  local blocks, grows = 1, false
  for d = 1, 3 do
    local cap = d == 1 and step.max_blocks
    local tiles = (cap or (size[d] + step.tile[d] - 1) // step.tile[d]) * (step.cluster and step.cluster[d] or 1)
    blocks = blocks * (step.grid and step.grid[d] or tiles)
    grows = grows or not (step.grid or cap or (d > 1 and size[2] * size[3] == 1))
  end
  return blocks, grows
end

-- Whether the function asks for more than `count` at some smaller size, as where it switches methods.
local function falls(compute, count, p, size)
  for d = 1, 3 do
    local smaller = { size[1], size[2], size[3], p }
    while smaller[d] > 1 do
      smaller[d] = smaller[d] - (smaller[d] + 7) // 8
      local ok, needed = pcall(compute, table.unpack(smaller))
      if ok and type(needed) == "number" and needed > count then
        return true
      end
    end
  end
end

-- The library allocates a workspace once, so a buffer that grows bounds the sizes.
-- Returns its bytes, and those for each block.
local function scratch_bytes(parameter, result, p, size)
  local item, bytes = parameter.item, parameter.lanes * select(3, host.type(parameter.type))
  local count, grows, each = item.options.count, true, nil
  if item.options.per_block then
    each = check.evaluate(item.options.per_block, p)
    each = check.whole(each, 1, ("the per_block of '%s'"):format(item.name), item.line)
    count, grows = most_blocks(result.steps[1], size)
  elseif type(count) == "function" then
    count = count(size[1], size[2], size[3], p)
  else
    count, grows = count or size[1] * size[2] * size[3], not count
  end
  result.domain.sizes.most = grows and size or result.domain.sizes.most
  count = check.whole(count, 1, ("the count of '%s'"):format(item.name), item.line)
  if type(item.options.count) == "function" and falls(item.options.count, count, p, size) then
    result.domain.tied = 1
  end
  local total = (count + 0.0) * (each or 1) * bytes -- a float cannot wrap around
  return check.whole(total, 1, ("the bytes of '%s'"):format(item.name), item.line), (each or 0) * bytes
end

-- Leaves out the sizes at which a scalar of a step's own is too large for its type.
local function keep_fitting(term, factor, dims, domain)
  local bits = 8 * select(3, host.type(term.type)) - (term.type:find("^i") and 1 or 0)
  if bits < 63 and dims ~= 0 and factor ~= 0 then
    domain.stretches[#domain.stretches + 1] = { dims = dims, most = math.max(((1 << bits) - 1) // math.abs(factor), 1) }
    domain.tied = #domain.stretches > MAX_DIM_GROUPS and 1 or domain.tied
  end
end

local function plan_term(term, size, domain)
  local value, dims, factor = check.evaluate(term.value, table.unpack(size)), 0, nil
  local bits = host.bits(term.type, value)
    or check.fail(term.line, "the function gives %s for %s, which is no %s", check.describe(value), term.name,
      term.type)
  if type(term.value) == "function" then
    dims, factor = monomial.find(term.value, size, value)
    factor = term.type:find("^[iu]%d") and dims and math.tointeger(factor)
    domain.tied = not factor and dims ~= 0 and 1 or domain.tied
  end
  if not factor then
    return monomial.term(bits, 0)
  end
  keep_fitting(term, factor, dims, domain)
  return monomial.term(factor, dims)
end

local function tie_if_branching(domain, script, compute)
  domain.tied = monomial.may_branch(compute, script) and 1 or domain.tied
end

local function wire(steps, result, own, p, size)
  local wiring = { counts = {}, taken = {}, scratch = {}, per_block = {}, zeroed = 0, terms = {}, maps = {} }
  local used = {}
  for i, step in ipairs(steps) do
    wiring.counts[i] = #step.parameters
    for _, parameter in ipairs(step.parameters) do
      local kind, which = parameter.item and parameter.item.kind, parameter.which
      local list = kind == "scratch" and wiring.scratch or kind == "tensor_map" and wiring.maps
      if kind == "scratch" and not used[parameter] then
        wiring.zeroed = wiring.zeroed | (parameter.item.options.zeroed and 1 << #list or 0)
        list[#list + 1], wiring.per_block[#list + 1] = scratch_bytes(parameter, result, p, size)
      elseif list and not used[parameter] then
        local array = own.named[parameter.item.options.of]
        local count = check.evaluate(array.count or size[1] * size[2] * size[3], table.unpack(size))
        list[#list + 1] =
          plan_map(parameter.item, { argument = array, passed = array.which, count = count }, p, size, result.domain)
        tie_if_branching(result.domain, own.script, parameter.item.options.shape)
        tie_if_branching(result.domain, own.script, parameter.item.options.strides)
      end
      used[parameter] = used[parameter] or list and #list - 1 or which
      wiring.taken[#wiring.taken + 1] = parameter.source * MAX_ARGUMENTS + used[parameter]
    end
  end
  for i, term in ipairs(steps.terms) do
    wiring.terms[i] = plan_term(term, size, result.domain)
    tie_if_branching(result.domain, own.script, term.value)
  end
  result.wired, result.wiring = 1, wiring
end

--- A grid ties the plan to its size, but for that of a later step whose launch does not read the size.
---@param steps table[] from steps.lua; each may have `watched`, from watch.lua
---@param own { named: table }
---@return table
function plan.whole(steps, own, p, device, nx, ny, nz)
  local result = { step_count = #steps, steps = {}, domain = { sizes = { multiple = {} }, stretches = {} } }
  for i, given in ipairs(steps) do
    local step, read = plan.step(given.launch, steps.line, p, device, nx, ny, nz), {}
    if step.waves then
      bound_waves(step, device)
    end
    if step.grid and i > 1 and given.watched then
      given.watched(read, p, device, nx, ny, nz)
    end
    result.domain.tied = step.grid and (i == 1 or read.size) and 1 or result.domain.tied
    result.steps[i], step.entry = step, i - 1
  end
  if steps.wired then
    wire(steps, result, own, p, { nx, ny, nz })
  end
  return result
end

return plan

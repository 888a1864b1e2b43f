-- `buffer` and `kernel`. Buffers and tickets are entities, and a kernel's handle is only its key.
-- The world tries each order on a draft first, so a mistake raises here and a script reads its own
-- writes.
local arrays = require "arrays"
local built_in = require "built_in"
local check = require "check"
local entities = require "entities"
local faults = require "faults"
local handles = require "handles"
local host = require "host"
local kernel = require "kernel"
local memory = require "memory"
local msgpack = require "msgpack"
local named = require "named"
local run = require "run"
local shelves = require "shelves"
local tables = require "tables"

---Numbers in the world, for kernels. Like any entity, it ends with its scene.
---@class Buffer: Entity

---A dispatch that has not landed yet.
---@class Ticket: Entity

---A `__global__` function. It may be kept at the top of a file, or in `game` or `state`.
---@class Kernel

---@alias Dtype "float32"|"float64"|"int32"|"uint32"|"bool"

---How a kernel is launched. With no `grid`, it has enough blocks for `threads`.
---@class Launch
---@field threads? integer|integer[] By default, one for each row of the columns
---@field grid? integer|integer[]
---@field block? integer|integer[]
---@field shared_bytes? integer For an `extern __shared__` array
---@field budget? integer In steps
---@field delay? integer In how many ticks it lands, by default 1
---@field event? string Emitted when it lands
---@field over? ComponentName|ComponentName[] What else the columns' entities must have
---@field without? ComponentName|ComponentName[]

local ids = handles.ids

local buffer, api = {}, {}
local handle_of, key_of = named.kind("kernel", {})

local LAUNCH = arrays.set("threads grid block shared_bytes budget delay event over without")
local PART = arrays.set("at count stale")
-- A table takes 16 bytes a number, and half as much again while it grows.
local DOWNLOAD_MAX = host.memory_kb_max * 1024 // 32

-- How many of this request's orders the world's draft has taken.
local drafted = 0

local function question(fields)
  fields.drafted, fields.is_tick = drafted, run.phase == "tick"
  return fields
end

local function ask(name, fields)
  return kernel.inquire("compute." .. name, question(fields))
end

local function try(order, fields)
  ask("trial", { order = order, fields = fields, place = fields.launch and run.place() })
  drafted = drafted + 1
end

local function give(order, fields)
  try(order, fields)
  kernel.call("", order, fields)
end

-- Gives an order about a new entity with that tag, which is spawned only if the order is sound.
local function give_new(tag, order, fields)
  built_in.need(tag)
  fields.entity = ids[entities.upcoming(1)[1]]
  try(order, fields)
  local handle = entities.spawn({ [tag] = {} })
  kernel.call("", order, fields)
  return handle
end

local function living(value)
  if not ids[value] then check.refuse(value, "the buffer", "what buffer.create gave") end
  if not value:alive() then
    faults.raise("stale buffer handle: it was freed, or its scene has ended. To outlast a scene, "
      .. "give it to scene.keep.")
  end
  if not built_in.has(value, "ComputeBuffer") then faults.raise("%s is not a buffer", value) end
  return value
end

local function offset(at)
  return at ~= nil and check.integer(at, "`at`", 0, math.maxinteger) or nil
end

local function send(handle, data, count, at)
  local asked = msgpack.encode(question { entity = ids[handle], at = at })
  return memory.ask("upload", asked, memory.address(data), count)
end

local HAS_ZERO = "lists count from 1, and this one has an element 0, which would be lost"

-- Gives what is wrong, if anything is.
local function upload(handle, given, at)
  local data = tables.contents(given)
  local count = tables.raw_length(given)
  if rawget(data, 0) ~= nil then return HAS_ZERO end
  if count == 0 and next(data) ~= nil then return "the values must be a list, which starts at 1" end
  shelves.flush()
  local answer = send(handle, data, count, at)
  if answer.misfit then
    local hole = tables.border(data) + 1
    if hole < count then return ("value %d must be a number, not nil"):format(hole) end
    -- Lua keeps a list that was not filled in order among its other keys.
    data = table.move(data, 1, count, 1, memory.grow({}, 0, count))
    answer = send(handle, data, count, at)
  end
  if answer.misfit then
    return ("value %d must be a number, not a %s"):format(answer.misfit, type(data[answer.misfit]))
  elseif answer.problem then
    return answer.problem
  end
  run.give(msgpack.NIL)
  drafted = drafted + 1
end

---Makes a buffer of `n` zeros, or of a list's values.
---@param n integer|number[]|boolean[]
---@param dtype? Dtype By default "float32"
---@return Buffer
---@api buffer.create(n, dtype)
function buffer.create(n, dtype)
  run.need_tick("create a buffer")
  local is_list = type(n) == "table"
  local handle = give_new("ComputeBuffer", "tw:create_buffer", {
    length = is_list and check.table(n, "the values") and tables.raw_length(n)
      or check.integer(n, "a buffer's length"),
    dtype = check.text(dtype or "float32", "the dtype"),
  })
  local problem = is_list and upload(handle, n)
  if problem then
    buffer.free(handle)
    faults.raise("%s", problem)
  end
  return handle
end

---Replaces all of its values, or with `at` those from there on. `at` counts from 0, as kernels do.
---@param b Buffer
---@param values number[]|boolean[]
---@param at? integer
---@api buffer.upload(b, values, at)
function buffer.upload(b, values, at)
  run.need_tick("upload to a buffer")
  check.table(values, "the values")
  local problem = upload(living(b), values, offset(at))
  if problem then faults.raise("%s", problem) end
end

---Sets all of its values to one.
---@param b Buffer
---@param value number|boolean
---@api buffer.fill(b, value)
function buffer.fill(b, value)
  run.need_tick("fill a buffer")
  if type(value) ~= "boolean" and not math.type(value) then
    check.refuse(value, "the value", "a number")
  end
  give("tw:fill_buffer", { entity = ids[living(b)], value = value })
end

---A new list of its values, or of `count` from `at`. While a kernel's result for it has not landed
---this raises, unless `stale` asks for the values from before. `render()` always gets those.
---@param b Buffer
---@param options? {at?: integer, count?: integer, stale?: boolean}
---@return number[]
---@api buffer.download(b, options)
function buffer.download(b, options)
  local part = arrays.options(options, PART, "buffer.download")
  local answer = memory.ask("download", msgpack.encode(question {
    entity = ids[living(b)], at = offset(part.at), most = DOWNLOAD_MAX,
    count = part.count ~= nil and check.integer(part.count, "`count`", 0, math.maxinteger) or nil,
    stale = run.phase ~= "tick" or part.stale and true or false,
  }))
  if answer.problem then faults.raise("%s", answer.problem) end
  local values = memory.grow({}, 0, answer.count)
  memory.call("deliver", memory.address(values))
  return values
end

---How many values it holds.
---@param b Buffer
---@return integer
---@api buffer.length(b)
function buffer.length(b) return ask("info", { entity = ids[living(b)] }).length end

---The type of its values.
---@param b Buffer
---@return Dtype
---@api buffer.dtype(b)
function buffer.dtype(b) return ask("info", { entity = ids[living(b)] }).dtype end

---Whether a kernel's result for it has yet to land.
---@param b Buffer
---@return boolean
---@api buffer.is_pending(b)
function buffer.is_pending(b) return ask("info", { entity = ids[living(b)] }).is_pending end

---Takes it out of the world. A result that is on its way to it is dropped.
---@param b Buffer
---@api buffer.free(b)
function buffer.free(b)
  run.need_tick("free a buffer")
  give("tw:free_buffer", { entity = ids[living(b)] })
  b:destroy()
end

-- What names a kernel: a `file` under kernels/ or else its `source`, and perhaps its `name`.
local function program_of(value)
  local key = key_of(value)
  if not key then return nil end
  local file, name, at = key:match("^([^\0]*)\0([^\0]*)\0()")
  return {
    file = file ~= "" and file or nil, source = file == "" and key:sub(at) or nil,
    name = name ~= "" and name or nil,
  }
end

-- The handles of the files' kernels, by what was asked for. A file cannot change under a script.
local loaded = {}

local function checked(program, must_pick)
  local asked = program.file and program.file .. "\0" .. (program.name or "")
  if loaded[asked] then return loaded[asked] end
  local answer = msgpack.ask("kernel", program, must_pick)
  if answer.problem then faults.raise("%s", answer.problem) end
  local handle = handle_of(answer.file .. "\0" .. answer.name .. "\0" .. (program.source or ""))
  if asked then loaded[asked] = handle end
  return handle
end

---Compiles CUDA source. A mistake in it raises, with its own line and column.
---@param source string
---@return Kernel
---@api kernel.compile(source)
function api.compile(source)
  return checked({ source = check.text(source, "a kernel's source") }, false)
end

---A kernel of what `kernel.compile` gave, or of the file `kernels/NAME.cu`. `name` picks one of
---several.
---@param from Kernel|string
---@param name? string
---@return Kernel
---@api kernel.load(from, name)
function api.load(from, name)
  if type(from) == "string" and from:find("__global__", 1, true) then
    faults.raise("kernel.load takes a file's name, not source. Use kernel.compile(source).")
  end
  local program = program_of(from)
    or type(from) == "string" and { file = check.name(from, "a file") }
  if not program then
    check.refuse(from, "what kernel.load takes", "a file's name, or what kernel.compile gave")
  end
  program.name = name ~= nil and check.name(name, "a kernel's name") or program.name
  return checked(program, true)
end

local function is_record(value)
  if type(value) ~= "table" or ids[value] or named.keys[value] then return false end
  local data = tables.contents(value)
  return data[1] == nil and data[0] == nil
end

local function argument(value, what)
  if ids[value] then return living(value) end
  local on_gpu = run.phase == "render" and (named.keys[value] or ""):match("^gpubuffer:(.*)")
  if on_gpu then return { gpu = on_gpu } end
  if type(value) == "table" and not named.keys[value] then
    if rawget(tables.contents(value), 0) ~= nil then faults.raise("%s: %s", what, HAS_ZERO) end
    return arrays.pack(value, what)
  end
  if type(value) == "string" then return check.text(value, what) end
  if math.type(value) or type(value) == "boolean" then return value end
  check.refuse(value, what, "a number, a buffer, a list or a column's name")
end

local function add_arguments(fields, ...)
  local given = table.pack(...)
  if is_record(given[given.n]) and next(tables.contents(given[given.n])) ~= nil then
    local by_name = tables.contents(given[given.n])
    fields.named, given.n = {}, given.n - 1
    for _, name in ipairs(tables.sorted_keys(by_name)) do
      fields.named[check.text(name, "a parameter's name")] =
        argument(by_name[name], ("the argument `%s`"):format(name))
    end
  end
  fields.positional = {}
  for at = 1, given.n do fields.positional[at] = argument(given[at], "argument " .. at) end
end

-- The fields of a dispatch, whose launch may have the options in `known`.
local function request(call, known, k, grid, ...)
  local fields = program_of(k) or check.refuse(k, "the kernel", "what kernel.load gave")
  fields.floor = run.floor
  if is_record(grid) then
    local launch = arrays.options(grid, known, call)
    launch.over = arrays.components(launch.over, "`over`")
    launch.without = arrays.components(launch.without, "`without`")
    fields.launch = launch
    add_arguments(fields, ...)
  else
    fields.launch = {
      grid = grid or check.refuse(grid, "the grid", "a number, or up to three"),
      block = ... or check.refuse((...), "the block", "a number, or up to three"),
    }
    add_arguments(fields, select(2, ...))
  end
  return fields
end

---Runs a kernel on a `grid` of blocks of `block` threads, each a number or up to three. A `Launch`
---may stand in place of both. Arguments are numbers, buffers, lists, columns such as "Pos.x", and
---"rows" for the columns' length. A last table gives some by name.
---@param k Kernel
---@param grid integer|integer[]|Launch
---@param block any
---@param ... any
---@return Ticket
---@api kernel.dispatch(k, grid, block, ...)
function api.dispatch(k, grid, ...)
  run.need_tick("dispatch a kernel")
  local fields = request("kernel.dispatch", LAUNCH, k, grid, ...)
  return give_new("ComputeTicket", "tw:dispatch", fields)
end

local function ticket(value)
  return ids[value] and value or check.refuse(value, "the ticket", "what a dispatch gave")
end

---The tick on which a dispatch will land, or nil if it has landed or was cancelled.
---@param t Ticket
---@return integer?
---@api kernel.lands_on(t)
function api.lands_on(t)
  return ticket(t):alive() and ask("lands_on", { entity = ids[t] }) or nil
end

---Whether a dispatch has yet to land.
---@param t Ticket
---@return boolean
---@api kernel.is_pending(t)
function api.is_pending(t) return api.lands_on(t) ~= nil end

---Drops a dispatch that has yet to land, and returns whether there was one.
---@param t Ticket
---@return boolean
---@api kernel.cancel(t)
function api.cancel(t)
  run.need_tick("cancel a dispatch")
  if not api.is_pending(t) then return false end
  give("tw:cancel_dispatch", { entity = ids[t] })
  t:destroy()
  return true
end

return {
  globals = { buffer = buffer, kernel = api },
  reset = function() drafted = 0 end,
  request = request,
  argument = argument,
}

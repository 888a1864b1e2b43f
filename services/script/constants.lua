-- Whatever outlives a callback outside the store is constant, as a restart would lose its changes.
local faults = require "faults"
local handles = require "handles"
local named = require "named"
local tables = require "tables"
local upvalue_writes = require "bytecode"

local records = tables.records

-- `owners` maps the contents of a constant back to it. `results` maps each file to what it
-- returned, and `locals` "file:name" to the table that the local holds, or false for several.
local constants = { owners = {}, results = {}, locals = {} }

local REMEDY = "The world cannot see it, so a save or a restart would lose the change. "
  .. "Keep it in `game` or `state`."

-- The locals that some function can assign, as a list and by upvalue id.
local watched, watched_by_id = {}, {}
local engine_functions = {}

-- Makes `t` read-only in place. `on_write` is its __newindex.
function constants.freeze(t, on_write)
  local data, meta = {}, debug.getmetatable(t)
  for key, value in next, t do data[key] = value end
  local record = { __index = data, __len = tables.length, length = tables.border(data) }
  if meta then tables.inherit(t, record, meta) end
  for key in next, data do t[key] = nil end
  record.__newindex, records[t], constants.owners[data] = on_write, record, t
  return debug.setmetatable(t, record)
end

-- Lets files hold `fn`, a function of the engine's that keeps nothing between calls.
function constants.trust(fn)
  engine_functions[fn] = true
end

local held = {}

-- For a value that a file hands to the engine as it loads, and that the engine keeps.
function constants.hold(value, name)
  held[#held + 1] = { value = value, name = name, file = faults.file }
end

-- Freezes one of the engine's own tables.
function constants.share(t, on_write)
  for _, value in next, t do constants.trust(value) end
  -- Its metatable is not frozen, so scripts must not reach it.
  records[constants.freeze(t, on_write)].meta = nil
  return t
end

function constants.refuse_global(_, name)
  faults.raise(
    "cannot set the global `%s`. Make it `local`, or if it changes as the game runs, "
      .. "keep it in `game` or `state`, where the world can see it.",
    (tables.step(name):gsub("^%.", ""))
  )
end

local function path_of(trail)
  return trail.name or path_of(trail.parent) .. tables.step(trail.key)
end

local trails = {}

local function refuse_write(t, key, value)
  local trail = trails[t]
  -- Many constructors say `self.__index = self` at each call.
  if key == "__index" then
    if rawequal(rawget(records[t].__index, key), value) then return end
    faults.raise(
      "cannot set `%s.__index` once %s has loaded. Set it in that file's body, beside the class.",
      path_of(trail), trail.file
    )
  end
  faults.raise(
    "cannot change `%s%s`, which %s made as it loaded. %s",
    path_of(trail), tables.step(key), trail.file, REMEDY
  )
end

local function watch(fn, file)
  for _, write in ipairs(upvalue_writes(fn)) do
    local id = debug.upvalueid(fn, write.upvalue)
    if not watched_by_id[id] then
      local name, value = debug.getupvalue(fn, write.upvalue)
      watched_by_id[id] =
        { fn = fn, index = write.upvalue, name = name, value = value, file = file, lines = {} }
      watched[#watched + 1] = watched_by_id[id]
    end
    watched_by_id[id].lines[write.line] = true
  end
end

local function refuse_running(trail)
  error(("%s: `%s` is a coroutine or an iterator that outlives the file's loading. %s")
    :format(trail.file, path_of(trail), REMEDY), 0)
end

local function visit_function(trail, meet)
  local fn = trail.value
  local info = debug.getinfo(fn, "Su")
  local file = faults.file_of(info)
  if not file then
    if info.nups > 0 and not engine_functions[fn] then refuse_running(trail) end
    return
  end
  for index = 1, info.nups do
    local name, value = debug.getupvalue(fn, index)
    -- A file's returned table is best known by the local that holds it.
    if trails[value] and trails[value].returned and trails[value].file == file then
      trails[value].name, trails[value].returned = name, false
    end
    if type(value) == "table" then
      local known = constants.locals[file .. ":" .. name]
      constants.locals[file .. ":" .. name] = (known == nil or rawequal(known, value)) and value
    end
    meet(value, { name = name, file = file })
  end
  watch(fn, file)
end

local function visit_table(trail, meet)
  local t, file = trail.value, trail.file
  for _, key in ipairs(tables.sorted_keys(t, true)) do
    meet(key, { parent = trail, key = key, file = file })
    meet(rawget(t, key), { parent = trail, key = key, file = file })
  end
  meet(debug.getmetatable(t), { parent = trail, key = "metatable", file = file })
end

local VISITS = { ["function"] = visit_function, table = visit_table, thread = refuse_running }

-- Freezes all that the loaded files hold. `roots` is a list of {value, name, file}.
function constants.seal(roots)
  local queue, at = {}, 1
  local function meet(value, trail)
    if named.keys[value] then return end
    if VISITS[type(value)] and not (trails[value] or records[value] or handles.ids[value]) then
      trail.value, trails[value], queue[#queue + 1] = value, trail, trail
    end
  end
  for _, root in ipairs(roots) do
    constants.results[root.file] = root.value
    meet(root.value, { name = root.name, file = root.file, returned = true })
  end
  for _, trail in ipairs(held) do meet(trail.value, trail) end
  while queue[at] do
    VISITS[type(queue[at].value)](queue[at], meet)
    at = at + 1
  end
  for _, trail in ipairs(queue) do
    if type(trail.value) == "table" then constants.freeze(trail.value, refuse_write) end
  end
end

local function describe(variable)
  local lines = tables.sorted_keys(variable.lines)
  return ("%s:%d: cannot change the file-level local `%s`%s. %s"):format(
    variable.file, lines[1], variable.name,
    #lines > 1 and " (assigned on lines " .. table.concat(lines, ", ") .. ")" or "", REMEDY
  )
end

-- Puts back any file-level local that has changed, and returns the error for the first.
function constants.restore()
  local problem
  for index = 1, #watched do
    local variable = watched[index]
    local _, value = debug.getupvalue(variable.fn, variable.index)
    if not tables.same(value, variable.value) then
      debug.setupvalue(variable.fn, variable.index, variable.value)
      problem = problem or describe(variable)
    end
  end
  return problem
end

return constants

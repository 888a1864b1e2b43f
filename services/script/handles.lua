-- Entity handles. There is one for each id, so they compare equal and serve as keys.
local faults = require "faults"

local ids = setmetatable({}, { __mode = "k" })
local by_id = setmetatable({}, { __mode = "v" })

-- `ids` maps a handle to its id, and anything else to nil.
local handles = { ids = ids, methods = {} }

local meta = {
  __name = "entity",
  __index = handles.methods,
  __newindex = function()
    faults.raise("an entity handle has no fields. Use e:set(component, fields).")
  end,
  __tostring = function(handle) return "entity " .. ids[handle] end,
}

function handles.of(id)
  local handle = by_id[id]
  if not handle then
    handle = setmetatable({}, meta)
    by_id[id], ids[handle] = handle, id
  end
  return handle
end

return handles

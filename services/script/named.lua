-- Handles that are nothing but a key, such as "grid:level". As they hold no state, a script may
-- keep one anywhere: at the top of a file, or in `game`, which stores the key.
local faults = require "faults"

local keys, subjects = setmetatable({}, { __mode = "k" }), setmetatable({}, { __mode = "k" })
local by_key, kinds = setmetatable({}, { __mode = "v" }), {}

-- `keys` maps a handle to its key, and anything else to nil.
local named = { keys = keys }

function named.of(key)
  local handle = by_key[key]
  if not handle then
    local kind, subject = key:match("^(%a+):(.*)")
    handle = setmetatable({}, assert(kinds[kind]))
    by_key[key], keys[handle], subjects[handle] = handle, key, subject
  end
  return handle
end

-- A kind of handle. Its `methods` and `properties` get what follows the colon in place of it.
-- Returns the function that makes one of that, and one that gives it back, or nil for other values.
-- `not_a_list` is what to say if it is indexed by a number.
function named.kind(kind, methods, properties, not_a_list)
  local prefix, bound = kind .. ":", {}
  local meta = { __name = kind, __metatable = false }
  kinds[kind] = meta
  local function subject_of(value)
    return debug.getmetatable(value) == meta and subjects[value] or nil
  end
  for name, method in next, methods do
    bound[name] = function(self, ...)
      if debug.getmetatable(self) ~= meta then
        faults.raise("call it with a colon: %s:%s(...)", kind, name)
      end
      return method(subjects[self], ...)
    end
  end
  function meta.__index(self, name)
    local method = bound[name]
    if method then return method end
    if properties and properties[name] then return properties[name](subjects[self]) end
    if type(name) ~= "string" then
      if not_a_list then faults.raise("%s", not_a_list) end
      faults.raise("a %s handle is not a list. Use its methods, such as cells:get(x, y).", kind)
    end
    -- Not at the top, as `check` needs modules that need this one.
    require("check").known(bound, name, "method of a " .. kind)
  end
  function meta.__newindex()
    faults.raise("a %s handle has no fields to set. Use its methods.", kind)
  end
  function meta.__tostring(self) return kind == "grid" and "grid " .. subjects[self] or kind end
  return function(subject) return named.of(prefix .. subject) end, subject_of
end

return named

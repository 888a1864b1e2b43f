-- The way to resident/residence.py, which fills and reads plain Lua arrays in place.
local msgpack = require "msgpack"

local format = string.format

-- `call(name, ...)` is set by Python.
local memory = { call = nil }

-- The caller must keep the array, and not add to it, for as long as Python is to use it.
function memory.address(array)
  return format("%p", array)
end

function memory.ask(...)
  return msgpack.decode(memory.call(...))
end

-- Python writes only where Lua has made room.
function memory.grow(array, from, to)
  for index = from + 1, to do array[index] = 0 end
  return array
end

function memory.attach(call)
  local sample = { 7, 0.5, true, false }
  memory.call = call
  call("check_layout", memory.address(sample))
end

return memory

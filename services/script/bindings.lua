-- The modules under api/, each of which binds one system. A module returns a table of:
--   globals    name to value, for scripts. Tables of one name from several modules are merged
--   reset      called before each request
--   callbacks  the names of the scene callbacks that it makes
--   deliver    function(call, name, data): offered each event, and returns true if it was its own
--   before_update  function(call): each tick, after the events and before `update`
--   finish     called after the callbacks of each tick or drawing
local host = require "host"

local bindings = { callbacks = {} }
local resets, deliverers = {}, {}
local preludes, finishers = {}, {}

function bindings.install(globals)
  for name in host.bindings:gmatch("%S+") do
    local module = require(name)
    for global, value in next, module.globals or {} do
      local known = globals[global]
      for key, member in next, known and value or {} do known[key] = member end
      globals[global] = known or value
    end
    resets[#resets + 1], deliverers[#deliverers + 1] = module.reset, module.deliver
    preludes[#preludes + 1], finishers[#finishers + 1] = module.before_update, module.finish
    for _, callback in ipairs(module.callbacks or {}) do
      bindings.callbacks[#bindings.callbacks + 1] = callback
    end
  end
end

function bindings.reset()
  for index = 1, #resets do resets[index]() end
end

function bindings.before_update(call)
  for index = 1, #preludes do preludes[index](call) end
end

function bindings.finish()
  for index = 1, #finishers do finishers[index]() end
end

function bindings.deliver(call, name, data)
  for index = 1, #deliverers do
    if deliverers[index](call, name, data) then return true end
  end
end

return bindings

-- At the memory cap Lua collects its garbage and tries again, except in the library functions that
-- build a string in a buffer. This gives those the second try, so that garbage never causes a
-- fault. It is loaded first, so the engine's own modules get them too.
local faults = require "faults"

local pcall, collectgarbage = pcall, collectgarbage

-- `raw` has the originals, which are faster, and safe for a result under 512 bytes.
local buffers = { raw = {} }

local function patient(build)
  return function(...)
    local ok, result = pcall(build, ...)
    if ok then return result end
    if result == faults.OUT_OF_MEMORY then
      collectgarbage()
      ok, result = pcall(build, ...)
    end
    if not faults.screen(ok, result) then faults.pass_on(result) end
    return result
  end
end

local BUILDERS = {
  string = { "char", "format", "lower", "pack", "rep", "reverse", "upper" },
  table = { "concat" },
  utf8 = { "char" },
}

-- The originals stay in `package.loaded`, where Lua finds their names for its messages.
for library, names in next, BUILDERS do
  local copy = {}
  for name, member in next, _G[library] do copy[name] = member end
  for _, name in ipairs(names) do copy[name] = patient(copy[name]) end
  _G[library] = copy
end

buffers.raw.pack, buffers.raw.char = package.loaded.string.pack, package.loaded.string.char

return buffers

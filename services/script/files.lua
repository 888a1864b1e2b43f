-- Loads the game's files into one sandbox. All load at the start, in one order, so that what they
-- hold cannot depend on which scenes this process happens to have played.
local bindings = require "bindings"
local check = require "check"
local constants = require "constants"
local faults = require "faults"
local hints = require "hints"
local host = require "host"
local operators = require "operators"
local run = require "run"
local tables = require "tables"

local CALLBACKS = {
  "init", "load", "update", "render", "on_event", "on_timer", "cover", "uncover", "unload",
  "on_saved", "on_loaded", "on_save_failed", "on_load_failed", "invariant", "autopilot",
}

-- `scenes` maps a name to {file, callbacks}. `listens` is whether anything needs events, and
-- `checks` whether any scene has an invariant, and `pilots` an autopilot.
local files = {
  scenes = {}, listens = false, checks = false, pilots = false, mention_has_save = false,
}

local environment = {}
local chunks, loaded, roots = {}, {}, {}
local LOADING = {}

local function execute(file, name)
  if loaded[file] == LOADING then faults.raise("%s requires itself, in a circle", file) end
  if loaded[file] == nil then
    local outer = faults.file
    loaded[file], faults.file = LOADING, file
    local value = chunks[file](name)
    if value == nil then value = true end
    loaded[file], faults.file = value, outer
    roots[#roots + 1] = { value = value, name = name, file = file }
  end
  return loaded[file]
end

---What `scripts/NAME.lua` returns. "foes/bat" and "foes.bat" are the same.
---@param name string
---@return any
---@api require(name)
local function require_script(name)
  local scripts = host.game.scripts
  check.text(name, "what `require` takes")
  if not scripts[name] then name = name:gsub("%.", "/") end
  return execute(check.known(scripts, name, "script"), name)
end

local function share(name, library)
  return constants.share(library, function(_, key)
    faults.raise("cannot change `%s%s`, which all scripts share", name, tables.step(key))
  end)
end

-- Makes `globals` all that scripts see, and returns the table through which to change them.
function files.furnish(globals)
  for name, value in next, globals do
    environment[name] = type(value) == "table" and not tables.records[value] and share(name, value) or value
  end
  hints.globals, faults.hint = globals, hints.about
  environment.require, environment._G = require_script, environment
  setmetatable(environment, {
    __index = function(_, name)
      if name == "game" or name == "state" then run.need_world("use `" .. name .. "`") end
    end,
  })
  return tables.contents(constants.share(environment, constants.refuse_global))
end

-- Returns the syntax error, if there is one.
function files.compile(file, source)
  local chunk, problem = operators.load(source, file, environment)
  chunks[file], hints.sources[file] = chunk, source
  files.mention_has_save = files.mention_has_save or source:find("has_save", 1, true) ~= nil
  return problem
end

function files.execute_all()
  faults.callback = "the body"
  for _, folder in ipairs({ host.game.scripts, host.game.scenes }) do
    for name, file in tables.pairs(folder) do execute(file, name) end
  end
  constants.seal(roots)
end

-- The same for a name with its letters swapped, in another case, or without its underscore.
local function letters(name)
  local bytes = { name:lower():gsub("_", ""):byte(1, 32) }
  table.sort(bytes)
  return string.char(table.unpack(bytes))
end

local BY_LETTERS = {}

-- Fills `files.scenes`. Returns what is wrong with one, if anything is.
function files.find_scenes()
  table.move(bindings.callbacks, 1, #bindings.callbacks, #CALLBACKS + 1, CALLBACKS)
  for _, callback in ipairs(CALLBACKS) do BY_LETTERS[letters(callback)] = callback end
  for name, file in tables.pairs(host.game.scenes) do
    local scene, callbacks = loaded[file], {}
    if type(scene) ~= "table" then
      return file .. ": a scene must return its table of callbacks. End the file with `return`."
    end
    for _, callback in ipairs(CALLBACKS) do
      local fn = scene[callback]
      if fn ~= nil and type(fn) ~= "function" then
        return ("%s: `%s` must be a function, not a %s"):format(file, callback, type(fn))
      end
      callbacks[callback] = fn
      files.checks = files.checks or fn ~= nil and callback == "invariant"
      files.pilots = files.pilots or fn ~= nil and callback == "autopilot"
      files.listens = files.listens or fn ~= nil and callback:sub(1, 3) == "on_"
    end
    for key, value in tables.pairs(scene) do
      local meant = type(key) == "string" and type(value) == "function" and BY_LETTERS[letters(key)]
      if meant and not callbacks[meant] then
        return ("%s: nothing calls `%s`. Did you mean `%s`?"):format(file, key, meant)
      end
    end
    files.scenes[name] = { file = file, callbacks = callbacks }
  end
end

return files

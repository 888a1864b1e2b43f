-- Hands each row of the rules' journal to each scene that listens, once.
--
-- A scene's place in the journal is kept with its visit, so it is saved and rewound with the world.
local check = require "check"
local host = require "host"
local kernel = require "kernel"
local msgpack = require "msgpack"
local run = require "run"
local tables = require "tables"
local visits = require "visits"

local rules = {}

---For each row that the last tick added to the rules' journal, in order, just before `update`.
---@param entry Entry
---@api Scene.on_rules(entry)
local function before_update(call)
  local visit = visits.current
  if not (visit.callbacks.on_rules and host.game.has_rules) then return end
  local kept = visit.kept
  repeat
    local page = kernel.inquire("rules.heard", {
      anchor = kept.rules_anchor, since = kept.rules_next, kinds = kept.rules_kinds,
    })
    if not page.anchor then return end
    if kept.rules_anchor ~= page.anchor then kept.rules_anchor = page.anchor end
    if kept.rules_next ~= page.next then kept.rules_next = page.next end
    for _, row in ipairs(page.rows) do call("on_rules", msgpack.decode(row)) end
  until page.is_last
end

-- A scene hears nothing from before it began.
local function finish()
  if not (host.game.has_rules and run.phase == "tick") then return end
  for _, visit in ipairs(visits.list) do
    if visit.began_on == run.tick and visit.callbacks.on_rules then
      local found = kernel.inquire("rules.end", {})
      visit.kept.rules_anchor, visit.kept.rules_next = found.anchor, found.ending
    end
  end
end

---Has this scene's `on_rules` hear only these kinds of row, which spares a crowd's others. With
---nil, it hears all again.
---@param kinds? string[]
---@api rules.listen(kinds)
function rules.listen(kinds)
  run.need_tick("choose what on_rules hears")
  local list = kinds ~= nil and check.table(kinds, "the kinds") or nil
  local copy = list and table.move(list, 1, tables.border(list), 1, {})
  kernel.inquire("rules.kinds", { kinds = copy or {} })
  visits.current.kept.rules_kinds = copy
end

---Whether a row, or anything else with `tags`, has this tag or one under it.
---@param entry {tags: string[]}
---@param tag string
---@return boolean
---@api rules.tagged(entry, tag)
function rules.tagged(entry, tag)
  local prefix = check.text(tag, "the tag") .. "."
  for _, each in ipairs(check.table(check.table(entry, "the row").tags, "the row's tags")) do
    if (each .. "."):sub(1, #prefix) == prefix then return true end
  end
  return false
end

---An order of the last tick that was foreseen to be taken was refused after all, since something
---that the script could not see came first, such as a player's order.
---@param order string
---@param why string
---@param refusal string
---@api Scene.on_rules_refused(order, why, refusal)
local function deliver(call, name, data)
  if name == "tw:rules_refused" then call("on_rules_refused", data.order, data.words, data.refusal) end
  return name == "tw:rules_refused" or name == "tw:rules_passed"
end

return {
  globals = { rules = rules }, callbacks = { "on_rules", "on_rules_refused" },
  before_update = before_update, finish = finish, deliver = deliver,
}

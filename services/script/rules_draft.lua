-- This request's orders to the rules and open previews, as a log. Each question brings the kernel
-- the steps that it has not seen, and it answers as if they had been carried out.
--
-- A request mostly asks what the last one did. So the first question after each change takes
-- along those that followed it last time, and a whole HUD costs one round trip.
local faults = require "faults"
local kernel = require "kernel"
local msgpack = require "msgpack"
local run = require "run"

local draft = {}

local PREVIEWS_MAX = 6
local GUESSES_MAX, GUESS_BYTES_MAX = 1024, 4096

-- The packed steps, and how many of them the kernel has. A preview is {step, thread}.
local log, known, previews = {}, 0, {}
-- Packed answers by packed question, since the last change; and which of them were wanted.
local answers, wanted
-- By phase, a list for each stretch between changes of the questions in it: last time's, and now.
local guesses, asked, stretch = {}, {}, 0

local function changed()
  answers, wanted, stretch = nil, nil, stretch + 1
end

function draft.reset()
  if log[1] then log, previews = {}, {} end
  known, stretch = 0, 0
  changed()
  local last = asked[run.phase]
  if last or guesses[run.phase] then guesses[run.phase], asked[run.phase] = last, nil end
end

local function close_preview()
  local step = table.remove(previews).step
  for at = #log, step, -1 do log[at] = nil end
  known = math.min(known, #log)
  changed()
end

-- Whether orders now go only to a copy.
function draft.is_preview()
  while previews[1] and coroutine.status(previews[#previews].thread) == "dead" do close_preview() end
  if previews[1] and coroutine.status(previews[#previews].thread) == "suspended" then
    faults.raise("a coroutine yielded within rules.preview, which must run to its end")
  end
  return previews[1] ~= nil
end

local function ask(questions, step)
  local steps = {}
  for at = known + 1, #log do steps[#steps + 1] = msgpack.binary(log[at]) end
  steps[#steps + 1] = step and msgpack.binary(step)
  local fields = { known = known, steps = steps, questions = questions }
  -- After an error, which a script may catch, there is no telling what the kernel has.
  known = 0
  local reply = kernel.inquire("rules.ask", fields)
  if reply.is_stale then return ask(questions, step) end
  if reply.problem then faults.raise("%s", reply.problem) end
  if not reply.ids_needed then
    log[#log + 1] = step
    known = #log
  end
  return reply
end

-- Adds a step to the log. Returns what its orders did, or nil and how many ids they need.
function draft.take(step)
  local reply = ask(nil, msgpack.encode(step))
  changed()
  return reply.told and msgpack.decode(reply.told), reply.ids_needed
end

local function fetch(questions)
  local batch, sent = {}, {}
  local likely = not answers and guesses[run.phase] and guesses[run.phase][stretch] or {}
  answers, wanted = answers or {}, wanted or {}
  for _, list in ipairs({ questions, likely }) do
    for _, question in ipairs(list) do
      if not (answers[question] or sent[question]) then
        batch[#batch + 1], sent[question] = msgpack.binary(question), true
      end
    end
  end
  for at, answer in ipairs(ask(batch).answers) do answers[batch[at][1]] = answer end
end

local function remember(question, answer)
  wanted[question] = true
  if #question + #answer > GUESS_BYTES_MAX then return end
  local stretches = asked[run.phase] or { count = 0 }
  if stretches.count == GUESSES_MAX then return end
  local list = stretches[stretch] or {}
  asked[run.phase], stretches[stretch], stretches.count = stretches, list, stretches.count + 1
  list[#list + 1] = question
end

-- The value that answers a packed question. It is a new one each time.
function draft.read(question)
  if previews[1] then draft.is_preview() end
  if not (answers and answers[question]) then fetch({ question }) end
  local answer = answers[question]
  if not wanted[question] then remember(question, answer) end
  local found = msgpack.decode(answer)
  if found[2] then faults.raise("%s", found[2]) end
  return found[1]
end

-- Calls `body` with the rules on a copy, which with `side` holds only what that side may be told.
function draft.preview(body, side, sees)
  run.need_world("preview the rules")
  if draft.is_preview() and #previews == PREVIEWS_MAX then
    faults.raise("previews can be nested %d deep at most", PREVIEWS_MAX)
  end
  local depth = #previews
  log[#log + 1] = msgpack.encode({ is_preview = true, side = side, sees = sees })
  previews[depth + 1] = { step = #log, thread = coroutine.running() }
  changed()
  local _ <close> = setmetatable({}, {
    __close = function()
      while #previews > depth do close_preview() end
    end,
  })
  return body()
end

return draft

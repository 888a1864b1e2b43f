-- `ui`: the shapes that render() draws over the world.
local check = require "check"
local faults = require "faults"
local host = require "host"
local msgpack = require "msgpack"
local run = require "run"

local encode = msgpack.encode

local WHITE = 0xFFFFFFFF
local TEXT_SIZE_MAX = 1024
local TEXT_OPTIONS = { size = 16, color = WHITE, anchor = "top_left" }
local RECT_OPTIONS = { color = WHITE, anchor = "top_left" }
local IMAGE_OPTIONS = { scale = 1, color = WHITE, anchor = "top_left" }

local ui, shapes, paused = {}, nil, nil

local function need_render()
  if run.phase ~= "render" then faults.raise("`ui` is only for render()") end
end

local function draw(tag, x, y, options, shape)
  need_render()
  if #shapes == host.game.shapes_max then
    faults.raise("render() can draw at most %d shapes", #shapes)
  end
  check.known(host.game.anchors, options.anchor, "anchor")
  shape.x, shape.y = encode(check.number(x, "x")), encode(check.number(y, "y"))
  if options.color ~= WHITE then shape.color = encode(check.color(options.color, "color")) end
  if options.anchor ~= "top_left" then shape.anchor = encode(options.anchor) end
  shapes[#shapes + 1] = msgpack.struct(tag, shape)
end

function ui.text(text, x, y, given)
  local options = check.options(given, TEXT_OPTIONS, "option of ui:text")
  text = check.text(math.type(text) and tostring(text) or text, "the text")
  check.integer(utf8.len(text), "the text's length", 0, host.game.text_length_max)
  local size = check.between(check.positive(options.size, "size"), "size", 0, TEXT_SIZE_MAX)
  draw("Text", x, y, options, { text = msgpack.text(text), size = encode(size) })
end

function ui.rect(x, y, width, height, given)
  draw("Rect", x, y, check.options(given, RECT_OPTIONS, "option of ui:rect"), {
    width = encode(check.number(width, "the width")),
    height = encode(check.number(height, "the height")),
  })
end

function ui.image(name, x, y, given)
  local options = check.options(given, IMAGE_OPTIONS, "option of ui:image")
  check.known(host.game.images, name, "image")
  draw("Image", x, y, options, {
    name = msgpack.text(name), scale = encode(check.number(options.scale, "scale")),
  })
end

local api = check.methods("ui", ui)
api.width, api.height = table.unpack(host.game.size)

-- A pause is no part of the world, so a tick must not learn of it.
setmetatable(api, {
  __index = function(_, key)
    if key ~= "paused" then return nil end
    need_render()
    return paused
  end,
})

-- The packed list of what `render` draws.
local function record(render, is_paused)
  shapes, paused = {}, is_paused
  render()
  return msgpack.list(shapes)
end

return { api = api, record = record }

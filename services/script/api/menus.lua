-- `ui:menu` and its widgets. They only declare: the host lays them out and works them.
local check = require "check"
local declared = require "declared"
local faults = require "faults"
local run = require "run"
local tables = require "tables"
local ui = require "ui"

local view = declared.view

---@alias RunAction "quit"|"save"|"load"|"restart"|"pause"|"resume"|"fullscreen"|"photograph"|"host"|"join"|"spectate"|"ready"|"unready"|"rematch"|"leave"|"copy_code"

---How a menu looks and sounds. A sound is a name under sounds/, or a tone's hertz.
---@class Theme
---@field font? FontName|FontName[]
---@field size? number
---@field title_scale? number
---@field rounding? number
---@field text? Color
---@field faint? Color
---@field accent? Color
---@field on_accent? Color
---@field background? Color
---@field item? Color
---@field shade? Color
---@field warning? Color
---@field panel? ImageName
---@field panel_borders? number|number[]
---@field panel_scale? number
---@field panel_slice? string
---@field back? string
---@field move_sound? SoundName|number
---@field accept_sound? SoundName|number
---@field cancel_sound? SoundName|number
---@field refuse_sound? SoundName|number

---@class MenuOptions
---@field cancel? Order|RunAction|(Order|RunAction)[] What Escape and B do
---@field player? integer Whose menu it is. By default it is everybody's
---@field hud? boolean Whether it takes only the pointer, and only over itself
---@field keep? ControlName|ControlName[] Controls that go on working
---@field at? number[]
---@field anchor? Anchor
---@field width? number
---@field theme? Theme
---@field name? string What it is known by from pass to pass, if its title changes

---A menu, one of its rows or a submenu. It lasts for one pass of `render`.
---@class Menu

local function words(value, what)
  return check.text(math.type(value) and tostring(value) or value, what)
end

local function flag(value, what)
  if type(value) ~= "boolean" then check.refuse(value, what, "true or false") end
  return value
end

local function callable(value, what)
  if type(value) ~= "function" then check.refuse(value, what, "a function of the value") end
  return value
end

local function number(value, what)
  check.number(value, what)
  return value
end

local function is_list_of_deeds(value)
  return type(value) == "table" and not declared.is_order(value) and value[1] ~= nil
end

-- Adds an order, an action, or a list of them to `into`.
local function deeds(value, what, into)
  into = into or {}
  for _, deed in ipairs(is_list_of_deeds(value) and value or { value }) do
    into[#into + 1] = type(deed) == "string" and words(deed, what) or declared.order(deed, what)
  end
  return into
end

local function controls(value, what)
  local names = type(value) == "string" and { value } or check.table(value, what)
  for _, name in ipairs(names) do check.text(name, what) end
  return names
end

local function widget_options(own)
  own.description, own.enabled = words, flag
  return own
end

-- For each call, its options and what checks each.
local OPTIONS = {
  menu = {
    cancel = deeds, player = check.integer, hud = flag, keep = controls, at = check.table,
    anchor = check.text, width = number, theme = check.table, name = words,
  },
  label = { faint = flag },
  button = widget_options {
    image = check.text, repeats = flag, slot = words, code = words, name = words,
  },
  card = widget_options { image = check.text },
  toggle = widget_options { order = callable },
  choice = widget_options { order = callable, show = callable },
  slider = widget_options { order = callable, show = callable, step = number },
  field = widget_options { order = callable, length_max = check.integer, placeholder = words },
  list = widget_options { order = callable, show = callable, rows = check.integer },
  submenu = widget_options {},
}

-- Those that go to Python, and then the two functions, which stay here.
local function options_of(kind, given)
  local options, known = {}, OPTIONS[kind]
  if given == nil then return options end
  local data = check.table(given, "the options")
  for _, name in ipairs(tables.sorted_keys(data)) do
    options[name] = check.known(known, name, "option of a " .. kind)(data[name], name)
  end
  local order, show = options.order, options.show
  options.order, options.show = nil, nil
  return options, order, show
end

local Menu = {}
local META = { __index = {}, __metatable = false }
-- This pass's menus, to the numbers that Python knows them by.
local pages

for name in ("label button card toggle choice slider field list row submenu"):gmatch("%S+") do
  META.__index[name] = function(self, ...)
    local page = pages and pages[self]
    if not page then faults.raise("call it with a colon: menu:%s(...)", name) end
    return Menu[name](page, ...)
  end
end

local function menu_for(page)
  local menu = setmetatable({}, META)
  pages = pages or {}
  pages[menu] = page
  return menu
end

local function add(page, kind, options, label, ...)
  return view("widget", page, kind, { words(label, "a label"), ... }, options)
end

-- Tells Python what the script's own functions make of the viewer's `value`, and returns that.
local function amend(made, value, order, more)
  if order then
    more = more or {}
    more.order = declared.order(order(value), "what `order` returns")
  end
  if more then view("amend", made.index, more) end
  return value
end

local function shown(item, show)
  if show then return words(show(item), "what `show` returns") end
  if type(item) == "boolean" then return tostring(item) end
  return words(item, "an item, unless there is a `show` to put it into words,")
end

---Opens a menu over the shapes, for as long as each pass of `render` asks for it.
---@param title? string
---@param options? MenuOptions
---@return Menu
---@api ui:menu(title, options)
local function open(self, title, given)
  if not rawequal(self, ui.api) then faults.raise("call it with a colon: ui:menu(...)") end
  declared.need_render("ui")
  local options = options_of("menu", given)
  options.frozen = run.frozen or false
  return menu_for(view("menu", words(title or "", "the title"), options))
end

---Words that wrap, and take no focus.
---@param text string|number
---@param options? {faint?: boolean}
---@api Menu:label(text, options)
function Menu.label(page, text, given)
  add(page, "label", options_of("label", given), text)
end

local function pressable(kind)
  return function(page, label, ...)
    local given, does, options = table.pack(...), {}, nil
    for index = 1, given.n do
      local each = given[index]
      local is_deed = type(each) ~= "table" or declared.is_order(each) or is_list_of_deeds(each)
      if index == given.n and not is_deed then options = each
      elseif each ~= nil then deeds(each, "what a button does", does) end
    end
    return add(page, kind, options_of(kind, options), label, table.unpack(does)).own
  end
end

---@class ButtonOptions
---@field description? string
---@field enabled? boolean
---@field image? ImageName
---@field repeats? boolean Whether both clicks of a double click count
---@field slot? string The save that "save" and "load" mean
---@field code? string The room that "join" and "spectate" mean
---@field name? string The player's, for those and "host"

---A button, which gives orders, acts on the run, or both. True in the one pass after a press.
---@param label string
---@param does? Order|RunAction|(Order|RunAction)[]
---@param options? ButtonOptions
---@return boolean
---@overload fun(label: string, options: ButtonOptions): boolean
---@api Menu:button(label, does, options)
Menu.button = pressable("button")

---A tall button that shows its image and description. Cards go well in a row.
---@param label string
---@param does? Order|RunAction|(Order|RunAction)[]
---@param options? {description?: string, enabled?: boolean, image?: ImageName}
---@return boolean
---@api Menu:card(label, does, options)
Menu.card = pressable("card")

---On or off. Returns the viewer's value, and sends `order(value)` when they change it.
---@param label string
---@param value boolean?
---@param options? {order?: (fun(value: boolean): Order), description?: string, enabled?: boolean}
---@return boolean
---@api Menu:toggle(label, value, options)
function Menu.toggle(page, label, value, given)
  local options, order = options_of("toggle", given)
  local made = add(page, "toggle", options, label, flag(value or false, "a toggle's value"))
  return amend(made, made.own, order)
end

---One of a few, with left and right. `show` puts one into words.
---@generic T
---@param label string
---@param value T
---@param choices T[]
---@param options? {order?: (fun(value: T): Order), show?: (fun(value: T): string), description?: string, enabled?: boolean}
---@return T
---@api Menu:choice(label, value, choices, options)
function Menu.choice(page, label, value, choices, given)
  local options, order, show = options_of("choice", given)
  local items, names, at = check.table(choices, "the choices"), {}, -1
  for index = tables.border(items), 1, -1 do
    names[index] = shown(items[index], show)
    if items[index] == value then at = index - 1 end
  end
  local made = add(page, "choice", options, label, at, names)
  local own = amend(made, items[math.max(made.own, 0) + 1], order)
  if made.own < 0 then return value end
  return own
end

---A number, from 0 to 1 by default. If all those given are integers it moves in steps of 1, and
---otherwise in twenty steps.
---@param label string
---@param value number
---@param low? number
---@param high? number
---@param options? {step?: number, order?: (fun(value: number): Order), show?: (fun(value: number): string), description?: string, enabled?: boolean}
---@return number
---@overload fun(label: string, value: number, options: table): number
---@api Menu:slider(label, value, low, high, options)
function Menu.slider(page, label, value, low, high, given)
  if type(low) == "table" then low, given = nil, low end
  local options, order, show = options_of("slider", given)
  low, high = number(low or 0.0, "a slider's low"), number(high or 1.0, "a slider's high")
  local made = add(page, "slider", options, label, number(value, "a slider's value"), low, high)
  return amend(made, made.own, order, show and { shown = shown(made.own, show) })
end

---One line of text, which changes at Enter or when the focus leaves.
---@param label string
---@param value? string
---@param options? {order?: (fun(text: string): Order), length_max?: integer, placeholder?: string, description?: string, enabled?: boolean}
---@return string
---@api Menu:field(label, value, options)
function Menu.field(page, label, value, given)
  if type(value) == "table" and given == nil then value, given = nil, value end
  local options, order = options_of("field", given)
  local made = add(page, "field", options, label, words(value or "", "a field's value"))
  return amend(made, made.own, order)
end

---A scrolling list, which sends `order(item)` for the one chosen. Returns the one that is marked.
---@generic T
---@param label string
---@param items T[]
---@param options? {order?: (fun(item: T): Order), show?: (fun(item: T): string), rows?: integer, description?: string, enabled?: boolean}
---@return T?
---@api Menu:list(label, items, options)
function Menu.list(page, label, items, given)
  local options, order, show = options_of("list", given)
  local data, names = check.table(items, "the items"), {}
  local count = tables.records[items] and tables.length(items) or tables.border(data)
  local made = add(page, "list", options, label, count)
  if not made.own then return nil end
  for index = 1, made.in_sight do names[index] = shown(data[made.first + index], show) end
  return amend(made, data[made.own + 1], order, { items = names })
end

---What is put in it stands side by side. Several rows make a grid.
---@return Menu
---@api Menu:row()
function Menu.row(page)
  return menu_for(view("part", page, "row", {}, {}))
end

---A button that leads to a page of its own, with a way back.
---@param label string
---@param options? {description?: string, enabled?: boolean}
---@return Menu
---@api Menu:submenu(label, options)
function Menu.submenu(page, label, given)
  local options = options_of("submenu", given)
  return menu_for(view("part", page, "submenu", { words(label, "a label") }, options))
end

return { globals = { ui = { menu = open } }, reset = function() pages = nil end }

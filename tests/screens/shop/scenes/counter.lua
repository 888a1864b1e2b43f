local PRICES = { sword = 7, rope = 2, crown = 500 }
local PACES = { { name = "Slow" }, { name = "Fast" } }
local THEME = { accent = "gold", text = { 255, 255, 255 } }

local counter = {}

function counter.init()
  game.gold, game.tip, game.name, game.pace, game.heard = 20, 0, "", 1, 0
  profile.visits = profile.visits + 1
end

local function buy(item, count, player)
  local price = PRICES[item] * count
  if price > game.gold then return "That costs " .. price end
  game.gold = game.gold - price
  profile.owned[item] = (profile.owned[item] or 0) + count
  table.insert(profile.sales, { item = item, price = price })
  world:emit("Sold", { item = item, prices = { price } })
  world:give(orders.Ring(item), player)
end

function counter.on_order(name, fields, player)
  if name == "Buy" then return buy(fields.item, fields.count, player) end
  if name == "SetTip" then game.tip = fields.gold end
  if name == "SetName" then game.name = fields.name end
  if name == "SetWrapped" then game.wrapped = fields.wrapped end
  if name == "SetPace" then game.pace = fields.pace == "Fast" and 2 or 1 end
end

function counter.on_event(name, data)
  if name == "Sold" then game.heard = game.heard + data.prices[1] end
end

function counter.update()
  profile.ticks = profile.ticks + 1
end

function counter.render()
  local menu = ui:menu("Shop", { theme = THEME, cancel = "pause" })
  menu:label(("Gold %d, tip %d, %s"):format(game.gold, game.tip, game.name))
  menu:button("Rope", orders.Buy { item = "rope" })
  menu:slider("Tip", game.tip, 0, 9, { order = orders.SetTip })
  settings.music_volume = menu:slider("Music", settings.music_volume)
  local cards = menu:row()
  cards:card("Sword", orders.Buy("sword"), { description = "Sharp" })
  cards:card("Crown", { orders.Buy("crown"), "quit" })
  local more = menu:submenu("More")
  more:field("Name", game.name, { order = orders.SetName })
  more:toggle("Wrapped", game.wrapped, { order = orders.SetWrapped })
  more:choice("Pace", PACES[game.pace], PACES, {
    show = function(pace) return pace.name end,
    order = function(pace) return orders.SetPace(pace.name) end,
  })
  more:list("Stock", { "rope", "sword" }, { order = orders.Buy })
  settings.hints = more:toggle("Hints", settings.hints)
  if more:button("Tour") then settings.seen.tour = true end
  more:button("Bell", orders.Ring { item = "bell", notes = {} })
  more:button("Shut", { enabled = false })
  ui:over_menus()
  ui:text(("heard %d, pace %d"):format(game.heard, game.pace), 4, 4)
end

return counter

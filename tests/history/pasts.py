"""Games whose pasts are known."""

GAME = """
import tickwork as tw

game = tw.Game("lamps")

class Lamp(tw.Component):
    glow: int = 0
    label: str = "dark"

class Tally(tw.State):
    flashes: int = 0
    seen: list[int] = []

class Dim(tw.Order):
    glow: int

@game.start
def start(world: tw.World):
    world.spawn(Lamp(), tw.Pos(0, 0))
    world.spawn(tw.Pos(5, 5))

@game.system
def drift(pos: tw.Columns[tw.Pos], lamp: tw.Read[Lamp]):
    pos.x += 1

@game.system
def flash(world: tw.World, tally: Tally):
    if world.tick % 100 in (10, 12):
        for lamp in world.each(Lamp):
            lamp.glow = 7 if world.tick % 100 == 10 else 0
        tally.flashes += 1
        world.emit("flash", glow=7)
        print("flash")
    if world.random.uniform(0, 1) < 0.05:
        tally.seen.append(world.tick)

@game.system
def breed(world: tw.World):
    if world.tick == 150:
        world.spawn(tw.Pos(1, 2), tw.Box(3, 3))

@game.order
def dim(world: tw.World, order: Dim):
    if order.glow < 0:
        raise tw.Refusal("too dark")
    for lamp in world.each(Lamp):
        lamp.glow = order.glow

@game.draw
def hud(screen: tw.Screen, tally: Tally):
    screen.text(f"{tally.flashes} flashes", (0, 0))
"""
LUA = """
local main = {}
function main.init() state.n, state.walker = 0, world:spawn{ Pos = { x = 1, y = 1 } } end
function main.update()
  state.n = state.n + 1
  if state.n == 20 then state.walker:set("Pos", { x = 9 }) end
  if state.n == 22 then state.walker:set("Pos", { x = 1 }) end
end
function main.render() ui:text(tostring(state.n), 8, 8) end
return main
"""
LAMP, STONE, BRED = (1 << 32 | slot for slot in range(3))


def lua_game(folder):
    (folder / "scenes").mkdir(parents=True)
    (folder / "game.toml").write_text('name = "walk"\nscene = "main"\n')
    (folder / "scenes/main.lua").write_text(LUA)
    return folder

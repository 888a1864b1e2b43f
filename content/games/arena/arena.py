"""Mages hunt each other by lantern light. The rules, and the bots, are all in rules/."""

from typing import Literal

import hands
import hud
import light
import online
import pilot
import stage
from design import (
    COLORS,
    CUES,
    FAINT,
    FLOOR,
    GOLD,
    HEIGHT,
    INK,
    LOOKS,
    NIGHT,
    SCALE,
    SHADE,
    THEME,
    WIDTH,
)

import tickwork as tw

game = tw.Game(
    "arena", size=(WIDTH, HEIGHT), background=NIGHT, players=4, scene="title", pixel_art=True
)
game.pointer()
game.axis("move_x", keys=("a", "d"), pad="left_x")
game.axis("move_y", keys=("w", "s"), pad="left_y")
game.axis("move_x", keys=("left", "right"))
game.axis("move_y", keys=("up", "down"))
game.axis("aim_x", pad="right_x")
game.axis("aim_y", pad="right_y")
game.button("fire", keys="mouse_left")
game.button("trigger", pad="right_trigger")
game.button("pause", keys="escape", pad="start")
game.host_key("r", None)
for archetype, look in LOOKS.items():
    game.prefab(archetype, look)
game.dress("Mage")(stage.robe)

title, match, pause = map(tw.Scene, ("title", "match", "pause"))
match.system(phase="motion", predicted=True)(hands.walk)
match.system(predicted=True)(hands.fire)
match.system(phase="commit", predicted=True)(stage.sway)
match.use(online.plugin)
match.autopilot(pilot.play)
game.netplay("authority", scene=match, delay_ticks=0, late_join=False, scene_orders=False)
# From the last fall to the verdict, and online to the end of the match.
VERDICT_TICKS, FINISH_TICKS = 45, 150
LEAVE = tw.scenes.Switch("title", clear=True, transition=tw.scenes.fade())
HELP = (
    "W A S D to walk, the mouse to aim and fire. Right click, Q, E, Space and Shift cast spells.\n"
    "On a pad: the sticks walk and aim, the right trigger fires, and LT, RB, X, LB and A cast."
)


class Options(tw.Settings):
    mages: int = 4
    players: int = 1
    name: str = ""


@match.state
class Bout(tw.State):
    mages: int = 4
    players: int = 1
    shares_screen: bool = True
    end_tick: int = 0


game.share(Bout, hands.Grip, stage.Gait)


def fight(mages: int, players: int, shares_screen: bool = True) -> tw.scenes.Switch:
    args = {"mages": mages, "players": players, "shares_screen": shares_screen}
    return tw.scenes.Switch("match", args, clear=True, transition=tw.scenes.fade())


@game.start
def strike_up(world: tw.World) -> None:
    tw.audio.set_bus_volume(world, "master", 0.7)  # room for four mages to hit at once
    tw.audio.stream(world, "music/hunt", gain=0.45, fade=1)


@game.fog
def side_of(world: tw.World, player: int) -> tw.Entity | None:
    """One with no seat sees only what is public."""
    rules = tw.Rules(world)
    return rules.seated(player) or rules.world_actor


@title.draw
def welcome(screen: tw.Screen, options: Options) -> None:
    screen.image("court", (0, 0), SCALE, "#4a5080")
    for seat, x in enumerate((110, 250, 710, 850)):
        at = x, 330 - 70 * (seat in (0, 3))
        with screen.blend("add"):
            screen.image("glow", at, 2, "#ffd89070", "center")
        screen.image(f"mage_{seat}", at, 5, anchor="center", flip_x=x > WIDTH / 2)
    screen.text("ARENA", (WIDTH / 2 + 4, 124), 110, NIGHT, "center")
    screen.text("ARENA", (WIDTH / 2, 120), 110, GOLD, "center")
    screen.text(HELP, (WIDTH / 2, 504), 17, FAINT, "center")
    menu = screen.menu(theme=THEME, at=(WIDTH / 2, 320), width=300)
    menu.button("Fight", fight(max(options.mages, options.players), options.players))
    options.mages = menu.choice("Mages", options.mages, (2, 3, 4))
    options.players = menu.choice("Players", options.players, (1, 2, 3, 4))
    online_page(menu, options)
    options_page(menu, options)
    menu.button("Quit", "quit")


def online_page(menu: tw.Menu, options: Options) -> None:
    page = menu.submenu("Online")
    options.name = page.field("Name", options.name, length_max=24, placeholder="Mage")
    page.button("Host", "host", name=options.name)
    code = page.field("Code", length_max=512, placeholder="Type or paste it")
    page.button("Join", "join", code=code, name=options.name)


def options_page(menu: tw.Menu, options: Options) -> None:
    page = menu.submenu("Options")
    options.music_volume = page.slider("Music", options.music_volume)
    options.effects_volume = page.slider("Effects", options.effects_volume)
    options.fullscreen = page.toggle("Full screen", options.fullscreen)


@title.autopilot
def begin(world: tw.World, player: int) -> list[tw.scenes.Switch]:
    """The seed says how many play, each at a screen of their own."""
    count = world.seed if 2 <= world.seed <= 4 else 4
    return [fight(count, count, False)] if player == 0 and world.tick % 60 == 1 else []


@match.enter
def seat(
    world: tw.World,
    rules: tw.Rules,
    bout: Bout,
    mages: int = 4,
    players: int = 4,
    shares_screen: bool = False,
) -> None:
    """An online match gives no arguments, and has a mage for each who is seated."""
    bout.mages, bout.players, bout.shares_screen = min(max(mages, 2), 4), players, shares_screen
    world.spawn(tw.Pos(WIDTH / 2, HEIGHT / 2), tw.Sprite("court", SCALE, layer=FLOOR - 1))
    rules.raise_event("Shuffled", amount=world.tick)
    for number in tw.net.players(world) if tw.net.is_online(world) else range(bout.mages):
        side = rules.create("Side", vars={"Seat": number}).actor
        assert side
        if number >= players:
            rules.apply(side, "Bot")
        elif shares_screen:
            rules.set_link(side, "screen", rules.seated(0))


@match.system
def watch(world: tw.World, rules: tw.Rules, bout: Bout) -> None:
    if winner := rules.global_link("winner"):
        bout.end_tick = bout.end_tick or world.tick
        if world.tick - bout.end_tick == FINISH_TICKS:
            tw.net.finish(world, stage.seat_of(rules, winner))
    elif wants_pause(world) and not tw.net.is_online(world):
        tw.scenes.push(world, pause)


def wants_pause(world: tw.World) -> bool:
    return any(world.input[player].pressed("pause") for player in range(len(world.input)))


@match.draw
def show(screen: tw.Screen, world: tw.World, bout: Bout) -> None:
    kit = hud.kit_for(screen, screen.player)
    view, own = kit.read.view, kit.read.side
    here = [
        side
        for side in view.having("Side")
        if own and view.link(side, "screen") == view.link(own, "screen")
    ]
    winner = view.global_link("winner")
    if not winner and hud.seconds_left(view):
        light.draw(screen, view, here)
    stage.draw(screen, kit)
    hud.falls(screen, view, kit.cues(CUES))
    hud.scores(screen, view)
    if winner:
        if world.tick - bout.end_tick > VERDICT_TICKS:
            verdict(screen, world, stage.seat_of(view, winner), bout)
        return
    is_watching = screen.net.phase != "offline" and screen.net.player is None
    for place, side in enumerate([] if is_watching else here):
        if not view.has(side, "Bot"):
            room = WIDTH / len(here)
            theirs = kit if side == own else hud.kit_for(screen, stage.seat_of(view, side))
            hud.bar(screen, theirs, room * (place + 0.5), room)


def verdict(screen: tw.Screen, world: tw.World, seat: int, bout: Bout) -> None:
    screen.rect((0, 48), (WIDTH, HEIGHT), SHADE)
    if screen.net.phase == "over":  # the room's own menu takes over
        return
    with screen.blend("add"):
        screen.image("glow", (WIDTH / 2, 160), 2, COLORS[seat], "center")
    screen.image(f"mage_{seat}", (WIDTH / 2, 160), 6, anchor="center")
    screen.text(f"{hud.name_of(world, seat)} wins!", (WIDTH / 2, 265), 52, INK, "center")
    if not tw.net.is_online(world):
        menu = screen.menu(theme=THEME, at=(WIDTH / 2, 375))
        menu.button("Rematch", fight(bout.mages, bout.players, bout.shares_screen))
        menu.button("Title", LEAVE)


@match.draw
def aside(screen: tw.Screen, options: Options, absent: online.Aside) -> None:
    """Online, the fight goes on behind a player's menu."""
    if screen.net.phase == "playing" and (screen.paused or screen.net.player in absent.players):
        back: Literal["resume"] | tw.Order = "resume" if screen.paused else online.Resume()
        menu = screen.menu("The fight goes on", cancel=back, theme=THEME)
        menu.button("Resume", back)
        options_page(menu, options)
        menu.button("Leave", "leave")


@pause.system
def resume(world: tw.World) -> None:
    if wants_pause(world):
        tw.scenes.pop(world)


@pause.draw
def paused(screen: tw.Screen, options: Options) -> None:
    screen.rect((0, 0), (WIDTH, HEIGHT), SHADE)
    menu = screen.menu("Paused", cancel=tw.scenes.Pop(), theme=THEME)
    menu.button("Resume", tw.scenes.Pop())
    options_page(menu, options)
    menu.button("Leave", LEAVE)


if __name__ == "__main__":
    game.run()

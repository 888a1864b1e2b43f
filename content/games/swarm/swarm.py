"""Outlast 5,000 chasers. Weapons fire by themselves, and gems buy upgrades."""

import design
import numpy as np
from design import FAINT, GOLD, INK, MINT, ROSE, THEME, UPGRADES, WALLS
from fight import Foe, Gem, Progress, Run, named, play

import tickwork as tw

game = tw.Game("swarm", background="#0d0b18", scene="title")
game.axis("x", keys=("a", "d"), pad="left_x")
game.axis("x", keys=("left", "right"))
game.axis("y", keys=("w", "s"), pad="left_y")
game.axis("y", keys=("up", "down"))
game.button("pause", keys=("escape", "p"), pad="start")
title, level_up, pause, over = map(tw.Scene, ("title", "level_up", "pause", "over"))
PLAY = tw.scenes.Switch("play", clear=True, transition=tw.scenes.fade())
LEAVE = tw.scenes.Switch("title", clear=True, transition=tw.scenes.fade())


class Take(tw.Order):
    upgrade: str


class Options(tw.Settings):
    """Only the built-in ones, such as `volume`."""


class Arena(tw.State):
    cells: tw.TileGrid = tw.TileGrid.of(design.ARENA, design.LEGEND, cell_size=design.CELL)


@title.enter
def gather(world: tw.World) -> None:
    world.spawn(design.MIDDLE, design.CAMERA, design.DRIFT)


@title.draw
def welcome(screen: tw.Screen, progress: Progress, options: Options) -> None:
    menu = screen.menu(theme=THEME, at=(320, 200))
    menu.button("Play", PLAY)
    options_page(menu, options)
    menu.button("Quit", "quit")
    screen.over_menus()
    screen.text("SWARM", (320, 66), 72, GOLD, "center")
    screen.text(f"Best: {progress.best:,} kills", (320, 116), 16, INK, "center")
    prizes = [(name, up.kills_to_unlock) for name, up in UPGRADES.items() if up.kills_to_unlock]
    for x, (name, kills) in zip((250, 320, 390), prizes, strict=True):
        won = name in progress.unlocked
        label, tint = (name, "white") if won else (f"{kills:,} kills", "#ffffff30")
        screen.image(name.lower(), (x, 300), anchor="center", color=tint)
        screen.text(label, (x, 326), 13, MINT if won else FAINT, "center")


def options_page(menu: tw.Menu, options: Options) -> None:
    page = menu.submenu("Options")
    options.volume = page.slider("Volume", options.volume)
    options.fullscreen = page.toggle("Full screen", options.fullscreen)


@play.draw
def hud(screen: tw.Screen, world: tw.World, run: Run) -> None:
    with screen.in_world(named(world, "hero")):
        screen.rect((-11, 9), (22, 4), "black")
        screen.rect((-10, 10), (20 * max(0, run.health) / run.health_max, 2), ROSE)
    screen.rect((0, 0), (640, 28), "#0d0b18c0")
    screen.rect((0, 0), (640 * run.gems / run.gems_needed, 4), MINT)
    screen.text(f"Level {run.level}", (8, 16), 14, MINT, "left")
    screen.text(f"{run.ticks // 3600}:{run.ticks // 60 % 60:02}", (320, 16), 18, INK, "center")
    screen.text(f"Swarm {world.count(Foe):,}", (450, 16), 14, ROSE, "left")
    screen.text(f"Kills {run.kills:,}", (632, 16), 14, GOLD, "right")
    if run.ticks < run.news[1] + 240:
        screen.rect((320, 334), (330, 26), "#0d0b18e0", "center", radius=13)
        screen.text(run.news[0], (320, 334), 15, GOLD, "center")


@level_up.enter
def deal(world: tw.World, run: Run, progress: Progress) -> None:
    deck = [name for name, up in UPGRADES.items() if not up.kills_to_unlock] + progress.unlocked
    world.random.shuffle(deck)
    run.offers = deck[:3]
    world.play("level")


@level_up.order
def take(world: tw.World, order: Take, run: Run) -> None:
    if order.upgrade not in run.offers:
        raise tw.Refusal("that is not on offer")
    run.gems, run.level, run.offers = run.gems - run.gems_needed, run.level + 1, []
    run.ranks[order.upgrade] += 1
    if order.upgrade == "Heart":
        run.health = run.health_max
    tw.scenes.pop(world)


@level_up.draw
def cards(screen: tw.Screen, run: Run) -> None:
    row = screen.menu(f"Level {run.level + 1}", theme=THEME).row()
    for name in run.offers:
        label = f"{name} {run.ranks[name] + 1}"
        row.card(label, Take(name), description=UPGRADES[name].text, image=name.lower())


@pause.system
def resume(world: tw.World) -> None:
    if world.input[0].pressed("pause"):
        tw.scenes.pop(world)


@pause.draw
def paused(screen: tw.Screen, options: Options) -> None:
    menu = screen.menu("Paused", cancel=tw.scenes.Pop(), theme=THEME)
    menu.button("Resume", tw.scenes.Pop())
    options_page(menu, options)
    menu.button("Give up", LEAVE)


@over.enter
def fall(world: tw.World) -> None:
    world.play("over")


@over.draw
def score(screen: tw.Screen, run: Run, progress: Progress) -> None:
    menu = screen.menu("Your best!" if run.kills >= progress.best else "Overrun", theme=THEME)
    menu.label(f"{run.kills:,} kills in {run.ticks // 60} seconds")
    menu.label(f"Best: {progress.best:,}", faint=True)
    menu.button("Again", PLAY)
    menu.button("Title", LEAVE)


@game.autopilot
def browse(world: tw.World) -> dict[str, object]:
    return {"menu": 0} if world.tick % 40 == 0 else {}


@play.autopilot
def dodge(world: tw.World) -> dict[str, object]:
    """Of eight ways, takes the one with the most gems and the fewest foes."""
    hero, turns = named(world, "hero"), np.arange(8) * tw.math.tau / 8
    x, y = tw.math.cos(turns), tw.math.sin(turns)
    ahead = WALLS.slide_many([hero] * 8, (30 * x, 30 * y), radius=6)
    (_, foes), (_, gems) = world.query(Foe, tw.Pos), world.query(Gem, tw.Pos)
    to_gem = np.minimum(tw.near.nearest(ahead, gems)[1], 400)
    way = np.argmin(to_gem + 40 * tw.near.counts(ahead, 28, foes))
    return {"x": x[way], "y": y[way]}


if __name__ == "__main__":
    game.run()

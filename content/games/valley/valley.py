"""A walk in a mountain valley, to gather supper before dark."""

from enum import Enum

import camp
import creatures
import daylight
import flora
import hud
import land
import pilot
import supper
import viewpoints
import walker

import tickwork as tw

game = tw.Game("valley", size=(1280, 720), scaling="expand", scene="play")
game.pointer()
game.axis("right", keys=("a", "d"), pad="left_x")
game.axis("back", keys=("w", "s"), pad="left_y")
game.axis("turn", keys=("left", "right"), pad="right_x")
game.axis("tilt", keys=("up", "down"), pad="right_y")
game.button("run", keys="left_shift", pad="right_shoulder")
game.button("jump", keys="space", pad="a")
game.button("use", keys="e", pad="x")
game.button("view", keys="v", pad="y")
game.button("pause", keys=("escape", "p"), pad="start")
game.host_key("r", None)  # it is too near E

play, pause = tw.Scene("play"), tw.Scene("pause")
for part in (land, flora, walker, camp, daylight, creatures, supper, viewpoints, hud, pilot):
    play.use(part.rules)
play.system(phase="commit")(tw.audio.follow)

THEME = tw.Theme(size=22, background="#141c16e8", item="#26342a", accent="#ffd682")


class Quality(Enum):
    AUTO, LOW, MEDIUM, HIGH, ULTRA = "auto", "low", "medium", "high", "ultra"


class Options(tw.Settings):
    quality: Quality = Quality.AUTO


@game.draw(always=True)
def graphics(screen: tw.Screen, options: Options) -> None:
    screen.quality(options.quality.value)


@play.system
def take_a_break(world: tw.World) -> None:
    if world.input[0].pressed("pause"):
        tw.scenes.push(world, pause)


@pause.system
def resume(world: tw.World) -> None:
    if world.input[0].pressed("pause"):
        tw.scenes.pop(world)


@pause.draw
def paused(screen: tw.Screen, options: Options) -> None:
    menu = screen.menu("Valley", cancel=tw.scenes.Pop(), theme=THEME)
    menu.button("Resume", tw.scenes.Pop())
    options.quality = menu.choice("Graphics", options.quality, list(Quality))
    options.volume = menu.slider("Volume", options.volume)
    options.fullscreen = menu.toggle("Full screen", options.fullscreen)
    menu.button("Photograph", "photograph")
    menu.button("Save", tw.scenes.Pop(), "save")
    menu.button("Load", "load")
    menu.button("Quit", "quit")


if __name__ == "__main__":
    game.run()

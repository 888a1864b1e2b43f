"""A game with some of everything in its scenes. Its autopilot goes round them all."""

import tickwork as tw

game = tw.Game("quest", size=(64, 48), background="#102030", scene="title")
game.button("ok", keys="enter")
game.button("pause", keys="escape")
title, play, pause = tw.Scene("title"), tw.Scene("play"), tw.Scene("pause")


@play.state
class Round(tw.State):
    rings: int = 0
    ticks: int = 0


@game.autopilot
def pilot(world: tw.World):
    return {"ok": world.tick % 40 == 3, "pause": world.tick % 40 in (20, 28)}


@title.system
def begin(world: tw.World):
    if world.input[0].pressed("ok"):
        tw.scenes.switch(world, play, transition=tw.scenes.wipe(0.2))


@play.enter
def set_up(world: tw.World):
    hero = world.spawn(tw.Pos(8, 24), tw.Box(6, 6, "red"))
    tw.animation.tween(hero, "Pos.x", 56, 2.0)
    world.spawn(tw.Pos(32, 24), tw.Camera(), tw.Follow(hero), tw.Shake(3, 5))
    world.spawn(tw.Pos(20, 20), tw.Emitter(rate=90, size=3, speed=20))
    world.spawn(tw.Pos(40, 20), tw.Emitter(burst=20, size=3, speed=10, life=3))
    world.every(0.1, "ring")


@play.system
def go(world: tw.World, round: Round):
    round.ticks += 1
    round.rings += len(world.events("ring"))
    if world.input[0].pressed("pause"):
        tw.scenes.push(world, pause)
    if world.input[0].pressed("ok"):
        tw.scenes.switch(world, title, transition=tw.scenes.fade(0.2))


@pause.system
def resume(world: tw.World):
    if world.input[0].pressed("pause"):
        tw.scenes.pop(world)

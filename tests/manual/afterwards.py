"""What follows a page: play that reaches its other functions, and the mistakes that it shows."""

import json
import socket
from pathlib import Path

import pytest

import tickwork as tw
from manual.pages import snippets

AFTERWARDS = {}
OLD_PONG = """
import tickwork as tw
game = tw.Game("pong")
class Ball(tw.Component):
    vx: float
    vy: float
game.start(lambda world: world.spawn(Ball(600, 90)))
"""


def after(function):
    """It is named after its page, and is given the page's reader."""
    AFTERWARDS[function.__name__.replace("_", "-")] = function
    return function


def edit(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new, 1))


def says_what_is_shown(reader, said, beginning):
    """The page's `text` block that begins so is part of it, however its lines are broken."""
    (shown,) = (each for each in snippets(reader.page, "text") if each.startswith(beginning))
    assert " ".join(shown.split()) in " ".join(said.split()), said


@after
def animation(reader):
    tw.Playtest("hop.py").step(seconds=1)
    play = tw.Playtest(".")
    play.step(30)
    play.world.spawn(tw.Pos(0, 60), tw.Collider.box(50, 10))
    play.until(lambda: "step" in play.sounds(), seconds=2)


@after
def authority(reader):
    online = tw.NetPlaytest("ships.py")
    online.start()
    online.step(10)
    assert [player.world.count(tw.Circle) for player in online.players] == [1, 1]


@after
def cutscenes(reader):
    play = tw.Playtest(".")
    for line in ("Who goes there?", "A friend."):
        play.until(lambda line=line: line in play.texts(), seconds=3)
        play.press("ok")
    play.step(2)


@after
def determinism(reader):
    Path("orbit.py").write_text(snippets("determinism", "python")[0])
    edit("orbit.py", "tw.math.cos", "math.cos")
    says_what_is_shown(reader, reader.run("tickwork run orbit.py", status=1), "orbit.py")


@after
def games(reader):
    play = tw.Playtest("catch.py")
    play.until(lambda: play["Score"].caught, seconds=20)


@after
def input(reader):
    play = tw.Playtest("duel.py")
    play.click(50, 50)
    play.press("rename")
    play.type("Ann\n")
    assert (play.world.count(tw.Circle), play["Form"].name) == (1, "Ann")


@after
def kernel_language(reader):
    Path("fall.cu").write_text(snippets("kernel-language", "c")[0].replace("blockIdx", "blockidx"))
    says_what_is_shown(reader, reader.run("tickwork check fall.cu", status=2), "fall.cu")


@after
def levels(reader):
    play = tw.Playtest("doors.py")
    play.hold("move")
    play.until(lambda: tw.levels.current(play.world) == "cave", seconds=5)
    edit("levels/hall.world.json", '"Door"', '"Dor"')
    play = tw.Playtest(".")
    play.until(lambda: tw.scenes.stack(play.world) == ["title"], seconds=2)


@after
def lua(reader):
    play = tw.Playtest(".", autopilot=True)
    play.step(5)
    assert play.world.first(tw.Pos)[tw.Pos].x > 0


@after
def lua_sandbox(reader):
    Path("scenes/main.lua").write_text(
        "local foes = { bat = { hp = 3 } }"
        + "\n" * 6
        + "return { update = function() foes.bat.hp = 2 end }"
    )
    with pytest.raises(tw.GameFault) as fault:
        tw.Playtest(".").step(2)
    says_what_is_shown(reader, str(fault.value), "scenes/main.lua")


@after
def lua_tutorial(reader):
    play = tw.Playtest(".")
    play.press("escape", seconds=0.1)
    play.choose("Save")
    play.until(lambda: "Saved" in play.texts(), seconds=1)


@after
def menus(reader):
    play = tw.Playtest(".")
    play.step()
    play.choose("Laps", 5)
    play.choose("Start")
    assert play.texts() == ["5 laps"]


@after
def netplay(reader):
    online = tw.NetPlaytest(".")
    online.start()
    first, second = online.players
    second.leave()
    online.until(lambda: first.texts() == ["p1 has gone"], seconds=5)


@after
def orders(reader):
    play = tw.Playtest(".")
    play.step()
    bought = [play.give(tw.orders.Call("Buy", {"item": item})) for item in ("sword", "rope")]
    assert [outcome.refused for outcome in bought] == ["That costs 30", ""]
    for name in ("game.toml", "scenes"):
        Path(name).rename(f"not-{name}")

    log = Path("wall.log")
    with socket.create_server(("127.0.0.1", reader.port)) as chat:
        wall = reader.shell.start("run", "wall.py", "--profile", "server")
        with chat.accept()[0] as typed:
            typed.sendall(b"hello\n")
            wall.until(lambda: log.exists() and log.read_text() == "hello\n")
            wall.act("stop")
    lobby = reader.shell.start("run", "lobby.py", "--profile", "server")
    lobby.until(lambda: "Ann is entity" in lobby.output + lobby.log)


@after
def physics(reader):
    crates = tw.Playtest("crates.py")
    crates.until(crates.sounds, seconds=2)
    play = tw.Playtest(".")
    play.until(lambda: play.sounds() == [880], seconds=3)


@after
def protocol(reader):
    said = reader.run("tickwork run pong --profile census.toml")
    assert "[census] the balls ended at [400.]" in said


@after
def rules(reader):
    play = tw.Playtest("spar.py")
    rules = tw.Rules(play.world)
    hero, rival = map(rules.global_link, ("hero", "rival"))
    rules.turn_to(hero)
    assert rules.give(tw.rules.Use(rival, "Strike", hero), 0).words == "It is not your turn."


@after
def saves(reader):
    Path("old.py").write_text(OLD_PONG)
    tw.Playtest("old.py").save("quick.twsave")
    play = tw.Playtest("pong.py")
    play.load("quick.twsave")
    assert [(orb.speed, orb.fast) for orb in play.world.each(play.game.types["Orb"])] == [
        (600, True)
    ]
    edit("old.py", "vx: float", "speed: float")
    with pytest.raises(tw.ContentError) as refusal:
        tw.Playtest("old.py").load("quick.twsave")
    says_what_is_shown(reader, str(refusal.value), "quick.twsave")

    play = tw.Playtest(".")
    play.step()
    play.world.after(0, "reached_camp")
    play.until(lambda: "camp" in play.slots, seconds=1)
    play.step(9)
    tick = play.tick
    play.press("ok")
    assert play.tick < tick


@after
def scenes(reader):
    Path("scenes").rename("not-scenes")
    play = tw.Playtest("bounce.py")
    play.press("ok", seconds=2)
    for texts in (["Paused"], []):
        play.press("pause", ticks=2)
        play.step()
        assert play.texts() == texts
    play = tw.Playtest("doors.py")
    play.until(play.shapes, seconds=2)
    Path("old.py").write_text(snippets("scenes", "python")[1])
    play.load(tw.Playtest("old.py").save())


@after
def servers(reader):
    (shown,) = map(json.loads, snippets("servers", "text"))
    logged = json.loads(next(line for line in reader.heard.splitlines() if '"event"' in line))
    assert list(shown)[:5] == list(logged)[:5]


@after
def worldgen(reader):
    canyon = tw.Playtest("main.py")
    canyon.until(lambda: canyon.world.count(tw.Circle), seconds=10)
    play = tw.Playtest(".")
    play.until(lambda: play.world.count(tw.Box), seconds=10)


@after
def world_files(reader):
    record = tw.worlds.Record("a", {"at": {}, "chaser": {"target": "a"}})
    with pytest.raises(tw.ContentError, match=r"chaser\.target: it chases itself"):
        tw.worlds.check(tw.load("."), tw.worlds.Document([record], "yard.v1"))

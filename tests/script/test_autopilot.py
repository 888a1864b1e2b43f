"""A Lua scene's scripted player."""

import re

import pytest

import tickwork as tw
from tickwork.hosts.ticking.piloting import has_autopilot
from tickwork.messages.errors import ContentError, GameFault

MANIFEST = """
name = "piloted"
scene = "main"
pointer = true
players = 2
[buttons]
fire = { keys = "space" }
[axes]
move = { keys = ["a", "d"] }
[orders.Buy]
count = 1
"""
MAIN = """local main = {}
function main.autopilot(player) %s end
function main.init() state.foe = world:spawn{ Pos = { x = 30, y = 40 } } end
function main.on_order(_, order, by) world:emit("bought", { all = { order.count, by } }) end
function main.update()
  local at, down = input:pointer(), input:touches()
  world:emit("saw", { all = { input:is_held("fire"), input:axis("move", 1), at.x, at.y, #down } })
end
return main"""
SHOP = """return { render = function()
  local menu = ui:menu("Shop")
  menu:button("One", orders.Buy(1))
  menu:slider("Many", 2, 1, 9, { order = orders.Buy })
end }"""


def played(folder, body, ticks=2, main=MAIN, **files):
    (folder / "scenes").mkdir()
    (folder / "game.toml").write_text(MANIFEST, "utf-8")
    for name, text in {"main": main.replace("%s", body), **files}.items():
        (folder / f"scenes/{name}.lua").write_text(text, "utf-8")
    play = tw.Playtest(folder, autopilot=True)
    play.step(ticks)
    return play


def told(play, name):
    return [event["all"] for event in play.events(name)]


def test_it_works_each_player_s_controls_and_releases_what_it_leaves_out(tmp_path):
    body = """if world:tick() > 1 then return end
        if player == 1 then return { move = -0.5 } end
        return { fire = true, pointer = state.foe, touches = { { 1, 2 }, { x = 3, y = 4 } } }"""
    play = played(tmp_path, body, 4)
    assert told(play, "saw")[1::2] == [[True, -0.5, 30, 40, 2], [False, 0, 30, 40, 0]]
    assert has_autopilot(play.game)


@pytest.mark.parametrize("given", ["orders.Buy(3)", "{ orders.Buy(3) }", "{ orders = { X } }"])
def test_it_gives_orders_as_its_player(tmp_path, given):
    play = played(tmp_path, "return " + given.replace("X", "orders.Buy(3)"))
    assert told(play, "bought") == [[3, 0], [3, 1]]


@pytest.mark.parametrize(("item", "count"), [('"One"', 1), ("1", 1), ('{ "Many", 5 }', 5)])
def test_it_chooses_from_the_menu_of_a_scene_that_leaves_it_running(tmp_path, item, count):
    main = MAIN.replace("main.init()", 'main.init() scene.push("shop", { freeze = false })')
    play = played(tmp_path, f"return player == 0 and {{ menu = {item} }}", 3, main, shop=SHOP)
    assert told(play, "bought") == [[count, 0]]


def test_a_frozen_scene_s_is_not_asked(tmp_path):
    main = MAIN.replace("main.init()", 'main.init() scene.push("shop")')
    assert played(tmp_path, 'error("asked")', 3, main, shop=SHOP).tick == 3


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return { frie = true }", "no control or device named 'frie'. Did you mean 'fire'?"),
        ("return { pointer = { 5 } }", "the autopilot's `pointer`'s y must be a finite number"),
        ('return "fire"', "what autopilot() returns must be a table"),
        ("state.foe:destroy()", "cannot destroy an entity in autopilot(), which only reads"),
    ],
)
def test_a_mistake_is_told_with_its_line(tmp_path, body, words):
    with pytest.raises(GameFault, match=r"scenes/main\.lua:2: .*" + re.escape(words)):
        played(tmp_path, body)


def test_a_mention_is_no_autopilot(tmp_path):
    main = "--[[\nfunction main.autopilot() end ]]\nlocal autopilot = 1\nreturn {}"
    with pytest.raises(ContentError, match="has no autopilot"):
        played(tmp_path, "", main=main)


def test_one_that_another_file_assigns_is_found(tmp_path):
    (tmp_path / "scripts").mkdir()
    pilot = "return function(scene) scene['autopilot'] = function() end return scene end"
    (tmp_path / "scripts/pilot.lua").write_text(pilot)
    assert has_autopilot(played(tmp_path, "", main='return require("pilot")({})').game)

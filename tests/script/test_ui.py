import pytest
from render.font_kit import bitmap_font
from script.rig import Rig, scene

import tickwork as tw
from tickwork.messages.drawing import pack_color
from tickwork.messages.errors import GameFault
from tickwork.messages.orders import Emit


def started(render, update="game.e = game.e or world:spawn{Pos = {}}"):
    rig = Rig(scene(update, render=render), {"sheets/hero.json": "", **bitmap_font()})
    rig.tick()
    return rig


def test_lua_draws_what_python_does():
    rig = started("""
        ui:text('a', 1, 2, {font = {'x', 'y'}, width = 9, align = 'right', spacing = 2})
        ui:rect(1, 2, 3, 4, {radius = 1, outline = 2, angle = 3})
        ui:image('hero#3', 1, 2, {size = {3, 4}, angle = 1, flip_x = true, flip_y = false})
        ui:panel('hero', 1, 2, 3, 4, {borders = 2, scale = 3, slice = 's'})
        ui:clip(0, 0, 9, 9, function()
          ui:blend('add', function()
            ui:clip(5, -5, 9, 9, function() ui:circle(1, 2, 3, {outline = 1}) end)
          end)
          pcall(ui.blend, ui, 'screen', error)
          ui:in_world(game.e, function()
            ui:clip(1, 1, 2, 2, function() ui:line(1, 2, 3, 4, {width = 0}) end)
            ui:in_world(function() ui:segments({1, 2, 3, 4, 5, 6, 7, 8}) end)
          end)
        end)
        ui:polyline({1, 2, 3, 4}, {closed = true, color = 'red'})
        ui:polygon({1, 2, 3, 4, 5, 6})""")
    screen = tw.Screen((9, 9))
    screen.text("a", (1, 2), font=["x", "y"], width=9, align="right", spacing=2)
    screen.rect((1, 2), (3, 4), radius=1, outline=2, angle=3)
    screen.image("hero#3", (1, 2), size=(3, 4), angle=1, flip_x=True)
    screen.panel("hero", (1, 2), (3, 4), borders=2, scale=3, slice="s")
    with screen.clip((0, 0), (9, 9)):
        with screen.blend("add"), screen.clip((5, -5), (9, 9)):
            screen.circle((1, 2), 3, outline=1)
        with screen.in_world(*rig.world.entities):
            with screen.clip((1, 1), (2, 2)):
                screen.line((1, 2), (3, 4), width=0)
            with screen.in_world():
                screen.segments([(1, 2, 3, 4), (5, 6, 7, 8)])
    screen.polyline([(1, 2), (3, 4)], "red", closed=True)
    screen.polygon([(1, 2), (3, 4), (5, 6)])
    assert rig.draw() == screen.shapes


def test_measure():
    rig = started("""ui:rect(0, 0, ui:measure('AB AB', {font = 'blocks', width = 30}))
        ui:rect(0, 0, ui:measure('Hello', {font = 'missing', size = 20}))""")
    sizes = [(shape.width, shape.height) for shape in rig.draw()]
    assert sizes == [(22, 40), tw.Screen((9, 9)).measure("Hello", 20)]


def test_only_render_sees_the_viewers_size():
    rig = started(
        "ui:text(ui.width .. ' ' .. ui.height, 0, 0) assert(not ui.paused)",
        "world:emit('size', {width = ui.width})",
    )
    assert rig.draw(size=(800.0, 360.5))[0].text == "800 360.5"
    assert rig.draw()[0].text == "640 360"
    with pytest.raises(GameFault):
        rig.draw(size=(800.0, 360.0), paused=True)
    assert rig.orders() == [Emit("size", {"width": 640})]


def test_a_tick_cannot_measure():
    with pytest.raises(GameFault, match="only for render"):
        started("", "ui:measure('a')")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("ui:image('hreo#1', 0, 0)", "Did you mean 'hero'"),
        ("ui:polygon({1, 2, 3})", "a point's y must be a finite number"),
        ("ui:segments({1, 2})", "four numbers"),
        ("ui:circle(0, 0, 1, {outlne = 1})", "Did you mean 'outline'"),
        ("ui:text('a', 0, 0, {width = -1})", "0 or more"),
        ("ui:panel('bat', 0, 0, 1, 1, {borders = {1, 2}})", "the length of borders"),
        ("ui:blend('ad', print)", "Did you mean 'add'"),
        ("ui:clip(0, 0, 1, 1)", "must be a function"),
        ("ui:in_world(nil, print)", "must be an entity"),
        ("ui:in_world(function() ui:clip(0, 0, 1, 1, function() ui:in_world() end) end)", "Swap"),
    ],
)  # fmt: skip
def test_a_bad_call_names_its_line(code, message):
    with pytest.raises(GameFault, match=f"^scenes/main.lua:3: .*{message}"):
        started(code).draw()


def test_options_that_come_again_and_colours_by_channel_are_as_at_first():
    colors = ["{1, 2, 3}", "{1, 2, 3, 4}", "'red'", "'red'", "0x01020304"]
    rig = started(" ".join(f"ui:circle(1, 2, 3, {{color = {c}, outline = 2}})" for c in colors))
    red = pack_color("red")
    assert [shape.color for shape in rig.draw()] == [0x010203FF, 0x01020304, red, red, 0x01020304]
    for wrong in ("{1, 2, 256}", "{1, 2}", "{1, 2, -1}"):
        with pytest.raises(GameFault, match="color"):
            started(f"ui:circle(1, 2, 3, {{color = {wrong}}})").draw()

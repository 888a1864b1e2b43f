"""Lua reads what Python does, and a whole run of it replays."""

import pytest
from input.rig import at
from script.rig import Rig, scene

import tickwork as tw
from tickwork.content.user_bindings import UserBindings
from tickwork.messages.errors import GameFault
from tickwork.messages.game import Binding
from tickwork.messages.orders import MovePointer, MoveTouch, SetControl, TurnWheel, TypeText
from tickwork.messages.protocol import WindowEvents
from tickwork.messages.window import WindowEvent


def new_world(pointer=True):
    game = tw.Game("test", players=2)
    game.button("jump")
    game.axis("move")
    if pointer:
        game.pointer()
    return game.world()


def seen(rig, world, given=()):
    orders = rig.orders(input=world.input.preview(given))
    assert not any(outcome.refused for outcome in world.step([*given, *orders]).outcomes)
    return world.events("seen")[0]


def test_repeats_and_the_buffer():
    update = """
      local before = input:buffered('jump', 9, 1)
      if world:tick() == 5 then input:consume('jump', 1) end
      world:emit('seen', {before = before, after = input:buffered('jump', 9, 1),
        slow = input:is_repeated('jump', 1), fast = input:is_repeated('jump', 1, 9, 20)})"""
    rig, world = Rig(scene(update)), new_world()
    ticks = {n: seen(rig, world, [SetControl(1, "jump", 1)] * (n == 2)) for n in range(1, 34)}
    when = {name: [n for n in ticks if ticks[n][name]] for name in ticks[1]}
    assert when == {
        "before": [2, 3, 4, 5],
        "after": [2, 3, 4],
        "slow": [2, 26, 32],
        "fast": [2, 11, 31],
    }


def test_the_pointer_touches_and_text():
    update = """
      local pointer = input:pointer()
      world:emit('seen', {all = {pointer.x, pointer.screen_y, pointer.wheel_y, pointer.inside,
        input:touches()[1].began, input:typed(), input:edit('é', 3), input:typed_key('enter')}})"""
    given = [MovePointer(0, 1, 2, (3, 4)), TurnWheel(0, 0, -1), MoveTouch(0, 5, 6, 7)]
    given += [TypeText(0, "漢xy", "backspace")]
    found = seen(Rig(scene(update)), new_world(), given)["all"]
    assert found == [1, 4, -1, True, True, "漢xy", "é漢", False]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("pointer()", "pointer = true"),
        ("buffered('jump', 0.1)", "a whole number"),
        ("capture('move')", "say which way"),
        ("capture('jump', 0, {device = 'key'})", "Did you mean 'keys'"),
        ("typed_key('entr')", "Did you mean 'enter'"),
    ],
)
def test_mistakes_have_the_scripts_line(call, words):
    with pytest.raises(GameFault, match=f"^scenes/main.lua:2: .*{words}"):
        seen(Rig(scene(f"input:{call}")), new_world(pointer=False))


MANIFEST = """
name = "form"
scene = "main"
pointer = true
[buttons]
jump = { keys = "space" }
"""
FORM = """
local main = {}
function main.init() game.name = "" end
function main.update()
  for _, touch in ipairs(input:touches()) do
    if touch.ended then
      input:start_typing()
      world:emit("step", {saw = touch.x})
    end
  end
  game.name = input:edit(game.name)
  if input:typed_key("enter") then
    input:stop_typing()
    input:capture("jump")
    world:emit("step", {saw = game.name})
  end
  if input:is_pressed("jump") then world:emit("step", {saw = input:bound("jump")}) end
end
return main
"""


def test_a_window_owner_of_our_own_touches_types_and_rebinds_and_it_replays(lab):
    lab.write("game.toml", MANIFEST)
    (lab.folder / "scenes").mkdir()
    lab.write("scenes/main.lua", FORM)
    profile = lab.write(
        "own.toml", 'extends = "offscreen"\nservices = {render = false, audio = false}'
    )
    run = lab.run(".", profile, "--record", "form.twrec")
    owner = run.guest(events=["step", "rebound"])

    def after(*events):
        count = len(owner.events)
        owner.send(WindowEvents([WindowEvent(what, key, 0, *more) for what, key, *more in events]))
        owner.follow(lambda: len(owner.events) > count, "the game's answer")
        return owner.events[-1].data

    assert after(("touch", "", at(3, 3)), ("lift", "", at(4, 4))) == {"saw": 4}
    assert after(("down", "p"), ("text", "pé"), ("down", "enter")) == {"saw": "pé"}
    assert after(("down", "j"), ("up", "j"))["input"] == "j"
    assert after(("down", "j")) == {"saw": ["j"]}
    run.act("stop")
    owner.close()
    path, ended = UserBindings(tw.load(lab.folder).info()).path, run.result
    assert path.read_text() == '[player_0]\njump = {keys = "j"}\n'
    path.unlink()
    replayed = lab.call("replay", "form.twrec", "--profile", profile, "--json")
    assert replayed.result["hash"] == ended["hash"] and not path.exists()


def test_prompts_have_the_declared_bindings():
    rig = Rig(scene("world:emit('seen', {keys = input:bound('move', 1, {side = -1})})"))
    rig.welcome.game.bindings = [Binding("move", 1, "a", scale=-1), Binding("move", 1, "d")]
    rig.restart()
    assert seen(rig, new_world()) == {"keys": ["a"]}

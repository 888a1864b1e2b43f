"""Lua scenes on the scene stack."""

import pytest
from live import lab  # noqa: F401
from script.staging import playing, said, staged, stepped_anew

import tickwork as tw
from tickwork.messages.drawing import Rect, Text
from tickwork.messages.errors import ContentError, GameFault
from tickwork.messages.protocol import Frame

TOLD = """
for _, name in ipairs {"init", "load", "cover", "uncover", "unload"} do
  s[name] = function(args) say(NAME, name, args and args.n or nil) end
end
"""
PAUSE = "function s.update() if input:is_pressed('back') then scene.pop {args = {n = 7}} end end"
PUSHING = "if input:is_pressed('back') then scene.push('pause') end"


def told(name):
    return f"local NAME = '{name}' {TOLD}"


def test_callbacks_come_in_order_and_once(tmp_path):
    main = f"""{told("main")} function s.update() {PUSHING}
      if input:is_pressed('ok') then scene.transition('other', {{args = {{n = 3}}}}) end end"""
    play = playing(tmp_path, main=main, pause=told("pause") + PAUSE, other=told("other"))
    for key in ("back", "back", "ok"):
        play.press(key)
        play.step()
    assert said(play) == [
        "main init", "main load", "main cover", "pause init", "pause load", "pause unload",
        "main uncover 7", "main unload", "other init 3", "other load 3",
    ]  # fmt: skip
    play.load(play.save())
    play.step(2)
    assert said(play) == []


def test_a_scene_owns_what_it_makes_and_has_its_own_state(tmp_path):
    main = """
    function s.init()
      state.mine, game.kept = world:spawn {Mark = {}}, scene.keep(world:spawn {Mark = {}})
      timer.every(0.05, "tick")
    end
    function s.update() if world:tick() == 2 then scene.transition("other") end end
    function s.unload() say("alive", tostring(state.mine:alive()), world:count("Mark")) end"""
    other = """
    function s.init() say(tostring(state.mine), world:count("Mark"), scene.current()) end
    function s.on_timer() say("timer") end"""
    play = playing(tmp_path, main=main, other=other)
    play.step(20)
    assert said(play) == ["alive true 2", "nil 1 other"]
    assert not play.world.timers.running


@pytest.mark.parametrize("transition", [None, tw.scenes.fade(0.1)])
def test_unload_has_its_entities_whoever_asks_for_the_change(tmp_path, transition):
    main = """function s.init() state.e = world:spawn {Pos = {x = 4}} end
    function s.unload() say(state.e:get("Pos").x) end"""
    play = playing(tmp_path, main=main, other="")
    play.step()
    assert not play.give(tw.scenes.Switch("other", transition=transition)).refused
    play.step(2)
    assert (said(play), tw.scenes.stack(play.world)) == (["4.0"], ["other"])
    assert play.world.count(tw.Pos) == 0


BUSY = f"""
function s.init()
  state.ticks = 0; world:spawn {{Mark = {{}}}}; timer.every(0.05, "t", {{n = 5}})
end
function s.on_timer(name, data) say("timer", state.ticks, data.n) end
function s.on_event(name, data) if name == "ping" then say("ping", state.ticks, data.n) end end
function s.update()
  state.ticks = state.ticks + 1; world:emit("ping", {{n = state.ticks}}) {PUSHING}
end
"""


@pytest.mark.parametrize("pause_at", range(1, 5))
def test_a_pause_leaves_no_trace_in_timers_or_events(tmp_path, pause_at):
    pause = f"""{PAUSE} function s.init()
      world:emit("ping", {{n = -1}}); timer.after(9, "t"); timer.cancel("t")
    end"""
    straight, paused = (playing(tmp_path, main=BUSY, pause=pause) for _ in range(2))
    straight.step(12)
    paused.step(pause_at)
    paused.press("back")
    paused.step(9)
    paused.press("back")
    paused.step(11 - pause_at)
    assert said(paused) == said(straight)
    assert "timer 3 5" in said(paused)


def test_queries_leave_out_what_is_frozen_but_not_in_render(tmp_path):
    pause = """function s.init() world:spawn {Mark = {}} say(world:count("Mark")) end
    function s.render() ui:text(world:count("Mark"), 0, 0) end"""
    main = "function s.init() world:spawn {Mark = {}} scene.push('pause') end"
    play = playing(tmp_path, main=main, pause=pause)
    play.step(2)
    assert (said(play), play.texts()) == (["1"], ["2"])


def test_two_running_scenes_keep_their_things_apart(tmp_path):
    body = """function s.init() state.name = NAME; timer.every(0.05, "t") %s end
    function s.on_timer() say(state.name) world:spawn {Mark = {}} %s end"""
    main = "local NAME = 'main'" + body % ("scene.push('hud')", "")
    hud = "local NAME = 'hud'" + body % ("", "timer.cancel('t') scene.pop()")
    play = playing(tmp_path, main=main, hud=hud, toml="[scenes.hud]\nfreeze = false")
    play.step(8)
    assert said(play) == ["main", "hud", "main"]
    assert play.world.count(play.game.type_named("Mark")) == 2


MIXED = """
title, veil = tw.Scene("title"), tw.Scene("veil")
rules = tw.Plugin()

@title.system
def begin(world: tw.World) -> None:
    tw.scenes.switch(world, "main", n=2)

@veil.draw
def draw_veil(screen: tw.Screen) -> None:
    screen.text("veil", (0, 0))

@rules.draw
def draw_game(screen: tw.Screen) -> None:
    screen.text("game", (0, 0))
"""


def test_python_and_lua_scenes_mix_and_are_drawn_in_the_stack_s_order(tmp_path):
    main = "function s.init(args) say(args.n) end function s.render() ui:text('main', 0, 0) end"
    top = "function s.render() ui:text('top', 0, 0) ui:menu():button('Go', orders.pop()) end"
    play = playing(tmp_path, first="title", python=MIXED, main=main, top=top)
    play.step(2)
    play.give(tw.scenes.Push("veil"))
    play.give(tw.scenes.Push("top"))
    play.step()
    assert (said(play), play.texts()) == (["2"], ["game", "main", "veil", "top", "Go"])
    play.give(tw.scenes.Pop(transition=tw.scenes.fade()))
    assert type(play.shapes()[-1]) is Rect and Text in map(type, play.shapes())
    play.step(40)
    play.give(tw.scenes.Push("top", opaque=True))
    play.step()
    assert play.texts() == ["top", "Go"]


LOOP = """
function s.init()
  game.visits, state.junk = (game.visits or 0) + 1, {{1}, {2}}
  world:spawn {Mark = {}}
  timer.every(1, "t", {big = true})
  timer.after(0.1, "leave")
end
function s.on_timer() scene.transition("main", {fade = game.visits % 2 == 0 and 0.1 or nil}) end
function s.unload() game.left = game.visits end
"""


def test_twenty_changes_leak_nothing(tmp_path):
    play, sizes = playing(tmp_path, main=LOOP), []
    for visit in range(1, 22):
        play.until(lambda visit=visit: play["SceneStack"].visits == visit)
        play.step(2)
        world = play.world
        sizes.append((world.count(), len(world.timers.running), len(world.stores["script"].tables)))
    assert set(sizes) == {sizes[0]}


def test_a_new_script_on_every_tick_gives_the_same_hash(tmp_path):
    straight, broken = (playing(tmp_path, main=LOOP) for _ in range(2))
    straight.step(30)
    assert stepped_anew(broken, 30) == straight.world.hash()


def test_a_viewer_never_sees_a_scene_before_its_init(lab):  # noqa: F811
    main = LOOP + "function s.render() ui:text(game.visits, 0, 0) end"
    run = lab.run(staged(lab.folder / "game", main=main), "server")
    viewer, seen = run.guest("viewer", drawing=True), set()
    while len(seen) < 6:
        if (drawing := viewer.expect(Frame).drawing) is not None:
            (text,) = [shape.text for shape in drawing if type(shape) is Text] or [None]
            # The first frame has no picture before it to keep.
            assert text or not seen
            seen.add(text)


def test_a_change_that_will_not_happen_returns_false(tmp_path):
    main = """function s.init() say(tostring(scene.push("main")), tostring(scene.push("pause")),
      tostring(scene.push("pause"))) end"""
    play = playing(tmp_path, main=main, pause="")
    play.step()
    assert said(play) == ["false true false"]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("scene.push('mian')", "no scene 'mian'. Did you mean 'main'"),
        ("scene.transition('main', {fdae = 1})", "Did you mean 'fade'"),
        ("scene.transition('main', {fade = 9999})", "0 to 600 seconds"),
        ("scene.transition('main', {effect = 'swirl'})", "no transition 'swirl'"),
        ("scene.transition('main', {args = {f = print}})", "function cannot be sent"),
        ("scene:pop()", "with a dot"),
        ("scene.give(world:spawn {Mark = {}}, 'other')", "not on the stack"),
    ],
)
def test_a_mistake_names_its_line(tmp_path, code, message):
    play = playing(tmp_path, main=f"\nfunction s.init() {code} end", other="")
    with pytest.raises(GameFault, match=f"scenes/main.lua:2: .*{message}"):
        play.step()


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[scenes.mian]", "Did you mean 'main'"),
        ("[scenes.main]\nimages = 'x'", "nothing named 'x'"),
    ],
)
def test_a_scene_s_options_are_checked_as_the_game_loads(tmp_path, toml, message):
    with pytest.raises(ContentError, match=message):
        tw.load(staged(tmp_path, main="", toml=toml))

"""Clips as people write them, and whole games that use them."""

import shutil
import subprocess
import sys

import pytest
from animation.kit import HERO, frames, make_game, stage, watch
from manual.pages import snippets
from script.rig import scene

import tickwork as tw
from tickwork.content.animations.declared import read_animations
from tickwork.hosts.supervision.plan import Settings
from tickwork.hosts.ticking.embedded import embedded
from tickwork.kernel.systems.animation import api as animation
from tickwork.launch.profile import load_profile
from tickwork.messages.drawing import pack_color
from tickwork.messages.errors import TickworkError

MISTAKES = [
    ("frames = 3", "frames: Expected `array`"),
    ('frame = ["hero"]', "Did you mean 'frames'"),
    ('frames = ["hreo"]', "no image 'hreo'. Did you mean 'hero'"),
    ('frames = ["hero#9"]', "hero has no frame '9'"),
    ('frames = ["hero"]\nrate = nan', "rate must be"),
    ('frames = ["hero"]\ndurations = [1, 2]', "1 frames and 2 durations"),
    ('frames = ["hero"]\nmode = "pingpong"', "Did you mean 'ping_pong'"),
    ('frames = ["hero"]\nevents = [{name = "x", frame = 1}]', "event 'x': there is no frame 1"),
    ('frames = ["hero"]\nevents = [{name = "x", time = 1}]', "after the clip's end"),
    ('events = [{name = "x"}]', "either a frame or a time"),
    ("", "it is empty"),
    ("tracks.x = [[0, 1]]", "does not name a field"),
    ("tracks.Poss.x = [[0, 1]]", "Did you mean 'Pos'"),
    ("tracks.Stats.label = [[0, 1]]", "cannot be animated"),
    ("tracks.Stats.pair = [[0, 1]]", "Stats.pair[0] to Stats.pair[1]"),
    ("tracks.Pos.x = [[1, 1], [0, 1]]", "track 'Pos.x': key 2: it is earlier"),
    ("tracks.Pos.x = [[0, inf]]", "key 1: the value must be"),
    ('tracks.Pos.x = [[0, "red"]]', "key 1: the value must be"),
    ('tracks.Pos.x = [[0, 1, "outquad"]]', "Did you mean 'out_quad'"),
    ("tracks.Pos.x = [0, 1]", "this is not a key"),
    ("tracks.Pos.x = {key = [[0, 1]]}", "Did you mean 'keys'"),
    ('tracks.Sprite.color = {keys = [[0, "red"]], relative = true}', "Use a channel"),
]


@pytest.mark.parametrize(("text", "said"), MISTAKES)
def test_a_mistake_is_named_at_load(text, said):
    with pytest.raises(tw.ContentError) as caught:
        make_game(f"[jump]\n{text}")
    assert "animations/all.toml: clip 'jump': " in str(caught.value)
    assert said in str(caught.value)


def test_a_python_clip_plays_and_its_mistakes_have_its_line():
    world, hero = stage(python='game.clip("blink", ["hero#3", "hero#1"], rate=30)')
    animation.play(hero, "blink")
    assert frames(world, hero, 6) == "331133"
    with pytest.raises(tw.ContentError, match=r"main.py:11: clip 'hero#rn'.*'hero#run'"):
        make_game(python='game.clip("hero#rn", rate=30)')
    with pytest.raises(tw.ContentError, match=r"all.toml: clip 'a': .* taken by .*main.py:11"):
        make_game("[a]\nseconds = 1", 'game.clip("a", seconds=1)')


def test_a_lone_file_is_read_as_people_save_it():
    text = '\ufeff[a]\r\nframes = ["any"]\r\ntracks.Any.tint.a = [[0, 1]]\r\n'
    (clip,) = read_animations("a.toml", lambda _: text.encode())
    assert (clip.frames, list(clip.tracks)) == (["any"], ["Any.tint.a"])
    with pytest.raises(tw.ContentError, match=r"a.toml: clip 'rate': this is not a table"):
        read_animations("a.toml", lambda _: b"rate = 1")


def write(folder, files):
    for path, data in (HERO | files).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def lua_game(folder, update):
    init = 'game.hero = world:spawn{Pos = {}, Sprite = {image = "hero"}}'
    on_event = 'if name == "step" then data.entity:tween("Pos.x", 8, 0.05, "out_quad") end'
    clips = """["hero#run"]\nevents = [{frame = 1, name = "step"}]
        [flash.tracks]\nSprite.color = [[0, "red"], [0.1, "rest"]]"""
    main = scene(
        f"local hero, tick = game.hero, world:tick() {update}", init=init, on_event=on_event
    )
    manifest = 'name = "zoo"\nscene = "main"'
    return write(
        folder, {"game.toml": manifest, "scenes/main.lua": main, "animations/a.toml": clips}
    )


UPDATE = """
    if tick < 13 then hero:set_animation("run", 0.1) else hero:set_animation("die", {speed = 2}) end
    if tick == 2 then game.flash = hero:overlay_animation("flash") end
    if tick == 4 then game.flash:revert_animation() hero:tween("Pos.y", 60, 1):stop_animation() end
    if hero:animation_finished() then hero:tween("Sprite.color", "blue", 0) end
"""


def running(folder):
    return embedded(Settings(game=str(folder), paced=False), load_profile("server"))


def test_lua_has_the_same_reach(tmp_path):
    with running(lua_game(tmp_path, UPDATE)) as run:
        seen = []
        for _ in range(21):
            run.live.tick()
            hero = run.session.simulation.world.first(tw.Sprite)
            sprite, pos = hero[tw.Sprite], hero[tw.Pos]
            seen.append((sprite.image[-1], sprite.color, pos.x, pos.y))
    images, colors, xs, ys = zip(*seen, strict=True)
    assert "".join(images) == "000000111111222333333"
    assert colors[:4] == (0xFFFFFFFF, 0xFF0000FF, 0xFF2B2BFF, 0xFFFFFFFF)
    assert colors[18:20] == (0xFFFFFFFF, pack_color("blue"))
    assert (xs[6], xs[9], set(ys)) == (0, 8, {0})


def test_lua_eases_as_python_does(tmp_path):
    update = 'hero:set_position(animation.ease("out_elastic", 0.3), animation.ease("in_quad", 7))'
    with running(lua_game(tmp_path, update)) as run:
        run.live.tick()
        pos = run.session.simulation.world.first(tw.Sprite)[tw.Pos]
        assert (pos.x, pos.y) == (tw.animation.ease("out_elastic", 0.3), 1)


@pytest.mark.parametrize(
    ("call", "said"),
    [('set_animation("rnu")', "Did you mean 'run'"), ('tween("Pos.z", 1, 1)', "Pos.*'z'")],
)
def test_a_bad_lua_call_has_its_line(tmp_path, call, said):
    expected = pytest.raises(TickworkError, match=rf"main.lua:2: .*{said}")
    with expected, running(lua_game(tmp_path, f"hero:{call}")) as run:
        run.live.tick()


def test_a_recording_replays_without_the_games_folder(lab):
    folder = lua_game(lab.folder / "zoo", UPDATE)
    flags = ("--profile", "server", "--unpaced", "--ticks", 40, "--record", "a.twrec", "--json")
    run = lab.call("run", folder, *flags)
    shutil.rmtree(folder)
    assert lab.call("replay", "a.twrec", "--json").result["hash"] == run.result["hash"]


def test_a_game_that_does_not_animate_loads_little_of_it():
    code = "import sys, tickwork as tw; tw.load('pong').world().step(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    loaded = {name.rpartition(".")[2] for name in modules if ".animation" in name}
    assert loaded == {"animation", "animations", "components", "easing"}


def test_the_manuals_clips_load(tmp_path):
    (toml,) = snippets("animation", "toml")
    world, hero = stage(toml)
    for name in world.blueprint.clips():
        animation.overlay(hero, name)
    watch(world, 200)
    assert (hero[tw.Pos].y, hero[tw.Sprite].color) == (20, 0xFFFFFFFF)

"""Cameras, particles, clips, tweens and sound from Lua."""

import io
import wave

import numpy as np
import pytest
from live import new_lab
from script.stage import lua_game, play, said

import tickwork as tw
from tickwork.messages.errors import ContentError, TickworkError

HERO = "state.hero = world:spawn{Pos = {x = 900, y = 40}, Box = {width = 8, height = 8}} "


def show(folder, *parts, **named):
    return play(folder, *parts, manifest="", **named)


def test_the_camera_reads_its_own_writes(tmp_path):
    init = """say(camera:get()) camera:set(100, 50, 2) say(camera:to_world(0, 0))
      say(camera:to_screen(110, 50)) camera:set_bounds(0, 0, 1000, 100) say(camera:get())"""
    test = show(tmp_path, init)
    assert said(test) == [[320, 180, 1], [-60, -40], [340, 180], [160, 50, 2]]
    assert test.world.count(tw.Camera) == 1


def test_the_camera_follows_jumps_shakes_and_lets_go(tmp_path):
    update = """
      if tick == 3 then state.hero:teleport(920, 40) camera:shake(3, 0.1) end
      if tick == 5 then camera:set(1, 2) end
      say((camera:get()), camera:entity():has("Shake"))"""
    test = show(tmp_path, HERO + "camera:follow(state.hero, {offset_x = 5})", update, ticks=12)
    assert [said(test)[at] for at in (1, 3, 11)] == [[905, False], [925, True], [1, False]]


def test_a_split_screen_has_a_pane_for_each(tmp_path):
    init = HERO + "camera:set_zoom(2) state.eyes = camera:split{state.hero, state.hero, state.hero}"
    update = """if tick == 2 then say(camera:to_world(480, 90, state.eyes[2])) end
      if tick == 3 then camera:split{} end"""
    test = show(tmp_path, init, update, ticks=2)
    panes = [(p.left, p.top, p.right, p.bottom, p.player) for p in test.world.each(tw.Pane)]
    assert panes == [(0, 0, 0.5, 0.5, 0), (0.5, 0, 1, 0.5, 1), (0, 0.5, 1, 1, 2)]
    assert said(test) == [[900, 40]]
    test.step()
    assert test.world.count(tw.Camera) == 1


def test_an_opaque_scene_has_a_camera_of_its_own(tmp_path):
    files = {"scenes/atlas.lua": "return {init = function() camera:set(7, 8) end}"}
    init = 'camera:set(1, 2) scene.push("atlas", {opaque = true})'
    test = show(tmp_path, init, files=files, ticks=3)
    assert sorted(pos.x for pos in test.world.each(tw.Pos)) == [1, 7]


def test_a_burst_cleans_itself_up(tmp_path):
    test = show(tmp_path, 'particles:burst(5, 6, 40, {life = 0.1, color = "red"})')
    assert test.world.first(tw.Emitter)[tw.Emitter].burst == 40
    test.step(20)
    assert test.world.count(tw.Pos) == 0


HOP = """animation.define{name = "hop", events = {{time = 0.05, name = "top"}},
  tracks = {["Pos.y"] = {{0, 0}, {0.1, 12}}, ["Box.color"] = {{0, "red"}, {0.1, {0, 0, 255}}}}}"""


def test_a_defined_clip_is_the_games_own(tmp_path, capsys):
    top = (
        HOP
        + ' print("loaded") function main.on_event(name, data) if data.clip then say(name) end end'
    )
    files = {"prefabs/frog.toml": 'Animator = "hop"'}
    test = show(tmp_path, HERO + 'state.hero:set_animation("hop")', top=top, files=files, ticks=9)
    hero = test.world.first(tw.Box)
    assert (hero[tw.Pos].y, hero[tw.Box].color) == (12, 0x0000FFFF)
    assert said(test) == [["top"], ["animation_end"]]
    assert list(tw.load(tmp_path).clips()) == ["hop"]
    assert capsys.readouterr().err.count("loaded") == 1


@pytest.mark.parametrize(
    ("top", "told"),
    [
        ('animation.define{name = "a", frames = {"nope"}}', "clip 'a': frames: there is no image"),
        ('animation.define{name = "a", rat = 3}', "clip 'a'.*rat"),
        ('animation.define{name = "a", tracks = {["Pos.z"] = {{0, 1}}}}', "clip 'a'.*'z'"),
        ('for _ = 1, 2 do animation.define{name = "a", seconds = 1} end', ".*the name is taken"),
        ("animation.define{frames = {}}", ".*`name`"),
    ],
)
def test_a_bad_clip_stops_the_game_loading_with_its_line(tmp_path, top, told):
    with pytest.raises(ContentError, match=rf"scenes/main.lua:2: {told}"):
        tw.load(lua_game(tmp_path, top=top, manifest=""))


def test_tweens_match_pythons(tmp_path):
    init = """local coin = state.hero
      local rise = coin:tween("Pos", {3, -20}, 0.2, "out_quad", {relative = true, delay = 0.05})
      local blink = coin:tween("Box.color", "gold", 0.1, nil,
        {after = rise, yoyo = true, repeats = 4, start = {0, 0, 255}})
      coin:tween("Box.color.a", 0, 0.1, nil, {after = blink, event = "banked", destroy = true})"""
    game = tw.Game("twin")

    @game.start
    def start(world: tw.World):
        coin, tween = world.spawn(tw.Pos(900, 40), tw.Box(8, 8)), tw.animation.tween
        rise = tween(coin, "Pos", (3, -20), 0.2, "out_quad", relative=True, delay=0.05)
        blink = tween(
            coin, "Box.color", "gold", 0.1, after=rise, yoyo=True, repeats=4, start=(0, 0, 255)
        )
        tween(coin, "Box.color.a", 0, 0.1, after=blink, event="banked", destroy=True)

    tests, seen = (show(tmp_path, HERO + init, ticks=0), tw.Playtest(game)), ([], [])
    for _ in range(60):
        for test, trail in zip(tests, seen, strict=True):
            test.step()
            trail += [(pos.x, pos.y, box.color) for pos, box in test.world.each(tw.Pos, tw.Box)]
    assert seen[0] == seen[1]
    assert 40 < len(seen[0]) < 60
    assert len(tests[0].events("banked")) == 1


@pytest.mark.parametrize(
    ("call", "told"),
    [
        ('animation.define{name = "a"}', "top level"),
        ('state.hero:tween("Pos", 3, 1)', "pair"),
        ('state.hero:tween("Pos.x", 3, 1, nil, {repeats = 0, destroy = true})', "never ends"),
        ('state.hero:tween("Pos.x", 3, 1, nil, {after = state.hero})', "what tween returned"),
        ("camera:set(0, 0, 0)", "zoom"),
        ("camera:follow(state.hero, {smothing = 1})", "Did you mean 'smoothing'"),
    ],
)
def test_a_mistake_is_told_at_its_line(tmp_path, call, told):
    with pytest.raises(TickworkError, match=rf"main.lua:3: .*{told}"):
        show(tmp_path, HERO + call)


def steady(level):
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((2, 2, 48_000, 0, "NONE", ""))
        sound.writeframes(np.full(96_000, level, "<i2").tobytes())
    return file.getvalue()


def test_sounds_are_heard_from_each_folder():
    files = {"audio/jump.wav": steady(1000), "music/theme.wav": steady(4000)}
    files["sounds/hit.wav"] = steady(100)
    init = """audio:play("audio/jump") audio:play("hit") audio:play("sounds/hit")
      state.music = audio:stream("music/theme") audio:set_bus_volume("music", 0.5)"""
    with new_lab() as lab:
        stop = "if tick == 10 then audio:stop(state.music, 0.05) end"
        game = lua_game(lab.folder / "band", init, stop, manifest="", files=files)
        flags = ("--profile", "offscreen", "--unpaced", "--ticks", 20, "--wav", "out.wav")
        run = lab.call("run", game, *flags)
        assert (run.status, run.log) == (0, "")
        with wave.open(str(lab.folder / "out.wav")) as heard:
            left = np.frombuffer(heard.readframes(16_000), "<i2")[::2]
    assert (left[4000], left[15_000]) == (pytest.approx(3200, abs=3), pytest.approx(1200, abs=3))


def test_a_one_file_game_leaves_the_music_beside_it_alone(tmp_path):
    (tmp_path / "Music").mkdir()
    (tmp_path / "Music/album.wav").write_bytes(steady(1))
    (tmp_path / "game.py").write_text('import tickwork as tw\ngame = tw.Game("a")')
    assert list(tw.load(tmp_path / "game.py").content.hashes) == ["game.py"]


def test_the_clip_that_is_on_goes_on_and_its_options_still_count(tmp_path):
    init = (
        HERO
        + """local e = state.hero
      e:set_animation("a") e:set_animation("a", 0.5) say(e:field("Animator", "fade"))
      e:set_animation("a", {speed = 2}) say(e:field("Animator", "speed"))
      say((pcall(e.set_animation, e, "a", -1)))"""
    )
    test = show(tmp_path, init, top='animation.define{name = "a", seconds = 1}')
    assert said(test) == [[0], [2], [False]]

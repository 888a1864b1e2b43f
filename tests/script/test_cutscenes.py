"""Cutscenes: lists of steps whose progress is in the world."""

import pytest
from manual.pages import snippets
from script.staging import playing, said, staged, stepped_anew

import tickwork as tw
from tickwork.messages.errors import GameFault, TickworkError

INTRO = """
local function mark(name) return function() say(name, world:tick()) end end
cutscene.define("intro", {
  mark("start"),
  {wait = 0.1},
  {run = mark("waited"), tween = {"hero", "Pos.x", 60, 0.1}},
  function(data) say("at", data.hero:get("Pos").x) end,
  {parallel = {
    {{wait = 0.05}, function() world:emit("bell", {n = 1}) end, {wait = 0.05},
      function() world:emit("bell", {n = 2}) end},
    {{event = "bell", where = function(event) return event.n == 2 end}, mark("rang")},
  }},
  {wait_until = function() return world:tick() >= 25 end},
  {key = "ok", show = {text = "One"}},
  {key = "ok", wait = 0.5, show = {text = "Two"}},
  mark("end"),
})
function s.init() cutscene.play("intro", {hero = world:spawn {Pos = {}}}) end
function s.update()
  if input:is_pressed("back") then %s end
end
function s.render()
  local line, seconds = cutscene.showing()
  if line then ui:text(line.text .. " " .. math.floor(seconds * 60 + 0.5), 0, 0) end
end
"""
UNTIL_THE_KEY = ["start 1", "waited 7", "at 60.0", "rang 20"]


def test_each_kind_of_step_waits_its_turn(tmp_path):
    play = playing(tmp_path, main=INTRO % "")
    play.step(30)
    assert (said(play), play.texts()) == (UNTIL_THE_KEY, ["One 5"])
    play.press("ok")
    assert play.texts() == ["Two 0"]
    play.step(30)
    assert (said(play)[-1], play.texts()) == ("end 61", [])


def test_it_survives_a_save_and_a_new_script_on_every_tick(tmp_path):
    straight, broken = (playing(tmp_path, main=INTRO % "") for _ in range(2))
    straight.step(27)
    assert stepped_anew(broken, 27) == straight.world.hash()
    assert broken.texts() == ["One 2"]


@pytest.mark.parametrize("ticks", [2, 9, 15, 28])
def test_a_skip_runs_every_function_once_and_ends_the_tweens(tmp_path, ticks):
    play = playing(tmp_path, main=INTRO % "cutscene.skip() say(tostring(cutscene.playing()))")
    play.step(ticks)
    play.press("back")
    assert [each.split()[0] for each in said(play)] == [
        "start", "waited", "at", "rang", "end", "false",
    ]  # fmt: skip
    assert said(play)[2] == "at 60.0"
    play.step(10)
    assert [pos.x for pos in play.world.each(tw.Pos)] == [60]


def test_the_manual_s_program_plays(tmp_path):
    folder = staged(tmp_path)
    (folder / "scenes/main.lua").write_text(snippets("cutscenes", "lua")[0])
    play = tw.Playtest(folder)
    play.step(seconds=2.5)
    assert play.texts() == ["Who goes there?"]
    play.press("back")
    assert play.texts() == []


def test_a_stop_runs_nothing_more(tmp_path):
    play = playing(tmp_path, main=INTRO % "cutscene.stop('intro')")
    play.press("back")
    play.step(30)
    assert said(play) == ["start 1"]


def test_it_is_frozen_with_its_scene(tmp_path):
    pause = "function s.update() if input:is_pressed('back') then scene.pop() end end"
    play = playing(tmp_path, main=INTRO % "scene.push('pause')", pause=pause)
    play.step(8)
    play.press("back")
    play.step(99)
    play.press("back")
    play.step(15)
    assert said(play) == [*UNTIL_THE_KEY[:3], "rang 120"]


def test_a_step_may_skip_or_replay_its_own_cutscene(tmp_path):
    main = """
    cutscene.define("a", {function() cutscene.skip() end, {wait = 9}, function() say("a") end})
    cutscene.define("b", {{wait = 0.05}, function() say("b") cutscene.play("b") end})
    function s.init() cutscene.play("a") cutscene.play("b") end"""
    play = playing(tmp_path, main=main)
    play.step(8)
    assert said(play) == ["a", "b", "b"]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("{{wiat = 1}}", "step 1 named 'wiat'. Did you mean 'wait'"),
        ("{{wait = -1}}", "step 1: `wait` must be from 0"),
        ("{{}, {key = 'okk'}}", "Did you mean 'ok'"),
        ("{{show = 1}}", "never be shown"),
        ("{{}, nil, {}}", "no holes"),
        ("{{parallel = {{wait = 1}}}}", "step 1, list 1 must be a list"),
    ],
)
def test_a_bad_step_is_refused_as_its_file_loads(tmp_path, steps, message):
    with pytest.raises(TickworkError, match=f"scenes/main.lua:2: .*{message}"):
        playing(tmp_path, main=f"\ncutscene.define('a', {steps})")


def test_a_step_cannot_hide_state(tmp_path):
    main = """local n = 0
    cutscene.define("a", {function() n = n + 1 end})
    function s.init() cutscene.play("a") end"""
    with pytest.raises(GameFault, match="file-level local `n`"):
        playing(tmp_path, main=main).step()

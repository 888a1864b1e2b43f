"""Saves and loads that a game asks for, and what it is told of them."""

import signal

import pytest
from saves.kit import end_of, play, replay
from script.staging import playing, said, staged
from travel.kit import HEADLESS, kill_kernel, profile

import tickwork as tw
from tickwork.messages.errors import GameFault

TOLD = """
for _, name in ipairs {"on_saved", "on_loaded", "on_save_failed", "on_load_failed"} do
  s[name] = function(...) say(world:tick(), name, ...) end
end
"""
# It saves on tick 10 and loads on tick 20, and the world that it loads knows not to again.
AGAIN = """
function s.on_saved() game.saves = (game.saves or 0) + 1 end
function s.on_loaded() game.loads = (game.loads or 0) + 1 end
function s.update()
  game.sum = (game.sum or 0) + math.random(9) + (has_save("007") and 100 or 0)
  if world:tick() == 10 then save_state("007") end
  if world:tick() == 20 and not game.loads then load_state("007") end
end
"""


@pytest.fixture
def saves(lab):
    lab.environment["XDG_DATA_HOME"] = str(lab.folder / "data")
    return lab.folder / "data/tickwork/games/staged/saves"


def test_a_script_saves_and_loads_once_and_is_told_before_its_next_update(tmp_path):
    main = f"""{TOLD} function s.on_event(name) assert(name == "said", name) end
    function s.update()
      if world:tick() == 2 then save_state("One") state.late = "kept" end
      if input:is_pressed("ok") then load_state("one") end
      if world:tick() == 3 then say(state.late, tostring(has_save("ONE")), tostring(has_save())) end
    end"""
    test = playing(tmp_path, main=main)
    test.step(5)
    assert (said(test), list(test.slots)) == (["3 on_saved one", "kept true false"], ["one"])
    test.press("ok")
    assert test.tick == 2
    test.slots["one"] = b"not written again"
    test.step(5)
    assert said(test) == ["3 on_loaded one", "kept true false"]
    assert (test.tick, test.slots["one"]) == (7, b"not written again")


def test_a_missing_or_damaged_slot_is_told_and_play_goes_on(tmp_path, capsys):
    main = f"{TOLD} function s.update() load_state(world:tick() == 1 and 'none' or 'bad') end"
    test = playing(tmp_path, main=main)
    test.slots["bad"] = b"rubbish"
    test.step(3)
    assert said(test) == ["2 on_load_failed none missing", "3 on_load_failed bad unreadable"]
    assert "Nothing is saved in the slot 'none'" in capsys.readouterr().err


def test_the_first_init_knows_the_slots(tmp_path):
    test = playing(tmp_path, main="function s.init() say(tostring(has_save('a'))) end")
    test.slots["a"] = b""
    test.step()
    assert said(test) == ["true"]


@pytest.mark.parametrize("slot", ["1", "'../up'", "''", "'a b'", "('a'):rep(65)"])
def test_a_bad_slot_names_its_line(tmp_path, slot):
    with pytest.raises(GameFault, match=r"scenes/main.lua:1: a slot's name"):
        playing(tmp_path, main=f"function s.init() save_state({slot}) end").step()


def test_an_event_cannot_name_a_file_and_the_slots_are_bounded(tmp_path):
    main = """function s.on_save_failed(slot) say(slot) end
    function s.init()
      world:emit("tw:save_asked", {slot = "../up"})
      for n = 1, 257 do save_state("s" .. n) end
    end"""
    test = playing(tmp_path, main=main)
    test.step(2)
    assert (len(test.slots), "../up" in test.slots, said(test)) == (256, False, ["s257"])


def test_python_has_the_same():
    game, heard = tw.Game("asks", guard=False), []
    game.declare(tw.saves.Slots)

    @game.system
    def ask(world: tw.World) -> None:
        for kind in (tw.saves.Saved, tw.saves.Loaded, tw.saves.LoadFailed):
            heard.extend((world.tick, event) for event in world.events(kind))
        if world.tick == 1:
            tw.saves.load(world)
        if world.tick == 2 and not tw.saves.exists(world):
            tw.saves.save(world)
        if world.tick == 4 and tw.saves.exists(world):
            tw.saves.load(world)

    tw.Playtest(game).step(5)
    assert heard == [
        (2, tw.saves.LoadFailed("quick", "missing")),
        (3, tw.saves.Saved("quick")),
        (3, tw.saves.Loaded("quick")),
    ]


def test_a_replay_matches_and_touches_no_slot(lab, saves):
    game = staged(lab.folder / "game", main=AGAIN)
    result = play(lab, game, 40, "--record=a.twrec")
    assert result["tick"] == 30
    (saves / "007.twsave").unlink()
    assert end_of(replay(lab, "a.twrec")) == end_of(result)
    assert not list(saves.iterdir())
    test = tw.Playtest(game)
    test.step(40)
    assert test.world.hash() == result["hash"]


def test_no_kill_loses_or_repeats_a_save_or_a_load(lab, saves):
    late = AGAIN.replace("== 10", "== 300").replace("== 20", "== 310")
    game = staged(lab.folder / "game", main=late)
    run = lab.run_paused(game, profile(lab, HEADLESS), "--ticks=400", at=300)
    for steps in (10, 1, 0):
        kill_kernel(run)
        run.signal("script", signal.SIGKILL)
        run.act("step", steps) if steps else run.act("resume")
    test = tw.Playtest(game)
    test.step(400)
    assert end_of(run.result) == (390, test.world.hash())


@pytest.mark.parametrize("listens", [False, True])
def test_the_keys_are_told_only_to_a_game_that_listens(lab, saves, listens):
    main = "function s.on_saved(slot) print('saved', slot) end " * listens
    main += "function s.on_loaded(slot) print('loaded', slot) end " * listens
    game = staged(lab.folder / "game", main=main + "function s.on_event() end")
    run = lab.run_paused(game, "server", "--ticks=200", "--record=a.twrec", at=180)
    for action in ("save", "step", "load", "resume"):
        assert not run.act(action).error
    test = tw.Playtest(game)
    test.step(199)
    assert (end_of(run.result) == (199, test.world.hash())) != listens
    assert [run.log.count(f"{word}\tquick") for word in ("saved", "loaded")] == [listens] * 2
    assert end_of(replay(lab, "a.twrec")) == end_of(run.result)

"""A kill in each gap between asking for a save or a load, the disk, the news and the jump."""

import shutil
import signal
from pathlib import Path
from time import monotonic_ns

import pytest
from live import until
from saves.kit import end_of, replay
from script.staging import staged
from travel.kit import HEADLESS, Witness, kill_kernel, profile

import tickwork as tw
from tickwork.hosts.menus.opened import REACTION_NS
from tickwork.hosts.saves.quicksaves import read_save
from tickwork.messages import protocol
from tickwork.messages.errors import ContentError, TickworkError
from tickwork.messages.menus import Stroke

# Every piece of news, and the tick that it came on, ends up in the hash.
HEARS = """
for _, name in ipairs {"on_saved", "on_loaded", "on_save_failed", "on_load_failed"} do
  s[name] = function(slot)
    game.heard = (game.heard or "") .. name .. world:tick()
    game[name] = true
    print("heard", name, slot)
  end
end
"""
ASKS = f"""{HEARS}
function s.update()
  game.sum = (game.sum or 0) + (has_save("a") and 1 or 0)
  if world:tick() == 200 then save_state("a") end
  if world:tick() == 205 and not game.on_loaded then load_state("a") end
end
"""
TICKS = 220


class Doomed:
    """A run that is paused after tick 199."""

    def __init__(self, lab, main, toml=""):
        hooks = lab.folder / "hooks"
        hooks.mkdir()
        shutil.copy(Path(__file__).with_name("dying.py"), hooks / "sitecustomize.py")
        lab.environment |= {"PYTHONPATH": str(hooks), "XDG_DATA_HOME": str(lab.folder / "data")}
        self.lab, self.game = lab, staged(lab.folder / "game", main=main, toml=toml)
        flags = f"--ticks={TICKS}", "--record=a.twrec"
        self.run = lab.run_paused(self.game, profile(lab, HEADLESS), *flags, at=199)

    def step_and_die(self, place):
        restarts = self.run.rows()["kernel"].restarts
        self.lab.write("die", place)
        with pytest.raises(TickworkError, match="the kernel died first"):
            self.run.act("step")
        self.run.until_restarted("kernel", restarts + 1)

    def step_with_no_script(self):
        """The tick begins after the script's death, and before its replacement has joined."""
        self.lab.write("gate", "")
        self.run.signal("script", signal.SIGKILL)
        self.run.until(lambda: self.run.rows()["script"].state != "running", "its death")
        self.run.act("step")

    def finish(self):
        self.run.act("resume")
        end = end_of(self.run.result)
        assert end_of(replay(self.lab, "a.twrec")) == end
        return end

    def undisturbed(self):
        test = tw.Playtest(self.game)
        test.step(TICKS)
        return test.tick, test.world.hash()

    @property
    def done(self):
        return (self.lab.folder / "done").read_text().split()

    @property
    def heard(self):
        lines = self.run.log.splitlines()
        return [line.split("\t")[1] for line in lines if "heard\t" in line]


def test_a_new_kernel_gives_the_news_and_the_slots_to_a_script_that_is_away(lab):
    doomed = Doomed(lab, ASKS)
    for ticks in (1, 4):  # to the save, and on to the load
        doomed.run.act("step", ticks)
        kill_kernel(doomed.run)
        doomed.step_with_no_script()
    assert doomed.finish() == doomed.undisturbed()
    assert (doomed.done, doomed.heard) == (["save", "load"], ["on_saved", "on_loaded"])


@pytest.mark.parametrize(
    ("saving", "loading"),
    [
        ("before Chronicle.ticked", "before Chronicle.ticked"),
        ("after Chronicle.ticked", "after SlotFolder.__getitem__"),
        ("before SlotFolder.__setitem__", "before Chronicle.jumped"),
        # Only here is the file written twice, as the disk has it before the journal can say so.
        ("after SlotFolder.__setitem__", "before Chronicle.checkpoint"),
        ("after Live.tick", "after Session.restore"),
    ],
)
def test_a_kill_within_the_tick_that_asks(lab, saving, loading):
    doomed = Doomed(lab, ASKS)
    doomed.step_and_die(saving)
    doomed.run.step_to(204)
    doomed.step_and_die(loading)
    assert doomed.finish() == doomed.undisturbed()
    assert doomed.done == ["save"] * (1 + (saving == "after SlotFolder.__setitem__")) + ["load"]


def test_a_load_that_failed_is_not_tried_again(lab):
    doomed = Doomed(
        lab, HEARS + "function s.update() if world:tick() == 200 then load_state() end end"
    )
    for action in ("step", "save"):
        doomed.run.act(action)
    kill_kernel(doomed.run)
    doomed.finish()
    assert doomed.heard == ["on_load_failed", "on_saved"]


def test_the_news_of_a_key_comes_once_whenever_the_kernel_dies(lab):
    doomed = Doomed(lab, HEARS)
    with pytest.raises(ContentError, match="no such file"):
        doomed.run.act("load")
    for action in ("step", "save", "step", "load", "step"):
        kill_kernel(doomed.run)
        doomed.run.act(action)
    kill_kernel(doomed.run)
    doomed.finish()
    assert doomed.heard == ["on_load_failed", "on_saved", "on_loaded"]


def test_a_keys_slow_save_does_not_land_on_the_games_later_one(lab):
    doomed = Doomed(lab, "function s.update() if world:tick() == 200 then save_state() end end")
    lab.write("slow", "")
    hand = Witness(lab, doomed.run)
    hand.send(protocol.Command("save"))
    hand.ask(protocol.LendIds(0))
    doomed.run.act("step")
    doomed.finish()
    (path,) = lab.folder.rglob("quick.twsave")
    assert read_save(path).head.tick == 200


@pytest.mark.parametrize(("when", "bought"), [("before", 0), ("after", 1)])
def test_a_menus_order_counts_once_if_its_tick_was_written_down(lab, when, bought):
    main = """function s.on_order() game.bought = (game.bought or 0) + 1 end
    function s.render() ui:menu("Has " .. (game.bought or 0)):button("Buy", orders.Buy {}) end"""
    doomed = Doomed(lab, main, "[orders.Buy]")
    hand = Witness(lab, doomed.run, drawing=True)

    def press():
        armed_ns = monotonic_ns() + REACTION_NS  # a menu that has just opened takes no press
        until(lambda: monotonic_ns() > armed_ns)
        hand.send(protocol.Submit([], strokes=[Stroke("key", name="enter")]))
        hand.ask(protocol.LendIds(0))
        doomed.run.act("pause")

    hand.until_text("Has 0")
    press()
    doomed.step_and_die(f"{when} Chronicle.ticked")
    hand.close()
    hand = Witness(lab, doomed.run, name="second", drawing=True)
    hand.catch_up(doomed.run.act("step", 2))
    assert f"Has {bought}" in hand.text
    press()
    hand.catch_up(doomed.run.act("step", 2))
    assert f"Has {bought + 1}" in hand.text
    hand.close()
    doomed.finish()


def test_synctest_finds_no_fault_in_a_game_that_saves_and_loads(lab):
    lab.environment["XDG_DATA_HOME"] = str(lab.folder / "data")
    game = staged(lab.folder / "game", main=ASKS.replace("== 20", "== 1"))
    tested = lab.call("synctest", game, "--ticks=30")
    assert tested.status == 0, tested.output + tested.log
    assert not list(lab.folder.rglob("*.twsave"))

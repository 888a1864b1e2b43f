"""Edits reach a run under --watch, and a fault holds the world until it is mended."""

import time

import numpy as np
import pytest
import soundfile
from audio.rig import cosine, encode, hertz_of
from PIL import Image
from travel.kit import (
    HEADLESS,
    INLINE,
    MILL,
    Witness,
    act,
    copy_game,
    edit,
    kill_kernel,
    profile,
    replayed,
    status,
)

from tickwork.messages import orders, protocol

PLACEMENTS = pytest.mark.parametrize("text", [HEADLESS, INLINE], ids=["process", "inline"])
LUA, RULES = "scenes/main.lua", "rules.py"


class Workshop:
    """A copy of the mill that is watched, recorded and looked at."""

    def __init__(self, lab, *parts):
        self.lab, self.game = lab, copy_game(lab)
        self.run = lab.run(self.game, profile(lab, *parts), "--watch", "--record", "a.twrec")
        self.witness = Witness(lab, self.run, drawing=True, states=["Store"])

    def change(self, file, old, new):
        """Returns once the edit has been taken up, and the world has ticked."""
        count = self.run.log.count("Reloaded")
        edit(self.game / file, old, new)
        self.witness.follow(lambda: self.run.log.count("Reloaded") > count, "a reload")
        self.witness.follow(lambda: "Reloaded" in self.witness.text, "its notice")
        self.until_ticking()

    def until_ticking(self):
        self.witness.follow(lambda: "held" not in self.witness.text, "the hold to end")
        self.witness.follow_ticks(3)

    def until_held(self, *phrases):
        for phrase in phrases:
            self.witness.until_text(phrase)
        return self.run.act("resume").tick

    def line_of(self, file, text):
        lines = (self.game / file).read_text().splitlines()
        return next(number for number, line in enumerate(lines, 1) if text in line)

    def assert_it_replays(self):
        self.witness.close()
        assert not any(row.restarts for name, row in self.run.rows().items() if name != "kernel")
        assert self.run.act("stop").hash == replayed(self.lab, "a.twrec")["hash"]


@PLACEMENTS
def test_edits_are_swapped_in_and_the_state_is_kept(lab, text):
    shop = Workshop(lab, text)
    witness = shop.witness
    shop.change(LUA, '"lua "', '"moon "')
    witness.follow(lambda: f"moon {witness.frame.tick}," in witness.text, "the same count")
    shop.change("game.toml", "[buttons]", "[components.Mouse]\nage = 2\n[buttons]")
    assert "Mouse" in witness.welcome.game.components
    shop.change(RULES, "    turns: int = 0\n", "    turns: int = 0\n    spokes: int = 8\n")
    wheel = witness.submit(orders.Spawn({"Wheel": {}, "Mouse": {}}))[0].entity
    shop.change(RULES, "    spokes: int = 8\n", "    spokes: int = 0\n    rim: float = 1.5\n")
    found = witness.ask(protocol.ReadEntity(wheel)).value
    assert (found["Wheel"]["spokes"], found["Wheel"]["rim"], found["Mouse"]["age"]) == (8, 1.5, 2)
    assert witness.mirror.states["Store"]["sacks"] == witness.frame.tick
    shop.change("data/step.txt", "1", "0")
    assert witness.mirror.states["Store"]["sacks"] == witness.frame.began > 0
    shop.assert_it_replays()


def test_images_and_sounds_are_swapped(lab):
    game = copy_game(lab)
    for folder in ("images", "sounds"):
        (game / folder).mkdir()

    def paint_and_tune(color, hertz):
        Image.new("RGB", (32, 32), color).save(game / "images/sack.png")
        (game / "sounds/bell.wav").write_bytes(encode(cosine(hertz, 0.2)))

    paint_and_tune("red", 700)
    edit(game / LUA, "function main.render()", 'function main.render() ui:image("sack", 300, 200)')
    edit(game / RULES, "seconds=2)", "seconds=2, gain=0)")
    run = lab.run(game, "offscreen", "--watch", "--screenshot", "a.png", "--wav", "a.wav")
    witness = Witness(lab, run)
    witness.submit(orders.Emit("sound", {"name": "bell"}))
    run.act("step", 20)
    paint_and_tune("blue", 1900)
    witness.close()
    run.until_logged("Reloaded")
    tick = run.act("pause").tick
    Witness(lab, run, name="other").submit(orders.Emit("sound", {"name": "bell"}), wait=False)
    run.act("step", 20)
    run.act("stop")
    assert Image.open(lab.folder / "a.png").convert("RGB").getpixel((310, 210)) == (0, 0, 255)
    left = soundfile.read(lab.folder / "a.wav")[0][:, 0]
    before, after = np.trim_zeros(left[: tick * 800]), left[tick * 800 :]
    assert (hertz_of(before), hertz_of(after)) == (700, 1900)


@PLACEMENTS
def test_broken_code_holds_the_world_until_it_is_mended(lab, text):
    shop = Workshop(lab, text)
    breakages = (
        (LUA, "game.count + 1 end", "game.count + + end", "main.lua:{}", "unexpected symbol"),
        (LUA, "game.count + 1 end", "game.count + {} end", "main.lua:{}", "arithmetic"),
        (LUA, ".. game.props ..", ".. game.porps ..", "main.lua:{}", "concatenate"),
        (RULES, "sacks += STEP", "sacks += += STEP", "rules.py:{}", "invalid syntax"),
        (RULES, "mill = tw.Plugin()", "raise SystemExit(3)", "rules.py:{}", "SystemExit"),
        (RULES, "sacks += STEP", "sacks += STEP // 0", 'rules.py", line {}', "ZeroDivisionError"),
        (RULES, "{store.sacks};", "{store.socks};", 'rules.py", line {}', "socks"),
    )
    for file, good, bad, place, cause in breakages[text == INLINE :: 2]:  # half in each placement
        line = shop.line_of(file, good)
        edit(shop.game / file, good, bad)
        tick = shop.until_held(place.format(line), cause)
        assert cause in status(shop.run).fault
        shop.change(file, bad, good)
        witness = shop.witness
        assert witness.frame.began == tick
        assert f"python {witness.frame.tick}; lua {witness.frame.tick}," in witness.text
    shop.assert_it_replays()


@pytest.mark.parametrize("bad", ["+ + end", "+ {} end"], ids=["broken", "failing"])
def test_a_hold_outlasts_every_limit_and_the_kernel(lab, bad):
    limits = "services.script = { silence_s = 1, answer_s = 1, ready_s = 2.5 }"
    shop = Workshop(lab, 'extends = "offscreen"', limits)
    edit(shop.game / LUA, "+ 1 end", bad)
    tick = shop.until_held("main.lua")
    past_the_limits = time.monotonic() + 3
    shop.witness.follow(lambda: time.monotonic() > past_the_limits)
    kill_kernel(shop.run)
    shop.witness.follow(lambda: shop.witness.frame.incarnation == 2)
    assert shop.until_held("main.lua") == tick
    shop.change(LUA, bad, "+ 1 end")
    shop.assert_it_replays()


@PLACEMENTS
def test_a_jump_gets_out_of_a_hold_and_leaves_its_cause_behind(lab, text):
    shop = Workshop(lab, text)
    run, witness = shop.run, shop.witness
    witness.follow_ticks(10)
    act(run, "save", "quick")
    jumps = (lambda: run.act("rewind", 5), lambda: act(run, "load", ""), lambda: run.act("restart"))
    for jump, event in zip(jumps, ("grit", "spanner", "spanner"), strict=True):
        witness.emit(event, wait=False)
        shop.until_held("grit in the gears" if event == "grit" else "the mill is jammed")
        jump()
        shop.until_ticking()
        witness.follow_ticks(10)
        assert f"python {witness.frame.tick}; lua {witness.frame.tick}," in witness.text
    shop.assert_it_replays()


def test_a_world_that_does_not_fit_its_game_can_be_restarted(lab):
    shop = Workshop(lab, INLINE)
    edit(shop.game / RULES, "propped: bool = False", "propped: list[int] = []")
    shop.until_held("cannot be mapped", "propped")
    shop.run.act("restart")
    shop.until_ticking()
    assert shop.witness.frame.began == 0
    shop.assert_it_replays()


def test_a_draw_function_that_fails_from_the_start_is_held_too(lab):
    game = copy_game(lab)
    edit(game / RULES, "{store.sacks};", "{store.socks};")
    run = lab.run(game, "offscreen", "--watch")
    run.until(lambda: "socks" in status(run).fault, "the hold")
    edit(game / RULES, "{store.socks};", "{store.sacks};")
    run.until(lambda: status(run).tick > 0, "a tick")


@pytest.mark.parametrize(("event", "cause"), [("spanner", "is jammed"), ("grit", "in the gears")])
def test_a_server_leaves_a_recording_of_its_fault(lab, event, cause):
    run = lab.run(MILL, "server", "--unpaced")
    run.until(lambda: status(run).tick > 1500, "more ticks than the journal holds")
    Witness(lab, run).send(protocol.Submit([orders.Emit(event)]))
    assert run.wait().status == 1 and cause in run.result["error"]
    replay = lab.call("replay", run.result["recording"], "--json")
    assert replay.status == 1 and cause in replay.result["error"]
    assert replay.result["tick"] == run.result["tick"]

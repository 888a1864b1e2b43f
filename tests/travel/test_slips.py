"""A newcomer's slips are named, and cost nothing that was played."""

import pytest

GAME = """
from dataclasses import dataclass
import tickwork as tw

game = tw.Game("bag")

@dataclass
class Item:
    weight: int = 1

class Bag(tw.State):
    count: int = 0
    items: list[Item] = [Item()]

@game.system
def fill(world: tw.World, bag: Bag):
    bag.count += 1
    if world.tick == 31:
        {slip}
"""
SERVER = ("--profile", "server", "--unpaced", "--json")
SLIPS = {
    "bag.cuont = 1": 'bag.py", line 19',
    "bag.items[0].extra = 1": "Bag.items[0]: 'extra' is not one of its fields",
    "bag.items = set()": "Bag.items: a set",
}


@pytest.mark.parametrize("slip", SLIPS)
def test_the_fault_replays_and_the_state_folder_resumes(lab, slip):
    game = lab.write("bag.py", GAME.format(slip=slip))
    failed = lab.call("run", game, *SERVER, "--ticks=100", "--state=state")
    assert (failed.status, failed.result["tick"]) == (1, 30)
    assert SLIPS[slip] in failed.result["error"]
    assert "tickwork.kernel" not in failed.result["error"]
    replayed = lab.call("replay", failed.result["recording"], "--json")
    assert (replayed.status, replayed.result["tick"]) == (1, 30)
    assert SLIPS[slip] in replayed.result["error"]

    lab.write("bag.py", GAME.format(slip="pass"))
    resumed = lab.call("run", game, *SERVER, "--ticks=70", "--state=state").result
    assert resumed["hash"] == lab.call("run", game, *SERVER, "--ticks=100").result["hash"]


def test_mending_the_file_ends_the_hold(lab):
    game = lab.write("bag.py", GAME.format(slip="bag.items = set()"))
    flags = ("--profile=offscreen", "--unpaced", "--watch", "--json", "--ticks=100")
    run = lab.start("run", game, *flags)
    run.until_logged("The world is held")
    lab.write("bag.py", GAME.format(slip="pass"))
    assert run.result["hash"] == lab.call("run", game, *SERVER, "--ticks=100").result["hash"]


def test_a_hung_system_is_named(lab):
    game = lab.write("bag.py", GAME.format(slip="while True: pass"))
    profile = lab.write("hang.toml", "[kernel]\nsilence_s = 1\nrestart_limit = 0")
    run = lab.call("run", game, "--profile", profile, "--unpaced")
    assert run.status == 1
    assert 'bag.py", line 19 in fill' in run.log
    assert "the last tick heard of" in run.log


def test_an_output_does_not_replace_another_kind_of_file(lab):
    lab.call("run", "pong", *SERVER, "--ticks=1", "--save=kept", "--record=played")
    before = [(lab.folder / name).read_bytes() for name in ("kept", "played")]
    for words, cause in (
        (("run", "pong", *SERVER, "--ticks=1", "--record=kept"), "is not a recording"),
        (("run", "pong", *SERVER, "--ticks=1", "--save=played"), "is not a save"),
        (("run", "pong", *SERVER, "--ticks=1", "--load=played"), "a recording, not a save"),
        (("replay", "kept"), "a save, not a recording"),
    ):
        refused = lab.call(*words)
        assert refused.status == 2
        assert cause in refused.log
    assert before == [(lab.folder / name).read_bytes() for name in ("kept", "played")]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("function main.udpate() end", "Did you mean `update`?"),
        ("function main.init() timer:every(1, 'x') end", "main.lua:2: write `timer.` with a dot"),
    ],
)
def test_slips_in_lua_are_named(lab, body, cause):
    (lab.folder / "scenes").mkdir()
    lab.write("game.toml", 'name = "slip"\nscene = "main"')
    lab.write("scenes/main.lua", f"local main = {{}}\n{body}\nreturn main")
    assert cause in lab.call("run", ".", *SERVER, "--ticks=2").result["error"]

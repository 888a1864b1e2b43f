import json
import re
import signal

import pytest
from debugging.games import QUICK, write

from tickwork.messages import orders, protocol

TALKS = """
@game.system
def talk(world):
    print("at", world.tick)
"""


def ticks_in(text):
    told = re.findall(r"\[tick (\d+)\] at (\d+)\n", text)
    assert all(stamp == tick for stamp, tick in told)
    return [int(tick) for _, tick in told]


def test_every_kind_of_print_has_its_tick_and_leaves_the_json_alone(lab):
    source = """
print("loading", end="")

@game.system
def talk(world):
    print("two\\nlines", "\\udc80")
    print("warned", file=sys.stderr)
    print("open", end="")
"""
    lab.write("apart.toml", 'extends = "server"\nkernel.placement = "process"')
    for profile in ("server", "apart.toml"):
        run = lab.call("run", write(lab, source), "--profile", profile, "--ticks", 2, "--json")
        lines = ["two", "lines \\udc80", "open"]
        stamped = [f"[tick {tick}] {line}" for tick in (1, 2) for line in lines]
        assert run.output.splitlines()[:-1] == ["loading", *stamped]
        assert run.result["tick"] == 2
        assert "[tick 2] warned" in run.log


def test_nothing_is_repeated_by_a_rewind_a_preview_a_late_order_or_a_new_kernel(lab):
    lab.write("apart.toml", 'extends = "server"\nkernel.placement = "process"')
    run = lab.run(write(lab, TALKS), "apart.toml")
    now = run.act("pause").tick + 10
    run.step_to(now)
    assert ticks_in(run.output) == [*range(1, now + 1)]  # with the run still going
    guest = run.guest(kind="source")
    assert not guest.ask(protocol.Preview(ticks=5)).error
    guest.send(protocol.Submit([orders.SetControl(0, "flap", 1)], ticket=1, for_tick=now - 5))
    assert not guest.expect(protocol.Outcomes).outcomes[0].refused
    guest.close()
    run.act("rewind", 2)
    run.step_to(now)
    run.signal("kernel", signal.SIGKILL)
    run.until_restarted("kernel")
    run.step_to(now + 1)
    run.act("stop")
    assert ticks_in(run.wait().output) == [*range(1, now + 1), now - 1, now, now + 1]


def test_nothing_is_repeated_by_a_fault_or_by_synctest(lab):
    run = lab.call("run", write(lab, TALKS + "    assert world.tick < 9"), *QUICK, "--json")
    assert (run.status, run.result["tick"], ticks_in(run.output)) == (1, 8, [*range(1, 10)])
    run = lab.call("synctest", write(lab, TALKS), "--ticks", 12, "--json")
    assert json.loads(run.output.splitlines()[-1])["ok"]
    assert ticks_in(run.output) == [*range(1, 13)]


@pytest.mark.parametrize("placement", ["inline", "process"])
def test_lua_prints_likewise(lab, placement):
    (lab.folder / "talk/scenes").mkdir(parents=True)
    lab.write("talk/game.toml", 'name = "talk"\nscene = "main"')
    update = "game.n = (game.n or 0) + 1 print('at ' .. game.n)"
    lab.write("talk/scenes/main.lua", f"return {{update = function() {update} end}}")
    lab.write("p.toml", f'extends = "server"\nservices.script.placement = "{placement}"')
    run = lab.run("talk", "p.toml")
    now = run.act("pause").tick + 10
    run.step_to(now)
    guest = run.guest(kind="source")
    guest.send(protocol.Submit([orders.Emit("late")], ticket=1, for_tick=now - 5))
    guest.expect(protocol.Outcomes)
    assert lab.call("restart", "script").status == 0
    run.act("stop")
    assert ticks_in(run.wait().log) == [*range(1, now + 1)]

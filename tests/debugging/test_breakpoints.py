import json
import signal
import subprocess
import sys

import pytest
from debugging.games import QUICK, write
from debugging.terminal import Terminal
from live import cpu_s, until
from xvfb import xvfb

from tickwork.hosts.supervision import plan
from tickwork.hosts.supervision.runs import RunFolder
from tickwork.ops.live import request

STOPS = """
@game.system
def watch(world, places: tw.Columns[tw.Pos]):
    for moth in world.each(Moth):
        if world.tick == 3:
            breakpoint()
            places.x += 1

@game.system
def later(world):
    return world.tick
"""
ON_FLAP = """
import time

@game.system
def watch(world, tally: Tally):
    print("held", world.input[0].held("flap"), tally.flaps)
    if world.input[0].pressed("flap"):
        breakpoint()
"""
IMPATIENT = """
extends = "desktop"
kernel.silence_s = 0.5
services.audio = false
services.input = {options.gamepads = false, silence_s = 0.5, answer_s = 0.5}
services.render = {silence_s = 0.5, answer_s = 0.5}
"""


def folder_of(lab):
    return RunFolder(until(lab.run_folders)[0])


def at_breakpoint(lab, source=STOPS, *flags):
    terminal = Terminal(lab, "run", write(lab, source), "--profile", "server", "--debug", *flags)
    terminal.expect()
    return terminal


def test_a_long_stop_harms_nothing_and_leaves_no_debt_and_no_stuck_key(lab):
    def xdotool(*words):
        command = ["xdotool", "search", "--sync", "--name", "^moth$", *words]
        subprocess.run(command, env=lab.environment, check=True, timeout=30)

    def processes():
        rows = request(folder_of(lab), plan.ListProcesses()).processes
        return {row.name: (row.pid, row.state, row.restarts) for row in rows}

    with xvfb((320, 240)) as display:
        lab.environment["DISPLAY"] = display
        flags = (
            "--debug",
            "--profile",
            lab.write("p.toml", IMPATIENT),
            "--frame-rate",
            20,
            "--json",
        )
        terminal = Terminal(lab, write(lab, ON_FLAP), *flags, program=[sys.executable])
        terminal.expect("[tick 2]")
        before = processes()
        assert before["kernel"][0] == terminal.process.pid
        xdotool("windowfocus", "--sync", "keydown", "--window", "0", "space")
        terminal.expect()
        tick = int(terminal.ask("p world.tick"))
        xdotool("keyup", "--window", "0", "space", "key", "--window", "0", "space", "p")
        terminal.ask("p time.sleep(1.5)")
        spent = cpu_s(before["render"][0])
        xdotool("windowsize", "--sync", "300", "200")
        until(lambda: cpu_s(before["render"][0]) > spent, "the window to be drawn again")
        terminal.type("c\n")
        terminal.expect(f"[tick {tick + 30}]")
        assert processes() == before
        terminal.type("\x03")
        assert terminal.wait() == 0
    assert f"[tick {tick + 29}] held False 1" in terminal.seen
    assert "restarting" not in terminal.seen
    result = json.loads(terminal.seen[terminal.seen.rindex('{"tick"') :])
    assert result["clock"]["excluded_ns"] > 1.5e9
    lab.assert_nothing_left()


def test_rows_and_columns_can_be_seen_and_next_stays_in_the_games_code(lab):
    terminal = at_breakpoint(lab, STOPS, "--json")
    assert terminal.ask("p moth, world[Tally]") == "(Moth(speed=2.0), Tally(flaps=0))"
    assert terminal.ask("p places").startswith("Columns[Pos](x=array([0.]")
    terminal.type("half a line\x03")
    assert "KeyboardInterrupt" in terminal.expect()
    stops = [terminal.ask(command) for command in ["step", *["next"] * 6]]
    assert all("moth.py" in stop for stop in stops) and "later()" in "".join(stops)
    terminal.type("q\n")
    assert terminal.wait() == 0
    assert json.loads(terminal.seen.splitlines()[-1])["tick"] in (2, 3)
    assert "Traceback" not in terminal.seen
    lab.assert_nothing_left()


def test_resimulation_stops_at_neither_kind_of_breakpoint(lab):
    terminal = at_breakpoint(lab)
    line = write(lab, STOPS).read_text().splitlines().index("    return world.tick") + 1
    terminal.ask(f"break {line}, world.tick == 4")
    assert "later()" in terminal.ask("c")
    terminal.type("c\n")
    folder = folder_of(lab)
    request(folder, plan.Act("step", count=3))
    tick = request(folder, plan.Act("rewind", count=1)).tick
    assert tick >= 4
    terminal.type("\x03")
    assert terminal.wait() == 0
    assert terminal.seen.count("(Pdb)") == 3


def test_ctrl_c_breaks_into_an_endless_loop(lab):
    source = "@game.system\ndef spin(world):\n    print('in')\n    while True:\n        n = 5\n"
    terminal = Terminal(lab, "run", write(lab, source), *QUICK, "--debug")
    terminal.expect("[tick 1] in")
    spent = cpu_s(terminal.process.pid)
    until(lambda: cpu_s(terminal.process.pid) > spent + 1.5, "it to be stuck")
    terminal.type("\x03")
    assert "spin()" in terminal.expect()
    terminal.type("q\n")
    assert terminal.wait() == 0


def test_sigterm_ends_a_run_that_sits_at_the_prompt(lab):
    terminal = at_breakpoint(lab)
    terminal.process.send_signal(signal.SIGTERM)
    assert terminal.wait() == 1
    lab.assert_nothing_left()


@pytest.mark.parametrize("place", ["start", "draw"])
def test_quitting_outside_a_tick(lab, place):
    source = f"@game.{place}\ndef look(world):\n    breakpoint()\n    return\n"
    terminal = Terminal(lab, "run", write(lab, source), "--profile", "offscreen", "--debug")
    assert "look()" in terminal.expect()
    terminal.type("q\n")
    assert terminal.wait() == 0
    lab.assert_nothing_left()


def test_an_ides_trace_function_sees_each_tick_once(lab):
    ide = """
import runpy, sys
ticks = []
def trace(frame, event, _):
    if frame.f_code.co_name == "later":
        ticks.append(frame.f_locals["world"].tick)
sys.breakpointhook = lambda: ticks.append("stop")
sys.argv = sys.argv[1:]
sys.settrace(trace)
try:
    runpy.run_path(sys.argv[0], run_name="__main__")
finally:
    print(ticks, sys.gettrace() is trace)
"""
    game = write(lab, STOPS.replace("return world.tick", "assert world.tick < 5"))
    run = lab.call(lab.write("ide.py", ide), game, *QUICK, "--debug", program=[sys.executable])
    assert run.output.splitlines()[-1] == "[1, 2, 'stop', 3, 4, 5] True"


def test_without_debug_a_breakpoint_says_what_to_do(lab):
    lab.write("apart.toml", 'extends = "server"\nkernel.placement = "process"')
    flags = ("--profile", "apart.toml", "--ticks", 5)
    run = lab.call("run", write(lab, STOPS.replace("== 3", "> 1")), *flags)
    assert run.status == 0
    assert run.log.count("breakpoint() is passed over. To stop there, run with --debug") == 1
    source = STOPS.replace("breakpoint()", "import pdb; pdb.set_trace()")
    run = lab.call("run", write(lab, source), *flags)
    assert run.status == 1 and "Run the game with --debug" in run.log

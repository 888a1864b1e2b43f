import re
import shlex

import pytest
from debugging.games import QUICK, write
from debugging.terminal import Terminal

import tickwork as tw
from tickwork.messages import orders, protocol

SYSTEM = """
def share(speed, tick):
    return speed / (tick - 7)

@game.system
def drift(world, places: tw.Columns[tw.Pos]):
    places.x += 1
    for moth in world.each(Moth):
        moth.speed = 3.0
        share(moth.speed, world.tick)
"""
DRAW = """
@game.draw
def hud(screen, world):
    for moth in world.each(Moth):
        screen.text("x", (0, 0), size=-1 if screen.paused else 9)
"""
HANDLER = """
@game.order
def poke(world, order: Poke):
    for moth in world.each(Moth):
        if not order.force:
            raise tw.Refusal("too weak")
        [][order.force]
"""


def debug_as_told(lab, run):
    assert run.wait().status == 1
    command = shlex.split(re.search(r"to debug it: tickwork (.*)", run.log)[1])
    (lab.folder / "moth.py").write_text("# It has been edited since.\n" * 50)
    terminal = Terminal(lab, *command)
    return terminal, terminal.expect()


def test_the_command_in_a_faults_message_stops_in_the_system_as_it_failed(lab):
    terminal, told = debug_as_told(lab, lab.start("run", write(lab, SYSTEM), *QUICK))
    assert "ZeroDivisionError" in told
    assert told.endswith("share()\n-> return speed / (tick - 7)\n")
    assert terminal.ask("p speed, tick") == "(3.0, 7)"
    assert re.findall(r"\)(\w+)\(\)", terminal.ask("where")) == ["drift", "share"]
    terminal.ask("up")
    assert terminal.ask("p moth, world.tick, places.x.tolist()") == "(Moth(speed=3.0), 7, [7.0])"
    assert "moth.speed = 3.0" in terminal.ask("list")
    terminal.type("q\n")
    assert terminal.wait() == 1


def test_it_stops_in_a_draw_function(lab):
    lab.write("apart.toml", 'extends = "server"\nkernel.placement = "process"')
    run = lab.run(write(lab, DRAW), "apart.toml")
    tick = run.act("pause").tick
    run.guest(drawing=True)
    terminal, told = debug_as_told(lab, run)
    assert "hud()" in told
    assert terminal.ask("p moth, world.tick") == f"(Moth(speed=2.0), {tick})"
    terminal.type("c\n")
    assert terminal.wait() == 1


def test_it_stops_in_an_autopilot(lab):
    source = "@game.autopilot\ndef pilot(world):\n    assert world.tick < 4\n"
    terminal, told = debug_as_told(lab, lab.start("run", write(lab, source), *QUICK, "--autopilot"))
    assert "pilot()" in told and terminal.ask("p world.tick") == "4"
    terminal.type("q\n")
    assert terminal.wait() == 1


def test_it_stops_in_an_order_handler_and_not_at_a_refusal(lab):
    run = lab.run(write(lab, HANDLER), "server")
    calls = [orders.Call("Poke", {"force": force}) for force in (0, 4)]
    run.guest(kind="source").send(protocol.Submit(calls))
    terminal, told = debug_as_told(lab, run)
    assert "IndexError" in told
    assert terminal.ask("p order, moth") == "(Poke(force=4), Moth(speed=2.0))"
    terminal.type("q\n")
    assert terminal.wait() == 1


def test_debug_opens_the_post_mortem_only_on_a_terminal(lab):
    game = write(lab, SYSTEM)
    terminal = Terminal(lab, "run", game, *QUICK, "--debug")
    terminal.expect()
    assert terminal.ask("p tick") == "7"
    terminal.type("c\n")
    assert terminal.wait() == 1
    assert terminal.seen.count("(Pdb)") == 2
    run = lab.call("run", game, *QUICK, "--debug")
    assert run.status == 1 and "(Pdb)" not in run.output


@pytest.mark.parametrize("link", ["from error", ""])
def test_a_traceback_keeps_its_causes_and_none_of_the_engines_frames(lab, link):
    source = f"""
@game.system
def chain(world):
    try:
        world.input[0].held("flop")
    except tw.WorldError as error:
        raise ValueError("second") {link}
"""
    log = lab.call("run", write(lab, source), *QUICK).log
    assert log.index("WorldError: there is no control 'flop'") < log.index("ValueError: second")
    assert ("direct cause" if link else "another exception occurred") in log
    assert {name.rpartition("/")[2] for name in re.findall(r'File "(.*)"', log)} == {"moth.py"}
    assert tw.__path__[0] not in log

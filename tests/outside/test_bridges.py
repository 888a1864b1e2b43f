"""Sources and followers, against a chat server that each test opens."""

import os
import signal
import socket
import sys
import threading
from contextlib import suppress

import pytest

import tickwork as tw
from tickwork.messages import protocol

GAME = """
import asyncio, os, socket, time
import tickwork as tw

game = tw.Game("stream")
ADDRESS = ("127.0.0.1", int(os.environ["CHAT_PORT"]))

class Say(tw.Order):
    text: str

class Said(tw.Event):
    text: str

class Beat(tw.Event):
    tick: int

def note(line):
    with open("notes.txt", "a") as file:
        file.write(f"{line}\\n")

@game.order
def say(world: tw.World, order: Say):
    if order.text == "rude":
        raise tw.Refusal("be nice")
    world.emit(Said(order.text))

@game.system
def beat(world: tw.World):
    world.emit(Beat(world.tick))

@game.autopilot
def pilot():
    return {}
"""
CHAT = """
@game.source
def chat():
    try:
        with socket.create_connection(ADDRESS) as server:
            for line in server.makefile():
                yield Say(line.strip())
        raise ConnectionError("the chat hung up")
    finally:
        note("closed")
"""
ECHO = "@game.follower\ndef echo(event: Said):\n    note(event.text)\n"
BEATS = "@game.follower\ndef beats(event: Beat):\n    note(event.tick)\n"
MAIN = '\nif __name__ == "__main__":\n    game.run()\n'


class Chat:
    """Bound, but refusing connections until `open`."""

    def __init__(self):
        self.socket, self.clients = socket.socket(), []
        self.socket.bind(("127.0.0.1", 0))

    def open(self):
        self.socket.listen()
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                self.clients.append(self.socket.accept()[0])

    def say(self, run, text, connection=1):
        run.until(lambda: len(self.clients) >= connection, "a connection")
        self.clients[connection - 1].sendall(f"{text}\n".encode())


@pytest.fixture
def chat(lab):
    made = Chat()
    lab.environment["CHAT_PORT"] = str(made.socket.getsockname()[1])
    yield made
    for each in (made.socket, *made.clients):
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
        each.close()


def notes(lab):
    path = lab.folder / "notes.txt"
    return path.read_text().splitlines() if path.exists() else []


def test_a_chat_that_is_down_killed_and_recorded(lab, chat):
    script = lab.write("stream.py", GAME + CHAT + ECHO + MAIN)
    flags = ("--profile", "server", "--record", "a.twrec", "--json")
    run = lab.start(script, *flags, program=[sys.executable])
    run.until_logged("ConnectionRefusedError")
    assert "in chat" in run.log
    chat.open()
    chat.say(run, "rude\nhello")
    run.until(lambda: "hello" in notes(lab))
    run.until_logged("Say was refused: be nice")
    run.signal("chat", signal.SIGKILL)
    chat.say(run, "again", connection=2)
    run.until(lambda: "again" in notes(lab))
    assert len({row.pid for row in run.rows().values()}) == 3
    run.act("stop")
    assert run.wait().status == 0
    # It was blocked on the socket, and still left in order.
    assert notes(lab)[-3:] == ["hello", "again", "closed"]
    lab.assert_nothing_left()

    before = notes(lab)
    replay, check = lab.start("replay", "a.twrec", "--json"), lab.start("check", script)
    assert lab.call("synctest", script, "--ticks", 10).status == check.wait().status == 0
    assert replay.result["hash"] == run.result["hash"]
    assert (len(chat.clients), notes(lab)) == (2, before)


def test_an_async_source_in_a_folder_learns_outcomes_and_is_cancelled_at_the_end(lab, chat):
    source = """
@game.source
async def asker(link: tw.Link):
    for text in ("rude", "fine"):
        note(repr((await link.send(Say(text))).refused))
    try:
        await asyncio.Event().wait()
    finally:
        await asyncio.sleep(0)
        note("closed")
"""
    lab.write("rules.py", GAME.replace('tw.Game("stream")', "tw.Plugin()") + source)
    lab.write("game.toml", 'name = "stream"\nsystems = ["rules.py"]')
    run = lab.run(".", "server", "--autopilot")
    run.until(lambda: len(notes(lab)) == 2)
    run.act("stop")
    assert (run.wait().status, notes(lab)) == (0, ["'be nice'", "''", "closed"])


@pytest.mark.parametrize("placement", ["process", "inline"])
def test_a_follower_has_every_event_of_a_run_that_ends_before_it_starts(lab, chat, placement):
    text = f'extends = "server"\nservices.chat = false\nservices.beats.placement = "{placement}"'
    game, profile = lab.write("stream.py", GAME + CHAT + BEATS), lab.write("p.toml", text)
    run = lab.call("run", game, "--profile", profile, "--unpaced", "--ticks", 2500)
    assert (run.status, run.log) == (0, "")
    assert notes(lab) == [str(tick) for tick in range(1, 2501)]


def test_each_event_is_heard_once_through_kills_and_late_orders_and_anew_after_a_rewind(lab, chat):
    game = lab.write("stream.py", GAME + BEATS.replace("Beat)", "Beat | Said)").replace(
        "event.tick", "*vars(event).values()"
    ))  # fmt: skip
    run = lab.run(game, "apart.toml")
    run.until(lambda: len(notes(lab)) > 10)
    run.signal("kernel", signal.SIGKILL)
    run.until_restarted("kernel")
    tick = run.act("step", 20).tick
    guest = run.guest("late", "source")
    guest.send(protocol.Submit([tw.orders.Call("Say", {"text": "late"})], 0, 1, tick - 10))
    assert not guest.expect(protocol.Outcomes).outcomes[0].refused
    guest.close()
    run.until(lambda: "late" in notes(lab))
    # Both at once, and between two events.
    rows = run.until(lambda: (found := run.rows())["beats"].state == "running" and found)
    for name in ("beats", "kernel"):
        os.kill(rows[name].pid, signal.SIGKILL)
    run.until_restarted("kernel", 2)
    run.act("step", 5)
    run.act("rewind", 2)
    run.act("step", 2)
    run.act("stop")
    ticks = [*range(1, tick + 1), "late", *range(tick + 1, tick + 6), tick + 4, tick + 5]
    assert (run.wait().status, notes(lab)) == (0, list(map(str, ticks)))


def test_a_follower_tries_again_and_passes_over_only_an_event_that_keeps_failing(lab, chat):
    follower = """
@game.follower
async def post(event: Beat):
    if event.tick == 2:
        raise KeyError("my bug")
    if event.tick == 3:
        socket.create_connection(ADDRESS).close()
    note(event.tick)
"""
    profile = lab.write("p.toml", 'extends = "server"\nservices.post.backoff_s = 0')
    run = lab.start("run", lab.write("stream.py", GAME + follower), "--profile", profile)
    run.until_logged("ConnectionRefusedError")
    chat.open()
    run.until(lambda: len(notes(lab)) >= 3)
    assert notes(lab)[:3] == ["1", "3", "4"]
    assert "the Beat of tick 2 has failed 5 times, so it is passed over" in run.log


def test_a_flood_waits_its_turn_and_a_stuck_follower_holds_nothing_up(lab, chat):
    bridges = """
@game.source
def flood():
    for number in range(2000):
        yield Say(str(number))

@game.system
def count(world: tw.World):
    if said := world.events(Said):
        note(" ".join(event.text for event in said))

@game.follower
def stuck(event: Said):
    time.sleep(1000)
"""
    profile = lab.write("p.toml", 'extends = "server"\nservices.stuck.answer_s = 1')
    run = lab.run(lab.write("stream.py", GAME + bridges), profile)
    run.until(lambda: notes(lab) and notes(lab)[-1].endswith("1999"))
    assert " ".join(notes(lab)).split() == [str(number) for number in range(2000)]
    assert max(len(line.split()) for line in notes(lab)) <= 256
    run.act("stop")
    assert run.wait().status == 0
    assert "the run ended before stuck had its last 2000 events" in run.log
    lab.assert_nothing_left()


def test_watch_replaces_adds_and_removes_them(lab, chat):
    chat.open()
    game = lab.write("stream.py", GAME + CHAT + BEATS)
    run = lab.run(game, "apart.toml", "--watch")
    run.until(lambda: chat.clients and notes(lab))
    lab.write("stream.py", GAME + CHAT.replace("strip()", "strip().upper()") + ECHO)
    chat.say(run, "hello", connection=2)
    run.until(lambda: {"HELLO", "closed"} <= set(notes(lab)))
    assert {name: row.restarts for name, row in run.rows().items()} == dict.fromkeys(
        ("kernel", "chat", "echo"), 0
    )


def test_a_profile_that_names_no_such_bridge_is_refused(lab, chat):
    profile = lab.write("p.toml", 'extends = "server"\nservices.caht.backoff_s = 1')
    run = lab.call("run", lab.write("stream.py", GAME + CHAT), "--profile", profile)
    assert run.status == 2
    assert "services.caht" in run.log
    assert "Did you mean 'chat'" in run.log


def test_mistakes_in_declaring_them():
    def sees(world: tw.World): ...
    def audio(): ...

    for decorator, cause in (("source", "or `link: tw.Link`"), ("follower", "a tw.Event of")):
        game = tw.Game("wrong")
        getattr(game, decorator)(sees)
        with pytest.raises(tw.WorldError, match=cause):
            game.info()
    with pytest.raises(tw.WorldError, match="'audio' will not do"):
        tw.Game("wrong").source(audio)

"""Matches between real processes on loopback. The game ends each, so none depends on a time."""

import json
import signal
from pathlib import Path

import pytest

from tickwork.hosts.supervision import plan
from tickwork.messages import protocol
from tickwork.messages.errors import TickworkError
from tickwork.messages.orders import SetControl
from tickwork.ops.live import request

RACE = Path(__file__).with_name("relay_race.py")
RESTARTABLE = 'extends = "server"\n[kernel]\nplacement = "process"\n'


def serve(lab, game=RACE):
    server = lab.start("serve", game, "--host", "127.0.0.1", "--port", 0, "--json")
    server.until(lambda: "\n" in server.output, "the code")
    return server, json.loads(server.output.splitlines()[0])["codes"][0]


def viewer_of(run):
    run.until(lambda: run.rows()["kernel"].state == "running", "its kernel")
    return run.guest("hands", "source", states=["Race"], drawing=True)


def texts(viewer):
    drawing = viewer.frame.drawing
    viewer.texts = viewer.texts if drawing is None else [getattr(s, "text", "") for s in drawing]
    return viewer.texts


def until_shown(viewer, start):
    viewer.texts = getattr(viewer, "texts", [])
    viewer.follow(lambda: any(text.startswith(start) for text in texts(viewer)), start)


def race(viewer):
    return viewer.mirror.states["Race"]


def test_a_seat_outlasts_its_kernel_and_its_command_and_all_end_on_one_hash(lab):
    server, code = serve(lab)
    profile = lab.write("restartable.toml", RESTARTABLE)
    first = lab.start("join", RACE, code, "--profile", "server", "--json", "--record", "a.twrec")
    first.folder  # noqa: B018 (it is told from the others by being the only new one)
    server.until_logged("takes seat 0")
    command = ("join", RACE, code, "--profile", profile, "--json")
    second = lab.start(*command)
    viewer = viewer_of(second)
    until_shown(viewer, "player 1 ['a']")
    assert viewer.frame.seat == 1
    viewer.send(protocol.Submit([SetControl(0, "run", 1.0)]))
    viewer.follow(lambda: race(viewer)["second"] > 5)
    assert race(viewer)["first"] == 0

    for action in ("pause", "step", "load", "rewind", "restart", "level"):
        with pytest.raises(TickworkError, match="online"):
            second.act(action)
    assert {"round trip ms", "rollback depth"} <= second.act("measure").meters.net.keys()

    second.signal("kernel", signal.SIGKILL)
    viewer.follow(lambda: viewer.frame.incarnation == 2 and viewer.frame.seat == 1)
    viewer.close()
    second.process.kill()
    second.wait()
    again = lab.start(*command)
    viewer = viewer_of(again)
    viewer.follow(lambda: viewer.frame.seat == 1 and race(viewer)["second"] > 5)
    viewer.send(protocol.Submit([SetControl(0, "stop", 1.0)]))
    viewer.expect(protocol.Finish)
    viewer.send(protocol.Finished())

    server.until(lambda: server.output.count("\n") == 2, "the result")
    served = json.loads(server.output.splitlines()[1])
    for player, run in enumerate((first, again)):
        told = [run.result[key] for key in ("tick", "hash", "player", "winners", "finished")]
        assert told == [served["tick"], served["hash"], player, [1], True]
    assert lab.call("replay", "a.twrec", "--json").result["hash"] == served["hash"]


def test_a_local_game_hosts_a_match_and_comes_back_to_its_own_world(lab):
    lab.environment["TICKWORK_HOST_ADDRESS"] = "127.0.0.1"
    host = lab.run(RACE, lab.write("restartable.toml", RESTARTABLE))
    viewer = viewer_of(host)
    viewer.send(protocol.Submit([SetControl(1, "run", 1.0)]))
    viewer.follow(lambda: race(viewer)["second"] > 5)
    host.act("host")
    until_shown(viewer, "Waiting for 1 more")
    own, own_hash = dict(race(viewer)), host.act("ready").hash
    host.until_logged("with the code ")
    code = host.log.partition("with the code ")[2].split()[0]
    guest = lab.start("join", RACE, code, "--profile", "server", "--json")
    viewer.follow(lambda: viewer.frame.seat == 0 and viewer.frame.tick > 10)
    assert race(viewer)["second"] == 0

    server = host.rows()["server"].pid
    host.signal("kernel", signal.SIGKILL)
    viewer.follow(lambda: viewer.frame.incarnation == 2 and viewer.frame.seat == 0)
    assert host.rows()["server"].pid == server

    assert request(host.folder, plan.Act("leave")).hash == own_hash
    viewer.follow(lambda: viewer.frame.seat is None and race(viewer)["second"] >= own["second"])
    viewer.close()
    assert (guest.result["finished"], guest.result["player"]) == (True, 1)
    assert guest.result["match_tick"] == guest.result["tick"]
    host.process.terminate()
    lab.assert_nothing_left()


def test_other_files_and_a_broken_code_are_refused_in_words(lab):
    _, code = serve(lab)
    edited = lab.write("relay_race.py", RACE.read_text() + "# edited\n")
    refused = lab.call("join", edited, code, "--profile", "server")
    assert (refused.status, "relay_race.py" in refused.log) == (2, True)
    cut = lab.call("join", RACE, code[:20])
    assert (cut.status, "cut short" in cut.log) == (2, True)


def test_guests_are_told_when_a_hosts_run_fails(lab):
    lab.environment["TICKWORK_HOST_ADDRESS"] = "127.0.0.1"
    host = lab.run(RACE, lab.write("brittle.toml", RESTARTABLE + "restart_limit = 0\n"))
    viewer = viewer_of(host)
    host.act("host")
    until_shown(viewer, "Waiting for 1 more")
    host.act("ready")
    host.until_logged("with the code ")
    code = host.log.partition("with the code ")[2].split()[0]
    guest = lab.run(RACE, lab.write("restartable.toml", RESTARTABLE))
    shown = viewer_of(guest)
    request(guest.folder, plan.Act("join", target=code))
    guest.act("ready")
    viewer.follow(lambda: viewer.frame.seat == 0)
    viewer.close()
    shown.follow(lambda: shown.frame.seat == 1 and shown.frame.tick > 10)
    # The server waits a while for the dead player to fetch the last tick, and only then says so.
    host.signal("kernel", signal.SIGKILL)
    until_shown(shown, "The server has stopped")
    shown.close()

"""The three kinds of service, in every placement."""

import json
import re
import signal
import sys

import pytest
import zmq
from hosts.outfit import FAST_CLOCK, SAMPLES, YARD, profile, service

from tickwork.messages import orders, protocol
from tickwork.messages.endpoints import Client, Keys
from tickwork.messages.service import make_service

LISTEN = '[listen]\naddress = "tcp://127.0.0.1:*"\nkey = "hub.key_secret"\nallow = ["friend.key"]\n'
REMOTE = service("stacker", "Stacker", more='placement = "remote"\nsilence_s = 1')
BRIEF = ("--ticks", 100, "--unpaced", "--json")


def listening(lab, *parts, flags=BRIEF):
    assert lab.call("keys", "hub", "friend", "other").status == 0
    run = lab.start("run", YARD, "--profile", profile(lab, LISTEN, *parts), *flags)
    return run, run.until(lambda: re.search(r"listening on (\S+)\n", run.log))[1]


def connect(lab, address, name="stacker", sample="Stacker", key="friend", server="hub"):
    keys = ("--key", f"{key}.key_secret", "--server-key", f"{server}.key")
    handler = f"{SAMPLES}:{sample}"
    return lab.start("service", name, "--connect", address, "--handler", handler, *keys)


def test_every_placement_gives_one_hash(lab):
    command = [sys.executable, "-m", "tickwork.messages.loop", f"{SAMPLES}:Stacker"]
    hashes = set()
    for line in ("", 'placement = "inline"', f"command = {json.dumps(command)}"):
        chosen = profile(lab, service("stacker", "Stacker", more=line))
        hashes.add(lab.call("run", YARD, "--profile", chosen, *BRIEF).result["hash"])
    run, address = listening(lab, REMOTE)
    assert connect(lab, address).wait().status == 0
    assert hashes == {run.result["hash"]}
    assert lab.call("run", YARD, "--profile", profile(lab), *BRIEF).result["hash"] not in hashes


def test_tcp_clients_need_an_allowed_key(lab):
    run, address = listening(lab, REMOTE)
    with zmq.Context() as context, context.socket(zmq.DEALER) as keyless:
        keyless.linger = 0
        monitor = keyless.get_monitor_socket(zmq.EVENT_DISCONNECTED)
        keyless.connect(address)
        keyless.send(b"\x80")
        assert monitor.poll(20_000) and not keyless.poll(0)
        monitor.close()
    other = connect(lab, address, key="other").wait()
    assert other.status == 2 and "refused this key" in other.log
    unlisted = Keys.load(lab.folder / "other.key", secret=False).public.decode()
    run.until_logged(f"its key {unlisted} is not among `allow`")
    misled = connect(lab, address, server="other")
    misled.until_logged("check that --server-key is that run's")
    run.until_logged("its --server-key is not this run's public key")
    assert run.log.count("turned a connection away: its") == 2
    assert "refused a message" not in run.log
    assert run.rows()["stacker"].state == "waiting"
    connect(lab, address)
    assert run.result["tick"] == 100


def test_a_client_that_expects_another_kernel_is_not_served(lab):
    _, address = listening(lab, flags=())
    client = Client(protocol.ToService)
    monitor = client.socket.get_monitor_socket(zmq.EVENT_DISCONNECTED)
    own = Keys.load(lab.folder / "friend.key_secret", secret=True)
    client.connect(address, own, Keys.load(lab.folder / "other.key", secret=False))
    client.send(protocol.Hello("guest", "follower"))
    assert monitor.poll(20_000) and client.receive(0) is None
    client.close()


def test_the_world_holds_for_a_remote_service_that_was_cut_off(lab):
    run, address = listening(lab, REMOTE, flags=("--ticks", 300, "--json"))
    remote = connect(lab, address)
    run.step_to(200)
    remote.process.send_signal(signal.SIGSTOP)
    run.act("resume")
    run.until_logged("waiting for it to connect again")
    remote.process.send_signal(signal.SIGCONT)
    local = profile(lab, service("stacker", "Stacker"))
    expected = lab.call("run", YARD, "--profile", local, *BRIEF, "--ticks", 300).result["hash"]
    assert run.result["hash"] == expected
    assert run.result["clock"]["excluded_ns"] > 0.7e9
    assert run.result["clock"]["clamped_ns"] < 0.5e9


def test_a_guest_that_faults_is_dismissed_and_the_run_goes_on(lab):
    run, address = listening(lab, flags=())
    guest = connect(lab, address, "moody", "Moody").wait()
    assert guest.status == 2 and "not today" in guest.log
    assert run.act("step").hash


def test_two_lockstep_services_spawn_with_lent_ids(lab):
    def crates(*names):
        counts = {"one": 3, "two": 11}
        options = 'options = {{ owner = "{}", count = {} }}'
        parts = [service(n, "Stacker", more=options.format(n, counts[n])) for n in names]
        run = lab.run_paused(YARD, profile(lab, *parts), at=100)
        guest = run.guest(views={"crates": ["Crate"]})
        guest.follow(lambda: True)
        assert guest.mirror.lists["crates"]["Crate.owner"].count("one") == 30
        assert guest.mirror.lists["crates"]["Crate.owner"].count("two") == 110
        assert len(set(guest.mirror.views["crates"]["Crate.weight"])) == 141
        assert not run.log
        return run.act("pause").hash

    assert crates("one", "two") == crates("two", "one")


def test_a_slow_follower_skips_frames_but_misses_no_event(lab):
    chosen = profile(lab, FAST_CLOCK, service("diarist", "Diarist", "follower"))
    assert lab.call("run", YARD, "--profile", chosen, "--ticks", 600).status == 0
    ticks, gusts = json.loads((lab.folder / "diary.json").read_text())
    assert (ticks[0], ticks[-1]) == (0, 600) and len(ticks) < 300
    assert gusts == list(range(1, 601))


def test_a_source_gets_outcomes_and_its_controls_go_with_it(lab):
    run = lab.run(YARD, profile(lab))
    source = run.guest("pad", "source", states=["Tally"])
    given = [
        orders.Spawn({"Crate": {"owner": "pad"}}),
        orders.Spawn({"Crait": {}}),
        orders.SetControl(0, "fire", 1.0),
    ]
    source.send(protocol.Submit(given, ticket=7))
    reply = source.expect(protocol.Outcomes)
    spawned, refused, pressed = reply.outcomes
    assert (reply.ticket, spawned.by, spawned.refused, pressed.refused) == (7, "pad", "", "")
    assert "Did you mean 'Crate'?" in refused.refused
    assert source.ask(protocol.ReadEntity(spawned.entity)).value["Crate"]["owner"] == "pad"
    watcher = run.guest(states=["Tally"])
    watcher.follow(lambda: watcher.mirror.states["Tally"]["held"])
    source.close()
    watcher.follow(lambda: watcher.mirror.states["Tally"] == {"presses": 1, "held": False})


def test_a_malformed_query_raises_rather_than_waiting_for_ever(lab):
    run = lab.call("run", YARD, "--profile", profile(lab, service("a", "OverAsker")), *BRIEF)
    assert run.status == 0 and "malformed query" in run.log


def test_a_stop_in_mid_request_still_ends_in_order(lab):
    run = lab.run(YARD, profile(lab, service("slow", "Slow")))
    run.guest(views={"all": ["Pos"]}).follow_ticks(1)
    run.process.terminate()
    assert run.wait().status == 0
    assert run.log == "[slow] finished\n"


def test_a_run_that_is_held_can_be_stopped(lab):
    run = lab.run(YARD, profile(lab, service("mute", "Mute", more="answer_s = inf")))
    assert run.act("stop").tick == 0
    assert run.wait().status == 0
    lab.assert_nothing_left()


@pytest.mark.parametrize("placement", ["process", "inline"])
def test_a_services_fault_ends_the_run_without_a_restart(lab, placement):
    chosen = profile(lab, service("stacker", "Faulter", more=f'placement = "{placement}"'))
    run = lab.call("run", YARD, "--profile", chosen, *BRIEF)
    assert (run.status, run.result["error"]) == (1, "stacker: no crates today")
    assert "restarting" not in run.log


def test_an_inline_service_cannot_take_the_kernel_with_it(lab):
    more = 'placement = "inline"\noptional = true\nrestart_limit = 1'
    chosen = profile(lab, service("timer", "BadTimer", "follower", more))
    run = lab.call("run", YARD, "--profile", chosen, "--ticks", 20)
    assert run.status == 0 and "no watch; that is death 2 in a row" in run.log


def test_a_service_in_a_file_imports_the_modules_beside_it(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "beside_it.py").write_text("KIND = 'source'")
    (tmp_path / "own.py").write_text(
        "import beside_it, tickwork as tw\nclass Own(tw.Service): kind = beside_it.KIND"
    )
    assert make_service(f"{tmp_path}/own.py:Own").kind == "source"

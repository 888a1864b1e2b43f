import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from time import monotonic_ns

import pytest
from live import TICKWORK, until
from monitoring.operating import GAME, WATCHED, Probe, records

from tickwork import load, ops
from tickwork.hosts.net.client.client import Client
from tickwork.hosts.net.transport import Invitation, UdpNetwork
from tickwork.hosts.playtest.unsupervised import open_session
from tickwork.hosts.saves.save import Save

UNIT = Path(ops.__file__).with_name("deploy") / "tickwork@.service"
NAME = '"}\n{"event":"forged"}'
LOCAL = ("--host", "127.0.0.1", "--port", "0")


@pytest.fixture
def join(lab):
    game = load(lab.write("depot.py", GAME))
    with ExitStack() as sockets:

        def joined(run):
            (code,) = run.until(lambda: records(run, "listening"))[0]["codes"]
            network = sockets.enter_context(closing(UdpNetwork(("127.0.0.1", 0))))
            session = open_session(game, game.world())
            client = Client(game, session, network, monotonic_ns, Invitation.parse(code), name=NAME)
            client.ready()
            play(client, lambda: client.follower and client.follower.confirmed_tick > 30)
            return client, code

        yield joined


def play(client, condition):
    return until(lambda: [client.poll()] and condition())


def test_a_match_is_logged_counted_and_kept_at_sigterm(lab, join):
    run = lab.start("serve", "depot.py", *LOCAL, *WATCHED)
    probe = Probe(run)
    probe.until_health(200)
    assert probe.metrics()["rooms/waiting"] == 1
    client, code = join(run)
    now = play(client, lambda: (now := probe.metrics())["ticks_total"] > 30 and now)
    assert now["players"] == now["rooms/playing"] == now["matches_started_total"] == 1
    assert now["network_bytes_total/received"] > now["network_packets_total/received"] > 0
    text = probe.get("/metrics")[1]
    assert "forged" not in text and code not in text
    run.process.terminate()
    play(client, lambda: run.status is not None)

    assert (run.status, run.output, records(run, "forged")) == (0, "", [])
    (came,), (saved,), (ended,) = (records(run, each) for each in ("join", "save", "match_end"))
    assert (came["room"], came["seat"], "forged" in came["name"]) == (1, 0, True)
    assert any(each.get("tick") == 2 and "two" in each["message"] for each in records(run))
    head = Save.decode(Path(saved["path"]).read_bytes(), "it").head
    assert (head.tick, head.hash) == (ended["tick"], ended["hash"])
    (advice,) = records(run, "advice")
    assert "the codes and seats are gone. With --state" in advice["message"]
    lab.assert_nothing_left()


def start_unit(lab, **settings):
    """Its own command and environment, with systemd's folders in the lab's."""
    text = re.sub("%([tSC])", rf"{lab.folder}/\1", UNIT.read_text()).replace("%i", "depot")
    lines = re.findall(r"^Environment=(.*)", text, re.MULTILINE)
    given = dict(word.split("=", 1) for line in lines for word in shlex.split(line))
    given |= {"STATE_DIRECTORY": f"{lab.folder}/S/tickwork/depot", "METRICS": "0", **settings}
    del given["NUMBA_CACHE_DIR"]  # or each start here would compile afresh
    lab.environment |= given
    command = re.search(r"^ExecStart=\S+ (.*)", text, re.MULTILINE)[1]
    words = shlex.split(re.sub(r"\$\{?(\w+)\}?", lambda found: given[found[1]], command))
    return lab.start(*words, program=TICKWORK)


@pytest.fixture
def systemd(lab):
    """Waits for a notice."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listening:
        listening.bind(lab.environment.setdefault("NOTIFY_SOCKET", f"{lab.folder}/notify"))
        listening.settimeout(60)
        yield lambda notice: until(lambda: notice in listening.recv(4096).decode().split("\n"))


def test_the_unit_runs_a_world_that_resumes(lab, systemd):
    lab.write("depot.py", GAME)
    stopped = []
    for _ in range(2):
        run = start_unit(lab, GAME="depot.py")
        systemd("READY=1")
        systemd("WATCHDOG=1")
        assert "running" in lab.call("ps").output
        run.process.terminate()
        systemd("STOPPING=1")
        assert run.wait().status == 0
        stopped += records(run, "stop")
    assert records(run, "load")[0]["tick"] == stopped[0]["tick"] < stopped[1]["tick"]


def test_the_unit_serves_a_match_that_resumes_with_its_code_and_seat(lab, systemd, join):
    settings = {"GAME": "depot.py", "COMMAND": "serve", "FLAGS": " ".join(LOCAL)}
    first = start_unit(lab, **settings)
    systemd("READY=1")
    client, code = join(first)
    first.process.terminate()
    play(client, lambda: first.status is not None)
    (saved,) = records(first, "save")
    second = start_unit(lab, **settings)
    play(client, lambda: client.follower and client.follower.confirmed_tick > saved["tick"] + 5)
    assert (first.status, records(second, "listening")[0]["codes"]) == (0, [code])
    assert records(second, "load")[0]["tick"] == saved["tick"]
    assert records(second, "join")[0]["seat"] == 0


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_unit(lab):
    text = UNIT.read_text().replace("/opt/tickwork/bin/tickwork", sys.executable)
    command = ["systemd-analyze", "verify", os.fspath(lab.write("tickwork@depot.service", text))]
    checked = subprocess.run(command, capture_output=True, text=True)
    assert checked.returncode == 0 and "tickwork" not in checked.stderr, checked.stderr

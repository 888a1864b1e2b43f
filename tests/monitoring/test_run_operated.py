import json
import os
import signal
import socket
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from monitoring.operating import FORGERY, GAME, PROCESSES, WATCHED, Probe, records

from tickwork.hosts.monitoring.exporter import CONNECTIONS_MAX
from tickwork.hosts.saves.save import Save
from tickwork.ops.cli import main


def start(lab, *flags, profile="server"):
    lab.write("depot.py", GAME)
    lab.write("processes.toml", PROCESSES)
    return lab.start("run", "depot.py", "--profile", profile, "--json", *flags)


def test_a_kernel_in_a_process_is_logged_and_counted_across_its_death_and_its_fault(lab):
    run = start(lab, *WATCHED, profile="processes.toml")
    probe = Probe(run)
    probe.until_metric("ticks_total", 10)
    paused = run.act("pause")
    assert probe.until_metric("paused", 1)["ticks_total"] == paused.tick
    lab.write("slow-load", "")  # or it could be back between two looks
    run.signal("kernel", signal.SIGKILL)
    probe.until_health(503, "restarting")
    (lab.folder / "slow-load").unlink()
    probe.until_health(200)
    stepped = run.act("step", 5)
    now = probe.until_metric("world_tick", stepped.tick)
    assert now["ticks_total"] == now["tick_duration_seconds_bucket/+Inf"] == paused.tick + 5
    assert now["service_restarts_total/kernel"] == now["service_up/kernel"] == now["healthy"] == 1
    assert now["checkpoints_total"] >= 2 and now["process_resident_memory_bytes/kernel"] > 10**7

    lab.write("fail", "")
    run.act("resume")
    assert "ValueError" in run.result["error"] and len(run.output.splitlines()) == 1
    assert all({"time", "level", "run", "source", "message"} <= {*each} for each in records(run))
    assert {each["run"] for each in records(run)} == {"depot"}
    story = ["start", "ready", "death", "restart", "fault", "stop"]
    assert [each["event"] for each in records(run) if each["event"] in story] == story
    (death,), (fault,) = records(run, "death"), records(run, "fault")
    printed = [(each["source"], each["tick"], each["message"]) for each in records(run, "print")]
    long = ("kernel", 2, "\u00e9" * 20_000)  # more than a pipe holds, once it is escaped
    assert printed == [("kernel", 2, "two"), ("kernel", 2, FORGERY), long]
    assert not records(run, "forged")
    assert FORGERY in [each["message"] for each in records(run, "output")]
    assert (death["service"], death["cause"]) == ("kernel", "was killed by SIGKILL")
    assert "Traceback" in fault["message"] and fault["message"] == run.result["error"]
    lab.assert_nothing_left()


def test_health_follows_an_inline_kernel_whatever_clients_do(lab):
    lab.write("slow-load", "")
    run = start(lab, *WATCHED)
    probe = Probe(run)
    probe.until_health(503, "loading")
    (lab.folder / "slow-load").unlink()
    probe.until_health(200)
    with ExitStack() as held:
        for number in range(CONNECTIONS_MAX + 8):
            rude = held.enter_context(socket.create_connection(("127.0.0.1", probe.port)))
            rude.sendall([b"GET /met", b"\xff\0\r\n\r\n", b""][number % 3])
        probe.until_metric("ticks_total", probe.metrics()["ticks_total"] + 5)
        assert probe.get("/nothing")[0] == 404
    lab.write("hang", "")
    probe.until_health(503, "the kernel is hung")
    assert probe.metrics()["healthy"] == 0
    (lab.folder / "hang").unlink()
    probe.until_health(200)
    assert not records(run, "forged") and records(run, "output")[0]["message"] == FORGERY
    run.process.kill()
    lab.assert_nothing_left()


def test_a_world_that_waits_for_a_lockstep_service_is_held(lab):
    lab.write(
        "slow.toml",
        'extends = "server"\n[services.script]\nplacement = "process"\nsilence_s = inf\n',
    )
    run = lab.start("run", "rooms", "--profile", "slow.toml", *WATCHED)
    probe = Probe(run)
    probe.until_health(200)
    pid = run.signal("script", signal.SIGSTOP)
    probe.until_health(503, "held")
    assert probe.metrics()["held"] == 1
    os.kill(pid, signal.SIGKILL)
    probe.until_health(200)
    assert probe.until_metric("service_restarts_total/script", 1)["service_up/script"] == 1


@pytest.mark.parametrize("profile", ["server", "processes.toml"])
def test_sigterm_to_every_process_saves_a_world_that_was_given_no_place(lab, profile):
    run = start(lab, *WATCHED, profile=profile)
    Probe(run).until_metric("ticks_total", 5)
    for pid in [run.process.pid, *lab.pids()]:  # the first gets it twice, as under `timeout`
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)
    result, (saved,) = run.result, records(run, "save")
    head = Save.decode(Path(saved["path"]).read_bytes(), "it").head
    assert (run.status, head.tick, head.hash) == (0, result["tick"], result["hash"])
    lab.assert_nothing_left()


@pytest.mark.parametrize("command", [("run", "--profile", "server"), ("serve", "--port", "0")])
def test_sigterm_while_the_game_loads_is_no_failure(lab, command):
    lab.write("depot.py", GAME)
    lab.write("slow-load", "")
    run = lab.start(*command, "depot.py")
    run.until((lab.folder / "loading").exists)
    run.process.terminate()
    assert (run.wait().status, run.log) == (0, "")
    lab.assert_nothing_left()


@pytest.mark.parametrize("command", ["run", "serve"])
def test_a_port_in_use_is_named_in_either_format(lab, command, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        words = [command, "pong", "--metrics", str(taken.getsockname()[1])]
        assert main(words) == 2
        run = lab.call(*words, "--log-format", "json")
    told = f"cannot listen on TCP port {words[-1]} of 127.0.0.1: Address already in use."
    assert told in capsys.readouterr().err
    assert run.status == 2 and told in json.loads(run.log.splitlines()[0])["message"]


@pytest.mark.parametrize("text", ["", "http", "70000", "::1:80", "host:", "-1"])
def test_a_bad_address_is_refused(text, capsys):
    with pytest.raises(SystemExit):
        main(["serve", "pong", f"--metrics={text}"])
    assert "is not a port" in capsys.readouterr().err

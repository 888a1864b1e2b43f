"""Processes that are born as their supervisor dies."""

import os
import subprocess
import sys

from live import until

from tickwork.hosts.supervision.children import Child, Janitor
from tickwork.hosts.supervision.starting import BRIDGES, python_module
from tickwork.messages.local import address_at

KILLED_AT_ONCE = """
import os
from tickwork.hosts.supervision import children, starting

start = children.Group
children.Group = lambda *given, **named: (start(*given, **named), os.kill(os.getpid(), 9))
spec = starting.ServiceSpec(kind="source", placement="command", command=["sleep", "60"])
starting.start_service("chat", 1, spec, "", children.Janitor("run"))
"""


def test_a_command_ends_with_a_supervisor_that_is_killed_as_it_starts_it(lab):
    assert lab.call("-c", KILLED_AT_ONCE, program=[sys.executable]).status == -9
    lab.assert_nothing_left()


def test_a_command_starts_though_the_janitor_is_dead(tmp_path):
    janitor = Janitor(tmp_path / "run")
    janitor._process.kill()
    janitor._process.wait()
    child = Child("chat", ["true"], {}, janitor, is_foreign=True)
    until(child.has_exited)
    assert child.end() == "exited with status 0"
    janitor.close()


def test_a_source_ends_with_its_run_though_nobody_reads_its_last_words(lab):
    reader, writer = os.pipe()
    os.close(reader)
    lab.environment |= {"TICKWORK_NAME": "chat", "TICKWORK_INSTANCE": "1"}
    lab.environment["TICKWORK_ADDRESS"] = address_at(lab.folder / "gone" / "kernel")
    command = python_module("tickwork.hosts.outside.process", f"{BRIDGES}:Source")
    source = subprocess.Popen(command, env=lab.environment, stderr=writer)
    os.close(writer)
    assert source.wait(30)


def test_a_lab_ends_what_is_started_while_it_closes(lab):
    lab.start("while :; do sleep 30 & sleep 0.002; done", program=["sh", "-c"])
    until(lambda: len(lab.pids()) > 2)
    lab.close()
    assert not lab.pids()

"""Processes that are born as their supervisor dies, and of which no janitor hears."""

import os
import subprocess

from live import until

from tickwork.hosts.supervision.starting import BRIDGES, python_module
from tickwork.messages.local import address_at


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

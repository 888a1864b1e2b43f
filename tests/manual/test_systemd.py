"""docs/servers.md's steps, under a real systemd."""

import json
import re

from live import until

from manual.elsewhere import all_documented, documented, runs
from manual.machine import booted


@runs("sudo *")
def test_the_steps_start_a_server_that_saves_when_it_is_stopped(tmp_path):
    with booted(tmp_path) as machine:
        *_, listed = [machine.output(*words) for words in all_documented("sudo *")]
        assert re.search(r"^kernel .* running", listed, re.M), listed
        unit = documented("sudo systemctl enable *")[-1]
        assert machine.output("sudo", "systemctl", "is-enabled", unit) == "enabled\n"
        machine.output("sudo", "systemctl", "stop", unit)

        def events():
            lines = machine.output(*documented("sudo journalctl *")).splitlines()
            found = {each["event"]: each for each in map(json.loads, filter(_is_ours, lines))}
            return "stop" in found and found

        logged = until(events, "the journal")
    assert logged["stop"]["status"] == 0 and "ready" in logged and "fault" not in logged
    assert logged["save"]["path"].startswith("/var/lib/tickwork/pong/world")


def _is_ours(line):
    return line.startswith("{")

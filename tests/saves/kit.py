"""What the tests of saves and recordings share."""

import os
import shutil
from pathlib import Path
from textwrap import dedent

import tickwork as tw
from tickwork.hosts.supervision import plan
from tickwork.ops.live import request

FIXTURES = Path(__file__).parents[1] / "fixtures"
ORCHARD = FIXTURES / "orchard"
_IMPORTS = """\
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple
import tickwork as tw
"""


def source(body, version=1):
    return f"{_IMPORTS}game = tw.Game('small', version={version})\n{dedent(body)}"


def game_of(folder, body, version=1):
    (folder / "small.py").write_text(source(body, version))
    return tw.load(folder / "small.py")


def orchard_copy(lab):
    return shutil.copytree(ORCHARD, lab.folder / "orchard")


def play(lab, game, ticks, *flags):
    """The result of a headless run, which must end well."""
    run = lab.call("run", game, "--profile=server", "--unpaced", "--json", "--ticks", ticks, *flags)
    assert run.status == 0, run.log
    return run.result


def replay(lab, file, *flags):
    run = lab.call("replay", file, "--json", *flags)
    assert run.status == 0, run.log
    return run.result


def end_of(result):
    return result["tick"], result["hash"]


def act_on(run, action, file):
    return request(run.folder, plan.Act(action, target=str(file)))


def flip_each_bit(path):
    """Yields while the file has one bit wrong."""
    data = path.read_bytes()
    with path.open("r+b", buffering=0) as file:
        for at, byte in enumerate(data):
            for bit in range(8):
                os.pwrite(file.fileno(), bytes([byte ^ 1 << bit]), at)
                yield
            os.pwrite(file.fileno(), bytes([byte]), at)

"""What the tests of the hosts share."""

from functools import cache
from pathlib import Path

from live import new_lab

YARD = Path(__file__).with_name("yard.py")
SAMPLES = Path(__file__).with_name("samples.py")
# The first release of the sample `rooms`: a light game of Lua and Python, which never changes.
KEEP = Path(__file__).parents[1] / "fixtures" / "keep"
KEEP_FLAGS = ("--autopilot", "--ticks", 900)
FAST_CLOCK = "[clock]\nrate = 900\ncatch_up_ticks = 30\n"


def service(name, sample, kind="lockstep", more=""):
    return f'[services.{name}]\nkind = "{kind}"\nhandler = "{SAMPLES}:{sample}"\n{more}\n'


def profile(lab, *parts):
    return lab.write("profile.toml", "\n".join(parts))


@cache
def keep_hash(ticks=900):
    with new_lab() as lab:
        flags = ("--profile", "server", "--unpaced", "--json", "--autopilot", "--ticks", ticks)
        return lab.call("run", KEEP, *flags).result["hash"]

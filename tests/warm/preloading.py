"""What a template has done before it forks."""

import fcntl
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import tickwork

_LEFT_OUT = (
    # Few processes use these, and every fork would pay for their size.
    "content.games", "content.templates", "hosts.gym", "ops.assets", "ops.bench", "ops.dev",
    "ops.export", "ops.own_editor", "services.editor",
    # These read the machine as they are imported.
    "hosts.cluster.connecting", "hosts.cluster.dispatch", "hosts.cluster.worker",
    "messages.system.win32", "services.audio.device", "services.input.gamepads",
)  # fmt: skip
_COMPILED = ("physics.loading", "paths.loading", "near.loading", "rules.machine")


def _modules():
    for package in sorted(Path(tickwork.__file__).parent.glob("[a-z]*/")):
        for file in sorted(package.rglob("[a-z]*.py")):
            name = ".".join(file.relative_to(package.parent).with_suffix("").parts)
            if not name.startswith(_LEFT_OUT):
                yield f"tickwork.{name}"


def preload(compiles):
    for name in _modules():
        with suppress(Exception):  # the process that needs it will say what is wrong
            import_module(name)
    if compiles:
        _load_compiled()


def _load_compiled():
    """One at a time, so that on a first run one compiles and the rest find it in the cache."""
    with open(__file__) as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        for name in _COMPILED:
            import_module(f"tickwork.kernel.systems.{name}").load()

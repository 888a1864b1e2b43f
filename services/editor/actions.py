"""What the menus, the toolbar and the shortcuts do."""

from collections.abc import Callable
from typing import NamedTuple

from imgui_bundle import imgui

from tickwork.messages import editing
from tickwork.services.editor.bench import Bench

_MODIFIERS = {"Ctrl": imgui.Key.mod_ctrl, "Shift": imgui.Key.mod_shift}
_KEYS = {".": "period", "Del": "delete"}


class Action(NamedTuple):
    label: str
    keys: str
    do: Callable[[Bench], object]
    can: Callable[[Bench], object] = lambda bench: True

    @property
    def chord(self) -> int:
        *held, key = self.keys.split("+")
        last = getattr(imgui.Key, _KEYS.get(key, key.lower()))
        return sum(_MODIFIERS[name].value for name in held) | int(last.value)


def _play(bench: Bench) -> None:
    """From an edited world it is a trial, which Stop ends. Anything else just goes on."""
    if bench.shows_records or not (bench.status.playing or bench.status.locked):
        bench.attempt(editing.Play())
    else:
        bench.command("resume")


def _step(bench: Bench) -> None:
    if bench.shows_records and not bench.attempt(editing.Play(paused=True)):
        return
    bench.command("pause")
    bench.command("step")


def _delete(bench: Bench) -> None:
    if bench.change(editing.Delete(bench.selection)):
        bench.selection = []


def _can_edit_selection(bench: Bench) -> bool:
    return bool(bench.selection) and bench.can_edit


def _can_stop(bench: Bench) -> bool:
    return bench.status.playing and not bench.status.locked


def _asking(request: editing.Request) -> Callable[[Bench], bool]:
    return lambda bench: bench.attempt(request)


PLAY = Action("Play", "Ctrl+P", _play, lambda bench: bench.paused and not bench.is_past)
PAUSE = Action("Pause", "Ctrl+P", lambda bench: bench.command("pause"), lambda b: not b.paused)
STEP = Action("Step", "Ctrl+.", _step, lambda bench: not bench.is_past)
STOP = Action("Stop", "Ctrl+Shift+P", _asking(editing.StopPlaying()), _can_stop)
UNDO = Action("Undo", "Ctrl+Z", _asking(editing.Undo()), lambda bench: bench.status.undo)
REDO = Action("Redo", "Ctrl+Y", _asking(editing.Redo()), lambda bench: bench.status.redo)
DUPLICATE = Action(
    "Duplicate", "Ctrl+D", lambda b: b.change(editing.Duplicate(b.selection)), _can_edit_selection
)
DELETE = Action("Delete", "Del", _delete, _can_edit_selection)
REVERT = Action("Revert to the file", "", _asking(editing.Revert()), lambda b: b.shows_records)
TRANSPORT = PLAY, PAUSE, STEP, STOP

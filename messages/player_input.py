"""What a game reads of one player's input."""

from collections.abc import Mapping
from typing import Protocol

from tickwork.messages import controls
from tickwork.messages.controls import ControlState, Extras, Pointer, Touch
from tickwork.messages.errors import WorldError, suggest
from tickwork.messages.keys import EDITING_KEYS
from tickwork.messages.window import TEXT_LENGTH_MAX

_AT_REST = ControlState(0.0, False, False)


class Ticking(Protocol):
    tick: int

    def check_writable(self, action: str) -> None: ...


class PlayerInput:
    """One player's input on this tick."""

    def __init__(self, world: Ticking, declared: Mapping[str, str], extras: Extras) -> None:
        self._world, self.declared = world, declared
        # Controls at rest are left out of both.
        self.levels: dict[str, float] = {}
        self.states: dict[str, ControlState] = {}
        self.extras = extras

    def axis(self, name: str) -> float:
        """From -1 to 1. A tap too short to span a tick still moves it for one."""
        return self.state(name).value

    def held(self, name: str) -> bool:
        """Whether it is away from its rest."""
        return self.state(name).value != 0

    def pressed(self, name: str) -> bool:
        """Whether it left its rest during this tick, however briefly."""
        return self.state(name).pressed

    def released(self, name: str) -> bool:
        """Whether it came back to its rest during this tick."""
        return self.state(name).released

    def repeated(
        self,
        name: str,
        delay: int = controls.REPEAT_DELAY_TICKS,
        every: int = controls.REPEAT_EVERY_TICKS,
    ) -> bool:
        """On a press and, while it is held, `delay` ticks later and then each `every`."""
        _check_ticks(delay=delay, every=every)
        return self.extras.repeats(name, self.held(name), self._world.tick, delay, every)

    def buffered(self, name: str, ticks: int) -> bool:
        """Whether a press in the last `ticks` ticks, this one included, is not yet consumed."""
        self.state(name)
        _check_ticks(ticks=ticks)
        return self.extras.buffers(name, self._world.tick, ticks)

    def consume(self, name: str) -> None:
        """Take its last press out of the buffer."""
        self._world.check_writable("consume a press")
        self.state(name)
        self.extras = self.extras.consuming(name)

    @property
    def pointer(self) -> Pointer:
        """Where the mouse is, and how far the wheel turned."""
        if self.extras.pointer is None:
            raise WorldError(controls.NO_POINTER)
        return self.extras.pointer

    @property
    def motion(self) -> tuple[float, float]:
        """How far the mouse went right and down on this tick, while the pointer was locked."""
        return self.extras.motion

    @property
    def touches(self) -> tuple[Touch, ...]:
        """In the order that they began, with those that ended on this tick."""
        return self.extras.touches if self.pointer else ()

    @property
    def typed(self) -> str:
        """The characters that were typed or pasted on this tick."""
        return self.extras.typed()

    def typed_key(self, key: str) -> bool:
        """Whether an editing key, such as "enter", was struck or repeated while typing."""
        if key not in EDITING_KEYS:
            raise WorldError(f"there is no editing key {key!r}. {suggest(key, EDITING_KEYS)}")
        return self.extras.typed_key(key)

    def edit(self, text: str, length_max: int = TEXT_LENGTH_MAX) -> str:
        """`text` after this tick's characters and backspaces."""
        # Here and not at the first keystroke, which a test may never make.
        if not isinstance(text, str):
            raise WorldError(f'the text to edit must be a string, such as "", not {text!r}')
        return self.extras.edited(text, length_max)

    def state(self, name: str) -> ControlState:
        if name not in self.declared:
            raise WorldError(f"there is no control {name!r}. {suggest(name, self.declared)}")
        return self.states.get(name, _AT_REST)

    def check(self, name: str, value: float) -> None:
        self.state(name)
        is_axis = self.declared[name] == "axis"
        if not (-1 <= value <= 1 if is_axis else value in (0, 1)):
            raise WorldError(f"{name!r} takes {'-1 to 1' if is_axis else '0 or 1'}, not {value}")


def _check_ticks(**counts: int) -> None:
    for name, count in counts.items():
        if not 1 <= count <= controls.BUFFER_TICKS_MAX or count % 1:
            limit = controls.BUFFER_TICKS_MAX
            raise WorldError(f"{name} is a count of ticks from 1 to {limit}, not {count!r}")

"""A player's input on one tick, and the reading of it that Python and Lua share."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from tickwork.messages.game import Binding
from tickwork.messages.keys import PAD_STICKS
from tickwork.messages.orders import MoveMouse, MovePointer, MoveTouch, TurnWheel, TypeText

BUFFER_TICKS_MAX = 600
REPEAT_DELAY_TICKS, REPEAT_EVERY_TICKS = 24, 6
TOUCHES_MAX = 32
# The alternatives that a user can give one control on one device.
SLOTS_MAX = 8
# The engine's state in which a game asks for text or for a key to bind, and the events of that.
INPUT_MODE = "InputMode"
# The engine's state in which a game asks for the pointer to be held in its window.
POINTER_LOCK = "PointerLockMode"
RESET_EVENT, REBOUND_EVENT = "reset_bindings", "rebound"
NO_POINTER = (
    "the game has not asked for the pointer. Call game.pointer(), or put `pointer = true` at the "
    "top of game.toml."
)
NOBODY = -1
_STILL = (0.0, 0.0)


class Mode(Struct, frozen=True):
    """The fields of the state `INPUT_MODE`, as the input service reads them."""

    typist: int = NOBODY
    control: str = ""
    player: int = 0
    side: int = 1
    slot: int = 0
    device: str = "any"
    asked_at: int = 0


class ControlState(NamedTuple):
    value: float
    pressed: bool
    released: bool


class Pointer(Struct, frozen=True):
    """`x` and `y` are in the world, and the wheel's turn is this tick's."""

    x: float = 0.0
    y: float = 0.0
    screen_x: float = 0.0
    screen_y: float = 0.0
    inside: bool = False
    pane: int = 0
    wheel_x: float = 0.0
    wheel_y: float = 0.0


class Touch(Struct, frozen=True):
    id: int
    x: float
    y: float
    screen_x: float
    screen_y: float
    pane: int
    began: bool
    ended: bool


class Press(Struct, frozen=True, array_like=True):
    tick: int
    consumed: bool = False


class Extras(Struct, frozen=True, omit_defaults=True):
    """All of a player's input but the controls' values. Each change makes a new one."""

    # Each control's last press, for as long as it is held or could be buffered.
    presses: dict[str, Press] = {}
    # None where the game has not asked for it.
    pointer: Pointer | None = None
    touches: tuple[Touch, ...] = ()
    # This tick's typing, in order: characters, and then an editing key or "".
    strokes: tuple[tuple[str, str], ...] = ()
    # None where they are as the game declared them.
    bindings: tuple[Binding, ...] | None = None
    # How far the mouse has gone on this tick, while the pointer is locked.
    motion: tuple[float, float] = _STILL

    def on_tick(self, tick: int, held: Iterable[str]) -> "Extras":
        """Without what lasted only for the tick before."""
        extras, pointer = self, self.pointer
        if self.strokes or self.touches:
            going_on = (replace(each, began=False) for each in self.touches if not each.ended)
            extras = replace(extras, strokes=(), touches=tuple(going_on))
        if pointer and (pointer.wheel_x or pointer.wheel_y):
            extras = replace(extras, pointer=replace(pointer, wheel_x=0.0, wheel_y=0.0))
        if self.motion != _STILL:
            extras = replace(extras, motion=_STILL)
        if self.presses and not tick % BUFFER_TICKS_MAX:
            recent = {
                name: press
                for name, press in self.presses.items()
                if name in held or tick - press.tick < BUFFER_TICKS_MAX
            }
            extras = replace(extras, presses=recent)
        return extras

    def with_press(self, name: str, press: Press) -> "Extras":
        return replace(self, presses=dict(sorted({**self.presses, name: press}.items())))

    def consuming(self, name: str) -> "Extras":
        press = self.presses.get(name)
        return self.with_press(name, Press(press.tick, True)) if press else self

    def after(self, order: MovePointer | TurnWheel | MoveMouse | MoveTouch | TypeText) -> "Extras":
        if isinstance(order, TypeText):
            return replace(self, strokes=(*self.strokes, (order.text, order.key)))
        if isinstance(order, MoveMouse):
            return replace(self, motion=(self.motion[0] + order.x, self.motion[1] + order.y))
        old = self.pointer or Pointer()
        if isinstance(order, TurnWheel):
            turned = replace(old, wheel_x=old.wheel_x + order.x, wheel_y=old.wheel_y + order.y)
            return replace(self, pointer=turned)
        # As floats, since a whole number would be saved and hashed differently.
        x, y, across, down = map(float, (order.x, order.y, *(order.screen or (order.x, order.y))))
        if isinstance(order, MovePointer):
            moved = Pointer(x, y, across, down, order.inside, order.pane, old.wheel_x, old.wheel_y)
            return replace(self, pointer=moved)
        touches = list(self.touches)
        for at, touch in enumerate(touches):
            if touch.id == order.id and not touch.ended:
                touches[at] = Touch(
                    touch.id, x, y, across, down, order.pane, touch.began, order.ended
                )
                break
        else:
            if not order.ended and len(touches) < TOUCHES_MAX:
                touches.append(Touch(order.id, x, y, across, down, order.pane, True, False))
        return replace(self, touches=tuple(touches))

    def released(self, tick: int) -> "Extras":
        """With no touch left, and without the presses and touches that `tick` began."""
        presses = {name: press for name, press in self.presses.items() if press.tick != tick}
        touches = tuple(replace(each, ended=True) for each in self.touches if not each.began)
        return replace(self, presses=presses, touches=touches)

    def repeats(self, name: str, held: bool, tick: int, delay: int, every: int) -> bool:
        age = tick - self.presses.get(name, _LONG_AGO).tick
        return (not age and name in self.presses) or (
            held and age >= delay and not (age - delay) % every
        )

    def buffers(self, name: str, tick: int, ticks: int) -> bool:
        press = self.presses.get(name, _LONG_AGO)
        return not press.consumed and tick - press.tick < ticks

    def typed(self) -> str:
        return "".join(text for text, _ in self.strokes)

    def typed_key(self, key: str) -> bool:
        return any(key == each for _, each in self.strokes)

    def edited(self, text: str, length_max: int) -> str:
        for typed, key in self.strokes:
            text += typed[: max(length_max - len(text), 0)]
            text = _without_last_character(text) if key == "backspace" else text
        return text


def _without_last_character(text: str) -> str:
    """As it is seen: a letter with its accents, a flag or a family of emoji is one."""
    import regex

    return "".join(regex.findall(r"\X", text)[:-1])


_LONG_AGO = Press(0, True)
NO_EXTRAS = Extras()

# For each player, the controls that are not at rest and, under `EXTRAS`, anything else.
TickInput = list[dict[str, ControlState | Extras]]
EXTRAS = ""


def bound_names(
    bindings: Iterable[Binding], player: int, control: str, pad: bool, side: int
) -> list[str]:
    """What works a control or, unless `side` is 0, that side of it. "-" marks a reversed stick."""
    return [
        "-" * (each.pad in PAD_STICKS and each.scale < 0) + (each.pad or each.key)
        for each in bindings
        if (each.player, each.control, bool(each.pad)) == (player, control, pad)
        and (each.scale * side >= 0 or each.pad in PAD_STICKS)
    ]


def seated_bindings(bindings: Iterable[Binding], seat: int) -> list[Binding]:
    """For one user in a match: the first player's, or the seat's own where those have none."""
    bindings = list(bindings)
    first = [each for each in bindings if not each.player]
    bound = {(each.control, bool(each.pad)) for each in first}
    own = (b for b in bindings if b.player == seat and (b.control, bool(b.pad)) not in bound)
    return first + [replace(each, player=0) for each in own]


def bindings_of(bindings: Iterable[Binding] | None, player: int) -> tuple[Binding, ...] | None:
    return None if bindings is None else tuple(each for each in bindings if each.player == player)

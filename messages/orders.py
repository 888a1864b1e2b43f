"""Orders, which are the only way into a world from outside, and what comes back out."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.msgpack import Ext

from tickwork.messages.compute import Result
from tickwork.messages.game import Binding

__all__ = [
    "AddComponent", "Call", "CancelTimer", "ConsumePress", "Destroy", "DestroyMany", "Emit",
    "Event", "MoveMouse", "MovePointer", "MoveTouch", "Order", "Outcome", "Ref", "ReleaseControls",
    "RemoveComponent", "SetBindings", "SetControl", "SetFields", "SetState", "Spawn", "SpawnMany",
    "StartTimer", "TurnWheel", "TypeText", "WriteColumns", "WriteTables",
]  # fmt: skip

REF_EXTENSION = 1


class Ref:
    """An entity inside plain data, where a bare id would pass for a number."""

    __slots__ = ("id",)

    def __init__(self, id: int) -> None:
        self.id = id

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ref) and other.id == self.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"Ref({self.id})"


def encode_ref(value: object) -> Ext:
    if isinstance(value, Ref):
        return Ext(REF_EXTENSION, value.id.to_bytes(8, "big"))
    raise TypeError(f"a {type(value).__name__} cannot go in a message")


def decode_ref(code: int, data: memoryview) -> Ref:
    if code != REF_EXTENSION or len(data) != 8:
        raise ValueError(f"extension type {code} with {len(data)} bytes is not an entity")
    return Ref(int.from_bytes(data, "big"))


# Field name to plain value: None, bool, int, float, str, bytes, Ref, list, or dict by str.
Fields = dict[str, Any]


class Order(Struct, tag=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """`by` names the service that gave the order. The host fills it in."""

    by: str = ""


class Spawn(Order):
    """Create an entity. `entity` is an id lent with the tick request, or 0 for the next one."""

    components: dict[str, Fields]
    entity: int = 0


class Destroy(Order):
    """Destroy an entity."""

    entity: int


class SetFields(Order):
    """Write some fields of one of an entity's components."""

    entity: int
    component: str
    fields: Fields


class SpawnMany(Order):
    """Create entities alike but for `columns`. `ids` are lent ones, 8 bytes each."""

    ids: bytes
    components: dict[str, Fields]
    # "Pos.x" to a value for each entity: stored bytes, or a list of plain values.
    columns: dict[str, bytes | list[Any]] = {}


class DestroyMany(Order):
    """Destroy entities. `ids` has 8 bytes for each."""

    ids: bytes


class WriteColumns(Order):
    """Set fields that hold one number or bool: "Pos.x" to the stored bytes for each of `ids`."""

    # 8 bytes each, or the first of some consecutive ones and their count.
    ids: bytes | tuple[int, int]
    columns: dict[str, bytes]


class AddComponent(Order):
    """Give an entity a component at commit, replacing any that it has of that type."""

    entity: int
    component: str
    fields: Fields = {}


class RemoveComponent(Order):
    """Take a component from an entity at commit."""

    entity: int
    component: str


class SetState(Order):
    """Write some fields of a state."""

    state: str
    fields: Fields


class Emit(Order):
    """Emit an event in this tick."""

    name: str
    data: Fields = {}


class StartTimer(Order):
    """Emit the event `name` in `ticks` ticks (0 is this tick), then each `every` if not 0."""

    name: str
    ticks: int
    every: int = 0
    data: Fields = {}


class CancelTimer(Order):
    """Stop the timer of that name."""

    name: str


class Call(Order):
    """One of the orders that the game declares, given on behalf of `player`."""

    name: str
    fields: Fields = {}
    player: int = 0


class SetControl(Order):
    """A button is 0 or 1; an axis runs from -1 to 1."""

    player: int
    name: str
    value: float


class ReleaseControls(Order):
    """Put a player's controls at rest and end their touches, cancelling any begun this tick."""

    player: int


class ConsumePress(Order):
    """Take a control's last press out of the buffer."""

    player: int
    name: str


class MovePointer(Order):
    """`x` and `y` are in the world. `screen` is in the picture's units, and the same if None."""

    player: int
    x: float
    y: float
    screen: tuple[float, float] | None = None
    inside: bool = True
    # The player whose part of a split screen it is over.
    pane: int = 0
    # Whether a click was made here, so that a later move must wait for the next tick.
    exact: bool = False


class TurnWheel(Order):
    """In notches: right and up are positive."""

    player: int
    x: float
    y: float


class MoveMouse(Order):
    """While the pointer is locked, in the mouse's counts: right and down are positive."""

    player: int
    x: float
    y: float


class MoveTouch(Order):
    """A finger came down, moved or, if `ended`, was lifted. Placed as `MovePointer` is."""

    player: int
    id: int
    x: float
    y: float
    screen: tuple[float, float] | None = None
    pane: int = 0
    ended: bool = False


class TypeText(Order):
    """Characters that were typed or pasted, and then an editing key, if any."""

    player: int
    text: str = ""
    key: str = ""


class SetBindings(Order):
    """The bindings that the user plays with, for prompts, or None for those that were declared."""

    bindings: list[Binding] | None = None


# Those that come from a player's devices, or stand in for them.
DeviceOrder = (
    SetControl | ReleaseControls | MovePointer | TurnWheel | MoveMouse | MoveTouch | TypeText
)
InputOrder = DeviceOrder | ConsumePress | SetBindings


class WriteTables(Order):
    """Change the store of the lockstep service that gives the order. None deletes a table."""

    tables: dict[int, bytes | None]


class Borrow(Order):
    """What a lockstep service used of its lease. Only the host gives this order."""

    ids: int = 0
    draws: int = 0


class Computed(Order):
    """The results of the jobs that are due. Only the host gives this order."""

    results: list[Result]


AnyOrder = (
    Spawn
    | Destroy
    | SetFields
    | SpawnMany
    | DestroyMany
    | WriteColumns
    | AddComponent
    | RemoveComponent
    | SetState
    | Emit
    | StartTimer
    | CancelTimer
    | Call
    | InputOrder
    | WriteTables
    | Borrow
)
# No message can carry the last, so nobody can pass a result off as the compute service's.
RecordedOrder = AnyOrder | Computed


def last_written(orders: Iterable[Order]) -> dict[str, bytes]:
    """By field, the bytes of the last `WriteColumns` that has it."""
    written = (order.columns for order in orders if type(order) is WriteColumns)
    return {key: data for columns in written for key, data in columns.items()}


class Outcome(Struct, frozen=True, omit_defaults=True):
    """What became of one order. `refused` is the reason, and is empty if it was carried out."""

    by: str = ""
    refused: str = ""
    entity: int = 0


class Event(Struct, frozen=True, omit_defaults=True):
    """Something that happened on `tick`. `sequence` counts a world's events from 0."""

    name: str
    data: Fields
    tick: int
    sequence: int
    # In a frame: a number that stays the same if a rollback brings this event about again.
    key: int = 0


# The engine's own events. A sound's data has `name` (a file under sounds/, without its suffix)
# or else `hertz` and `seconds` (a tone), and always `gain`, `pitch` and `pan`.
SOUND_EVENT = "sound"
# Online, a sound's data may have each player's own gain and pan. The host picks its viewer's.
EARS = "ears"
# A turn-based game does not wait while a timer of this name runs.
KEEP_TICKING = "tw:keep_ticking"

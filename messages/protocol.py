"""Every message between the kernel and a service. docs/protocol.md is the guide to them."""

from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct, field

from tickwork.messages.controls import ControlState as ControlState
from tickwork.messages.controls import TickInput as TickInput
from tickwork.messages.drawing import SHAPES_MAX, AnyShape
from tickwork.messages.game import TICKS_PER_SECOND, GameInfo, HostAction
from tickwork.messages.grids import GridChange
from tickwork.messages.holdings import Ids, Patch, Selection
from tickwork.messages.jobs import Done, Piece, Task
from tickwork.messages.lobby import OFFLINE, NetStatus
from tickwork.messages.menus import MENUS_MAX, STROKES_MAX, Edits, Grab, Menu, Stroke
from tickwork.messages.orders import AnyOrder, Call, Event, Fields, Outcome
from tickwork.messages.scatter import ScatterChange
from tickwork.messages.span_record import Span
from tickwork.messages.window import Count
from tickwork.messages.window import WindowEvent as WindowEvent

__all__ = [
    "Answer", "Ask", "Changes", "Command", "Confirmed", "Conform", "DrawRequest", "Drawing", "Edit",
    "Fault", "FindEntities", "Finish", "Finished", "Frame", "Heard", "Heartbeat", "Hello", "Hold",
    "Inquire", "Jobs", "LendIds", "Measure", "Orders", "Outcomes", "Prefer", "Preferences",
    "Preview", "ReadClock", "ReadEntity", "ReadFile", "ReadGrid", "ReadPrefab", "ReadProfile",
    "ReadState", "ReadSteps", "Ready", "Recall", "Refused", "Rejoin", "Release", "Results", "Seen",
    "Spans", "Stop", "Submit", "Subscription", "TickRequest", "Timings", "Viewing", "Welcome",
    "WindowEvents", "WindowPlace",
]  # fmt: skip

PROTOCOL_VERSION = 1
HEARTBEAT_S = 0.25
HEARTBEAT_NS = int(HEARTBEAT_S * 1e9)
TICK_NS, TICK_MS = 10**9 // TICKS_PER_SECOND, 1000 / TICKS_PER_SECOND
PREVIEW_TICKS_MAX = 600
ORDERS_PER_MESSAGE_MAX = 262_144
PICTURE_SIDE_MAX = 2**20
SPANS_MAX = 65_536

Kind = Literal["lockstep", "follower", "source"]
ServiceName = Annotated[str, Meta(pattern=r"\A[a-z][a-z0-9_-]{0,31}\Z")]
OrderList = Annotated[list[AnyOrder], Meta(max_length=ORDERS_PER_MESSAGE_MAX)]
ShapeList = Annotated[list[AnyShape], Meta(max_length=SHAPES_MAX)]
_PictureSide = Annotated[float, Meta(ge=1, le=PICTURE_SIDE_MAX)]
_GaugeName = Annotated[str, Meta(pattern=r"\A[\w /%-]{1,32}\Z")]


class Message(Struct, tag=True, kw_only=True, omit_defaults=True):
    """Whoever sends a message stamps these on it. Fields at their default are left out."""

    version: int = 0
    # Counts kernel processes within a run.
    incarnation: int = 0
    # Goes up whenever the world jumps, so that a tick's number may mean something new.
    timeline: int = 0
    tick: int = 0
    # Counts one sender's messages on one connection.
    sequence: int = 0


class Subscription(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a service wants. The host extracts nothing else."""

    # A name of the service's choosing, to the components that an entity must all have.
    # "Pos" asks for each of its fields, and "Pos.x" for one.
    views: dict[str, list[str]] = {}
    states: list[str] = []
    # Event names, or "*" for all.
    events: list[str] = []
    # The tables that this lockstep service wrote with `WriteTables`.
    tables: bool = False
    # The viewer's shapes, with each frame.
    drawing: bool = False
    # Whether this lockstep service answers `DrawRequest`.
    draws: bool = False
    # Whether it has invariants, and answers a `DrawRequest` with `checks`.
    checks: bool = False
    # Whether it has an autopilot, and answers a `DrawRequest` with `pilots`.
    pilots: bool = False
    window_events: bool = False
    # What each `TileGrid` shows, chunk by chunk.
    grids: bool = False
    # Each scatter's placements, and what is harvested of them.
    scatters: bool = False
    # Each cue's sound, no later than the frame of its tick, even if nobody is shown that tick.
    all_cues: bool = False
    # Whether the game is to draw as in play during a pause, for every viewer, while this serves.
    hides_pause: bool = False


class Changes(Struct, kw_only=True, omit_defaults=True):
    """What differs from the last `Changes` sent to this service. A keyframe starts afresh."""

    keyframe: bool = False
    # View to column ("id", "Pos.x") to all its values: an array, or a list if variable-length.
    views: dict[str, dict[str, np.ndarray]] = {}
    lists: dict[str, dict[str, list[Any]]] = {}
    # The name table from index `names_from` on. Columns of names hold indices into it.
    names_from: int = 0
    names: list[str] = []
    states: dict[str, Fields] = {}
    tables: dict[int, bytes | None] = {}
    # By name. None is for one that has gone.
    grids: dict[str, GridChange | None] = {}
    # By entity. None is for one that has gone.
    scatters: dict[int, ScatterChange | None] = {}
    # By the number that the service gave in `Hold`.
    held: dict[int, Patch] = {}


class WindowPlace(Struct, frozen=True, omit_defaults=True):
    """The box is in the desktop's coordinates, and is what a window returns to from either flag."""

    x: int
    y: int
    width: Annotated[int, Meta(ge=1, le=2**16)]
    height: Annotated[int, Meta(ge=1, le=2**16)]
    maximized: bool = False
    fullscreen: bool = False


class Preferences(Struct, frozen=True, omit_defaults=True):
    """The user's own settings. Each gain includes their master volume."""

    music: float = 1.0
    effects: float = 1.0
    fullscreen: bool = False


class Hello(Message):
    """A service's first message."""

    name: ServiceName
    kind: Kind
    # From TICKWORK_INSTANCE, so that the supervisor knows its own processes.
    instance: Count = 0


class Welcome(Message):
    """The kernel's answer to `Hello`."""

    game: GameInfo
    seed: int
    # The service's `options` table in the profile.
    options: dict[str, Any] = {}
    # Whether the run began before this service did, so that it replaces another or joins late.
    late: bool = False
    # False where ticks run as fast as they can.
    paced: bool = True
    # Whether the service runs in the kernel's process, where no watchdog can end it.
    inline: bool = False
    # The same from every kernel of one run, and from no other.
    run: str = ""
    # From the last `Viewing` of the instance that this one replaces.
    window: WindowPlace | None = None
    # Never for a lockstep service, whose orders must not depend on them.
    preferences: Preferences | None = None
    # Whether the run is being traced, and so takes `Spans`.
    trace: bool = False


class Prefer(Message):
    """The user has changed their settings."""

    preferences: Preferences


class Confirmed(Message):
    """For one of the game's followers. Each `sequence` is a number that only grows within a run."""

    events: list[Event]


class Heard(Message):
    """The confirmed events numbered below `events_to` are dealt with."""

    events_to: Count


class Ready(Message):
    """Sent once after `Welcome`, with what the service wants in its frames."""

    subscription: Subscription = field(default_factory=Subscription)
    # After a `Rejoin` on the same timeline: the end of the events that it has had.
    events_from: Count | None = None


class Heartbeat(Message):
    """Sent each `HEARTBEAT_S` by the loop that does the work, so that a hang silences it."""


class Frame(Message):
    """The world after `tick`, for followers and sources. Each is answered with `Seen`."""

    changes: Changes | None = None
    # The subscribed events among those numbered from `events_from` up to `events_to`.
    events: list[Event] = []
    events_from: int = 0
    events_to: int = 0
    # When the tick was due, on the kernel's monotonic clock.
    due_ns: int = 0
    paused: bool = False
    # None if unchanged.
    drawing: list[AnyShape] | None = None
    # The tick that this timeline began at.
    began: int = 0
    # Whether only rollbacks lie between the last frame and this one. Events that came about again
    # are then left out, and `undone` has the keys of those that did not.
    rolled_back: bool = False
    undone: list[int] = []
    # What the menus on show take from the game, for a viewer and for those who get window events.
    grab: Grab | None = None
    # The menus' sounds, each as a sound event's data. They are no part of the world.
    sounds: list[Fields] = []
    # In a match, the player that this machine is, or -1 for a spectator.
    seat: int | None = None


class Seen(Message):
    """Answers each `Frame`, and so makes room for another."""


class TickRequest(Message):
    """Asks a lockstep service for its `Orders` for `tick`, given the world after the one before."""

    changes: Changes | None = None
    # The tick before: its subscribed events, and the outcome of each of this service's orders.
    events: list[Event] = []
    outcomes: list[Outcome] = []
    # This tick's controls, a dict for each player. Those at rest are left out.
    input: TickInput = []
    # The lease: the first ids that spawns may take, and the service's own random stream.
    ids: list[int] = []
    stream_key: int = 0
    stream_position: int = 0
    # How many services were lost while asked for this tick.
    attempt: int = 0
    # Whether this tick was taken before, or is only tried out, so that nothing should be printed.
    again: bool = False
    # This tick's orders of the game's `scripted_orders`, checked and with every field.
    calls: list[Call] = []


class Orders(Message):
    """Answers `TickRequest`, even with nothing to say."""

    orders: OrderList = []
    ids_used: Count = 0
    draws_used: Count = 0
    # By index among the request's `calls`, the reason for each that it turns down.
    refusals: dict[int, Annotated[str, Meta(min_length=1)]] = {}
    # The lines that it would have printed but for `again`, in case the tick comes to count.
    printed: list[str] = []


class Jobs(Message):
    """For the compute service, which gets no `TickRequest`. Each array comes whole."""

    tasks: list[Task] = []
    arrays: list[Piece] = []
    cancelled: list[bytes] = []


class Results(Message):
    """From the compute service, unasked. An empty one says that it is still at work."""

    arrays: list[Piece] = []
    done: list[Done] = []
    # The arrays that it no longer holds.
    dropped: list[bytes] = []


class DrawRequest(Message):
    """Asks for the `Drawing` that `player` sees after `tick`. It cannot change the world."""

    changes: Changes | None = None
    player: int = 0
    paused: bool = False
    # The viewer's picture in the game's units, where it is larger than the game's `size`.
    size: tuple[float, float] | None = None
    edits: Edits | None = None
    # The user's settings as their file has them, and the controls of `tick`.
    settings: Fields = {}
    input: TickInput = []
    net: NetStatus = OFFLINE
    # Whether the world is a server's view, which has none of the service's tables, and no ticks.
    withheld: bool = False
    # Whether it is to check its invariants and draw nothing. A broken one is a `Fault`.
    checks: bool = False
    # Whether it is to say what its autopilot wants of `player`, and draw nothing.
    pilots: bool = False


class Drawing(Message):
    """Answers `DrawRequest`."""

    shapes: ShapeList = []
    menus: Annotated[list[Menu], Meta(max_length=MENUS_MAX)] = []
    # Shapes that lie over the menus, and the settings that it assigned.
    front: ShapeList = []
    # From the bottom, each scene and where among `shapes` its own end.
    scenes: Annotated[list[tuple[str, Count]], Meta(max_length=64)] = []
    # Whether a scene has begun and its script has yet to run, so that the picture is not whole.
    arriving: bool = False
    settings: Fields = {}
    # For `pilots`: controls and devices, if an autopilot is running, and the orders that it gives.
    wanted: Fields | None = None
    calls: list[Call] = []


class Submit(Message):
    """A source's orders, for the tick whose window holds `at_ns` (monotonic; 0 is now)."""

    orders: OrderList
    at_ns: Count = 0
    # Not 0 to get `Outcomes` back under this number.
    ticket: int = 0
    # A tick that has passed, for orders that came late. The world rolls back to give them to it.
    for_tick: Count = 0
    # For the viewer's menus. They never reach the world.
    strokes: Annotated[list[Stroke], Meta(max_length=STROKES_MAX)] = []
    # Whether this source will give no more, so that a turn-based game need not wait for it.
    last: bool = False


class Outcomes(Message):
    """What became of each order of a `Submit`."""

    ticket: int
    outcomes: list[Outcome]


class Command(Message):
    """From a service. The host sends "toggle_fullscreen", "copy_code" and "photograph" on."""

    action: HostAction
    # A room's code, to join or to copy, or a photograph's name.
    text: str = ""


class Viewing(Message):
    """From a viewer, after `Ready` and whenever any of it changes. None of it reaches the world."""

    # Its picture in the game's units, which counts if the game's scaling is "expand".
    size: tuple[_PictureSide, _PictureSide] | None = None
    # Whether nobody can see its pictures, so that a few frames a second will do.
    hidden: bool = False
    # Whether it asks that the game wait until it is seen again.
    pauses: bool = False
    window: WindowPlace | None = None


class Measure(Message):
    """The first starts the timing of a service's work, and each later one asks for `Timings`."""

    on: bool = True


class Timings(Message):
    """The frames of work in the `span_ns` since the last `Measure`, and the time that they took."""

    frames: Count = 0
    total_ns: Count = 0
    worst_ns: Count = 0
    span_ns: Count = 0
    # Further figures, shown beside the times.
    gauges: Annotated[dict[_GaugeName, float], Meta(max_length=48)] = {}


class Spans(Message):
    """For the run's trace. Their times and `sent_ns` are on the sender's monotonic clock."""

    spans: Annotated[list[Span], Meta(max_length=SPANS_MAX)]
    pid: Count
    sent_ns: Count


class WindowEvents(Message):
    """From whoever owns the window. The host passes them to those who subscribe."""

    events: Annotated[list[WindowEvent], Meta(max_length=4096)]


class Query(Struct, tag=True, forbid_unknown_fields=True):
    """A question that changes nothing."""


class ReadFile(Query):
    """Answered with the bytes that have this hash."""

    hash: str


class ReadEntity(Query):
    """Answered with component name to plain fields, or None if the id is stale."""

    entity: int


class FindEntities(Query):
    """Answered with the ids of those that have all of `components`, in the order systems see."""

    components: list[str]


class ReadState(Query):
    """Answered with the state's plain fields."""

    state: str


class ReadPrefab(Query):
    """Answered with a prefab's entities as plain data, parents first. See docs/prefabs.md."""

    name: str


class ReadGrid(Query):
    """Answered with its settings and the rows of a rectangle or of all, or None if it is absent."""

    name: str
    at: tuple[int, int] = (0, 0)
    size: tuple[int, int] | None = None


class ReadSteps(Query):
    """Answered with how many steps of that history there are to `undo` and to `redo`."""

    name: str = "main"


class Inquire(Query):
    """A question for one of the engine's systems, such as "physics.ray"."""

    name: str
    fields: Fields = {}


class Conform(Query):
    """Answered with `value` as that order, event or field would hold it, with its defaults."""

    what: Literal["order", "event", "setting", "profile", "state"]
    name: str
    value: Any = None


class ReadProfile(Query):
    """Answered with one field of the profile, as its file would have it."""

    field: str


class ReadClock(Query):
    """For a drawing: the viewer's seconds, in all or `since` a tick. They go on during a wait."""

    since: int | None = None
    at_most: float | None = None


class Hold(Query):
    """Starts or extends a holding, and is answered with a `Patch`. Later ones come in `Changes`."""

    # Of the service's choosing. 0 is answered and not kept.
    number: int
    # Starts it afresh. Without it, the holding is extended.
    selection: Selection | None = None
    # More columns, such as "Pos.x".
    keys: list[str] = []
    # More entities, for a selection that is `listed`, and how many that follow the last of them.
    ids: Ids = b""
    following: Count = 0


class Release(Query):
    """Ends these holdings."""

    numbers: list[int]


class LendIds(Query):
    """Answered with the first `count` ids of the lease, or fewer if the world would be full."""

    count: Annotated[int, Meta(ge=0, le=ORDERS_PER_MESSAGE_MAX)]


class Preview(Query):
    """Runs `orders` for `ticks` ticks, with no lockstep service, in a world that is then put back.

    Answered with the orders' `outcomes`, all the `events`, and the `answers` to `then`.
    """

    orders: OrderList = []
    ticks: Annotated[int, Meta(ge=1, le=PREVIEW_TICKS_MAX)] = 1
    then: Annotated[
        list[ReadEntity | FindEntities | ReadGrid | ReadSteps | ReadState], Meta(max_length=256)
    ] = []


class Edit(Query):
    """From a source, and answered between ticks. Unlike the rest, it may change the world."""

    # One of `messages.editing.Request`, which only a run that is edited imports.
    request: Any


class Recall(Query):
    """About the run's past. It may change which tick the asker is shown."""

    # One of `messages.history.AnyRequest`, which only a run that is asked imports.
    request: Any


AnyQuery = (
    ReadFile
    | ReadEntity
    | FindEntities
    | ReadState
    | ReadPrefab
    | ReadGrid
    | ReadSteps
    | Inquire
    | Conform
    | ReadProfile
    | ReadClock
    | Hold
    | Release
    | LendIds
    | Preview
    | Recall
    | Edit
)


class Ask(Message):
    """A query, at any time after `Welcome`. Answers come in order."""

    query: AnyQuery


class Answer(Message):
    """The value that an `Ask` asked for, or the reason why there is none."""

    value: Any = None
    error: str = ""


class Fault(Message):
    """The game is at fault, so a restart would not help and the run ends."""

    reason: str
    # Whether a file is wrong, rather than code failing as it ran.
    content: bool = False


class Refused(Message):
    """The last message was dropped. If `fatal`, the service has no place in this run."""

    reason: str
    fatal: bool = False


class Rejoin(Message):
    """The kernel does not know this connection: start again from `Hello`."""


class Finish(Message):
    """The run is over and the last frame was sent: write any output, and answer `Finished`."""


class Finished(Message):
    """Answers `Finish`."""


class Stop(Message):
    """Exit now."""


FromService = (
    Hello
    | Ready
    | Heartbeat
    | Seen
    | Heard
    | Orders
    | Results
    | Drawing
    | Submit
    | Command
    | WindowEvents
    | Viewing
    | Timings
    | Spans
    | Ask
    | Fault
    | Finished
)
ToService = (
    Welcome
    | Frame
    | Confirmed
    | Prefer
    | TickRequest
    | Jobs
    | DrawRequest
    | Outcomes
    | WindowEvents
    | Command
    | Measure
    | Answer
    | Refused
    | Rejoin
    | Finish
    | Stop
)

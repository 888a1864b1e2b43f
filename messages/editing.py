"""What an editor asks of the host, each inside a `protocol.Edit`. docs/protocol.md has a guide.

The host deals with them between ticks. One that is refused changes nothing, and its `Answer` has
the reason as `error`.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tickwork.messages.orders import Fields

ROWS_MAX = 4096
# For one `Change` or `Locate`, during which the world waits.
TARGETS_MAX = 10_000

# A record's id in a level, or an entity in the live world. In a level an entity stands for its
# record, but only an id still does so after the next edit.
Target = str | int


class Part(Struct, tag=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Set(Part):
    """In a level, values are as a world file has them, and references are ids."""

    target: Target
    component: str
    fields: Fields


class Attach(Part):
    """Add a component. A field with no default that is left out gets a value that fits."""

    target: Target
    component: str
    fields: Fields = {}


class Detach(Part):
    target: Target
    component: str


class Add(Part):
    """`id` and `name` are for a level. With no `id`, one is made up. `at` is in the world."""

    components: dict[str, Fields]
    id: str = ""
    name: str = ""
    at: list[float] = []


class AddPrefab(Part):
    name: str
    at: list[float] = []


class Duplicate(Part):
    """References among the originals lead to the copies."""

    targets: list[Target]


class Rename(Part):
    """Only in a level. References follow a new `id`."""

    target: Target
    id: str | None = None
    name: str | None = None


class Delete(Part):
    """In a level, references to them become none, or else it is refused."""

    targets: list[Target]


class Move(Part):
    """By so much in the world's units, whatever units a record has."""

    targets: list[Target]
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0


class Turn(Part):
    """In radians: as `Sprite.angle` goes, or in 3D about the world's `axis`."""

    targets: list[Target]
    angle: float
    axis: Literal["x", "y", "z"] = "y"
    # A point in the world. Without one, each stays in its place.
    about: list[float] = []


class Scale(Part):
    """Each along its own axes, by these factors. With `about`, they also spread from that."""

    targets: list[Target]
    x: float = 1.0
    y: float = 1.0
    z: float = 1.0
    about: list[float] = []


AnyEdit = (
    Set | Attach | Detach | Add | AddPrefab | Duplicate | Rename | Delete | Move | Turn | Scale
)


class Change(Part):
    """One step of the history, made whole or not at all.

    If `gesture` is not 0 and is that of the last step, this takes that step's place. So each
    update of a drag gives the whole way from its start, and one with no edits calls it off.
    """

    edits: list[AnyEdit]
    gesture: int = 0


class Undo(Part):
    pass


class Redo(Part):
    pass


class OpenLevel(Part):
    """Edit a level, by its name or path. With neither, the active one, or else the game's first."""

    level: str = ""


class CloseLevel(Part):
    """Edit the live world from now on: that from before `OpenLevel`, if it had been played.

    Unsaved edits are kept for the next `OpenLevel`.
    """


class Save(Part):
    """To the level's own file, or to `path`, which the live world needs."""

    path: str = ""
    # Also over a file that has changed on disk, or that is not the level's own.
    overwrite: bool = False


class Revert(Part):
    """Take the level as its file has it now. It is a step, so it can be undone."""


class Play(Part):
    """Let the world run from here, or if `paused`, be stepped."""

    paused: bool = False


class StopPlaying(Part):
    """Go back to the world as it was edited, and pause."""


class ReadStatus(Part):
    pass


class Status(Struct):
    """The answer to `ReadStatus`, and to each of those above."""

    # Empty while it is the live world that is edited.
    level: str = ""
    # Where `Save` writes. Empty if it needs a path.
    path: str = ""
    levels: list[str] = []
    prefabs: list[str] = []
    # From `Play` or any tick until `StopPlaying`, paused or not. A level is not edited meanwhile.
    playing: bool = False
    unsaved: bool = False
    # What `Undo` and `Redo` would do, in words. Empty if nothing.
    undo: str = ""
    redo: str = ""
    # Differs whenever what was read may be out of date.
    revision: int = 0
    # What this request added or renamed.
    made: list[Target] = []
    # For the user, such as that unsaved edits have come back.
    notice: str = ""
    # Why nothing can be edited, if so.
    locked: str = ""


class ListRecords(Part):
    """Some of a level's records, by id. `search` is part of an id, a name or a component's name."""

    start: Annotated[int, Meta(ge=0)] = 0
    count: Annotated[int, Meta(ge=0, le=ROWS_MAX)] = 256
    search: str = ""


class Row(Struct):
    id: str
    name: str
    components: list[str]


class Rows(Struct):
    # How many match.
    total: int
    rows: list[Row]


class ReadTarget(Part):
    """Answered with a `Record`, or None if there is no such thing."""

    target: Target


class Record(Struct):
    target: Target
    name: str
    # 0 if the world has none for it.
    entity: int
    # With every field, defaults too.
    components: dict[str, Fields]


class ReadSchema(Part):
    """Answered as by `tw.worlds.describe`, for the level, or for the game's own components."""


class Identify(Part):
    """Answered with the target that each entity stands for, or None if it cannot be edited."""

    entities: list[int]


class Locate(Part):
    """Answered with a `Placed` for each of `targets` that has a place. None is for all records."""

    targets: list[Target] | None = None


class Placed(Struct):
    """In the world's units. `turns` and `scales` say whether it has an angle and a size."""

    target: Target
    entity: int
    x: float
    y: float
    # None in 2D.
    z: float | None = None
    angle: float = 0.0
    turns: bool = False
    scales: bool = False


Request = (
    Change
    | Undo
    | Redo
    | OpenLevel
    | CloseLevel
    | Save
    | Revert
    | Play
    | StopPlaying
    | ReadStatus
    | ListRecords
    | ReadTarget
    | ReadSchema
    | Identify
    | Locate
)
_ANSWERS: dict[type, Any] = {
    ListRecords: Rows,
    ReadTarget: Record | None,
    ReadSchema: dict[str, Any],
    Identify: list[Target | None],
    Locate: list[Placed],
}


def answer_type(request: Request) -> Any:
    """For `msgspec.convert`, since an `Answer` has plain data."""
    return _ANSWERS.get(type(request), Status)

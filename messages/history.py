"""What a service asks about a run's past, each inside a `protocol.Recall`, and the answers.

A position counts the steps of a history. Each tick is one step, and so is each jump.
"""

from bisect import bisect_right
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

_Search = Annotated[str, Meta(max_length=200)]
# The mark of a tick on which an order was refused.
REFUSED = "tw:refused"


class Request(Struct, tag=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class ReadTimeline(Request):
    """The first starts the keeping of history. `search` is part of the names of the marks."""

    search: _Search = ""


class Visit(Request):
    """From now on, the asker's frames and queries are of that position. None is the present."""

    position: int | None = None


class GoOn(Request):
    """Take the run itself to the position that the asker is visiting."""


class ReadTick(Request):
    """The orders and events that led to what the asker sees, with `search` in their words."""

    search: _Search = ""


class FindChange(Request):
    """The last change to a field at or before `position`, or else what the asker sees.

    `owner` is a component of `entity` or, without one, a state. It replaces any earlier search.
    """

    owner: str
    field: str
    entity: int = 0
    position: int | None = None


class ReadSearch(Request):
    pass


class Era(Struct, frozen=True):
    """The ticks from one jump to the next. `reason` is "kept" where older ticks are gone."""

    position: int
    tick: int
    reason: str


class Timeline(Struct):
    """The answer to `ReadTimeline`, `Visit` and `GoOn`."""

    eras: list[Era]
    last: int
    # Where the run itself is, which only in a replay is not `last`.
    now: int
    visited: int | None = None
    # Whether the frames have yet to get there.
    is_seeking: bool = False
    is_recording: bool = False
    # By event name, some positions that have it: one for each 256th of the reach at most.
    marks: dict[str, list[int]] = {}
    # The nearest marks on either side of what the asker sees.
    previous_mark: int | None = None
    next_mark: int | None = None
    # Why the last visit ended by itself.
    notice: str = ""

    @property
    def first(self) -> int:
        return self.eras[0].position

    def tick_at(self, position: int) -> int:
        era = era_at(self.eras, position)
        return era.tick + position - era.position


def era_at(eras: list[Era], position: int) -> Era:
    return eras[max(bisect_right(eras, position, key=lambda era: era.position) - 1, 0)]


class Line(Struct, frozen=True):
    kind: Literal["order", "event", "jump"]
    text: str
    by: str = ""
    refused: str = ""


class Happenings(Struct):
    """The answer to `ReadTick`."""

    tick: int
    lines: list[Line]
    # How many more matched, or were not looked at.
    left_out: int = 0


class Cause(Struct, frozen=True):
    """`name` is the order's, the system's or the jump's reason."""

    kind: Literal["order", "system", "built_in", "jump"]
    name: str
    # For an order: who gave it, all of it in words, and the function that carried it out.
    by: str = ""
    text: str = ""
    handler: str = ""


class Write(Struct, frozen=True):
    cause: Cause
    what: Literal["set", "spawned", "destroyed", "added", "removed"]
    # Plain data, or for a large value, a few words.
    value: Any = None


class Change(Struct, frozen=True):
    position: int
    tick: int
    # None for a field that was not there.
    old: Any
    new: Any
    # In order, all that changed it during that step. The last has the last word.
    writes: list[Write]


class Search(Struct):
    """The answer to `FindChange` and `ReadSearch`."""

    is_done: bool
    # There is no change between here and where the search began.
    reached: int
    change: Change | None = None
    error: str = ""


AnyRequest = ReadTimeline | Visit | GoOn | ReadTick | FindChange | ReadSearch
_ANSWERS: dict[type, type] = {ReadTick: Happenings, FindChange: Search, ReadSearch: Search}


def answer_type(request: AnyRequest) -> Any:
    """For `msgspec.convert`, since an `Answer` has plain data."""
    return _ANSWERS.get(type(request), Timeline)

"""The rows that the rules keep. Each field is one word, and row 0 of each table stands for none.

The `STORED` fields come first, and are state. The rest are worked out from them, or only save time.
"""

from enum import IntEnum, auto

import numpy as np


def words(*names: str) -> np.dtype:
    return np.dtype([(name, "<i8") for name in " ".join(names).split()], align=True)


# Actors are in the order of their making. `from_x` and `from_y` are where it set out from on this
# tick, `order` its rank in its pile from the top, and `count` that of its last activation.
STORED_ACTOR = words("id definition x y placed keeper from_x from_y player pile order count")
ACTOR = words(
    *STORED_ACTOR.names or (),
    "life first last kit slot held next_by_id next_in_cell before_in_cell",
    "first_item next_item is_linked is_put visit",
)
# A definition as an actor bears it. `holder` is that actor's row. `length` and `elapsed` are ticks
# of its clock or, with `counts`, events. `cause` is the number of the event that began it.
STORED_INSTANCE = words("number definition holder source stacks length elapsed counts scope cause")
INSTANCE = words(
    *STORED_INSTANCE.names or (), "traits cell next since first_member last_member slept"
)
STORED_MEMBER = words("instance role actor")
MEMBER = words(*STORED_MEMBER.names or (), "next")
# `name` is a definition negated, or a pool, pile or command. `tags` are packed, and `carried` has a
# bit for each of the catalog's. `by` is the definition whose steps raised it, and `ability`,
# `origin` and `count` name the activation that it came of. `x` and `y` are its subject's place.
STORED_EVENT = words(
    "tick kind subject source name amount reason flags tags carried cause by",
    "ability origin count x y",
)
EVENT = words(*STORED_EVENT.names or (), "depth serial site")
STREAM = words("position salt")
# An actor that a step moved, where it was before, and whether it ever went at a bound.
PUT = words("id x y placed row jumped")
# What stored words begin with. The last five count the rows that follow.
HEAD = words("now serial current events_before advanced", "actors instances cells members events")

# An actor's `life`. It is DYING until the rules have heard of that, and then LEAVING.
GONE, ALIVE, DYING, LEAVING = range(4)
# An instance's `traits`, which are 0 once it has ended. One that DOZES has only the world's clock,
# and its `elapsed` and its timers are as of the tick `since`, until it is caught up.
LIVE, TIMED, BEATS, AREA, AUTOS, ACTIVE, LISTENS, LISTED, DOZES = (1 << bit for bit in range(9))
# An event's `flags`. One that is PREVENTED did not happen. One that ENDS will be Resolved.
# What is destroyed is SECRET if it lay in a pile that is not shown to all, or was hidden.
PREVENTED, EXPIRED, PLACED, ENDS, REFLECTED, SECRET = (1 << bit for bit in range(6))
# An actor's `held`, where a side may know only that it holds an order.
MASKED = -1
WORLD_ROW = 1
SHOWN_TO_ALL, SHOWN_TO_SIDE, SHOWN_TO_NONE = range(3)
# How a side sees an actor.
UNSEEN, FACE_DOWN, SEEN, OWN = range(4)

WHEEL_TICKS = 128
DEPTH_MAX = 128
NESTING_MAX = 512
# In one order or tick: how many rows of each kind can be made, and how many loops go round.
ROOM, ROOM_PER_ACTOR = 65_536, 16
WORK_PER_ROOM, CELLS_PER_ROOM, HEAP_PER_ROOM = 256, 16, 16
COORDINATE_MAX = 10**15


class Looking(IntEnum):
    """Which of the actors in play a side sees, besides its own and those that are public."""

    BY_SIGHT = 0
    ALL = auto()
    NONE = auto()


class Fault(IntEnum):
    OVERFLOW = 1
    DIVISION = auto()
    ROOT = auto()
    DEPTH = auto()
    NESTING = auto()
    ROOM = auto()
    WORK = auto()
    PLACE = auto()
    DAMAGED = auto()
    HOST = auto()


class Asked(IntEnum):
    """What the interpreter asks of its host."""

    SPAWN = 0
    FACT = auto()
    DISTANCE = auto()
    COMMAND = auto()
    SORTED = auto()

"""What a game's rules compile to. Nothing changes it, so any number of worlds may share one.

In each list of names, place 0 stands for none, and the rest are sorted, so that moving text about
changes no world's hash.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NewType

# A constant is twice its value. Code is twice the place of its first instruction, plus one.
Formula = NewType("Formula", int)
ABSENT = Formula(-1)
# A tag's number, which also matches those under it; a definition's, negated; or 0 for anything.
Mark = int
Type = Literal["number", "actor", "tag"]
# The definition of the actor that holds the top-level rules and the global links.
WORLD = 1
TAGS_MAX, CARRIED_MAX, STEP_TAGS_MAX = 2**15 - 1, 63, 4
LOCALS_MAX = OPERANDS_MAX = 256


def constant(raw: int) -> Formula:
    return Formula(2 * raw)


def code_at(instruction: int) -> Formula:
    return Formula(2 * instruction + 1)


def packed(tags: list[int]) -> int:
    """Up to `STEP_TAGS_MAX` tags in one word."""
    return sum(tag << 16 * place for place, tag in enumerate(tags))


class Kind(IntEnum):
    NONE = 0
    ARCHETYPE = 1
    EFFECT = 2
    COOLDOWN = 3
    CHOICE = 4
    TABLE = 5
    # From here on, what an activation is at each stage. They all have its ability's cells.
    ABILITY = 6
    CHARGE = 7
    WINDUP = 8
    CHANNEL = 9
    FLIGHT = 10


class Happening(IntEnum):
    """The built-in events. Each comment gives its subject, source, name and amount."""

    Created = 1  # the actor, its maker, its archetype
    Destroyed = 2  # the actor, its destroyer, its archetype
    Damage = 3  # the hurt, the dealer, the pool, the amount
    Heal = 4  # as Damage
    Changed = 5  # a pool's other changes: as Damage, with the signed change
    Depleted = 6  # as Damage, when a pool comes to 0
    Applied = 7  # the holder, the source, the effect, the stacks
    Removed = 8  # as Applied
    Activate = 9  # the caster, its first target, the ability, X
    Commit = 10  # as Activate
    Pulse = 11  # as Activate
    Contact = 12  # the actor met, the caster, the ability
    Stopped = 13  # as Activate, with a `Stop` for its reason
    Finished = 14  # as Activate
    Resolved = 15  # as Activate
    Held = 16  # as Activate
    Refused = 17  # as Activate, with a `Refused` for its reason
    TurnBegan = 18  # whose turn it is
    TurnEnded = 19
    Moved = 20  # the item, its keeper, the pile
    Entered = 21  # the body, the area's holder, the area's definition
    Left = 22  # as Entered
    Crossed = 23  # as Entered
    Request = 24  # the target, who asks, the command, the amount
    Drawn = 25  # the actor that it is for, who draws, the table, the row's place from 0
    Reflected = 26  # the new caster, the old, the ability


class Stop(IntEnum):
    Cancelled = 1
    Interrupted = 2
    Missed = 3
    TargetGone = 4
    CasterGone = 5
    Unaffordable = 6
    Countered = 7


class Refused(IntEnum):
    """Why an order was not taken. Each comment says what its detail is."""

    Gone = 1
    NotGranted = 2
    Busy = 3  # the running ability
    Blocked = 4  # the definition that blocks
    Cooldown = 5  # with the ticks left as `needed`
    Unaffordable = 6  # the pool, with `needed` and `had`
    Requirement = 7  # the text
    NoTarget = 8
    BadTarget = 9  # the text
    OutOfReach = 10  # with the reach as `had` and the distance as `needed`
    TooManyTargets = 11
    BadProperty = 12  # the property
    IdTaken = 13
    Countered = 14  # the text
    Dropped = 15
    NotRunning = 16
    AlreadyMet = 17
    Immune = 18  # the definition that makes it so
    NotHeld = 19
    NoChoice = 20
    InsideItself = 21


class Cell(IntEnum):
    """The cells that each activation has, before those of its variables."""

    ORIGIN = 0
    COUNT = 1
    TARGET = 2
    AIM_X = 3
    AIM_Y = 4
    X = 5
    # The card or item whose grant it was used through.
    ITEM = 6
    CARRIED = 7
    # The share of its charge that was reached, from 0 to 1.
    CHARGE = 8
    FLAGS = 9
    # The number of the instance that holds it until a turn, or 0.
    HELD_BY = 10
    END_X = 11
    END_Y = 12


class Scope(IntEnum):
    OF_HOLDER = 0
    BY_HOLDER = 1
    ANYONE = 2


class Change(IntEnum):
    """A stat is its base plus each ADD, times each MULTIPLY, then the newest SET, then bounded."""

    ADD = 0
    MULTIPLY = 1
    SET = 2
    AT_LEAST = 3
    AT_MOST = 4


class Stacking(IntEnum):
    """What applying it again does to the time left."""

    REFRESH = 0
    EXTEND = 1
    KEEP = 2
    SEPARATE = 3


class Aim(IntEnum):
    NONE = 0
    ACTOR = 1
    POINT = 2
    DIRECTION = 3


@dataclass(frozen=True, slots=True)
class Site:
    path: str
    line: int
    column: int = 1

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True, slots=True)
class DefTime:
    """A time as it is written. `ticks` is None where it reads the world, or none is given."""

    clause: str
    effect: str
    ticks: int | None
    clock: str


@dataclass(slots=True)
class Stat:
    """Its formulas are read with the actor as `holder`, as are a pool's."""

    name: str
    base: Formula = Formula(0)
    least: Formula = ABSENT
    most: Formula = ABSENT


@dataclass(slots=True)
class Pool:
    name: str
    most: Formula = ABSENT
    # By default it starts full, or at 0 if it has no maximum.
    start: Formula = ABSENT
    hidden: bool = False


@dataclass(slots=True)
class Pile:
    name: str
    grants: bool = False
    # Who may be told which items it holds.
    shown_to: Literal["all", "side", "none"] = "all"


@dataclass(slots=True)
class Variable:
    # Its place among the catalog's `properties`.
    name: int
    cell: int
    type: Type = "number"
    # With none, an order must give it. The rest are worked out in turn, after those given.
    default: Formula = Formula(0)
    # Who may give it, besides a step's `with`.
    taken_by: Literal["", "order", "report"] = ""
    # A tag must be this one or under it.
    under: int = 0


@dataclass(slots=True)
class Modifier:
    stat: int
    change: Change
    amount: Formula
    when: Formula = ABSENT


@dataclass(slots=True)
class Rule:
    """Its `when` is the first thing in `steps`. Higher priorities run first."""

    event: int
    is_before: bool
    scope: Scope
    steps: Formula
    priority: int = 0


@dataclass(slots=True)
class Beat:
    """`cell` is its timer, and the next is how many beats there have been, as a number."""

    period: Formula
    steps: Formula
    cell: int
    # A stat, or 0 for the world's.
    clock: int = 0


@dataclass(slots=True)
class Search:
    """The placed actors with `mark` within `reach` of the holder that `where` admits.

    `where` has each as its first argument. It `is_steady` if it reads nothing but constants and
    the identity, marks, side and own links of the holder and of that actor.
    """

    mark: Mark = 0
    reach: Formula = ABSENT
    where: Formula = ABSENT
    is_steady: bool = False


@dataclass(slots=True)
class Auto:
    """It aims at the nearest of `search` if that has a reach, or else at what `aim` gives."""

    ability: int
    search: Search = field(default_factory=Search)
    aim: Formula = ABSENT
    when: Formula = ABSENT


@dataclass(slots=True)
class Cost:
    pool: int
    amount: Formula


@dataclass(slots=True)
class Requirement:
    test: Formula
    # Its place among the catalog's `texts`: the words after `else`, or the test as it is written.
    text: int


@dataclass(slots=True)
class Row:
    name: str
    weight: Formula
    when: Formula = ABSENT
    steps: Formula = ABSENT


@dataclass(slots=True)
class Definition:
    """Anything that an actor can hold. Times are numbers of ticks.

    The compiler adds `A.cooldown`, `A.charge`, `A.windup`, `A.channel` and `A.flight` for an
    ability A, and the effect `I.given` for an item I.
    """

    name: str
    kind: Kind
    site: Site = Site("", 0)
    title: str = ""
    text: str = ""
    times: list[DefTime] = field(default_factory=list)
    # Its tags, itself, the archetypes that it is from and, for a stage, its ability.
    marks: list[Mark] = field(default_factory=list)
    hidden: bool = False
    # A name for each cell, which says what it is after an edit: "ORIGIN", "Power", "every 0".
    cells: list[str] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)
    modifiers: list[Modifier] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    beats: list[Beat] = field(default_factory=list)
    autos: list[Auto] = field(default_factory=list)
    grants: list[int] = field(default_factory=list)
    blocks: list[Mark] = field(default_factory=list)
    immune: list[Mark] = field(default_factory=list)
    # The abilities that it holds, and the event on its holder that sets them off.
    holds: list[Mark] = field(default_factory=list)
    until: int = 0

    # Ticks on `clock` or, with `counts`, so many of that event. `turns` is TurnEnded of holder.
    lasts: Formula = ABSENT
    clock: int = 0
    counts: int = 0
    counts_scope: Scope = Scope.ANYONE
    stacks_max: int = 1
    stacking: Stacking = Stacking.REFRESH
    per_source: bool = False
    # As an actor is created, an effect is first applied, or an activation or a stage starts.
    on_start: Formula = ABSENT
    # As an effect's time runs out, before `on_end`.
    on_expired: Formula = ABSENT
    # As an effect or a stage ends in any way.
    on_end: Formula = ABSENT

    # The hooks have the body as their first argument.
    area: Search = field(default_factory=Search)
    # The effects that its hooks put on each body inside, and take off again.
    applies: list[int] = field(default_factory=list)
    on_enter: Formula = ABSENT
    on_exit: Formula = ABSENT
    on_cross: Formula = ABSENT

    # An archetype's. The first two are by stat and by pool.
    bases: dict[int, Formula] = field(default_factory=dict)
    starts: dict[int, Formula] = field(default_factory=dict)
    # The effects that it is created with, and those that its keeper has while a pile grants it.
    effects: list[int] = field(default_factory=list)
    gives: list[int] = field(default_factory=list)

    # An ability's own number, which its stages and its cooldown have too.
    ability: int = 0
    aim: Aim = Aim.NONE
    targets_max: int = 1
    # `where` has each target as its first argument. `target_text` says what failed.
    target: Search = field(default_factory=Search)
    target_text: int = 0
    costs: list[Cost] = field(default_factory=list)
    requirements: list[Requirement] = field(default_factory=list)
    takes_x: bool = False
    # Whether it can be used while another runs. It then has no stage but a flight.
    instant: bool = False
    # The definitions that the compiler adds, or 0.
    cooldown: int = 0
    charge: int = 0
    windup: int = 0
    channel: int = 0
    flight: int = 0
    on_commit: Formula = ABSENT
    # Its `do`: at the commit or, if it flies, at each contact.
    steps: Formula = ABSENT
    on_finished: Formula = ABSENT
    on_stopped: Formula = ABSENT

    # A channel's: whether a release ends it. A charge's: whether it waits for one when full.
    is_held: bool = False
    # A flight's. With no speed, the game moves the projectile. With a reach in `hits`, the plane
    # finds what it meets. `pierces` is how many it flies on past.
    projectile: int = 0
    speed: Formula = ABSENT
    range: Formula = ABSENT
    pierces: Formula = Formula(0)
    hits: Search = field(default_factory=Search)

    # A table's. Its arguments are variables.
    rows: list[Row] = field(default_factory=list)
    repeats: bool = False


@dataclass(slots=True, eq=False, weakref_slot=True)
class Catalog:
    # Place 1 is "World", an archetype.
    definitions: list[Definition]
    stats: list[Stat]
    pools: list[Pool]
    piles: list[Pile]
    # Sorted by their dotted parts, with every ancestor, so that those under a tag follow it.
    tags: list[str]
    carried: list[int]
    # The global ones are among them, as links of the world's actor.
    links: list[str]
    globals: list[int]
    # Each `Happening` is at its number, and the content's follow.
    events: list[str]
    emitted: list[int]
    facts: list[str]
    commands: list[str]
    # Place 0 is "main", for draws that name none.
    streams: list[str]
    # The name of every variable.
    properties: list[str]
    texts: list[str]
    # For each instruction: its `Op` and its argument, and where it was written.
    code: list[tuple[int, int]]
    sites: list[Site]
    # For each `SORT` instruction, by its place: each key as it is written.
    sort_keys: dict[int, list[str]]
    damage_pool: int = 0
    allegiance: int = 0
    # Raw. A width of 0 is a plane without edges.
    width: int = 0
    height: int = 0
    cell_size: int = 0  # chosen from the reaches
    # Read on the world's actor. `sight` has the side and the actor as its arguments.
    sight: Formula = ABSENT
    # If it is faster: a routine of the side, which notices each actor that `sight` admits.
    sightings: Formula = ABSENT
    waits: Formula = ABSENT
    # The path of each file that it was loaded from.
    sources: list[str] = field(default_factory=list)

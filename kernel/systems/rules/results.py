"""What reads and orders answer with. Times in the world's ticks are whole, or `FOREVER`."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.rules.names import is_under
from tickwork.messages.num import Num

FOREVER = math.inf
"""The time that is left to something with no end."""
ZERO = Num(0)
Point = tuple[Num, Num]
Variables = dict[str, Num | Entity | str | None]
Aiming = Literal["none", "actor", "point", "direction"]


class Reason(StrEnum):
    """Why an order was not taken."""

    Gone = "Gone"
    NotGranted = "NotGranted"
    Busy = "Busy"
    Blocked = "Blocked"
    Cooldown = "Cooldown"
    Unaffordable = "Unaffordable"
    Requirement = "Requirement"
    NoTarget = "NoTarget"
    BadTarget = "BadTarget"
    OutOfReach = "OutOfReach"
    TooManyTargets = "TooManyTargets"
    BadProperty = "BadProperty"
    IdTaken = "IdTaken"
    Countered = "Countered"
    NotRunning = "NotRunning"
    AlreadyMet = "AlreadyMet"
    Immune = "Immune"
    NotHeld = "NotHeld"
    NoChoice = "NoChoice"
    InsideItself = "InsideItself"
    NotYours = "NotYours"
    Forbidden = "Forbidden"
    BadOrder = "BadOrder"
    Fault = "Fault"


@dataclass(frozen=True, slots=True)
class ActivationId:
    """Its first caster, and how many activations that one had begun with it."""

    origin: Entity
    count: int


@dataclass(frozen=True, slots=True)
class Outcome:
    """True if the order was done."""

    refusal: Reason | None = None
    words: str = ""
    held: bool = False
    activation: ActivationId | None = None
    actor: Entity | None = None
    instance: int = 0
    amount: Num = ZERO
    rows: tuple[str, ...] = ()
    # A price and the pool, a distance and the reach, or a cooldown's ticks left.
    needed: Num = ZERO
    had: Num = ZERO
    # For the game's author, where `words` are for its player.
    fault: str = ""

    def __bool__(self) -> bool:
        return self.refusal is None


@dataclass(frozen=True, slots=True)
class Hold:
    """One instance of an effect that an actor holds."""

    instance: int
    effect: str
    kind: str
    title: str
    text: str
    tags: tuple[str, ...]
    source: Entity | None
    stacks: int
    ticks_left: float
    # On its own clock, or in what it counts.
    elapsed: Num
    length: Num | None
    counts: str
    count_left: int | None
    vars: Variables


@dataclass(frozen=True, slots=True)
class Ability:
    """An ability that an actor has, with its price and its cooldown."""

    ability: str
    title: str
    text: str
    tags: tuple[str, ...]
    aim: Aiming
    source: Entity | None
    grant: int
    # With no target, X or properties. It is empty if the costs cannot be worked out without them.
    price: dict[str, Num]
    cooldown: float
    # Of the cooldown that is running, or else as the content writes it, if that is a constant.
    cooldown_length: float
    is_answer: bool


@dataclass(frozen=True, slots=True)
class Cast:
    """An activation that is under way."""

    # None only where a side does not see who began it.
    id: ActivationId | None
    ability: str
    stage: str
    caster: Entity | None
    side: Entity | None
    projectile: Entity | None
    target: Entity | None
    targets: tuple[Entity, ...]
    aim: Point | None
    x: Num
    charge: Num
    # On its own clock, which gains `rate` in a tick.
    elapsed: Num
    length: Num | None
    rate: Num
    ticks_left: float
    ticks_to_beat: float
    progress: float
    # Whether it waits for a release.
    is_held: bool
    vars: Variables


@dataclass(frozen=True, slots=True)
class HeldOrder:
    """Of a foe's, a side is told only the holder and what holds it."""

    holder: Entity
    ability: str | None
    target: Entity | None
    id: ActivationId | None
    effect: str
    until: str


@dataclass(frozen=True, slots=True)
class Choice:
    """A question that waits for its holder's answer."""

    number: int
    choice: str
    title: str
    text: str
    holder: Entity
    source: Entity | None
    answers: tuple[str, ...]
    options: tuple[Entity, ...]
    ticks_left: float
    vars: Variables


@dataclass(frozen=True, slots=True)
class About:
    """What a definition says of itself, whoever holds it."""

    name: str
    kind: str
    title: str
    text: str
    tags: tuple[str, ...]
    hidden: bool
    aim: Aiming
    targets_max: int
    reach: Num | None
    # Whether a release means anything to it.
    is_held: bool


@dataclass(frozen=True, slots=True)
class Takes:
    """A property that an ability takes from its order, or from a report."""

    name: str
    type: str
    required: bool
    by: str


@dataclass(frozen=True, slots=True)
class Entry:
    """A row of the journal."""

    number: int
    tick: int
    kind: str
    subject: Entity | None
    source: Entity | None
    name: str
    amount: Num
    # Why it was stopped or refused, or the words of the rule that prevented it.
    reason: str
    tags: tuple[str, ...]
    cause: int
    by: str
    ability: str
    activation: ActivationId | None
    place: Point | None
    prevented: bool
    expired: bool

    def has(self, tag: str) -> bool:
        """Whether it has this tag, or one under it."""
        return any(is_under(each, tag) for each in self.tags)


@dataclass(frozen=True, slots=True)
class PoolChange:
    """How much one actor's pool changes."""

    actor: Entity
    pool: str
    amount: Num


@dataclass(frozen=True, slots=True)
class Forecast:
    """What an order would bring about, as found on a copy."""

    outcome: Outcome
    resolved: bool = False
    ticks: int = 0
    entries: tuple[Entry, ...] = ()
    changes: tuple[PoolChange, ...] = ()
    by_chance: bool = False
    fault: str = ""

    def change(self, actor: Entity, pool: str) -> Num:
        """How much that actor's pool would change, which may be zero."""
        found = (each for each in self.changes if (each.actor, each.pool) == (actor, pool))
        return next((each.amount for each in found), ZERO)

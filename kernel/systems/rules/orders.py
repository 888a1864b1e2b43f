"""The orders to the rules, as values. planning.py says what each does."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias

from tickwork.kernel.declared import Order
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.rules.results import ActivationId
from tickwork.messages.num import Num, NumLike

PREFIX = "tw:rules."

if TYPE_CHECKING:
    Number: TypeAlias = NumLike
    Someone: TypeAlias = Entity
    Activation: TypeAlias = ActivationId
else:
    # The kernel would refuse a dead entity in its own words, which would tell a player the gone
    # from the unseen. So whatever does not convert is let through, for planning.py to judge.
    Number, Someone, Activation = Num, Entity | Any, ActivationId | Any

Pair: TypeAlias = tuple[Number, Number]
Hearing = Literal["anyone", "of holder", "by holder"]


@dataclass(frozen=True, slots=True)
class Lasting:
    """So many ticks, or with `event` so many of that. With no `count`, it has no end."""

    count: Number | None = None
    event: str = ""
    scope: Hearing = "anyone"

    @staticmethod
    def ticks(count: Number) -> "Lasting":
        """For so many ticks."""
        return Lasting(count)

    @staticmethod
    def turns(count: Number) -> "Lasting":
        """Until so many of its holder's turns have ended."""
        return Lasting(count, "TurnEnded", "of holder")

    @staticmethod
    def of(count: Number, event: str, scope: Hearing = "anyone") -> "Lasting":
        """Until an event has happened so many times."""
        return Lasting(count, event, scope)

    @staticmethod
    def forever() -> "Lasting":
        """Until it is removed."""
        return Lasting()


class RulesOrder(Order):
    """The base of every order to the rules."""

    # Whether a server must refuse it from a client.
    HOST_ONLY: ClassVar[bool] = True


class PlayerOrder(RulesOrder):
    """One that a server takes from a client."""

    HOST_ONLY: ClassVar[bool] = False


class Activating(RulesOrder):
    caster: Someone
    ability: str
    target: Someone | None = None
    targets: Sequence[Someone] = field(default=())
    point: Pair | None = None
    direction: Pair | None = None
    x: Number = 0
    # The instance, or else the item, whose grant it goes through; or the choice that it answers.
    grant: int = 0
    item: Someone | None = None
    answers: int = 0
    id: int = 0
    properties: dict[str, Any] = field(default_factory=dict)


class Cancelling(RulesOrder):
    activation: Activation


class Releasing(RulesOrder):
    """An activation; or an actor, for its hold of `ability` or of whatever it is casting."""

    what: Activation | Someone
    ability: str = ""


class Use(PlayerOrder, Activating):
    """`Activate`, as a player may give it."""

    NAME = "tw:rules.use"


class Cancel(PlayerOrder, Cancelling):
    """`HostCancel`, as a player may give it."""

    NAME = "tw:rules.cancel"


class Release(PlayerOrder, Releasing):
    """`HostRelease`, as a player may give it."""

    NAME = "tw:rules.release"


class Activate(Activating):
    """Have `caster` use an ability."""

    NAME = "tw:rules.activate"


class HostCancel(Cancelling):
    """End an activation early."""

    NAME = "tw:rules.host_cancel"


class HostRelease(Releasing):
    """Let go of an ability that is being held."""

    NAME = "tw:rules.host_release"


class Report(RulesOrder):
    """Tell the rules what an activation has met, or what its properties are."""

    NAME = "tw:rules.report"
    activation: Activation
    met: Someone | None = None
    properties: dict[str, Any] = field(default_factory=dict)


class Create(RulesOrder):
    """Make an actor of an archetype. With `entity`, it is one that the game spawned."""

    NAME = "tw:rules.create"
    archetype: str
    at: Pair | Someone | None = None
    links: dict[str, Someone | None] = field(default_factory=dict)
    vars: dict[str, Any] = field(default_factory=dict)
    into: tuple[Someone, str] | None = None
    source: Someone | None = None
    entity: Someone | None = None


class Destroy(RulesOrder):
    """Take an actor out of the rules."""

    NAME = "tw:rules.destroy"
    actor: Someone
    source: Someone | None = None


class SetLink(RulesOrder):
    """Point one of an actor's links at another actor."""

    NAME = "tw:rules.set_link"
    actor: Someone
    link: str
    to: Someone | None = None


class SetGlobal(RulesOrder):
    """Point a global link at an actor."""

    NAME = "tw:rules.set_global"
    link: str
    to: Someone | None = None


class Apply(RulesOrder):
    """Give an actor stacks of an effect."""

    NAME = "tw:rules.apply"
    actor: Someone
    effect: str
    stacks: int = 1
    source: Someone | None = None
    lasts: Lasting | Number | None = None
    vars: dict[str, Any] = field(default_factory=dict)


class Remove(RulesOrder):
    """Take stacks of whatever has that mark from an actor."""

    NAME = "tw:rules.remove"
    actor: Someone
    mark: str
    stacks: int = 0


class RemoveInstance(RulesOrder):
    """Take stacks from one instance of an effect."""

    NAME = "tw:rules.remove_instance"
    instance: int
    stacks: int = 0


class Reschedule(RulesOrder):
    """Change how long an instance has left."""

    NAME = "tw:rules.reschedule"
    instance: int
    left: Lasting | Number


class Shifting(RulesOrder):
    target: Someone
    amount: Number
    source: Someone | None = None
    pool: str = ""
    tags: Sequence[str] = field(default=())


class Deal(Shifting):
    """Deal damage to an actor."""

    NAME = "tw:rules.deal"


class Heal(Shifting):
    """Heal an actor."""

    NAME = "tw:rules.heal"


class Set(RulesOrder):
    """Set an actor's pool to an amount."""

    NAME = "tw:rules.set"
    actor: Someone
    pool: str
    amount: Number
    source: Someone | None = None


class Raise(RulesOrder):
    """Raise an event in the rules."""

    NAME = "tw:rules.raise_event"
    event: str
    subject: Someone | None = None
    source: Someone | None = None
    amount: Number = 0
    tags: Sequence[str] = field(default=())


class Put(RulesOrder):
    """Place an actor, or with None take it off the plane. One that `travels` crosses areas."""

    NAME = "tw:rules.put"
    actor: Someone
    at: Pair | Someone | None = None
    travels: bool = False


class Advance(RulesOrder):
    """Run the rules on by so many of their ticks."""

    NAME = "tw:rules.advance"
    ticks: int = 1


class AdvanceTo(RulesOrder):
    """Run the rules on until that tick of theirs."""

    NAME = "tw:rules.advance_to"
    tick: int


class Draw(RulesOrder):
    """Draw rows from a table."""

    NAME = "tw:rules.draw"
    table: str
    count: int = 1
    actor: Someone | None = None
    stream: str = "main"
    vars: dict[str, Any] = field(default_factory=dict)


class Reseed(RulesOrder):
    """Start one of the rules' random streams afresh from a number."""

    NAME = "tw:rules.reseed"
    stream: str
    number: Number


class Move(RulesOrder):
    """Put an item into one of a keeper's piles."""

    NAME = "tw:rules.move"
    item: Someone
    keeper: Someone
    pile: str
    top: bool = False


class IntoPlay(RulesOrder):
    """Take an item out of its pile and into play."""

    NAME = "tw:rules.into_play"
    item: Someone


class Shuffle(RulesOrder):
    """Shuffle one of a keeper's piles."""

    NAME = "tw:rules.shuffle"
    keeper: Someone
    pile: str
    stream: str = "main"


class TurnTo(RulesOrder):
    """Make it that actor's turn."""

    NAME = "tw:rules.turn_to"
    actor: Someone | None = None


class Seat(RulesOrder):
    """Seat a player at an actor."""

    NAME = "tw:rules.seat"
    actor: Someone
    player: int | None = None


class Begin(RulesOrder):
    """Start the rules, in a game with scenes."""

    NAME = "tw:rules.begin"


# By the name that each has in messages.
ORDERS: dict[str, type[RulesOrder]] = {
    kind.NAME: kind
    for kind in list(globals().values())
    if isinstance(kind, type) and issubclass(kind, RulesOrder) and kind.NAME.startswith(PREFIX)
}


def is_host_only(name: str) -> bool:
    """Whether a message of this name is an order to the rules that no player may give."""
    return name.startswith("tw:rules") and (name not in ORDERS or ORDERS[name].HOST_ONLY)

"""`Asking`: a world's rules for the length of one question, with the words that they speak in."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

from tickwork.content.rules import operations
from tickwork.content.rules.catalog import Definition
from tickwork.content.rules.operations import Op
from tickwork.kernel.entity import Entity, own
from tickwork.kernel.errors import StaleEntity, WorldError
from tickwork.kernel.identity import SLOT_MASK, describe
from tickwork.kernel.systems.rules.faults import RuleFault
from tickwork.kernel.systems.rules.machine import Operand, Point
from tickwork.kernel.systems.rules.names import names_of
from tickwork.kernel.systems.rules.results import FOREVER, ActivationId, Variables
from tickwork.kernel.systems.rules.rows import COORDINATE_MAX
from tickwork.kernel.systems.rules.running import running_of
from tickwork.kernel.world import World
from tickwork.messages.num import SCALE, Num, raw_of

COUNT_MAX = 2**53

_NOT_ACTORS: dict[type, str] = {
    type(None): "A link is None before the rules begin, and once its actor is gone.",
    tuple: "Give its tw.Entity. To aim at a place, give it as point=.",
    str: "Give its tw.Entity, as from rules.global_link(name).",
}


class Gone(StaleEntity):
    """A read raises it, and an order is refused for it."""


class Asking:
    __slots__ = ("call", "catalog", "machine", "names", "running", "side", "tables", "world")

    def __init__(self, world: World) -> None:
        self.running = running = running_of(world)
        self.world, self.catalog, self.side = world, running.catalog, running.side
        self.machine = machine = running.machine
        self.call, self.tables, self.names = machine.call, machine.tables, names_of(self.catalog)

    def id_of(self, actor: object) -> int:
        """Whether or not it is there."""
        if isinstance(actor, Entity) and 0 < actor.id < 2**63:
            if actor.world is not self.world:
                own(self.world, actor)
            return actor.id
        if type(actor) is int and SLOT_MASK < actor < 2**63:  # as JSON names one
            return actor
        remedy = _NOT_ACTORS.get(type(actor), "Give its tw.Entity.")
        raise WorldError(f"{_shown(actor)} is not an actor. {remedy}")

    def knows(self, actor_id: int) -> bool:
        """To a side, an item that lies face down is not there."""
        row = self.call(Op.ROW_OF, actor_id)
        return bool(row and (not self.side or self.tables.actors[row]["definition"]))

    def actor(self, actor: object) -> int:
        if not self.knows(actor_id := self.id_of(actor)):
            cause = "is gone, out of this side's sight," if self.side else "is gone,"
            raise Gone(f"{describe(actor_id)} {cause} or no actor. Ask `exists` first.")
        return actor_id

    def optional(self, actor: object) -> int:
        return 0 if actor is None else self.actor(actor)

    def source(self, actor: object) -> int:
        """What is gone can still be where something came from."""
        return 0 if actor is None else self.id_of(actor)

    def row(self, actor_id: int) -> Any:
        return self.tables.actors[self.call(Op.ROW_OF, actor_id)]

    def is_own(self, actor_id: int) -> bool:
        """Whether the side that asks, if any, is told its secrets."""
        if not self.side:
            return True
        while keeper := self.call(Op.KEEPER, actor_id):
            actor_id = keeper
        return bool(self.call(Op.ALLY, self.side, actor_id))

    def entity(self, actor_id: int) -> Entity | None:
        is_told = actor_id and (not self.side or self.knows(actor_id))
        return Entity(self.world, actor_id) if is_told else None

    def entities(self, ids: Iterable[int]) -> list[Entity]:
        world = self.world
        return [Entity(world, each) for each in (filter(self.knows, ids) if self.side else ids)]

    def place(self, place: object) -> int | Point:
        return self.actor(place) if is_actor(place) else point(place)

    def activation(self, given: Any) -> tuple[int, int]:
        """In plain data it is a dict."""
        if isinstance(given, dict) and given.keys() == {"origin", "count"}:
            given = ActivationId(**given)
        if not isinstance(given, ActivationId):
            raise WorldError(f"{given!r:.80} is not an ActivationId. An outcome or a Cast has one.")
        return self.id_of(given.origin), whole(given.count, "an activation's count")

    def activation_id(self, origin: int, count: int) -> ActivationId | None:
        entity = self.entity(origin)
        return ActivationId(entity, count) if entity else None

    def definition_at(self, instance: int) -> Definition:
        found: Definition = self.catalog.definitions[self.tables.instances[instance]["definition"]]
        return found

    def cells(self, instance: int) -> list[int]:
        start = self.tables.instances[instance]["cell"]
        found: list[int] = self.tables.cells[
            start : start + len(self.definition_at(instance).cells)
        ].tolist()
        return found

    def variables(self, instance: int, definition: Definition) -> Variables:
        cells = self.cells(instance) if definition.variables else []
        return {
            self.catalog.properties[each.name]: self.typed(each.type, cells[each.cell])
            for each in definition.variables
        }

    def typed(self, kind: str, word: int) -> Num | Entity | str | None:
        if kind == "number":
            return Num.from_raw(word)
        return self.entity(word) if kind == "actor" else self.catalog.tags[word] or None

    def drafting(self, op: Op, *operands: Operand) -> Any:
        """A check or a price, which must leave no draft behind even if a formula faults."""
        tables = self.tables
        ends = tables.instances_end, tables.cells_end, tables.members_end
        try:
            return (self.machine.call_list if op is Op.PRICE else self.call)(op, *operands)
        except BaseException:
            tables.instances_end, tables.cells_end, tables.members_end = ends
            raise

    def price(self, *operands: Operand, or_none: bool = False) -> dict[str, Num]:
        try:
            words = self.drafting(Op.PRICE, *operands)
        except RuleFault:
            if not or_none:
                raise
            return {}
        pairs = zip(words[::2], words[1::2], strict=True)
        return {self.catalog.pools[pool].name: Num.from_raw(amount) for pool, amount in pairs}


def is_actor(value: object) -> bool:
    """As against a point or an activation."""
    return isinstance(value, Entity | int)


def number(value: Any, what: str) -> int:
    """In millionths."""
    try:
        if type(value) is bool:
            raise TypeError("it takes a number")
        return raw_of(value)
    except (TypeError, ValueError, OverflowError) as error:
        raise WorldError(f"{what} cannot be {_shown(value)}: {error}") from None


def whole(value: Any, what: str, least: int = 0, most: int = COUNT_MAX) -> int:
    is_whole = type(value) is int or (
        type(value) is not bool and isinstance(value, Integral | Num | float) and value % 1 == 0
    )
    if not (is_whole and least <= value <= most):
        raise WorldError(f"{what} is a whole number from {least} to {most:,}, not {_shown(value)}")
    return int(value)


def _shown(value: object) -> str:
    """Python refuses to print a very long int."""
    return "so large" if isinstance(value, int) and abs(value) > 10**40 else repr(value)[:80]


def point(pair: Any) -> Point:
    try:
        x, y = [] if isinstance(pair, str | bytes | dict) else pair
    except (TypeError, ValueError):
        raise WorldError(f"{pair!r:.80} is not a place. Give an actor, or (x, y).") from None
    made = Point(number(x, "x"), number(y, "y"))
    if max(abs(made.x), abs(made.y)) > COORDINATE_MAX:
        raise WorldError(f"({x}, {y}) is more than {COORDINATE_MAX // SCALE:,} from the origin")
    return made


def ticks(word: int) -> float:
    return FOREVER if word == operations.FOREVER else -(-word // SCALE)


def bounded(word: int) -> Num | None:
    return None if word == operations.FOREVER else Num.from_raw(word)

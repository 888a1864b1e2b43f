"""A row at a target: its order, its check and its price, and which targets will do."""

from collections.abc import Iterator
from typing import Any

from tickwork.content.rules.catalog import Refused
from tickwork.content.rules.operations import Op
from tickwork.hosts.kit.rows import Row, Target
from tickwork.hosts.kit.sight import Sighted, by_distance
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import StaleEntity, WorldError
from tickwork.kernel.systems.rules.asking import Asking, point
from tickwork.kernel.systems.rules.faults import RuleFault
from tickwork.kernel.systems.rules.orders import Use
from tickwork.kernel.systems.rules.planning import planned
from tickwork.kernel.systems.rules.results import Outcome
from tickwork.kernel.systems.rules.wording import Declined
from tickwork.messages.num import SCALE, Num

# Another target might not be refused for these.
OF_TARGETS = ("Gone", "NoTarget", "BadTarget", "OutOfReach", "NoChoice")
_OF_CASTERS = (Refused.NotGranted, Refused.Busy, Refused.Blocked, Refused.Cooldown)


def order_for(read: Sighted, row: Row, target: Target | None) -> Use:
    properties = dict(row.given)
    x, aim = properties.pop("X", 0), _aim(read, row, target)
    return Use(row.caster, row.ability, x=x, grant=row.grant, properties=properties, **aim)


def _aim(read: Sighted, row: Row, target: Target | None) -> dict[str, Any]:
    if target is None or row.aim == "none":
        return {}
    if isinstance(target, Entity):  # for a point or a direction, it stands for its place
        return {"target": target}
    if isinstance(target, list) and all(isinstance(each, Entity) for each in target):
        return {"targets": tuple(target)}
    x, y = map(Num.from_raw, point(target))
    if row.aim != "direction":
        return {"point": (x, y)}
    start = read.view.place(row.caster) or (0, 0)
    return {"direction": (x - start[0], y - start[1])}


def refusal_at(read: Sighted, row: Row, target: Target | None) -> Outcome | None:
    """As the player's order, so that the game's `vet` functions have their say."""
    order = order_for(read, row, target)
    try:
        outcome = read.view.check(order, read.player)
    except StaleEntity:  # one of them asked after an actor that this side does not see
        outcome = read.view.check(order)
    return None if outcome else outcome


def price_at(read: Sighted, row: Row, target: Target | None) -> dict[str, Num]:
    try:
        return read.view.price(order_for(read, row, target)) or row.price
    except (RuleFault, WorldError):  # its check has the words for that
        return row.price


def targets_for(read: Sighted, row: Row, most: int = 1) -> list[Entity]:
    """Those that it can be used at, from the nearest. For a point or a direction, only foes."""
    return [] if row.lacks or row.aim == "none" else tried(read, row, most, None)[0]


def tried(
    read: Sighted, row: Row, wanted: int, tries: int | None
) -> tuple[list[Entity], Entity | None, bool]:
    """Those that pass, the first that fails though it suits, and whether any were left untried."""
    passing: list[int] = []
    blamed, order = 0, order_for(read, row, None)
    with read.asking() as ask:
        try:
            operands = list(planned(ask, order).operands)
            ask.drafting(Op.CHECK, *operands)
            if ask.tables.refusal in _OF_CASTERS:
                return [], None, False
            for count, actor in enumerate(_candidates(ask, row)):
                if len(passing) == wanted or count == tries:
                    return ask.entities(passing), ask.entity(blamed), not passing and not blamed
                operands[2] = [actor]
                if ask.drafting(Op.CHECK, *operands):
                    passing.append(actor)
                elif not blamed and Refused(ask.tables.refusal).name not in OF_TARGETS:
                    blamed = actor
        except (Declined, RuleFault, WorldError):  # its check has the words for that
            pass
        return ask.entities(passing), ask.entity(blamed), False


def _candidates(ask: Asking, row: Row) -> Iterator[int]:
    """The caster comes last."""
    caster, call_list = row.caster.id, ask.machine.call_list
    mark = ask.catalog.definitions[ask.names.ability(row.ability)].target.mark
    if row.reach and row.aim != "direction":
        found = call_list(Op.WITHIN, mark, caster, round(row.reach * SCALE))
    else:
        found = call_list(Op.ALL, mark, int(row.aim == "actor" and mark != 0))
    own = ask.row(caster)
    for actor in by_distance(ask, found, (own["x"], own["y"]))[0]:
        if actor in (caster, ask.tables.world):
            continue
        if row.aim == "actor" or (ask.call(Op.FOE, caster, actor) and ask.call(Op.PLACED, actor)):
            yield actor
    if row.aim == "actor":
        yield caster

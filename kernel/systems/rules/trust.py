"""What a player's order must pass, before the rules see it."""

from tickwork.content.rules.operations import Op
from tickwork.kernel.errors import Refusal, WorldError
from tickwork.kernel.systems.looking import looking
from tickwork.kernel.systems.net.roster import seat_count
from tickwork.kernel.systems.rules.asking import Asking, is_actor, number
from tickwork.kernel.systems.rules.operands import by_name, listed
from tickwork.kernel.systems.rules.orders import Cancel, PlayerOrder, Release, RulesOrder, Use
from tickwork.kernel.systems.rules.planning import Plan, planned
from tickwork.kernel.systems.rules.results import Reason
from tickwork.kernel.systems.rules.wording import Declined
from tickwork.messages.num import SCALE

# The product of two such numbers is still in range.
NUMBER_MAX = 10**6
# How far past its caster's last an activation's id may be.
ID_LEAD_MAX = 1024


def admitted(ask: Asking, order: object, player: int | None) -> Plan:
    """With no player it is the host's. Nothing that a player sends raises any but `Declined`."""
    if player is None:
        return planned(ask, order)
    if isinstance(order, RulesOrder) and order.HOST_ONLY:
        raise Declined(Reason.NotYours, "Only the host gives that order.")
    if not isinstance(order, Use | Cancel | Release):
        return planned(ask, order)
    try:
        caster = _caster(ask, order)
        if not _commands(ask, player, caster):
            raise Declined(Reason.NotYours)
        if isinstance(order, Use):  # first, so that the unseen fail just where the gone do
            _check_sight(ask, caster, order)
        plan = planned(ask, order)
        if isinstance(order, Use):
            _check_bounds(ask, caster, order)
    except WorldError as error:
        raise Declined(Reason.BadOrder, str(error)) from None
    _vet(ask, order, player)
    return plan


def _caster(ask: Asking, order: Use | Cancel | Release) -> int:
    if isinstance(order, Use):
        return ask.id_of(order.caster)
    what = order.activation if isinstance(order, Cancel) else order.what
    if isinstance(order, Release) and is_actor(what):
        return ask.id_of(what)
    origin, count = ask.activation(what)
    row = ask.call(Op.ACTIVATION, origin, count)
    # A flight that was reflected is no longer its origin's. Whether a foe's runs is not told.
    return int(ask.tables.instances[row]["source"]) if row else origin


def _commands(ask: Asking, player: int, caster: int) -> bool:
    if not ask.knows(caster) or caster == ask.tables.world:
        return False
    seat = ask.call(Op.PLAYER, caster)
    return seat == player * SCALE or (seat < 0 and player == 0 and seat_count(ask.world) == 1)


def _check_sight(ask: Asking, caster: int, order: Use) -> None:
    named = order.target, *listed(order.targets, "targets"), order.item
    for each in (*named, *_properties(ask, order, "actor")):
        # A view has left out the unseen already, perhaps by the host's own sight.
        if each is not None and not (ask.side or ask.call(Op.SEES, caster, ask.id_of(each))):
            raise Declined(Reason.Gone)


def _properties(ask: Asking, order: Use, kind: str) -> list[object]:
    own, names = ask.catalog.definitions[ask.names.ability(order.ability)], ask.catalog.properties
    wanted = [names[each.name] for each in own.variables if each.type == kind]
    return [value for name, value in by_name(order.properties, "properties") if name in wanted]


def numbers_in(ask: Asking, order: Use) -> list[int]:
    """Its X, if it takes one, and its properties that are numbers, in millionths."""
    takes_x = ask.catalog.definitions[ask.names.ability(order.ability)].takes_x
    given = *[order.x] * takes_x, *_properties(ask, order, "number")
    return [number(each, "a number") for each in given]


def _check_bounds(ask: Asking, caster: int, order: Use) -> None:
    pairs = [number(each, "a place") for each in (*(order.point or ()), *(order.direction or ()))]
    if any(abs(each) > NUMBER_MAX * SCALE for each in (*pairs, *numbers_in(ask, order))):
        raise WorldError(f"a player's numbers must be within {NUMBER_MAX:,} of 0")
    if order.id > ask.row(caster)["count"] + ID_LEAD_MAX:
        raise WorldError(f"an id may be {ID_LEAD_MAX} past its caster's last at most")


def _vet(ask: Asking, order: PlayerOrder, player: int) -> None:
    world = ask.world
    for routine in getattr(world.blueprint, "vets", ()):
        wanted = (want[0] for want in routine.wants(world, (PlayerOrder, int)))
        kinds = [kind for kind in wanted if issubclass(kind, PlayerOrder)]
        if all(isinstance(order, kind) for kind in kinds):
            try:
                with looking(world):
                    routine.call(world, {**dict.fromkeys(kinds, order), int: player})
            except Refusal as refusal:
                raise Declined(Reason.Forbidden, str(refusal)) from None

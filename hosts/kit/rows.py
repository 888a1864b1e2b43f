"""An ability bar's rows: what each costs, whether it can be used now, and its order."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from tickwork.content.rules.catalog import ABSENT, Refused
from tickwork.content.rules.operations import Op
from tickwork.hosts.kit import words
from tickwork.hosts.kit.sight import Sighted, by_distance
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import StaleEntity, WorldError
from tickwork.kernel.systems.rules.asking import Asking, point
from tickwork.kernel.systems.rules.faults import RuleFault
from tickwork.kernel.systems.rules.machine import Denial
from tickwork.kernel.systems.rules.orders import Use
from tickwork.kernel.systems.rules.planning import planned
from tickwork.kernel.systems.rules.results import Ability, Aiming, Choice, Outcome, Reason
from tickwork.kernel.systems.rules.wording import Declined, denied
from tickwork.messages.keys import KEYS, PAD_BUTTONS, WHEEL_KEYS, known
from tickwork.messages.num import SCALE, Num, NumLike

# An actor, several, or a point of the world.
Target: TypeAlias = Entity | list[Entity] | tuple[NumLike, NumLike]
Aimed: TypeAlias = Target | Literal["pointer"] | None
Aim: TypeAlias = "Aimed | Callable[[Row], Aimed]"
Fill: TypeAlias = "Mapping[str, Any] | Callable[[Row, str], Any] | None"
Keys: TypeAlias = "Sequence[str | None] | Mapping[str, str] | Callable[[Row], str | None] | None"
# The caster, the ability, the grant and any actor that a choice offers.
Identity = tuple[int, str, int, int]

TRIED_MAX, OPTIONS_MAX = 64, 64
_DIGITS = "123456789"
_PAD_NAMES = PAD_BUTTONS | {"left_trigger", "right_trigger"}
_KEY_NAMES = KEYS - WHEEL_KEYS
# Another target might not be refused for these.
_OF_TARGETS = ("Gone", "NoTarget", "BadTarget", "OutOfReach", "NoChoice")
_OF_CASTERS = (Refused.NotGranted, Refused.Busy, Refused.Blocked, Refused.Cooldown)


class Row(Struct, frozen=True, kw_only=True):
    caster: Entity
    ability: str
    title: str
    text: str
    tags: tuple[str, ...]
    aim: Aiming
    # The item that grants it, or else the caster.
    source: Entity | None
    grant: int
    price: dict[str, Num]
    # In ticks, as a share of the whole, and in words.
    cooldown: float
    cooldown_share: float
    cooldown_left: str
    key: str | None = None
    pad: str | None = None
    usable: bool = False
    why: str = ""
    # Its aim, or the nearest actor in reach.
    target: Any = None

    identity: Identity
    # On its button: its title, or that of the actor which a choice offers.
    label: str
    reach: float
    targets_max: int
    # Whether letting go of its key means anything.
    is_released: bool
    # What it takes, as far as the game has filled that, and the first that it has not.
    given: dict[str, Any] = {}
    lacks: str = ""
    # Whether only a target is wanting; whether the game gave that; whether it is the pointer.
    is_ready: bool = False
    is_aimed: bool = False
    follows_pointer: bool = False


class OpenChoice(Struct, frozen=True):
    title: str
    text: str
    left: str
    rows: tuple[Row, ...]


def granted(
    read: Sighted, actor: Entity | None, names: Sequence[str] | None, source: Entity | None
) -> list[Row]:
    if isinstance(names, str):
        raise WorldError(f"abilities= takes a list of names, such as [{names!r:.80}]")
    with read.asking() as ask:
        for name in names or ():
            ask.names.ability(name)
    if actor is None or not read.owns(actor):
        return []
    found = [each for each in read.view.abilities(actor) if source in (None, each.source)]
    if names is None:
        found = [each for each in found if not each.is_answer]
    else:
        found = [each for name in dict.fromkeys(names) for each in found if each.ability == name]
    return _rows(read, actor, found)


def _rows(read: Sighted, actor: Entity, abilities: list[Ability]) -> list[Row]:
    with read.asking() as ask:
        return [_row(ask, actor, each) for each in abilities]


def _row(ask: Asking, actor: Entity, grant: Ability) -> Row:
    definitions = ask.catalog.definitions
    own = definitions[ask.names.ability(grant.ability)]
    reach, share = own.target.reach, grant.cooldown / (grant.cooldown_length or 1)
    return Row(
        caster=actor,
        ability=grant.ability,
        title=grant.title,
        text=grant.text,
        tags=grant.tags,
        aim=grant.aim,
        source=grant.source,
        grant=grant.grant,
        price=grant.price,
        cooldown=grant.cooldown,
        cooldown_share=share if share < 1 else 1.0,
        cooldown_left=words.countdown(grant.cooldown) if grant.cooldown else "",
        identity=(actor.id, grant.ability, grant.grant, 0),
        label=grant.title,
        reach=0 if reach == ABSENT or reach & 1 else (reach >> 1) / SCALE,
        targets_max=own.targets_max,
        is_released=bool(own.charge) or definitions[own.channel].is_held,
    )


def assessed(read: Sighted, row: Row, aim: Aim, fill: Fill) -> Row:
    """With what it takes, its target, its price there, and whether it can be used."""
    row = _filled(read, row, fill)
    aimed = None if row.aim == "none" else aim(row) if callable(aim) else aim
    if isinstance(aimed, str):
        known(aimed, ("pointer",), "aim")
        row, aimed = replace(row, follows_pointer=True), None
    if row.lacks:
        return replace(row, why=f"takes {row.lacks}, not given")
    if aimed is not None or row.aim == "none":
        row = replace(row, target=aimed, is_aimed=aimed is not None)
        if isinstance(aimed, Entity) and not read.sees(aimed):
            row = replace(row, target=None, is_aimed=False)
        else:
            return _judged(read, row, aimed, refusal_at(read, row, aimed))
    if row.aim != "actor":
        x, y = read.view.place(row.caster) or (0, 0)
        refusal = refusal_at(read, row, (x + (row.aim == "direction"), y))
        if refusal is not None and refusal.refusal in _OF_TARGETS:
            refusal = _unaffordable(read, row)
        # One that fails where the caster stands may hold elsewhere.
        is_ready = refusal is None or refusal.refusal == Reason.Requirement
        return replace(_judged(read, row, None, refusal), is_ready=is_ready)
    return _at_the_nearest(read, row)


def _at_the_nearest(read: Sighted, row: Row) -> Row:
    passing, blamed, is_cut_short = _tried(read, row, 1, TRIED_MAX)
    target = passing[0] if passing else None
    refusal = refusal_at(read, row, target or blamed)
    if refusal is None or refusal.refusal not in _OF_TARGETS:
        return _judged(read, replace(row, target=target), target, refusal)
    if (refusal := _unaffordable(read, row)) is not None or is_cut_short:
        return _judged(read, row, None, refusal)
    return replace(row, is_ready=True, why="No target in reach." if row.reach else "No target.")


def _judged(read: Sighted, row: Row, target: Target | None, refusal: Outcome | None) -> Row:
    price = row.price
    if row.given or (target is not None and _has_formulas(read, row)):
        price = price_at(read, row, target)
    if refusal is None:
        return replace(row, price=price, usable=True, is_ready=True)
    return replace(row, price=price, why=refusal.words, is_ready=refusal.refusal in _OF_TARGETS)


def _has_formulas(read: Sighted, row: Row) -> bool:
    return any(cost.amount & 1 for cost in read.definition(row.ability).costs)


def _filled(read: Sighted, row: Row, fill: Fill) -> Row:
    own, given, lacks = read.definition(row.ability), {}, ""
    for takes in read.view.takes(row.ability) if own.takes_x or own.variables else ():
        if takes.by == "order":
            value = fill(row, takes.name) if callable(fill) else (fill or {}).get(takes.name)
            if value is not None:
                given[takes.name] = value
            elif takes.required or takes.name == "X":
                lacks = lacks or takes.name
    return replace(row, given=given, lacks=lacks) if given or lacks else row


def _unaffordable(read: Sighted, row: Row) -> Outcome | None:
    """For a row with no target, as the rules look at the target before the price."""
    with read.asking() as ask:
        for name, needed in row.price.items():
            had = ask.call(Op.POOL, row.caster.id, pool := ask.names.pool(name))
            if had < needed.raw:
                return denied(ask.catalog, Denial(Refused.Unaffordable, pool, needed.raw, had))
    return None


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
    return [] if row.lacks or row.aim == "none" else _tried(read, row, most, None)[0]


def _tried(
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
                elif not blamed and Refused(ask.tables.refusal).name not in _OF_TARGETS:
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


def keyed(read: Sighted, rows: list[Row], keys: Keys, pads: Keys) -> list[Row]:
    if keys is None:
        keys = [None if digit in read.bound_keys else digit for digit in _DIGITS]
    return [
        replace(
            row,
            key=_input(keys, number, row, _KEY_NAMES, "key"),
            pad=_input(pads, number, row, _PAD_NAMES, "pad button"),
        )
        for number, row in enumerate(rows)
    ]


def _input(given: Keys, number: int, row: Row, names: frozenset[str], what: str) -> str | None:
    if callable(given):
        name = given(row)
    elif isinstance(given, Mapping):
        name = given.get(row.ability)
    else:
        name = given[number] if given and number < len(given) else None
    return None if not name else name if name in names else known(str(name), names, what)


def opened(read: Sighted, choice: Choice, fill: Fill) -> OpenChoice:
    grants = [each for each in read.view.abilities(choice.holder) if each.grant == choice.number]
    answers, rows = _rows(read, choice.holder, grants), []
    for row in answers:
        if row.aim != "actor" or not choice.options or row.targets_max > 1:
            rows.append(assessed(read, row, None, fill))
            continue
        is_alone = sum(each.aim == "actor" for each in answers) == 1
        for option in choice.options[:OPTIONS_MAX]:
            about = read.view.about(read.view.archetype(option))
            label = about.title if is_alone else f"{row.title}: {about.title}"
            identity, text = (*row.identity[:3], option.id), about.text or row.text
            own = replace(row, identity=identity, label=label, text=text)
            rows.append(assessed(read, own, option, fill))
    left = words.countdown(choice.ticks_left)
    return OpenChoice(choice.title, choice.text, left, tuple(keyed(read, rows, None, None)))

"""An ability bar's rows: which there are, and their keys."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from tickwork.content.rules.catalog import ABSENT
from tickwork.hosts.kit import words
from tickwork.hosts.kit.sight import Sighted
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.rules.asking import Asking
from tickwork.kernel.systems.rules.results import FOREVER, Ability, Aiming
from tickwork.messages.keys import KEYS, PAD_BUTTONS, WHEEL_KEYS, known
from tickwork.messages.num import SCALE, Num, NumLike

# An actor, several, or a point of the world.
Target: TypeAlias = Entity | list[Entity] | tuple[NumLike, NumLike]
Aimed: TypeAlias = Target | Literal["pointer", "sole", "nearest"] | None
Aim: TypeAlias = "Aimed | Callable[[Row], Aimed]"
Fill: TypeAlias = "Mapping[str, Any] | Callable[[Row, str], Any] | None"
Keys: TypeAlias = "Sequence[str | None] | Mapping[str, str] | Callable[[Row], str | None] | None"
# The caster, the ability, the grant and any actor that a choice offers.
Identity = tuple[int, str, int, int]

_DIGITS = "123456789"
_PAD_NAMES = PAD_BUTTONS | {"left_trigger", "right_trigger"}
_KEY_NAMES = KEYS - WHEEL_KEYS


class Row(Struct, frozen=True, kw_only=True):
    """One ability on a bar, with all that it takes to draw it and to use it."""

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
    # In a choice, the actor that this row would take.
    option: Entity | None = None
    # How many grants it stands for.
    count: int = 1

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
    takes_nearest: bool = False


class OpenChoice(Struct, frozen=True):
    """A choice that waits for the player, with a row for each answer."""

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
    return rows_of(read, actor, found)


def merged(rows: list[Row]) -> list[Row]:
    """One for each ability, in the place of its first: the first that can be used, if any can."""
    alike: dict[str, list[Row]] = {}
    for row in rows:
        alike.setdefault(row.ability, []).append(row)
    return [
        replace(next((row for row in group if row.usable), group[0]), count=len(group))
        for group in alike.values()
    ]


def rows_of(read: Sighted, actor: Entity, abilities: list[Ability]) -> list[Row]:
    with read.asking() as ask:
        rows = [_row(ask, actor, each) for each in abilities]
    return [_counted(read, row) if row.cooldown == FOREVER else row for row in rows]


def _counted(read: Sighted, row: Row) -> Row:
    """With a cooldown that counts turns or events."""
    for hold in read.view.holds(row.caster):
        if hold.effect == f"{row.ability}.cooldown" and hold.count_left and hold.length:
            left = words.counted(hold.count_left, hold.counts)
            share = min(hold.count_left / float(hold.length), 1.0)
            return replace(row, cooldown_share=share, cooldown_left=left)
    return row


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


def prompted(rows: list[Row], prompts: Keys) -> dict[Identity, str | None]:
    """The key or the pad's button that each row's tile names."""
    if prompts is None:
        return {row.identity: row.key or row.pad for row in rows}
    return {
        row.identity: _input(prompts, number, row, _KEY_NAMES | _PAD_NAMES, "key or pad button")
        for number, row in enumerate(rows)
    }


def _input(given: Keys, number: int, row: Row, names: frozenset[str], what: str) -> str | None:
    if callable(given):
        name = given(row)
    elif isinstance(given, Mapping):
        name = given.get(row.ability)
    else:
        name = given[number] if given and number < len(given) else None
    return None if not name else name if name in names else known(str(name), names, what)

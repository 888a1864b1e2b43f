"""What using a row would do, in figures and in words."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from tickwork.content.rules.catalog import Happening, Scope
from tickwork.hosts.kit import words
from tickwork.hosts.kit.aiming import order_for, price_at, refusal_at, targets_for
from tickwork.hosts.kit.rows import Row, Target
from tickwork.hosts.kit.sight import Sighted
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.rules.orders import Use
from tickwork.kernel.systems.rules.results import Forecast
from tickwork.kernel.systems.turns.clock import clock_of
from tickwork.messages.num import SCALE, Num

LINES_MAX = 5
_REFRESH_TICKS, _FORECAST_TICKS_A_TICK = 15, 16
_STAGES = {"charge up": "charge", "windup": "wind-up", "channel": "channel", "cooldown": "cooldown"}


@dataclass(frozen=True, slots=True)
class Tooltip:
    """All that is said of one row, as text."""

    title: str
    text: str
    price: dict[str, Num]
    times: tuple[str, ...]
    target: Target | None
    usable: bool
    why: str
    # None if it cannot be used there.
    forecast: Forecast | None
    lines: tuple[str, ...]


class Foresight:
    """The last forecast. One takes as long as its ticks do, so the next may be put off a little."""

    def __init__(self) -> None:
        self._kept: tuple[Use, Forecast] | None = None
        # The tick that it was made on, and how many seconds after that.
        self._tick, self._seconds = 0, 0.0

    def of(self, read: Sighted, order: Use) -> Forecast:
        if not (self._kept and self._will_do(read, order, *self._kept)):
            self._kept, self._tick = (order, read.view.forecast(order)), read.world.tick
            self._seconds = clock_of(read.world).since(self._tick)
        return self._kept[1]

    def _will_do(self, read: Sighted, order: Use, last: Use, forecast: Forecast) -> bool:
        age, rest = read.world.tick - self._tick, forecast.ticks // _FORECAST_TICKS_A_TICK
        if order == last:
            return age == 0 or (0 < age < max(rest, _REFRESH_TICKS) and not read.view.waits)
        # Only the pointer has moved, as it may on every picture.
        is_near = replace(order, point=last.point, direction=last.direction) == last
        due = self._seconds + rest * read.world.dt
        return is_near and age >= 0 and clock_of(read.world).since(self._tick, due) < due


def tooltip(
    read: Sighted,
    row: Row,
    target: Target | None,
    foresee: Callable[[Use], Forecast] | None = None,
) -> Tooltip:
    """`foresee` may give a forecast that it has kept."""
    target = row.target if target is None else target
    if target is None and row.aim != "actor" and row.is_ready:
        target = next(iter(targets_for(read, row)), None)
    price, why, forecast = row.price, row.why, None
    if not row.lacks and (target is not None or row.aim == "none"):
        refusal, price = refusal_at(read, row, target), price_at(read, row, target)
        why = "" if refusal is None else refusal.words
        if not why:
            forecast = (foresee or read.view.forecast)(order_for(read, row, target))
    times = tuple(_times(read, row))
    lines = _lines(read, row, price, forecast) if forecast else ()
    return Tooltip(row.label, row.text, price, times, target, not why, why, forecast, lines)


def _times(read: Sighted, row: Row) -> Iterator[str]:
    own = read.definition(row.ability)
    for time in own.times:
        if time.clause in _STAGES and not time.effect and time.ticks:
            yield f"{words.seconds(time.ticks)} {_STAGES[time.clause]}"
    cooldown = read.catalog.definitions[own.cooldown]
    if cooldown.counts and not cooldown.lasts & 1:
        is_turns = (cooldown.counts, cooldown.counts_scope) == (
            Happening.TurnEnded,
            Scope.OF_HOLDER,
        )
        what = "turns" if is_turns else read.catalog.events[cooldown.counts]
        yield f"{words.counted((cooldown.lasts >> 1) / SCALE, what)} cooldown"
    if row.reach:
        yield f"reach {row.reach:g}"


def _lines(read: Sighted, row: Row, price: dict[str, Num], forecast: Forecast) -> tuple[str, ...]:
    """A line for each actor that it would change, without the price."""
    changes = {(each.actor, each.pool): each.amount for each in forecast.changes}
    was_paid = any(each.kind == "Commit" for each in forecast.entries)
    for pool, cost in price.items() if was_paid else ():
        changes[row.caster, pool] = changes.get((row.caster, pool), -cost) + cost
    told: dict[Entity, dict[str, None]] = {}
    for (actor, pool), change in changes.items():
        if change:
            sign = "+" if change > 0 else "-"
            told.setdefault(actor, {})[f"{sign}{words.amount(abs(change))} {pool}"] = None
    for entry in forecast.entries:
        if entry.subject and not entry.prevented:
            if entry.kind == "Applied" and "." not in entry.name:
                stacks = f" \u00d7{words.amount(entry.amount)}" if entry.amount > 1 else ""
                told.setdefault(entry.subject, {})[read.view.about(entry.name).title + stacks] = (
                    None
                )
            elif entry.kind == "Destroyed" and entry.subject in told:
                told[entry.subject]["destroyed"] = None
    # Those that it would only make have no name for the player yet.
    actors = [actor for actor in told if read.sees(actor)]
    lines = [f"{_title(read, each)}: {', '.join(told[each])}" for each in actors[:LINES_MAX]]
    if len(actors) > LINES_MAX:
        lines[-1] = f"and {len(actors) - LINES_MAX + 1} more"
    return (*lines, *["By chance: it may go otherwise."] * (forecast.by_chance and bool(lines)))


def _title(read: Sighted, actor: Entity) -> str:
    return read.view.about(read.view.archetype(actor)).title

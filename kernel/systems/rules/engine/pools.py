"""The steps that change pools."""

from tickwork.content.rules.catalog import Happening, Refused
from tickwork.content.rules.operations import Op
from tickwork.kernel.systems.rules.engine.calling import refuse
from tickwork.kernel.systems.rules.engine.compiled import inner, op
from tickwork.kernel.systems.rules.engine.events import allowed, is_tagged, note
from tickwork.kernel.systems.rules.engine.layout import Tables
from tickwork.kernel.systems.rules.engine.numbers import subtract
from tickwork.kernel.systems.rules.engine.reading import amount_at, definition_of, find, most_at
from tickwork.kernel.systems.rules.rows import PREVENTED


@inner
def _is_warded(m: Tables, event: int) -> bool:
    damage = m.events[event]
    instance = m.actors[find(m, damage.subject)].first if damage.tags | damage.carried else 0
    while instance:
        definition = definition_of(m, instance)
        for place in range(definition.immune, definition.immune_end):
            if m.numbers[place] > 0 and is_tagged(m, event, m.numbers[place]):
                return refuse(m, Refused.Immune, m.instances[instance].definition) == 0
        instance = m.instances[instance].next
    return False


@inner
def _shift(m: Tables, kind: int, source: int, actor: int, pool: int, amount: int, tags: int) -> int:
    """The event's amount ends as how much really moved."""
    if not find(m, actor):
        return refuse(m, Refused.Gone, 0)
    if amount == 0 or (amount < 0 and kind != Happening.Changed):
        return 0
    row = note(m, kind, actor, source, pool, amount, tags)
    event, sign = m.events[row], -1 if kind == Happening.Damage else 1
    if kind == Happening.Damage and m.has_immunities and _is_warded(m, row):
        event.flags |= PREVENTED
    if event.flags & PREVENTED or not allowed(m, row):
        return 0
    holder = find(m, event.subject)
    change = event.amount if kind == Happening.Changed else sign * max(event.amount, 0)
    most, place = most_at(m, holder, pool) if holder else 0, holder * len(m.pools) + pool
    had = min(m.amounts[place], most)
    change = min(max(change, -had), most - had)
    m.amounts[place], event.amount = had + change, sign * change
    if had > 0 and had + change == 0:
        before, m.event = m.event, row
        note(m, Happening.Depleted, event.subject, source, pool, event.amount, tags)
        m.event = before
    return event.amount


@op(Op.DEAL, merged=True)
def _deal(m: Tables, source: int, target: int, pool: int, amount: int, tags: int) -> int:
    return _shift(m, Happening.Damage, source, target, pool, amount, tags)


@op(Op.HEAL, merged=True)
def _heal(m: Tables, source: int, target: int, pool: int, amount: int, tags: int) -> int:
    return _shift(m, Happening.Heal, source, target, pool, amount, tags)


@op(Op.CHANGE_POOL)
def change_pool(m: Tables, source: int, actor: int, pool: int, change: int) -> int:
    """A full pool that gains, or an empty one that loses, journals nothing."""
    row = find(m, actor)
    had = amount_at(m, row, pool)
    if row and had == (most_at(m, row, pool) if change > 0 else 0):
        return 0
    return _shift(m, Happening.Changed, source, actor, pool, change, 0)


@op(Op.SET_POOL)
def _set_pool(m: Tables, source: int, actor: int, pool: int, amount: int) -> int:
    change = subtract(m, max(amount, 0), amount_at(m, find(m, actor), pool))
    return change_pool(m, source, actor, pool, change)

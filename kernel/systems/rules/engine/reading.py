"""Reading actors: their marks, stats, pools, links and sides."""

from tickwork.content.rules.catalog import ABSENT, Change
from tickwork.content.rules.operations import FOREVER, Op
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.systems.rules.engine.calling import admits, spend, value
from tickwork.kernel.systems.rules.engine.compiled import inline, inner, op
from tickwork.kernel.systems.rules.engine.heap import grow, item, last_words, length_of, new_list
from tickwork.kernel.systems.rules.engine.layout import Tables
from tickwork.kernel.systems.rules.engine.numbers import add, multiply
from tickwork.kernel.systems.rules.rows import ALIVE, SHOWN_TO_ALL
from tickwork.messages.num import SCALE


@inline
def bucket_of(m: Tables, actor: int) -> int:
    return actor & SLOT_MASK & len(m.by_id) - 1


@op(Op.ROW_OF)
def find(m: Tables, actor: int) -> int:
    row = m.by_id[bucket_of(m, actor)]
    while row and m.actors[row].id != actor:
        row = m.actors[row].next_by_id
    return row


@inline
def definition_of(m: Tables, instance: int):  # type: ignore[no-untyped-def]
    return m.definitions[m.instances[instance].definition]


@inline
def bearer_of(m: Tables, instance: int):  # type: ignore[no-untyped-def]
    return m.actors[m.instances[instance].holder]


@op(Op.IS_UNDER, merged=True)
def is_under(m: Tables, given: int, mark: int) -> bool:
    return mark <= given < (m.tags[mark].end if 0 < mark < len(m.tags) else mark + 1)


@inner
def is_marked(m: Tables, definition: int, mark: int) -> bool:
    place, end = m.definitions[definition].marks, m.definitions[definition].marks_end
    while place < end and not is_under(m, m.numbers[place], mark):
        place += 1
    return place < end or mark == 0


@inner
def next_marked(m: Tables, instance: int, mark: int) -> int:
    """This one, or the first after it among its bearer's, that has the mark."""
    while instance:
        held = m.instances[instance]
        if held.traits and is_marked(m, held.definition, mark):
            break
        instance = held.next
    return instance


@inner
def names_any(m: Tables, start: int, end: int, definition: int) -> bool:
    """Whether the definition has one of those marks."""
    while start < end and not is_marked(m, definition, m.numbers[start]):
        start += 1
    return start < end


@inline
def bears(m: Tables, row: int, mark: int) -> bool:
    return mark == 0 or next_marked(m, m.actors[row].first, mark) != 0


@op(Op.HAS)
def _has(m: Tables, actor: int, mark: int) -> bool:
    row = find(m, actor)
    return row != 0 and bears(m, row, mark)


@op(Op.STACKS)
def _stacks(m: Tables, actor: int, mark: int) -> int:
    instance, total = next_marked(m, m.actors[find(m, actor)].first, mark), 0
    while instance:
        total = add(m, total, m.instances[instance].stacks)
        instance = next_marked(m, m.instances[instance].next, mark)
    return total


@op(Op.EXISTS, merged=True)
def _exists(m: Tables, actor: int) -> bool:
    return find(m, actor) != 0


@inner
def _changed(m: Tables, total: int, changes: int) -> int:
    """`changes` has a `Change` and its amount in turn."""
    for change in range(Change.MULTIPLY.value, Change.AT_MOST.value + 1):
        for place in range(length_of(m, changes) // 2):
            if item(m, changes, 2 * place) == change:
                amount = item(m, changes, 2 * place + 1)
                if change == Change.MULTIPLY:
                    total = multiply(m, total, amount)
                elif change == Change.SET:
                    total = amount
                else:
                    total = max(total, amount) if change == Change.AT_LEAST else min(total, amount)
    return total


@inner
def stat_at(m: Tables, row: int, stat: int) -> int:
    actor, changes = m.actors[row], new_list(m, 0)
    total = value(m, m.numbers[m.definitions[actor.definition].bases + stat], actor.kit)
    instance, bit = actor.first, 1 << stat % 63
    while instance:
        definition = definition_of(m, instance)
        if definition.stats & bit:
            for place in range(definition.modifiers, definition.modifiers_end):
                modifier = m.modifiers[place]
                if modifier.stat == stat and admits(m, modifier.when, instance, 0):
                    amount = value(m, modifier.amount, instance)
                    if modifier.change == Change.ADD:
                        total = add(m, total, amount)
                    else:
                        grow(m, changes, modifier.change)
                        grow(m, changes, amount)
        instance = m.instances[instance].next
    if length_of(m, changes):
        total = _changed(m, total, changes)
    m.heap_top, bounds = changes, m.stats[stat]
    if bounds.least != ABSENT:
        total = max(total, value(m, bounds.least, actor.kit))
    return total if bounds.most == ABSENT else min(total, value(m, bounds.most, actor.kit))


@op(Op.STAT)
def _stat(m: Tables, actor: int, stat: int) -> int:
    row = find(m, actor)
    return stat_at(m, row, stat) if row else 0


@inner
def most_at(m: Tables, row: int, pool: int) -> int:
    most = m.pools[pool].most
    return FOREVER if most == ABSENT else max(value(m, most, m.actors[row].kit), 0)


@inner
def amount_at(m: Tables, row: int, pool: int) -> int:
    """A maximum can fall with no step taken, so what is stored may be above it."""
    stored = m.amounts[row * len(m.pools) + pool]
    return min(stored, most_at(m, row, pool)) if stored else 0


@op(Op.POOL)
def _pool(m: Tables, actor: int, pool: int) -> int:
    return amount_at(m, find(m, actor), pool)


@op(Op.POOL_MAX)
def _pool_max(m: Tables, actor: int, pool: int) -> int:
    row = find(m, actor)
    return most_at(m, row, pool) if row else 0


@inner
def linked(m: Tables, row: int, link: int) -> int:
    """The row that it points at."""
    return find(m, m.links[row * len(m.is_global) + link])


@op(Op.LINK)
def _link(m: Tables, actor: int, link: int) -> int:
    return m.actors[linked(m, find(m, actor), link)].id


@inner
def side_at(m: Tables, row: int) -> int:
    return linked(m, row, m.allegiance) or row


@op(Op.SIDE)
def _side(m: Tables, actor: int) -> int:
    return m.actors[side_at(m, find(m, actor))].id


@op(Op.FOE)
def _foe(m: Tables, a: int, b: int) -> bool:
    first, second = side_at(m, find(m, a)), side_at(m, find(m, b))
    return (first != 0) & (second != 0) & (first != second)


@op(Op.ALLY)
def _ally(m: Tables, a: int, b: int) -> bool:
    first = side_at(m, find(m, a))
    return first != 0 and first == side_at(m, find(m, b))


@op(Op.PLAYER)
def _player(m: Tables, actor: int) -> int:
    row = find(m, actor)
    own = m.actors[row].player
    return own if own >= 0 else m.actors[side_at(m, row)].player


@op(Op.SEATED)
def _seated(m: Tables, player: int) -> int:
    for row in range(1, m.actors_end):
        if m.actors[row].life and m.actors[row].player == player >= 0:
            return m.actors[row].id
    return 0


@op(Op.KEEPER)
def _keeper(m: Tables, actor: int) -> int:
    return m.actors[find(m, m.actors[find(m, actor)].keeper)].id


@inner
def is_secret(m: Tables, row: int) -> bool:
    """Whether it, or what keeps it, is hidden or lies in a pile that is not shown to all."""
    while row:
        spend(m, 1)
        actor = m.actors[row]
        if m.definitions[actor.definition].hidden or m.piles[actor.pile].shown_to != SHOWN_TO_ALL:
            return True
        row = find(m, actor.keeper)
    return False


@op(Op.PILE_OF)
def _pile_of(m: Tables, actor: int) -> int:
    return m.actors[find(m, actor)].pile


@op(Op.ALL)
def all_marked(m: Tables, mark: int, with_items: int) -> int:
    """The world's own actor is in no set, and nor is one whose `Destroyed` is yet to be heard."""
    found = new_list(m, 0)
    for row in range(2, m.actors_end):
        actor = m.actors[row]
        if actor.life == ALIVE and (with_items or not actor.keeper) and bears(m, row, mark):
            grow(m, found, actor.id)
    spend(m, m.population // 4)
    return found


@op(Op.PILE)
def pile_items(m: Tables, keeper: int, pile: int) -> int:
    row, found = m.actors[find(m, keeper)].first_item, new_list(m, 0)
    while row:
        if m.actors[row].pile == pile and m.actors[row].life == ALIVE:
            grow(m, found, m.actors[row].order)
            grow(m, found, m.actors[row].id)
        row = m.actors[row].next_item
    spend(m, length_of(m, found))
    return last_words(m, found, 2)


@op(Op.WORLD, merged=True)
def _world(m: Tables) -> int:
    return m.world


@op(Op.NOW, merged=True)
def _now(m: Tables) -> int:
    return m.now * SCALE


@op(Op.CURRENT)
def _current(m: Tables) -> int:
    return m.actors[find(m, m.current)].id

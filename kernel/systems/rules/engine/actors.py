"""Making actors, linking them, keeping them in piles, and taking them away."""

from tickwork.content.rules.catalog import ABSENT, WORLD, Happening, Kind, Refused, Stop
from tickwork.content.rules.operations import FOREVER, USUAL, Op
from tickwork.kernel.systems.rules.engine.calling import ask, fail, refuse, spend, steps, value
from tickwork.kernel.systems.rules.engine.compiled import inner, op
from tickwork.kernel.systems.rules.engine.effects import apply, begin_effect
from tickwork.kernel.systems.rules.engine.ending import conclude, doom, drop_order, end
from tickwork.kernel.systems.rules.engine.events import allowed, note
from tickwork.kernel.systems.rules.engine.heap import item, length_of
from tickwork.kernel.systems.rules.engine.instances import (
    attach,
    fill,
    new_instance,
    next_serial,
    usual_length,
)
from tickwork.kernel.systems.rules.engine.layout import BY_ANYONE, Tables
from tickwork.kernel.systems.rules.engine.plane import (
    along,
    lift,
    put_at,
    spot_of,
    wake_all,
    wake_near,
)
from tickwork.kernel.systems.rules.engine.reading import (
    amount_at,
    bucket_of,
    definition_of,
    find,
)
from tickwork.kernel.systems.rules.engine.schedule import rouse
from tickwork.kernel.systems.rules.rows import ACTIVE, ALIVE, GONE, LEAVING, Asked, Fault
from tickwork.messages.num import SCALE


@inner
def enrol(m: Tables, row: int, entity: int) -> None:
    """Give the row an actor that bears nothing and stands nowhere."""
    actor, bucket = m.actors[row], bucket_of(m, entity)
    actor.id, actor.life, actor.next_by_id, m.by_id[bucket] = entity, ALIVE, m.by_id[bucket], row
    actor.first = actor.last = actor.kit = actor.slot = actor.held = 0
    actor.first_item = actor.next_item = actor.is_linked = actor.visit = 0
    m.population += 1


@op(Op.SET_LINK)
def set_link(m: Tables, actor: int, link: int, to: int) -> int:
    row, target = find(m, actor), find(m, to)
    if not row or (to and not target):
        return refuse(m, Refused.Gone, 0)
    m.links[row * len(m.is_global) + link], m.actors[target].is_linked = to, 1
    wake_near(m, row)
    return 1


@op(Op.SEAT)
def _seat(m: Tables, actor: int, player: int) -> int:
    row = find(m, actor)
    if not row:
        return refuse(m, Refused.Gone, 0)
    m.actors[row].player = player - player % SCALE if player >= 0 else -SCALE
    return 1


@inner
def _leave_pile(m: Tables, row: int) -> None:
    actor = m.actors[row]
    keeper = m.actors[find(m, actor.keeper)]
    each, before, gave = keeper.first_item, 0, m.piles[actor.pile].grants
    while each and each != row:
        before, each = each, m.actors[each].next_item
    if before:
        m.actors[before].next_item = actor.next_item
    elif each:
        keeper.first_item = actor.next_item
    rouse(m, row)
    actor.keeper = actor.pile = actor.order = actor.next_item = 0
    definition, instance = m.definitions[actor.definition], keeper.first if gave else 0
    while instance:
        held = m.instances[instance]
        for place in range(definition.gives, definition.gives_end):
            if held.traits and held.source == actor.id and held.definition == m.numbers[place]:
                end(m, instance, m.event)
        instance = held.next


@op(Op.GIVE)
def give(m: Tables, effect: int, keeper: int, giver: int) -> int:
    row = find(m, keeper)
    if row:
        given = new_instance(m, effect, row, giver)
        fill(m, given, 0, BY_ANYONE)
        begin_effect(m, given, FOREVER, 0, 0)
    return row


@inner
def _enter_pile(m: Tables, row: int, keeper: int, pile: int, is_top: int) -> None:
    actor, holder = m.actors[row], m.actors[keeper]
    lift(m, row)
    rouse(m, row)
    actor.keeper, actor.pile, actor.order = holder.id, pile, next_serial(m) * (1 - 2 * is_top)
    actor.next_item, holder.first_item = holder.first_item, row
    definition, order = m.definitions[actor.definition], actor.order
    for place in range(definition.gives, definition.gives_end * m.piles[pile].grants):
        if actor.order == order:  # or what it gave has moved it on
            give(m, m.numbers[place], holder.id, actor.id)


@inner
def _may_keep(m: Tables, keeper: int, row: int) -> bool:
    if not 0 < m.actors[keeper].life < LEAVING:
        return refuse(m, Refused.Gone, 0) != 0
    while keeper and keeper != row:
        spend(m, 1)
        keeper = find(m, m.actors[keeper].keeper)
    return keeper == 0 or refuse(m, Refused.InsideItself, 0) != 0


@op(Op.MOVE)
def _move(m: Tables, actor: int, keeper: int, pile: int, is_top: int) -> bool:
    row, holder, before = find(m, actor), find(m, keeper), m.event
    if row <= 1 or m.actors[row].life == LEAVING:
        return refuse(m, Refused.Gone, 0) != 0
    if keeper and not _may_keep(m, holder, row):
        return False
    event = note(m, Happening.Moved, actor, keeper, pile if keeper else 0, 0, 0)
    if not allowed(m, event):
        return False
    m.event = event
    while m.actors[row].keeper:
        spend(m, 1)
        _leave_pile(m, row)
    if keeper and _may_keep(m, holder, row):
        _enter_pile(m, row, holder, pile, is_top)
    m.event = before
    return True


@inner
def _start_pools(m: Tables, row: int) -> None:
    """One that starts full is FOREVER until its first effects have set its maximum."""
    actor, start = m.actors[row], row * len(m.pools)
    for pool in range(len(m.pools)):
        m.amounts[start + pool] = FOREVER if pool and m.pools[pool].most != ABSENT else 0
    for pool in range(1, len(m.pools)):
        formula = m.numbers[m.definitions[actor.definition].starts + pool]
        if formula != ABSENT:
            m.amounts[start + pool] = max(value(m, formula, actor.kit), 0)


@inner
def _new_actor(m: Tables, archetype: int, entity: int) -> int:
    row = m.actors_end
    if row >= m.actors_limit:
        fail(m, Fault.ROOM)
    m.asked[0] = archetype
    enrol(m, row, entity or ask(m, Asked.SPAWN))
    m.actors_end, actor = row + 1, m.actors[row]
    actor.definition, actor.player = archetype, -SCALE
    actor.x = actor.y = actor.from_x = actor.from_y = actor.placed = 0
    actor.keeper = actor.pile = actor.order = actor.count = 0
    for link in range(len(m.is_global)):
        m.links[row * len(m.is_global) + link] = 0
    for pool in range(len(m.pools)):
        m.amounts[row * len(m.pools) + pool] = 0
    m.world = m.world or actor.id
    return row


@op(Op.CREATE)
def create(
    m: Tables, source: int, archetype: int, place: int, links: int, given: int, keeper: int,
    pile: int, entity: int,
) -> int:  # fmt: skip
    holder, definition, before = find(m, keeper), m.definitions[archetype], m.event
    if find(m, entity):
        return refuse(m, Refused.IdTaken, 0)
    if keeper and not _may_keep(m, holder, 0):
        return 0
    row = _new_actor(m, archetype, entity)
    actor, (_, x, y, is_placed) = m.actors[row], spot_of(m, place)
    for pair in range(length_of(m, links) // 2):
        set_link(
            m,
            actor.id,
            item(m, links, 2 * pair),
            m.actors[find(m, item(m, links, 2 * pair + 1))].id,
        )
    if is_placed and not keeper:
        put_at(m, row, x, y, 0)
    m.event = event = note(m, Happening.Created, actor.id, source, -archetype, 0, 0)
    actor.kit = kit = new_instance(m, archetype, row, source)
    fill(m, kit, given, BY_ANYONE)
    attach(m, kit, usual_length(m, archetype, kit), definition.counts, definition.counts_scope)
    _start_pools(m, row)
    for each in range(definition.effects, definition.effects_end):
        apply(m, actor.id, actor.id, m.numbers[each], SCALE, USUAL, 0, 0, 0)
    for pool in range(len(m.pools)):
        m.amounts[row * len(m.pools) + pool] = amount_at(m, row, pool)
    m.events[event].serial = m.serial
    if keeper and not actor.keeper and _may_keep(m, holder, row):
        _enter_pile(m, row, holder, pile, 0)
    steps(m, definition.on_start, kit, event, 0)
    m.event = before
    return actor.id


@op(Op.BEGIN)
def _begin(m: Tables) -> int:
    return m.world or create(m, 0, WORLD, 0, 0, 0, 0, 0, 0)


@inner
def strike_off(m: Tables, row: int) -> None:
    """No lookup finds it any more."""
    actor = m.actors[row]
    lift(m, row)
    each, before = m.by_id[bucket_of(m, actor.id)], 0
    while each != row:
        before, each = each, m.actors[each].next_by_id
    if before:
        m.actors[before].next_by_id = actor.next_by_id
    else:
        m.by_id[bucket_of(m, actor.id)] = actor.next_by_id
    actor.life, m.population = GONE, m.population - 1
    if actor.is_linked:
        wake_all(m)


@inner
def take_away(m: Tables, row: int) -> None:
    """With all that it bears, and then the items that it keeps."""
    actor = m.actors[row]
    actor.life = LEAVING
    drop_order(m, row)
    while m.instances[actor.kit].next:
        instance = m.instances[actor.kit].next
        if m.instances[instance].traits & ACTIVE:
            is_flight = definition_of(m, instance).kind == Kind.FLIGHT
            conclude(m, instance, Stop.Missed if is_flight else Stop.CasterGone)
        else:
            end(m, instance, m.event)
    if actor.kit:
        end(m, actor.kit, m.event)
    if actor.keeper:
        _leave_pile(m, row)
    # They are linked in no set order, so the oldest is looked for.
    for each in range(2, m.actors_end if actor.first_item else 0):
        if m.actors[each].keeper == actor.id and m.actors[each].life == ALIVE:
            doom(m, 0, each, True)
    strike_off(m, row)
    m.gone[m.gone_end], m.gone_end = actor.id, m.gone_end + 1


@op(Op.REQUEST)
def _request(m: Tables, source: int, target: int, command: int, amount: int) -> int:
    if not find(m, target):
        return refuse(m, Refused.Gone, 0)
    row = note(m, Happening.Request, target, source, command, amount, 0)
    if not allowed(m, row):
        return 0
    event, before, m.event = m.events[row], m.event, row
    if m.own_commands[command]:
        m.asked[0], m.asked[1], m.asked[2], m.asked[3] = (
            command,
            source,
            event.subject,
            event.amount,
        )
        ask(m, Asked.COMMAND)
    elif command == m.push:
        _, from_x, from_y, has_source = spot_of(m, source)
        _, x, y, is_placed = spot_of(m, event.subject)
        if has_source and is_placed:
            x, y = along(m, x, y, x - from_x, y - from_y, event.amount)
            put_at(m, find(m, event.subject), x, y, 1)
    m.event = before
    return 1

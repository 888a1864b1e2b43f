"""Whether an ability can be used. Nothing here changes the state."""

from tickwork.content.rules.catalog import ABSENT, Aim, Cell, Kind, Refused
from tickwork.content.rules.operations import FREE, UNGRANTED, Op, Role
from tickwork.kernel.systems.rules.engine.calling import admits, refuse, value
from tickwork.kernel.systems.rules.engine.clocks import ticks_left
from tickwork.kernel.systems.rules.engine.compiled import inner, op
from tickwork.kernel.systems.rules.engine.events import carried_by, cell, set_cell
from tickwork.kernel.systems.rules.engine.heap import (
    append,
    contains,
    first,
    item,
    length_of,
    new_list,
    point,
)
from tickwork.kernel.systems.rules.engine.instances import (
    add_member,
    default_variables,
    discard,
    give_variables,
    members_of,
    new_instance,
    target_of,
)
from tickwork.kernel.systems.rules.engine.layout import BY_ANYONE, BY_ORDER, Tables
from tickwork.kernel.systems.rules.engine.numbers import add
from tickwork.kernel.systems.rules.engine.plane import NONE, along, distance, spot_of
from tickwork.kernel.systems.rules.engine.reading import (
    amount_at,
    bearer_of,
    bears,
    definition_of,
    find,
    names_any,
)
from tickwork.kernel.systems.rules.rows import ALIVE, DYING
from tickwork.messages.num import SCALE


@inner
def granting(m: Tables, row: int, ability: int, number: int) -> int:
    """The instance of that number, or with 0 the oldest, that grants it to the actor."""
    instance = m.actors[row].first
    while instance:
        definition = definition_of(m, instance)
        for place in range(definition.grants, definition.grants_end):
            if m.numbers[place] == ability and number in (0, m.instances[instance].number):
                return instance
        instance = m.instances[instance].next
    return 0


@inner
def holding(m: Tables, row: int, ability: int) -> int:
    """The instance that holds the actor's orders for it."""
    instance = m.actors[row].first
    while instance:
        definition = definition_of(m, instance)
        if names_any(m, definition.holds, definition.holds_end, ability):
            break
        instance = m.instances[instance].next
    return instance


@inner
def is_ready(m: Tables, row: int, ability: int, flags: int, is_held: bool) -> bool:
    """An order that will be held need not wait for the caster to be free."""
    definition, running = m.definitions[ability], m.actors[row].slot
    if running and not (definition.instant or flags & FREE or is_held):
        return refuse(m, Refused.Busy, definition_of(m, running).ability) != 0
    instance, cooling = m.actors[row].first, 0
    while instance:
        other, held = m.instances[instance].definition, definition_of(m, instance)
        may_block = held.blocks < held.blocks_end and not is_held
        if may_block and names_any(m, held.blocks, held.blocks_end, ability):
            return refuse(m, Refused.Blocked, other) != 0
        if other == definition.cooldown and not flags & FREE:
            cooling = instance
        instance = m.instances[instance].next
    if cooling:
        needed = ticks_left(m, cooling)
        refuse(m, Refused.Cooldown, definition.cooldown)
        m.needed = needed
    return not cooling


@inner
def _take_aim(m: Tables, activation: int, targets: int, place: int) -> bool:
    definition, count = definition_of(m, activation), length_of(m, targets)
    if count > (definition.targets_max if definition.aim else 0):
        return refuse(m, Refused.TooManyTargets, 0) != 0
    if definition.aim == Aim.ACTOR:
        set_cell(m, activation, Cell.TARGET, first(m, targets))
        for each in range(1, count):
            if contains(m, members_of(m, activation, Role.TARGETS), item(m, targets, each)):
                return refuse(m, Refused.TooManyTargets, 0) != 0
            add_member(m, activation, Role.TARGETS, item(m, targets, each))
        return count > 0 or refuse(m, Refused.NoTarget, 0) != 0
    if definition.aim == Aim.NONE:
        return True
    # An actor stands for its place, or for the way to it.
    actor, x, y, is_placed = spot_of(m, place or first(m, targets))
    if definition.aim == Aim.DIRECTION:
        caster = bearer_of(m, activation)
        dx, dy = (x - caster.x, y - caster.y) if actor else (x, y)
        x, y = along(m, 0, 0, dx, dy, SCALE)
        is_placed = int(is_placed != 0 and x | y != 0)
    set_cell(m, activation, Cell.AIM_X, x)
    set_cell(m, activation, Cell.AIM_Y, y)
    return is_placed != 0 or refuse(m, Refused.NoTarget, 0) != 0


@inner
def drafted(
    m: Tables, row: int, ability: int, targets: int, place: int, x: int, given: int, grant: int,
    flags: int,
) -> int:  # fmt: skip
    """A record of the activation, with any refusal of its aim or its properties in `m.refusal`."""
    caster, giver = m.actors[row], BY_ANYONE if flags & UNGRANTED else BY_ORDER
    made = new_instance(m, ability, row, caster.id)
    source = m.instances[grant].source
    is_items = grant != caster.kit and m.actors[find(m, source)].keeper == caster.id
    set_cell(m, made, Cell.ORIGIN, caster.id)
    set_cell(m, made, Cell.X, x)
    set_cell(m, made, Cell.ITEM, source if is_items else caster.id)
    set_cell(m, made, Cell.CARRIED, carried_by(m, 0))
    set_cell(m, made, Cell.FLAGS, flags)
    m.refusal = 0
    if x < 0 or (x and not m.definitions[ability].takes_x):
        refuse(m, Refused.BadProperty, 0)
    elif give_variables(m, made, given, giver):
        _take_aim(m, made, targets, place)
    refusal, detail = m.refusal, m.detail
    if default_variables(m, made, given, giver, False) or refusal:
        m.refusal, m.detail = refusal, detail
    return made


@inner
def _suits(m: Tables, activation: int, target: int) -> bool:
    definition = definition_of(m, activation)
    search, row = m.searches[definition.target], find(m, max(target, 0))
    if target > 0 and not row:
        return refuse(m, Refused.Gone, 0) != 0
    if (row and not bears(m, row, search.mark)) or not admits(m, search.where, activation, target):
        return refuse(m, Refused.BadTarget, definition.target_text) != 0
    if search.reach != ABSENT and definition.aim != Aim.DIRECTION:
        reach = value(m, search.reach, activation)
        apart = distance(m, m.instances[activation].source, target)
        if apart > reach:
            refuse(m, Refused.OutOfReach, 0)
            m.needed, m.had = apart, reach
            return False
    return True


@inner
def price(m: Tables, activation: int) -> int:
    """A list of a pool and an amount in turn, with each pool once."""
    definition = definition_of(m, activation)
    prices = new_list(m, 2 * (definition.costs_end - definition.costs))
    is_paid = not cell(m, activation, Cell.FLAGS) & FREE
    for place in range(definition.costs, definition.costs_end * is_paid):
        pool, pair = m.costs[place].pool, 0
        amount = max(value(m, m.costs[place].amount, activation), 0)
        while pair < length_of(m, prices) and item(m, prices, pair) != pool:
            pair += 2
        if pair == length_of(m, prices):
            append(m, append(m, prices, pool), 0)
        m.heap[prices + pair + 2] = add(m, m.heap[prices + pair + 2], amount)
    return prices


@inner
def affords(m: Tables, activation: int, prices: int) -> bool:
    for pair in range(length_of(m, prices) // 2):
        pool, needed = item(m, prices, 2 * pair), item(m, prices, 2 * pair + 1)
        had = amount_at(m, m.instances[activation].holder, pool)
        if had < needed:
            refuse(m, Refused.Unaffordable, pool)
            m.needed, m.had = needed, had
            return False
    return True


@inner
def passes(m: Tables, activation: int) -> bool:
    """Its targets, its requirements and its price."""
    definition, targets = definition_of(m, activation), members_of(m, activation, Role.TARGETS)
    for place in range(length_of(m, targets)):
        if not _suits(m, activation, item(m, targets, place)):
            return False
    if definition.aim > Aim.ACTOR and not _suits(m, activation, target_of(m, activation)):
        return False
    for place in range(definition.requirements, definition.requirements_end):
        if not value(m, m.requirements[place].test, activation):
            return refuse(m, Refused.Requirement, m.requirements[place].text) != 0
    return affords(m, activation, price(m, activation))


@inner
def _is_offered(m: Tables, grant: int, targets: int) -> bool:
    options = (
        members_of(m, grant, Role.OPTIONS) if definition_of(m, grant).kind == Kind.CHOICE else 0
    )
    for place in range(length_of(m, targets) if length_of(m, options) else 0):
        if not contains(m, options, item(m, targets, place)):
            return refuse(m, Refused.NoChoice, 0) != 0
    return True


@inner
def checked(
    m: Tables, caster: int, ability: int, targets: int, place: int, x: int, given: int,
    number: int, count: int, flags: int,
) -> int:  # fmt: skip
    """A record of the activation, or 0 and a refusal."""
    row, is_order = find(m, caster), not flags & UNGRANTED
    if m.actors[row].life != ALIVE and (is_order or m.actors[row].life != DYING):
        return refuse(m, Refused.Gone, 0)
    grant = granting(m, row, ability, number) if is_order else 0
    if is_order and (not grant or m.actors[row].keeper):
        return refuse(m, Refused.NotGranted, 0)
    if count and count <= m.actors[row].count:
        return refuse(m, Refused.IdTaken, 0)
    hold = holding(m, row, ability) if is_order else 0
    if not (is_ready(m, row, ability, flags, hold != 0) and _is_offered(m, grant, targets)):
        return 0
    made = drafted(m, row, ability, targets, place, x, given, grant, flags)
    if m.refusal or not passes(m, made):
        discard(m, made)
        return 0
    set_cell(m, made, Cell.HELD_BY, m.instances[hold].number)
    return made


@op(Op.CHECK)
def _check(
    m: Tables, caster: int, ability: int, targets: int, place: int, x: int, given: int,
    number: int, count: int, flags: int, tags: int,
) -> bool:  # fmt: skip
    members = m.members_end
    made = checked(m, caster, ability, targets, place, x, given, number, count, flags)
    if made:
        discard(m, made)
    m.members_end = members
    return made != 0


@inner
def aimed(m: Tables, caster: int, ability: int, place: int) -> tuple[int, int]:
    """The targets and the point of an activation that content aims at a place."""
    aim = m.definitions[ability].aim
    if place > 0 and aim:
        return append(m, new_list(m, 1), place), NONE
    if place and aim == Aim.DIRECTION:
        start, goal = spot_of(m, caster), spot_of(m, place)
        place = point(m, goal[1] - start[1], goal[2] - start[2])
    return NONE, place


@op(Op.CAN)
def _can(m: Tables, caster: int, ability: int, place: int) -> bool:
    refusal, detail = m.refusal, m.detail
    targets, place = aimed(m, caster, ability, place)
    can = _check(m, caster, ability, targets, place, 0, 0, 0, 0, UNGRANTED, 0)
    m.refusal, m.detail = refusal, detail
    return can


@op(Op.PRICE)
def _price(
    m: Tables, caster: int, ability: int, targets: int, place: int, x: int, given: int, number: int
) -> int:
    """It is priced even if it would be refused."""
    row, members = find(m, caster), m.members_end
    if not row:
        return refuse(m, Refused.Gone, 0)
    made = drafted(m, row, ability, targets, place, x, given, granting(m, row, ability, number), 0)
    prices = price(m, made)
    discard(m, made)
    m.members_end, m.refusal = members, 0
    return prices

"""One tick: the clocks run, and then come beats, endings and flights, then areas, then autos."""

from tickwork.content.rules.catalog import ABSENT, Happening, Kind, Stop
from tickwork.content.rules.operations import FAR, UNGRANTED, Op, Role
from tickwork.kernel.systems.rules.engine.activations import (
    activate,
    has_lost_targets,
    note_charge,
)
from tickwork.kernel.systems.rules.engine.calling import admits, run_keeping, spend, steps, value
from tickwork.kernel.systems.rules.engine.checks import aimed, is_ready
from tickwork.kernel.systems.rules.engine.clocks import is_any_running, rate_of
from tickwork.kernel.systems.rules.engine.compiled import inline, inner, op
from tickwork.kernel.systems.rules.engine.ending import conclude, tell_area
from tickwork.kernel.systems.rules.engine.events import allowed, announce, cell, set_cell
from tickwork.kernel.systems.rules.engine.flights import fly
from tickwork.kernel.systems.rules.engine.heap import (
    append,
    in_order,
    item,
    least_pair,
    length_of,
    new_list,
)
from tickwork.kernel.systems.rules.engine.instances import (
    add_member,
    drop_members,
    members_of,
    period_of,
)
from tickwork.kernel.systems.rules.engine.layout import Tables
from tickwork.kernel.systems.rules.engine.packing import drop_old_events
from tickwork.kernel.systems.rules.engine.plane import (
    between,
    has_changed_near,
    near,
    passing,
    rows_within,
    spot_at,
)
from tickwork.kernel.systems.rules.engine.reading import bearer_of, bears, definition_of, find
from tickwork.kernel.systems.rules.engine.schedule import call_on, doze, lowest_bit, slot_after
from tickwork.kernel.systems.rules.engine.settling import expire, settle
from tickwork.kernel.systems.rules.rows import (
    ACTIVE,
    ALIVE,
    AREA,
    AUTOS,
    BEATS,
    DOZES,
    TIMED,
    WORLD_ROW,
)
from tickwork.messages.num import SCALE

_CROWD = 32


@inline
def _run_clocks(m: Tables, instance: int) -> bool:
    """Whether it has anything to do on this tick."""
    held, definition = m.instances[instance], definition_of(m, instance)
    call_on(m, instance, 1)
    if held.traits & TIMED:
        held.elapsed += rate_of(m, instance, definition.clock)
    is_due = (held.elapsed >= held.length) | (held.traits & ACTIVE != 0)
    if held.traits & BEATS and not bearer_of(m, instance).keeper:
        for place in range(definition.beats, definition.beats_end):
            timer = held.cell + m.beats[place].cell
            m.cells[timer] -= rate_of(m, instance, m.beats[place].clock)
            is_due |= m.cells[timer] <= 0
    return is_due


@inner
def _survey(m: Tables, instance: int) -> None:
    """Tell the area who has left, come and passed through. A body's `visit` says where it is."""
    held, definition = m.instances[instance], definition_of(m, instance)
    search, holder = m.searches[definition.area], bearer_of(m, instance)
    reach, centre = min(value(m, search.reach, instance), FAR), spot_at(m, held.holder)
    nearby = 0 if holder.keeper else rows_within(m, search.mark, centre, reach + 3 * m.stride)
    were = members_of(m, instance, Role.INSIDE)
    changes, m.visit = new_list(m, 2 * length_of(m, nearby)), m.visit + 2
    was_inside, stays = m.visit - 1, m.visit
    for place in range(length_of(m, were)):
        m.actors[find(m, item(m, were, place))].visit = was_inside
    for place in range(length_of(m, nearby)):
        row = item(m, nearby, place)
        body = m.actors[row]
        is_inside = between(m, centre, spot_at(m, row)) <= reach
        if not is_inside:
            # As the area sees it, since both may have moved.
            x, y = body.from_x - holder.from_x, body.from_y - holder.from_y
            dx, dy = body.x - holder.x - x, body.y - holder.y - y
            is_new = body.visit != was_inside and body.placed and holder.placed
            if not is_new or not dx | dy or passing(m, -x, -y, dx, dy)[0] > reach:
                continue
        if admits(m, search.where, instance, body.id):
            if body.visit == was_inside:
                body.visit = stays
            else:
                append(m, append(m, changes, body.id), is_inside)
    for place in range(length_of(m, were)):
        actor = item(m, were, place)
        if held.traits and m.actors[find(m, actor)].visit != stays:
            drop_members(m, instance, Role.INSIDE, actor)
            if find(m, actor):
                tell_area(m, instance, Happening.Left, actor, definition.on_exit)
    for pair in range(length_of(m, changes) // 2):
        actor = item(m, changes, 2 * pair)
        if held.traits and item(m, changes, 2 * pair + 1):
            add_member(m, instance, Role.INSIDE, actor)
            tell_area(m, instance, Happening.Entered, actor, definition.on_enter)
        elif held.traits:
            tell_area(m, instance, Happening.Crossed, actor, definition.on_cross)


@inner
def _beat(m: Tables, instance: int) -> None:
    held, definition = m.instances[instance], definition_of(m, instance)
    for place in range(definition.beats, definition.beats_end):
        beat = m.beats[place]
        while held.traits and cell(m, instance, beat.cell) <= 0:
            spend(m, 1)
            set_cell(m, instance, beat.cell + 1, cell(m, instance, beat.cell + 1) + SCALE)
            m.cells[held.cell + beat.cell] += period_of(m, place, instance)
            is_pulse = definition.kind == Kind.CHANNEL
            event = announce(m, instance, Happening.Pulse) if is_pulse else 0
            if (not is_pulse or allowed(m, event)) and held.traits:
                steps(m, beat.steps, instance, event, 0)
            settle(m)


@inner
def _act(m: Tables, instance: int) -> None:
    held, kind = m.instances[instance], definition_of(m, instance).kind
    if kind == Kind.CHARGE:
        note_charge(m, instance)
    if Kind.ABILITY < kind < Kind.FLIGHT and has_lost_targets(m, instance):
        conclude(m, instance, Stop.TargetGone)
    if held.traits & BEATS:
        _beat(m, instance)
    if kind == Kind.FLIGHT and held.traits:
        fly(m, instance)
    else:
        expire(m, instance)


@inner
def _nearest(m: Tables, instance: int, search_place: int) -> int:
    """The tests are made nearest first, so that which are made is the same in every copy."""
    search, row = m.searches[search_place], m.instances[instance].holder
    m.searched += 1
    found = near(m, spot_at(m, row), value(m, search.reach, instance))
    count = length_of(m, found) // 2
    # One of the first few usually passes, so only a crowd is worth sorting.
    ordered = in_order(m, found, 2, 0) if count > _CROWD else 0
    for place in range(count):
        other = m.heap[(item(m, ordered, place) if ordered else least_pair(m, found, place)) + 1]
        actor = m.actors[other].id
        if (
            other != row
            and bears(m, other, search.mark)
            and admits(m, search.where, instance, actor)
        ):
            return actor
    return 0


@inner
def _seek(m: Tables, instance: int, search_place: int, may_sleep: bool) -> int:
    """A steady search that found nobody is not made again until something changes near it."""
    held, search, work = m.instances[instance], m.searches[search_place], m.work
    if not (may_sleep and search.is_steady and not search.reach & 1):
        return _nearest(m, instance, search_place)
    if held.slept and not has_changed_near(m, held.holder, search.reach >> 1, held.slept):
        held.slept = m.stamp
        return 0
    actor = _nearest(m, instance, search_place)
    # Or whether a tick runs out of work would depend on which autos slept.
    held.slept, m.work = m.stamp * (actor == 0 and bearer_of(m, instance).placed != 0), work
    return actor


@inline
def _is_cooling(m: Tables, row: int, ability: int) -> bool:
    cooldown = m.definitions[ability].cooldown
    instance = m.actors[row].first if cooldown else 0
    while instance and m.instances[instance].definition != cooldown:
        instance = m.instances[instance].next
    return instance != 0


@inner
def _try_autos(m: Tables, instance: int) -> None:
    held, definition, holder = (
        m.instances[instance],
        definition_of(m, instance),
        bearer_of(m, instance),
    )
    for each in range(definition.autos, definition.autos_end):
        auto, place = m.autos[each], 0
        if not held.traits or holder.life != ALIVE or holder.keeper:
            return
        if _is_cooling(m, held.holder, auto.ability) or not (
            is_ready(m, held.holder, auto.ability, 0, False) and admits(m, auto.when, instance, 0)
        ):
            continue
        if m.searches[auto.search].reach != ABSENT:
            place = _seek(m, instance, auto.search, definition.autos_end - definition.autos == 1)
            if not place:
                continue
        elif auto.aim != ABSENT:
            place = run_keeping(m, auto.aim, instance, 0, 0)
        targets, place = aimed(m, holder.id, auto.ability, place)
        activate(m, holder.id, auto.ability, targets, place, 0, 0, 0, 0, UNGRANTED, 0)
        settle(m)
    for each in range(definition.autos, definition.autos_end):
        if not _is_cooling(m, held.holder, m.autos[each].ability):
            return
    m.restless[instance >> 6] &= ~(1 << (instance & 63))


@inner
def _forget_paths(m: Tables) -> None:
    for row in range(1, m.actors_end if m.stride else 0):
        actor = m.actors[row]
        actor.from_x, actor.from_y = actor.x, actor.y
    m.stride = 0


@inner
def _each(m: Tables, instance: int, trait: int) -> None:
    """A step of the tick, with all that it sets off."""
    if m.instances[instance].traits:
        top, m.doer = m.heap_top, instance
        if trait == AREA:
            _survey(m, instance)
        elif trait == AUTOS:
            _try_autos(m, instance)
        else:
            _act(m, instance)
        if m.resolved < m.events_end:
            settle(m)
        m.heap_top, m.doer = top, 0


@inner
def _find_due(m: Tables, end: int) -> tuple[int, int]:
    """Run the clocks. It gives how many it has listed in `m.due` and in `m.areas`."""
    slot, due, areas = slot_after(m, 0), 0, 0
    for word in range((end + 63) >> 6):
        bits, m.wheel[slot + word] = m.wheel[slot + word], 0
        while bits:
            instance = 64 * word + lowest_bit(bits)
            bits ^= 1 << (instance & 63)
            traits = m.instances[instance].traits
            if traits and instance < end:
                m.due[due] = m.areas[areas] = instance
                due += doze(m, instance) if traits & DOZES else _run_clocks(m, instance)
                areas += traits & AREA != 0
    return due, areas


@inner
def _each_auto(m: Tables, end: int) -> None:
    """One may end a later one's cooldown, so the bits are read afresh after each."""
    instance = 0
    while instance < end:
        bits = m.restless[instance >> 6] >> (instance & 63)
        instance += lowest_bit(bits) if bits else 64 - (instance & 63)
        if bits and instance < end:
            if m.instances[instance].traits & AUTOS:
                _each(m, instance, AUTOS)
            else:
                m.restless[instance >> 6] ^= 1 << (instance & 63)
            instance += 1


@op(Op.ADVANCE)
def _advance(m: Tables) -> int:
    """Every clock runs before any step does, so what begins on a tick loses none of its time."""
    drop_old_events(m)
    m.now += 1
    end = m.instances_end
    due, areas = _find_due(m, end)
    for place in range(due):
        _each(m, m.due[place], TIMED)
    for place in range(areas):
        _each(m, m.areas[place], AREA)
    _forget_paths(m)
    _each_auto(m, end)
    return m.now


@op(Op.WAITS)
def _waits(m: Tables) -> bool:
    kit = m.actors[WORLD_ROW].kit
    return m.world != 0 and value(m, m.waits, kit) != 0 and not is_any_running(m)

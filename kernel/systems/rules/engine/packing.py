"""The state as words, with no trace of how it came about. stored.py reads them too."""

from typing import Any

from numba.core import types
from numba.extending import intrinsic
from numba.np.arrayobj import make_array

from tickwork.content.rules.catalog import Cell, Kind, Scope
from tickwork.content.rules.operations import FREE, Op
from tickwork.kernel.systems.rules import rows
from tickwork.kernel.systems.rules.engine.actors import enrol
from tickwork.kernel.systems.rules.engine.calling import fail
from tickwork.kernel.systems.rules.engine.compiled import inner, op
from tickwork.kernel.systems.rules.engine.events import cell
from tickwork.kernel.systems.rules.engine.instances import add_member, join, listen
from tickwork.kernel.systems.rules.engine.layout import Tables
from tickwork.kernel.systems.rules.engine.plane import enter_grid
from tickwork.kernel.systems.rules.engine.reading import bearer_of, definition_of, find
from tickwork.kernel.systems.rules.engine.schedule import catch_up
from tickwork.kernel.systems.rules.rows import ACTIVE, COORDINATE_MAX, LIVE, WORLD_ROW, Fault
from tickwork.messages.num import SCALE

_HEAD, _STREAM, _MEMBER, _ACTOR, _INSTANCE, _EVENT, _WHOLE_EVENT = (
    row.itemsize // 8
    for row in (
        *(rows.HEAD, rows.STREAM, rows.STORED_MEMBER, rows.STORED_ACTOR),
        *(rows.STORED_INSTANCE, rows.STORED_EVENT, rows.EVENT),
    )
)
_HOLDER = (rows.STORED_INSTANCE.names or ()).index("holder")
# Counters that are further on than this were not counted up to.
_COUNT_MAX = 2**62


@intrinsic
def _address(_: Any, table: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        start = builder.gep(make_array(table)(context, builder, given[0]).data, [given[1]])
        return builder.bitcast(start, context.get_value_type(signature.return_type))

    return types.CPointer(types.int64)(table, types.int64), generate


@inner
def _copy(source: Any, target: Any, count: int) -> None:
    for place in range(count):
        target[place] = source[place]


@inner
def _write(m: Tables, end: int, source: Any, count: int) -> int:
    _copy(source, _address(m.packed, end), count)
    return end + count


@inner
def _read(m: Tables, start: int, target: Any, count: int) -> int:
    _copy(_address(m.packed, start), target, count)
    return start + count


@inner
def drop_old_events(m: Tables) -> None:
    """Those from before the last tick began."""
    dropped, kept = m.advanced - 1, m.events_end - m.advanced
    _copy(_address(m.events, m.advanced), _address(m.events, 1), kept * _WHOLE_EVENT)
    m.events_before, m.events_limit = m.events_before + dropped, m.events_limit - dropped
    m.events_end = m.advanced = m.dispatched = m.resolved = kept + 1


@inner
def _pack_actors(m: Tables, start: int) -> int:
    """It leaves each one's new row in `m.due`."""
    pools, links, count = len(m.pools), len(m.is_global), 0
    amounts = start + m.population * _ACTOR
    linking = amounts + m.population * pools
    for row in range(1, m.actors_end):
        if m.actors[row].life:
            start = _write(m, start, _address(m.actors, row), _ACTOR)
            amounts = _write(m, amounts, _address(m.amounts, row * pools), pools)
            linking = _write(m, linking, _address(m.links, row * links), links)
            m.due[row] = count = count + 1
    return linking


@op(Op.PACK)
def _pack(m: Tables) -> int:
    """It gives how many words of `m.packed` it wrote.

    Instances go in the order of their rows, which decides who acts first on a tick.
    """
    end = _pack_actors(m, _write(m, _HEAD, _address(m.streams, 0), _STREAM * len(m.streams)))
    instances = members = 0
    for row in range(1, m.instances_end):
        if m.instances[row].traits:
            catch_up(m, row)
            end = _write(m, end, _address(m.instances, row), _INSTANCE)
            m.packed[end - _INSTANCE + _HOLDER] = m.due[m.instances[row].holder]
            m.areas[instances], instances = row, instances + 1
    cells = end
    for place in range(instances):
        row = m.areas[place]
        end = _write(
            m, end, _address(m.cells, m.instances[row].cell), definition_of(m, row).cell_count
        )
    cells = end - cells
    for place in range(instances):
        row = m.instances[m.areas[place]].first_member
        while row:
            if m.members[row].actor:
                end, members = _write(m, end, _address(m.members, row), _MEMBER), members + 1
                m.packed[end - _MEMBER] = place + 1
            row = m.members[row].next
    for row in range(1, m.events_end):
        end = _write(m, end, _address(m.events, row), _EVENT)
    head = m.packed
    head[0], head[1], head[2], head[3], head[4] = (
        m.now,
        m.serial,
        m.current,
        m.events_before,
        m.advanced,
    )
    head[5], head[6], head[7], head[8] = m.population, instances, cells, members
    head[9] = m.events_end - 1
    return end


@inner
def _expect(m: Tables, value: int, least: int, end: int) -> None:
    """Compiled code checks no index, and stored words may come from anywhere."""
    if not least <= value < end:
        fail(m, Fault.DAMAGED)


@inner
def _clear(m: Tables) -> None:
    for bucket in range(len(m.by_id)):
        m.by_id[bucket] = m.by_cell[bucket] = m.stamps[bucket] = 0
    for stream in range(len(m.streams)):
        m.streams[stream].position = m.streams[stream].salt = 0
    m.now = m.current = m.events_before = m.world = m.population = m.listeners_end = m.stride = 0
    m.actors_end = m.instances_end = m.members_end = m.events_end = m.serial = m.advanced = 1
    m.dispatched = m.resolved = m.stamp = m.stamp_of_all = 1
    m.cells_end = m.gone_end = m.puts_end = m.tidy_size = 0
    m.actors[0].player, m.members_limit = -SCALE, len(m.members)


@inner
def _unpack_actors(m: Tables, start: int, count: int) -> int:
    for row in range(1, count + 1):
        start, actor = _read(m, start, _address(m.actors, row), _ACTOR), m.actors[row]
        _expect(m, actor.id, 1, 2**63 - 1)
        _expect(m, find(m, actor.id), 0, 1)
        _expect(m, actor.definition, 0, len(m.definitions))
        _expect(m, m.definitions[actor.definition].kind, 0, Kind.ARCHETYPE + 1)
        _expect(m, actor.pile, 0, len(m.piles))
        _expect(m, actor.placed, 0, 2)
        _expect(m, actor.count, 0, _COUNT_MAX)
        for coordinate in (actor.x, actor.y, actor.from_x, actor.from_y):
            _expect(m, coordinate, -COORDINATE_MAX, COORDINATE_MAX + 1)
        enrol(m, row, actor.id)
        if actor.placed:
            enter_grid(m, row)
    m.actors_end, m.world = count + 1, m.actors[WORLD_ROW].id * (count > 0)
    pools, links = len(m.pools), len(m.is_global)
    start = _read(m, start, _address(m.amounts, pools), count * pools)
    start = _read(m, start, _address(m.links, links), count * links)
    for place in range(pools, (count + 1) * pools):
        _expect(m, -(m.amounts[place] < 0), 0, 1)
    for place in range(links, (count + 1) * links):
        _expect(m, m.links[place] * (place % links == 0), 0, 1)
        m.actors[find(m, m.links[place])].is_linked = 1
    for row in range(1, count + 1):
        keeper = find(m, m.actors[row].keeper)
        if keeper:
            m.actors[row].next_item, m.actors[keeper].first_item = m.actors[keeper].first_item, row
    return start


@inner
def _unpack_instance(m: Tables, row: int) -> None:
    held = m.instances[row]
    _expect(m, held.definition, 1, len(m.definitions))
    _expect(m, held.holder, 1, m.actors_end)
    _expect(m, held.counts, 0, len(m.heard))
    _expect(m, held.scope, 0, Scope.ANYONE + 1)
    _expect(m, held.number, 1, m.serial)
    _expect(m, held.elapsed, 0, _COUNT_MAX)
    held.next = held.first_member = held.last_member = held.slept = 0
    definition, bearer = definition_of(m, row), bearer_of(m, row)
    held.cell, m.cells_end, held.traits = m.cells_end, m.cells_end + definition.cell_count, LIVE
    _expect(m, m.cells_end, 0, len(m.cells))
    if definition.kind == Kind.ARCHETYPE:
        _expect(m, held.definition, bearer.definition, bearer.definition + (bearer.kit == 0))
        bearer.kit = row
    _expect(m, bearer.kit * (definition.kind != Kind.TABLE), 1, row + 1)
    if definition.kind == Kind.ABILITY:
        _expect(m, bearer.held, 0, 1)
        bearer.held, held.traits = row, LIVE | ACTIVE
        return
    join(m, row)
    listen(m, row)
    if Kind.ABILITY < definition.kind < Kind.FLIGHT and not cell(m, row, Cell.FLAGS) & FREE:
        bearer.slot = row


@inner
def _unpack_events(m: Tables, start: int, count: int) -> None:
    for row in range(1, count + 1):
        start, event = _read(m, start, _address(m.events, row), _EVENT), m.events[row]
        _expect(m, event.kind, 1, len(m.heard))
        _expect(m, max(event.by, event.ability), 0, len(m.definitions))
        _expect(m, event.name, 1 - len(m.definitions), _COUNT_MAX)
        event.depth, event.serial, event.site = 0, 0, -1
    m.events_end = m.dispatched = m.resolved = count + 1
    _expect(m, m.advanced, 1, count + 2)


@op(Op.UNPACK)
def _unpack(m: Tables, size: int) -> int:
    _clear(m)
    if not size:
        return 0
    head = m.packed
    for place in range(_HEAD):
        _expect(m, head[place], 0, size if place >= 5 else 2**63 - 1 if place == 2 else _COUNT_MAX)
    actors, instances, cells, members, events = head[5], head[6], head[7], head[8], head[9]
    start = _HEAD + _STREAM * len(m.streams)
    whole = start + actors * (_ACTOR + len(m.pools) + len(m.is_global)) + instances * _INSTANCE
    _expect(m, whole + cells + members * _MEMBER + events * _EVENT, size, size + 1)
    m.now, m.serial, m.current, m.events_before, m.advanced = (
        head[0],
        head[1],
        head[2],
        head[3],
        head[4],
    )
    _expect(m, m.now, 0, _COUNT_MAX // SCALE)
    _read(m, _HEAD, _address(m.streams, 0), start - _HEAD)
    start = _unpack_actors(m, start, actors)
    end = _read(m, whole, _address(m.cells, 0), cells)
    for row in range(1, instances + 1):
        start = _read(m, start, _address(m.instances, row), _INSTANCE)
        _unpack_instance(m, row)
    m.instances_end = instances + 1
    _expect(m, m.cells_end, cells, cells + 1)
    for _ in range(members):
        _expect(m, m.packed[end], 1, instances + 1)
        add_member(m, m.packed[end], m.packed[end + 1], m.packed[end + 2])
        end += _MEMBER
    _unpack_events(m, end, events)
    m.tidy_size = actors + instances + members + events
    return 0

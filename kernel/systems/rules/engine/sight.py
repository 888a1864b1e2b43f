"""What a side may be told, and making a copy of the state that holds no more than that."""

from tickwork.content.rules.catalog import ABSENT
from tickwork.content.rules.operations import USUAL, Op
from tickwork.kernel.systems.rules.engine.actors import strike_off
from tickwork.kernel.systems.rules.engine.calling import spend, value_of
from tickwork.kernel.systems.rules.engine.compiled import inner, op
from tickwork.kernel.systems.rules.engine.heap import append, item, length_of, new_list
from tickwork.kernel.systems.rules.engine.instances import detach
from tickwork.kernel.systems.rules.engine.layout import Tables
from tickwork.kernel.systems.rules.engine.reading import (
    definition_of,
    find,
    is_secret,
    linked,
    side_at,
)
from tickwork.kernel.systems.rules.rows import (
    MASKED,
    SHOWN_TO_NONE,
    WORLD_ROW,
)

UNSEEN, FACE_DOWN, SEEN, OWN = range(4)


@inner
def _is_public(m: Tables, row: int) -> bool:
    """The world's actor; or with no place, a side or what a global link points at."""
    if row == WORLD_ROW or m.actors[row].placed or not m.actors[row].is_linked:
        return row == WORLD_ROW
    for link in range(len(m.is_global)):
        if m.is_global[link] and linked(m, WORLD_ROW, link) == row:
            return True
    for other in range(1, m.actors_end):
        if m.actors[other].life and linked(m, other, m.allegiance) == row:
            return True
    return False


@inner
def _view(m: Tables, side: int, row: int, named: int) -> int:
    """`named` is the `visit` of the actors that the host says it sees, or 0 to ask `sight`."""
    asked, is_open = row, True
    while row and m.actors[row].keeper:
        spend(m, 1)
        is_open &= m.piles[m.actors[row].pile].shown_to != SHOWN_TO_NONE
        row = find(m, m.actors[row].keeper)
    if not (row and m.actors[asked].life):
        return UNSEEN
    if row == side or side_at(m, row) == side_at(m, side):
        return OWN if is_open else FACE_DOWN
    if m.definitions[m.actors[row].definition].hidden:
        return UNSEEN
    if named:
        is_seen = m.actors[row].visit == named
    else:
        kit, viewer = m.actors[WORLD_ROW].kit, m.actors[side_at(m, side)].id
        is_seen = m.sight == ABSENT or value_of(m, m.sight, kit, viewer, m.actors[row].id) != 0
    if not (is_seen or _is_public(m, row)):
        return UNSEEN
    return FACE_DOWN if is_secret(m, asked) else SEEN


@op(Op.SEES)
def _sees(m: Tables, side: int, actor: int) -> bool:
    return _view(m, find(m, side), find(m, actor), 0) >= SEEN


@op(Op.UNSEEN)
def _unseen(m: Tables, side: int) -> int:
    found = new_list(m, m.actors_end)
    for row in range(1, m.actors_end):
        if m.actors[row].life and _view(m, find(m, side), row, 0) < SEEN:
            append(m, found, m.actors[row].id)
    return found


@inner
def _withhold(m: Tables, row: int, view: int, views: int) -> None:
    actor = m.actors[row]
    instance = actor.first
    while instance:
        held = m.instances[instance]
        giver = find(m, held.source)
        is_secret = m.actors[giver].keeper == actor.id and item(m, views, giver) == FACE_DOWN
        is_hidden = view == SEEN and definition_of(m, instance).hidden
        if view < SEEN or (instance != actor.kit and (is_secret or is_hidden)):
            detach(m, instance)
        instance = held.next
    if view < OWN and actor.held > 0:
        m.instances[actor.held].traits, actor.held = 0, MASKED
    for pool in range(len(m.pools)):
        if view < SEEN or (view == SEEN and m.pools[pool].hidden):
            m.amounts[row * len(m.pools) + pool] = 0
    if view == FACE_DOWN:
        actor.definition = actor.kit = 0
        for link in range(len(m.is_global)):
            m.links[row * len(m.is_global) + link] = 0


@op(Op.HIDE)
def _hide(m: Tables, side: int, seen: int) -> int:
    """An item in a pile that the side is not shown stays, as an actor of no archetype."""
    m.visit += 1
    for place in range(0 if seen == USUAL else length_of(m, seen)):
        m.actors[find(m, item(m, seen, place))].visit = m.visit
    views, named = new_list(m, m.actors_end), 0 if seen == USUAL else m.visit
    for row in range(m.actors_end):
        append(m, views, _view(m, find(m, side), row, named))
    for row in range(1, m.actors_end):
        if m.actors[row].life:
            _withhold(m, row, item(m, views, row), views)
    for row in range(1, m.actors_end):
        if m.actors[row].life and item(m, views, row) == UNSEEN:
            strike_off(m, row)
    # Or a forecast would tell how the dice will fall.
    for stream in range(len(m.keys)):
        m.keys[stream], m.streams[stream].position, m.streams[stream].salt = stream, 0, 0
    m.puts_end = 0
    return 0

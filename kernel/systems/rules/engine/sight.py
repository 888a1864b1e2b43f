"""What a side may be told, and making a copy of the state that holds no more than that."""

from tickwork.content.rules.catalog import ABSENT
from tickwork.content.rules.operations import FOREVER, USUAL, Op
from tickwork.kernel.systems.rules.engine.actors import strike_off
from tickwork.kernel.systems.rules.engine.calling import spend, value_of
from tickwork.kernel.systems.rules.engine.compiled import inner, op
from tickwork.kernel.systems.rules.engine.heap import append, item, length_of, new_list
from tickwork.kernel.systems.rules.engine.instances import detach
from tickwork.kernel.systems.rules.engine.layout import Tables
from tickwork.kernel.systems.rules.engine.reading import (
    amount_at,
    definition_of,
    find,
    is_secret,
    linked,
    side_at,
)
from tickwork.kernel.systems.rules.rows import (
    FACE_DOWN,
    MASKED,
    OWN,
    SEEN,
    SHOWN_TO_NONE,
    UNSEEN,
    WORLD_ROW,
    Looking,
)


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
def _mark_public(m: Tables, views: int) -> None:
    """As `_is_public`, for all in one pass."""
    for link in range(len(m.is_global)):
        row = linked(m, WORLD_ROW, link) * m.is_global[link]
        m.heap[views + 1 + row] = SEEN * (1 - m.actors[row].placed)
    for other in range(1, m.actors_end):
        if m.actors[other].life:
            row = linked(m, other, m.allegiance)
            m.heap[views + 1 + row] = SEEN * (1 - m.actors[row].placed)
    m.heap[views + 1], m.heap[views + 1 + WORLD_ROW] = UNSEEN, SEEN


@inner
def _item_view(m: Tables, views: int, row: int) -> int:
    """`views` has those of the actors in play."""
    asked, is_open = row, True
    while row and m.actors[row].keeper:
        spend(m, 1)
        is_open &= m.piles[m.actors[row].pile].shown_to != SHOWN_TO_NONE
        row = find(m, m.actors[row].keeper)
    view = item(m, views, row)
    if view == OWN:
        return OWN if is_open else FACE_DOWN
    return FACE_DOWN if view == SEEN and is_secret(m, asked) else view


@op(Op.NOTICE, merged=True)
def _notice(m: Tables, actor: int) -> int:
    m.heap[m.noticed + 1 + find(m, actor)] = SEEN
    return 0


@op(Op.SIGHTS)
def _sights(m: Tables, side: int, looking: int) -> int:
    """As `_view`, for every actor that is packed. Nothing is the own of no side."""
    views, own = new_list(m, m.actors_end), side_at(m, find(m, side))
    for _ in range(m.actors_end):
        append(m, views, UNSEEN)
    _mark_public(m, views)
    kit, viewer = m.actors[WORLD_ROW].kit, m.actors[own].id
    sees_all = looking == Looking.ALL or m.sight == ABSENT
    asks = looking == Looking.BY_SIGHT and not sees_all
    # A game's own distance may not be the same both ways.
    if asks and m.sightings != ABSENT and not m.has_own_distance:
        m.noticed, asks = views, False
        value_of(m, m.sightings, kit, viewer, 0)
    for row in range(1, m.actors_end):
        actor, place = m.actors[row], views + 1 + row
        if actor.life and not actor.keeper:
            if actor.id == side or side_at(m, row) == own:
                m.heap[place] = OWN
            elif m.definitions[actor.definition].hidden:
                m.heap[place] = UNSEEN
            elif sees_all or (asks and value_of(m, m.sight, kit, viewer, actor.id) != 0):
                m.heap[place] = SEEN
    found = new_list(m, m.actors_end)
    for row in range(1, m.actors_end):
        if m.actors[row].life:
            view = _item_view(m, views, row) if m.actors[row].keeper else item(m, views, row)
            append(m, found, view)
    return found


@op(Op.AMOUNTS)
def _amounts(m: Tables) -> int:
    """What is stored above a maximum would show that something hidden had since settled it."""
    found = new_list(m, m.actors_end * len(m.pools))
    for row in range(1, m.actors_end):
        for pool in range(len(m.pools) if m.actors[row].life else 0):
            is_unspent = m.amounts[row * len(m.pools) + pool] == FOREVER
            append(m, found, FOREVER if is_unspent else amount_at(m, row, pool))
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

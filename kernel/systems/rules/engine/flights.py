"""Projectiles: loosing them, moving them, and what they meet."""

from tickwork.content.rules.catalog import ABSENT, Aim, Cell, Happening, Kind, Refused, Stop
from tickwork.content.rules.operations import FAR, FOREVER, Op, Role
from tickwork.kernel.systems.rules.engine.actors import create, set_link
from tickwork.kernel.systems.rules.engine.calling import admits, refuse, steps, value
from tickwork.kernel.systems.rules.engine.clocks import activation_of, rate_of
from tickwork.kernel.systems.rules.engine.compiled import inner, op
from tickwork.kernel.systems.rules.engine.ending import conclude, restaged
from tickwork.kernel.systems.rules.engine.events import allowed, cell, note_by, set_cell
from tickwork.kernel.systems.rules.engine.heap import (
    append,
    contains,
    item,
    last_words,
    length_of,
    new_list,
)
from tickwork.kernel.systems.rules.engine.instances import (
    add_member,
    attach,
    default_variables,
    discard,
    drop_members,
    give_variables,
    left_of,
    members_of,
    set_lifetime,
    usual_length,
)
from tickwork.kernel.systems.rules.engine.layout import BY_REPORT, Tables
from tickwork.kernel.systems.rules.engine.numbers import length, mul_div
from tickwork.kernel.systems.rules.engine.plane import (
    NONE,
    along,
    passing,
    put_at,
    rows_within,
    spot_of,
)
from tickwork.kernel.systems.rules.engine.reading import bearer_of, definition_of, find, side_at
from tickwork.kernel.systems.rules.rows import ALIVE, COORDINATE_MAX, REFLECTED
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.num import SCALE

# How long one flies along a direction if nothing gives it a range.
_USUAL_SECONDS = 10


@inner
def _lands(m: Tables, flight: int) -> bool:
    """Whether it meets its target as it arrives, rather than missing."""
    definition = definition_of(m, flight)
    aim = m.definitions[definition.ability].aim
    is_aimed = aim <= Aim.ACTOR or (aim == Aim.POINT and definition.range == ABSENT)
    return is_aimed and definition.speed != ABSENT


@inner
def _course(m: Tables, flight: int) -> int:
    """Set where it ends, and give how long it flies."""
    definition, projectile = definition_of(m, flight), bearer_of(m, flight)
    ability, lasts = (
        m.definitions[definition.ability],
        usual_length(m, m.instances[flight].definition, flight),
    )
    x, y, speed = projectile.x, projectile.y, value(m, definition.speed, flight)
    end_x, end_y = cell(m, flight, Cell.AIM_X), cell(m, flight, Cell.AIM_Y)
    if ability.aim <= Aim.ACTOR:
        _, end_x, end_y, is_placed = spot_of(m, cell(m, flight, Cell.TARGET))
        end_x, end_y = (end_x, end_y) if is_placed else (x, y)
    elif ability.aim == Aim.DIRECTION or definition.range != ABSENT:
        dx, dy = (end_x, end_y) if ability.aim == Aim.DIRECTION else (end_x - x, end_y - y)
        reach = m.searches[ability.target].reach if definition.range == ABSENT else definition.range
        ticks = _USUAL_SECONDS * TICKS_PER_SECOND * SCALE if lasts == FOREVER else lasts
        far = mul_div(m, speed, ticks, TICKS_PER_SECOND * SCALE)
        far = far if reach == ABSENT else value(m, reach, flight)
        end_x, end_y = along(m, x, y, dx, dy, min(max(far, 0), COORDINATE_MAX))
    set_cell(m, flight, Cell.END_X, end_x)
    set_cell(m, flight, Cell.END_Y, end_y)
    if speed <= 0:
        return lasts
    apart = length(end_x - x, end_y - y) if projectile.placed else 0
    return mul_div(m, apart, TICKS_PER_SECOND * SCALE, max(speed, SCALE // 100))


@inner
def _take_side(m: Tables, flight: int) -> None:
    if m.allegiance:
        side = m.actors[side_at(m, find(m, m.instances[flight].source))].id
        set_link(m, bearer_of(m, flight).id, m.allegiance, side)


@inner
def loose(m: Tables, activation: int) -> None:
    stage, caster = definition_of(m, activation).flight, m.instances[activation].source
    links = new_list(m, 2)
    if m.allegiance:
        append(m, append(m, links, m.allegiance), m.actors[side_at(m, find(m, caster))].id)
    projectile = create(m, caster, m.definitions[stage].projectile, caster, links, 0, 0, 0, 0)
    flight = restaged(m, activation, stage, find(m, projectile))
    m.instances[activation].traits = 0
    attach(m, flight, _course(m, flight), 0, 0)
    steps(m, m.definitions[stage].on_start, flight, m.event, 0)


@inner
def _turn_back(m: Tables, flight: int, reflector: int) -> None:
    held, projectile = m.instances[flight], bearer_of(m, flight)
    ability = definition_of(m, flight).ability
    caster, held.source, aim = held.source, reflector, m.definitions[ability].aim
    _, x, y, _ = spot_of(m, caster)
    if aim == Aim.DIRECTION:
        x, y = -cell(m, flight, Cell.AIM_X), -cell(m, flight, Cell.AIM_Y)
    set_cell(m, flight, Cell.TARGET, caster if aim <= Aim.ACTOR else 0)
    set_cell(m, flight, Cell.AIM_X, x)
    set_cell(m, flight, Cell.AIM_Y, y)
    drop_members(m, flight, Role.MET, 0)
    _take_side(m, flight)
    projectile.from_x, projectile.from_y = projectile.x, projectile.y
    set_lifetime(m, flight, _course(m, flight), 0, 0)
    note_by(m, flight, Happening.Reflected, reflector, caster, -ability, 0)


@inner
def _meet(m: Tables, flight: int, actor: int, is_last: bool) -> bool:
    """Whether it flies on as it was. With no actor, it has come to its point."""
    held, definition = m.instances[flight], definition_of(m, flight)
    row = note_by(m, flight, Happening.Contact, actor, held.source, -definition.ability, 0)
    event, projectile, before, m.event = m.events[row], bearer_of(m, flight), m.event, row
    if not actor:
        event.x, event.y = projectile.x, projectile.y
    is_allowed = allowed(m, row)
    if held.traits and event.flags & REFLECTED and actor:
        _turn_back(m, flight, actor)
    elif held.traits:
        add_member(m, flight, Role.MET, actor)
        aimed_at = cell(m, flight, Cell.TARGET)
        set_cell(m, flight, Cell.TARGET, event.subject)
        if is_allowed:
            steps(m, m.definitions[definition.ability].steps, flight, row, 0)
        set_cell(m, flight, Cell.TARGET, aimed_at)
        met = length_of(m, members_of(m, flight, Role.MET))
        if is_last or met * SCALE > value(m, definition.pierces, flight):
            conclude(m, flight, 0)
    m.event = before
    return held.traits != 0 and not event.flags & REFLECTED


@inner
def _sweep(m: Tables, flight: int, x: int, y: int) -> bool:
    """Meet what lies along its way from there. It gives whether it flies on as it was."""
    search, projectile = m.searches[definition_of(m, flight).hits], bearer_of(m, flight)
    reach, dx, dy = min(value(m, search.reach, flight), FAR), projectile.x - x, projectile.y - y
    centre = NONE, x + dx // 2, y + dy // 2, projectile.placed
    nearby = rows_within(m, search.mark, centre, reach + length(dx, dy) // 2 + 2)
    found, met = new_list(m, 2 * length_of(m, nearby)), members_of(m, flight, Role.MET)
    for place in range(length_of(m, nearby)):
        body = m.actors[item(m, nearby, place)]
        apart, far = passing(m, body.x - x, body.y - y, dx, dy)
        is_other = body.id != projectile.id and body.id != m.instances[flight].source
        if apart <= reach and body.placed and is_other and not contains(m, met, body.id):
            append(m, append(m, found, far), item(m, nearby, place))
    found = last_words(m, found, 2)
    for place in range(length_of(m, found)):
        body = m.actors[item(m, found, place)]
        is_hit = body.life == ALIVE and admits(m, search.where, flight, body.id)
        if is_hit and not _meet(m, flight, body.id, False):
            return False
    return True


@inner
def _move_on(m: Tables, flight: int, x: int, y: int) -> None:
    """By this tick's share of the way that is left."""
    projectile, left = bearer_of(m, flight), left_of(m, flight)
    if left:
        rate = rate_of(m, flight, definition_of(m, flight).clock)
        x = projectile.x + mul_div(m, x - projectile.x, rate, left + rate)
        y = projectile.y + mul_div(m, y - projectile.y, rate, left + rate)
    put_at(m, m.instances[flight].holder, x, y, 1)
    if (projectile.x != x or projectile.y != y) and not cell(m, flight, Cell.TARGET):
        m.instances[flight].length = m.instances[flight].elapsed  # it has come to the plane's edge


@inner
def fly(m: Tables, flight: int) -> None:
    """One tick of it. Its clock has run already."""
    held, definition, projectile = (
        m.instances[flight],
        definition_of(m, flight),
        bearer_of(m, flight),
    )
    target, x, y = cell(m, flight, Cell.TARGET), projectile.from_x, projectile.from_y
    is_timed = definition.speed != ABSENT
    if not find(m, held.source) or (target and is_timed and not find(m, target)):
        conclude(m, flight, Stop.TargetGone if find(m, held.source) else Stop.CasterGone)
        return
    if is_timed and projectile.placed and held.length != FOREVER:
        _, end_x, end_y, is_homing = spot_of(m, target)
        if not is_homing:
            end_x, end_y = cell(m, flight, Cell.END_X), cell(m, flight, Cell.END_Y)
        x, y = projectile.x, projectile.y
        _move_on(m, flight, end_x, end_y)
    if m.searches[definition.hits].reach != ABSENT and not _sweep(m, flight, x, y):
        return
    if held.elapsed >= held.length:
        if _lands(m, flight) and not contains(m, members_of(m, flight, Role.MET), target):
            _meet(m, flight, target, True)
        else:
            steps(m, definition.on_expired, flight, 0, 0)
            conclude(
                m, flight, 0 if length_of(m, members_of(m, flight, Role.MET)) else Stop.Missed.value
            )


@op(Op.REPORT)
def _report(m: Tables, origin: int, count: int, actor: int, given: int) -> int:
    flight = activation_of(m, origin, count)
    if definition_of(m, flight).kind != Kind.FLIGHT:
        return refuse(m, Refused.NotRunning, 0)
    if not actor:
        conclude(m, flight, Stop.Missed)
        return 1
    if not find(m, actor):
        return refuse(m, Refused.Gone, 0)
    if contains(m, members_of(m, flight, Role.MET), actor):
        return refuse(m, Refused.AlreadyMet, 0)
    # On a copy first, so that a refusal changes nothing.
    trial = restaged(m, flight, m.instances[flight].definition, m.instances[flight].holder)
    is_good = give_variables(m, trial, given, BY_REPORT) and default_variables(
        m, trial, given, BY_REPORT, True
    )
    for place in range(m.definitions[definition_of(m, flight).ability].cell_count * is_good):
        set_cell(m, flight, place, cell(m, trial, place))
    discard(m, trial)
    if is_good:
        _meet(m, flight, actor, False)
    return int(is_good)

"""This step's contacts: carried over from the last step's, coloured, and written down after it."""

import math

import numpy as np

from tickwork.kernel.systems.physics import stored
from tickwork.kernel.systems.physics.coloring import color_for, start_blocks
from tickwork.kernel.systems.physics.compiled import entry, inline, inner
from tickwork.kernel.systems.physics.lanes import WIDTH
from tickwork.kernel.systems.physics.layout import (
    IS_DYNAMIC,
    NO_GAP,
    ONE_WAY,
    REPORTS,
    SENSOR,
    OldContacts,
    Record,
    Space,
)
from tickwork.kernel.systems.physics.plane import cross, dot, length, unsigned
from tickwork.kernel.systems.physics.stored import ASLEEP, BEGAN, REPORTED, TOUCHING, TWO_POINTS
from tickwork.messages.game import TICKS_PER_SECOND

_THERE = np.float32(NO_GAP / 2)
_IMPULSE_MAX = 1e30


@inner
def _end(space: Space, old: Record) -> None:
    if old.flags & (TOUCHING | ASLEEP) == TOUCHING:
        space.ended[space.ended_count] = old
        space.ended_count += 1
        space.report_count += old.flags & REPORTED != 0


@inner
def _came_from_above(space: Space, manifold: Record, a: int, b: int) -> bool:
    """Whether it was clear of a one-way surface a tick ago."""
    first, second = space.motions[a], space.motions[b]
    normal, arm = complex(manifold.normal_x, manifold.normal_y), complex(manifold.x0, manifold.y0)
    if manifold.gap1 < manifold.gap0:
        arm = complex(manifold.x1, manifold.y1)
    closing = dot(complex(first.vx - second.vx, first.vy - second.vy), normal)
    closing += first.spin * cross(arm, normal)
    closing -= second.spin * cross(arm + complex(manifold.shift_x, manifold.shift_y), normal)
    depth = -min(manifold.gap0, manifold.gap1)
    return bool(depth <= 2 * space.slop + max(closing, 0.0) / TICKS_PER_SECOND)


@inner
def _skims(space: Space, manifold: Record, pair: Record, a: int, b: int) -> bool:
    """Whether a round shape is on its way past a corner, as at a seam in a floor of boxes.

    The solver takes a contact for a flat wall, which here would be a ramp.
    """
    first, second, radius = space.motions[a], space.motions[b], manifold.x1
    velocity = complex(first.vx - second.vx, first.vy - second.vy)
    normal, clear = (
        complex(manifold.normal_x, manifold.normal_y),
        max(radius - space.slop, 0.9 * radius),
    )
    passes = (radius + manifold.gap0) * abs(cross(normal, velocity)) > clear * length(velocity)
    swing = abs(first.spin) * space.bodies[space.parts[pair.a].body].swing
    swing += abs(second.spin) * space.bodies[space.parts[pair.b].body].swing
    is_straight = swing < 0.1 * length(velocity)
    return bool(radius > 0 and passes and is_straight and dot(normal, velocity) > 0)


@inline
def _warm(contact: Record, old: Record, manifold: Record, has_two: bool) -> None:
    """Points are in order along the surface, so they need no ids to find their old impulses."""
    if not old.normal_x * manifold.normal_x + old.normal_y * manifold.normal_y > 0.9:
        return
    push, rub = old.push0 + old.push1, old.rub0 + old.rub1
    if not abs(push) + abs(rub) < _IMPULSE_MAX:
        return
    if has_two and old.flags & TWO_POINTS:
        contact.push0, contact.rub0 = old.push0, old.rub0
        contact.push1, contact.rub1 = old.push1, old.rub1
    elif has_two and manifold.gap1 < manifold.gap0:
        contact.push1, contact.rub1 = push, rub
    else:
        contact.push0, contact.rub0 = push, rub


@entry
def match_contacts(space: Space, olds: OldContacts) -> None:
    """Both `olds` and the pairs are in the order of their keys."""
    pairs, manifolds, parts, contacts = space.pairs, space.manifolds, space.parts, space.contacts
    links, motion_of, starts = space.links, space.motion_of, space.color_starts
    palettes, overflows = space.palettes, space.overflows
    count, colors, next_old, old_count = unsigned(0), 0, unsigned(0), len(olds)
    space.ended_count = space.report_count = 0
    for at in range(unsigned(1), unsigned(space.pair_count + 1)):
        manifold = manifolds[at]
        if not manifold.gap0 < _THERE:
            continue
        pair, gap = pairs[at], min(manifold.gap0, manifold.gap1)
        first, second = parts[pair.a], parts[pair.b]
        flags = first.flags | second.flags
        if flags & SENSOR and gap >= 0:
            continue
        while next_old < old_count and olds[next_old].key < pair.key:
            _end(space, olds[next_old])
            next_old = unsigned(next_old + 1)
        is_old = next_old < old_count and olds[next_old].key == pair.key
        if is_old:
            old = olds[next_old]
            is_old = old.generation_a == first.generation and old.generation_b == second.generation
            is_old = is_old and not old.flags & ASLEEP
        a, b = motion_of[first.body], motion_of[second.body]
        is_one_way = flags & (ONE_WAY | SENSOR) == ONE_WAY
        has_two = manifold.gap1 < _THERE
        if not is_old:
            if is_one_way and not _came_from_above(space, manifold, a, b):
                continue
            may_skim = not (has_two or flags & SENSOR or first.flags & second.flags & IS_DYNAMIC)
            if may_skim and _skims(space, manifold, pair, a, b):
                continue

        count = unsigned(count + 1)
        contact, link = contacts[count], links[count]
        contact.key, contact.generation_a = pair.key, first.generation
        contact.generation_b, contact.impulse = second.generation, 0
        contact.push0 = contact.rub0 = contact.push1 = contact.rub1 = 0
        contact.normal_x, contact.normal_y = manifold.normal_x, manifold.normal_y
        pose, is_second = space.poses[pair.a], manifold.gap1 < manifold.gap0
        x, y = (manifold.x1, manifold.y1) if is_second else (manifold.x0, manifold.y0)
        contact.x, contact.y = pose.x - pose.arm_x + x, pose.y - pose.arm_y + y
        marks = has_two * TWO_POINTS | (REPORTED if flags & REPORTS else 0)
        if is_old:
            marks |= olds[next_old].flags & TOUCHING
            _warm(contact, olds[next_old], manifold, has_two)
            next_old = unsigned(next_old + 1)
        if gap <= space.slop and not marks & TOUCHING:
            marks |= TOUCHING | BEGAN
            space.report_count += marks & REPORTED != 0
        link.a, link.b, link.pair = a, b, at
        if flags & SENSOR:
            contact.flags, link.pair = marks | stored.SENSED, 0
            continue
        contact.flags = marks

        manifold.friction = math.sqrt(first.friction * second.friction)
        manifold.restitution = max(first.restitution, second.restitution)
        if not first.flags & second.flags & IS_DYNAMIC:
            pushed = first if first.flags & IS_DYNAMIC else second
            if gap < -0.25 * pushed.extent:
                space.bodies[pushed.body].pressed = True
            a = a if first.flags & IS_DYNAMIC else unsigned(0)
            b = b if second.flags & IS_DYNAMIC else unsigned(0)
        color = link.color = color_for(palettes, overflows, a, b)
        while colors <= color:
            starts[colors] = 0
            colors += 1
        starts[unsigned(color)] += 1
    for rest in range(next_old, old_count):
        _end(space, olds[rest])
    space.contact_count, space.color_count = count, colors
    space.block_count = start_blocks(starts, colors)


@inner
def fill_blocks(space: Space) -> None:
    """The lanes left over get contact 0, between the ground and itself."""
    links, starts, blocks = space.links, space.color_starts, space.blocks
    for at in range(unsigned(1), unsigned(space.contact_count + 1)):
        link = links[at]
        if link.pair:
            place = starts[link.color]
            starts[link.color] = place + 1
            block, lane = blocks[unsigned(place >> 4)], unsigned(place & WIDTH - 1)
            block.a[lane], block.b[lane] = link.a, link.b
            block.pair[lane], block.contact[lane] = link.pair, at
    for color in range(space.color_count):
        for lane in range(starts[color] % WIDTH or WIDTH, WIDTH):
            block = blocks[starts[color] // WIDTH]
            block.a[lane] = block.b[lane] = block.pair[lane] = block.contact[lane] = 0
    nothing = space.manifolds[0]
    nothing.normal_x = nothing.normal_y = nothing.shift_x = nothing.shift_y = 0
    nothing.x0 = nothing.y0 = nothing.x1 = nothing.y1 = nothing.friction = nothing.restitution = 0
    nothing.gap0 = nothing.gap1 = NO_GAP


@inner
def note_impulses(space: Space, at: int) -> None:
    """A contact that pushed has touched, though it began the step apart."""
    contacts, block = space.contacts, space.blocks[at]
    first, second = space.points[2 * at], space.points[2 * at + 1]
    for lane in range(WIDTH):
        contact, impulse = contacts[block.contact[lane]], first.total[lane] + second.total[lane]
        if not impulse < _IMPULSE_MAX:
            contact.push0 = contact.rub0 = contact.push1 = contact.rub1 = impulse = np.float32(0)
        contact.impulse = impulse
        if not contact.flags & TOUCHING and impulse > 0:
            contact.flags |= TOUCHING | BEGAN
            space.report_count += contact.flags & REPORTED != 0

"""Solving a block of joints.

Every kind locks up to two axes, and has one more that it leaves to a spring and limits.

| kind | locked | sprung and limited | motor |
| distance | | the length | the length |
| revolute, weld | x and y | the angle | the angle |
| prismatic | across the axis, and the angle | along the axis | along the axis |
| wheel | across the axis | along the axis | the angle |
| drag | x and y, softly | | |
"""

import math

from tickwork.kernel.systems.physics.compiled import inline, inner
from tickwork.kernel.systems.physics.components import JointKind
from tickwork.kernel.systems.physics.joints import KINDS
from tickwork.kernel.systems.physics.lanes import (
    WIDTH,
    Lanes,
    everywhere,
    least,
    load,
    most,
    pick,
    root,
    store,
)
from tickwork.kernel.systems.physics.layout import Record, Space
from tickwork.kernel.systems.physics.motion import softness, substep_seconds
from tickwork.kernel.systems.physics.plane import cos_sin, double, wrapped
from tickwork.kernel.systems.physics.pushing import (
    Axis,
    Speeds,
    give,
    mass_along,
    moves_of,
    parting,
    pushed,
    set_speeds,
    speeds_of,
    take_masses,
)

_DISTANCE, _REVOLUTE, _PRISMATIC, _WELD, _WHEEL, _DRAG = (kind.value for kind in JointKind)
# How stiff a rigid joint is: a quarter of the substeps' rate, which is as much as is stable.
_HERTZ_SHARE, _DAMPING = 0.25, 2.0
_IMPULSE_MAX = 1e30
_FIRST, _SECOND, _FREE = range(3)


@inline
def _rigid(space: Space) -> tuple[float, float]:
    seconds = substep_seconds(space)
    return softness(_HERTZ_SHARE / seconds, _DAMPING, seconds)


@inner
def _fill_lane(space: Space, block: Record, lane: int, index: int) -> None:
    joint, seconds = space.joints[index], substep_seconds(space)
    a, b = space.bodies[joint.a], space.bodies[joint.b]
    block.a[lane], block.b[lane] = space.motion_of[joint.a], space.motion_of[joint.b]
    arm_a, arm_b = (
        a.rot * (joint.anchor_a - a.local_center),
        b.rot * (joint.anchor_b - b.local_center),
    )
    apart, axis = b.center - a.center, a.rot * joint.axis
    # Whole turns are lost, so the angle is taken to be within half of one of where it belongs.
    middle = (double(joint.lower) + joint.upper) / 2 if joint.limited else double(joint.rest)
    middle = middle if joint.kind in (_REVOLUTE, _WELD) else 0.0
    block.joint[lane] = index
    block.angle[lane] = middle + wrapped(double(b.angle) - a.angle - joint.angle - middle)
    block.arm_ax[lane], block.arm_ay[lane] = arm_a.real, arm_a.imag
    block.arm_bx[lane], block.arm_by[lane] = arm_b.real, arm_b.imag
    block.apart_x[lane], block.apart_y[lane] = apart.real, apart.imag
    block.axis_x[lane], block.axis_y[lane] = axis.real, axis.imag
    block.rest[lane], block.lower[lane], block.upper[lane] = joint.rest, joint.lower, joint.upper
    block.motor_speed[lane], block.strength[lane] = joint.motor_speed, joint.strength * seconds
    is_free = joint.limited != 0 or joint.strength > 0
    is_rigid = not joint.hertz and (
        joint.kind in (_WELD, _DRAG) or (joint.kind == _DISTANCE and not is_free)
    )
    # Stepping damps a spring a little by itself, which counts towards what was asked for.
    spring = softness(
        joint.hertz, max(joint.damping - math.pi * joint.hertz * seconds, 0.0), seconds
    )
    block.rate[lane], block.mass_scale[lane] = _rigid(space) if is_rigid else spring
    block.rigid[lane], block.limited[lane] = is_rigid, joint.limited
    has_spring = (is_rigid or joint.hertz > 0) and joint.kind != _DRAG
    has_motor, has_limit = joint.strength > 0 and joint.kind != _DRAG, joint.limited != 0
    block.first[lane], block.second[lane] = joint.impulses[0], joint.impulses[1]
    block.spring[lane] = joint.impulses[2] if has_spring else 0
    block.motor[lane] = joint.impulses[3] if has_motor else 0
    block.low[lane] = joint.impulses[4] if has_limit else 0
    block.high[lane] = joint.impulses[5] if has_limit else 0
    block.has_spring |= has_spring
    block.has_motor |= has_motor
    block.has_limit |= has_limit


@inner
def prepare(space: Space) -> None:
    blocks, starts = space.joint_blocks, space.joint_color_starts
    for at in range(space.joint_block_count):
        blocks[at].has_spring = blocks[at].has_motor = blocks[at].has_limit = False
    for at in range(space.active_joint_count):
        index = space.active_joints[at]
        color = space.joints[index].color
        block, lane = blocks[starts[color] // WIDTH], starts[color] % WIDTH
        starts[color] += 1
        block.kind, block.count = color % KINDS, lane + 1
        _fill_lane(space, block, lane, index)
    for at in range(space.joint_block_count):
        block = blocks[at]
        flags = block.has_spring, block.has_motor, block.has_limit
        for spare in range(block.count, WIDTH):
            _fill_lane(space, block, spare, 0)
        block.has_spring, block.has_motor, block.has_limit = flags
        take_masses(space, block)
        aim(space, at)


@inline
def _set_axis(row: Record, axis: Axis, error: Lanes) -> None:
    store(row.x, axis[0])
    store(row.y, axis[1])
    store(row.a, axis[2])
    store(row.b, axis[3])
    store(row.error, error)


@inline
def _axis(row: Record) -> Axis:
    return load(row.x), load(row.y), load(row.a), load(row.b)


@inline
def _turned(x: Lanes, y: Lanes, cos: Lanes, sin: Lanes) -> tuple[Lanes, Lanes]:
    return x * cos - y * sin, x * sin + y * cos


@inline
def _undoing(
    block: Record, one: Axis, other: Axis, first: Lanes, second: Lanes
) -> tuple[Lanes, Lanes]:
    """The impulses along two axes that together make those two speeds.

    By elimination, as a determinant of two very heavy or light bodies would leave a float32.
    """
    mass, shared = mass_along(block, one), give(block, one, other)
    lean, whole = shared * mass, give(block, other, other)
    rest = most(whole - lean * shared, 1e-6 * whole)
    second = pick(rest > 1e-36, (second - lean * first) / rest, 0.0)
    return first * mass - lean * second, second


@inline
def _loosen(block: Record, first: Record, second: Record, free: Record) -> None:
    """Take from the free axis what the locks would undo, so that a door turns about its hinge."""
    one, other, axis = _axis(first), _axis(second), _axis(free)
    x, y = _undoing(block, one, other, give(block, one, axis), give(block, other, axis))
    axis = (
        axis[0] - x * one[0] - y * other[0],
        axis[1] - x * one[1] - y * other[1],
        axis[2] - x * one[2] - y * other[2],
        axis[3] - x * one[3] - y * other[3],
    )
    _set_axis(free, axis, load(free.error) - x * load(first.error) - y * load(second.error))


@inner
def aim(space: Space, at: int) -> None:
    """Work out the block's axes and errors, for the bodies as they have moved so far."""
    block, rows = space.joint_blocks[at], space.joint_rows
    first, second, free = rows[3 * at + _FIRST], rows[3 * at + _SECOND], rows[3 * at + _FREE]
    moves = moves_of(space, block)
    a_cos, a_sin = cos_sin(moves[2])
    b_cos, b_sin = cos_sin(moves[5])
    ax, ay = _turned(load(block.arm_ax), load(block.arm_ay), a_cos, a_sin)
    bx, by = _turned(load(block.arm_bx), load(block.arm_by), b_cos, b_sin)
    dx = load(block.apart_x) + (moves[3] - moves[0]) + (bx - ax)
    dy = load(block.apart_y) + (moves[4] - moves[1]) + (by - ay)
    angle, zero, one = load(block.angle) + (moves[5] - moves[2]), everywhere(0.0), everywhere(1.0)
    turning, nothing = (zero, zero, one, one), (zero, zero, zero, zero)
    if block.kind == _DISTANCE:
        span = root(dx * dx + dy * dy)
        x, y = pick(span > 1e-15, dx / span, 0.0), pick(span > 1e-15, dy / span, 1.0)
        _set_axis(first, nothing, zero)
        _set_axis(second, nothing, zero)
        _set_axis(free, (x, y, ax * y - ay * x, bx * y - by * x), span)
    elif block.kind in (_PRISMATIC, _WHEEL):
        x, y = _turned(load(block.axis_x), load(block.axis_y), a_cos, a_sin)
        ax, ay = ax + dx, ay + dy
        _set_axis(first, (-y, x, ax * x + ay * y, bx * x + by * y), dy * x - dx * y)
        _set_axis(second, turning if block.kind == _PRISMATIC else nothing, angle)
        _set_axis(free, (x, y, ax * y - ay * x, bx * y - by * x), dx * x + dy * y)
    else:
        _set_axis(first, (one, zero, -ay, -by), dx)
        _set_axis(second, (zero, one, ax, bx), dy)
        _set_axis(free, turning, angle)
    if block.has_spring or block.has_motor or block.has_limit:
        _loosen(block, first, second, free)


@inline
def _motor_axis(block: Record, free: Axis) -> Axis:
    zero, one = everywhere(0.0), everywhere(1.0)
    return (zero, zero, one, one) if block.kind == _WHEEL else free


@inner
def warm_start(space: Space) -> None:
    rows = space.joint_rows
    for at in range(space.joint_block_count):
        block, free = space.joint_blocks[at], _axis(rows[3 * at + _FREE])
        speeds = pushed(block, speeds_of(space, block), _axis(rows[3 * at]), load(block.first))
        speeds = pushed(block, speeds, _axis(rows[3 * at + _SECOND]), load(block.second))
        speeds = pushed(
            block, speeds, free, load(block.spring) + load(block.low) - load(block.high)
        )
        set_speeds(space, block, pushed(block, speeds, _motor_axis(block, free), load(block.motor)))


@inline
def _springiness(block: Record, relaxes: bool) -> tuple[Lanes, Lanes, Lanes]:
    """Its rate, and its shares of the old impulse and of the mass. A real spring never relaxes."""
    if relaxes:
        return everywhere(0.0), everywhere(1.0), load(block.rigid)
    return load(block.rate), load(block.mass_scale), load(block.mass_scale)


@inline
def _lock(space: Space, block: Record, at: int, speeds: Speeds, relaxes: bool) -> Speeds:
    """Both axes at once, or a light body on a long arm would stretch its joint."""
    rigid = (0.0, 1.0) if relaxes else _rigid(space)
    rate, kept, share = everywhere(rigid[0]), everywhere(rigid[1]), everywhere(rigid[1])
    if block.kind == _DRAG:
        rate, kept, share = _springiness(block, relaxes)
    rows = space.joint_rows
    one, other = _axis(rows[3 * at + _FIRST]), _axis(rows[3 * at + _SECOND])
    first = parting(speeds, one) + rate * load(rows[3 * at + _FIRST].error)
    second = parting(speeds, other) + rate * load(rows[3 * at + _SECOND].error)
    first, second = _undoing(block, one, other, first, second)
    old_first, old_second = load(block.first), load(block.second)
    first, second = kept * old_first - share * first, kept * old_second - share * second
    if block.kind == _DRAG:
        strength, size = load(block.strength), root(first * first + second * second)
        allowed = pick((strength > 0.0) & (size > strength), strength / size, 1.0)
        first, second = first * allowed, second * allowed
    store(block.first, first)
    store(block.second, second)
    return pushed(block, pushed(block, speeds, one, first - old_first), other, second - old_second)


@inline
def _allowed(gap: Lanes, a_second: float, rate: float) -> Lanes:
    """The greatest speed towards a limit."""
    return gap * pick(gap > 0.0, a_second, rate)


@inner
def solve(space: Space, relaxes: bool) -> None:
    a_second, rigid = 1 / substep_seconds(space), (0.0, 1.0) if relaxes else _rigid(space)
    for at in range(space.joint_block_count):
        if relaxes:
            aim(space, at)
        block, row = space.joint_blocks[at], space.joint_rows[3 * at + _FREE]
        speeds, free, place = speeds_of(space, block), _axis(row), load(row.error)
        mass = mass_along(block, free)
        if block.has_spring:
            (rate, keep, share), old = _springiness(block, relaxes), load(block.spring)
            error = place - load(block.rest)
            new = keep * old - share * mass * (parting(speeds, free) + rate * error)
            store(block.spring, new)
            speeds = pushed(block, speeds, free, new - old)
        if block.has_motor:
            axis, old, strength = _motor_axis(block, free), load(block.motor), load(block.strength)
            wanted = load(block.motor_speed)
            if block.has_limit and block.kind != _WHEEL:
                # It stops at a limit, which a strong one would otherwise force.
                up = _allowed(load(block.upper) - place, a_second, rigid[0])
                down = _allowed(place - load(block.lower), a_second, rigid[0])
                wanted = pick(load(block.limited) > 0.0, most(least(wanted, up), -down), wanted)
            new = old + mass_along(block, axis) * (wanted - parting(speeds, axis))
            new = most(least(new, strength), -strength)
            store(block.motor, new)
            speeds = pushed(block, speeds, axis, new - old)
        for side in range(2 if block.has_limit else 0):
            kept, sign = (block.high, -1.0) if side else (block.low, 1.0)
            gap, old = sign * (place - load(block.upper if side else block.lower)), load(kept)
            allowed, share = _allowed(gap, a_second, rigid[0]), pick(gap > 0.0, 1.0, rigid[1])
            new = most(share * (old - mass * (sign * parting(speeds, free) + allowed)), 0.0)
            new = pick(load(block.limited) > 0.0, new, 0.0)
            store(kept, new)
            speeds = pushed(block, speeds, free, sign * (new - old))
        if block.kind != _DISTANCE:
            speeds = _lock(space, block, at, speeds, relaxes)
        set_speeds(space, block, speeds)


@inner
def finish(space: Space) -> None:
    for at in range(space.joint_block_count):
        block = space.joint_blocks[at]
        for lane in range(block.count):
            kept = space.joints[block.joint[lane]].impulses
            fields = block.first, block.second, block.spring, block.motor, block.low, block.high
            for number, field in enumerate(fields):
                kept[number] = field[lane] if abs(field[lane]) < _IMPULSE_MAX else 0

"""The bodies that move, as the solver sees them, and how they move between constraints."""

import math

from tickwork.kernel.systems.physics.compiled import entry, inline, inner
from tickwork.kernel.systems.physics.lanes import (
    WIDTH,
    Lanes,
    gather,
    least,
    most,
    root,
    scatter,
)
from tickwork.kernel.systems.physics.layout import DYNAMIC, STATIC, Space
from tickwork.kernel.systems.physics.plane import double, unsigned
from tickwork.messages.game import TICKS_PER_SECOND

# In metres a second.
SPEED_MAX = 400.0
# An eighth of a turn a tick, or nearly half of one for a body that turning does not reshape.
SPIN_MAX, ROUND_SPIN_MAX = math.pi / 4 * TICKS_PER_SECOND, 3.0 * TICKS_PER_SECOND
# Keeps a product of two speeds within a float32.
_AMOUNT_MAX = 1e15


@inline
def substep_seconds(space: Space) -> float:
    return 1 / (TICKS_PER_SECOND * space.substeps)


@inline
def softness(hertz: float, damping: float, seconds: float) -> tuple[float, float]:
    """A spring as a constraint: the share of its error that it mends a second, and of the mass.

    The rest of the mass's share is how much of the impulse so far it lets go.
    """
    frequency = 2 * math.pi * hertz
    drag = 2 * damping + seconds * frequency
    stiffness = seconds * frequency * drag
    return frequency / max(drag, 1e-30), stiffness / (1 + stiffness)


@inline
def _bounded(amount: float) -> float:
    return min(max(amount, -_AMOUNT_MAX), _AMOUNT_MAX)


@inline
def _limited(
    space: Space, vx: Lanes, vy: Lanes, spin: Lanes, spin_max: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    share = least(1.0, SPEED_MAX * space.meter / root(vx * vx + vy * vy))
    return vx * share, vy * share, most(least(spin, spin_max), -spin_max)


@entry
def take_motions(space: Space) -> None:
    """Drop from `awake` those that no longer are, and give the rest their places."""
    bodies, awake, motions, traits = space.bodies, space.awake, space.motions, space.traits
    seconds, count, was_pushed = substep_seconds(space), unsigned(0), False
    for at in range(space.awake_count):
        index = awake[at]
        body = bodies[index]
        if body.kind == STATIC or body.island:
            body.listed, space.motion_of[index] = False, 0
            continue
        awake[count] = index
        count = space.motion_of[index] = unsigned(count + 1)
        motion, trait = motions[count], traits[count]
        motion.vx, motion.vy = body.velocity.real, body.velocity.imag
        motion.spin = 0.0 if body.fixed_rotation else body.spin
        motion.move_x = motion.move_y = motion.turn = 0
        trait.inv_mass, trait.inv_inertia = body.inv_mass, body.inv_inertia
        trait.spin_max = SPIN_MAX if body.swing > 0 else ROUND_SPIN_MAX
        pull = seconds * body.gravity_scale if body.inv_mass else 0.0
        trait.gain_x, trait.gain_y = pull * space.gravity_x, pull * space.gravity_y
        trait.keep = trait.spin_keep = 1
        trait.spin_gain = 0
        if body.kind == DYNAMIC and (body.damping or body.spin_damping):
            trait.keep = 1 / (1 + seconds * body.damping)
            trait.spin_keep = 1 / (1 + seconds * body.spin_damping)
        if body.force or body.torque or body.impulse or body.spin_impulse:
            inv_mass, inv_inertia = double(body.inv_mass), double(body.inv_inertia)
            motion.vx = _bounded(motion.vx + inv_mass * body.impulse.real)
            motion.vy = _bounded(motion.vy + inv_mass * body.impulse.imag)
            motion.spin = _bounded(motion.spin + inv_inertia * body.spin_impulse)
            trait.gain_x = _bounded(trait.gain_x + seconds * inv_mass * body.force.real)
            trait.gain_y = _bounded(trait.gain_y + seconds * inv_mass * body.force.imag)
            trait.spin_gain = _bounded(seconds * inv_inertia * body.torque)
            body.force = body.impulse = 0j
            body.torque = body.spin_impulse = 0
            was_pushed = True
        body.pressed = False
    space.awake_count, space.was_pushed = count, was_pushed
    for place in range(count + 1):
        space.palettes[place] = space.overflows[place] = 0
    ground = motions[0]
    ground.vx = ground.vy = ground.spin = ground.move_x = ground.move_y = ground.turn = 0
    for first in range(1, count + 1, WIDTH):
        vx, vy, spin, _ = gather(motions, first, "vx")
        vx, vy, spin = _limited(space, vx, vy, spin, gather(traits, first, "gain_x")[3])
        scatter(motions, first, "vx", vx, vy, spin, 0.0)


@inner
def accelerate(space: Space) -> None:
    motions, traits = space.motions, space.traits
    for first in range(1, space.awake_count + 1, WIDTH):
        vx, vy, spin, _ = gather(motions, first, "vx")
        _, _, keep, spin_keep = gather(traits, first, "inv_mass")
        gain_x, gain_y, spin_gain, _ = gather(traits, first, "gain_x")
        vx, vy, spin = gain_x + keep * vx, gain_y + keep * vy, spin_gain + spin_keep * spin
        scatter(motions, first, "vx", vx, vy, spin, 0.0)


@inner
def advance(space: Space) -> None:
    motions, traits, seconds = space.motions, space.traits, substep_seconds(space)
    for first in range(1, space.awake_count + 1, WIDTH):
        vx, vy, spin, _ = gather(motions, first, "vx")
        x, y, turn, _ = gather(motions, first, "move_x")
        vx, vy, spin = _limited(space, vx, vy, spin, gather(traits, first, "gain_x")[3])
        scatter(motions, first, "vx", vx, vy, spin, 0.0)
        x, y, turn = x + seconds * vx, y + seconds * vy, turn + seconds * spin
        scatter(motions, first, "move_x", x, y, turn, 0.0)

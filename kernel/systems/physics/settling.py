"""The end of a step: bodies take their new places, and count how long they have been still."""

from tickwork.kernel.systems.physics.compiled import entry
from tickwork.kernel.systems.physics.intake import AMOUNT_MAX
from tickwork.kernel.systems.physics.layout import DYNAMIC, Space
from tickwork.kernel.systems.physics.parts import disturb, pose_part
from tickwork.kernel.systems.physics.plane import dot, double, facing, wrapped
from tickwork.kernel.systems.physics.polygons import REACH_MAX
from tickwork.messages.game import TICKS_PER_SECOND

SLEEP_TICKS = TICKS_PER_SECOND // 2
# In metres a second, of any point of a body.
_STILL_SPEED = 0.05


@entry
def settle(space: Space) -> None:
    bodies, awake, colliders, tight, fat = (
        space.bodies,
        space.awake,
        space.colliders,
        space.tight,
        space.fat,
    )
    still_speed, drowsy, strays = _STILL_SPEED * space.meter, 0, False
    for at in range(space.awake_count):
        body = bodies[awake[at]]
        move, turn = body.move, body.turn
        # Or a cache that was filled afresh would refuse what this step wrote.
        if abs(body.velocity.real) + abs(body.velocity.imag) + abs(body.spin) > AMOUNT_MAX / 2:
            body.velocity, body.spin = 0j, 0
        if turn:
            body.angle = wrapped(double(body.angle) + turn) + 0.0
            body.rot = facing(body.angle)
        # `center` is worked out from `pos` as a cold cache would, and not the other way round.
        arm = body.rot * body.local_center
        pos = body.center + move - arm if turn else body.pos + move
        x, y = min(max(pos.real, -REACH_MAX), REACH_MAX), min(max(pos.imag, -REACH_MAX), REACH_MAX)
        body.pos = complex(x + 0.0, y + 0.0)
        body.center, body.move, body.turn, body.asleep = body.pos + arm, 0j, 0, False

        is_still = False
        if space.sleeps and body.can_sleep and body.kind == DYNAMIC:
            # Being pushed out of an overlap is moving too, though it leaves no speed.
            half_rate = TICKS_PER_SECOND / 2
            spare = still_speed - max(abs(body.spin), abs(turn) * half_rate) * body.reach
            square = max(dot(body.velocity, body.velocity), dot(move, move) * half_rate * half_rate)
            is_still = spare > 0 and square < spare * spare
        body.still_ticks = min(body.still_ticks + 1, SLEEP_TICKS) if is_still else 0
        drowsy += body.still_ticks == SLEEP_TICKS
        # A kinematic body that is at rest leaves sleepers be.
        if not (move or turn or body.kind == DYNAMIC):
            continue
        member = body.first_collider
        while member:
            collider = colliders[member]
            member = collider.next
            if collider.owner_id != body.id:
                continue
            for part in range(collider.first, collider.first + collider.count):
                if body.kind != DYNAMIC:
                    disturb(space, part)
                pose_part(space, body, part)
                if body.kind != DYNAMIC:
                    disturb(space, part)
                box, wide = tight[part], fat[part]
                strays |= (box.left < wide.left) | (box.top < wide.top)
                strays |= (box.right > wide.right) | (box.bottom > wide.bottom)
    space.drowsy_count = drowsy
    space.tree_is_stale |= strays

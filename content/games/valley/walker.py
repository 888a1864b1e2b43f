"""The player, and the camera that follows."""

from places import START, on_ground

import tickwork as tw

rules = tw.Plugin()
WALK_SPEED, RUN_SPEED = 2.0, 5.5
# The metres that one cycle of each clip covers.
WALK_STRIDE, RUN_STRIDE = 1.7, 3.6
JUMP_SPEED = 5.5
FOV, PITCH = 0.95, -0.08
# The share of the way to the speed that is asked for, on each tick.
GRIP = 0.15
RADIANS_PER_COUNT, STICK_RADIANS_PER_SECOND = 0.0025, 2.4


class Party(tw.State):
    """The entities that there is only one of."""

    walker: tw.Entity | None = None
    camera: tw.Entity | None = None
    sky: tw.Entity | None = None


class Legs(tw.Component):
    # A clip that holds the walker still until it ends or, if it loops, until a step is taken.
    busy: tw.Name = ""
    steps: float = 0.0


@rules.start
def set_out(world: tw.World, party: Party) -> None:
    party.walker = world.spawn(
        on_ground(world, START, yaw=3.0),
        tw.Model("walker"),
        tw.Pose("idle", fade=0.25),
        tw.Walker(deepest=1.0, step=0.35, turn_speed=10),
        tw.Cylinder(0.3, 1.8),
        Legs(),
    )
    orbit = tw.Orbit(party.walker, distance=4.2, height=1.65, side=0.45, clearance=0.55)
    party.camera = world.spawn(tw.Transform(yaw=3.0, pitch=PITCH), tw.Camera3D(FOV), orbit)
    tw.controls.lock_pointer(world)


@rules.system(phase="intent")
def look(world: tw.World) -> None:
    keys, stick = world.input[0], STICK_RADIANS_PER_SECOND * world.dt
    right = keys.motion[0] * RADIANS_PER_COUNT + keys.axis("turn") * stick
    down = keys.motion[1] * RADIANS_PER_COUNT + keys.axis("tilt") * stick / 2
    for orbit, eye in world.each(tw.Orbit, tw.Transform):
        if orbit.target:
            tw.spatial.turn(eye, right, down)
            orbit.distance = tw.math.clamp(orbit.distance - keys.pointer.wheel_y / 2, 1.5, 10)


@rules.system(phase="intent")
def walk(world: tw.World, party: Party) -> None:
    assert party.camera
    keys, yaw = world.input[0], party.camera[tw.Transform].yaw
    x, z = tw.spatial.heading(yaw, keys.axis("right"), -keys.axis("back"))
    for legs, body, pose in world.each(Legs, tw.Walker, tw.Pose):
        if pose.clip == legs.busy and (bool(x or z) if pose.loops else pose.finished):
            legs.busy = ""
        speed = 0 if legs.busy else RUN_SPEED if keys.held("run") else WALK_SPEED
        body.vx, body.vz = (
            tw.math.lerp(*pair, GRIP) for pair in ((body.vx, x * speed), (body.vz, z * speed))
        )
        if not (speed and (x or z)) and tw.math.hypot(body.vx, body.vz) < 0.2:
            body.vx = body.vz = 0
        if keys.pressed("jump") and body.on_ground and not legs.busy:
            body.vy = JUMP_SPEED


@rules.system
def stride(world: tw.World) -> None:
    """Walking blends into running, at the rate that keeps the feet from sliding."""
    for legs, body, pose, at in world.each(Legs, tw.Walker, tw.Pose, tw.Transform):
        speed = tw.math.hypot(body.vx, body.vz)
        pose.loops = legs.busy != "gather"
        if legs.busy or not speed:
            pose.clip, pose.mix_share, pose.speed = legs.busy or "idle", 0, 1
            continue
        haste = tw.math.clamp((speed - WALK_SPEED) / (RUN_SPEED - WALK_SPEED), 0, 1)
        cycles = speed / tw.math.lerp(WALK_STRIDE, RUN_STRIDE, haste)
        cycles *= 1 if body.on_ground else 0.3
        pose.clip, pose.mix, pose.mix_share = "walk", "run", haste
        pose.speed = cycles * tw.spatial.clip_seconds(world, "walker", "walk")
        legs.steps += 2 * cycles * world.dt
        if legs.steps >= 1 and body.on_ground:
            legs.steps = 0
            sound = "splash" if at.y < -0.05 else "step"
            world.play(sound, gain=0.6 + haste / 2, pitch=world.random.uniform(0.85, 1.15))

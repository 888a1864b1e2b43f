"""Mounts, orbits, teleports, poses and the hour, and the files that hold them."""

import numpy as np
import pytest
from pytest import approx
from script.stage import play
from spatial.trail import at, hills, new_world, run, walker

import tickwork as tw
from tickwork.kernel.systems.turns.unfinished import unfinished
from tickwork.messages.viewing import TELEPORT_EVENT, teleported


@pytest.fixture
def world():
    return new_world()


def matrix(row):
    def about(first, second, angle):
        turn = np.eye(4)
        turn[first, first] = turn[second, second] = np.cos(angle)
        turn[second, first], turn[first, second] = np.sin(angle), -np.sin(angle)
        return turn

    made = about(2, 0, row.yaw) @ about(2, 1, row.pitch) @ about(0, 1, row.roll)
    made[:3, :3] *= row.scale
    made[:3, 3] = row.x, row.y, row.z
    return made


@pytest.mark.parametrize("seed", range(5))
def test_a_chain_of_mounts_is_the_product_of_their_matrices(world, seed):
    random = np.random.default_rng(seed)
    first, *offsets = ([*random.uniform(-3, 3, 6), random.uniform(0.5, 2)] for _ in range(4))
    chain = [world.spawn(tw.Transform(*first))]
    for offset in offsets:
        chain.append(world.spawn(tw.Transform(), tw.Mount(chain[-1], *offset)))
    world.step()
    wanted = np.linalg.multi_dot([matrix(tw.Transform(*each)) for each in (first, *offsets)])
    assert matrix(chain[-1][tw.Transform]) == approx(wanted, abs=1e-4)
    chain[1].destroy()
    world.step()
    assert [each.alive for each in chain] == [True, False, False, False]


def test_a_ring_of_mounts_is_refused(world):
    first = world.spawn(tw.Transform(), tw.Mount())
    world.step()
    first[tw.Mount].parent = world.spawn(tw.Transform(), tw.Mount(first))
    with pytest.raises(tw.WorldError, match="ring of mounts"):
        world.step()


@pytest.mark.parametrize("seed", range(3))
def test_an_orbit_stays_out_of_the_ground_and_sees_its_target(world, seed):
    hills(world, seed, 60)
    hero = walker(world, y=-99, vx=9, vz=4, steepest=1.5)
    eye = world.spawn(tw.Transform(), tw.Camera3D(), tw.Orbit(hero, distance=12))
    distances = []
    for tick in range(120):
        eye[tw.Transform].yaw, eye[tw.Transform].pitch = tick / 10, 0.8 * np.sin(tick / 7)
        world.step()
        x, y, z = np.linspace(at(eye), at(hero) + np.array([0, 1.6, 0]), 50).T
        above = y - tw.spatial.ground_height(world, x, z)
        assert above[0] > 0.299
        assert above.min() > 0
        distances.append(np.linalg.norm([x[0] - x[-1], y[0] - y[-1], z[0] - z[-1]]))
    assert min(distances) < 5 < 10 < max(distances) < 12.001


@pytest.mark.parametrize("seed", range(3))
def test_an_orbit_stays_out_of_trunks_and_fixed_cylinders(world, seed):
    tree = tw.scatter.Variant(model="tw:box", trunk_radius=0.4, trunk_height=9)
    wood = tw.scatter.Recipe((-9, -9, 9, 9), [tw.scatter.Layer(0, 250, [tree])], 100)
    tw.scatter.place(world, tw.scatter.generate(wood, "wood", seed, [(-1.5, -1.5, 1.5, 1.5)]))
    world.spawn(tw.Transform(z=-5), tw.Cylinder(0.4, 9, fixed=True))
    eye = world.spawn(tw.Transform(), tw.Camera3D(), tw.Orbit(world.spawn(tw.Transform())))
    world.step()
    found = tw.scatter.in_box(world, -9, -9, 9, 9).array
    x, z, distances = np.append(found["x"], 0), np.append(found["y"], -5), []
    for yaw in np.linspace(0, 2 * np.pi, 150):
        eye[tw.Transform].yaw = yaw
        world.step()
        assert np.hypot(x - at(eye)[0], z - at(eye)[2]).min() > 0.699
        distances.append(np.hypot(*at(eye)[::2]))
    assert distances[0] < 4.301 and max(distances) > 4.7


def test_an_orbit_lets_a_cylinder_pass_between(world):
    world.spawn(tw.Transform(z=-2), tw.Cylinder(0.4, 9, fixed=True))
    eye = world.spawn(tw.Transform(), tw.Camera3D(), tw.Orbit(world.spawn(tw.Transform())))
    run(world, 2)
    assert at(eye) == approx([0, 1.6, -5])


def test_a_teleport_takes_along_what_is_carried(world):
    hero = walker(world)
    eye = world.spawn(tw.Transform(), tw.Orbit(hero))
    lamp = world.spawn(tw.Transform(), tw.Mount(eye, y=1))
    world.step()
    tw.teleport(hero, 3, 0, 4)
    events = [each for each in world.step().events if each.name == TELEPORT_EVENT]
    assert {n for each in events for n in teleported(each.data)} == {hero.id, eye.id, lamp.id}
    assert at(lamp) == approx([3, 2.6, -1])


@pytest.mark.parametrize("seed", range(3))
def test_directions_agree_with_one_another(world, seed):
    start, goal = np.random.default_rng(seed).uniform(-9, 9, (2, 3))
    eye = world.spawn(tw.Transform(*start))
    tw.spatial.look_at(eye, goal)
    facing = np.array(tw.spatial.facing(eye))
    assert start + facing * np.linalg.norm(goal - start) == approx(goal, abs=1e-4)
    right = tw.spatial.heading(eye[tw.Transform].yaw, 1, 0)
    assert right == approx((np.cross(facing, (0, 1, 0)) / np.hypot(*facing[::2]))[::2])
    tw.spatial.turn(eye, np.pi / 2, 9)
    assert tw.spatial.heading(eye[tw.Transform].yaw, 0, 5) == approx(right, abs=1e-6)
    assert eye[tw.Transform].pitch == -1.5


def deer(world, *clip, **pose):
    return world.spawn(tw.Transform(), tw.Model("deer"), tw.Pose(*clip, **pose))


def test_a_new_clip_fades_in_while_the_old_one_plays_on(world):
    doe = deer(world, "idle", time=0.5, speed=2, mix="walk", mix_share=0.25)
    run(world, 30)
    assert (doe[tw.Pose].playing, doe[tw.Pose].time) == ("idle", approx(1.5))
    doe[tw.Pose].clip = "walk"
    run(world, 6)
    pose = doe[tw.Pose]
    assert (pose.playing, pose.fading) == ("walk", "idle")
    assert (pose.time, pose.fading_time, pose.fading_share) == approx((0.2, 1.7, 0.5), abs=1e-5)
    run(world, 6)
    assert (doe[tw.Pose].fading, doe[tw.Pose].fading_share) == ("", 0)


def test_flicking_between_clips_never_makes_a_weight_leap(world):
    doe, random, last = deer(world, "idle"), np.random.default_rng(0), {"idle": 1}
    world.step()
    for _ in range(300):
        if random.random() < 0.2:
            doe[tw.Pose].clip = str(random.choice(["idle", "walk", "bow"]))
        world.step()
        pose = doe[tw.Pose]
        now = {pose.playing: 1 - pose.fading_share}
        now[pose.fading] = now.get(pose.fading, 0) + pose.fading_share
        assert max(abs(now.get(clip, 0) - last.get(clip, 0)) for clip in now | last) < 0.26
        last = now


@pytest.mark.parametrize("speed", [1, -1])
def test_a_clip_that_does_not_loop_ends_once_and_can_restart(world, speed):
    doe = deer(world, "bow", loops=False, speed=speed)
    for _ in range(2):
        ends = [bool(world.step().events) for _ in range(40)]
        assert np.flatnonzero(ends).tolist() == [29]
        assert (doe[tw.Pose].finished, doe[tw.Pose].time) == (
            True,
            approx(0.5 * (speed > 0), abs=1e-5),
        )
        doe[tw.Pose].restart = True


def test_a_clips_length_is_known_and_a_slip_is_named(world):
    assert tw.spatial.clip_seconds(world, "deer", "bow") == 0.5
    with pytest.raises(tw.WorldError, match="Did you mean 'walk'"):
        tw.spatial.clip_seconds(world, "deer", "wlak")


def test_a_game_of_turns_waits_for_a_pose_and_a_fall(world):
    deer(world, "idle"), deer(world, "bow", loops=False), walker(world, y=9)
    reasons = [world.step() and unfinished(world) for _ in range(70)]
    assert [*dict.fromkeys(reasons)] == [
        "a pose is playing to its end",
        "a walker is in the air",
        "",
    ]


def test_the_hour_goes_round_in_a_day(world):
    moving, still = (world.spawn(tw.Sky(hour=22, day_seconds=length)) for length in (4, 0))
    run(world, 60)
    assert (moving[tw.Sky].hour, still[tw.Sky].hour) == approx((4, 22))
    assert tw.spatial.sun(world)[1] < 0 < tw.spatial.moon(world)[1]
    moving[tw.Sky].hour = 6
    assert tw.spatial.sun(world) == approx((1, 0, 0))


def test_the_wind_carries_the_clouds(world):
    cloudy, clear = world.spawn(tw.Sky()), world.spawn(tw.Sky(clouds=0))
    world.spawn(tw.Wind(strength=2, yaw=np.pi / 2))
    run(world, 60)
    assert (cloudy[tw.Sky].drift_x, cloudy[tw.Sky].drift_z) == approx((50, 0), abs=1e-4)
    assert clear[tw.Sky].drift_x == 0


CAMP = """
Transform = { yaw = "90deg" }
Model = "tw:box"
Walker = { vx = 6 }
Cylinder = 0.3

[children.lamp]
Transform = [0, 2, 1]
PointLight = { reach = 4 }
"""


@pytest.mark.parametrize("language", ["lua", "python"])
def test_a_prefabs_children_ride_on_its_transform(tmp_path, language):
    init = 'world:spawn("cart", 0, 0, {Transform = {z = 7}})' * (language == "lua")
    test = play(tmp_path, init, manifest="", files={"prefabs/cart.toml": CAMP}, ticks=0)
    if language == "python":
        tw.Prefab("cart").spawn(test.world, fields={"Transform.z": 7})
    test.step(10)
    assert at(test.world.first(tw.PointLight)) == approx([2, 2, 7], abs=1e-5)

"""Sound with a place in 3D, measured in what the audio service records."""

import numpy as np
import pytest
from audio.rig import FILES, encode
from audio.stagehand import Show
from pytest import approx

import tickwork as tw

FILES["sounds/hum.wav"] = encode(np.full(24_000, 0.5), 48_000)


def levels(samples, tick):
    """Of the left and the right, in the middle of a tick, as shares of the file's."""
    return samples[(tick - 1) * 800 + 500] / 0.5


@pytest.fixture
def record(tmp_path):
    def recorded(script, ticks):
        show = Show(script, wav=str(tmp_path / "out.wav"))
        show.run(ticks)
        return show.samples()

    return recorded


@pytest.fixture
def hear(record):
    def heard(place, *others, reach=0):
        def play(world, _):
            for components in others or [(tw.Transform(), tw.Camera3D())]:
                world.spawn(*components)

        script = {1: play, 2: lambda world, _: tw.audio.play(world, "hum", at=place, reach=reach)}
        return levels(record(script, 8), 5)

    return heard


@pytest.mark.parametrize(
    ("metres", "reach", "loudness"), [(5, 0, 0.81), (10, 20, 0.25), (51, 0, 0)]
)
def test_a_sound_ahead_is_in_the_middle_and_fades_with_distance(hear, metres, reach, loudness):
    assert hear((0, 0, metres), reach=reach) == approx([loudness * 0.5**0.5] * 2, abs=1e-3)


def test_what_is_behind_is_quieter(hear):
    assert np.hypot(*hear((0, 0, -5))) == approx(0.81 * 0.75, abs=1e-3)


@pytest.mark.parametrize("yaw", [0, 1, -2.5])
@pytest.mark.parametrize("side", [0, 1])
def test_what_is_to_one_side_of_the_picture_is_in_that_ear(hear, yaw, side):
    x, z = tw.spatial.heading(yaw, 2 * side - 1, 0)
    heard = hear((9 + 5 * x, 2, 5 * z), (tw.Transform(9, 2, 0, yaw), tw.Camera3D()))
    assert heard[side] > 10 * heard[1 - side] > 0
    assert np.hypot(*heard) == approx(0.81, abs=1e-3)


def test_a_listener_gives_the_place_and_the_camera_the_facing(hear):
    eye = tw.Transform(z=-30), tw.Camera3D()
    left, right = hear((5, 0, 0), eye, (tw.Transform(yaw=np.pi), tw.SoundListener()))
    assert (np.hypot(left, right), left > right) == (approx(0.81, abs=1e-3), True)


def test_a_loop_goes_by_from_left_to_right_and_stops_with_its_source(record):
    def start(world, _):
        world.spawn(tw.Transform(), tw.SoundListener())
        bee = world.spawn(tw.Transform(10, 0, 2), tw.Walker(vx=-20))
        tw.audio.stream(world, "hum", source=bee, reach=12)

    script = {1: start, 70: lambda world, _: world.first(tw.Walker).destroy()}
    samples = record(script, 80)
    before, passing, after = (levels(samples, tick) for tick in (15, 31, 47))
    assert before[0] > 5 * before[1]
    assert after == approx(before[::-1], abs=0.01)
    assert passing == approx([(1 - 2 / 12) ** 2 * 0.5**0.5] * 2, abs=0.01)
    assert abs(np.diff(samples[800:50_000], axis=0)).max() < 1e-3
    assert not samples[57_000:].any()


def test_a_loop_plays_on_from_one_camera_to_the_next(record):
    def start(world, _):
        tw.audio.stream(world, "hum", source=world.spawn(tw.Transform(z=5)))

    def cut(world, _):
        for eye in list(world.each(tw.Entity, tw.Camera3D)):
            eye[0].destroy()
        world.spawn(tw.Transform(), tw.Camera3D())

    samples = record({1: start, 5: cut, 12: cut}, 20)
    assert not samples[: 4 * 800].any()
    assert samples[7 * 800 : 19 * 800] == approx(0.5 * 0.81 * 0.5**0.5, abs=1e-3)

"""Reading Radiance pictures, and where the sun and the moon are."""

import numpy as np
import pytest
from spatial.light_kit import hdr, sunny

from tickwork.content.files import Content
from tickwork.content.inspection import Inspector, inspector_of
from tickwork.content.skies import read_hdr, read_panorama, texel_directions
from tickwork.messages import heavens
from tickwork.messages.errors import ContentError


def patchy(seed, height=80):
    random = np.random.default_rng(seed)
    light = random.random((height, 2 * height, 3)) * 10.0 ** random.integers(-4, 5, (height, 1, 1))
    light[:, 10:130], light[3] = light[:, 10:11], 0
    return light


@pytest.mark.parametrize("runs", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_picture_reads_as_it_was_written(seed, runs):
    light = patchy(seed)
    error = abs(read_hdr("a.hdr", hdr(light, runs)) - light)
    assert (error <= light.max(axis=-1, keepdims=True) / 128).all()


def test_every_order_of_rows_and_columns_gives_one_picture():
    light = patchy(0, 8)
    plain = read_hdr("a.hdr", hdr(light))
    for y, rows in ("-Y 8", light), ("+Y 8", light[::-1]):
        for x, stored in ("+X 16", rows), ("-X 16", rows[:, ::-1]):
            for texels, size in (stored, f"{y} {x}"), (stored.swapaxes(0, 1), f"{x} {y}"):
                assert (read_hdr("a.hdr", hdr(texels, True, size)) == plain).all()


def test_exposures_are_undone_and_windows_lines_are_read():
    data = hdr(np.full((4, 8, 3), 4.0), header="# by hand\nEXPOSURE=2\nEXPOSURE= 4e0\n")
    assert (read_hdr("a.hdr", data) == 0.5).all()
    assert (read_hdr("a.hdr", data.replace(b"\n", b"\r\n")) == 0.5).all()


GREY = np.ones((4, 8, 3))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a Radiance picture"),
        (b"\x89PNG\r\n", "not a Radiance picture"),
        (b"#?RADIANCE\n\n", "gives no size"),
        (hdr(GREY, size="-Y 4 +Y 8"), "gives no size"),
        (hdr(GREY, size="-Y 0 +X 0"), "0x0"),
        (hdr(GREY, size="-Y 50000 +X 100000"), "the limit is 8192"),
        (hdr(GREY[:, :4]), "twice as wide"),
        (hdr(GREY).replace(b"rgbe", b"xyze"), "XYZ"),
        (hdr(GREY, header="EXPOSURE=nan\n"), "EXPOSURE"),
        (hdr(GREY)[:-1], "row 4 of 4"),
        (hdr(GREY, True)[:-1], "row 4 of 4"),
        (hdr(GREY, True)[:-2] + b"\xff\0", "row 4 of 4"),
        (hdr(GREY)[:-4] + b"\1\1\1\1", "before 1991"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(data, cause):
    with pytest.raises(ContentError, match=f"^skies/a.hdr: .*{cause}"):
        read_panorama("skies/a.hdr", data)


def test_a_damaged_file_is_refused_or_gives_finite_light():
    random, good, refused = np.random.default_rng(1), hdr(patchy(1, 8), True), 0
    for _ in range(400):
        data = np.frombuffer(good, np.uint8).copy()
        data[random.integers(len(data), size=3)] = random.integers(256, size=3)
        try:
            assert np.isfinite(read_panorama("a.hdr", data.tobytes()).lighting).all()
        except ContentError:
            refused += 1
    assert 0 < refused < 400


@pytest.mark.parametrize("width", [256, 700, 1024])
def test_the_sun_is_found_and_no_light_is_lost_or_made(width):
    random = np.random.default_rng(width)
    for toward in (0.0, 0.3, -1.0), (0.0, 1.0, 0.0), abs(random.normal(size=3)):
        light = sunny(np.array(toward), width=width)
        shown, lighting, sun = read_panorama("a.hdr", hdr(light))
        assert sun.direction @ toward / np.linalg.norm(toward) > np.cos(0.01)
        assert lighting.max() < 0.4
        whole, rest = (
            np.tensordot(texel_directions(*each.shape[1::-1])[1], each)
            for each in (shown, lighting)
        )
        assert rest + np.pi * sun.light == pytest.approx(whole, rel=0.03)


def test_a_dull_sky_a_faint_spot_and_a_lamp_on_the_floor_have_no_sun():
    faint, below = sunny(np.ones(3), [0.003] * 3), sunny(-np.ones(3))
    for light in GREY, 0 * GREY, GREY[:1, :2], faint, below:
        assert read_panorama("a.hdr", hdr(light)).sun is None


def test_a_check_reads_skies():
    files = {"skies/day.hdr": hdr(sunny(np.ones(3))), "skies/cut.hdr": hdr(GREY)[:-9]}
    inspect, inspector = inspector_of("skies/day.hdr"), Inspector(Content(None, files))
    assert inspect(inspector, "skies/day.hdr") == "sky, 256x128, a sun"
    with pytest.raises(ContentError, match="cut short"):
        inspect(inspector, "skies/cut.hdr")


def test_the_sun_and_the_moon_keep_their_hours():
    assert heavens.sun_direction(6) == pytest.approx((1, 0, 0), abs=1e-12)
    assert heavens.sun_direction(18, np.pi / 2) == pytest.approx((0, 0, 1), abs=1e-12)
    assert heavens.sun_direction(12) == pytest.approx((0, np.cos(0.6), np.sin(0.6)))
    for hour, yaw in np.random.default_rng(2).uniform(-30, 30, (50, 2)):
        sun = np.array(heavens.sun_direction(hour, yaw))
        assert (sun[1] > 0) == (6 < hour % 24 < 18)
        assert sun @ heavens.pole_direction(yaw) == pytest.approx(0, abs=1e-12)
        for phase in 0, 0.2, 0.5, 0.9:
            apart = sun @ heavens.moon_direction(hour, phase, yaw)
            assert heavens.moon_fullness(phase) == pytest.approx(0.5 - 0.5 * apart)
